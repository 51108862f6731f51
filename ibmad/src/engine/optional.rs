//! Finds out why an optional query is not answered, so that it is not waited for in vain.
//!
//! NVIDIA's SA can drop, in silence, whatever lacks its key, but for a few requests that every host
//! needs. Silence alone may also be a large table, or a manager that is busy. So once an optional
//! query is late, two small questions are asked, one after the other:
//!
//! 1. A path between two ports, which any SA gives. If that is not answered after all retries, a
//!    serial client would have had nothing either.
//! 2. One NodeRecord, which takes the key. If an SA that has just answered drops every attempt at
//!    that, it has dropped the query too.
//!
//! If both are answered, the queries are no longer optional, and get all their time. An SA that
//! answers promptly is asked neither.

use std::time::{Duration, Instant};

use super::Engine;
use super::transaction::{Owner, PROBES, Phase, Transaction};
use crate::config::DEFAULT_TIMEOUT;
use crate::op::{Operation, Request, Token};
use crate::types::Lid;
use crate::wire::sa::{NodeRecord, PathRecord};
use crate::wire::{Address, Class};
use crate::{Error, ErrorKind};

const ALLOWED: Token = Token(0);
const TRUSTED: Token = Token(1);
const GSI_Q_KEY: u32 = 0x8001_0000;

/// The questions under way. There is one at most, and only while an optional query is open.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    sa: Address,
    own_lid: Lid,
    timeout: Duration,
}

impl Engine {
    /// When the questions are due for a request that is in flight.
    pub(super) fn probe_due(&self, transaction: &Transaction) -> Option<Instant> {
        let Phase::Sent(turn) = transaction.phase else { return None };
        let is_wanted = transaction.request.is_optional && self.probe.is_none();
        is_wanted.then(|| turn.sent + self.probe_timeout(transaction) / 4)
    }

    /// Asks the first question if that is due, or else returns when it will be.
    pub(super) fn review_optional(&mut self, index: usize, now: Instant) -> Option<Instant> {
        let transaction = &self.transactions[index];
        let due = self.probe_due(transaction)?;
        if now < due {
            return Some(due);
        }
        // Spelling out the queue pair makes it another agent to the scheduler, so that the
        // questions do not wait behind the queries that they are about.
        let sa = transaction.request.address.with_queue_pair(1, GSI_Q_KEY);
        let (own_lid, timeout) = (self.local.lid?, self.probe_timeout(transaction));
        self.probe = Some(Probe { sa, own_lid, timeout });
        let mut path = PathRecord::query().at(sa).slid(own_lid).dlid(own_lid).one();
        self.ask(ALLOWED, path.poll_request()?.1.timeout(timeout));
        None
    }

    pub(super) fn handle_probe(&mut self, token: Token, outcome: Result<(), Error>) {
        let Some(probe) = self.probe else { return };
        let is_silent = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Timeout);
        if token == ALLOWED && outcome.is_ok() {
            let mut node = NodeRecord::query().at(probe.sa).lid(probe.own_lid).one();
            if let Some((_, request)) = node.poll_request() {
                // An SA that was slow with the first question gets as long for this one.
                let slowest = self.evidence.slowest(&(Class::SUBNET_ADMIN, probe.sa));
                return self.ask(TRUSTED, request.timeout((probe.timeout / 4).max(slowest)));
            }
        }
        self.probe = None;
        let optional = self.transactions.iter().filter(|(_, it)| it.request.is_optional);
        for index in Vec::from_iter(optional.map(|(index, _)| index)) {
            if !is_silent {
                self.transactions[index].request.is_optional = false;
                continue;
            }
            self.stats.timeouts += 1;
            let error = if token == TRUSTED {
                let cause = "no answer; the SA drops such a query unless it has the right sa_key";
                Error::new(ErrorKind::Timeout, cause)
            } else {
                self.transactions[index].silence()
            };
            self.fail(index, error);
        }
    }

    /// Ends the questions once no optional query is left.
    pub(super) fn review_probe(&mut self) {
        if self.probe.is_some() && !self.transactions.iter().any(|(_, it)| it.request.is_optional) {
            self.probe = None;
            self.cancel(PROBES);
        }
    }

    /// A refusal is an answer too.
    fn ask(&mut self, token: Token, request: Request) {
        self.submit(Owner { job: PROBES, token }, request.any_status());
    }

    /// A timeout that is cut short for SMPs must not make a query's SA seem dead.
    fn probe_timeout(&self, transaction: &Transaction) -> Duration {
        transaction.timeout.min(DEFAULT_TIMEOUT).max(self.timeout())
    }
}
