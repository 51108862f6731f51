//! A sweep under way: first each agent's capabilities, then its sum, then its ports.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use ibmad::op::{Progress, Reply, Request, Token};
use ibmad::types::Counters;
use ibmad::wire::pma::{ALL_PORTS, Capabilities};
use ibmad::wire::{Address, ClassPortInfo};
use ibmad::{Error, ErrorKind, Operation};
use slab::Slab;

use super::plan::{Plan, Source};
use super::{Readings, Sweep};
use crate::PortKey;
use crate::types::Lid;

/// A performance agent: that of a switch, or of one port of an adapter.
#[derive(Debug)]
pub(super) struct Agent {
    /// The node's index in the readings.
    pub(super) node: usize,
    pub(super) lid: Lid,
    pub(super) sl: u8,
    /// The ports that have yet to be started.
    pub(super) ports: RangeInclusive<u8>,
    pub(super) capabilities: Capabilities,
}

impl Agent {
    fn address(&self) -> Address {
        Address::from(self.lid).with_sl(self.sl)
    }
}

/// One port, or one switch's sum, on its way through the attributes.
#[derive(Debug)]
struct Job {
    agent: usize,
    port: u8,
    counters: Counters,
    read: [bool; Source::ALL.len()],
    step: Step,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Capabilities,
    Read(Source),
    /// Clears by way of the source at this position, or of a later one.
    Clear(usize),
}

#[derive(Debug, Default)]
pub(super) struct Run {
    pub(super) agents: Vec<Agent>,
    /// How many agents have been asked for their capabilities.
    greeted: usize,
    /// Agents with ports left, which take turns.
    turns: VecDeque<usize>,
    jobs: Slab<Job>,
    /// Jobs that are ready for their next request. They go first, so that few are open at once.
    ready: VecDeque<usize>,
    pub(super) progress: Progress,
}

impl Operation for Sweep {
    type Output = Readings;
    type Error = Error;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        loop {
            let id = self.run.ready.pop_front().or_else(|| self.start_job())?;
            match self.request(id) {
                Some(request) => return Some((Token(id as u64), request)),
                None => drop(self.run.jobs.remove(id)),
            }
        }
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        let id = token.0 as usize;
        let Some(job) = self.run.jobs.get_mut(id) else { return };
        let (agent, port) = (job.agent, job.port);
        match job.step {
            Step::Capabilities => {
                self.run.jobs.remove(id);
                let info = reply.and_then(|reply| reply.attribute::<ClassPortInfo>());
                return self.greet(agent, info.map(Capabilities::from));
            }
            Step::Read(source) => {
                job.read[source as usize] = true;
                let capabilities = self.run.agents[agent].capabilities;
                match reply.and_then(|reply| source.decode(reply, capabilities)) {
                    Ok(counters) => merge(&mut job.counters, &counters, &self.plan),
                    Err(error) if source.is_optional() && error.status().is_some() => {}
                    Err(error) => return self.abandon(id, error),
                }
            }
            Step::Clear(position) => {
                job.step = Step::Clear(position + 1);
                let is_optional = Source::ALL[position].is_optional();
                if let Some(error) = reply.err().filter(|e| !is_optional || e.status().is_none()) {
                    self.fail(agent, if port == ALL_PORTS { 0 } else { port }, error);
                }
            }
        }
        self.run.ready.push_back(id);
    }

    fn finish(mut self) -> Result<Readings, Error> {
        self.readings.failures.sort_by_key(|&(port, _)| port);
        Ok(self.readings)
    }

    fn progress(&self) -> Option<Progress> {
        Some(self.run.progress)
    }
}

impl Sweep {
    fn start_job(&mut self) -> Option<usize> {
        if self.run.greeted < self.run.agents.len() {
            self.run.greeted += 1;
            return Some(self.run.open(self.run.greeted - 1, 0, Step::Capabilities));
        }
        loop {
            let agent = self.run.turns.pop_front()?;
            let Some(port) = self.run.agents[agent].ports.next() else { continue };
            self.run.turns.push_back(agent);
            self.run.progress.done += 1;
            if port != ALL_PORTS {
                return Some(self.run.open(agent, port, Step::Read(Source::Basic)));
            }
            let cause = "port 255 cannot be read, because that number selects all ports";
            self.fail(agent, port, Error::new(ErrorKind::Unsupported, cause));
        }
    }

    /// The job's next request, unless it is done.
    fn request(&mut self, id: usize) -> Option<Request> {
        let job = &mut self.run.jobs[id];
        let agent = &self.run.agents[job.agent];
        let (address, capabilities) = (agent.address(), agent.capabilities);
        match job.step {
            Step::Capabilities => Some(Request::get::<ClassPortInfo>(address, 0)),
            Step::Read(_) => {
                let is_read = |source| job.read[source as usize];
                if let Some(source) = self.plan.next_source(capabilities, &job.counters, is_read) {
                    job.step = Step::Read(source);
                    return Some(source.get(address, job.port));
                }
                job.step = Step::Clear(0);
                let (agent, port, counters) = (job.agent, job.port, job.counters);
                self.record(agent, port, &counters);
                if port == ALL_PORTS && self.plan.is_alarming(&counters) {
                    self.run.turns.push_back(agent);
                    return None;
                } else if port == ALL_PORTS {
                    self.run.skip_ports(agent);
                }
                self.request(id)
            }
            Step::Clear(first) => {
                Source::ALL.iter().enumerate().skip(first).find_map(|(position, source)| {
                    job.step = Step::Clear(position);
                    source.clear(address, job.port, self.plan.to_clear, capabilities)
                })
            }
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
            Err(error) => {
                return self.run.skip_ports(index).for_each(|p| self.fail(index, p, error.clone()));
            }
        }
        let can_sum = agent.capabilities.contains(Capabilities::ALL_PORT_SELECT);
        if can_sum && agent.ports.len() > 1 && self.plan.thresholds.is_some() {
            let sum = self.run.open(index, ALL_PORTS, Step::Read(Source::Basic));
            self.run.ready.push_back(sum);
        } else {
            self.run.turns.push_back(index);
        }
    }

    /// Keeps what was read. Nothing is cleared, since that would lose what was not.
    fn abandon(&mut self, id: usize, error: Error) {
        let job = self.run.jobs.remove(id);
        if job.port == ALL_PORTS {
            return self.run.turns.push_back(job.agent);
        }
        if job.counters.iter().next().is_some() {
            self.record(job.agent, job.port, &job.counters);
        }
        self.fail(job.agent, job.port, error);
    }

    fn record(&mut self, agent: usize, port: u8, counters: &Counters) {
        let packed = Some(self.readings.pack(counters));
        let node = &mut self.readings.nodes[self.run.agents[agent].node];
        match port {
            ALL_PORTS => node.total = packed,
            _ => self.readings.ports[node.ports.start + usize::from(port)] = packed,
        }
    }

    fn fail(&mut self, agent: usize, port: u8, error: Error) {
        let guid = self.readings.nodes[self.run.agents[agent].node].guid;
        self.readings.failures.push((PortKey::new(guid, port), error));
    }
}

impl Run {
    fn open(&mut self, agent: usize, port: u8, step: Step) -> usize {
        self.jobs.insert(Job {
            agent,
            port,
            counters: Counters::default(),
            read: Default::default(),
            step,
        })
    }

    fn skip_ports(&mut self, agent: usize) -> RangeInclusive<u8> {
        let ports = self.agents[agent].ports.clone();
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
