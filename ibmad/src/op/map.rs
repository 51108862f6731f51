use std::fmt;

use super::{Operation, Progress, Reply, Request, Token};
use crate::Error;
use crate::transport::LocalPort;

/// An operation with a converted result, from [`Operation::map`].
#[must_use = "an operation does nothing until a client runs it"]
pub struct Map<O, F> {
    pub(super) operation: O,
    pub(super) convert: F,
}

impl<O: Operation, T, F: FnOnce(O::Output) -> T> Operation for Map<O, F> {
    type Output = T;
    type Error = O::Error;

    fn start(&mut self, local: &LocalPort) {
        self.operation.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.operation.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.operation.handle_reply(token, reply);
    }

    fn finish(self) -> Result<T, O::Error> {
        self.operation.finish().map(self.convert)
    }

    fn progress(&self) -> Option<Progress> {
        self.operation.progress()
    }
}

impl<O, F> fmt::Debug for Map<O, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Map").finish_non_exhaustive()
    }
}

/// An operation with a conversion that can fail, from [`Operation::try_map`].
#[must_use = "an operation does nothing until a client runs it"]
pub struct TryMap<O, F> {
    pub(super) operation: O,
    pub(super) convert: F,
}

impl<O: Operation, T, F: FnOnce(O::Output) -> Result<T, O::Error>> Operation for TryMap<O, F> {
    type Output = T;
    type Error = O::Error;

    fn start(&mut self, local: &LocalPort) {
        self.operation.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.operation.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.operation.handle_reply(token, reply);
    }

    fn finish(self) -> Result<T, O::Error> {
        self.operation.finish().and_then(self.convert)
    }

    fn progress(&self) -> Option<Progress> {
        self.operation.progress()
    }
}

impl<O, F> fmt::Debug for TryMap<O, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TryMap").finish_non_exhaustive()
    }
}

/// An operation with a converted error, from [`Operation::map_err`].
#[must_use = "an operation does nothing until a client runs it"]
pub struct MapErr<O, F> {
    pub(super) operation: O,
    pub(super) convert: F,
}

impl<O: Operation, E: From<Error>, F: FnOnce(O::Error) -> E> Operation for MapErr<O, F> {
    type Output = O::Output;
    type Error = E;

    fn start(&mut self, local: &LocalPort) {
        self.operation.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.operation.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.operation.handle_reply(token, reply);
    }

    fn finish(self) -> Result<O::Output, E> {
        self.operation.finish().map_err(self.convert)
    }

    fn progress(&self) -> Option<Progress> {
        self.operation.progress()
    }
}

impl<O, F> fmt::Debug for MapErr<O, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MapErr").finish_non_exhaustive()
    }
}
