use core::fmt;
use core::net::Ipv6Addr;
use core::str::FromStr;

use super::parse::{ParseError, parse_integer, strip_hex_prefix};

macro_rules! identifier {
    ($(#[$meta:meta])* $name:ident($raw:ty)) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name($raw);

        impl $name {
            /// Wraps a number.
            pub const fn new(value: $raw) -> Self {
                Self(value)
            }

            /// The number.
            pub const fn get(self) -> $raw {
                self.0
            }
        }

        impl fmt::LowerHex for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::LowerHex::fmt(&self.0, f)
            }
        }

        debug_as_display!($name);
    };
}

identifier! {
    /// The globally unique identifier of a node, a port or a system image.
    ///
    /// It prints as `0x0002c90300a00010`. It parses from hex with or without `0x`, and from the
    /// colon form of sysfs.
    Guid(u64)
}

impl Guid {
    /// `None` for GUID 0, which devices report when they have none.
    pub const fn assigned(self) -> Option<Self> {
        if self.0 == 0 { None } else { Some(self) }
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#018x}", self.0)
    }
}

impl FromStr for Guid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        const INVALID: ParseError = ParseError::expected("a GUID of up to 16 hex digits");
        let text = text.trim();
        let digits = strip_hex_prefix(text).unwrap_or(text);
        let (mut value, mut count) = (0u64, 0);
        for digit in digits.chars().filter(|&c| c != ':') {
            let digit = digit.to_digit(16).ok_or(INVALID)?;
            value = value.checked_mul(16).ok_or(INVALID)? | u64::from(digit);
            count += 1;
        }
        // Groups that lack their leading zeros would shift the digits before them.
        let whole = if digits.contains(':') { count == 16 } else { count > 0 };
        whole.then_some(Self(value)).ok_or(INVALID)
    }
}

serde_as_text!(Guid);

identifier! {
    /// A local identifier: the address of a port within its subnet.
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
    Lid(u16)
}

impl Lid {
    /// The LID that any port accepts, used by directed routes.
    pub const PERMISSIVE: Self = Self(0xffff);
    /// The highest unicast LID.
    pub const MAX_UNICAST: Self = Self(0xbfff);

    /// Whether this can address one port. A port that has no LID yet reports 0 or 0xffff.
    pub const fn is_unicast(self) -> bool {
        self.0 != 0 && self.0 <= Self::MAX_UNICAST.0
    }

    /// Whether this addresses a multicast group.
    pub const fn is_multicast(self) -> bool {
        self.0 > Self::MAX_UNICAST.0 && self.0 != Self::PERMISSIVE.0
    }

    /// The unicast LIDs of a port with this base LID and the LID mask control `lmc`.
    pub fn range(self, lmc: u8) -> impl Iterator<Item = Self> {
        let count = if self.is_unicast() { 1 << (lmc & 7) } else { 0 };
        (self.0..self.0 + count).map(Self).filter(|lid| lid.is_unicast())
    }
}

impl fmt::Display for Lid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Lid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse_integer(text).map(Self).map_err(|_| ParseError::expected("a LID from 0 to 65535"))
    }
}

identifier! {
    /// A partition key: a 15-bit partition, and a bit for full membership.
    PKey(u16)
}

impl PKey {
    /// Full membership of the default partition.
    pub const DEFAULT: Self = Self(0xffff);

    /// The partition, without the membership bit. Partition 0 marks an unused table entry.
    pub const fn partition(self) -> u16 {
        self.0 & 0x7fff
    }

    /// Whether the holder may talk to limited members too.
    pub const fn is_full_member(self) -> bool {
        self.0 & 0x8000 != 0
    }
}

impl fmt::Display for PKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#06x}", self.0)
    }
}

impl FromStr for PKey {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse_integer(text).map(Self).map_err(|_| ParseError::expected("a P_Key such as 0xffff"))
    }
}

serde_as_text!(PKey);

identifier! {
    /// A global identifier: a subnet prefix and a port GUID, written as an IPv6 address.
    Gid(u128)
}

impl Gid {
    /// The prefix of a subnet that was given no other.
    pub const DEFAULT_PREFIX: u64 = 0xfe80_0000_0000_0000;

    /// The GID of a port on the subnet with this prefix.
    pub const fn from_parts(prefix: u64, guid: Guid) -> Self {
        Self((prefix as u128) << 64 | guid.0 as u128)
    }

    /// The subnet prefix.
    pub const fn prefix(self) -> u64 {
        (self.0 >> 64) as u64
    }

    /// The port GUID.
    pub const fn guid(self) -> Guid {
        Guid(self.0 as u64)
    }
}

impl fmt::Display for Gid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ipv6Addr::from_bits(self.0).fmt(f)
    }
}

impl FromStr for Gid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let address =
            text.trim().parse().map_err(|_| ParseError::expected("a GID such as fe80::1"));
        address.map(Ipv6Addr::to_bits).map(Self)
    }
}

serde_as_text!(Gid);
