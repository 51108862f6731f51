//! The listing that `ibnetdiscover -p` prints, with one line for each port.
//!
//! It names ports and not nodes. So a node takes its port's GUID, each port of an adapter becomes
//! a node of its own, and a node has as many ports as the highest that is listed. What its
//! discovery could not see follows in comments, as in [topology text](super::topology).
//!
//! ```
//! use ibnetdisc::format::ports;
//!
//! let fabric = ports::parse(
//!     "CA  1  1 0x0002c90300100011 4x HDR - SW  2  3 0x0002c90300a00010 ( 'node-1' - 'leaf' )
//!      SW  2  3 0x0002c90300a00010 4x HDR - CA  1  1 0x0002c90300100011 ( 'leaf' - 'node-1' )",
//! )?;
//! assert_eq!((fabric.nodes().count(), fabric.links().count()), (2, 1));
//! # Ok::<(), ibnetdisc::format::FormatError>(())
//! ```

use std::io::{self, Write};

use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType};

use super::maybe::Maybe;
use super::roster::{self, Mention, Roster, describe};
use super::scan::{self, Scanner};
use super::{FormatError, NameMap, Or, remarks, text};
use crate::fabric::{NodeId, PortMut};
use crate::{Fabric, FabricBuilder, Port, Problem};

const TYPES: [(&str, NodeType); 4] = [
    ("SW", NodeType::SWITCH),
    ("CA", NodeType::CA),
    ("RT", NodeType::ROUTER),
    ("??", NodeType::new(0)),
];
const BETWEEN_NAMES: &str = "' - '";

/// Writes the listing, with names from `names`. `out` should be buffered.
pub fn write(fabric: &Fabric, names: &NameMap, mut out: impl Write) -> io::Result<()> {
    let nodes = fabric.nodes().rev().filter(|node| !node.is_undefined());
    for port in nodes.flat_map(|node| node.ports().rev()) {
        if port.peer().is_none() && port.state().is_none() && !port.node().is_switch() {
            continue;
        }
        // The format shows what a down port has left in its PortInfo.
        let stale_width = port.port_info().map(|info| info.link_width_active());
        let width = port.width().or(stale_width.filter(|width| width.lanes().is_some()));
        let speed = port.speed().or_else(|| port.speeds()?.active());
        write_end(port, &mut out)?;
        write!(out, " {} {}", Or(width, "??"), Or(speed, "???"))?;
        let name = names.name(port.node());
        if let Some(peer) = port.peer() {
            write!(out, " - ")?;
            write_end(peer, &mut out)?;
            writeln!(out, " ( '{name}{BETWEEN_NAMES}{}' )", names.name(peer.node()))?;
        } else {
            writeln!(out, "{:36}'{name}'", "")?;
        }
    }
    for problem in remarks::worth_keeping(fabric) {
        remarks::write(&by_port_guid(fabric, problem), &mut out)?;
    }
    Ok(())
}

/// The same problem, at the node that a reader makes of its port.
fn by_port_guid(fabric: &Fabric, problem: &Problem) -> Problem {
    let mut problem = problem.clone();
    if let Some(node) = problem.node().and_then(|guid| fabric.node(guid)) {
        let named = problem.port().and_then(|key| node.port(key.number()));
        let guid = named.and_then(Port::guid).or_else(|| node.end_ports().find_map(Port::guid));
        problem.replace_node(node.guid(), guid.unwrap_or(node.guid()));
    }
    problem
}

fn write_end(port: Port<'_>, out: &mut impl Write) -> io::Result<()> {
    let node = port.node();
    let word = TYPES.iter().find(|(_, it)| *it == node.node_type()).map_or("??", |(word, _)| word);
    let (lid, guid) = (Or(port.reported_lid(), "0"), port.guid().unwrap_or(node.guid()));
    write!(out, "{word} {lid:>5} {:2} {guid}", port.number())
}

/// Reads a listing. Lines that are plainly no part of it are passed over.
pub fn parse(text: &str) -> Result<Fabric, FormatError> {
    let rows = || {
        let lines = text::lines(text).filter(|(_, line)| is_row(line));
        lines.map(|(line, text)| {
            Row::parse(text).map(|row| (line, row)).map_err(|error| error.at_line(line))
        })
    };
    let mut roster = Roster::default();
    for row in rows() {
        let (line, row) = row?;
        let mut mentions =
            [row.near.mention(true)].into_iter().chain(row.far.map(|far| far.mention(false)));
        mentions
            .try_for_each(|node| roster.note_port(node))
            .map_err(|error| error.at_line(line))?;
    }
    let mut builder = roster.into_builder()?;
    for row in rows() {
        let (line, row) = row?;
        row.add_to(&mut builder).map_err(|error| error.at_line(line))?;
    }
    let mut problems = Vec::new();
    for (line, text) in text::lines(text) {
        problems.extend(remarks::parse(text).map_err(|error| error.at_line(line))?);
    }
    remarks::add_to(&mut builder, problems);
    Ok(builder.build())
}

/// Whether `text` is a line of a listing, whole or damaged.
pub(super) fn is_row(text: &str) -> bool {
    let mut line = Scanner(text);
    let starts_well = node_type(line.word()).is_some()
        && line.rest().starts_with(|c: char| c.is_ascii_digit() || c == '-');
    starts_well || (text.ends_with("' )") && text.contains(" 0x") && !text.starts_with('#'))
}

fn node_type(word: &str) -> Option<NodeType> {
    TYPES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, it)| it)
}

#[derive(Clone, Copy)]
struct End {
    node_type: NodeType,
    lid: Lid,
    number: u8,
    guid: Guid,
}

impl End {
    fn mention(self, defines: bool) -> Mention {
        Mention { guid: self.guid, node_type: self.node_type, port_count: self.number, defines }
    }

    fn parse(line: &mut Scanner<'_>) -> Result<Self, FormatError> {
        let word = line.word();
        Ok(Self {
            node_type: node_type(word)
                .ok_or_else(|| FormatError::expected("SW, CA or RT", word))?,
            lid: scan::lid(line.word())?,
            number: scan::port_number(line.word())?,
            guid: scan::guid(line.word())?,
        })
    }
}

struct Row<'a> {
    near: End,
    far: Option<End>,
    width: Option<LinkWidth>,
    speed: Option<LinkSpeed>,
    /// From the first quote to the last: one description, or two.
    names: &'a str,
}

impl<'a> Row<'a> {
    fn parse(text: &'a str) -> Result<Self, FormatError> {
        let mut line = Scanner(text);
        let near = End::parse(&mut line)?;
        let (width, speed) = (scan::width(line.word())?, scan::speed(line.word())?);
        let far = line.eat("-").then(|| End::parse(&mut line)).transpose()?;
        let unwrap =
            |text: &'a str, open, close| text.trim().strip_prefix(open)?.strip_suffix(close);
        let quoted = if far.is_some() { unwrap(line.0, '(', ')') } else { Some(line.0) };
        let names = quoted.and_then(|text| unwrap(text, '\'', '\''));
        let names = names.ok_or_else(|| FormatError::expected("descriptions in quotes", line.0))?;
        Ok(Self { near, far, width, speed, names })
    }

    fn add_to(&self, builder: &mut FabricBuilder) -> Result<(), FormatError> {
        for end in self.far.into_iter().chain([self.near]) {
            let node = roster::find(builder, end.guid)?;
            builder.port_mut(node, end.number)?.guid(end.guid).lid(end.lid);
        }
        let near = roster::find(builder, self.near.guid)?;
        // Without a peer, the width and speed mean nothing.
        let Some(far) = self.far else {
            describe(builder, near, self.names);
            return Ok(());
        };
        let peer = roster::find(builder, far.guid)?;
        builder.link((near, self.near.number), (peer, far.number))?;
        let port = builder.port_mut(near, self.near.number)?;
        port.maybe(self.width, PortMut::width).maybe(self.speed, PortMut::speed);
        if let Some((near_name, far_name)) = self.split_names(builder, near, peer) {
            describe(builder, near, near_name);
            describe(builder, peer, far_name);
        }
        Ok(())
    }

    /// A description may hold the separator. Then only a description known already can tell.
    fn split_names(
        &self,
        builder: &FabricBuilder,
        near: NodeId,
        far: NodeId,
    ) -> Option<(&'a str, &'a str)> {
        let first = self.names.split_once(BETWEEN_NAMES)?;
        if Some(first) == self.names.rsplit_once(BETWEEN_NAMES) {
            return Some(first);
        }
        let known = |node| str::from_utf8(builder.node(node).description()?.as_bytes()).ok();
        let after = |name| Some(("", self.names.strip_prefix(name)?.strip_prefix(BETWEEN_NAMES)?));
        let before = |name| Some((self.names.strip_suffix(name)?.strip_suffix(BETWEEN_NAMES)?, ""));
        known(near).and_then(after).or_else(|| known(far).and_then(before))
    }
}
