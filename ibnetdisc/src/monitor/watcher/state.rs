//! A watcher's state file, and the file beside it through which another process accepts a loss.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Watcher;
use super::requests::Requests;
use crate::format::lock::{Locked, lock_for_saving};
use crate::format::{self, Error, ErrorKind};
use crate::monitor::time::age;
use crate::monitor::{Monitor, Settings};

/// Without an event, little changes but the times of errors.
const SAVE_EVERY: Duration = Duration::from_secs(5 * 60);
/// A watcher that is being restarted gets this long to end.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct StateFile {
    path: PathBuf,
    lock: Option<Locked>,
    requests: Requests,
    /// When it was written, unless it is out of date.
    saved: Option<SystemTime>,
    is_failing: bool,
}

impl StateFile {
    fn lock(&mut self, patience: Duration) -> Result<(), Error> {
        if self.lock.is_none() {
            self.lock = lock_for_saving(&self.path, patience).map_err(|error| {
                let error = match error.kind() {
                    kind @ io::ErrorKind::WouldBlock => {
                        Error::new(ErrorKind::Io(kind), "another program keeps its state here")
                    }
                    _ => error.into(),
                };
                error.in_file(&self.path)
            })?;
        }
        Ok(())
    }

    fn save(&mut self, monitor: &Monitor) -> Result<(), Error> {
        self.lock(Duration::ZERO)?;
        format::save(&self.path, |out| monitor.write_state(out))?;
        self.requests.remove_taken()
    }
}

/// Whether the path is wrong. Other trouble, such as a full disk, may pass.
fn is_misplaced(error: &Error) -> bool {
    use io::ErrorKind::{IsADirectory, NotADirectory, NotFound, PermissionDenied, WouldBlock};
    matches!(
        error.kind(),
        ErrorKind::Io(NotFound | NotADirectory | IsADirectory | PermissionDenied | WouldBlock)
    )
}

impl Watcher {
    /// Remembers what the file at `path` holds, if it is there, and keeps it up to date.
    ///
    /// It fails if the file is damaged or of another kind, which is then left as it is, if another
    /// watcher keeps it, or if it may not be written. A full disk is only a
    /// [warning](Self::take_warnings).
    pub fn state_file(mut self, path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        let requests = Requests::beside(&path)?;
        let mut state = StateFile { path, lock: None, requests, saved: None, is_failing: false };
        let locked = state.lock(PATIENCE);
        self.monitor.load(&state.path)?;
        match locked.and_then(|()| state.save(&self.monitor)) {
            Ok(()) => {}
            Err(error) if is_misplaced(&error) => return Err(error),
            Err(error) => {
                state.is_failing = true;
                self.warn(format!("cannot save the state: {error}"));
            }
        }
        Ok(Self { state: Some(state), ..self })
    }

    /// Has the watcher whose state file is at `path` [accept](Monitor::accept) these faults at its
    /// next look, whether it runs now or starts later. `all` stands for every one that can be.
    ///
    /// Gives their ids. If one of them has nothing to accept, it fails, and asks for none.
    pub fn request_acceptance(
        path: impl AsRef<Path>,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<String>, Error> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| Error::from(error).in_file(path))?;
        let mut monitor =
            Monitor::read_state(Settings::new(), file).map_err(|it| it.in_file(path))?;
        let mut accepted = Vec::new();
        for id in ids.into_iter().map(|id| id.as_ref().trim().to_lowercase()) {
            if id == "all" {
                let open: Vec<_> =
                    monitor.faults().iter().map(|fault| fault.id().to_owned()).collect();
                accepted.extend(open.into_iter().filter(|id| monitor.accept(id)));
            } else if monitor.accept(&id) {
                accepted.push(id);
            } else if !accepted.contains(&id) {
                let cause = format!(
                    "`{id:.60}` is not the id of a loss, or of a cable with past flaps or errors"
                );
                return Err(Error::new(ErrorKind::Invalid, cause).in_file(path));
            }
        }
        if !accepted.is_empty() {
            Requests::beside(path)?.add(&accepted)?;
        }
        Ok(accepted)
    }

    pub(super) fn take_acceptances(&mut self) {
        let Some(state) = &mut self.state else { return };
        match state.requests.take() {
            Ok(ids) => {
                for id in ids {
                    state.saved = None;
                    self.monitor.accept(&id);
                }
            }
            Err(error) => self.warn(format!("cannot take what was accepted: {error}")),
        }
    }

    pub(super) fn save_if_due(&mut self, now: SystemTime, has_news: bool) {
        let is_due = |state: &&mut StateFile| {
            has_news || state.saved.is_none_or(|it| age(it, now) >= SAVE_EVERY)
        };
        let Some(state) = self.state.as_mut().filter(is_due) else { return };
        let outcome = state.save(&self.monitor);
        state.saved = outcome.is_ok().then_some(now);
        if let (false, Err(error)) =
            (std::mem::replace(&mut state.is_failing, outcome.is_err()), outcome)
        {
            self.warn(format!("cannot save the state: {error}"));
        }
    }
}
