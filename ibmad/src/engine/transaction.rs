//! One request through all its attempts, and when each step of it is due.

use std::time::{Duration, Instant};

use super::scheduler::{AgentId, AgentKey, Lane};
use super::{JobId, Owner};
use crate::op::Request;
use crate::wire::{Address, Class, ClassPortInfo, Grh, Layout, MadHeader, Method};
use crate::{Error, ErrorKind};

/// A request is never overdue sooner than this, which is a hundred usual round trips.
const LEAST_PATIENCE: Duration = Duration::from_millis(25);
/// Each attempt waits so many times longer than the one before.
const BACKOFF: u32 = 4;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Queued,
    /// Admitted, and about to be sent.
    Ready,
    Sent {
        at: Instant,
        serial: u64,
    },
    /// The agent was busy.
    Resting {
        until: Instant,
    },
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
    /// The ids of the attempts whose answer is still welcome.
    pub(super) attempts: Vec<u32>,
    pub(super) retries_used: u8,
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

    /// Whether to send it again before the last attempt has timed out. A query to a manager or a
    /// vendor's service may be real work, which must not be doubled.
    pub(super) fn may_hasten(&self) -> bool {
        let class = self.request.class();
        self.request.header().method() == Method::GET
            && (class.is_smp() || class == Class::PERFORMANCE)
    }

    /// How long the current attempt may take before it is overdue.
    pub(super) fn patience(&self, agents_slowest: Duration) -> Duration {
        let first = LEAST_PATIENCE.max(agents_slowest * BACKOFF);
        first.saturating_mul(BACKOFF.saturating_pow(self.retries_used.into())).min(self.timeout)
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
