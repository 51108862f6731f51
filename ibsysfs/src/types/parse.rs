use core::fmt;

/// Text that is not a value of the type asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseError {
    expected: &'static str,
}

impl ParseError {
    /// An error that reads "expected `what`".
    pub const fn expected(what: &'static str) -> Self {
        Self { expected: what }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {}", self.expected)
    }
}

impl core::error::Error for ParseError {}

/// Reads an unsigned integer as sysfs and operators write one: decimal, or hex after `0x`.
///
/// ```
/// use ibsysfs::types::parse_integer;
///
/// assert_eq!(parse_integer::<u8>("0x1F"), Ok(31));
/// assert!(parse_integer::<u8>("256").is_err());
/// ```
pub fn parse_integer<T: TryFrom<u64>>(text: &str) -> Result<T, ParseError> {
    let text = text.trim();
    let value = match strip_hex_prefix(text) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    };
    let value = value.map_err(|_| ParseError::expected("a decimal or 0x-prefixed number"))?;
    T::try_from(value).map_err(|_| ParseError::expected("a smaller number"))
}

pub(super) fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

#[cfg(feature = "serde")]
pub(super) struct FromText<T>(pub(super) core::marker::PhantomData<T>);

#[cfg(feature = "serde")]
impl<T: core::str::FromStr<Err = ParseError>> serde::de::Visitor<'_> for FromText<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}
