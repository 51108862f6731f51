//! The operation that a monitor hands out, and what it gives.

use std::sync::Arc;

use ibmad::op::{Boxed, Reply, Request, Token, ready};
use ibmad::transport::LocalPort;
use ibmad::{Error, Operation};

use super::from_sa::SaCheck;
use crate::Discovery;
use crate::partitions::Partitions;
use crate::survey::resurvey::{Resurvey, Resurveyed, Scope, Wanted};
use crate::survey::ticks::Ticks;

/// One reading of the fabric: the [`Operation`] that a [`Monitor`](super::Monitor) wants to have
/// run. It only reads.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Look(Boxed<'static, Sight>);

impl Look {
    /// Reads the partitions too if `audit` says so.
    pub(super) fn new(wanted: Wanted, audit: Option<Audit>) -> Self {
        let resurvey = Resurvey::new(wanted).and_then(|mut seen| {
            Ok(Ticks::complete(&seen.observation).map(|ticks| {
                seen.observation.readings.ticks = ticks;
                Sight { seen, sa_rejection: None }
            }))
        });
        let Some(Audit { kept }) = audit else { return Self(resurvey.boxed()) };
        let read_partitions = move |mut sight: Sight| {
            let read = Partitions::read(sight.seen.observation.fabric());
            let read = read.check_identity(!sight.seen.has_discovered).keeping(kept.as_deref());
            Ok(read.map(|partitions| {
                sight.seen.observation.parts.partitions = Some(Arc::new(partitions));
                sight
            }))
        };
        Self(resurvey.and_then(read_partitions).boxed())
    }

    /// As [`new`](Self::new), with the SA's fabric in place of a discovery if it passes `check`.
    pub(super) fn from_sa(mut wanted: Wanted, audit: Option<Audit>, check: SaCheck) -> Self {
        let listed = match check.before_asking() {
            Ok(()) => Discovery::from_sa()
                .map(|fabric| check.pass(fabric))
                .or_else(|error| Ok(ready::<_, Error>(Ok(Err(error.to_string())))))
                .boxed(),
            Err(reason) => ready(Ok(Err(reason))).boxed(),
        };
        let read_the_rest = move |listed: Result<_, String>| {
            let mut sa_rejection = None;
            match listed {
                Ok(fabric) => wanted.scope = Scope::FromSa(Arc::new(fabric)),
                Err(reason) => sa_rejection = Some(reason),
            }
            Ok(Self::new(wanted, audit).map(|sight| Sight { sa_rejection, ..sight }))
        };
        Self(listed.and_then(read_the_rest).boxed())
    }
}

/// What a look reads of the partitions: all but what is `kept`.
pub(super) struct Audit {
    pub(super) kept: Option<Arc<Partitions>>,
}

/// The result of a [`Look`], to [hand back](super::Monitor::handle_sight) to its monitor.
#[derive(Debug)]
pub struct Sight {
    pub(super) seen: Resurveyed,
    /// Why it discovered the fabric, although it was to ask the SA.
    pub(super) sa_rejection: Option<String>,
}

impl Operation for Look {
    type Output = Sight;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        self.0.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.0.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.0.handle_reply(token, reply);
    }

    fn finish(self) -> Result<Sight, Error> {
        self.0.finish()
    }
}
