//! Transactions without I/O: ids, windows, deadlines and retries. It is handed events and the time.
//!
//! Its rule: whatever a serial client with the same timeout and retries would be answered, it is
//! answered too, and an agent that is slow gets less from it, never more.
//!
//! `scheduler`, `attempts`, `evidence` and `transaction` hold the state, and know nothing of the
//! engine. `learn`, `retry`, `optional` and `global_route` each add the methods for one part of its work.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashMapExt};
use slab::Slab;

use crate::op::{Reply, Request, Token};
use crate::transport::{Event, LocalPort};
use crate::wire::{Address, Class, Layout, MadHeader};
use crate::{Config, Error};

mod attempts;
mod evidence;
mod global_route;
mod learn;
mod optional;
mod retry;
mod scheduler;
mod stamp;
mod stats;
mod transaction;

use attempts::{Attempt, Attempts};
use evidence::{Evidence, SLOW};
use optional::Probe;
pub(crate) use scheduler::Lane;
use scheduler::{AgentKey, Scheduler};
pub use stats::Stats;
pub(crate) use transaction::{JobId, Owner};
use transaction::{LOOKUPS, PROBES, Phase, Transaction, Turn};

const SHORTEST_TIMEOUT: Duration = Duration::from_millis(1);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 3600);
/// An outage fills the tables with thousands of requests. Afterwards they keep room for so many.
const IDLE_CAPACITY: usize = 256;

/// A MAD for the transport.
pub(crate) struct Transmit<'a> {
    pub(crate) id: u32,
    pub(crate) to: &'a Address,
    pub(crate) mad: &'a [u8],
    pub(crate) timeout: Duration,
}

/// What is left to do for an event once the time is known.
enum Untimed {
    Answer { attempt: Attempt, overtook: bool },
    Timeout(Attempt),
}

pub(crate) struct Engine {
    config: Config,
    /// As it was last read.
    pub(crate) local: LocalPort,
    scheduler: Scheduler,
    transactions: Slab<Transaction>,
    attempts: Attempts,
    /// That of the last attempt.
    serial: u64,
    evidence: Evidence,
    redirections: HashMap<AgentKey, Address>,
    untimed: Option<Untimed>,
    probe: Option<Probe>,
    /// It is acted on once the time of its answer is known.
    answered_probe: Option<Token>,
    /// These keep their places in the windows, and are sent at once.
    early_repeats: VecDeque<usize>,
    failures: VecDeque<(Owner, Error)>,
    /// No timer is due before this.
    wake: Option<Instant>,
    pub(crate) stats: Stats,
}

impl Engine {
    pub(crate) fn new(config: Config) -> Self {
        Self {
            scheduler: Scheduler::new(&config),
            attempts: Attempts::new(&config),
            config,
            local: LocalPort::default(),
            transactions: Slab::new(),
            serial: 0,
            evidence: Evidence::new(),
            redirections: HashMap::new(),
            untimed: None,
            probe: None,
            answered_probe: None,
            early_repeats: VecDeque::new(),
            failures: VecDeque::new(),
            wake: None,
            stats: Stats::default(),
        }
    }

    /// Forgets every request. Ids go on, so that a late answer matches nothing.
    pub(crate) fn reset(&mut self, config: Config) {
        let mut old = std::mem::replace(self, Self::new(config));
        (self.serial, self.stats, self.wake) = (old.serial, old.stats, old.wake);
        self.local = old.local;
        self.attempts.inherit(&mut old.attempts);
    }

    /// Nobody has read the transport for a while.
    pub(crate) fn resume(&mut self) {
        self.evidence.untimely = self.serial;
    }

    pub(crate) fn config(&self) -> &Config {
        &self.config
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.transactions.is_empty() && self.failures.is_empty()
    }

    pub(crate) fn is_congested(&self, lane: Lane) -> bool {
        self.scheduler.is_congested(lane)
    }

    pub(crate) fn submit(&mut self, owner: Owner, mut request: Request) -> Lane {
        let lane = Lane::of(request.class());
        if let Err(error) = stamp::stamp(&mut request, &self.config, &self.local) {
            self.failures.push_back((owner, error.of(request.subject())));
            return lane;
        }
        let key = (request.class(), request.address);
        let timeout = request.timeout.unwrap_or(self.config.timeout).max(request.least_timeout);
        // A subnet manager is a full member, and SMPs know no partitions.
        let is_limited = lane == Lane::Gmp
            && request.class() != Class::SUBNET_ADMIN
            && self.local.default_pkey.is_some_and(|(index, key)| {
                request.address.pkey_index() == Some(index) && !key.is_full_member()
            });
        let slot = self.transactions.vacant_entry();
        let agent = self.scheduler.enqueue(key, self.evidence.slowest(&key) > SLOW, slot.key());
        slot.insert(Transaction {
            owner: Some(owner),
            request,
            agent,
            lane,
            timeout: timeout.clamp(SHORTEST_TIMEOUT, LONGEST_TIMEOUT),
            phase: Phase::Queued,
            overdue: false,
            attempts: Vec::new(),
            retries_used: 0,
            excuses: 0,
            early_repeats: 0,
            rests: 0,
            is_limited,
            redirections: 0,
            redirected_to: None,
            bad_answer: None,
        });
        lane
    }

    /// Sends nothing more for a job. What is in flight keeps its place until it is answered.
    pub(crate) fn cancel(&mut self, job: JobId) {
        let owned = self.transactions.iter_mut().filter(|(_, t)| t.belongs_to(job));
        owned.for_each(|(_, transaction)| transaction.owner = None);
        self.failures.retain(|(owner, _)| owner.job != job);
    }

    /// Names the request behind the [`Transmit`] with this id in an error.
    pub(crate) fn name_request(&self, id: u32, error: Error) -> Error {
        match self.attempts.get(id).and_then(|attempt| attempt.transaction) {
            Some(index) => error.of(self.transactions[index].request.subject()),
            None => error,
        }
    }

    pub(crate) fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    pub(crate) fn poll_failure(&mut self) -> Option<(Owner, Error)> {
        loop {
            match self.failures.pop_front()? {
                (Owner { job: LOOKUPS, token }, error) => self.handle_lookup(token, Err(error)),
                (Owner { job: PROBES, token }, error) => self.handle_probe(token, Err(error)),
                failure => return Some(failure),
            }
        }
    }

    pub(crate) fn poll_timeout(&self) -> Option<Instant> {
        self.wake
    }

    pub(crate) fn poll_transmit(&mut self, now: Instant) -> Option<Transmit<'_>> {
        let index = self.next_to_send()?;
        self.serial += 1;
        let serial = self.serial;
        let continued = self.transactions[index].request.continues.take();
        let id = continued.filter(|&id| self.attempts.get(id).is_none()).unwrap_or(serial as u32);
        let agent = self.transactions[index].agent_key();
        let expected = self.expected(&agent, now);

        let transaction = &mut self.transactions[index];
        let (timeout, retries_used) =
            (transaction.lifetime(self.config.retries), transaction.retries_used);
        if matches!(transaction.phase, Phase::Queued) {
            let length =
                transaction.turn_length(self.config.retries, self.evidence.slowest(&agent));
            transaction.phase = Phase::Sent(Turn { sent: now, serial, length, held_up: None });
        }
        if transaction.attempts.is_empty() {
            transaction.redirected_to = self.redirections.get(&agent).copied();
        } else {
            log::debug!("sending {:?} again", transaction.request);
            self.stats.retries += 1;
        }
        transaction.attempts.push(id);
        match transaction.lane {
            Lane::Smp => self.stats.smps += 1,
            Lane::Gmp => self.stats.gmps += 1,
        }
        let (expiry, overdue) = (now + timeout, now + transaction.patience(expected));
        self.attempts.insert(Attempt {
            transaction: Some(index),
            agent,
            sent: now,
            expiry,
            serial,
            id,
            retries_used,
        });
        let probe = self.probe_due(&self.transactions[index]);
        self.wake_by(probe.map_or(overdue, |probe| probe.min(overdue)));

        let Transaction { request, redirected_to, .. } = &mut self.transactions[index];
        MadHeader::from_bytes_mut(&mut request.mad).ok()?.set_transaction_id(id.into());
        let to = redirected_to.as_ref().unwrap_or(&request.address);
        Some(Transmit { id, to, mad: &request.mad, timeout })
    }

    /// Returns the reply, if the event completes a request. [`Self::time_event`] must follow.
    pub(crate) fn handle_event<'a>(&mut self, event: Event<'a>) -> Option<(Owner, Reply<'a>)> {
        let claimed = self.claim(event);
        if event.is_timeout() {
            self.untimed = claimed.map(|(_, attempt)| Untimed::Timeout(attempt));
            return None;
        }
        if claimed.as_ref().is_none_or(|(_, attempt)| attempt.transaction.is_none()) {
            self.stats.strays += 1;
            log::debug!("dropped a MAD from {} that answers no open request", event.peer());
        }
        let (mut reply, attempt) = claimed?;
        reply.asked_at = Some(attempt.sent);
        let overtook = attempt.transaction.is_some_and(|index| {
            let ids = self.transactions[index].attempts.iter();
            let mut earlier = ids.take_while(|&&id| id != attempt.id);
            earlier.any(|&id| self.attempts.get(id).is_some())
        });
        let owner = self.handle_answer(&attempt, reply);
        self.untimed = Some(Untimed::Answer { attempt, overtook });
        let owner = owner?;
        match owner.job {
            LOOKUPS => self.handle_lookup(owner.token, Ok(reply)),
            PROBES => self.answered_probe = Some(owner.token),
            _ => return Some((owner, reply)),
        }
        None
    }

    /// Learns from when the last event came.
    pub(crate) fn time_event(&mut self, now: Instant) {
        match self.untimed.take() {
            Some(Untimed::Answer { attempt, overtook }) => {
                self.weigh_answer(&attempt, overtook, now)
            }
            // The timers see to a timeout that comes when it should. ibsim knows at once.
            Some(Untimed::Timeout(attempt)) => {
                if let Some(index) = attempt.transaction
                    && let Phase::Sent(turn) = self.transactions[index].phase
                    && turn.serial == attempt.serial
                    && now < turn.sent + turn.length / 2
                {
                    self.retry_or_give_up(index);
                }
            }
            None => {}
        }
        if let Some(token) = self.answered_probe.take() {
            self.handle_probe(token, Ok(()));
        }
    }

    /// Acts on every timer that is due. All events from before `now` must have been handled.
    pub(crate) fn handle_timeout(&mut self, now: Instant) {
        let open = self.transactions.iter().filter(|(_, t)| !matches!(t.phase, Phase::Queued));
        let open: Vec<usize> = open.map(|(index, _)| index).collect();
        let others = self.attempts.expire(now).into_iter().chain(self.evidence.review_backlog(now));
        let mut wake = others.min();
        for index in open {
            let probe = self.review_optional(index, now);
            wake = wake.into_iter().chain(probe).chain(self.review(index, now)).min();
        }
        self.wake = wake;
    }

    fn wake_by(&mut self, due: Instant) {
        self.wake = Some(self.wake.map_or(due, |wake| wake.min(due)));
    }

    fn timeout(&self) -> Duration {
        self.config.timeout.clamp(SHORTEST_TIMEOUT, LONGEST_TIMEOUT)
    }

    fn is_open(&self, lane: Lane) -> bool {
        self.attempts.has_room(lane) && !(lane == Lane::Smp && self.evidence.has_backlog())
    }

    fn next_to_send(&mut self) -> Option<usize> {
        while let Some(index) = self.early_repeats.pop_front() {
            let transaction = &self.transactions[index];
            if matches!(transaction.phase, Phase::Sent(_))
                && transaction.owner.is_some()
                && self.is_open(transaction.lane)
            {
                return Some(index);
            }
        }
        loop {
            let mut lanes = [Lane::Smp, Lane::Gmp].into_iter();
            let index =
                lanes.find_map(|lane| self.is_open(lane).then(|| self.scheduler.admit(lane))?)?;
            if self.transactions[index].owner.is_some() {
                return Some(index);
            }
            let transaction = self.forget(index);
            self.scheduler.release(transaction.agent, false);
            if transaction.request.is_optional {
                self.review_probe();
            }
        }
    }

    fn claim<'a>(&mut self, event: Event<'a>) -> Option<(Reply<'a>, Attempt)> {
        let reply = Reply::new(event.mad()).ok()?;
        let (header, id) = (reply.header(), reply.header().transaction_id() as u32);
        let (class, _) = self.attempts.get(id)?.agent;
        if header.class() != class || header.is_response() == event.is_timeout() {
            return None;
        }
        Some((reply, self.attempts.remove(id)?))
    }

    /// Returns who is to have the reply, if it is good.
    fn handle_answer(&mut self, attempt: &Attempt, reply: Reply<'_>) -> Option<Owner> {
        let index = attempt.transaction?;
        let transaction = &mut self.transactions[index];
        let is_of_this_turn =
            matches!(transaction.phase, Phase::Sent(turn) if attempt.serial >= turn.serial);
        let status = reply.header().outcome();
        if status.is_busy() {
            if is_of_this_turn {
                self.rest(index, attempt.sent, Error::from_status(status));
            }
        } else if status.is_redirect() && transaction.can_be_redirected() {
            // A slow agent's redirection comes in a later turn than it was asked in.
            if is_of_this_turn || transaction.redirections == 0 {
                self.redirect(index, reply);
            }
        } else if status.get() != 0 && !transaction.request.any_status {
            self.fail(index, Error::from_status(status));
        } else if let Err(error) = transaction.check_answer(reply.header()) {
            transaction.bad_answer = Some(error);
            if is_of_this_turn {
                self.retry_or_give_up(index);
            }
        } else {
            return self.retire(index).owner;
        }
        None
    }

    fn fail(&mut self, index: usize, error: Error) {
        let transaction = self.retire(index);
        let error = error.of(transaction.request.subject());
        log::warn!("{error}");
        self.failures.extend(transaction.owner.map(|owner| (owner, error)));
    }

    fn retire(&mut self, index: usize) -> Transaction {
        let transaction = self.forget(index);
        match transaction.phase {
            Phase::Queued => self.scheduler.withdraw(transaction.agent, index),
            _ => self.scheduler.release(transaction.agent, transaction.overdue),
        }
        if transaction.request.is_optional {
            self.review_probe();
        }
        if self.transactions.is_empty() {
            self.attempts.shrink_to(IDLE_CAPACITY);
            self.scheduler.shrink_to(IDLE_CAPACITY);
        }
        transaction
    }

    fn forget(&mut self, index: usize) -> Transaction {
        let transaction = self.transactions.remove(index);
        transaction.attempts.iter().for_each(|&id| self.attempts.orphan(id));
        self.early_repeats.retain(|&waiting| waiting != index);
        transaction
    }
}
