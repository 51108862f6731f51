//! The grammar of one line of topology text.

use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType};

use super::FROM_SA;
use crate::Problem;
use crate::format::scan::{self, Scanner};
use crate::format::{FormatError, remarks};

pub(super) enum Line<'a> {
    /// The comment that opens each run of `ibnetdiscover`.
    Title,
    Origin {
        node: Guid,
        port: Guid,
    },
    FromSa,
    Problem(Box<Problem>),
    Setting(Setting),
    Header(Header<&'a str>),
    Cable(Cable<&'a str>),
    Other,
}

/// A `key=value` line above a node's header.
pub(super) enum Setting {
    VendorId(u32),
    DeviceId(u16),
    SystemImage(Guid),
    Guids { node: Guid, port: Option<Guid> },
}

/// What the file calls a node. Here and below, `T` is a piece of text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Id<T> {
    Guid(NodeType, Guid),
    Name(T),
}

pub(super) struct Header<T> {
    pub(super) node_type: NodeType,
    pub(super) port_count: u8,
    pub(super) id: Id<T>,
    pub(super) comment: Comment<T>,
}

/// A port of the current node, and where its cable goes.
pub(super) struct Cable<T> {
    pub(super) number: u8,
    /// In parentheses: a port GUID, but on a switch ibdiagnet's port label.
    pub(super) label: Option<T>,
    pub(super) peer: Id<T>,
    pub(super) peer_number: u8,
    pub(super) peer_label: Option<T>,
    pub(super) comment: Comment<T>,
}

#[derive(Default)]
pub(super) struct Comment<T> {
    pub(super) description: Option<T>,
    /// A LID with an LMC is always the line's own.
    pub(super) lid_and_lmc: Option<(Lid, u8)>,
    /// The peer's on a port line, and a switch's own on a header.
    pub(super) bare_lid: Option<Lid>,
    pub(super) enhanced_port0: Option<bool>,
    pub(super) width: Option<LinkWidth>,
    pub(super) speed: Option<LinkSpeed>,
}

impl<T> Id<T> {
    pub(super) fn map<U>(self, keep: impl FnOnce(T) -> U) -> Id<U> {
        match self {
            Self::Guid(node_type, guid) => Id::Guid(node_type, guid),
            Self::Name(name) => Id::Name(keep(name)),
        }
    }
}

impl<T> Header<T> {
    pub(super) fn map<U>(self, mut keep: impl FnMut(T) -> U) -> Header<U> {
        let Self { node_type, port_count, id, comment } = self;
        Header { node_type, port_count, id: id.map(&mut keep), comment: comment.map(keep) }
    }
}

impl<T> Cable<T> {
    pub(super) fn map<U>(self, mut keep: impl FnMut(T) -> U) -> Cable<U> {
        Cable {
            number: self.number,
            label: self.label.map(&mut keep),
            peer: self.peer.map(&mut keep),
            peer_number: self.peer_number,
            peer_label: self.peer_label.map(&mut keep),
            comment: self.comment.map(keep),
        }
    }
}

impl<T> Comment<T> {
    fn map<U>(self, keep: impl FnOnce(T) -> U) -> Comment<U> {
        let Self { description, lid_and_lmc, bare_lid, enhanced_port0, width, speed } = self;
        let description = description.map(keep);
        Comment { description, lid_and_lmc, bare_lid, enhanced_port0, width, speed }
    }
}

const HEADER_WORDS: [(&str, NodeType); 6] = [
    ("Switch", NodeType::SWITCH),
    ("Ca", NodeType::CA),
    ("Hca", NodeType::CA),
    ("Rt", NodeType::ROUTER),
    ("Router", NodeType::ROUTER),
    ("???", UNKNOWN_TYPE),
];

pub(super) const UNKNOWN_TYPE: NodeType = NodeType::new(0);

/// Whether `text` can only be the start of a node's record.
pub(crate) fn starts_record(text: &str) -> bool {
    header_type(&mut Scanner(text)).is_some() || matches!(setting(text), Ok(Some(_)))
}

pub(super) fn parse(text: &str) -> Result<Line<'_>, FormatError> {
    let mut line = Scanner(text);
    if is_cable(line) {
        return cable(line).map(Line::Cable);
    }
    if line.eat("#") {
        return Ok(match remarks::parse(text)? {
            Some(problem) => Line::Problem(Box::new(problem)),
            None => remark(line),
        });
    }
    if let Some(node_type) = header_type(&mut line) {
        return header(node_type, line).map(Line::Header);
    }
    if let Some(setting) = setting(text)? {
        return Ok(Line::Setting(setting));
    }
    match Scanner(text).word() {
        "include" => {
            Err(FormatError::invalid("`include` is not supported: join the files into one"))
        }
        // ibsim's console commands.
        "do" => Ok(Line::Other),
        _ if names_a_node(text) => Err(FormatError::expected("a node or port line", text)),
        _ => Ok(Line::Other),
    }
}

/// Whether a line that fits no rule still looks like topology, and so must not be passed over.
fn names_a_node(text: &str) -> bool {
    text.contains("\"[") || text.split('"').any(|part| matches!(id(part), Ok(Id::Guid(..))))
}

fn remark(mut line: Scanner<'_>) -> Line<'_> {
    if line.eat("Topology file") {
        return Line::Title;
    }
    if line.eat(FROM_SA) {
        return Line::FromSa;
    }
    let mut guid_after = |words| line.eat(words).then(|| line.word().parse().ok())?;
    match (guid_after("Initiated from node"), guid_after("port")) {
        (Some(node), Some(port)) => Line::Origin { node, port },
        _ => Line::Other,
    }
}

fn setting(text: &str) -> Result<Option<Setting>, FormatError> {
    let mut line = Scanner(text);
    let key = line.take_while(|c| c.is_ascii_alphabetic() || c == '?');
    if !line.eat("=") {
        return Ok(None);
    }
    let value = line.take_while(|c| !c.is_whitespace() && c != '(' && c != '#');
    let is = |name: &str| key.eq_ignore_ascii_case(name);
    Ok(Some(if is("vendid") {
        Setting::VendorId(scan::hex(value, "a vendor id in hex")?)
    } else if is("devid") {
        Setting::DeviceId(scan::hex(value, "a device id in hex")?)
    } else if is("sysimgguid") {
        Setting::SystemImage(scan::guid(value)?)
    } else if ["switchguid", "caguid", "hcaguid", "rtguid", "???guid"].into_iter().any(is) {
        let port = line.between('(', ')')?.map(scan::guid).transpose()?;
        Setting::Guids { node: scan::guid(value)?, port }
    } else {
        return Ok(None);
    }))
}

/// Takes the first word of a header. A prompt such as `switch1 #` has no quoted id after it.
fn header_type(line: &mut Scanner<'_>) -> Option<NodeType> {
    let word = line.take_while(|c| c.is_ascii_alphabetic() || c == '?');
    let (_, node_type) = HEADER_WORDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?;
    let mut ahead = *line;
    ahead.take_while(|c| c.is_ascii_digit());
    ahead.eat("\"").then_some(*node_type)
}

fn header(node_type: NodeType, mut line: Scanner<'_>) -> Result<Header<&str>, FormatError> {
    let port_count = scan::value(line.take_while(|c| c != '"'), "a port count up to 255")?;
    let id = quoted_id(&mut line)?;
    let text = comment_text(line)?;
    let mut comment = comment(text)?;
    if !text.contains('"') && matches!(id, Id::Guid(..)) {
        // The earliest versions did not quote the description.
        let before_port = text.split("port 0 lid").next().unwrap_or(text).trim_end();
        let bare = before_port.trim_end_matches("enhanced").trim_end_matches("base").trim();
        comment.description = Some(bare).filter(|bare| !bare.is_empty());
    }
    Ok(Header { node_type, port_count, id, comment })
}

/// Tells `[3] "..."` from `[root@host ~]#` and from a shell's `[1]+ Done`.
fn is_cable(mut line: Scanner<'_>) -> bool {
    line.eat("[")
        && !line.take_while(|c| c.is_ascii_digit()).is_empty()
        && (line.eat("]") || line.rest().is_empty())
        && line.rest().chars().next().is_none_or(|next| "\"([".contains(next))
}

fn cable(mut line: Scanner<'_>) -> Result<Cable<&str>, FormatError> {
    let (number, label) = port(&mut line)?;
    let peer = quoted_id(&mut line)?;
    let (peer_number, peer_label) = port(&mut line)?;
    // ibsim takes a rate such as `4xDDR` without the `#`.
    let first_word = line.0.trim_start().split([' ', '\t', '#']).next().unwrap_or_default();
    let bare_rate = Some(first_word).filter(|word| split_rate(word).is_some() && line.eat(word));
    let mut comment = comment(comment_text(line)?)?;
    comment.add_facts(bare_rate.unwrap_or_default())?;
    Ok(Cable { number, label, peer, peer_number, peer_label, comment })
}

/// Takes `[3]`, then any `[ext 7]` and `(label)`.
fn port<'a>(line: &mut Scanner<'a>) -> Result<(u8, Option<&'a str>), FormatError> {
    let number =
        line.between('[', ']')?.ok_or_else(|| FormatError::expected("`[port]`", line.0))?;
    line.between('[', ']')?;
    let label = line.between('(', ')')?;
    line.between('[', ']')?;
    Ok((scan::port_number(number)?, label))
}

fn quoted_id<'a>(line: &mut Scanner<'a>) -> Result<Id<&'a str>, FormatError> {
    id(line.between('"', '"')?.ok_or_else(|| FormatError::expected("a quoted node id", line.0))?)
}

fn id(text: &str) -> Result<Id<&str>, FormatError> {
    let node_type = match text.as_bytes() {
        [b'S' | b's', b'-', ..] => NodeType::SWITCH,
        [b'H' | b'h', b'-', ..] => NodeType::CA,
        [b'R' | b'r', b'-', ..] => NodeType::ROUTER,
        [b'?', b'-', ..] => UNKNOWN_TYPE,
        _ => return Ok(Id::Name(text)),
    };
    let digits = &text[2..];
    if stands_for_a_guid(digits) {
        Ok(Id::Guid(node_type, scan::guid(digits)?))
    } else {
        Ok(Id::Name(text))
    }
}

/// Tells a GUID, whole or blanked out, from the end of a free name such as `H-1` or `S-leaf`.
fn stands_for_a_guid(text: &str) -> bool {
    let is_mask = |byte: u8| b"xX*#?.".contains(&byte);
    let is_long = text.len() >= 12 || (text.len() >= 4 && text.bytes().any(is_mask));
    (is_long && text.bytes().all(|byte| byte.is_ascii_hexdigit() || is_mask(byte)))
        || text.contains('<')
        || text.to_ascii_lowercase().contains("redacted")
}

/// What follows the `#`. Only ibsim's options, such as `w=4`, may stand before it.
fn comment_text(line: Scanner<'_>) -> Result<&str, FormatError> {
    let (options, comment) = line.0.split_once('#').unwrap_or((line.0, ""));
    match options.split_whitespace().find(|word| !word.contains('=')) {
        Some(word) => Err(FormatError::expected("a `#` comment", word)),
        None => Ok(comment),
    }
}

fn comment(text: &str) -> Result<Comment<&str>, FormatError> {
    let mut comment = Comment::default();
    let Some((before, rest)) = text.split_once('"') else {
        comment.add_facts(text)?;
        return Ok(comment);
    };
    // A description may hold quotes, but nothing after it does.
    let unclosed = || FormatError::invalid("the description has no closing quote");
    let (description, after) = rest.rsplit_once('"').ok_or_else(unclosed)?;
    comment.description = Some(description).filter(|text| !text.is_empty());
    comment.add_facts(before)?;
    comment.add_facts(after)?;
    Ok(comment)
}

impl Comment<&str> {
    fn add_facts(&mut self, text: &str) -> Result<(), FormatError> {
        let mut words = text.split_whitespace().peekable();
        while let Some(word) = words.next() {
            let is = |name: &str| word.eq_ignore_ascii_case(name);
            if is("lid") {
                let lid = scan::lid(words.next().unwrap_or(""))?;
                match words.next_if(|word| word.eq_ignore_ascii_case("lmc")) {
                    Some(_) => self.lid_and_lmc = Some((lid, lmc(words.next().unwrap_or(""))?)),
                    None => self.bare_lid = Some(lid),
                }
            } else if is("enhanced") || is("base") {
                self.enhanced_port0 = Some(is("enhanced"));
            } else if let Some((width, speed)) = split_rate(word) {
                self.width = scan::width(width)?;
                self.speed = if speed.is_empty() { None } else { scan::speed(speed)? };
            }
        }
        Ok(())
    }
}

fn lmc(text: &str) -> Result<u8, FormatError> {
    let lmc = text.parse().ok().filter(|&lmc| lmc <= 7);
    lmc.ok_or_else(|| FormatError::expected("an LMC from 0 to 7", text))
}

/// Splits a word such as `4xHDR`, `4x???` or `??SDR`.
fn split_rate(word: &str) -> Option<(&str, &str)> {
    match word.as_bytes() {
        [b'?', b'?', _, _, _, ..] | [b'1'..=b'9', b'x' | b'X', ..] => Some(word.split_at(2)),
        [b'1'..=b'9', b'0'..=b'9', b'x' | b'X', ..] => Some(word.split_at(3)),
        _ => None,
    }
}
