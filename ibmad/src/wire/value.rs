use core::fmt;

use super::style::Notation;

/// The content of a field. It prints as libibmad's `mad_dump_val` prints it.
#[derive(Clone, Copy)]
#[doc(alias = "mad_dump_val")]
pub struct Value<'a> {
    pub(super) content: Content<'a>,
    pub(super) width: u16,
    pub(super) notation: Notation,
}

#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

impl<'a> Value<'a> {
    /// The number in a field of up to 64 bits.
    #[inline]
    pub const fn as_number(self) -> Option<u64> {
        match self.content {
            Content::Number(number) => Some(number),
            Content::Bytes(_) => None,
        }
    }

    /// The bytes of a wider field.
    #[inline]
    pub const fn as_bytes(self) -> Option<&'a [u8]> {
        match self.content {
            Content::Number(_) => None,
            Content::Bytes(bytes) => Some(bytes),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.notation.write(f, self.content, usize::from(self.width))
    }
}

/// Hides keys.
impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.notation == Notation::Key { f.write_str("..") } else { fmt::Display::fmt(self, f) }
    }
}
