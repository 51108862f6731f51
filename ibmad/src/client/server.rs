//! The thread behind a `Handle`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use slab::Slab;

use super::driver::{Driver, Job};
use super::feed::{Feed, Heard};
use super::listener::Listener;
use super::queue::Queue;
use super::services::RequestQueue;
use super::task::{Spawned, Verdict};
use crate::incoming::{Response, Service};
use crate::transport::LocalPort;
use crate::{Error, ErrorKind, Stats};

/// How long a new or cancelled operation can go unnoticed while others wait for replies. A wake-up
/// pipe would be quicker, but ibsim's `poll` ignores every descriptor but its own.
const SLICE: Duration = Duration::from_millis(2);
/// While no operation runs: how long a Report can go unnoticed, and how long a new operation can
/// while requests are awaited.
const IDLE_SLICE: Duration = Duration::from_millis(20);

/// Is told how the claim of a service went.
pub(super) type Claimed = Box<dyn FnOnce(Result<Arc<RequestQueue>, Error>) + Send>;

pub(super) enum Message {
    Run(Box<dyn Spawned>),
    Subscribe(Feed),
    Leave(Arc<Queue<Heard>>, Verdict<(), Error>),
    Serve(Service, Claimed),
    Respond(Response),
}

/// What the thread last told its handles.
#[derive(Debug)]
pub(super) struct Status {
    pub(super) stats: Stats,
    pub(super) local: LocalPort,
    pub(super) is_closed: bool,
}

pub(super) fn lock(status: &Mutex<Status>) -> MutexGuard<'_, Status> {
    status.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the thread, and gives the ways to it and back.
pub(super) fn spawn(
    mut driver: Driver,
) -> Result<(mpsc::Sender<Message>, Arc<Mutex<Status>>), Error> {
    let (inbox, arrivals) = mpsc::channel();
    let (stats, local) = (driver.engine.stats, driver.local_port());
    let status = Arc::new(Mutex::new(Status { stats, local, is_closed: false }));
    let (jobs, listener) = (Slab::new(), Listener::default());
    let server = Server { driver, jobs, listener, arrivals, status: status.clone() };
    let thread = std::thread::Builder::new().name("ibmad".into());
    thread.spawn(move || server.serve()).map_err(|error| {
        Error::new(ErrorKind::Io, "cannot start the client's thread").with_source(error)
    })?;
    Ok((inbox, status))
}

struct Server {
    driver: Driver,
    jobs: Slab<Job<Box<dyn Spawned>>>,
    listener: Listener,
    arrivals: mpsc::Receiver<Message>,
    status: Arc<Mutex<Status>>,
}

impl Server {
    fn serve(mut self) {
        loop {
            if let Some(task) = self.listener.poll(&mut self.driver) {
                self.start(task);
            }
            let mut next = match self.patience() {
                Some(Duration::ZERO) => self.arrivals.try_recv().ok(),
                Some(slice) => self.arrivals.recv_timeout(slice).ok(),
                None => match self.arrivals.recv() {
                    Ok(message) => Some(message),
                    Err(_) => return,
                },
            };
            while let Some(message) = next {
                match message {
                    Message::Run(task) => self.start(task),
                    Message::Subscribe(feed) => self.listener.add(feed),
                    Message::Leave(queue, verdict) => self.listener.remove(&queue, verdict),
                    Message::Serve(service, claimed) => claimed(self.driver.serve(service)),
                    Message::Respond(response) => self.driver.respond(&response),
                }
                next = self.arrivals.try_recv().ok();
            }
            if let Err(error) = self.step() {
                self.publish();
                self.jobs.drain().for_each(|job| job.task.end(Err(error.clone())));
                self.driver.clear();
                self.driver.services.fail(&error);
                self.listener.lapse(error, &self.driver);
            }
        }
    }

    /// How long to wait for a message, or `None` if nothing else needs the thread.
    ///
    /// It can wait for messages or for the transport, not for both. So it waits where the next
    /// thing is likely to come from: after a request that is its response, and else the next request.
    fn patience(&mut self) -> Option<Duration> {
        let services = &mut self.driver.services;
        if !self.jobs.is_empty() {
            Some(Duration::ZERO)
        } else if services.has_readers() {
            let awaits_response = std::mem::take(&mut services.awaits_response);
            Some(if awaits_response { IDLE_SLICE } else { Duration::ZERO })
        } else if !self.listener.is_idle() {
            Some(IDLE_SLICE)
        } else {
            None
        }
    }

    fn start(&mut self, mut task: Box<dyn Spawned>) {
        if self.jobs.is_empty() {
            self.driver.engine.resume();
        }
        let local = self.driver.begin_operation();
        lock(&self.status).local = local;
        task.start(&local);
        self.jobs.insert(Job::new(task));
    }

    fn step(&mut self) -> Result<(), Error> {
        if self.jobs.is_empty() {
            self.driver.engine.resume();
            if self.driver.services.has_readers() {
                self.driver.receive(&mut self.jobs, self.driver.now() + IDLE_SLICE)?;
            }
            let now = self.driver.now();
            return self.driver.drain(&mut self.jobs, now);
        }
        self.end_where(|job| job.task.is_abandoned());
        self.driver.dispatch(&mut self.jobs)?;
        self.publish();
        self.end_where(Job::has_ended);
        if self.jobs.is_empty() { Ok(()) } else { self.driver.wait(&mut self.jobs, SLICE) }
    }

    fn end_where(&mut self, is_over: impl Fn(&Job<Box<dyn Spawned>>) -> bool) {
        let over = self.jobs.iter().filter(|(_, job)| is_over(job));
        for id in over.map(|(id, _)| id).collect::<Vec<_>>() {
            let job = self.jobs.remove(id);
            if !job.has_ended() {
                self.driver.engine.cancel(id);
            }
            job.task.end(Ok(()));
        }
    }

    /// Comes before an operation ends, so that whoever awaited it sees its effect.
    fn publish(&self) {
        let mut status = lock(&self.status);
        (status.stats, status.is_closed) = (self.driver.engine.stats, self.driver.has_failed);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        lock(&self.status).is_closed = true;
    }
}
