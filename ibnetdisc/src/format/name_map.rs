//! Reads node-name maps.

use std::path::Path;

use ibmad::types::Guid;

use super::scan::Scanner;
use super::{FormatError, MAX_FILE_SIZE, text};
use crate::names::NameMap;

impl NameMap {
    /// Reads a node-name map file.
    #[doc(alias = "open_node_name_map")]
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        text::load_with(path.as_ref(), MAX_FILE_SIZE, Self::parse)
    }

    /// Reads the text of a node-name map.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        Self::from_lines(text, |line| {
            let mut line = Scanner(line);
            let guid = guid(line.take_while(|c| !c.is_whitespace() && !"\"#".contains(c)))?;
            Ok((guid, name(line)?))
        })
    }

    pub(super) fn from_lines(
        text: &str,
        entry: impl Fn(&str) -> Result<(Guid, &str), FormatError>,
    ) -> Result<Self, FormatError> {
        let mut names = Self::new();
        for (number, line) in text::entries(text) {
            let (guid, name) = entry(line).map_err(|error| error.at_line(number))?;
            names.insert(guid, name);
        }
        Ok(names)
    }
}

/// A plain number is decimal, as it is for rdma-core. Other words without `0x` must be long
/// enough not to be a name.
fn guid(word: &str) -> Result<Guid, FormatError> {
    let decimal = word.parse().ok().filter(|_| !word.starts_with('0')).map(Guid::new);
    let hex = word.parse().ok().filter(|_| word.len() >= 12 || Scanner(word).eat("0x"));
    decimal.or(hex).ok_or_else(|| FormatError::expected("a GUID such as 0x0002c90300a00010", word))
}

/// The name that comes next, without its quotes or the comment after it.
pub(super) fn name(mut line: Scanner<'_>) -> Result<&str, FormatError> {
    let Some(name) = line.between('"', '"')? else {
        return Ok(line.take_while(|c| c != '#').trim_end());
    };
    match line.rest() {
        rest if !rest.contains('"') || rest.starts_with(['#', '|']) => Ok(name),
        rest => Err(FormatError::expected("a `#` comment after the name", rest)),
    }
}
