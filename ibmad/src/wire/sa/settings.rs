//! Records that wrap a subnet management attribute, as the subnet manager last saw or set it.

use super::NodeRecord;
use crate::types::{Guid, Lid};
use crate::wire::smp::{
    LinearForwardingTable, MulticastForwardingTable, NodeInfo, PKeyTable, PortInfo,
    SlToVlMappingTable, SmState, SwitchInfo, VlArbitrationTable,
};
use crate::wire::{Field, Key, Layout, Style};

/// Gives a record a getter and a setter for the attribute in the bytes `$place`.
macro_rules! wraps {
    ($($(#[$doc:meta])* $record:ident [$place:expr]: $get:ident, $set:ident, $type:ty;)*) => {$(
        impl $record {
            $(#[$doc])*
            pub fn $get(&self) -> $type {
                let mut attribute = <$type>::default();
                copy_prefix(attribute.bytes_mut(), &self.bytes()[$place]);
                attribute
            }

            #[doc = concat!("Sets [`Self::", stringify!($get), "`].")]
            pub fn $set(&mut self, value: &$type) {
                copy_prefix(&mut self.bytes_mut()[$place], value.bytes());
            }
        }
    )*};
}

/// An attribute spans a whole SMP, but a record holds only its defined bytes.
fn copy_prefix(to: &mut [u8], from: &[u8]) {
    let length = to.len().min(from.len());
    to[..length].copy_from_slice(&from[..length]);
}

wraps! {
    /// What the port says of its node.
    NodeRecord[4..44]: node_info, set_node_info, NodeInfo;
    /// The port's settings. Only a trusted query sees the M_Key.
    PortInfoRecord[4..]: port_info, set_port_info, PortInfo;
    /// The switch's settings.
    SwitchInfoRecord[4..]: switch_info, set_switch_info, SwitchInfo;
    /// The lanes.
    SlToVlRecord[8..]: table, set_table, SlToVlMappingTable;
    /// The block.
    VlArbitrationRecord[8..]: table, set_table, VlArbitrationTable;
    /// The block.
    PKeyTableRecord[8..]: table, set_table, PKeyTable;
    /// The block.
    LinearForwardingRecord[8..]: table, set_table, LinearForwardingTable;
    /// The block.
    MulticastForwardingRecord[8..]: table, set_table, MulticastForwardingTable;
}

layout! {
    /// The [`PortInfo`] of one port.
    #[doc(alias = "ib_portinfo_record_t")]
    pub struct PortInfoRecord[68]: SUBNET_ADMIN, 0x0012 {
        /// The port's LID; on a switch, that of port 0.
        lid, set_lid, LID: Lid, 0, 16, "EndportLID", Decimal;
        /// The port's number.
        port_num, set_port_num, PORT_NUM: u8, 16, 8, "PortNum", Decimal;
        /// In a query, bit 7 says that the asker understands extended link speeds.
        options, set_options, OPTIONS: u8, 24, 8, "Options", Hex;
    }
}

impl PortInfoRecord {
    /// Where [`PortInfo::capability_mask`] lies in the record.
    pub const CAPABILITY_MASK: Field<Self> = Field::new("CapMask", 192, 32, Style::Hex);
}

layout! {
    /// The [`SwitchInfo`] of one switch.
    #[doc(alias = "ib_switch_info_record_t")]
    pub struct SwitchInfoRecord[24]: SUBNET_ADMIN, 0x0014 {
        /// The switch's LID.
        lid, set_lid, LID: Lid, 0, 16, "LID", Decimal;
    }
}

layout! {
    /// One subnet manager, master or not.
    #[doc(alias = "SMInfoRecord", alias = "ib_sminfo_record_t")]
    pub struct SmInfoRecord[25]: SUBNET_ADMIN, 0x0018 {
        /// The LID of its port.
        lid, set_lid, LID: Lid, 0, 16, "LID", Decimal;
        /// The GUID of its port.
        guid, set_guid, GUID: Guid, 32, 64, "GUID", Hex;
        /// The key that managers show each other. Only a trusted query sees it.
        sm_key, set_sm_key, SM_KEY: Key, 96, 64, "SM_Key", Key;
        /// A count that grows while it works.
        act_count, set_act_count, ACT_COUNT: u32, 160, 32, "ActCount", Decimal;
        /// The highest priority becomes master.
        priority, set_priority?, PRIORITY: u8, 192, 4, "Priority", Decimal;
        /// Its role.
        sm_state, set_sm_state?, SM_STATE: SmState, 196, 4, "SMState", Decimal;
    }
}

layout! {
    /// The virtual lane of each service level, from one port of a node to another.
    #[doc(alias = "SLtoVLMappingTableRecord", alias = "ib_slvl_table_record_t")]
    pub struct SlToVlRecord[16]: SUBNET_ADMIN, 0x0013 {
        /// The LID of the port, or of the switch.
        lid, set_lid, LID: Lid, 0, 16, "LID", Decimal;
        /// On a switch, the port that packets arrive by.
        input_port_num, set_input_port_num, INPUT_PORT_NUM: u8, 16, 8, "InputPortNum", Decimal;
        /// On a switch, the port that they leave by.
        output_port_num, set_output_port_num, OUTPUT_PORT_NUM: u8, 24, 8, "OutputPortNum", Decimal;
    }
}

layout! {
    /// A block of a port's VL arbitration table.
    #[doc(alias = "VLArbitrationTableRecord", alias = "ib_vl_arb_table_record_t")]
    pub struct VlArbitrationRecord[72]: SUBNET_ADMIN, 0x0036 {
        /// The LID of the port, or of the switch.
        lid, set_lid, LID: Lid, 0, 16, "LID", Decimal;
        /// The port's number.
        port_num, set_port_num, PORT_NUM: u8, 16, 8, "OutputPortNum", Decimal;
        /// 1 and 2 for low priority, 3 and 4 for high.
        block_num, set_block_num, BLOCK_NUM: u8, 24, 8, "BlockNum", Decimal;
    }
}

layout! {
    /// A block of a port's P_Key table. Only a trusted query gets these.
    #[doc(alias = "ib_pkey_table_record_t")]
    pub struct PKeyTableRecord[72]: SUBNET_ADMIN, 0x0033 {
        /// The LID of the port, or of the switch.
        lid, set_lid, LID: Lid, 0, 16, "LID", Decimal;
        /// The number of the block. OpenSM on a little-endian host answers with its bytes swapped.
        block_num, set_block_num, BLOCK_NUM: u16, 16, 16, "BlockNum", Decimal;
        /// The port's number.
        port_num, set_port_num, PORT_NUM: u8, 32, 8, "PortNum", Decimal;
    }
}

layout! {
    /// A block of a switch's linear forwarding table.
    #[doc(alias = "LFTRecord", alias = "ib_lft_record_t")]
    pub struct LinearForwardingRecord[72]: SUBNET_ADMIN, 0x0015 {
        /// The switch's LID.
        lid, set_lid, LID: Lid, 0, 16, "LID", Decimal;
        /// The number of the block, which covers 64 LIDs.
        block_num, set_block_num, BLOCK_NUM: u16, 16, 16, "BlockNum", Decimal;
    }
}

layout! {
    /// A block of a switch's multicast forwarding table.
    #[doc(alias = "MFTRecord", alias = "ib_mft_record_t")]
    pub struct MulticastForwardingRecord[72]: SUBNET_ADMIN, 0x0017 {
        /// The switch's LID.
        lid, set_lid, LID: Lid, 0, 16, "LID", Decimal;
        /// Which 16 ports the masks cover.
        position, set_position?, POSITION: u8, 16, 4, "Position", Decimal;
        /// The number of the block, which covers 32 multicast LIDs.
        block_num, set_block_num?, BLOCK_NUM: u16, 23, 9, "BlockNum", Decimal;
    }
}
