//! The structure as JSON.

use std::io::{self, Write};

use ibmad::types::Guid;
use ibnetdisc::routes::AdaptiveRouting;
use ibnetdisc::structure::{GroupId, Host, Structure, Switch};
use ibnetdisc::{Node, Port};
use serde::Serialize;

use crate::app::write_json;

#[derive(Serialize)]
struct Report<'s> {
    tiers: Vec<TierEntry>,
    switches: Vec<SwitchEntry<'s>>,
    hosts: Vec<HostEntry<'s>>,
    unnamed_adapters: Vec<AdapterEntry<'s>>,
    missing_cables: Vec<CableEntry<'s>>,
}

#[derive(Serialize)]
struct TierEntry {
    tier: usize,
    switches: usize,
    downlinks: usize,
    uplinks: usize,
    oversubscription: Option<f64>,
}

#[derive(Serialize)]
struct SwitchEntry<'s> {
    name: &'s str,
    guid: Guid,
    tier: Option<usize>,
    pod: Option<usize>,
    rail: Option<usize>,
    rail_group: Option<usize>,
    chassis: Option<usize>,
    plane: usize,
    /// Only with `--routes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    adaptive_levels: Option<Option<Vec<u8>>>,
}

#[derive(Serialize)]
struct HostEntry<'s> {
    name: &'s str,
    rail_group: Option<usize>,
    groups: Vec<GroupId>,
    adapters: Vec<AdapterEntry<'s>>,
}

#[derive(Serialize)]
struct AdapterEntry<'s> {
    name: Option<&'s str>,
    guid: Guid,
    port: u8,
    rail: Option<usize>,
    switch: Option<End<'s>>,
}

#[derive(Serialize)]
struct CableEntry<'s> {
    lower: Option<End<'s>>,
    upper: Option<End<'s>>,
}

#[derive(Serialize)]
struct End<'s> {
    name: &'s str,
    guid: Guid,
    port: Option<u8>,
}

pub(super) fn write<'a>(
    out: &mut impl Write,
    structure: &Structure<'a>,
    hosts: &[&Host<'a>],
    adaptive: Option<&AdaptiveRouting>,
) -> io::Result<()> {
    let end = |node: Node<'a>, port| {
        Some(End { name: structure.switch(node)?.name(), guid: node.guid(), port })
    };
    let adapter = |port: Port<'a>, name| AdapterEntry {
        name,
        guid: port.node().guid(),
        port: port.number(),
        rail: port.peer().and_then(|peer| structure.switch(peer.node())).and_then(Switch::rail),
        switch: port.peer().and_then(|peer| end(peer.node(), Some(peer.number()))),
    };
    let tiers = structure.tiers().iter().map(|tier| TierEntry {
        tier: tier.number(),
        switches: tier.switch_count(),
        downlinks: tier.downlink_count(),
        uplinks: tier.uplink_count(),
        oversubscription: tier.oversubscription(),
    });
    // An entry for each chip, so that every GUID of a switch can be looked up.
    let (mut switches, mut boxes) = (Vec::new(), 0);
    for switch in structure.switches() {
        let chassis = switch.chassis();
        let has_several = chassis.chips().len() > 1;
        boxes += usize::from(has_several);
        for (chip, position) in chassis.chips().zip(1..) {
            switches.push(SwitchEntry {
                name: switch.name(),
                guid: chip.guid(),
                tier: switch.tier(),
                pod: switch.pod(),
                rail: switch.rail(),
                rail_group: switch.rail_group(),
                chassis: has_several.then_some(boxes),
                plane: if chassis.has_planes() { position } else { switch.plane() },
                adaptive_levels: adaptive.map(|it| Some(it.levels(chip.guid())?.iter().collect())),
            });
        }
    }
    let groups = structure.groups();
    let hosts = hosts.iter().map(|host| HostEntry {
        name: host.name(),
        rail_group: host.rail_group(),
        groups: groups.of(host).collect(),
        adapters: host.adapters().iter().map(|it| adapter(it.port(), it.name())).collect(),
    });
    let cables = structure.missing_cables().into_iter().map(|cable| CableEntry {
        lower: end(cable.lower(), cable.lower_port()),
        upper: cable.upper().and_then(|upper| end(upper, cable.upper_port())),
    });
    let report = Report {
        tiers: tiers.collect(),
        switches,
        hosts: hosts.collect(),
        unnamed_adapters: structure
            .unnamed_adapters()
            .iter()
            .map(|&it| adapter(it, None))
            .collect(),
        missing_cables: cables.collect(),
    };
    write_json(out, &report)
}
