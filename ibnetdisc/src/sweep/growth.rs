//! The one rule for how much a counter grew.

use ibmad::types::{Count, CounterChange};

/// How much a counter grew between two readings: exactly, or at least.
///
/// A port's counters never wrap. They stop at all ones, and only a clear or a reboot takes them
/// back. So a count that fell was cleared: all that it shows now is new, and what came before the
/// clear is lost. If a device wraps all the same, that looks like a clear, and the amount is still
/// a true lower bound. A count that is stuck grew by at least what it took to get there.
///
/// ```
/// use ibnetdisc::sweep::Growth;
/// use ibnetdisc::types::Count;
///
/// let growth = |earlier, later| Growth::between(Count::new(earlier, 16), Count::new(later, 16));
/// assert_eq!(growth(100, 900).exact(), Some(800));
///
/// let cleared = growth(5000, 900);
/// assert_eq!((cleared.at_least(), cleared.exact()), (900, None));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Growth {
    at_least: u64,
    change: CounterChange,
}

impl Growth {
    /// The growth from one reading of a counter to a later one.
    pub fn between(earlier: Count, later: Count) -> Self {
        let change = later.since(earlier);
        let at_least = match change {
            // It was stuck in its narrow form and is now read in a wider one, which may have been
            // anywhere above the old maximum.
            CounterChange::Reset if later.value() >= earlier.value() => 0,
            CounterChange::Reset => later.value(),
            _ => later.value().saturating_sub(earlier.value()),
        };
        Self { at_least, change }
    }

    /// What is known to have been counted in between, in the counter's [`Unit`](crate::types::Unit).
    pub fn at_least(self) -> u64 {
        self.at_least
    }

    /// The whole growth. It is not known if the counter was cleared or is stuck.
    pub fn exact(self) -> Option<u64> {
        self.change.growth()
    }

    /// Whether the counter started again from 0 in between.
    pub fn was_cleared(self) -> bool {
        self.change == CounterChange::Reset
    }

    /// Whether the counter is stuck at its maximum, and so no longer counts.
    pub fn is_saturated(self) -> bool {
        self.change == CounterChange::Saturated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clear_a_wrap_and_a_stuck_counter_give_a_lower_bound() {
        let narrow = |value| Count::new(value, 16);
        for (earlier, later, at_least, is_exact) in [
            (narrow(7), narrow(7), 0, true),
            (narrow(7), narrow(900), 893, true),
            (narrow(5000), narrow(900), 900, false),
            (narrow(5000), narrow(0), 0, false),
            (narrow(65_530), narrow(4), 4, false),
            (narrow(65_000), narrow(65_535), 535, false),
            (narrow(65_535), narrow(65_535), 0, false),
            (narrow(65_535), narrow(12), 12, false),
            (narrow(65_535), Count::new(70_000, 64), 0, false),
            (Count::new(70_000, 64), narrow(65_535), 0, false),
        ] {
            let growth = Growth::between(earlier, later);
            let found = (growth.at_least(), growth.exact().is_some());
            assert_eq!(found, (at_least, is_exact), "from {earlier} to {later}");
        }
    }
}
