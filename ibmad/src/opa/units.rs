//! Identifiers and quantities.

use std::fmt;
use std::str::FromStr;

use crate::types::{ParseError, Text, parse_integer};
use crate::wire::RangeError;
use crate::wire::bits::{Bits, number};

/// An Omni-Path local identifier, which has 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "STL_LID")]
pub struct Lid(u32);

impl Lid {
    /// Wraps a number.
    pub const fn new(lid: u32) -> Self {
        Self(lid)
    }

    /// The number.
    pub const fn get(self) -> u32 {
        self.0
    }

    /// Whether it lies above InfiniBand's unicast LIDs.
    pub const fn is_extended(self) -> bool {
        self.0 > crate::types::Lid::MAX_UNICAST.get() as u32
    }
}

impl fmt::Display for Lid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::LowerHex for Lid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::LowerHex::fmt(&self.0, f)
    }
}

impl FromStr for Lid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse_integer(text).map(Self)
    }
}

/// An amount of data, in flits of 8 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flits(u64);

impl Flits {
    /// Wraps a count.
    pub const fn new(flits: u64) -> Self {
        Self(flits)
    }

    /// The count.
    pub const fn get(self) -> u64 {
        self.0
    }

    /// The same amount in bytes, which can need more than 64 bits.
    pub const fn bytes(self) -> u128 {
        self.0 as u128 * 8
    }
}

/// A share in tenths of a percent. It prints as `98.7%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Permille(u16);

impl Permille {
    /// Wraps tenths of a percent.
    pub const fn new(tenths: u16) -> Self {
        Self(tenths)
    }

    /// The tenths of a percent.
    pub const fn get(self) -> u16 {
        self.0
    }

    /// The share in percent.
    pub const fn percent(self) -> f64 {
        self.0 as f64 / 10.0
    }
}

impl fmt::Display for Permille {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}%", self.0 / 10, self.0 % 10))
    }
}

number! {
    Lid: u32, Lid::new, Lid::get;
    Flits: u64, Flits::new, Flits::get;
    Permille: u16, Permille::new, Permille::get;
}

/// The name of a group or a virtual fabric, or the description of a node. It prints safely.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name([u8; Self::SIZE]);

impl Name {
    const SIZE: usize = 64;

    /// Takes up to 64 bytes, and ends at a NUL.
    pub fn new<'a>(text: impl Into<Text<'a>>) -> Result<Self, RangeError> {
        let text = Text::until_nul(text.into().as_bytes()).as_bytes();
        let too_long = RangeError { what: "a name", bits: Self::BITS };
        (text.len() <= Self::SIZE).then(|| Self::padded(text)).ok_or(too_long)
    }

    fn padded(text: &[u8]) -> Self {
        let mut bytes = [0; Self::SIZE];
        bytes[..text.len()].copy_from_slice(text);
        Self(bytes)
    }

    /// The text, without its padding.
    pub fn text(&self) -> Text<'_> {
        Text::until_nul(&self.0)
    }
}

impl<'a> From<&'a Name> for Text<'a> {
    fn from(name: &'a Name) -> Self {
        name.text()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text(), f)
    }
}

impl Bits for Name {
    const BITS: usize = Self::SIZE * 8;

    /// Drops what follows the NUL, so that equal names compare equal.
    fn load(bytes: &[u8], offset: usize, _width: usize) -> Self {
        Self::padded(Text::until_nul(&bytes[offset / 8..][..Self::SIZE]).as_bytes())
    }

    fn store(self, bytes: &mut [u8], offset: usize, width: usize) {
        self.0.store(bytes, offset, width);
    }
}

/// A set of port numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PortSet([u8; 32]);

impl PortSet {
    /// The wire has one big-endian number, with port 0 as its lowest bit.
    const fn place(port: u8) -> (usize, u8) {
        (31 - port as usize / 8, 1 << (port % 8))
    }

    /// Whether `port` is in the set.
    pub const fn contains(&self, port: u8) -> bool {
        let (byte, bit) = Self::place(port);
        self.0[byte] & bit != 0
    }

    /// The ports, lowest first.
    pub fn ports(self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(move |&port| self.contains(port))
    }
}

impl FromIterator<u8> for PortSet {
    fn from_iter<I: IntoIterator<Item = u8>>(ports: I) -> Self {
        let mut set = Self::default();
        for (byte, bit) in ports.into_iter().map(Self::place) {
            set.0[byte] |= bit;
        }
        set
    }
}

impl fmt::Debug for PortSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.ports()).finish()
    }
}

impl Bits for PortSet {
    const BITS: usize = 256;

    fn load(bytes: &[u8], offset: usize, width: usize) -> Self {
        Self(Bits::load(bytes, offset, width))
    }

    fn store(self, bytes: &mut [u8], offset: usize, width: usize) {
        self.0.store(bytes, offset, width);
    }
}
