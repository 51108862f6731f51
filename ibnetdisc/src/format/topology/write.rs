use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};

use ibmad::types::{Guid, NodeType, Text};

use super::FROM_SA;
use crate::format::{NameMap, Or, remarks};
use crate::{Fabric, Node, Port};

/// Writes topology text as `ibnetdiscover` prints it.
///
/// Besides whole fabrics it gives the three parts of a node's record, for reports that quote them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Writer<'a> {
    names: Option<&'a NameMap>,
    full: bool,
    grouped: bool,
}

impl<'a> Writer<'a> {
    /// A writer of the plain form.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows names from a map in place of descriptions. As in rdma-core, the header of an adapter
    /// or router keeps its description.
    pub fn names(self, names: &'a NameMap) -> Self {
        Self { names: Some(names), ..self }
    }

    /// Adds the speed, width and VL codes of each port that has its PortInfo, as `--full` does.
    pub fn full(self, full: bool) -> Self {
        Self { full, ..self }
    }

    /// Groups the nodes that share a system image GUID into chassis, as `-g` does.
    pub fn grouped(self, grouped: bool) -> Self {
        Self { grouped, ..self }
    }

    /// Writes the fabric, from the `# Initiated from` line on. `out` should be buffered.
    ///
    /// What its discovery could not see follows in comments, which [`parse`](super::parse) reads.
    pub fn write(self, fabric: &Fabric, mut out: impl Write) -> io::Result<()> {
        if fabric.is_from_sa() {
            writeln!(out, "# {FROM_SA}")?;
        }
        if let Some(origin) = fabric.origin() {
            let (node, port) = (origin.node().guid(), origin.guid().map_or(0, Guid::get));
            writeln!(out, "# Initiated from node {node:016x} port {port:016x}")?;
        }
        let mut rest: Vec<_> = fabric.nodes().rev().filter(|node| !node.is_undefined()).collect();
        if self.grouped {
            for (number, (guid, members)) in (1..).zip(take_chassis(&mut rest)) {
                writeln!(out, "\nChassis {number} (guid {guid:#x})")?;
                write!(out, "\n# Spine Nodes\n# Line Nodes")?;
                for (title, switches) in [("Switches", true), ("CAs", false)] {
                    write!(out, "\n# Chassis {title}")?;
                    for &node in members.iter().rev().filter(|node| node.is_switch() == switches) {
                        self.write_record(node, Some(number), &mut out)?;
                    }
                }
            }
            writeln!(out, "\nNon-Chassis Nodes")?;
        }
        rest.sort_by_key(|node| (!node.is_switch(), node.node_type() != NodeType::CA));
        for node in rest {
            self.write_record(node, None, &mut out)?;
        }
        let mut problems = remarks::worth_keeping(fabric).peekable();
        if problems.peek().is_some() {
            writeln!(out)?;
        }
        problems.try_for_each(|problem| remarks::write(problem, &mut out))
    }

    /// The `key=value` lines that open a node's record, with no line end after the last.
    pub fn id_lines(self, node: Node<'_>) -> impl Display {
        Shown(move |f: &mut Formatter<'_>| self.fmt_ids(node, None, f))
    }

    /// The `Switch`, `Ca` or `Rt` line of a node, with no line end.
    pub fn node_line(self, node: Node<'_>) -> impl Display {
        Shown(move |f: &mut Formatter<'_>| self.fmt_node(node, f))
    }

    /// The line of a port, with no line end. A port with no peer has none.
    pub fn port_line(self, port: Port<'_>) -> Option<impl Display> {
        let peer = port.peer()?;
        Some(Shown(move |f: &mut Formatter<'_>| self.fmt_port(port, peer, f)))
    }

    fn write_record(
        self,
        node: Node<'_>,
        chassis: Option<usize>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let ids = Shown(|f: &mut Formatter<'_>| self.fmt_ids(node, chassis, f));
        writeln!(out, "\n{ids}\n{}", self.node_line(node))?;
        let mut lines = node.ports().filter_map(|port| self.port_line(port));
        lines.try_for_each(|line| writeln!(out, "{line}"))
    }

    fn fmt_ids(self, node: Node<'_>, chassis: Option<usize>, f: &mut Formatter<'_>) -> fmt::Result {
        node.vendor_id().map_or(Ok(()), |id| writeln!(f, "vendid={id:#x}"))?;
        node.device_id().map_or(Ok(()), |id| writeln!(f, "devid={id:#x}"))?;
        if let Some(guid) = node.system_image_guid() {
            write!(f, "sysimgguid={guid:#x}")?;
            chassis.map_or(Ok(()), |number| write!(f, "\t\t# Chassis {number}"))?;
            writeln!(f)?;
        }
        write!(f, "{}guid={:#x}", Words::of(node).key, node.guid())?;
        node.port(0).and_then(Port::guid).map_or(Ok(()), |guid| write!(f, "({guid:x})"))?;
        f.write_str(if self.grouped && node.is_switch() { "\t# " } else { "" })
    }

    fn fmt_node(self, node: Node<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}\t{} {}\t\t# ", Words::of(node).header, node.port_count(), id(node))?;
        let Some(port0) = node.port(0) else {
            return write!(f, "\"{}\"", node.description().unwrap_or_default());
        };
        let kind = node.enhanced_port0().map_or("", |is| if is { "enhanced " } else { "base " });
        write!(f, "\"{}\" {kind}port 0 {}", self.name(node), address(port0))
    }

    fn fmt_port(self, port: Port<'_>, peer: Port<'_>, f: &mut Formatter<'_>) -> fmt::Result {
        let own_guid = |port: Port<'_>| port.guid().filter(|_| !port.node().is_switch());
        let on_switch = port.node().is_switch();
        write!(f, "[{}]", port.number())?;
        own_guid(port).map_or(Ok(()), |guid| write!(f, "({guid:x}) "))?;
        write!(f, "\t{}[{}]", id(peer.node()), peer.number())?;
        let gap = if on_switch { "" } else { " " };
        own_guid(peer).map_or(Ok(()), |guid| write!(f, "{gap}({guid:x}) "))?;
        f.write_str("\t\t# ")?;
        if !on_switch {
            write!(f, "{} ", address(port))?;
        }
        write!(f, "\"{}\" lid {} ", self.name(peer.node()), Or(peer.reported_lid(), "0"))?;
        let (width, speed) = (port.width().or(peer.width()), port.speed().or(peer.speed()));
        write!(f, "{}{}", Or(width, "??"), Or(speed, "???"))?;
        port.port_info().filter(|_| self.full).map_or(Ok(()), |info| {
            let (speed, width) = (info.link_speed_active(), info.link_width_active().get());
            write!(f, " s={speed} w={width} v={}", info.vl_cap())
        })
    }

    fn name<'n>(&'n self, node: Node<'n>) -> Text<'n> {
        self.names.map_or(node.description().unwrap_or_default(), |names| names.name(node))
    }
}

/// Moves the switches and adapters that share a system image GUID out of `nodes`, by chassis.
fn take_chassis<'a>(nodes: &mut Vec<Node<'a>>) -> Vec<(Guid, Vec<Node<'a>>)> {
    let image = |node: Node<'_>| {
        node.system_image_guid().filter(|_| node.is_switch() || node.node_type() == NodeType::CA)
    };
    let mut groups: HashMap<Guid, Vec<Node<'a>>> = HashMap::new();
    for (guid, node) in nodes.iter().filter_map(|&node| Some((image(node)?, node))) {
        groups.entry(guid).or_default().push(node);
    }
    groups.retain(|_, members| members.len() > 1);
    nodes.retain(|&node| image(node).is_none_or(|guid| !groups.contains_key(&guid)));
    let mut chassis = Vec::from_iter(groups);
    chassis.sort_by_key(|(_, members)| std::cmp::Reverse(members[0].index()));
    chassis
}

/// How the format spells a node type.
struct Words {
    key: &'static str,
    header: &'static str,
    letter: char,
}

impl Words {
    fn of(node: Node<'_>) -> Self {
        let (key, header, letter) = match node.node_type() {
            NodeType::SWITCH => ("switch", "Switch", 'S'),
            NodeType::CA => ("ca", "Ca", 'H'),
            NodeType::ROUTER => ("rt", "Rt", 'R'),
            _ => ("???", "???", '?'),
        };
        Self { key, header, letter }
    }
}

fn id(node: Node<'_>) -> impl Display {
    let (letter, guid) = (Words::of(node).letter, node.guid());
    Shown(move |f: &mut Formatter<'_>| write!(f, "\"{letter}-{guid:016x}\""))
}

fn address(port: Port<'_>) -> impl Display {
    let (lid, lmc) = (Or(port.reported_lid(), "0"), Or(port.lmc(), "0"));
    Shown(move |f: &mut Formatter<'_>| write!(f, "lid {lid} lmc {lmc}"))
}

struct Shown<F>(F);

impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Shown<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0(f)
    }
}
