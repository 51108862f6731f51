//! ibdiagnet2's `.net_dump`: a block for each switch, with a row for each of its ports.
//!
//! As in a [port listing](super::ports), a node takes its port's GUID. A row names the far port by
//! its label on the front panel, so only the far switch's own block tells that port's number.

use foldhash::HashMap;
use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType, PhysState, PortState};

use super::maybe::Maybe;
use super::roster::{self, Mention, Roster};
use super::{FormatError, scan, text};
use crate::fabric::PortMut;
use crate::{Fabric, FabricBuilder, PortKey};

/// An adapter has up to two ports, or one port of up to four planes.
const MAX_ADAPTER_PORTS: u8 = 4;

const STATES: [(&str, PortState); 4] = [
    ("DOWN", PortState::DOWN),
    ("INI", PortState::INIT),
    ("ARM", PortState::ARMED),
    ("ACT", PortState::ACTIVE),
];
const PHYS_STATES: [(&str, PhysState); 4] = [
    ("LINK UP", PhysState::LINK_UP),
    ("POLL", PhysState::POLLING),
    ("DISABLE", PhysState::DISABLED),
    ("SLEEP", PhysState::SLEEP),
];

/// Whether this is the line that names the columns of a block.
pub(super) fn is_header(line: &str) -> bool {
    line.starts_with('#') && line.split(':').any(|name| name.trim().eq_ignore_ascii_case("IB#"))
}

pub(super) fn parse(text: &str) -> Result<Fabric, FormatError> {
    // A web page or a mail keeps the padding as no-break spaces.
    let text = text.replace('\u{a0}', " ");
    let dump = Dump::read(&text)?;
    let mut ends = Vec::new();
    for row in &dump.rows {
        let Some((peer, label)) = row.peer else {
            ends.push(None);
            continue;
        };
        let lost = || {
            let guid = peer.guid;
            let cause =
                format!("the file is cut short: port {label:.20} of switch {guid} has no row");
            FormatError::invalid(cause).at_line(row.line)
        };
        ends.push(Some(dump.far_end(peer, label).ok_or_else(lost)?));
    }

    let mut roster = Roster::default();
    for switch in &dump.switches {
        roster.note(mention(PortKey::new(switch.guid, 0), NodeType::SWITCH))?;
    }
    for (row, end) in dump.rows.iter().zip(&ends) {
        let mut mentions = [Some(mention(row.port, NodeType::SWITCH)), *end].into_iter();
        let noted = mentions.try_for_each(|node| node.map_or(Ok(()), |node| roster.note(node)));
        noted.map_err(|error| error.at_line(row.line))?;
    }

    let mut builder = roster.into_builder()?;
    for switch in &dump.switches {
        switch.describe(&mut builder, 0)?;
    }
    for (row, end) in dump.rows.iter().zip(ends) {
        row.add_to(&mut builder, end).map_err(|error| error.at_line(row.line))?;
    }
    Ok(builder.build())
}

fn mention(port: PortKey, node_type: NodeType) -> Mention {
    Mention { guid: port.node(), node_type, port_count: port.number(), defines: true }
}

#[derive(Default)]
struct Dump<'a> {
    switches: Vec<Device<'a>>,
    rows: Vec<Row<'a>>,
    /// For each switch that has a block, the number of the port behind each label.
    labels: HashMap<Guid, HashMap<&'a str, u8>>,
    /// How many links of more than one lane lead to each peer.
    wide_links: HashMap<Guid, usize>,
}

#[derive(Clone, Copy)]
struct Device<'a> {
    guid: Guid,
    lid: Option<Lid>,
    description: &'a str,
}

struct Row<'a> {
    line: usize,
    port: PortKey,
    label: &'a str,
    state: PortState,
    phys_state: Option<PhysState>,
    width: Option<LinkWidth>,
    speed: Option<LinkSpeed>,
    /// With the label of its port.
    peer: Option<(Device<'a>, &'a str)>,
}

impl<'a> Dump<'a> {
    fn read(text: &'a str) -> Result<Self, FormatError> {
        let (mut dump, mut columns) = (Self::default(), Vec::new());
        for (number, line) in text::lines(text) {
            let taken = if is_header(line) {
                columns = Vec::from_iter(line.split(':').map(str::trim));
                Ok(())
            } else if line.starts_with('"') {
                dump.take_switch(line)
            } else if line.starts_with('#') || dump.switches.is_empty() {
                Ok(())
            } else {
                dump.take_row(number, line, &columns)
            };
            let checked =
                taken.and_then(|()| FormatError::check_size(dump.labels.len(), dump.rows.len()));
            checked.map_err(|error| error.at_line(number))?;
        }
        if let Some(last) = dump.switches.last()
            && dump.labels[&last.guid].is_empty()
        {
            let cause = format!("the file is cut short: switch {} has no ports", last.guid);
            return Err(FormatError::invalid(cause));
        }
        Ok(dump)
    }

    /// Reads a line such as `"leaf-1", Mellanox, 0x0002c90300a00010, LID 7`.
    fn take_switch(&mut self, line: &'a str) -> Result<(), FormatError> {
        let expected = || FormatError::expected("a switch's name, vendor, GUID and LID", line);
        let (description, rest) = line[1..].rsplit_once('"').ok_or_else(expected)?;
        let mut fields = rest.rsplit(',');
        let (lid, guid) = fields.next().zip(fields.next()).ok_or_else(expected)?;
        let mut lid = scan::Scanner(lid);
        if !lid.eat("LID") {
            return Err(expected());
        }
        let guid = scan::guid(guid)?;
        if self.labels.insert(guid, HashMap::default()).is_some() {
            return Err(FormatError::invalid(format_args!(
                "{guid} is listed again: keep only one dump"
            )));
        }
        self.switches.push(Device { guid, lid: Some(scan::lid(lid.rest())?), description });
        Ok(())
    }

    fn take_row(
        &mut self,
        number: usize,
        line: &'a str,
        columns: &[&str],
    ) -> Result<(), FormatError> {
        let Some(switch) = self.switches.last() else { return Ok(()) };
        let row = Row::parse(number, switch.guid, line, columns)?;
        let labels = self.labels.entry(switch.guid).or_default();
        if labels.insert(row.label, row.port.number()).is_some() {
            return Err(FormatError::invalid(format_args!(
                "port {:.20} is listed again",
                row.label
            )));
        }
        if let Some((peer, _)) = row.peer.filter(|_| row.width != Some(LinkWidth::X1)) {
            *self.wide_links.entry(peer.guid).or_default() += 1;
        }
        self.rows.push(row);
        Ok(())
    }

    /// The port that a row leads to, unless that is a switch's and has no row of its own.
    fn far_end(&self, peer: Device<'_>, label: &str) -> Option<Mention> {
        if let Some(labels) = self.labels.get(&peer.guid) {
            return Some(mention(PortKey::new(peer.guid, *labels.get(label)?), NodeType::SWITCH));
        }
        // Only switches have blocks, so this is an adapter, unless the file lost its block.
        let port = PortKey::new(peer.guid, label.parse().ok()?);
        let name = peer.description.to_ascii_lowercase();
        let is_switch = port.number() > MAX_ADAPTER_PORTS
            || self.wide_links.get(&peer.guid).is_some_and(|&links| links > 1)
            || (["mf0;", "quantum", "switchx", "switchib"].iter().any(|it| name.starts_with(it))
                && !name.contains("aggregation"));
        (!is_switch).then(|| mention(port, NodeType::CA))
    }
}

impl Device<'_> {
    fn describe(&self, builder: &mut FabricBuilder, port: u8) -> Result<(), FormatError> {
        let node = roster::find(builder, self.guid)?;
        roster::describe(builder, node, self.description);
        builder.port_mut(node, port)?.guid(self.guid).maybe(self.lid, PortMut::lid);
        Ok(())
    }
}

impl<'a> Row<'a> {
    fn parse(
        number: usize,
        switch: Guid,
        line: &'a str,
        columns: &[&str],
    ) -> Result<Self, FormatError> {
        // The description comes last, and may hold colons.
        let cells = Vec::from_iter(line.splitn(columns.len(), ':').map(str::trim));
        if cells.len() < columns.len().max(1) {
            return Err(FormatError::expected("a cell for each column of the header", line));
        }
        let cell = |name: &str| {
            let position = columns.iter().position(|column| column.eq_ignore_ascii_case(name));
            let missing =
                || FormatError::invalid(format_args!("the header has no column `{name}`"));
            position.map(|position| cells[position]).ok_or_else(missing)
        };

        let state = cell("Sta")?;
        let state =
            by_start(&STATES, state).ok_or_else(|| FormatError::expected("a state", state))?;
        let mut peer = None;
        if let Some(guid) = known(cell("Neighbor Guid")?) {
            let quoted = cell("Neighbor Description")?;
            let description = quoted.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
            let description =
                description.ok_or_else(|| FormatError::expected("a quoted name", quoted))?;
            let lid = known(cell("NLID")?).map(scan::lid).transpose()?;
            peer = Some((Device { guid: scan::guid(guid)?, lid, description }, cell("N#")?));
        }
        Ok(Self {
            line: number,
            port: PortKey::new(switch, scan::port_number(cell("IB#")?)?),
            label: cell("#")?,
            state,
            phys_state: by_start(&PHYS_STATES, cell("PhysSta")?),
            width: scan::width(cell("LWA")?).ok().flatten(),
            speed: scan::lane_speed(cell("LSA")?),
            peer,
        })
    }

    fn add_to(&self, builder: &mut FabricBuilder, far: Option<Mention>) -> Result<(), FormatError> {
        let near = (roster::find(builder, self.port.node())?, self.port.number());
        builder
            .port_mut(near.0, near.1)?
            .state(self.state)
            .maybe(self.phys_state, PortMut::phys_state)
            .maybe(self.width, PortMut::width)
            .maybe(self.speed, PortMut::speed);
        if let Some(((peer, _), far)) = self.peer.zip(far) {
            peer.describe(builder, far.port_count)?;
            builder.link(near, (roster::find(builder, far.guid)?, far.port_count))?;
        } else if self.state != PortState::DOWN && self.port.number() != 0 {
            // A link is up, and ibdiagnet2 got no answer from behind it.
            builder.add_problem(super::unanswered(self.port));
        }
        Ok(())
    }
}

fn known(cell: &str) -> Option<&str> {
    Some(cell).filter(|cell| !cell.is_empty() && !cell.eq_ignore_ascii_case("N/A"))
}

fn by_start<T: Copy>(words: &[(&str, T)], cell: &str) -> Option<T> {
    words.iter().find(|(word, _)| scan::Scanner(cell).eat(word)).map(|&(_, value)| value)
}
