//! The screens of `iblinkinfo`.

use std::io::{self, Write};

use ibnetdisc::diff::{Comparison, Side};
use ibnetdisc::format::{NameMap, Or};
use ibnetdisc::types::Guid;
use ibnetdisc::{Fabric, Node, Port};
use serde::Serialize;

use crate::show::comparison;
use crate::show::link::{Hints, NO_PEER, Peer, Status, fact};
use crate::show::report::{self, PortReport};

/// Which ports to show, and how.
#[derive(Debug)]
pub struct Screen<'a> {
    /// The names of nodes.
    pub names: &'a NameMap,
    /// Name the node on each line, not above its ports.
    pub line_mode: bool,
    /// Add the head-of-queue lifetime and the stall count.
    pub additional: bool,
    /// Show only ports without a link.
    pub down_only: bool,
    /// Leave out the ports without a link that had none in this fabric either.
    pub down_before: Option<&'a Fabric>,
}

impl Screen<'_> {
    /// Prints a node and its ports, with `mark` before each line.
    pub fn write_node(&self, out: &mut impl Write, node: Node<'_>, mark: &str) -> io::Result<()> {
        let mut ports = self.ports(node).peekable();
        // As in rdma-core, a node keeps its heading when `down_before` hides all its ports.
        if ports.peek().is_some() {
            self.write_heading(out, node, mark)?;
        }
        ports.filter(|&port| self.shows(port)).try_for_each(|port| self.write_port(out, port, mark))
    }

    /// Prints the lines of the `wanted` nodes that differ.
    pub fn write_diff<'f>(
        &self,
        out: &mut impl Write,
        comparison: &Comparison<'f>,
        wanted: impl Fn(Node<'f>) -> bool,
    ) -> io::Result<()> {
        let mut nodes = comparison.nodes().filter(|pair| pair.iter().flatten().any(|&n| wanted(n)));
        nodes.try_for_each(|pair| match pair {
            [Some(old), Some(new)] => self.write_changed_node(out, comparison, old, new),
            [Some(old), None] => self.write_node(
                out,
                old,
                comparison::mark(comparison.is_node_unknown(old), Side::Old),
            ),
            [None, Some(new)] => self.write_node(
                out,
                new,
                comparison::mark(comparison.is_node_unknown(new), Side::New),
            ),
            [None, None] => Ok(()),
        })
    }

    /// Prints the ports of the `wanted` nodes.
    pub fn write_json<'f>(
        &self,
        out: &mut impl Write,
        fabric: &'f Fabric,
        wanted: impl Fn(Node<'f>) -> bool,
    ) -> io::Result<()> {
        let ports = fabric.nodes().filter(|&node| wanted(node)).flat_map(|node| self.ports(node));
        let ports = ports.filter(|&port| self.shows(port)).map(|port| LinkReport {
            port: PortReport::new(port, self.names),
            peer: port.peer().map(|peer| PortReport::new(peer, self.names)),
            unexplored: port.is_unexplored(),
            could_be: Hints::of(port),
            hoq_life: settings(port).map(|(life, _)| life),
            vl_stall_count: settings(port).map(|(_, count)| count),
        });
        let report = Report { ports: ports.collect(), problems: report::problems(fabric) };
        crate::app::write_json(out, &report)
    }

    fn ports<'f>(&self, node: Node<'f>) -> impl Iterator<Item = Port<'f>> {
        node.ports().filter(|&port| is_found(port) && (!self.down_only || is_empty(port)))
    }

    fn shows(&self, port: Port<'_>) -> bool {
        let was_empty = || self.down_before.and_then(|f| f.port(port.key())).is_some_and(is_empty);
        is_found(port) && !(is_empty(port) && was_empty())
    }

    fn write_changed_node<'f>(
        &self,
        out: &mut impl Write,
        comparison: &Comparison<'f>,
        old: Node<'f>,
        new: Node<'f>,
    ) -> io::Result<()> {
        let resized = Comparison::resized(old, new);
        let pairs = old.ports().zip(new.ports());
        let changed: Vec<_> = pairs.filter(|&(a, b)| comparison.ports_differ(a, b)).collect();
        if comparison.nodes_differ(old, new) {
            self.write_heading(out, old, "< ")?;
            self.write_heading(out, new, "> ")?;
        } else if resized.is_some() || !changed.is_empty() {
            self.write_heading(out, old, "")?;
        }
        if let Some((was, is)) = resized {
            return writeln!(out, "< numports = {was}\n> numports = {is}");
        }
        let lines = changed.into_iter().flat_map(|(old, new)| [(old, Side::Old), (new, Side::New)]);
        lines.filter(|&(port, _)| self.shows(port)).try_for_each(|(port, side)| {
            self.write_port(out, port, comparison::mark(comparison.is_link_unknown(port), side))
        })
    }

    fn write_heading(&self, out: &mut impl Write, node: Node<'_>, mark: &str) -> io::Result<()> {
        let name = self.names.name(node);
        match node.port(0) {
            _ if self.line_mode => Ok(()),
            Some(port) => writeln!(out, "{mark}Switch: {} {name}:", guid(port)),
            None => writeln!(out, "{mark}{}: {name}:", node.node_type()),
        }
    }

    fn write_port(&self, out: &mut impl Write, port: Port<'_>, mark: &str) -> io::Result<()> {
        if self.line_mode {
            write!(out, "{mark}{} \"{:>30}\" ", guid(port), self.names.name(port.node()))?;
        } else if port.node().is_switch() {
            write!(out, "{mark}      ")?;
        } else {
            write!(out, "{mark}      {} ", guid(port))?;
        }
        write!(out, "{:6} {:4}[  ] =={}", fact(port.reported_lid()), port.number(), Status(port))?;
        if let Some((life, stall_count)) = settings(port).filter(|_| self.additional) {
            write!(out, " (HOQ:{life} VL_Stall:{stall_count})")?;
        }
        write!(out, "==>  ")?;
        match port.peer() {
            Some(peer) => {
                if self.line_mode {
                    write!(out, "{} ", guid(peer))?;
                }
                writeln!(out, "{}", Peer { port: peer, name: self.names.name(peer.node()) })
            }
            None if port.is_unexplored() => writeln!(out, "    \"Port not available\""),
            None => writeln!(out, "{NO_PEER}"),
        }
    }
}

/// An adapter's port that is not cabled to this subnet is never found, nor are the other ports of
/// a switch that a file only links to.
fn is_found(port: Port<'_>) -> bool {
    let node = port.node();
    node.is_switch() && !node.is_undefined() || port.peer().is_some() || port.state().is_some()
}

/// Whether the port is down or, in topology text, which has no states, has no link.
fn is_empty(port: Port<'_>) -> bool {
    port.is_down() || port.peer().is_none() && !port.is_unexplored()
}

/// The head-of-queue lifetime and the stall count, which mean nothing on a port that is down.
fn settings(port: Port<'_>) -> Option<(u8, u8)> {
    let info = port.port_info().filter(|_| !port.is_down())?;
    Some((info.hoq_life(), info.vl_stall_count()))
}

fn guid(port: Port<'_>) -> Or<Guid> {
    fact(port.guid())
}

#[derive(Serialize)]
struct Report<'a> {
    ports: Vec<LinkReport<'a>>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct LinkReport<'a> {
    #[serde(flatten)]
    port: PortReport<'a>,
    peer: Option<PortReport<'a>>,
    unexplored: bool,
    could_be: Hints,
    hoq_life: Option<u8>,
    vl_stall_count: Option<u8>,
}
