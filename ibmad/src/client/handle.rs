use std::future::Future;
use std::pin::Pin;
use std::sync::mpsc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_channel::oneshot;
use slab::Slab;

use super::driver::{Driver, Job, Task};
use crate::op::{Operation, Outcome, Reply, Request, Token};
use crate::transport::LocalPort;
use crate::{Error, ErrorKind};

/// How long a new or cancelled operation can go unnoticed while others wait for replies. A wake-up
/// pipe would be quicker, but ibsim's `poll` ignores every descriptor but its own.
const SLICE: Duration = Duration::from_millis(2);

/// A [`Client`](crate::Client) on a thread of its own, shared between threads and tasks.
///
/// Its operations run side by side and share the client's windows. The thread ends, and the port
/// closes, once every clone is dropped and every operation has ended.
#[derive(Clone, Debug)]
pub struct Handle {
    inbox: mpsc::Sender<Box<dyn Spawned>>,
}

impl Handle {
    pub(super) fn spawn(driver: Driver) -> Result<Self, Error> {
        let (inbox, arrivals) = mpsc::channel();
        let thread = std::thread::Builder::new().name("ibmad".into());
        thread.spawn(move || serve(driver, &arrivals)).map_err(|error| {
            Error::new(ErrorKind::Io, "cannot start the client's thread").with_source(error)
        })?;
        Ok(Self { inbox })
    }

    /// Starts an operation. Await the result on any runtime, or [`wait`](Running::wait) for it.
    pub fn run<O>(&self, operation: O) -> Running<O::Output, O::Error>
    where
        O: Operation<Output: Send, Error: Send> + Send + 'static,
    {
        let (outcome, receiver) = oneshot::channel();
        // If the thread has ended, this drops `outcome`, which the receiver reports.
        let _ = self.inbox.send(Box::new(Awaited { operation, outcome }));
        Running(receiver)
    }
}

/// An operation that a [`Handle`] is running. Dropping this cancels it.
#[derive(Debug)]
#[must_use = "dropping it cancels the operation"]
pub struct Running<T, E>(oneshot::Receiver<Result<T, E>>);

impl<T, E: From<Error>> Running<T, E> {
    /// Blocks this thread until the operation has ended.
    pub fn wait(self) -> Result<T, E> {
        pollster::block_on(self)
    }
}

impl<T, E: From<Error>> Future for Running<T, E> {
    type Output = Result<T, E>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let closed = |_| Err(Error::new(ErrorKind::Closed, "the client's thread has ended").into());
        Pin::new(&mut self.0).poll(context).map(|outcome| outcome.unwrap_or_else(closed))
    }
}

trait Spawned: Send {
    fn start(&mut self, local: &LocalPort);
    fn poll_request(&mut self) -> Option<(Token, Request)>;
    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>);
    fn is_cancelled(&self) -> bool;
    fn end(self: Box<Self>, transport: Result<(), Error>);
}

struct Awaited<O: Operation> {
    operation: O,
    outcome: oneshot::Sender<Outcome<O>>,
}

impl<O: Operation<Output: Send, Error: Send> + Send> Spawned for Awaited<O> {
    fn start(&mut self, local: &LocalPort) {
        self.operation.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.operation.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.operation.handle_reply(token, reply);
    }

    fn is_cancelled(&self) -> bool {
        self.outcome.is_canceled()
    }

    fn end(self: Box<Self>, transport: Result<(), Error>) {
        let Self { operation, outcome } = *self;
        // Nobody may be waiting any more.
        let _ = outcome.send(transport.map_err(O::Error::from).and_then(|()| operation.finish()));
    }
}

impl Task for Box<dyn Spawned> {
    fn next_request(&mut self) -> Option<(Token, Request)> {
        self.poll_request()
    }

    fn deliver(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.handle_reply(token, reply);
    }
}

fn serve(mut driver: Driver, arrivals: &mpsc::Receiver<Box<dyn Spawned>>) {
    let mut jobs = Slab::new();
    loop {
        let first = if jobs.is_empty() { arrivals.recv().ok() } else { None };
        if jobs.is_empty() && first.is_none() {
            return;
        }
        for mut task in first.into_iter().chain(arrivals.try_iter()) {
            task.start(&driver.local_port());
            jobs.insert(Job::new(task));
        }
        if let Err(error) = step(&mut driver, &mut jobs) {
            jobs.drain().for_each(|job| job.task.end(Err(error.clone())));
            driver.clear();
        }
    }
}

fn step(driver: &mut Driver, jobs: &mut Slab<Job<Box<dyn Spawned>>>) -> Result<(), Error> {
    jobs.retain(|id, job| {
        let cancelled = job.task.is_cancelled();
        if cancelled {
            driver.engine.cancel(id);
        }
        !cancelled
    });
    driver.dispatch(jobs)?;
    let ended: Vec<usize> = jobs.iter().filter(|(_, j)| j.has_ended()).map(|(id, _)| id).collect();
    ended.into_iter().for_each(|id| jobs.remove(id).task.end(Ok(())));
    if jobs.is_empty() { Ok(()) } else { driver.wait(jobs, SLICE) }
}
