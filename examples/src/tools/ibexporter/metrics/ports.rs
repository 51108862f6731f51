//! The nodes and ports of the fabric, under treydock/infiniband_exporter's names.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use ibmad::ErrorKind;
use ibmad::types::{Counter, Guid, LinkSpeed, LinkWidth, NodeType, Rate};
use ibnetdisc::health::{Check, Finding};
use ibnetdisc::monitor::Fault;
use ibnetdisc::survey::Observation;
use ibnetdisc::{Fabric, Node, Port, Readings};

use super::status::unix_time;
use super::writer::{Label, Labels, Total, saturated};
use super::{Subnet, Writer, names, phy};

/// Each type of node, with its word in the names of metrics and its value of `uplink_type`.
const KINDS: [(NodeType, &str, &str); 3] = [
    (NodeType::SWITCH, "switch", "SW"),
    (NodeType::CA, "hca", "CA"),
    (NodeType::ROUTER, "router", "RT"),
];

type LaneRate = fn(LinkSpeed) -> Option<Rate>;

const RATES: [(&str, &str, LaneRate); 2] = [
    ("rate_bytes_per_second", "The link's rate of data.", |speed| speed.data_rate(LinkWidth::X1)),
    ("raw_rate_bytes_per_second", "The link's signalling rate.", |speed| {
        Some(speed.lane_signalling_rate())
    }),
];

pub(super) fn write(out: &mut Writer<'_>, last: &Observation, seen: &Subnet) -> fmt::Result {
    let (fabric, readings) = (last.fabric(), last.readings());
    let groups = KINDS.map(|(node_type, word, _)| Group::new(fabric, node_type, word, seen.lean));
    for group in &groups {
        group.write_topology(out, fabric, seen)?;
        group.write_rates(out)?;
    }
    out.gauges(
        "infiniband_exporter_last_execution",
        "When the last successful sweep ended.",
        groups
            .iter()
            .filter_map(|group| Some(([group.collector()], unix_time(seen.sweeps.last_success?)?))),
    )?;
    if seen.failure.is_some() {
        return Ok(());
    }
    groups.iter().try_for_each(|group| group.write_counters(out, readings))?;
    if let Some(now) = &seen.phy {
        phy::write(out, &groups, &seen.names, now, seen.earlier_phy.as_deref())?;
    }
    write_failures(out, &groups, last, &seen.faults)
}

/// What one `guid` label stands for: a switch, or one port of an adapter or router with all its planes.
struct Device<'a> {
    /// Formatted once, for a switch has thousands of samples.
    guid_text: String,
    end_port: Port<'a>,
}

impl<'a> Device<'a> {
    fn guid(&self) -> (&'static str, Label<'_>) {
        ("guid", Label::Plain(&self.guid_text))
    }

    fn ports(&self) -> impl Iterator<Item = Port<'a>> + use<'a> {
        let node = self.end_port.node();
        self.end_port.planes().chain(node.ports().filter(move |_| node.is_switch()))
    }
}

/// The devices of one type of node.
pub(super) struct Group<'a> {
    word: &'static str,
    pub(super) lean: bool,
    devices: Vec<Device<'a>>,
}

impl<'a> Group<'a> {
    fn new(fabric: &'a Fabric, node_type: NodeType, word: &'static str, lean: bool) -> Self {
        // Two samples with the same labels make a scrape invalid. The duplicate is a finding.
        let mut guids = HashSet::new();
        let nodes = fabric.nodes().filter(|node| node.node_type() == node_type);
        let devices = (nodes.flat_map(Node::end_ports))
            .filter(|port| port.node().is_switch() || port.peer().is_some())
            .map(|end_port| (end_port, port_guid(end_port)))
            .filter(|&(_, guid)| guids.insert(guid))
            .map(|(end_port, guid)| Device { guid_text: guid.to_string(), end_port });
        Self { word, lean, devices: devices.collect() }
    }

    pub(super) fn name(&self, rest: &str) -> String {
        format!("infiniband_{}_{rest}", self.word)
    }

    fn collector(&self) -> (&'static str, Label<'static>) {
        ("collector", self.word.into())
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = ((&'static str, Label<'_>), Node<'a>)> {
        self.devices.iter().map(|device| (device.guid(), device.end_port.node()))
    }

    fn ports(&self) -> impl Iterator<Item = (Labels<'_, 2>, Port<'a>)> {
        self.devices.iter().flat_map(|device| {
            device.ports().map(|port| ([device.guid(), ("port", port.number().into())], port))
        })
    }

    /// A sample for each port that takes a cable, and whose value is known.
    pub(super) fn each<T>(
        &self,
        value: impl Fn(Port<'a>) -> Option<T>,
    ) -> impl Iterator<Item = (Labels<'_, 2>, T)> {
        let external = self.ports().filter(|(_, port)| port.number() != 0);
        external.filter_map(move |(labels, port)| Some((labels, value(port)?)))
    }

    fn write_topology(&self, out: &mut Writer<'_>, fabric: &Fabric, seen: &Subnet) -> fmt::Result {
        let map = &*seen.names;
        let devices = self.devices.iter().map(|device| {
            let name = Label::Text(map.name(device.end_port.node()));
            [device.guid(), (self.word, name), ("lid", device.end_port.lid().into())]
        });
        out.facts(&self.name("info"), "The name and LID that go with a GUID.", devices)?;

        let is_implied = |port: Port<'_>, peer: Port<'_>| {
            self.lean && !port.node().is_switch() && peer.node().is_switch()
        };
        let links =
            self.each(|port| Some((port, port.peer().filter(|&it| !is_implied(port, it))?)));
        let links = links.map(|([guid, number], (port, peer))| {
            let kind = KINDS.iter().find(|kind| kind.0 == peer.node().node_type());
            [
                guid,
                number,
                (self.word, Label::Text(map.name(port.node()))),
                ("uplink", Label::Text(map.name(peer.node()))),
                ("uplink_guid", port_guid(peer).into()),
                ("uplink_type", kind.map(|kind| kind.2).into()),
                ("uplink_port", peer.number().into()),
                ("uplink_lid", peer.lid().into()),
            ]
        });
        let missed = if self.word == "switch" { missed_uplinks(fabric, seen) } else { Vec::new() };
        out.facts(&self.name("uplink_info"), "The far end of a port's link.", links.chain(missed))?;
        if self.lean {
            return Ok(());
        }

        let states = self.each(|port| port.state().map(|state| u32::from(state.get())));
        out.gauges(&self.name("port_state_id"), names::STATE_HELP, states)?;
        let states = self.each(|port| port.phys_state().map(|state| u32::from(state.get())));
        out.gauges(&self.name("port_physical_state_id"), names::PHYS_STATE_HELP, states)
    }

    fn write_rates(&self, out: &mut Writer<'_>) -> fmt::Result {
        for (name, help, lane_rate) in
            RATES.into_iter().take(if self.lean { 1 } else { RATES.len() })
        {
            let rate = |port: Port<'_>| {
                let lanes = port.width().filter(|_| !port.is_down())?.lanes()?;
                Some(lane_rate(port.speed()?)?.bytes_per_second() * u64::from(lanes))
            };
            if self.word == "switch" {
                out.gauges(&self.name(&format!("port_{name}")), help, self.each(rate))?;
            } else {
                let sums = self.devices.iter().filter_map(|device| {
                    Some(([device.guid()], device.ports().filter_map(rate).reduce(|a, b| a + b)?))
                });
                out.gauges(&self.name(name), help, sums)?;
            }
        }
        Ok(())
    }

    fn write_counters(&self, out: &mut Writer<'_>, readings: &Readings) -> fmt::Result {
        // Readings come by port, and the format wants them by counter.
        let mut columns = BTreeMap::<Counter, Column>::new();
        let mut stuck = Vec::new();
        // A half-read port has 32-bit counts in place of its 64-bit ones, which looks like a reset.
        let failed: HashSet<_> = readings.failures().map(|(port, _)| port).collect();
        let rows = self.ports().enumerate().filter(|(_, (_, port))| !failed.contains(&port.key()));
        for (row, ([guid, number], port)) in rows {
            let Some(counters) = readings.get(port.key()) else { continue };
            for (counter, count) in counters.iter() {
                if !self.lean || is_lean(port, counter, count.value()) {
                    columns.entry(counter).or_default().set(row, count.value());
                }
            }
            let names = saturated(counters.iter()).map(Counter::name);
            stuck.extend(names.map(|name| [guid, number, ("counter", name.into())]));
        }
        for &(counter, name) in names::FABRIC {
            let Some(column) = columns.remove(&counter) else { continue };
            let totals = (self.ports().zip(column.into_values()))
                .filter_map(|((labels, _), value)| Some((labels, Total::of(counter, value?))));
            out.counters(&self.name(&format!("port_{name}")), &names::help(counter), totals)?;
        }
        out.facts(&self.name("port_saturated"), names::SATURATED_HELP, stuck)
    }
}

/// What the empty ports of open faults led to, so that a panel about such a port keeps its names.
fn missed_uplinks<'a>(fabric: &'a Fabric, seen: &'a Subnet) -> Vec<Labels<'a, 8>> {
    let mut uplinks = Vec::new();
    for ([first, second], is_trunk) in &seen.missed {
        for (near, far) in [(first, second), (second, first)] {
            let Some(port) = near.key().and_then(|key| fabric.port(key)) else { continue };
            if port.node().is_switch() && port.peer().is_none() {
                uplinks.push([
                    ("guid", port_guid(port).into()),
                    ("port", port.number().into()),
                    ("switch", Label::Text(seen.names.name(port.node()))),
                    ("uplink", far.name().into()),
                    // The port of an adapter has a GUID of its own, which is not remembered.
                    ("uplink_guid", far.node().filter(|_| *is_trunk).into()),
                    ("uplink_type", if *is_trunk { "SW" } else { "CA" }.into()),
                    ("uplink_port", far.port().into()),
                    ("uplink_lid", Label::Unknown),
                ]);
            }
        }
    }
    uplinks
}

/// Whether `--lean` keeps a count. What one end of a link sends, the other receives.
fn is_lean(port: Port<'_>, counter: Counter, value: u64) -> bool {
    let peer = port.peer().map(Port::node);
    let is_trunk = port.link().is_some_and(|link| link.is_trunk());
    match counter {
        Counter::XMIT_DATA | Counter::XMIT_WAIT => peer.is_some(),
        // Without its 0, `increase` would miss the first flap.
        Counter::LINK_DOWNED if is_trunk => true,
        _ => !counter.is_traffic() && value > 0,
    }
}

/// One counter of many ports. Most counts are 0, and take no room.
#[derive(Default)]
struct Column {
    cells: Vec<Cell>,
    nonzero: Vec<u64>,
}

#[derive(Clone, Copy)]
enum Cell {
    Unknown,
    Zero,
    Nonzero,
}

impl Column {
    /// Rows come in rising order.
    fn set(&mut self, row: usize, value: u64) {
        self.cells.resize(row, Cell::Unknown);
        self.cells.push(if value == 0 { Cell::Zero } else { Cell::Nonzero });
        self.nonzero.extend((value != 0).then_some(value));
    }

    fn into_values(self) -> impl Iterator<Item = Option<u64>> {
        let mut nonzero = self.nonzero.into_iter();
        self.cells.into_iter().map(move |cell| match cell {
            Cell::Unknown => None,
            Cell::Zero => Some(0),
            Cell::Nonzero => nonzero.next(),
        })
    }
}

fn write_failures(
    out: &mut Writer<'_>,
    groups: &[Group<'_>],
    last: &Observation,
    faults: &[Fault],
) -> fmt::Result {
    // A node that hangs leaves the fabric, and lives on as a fault: its own, or its cable's.
    let hung = faults.iter().map(Fault::finding).filter(|it| it.check() == Check::NoAnswer);
    let hung: BTreeSet<_> = (hung.flat_map(Finding::ends))
        .filter_map(|end| Some((if end.port().is_some() { "hca" } else { "switch" }, end.node()?)))
        .filter(|&(_, guid)| last.fabric().node(guid).is_none())
        .collect();
    for (word, is_timeout, what) in [("error", false, "failed"), ("timeout", true, "timed out")] {
        let failed: HashSet<_> = (last.readings().failures())
            .filter(|(_, error)| (error.kind() == ErrorKind::Timeout) == is_timeout)
            .map(|(port, _)| port)
            .collect();
        let has_failed = |device: &Device<'_>| device.ports().any(|it| failed.contains(&it.key()));
        let hung = |group: &Group<'_>| {
            let word = group.word;
            let own = hung.iter().filter(move |it| is_timeout && it.0 == word);
            own.map(|&(_, guid)| ("guid", Label::from(guid)))
        };
        for group in groups {
            out.gauges(
                &group.name(&format!("collect_{word}")),
                &format!("1 if the reading of a port {what} in the last sweep."),
                (group.devices.iter().filter(|it| !group.lean || has_failed(it)))
                    .map(|it| ([it.guid(), group.collector()], u32::from(has_failed(it))))
                    .chain(hung(group).map(|guid| ([guid, group.collector()], 1))),
            )?;
        }
        out.gauges(
            &format!("infiniband_exporter_collect_{word}s"),
            &format!("Devices on which the reading of a port {what} in the last sweep."),
            groups.iter().map(|group| {
                let failed = group.devices.iter().filter(|it| has_failed(it)).count();
                ([group.collector()], failed + hung(group).count())
            }),
        )?;
    }
    Ok(())
}

/// As `ibnetdiscover -p` shows it. All the ports of a switch have that of its port 0.
fn port_guid(port: Port<'_>) -> Guid {
    port.guid().unwrap_or(port.node().guid())
}
