//! One request through all its attempts, and when each step of it is due.

use std::time::{Duration, Instant};

use super::attempts::Attempt;
use super::evidence::SLOW;
use super::scheduler::{AgentId, AgentKey, Lane};
use crate::op::{Request, Token};
use crate::types::Lid;
use crate::wire::{Address, Class, ClassPortInfo, DrPath, Grh, Layout, MadHeader, Method};
use crate::{Error, ErrorKind};

/// A stream of slow answers must not keep a request to a dead agent open for ever.
const MAX_EXCUSES: u8 = 16;

pub(crate) type JobId = usize;

/// Owns the queries for a GID. Their tokens are the transactions that wait.
pub(super) const LOOKUPS: JobId = JobId::MAX;
/// Owns the questions that find out why an optional query is not answered.
pub(super) const PROBES: JobId = JobId::MAX - 1;

/// Who is to hear of a request's outcome.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    pub(crate) job: JobId,
    pub(crate) token: Token,
}

#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// It waits for a place in the windows, to be sent for the first time or again.
    Queued,
    Sent(Turn),
    /// It waits for the GID of its destination.
    Resolving,
    /// The agent was busy.
    Resting {
        until: Instant,
    },
}

/// One of the attempts that a serial client would make too. Early repeats are not among them.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) sent: Instant,
    pub(super) serial: u64,
    /// How long it is waited for before the next one is sent.
    pub(super) length: Duration,
    /// If a slow answer may have been ahead of it: when that agent will have served its queue.
    pub(super) held_up: Option<Instant>,
}

impl Turn {
    pub(super) fn end(&self) -> Instant {
        (self.sent + self.length).max(self.held_up.unwrap_or(self.sent))
    }
}

pub(super) struct Transaction {
    /// `None` once the job is cancelled.
    pub(super) owner: Option<Owner>,
    pub(super) request: Request,
    pub(super) agent: AgentId,
    pub(super) lane: Lane,
    pub(super) timeout: Duration,
    pub(super) phase: Phase,
    pub(super) overdue: bool,
    /// The ids of all its attempts.
    pub(super) attempts: Vec<u32>,
    /// Turns that came to nothing, and count against the retries.
    pub(super) retries_used: u8,
    /// How often turns were not counted, because they were held up.
    pub(super) excuses: u8,
    pub(super) early_repeats: u8,
    pub(super) rests: u8,
    /// It goes out with the key of a limited member, which only a full member answers.
    pub(super) is_limited: bool,
    pub(super) redirections: u8,
    pub(super) redirected_to: Option<Address>,
    /// Why the last answer was no good, if one came.
    pub(super) bad_answer: Option<Error>,
}

impl Transaction {
    pub(super) fn belongs_to(&self, job: JobId) -> bool {
        self.owner.is_some_and(|owner| owner.job == job)
    }

    pub(super) fn agent_key(&self) -> AgentKey {
        (self.request.class(), self.request.address)
    }

    pub(super) fn destination(&self) -> Address {
        self.redirected_to.unwrap_or(self.request.address)
    }

    /// Whether to send it again before the last attempt has timed out. A query to a manager or a
    /// vendor's service may be real work, which must not be doubled.
    pub(super) fn may_hasten(&self) -> bool {
        let class = self.request.class();
        self.request.header().method() == Method::GET
            && (class.is_smp() || class == Class::PERFORMANCE)
    }

    /// How long an attempt may take before it is overdue.
    pub(super) fn patience(&self, expected: Duration) -> Duration {
        SLOW.max(expected * 4).min(self.timeout)
    }

    /// For how long the answer to an attempt is taken. A serial client repeats one transaction id,
    /// so it takes any answer until its last timeout.
    pub(super) fn lifetime(&self, retries: u8) -> Duration {
        let is_probe = !self.request.repeatable && self.request.header().method().is_read_only();
        if is_probe { self.timeout } else { self.timeout * (u32::from(retries) + 1) }
    }

    pub(super) fn turn_length(&self, retries: u8, agents_slowest: Duration) -> Duration {
        let (lifetime, method) = (self.lifetime(retries), self.request.header().method());
        // The SA builds a table anew for each request, and cannot say that it is still at work.
        let is_table = self.request.class() == Class::SUBNET_ADMIN
            && matches!(method, Method::GET_TABLE | Method::GET_TRACE_TABLE | Method::GET_MULTI);
        let usual = match self.request.repeatable {
            false => lifetime,
            true if is_table && self.retries_used == 0 => lifetime - self.timeout,
            true => self.timeout,
        };
        usual.max(agents_slowest * 2).clamp(self.timeout, lifetime)
    }

    /// Gives back the turns since `attempt`, which may stand in a queue until `drained`.
    pub(super) fn hold_up(&mut self, attempt: &Attempt, drained: Instant) {
        if attempt.retries_used < self.retries_used && self.excuse() {
            self.retries_used = attempt.retries_used;
        }
        if let Phase::Sent(turn) = &mut self.phase
            && turn.serial == attempt.serial
        {
            turn.held_up = turn.held_up.max(Some(drained));
        }
    }

    /// Takes one of its excuses, if it has any left.
    pub(super) fn excuse(&mut self) -> bool {
        let has_one = self.request.repeatable && self.excuses < MAX_EXCUSES;
        self.excuses += u8::from(has_one);
        has_one
    }

    pub(super) fn silence(&self) -> Error {
        let (class, to) = self.agent_key();
        let cause = if self.is_limited {
            "no answer; the local port is a limited member of the default partition (P_Key \
             0x7fff), so only full members answer it"
        } else if to.lid() == Some(Lid::PERMISSIVE) && to.route() == Some(&DrPath::LOCAL) {
            // No cable or switch is on the way, so little else can be the cause.
            "no answer; the local port may be protected by an M_Key that is missing or wrong"
        } else if class == Class::SUBNET_ADMIN && self.request.header().base_version() == 1 {
            "no answer; the SA may be away, or may drop a request whose sa_key is missing or wrong"
        } else {
            "no answer"
        };
        Error::new(ErrorKind::Timeout, cause)
    }

    pub(super) fn check_answer(&self, reply: &MadHeader) -> Result<(), Error> {
        let asked = self.request.header();
        let answers_with_other_records =
            matches!(asked.method(), Method::GET_TRACE_TABLE | Method::GET_MULTI);
        if answers_with_other_records || reply.attribute_id() == asked.attribute_id() {
            return Ok(());
        }
        let cause = format!("answered with the wrong attribute, {:#06x}", reply.attribute_id());
        Err(Error::new(ErrorKind::InvalidReply, cause))
    }

    /// Omni-Path's ClassPortInfo has another layout, which would be misread as an address.
    pub(super) fn can_be_redirected(&self) -> bool {
        self.lane == Lane::Gmp && self.request.header().base_version() == 1
    }

    /// Where the ClassPortInfo in a redirection points.
    pub(super) fn redirection(&self, mad: &[u8]) -> Option<Address> {
        let info =
            ClassPortInfo::from_bytes(mad.get(self.request.class().data_offset()..)?).ok()?;
        let mut to = self.request.address.with_sl(info.redirect_sl());
        to = to.with_queue_pair(info.redirect_qp(), info.redirect_q_key());
        if info.redirect_gid().get() != 0 {
            let grh = Grh::new(info.redirect_gid()).with_flow_label(info.redirect_fl());
            to = to.with_grh(grh.with_traffic_class(info.redirect_tc()));
        }
        info.redirect_lid().is_unicast().then(|| to.with_lid(info.redirect_lid()))
    }
}
