//! GUIDs, LIDs and descriptions that are used twice.

use crate::health::tally::plural;
use crate::types::{Guid, Lid};

symptoms! {
    /// GUIDs, LIDs and descriptions that are used twice.
    IdentitySymptom {
        /// the nodes with these `names` have one `guid`.
        NodeGuid = "shared-node-guid" { guid: Guid, names: Vec<String> },
        /// so many `ports` have one `guid`.
        PortGuid = "shared-port-guid" { guid: Guid, ports: usize },
        /// so many `ports` answer to one `lid`, perhaps as their LMC ranges overlap.
        Lid = "shared-lid" { lid: Lid, ports: usize, is_by_lmc: bool },
        /// so many `adapters` have one `description`.
        Description = "shared-description" { description: String, adapters: usize },
    }
}

impl IdentitySymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match self {
            Self::NodeGuid { guid, names } => {
                format!("node GUID {guid} is used twice or more: {}", names.join(", "))
            }
            Self::PortGuid { guid, ports } => {
                format!("{} have port GUID {guid}", plural(*ports, "port"))
            }
            Self::Lid { lid, ports, is_by_lmc } => {
                let how = if *is_by_lmc { ", as their LMC ranges overlap" } else { "" };
                format!("{} answer to LID {lid}{how}", plural(*ports, "port"))
            }
            Self::Description { description, adapters } => {
                format!("{} are called \"{description}\"", plural(*adapters, "adapter"))
            }
        }
    }
}
