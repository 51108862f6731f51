//! What the subnet managers say of themselves.

symptoms! {
    /// What the subnet managers say of themselves.
    ManagerSymptom {
        /// so many `masters` each say that they are master.
        SeveralMasters = "several-masters" { masters: usize },
        /// none of the `managers` is master. That `is_certain` if all ports could be asked.
        NoMaster = "no-master" { managers: usize, is_certain: bool },
        /// the manager here is in this `state`, or does not answer.
        State = "manager-state" { state: Option<String> },
        /// the last manager that stood by was here.
        StandbyLost = "standby-lost" {},
    }
}

impl ManagerSymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        match self {
            Self::SeveralMasters { masters } => {
                format!("{masters} subnet managers each say they are master")
            }
            Self::NoMaster { is_certain: false, .. } => {
                "no master answers, though one may run where it cannot be asked".to_owned()
            }
            Self::NoMaster { managers: 0, .. } => "no port runs a subnet manager".to_owned(),
            Self::NoMaster { .. } => "no subnet manager is master".to_owned(),
            Self::State { state: Some(state) } => format!("the one at {place} is in state {state}"),
            Self::State { state: None } => format!("the one at {place} does not answer"),
            Self::StandbyLost {} => {
                format!("no subnet manager stands by any more; the last that did was at {place}")
            }
        }
    }
}
