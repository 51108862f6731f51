//! Decides which waiting request goes next: windows for each lane and agent, and round-robin.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt};
use slab::Slab;

use crate::Config;
use crate::wire::{Address, Class};

/// For one request, and for one agent between two of its answers.
pub(super) const MAX_EARLY_REPEATS: u8 = 2;

/// SMPs and GMPs use different queue pairs and virtual lanes, so each has its own window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Smp,
    Gmp,
}

impl Lane {
    pub(super) fn of(class: Class) -> Self {
        if class.is_smp() { Self::Smp } else { Self::Gmp }
    }
}

/// One agent, as far as addresses can tell agents apart.
pub(super) type AgentKey = (Class, Address);

#[derive(Clone, Copy)]
pub(super) struct AgentId(usize);

struct Agent {
    key: AgentKey,
    lane: Lane,
    in_flight: usize,
    waiting: VecDeque<usize>,
    is_ready: bool,
    /// A slow agent has one request at a time.
    is_slow: bool,
    /// The serial of the latest MAD that it answered.
    latest_answered: u64,
    /// Both count since its last answer.
    timeouts: u8,
    early_repeats: u8,
}

impl Agent {
    fn has_room(&self, per_agent: usize) -> bool {
        // What firmware makes of two register reads at once is not known.
        self.in_flight < if self.is_slow || self.key.0 == Class::MELLANOX { 1 } else { per_agent }
    }
}

struct Window {
    size: usize,
    fresh: usize,
    /// These have left the window, so that silent agents are waited for side by side.
    overdue: usize,
    /// The agents that have both a waiting request and room for it.
    ready: VecDeque<AgentId>,
}

impl Window {
    fn new(size: usize) -> Self {
        Self { size, fresh: 0, overdue: 0, ready: VecDeque::new() }
    }
}

pub(super) struct Scheduler {
    windows: [Window; 2],
    max_smps: usize,
    per_agent: usize,
    agents: Slab<Agent>,
    by_key: HashMap<AgentKey, AgentId>,
}

impl Scheduler {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            windows: [Window::new(config.max_smps), Window::new(config.max_gmps)],
            max_smps: config.max_smps,
            per_agent: config.max_per_device,
            agents: Slab::new(),
            by_key: HashMap::new(),
        }
    }

    pub(super) fn enqueue(&mut self, key: AgentKey, is_slow: bool, transaction: usize) -> AgentId {
        let id = *self.by_key.entry(key).or_insert_with(|| {
            AgentId(self.agents.insert(Agent {
                key,
                lane: Lane::of(key.0),
                in_flight: 0,
                waiting: VecDeque::new(),
                is_ready: false,
                is_slow,
                latest_answered: 0,
                timeouts: 0,
                early_repeats: 0,
            }))
        });
        self.agents[id.0].waiting.push_back(transaction);
        self.review(id, VecDeque::push_back);
        id
    }

    /// Takes a place in the lane's window for the next transaction that may go.
    pub(super) fn admit(&mut self, lane: Lane) -> Option<usize> {
        loop {
            let window = &mut self.windows[lane as usize];
            if window.fresh >= window.size {
                return None;
            }
            let id = window.ready.pop_front()?;
            let agent = &mut self.agents[id.0];
            agent.is_ready = false;
            let next = agent.has_room(self.per_agent).then(|| agent.waiting.pop_front()).flatten();
            agent.in_flight += usize::from(next.is_some());
            window.fresh += usize::from(next.is_some());
            self.review(id, VecDeque::push_back);
            if next.is_some() {
                return next;
            }
        }
    }

    pub(super) fn mark_overdue(&mut self, lane: Lane) {
        let window = &mut self.windows[lane as usize];
        window.fresh -= 1;
        window.overdue += 1;
    }

    /// Gives back the places of an admitted transaction.
    pub(super) fn release(&mut self, id: AgentId, overdue: bool) {
        self.vacate(id, overdue);
        self.review(id, VecDeque::push_back);
    }

    /// Makes an admitted transaction wait again, ahead of those that were never sent.
    pub(super) fn requeue(&mut self, id: AgentId, transaction: usize, overdue: bool) {
        self.vacate(id, overdue);
        self.agents[id.0].waiting.push_front(transaction);
        self.review(id, VecDeque::push_front);
    }

    /// Forgets a transaction that waits.
    pub(super) fn withdraw(&mut self, id: AgentId, transaction: usize) {
        let waiting = &mut self.agents[id.0].waiting;
        if let Some(place) = waiting.iter().position(|&other| other == transaction) {
            waiting.remove(place);
        }
        self.review(id, VecDeque::push_back);
    }

    /// Routes do not tell which SMPs share an agent, so only their window can spare it.
    pub(super) fn narrow(&mut self) {
        self.windows[Lane::Smp as usize].size = 1;
    }

    pub(super) fn widen(&mut self) {
        self.windows[Lane::Smp as usize].size += usize::from(self.is_narrowed());
    }

    pub(super) fn is_narrowed(&self) -> bool {
        self.windows[Lane::Smp as usize].size < self.max_smps
    }

    pub(super) fn note_answer(&mut self, key: &AgentKey, serial: u64, is_slow: bool) {
        let Some(&id) = self.by_key.get(key) else { return };
        let agent = &mut self.agents[id.0];
        (agent.is_slow, agent.timeouts, agent.early_repeats) = (is_slow, 0, 0);
        agent.latest_answered = agent.latest_answered.max(serial);
        self.review(id, VecDeque::push_back);
    }

    pub(super) fn latest_answered(&self, id: AgentId) -> u64 {
        self.agents[id.0].latest_answered
    }

    pub(super) fn takes_early_repeat(&self, id: AgentId) -> bool {
        let agent = &self.agents[id.0];
        !agent.is_slow && agent.early_repeats < MAX_EARLY_REPEATS
    }

    pub(super) fn note_early_repeat(&mut self, id: AgentId) {
        self.agents[id.0].early_repeats += 1;
    }

    /// Returns the waiting transactions, once the agent has had `limit` timeouts in a row.
    pub(super) fn note_timeout(&mut self, id: AgentId, limit: Option<u8>) -> VecDeque<usize> {
        let agent = &mut self.agents[id.0];
        agent.timeouts = agent.timeouts.saturating_add(1);
        let is_given_up = limit.is_some_and(|limit| agent.timeouts >= limit);
        if is_given_up { agent.waiting.clone() } else { VecDeque::new() }
    }

    pub(super) fn has_overdue(&self, lane: Lane) -> bool {
        self.windows[lane as usize].overdue > 0
    }

    /// Whether some request waits for nothing but a place in the lane's window.
    pub(super) fn is_congested(&self, lane: Lane) -> bool {
        !self.windows[lane as usize].ready.is_empty()
    }

    pub(super) fn shrink_to(&mut self, agents: usize) {
        self.by_key.shrink_to(agents);
    }

    fn vacate(&mut self, id: AgentId, overdue: bool) {
        let agent = &mut self.agents[id.0];
        let window = &mut self.windows[agent.lane as usize];
        agent.in_flight -= 1;
        *(if overdue { &mut window.overdue } else { &mut window.fresh }) -= 1;
    }

    /// Lines the agent up if it can use a place in the window, and forgets it if it is idle.
    fn review(&mut self, id: AgentId, line_up: impl FnOnce(&mut VecDeque<AgentId>, AgentId)) {
        let agent = &mut self.agents[id.0];
        if agent.is_ready {
            return;
        }
        if !agent.waiting.is_empty() {
            if agent.has_room(self.per_agent) {
                agent.is_ready = true;
                line_up(&mut self.windows[agent.lane as usize].ready, id);
            }
        } else if agent.in_flight == 0 {
            self.by_key.remove(&self.agents.remove(id.0).key);
        }
    }
}
