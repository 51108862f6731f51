//! Decides which waiting request goes next: windows for each lane and agent, and round-robin.

use std::collections::VecDeque;
use std::time::Duration;

use foldhash::{HashMap, HashMapExt};
use slab::Slab;

use crate::Config;
use crate::wire::{Address, Class};

/// Overdue requests leave the window, but a lane never holds more than this many windows.
const HARD_CAP_WINDOWS: usize = 16;
/// After so many timeouts in a row, what waits for an agent fails without being sent.
const SILENT_AFTER: u8 = 4;
/// Round trips longer than this are remembered, for up to so many agents.
const SLOW: Duration = Duration::from_millis(5);
const MAX_SLOW_AGENTS: usize = 4096;

/// SMPs and GMPs use different queue pairs and virtual lanes, so each has its own window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Smp,
    Gmp,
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
    has_turn: bool,
    timeouts_in_a_row: u8,
}

struct Window {
    size: usize,
    fresh: usize,
    overdue: usize,
    /// The agents that have both a waiting request and room for it.
    turns: VecDeque<AgentId>,
}

impl Window {
    fn new(size: usize) -> Self {
        Self { size, fresh: 0, overdue: 0, turns: VecDeque::new() }
    }

    fn has_room(&self) -> bool {
        self.fresh < self.size
            && self.fresh + self.overdue < self.size.saturating_mul(HARD_CAP_WINDOWS)
    }
}

pub(super) struct Scheduler {
    windows: [Window; 2],
    per_agent: usize,
    agents: Slab<Agent>,
    by_key: HashMap<AgentKey, AgentId>,
    slow: HashMap<AgentKey, Duration>,
}

impl Scheduler {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            windows: [Window::new(config.max_smps), Window::new(config.max_gmps)],
            per_agent: config.max_per_device,
            agents: Slab::new(),
            by_key: HashMap::new(),
            slow: HashMap::new(),
        }
    }

    pub(super) fn enqueue(&mut self, key: AgentKey, lane: Lane, transaction: usize) -> AgentId {
        let id = *self.by_key.entry(key).or_insert_with(|| {
            AgentId(self.agents.insert(Agent {
                key,
                lane,
                in_flight: 0,
                waiting: VecDeque::new(),
                has_turn: false,
                timeouts_in_a_row: 0,
            }))
        });
        self.agents[id.0].waiting.push_back(transaction);
        self.review(id);
        id
    }

    /// Takes a place in the windows for the next transaction that may go.
    pub(super) fn admit(&mut self) -> Option<usize> {
        loop {
            let window = self.windows.iter_mut().find(|w| w.has_room() && !w.turns.is_empty())?;
            let id = window.turns.pop_front()?;
            let agent = &mut self.agents[id.0];
            agent.has_turn = false;
            let next = agent.waiting.pop_front();
            agent.in_flight += usize::from(next.is_some());
            window.fresh += usize::from(next.is_some());
            self.review(id);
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
        let agent = &mut self.agents[id.0];
        let window = &mut self.windows[agent.lane as usize];
        agent.in_flight -= 1;
        *(if overdue { &mut window.overdue } else { &mut window.fresh }) -= 1;
        self.review(id);
    }

    pub(super) fn note_answer(&mut self, id: AgentId) {
        self.agents[id.0].timeouts_in_a_row = 0;
    }

    pub(super) fn note_round_trip(&mut self, key: AgentKey, round_trip: Duration) {
        let before = self.slowest(&key);
        let slowest = round_trip.max(before - before / 8);
        if slowest > SLOW {
            if self.slow.len() >= MAX_SLOW_AGENTS {
                self.slow.clear();
            }
            self.slow.insert(key, slowest);
        } else if !before.is_zero() {
            self.slow.remove(&key);
        }
    }

    /// Returns the waiting transactions to give up, if the agent has fallen silent.
    pub(super) fn note_timeout(&mut self, id: AgentId) -> VecDeque<usize> {
        let agent = &mut self.agents[id.0];
        agent.timeouts_in_a_row = agent.timeouts_in_a_row.saturating_add(1);
        if agent.timeouts_in_a_row < SILENT_AFTER {
            return VecDeque::new();
        }
        std::mem::take(&mut agent.waiting)
    }

    /// The longest that the agent has lately taken to answer.
    pub(super) fn slowest(&self, key: &AgentKey) -> Duration {
        self.slow.get(key).copied().unwrap_or_default()
    }

    pub(super) fn has_overdue(&self, lane: Lane) -> bool {
        self.windows[lane as usize].overdue > 0
    }

    /// Whether some request waits for nothing but a place in the lane's window.
    pub(super) fn is_congested(&self, lane: Lane) -> bool {
        !self.windows[lane as usize].turns.is_empty()
    }

    pub(super) fn shrink_to(&mut self, agents: usize) {
        self.by_key.shrink_to(agents);
    }

    /// Gives the agent a turn if it can use one, and forgets it if it is idle.
    fn review(&mut self, id: AgentId) {
        let agent = &mut self.agents[id.0];
        if agent.has_turn {
            return;
        }
        if !agent.waiting.is_empty() {
            if agent.in_flight < self.per_agent {
                agent.has_turn = true;
                self.windows[agent.lane as usize].turns.push_back(id);
            }
        } else if agent.in_flight == 0 {
            self.by_key.remove(&self.agents.remove(id.0).key);
        }
    }
}
