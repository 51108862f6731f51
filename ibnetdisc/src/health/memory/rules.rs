//! How patient a memory is.

use std::time::Duration;

/// How a [`Memory`](super::Memory) judges what comes and goes.
///
/// ```
/// use std::time::Duration;
///
/// use ibnetdisc::health::{Memory, Rules};
///
/// // These hosts take ten minutes to bring up all their adapters.
/// let memory = Memory::new().with_rules(Rules::new().host_grace(Duration::from_secs(600)));
/// assert!(memory.faults().is_empty());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Rules {
    pub(super) hold: Duration,
    pub(super) host_grace: Duration,
    pub(super) forget_after: Option<Duration>,
    /// So many downs within the hold make a link flap, or a switch's reboots a fault.
    pub(super) repeats: u64,
}

impl Rules {
    /// The defaults, which each setter names.
    pub const fn new() -> Self {
        Self {
            hold: Duration::from_secs(60 * 60),
            host_grace: Duration::from_secs(3 * 60),
            forget_after: None,
            repeats: 3,
        }
    }

    /// The rules of an acceptance test, in which nobody touches the fabric: what happened at any
    /// time still counts at the end, one down of a link or switch is too many, and there is no grace.
    pub const fn burn_in() -> Self {
        Self { hold: Duration::MAX, host_grace: Duration::ZERO, forget_after: None, repeats: 1 }
    }

    /// How long a fault that comes and goes stays open after it was last seen: an hour.
    ///
    /// A link flaps if it goes down three times within this time. A first burst of errors is held
    /// for only a twelfth of it.
    pub const fn hold(self, hold: Duration) -> Self {
        Self { hold, ..self }
    }

    /// How long a host may have some links up and others down, as it has while it boots: 3 minutes.
    /// Until then such a link is [pending](super::Memory::pending).
    pub const fn host_grace(self, host_grace: Duration) -> Self {
        Self { host_grace, ..self }
    }

    /// How long a switch or cable that is gone stays a fault: until it is back or accepted.
    ///
    /// A pause between two looks counts as a day at most, since the clock may have jumped.
    pub fn forget_after(self, time: impl Into<Option<Duration>>) -> Self {
        Self { forget_after: time.into().or(self.forget_after), ..self }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::new()
    }
}
