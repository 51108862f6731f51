//! What becomes of a request whose answer is late, busy or a redirection.

use std::time::Instant;

use super::Engine;
use super::transaction::Phase;
use crate::op::Reply;
use crate::{Error, ErrorKind};

const MAX_REDIRECTIONS: u8 = 4;

impl Engine {
    /// Takes the step that is due for a transaction, and returns when to look at it again.
    pub(super) fn review(&mut self, index: usize, now: Instant) -> Option<Instant> {
        let transaction = &self.transactions[index];
        let (sent, serial) = match transaction.phase {
            Phase::Sent { at, serial } => (at, serial),
            Phase::Resting { until } if now < until => return Some(until),
            _ => {
                self.resend(index);
                return None;
            }
        };
        let expiry = sent + transaction.timeout;
        if now >= expiry {
            self.retry_or_give_up(index);
            return None;
        }
        let patience = transaction.patience(self.scheduler.slowest(&transaction.agent_key()));
        if now < sent + patience {
            return Some(sent + patience);
        }
        // If nothing later was answered either, the whole path may be stalled, and more MADs
        // would only make that worse.
        let lane = transaction.lane;
        let is_alone =
            self.latest_answered[lane as usize] > serial || self.scheduler.has_overdue(lane);
        if !is_alone && now < sent + transaction.timeout / 4 {
            return Some((now + patience).min(sent + transaction.timeout / 4));
        }
        let hasten = transaction.may_hasten() && self.may_repeat(index);
        self.mark_overdue(index);
        if !hasten {
            return Some(expiry);
        }
        self.retry_or_give_up(index);
        None
    }

    fn mark_overdue(&mut self, index: usize) {
        let transaction = &mut self.transactions[index];
        if !std::mem::replace(&mut transaction.overdue, true) {
            self.scheduler.mark_overdue(transaction.lane);
        }
    }

    fn may_repeat(&self, index: usize) -> bool {
        let transaction = &self.transactions[index];
        transaction.request.repeatable && transaction.retries_used < self.config.retries
    }

    fn resend(&mut self, index: usize) {
        let transaction = &mut self.transactions[index];
        log::debug!("sending {:?} again", transaction.request);
        transaction.phase = Phase::Ready;
        self.stats.retries += 1;
        self.resends.push_back(index);
    }

    pub(super) fn retry_or_give_up(&mut self, index: usize) {
        if self.may_repeat(index) {
            self.transactions[index].retries_used += 1;
            return self.resend(index);
        }
        let transaction = &mut self.transactions[index];
        if let Some(error) = transaction.bad_answer.take() {
            return self.fail(index, error);
        }
        self.redirections.remove(&transaction.agent_key());
        let unsent = self.scheduler.note_timeout(transaction.agent);
        self.stats.timeouts += 1 + unsent.len() as u64;
        self.fail(index, Error::new(ErrorKind::Timeout, "no answer"));
        for index in unsent {
            let transaction = self.transactions.remove(index);
            let cause = "not sent, because the agent has stopped answering";
            self.report(&transaction, Error::new(ErrorKind::Timeout, cause));
        }
    }

    /// A busy agent did nothing, so even a Set may be sent again.
    pub(super) fn rest(&mut self, index: usize, sent: Instant, busy: Error) {
        let transaction = &mut self.transactions[index];
        if transaction.retries_used >= self.config.retries {
            return self.fail(index, busy);
        }
        let until = sent + transaction.patience(self.scheduler.slowest(&transaction.agent_key()));
        transaction.retries_used += 1;
        transaction.phase = Phase::Resting { until };
        self.wake = Some(self.wake.map_or(until, |wake| wake.min(until)));
    }

    pub(super) fn redirect(&mut self, index: usize, reply: Reply<'_>) {
        let transaction = &mut self.transactions[index];
        transaction.redirections += 1;
        let cause = match transaction.redirection(reply.mad()) {
            Some(to) if transaction.redirections <= MAX_REDIRECTIONS => {
                transaction.redirected_to = Some(to);
                self.redirections.insert(transaction.agent_key(), to);
                return self.resend(index);
            }
            Some(_) => "redirected again and again",
            None => "redirected to an address without a LID",
        };
        self.redirections.remove(&transaction.agent_key());
        self.fail(index, Error::new(ErrorKind::InvalidReply, cause));
    }
}
