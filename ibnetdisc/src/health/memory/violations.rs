//! The key violations that each port had counted, and how they have grown.

use std::collections::BTreeMap;
use std::time::Duration;

use super::time::Moment;
use crate::PortKey;
use crate::partitions::Partitions;
use crate::sweep::Growth;
use crate::types::Count;

/// The counts of the last look that read partitions. Growth adds up until a hold has passed
/// without any, so that a fault does not close between two readings.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub(in crate::health) struct ViolationHistory(BTreeMap<PortKey, PortHistory>);

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::health) struct PortHistory {
    pub(in crate::health) m_key: Counted,
    pub(in crate::health) p_key: Counted,
    /// Whether it was read more than once.
    pub(in crate::health) is_compared: bool,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::health) struct Counted {
    pub(in crate::health) count: u16,
    pub(in crate::health) growth: u64,
    grew: Option<Moment>,
}

impl Counted {
    fn take(&mut self, count: u16, now: Moment, hold: Duration) {
        let [before, after] = [self.count, count].map(|it| Count::new(it.into(), 16));
        let growth = Growth::between(before, after).at_least();
        self.count = count;
        if growth > 0 {
            (self.growth, self.grew) = (self.growth.saturating_add(growth), Some(now));
        } else if self.grew.is_some_and(|then| now.since(then) > hold) {
            (self.growth, self.grew) = (0, None);
        }
    }
}

impl ViolationHistory {
    /// The growth from one reading to another.
    pub(in crate::health) fn between(earlier: &Partitions, later: &Partitions) -> Self {
        let mut history = Self::default();
        for reading in [earlier, later] {
            history.take(reading, Moment(std::time::UNIX_EPOCH), Duration::MAX);
        }
        history
    }

    /// A port that could not be read keeps its counts, and one that is gone loses them.
    pub(super) fn take(&mut self, partitions: &Partitions, now: Moment, hold: Duration) {
        let mut known = std::mem::take(&mut self.0);
        self.0.extend(partitions.failures().filter_map(|(port, _)| known.remove_entry(&port)));
        for (port, security) in partitions.iter() {
            let (counts, mut history) = (security.violations(), PortHistory::default());
            if let Some(before) = known.remove(&port) {
                history = PortHistory { is_compared: true, ..before };
                history.m_key.take(counts.m_key, now, hold);
                history.p_key.take(counts.p_key, now, hold);
            } else {
                (history.m_key.count, history.p_key.count) = (counts.m_key, counts.p_key);
            }
            self.0.insert(port, history);
        }
    }

    pub(in crate::health) fn get(&self, port: PortKey) -> Option<&PortHistory> {
        self.0.get(&port)
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
