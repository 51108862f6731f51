//! Packets and attributes, without any I/O. This module needs neither `std` nor an allocator.
//!
//! An attribute is its bytes. [`Layout::from_bytes`] checks the length once and borrows the
//! buffer; from then on any content decodes. Each field has a typed getter and setter, and a
//! [`Field`] constant for access that is chosen at run time.

#![forbid(unsafe_code)]

#[macro_use]
mod table;

mod address;
mod class;
mod class_port_info;
mod dr_path;
mod error;
mod field;
mod header;
mod key;
mod layout;
mod mtu;
pub mod sa;
mod status;
mod style;
#[cfg(all(test, feature = "std"))]
mod tests;
mod value;

pub use address::{Address, Grh};
pub use class::{Class, Method};
pub use class_port_info::ClassPortInfo;
pub use dr_path::DrPath;
pub use error::{LengthError, RangeError};
pub use field::Field;
pub use header::{DirectedSmp, GidParts, Gmp, MadHeader, Smp};
pub use key::Key;
pub use layout::{Attribute, Layout};
pub use mtu::Mtu;
pub use status::Status;
pub use style::Style;
pub use value::Value;

pub mod adaptive;
pub mod cc;
pub mod notice;
pub mod pma;
pub mod register;
pub mod smp;
pub mod vendor;

// These are public only for the expansion of `layout!`.
#[doc(hidden)]
pub mod bits;
#[doc(hidden)]
pub mod for_macros {
    pub use zerocopy as __zerocopy;

    pub use super::layout::debug as __debug;
    pub use super::style::Notation as __Notation;
}

/// The size of an InfiniBand MAD.
pub const MAD_SIZE: usize = 256;
