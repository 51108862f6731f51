//! The binary cache of libibnetdisc, which `ibnetdiscover --cache` writes.
//!
//! It holds NodeInfo, SwitchInfo and PortInfo as devices sent them. It has no room for
//! MlnxExtPortInfo, so FDR10 reads back as QDR, nor for duplicate GUIDs. Nor does it list
//! problems, but what was not reached shows by the gap that it left, and reads back as unanswered.
//!
//! ```
//! use ibnetdisc::format::{FormatErrorKind, cache, topology};
//!
//! // Text has no raw attributes, and none are made up.
//! let fabric = topology::parse(r#"Switch 8 "S-0002c90300a00010""#)?;
//! let error = cache::write(&fabric, Vec::new()).unwrap_err();
//! assert_eq!(error.kind(), FormatErrorKind::Unsupported);
//! # Ok::<(), ibnetdisc::format::FormatError>(())
//! ```

mod read;
mod write;

use ibmad::wire::smp::{NodeInfo, PortInfo, SwitchInfo};
use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

pub use read::parse;
pub use write::write;

pub(super) const MAGIC: [u8; 4] = 0x8fe7_832b_u32.to_le_bytes();

impl super::stored::Form for Header {
    #[cfg(feature = "serde")]
    const NAME: &str = "libibnetdisc-cache";
    const VERSION: u32 = 1;
    const NOUN: &str = "cache";
}

/// The file is this, then the nodes, then the ports. An attribute that is all zeros is absent.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    version: U32,
    nodes: U32,
    ports: U32,
    origin: U64,
    max_hops: U32,
}

/// It is followed by `port_names` [`PortName`]s.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct NodeRecord {
    switch_lid: U16,
    switch_lmc: u8,
    enhanced_port0: u8,
    switch_info: SwitchInfo,
    guid: U64,
    node_type: u8,
    port_count: u8,
    info: NodeInfo,
    description: [u8; 64],
    port_names: u8,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct PortRecord {
    name: PortName,
    chassis_port: u8,
    lid: U16,
    lmc: u8,
    info: PortInfo,
    node: U64,
    has_peer: u8,
    peer: PortName,
}

/// How records refer to a port: by port GUID and number.
#[derive(
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Hash,
    FromBytes,
    IntoBytes,
    Immutable,
    KnownLayout,
    Unaligned,
)]
#[repr(C)]
struct PortName {
    guid: U64,
    number: u8,
}
