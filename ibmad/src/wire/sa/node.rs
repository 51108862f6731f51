use crate::types::{Guid, Lid, NodeType, Text};
use crate::wire::bits::Bits;

layout! {
    /// One addressable port, with its node's NodeInfo and description. A switch has one record.
    #[doc(alias = "ib_node_record_t")]
    pub struct NodeRecord[108]: SUBNET_ADMIN, 0x0011 {
        /// The port's base LID.
        #[doc(alias = "IB_SA_NR_LID_F")]
        lid, set_lid, LID: Lid, 0, 16, "Lid", Decimal;
        /// The MAD base version that the node speaks.
        #[doc(alias = "IB_SA_NR_BASEVER_F")]
        base_version, set_base_version, BASE_VERSION: u8, 32, 8, "BaseVers", Decimal;
        /// The subnet management version that the node speaks.
        #[doc(alias = "IB_SA_NR_CLASSVER_F")]
        class_version, set_class_version, CLASS_VERSION: u8, 40, 8, "ClassVers", Decimal;
        /// The kind of node.
        #[doc(alias = "IB_SA_NR_TYPE_F")]
        node_type, set_node_type, NODE_TYPE: NodeType, 48, 8, "NodeType", NodeType;
        /// The number of physical ports.
        #[doc(alias = "IB_SA_NR_NPORTS_F")]
        num_ports, set_num_ports, NUM_PORTS: u8, 56, 8, "NumPorts", Decimal;
        /// The GUID that the nodes of one system share.
        #[doc(alias = "IB_SA_NR_SYSTEM_GUID_F")]
        system_image_guid, set_system_image_guid, SYSTEM_IMAGE_GUID: Guid, 64, 64, "SystemGuid", Hex;
        /// The node's GUID.
        #[doc(alias = "IB_SA_NR_GUID_F")]
        node_guid, set_node_guid, NODE_GUID: Guid, 128, 64, "Guid", Hex;
        /// The port's GUID.
        #[doc(alias = "IB_SA_NR_PORT_GUID_F")]
        port_guid, set_port_guid, PORT_GUID: Guid, 192, 64, "PortGuid", Hex;
        /// The size of the P_Key table.
        #[doc(alias = "IB_SA_NR_PARTITION_CAP_F")]
        partition_cap, set_partition_cap, PARTITION_CAP: u16, 256, 16, "PartCap", Decimal;
        /// The vendor's device id.
        #[doc(alias = "IB_SA_NR_DEVID_F")]
        device_id, set_device_id, DEVICE_ID: u16, 272, 16, "DevId", Hex;
        /// The device's revision.
        #[doc(alias = "IB_SA_NR_REVISION_F")]
        revision, set_revision, REVISION: u32, 288, 32, "Revision", Hex;
        /// The port's number. On a switch, the port that the subnet manager came in by.
        #[doc(alias = "IB_SA_NR_LOCAL_PORT_F")]
        local_port_num, set_local_port_num, LOCAL_PORT_NUM: u8, 320, 8, "LocalPort", Decimal;
        /// The vendor's OUI.
        #[doc(alias = "IB_SA_NR_VENDORID_F")]
        vendor_id, set_vendor_id?, VENDOR_ID: u32, 328, 24, "VendorId", Hex;
        /// The description, padded with NULs: see [`Self::description`].
        #[doc(alias = "IB_SA_NR_NODEDESC_F")]
        node_description, set_node_description, NODE_DESCRIPTION: [u8; 64], 352, 512, "NodeDesc", Text;
    }
}

impl NodeRecord {
    /// The node's description.
    pub fn description(&self) -> Text<'_> {
        Text::until_nul(&self.0[Self::NODE_DESCRIPTION.offset() / 8..])
    }
}

layout! {
    /// One direction of a link.
    #[doc(alias = "ib_link_record_t")]
    pub struct LinkRecord[8]: SUBNET_ADMIN, 0x0020 {
        /// The LID of the near end.
        from_lid, set_from_lid, FROM_LID: Lid, 0, 16, "FromLID", Decimal;
        /// The port number of the near end.
        from_port, set_from_port, FROM_PORT: u8, 16, 8, "FromPort", Decimal;
        /// The port number of the far end.
        to_port, set_to_port, TO_PORT: u8, 24, 8, "ToPort", Decimal;
        /// The LID of the far end.
        to_lid, set_to_lid, TO_LID: Lid, 32, 16, "ToLID", Decimal;
    }
}

layout! {
    /// A block of eight GUIDs of a port. Unassigned entries are 0.
    #[doc(alias = "GUIDInfoRecord", alias = "ib_guidinfo_record_t")]
    pub struct GuidInfoRecord[72]: SUBNET_ADMIN, 0x0030 {
        /// The port's LID.
        #[doc(alias = "IB_SA_GIR_LID_F")]
        lid, set_lid, LID: Lid, 0, 16, "Lid", Decimal;
        /// The number of the block.
        #[doc(alias = "IB_SA_GIR_BLOCKNUM_F")]
        block_num, set_block_num, BLOCK_NUM: u8, 16, 8, "BlockNum", Decimal;
        /// Entry 0 of the block.
        #[doc(alias = "IB_SA_GIR_GUID0_F")]
        guid0, set_guid0, GUID0: Guid, 64, 64, "Guid0", Hex;
        /// Entry 1 of the block.
        #[doc(alias = "IB_SA_GIR_GUID1_F")]
        guid1, set_guid1, GUID1: Guid, 128, 64, "Guid1", Hex;
        /// Entry 2 of the block.
        #[doc(alias = "IB_SA_GIR_GUID2_F")]
        guid2, set_guid2, GUID2: Guid, 192, 64, "Guid2", Hex;
        /// Entry 3 of the block.
        #[doc(alias = "IB_SA_GIR_GUID3_F")]
        guid3, set_guid3, GUID3: Guid, 256, 64, "Guid3", Hex;
        /// Entry 4 of the block.
        #[doc(alias = "IB_SA_GIR_GUID4_F")]
        guid4, set_guid4, GUID4: Guid, 320, 64, "Guid4", Hex;
        /// Entry 5 of the block.
        #[doc(alias = "IB_SA_GIR_GUID5_F")]
        guid5, set_guid5, GUID5: Guid, 384, 64, "Guid5", Hex;
        /// Entry 6 of the block.
        #[doc(alias = "IB_SA_GIR_GUID6_F")]
        guid6, set_guid6, GUID6: Guid, 448, 64, "Guid6", Hex;
        /// Entry 7 of the block.
        #[doc(alias = "IB_SA_GIR_GUID7_F")]
        guid7, set_guid7, GUID7: Guid, 512, 64, "Guid7", Hex;
    }
}

impl GuidInfoRecord {
    /// All entries of the block.
    pub fn guids(&self) -> [Guid; 8] {
        core::array::from_fn(|index| Bits::load(&self.0, Self::GUID0.offset() + index * 64, 64))
    }
}
