use crate::types::{Guid, Lid, NodeType, Text};
use crate::wire::RangeError;

layout! {
    /// The identity of a node, and of the port by which it was asked.
    #[doc(alias = "IB_ATTR_NODE_INFO")]
    #[doc(alias = "mad_dump_nodeinfo")]
    pub struct NodeInfo[64]: SUBNET, 0x0011 {
        /// The version of the MAD format.
        #[doc(alias = "IB_NODE_BASE_VERS_F")]
        base_version, set_base_version, BASE_VERSION: u8, 0, 8, "BaseVers", Decimal;
        /// The version of the subnet management class.
        #[doc(alias = "IB_NODE_CLASS_VERS_F")]
        class_version, set_class_version, CLASS_VERSION: u8, 8, 8, "ClassVers", Decimal;
        /// The kind of node.
        #[doc(alias = "IB_NODE_TYPE_F")]
        node_type, set_node_type, NODE_TYPE: NodeType, 16, 8, "NodeType", NodeType;
        /// How many ports it has, without a switch's port 0.
        #[doc(alias = "IB_NODE_NPORTS_F")]
        num_ports, set_num_ports, NUM_PORTS: u8, 24, 8, "NumPorts", Decimal;
        /// The GUID that the nodes of one chassis share, or 0.
        #[doc(alias = "IB_NODE_SYSTEM_GUID_F")]
        system_image_guid, set_system_image_guid, SYSTEM_IMAGE_GUID: Guid, 32, 64, "SystemGuid", Hex;
        /// The node's GUID.
        #[doc(alias = "IB_NODE_GUID_F")]
        node_guid, set_node_guid, NODE_GUID: Guid, 96, 64, "Guid", Hex;
        /// The GUID of the port that was asked; on a switch, of port 0.
        #[doc(alias = "IB_NODE_PORT_GUID_F")]
        port_guid, set_port_guid, PORT_GUID: Guid, 160, 64, "PortGuid", Hex;
        /// The size of an end port's P_Key table.
        #[doc(alias = "IB_NODE_PARTITION_CAP_F")]
        partition_cap, set_partition_cap, PARTITION_CAP: u16, 224, 16, "PartCap", Decimal;
        /// The vendor's number for the device.
        #[doc(alias = "IB_NODE_DEVID_F")]
        device_id, set_device_id, DEVICE_ID: u16, 240, 16, "DevId", Hex;
        /// The vendor's revision of the device.
        #[doc(alias = "IB_NODE_REVISION_F")]
        revision, set_revision, REVISION: u32, 256, 32, "Revision", Hex;
        /// The port by which the request came in.
        #[doc(alias = "IB_NODE_LOCAL_PORT_F")]
        local_port_num, set_local_port_num, LOCAL_PORT_NUM: u8, 288, 8, "LocalPort", Decimal;
        /// The vendor's OUI.
        #[doc(alias = "IB_NODE_VENDORID_F")]
        vendor_id, set_vendor_id?, VENDOR_ID: u32, 296, 24, "VendorId", Hex;
    }
}

layout! {
    /// The name that a node was given.
    #[doc(alias = "IB_ATTR_NODE_DESC")]
    #[doc(alias = "mad_dump_nodedesc")]
    pub struct NodeDescription[64]: SUBNET, 0x0010 {
        /// The raw bytes, which need not end in a NUL. See [`Self::text`].
        #[doc(alias = "IB_NODE_DESC_F")]
        node_string, set_node_string, NODE_STRING: [u8; 64], 0, 512, "NodeDesc", Text;
    }
}

impl NodeDescription {
    /// A description of up to 64 bytes.
    pub fn new<'a>(text: impl Into<Text<'a>>) -> Result<Self, RangeError> {
        let mut description = Self::default();
        Self::NODE_STRING.set_bytes(&mut description, text.into().as_bytes())?;
        Ok(description)
    }

    /// The description, up to its first NUL.
    pub fn text(&self) -> Text<'_> {
        Text::until_nul(&self.0)
    }
}

layout! {
    /// The table sizes and forwarding settings of a switch.
    #[doc(alias = "IB_ATTR_SWITCH_INFO")]
    #[doc(alias = "mad_dump_switchinfo")]
    pub struct SwitchInfo[64]: SUBNET, 0x0012 {
        /// The size of the linear forwarding table.
        #[doc(alias = "IB_SW_LINEAR_FDB_CAP_F")]
        linear_fdb_cap, set_linear_fdb_cap, LINEAR_FDB_CAP: u16, 0, 16, "LinearFdbCap", Decimal;
        /// The size of the random forwarding table.
        #[doc(alias = "IB_SW_RANDOM_FDB_CAP_F")]
        random_fdb_cap, set_random_fdb_cap, RANDOM_FDB_CAP: u16, 16, 16, "RandomFdbCap", Decimal;
        /// The size of the multicast forwarding table.
        #[doc(alias = "IB_SW_MCAST_FDB_CAP_F")]
        multicast_fdb_cap, set_multicast_fdb_cap, MULTICAST_FDB_CAP: u16, 32, 16, "McastFdbCap", Decimal;
        /// The highest LID that the linear table forwards.
        #[doc(alias = "IB_SW_LINEAR_FDB_TOP_F")]
        linear_fdb_top, set_linear_fdb_top, LINEAR_FDB_TOP: Lid, 48, 16, "LinearFdbTop", Decimal;
        /// Where packets go that the random table does not list.
        #[doc(alias = "IB_SW_DEF_PORT_F")]
        default_port, set_default_port, DEFAULT_PORT: u8, 64, 8, "DefPort", Decimal;
        /// Where multicast packets go that the table does not list.
        #[doc(alias = "IB_SW_DEF_MCAST_PRIM_F")]
        default_multicast_primary_port, set_default_multicast_primary_port, DEFAULT_MULTICAST_PRIMARY_PORT: u8, 72, 8, "DefMcastPrimPort", Decimal;
        /// Where they go if they came in by the primary port.
        #[doc(alias = "IB_SW_DEF_MCAST_NOT_PRIM_F")]
        default_multicast_not_primary_port, set_default_multicast_not_primary_port, DEFAULT_MULTICAST_NOT_PRIMARY_PORT: u8, 80, 8, "DefMcastNotPrimPort", Decimal;
        /// A packet may stay in the switch for 4.096 µs times 2 to this power.
        #[doc(alias = "IB_SW_LIFE_TIME_F")]
        life_time_value, set_life_time_value?, LIFE_TIME_VALUE: u8, 88, 5, "LifeTime", Decimal;
        /// Whether a link came up or went down. Writing `true` clears it.
        #[doc(alias = "IB_SW_STATE_CHANGE_F")]
        port_state_change, set_port_state_change, PORT_STATE_CHANGE: bool, 93, 1, "StateChange", Decimal;
        /// Bit 0 says that one Set can map the SLs of all ports.
        #[doc(alias = "IB_SW_OPT_SLTOVL_MAPPING_F")]
        optimized_sl_to_vl_mapping_programming, set_optimized_sl_to_vl_mapping_programming?, OPTIMIZED_SL_TO_VL_MAPPING_PROGRAMMING: u8, 94, 2, "OptSLtoVLMapping", Decimal;
        /// How many LID ranges the random table holds for each port.
        #[doc(alias = "IB_SW_LIDS_PER_PORT_F")]
        lids_per_port, set_lids_per_port, LIDS_PER_PORT: u16, 96, 16, "LidsPerPort", Decimal;
        /// The size of an external port's P_Key table.
        #[doc(alias = "IB_SW_PARTITION_ENFORCE_CAP_F")]
        partition_enforcement_cap, set_partition_enforcement_cap, PARTITION_ENFORCEMENT_CAP: u16, 112, 16, "PartEnforceCap", Decimal;
        /// Whether it can check the P_Keys of packets that arrive.
        #[doc(alias = "IB_SW_PARTITION_ENF_INB_F")]
        inbound_enforcement_cap, set_inbound_enforcement_cap, INBOUND_ENFORCEMENT_CAP: bool, 128, 1, "InboundPartEnf", Decimal;
        /// Whether it can check the P_Keys of packets that leave.
        #[doc(alias = "IB_SW_PARTITION_ENF_OUTB_F")]
        outbound_enforcement_cap, set_outbound_enforcement_cap, OUTBOUND_ENFORCEMENT_CAP: bool, 129, 1, "OutboundPartEnf", Decimal;
        /// Whether it can drop raw packets that arrive.
        #[doc(alias = "IB_SW_FILTER_RAW_INB_F")]
        filter_raw_inbound_cap, set_filter_raw_inbound_cap, FILTER_RAW_INBOUND_CAP: bool, 130, 1, "FilterRawInbound", Decimal;
        /// Whether it can drop raw packets that would leave.
        #[doc(alias = "IB_SW_FILTER_RAW_OUTB_F")]
        filter_raw_outbound_cap, set_filter_raw_outbound_cap, FILTER_RAW_OUTBOUND_CAP: bool, 131, 1, "FilterRawOutbound", Decimal;
        /// Whether port 0 is a full end port, with counters of its own.
        #[doc(alias = "IB_SW_ENHANCED_PORT0_F")]
        enhanced_port0, set_enhanced_port0, ENHANCED_PORT0: bool, 132, 1, "EnhancedPort0", Decimal;
        /// The highest multicast LID that it forwards, or 0 if not in use.
        #[doc(alias = "IB_SW_MCAST_FDB_TOP_F")]
        multicast_fdb_top, set_multicast_fdb_top, MULTICAST_FDB_TOP: Lid, 144, 16, "MulticastFDBTop", Hex;
    }
}
