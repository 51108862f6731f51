//! How the cabling differs from what is expected.

use crate::health::Place;
use crate::health::tally::plural;
use crate::names::host_list;
use crate::plan::Row;
use crate::types::{LinkSpeed, LinkWidth, PhysState, Rate};

symptoms! {
    /// How the cabling differs from what is expected. Where a symptom has `is_planned`, that tells
    /// a plan from a saved fabric.
    CablingSymptom {
        /// these `hosts` of a job's list are not in the fabric.
        HostsAbsent = "hosts-absent" { hosts: Vec<String> },
        /// an expected cable has no link.
        CableAbsent = "expected-cable-absent" { is_planned: bool },
        /// an expected link between two chips of one chassis is not there.
        InnerLinkAbsent = "expected-inner-link-absent" {},
        /// the fabric has neither device of a planned cable.
        BothDevicesAbsent = "planned-ends-absent" {},
        /// the port of an absent cable leads to `peer` instead.
        PortTaken = "expected-port-taken" { peer: Place },
        /// the port of an absent cable is in this physical `state`.
        PortDown = "expected-port-down" { state: PhysState },
        /// the planned device `name` is not in the fabric. Nor are so many other `devices` that
        /// belong to it, and the `cables` of all.
        DeviceAbsent = "planned-device-absent" { name: String, devices: usize, cables: usize },
        /// the node `name` of the saved fabric is gone, with so many other `switches` and
        /// `adapters`. So many `cables` joined them to the rest.
        NodeGone = "saved-node-gone" {
            name: String, is_switch: bool, switches: usize, adapters: usize, cables: usize,
        },
        /// so many `chips` of a chassis are gone, and others of it are not.
        ChipsGone = "saved-chips-gone" { chips: usize, adapters: usize },
        /// as `saved-node-gone`, for nodes that the saved fabric lacks.
        NodeUnexpected = "unexpected-node" {
            name: String, is_switch: bool, switches: usize, adapters: usize, cables: usize,
        },
        /// a cable is not among those expected.
        CableUnexpected = "unexpected-cable" { is_planned: bool },
        /// this plug and the `other` have changed places.
        PlugsSwapped = "plugs-swapped" { other: Place },
        /// this plug is `wanted` in another port.
        PlugMisplaced = "plug-misplaced" { wanted: Place },
        /// both plugs of a cable are `wanted` in other ports.
        CableMisplaced = "cable-misplaced" { wanted: [Place; 2] },
        /// a wanted port leads to `peer`, which the plan does not know.
        InTheWay = "unplanned-device-in-the-way" { peer: Place },
        /// a node has the cables of the `old` one.
        NodeReplaced = "saved-node-replaced" { old: Place },
        /// a switch has the cables that the `row` gives to the device `name`.
        SwitchRenamed = "planned-switch-renamed" { name: String, row: Row },
        /// a cable has this `rate`, on so many `planes` of this `width` and `speed`. It is to have
        /// `expected_rate`, which was given as `expected`.
        Slower = "cable-below-expected-rate" {
            rate: Rate, planes: usize, width: LinkWidth, speed: LinkSpeed,
            expected_rate: Rate, expected: String, is_planned: bool,
        },
        /// so many `cables` have this `rate`, and not the `expected_rate`.
        ManySlower = "cables-below-expected-rate" { cables: usize, rate: Rate, expected_rate: Rate },
        /// the `row` of a plan lists the cable.
        Planned = "planned-at" { row: Row },
        /// no device of the plan is in the fabric, such as `name` in this `row`.
        PlanUnrelated = "plan-unrelated" { name: String, row: Row },
        /// a `row` could not be checked, for this `reason`.
        RowUnclear = "plan-row-unclear" { row: Row, reason: String },
        /// so many more `rows` could not be checked.
        MoreRowsUnclear = "plan-rows-unclear" { rows: usize },
        /// so many planned `cables` end at a node that is silent or has no telling name.
        Unconfirmed = "planned-cables-unconfirmed" { cables: usize, row: Row },
        /// the plan says nothing of so many `cables` and `devices`.
        Uncovered = "cables-outside-plan" { cables: usize, devices: usize },
    }
}

impl CablingSymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        match self {
            Self::HostsAbsent { hosts } => {
                let verb = if hosts.len() == 1 { "is" } else { "are" };
                format!("{} {verb} not in the fabric", host_list(hosts.iter().map(String::as_str)))
            }
            Self::CableAbsent { is_planned: true } => "the cable is missing".to_owned(),
            Self::CableAbsent { is_planned: false } => "the cable is gone".to_owned(),
            Self::InnerLinkAbsent {} => "the link inside the chassis is gone".to_owned(),
            Self::BothDevicesAbsent {} => "neither device is in the fabric".to_owned(),
            Self::PortTaken { peer } => format!("{place} leads to {peer}"),
            Self::PortDown { state: PhysState::DISABLED } => format!("{place} has been disabled"),
            Self::PortDown { state } => format!("{place} is in state {state}"),
            Self::DeviceAbsent { name, devices: 0, cables: 1 } => {
                format!("{name} is not in the fabric")
            }
            Self::DeviceAbsent { name, devices, cables } => {
                let rest = with([(*devices, "other device"), (*cables, "cable")]);
                format!("{name} is not in the fabric{rest}")
            }
            Self::NodeGone { name, switches: 0, adapters: 0, cables: 0 | 1, .. } => {
                format!("{name} is gone")
            }
            &Self::NodeGone { is_switch, switches, adapters, cables, .. } => {
                let noun = if is_switch { "switch" } else { "adapter" };
                format!("the {noun} is gone{}", with_nodes(is_switch, switches, adapters, cables))
            }
            &Self::ChipsGone { chips, adapters } => {
                let rest = with([(adapters, "adapter")]);
                format!("the chassis has lost {}{rest}", plural(chips, "chip"))
            }
            &Self::NodeUnexpected { ref name, is_switch, switches, adapters, cables } => {
                format!(
                    "{name} is not expected{}",
                    with_nodes(is_switch, switches, adapters, cables)
                )
            }
            Self::CableUnexpected { is_planned: true } => "the cable is not in the plan".to_owned(),
            Self::CableUnexpected { is_planned: false } => "the cable is not expected".to_owned(),
            Self::PlugsSwapped { other } => format!("the plugs in {place} and {other} are swapped"),
            Self::PlugMisplaced { wanted } if wanted.node().is_none() => {
                format!("the plug in {place} belongs in {wanted}, which is not in the fabric")
            }
            Self::PlugMisplaced { wanted } => format!("the plug in {place} belongs in {wanted}"),
            Self::CableMisplaced { wanted: [a, b] } => format!("it belongs between {a} and {b}"),
            Self::InTheWay { peer } => format!("{place} now leads to {peer}, which is not planned"),
            Self::NodeReplaced { old } => match old.node() {
                Some(guid) => format!("it has the cables of {old}, {guid}"),
                None => format!("it has the cables of {old}"),
            },
            Self::SwitchRenamed { name, row } => {
                format!("it has the cables that {row} gives to {name}")
            }
            Self::Slower { rate, planes, width, speed, expected, is_planned, .. } => {
                let verb = if *is_planned { "planned" } else { "expected" };
                let planes =
                    if *planes > 1 { format!("{planes} planes of ") } else { String::new() };
                format!("runs at {planes}{width} {speed} ({rate}); {expected} is {verb}")
            }
            Self::ManySlower { cables, rate, expected_rate } => {
                format!("{cables} cables run at {rate}; {expected_rate} is expected")
            }
            Self::Planned { row } => {
                let columns = row.columns().map(|(title, text)| format!("{title}: {text}"));
                match Vec::from_iter(columns).join(", ") {
                    columns if columns.is_empty() => format!("planned at {row}"),
                    columns => format!("planned at {row} ({columns})"),
                }
            }
            Self::PlanUnrelated { name, row } => {
                format!("no device of the plan is in the fabric, such as {name} at {row}")
            }
            Self::RowUnclear { row, reason } => format!("{row}: {reason}"),
            Self::MoreRowsUnclear { rows } => format!("and {rows} more"),
            Self::Unconfirmed { cables, row } => {
                let cables = plural(*cables, "planned cable");
                format!(
                    "nothing at the far end gives the name that confirms {cables}, such as {row}"
                )
            }
            Self::Uncovered { cables, devices } => {
                let (cables, devices) = (plural(*cables, "cable"), plural(*devices, "device"));
                format!("the plan leaves out {cables} and {devices}")
            }
        }
    }
}

fn with_nodes(is_switch: bool, switches: usize, adapters: usize, cables: usize) -> String {
    let adapter = if is_switch { "adapter" } else { "other adapter" };
    with([(switches, "other switch"), (adapters, adapter), (cables, "cable")])
}

/// Such as `, with 5 adapters and 4 cables`. It is empty if every count is 0.
fn with<const N: usize>(parts: [(usize, &str); N]) -> String {
    let parts = parts.into_iter().filter(|&(count, _)| count > 0);
    let parts = Vec::from_iter(parts.map(|(count, noun)| plural(count, noun)));
    if parts.is_empty() { String::new() } else { format!(", with {}", parts.join(" and ")) }
}
