//! What switches say of adaptive routing, and of the health of their ports.

use ibmad::wire::adaptive::UnhealthyReason;

use crate::health::tally::plural;
use crate::routes::AdaptiveLevels;

symptoms! {
    /// What switches say of adaptive routing, and of the health of their ports.
    AdaptiveSymptom {
        /// so many `switches` have it for these `levels`, and so many `others` for the `usual` ones.
        Differs = "adaptive-routing-differs" {
            levels: AdaptiveLevels,
            switches: usize,
            usual: AdaptiveLevels,
            others: usize,
        },
        /// all of so many `switches` that could have it on have it off.
        Off = "adaptive-routing-off" { switches: usize },
        /// it is on where the static tables are uneven.
        Evens = "adaptive-routing-evens" {},
        /// the firmware has marked the port as unhealthy, with this `code`, which means `reason`.
        Unhealthy = "port-unhealthy" { code: u8, reason: Option<String> },
    }
}

impl AdaptiveSymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        match self {
            Self::Differs { levels, switches, usual, others } => format!(
                "adaptive routing is {levels} on {}, and {usual} on {}",
                plural(*switches, "switch"),
                plural(*others, "other")
            ),
            Self::Off { switches } => {
                format!("adaptive routing is off on all {} that have it", plural(*switches, "switch"))
            }
            Self::Evens {} => "adaptive routing is on there, and should spread the load".to_owned(),
            Self::Unhealthy { code, .. } => {
                let reason = UnhealthyReason::new(*code);
                format!("the firmware has marked {place} as unhealthy, for {reason}")
            }
        }
    }
}
