//! Performance management attributes: the counters of a port.
//!
//! Each attribute names its port in `PortSelect`. A Set clears the counters whose bits are set in
//! `CounterSelect`. Which counters an agent has is told by its [`Capabilities`].
//!
//! ```
//! use ibmad::types::Counter;
//! use ibmad::wire::pma::{Capabilities, CounterAttribute, PortCounters};
//!
//! let mut reply = PortCounters::default();
//! reply.set_link_downed_counter(255);
//! let counters = reply.counters(Capabilities::empty());
//! assert!(counters.get(Counter::LINK_DOWNED).unwrap().is_saturated());
//! assert_eq!(counters.get(Counter::XMIT_WAIT), None);
//! ```

mod capabilities;
mod fec;
mod lanes;
mod port;
mod samples;
mod standard;

pub use capabilities::Capabilities;
pub use fec::*;
pub use lanes::*;
pub use port::{PortCounters, PortCountersExtended, PortRcvErrorDetails, PortXmitDiscardDetails};
pub use samples::*;
pub use standard::CounterAttribute;

/// The `PortSelect` that sums over all ports, on agents with [`Capabilities::ALL_PORT_SELECT`].
pub const ALL_PORTS: u8 = 0xff;
