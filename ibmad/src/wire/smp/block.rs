//! Tables that are read and written one block at a time.

use crate::types::{Guid, Lid, PKey};
use crate::wire::RangeError;
use crate::wire::bits::{self, Bits};

/// Lets a row be an array of 16-bit entries.
macro_rules! entries {
    ($($type:ty),*) => {$(
        impl Bits for [$type; 32] {
            const BITS: usize = 512;

            fn load(bytes: &[u8], offset: usize, _width: usize) -> Self {
                bits::load_each(bytes, offset, 16, 16)
            }

            fn store(self, bytes: &mut [u8], offset: usize, _width: usize) {
                bits::store_each(self, bytes, offset, 16, 16);
            }
        }
    )*};
}

entries!(u16, PKey, VlWeight);

layout! {
    /// Eight of a port's GUIDs. The modifier is the block number.
    #[doc(alias = "IB_ATTR_GUID_INFO")]
    pub struct GuidInfo[64]: SUBNET, 0x0014 {
        /// The GUIDs; 0 marks an unused entry.
        #[doc(alias("IB_GUID_GUID0_F", "IB_GI_GUID0_F", "IB_GI_GUID1_F", "IB_GI_GUID2_F"))]
        #[doc(alias("IB_GI_GUID3_F", "IB_GI_GUID4_F", "IB_GI_GUID5_F", "IB_GI_GUID6_F"))]
        #[doc(alias = "IB_GI_GUID7_F")]
        guids, set_guids, GUIDS: Guid, 0, 64, "GUID" * 8, Hex;
    }
}

layout! {
    /// 32 of a port's partition keys.
    #[doc(alias = "IB_ATTR_PKEY_TBL")]
    pub struct PKeyTable[64]: SUBNET, 0x0016 {
        /// The keys; partition 0 marks an unused entry.
        pkeys, set_pkeys, PKEYS: [PKey; 32], 0, 512, "PKeyTbl", BareHex;
    }
}

layout! {
    /// The lane that each service level takes from one port to another.
    #[doc(alias = "IB_ATTR_SLVL_TABLE")]
    #[doc(alias = "mad_dump_sltovl")]
    pub struct SlToVlMappingTable[64]: SUBNET, 0x0017 {
        /// Four bits for each service level, from the top. See [`Self::vls`].
        #[doc(alias = "IB_SLTOVL_MAPPING_TABLE_F")]
        map, set_map, MAP: u64, 0, 64, "SLToVLMap", Hex;
    }
}

impl SlToVlMappingTable {
    /// The lane of each service level. Lane 15 drops the packet.
    pub fn vls(&self) -> [u8; 16] {
        bits::load_each(&self.0, 0, 4, 4)
    }

    /// Sets [`Self::vls`], if no lane is above 15.
    pub fn set_vls(&mut self, vls: [u8; 16]) -> Result<(), RangeError> {
        if vls.iter().any(|&vl| vl > 15) {
            return Err(NOT_A_LANE);
        }
        bits::store_each(vls, &mut self.0, 0, 4, 4);
        Ok(())
    }
}

const NOT_A_LANE: RangeError = RangeError { what: "a virtual lane", bits: 4 };

/// One turn in a [`VlArbitrationTable`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VlWeight([u8; 2]);

impl VlWeight {
    /// A turn for the lane `vl`, from 0 to 15.
    pub const fn new(vl: u8, weight: u8) -> Result<Self, RangeError> {
        if vl > 15 { Err(NOT_A_LANE) } else { Ok(Self([vl, weight])) }
    }

    /// The lane.
    pub const fn vl(self) -> u8 {
        self.0[0] & 0x0f
    }

    /// How much it may send, in units of 64 bytes. 0 skips the turn.
    pub const fn weight(self) -> u8 {
        self.0[1]
    }
}

bits::number! {
    VlWeight: u16, |raw: u16| VlWeight(raw.to_be_bytes()), |turn: VlWeight| u16::from_be_bytes(turn.0);
}

layout! {
    /// 32 turns of a port's lane arbiter.
    #[doc(alias = "IB_ATTR_VL_ARBITRATION", alias = "mad_dump_vlarbitration")]
    pub struct VlArbitrationTable[64]: SUBNET, 0x0018 {
        /// The turns, in order.
        #[doc(alias = "IB_VL_ARBITRATION_TABLE_F")]
        entries, set_entries, ENTRIES: [VlWeight; 32], 0, 512, "VLArbTbl", BareHex;
    }
}

layout! {
    /// Where a switch sends 64 unicast LIDs. Block `n` starts at LID `64 * n`.
    #[doc(alias = "IB_ATTR_LINEARFORWTBL")]
    pub struct LinearForwardingTable[64]: SUBNET, 0x0019 {
        /// The exit port for each LID, or [`Self::NO_ROUTE`].
        #[doc(alias = "IB_LINEAR_FORW_TBL_F")]
        ports, set_ports, PORTS: [u8; 64], 0, 512, "LinearForwTbl", BareHex;
    }
}

impl LinearForwardingTable {
    /// The entry for a LID whose packets are dropped.
    pub const NO_ROUTE: u8 = 0xff;

    /// The block that holds `lid`.
    pub const fn block_of(lid: Lid) -> u16 {
        lid.get() / 64
    }

    /// The exit port for `lid`, given that this is its block.
    pub fn port(&self, lid: Lid) -> Option<u8> {
        Some(self.0[usize::from(lid.get() % 64)]).filter(|&port| port != Self::NO_ROUTE)
    }
}

layout! {
    /// Which of 16 ports get the packets of 32 multicast LIDs.
    ///
    /// Block `n` starts at LID `0xc000 + 32 * n`, and position `p` at port `16 * p`.
    #[doc(alias = "IB_ATTR_MULTICASTFORWTBL")]
    pub struct MulticastForwardingTable[64]: SUBNET, 0x001b {
        /// For each LID, one bit for each port, from bit 0.
        #[doc(alias = "IB_MULTICAST_FORW_TBL_F")]
        port_masks, set_port_masks, PORT_MASKS: [u16; 32], 0, 512, "MulticastForwTbl", BareHex;
    }
}

impl MulticastForwardingTable {
    /// The block that holds `lid`, if it is a multicast LID.
    pub const fn block_of(lid: Lid) -> Option<u16> {
        if lid.is_multicast() { Some((lid.get() - 0xc000) / 32) } else { None }
    }
}
