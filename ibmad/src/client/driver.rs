//! Joins operations, the engine and a transport.

use std::sync::Arc;
use std::time::{Duration, Instant};

use slab::Slab;

use super::inform;
use super::services::{RequestQueue, Services};
use crate::engine::{Engine, Lane, Owner};
use crate::incoming::{Response, Service};
use crate::op::{Operation, Reply, Request, Token};
use crate::transport::LocalPort;
use crate::wire::notice::Notice;
use crate::wire::{Class, Method};
use crate::{Config, Error, Transport};

/// How many requests one job may have waiting. It bounds memory, and it is enough to fill the
/// windows from an operation that offers all the ports of one switch in a row.
const MAX_OUTSTANDING: usize = 4096;
/// Reading the local port can cost firmware commands, so a reading serves for this long.
const LOCAL_PORT_LIFETIME: Duration = Duration::from_secs(1);
/// A flood of stray MADs must not hold off the timers.
const MAX_DRAIN: usize = 65536;

/// The object-safe part of an [`Operation`].
pub(super) trait Task {
    fn next_request(&mut self) -> Option<(Token, Request)>;
    fn deliver(&mut self, token: Token, reply: Result<Reply<'_>, Error>);
}

impl<O: Operation> Task for &mut O {
    fn next_request(&mut self) -> Option<(Token, Request)> {
        self.poll_request()
    }

    fn deliver(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.handle_reply(token, reply);
    }
}

pub(super) struct Job<T> {
    pub(super) task: T,
    outstanding: usize,
    /// The lane of its last request: while that is congested, the job is not asked for more.
    lane: Option<Lane>,
    /// It has offered nothing since its last reply.
    exhausted: bool,
}

impl<T: Task> Job<T> {
    pub(super) fn new(task: T) -> Self {
        Self { task, outstanding: 0, lane: None, exhausted: false }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.exhausted && self.outstanding == 0
    }

    fn deliver(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.outstanding -= 1;
        self.exhausted = false;
        self.task.deliver(token, reply);
    }
}

pub(super) struct Driver {
    pub(super) engine: Engine,
    /// The transport has failed, and has delivered nothing since.
    pub(super) has_failed: bool,
    /// Those of the Reports that were answered.
    pub(super) notices: Vec<Notice>,
    pub(super) services: Services,
    is_listening: bool,
    transport: Box<dyn Transport>,
    local_read: Option<Instant>,
}

impl Driver {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self {
            engine: Engine::new(Config::new()),
            has_failed: false,
            notices: Vec::new(),
            services: Services::default(),
            is_listening: false,
            transport,
            local_read: None,
        }
    }

    pub(super) fn now(&self) -> Instant {
        self.transport.now()
    }

    /// Claims the SA's Reports, for as long as the port stays open.
    pub(super) fn listen(&mut self) -> Result<(), Error> {
        if !self.is_listening {
            let class = Class::SUBNET_ADMIN;
            self.transport.listen(class, class.version(), None, &[Method::REPORT])?;
            self.is_listening = true;
        }
        Ok(())
    }

    pub(super) fn local_port(&mut self) -> LocalPort {
        let now = self.transport.now();
        if self.local_read.is_none_or(|read| now >= read + LOCAL_PORT_LIFETIME) {
            (self.engine.local, self.local_read) = (self.transport.local_port(), Some(now));
        }
        self.engine.local
    }

    /// Brings up to date what an operation relies on, and gives the local port.
    pub(super) fn begin_operation(&mut self) -> LocalPort {
        if let Some(keys) = &self.engine.config().keys {
            keys.refresh();
        }
        self.local_port()
    }

    pub(super) fn serve(&mut self, service: Service) -> Result<Arc<RequestQueue>, Error> {
        self.services.add(service, &mut *self.transport)
    }

    pub(super) fn respond(&mut self, response: &Response) {
        self.services.awaits_response = false;
        // A transport that has failed will fail again when it is next read.
        if let Err(error) = response.send(&mut *self.transport) {
            log::warn!("cannot send {response:?}: {error}");
        }
    }

    /// Forgets whatever an interrupted operation left behind.
    pub(super) fn clear(&mut self) {
        if !self.engine.is_idle() {
            self.engine.reset(self.engine.config().clone());
        }
    }

    /// Takes requests from the jobs in turn, and sends all that the windows allow.
    pub(super) fn dispatch<T: Task>(&mut self, jobs: &mut Slab<Job<T>>) -> Result<(), Error> {
        loop {
            while let Some(transmit) = self.engine.poll_transmit(self.transport.now()) {
                let id = transmit.id;
                match self.transport.send(transmit.to, transmit.mad, Some(transmit.timeout)) {
                    Ok(()) => {}
                    Err(error) if error.spares_transport() => self.engine.handle_refusal(id, error),
                    Err(error) => {
                        self.has_failed = true;
                        return Err(self.engine.name_request(id, error));
                    }
                }
            }
            // A failure that the engine keeps to itself can free a place in the windows.
            let had_failures = self.engine.has_failures();
            while let Some((owner, error)) = self.engine.poll_failure() {
                jobs[owner.job].deliver(owner.token, Err(error));
            }
            if !self.take_requests(jobs) && !had_failures {
                return Ok(());
            }
        }
    }

    /// Waits for one event or timer, but no longer than `limit`.
    pub(super) fn wait<T: Task>(
        &mut self,
        jobs: &mut Slab<Job<T>>,
        limit: Duration,
    ) -> Result<(), Error> {
        let now = self.transport.now();
        let wake = self.engine.poll_timeout();
        if wake.is_none_or(|wake| now < wake) {
            self.receive(jobs, wake.map_or(now + limit, |wake| wake.min(now + limit)))?;
            return Ok(());
        }
        // An answer that waits in the queue is not late, however long this thread was held up.
        self.drain(jobs, now)?;
        self.engine.handle_timeout(now);
        Ok(())
    }

    /// Takes the events that are ready, without waiting.
    pub(super) fn drain<T: Task>(
        &mut self,
        jobs: &mut Slab<Job<T>>,
        now: Instant,
    ) -> Result<(), Error> {
        for _ in 0..MAX_DRAIN {
            if !self.receive(jobs, now)? {
                break;
            }
        }
        Ok(())
    }

    fn take_requests<T: Task>(&mut self, jobs: &mut Slab<Job<T>>) -> bool {
        let congested = [Lane::Smp, Lane::Gmp].map(|lane| self.engine.is_congested(lane));
        let mut took_any = false;
        for (id, job) in jobs {
            let blocked = job.lane.is_some_and(|lane| congested[lane as usize]);
            if blocked || job.exhausted || job.outstanding >= MAX_OUTSTANDING {
                continue;
            }
            let Some((token, request)) = job.task.next_request() else {
                job.exhausted = true;
                continue;
            };
            job.outstanding += 1;
            job.lane = Some(self.engine.submit(Owner { job: id, token }, request));
            took_any = true;
        }
        took_any
    }

    /// Waits for one event until `deadline`, and returns whether one came.
    pub(super) fn receive<T: Task>(
        &mut self,
        jobs: &mut Slab<Job<T>>,
        deadline: Instant,
    ) -> Result<bool, Error> {
        let received = self.transport.recv(deadline).inspect_err(|_| self.has_failed = true);
        let Some(event) = received? else { return Ok(false) };
        self.has_failed = false;
        if self.is_listening
            && !event.is_timeout()
            && let Some((notice, answer)) = inform::acknowledge(event.mad())
        {
            let sender = *event.peer();
            self.notices.push(notice);
            // The SA repeats what is not answered, and a failed transport fails again.
            if let Err(error) = self.transport.send(&sender, &answer, None) {
                log::warn!("cannot answer a Report: {error}");
            }
            return Ok(true);
        }
        if self.services.take(&event) {
            return Ok(true);
        }
        if let Some((owner, reply)) = self.engine.handle_event(event) {
            jobs[owner.job].deliver(owner.token, Ok(reply));
        }
        // Only now: the event borrowed the transport, and with it the clock.
        self.engine.time_event(self.transport.now());
        Ok(true)
    }
}
