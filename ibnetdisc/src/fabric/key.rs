use std::fmt;
use std::str::FromStr;

use ibmad::types::{Guid, ParseError};

/// Names a port without borrowing a fabric. It is written `0x0002c90300a00010/7`.
///
/// ```
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
/// let key = fabric.origin().unwrap().key();
/// drop(fabric);
///
/// let later = client.run(ibnetdisc::Discovery::new())?;
/// assert_eq!(later.port(key), later.origin());
/// assert_eq!(key.to_string(), "0x0002c90300100010/1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
// Tables hold one for every port, and padding would make its 9 bytes 16.
#[repr(Rust, packed)]
pub struct PortKey {
    node: Guid,
    number: u8,
}

impl PortKey {
    /// Port `number` of the node with this node GUID.
    pub const fn new(node: Guid, number: u8) -> Self {
        Self { node, number }
    }

    /// The node GUID.
    pub const fn node(self) -> Guid {
        self.node
    }

    /// The port number.
    pub const fn number(self) -> u8 {
        self.number
    }
}

impl fmt::Display for PortKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.node(), self.number)
    }
}

impl fmt::Debug for PortKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for PortKey {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let parse = |(node, number): (&str, &str)| {
            Some(Self::new(node.parse().ok()?, number.trim().parse().ok()?))
        };
        let key = text.split_once('/').and_then(parse);
        key.ok_or(ParseError::expected("a node GUID and a port, as 0x0002c90300a00010/7"))
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for PortKey {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for PortKey {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Names a link or a cable without borrowing a fabric: its two ports, the lower key first. It is
/// written `0x0002c90300a00010/7-0x0002c90300a00020/1`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkKey([PortKey; 2]);

impl LinkKey {
    /// The link between these ports, in either order.
    pub fn new(a: PortKey, b: PortKey) -> Self {
        Self([a.min(b), a.max(b)])
    }

    /// The two ports, the lower key first.
    pub const fn ends(self) -> [PortKey; 2] {
        self.0
    }
}

impl fmt::Display for LinkKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.0[0], self.0[1])
    }
}

impl fmt::Debug for LinkKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for LinkKey {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (a, b) = text.split_once('-').ok_or(ParseError::expected("two ports joined by -"))?;
        Ok(Self::new(a.parse()?, b.parse()?))
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for LinkKey {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for LinkKey {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
