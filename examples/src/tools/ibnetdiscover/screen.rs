//! The screens of `ibnetdiscover` that are no file format.

use std::collections::HashSet;
use std::io::{self, Write};

use ibnetdisc::diff::{Comparison, Side};
use ibnetdisc::format::NameMap;
use ibnetdisc::format::topology::Writer;
use ibnetdisc::types::NodeType;
use ibnetdisc::{Fabric, Node, Port};

use crate::show::comparison::{self, Check};
use crate::show::link::fact;

/// Prints the comment above a topology. With `mads`, it also tells how far discovery went.
pub fn write_banner(out: &mut impl Write, fabric: &Fabric, mads: Option<u64>) -> io::Result<()> {
    let now = jiff::Zoned::now().strftime("%a %b %e %H:%M:%S %Y");
    writeln!(out, "#\n# Topology file: generated on {now}\n#")?;
    mads.map_or(Ok(()), |mads| {
        let hops = fabric.nodes().filter_map(Node::route).map(|route| route.hops()).max();
        writeln!(out, "# Reported max hops discovered: {}", fact(hops))?;
        writeln!(out, "# Total MADs used: {mads}")
    })
}

/// Prints the origin and then, for each link, the route over it and what that reaches.
pub fn write_routes(out: &mut impl Write, fabric: &Fabric) -> io::Result<()> {
    let start = fabric.origin().and_then(|port| Some((port.node().route()?, port)));
    let steps = fabric.links().filter_map(|link| {
        let [near, far] = link.ends();
        let forwards = near.node().is_switch() || Some(near) == fabric.origin();
        let (exit, entry) = if forwards { (near, far) } else { (far, near) };
        Some((exit.node().route()?.then(exit.number())?, entry))
    });
    let mut seen = HashSet::new();
    for (route, port) in start.into_iter().chain(steps) {
        let node = port.node();
        let news = if seen.insert(node) { "new" } else { "known" };
        let (kind, number) = match node.node_type() {
            NodeType::SWITCH => ("Switch", 0),
            NodeType::ROUTER => ("Router", port.number()),
            _ => ("Channel Adapter", port.number()),
        };
        let last = port.lid().and_then(|lid| lid.range(port.lmc().unwrap_or(0)).last());
        write!(out, "DR path slid 0; dlid 0; {route} -> {news} {kind} {{{:016x}}}", node.guid())?;
        write!(out, " portnum {number} lid {}-{}", fact(port.lid()), fact(last))?;
        writeln!(out, " \"{}\"", node.description().unwrap_or_default())?;
    }
    Ok(())
}

/// Prints the line of a node in the lists of `-l`, `-H`, `-S` and `-R`.
pub fn write_entry(out: &mut impl Write, node: Node<'_>, names: &NameMap) -> io::Result<()> {
    let kind = match node.node_type() {
        NodeType::SWITCH => "Switch",
        NodeType::ROUTER => "Router",
        _ => "Ca",
    };
    // The format has no way to say unknown, and no device has the id 0.
    let (device, vendor) = (node.device_id().unwrap_or(0), node.vendor_id().unwrap_or(0));
    write!(out, "{kind}\t : {} ports {}", node.guid(), node.port_count())?;
    writeln!(out, " devid {device:#x} vendid {vendor:#x} \"{}\"", names.name(node))
}

/// Prints the lines of topology text that differ: switches first, then adapters, then routers.
pub fn write_diff(
    out: &mut impl Write,
    writer: Writer<'_>,
    comparison: &Comparison<'_>,
    checks: &[Check],
) -> io::Result<()> {
    let mut diff = Diff { out, writer, comparison };
    for kind in
        [Check::Sw, Check::Ca, Check::Router].into_iter().filter(|kind| checks.contains(kind))
    {
        let wanted = |node: Node<'_>| Check::of(node.node_type()) == kind;
        for pair in comparison.nodes() {
            match pair {
                [Some(old), Some(new)] if wanted(old) => diff.changed_node(old, new)?,
                [Some(old), None] if wanted(old) => diff.whole_node(old, Side::Old)?,
                [None, Some(new)] if wanted(new) => diff.whole_node(new, Side::New)?,
                _ => {}
            }
        }
    }
    Ok(())
}

struct Diff<'a, W> {
    out: W,
    writer: Writer<'a>,
    comparison: &'a Comparison<'a>,
}

impl<'a, W: Write> Diff<'a, W> {
    fn whole_node(&mut self, node: Node<'a>, side: Side) -> io::Result<()> {
        let mark = comparison::mark(self.comparison.is_node_unknown(node), side);
        self.heading(node, mark, mark)?;
        node.ports().try_for_each(|port| self.port(port, side))
    }

    fn changed_node(&mut self, old: Node<'a>, new: Node<'a>) -> io::Result<()> {
        let comparison = self.comparison;
        let changed: Vec<_> = (old.ports().zip(new.ports()))
            .filter(|&(old, new)| old.peer().or(new.peer()).is_some())
            .filter(|&(a, b)| comparison.ports_differ(a, b) || comparison.lids_differ(a, b))
            .collect();
        let resized = Comparison::resized(old, new);
        if comparison.nodes_differ(old, new) {
            self.heading(old, "", "< ")?;
            writeln!(self.out, "> {}", self.writer.node_line(new))?;
        } else if resized.is_some() || !changed.is_empty() {
            self.heading(old, "", "")?;
        }
        if let Some((was, is)) = resized {
            return writeln!(self.out, "< numports = {was}\n> numports = {is}");
        }
        changed.into_iter().try_for_each(|(old, new)| {
            self.port(old, Side::Old)?;
            self.port(new, Side::New)
        })
    }

    fn heading(&mut self, node: Node<'a>, id_mark: &str, mark: &str) -> io::Result<()> {
        for line in self.writer.id_lines(node).to_string().lines() {
            write!(self.out, "\n{id_mark}{line}")?;
        }
        writeln!(self.out, "\n{mark}{}", self.writer.node_line(node))
    }

    fn port(&mut self, port: Port<'a>, side: Side) -> io::Result<()> {
        let mark = comparison::mark(self.comparison.is_link_unknown(port), side);
        self.writer.port_line(port).map_or(Ok(()), |line| writeln!(self.out, "{mark}{line}"))
    }
}
