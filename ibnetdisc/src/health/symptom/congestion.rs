//! Ports that wait to send.

use super::Symptom;
use crate::health::Place;
use crate::health::tally::plural;

symptoms! {
    /// Ports that wait to send.
    ///
    /// The place is the port at the root, which sends to the `receiver`. It was `stalled` for that
    /// part of the time, and its `load` is the part of its link's rate that it carried.
    CongestionSymptom {
        /// a host takes its data too slowly.
        SlowReceiver = "slow-receiver" { receiver: Place, stalled: f64, load: f64 },
        /// the link stalls, although the switch that it leads to has nothing to wait for.
        StalledLink = "stalled-link" { receiver: Place, stalled: f64, load: f64 },
        /// the link carries all that it can.
        FullLink = "full-link" { receiver: Place, stalled: f64, load: f64 },
        /// so many other `ports` wait because of it.
        Victims = "ports-held-up" { ports: usize },
        /// so many `links` are full, and the `worst` holds up the most ports.
        FullLinks = "full-links" { links: usize, worst: Box<Symptom> },
    }
}

impl CongestionSymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        let percent = |share: &f64| format!("{:.0}%", share * 100.0);
        match self {
            Self::SlowReceiver { receiver, stalled, load } => format!(
                "{receiver} takes its data too slowly: {place} waits for it {} of the time, and \
                 carries only {} of its rate",
                percent(stalled),
                percent(load),
            ),
            Self::StalledLink { receiver, stalled, load } => format!(
                "{place} waits {} of the time and carries only {} of its rate, although {} has \
                 nothing to wait for",
                percent(stalled),
                percent(load),
                receiver.name(),
            ),
            Self::FullLink { receiver, load, .. } => {
                format!("{place} sends to {receiver} at {} of its rate", percent(load))
            }
            Self::Victims { ports } => format!("this holds up {}", plural(*ports, "other port")),
            Self::FullLinks { links, worst } => {
                format!("{} are full; at the worst, {worst}", plural(*links, "link"))
            }
        }
    }
}
