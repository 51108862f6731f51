//! The parts of single lines in dumps of routes.

use std::ops::RangeInclusive;

use ibmad::types::{Guid, Lid, parse_integer};

use crate::format::FormatError;
use crate::format::scan::{self, Scanner};
use crate::routes::Table;
use crate::routes::lanes::LaneMap;

/// The `[0x0-0x12]` of a heading, which OpenSM writes in decimal.
pub(super) fn range(words: &mut Scanner<'_>) -> Result<RangeInclusive<u16>, FormatError> {
    let inside = words.between('[', ']')?.and_then(|inside| inside.split_once('-'));
    let (first, last) = inside.ok_or_else(|| FormatError::expected("a range of LIDs", words.0))?;
    Ok(scan::lid(first)?.get()..=scan::lid(last)?.get())
}

/// The GUID in the rest of a heading.
pub(super) fn switch(words: Scanner<'_>) -> Result<Guid, FormatError> {
    let guid = after(words.0, "guid");
    scan::guid(guid.ok_or_else(|| FormatError::expected("`guid` and that of a switch", words.0))?)
}

/// The GUID of the port that a unicast row leads to.
pub(super) fn owner(rest: &str) -> Option<Guid> {
    scan::guid(after(rest, "portguid")?.trim_end_matches([':', ')'])).ok()?.assigned()
}

fn after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split_whitespace().skip_while(|word| !word.eq_ignore_ascii_case(key)).nth(1)
}

/// The count of `18 valid lids dumped`, and whether it has that second word.
pub(super) fn footing(line: &str) -> Option<(usize, bool)> {
    let mut words = Scanner(line);
    let (count, is_valid) = (words.word().parse().ok()?, words.eat("valid"));
    ((words.eat("lids") || words.eat("mlids")) && words.eat("dumped")).then_some((count, is_valid))
}

pub(super) fn lid(digits: &str, allowed: RangeInclusive<Lid>) -> Result<Lid, FormatError> {
    let lid = u16::from_str_radix(digits, 16).ok().map(Lid::new);
    lid.filter(|lid| allowed.contains(lid)).ok_or_else(|| {
        let what = format!("a LID from {:#x} to {:#x}", allowed.start(), allowed.end());
        FormatError::expected(&what, &format!("0x{digits}"))
    })
}

/// The port of a unicast row, from what follows its LID.
pub(super) fn exit(rest: &str) -> Result<u8, FormatError> {
    let rest = rest.trim_start();
    let rest = rest.strip_prefix(':').map_or(rest, str::trim_start);
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    // Every writer pads it, so a shorter one at the end of a line was cut.
    let is_whole = match after.bytes().next() {
        Some(next) => !next.is_ascii_alphanumeric(),
        None => digits.len() == 3,
    };
    match digits.parse() {
        Ok(port) if is_whole => Ok(port),
        _ if Scanner(rest).eat("UNREACHABLE") => Ok(Table::NO_ROUTE),
        _ => Err(FormatError::expected("a port number from 000 to 255", rest)),
    }
}

/// The ports of a row of `opensm.mcfdbs`: `: 0x001  0x004`.
pub(super) fn port_list(rest: &str) -> Result<Vec<u8>, FormatError> {
    let words = rest.trim_start().trim_start_matches(':').split_whitespace();
    let mut ports: Vec<u8> =
        words.map(|word| scan::hex(word, "a port number in hex")).collect::<Result<_, _>>()?;
    ports.sort_unstable();
    ports.dedup();
    Ok(ports)
}

/// The ports of a row of `dump_fts -M`: an `x` in the column of each or, with `-n`, masks in hex.
pub(super) fn columns(rest: &str) -> Result<Vec<u8>, FormatError> {
    const FIRST_COLUMN: usize = 6;
    let masks = rest.trim();
    let ports: Option<Vec<usize>> = if masks.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let mask = |at| u16::from_str_radix(masks.get(at..at + 4)?, 16).ok();
        let masks: Option<Vec<_>> = (0..masks.len()).step_by(4).map(mask).collect();
        let is_set = |masks: &[u16], port: usize| masks[port / 16] >> (port % 16) & 1 != 0;
        masks.map(|masks| (0..masks.len() * 16).filter(|&port| is_set(&masks, port)).collect())
    } else {
        let marks = rest.char_indices().filter(|&(_, mark)| mark != ' ');
        let port = |(at, mark): (usize, char)| {
            let column = at.checked_sub(FIRST_COLUMN)?;
            (mark.eq_ignore_ascii_case(&'x') && column % 2 == 0).then_some(column / 2)
        };
        marks.map(port).collect()
    };
    let ports = ports.and_then(|ports| ports.into_iter().map(|it| it.try_into().ok()).collect());
    ports
        .ok_or_else(|| FormatError::expected("marks in their columns, with the spacing kept", rest))
}

/// A service level or a lane.
pub(super) fn level(text: &str) -> Result<u8, FormatError> {
    let level = parse_integer::<u8>(text.trim()).ok().filter(|&level| level < 16);
    level.ok_or_else(|| FormatError::expected("a number from 0 to 15", text))
}

/// A row of `opensm-sl2vl.dump`: the ports in and out, and the lanes.
pub(super) fn lanes(line: &str) -> Result<(u8, u8, LaneMap), FormatError> {
    let wrong = || FormatError::expected("two ports, `:` and 16 lanes", line);
    let (ports, lanes) = line.split_once(':').ok_or_else(wrong)?;
    let (entry, exit) = ports.split_once(char::is_whitespace).ok_or_else(wrong)?;
    let lanes: Vec<u8> = lanes.split_whitespace().map(level).collect::<Result<_, _>>()?;
    Ok((
        scan::port_number(entry)?,
        scan::port_number(exit)?,
        lanes.try_into().map_err(|_| wrong())?,
    ))
}

/// Eight bytes in hex, with two lanes in each.
pub(super) fn packed_lanes(words: &[&str]) -> Result<LaneMap, FormatError> {
    let mut lanes = Vec::new();
    for word in words {
        let pair: u8 = scan::hex(word.trim_end_matches(','), "two lanes in hex")?;
        lanes.extend([pair >> 4, pair & 0xf]);
    }
    lanes.try_into().map_err(|_| FormatError::expected("8 bytes of lanes", &words.join(" ")))
}
