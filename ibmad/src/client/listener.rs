//! Keeps the SA in step with the subscriptions of a client, one exchange at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::driver::Driver;
use super::feed::{Feed, Heard};
use super::inform;
use super::queue::Queue;
use super::task::{Running, Spawned, Verdict, prepare};
use crate::transport::LocalPort;
use crate::{Error, ErrorKind};

/// A refusal is a policy, and each one costs the SA a line in its log.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(60);

enum Exchange {
    Renewing(Running<bool, Error>, LocalPort),
    Leaving(Running<(), Error>),
}

#[derive(Default)]
pub(super) struct Listener {
    feeds: Vec<Feed>,
    leavers: Vec<(Feed, Verdict<(), Error>)>,
    exchange: Option<Exchange>,
    /// What the feeds were last told.
    standing: Option<Result<(), Error>>,
    /// The port as it was when the SA took the subscription. Reports go to that LID.
    subscribed_as: Option<LocalPort>,
    has_asked: bool,
    due: Option<Instant>,
}

impl Listener {
    pub(super) fn is_idle(&self) -> bool {
        self.feeds.is_empty() && self.leavers.is_empty() && self.exchange.is_none()
    }

    pub(super) fn add(&mut self, feed: Feed) {
        self.standing.iter().for_each(|standing| feed.push(heard(standing)));
        self.feeds.push(feed);
    }

    pub(super) fn remove(&mut self, queue: &Arc<Queue<Heard>>, verdict: Verdict<(), Error>) {
        let Some(place) = self.feeds.iter().position(|feed| feed.leads_to(queue)) else { return };
        let feed = self.feeds.swap_remove(place);
        match self.feeds.is_empty() {
            true => self.leavers.push((feed, verdict)),
            false => feed.close(verdict, Ok(())),
        }
    }

    /// Hands on what the driver has heard, and gives the next exchange to run, if one is due.
    pub(super) fn poll(&mut self, driver: &mut Driver) -> Option<Box<dyn Spawned>> {
        self.conclude(driver);
        for notice in driver.notices.drain(..) {
            self.feeds.iter().for_each(|feed| feed.push(Heard::Notice(notice)));
        }
        if self.exchange.is_some() {
            None
        } else if !self.leavers.is_empty() {
            self.leave()
        } else if !self.feeds.is_empty() && self.due.is_none_or(|due| due <= driver.now()) {
            self.renew(driver).map_err(|error| self.lapse(error, driver)).ok()
        } else {
            None
        }
    }

    pub(super) fn lapse(&mut self, error: Error, driver: &Driver) {
        if self.feeds.is_empty() {
            return;
        }
        let pause = match error.kind() {
            ErrorKind::Status => PAUSE_AFTER_REFUSAL,
            _ => interval(driver),
        };
        self.due = Some(driver.now() + pause);
        if !matches!(&self.standing, Some(Err(known)) if known.kind() == error.kind()) {
            self.announce(Err(error));
        }
    }

    fn renew(&mut self, driver: &mut Driver) -> Result<Box<dyn Spawned>, Error> {
        let local = driver.local_port();
        local.require_infiniband()?;
        driver.listen()?;
        let no_gid = || Error::new(ErrorKind::NoSubnetManager, "the local port has no GID yet");
        let gid = local.gid.ok_or_else(no_gid)?;
        let (task, running) = prepare(inform::renew(gid, self.subscribed_as != Some(local)));
        (self.exchange, self.has_asked) = (Some(Exchange::Renewing(running, local)), true);
        Ok(task)
    }

    fn leave(&mut self) -> Option<Box<dyn Spawned>> {
        (self.standing, self.subscribed_as, self.due) = (None, None, None);
        if !std::mem::take(&mut self.has_asked) {
            self.dismiss(&Ok(()));
            return None;
        }
        let (task, running) = prepare(inform::leave());
        self.exchange = Some(Exchange::Leaving(running));
        Some(task)
    }

    fn conclude(&mut self, driver: &Driver) -> Option<()> {
        match self.exchange.as_mut()? {
            Exchange::Leaving(running) => {
                let result = running.try_take()?;
                self.dismiss(&result);
            }
            Exchange::Renewing(running, local) => match running.try_take()? {
                Ok(was_lacking) => {
                    let has_moved = self.subscribed_as.replace(*local) != Some(*local);
                    self.due = Some(driver.now() + interval(driver));
                    if was_lacking || has_moved || !matches!(self.standing, Some(Ok(()))) {
                        self.announce(Ok(()));
                    }
                }
                Err(error) => self.lapse(error, driver),
            },
        }
        self.exchange = None;
        Some(())
    }

    fn announce(&mut self, standing: Result<(), Error>) {
        self.feeds.iter().for_each(|feed| feed.push(heard(&standing)));
        self.standing = Some(standing);
    }

    fn dismiss(&mut self, result: &Result<(), Error>) {
        self.leavers.drain(..).for_each(|(feed, verdict)| feed.close(verdict, result.clone()));
    }
}

fn heard(standing: &Result<(), Error>) -> Heard {
    standing.clone().map_or_else(Heard::Lapsed, |()| Heard::Subscribed)
}

/// Nothing tells a program that the manager has restarted, so the SA is asked this often.
fn interval(driver: &Driver) -> Duration {
    let timeout = driver.engine.config().timeout;
    timeout.saturating_mul(10).clamp(Duration::from_secs(1), Duration::from_secs(60))
}
