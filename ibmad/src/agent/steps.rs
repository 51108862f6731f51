//! Ways to put operations together when any failure fails the whole.

use crate::op::{Batch, Reply, Request, Token};
use crate::{Error, Operation};

/// An operation that needs no request.
pub(super) struct Ready<T>(pub(super) Result<T, Error>);

impl<T> Operation for Ready<T> {
    type Output = T;
    type Error = Error;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        None
    }

    fn handle_reply(&mut self, _: Token, _: Result<Reply<'_>, Error>) {}

    fn finish(self) -> Result<T, Error> {
        self.0
    }
}

/// Runs both at once.
pub(super) fn both<A: Operation<Error = Error>, B: Operation<Error = Error>>(
    first: A,
    second: B,
) -> impl Operation<Output = (A::Output, B::Output), Error = Error> {
    first.join(second).and_then(|(first, second)| Ok(Ready(Ok((first?, second?)))))
}

/// Runs all at once.
pub(super) fn all<O: Operation<Error = Error>>(
    operations: Vec<O>,
) -> impl Operation<Output = Vec<O::Output>, Error = Error> {
    Batch::new(operations).and_then(|outcomes| Ok(Ready(outcomes.into_iter().collect())))
}

/// Runs the operation, if there is one.
pub(super) fn maybe<O: Operation<Error = Error>>(
    operation: Option<O>,
) -> impl Operation<Output = Option<O::Output>, Error = Error> {
    all(Vec::from_iter(operation)).map(|mut outputs| outputs.pop())
}
