use core::fmt;
use core::str::FromStr;

use crate::types::{ParseError, parse_integer};

/// A management key, such as an M_Key or SM_Key. It has no `Display`, and `Debug` hides it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    /// Wraps a key. Key 0 means that none is in use.
    pub const fn new(key: u64) -> Self {
        Self(key)
    }

    /// The secret itself.
    pub const fn reveal(self) -> u64 {
        self.0
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

impl FromStr for Key {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse_integer(text).map(Self)
    }
}
