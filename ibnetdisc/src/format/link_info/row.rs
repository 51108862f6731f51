//! The grammar of one line of `iblinkinfo`.

use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType, PhysState, PortState};

use crate::format::FormatError;
use crate::format::scan::{self, Scanner};

/// The line above a node's ports, which `--line` leaves out.
#[derive(Clone, Copy)]
pub(super) struct Heading<'a> {
    node_type: NodeType,
    /// Only a switch has it here.
    guid: Option<Guid>,
    name: &'a str,
}

impl<'a> Heading<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let mut line = Scanner(text.strip_suffix(':')?);
        let types =
            [("Switch", NodeType::SWITCH), ("CA:", NodeType::CA), ("Router:", NodeType::ROUTER)];
        let (_, node_type) = types.into_iter().find(|(word, _)| line.eat(word))?;
        let guid = match node_type {
            NodeType::SWITCH => {
                line.eat(":");
                Some(line.word().parse().ok()?)
            }
            _ => None,
        };
        Some(Self { node_type, guid, name: line.0.trim_start() })
    }
}

/// A port as a line gives it, without a GUID.
#[derive(Clone, Copy)]
pub(super) struct End<'a> {
    pub(super) name: &'a str,
    pub(super) lid: Lid,
    pub(super) number: u8,
}

pub(super) struct Row<'a> {
    pub(super) line: usize,
    pub(super) guid: Guid,
    pub(super) node_type: Option<NodeType>,
    pub(super) near: End<'a>,
    pub(super) far: Option<End<'a>>,
    pub(super) far_guid: Option<Guid>,
    pub(super) link: Link,
}

pub(super) struct Link {
    pub(super) width: Option<LinkWidth>,
    pub(super) speed: Option<LinkSpeed>,
    pub(super) state: Option<PortState>,
    pub(super) phys_state: Option<PhysState>,
}

/// Whether `text` is the line of a port, whole or damaged.
pub(crate) fn is_row(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit()) && text.contains("==(")
}

impl<'a> Row<'a> {
    pub(super) fn parse(
        line: usize,
        text: &'a str,
        heading: Option<Heading<'a>>,
    ) -> Result<Self, FormatError> {
        let arrow = text.match_indices("==(").find(|&(at, _)| text[..at].trim_end().ends_with(']'));
        let parts =
            arrow.and_then(|(at, _)| Some((&text[..at], text[at + 3..].split_once("==>")?)));
        let (left, (link, right)) =
            parts.ok_or_else(|| FormatError::expected("`LID port[ ] ==(link)==> peer`", text))?;

        let mut left = Scanner(left);
        let own_guid = guid(&mut left)?;
        let (name, heading) = match (quoted(left.0), heading) {
            (Some((name, rest)), _) => {
                left.0 = rest;
                (name.trim_start(), None)
            }
            // An adapter's line has a GUID and a switch's has none, which shows a lost heading.
            (None, Some(heading)) if heading.guid.is_some() != own_guid.is_some() => {
                (heading.name, Some(heading))
            }
            (None, _) => return Err(no_heading()),
        };
        let near = End { name, ..address(&mut left)? };

        let mut right = Scanner(right);
        let far_guid = guid(&mut right)?;
        let is_linked = far_guid.is_some() || !right.rest().starts_with(['[', '"']);
        let far = is_linked.then(|| {
            let far = address(&mut right)?;
            let unquoted = || FormatError::expected("the peer's name in quotes", right.0);
            Ok::<_, FormatError>(End { name: quoted(right.0).ok_or_else(unquoted)?.0, ..far })
        });
        Ok(Self {
            line,
            guid: own_guid.or(heading.and_then(|it| it.guid)).ok_or_else(no_heading)?,
            node_type: heading.map(|it| it.node_type),
            near,
            far: far.transpose()?,
            far_guid,
            link: Link::parse(link)?,
        })
    }
}

fn no_heading() -> FormatError {
    FormatError::invalid("this port has no `Switch:`, `CA:` or `Router:` line of its own above it")
}

fn guid(line: &mut Scanner<'_>) -> Result<Option<Guid>, FormatError> {
    let is_next = { *line }.eat("0x");
    is_next.then(|| scan::guid(line.take_while(|c| !c.is_whitespace() && c != '"'))).transpose()
}

/// Takes `LID port[label]`.
fn address(line: &mut Scanner<'_>) -> Result<End<'static>, FormatError> {
    let lid = scan::lid(line.word())?;
    let number = scan::port_number(line.take_while(|c| c != '['))?;
    line.between('[', ']')?;
    Ok(End { name: "", lid, number })
}

/// A name may hold quotes, but nothing after it does.
fn quoted(text: &str) -> Option<(&str, &str)> {
    text.trim_start().strip_prefix('"')?.rsplit_once('"')
}

impl Link {
    /// Reads ` 4X 25.78125 Gbps Active/ LinkUp)`, or ` Down/ Polling)`.
    fn parse(text: &str) -> Result<Self, FormatError> {
        let (rate, phys_state) = text
            .split_once('/')
            .ok_or_else(|| FormatError::expected("`state/physical state`", text))?;
        let words = Vec::from_iter(rate.split_whitespace().take(8));
        let is =
            |at: usize, word: &str| words.get(at).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let unit = (1..words.len()).find(|&at| is(at, "Gbps"));
        let speed = unit.map(|at| if is(at + 1, "(FDR10)") { "FDR10" } else { words[at - 1] });
        Ok(Self {
            width: words.first().and_then(|word| scan::width(word).ok()?),
            speed: speed.and_then(scan::lane_speed),
            state: words.last().and_then(|word| word.parse().ok()),
            phys_state: phys_state.split(')').next().and_then(|word| word.trim().parse().ok()),
        })
    }
}
