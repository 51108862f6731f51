//! An operation on the client's thread, and the future that waits for it.

use std::any::Any;
use std::future::Future;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use futures_channel::oneshot;

use super::driver::Task;
use crate::Error;
use crate::op::{Operation, Reply, Request, Token};
use crate::transport::LocalPort;

/// Takes an outcome, or the panic that came in its place, to a [`Running`].
pub(super) type Verdict<T, E> = oneshot::Sender<std::thread::Result<Result<T, E>>>;

/// An operation that a [`Handle`](crate::Handle) is running. Dropping this cancels it.
#[derive(Debug)]
#[must_use = "dropping it cancels the operation"]
pub struct Running<T, E>(pub(super) oneshot::Receiver<std::thread::Result<Result<T, E>>>);

impl<T, E: From<Error>> Running<T, E> {
    /// Blocks this thread until the operation has ended.
    pub fn wait(self) -> Result<T, E> {
        pollster::block_on(self)
    }

    pub(super) fn try_take(&mut self) -> Option<Result<T, E>> {
        match Pin::new(self).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => Some(outcome),
            Poll::Pending => None,
        }
    }
}

impl<T, E: From<Error>> Future for Running<T, E> {
    type Output = Result<T, E>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(context).map(|outcome| match outcome {
            Ok(outcome) => outcome.unwrap_or_else(|panic| resume_unwind(panic)),
            Err(_) => Err(Error::thread_ended().into()),
        })
    }
}

pub(super) fn prepare<O>(operation: O) -> (Box<dyn Spawned>, Running<O::Output, O::Error>)
where
    O: Operation<Output: Send, Error: Send> + Send + 'static,
{
    let (outcome, receiver) = oneshot::channel();
    (Box::new(Awaited { operation, outcome, panic: None }), Running(receiver))
}

/// An operation of any type, whose panics are caught.
pub(super) trait Spawned: Task + Send {
    fn start(&mut self, local: &LocalPort);
    /// Whether it has panicked, or nobody waits for it any more.
    fn is_abandoned(&self) -> bool;
    fn end(self: Box<Self>, transport: Result<(), Error>);
}

struct Awaited<O: Operation> {
    operation: O,
    outcome: Verdict<O::Output, O::Error>,
    panic: Option<Box<dyn Any + Send>>,
}

impl<O: Operation> Awaited<O> {
    /// After a panic the operation is only dropped, so nobody sees its broken state.
    fn call<T>(&mut self, method: impl FnOnce(&mut O) -> T) -> Option<T> {
        if self.panic.is_some() {
            return None;
        }
        let result = catch_unwind(AssertUnwindSafe(|| method(&mut self.operation)));
        result.map_err(|panic| self.panic = Some(panic)).ok()
    }
}

impl<O: Operation> Task for Awaited<O> {
    fn next_request(&mut self) -> Option<(Token, Request)> {
        self.call(O::poll_request)?
    }

    fn deliver(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.call(|operation| operation.handle_reply(token, reply));
    }
}

impl<O: Operation<Output: Send, Error: Send> + Send> Spawned for Awaited<O> {
    fn start(&mut self, local: &LocalPort) {
        self.call(|operation| operation.start(local));
    }

    fn is_abandoned(&self) -> bool {
        self.panic.is_some() || self.outcome.is_canceled()
    }

    fn end(self: Box<Self>, transport: Result<(), Error>) {
        let Self { operation, outcome, panic } = *self;
        let finish = || transport.map_err(O::Error::from).and_then(|()| operation.finish());
        // The operation's `drop` is its own code too, and so is that of a result nobody waits for.
        let _ = catch_unwind(AssertUnwindSafe(|| match panic {
            Some(panic) => drop(outcome.send(Err(panic))),
            None if outcome.is_canceled() => {}
            None => drop(outcome.send(catch_unwind(AssertUnwindSafe(finish)))),
        }));
    }
}

impl Task for Box<dyn Spawned> {
    fn next_request(&mut self) -> Option<(Token, Request)> {
        (**self).next_request()
    }

    fn deliver(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        (**self).deliver(token, reply);
    }
}
