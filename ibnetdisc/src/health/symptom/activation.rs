//! Ports that the subnet manager has not brought up.

use crate::health::tally::plural;
use crate::types::{Lid, PortState};

symptoms! {
    /// Ports that the subnet manager has not brought up.
    ActivationSymptom {
        /// the port that the fabric is read through is down.
        LocalPortDown = "local-port-down" {},
        /// the link is up, but stays in this `state`.
        Inactive = "link-inactive" { state: PortState },
        /// so many `links` are up but not active.
        ManyInactive = "links-inactive" { links: usize },
        /// the port has this `lid`, which is no address.
        NoLid = "no-lid" { lid: Lid },
        /// so many `ports` have no LID.
        ManyWithoutLid = "no-lids" { ports: usize },
    }
}

impl ActivationSymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        match self {
            Self::LocalPortDown {} => {
                "the local port has no link, so nothing else can be seen".to_owned()
            }
            Self::Inactive { state } => {
                format!("the link is up, but in state {state}, so it carries no data")
            }
            Self::ManyInactive { links } => {
                format!("{} are up but not active", plural(*links, "link"))
            }
            Self::NoLid { lid } => format!("{place} has LID {lid}, so no packet reaches it"),
            Self::ManyWithoutLid { ports } => {
                format!("{} have no LID, so no packet reaches them", plural(*ports, "port"))
            }
        }
    }
}
