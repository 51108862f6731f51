//! What the answers so far have shown: which agents are slow, and whether MADs get lost.
//!
//! Silence alone shows neither. An agent answers in the order it is asked, so a slow answer
//! explains the silence of what was sent after it, and an answer that overtakes proves a loss.

use std::time::{Duration, Instant};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::scheduler::AgentKey;

/// An answer is slow if it takes longer than this, which is a hundred usual round trips.
pub(super) const SLOW: Duration = Duration::from_millis(25);
/// Round trips longer than this are remembered, for up to so many agents.
const NOTABLE: Duration = Duration::from_millis(5);
const MAX_NOTABLE_AGENTS: usize = 4096;
/// For so long after a proven loss, the next silence is taken for one too.
const LOSS_MEMORY: Duration = Duration::from_secs(10);

pub(super) struct Evidence {
    by_agent: HashMap<AgentKey, Duration>,
    /// The slowest SMP of the latest spell of slow ones, and when that spell is taken to be over.
    pub(super) slow_spell: Option<(Duration, Instant)>,
    /// The serials of the SMPs that may be queued at a slow agent, and when it has served them all.
    backlog: Option<(HashSet<u64>, Instant)>,
    lossy_until: Option<Instant>,
    /// Answers up to this serial may have lain unread, so their times show nothing.
    pub(super) untimely: u64,
    /// For each lane, the serial of the latest MAD that was answered.
    pub(super) latest_answered: [u64; 2],
}

impl Evidence {
    pub(super) fn new() -> Self {
        let by_agent = HashMap::new();
        Self {
            by_agent,
            slow_spell: None,
            backlog: None,
            lossy_until: None,
            untimely: 0,
            latest_answered: [0; 2],
        }
    }

    /// The longest that the agent has lately taken to answer.
    pub(super) fn slowest(&self, agent: &AgentKey) -> Duration {
        self.by_agent.get(agent).copied().unwrap_or_default()
    }

    pub(super) fn is_lossy(&self, now: Instant) -> bool {
        self.lossy_until.is_some_and(|until| now < until)
    }

    pub(super) fn note_loss(&mut self, now: Instant) {
        self.lossy_until = Some(now + LOSS_MEMORY);
    }

    /// These SMPs may be queued at a slow agent, which will have served them by `drained`.
    pub(super) fn note_backlog(&mut self, serials: impl Iterator<Item = u64>, drained: Instant) {
        let backlog = self.backlog.get_or_insert((HashSet::new(), drained));
        backlog.0.extend(serials);
        backlog.1 = backlog.1.max(drained);
    }

    /// A backlog is over once all its SMPs are answered.
    pub(super) fn leave_backlog(&mut self, serial: u64) {
        self.backlog.take_if(|(serials, _)| serials.remove(&serial) && serials.is_empty());
    }

    /// While there is one, no SMP is sent: any route may lead to the agent that has it.
    pub(super) fn has_backlog(&self) -> bool {
        self.backlog.is_some()
    }

    /// Forgets a backlog that has had its time, or else returns when it will have.
    pub(super) fn review_backlog(&mut self, now: Instant) -> Option<Instant> {
        self.backlog.take_if(|(_, drained)| now >= *drained);
        self.backlog.as_ref().map(|&(_, drained)| drained)
    }

    /// Returns the agent's new [`slowest`](Self::slowest).
    pub(super) fn note_round_trip(&mut self, agent: &AgentKey, round_trip: Duration) -> Duration {
        let before = self.slowest(agent);
        let slowest = round_trip.max(before - before / 8);
        if slowest > NOTABLE {
            if self.by_agent.len() >= MAX_NOTABLE_AGENTS {
                self.by_agent.clear();
            }
            self.by_agent.insert(*agent, slowest);
        } else if !before.is_zero() {
            self.by_agent.remove(agent);
        }
        slowest
    }
}
