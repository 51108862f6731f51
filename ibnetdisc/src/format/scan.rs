//! The words that topology text and port listings share.

use std::str::FromStr;

use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth};

use super::FormatError;

/// What is left of a line. Each step passes over blanks first.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a>(pub(super) &'a str);

impl<'a> Scanner<'a> {
    pub(super) fn rest(self) -> &'a str {
        self.0.trim()
    }

    /// Takes `prefix`, in any letter case, if it comes next.
    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        let split = self.0.trim_start().split_at_checked(prefix.len());
        let rest = split.filter(|(head, _)| head.eq_ignore_ascii_case(prefix));
        rest.map(|(_, rest)| self.0 = rest).is_some()
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let text = self.0.trim_start();
        let (taken, rest) = text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()));
        self.0 = rest;
        taken
    }

    pub(super) fn word(&mut self) -> &'a str {
        self.take_while(|c| !c.is_whitespace())
    }

    /// Takes the text between `open` and `close`, if `open` comes next.
    pub(super) fn between(
        &mut self,
        open: char,
        close: char,
    ) -> Result<Option<&'a str>, FormatError> {
        let Some(text) = self.0.trim_start().strip_prefix(open) else { return Ok(None) };
        let unclosed =
            || FormatError::invalid(format_args!("`{open}` without a closing `{close}`"));
        let (inside, rest) = text.split_once(close).ok_or_else(unclosed)?;
        self.0 = rest;
        Ok(Some(inside))
    }
}

/// Parses `text`, or says that `what` was expected.
pub(super) fn value<T: FromStr>(text: &str, what: &str) -> Result<T, FormatError> {
    text.trim().parse().map_err(|_| FormatError::expected(what, text))
}

pub(super) fn hex<T: TryFrom<u32>>(text: &str, what: &str) -> Result<T, FormatError> {
    let mut digits = Scanner(text);
    digits.eat("0x");
    let value = u32::from_str_radix(digits.rest(), 16).ok();
    value.and_then(|value| value.try_into().ok()).ok_or_else(|| FormatError::expected(what, text))
}

pub(super) fn guid(text: &str) -> Result<Guid, FormatError> {
    value(text, "a GUID in hex")
}

pub(super) fn lid(text: &str) -> Result<Lid, FormatError> {
    value(text, "a LID from 0 to 65535")
}

pub(super) fn port_number(text: &str) -> Result<u8, FormatError> {
    value(text, "a port number up to 255")
}

pub(super) fn width(text: &str) -> Result<Option<LinkWidth>, FormatError> {
    let known = text.parse().ok().filter(|width: &LinkWidth| width.lanes().is_some());
    match known {
        Some(width) if text.ends_with(['x', 'X']) => Ok(Some(width)),
        _ if text == "??" => Ok(None),
        _ => Err(FormatError::expected("a link width such as 4x", text)),
    }
}

/// A generation newer than this crate is an unknown speed, not damage.
pub(super) fn speed(text: &str) -> Result<Option<LinkSpeed>, FormatError> {
    match text.parse() {
        Ok(speed) => Ok(Some(speed)),
        Err(_) if matches!(text.as_bytes(), b"???" | [b'A'..=b'Z', b'D', b'R']) => Ok(None),
        Err(_) => Err(FormatError::expected("a link speed such as HDR", text)),
    }
}

/// The speed of a lane of so many Gb/s, whether nominal as `50` or exact as `53.125`.
pub(super) fn lane_speed(text: &str) -> Option<LinkSpeed> {
    Some(match text.split('.').next()? {
        "2" => LinkSpeed::SDR,
        "5" => LinkSpeed::DDR,
        "10" => LinkSpeed::QDR,
        "14" => LinkSpeed::FDR,
        "25" => LinkSpeed::EDR,
        "50" | "53" => LinkSpeed::HDR,
        "100" | "106" => LinkSpeed::NDR,
        "200" | "212" => LinkSpeed::XDR,
        name => return name.parse().ok(),
    })
}
