use core::fmt;

use super::value::Content;
use crate::types::Text;

/// How a field prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// A decimal number.
    Decimal,
    /// `0x`, then two hex digits for each byte.
    Hex,
    /// Two hex digits for each byte.
    BareHex,
    /// Text up to the first NUL, made safe to print.
    Text,
    /// As `Hex`, but hidden in `Debug` and in dumps unless keys are asked for.
    Key,
}

impl Style {
    pub(super) fn write(
        self,
        f: &mut fmt::Formatter<'_>,
        content: Content<'_>,
        width: usize,
    ) -> fmt::Result {
        let digits = width.div_ceil(8) * 2;
        match (self, content) {
            (Self::Decimal, Content::Number(number)) => write!(f, "{number}"),
            (Self::BareHex, Content::Number(number)) => write!(f, "{number:0digits$x}"),
            (_, Content::Number(number)) => write!(f, "0x{number:0digits$x}"),
            (Self::Text, Content::Bytes(bytes)) => write!(f, "{}", Text::until_nul(bytes)),
            (_, Content::Bytes(bytes)) => bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")),
        }
    }
}
