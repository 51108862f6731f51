//! What becomes of a request whose answer is late, busy or a redirection.

use std::mem;
use std::time::Instant;

use super::Engine;
use super::scheduler::{Lane, MAX_EARLY_REPEATS};
use super::transaction::{Phase, Turn};
use crate::op::Reply;
use crate::wire::Address;
use crate::{Error, ErrorKind};

const MAX_REDIRECTIONS: u8 = 4;
/// Each rest, and each wait for an early repeat, is so many times longer than the one before.
const BACKOFF: u32 = 4;

impl Engine {
    /// Takes the step that is due for a transaction, and returns when to look at it again.
    pub(super) fn review(&mut self, index: usize, now: Instant) -> Option<Instant> {
        match self.transactions[index].phase {
            Phase::Sent(turn) if now < turn.end() => {
                let next = self.review_silence(index, turn, now);
                return Some(next.map_or(turn.end(), |next| next.min(turn.end())));
            }
            Phase::Sent(turn) => self.end_turn(index, turn),
            Phase::Resting { until } if now < until => return Some(until),
            Phase::Resting { .. } => self.resend(index),
            Phase::Queued | Phase::Resolving => {}
        }
        None
    }

    /// Lets an overdue request leave the window, and repeats one that seems lost.
    fn review_silence(&mut self, index: usize, turn: Turn, now: Instant) -> Option<Instant> {
        let transaction = &self.transactions[index];
        let (lane, since) = (transaction.lane, turn.sent);
        let patience = transaction.patience(self.expected(&transaction.agent_key(), now));
        if now < since + patience {
            return Some(since + patience);
        }
        if !transaction.overdue {
            // If nothing later was answered either, the whole path may be stalled, and more MADs
            // would only make that worse.
            let is_alone = self.evidence.latest_answered[lane as usize] > turn.serial
                || self.scheduler.has_overdue(lane)
                || transaction.retries_used > 0;
            let stall_end = since + transaction.timeout / 4;
            if is_alone || now >= stall_end {
                self.transactions[index].overdue = true;
                self.scheduler.mark_overdue(lane);
                if lane == Lane::Smp && turn.held_up.is_none() {
                    self.scheduler.widen();
                }
            } else if !self.seems_lost(index, turn, now) {
                return Some((now + patience).min(stall_end));
            }
        }
        if !self.seems_lost(index, turn, now) {
            return None;
        }
        let transaction = &mut self.transactions[index];
        let due = since + patience * BACKOFF.pow(transaction.early_repeats.into());
        if now < due {
            return Some(due);
        }
        transaction.early_repeats += 1;
        self.scheduler.note_early_repeat(transaction.agent);
        self.early_repeats.push_back(index);
        Some((since + (due - since) * BACKOFF).max(now + patience))
    }

    fn seems_lost(&self, index: usize, turn: Turn, now: Instant) -> bool {
        let transaction = &self.transactions[index];
        let agent = transaction.agent;
        transaction.request.repeatable
            && transaction.may_hasten()
            && transaction.early_repeats < MAX_EARLY_REPEATS.min(self.config.retries)
            && turn.held_up.is_none()
            && self.scheduler.takes_early_repeat(agent)
            && (self.scheduler.latest_answered(agent) > turn.serial || self.evidence.is_lossy(now))
    }

    /// A turn that was held up may have been crowded out by our own requests, which a serial
    /// client would have been spared. So it does not count, and SMPs go on one at a time.
    fn end_turn(&mut self, index: usize, turn: Turn) {
        let transaction = &mut self.transactions[index];
        if turn.held_up.is_none() || !transaction.excuse() {
            return self.retry_or_give_up(index);
        }
        if transaction.lane == Lane::Smp {
            self.scheduler.narrow();
        }
        self.resend(index);
    }

    pub(super) fn resend(&mut self, index: usize) {
        let transaction = &mut self.transactions[index];
        if !matches!(mem::replace(&mut transaction.phase, Phase::Queued), Phase::Queued) {
            self.scheduler.requeue(transaction.agent, index, mem::take(&mut transaction.overdue));
        }
    }

    pub(super) fn retry_or_give_up(&mut self, index: usize) {
        let transaction = &mut self.transactions[index];
        if transaction.request.repeatable && transaction.retries_used < self.config.retries {
            transaction.retries_used += 1;
            return self.resend(index);
        }
        if let Some(error) = transaction.bad_answer.take() {
            return self.fail(index, error);
        }
        self.redirections.remove(&transaction.agent_key());
        let unsent = self.scheduler.note_timeout(transaction.agent, self.config.give_up_after);
        self.stats.timeouts += 1 + unsent.len() as u64;
        let silence = transaction.silence();
        self.fail(index, silence);
        for index in unsent {
            let cause = "not sent, because the agent has stopped answering";
            self.fail(index, Error::new(ErrorKind::Timeout, cause));
        }
    }

    /// A busy agent did nothing, so even a Set may be sent again.
    pub(super) fn rest(&mut self, index: usize, sent: Instant, busy: Error) {
        let transaction = &mut self.transactions[index];
        if transaction.rests >= self.config.retries {
            return self.fail(index, busy);
        }
        let first = transaction.patience(self.evidence.slowest(&transaction.agent_key()));
        let rest = first.saturating_mul(BACKOFF.saturating_pow(transaction.rests.into()));
        let until = sent + rest.min(transaction.timeout);
        transaction.rests += 1;
        transaction.phase = Phase::Resting { until };
        self.wake_by(until);
    }

    /// Sends it again to another address, where later requests for its agent go at once.
    pub(super) fn send_to(&mut self, index: usize, to: Address) {
        let transaction = &mut self.transactions[index];
        transaction.redirected_to = Some(to);
        self.redirections.insert(transaction.agent_key(), to);
        self.resend(index);
    }

    pub(super) fn redirect(&mut self, index: usize, reply: Reply<'_>) {
        let transaction = &mut self.transactions[index];
        transaction.redirections += 1;
        let cause = match transaction.redirection(reply.mad()) {
            Some(to) if transaction.redirections <= MAX_REDIRECTIONS => {
                return self.send_to(index, to);
            }
            Some(_) => "redirected again and again",
            None => "redirected to an address without a LID",
        };
        self.redirections.remove(&transaction.agent_key());
        self.fail(index, Error::new(ErrorKind::InvalidReply, cause));
    }
}
