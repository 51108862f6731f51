//! What only earlier looks can show.

use crate::health::Place;
use crate::health::tally::plural;

symptoms! {
    /// What only earlier looks can show.
    MemorySymptom {
        /// a switch that was seen before is gone, or `is_silent` on links that are up. It took
        /// `other_switches` and `adapters` with it, and so many `cables` led to it, from these `ports`.
        SwitchLost = "switch-vanished" {
            other_switches: usize,
            adapters: usize,
            cables: usize,
            ports: Vec<Place>,
            is_silent: bool,
        },
        /// a link between two switch chips is gone. One that `is_inside` a director had no cable.
        TrunkLost = "trunk-vanished" { is_inside: bool },
        /// a cable between two switches has lost some of its planes.
        PlaneLost = "plane-vanished" {},
        /// a host has lost this link and not all others. It `is_pending` during the host's grace.
        HostLinkLost = "host-link-vanished" { is_pending: bool },
        /// this end of a link that is gone has been disabled.
        Disabled = "end-disabled" {},
        /// the link went down so many `times` lately, and no reboot explains it.
        Flapped = "link-went-down" { times: u64 },
        /// so many `links` went down lately, each too seldom for a fault.
        SomeFlapped = "links-went-down" { links: usize },
        /// the switch went down with its links so many `times` lately.
        Rebooted = "switch-rebooted" { times: u64 },
    }
}

impl MemorySymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        match self {
            Self::SwitchLost { other_switches, adapters, cables, is_silent, .. } => {
                let state = match is_silent {
                    true => "has links but does not answer, and is out of sight",
                    false => "is gone",
                };
                let company = company(*other_switches, *adapters, *cables);
                format!("the switch {state} {company}").trim_end().to_owned()
            }
            Self::TrunkLost { is_inside: false } => "the cable is gone".to_owned(),
            Self::TrunkLost { is_inside: true } => "the link inside the chassis is gone".to_owned(),
            Self::PlaneLost {} => "a plane of the cable is down".to_owned(),
            Self::HostLinkLost { is_pending } => {
                let pending = if *is_pending { "; pending, as it may be booting" } else { "" };
                format!("the link is down, while the host has others that are up{pending}")
            }
            Self::Disabled {} => format!("{place} has been disabled"),
            Self::Flapped { times } => format!("the link went down {}", so_often(*times)),
            Self::SomeFlapped { links } => {
                format!("{} went down lately, and came up again", plural(*links, "link"))
            }
            Self::Rebooted { times } => {
                format!("the switch rebooted, or lost all its links, {}", so_often(*times))
            }
        }
    }
}

fn so_often(times: u64) -> String {
    match times {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{times} times"),
    }
}

/// As `with 32 adapters and 16 cables`, or nothing.
pub(in crate::health) fn company(other_switches: usize, adapters: usize, cables: usize) -> String {
    let mut parts = Vec::new();
    for (count, noun) in
        [(other_switches, "other switch"), (adapters, "adapter"), (cables, "cable")]
    {
        if count > 0 {
            parts.push(plural(count, noun));
        }
    }
    match &parts[..] {
        [] => String::new(),
        [only] => format!("with {only}"),
        [most @ .., last] => format!("with {} and {last}", most.join(", ")),
    }
}
