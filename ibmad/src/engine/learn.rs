//! What the time of an answer teaches, and what that means for the requests that are still open.

use std::time::{Duration, Instant};

use super::Engine;
use super::attempts::Attempt;
use super::evidence::SLOW;
use super::scheduler::{AgentKey, Lane};

/// No agent is taken to queue more MADs than this.
const LONGEST_QUEUE: usize = 16;

impl Engine {
    /// The longest round trip to expect. Any route may lead to an agent that was slow by another.
    pub(super) fn expected(&self, agent: &AgentKey, now: Instant) -> Duration {
        let own = self.evidence.slowest(agent);
        if agent.0.is_smp() { own.max(self.slowest_smp(now)) } else { own }
    }

    fn slowest_smp(&self, now: Instant) -> Duration {
        match self.evidence.slow_spell {
            Some((slowest, until)) if now < until || self.scheduler.is_narrowed() => slowest,
            _ => Duration::ZERO,
        }
    }

    /// Learns from an answer. `overtook` says that it came before that of an earlier attempt.
    pub(super) fn weigh_answer(&mut self, attempt: &Attempt, overtook: bool, now: Instant) {
        let (lane, round_trip) = (attempt.lane(), now.saturating_duration_since(attempt.sent));
        let latest = &mut self.evidence.latest_answered[lane as usize];
        *latest = attempt.serial.max(*latest);
        self.evidence.leave_backlog(attempt.serial);
        if attempt.serial <= self.evidence.untimely {
            return;
        }
        let is_slow = self.evidence.note_round_trip(&attempt.agent, round_trip) > SLOW;
        self.scheduler.note_answer(&attempt.agent, attempt.serial, is_slow);
        if lane == Lane::Smp && round_trip <= self.config.timeout / 4 {
            self.scheduler.widen();
        }
        if round_trip > SLOW {
            if lane == Lane::Smp {
                let slowest = round_trip.max(self.slowest_smp(now));
                self.evidence.slow_spell = Some((slowest, now + self.timeout()));
            }
            self.hold_up_those_behind(attempt, round_trip, now);
        } else if overtook {
            if !self.evidence.is_lossy(now) {
                self.wake_by(now);
            }
            self.evidence.note_loss(now);
        }
    }

    /// Waits out the attempts that may stand in an agent's queue behind a slow answer. They do not
    /// count against their requests, since a serial client would not have had to queue.
    fn hold_up_those_behind(&mut self, slow: &Attempt, round_trip: Duration, now: Instant) {
        let is_smp = slow.lane() == Lane::Smp;
        let may_share_agent = |other: &Attempt| match is_smp {
            true => other.lane() == Lane::Smp,
            false => other.agent == slow.agent,
        };
        let behind = self.attempts.iter().filter(|a| a.serial > slow.serial && may_share_agent(a));
        let behind: Vec<&Attempt> = behind.collect();
        let depth = behind.len().min(LONGEST_QUEUE) as u32;
        let drained = now + round_trip.min(self.timeout()) * (depth + 1);
        for attempt in &behind {
            if let Some(index) = attempt.transaction {
                self.transactions[index].hold_up(attempt, drained);
            }
        }
        if is_smp && !behind.is_empty() {
            self.evidence.note_backlog(behind.iter().map(|attempt| attempt.serial), drained);
            self.wake_by(drained);
        }
    }
}
