//! Subnet management attributes: what a node, a port and a switch say about themselves.
//!
//! ```
//! use ibmad::types::{Lid, PortState};
//! use ibmad::wire::{Layout, smp::PortInfo};
//!
//! let mut data = [0; 64];
//! data[17] = 7;
//! data[32] = 4;
//! let info = PortInfo::from_bytes(&data)?;
//! assert_eq!((info.lid(), info.port_state()), (Lid::new(7), PortState::ACTIVE));
//! assert_eq!(info.field("LinkState").unwrap().to_string(), "Active");
//! # Ok::<(), ibmad::wire::LengthError>(())
//! ```

mod block;
mod manager;
mod node;
mod port;
pub(super) mod speed;

pub use block::{
    GuidInfo, LinearForwardingTable, MulticastForwardingTable, PKeyTable, SlToVlMappingTable,
    VlArbitrationTable, VlWeight,
};
pub use manager::{SmInfo, SmState};
pub use node::{NodeDescription, NodeInfo, SwitchInfo};
pub use port::{PortInfo, PortInfoExtended};
pub use speed::PortSpeeds;
