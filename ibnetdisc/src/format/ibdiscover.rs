//! The two files of `ibdiscover`: locations in `ibdiscover.map`, and cabling in `ibdiscover.topo`.
//!
//! Both have fields between `|`, and GUIDs in bare hex.
//!
//! ```
//! use ibnetdisc::format::ibdiscover::{self, Cabling};
//! use ibnetdisc::{PortKey, types::Guid};
//!
//! let (leaf, host) = (Guid::new(0x2c90300a00010), Guid::new(0x2c90300100010));
//! let locations = ibdiscover::parse_map("2c90300a00010|36|\"rack 4\"|# leaf")?;
//! assert_eq!(locations.get(leaf).unwrap(), "rack 4");
//!
//! let cabling = Cabling::parse("7|2c90300a00010|1|2c90300100010")?;
//! assert!(cabling.contains(PortKey::new(host, 1), PortKey::new(leaf, 7)));
//! # Ok::<(), ibnetdisc::format::FormatError>(())
//! ```

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use super::scan::{self, Scanner};
use super::{FormatError, MAX_FILE_SIZE, NameMap, name_map, text};
use crate::{Fabric, PortKey};

/// Reads an `ibdiscover.map` file.
pub fn load_map(path: impl AsRef<Path>) -> Result<NameMap, FormatError> {
    text::load_with(path.as_ref(), MAX_FILE_SIZE, parse_map)
}

/// Reads lines of the form `GUID|ports|"name"|# comment`.
pub fn parse_map(text: &str) -> Result<NameMap, FormatError> {
    NameMap::from_lines(text, |line| {
        let mut fields = line.splitn(3, '|');
        let (Some(guid), Some(rest)) = (fields.next(), fields.nth(1)) else {
            return Err(FormatError::expected("GUID|ports|\"name\"", line));
        };
        let quoted = rest.trim_start().starts_with('"');
        let name = if quoted { rest } else { rest.split('|').next().unwrap_or(rest) };
        Ok((scan::guid(guid)?, name_map::name(Scanner(name))?))
    })
}

/// A set of cables, as in `ibdiscover.topo`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cabling(BTreeSet<[PortKey; 2]>);

impl Cabling {
    /// The cables of a fabric.
    pub fn of(fabric: &Fabric) -> Self {
        let ends = fabric.links().map(|link| link.ends().map(|port| port.key()));
        Self(ends.map(|[a, b]| cable(a, b)).collect())
    }

    /// Reads an `ibdiscover.topo` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        text::load_with(path.as_ref(), MAX_FILE_SIZE, Self::parse)
    }

    /// Reads lines of the form `localport|localguid|remoteport|remoteguid`. A cable may be given
    /// from one end or from both.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        let cables = text::entries(text).map(|(number, line)| {
            let line = line.split('#').next().unwrap_or(line);
            parse_cable(line).map_err(|error| error.at_line(number))
        });
        cables.collect::<Result<_, _>>().map(Self)
    }

    /// Writes one line for each end of each cable. `out` should be buffered.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let ends: BTreeSet<_> = self.cables().flat_map(|[a, b]| [(a, b), (b, a)]).collect();
        ends.into_iter().try_for_each(|(a, b)| {
            writeln!(out, "{}|{:x}|{}|{:x}", a.number(), a.node(), b.number(), b.node())
        })
    }

    /// Each cable once, with the lower key first.
    pub fn cables(&self) -> impl Iterator<Item = [PortKey; 2]> {
        self.0.iter().copied()
    }

    /// Whether a cable joins these ports, given in either order.
    pub fn contains(&self, a: PortKey, b: PortKey) -> bool {
        self.0.contains(&cable(a, b))
    }
}

fn cable(a: PortKey, b: PortKey) -> [PortKey; 2] {
    [a.min(b), a.max(b)]
}

fn parse_cable(line: &str) -> Result<[PortKey; 2], FormatError> {
    let [a_port, a_guid, b_port, b_guid] = line.splitn(5, '|').collect::<Vec<_>>()[..] else {
        return Err(FormatError::expected("localport|localguid|remoteport|remoteguid", line));
    };
    let key = |guid, port| {
        Ok::<_, FormatError>(PortKey::new(scan::guid(guid)?, scan::port_number(port)?))
    };
    Ok(cable(key(a_guid, a_port)?, key(b_guid, b_port)?))
}
