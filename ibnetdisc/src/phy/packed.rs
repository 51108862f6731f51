//! A number whose absence takes no room. A large fabric has millions that may be absent.

use std::num::NonZeroU64;

/// An `f64` of which an `Option` is still eight bytes. Its bits are kept inverted, and the one
/// pattern that this gives up is a NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Packed(NonZeroU64);

impl Packed {
    pub(super) const fn new(value: f64) -> Self {
        match NonZeroU64::new(!value.to_bits()) {
            Some(bits) => Self(bits),
            None => Self(NonZeroU64::MIN),
        }
    }

    pub(super) const fn get(self) -> f64 {
        f64::from_bits(!self.0.get())
    }
}

impl std::fmt::Debug for Packed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.get().fmt(f)
    }
}
