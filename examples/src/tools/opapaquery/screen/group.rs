use std::io::{self, Write};

use ibmad::opa::{Link, ListEntry, Member, Node, PortSet};
use ibmad::sa::Table;
use ibmad::types::NodeType;

use super::json::{self, ToJson};
use super::{Args, Screen, heading, hex_lid, image_id, mtu_bytes, no_records, rate_name};
use super::{scope, status_name};
use crate::app;

/// Omni-Path has no port above this, and Intel's tool takes the rest of a mask for padding.
const LAST_SHOWN_PORT: u8 = 64;

impl Screen for Vec<ListEntry> {
    fn text(&self, out: &mut dyn Write, args: &Args) -> io::Result<()> {
        let Some(first) = self.first() else { return no_records() };
        let scope = scope(args);
        writeln!(out, " Number of {scope}s: {}", self.len())?;
        for (number, entry) in (1..).zip(self) {
            writeln!(out, " {scope} {number}: {}", entry.name())?;
        }
        first.image().iter().try_for_each(|&id| image_id(out, 3, id))
    }

    fn json(&self, out: &mut dyn Write, _: &Args) -> io::Result<()> {
        json::write_rows(out, self.iter().map(ToJson::to_json))
    }
}

impl Screen for Table<Member> {
    fn text(&self, out: &mut dyn Write, args: &Args) -> io::Result<()> {
        let Some(first) = self.iter().next() else { return no_records() };
        heading(out, args, "ports", self.len())?;
        for (number, member) in (1..).zip(self) {
            let (lid, port, guid) = (hex_lid(member.lid()), member.port(), member.guid());
            let name = member.description();
            writeln!(out, " {number}:LID:{lid} Port:{port}  GUID:{guid}  NodeDesc: {name}")?;
        }
        image_id(out, 1, first.image())
    }

    fn json(&self, out: &mut dyn Write, _: &Args) -> io::Result<()> {
        json::write_rows(out, self.iter().map(ToJson::to_json))
    }
}

impl Screen for Table<Node> {
    fn text(&self, out: &mut dyn Write, args: &Args) -> io::Result<()> {
        let Some(first) = self.iter().next() else { return no_records() };
        heading(out, args, "nodes", self.len())?;
        for (number, node) in (1..).zip(self) {
            let kind = match node.node_type() {
                NodeType::CA => "FI",
                NodeType::SWITCH => "SW",
                _ => "??",
            };
            let (lid, name) = (node.lid(), node.description());
            writeln!(out, " {number}:LID: {lid:#010x} Type:  {kind}  Name: {name}")?;
            writeln!(out, "  NodeGuid: {}", node.guid())?;
            writeln!(out, "  PortSelectMask: ports: {}", port_ranges(node.ports()))?;
            separator(out)?;
        }
        let is_cut = |node: &Node| node.ports().ports().any(|port| port > LAST_SHOWN_PORT);
        if let count @ 1.. = self.iter().filter(|node| is_cut(node)).count() {
            app::warn(format_args!(
                "the text leaves out the ports above {LAST_SHOWN_PORT} of {count} of the nodes; \
                 --json has them"
            ));
        }
        image_id(out, 1, first.image())
    }

    fn json(&self, out: &mut dyn Write, _: &Args) -> io::Result<()> {
        json::write_rows(out, self.iter().map(ToJson::to_json))
    }
}

impl Screen for Table<Link> {
    fn text(&self, out: &mut dyn Write, args: &Args) -> io::Result<()> {
        let Some(first) = self.iter().next() else { return no_records() };
        heading(out, args, "links", self.len())?;
        for (number, link) in (1..).zip(self) {
            let lids = format!("{:#010x} -> {:#010x}", link.lid(), link.neighbor_lid());
            let (port, far_port) = (link.port(), link.neighbor_port());
            writeln!(out, " {number}:LID: {lids} Port: {port:3} -> {far_port:3}")?;
            let (mtu, speed) = (mtu_bytes(link.mtu()), link.speed_code());
            let [tx, rx] = [link.tx_width_code(), link.rx_width_code()].map(|w| rate(speed, w));
            writeln!(out, "  MTU: {mtu:5} txRate: {tx:>4} rxRate: {rx:>4}")?;
            writeln!(out, "  Local Status: {}", status_name(link.status()))?;
            writeln!(out, "  Neighbor Status: {}", status_name(link.neighbor_status()))?;
            separator(out)?;
        }
        let is_unknown = |link: &Link| link.tx_rate().is_none() || link.rx_rate().is_none();
        if let count @ 1.. = self.iter().filter(|link| is_unknown(link)).count() {
            app::warn(format_args!("the speed or width of {count} of the links is unknown"));
        }
        image_id(out, 1, first.image())
    }

    fn json(&self, out: &mut dyn Write, _: &Args) -> io::Result<()> {
        json::write_rows(out, self.iter().map(ToJson::to_json))
    }
}

/// A link that is up has one speed and one width. A record with both speeds, or without one width,
/// reads as the slowest, as in Intel's tool. A speed that we do not know is not guessed at.
fn rate(speed: u8, width: u8) -> &'static str {
    let mut link = Link::default();
    let speed = link.set_speed_code(if speed == 3 { 1 } else { speed });
    let width = link.set_tx_width_code(if width.is_power_of_two() { width } else { 1 });
    speed.and(width).ok().and(link.tx_rate()).map_or("???", rate_name)
}

fn separator(out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{:-<79}", "")
}

fn port_ranges(set: PortSet) -> String {
    let ports: Vec<u8> = set.ports().take_while(|&port| port <= LAST_SHOWN_PORT).collect();
    let ranges = ports.chunk_by(|port, next| port + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        lone => lone.iter().map(u8::to_string).collect(),
    });
    ranges.collect::<Vec<_>>().join(",")
}
