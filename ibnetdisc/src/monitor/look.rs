//! The operation that a monitor hands out, and what it gives.

use std::sync::Arc;

use ibmad::op::{Boxed, Reply, Request, Token};
use ibmad::transport::LocalPort;
use ibmad::{Error, Operation};

use crate::partitions::Partitions;
use crate::survey::resurvey::{Resurvey, Resurveyed};

/// The [`Operation`] that a [`Monitor`](super::Monitor) wants to have run. It only reads.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Look(Boxed<'static, Resurveyed>);

impl Look {
    /// Reads the partitions too if `audit` says so.
    pub(super) fn new(resurvey: Resurvey, audit: Option<Audit>) -> Self {
        let Some(Audit { kept }) = audit else { return Self(resurvey.boxed()) };
        let read_partitions = move |mut seen: Resurveyed| {
            let read = Partitions::read(seen.observation.fabric());
            let read = read.check_identity(!seen.has_discovered).keeping(kept.as_deref());
            Ok(read.map(|partitions| {
                seen.observation.parts.partitions = Some(Arc::new(partitions));
                seen
            }))
        };
        Self(resurvey.and_then(read_partitions).boxed())
    }
}

/// What a look reads of the partitions: all but what is `kept`.
pub(super) struct Audit {
    pub(super) kept: Option<Arc<Partitions>>,
}

/// What a [`Look`] saw, to [hand back](super::Monitor::handle_sight).
#[derive(Debug)]
pub struct Sight(pub(super) Resurveyed);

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
        self.0.finish().map(Sight)
    }
}
