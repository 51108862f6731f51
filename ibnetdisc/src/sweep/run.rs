//! A sweep under way: first each agent's LID, then its capabilities, its sum, and its ports.

use std::collections::VecDeque;

use ibmad::op::{Progress, Reply, Request, Token};
use ibmad::transport::LocalPort;
use ibmad::types::{Counters, Lid};
use ibmad::wire::ClassPortInfo;
use ibmad::wire::pma::{ALL_PORTS, Capabilities};
use ibmad::{Error, ErrorKind, Operation};
use slab::Slab;

use super::identity::{Inquiry, Trust, no_lid};
use super::plan::{Plan, Source};
use super::readings::Failure;
use super::{Agent, Readings, Sweep};

/// One agent's greeting, or one port or one switch's sum on its way through the attributes.
#[derive(Debug)]
struct Job {
    agent: usize,
    port: u8,
    counters: Counters,
    /// When the first answer came, which has the traffic.
    micros: Option<u32>,
    read: [bool; Source::ALL.len()],
    step: Step,
}

#[derive(Debug)]
enum Step {
    Identify(Box<Inquiry>),
    Capabilities,
    Read(Source),
    /// Clears by way of the source at this position, or of a later one.
    Clear(usize),
}

#[derive(Debug, Default)]
pub(super) struct Run {
    pub(super) agents: Vec<Agent>,
    /// With these, nothing is read, and what they hold is cleared.
    pub(super) shown: Option<Box<Readings>>,
    pub(super) progress: Progress,
    /// How many agents have been begun.
    greeted: usize,
    /// Agents with ports left, which take turns.
    turns: VecDeque<usize>,
    jobs: Slab<Job>,
    /// Jobs that are ready for their next request. They go first, so that few are open at once.
    ready: VecDeque<usize>,
    /// Inquiries whose next request is for the SA.
    awaiting_sa: VecDeque<usize>,
    /// Each with the index of its node, which may yet be forgotten.
    failures: Vec<(usize, Failure)>,
    local: LocalPort,
    pub(super) trust: Trust,
}

impl Operation for Sweep {
    type Output = Readings;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        self.run.local = *local;
        self.run.trust.prefers_routes |= local.multi_plane;
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        loop {
            let id = self.run.next_ready().or_else(|| self.start_job())?;
            if self.run.must_wait(id) {
                self.run.awaiting_sa.push_back(id);
                continue;
            }
            match self.request(id) {
                Some(request) => return Some((Token(id as u64), request)),
                None => drop(self.run.jobs.remove(id)),
            }
        }
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        let id = token.0 as usize;
        let Some(job) = self.run.jobs.get_mut(id) else { return };
        let (index, port) = (job.agent, job.port);
        let agent = &mut self.run.agents[index];
        let micros = reply.as_ref().ok().map(|reply| self.readings.stamp(reply));
        match job.step {
            Step::Identify(ref mut inquiry) => {
                if let Some(lid) = inquiry.handle_reply(agent, &mut self.run.trust, reply) {
                    job.step = Step::Capabilities;
                    self.settle(index, lid);
                }
            }
            Step::Capabilities => {
                self.run.jobs.remove(id);
                let info = reply.and_then(|reply| reply.attribute::<ClassPortInfo>());
                return self.greet(index, info.map(Capabilities::from));
            }
            Step::Read(source) => {
                job.read[source as usize] = true;
                job.micros = job.micros.or(micros);
                match reply.and_then(|reply| source.decode(reply, agent.capabilities)) {
                    Ok(counters) => merge(&mut job.counters, &counters, &self.plan),
                    Err(error) if source.is_optional() && error.status().is_some() => {}
                    Err(error) => return self.abandon(id, error),
                }
            }
            Step::Clear(position) => {
                job.step = Step::Clear(position + 1);
                let is_optional = Source::ALL[position].is_optional();
                if let Some(error) = reply.err().filter(|e| !is_optional || e.status().is_none()) {
                    self.fail(index, if port == ALL_PORTS { 0 } else { port }, error);
                }
            }
        }
        self.run.ready.push_back(id);
    }

    fn finish(self) -> Result<Readings, Error> {
        let mut readings = self.readings;
        let failures = self.run.failures.into_iter();
        let owned =
            failures.filter(|(node, it)| readings.by_guid.get(&it.port.node()) == Some(node));
        readings.failures.extend(owned.map(|(_, failure)| failure));
        readings.failures.sort_by_key(|failure| (failure.port, failure.twin));
        readings.moved.sort();
        Ok(readings)
    }

    fn progress(&self) -> Option<Progress> {
        Some(self.run.progress)
    }
}

impl Sweep {
    fn start_job(&mut self) -> Option<usize> {
        let index = self.run.greeted;
        if let Some(agent) = self.run.agents.get(index) {
            self.run.greeted += 1;
            let clears = self.run.shown.is_some();
            let step = match self.plan.checks_identity || clears || agent.is_lid_shared {
                true => Step::Identify(Box::new(Inquiry::new(agent, &self.run.trust))),
                false => Step::Capabilities,
            };
            return Some(self.run.open(index, 0, step));
        }
        loop {
            let agent = self.run.turns.pop_front()?;
            let Some(port) = self.run.agents[agent].ports.pop() else { continue };
            self.run.turns.push_back(agent);
            self.run.progress.done += 1;
            if port != ALL_PORTS {
                return Some(self.run.open_port(agent, port));
            }
            let cause = "port 255 cannot be read, because that number selects all ports";
            self.fail(agent, port, Error::new(ErrorKind::Unsupported, cause));
        }
    }

    /// The job's next request, unless it is done.
    fn request(&mut self, id: usize) -> Option<Request> {
        let job = &mut self.run.jobs[id];
        let index = job.agent;
        let agent = &mut self.run.agents[index];
        let greeting = match job.step {
            Step::Identify(ref mut inquiry) => {
                inquiry.request(agent, &mut self.run.trust, &self.run.local)
            }
            Step::Capabilities => {
                let level = agent.lid.and_then(|lid| self.plan.levels.get(&lid));
                agent.sl = level.copied().unwrap_or(0);
                agent.address().map(|to| Request::get::<ClassPortInfo>(to, 0)).ok_or_else(no_lid)
            }
            Step::Read(_) => {
                let is_read = |source| job.read[source as usize];
                let next = self.plan.next_source(&agent.offered, &job.counters, is_read);
                let Some(source) = next else {
                    self.conclude(id);
                    return None;
                };
                job.step = Step::Read(source);
                return Some(source.get(agent.address()?, job.port));
            }
            Step::Clear(first) => {
                let (address, capabilities) = (agent.address()?, agent.capabilities);
                let counters = self.plan.left_to_clear(&job.counters);
                return Source::ALL.iter().enumerate().skip(first).find_map(
                    |(position, &source)| {
                        job.step = Step::Clear(position);
                        source.clear(address, job.port, counters, capabilities)
                    },
                );
            }
        };
        greeting.map_err(|error| self.fail_all(index, &error)).ok()
    }

    /// Records a job that has read all it needs. A switch's sum decides whether its ports are read.
    fn conclude(&mut self, id: usize) {
        self.record(id);
        let job = &self.run.jobs[id];
        if job.port != ALL_PORTS {
            return;
        }
        let agent = job.agent;
        if self.plan.is_alarming(&job.counters) {
            self.run.turns.push_back(agent);
        } else {
            self.run.skip_ports(agent);
        }
    }

    fn settle(&mut self, index: usize, lid: Lid) {
        let agent = &mut self.run.agents[index];
        if agent.lid.replace(lid) != Some(lid) {
            self.readings.moved.push((agent.end_port, lid));
        }
    }

    fn greet(&mut self, index: usize, capabilities: Result<Capabilities, Error>) {
        let agent = &mut self.run.agents[index];
        match capabilities {
            Ok(capabilities) => {
                agent.capabilities = capabilities;
                self.readings.nodes[agent.node].capabilities = Some(capabilities);
            }
            // Every agent has the basic counters, even one that will not say what else it has.
            Err(error) if error.status().is_some() => {}
            Err(error) => return self.fail_all(index, &error),
        }
        agent.offered = Source::ALL.map(|source| source.offered(agent.capabilities));
        let can_sum = agent.capabilities.contains(Capabilities::ALL_PORT_SELECT);
        let wants_sum = self.plan.thresholds.is_some() || self.run.shown.is_some();
        if can_sum && wants_sum && agent.is_whole && agent.ports.len() > 1 {
            let sum = self.run.open_port(index, ALL_PORTS);
            self.run.ready.push_back(sum);
        } else {
            self.run.turns.push_back(index);
        }
    }

    /// Keeps what was read so far.
    fn abandon(&mut self, id: usize, error: Error) {
        let Job { agent, port, ref counters, .. } = self.run.jobs[id];
        if port == ALL_PORTS {
            self.run.turns.push_back(agent);
        } else {
            if counters.iter().next().is_some() {
                self.record(id);
            }
            self.fail(agent, port, error);
        }
        self.run.jobs.remove(id);
    }

    fn record(&mut self, id: usize) {
        let job = &self.run.jobs[id];
        let packed = Some(self.readings.pack(&job.counters, job.micros.unwrap_or(0)));
        let node = &mut self.readings.nodes[self.run.agents[job.agent].node];
        match job.port {
            ALL_PORTS => node.total = packed,
            port => self.readings.ports[node.ports.start + usize::from(port)] = packed,
        }
    }

    fn fail(&mut self, agent: usize, port: u8, error: Error) {
        let agent = &self.run.agents[agent];
        self.run.failures.push((agent.node, agent.failure(port, error)));
    }

    fn fail_all(&mut self, agent: usize, error: &Error) {
        for port in self.run.skip_ports(agent) {
            self.fail(agent, port, error.clone());
        }
    }
}

impl Run {
    pub(super) fn is_idle(&self) -> bool {
        self.jobs.is_empty()
    }

    fn next_ready(&mut self) -> Option<usize> {
        let released = self.trust.is_sa_free().then(|| self.awaiting_sa.pop_front());
        released.flatten().or_else(|| self.ready.pop_front())
    }

    fn must_wait(&self, id: usize) -> bool {
        let needs_sa = matches!(&self.jobs[id].step, Step::Identify(inquiry) if inquiry.needs_sa());
        needs_sa && !self.trust.is_sa_free()
    }

    fn open(&mut self, agent: usize, port: u8, step: Step) -> usize {
        let (counters, read) = Default::default();
        self.jobs.insert(Job { agent, port, counters, micros: None, read, step })
    }

    fn open_port(&mut self, agent: usize, port: u8) -> usize {
        let Some(shown) = &self.shown else {
            return self.open(agent, port, Step::Read(Source::Basic));
        };
        let key = self.agents[agent].key(port);
        let counters = if port == ALL_PORTS { shown.total(key.node()) } else { shown.get(key) };
        let id = self.open(agent, port, Step::Clear(0));
        self.jobs[id].counters = counters.unwrap_or_default();
        id
    }

    fn skip_ports(&mut self, agent: usize) -> Vec<u8> {
        let ports = std::mem::take(&mut self.agents[agent].ports);
        self.progress.done += ports.len() as u64;
        ports
    }
}

/// Adds the wanted counters of `new`, except where a wider form is already there.
fn merge(counters: &mut Counters, new: &Counters, plan: &Plan) {
    for (counter, count) in new.iter().filter(|&(counter, _)| plan.wanted.contains(counter)) {
        if counters.get(counter).is_none_or(|old| old.bits() < count.bits()) {
            counters.insert(counter, count);
        }
    }
}
