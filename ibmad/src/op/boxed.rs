use std::fmt;

use super::{Operation, Progress, Reply, Request, Token};
use crate::Error;
use crate::transport::LocalPort;

/// An operation of any type that gives a `T`, from [`Operation::boxed`].
#[must_use = "an operation does nothing until a client runs it"]
pub struct Boxed<'a, T, E = Error>(Box<dyn Erased<Output = T, Error = E> + Send + 'a>);

/// Adds the one method that a trait object lacks, since `finish` takes its operation by value.
trait Erased: Operation {
    fn finish_boxed(self: Box<Self>) -> Result<Self::Output, Self::Error>;
}

impl<O: Operation> Erased for O {
    fn finish_boxed(self: Box<Self>) -> Result<O::Output, O::Error> {
        self.finish()
    }
}

impl<'a, T, E> Boxed<'a, T, E> {
    pub(super) fn new(operation: impl Operation<Output = T, Error = E> + Send + 'a) -> Self {
        Self(Box::new(operation))
    }
}

impl<T, E: From<Error>> Operation for Boxed<'_, T, E> {
    type Output = T;
    type Error = E;

    fn start(&mut self, local: &LocalPort) {
        self.0.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.0.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.0.handle_reply(token, reply);
    }

    fn finish(self) -> Result<T, E> {
        self.0.finish_boxed()
    }

    fn progress(&self) -> Option<Progress> {
        self.0.progress()
    }
}

impl<T, E> fmt::Debug for Boxed<'_, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Boxed").finish_non_exhaustive()
    }
}
