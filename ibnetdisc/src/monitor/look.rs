//! The operation that a monitor hands out, and what it gives.

use ibmad::op::{Reply, Request, Token};
use ibmad::transport::LocalPort;
use ibmad::{Error, Operation};

use crate::survey::resurvey::{Resurvey, Resurveyed};

/// The [`Operation`] that a [`Monitor`](super::Monitor) wants to have run. It only reads.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Look(pub(super) Resurvey);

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
