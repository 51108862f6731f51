//! Subnet administration: the RMPP and SA headers, and the records that the SA keeps.
//!
//! A record is the same in a query and in its answer. The `sa` module of this crate builds
//! queries and reads tables.
//!
//! ```
//! use ibmad::types::Lid;
//! use ibmad::wire::Layout;
//! use ibmad::wire::sa::PathRecord;
//!
//! let mut bytes = [0; 64];
//! bytes[41] = 7;
//! assert_eq!(PathRecord::from_bytes(&bytes)?.dlid(), Lid::new(7));
//! # Ok::<(), ibmad::wire::LengthError>(())
//! ```

mod header;
mod multicast;
mod node;
mod path;
mod service;
mod settings;

pub use header::{RmppAck, RmppData, RmppHeader, RmppType, SaData, SaHeader, SaStatus};
pub use multicast::McMemberRecord;
pub use node::{GuidInfoRecord, LinkRecord, NodeRecord};
pub use path::{MultiPathRecord, PathRate, PathRecord, Selector};
pub use service::{AtsServiceData, InformInfoRecord, ServiceRecord};
pub use settings::{
    LinearForwardingRecord, MulticastForwardingRecord, PKeyTableRecord, PortInfoRecord,
    SlToVlRecord, SmInfoRecord, SwitchInfoRecord, VlArbitrationRecord,
};
