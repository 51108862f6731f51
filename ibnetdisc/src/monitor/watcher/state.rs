//! When a watcher saves its state, and what it does if that fails.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::Watcher;
use crate::format::FormatError;
use crate::health::StateFile;
use crate::monitor::Monitor;

/// Without an event, little changes but the counts.
const SAVE_EVERY: Duration = Duration::from_secs(5 * 60);
/// A watcher that is being restarted gets this long to end.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct KeptState {
    file: StateFile,
    /// When it was written, unless it is out of date.
    saved: Option<SystemTime>,
    is_failing: bool,
}

impl Watcher {
    /// Remembers what the file at `path` holds, if it is there, and keeps it up to date.
    ///
    /// It fails if the file is damaged or of another kind, which is then left as it is, if another
    /// program keeps it, or if it may not be written. A full disk is only a
    /// [warning](Self::take_warnings).
    pub fn state_file(mut self, path: impl Into<PathBuf>) -> Result<Self, FormatError> {
        let mut file = StateFile::open(path, PATIENCE)?;
        let (memory, observation) = file.load()?;
        if !memory.is_empty() {
            self.monitor =
                Monitor::with_memory(Arc::unwrap_or_clone(self.monitor.settings), memory);
        }
        let mut is_failing = false;
        match file.save(&self.monitor.memory, &observation) {
            Ok(()) => {}
            Err(error) if StateFile::is_lasting(&error) => return Err(error),
            Err(error) => {
                is_failing = true;
                self.warn(format!("cannot save the state: {error}"));
            }
        }
        Ok(Self { state: Some(KeptState { file, saved: None, is_failing }), ..self })
    }

    pub(super) fn take_acceptances(&mut self) {
        let Some(state) = &mut self.state else { return };
        match state.file.take_acceptances(&mut self.monitor.memory) {
            Ok(true) => state.saved = None,
            Ok(false) => {}
            Err(error) => self.warn(format!("cannot take what was accepted: {error}")),
        }
    }

    pub(super) fn save_if_due(&mut self, now: SystemTime, has_news: bool) {
        let Some(state) = &mut self.state else { return };
        // After the clock has been set back, the last save seems to lie ahead.
        let age = state.saved.and_then(|saved| now.duration_since(saved).ok());
        if !has_news && age.is_some_and(|age| age < SAVE_EVERY) {
            return;
        }
        let outcome = state.file.save(&self.monitor.memory, None);
        state.saved = outcome.is_ok().then_some(now);
        let was_failing = std::mem::replace(&mut state.is_failing, outcome.is_err());
        if let (Err(error), false) = (outcome, was_failing) {
            self.warn(format!("cannot save the state: {error}"));
        }
    }
}
