//! Which attributes to read and clear on a port, so that nothing is asked that is not needed.

use foldhash::HashMap;
use ibmad::Error;
use ibmad::op::{Reply, Request};
use ibmad::types::{Counter, Counters, Lid};
use ibmad::wire::pma::{
    Capabilities, CounterAttribute, PortCounters, PortCountersExtended, PortRcvErrorDetails,
    PortXmitDiscardDetails,
};
use ibmad::wire::{Address, Method};

use super::CounterSet;
use super::thresholds::{Thresholds, is_watched};

/// An attribute that carries counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Extended,
    Basic,
    RcvDetails,
    XmitDetails,
}

/// The counters that each source has on one agent.
pub(super) type Offered = [CounterSet; Source::ALL.len()];

/// Evaluates `$body` with `$A` as the attribute type of `$source`.
macro_rules! with_attribute {
    ($source:expr, $A:ident => $body:expr) => {
        match $source {
            Source::Extended => {
                type $A = PortCountersExtended;
                $body
            }
            Source::Basic => {
                type $A = PortCounters;
                $body
            }
            Source::RcvDetails => {
                type $A = PortRcvErrorDetails;
                $body
            }
            Source::XmitDetails => {
                type $A = PortXmitDiscardDetails;
                $body
            }
        }
    };
}

impl Source {
    /// The widest first.
    pub(super) const ALL: [Self; 4] =
        [Self::Extended, Self::Basic, Self::RcvDetails, Self::XmitDetails];

    /// No capability bit tells whether an agent has the details.
    pub(super) fn is_optional(self) -> bool {
        matches!(self, Self::RcvDetails | Self::XmitDetails)
    }

    pub(super) fn offered(self, capabilities: Capabilities) -> CounterSet {
        with_attribute!(self, A => A::offered(capabilities).collect())
    }

    pub(super) fn get(self, address: Address, port: u8) -> Request {
        with_attribute!(self, A => {
            let mut selection = A::default();
            selection.set_port_select(port);
            Request::new(address, Method::GET, 0, &selection)
        })
    }

    pub(super) fn clear(
        self,
        address: Address,
        port: u8,
        counters: CounterSet,
        capabilities: Capabilities,
    ) -> Option<Request> {
        with_attribute!(self, A => {
            let selection = A::clearing(port, counters.iter(), capabilities)?;
            Some(Request::new(address, Method::SET, 0, &selection))
        })
    }

    pub(super) fn decode(
        self,
        reply: Reply<'_>,
        capabilities: Capabilities,
    ) -> Result<Counters, Error> {
        with_attribute!(self, A => Ok(reply.attribute::<A>()?.counters(capabilities)))
    }
}

/// What the caller asked for.
#[derive(Debug)]
pub(super) struct Plan {
    pub(super) wanted: CounterSet,
    pub(super) to_clear: CounterSet,
    /// With these, only ports that exceed them are of interest.
    pub(super) thresholds: Option<Thresholds>,
    pub(super) checks_identity: bool,
    /// The service levels other than 0.
    pub(super) levels: HashMap<Lid, u8>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            wanted: Counter::all().filter(|counter| counter.detail_of().is_none()).collect(),
            to_clear: CounterSet::default(),
            thresholds: None,
            checks_identity: true,
            levels: HashMap::default(),
        }
    }
}

impl Plan {
    /// What to clear on a port that gave `shown` a while ago. Where that was 0, clearing could only
    /// lose what has been counted since.
    pub(super) fn left_to_clear(&self, shown: &Counters) -> CounterSet {
        let zeros = shown.iter().filter(|(_, count)| count.value() == 0);
        self.to_clear.without(zeros.map(|(counter, _)| counter).collect())
    }

    /// The next attribute to read on a port that has given `counters` from the sources in `read`.
    pub(super) fn next_source(
        &self,
        offered: &Offered,
        counters: &Counters,
        read: impl Fn(Source) -> bool,
    ) -> Option<Source> {
        let mut missing = self.needed(counters);
        Source::ALL.into_iter().find(|&source| {
            let supplied = missing.and(offered[source as usize]);
            missing = missing.without(supplied);
            !supplied.is_empty() && !read(source)
        })
    }

    pub(super) fn is_alarming(&self, counters: &Counters) -> bool {
        self.thresholds.as_ref().is_some_and(|limits| limits.exceeded(counters).next().is_some())
    }

    /// Traffic matters to an error report only where there are errors, and details only where the
    /// counter that they explain has counted.
    fn needed(&self, counters: &Counters) -> CounterSet {
        let all_of_it = self.thresholds.is_none() || self.is_alarming(counters);
        let has_counted = |counter| {
            let value = counters.get(counter).map_or(0, |count| count.value());
            self.thresholds.as_ref().map_or(value > 0, |limits| limits.is_exceeded(counter, value))
        };
        let is_needed = |&counter: &Counter| match counter.detail_of() {
            Some(explained) => has_counted(explained),
            None => all_of_it || is_watched(counter),
        };
        self.wanted.iter().filter(is_needed).collect()
    }
}
