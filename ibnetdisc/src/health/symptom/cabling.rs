//! How the cabling differs from what is expected.

use crate::names::host_list;

symptoms! {
    /// How the cabling differs from what is expected.
    CablingSymptom {
        /// these `hosts` of a job's list are not in the fabric.
        HostsAbsent = "hosts-absent" { hosts: Vec<String> },
    }
}

impl CablingSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match self {
            Self::HostsAbsent { hosts } => {
                let verb = if hosts.len() == 1 { "is" } else { "are" };
                format!("{} {verb} not in the fabric", host_list(hosts.iter().map(String::as_str)))
            }
        }
    }
}
