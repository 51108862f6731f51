//! What the error counters of ports show.

use super::Symptom;
use crate::health::tally::plural;
use crate::types::Counter;

symptoms! {
    /// What the error counters of ports show.
    ///
    /// Each symptom of one port has the `counter`, its `count`, and its `growth` since the earlier
    /// reading, if there is one.
    CounterSymptom {
        /// it grew since the earlier reading.
        Grew = "counter-growth" { counter: Counter, count: u64, growth: u64 },
        /// it is stuck at its maximum.
        Saturated = "counter-saturated" { counter: Counter, count: u64, growth: Option<u64> },
        /// it has counted, and is over its `threshold` if it has one. The port may be down now.
        Counted = "counter-total" {
            counter: Counter,
            count: u64,
            growth: Option<u64>,
            threshold: Option<u64>,
            is_down: bool,
        },
        /// so many `ports` have the same kind of symptom as the `worst`.
        Widespread = "counter-widespread" { ports: usize, worst: Box<Symptom> },
    }
}

impl CounterSymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        match self {
            Self::Grew { counter, count, growth } => {
                format!("{counter} grew by {growth} to {count} at {place}")
            }
            Self::Saturated { counter, count, .. } => {
                format!("{counter} is stuck at its maximum, {count}, at {place}")
            }
            Self::Counted { counter, count, growth, threshold, is_down } => {
                let mut sentence = format!("{counter} is {count} at {place}");
                if let Some(threshold) = threshold {
                    sentence += &format!(", over its threshold of {threshold}");
                }
                if *growth == Some(0) {
                    sentence += ", and did not grow";
                }
                if *is_down {
                    sentence += ", which is down";
                }
                sentence
            }
            Self::Widespread { ports, worst } => {
                let what = match worst.figures() {
                    super::Figures::Counter(figures) => figures.gist(),
                    _ => "the same is seen".to_owned(),
                };
                format!("{what} on {}; at worst, {worst}", plural(*ports, "port"))
            }
        }
    }

    /// What the counter did, without figures.
    fn gist(&self) -> String {
        match self {
            Self::Grew { counter, .. } => format!("{counter} grew"),
            Self::Saturated { counter, .. } => format!("{counter} is stuck at its maximum"),
            Self::Counted { counter, .. } => format!("{counter} has counted"),
            Self::Widespread { .. } => "the same is seen".to_owned(),
        }
    }
}
