//! The vocabulary that all the crates share. It needs neither `std` nor an allocator.
//!
//! A code from the wire is an open newtype with constants, such as [`PortState::ACTIVE`], so a
//! value that this version cannot name is still carried, compared and printed.

#[macro_use]
mod macros;

mod advice;
mod capability;
mod counter;
mod counters;
mod id;
mod link;
mod parse;
#[cfg(feature = "serde")]
mod serialize;
mod state;
#[cfg(all(test, feature = "std"))]
mod tests;
mod text;

pub use capability::{CapabilityMask, CapabilityMask2};
pub use counter::{Counter, Unit};
pub use counters::{Count, CounterChange, Counters, Deltas};
pub use id::{Gid, Guid, Lid, PKey};
pub use link::{LinkSpeed, LinkSpeeds, LinkWidth, LinkWidths, Rate};
pub use parse::{ParseError, parse_integer};
pub use state::{NodeType, PhysState, PortState};
pub use text::Text;
