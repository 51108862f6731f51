//! What keys and partitions leave open.

use crate::health::tally::plural;
use crate::names::host_list;
use crate::partitions::Membership;

symptoms! {
    /// What keys and partitions leave open. A partition is its number, without the bit of full
    /// membership.
    SecuritySymptom {
        /// these `hosts` are full members of the default partition, and so reach other tenants
        /// through it. `tenants` are their own.
        OpenDefault = "open-default-partition" { hosts: Vec<String>, tenants: Vec<u16> },
        /// these `hosts` are in no tenant and run no manager, and reach all others through the
        /// default partition.
        ReachAll = "reach-all-tenants" { hosts: Vec<String> },
        /// every host is in these `partitions`, and hosts of different tenants are full members.
        OpenPartitions = "open-shared-partitions" { partitions: Vec<u16> },
        /// the port is in the tenants `own`, and the host's other adapters in `others`.
        OddAdapter = "odd-adapter" { own: Vec<u16>, others: Vec<u16> },
        /// these `hosts` are in several tenants with all their adapters.
        SeveralTenants = "several-tenants" { hosts: Vec<String> },
        /// so many switch `ports` with a host on them do not check P_Keys both ways.
        Unenforced = "unenforced-ports" { ports: usize },
        /// the switch port checks what comes in if `inbound`, and what goes out if `outbound`.
        Enforces = "port-enforcement" { inbound: bool, outbound: bool },
        /// so many switch `ports` have another P_Key table than their hosts.
        TablesDiffer = "differing-tables" { ports: usize },
        /// the switch port has the P_Keys `switch`, and its host has `host`.
        TableDiffers = "differing-table" { switch: Membership, host: Membership },
        /// so many `ports` have no M_Key.
        NoMKey = "no-m-key" { ports: usize },
        /// so many `ports` have their M_Key at this protection `level`, which is below 2.
        LowProtection = "low-protection" { ports: usize, level: u8 },
        /// so many `ports` have dropped packets with a wrong `key`: `M_Key` or `P_Key`.
        ViolatedPorts = "violated-ports" { key: String, ports: usize },
        /// the port's `count` of packets with a wrong `key` has grown by `growth`.
        Violations = "key-violations" { key: String, count: u16, growth: u64 },
        /// so many `ports` hold the P_Keys `extra` beyond what is expected, and lack `lacking`.
        Unexpected = "unexpected-pkeys" { ports: usize, extra: Membership, lacking: Membership },
    }
}

impl SecuritySymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        match self {
            Self::OpenDefault { hosts, tenants } => format!(
                "tenants reach each other through the default partition, which has {} of {} as \
                 full members: {}",
                plural(hosts.len(), "host"),
                numbers(tenants),
                listed(hosts)
            ),
            Self::ReachAll { hosts } => format!(
                "the default partition lets {} in no tenant reach every tenant: {}",
                plural(hosts.len(), "host"),
                listed(hosts)
            ),
            Self::OpenPartitions { partitions } => {
                format!("tenants can talk through {}, which every host is in", numbers(partitions))
            }
            Self::OddAdapter { own, others } => format!(
                "{place} is in {}, but other adapters of its host are in {}",
                numbers(own),
                numbers(others)
            ),
            Self::SeveralTenants { hosts } => {
                format!("in several tenants with all adapters: {}", listed(hosts))
            }
            Self::Unenforced { ports } => {
                format!(
                    "partitions are not enforced both ways on {}",
                    plural(*ports, "switch port")
                )
            }
            Self::Enforces { inbound, outbound } => match (inbound, outbound) {
                (true, _) => format!("{place} does not check what it passes to its host"),
                (_, true) => format!("{place} does not check what its host sends"),
                _ => format!("{place} checks no P_Key"),
            },
            Self::TablesDiffer { ports } => {
                format!(
                    "the P_Key table differs from the host's on {}",
                    plural(*ports, "switch port")
                )
            }
            Self::TableDiffers { switch, host } => {
                format!("{place} has the P_Keys {switch}, and its host has {host}")
            }
            Self::NoMKey { ports } => {
                format!("no M_Key guards {}, so any host can change them", plural(*ports, "port"))
            }
            Self::LowProtection { ports, level } => {
                let what = if *level == 0 { "the key itself" } else { "their settings" };
                let ports = plural(*ports, "port");
                format!(
                    "the M_Key has protection level {level} on {ports}, so any host can read {what}"
                )
            }
            Self::ViolatedPorts { key, ports } => {
                format!("packets with a wrong {key} are arriving at {}", plural(*ports, "port"))
            }
            Self::Violations { key, count, growth } => {
                format!("{place} counts {growth} more {key} violations, {count} in all")
            }
            Self::Unexpected { ports, extra, lacking } => {
                let ports = plural(*ports, "port");
                match (extra.is_empty(), lacking.is_empty()) {
                    (false, true) => format!("{extra} is not expected, and is held by {ports}"),
                    (true, _) => format!("{lacking} is expected, and is missing on {ports}"),
                    (false, false) => format!("{extra} is held in place of {lacking} by {ports}"),
                }
            }
        }
    }
}

fn listed(hosts: &[String]) -> String {
    host_list(hosts.iter().map(String::as_str))
}

fn numbers(partitions: &[u16]) -> String {
    const MOST: usize = 6;
    let shown = Vec::from_iter(partitions.iter().take(MOST).map(|it| format!("{it:#06x}")));
    match partitions.len() {
        0 => "no tenant".to_owned(),
        1 => format!("partition {}", shown[0]),
        2..=MOST => format!("partitions {}", shown.join(", ")),
        count => format!("partitions {} and {} more", shown.join(", "), count - MOST),
    }
}
