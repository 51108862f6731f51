//! OpenSM's `subnet.lst`, with one line for each end of each link.

use foldhash::HashMap;
use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType, PortState};

use super::maybe::Maybe;
use super::roster::{self, Mention, Roster};
use super::scan::{self, Scanner};
use super::{FormatError, text};
use crate::fabric::{NodeId, NodeMut, PortMut};
use crate::{Fabric, FabricBuilder, PortKey};

/// Whether `text` is a line of the list, whole or damaged.
pub(super) fn is_row(text: &str) -> bool {
    let has =
        |key: &[u8]| text.as_bytes().windows(key.len()).any(|it| it.eq_ignore_ascii_case(key));
    !text.starts_with('#')
        && (has(b"NodeGUID:") && has(b"PN:") || text.starts_with('{') && has(b"Ports:"))
}

pub(super) fn parse(text: &str) -> Result<Fabric, FormatError> {
    let rows = || text::lines(text).filter(|(_, line)| is_row(line));
    let mut roster = Roster::default();
    for (number, line) in rows() {
        let note = |row: Row<'_>| row.ends.iter().try_for_each(|end| roster.note(end.node));
        Row::parse(line).and_then(note).map_err(|error| error.at_line(number))?;
    }
    let mut builder = roster.into_builder()?;
    let mut listed = Listed::default();
    for (number, line) in rows() {
        let mut row = Row::parse(line)?;
        // `SPD=100` that was cut by one byte is another speed. The link's other line tells it.
        let is_unfinished =
            line.as_bytes().as_ptr_range().end == text.as_bytes().as_ptr_range().end;
        if listed.note(&row, number) && is_unfinished {
            row.speed = None;
        }
        row.add_to(&mut builder).map_err(|error| error.at_line(number))?;
    }
    listed.check_whole()?;
    Ok(builder.build())
}

/// Finds out whether the list was cut short. OpenSM lists each link from both ends, and other
/// programs list each one once.
#[derive(Default)]
struct Listed {
    /// The first end of each row, with its far end and its line.
    rows: HashMap<PortKey, (PortKey, usize)>,
    lists_both_ends: bool,
}

impl Listed {
    /// Gives whether the link was listed from its other end before.
    fn note(&mut self, row: &Row<'_>, line: usize) -> bool {
        let [near, far] = &row.ends;
        let is_second = self.rows.contains_key(&far.key());
        // Only OpenSM gives the device ids of the two ends in fields of different widths. That
        // tells its list from the first line on.
        self.lists_both_ends |= is_second || near.device_id_digits != far.device_id_digits;
        self.rows.insert(near.key(), (far.key(), line));
        is_second
    }

    fn check_whole(&self) -> Result<(), FormatError> {
        let lone = self.rows.values().filter(|(far, _)| !self.rows.contains_key(far));
        match lone.min_by_key(|(_, line)| line) {
            Some(&(far, line)) if self.lists_both_ends => {
                let cause =
                    format!("the list is cut short: this link's other end, {far}, has no line");
                Err(FormatError::invalid(cause).at_line(line))
            }
            _ => Ok(()),
        }
    }
}

struct Row<'a> {
    ends: [End<'a>; 2],
    width: Option<LinkWidth>,
    speed: Option<LinkSpeed>,
    /// That of the first end.
    state: Option<PortState>,
}

impl<'a> Row<'a> {
    fn parse(text: &'a str) -> Result<Self, FormatError> {
        let mut line = Scanner(text);
        let ends = [End::parse(&mut line)?, End::parse(&mut line)?];
        let width = scan::width(field(&mut line, "PHY=")?)?;
        let state = field(&mut line, "LOG=")?;
        let state = STATES.iter().find(|(word, _)| word.eq_ignore_ascii_case(state));
        // The earliest versions knew one speed only, and do not give it.
        let speed = line.eat("SPD=").then(|| scan::lane_speed(line.word())).flatten();
        Ok(Self { ends, width, speed, state: state.map(|&(_, state)| state) })
    }

    fn add_to(&self, builder: &mut FabricBuilder) -> Result<(), FormatError> {
        let [near, far] = &self.ends;
        let (near, far) = (near.add_to(builder)?, far.add_to(builder)?);
        builder.link(near, far)?;
        builder
            .port_mut(near.0, near.1)?
            .maybe(self.width, PortMut::width)
            .maybe(self.speed, PortMut::speed)
            .maybe(self.state, PortMut::state);
        Ok(())
    }
}

const STATES: [(&str, PortState); 4] = [
    ("DWN", PortState::DOWN),
    ("INI", PortState::INIT),
    ("ARM", PortState::ARMED),
    ("ACT", PortState::ACTIVE),
];

struct End<'a> {
    node: Mention,
    system_image: Guid,
    port_guid: Guid,
    vendor_id: u32,
    device_id: u16,
    device_id_digits: usize,
    description: &'a str,
    lid: Lid,
    number: u8,
}

impl<'a> End<'a> {
    fn parse(line: &mut Scanner<'a>) -> Result<Self, FormatError> {
        expect(line, "{")?;
        // `-SM` may follow the type.
        let types = [("SW", NodeType::SWITCH), ("CA", NodeType::CA), ("RT", NodeType::ROUTER)];
        let known = types.into_iter().find(|(word, _)| line.eat(word));
        let node_type = known.map_or(NodeType::new(0), |(_, it)| it);
        line.eat("**");
        line.eat("-SM");
        let port_count = scan::hex(field(line, "Ports:")?, "a port count in hex")?;
        let system_image = scan::guid(field(line, "SystemGUID:")?)?;
        let guid = scan::guid(field(line, "NodeGUID:")?)?;
        let port_guid = scan::guid(field(line, "PortGUID:")?)?;
        let vendor_id = scan::hex(field(line, "VenID:")?, "a vendor id in hex")?;
        // OpenSM prints the far end's 16 bits as the upper half of 32.
        let digits = field(line, "DevID:")?;
        let device_id: u32 = scan::hex(digits, "a device id in hex")?;
        let device_id = u16::try_from(device_id).unwrap_or((device_id >> 16) as u16);
        field(line, "Rev:")?;
        let description = description(line)?;
        let lid = Lid::new(scan::hex(field(line, "LID:")?, "a LID in hex")?);
        let number = scan::hex(field(line, "PN:")?, "a port number in hex")?;
        expect(line, "}")?;
        let node = Mention { guid, node_type, port_count, defines: true };
        Ok(Self {
            node,
            system_image,
            port_guid,
            vendor_id,
            device_id,
            device_id_digits: digits.len(),
            description,
            lid,
            number,
        })
    }

    fn key(&self) -> PortKey {
        PortKey::new(self.node.guid, self.number)
    }

    fn add_to(&self, builder: &mut FabricBuilder) -> Result<(NodeId, u8), FormatError> {
        let node = roster::find(builder, self.node.guid)?;
        roster::describe(builder, node, self.description);
        builder
            .node_mut(node)
            .system_image_guid(self.system_image)
            .maybe(Some(self.vendor_id).filter(|&id| id != 0), NodeMut::vendor_id)
            .maybe(Some(self.device_id).filter(|&id| id != 0), NodeMut::device_id);
        builder.port_mut(node, self.number)?.guid(self.port_guid).lid(self.lid);
        Ok((node, self.number))
    }
}

fn expect(line: &mut Scanner<'_>, start: &str) -> Result<(), FormatError> {
    if line.eat(start) { Ok(()) } else { Err(FormatError::expected(&format!("`{start}`"), line.0)) }
}

fn field<'a>(line: &mut Scanner<'a>, key: &str) -> Result<&'a str, FormatError> {
    expect(line, key)?;
    Ok(line.take_while(|c| !c.is_whitespace() && c != '{' && c != '}'))
}

/// It stands in braces and may hold some, so it ends where the LID follows.
fn description<'a>(line: &mut Scanner<'a>) -> Result<&'a str, FormatError> {
    expect(line, "{")?;
    let text = line.0;
    let end = text.match_indices('}').find(|(at, _)| Scanner(&text[at + 1..]).eat("LID:"));
    let (end, _) =
        end.ok_or_else(|| FormatError::expected("a description, `}` and `LID:`", text))?;
    line.0 = &text[end + 1..];
    Ok(&text[..end])
}
