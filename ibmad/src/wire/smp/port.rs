use crate::types::{
    CapabilityMask, CapabilityMask2, Lid, LinkWidth, LinkWidths, PhysState, PortState,
};
use crate::wire::{Key, Mtu};

layout! {
    /// The address, state and link settings of one port. The modifier is the port number.
    ///
    /// On a switch, the addresses, keys and capability masks are valid on port 0 only. The speed
    /// is spread over many fields, which [`Self::speeds`] puts together.
    #[doc(alias = "IB_ATTR_PORT_INFO")]
    #[doc(alias = "mad_dump_portinfo")]
    #[doc(alias = "mad_dump_portstates")]
    pub struct PortInfo[64]: SUBNET, 0x0015 {
        /// The key that subnet management requests must carry.
        #[doc(alias = "IB_PORT_MKEY_F")]
        m_key, set_m_key, M_KEY: Key, 0, 64, "Mkey", Key;
        /// The subnet prefix.
        #[doc(alias = "IB_PORT_GID_PREFIX_F")]
        gid_prefix, set_gid_prefix, GID_PREFIX: u64, 64, 64, "GidPrefix", Hex;
        /// The base LID.
        #[doc(alias = "IB_PORT_LID_F")]
        lid, set_lid, LID: Lid, 128, 16, "Lid", Decimal;
        /// The LID of the master subnet manager.
        #[doc(alias = "IB_PORT_SMLID_F")]
        master_sm_lid, set_master_sm_lid, MASTER_SM_LID: Lid, 144, 16, "SMLid", Decimal;
        /// What the port supports.
        #[doc(alias = "IB_PORT_CAPMASK_F")]
        capability_mask, set_capability_mask, CAPABILITY_MASK: CapabilityMask, 160, 32, "CapMask", Capabilities;
        /// A diagnostic code; 0 means that the port works.
        #[doc(alias = "IB_PORT_DIAG_F")]
        diag_code, set_diag_code, DIAG_CODE: u16, 192, 16, "DiagCode", Hex;
        /// Seconds from a key violation until protection lapses; 0 for never.
        #[doc(alias = "IB_PORT_MKEY_LEASE_F")]
        m_key_lease_period, set_m_key_lease_period, M_KEY_LEASE_PERIOD: u16, 208, 16, "MkeyLeasePeriod", Decimal;
        /// The port by which the request came in.
        #[doc(alias = "IB_PORT_LOCAL_PORT_F")]
        local_port_num, set_local_port_num, LOCAL_PORT_NUM: u8, 224, 8, "LocalPort", Decimal;
        /// The widths that the link may use. In a Set, none means no change.
        #[doc(alias = "IB_PORT_LINK_WIDTH_ENABLED_F")]
        link_width_enabled, set_link_width_enabled, LINK_WIDTH_ENABLED: LinkWidths, 232, 8, "LinkWidthEnabled", Widths;
        /// The widths that the port can use.
        #[doc(alias = "IB_PORT_LINK_WIDTH_SUPPORTED_F")]
        link_width_supported, set_link_width_supported, LINK_WIDTH_SUPPORTED: LinkWidths, 240, 8, "LinkWidthSupported", SupportedWidths;
        /// The width in use.
        #[doc(alias = "IB_PORT_LINK_WIDTH_ACTIVE_F")]
        link_width_active, set_link_width_active, LINK_WIDTH_ACTIVE: LinkWidth, 248, 8, "LinkWidthActive", Width;
        /// The speeds that the port can use: 1 SDR, 2 DDR, 4 QDR.
        #[doc(alias = "IB_PORT_LINK_SPEED_SUPPORTED_F")]
        link_speed_supported, set_link_speed_supported?, LINK_SPEED_SUPPORTED: u8, 256, 4, "LinkSpeedSupported", Speeds;
        /// The logical state.
        #[doc(alias = "IB_PORT_STATE_F")]
        port_state, set_port_state?, PORT_STATE: PortState, 260, 4, "LinkState", PortState;
        /// The physical state.
        #[doc(alias = "IB_PORT_PHYS_STATE_F")]
        port_physical_state, set_port_physical_state?, PORT_PHYSICAL_STATE: PhysState, 264, 4, "PhysLinkState", PhysState;
        /// The physical state that follows the loss of the link.
        #[doc(alias = "IB_PORT_LINK_DOWN_DEF_F")]
        link_down_default_state, set_link_down_default_state?, LINK_DOWN_DEFAULT_STATE: PhysState, 268, 4, "LinkDownDefState", DownState;
        /// What a Get with the wrong key sees: 0 all, 1 all but the key, else nothing.
        #[doc(alias = "IB_PORT_MKEY_PROT_BITS_F")]
        m_key_protect_bits, set_m_key_protect_bits?, M_KEY_PROTECT_BITS: u8, 272, 2, "ProtectBits", Decimal;
        /// The port has 2 to this power LIDs.
        #[doc(alias = "IB_PORT_LMC_F")]
        lmc, set_lmc?, LMC: u8, 277, 3, "LMC", Decimal;
        /// The speed in use, unless an extended one is: 1 SDR, 2 DDR, 4 QDR.
        #[doc(alias = "IB_PORT_LINK_SPEED_ACTIVE_F")]
        link_speed_active, set_link_speed_active?, LINK_SPEED_ACTIVE: u8, 280, 4, "LinkSpeedActive", Speed;
        /// The speeds up to QDR that the link may use. In a Set, 0 means no change.
        #[doc(alias = "IB_PORT_LINK_SPEED_ENABLED_F")]
        link_speed_enabled, set_link_speed_enabled?, LINK_SPEED_ENABLED: u8, 284, 4, "LinkSpeedEnabled", Speeds;
        /// The largest payload that the port sends.
        #[doc(alias = "IB_PORT_NEIGHBOR_MTU_F")]
        neighbor_mtu, set_neighbor_mtu?, NEIGHBOR_MTU: Mtu, 288, 4, "NeighborMTU", Mtu;
        /// The service level that reaches the master subnet manager.
        #[doc(alias = "IB_PORT_SMSL_F")]
        master_sm_sl, set_master_sm_sl?, MASTER_SM_SL: u8, 292, 4, "SMSL", Decimal;
        /// The data lanes that the port has: codes 1 to 5 mean 1, 2, 4, 8 and 15.
        #[doc(alias = "IB_PORT_VL_CAP_F")]
        vl_cap, set_vl_cap?, VL_CAP: u8, 296, 4, "VLCap", Lanes;
        /// How the port wants to be initialised.
        #[doc(alias = "IB_PORT_INIT_TYPE_F")]
        init_type, set_init_type?, INIT_TYPE: u8, 300, 4, "InitType", Hex;
        /// High-priority data, in 4 KiB, that may pass before low priority gets a turn.
        #[doc(alias = "IB_PORT_VL_HIGH_LIMIT_F")]
        vl_high_limit, set_vl_high_limit, VL_HIGH_LIMIT: u8, 304, 8, "VLHighLimit", Decimal;
        /// The size of the high-priority arbitration table.
        #[doc(alias = "IB_PORT_VL_ARBITRATION_HIGH_CAP_F")]
        vl_arbitration_high_cap, set_vl_arbitration_high_cap, VL_ARBITRATION_HIGH_CAP: u8, 312, 8, "VLArbHighCap", Decimal;
        /// The size of the low-priority arbitration table.
        #[doc(alias = "IB_PORT_VL_ARBITRATION_LOW_CAP_F")]
        vl_arbitration_low_cap, set_vl_arbitration_low_cap, VL_ARBITRATION_LOW_CAP: u8, 320, 8, "VLArbLowCap", Decimal;
        /// How the subnet manager initialised the port.
        #[doc(alias = "IB_PORT_INIT_TYPE_REPLY_F")]
        init_type_reply, set_init_type_reply?, INIT_TYPE_REPLY: u8, 328, 4, "InitReply", Hex;
        /// The largest payload that the port supports.
        #[doc(alias = "IB_PORT_MTU_CAP_F")]
        mtu_cap, set_mtu_cap?, MTU_CAP: Mtu, 332, 4, "MtuCap", Mtu;
        /// Head-of-queue discards in a row that stall a lane.
        #[doc(alias = "IB_PORT_VL_STALL_COUNT_F")]
        vl_stall_count, set_vl_stall_count?, VL_STALL_COUNT: u8, 336, 3, "VLStallCount", Decimal;
        /// A packet may head a queue for 4.096 µs times 2 to this power.
        #[doc(alias = "IB_PORT_HOQ_LIFE_F")]
        hoq_life, set_hoq_life?, HOQ_LIFE: u8, 339, 5, "HoqLife", Decimal;
        /// The data lanes in use, coded as [`Self::vl_cap`]. In a Set, 0 means no change.
        #[doc(alias = "IB_PORT_OPER_VLS_F")]
        operational_vls, set_operational_vls?, OPERATIONAL_VLS: u8, 344, 4, "OperVLs", OperationalLanes;
        /// Whether the P_Keys of packets that arrive are checked.
        #[doc(alias = "IB_PORT_PART_EN_INB_F")]
        partition_enforcement_inbound, set_partition_enforcement_inbound, PARTITION_ENFORCEMENT_INBOUND: bool, 348, 1, "PartEnforceInb", Decimal;
        /// Whether the P_Keys of packets that leave are checked.
        #[doc(alias = "IB_PORT_PART_EN_OUTB_F")]
        partition_enforcement_outbound, set_partition_enforcement_outbound, PARTITION_ENFORCEMENT_OUTBOUND: bool, 349, 1, "PartEnforceOutb", Decimal;
        /// Whether raw packets that arrive are dropped.
        #[doc(alias = "IB_PORT_FILTER_RAW_INB_F")]
        filter_raw_inbound, set_filter_raw_inbound, FILTER_RAW_INBOUND: bool, 350, 1, "FilterRawInb", Decimal;
        /// Whether raw packets that would leave are dropped.
        #[doc(alias = "IB_PORT_FILTER_RAW_OUTB_F")]
        filter_raw_outbound, set_filter_raw_outbound, FILTER_RAW_OUTBOUND: bool, 351, 1, "FilterRawOutb", Decimal;
        /// Requests that had the wrong M_Key.
        #[doc(alias = "IB_PORT_MKEY_VIOL_F")]
        m_key_violations, set_m_key_violations, M_KEY_VIOLATIONS: u16, 352, 16, "MkeyViolations", Decimal;
        /// Packets that had the wrong P_Key.
        #[doc(alias = "IB_PORT_PKEY_VIOL_F")]
        pkey_violations, set_pkey_violations, PKEY_VIOLATIONS: u16, 368, 16, "PkeyViolations", Decimal;
        /// Packets that had the wrong Q_Key.
        #[doc(alias = "IB_PORT_QKEY_VIOL_F")]
        q_key_violations, set_q_key_violations, Q_KEY_VIOLATIONS: u16, 384, 16, "QkeyViolations", Decimal;
        /// The size of the GUID table.
        #[doc(alias = "IB_PORT_GUID_CAP_F")]
        guid_cap, set_guid_cap, GUID_CAP: u8, 400, 8, "GuidCap", Decimal;
        /// In a Set, asks the port's clients to register with the SA again.
        #[doc(alias = "IB_PORT_CLIENT_REREG_F")]
        client_reregister, set_client_reregister, CLIENT_REREGISTER: bool, 408, 1, "ClientReregister", Decimal;
        /// Whether multicast packets with a bad P_Key raise no trap.
        #[doc(alias = "IB_PORT_MCAST_PKEY_SUPR_ENAB_F")]
        multicast_pkey_trap_suppression_enabled, set_multicast_pkey_trap_suppression_enabled?, MULTICAST_PKEY_TRAP_SUPPRESSION_ENABLED: u8, 409, 2, "McastPkeyTrapSuppressionEnabled", Decimal;
        /// A packet crosses the subnet within 4.096 µs times 2 to this power.
        #[doc(alias = "IB_PORT_SUBN_TIMEOUT_F")]
        subnet_timeout, set_subnet_timeout?, SUBNET_TIMEOUT: u8, 411, 5, "SubnetTimeout", Decimal;
        /// The agent answers within 4.096 µs times 2 to this power.
        #[doc(alias = "IB_PORT_RESP_TIME_VAL_F")]
        resp_time_value, set_resp_time_value?, RESP_TIME_VALUE: u8, 419, 5, "RespTimeVal", Decimal;
        /// The threshold of link integrity errors.
        #[doc(alias = "IB_PORT_LOCAL_PHYS_ERR_F")]
        local_phy_errors, set_local_phy_errors?, LOCAL_PHY_ERRORS: u8, 424, 4, "LocalPhysErr", Decimal;
        /// The threshold of buffer overrun errors.
        #[doc(alias = "IB_PORT_OVERRUN_ERR_F")]
        overrun_errors, set_overrun_errors?, OVERRUN_ERRORS: u8, 428, 4, "OverrunErr", Decimal;
        /// The most flow control credits that a lane can have.
        #[doc(alias = "IB_PORT_MAX_CREDIT_HINT_F")]
        max_credit_hint, set_max_credit_hint, MAX_CREDIT_HINT: u16, 432, 16, "MaxCreditHint", Decimal;
        /// The link's round trip, in units of 4 ns.
        #[doc(alias = "IB_PORT_LINK_ROUND_TRIP_F")]
        link_round_trip_latency, set_link_round_trip_latency?, LINK_ROUND_TRIP_LATENCY: u32, 456, 24, "RoundTrip", Decimal;
        /// More of what the port supports, if [`Self::capability_mask`] says that it is valid.
        #[doc(alias = "IB_PORT_CAPMASK2_F")]
        capability_mask2, set_capability_mask2, CAPABILITY_MASK2: CapabilityMask2, 480, 16, "CapabilityMask2", Capabilities2;
        /// The extended speed in use: 0 none, 1 FDR, 2 EDR, 4 HDR, 8 NDR.
        #[doc(alias = "IB_PORT_LINK_SPEED_EXT_ACTIVE_F")]
        link_speed_ext_active, set_link_speed_ext_active?, LINK_SPEED_EXT_ACTIVE: u8, 496, 4, "LinkSpeedExtActive", ExtSpeed;
        /// The speeds from FDR to NDR that the port can use.
        #[doc(alias = "IB_PORT_LINK_SPEED_EXT_SUPPORTED_F")]
        link_speed_ext_supported, set_link_speed_ext_supported?, LINK_SPEED_EXT_SUPPORTED: u8, 500, 4, "LinkSpeedExtSupported", ExtSpeeds;
        /// Those that the link may use; 30 means none. In a Set, 0 means no change.
        #[doc(alias = "IB_PORT_LINK_SPEED_EXT_ENABLED_F")]
        link_speed_ext_enabled, set_link_speed_ext_enabled?, LINK_SPEED_EXT_ENABLED: u8, 507, 5, "LinkSpeedExtEnabled", EnabledExtSpeeds;
        /// 1 if the link runs at XDR.
        link_speed_ext_active2, set_link_speed_ext_active2?, LINK_SPEED_EXT_ACTIVE2: u8, 449, 2, "LinkSpeedExtActive2", Ext2Speed;
        /// Bit 0 says that the port can use XDR.
        link_speed_ext_supported2, set_link_speed_ext_supported2?, LINK_SPEED_EXT_SUPPORTED2: u8, 451, 2, "LinkSpeedExtSupported2", Ext2Speeds;
        /// Bit 0 says that the link may use XDR. In a Set, 0 means no change.
        link_speed_ext_enabled2, set_link_speed_ext_enabled2?, LINK_SPEED_EXT_ENABLED2: u8, 453, 3, "LinkSpeedExtEnabled2", Ext2Speeds;
    }
}

impl PortInfo {
    /// Whether [`Self::capability_mask2`] is valid and has all of `wanted`.
    pub fn has_capability2(&self, wanted: CapabilityMask2) -> bool {
        self.capability_mask().contains(CapabilityMask::CAPABILITY_MASK2)
            && self.capability_mask2().contains(wanted)
    }
}

layout! {
    /// A port's forward error correction (FEC). The modifier is the port number.
    ///
    /// Ports with [`CapabilityMask2::PORT_INFO_EXTENDED`] have it.
    #[doc(alias = "IB_ATTR_PORT_INFO_EXT")]
    #[doc(alias = "mad_dump_portinfo_ext")]
    pub struct PortInfoExtended[64]: SUBNET, 0x0033 {
        /// Bit 0 says that the FEC fields are valid.
        #[doc(alias = "IB_PORT_EXT_CAPMASK_F")]
        capability_mask, set_capability_mask, CAPABILITY_MASK: u32, 0, 32, "CapMask", Hex;
        /// The mode in use: 0 none, 1 Fire code, 2 Reed-Solomon, 3 its low-latency form.
        #[doc(alias = "IB_PORT_EXT_FEC_MODE_ACTIVE_F")]
        fec_mode_active, set_fec_mode_active, FEC_MODE_ACTIVE: u16, 32, 16, "FECModeActive", Decimal;
        /// The modes that the port can use at FDR.
        #[doc(alias = "IB_PORT_EXT_FDR_FEC_MODE_SUPPORTED_F")]
        fdr_fec_mode_supported, set_fdr_fec_mode_supported, FDR_FEC_MODE_SUPPORTED: u16, 48, 16, "FDRFECModeSupported", Hex;
        /// The modes that the link may use at FDR.
        #[doc(alias = "IB_PORT_EXT_FDR_FEC_MODE_ENABLED_F")]
        fdr_fec_mode_enabled, set_fdr_fec_mode_enabled, FDR_FEC_MODE_ENABLED: u16, 64, 16, "FDRFECModeEnabled", Hex;
        /// The modes that the port can use at EDR.
        #[doc(alias = "IB_PORT_EXT_EDR_FEC_MODE_SUPPORTED_F")]
        edr_fec_mode_supported, set_edr_fec_mode_supported, EDR_FEC_MODE_SUPPORTED: u16, 80, 16, "EDRFECModeSupported", Hex;
        /// The modes that the link may use at EDR.
        #[doc(alias = "IB_PORT_EXT_EDR_FEC_MODE_ENABLED_F")]
        edr_fec_mode_enabled, set_edr_fec_mode_enabled, EDR_FEC_MODE_ENABLED: u16, 96, 16, "EDRFECModeEnabled", Hex;
        /// The modes that the port can use at HDR.
        #[doc(alias = "IB_PORT_EXT_HDR_FEC_MODE_SUPPORTED_F")]
        hdr_fec_mode_supported, set_hdr_fec_mode_supported, HDR_FEC_MODE_SUPPORTED: u16, 112, 16, "HDRFECModeSupported", Hex;
        /// The modes that the link may use at HDR.
        #[doc(alias = "IB_PORT_EXT_HDR_FEC_MODE_ENABLED_F")]
        hdr_fec_mode_enabled, set_hdr_fec_mode_enabled, HDR_FEC_MODE_ENABLED: u16, 128, 16, "HDRFECModeEnabled", Hex;
        /// The modes that the port can use at NDR.
        #[doc(alias = "IB_PORT_EXT_NDR_FEC_MODE_SUPPORTED_F")]
        ndr_fec_mode_supported, set_ndr_fec_mode_supported, NDR_FEC_MODE_SUPPORTED: u16, 144, 16, "NDRFECModeSupported", Hex;
        /// The modes that the link may use at NDR.
        #[doc(alias = "IB_PORT_EXT_NDR_FEC_MODE_ENABLED_F")]
        ndr_fec_mode_enabled, set_ndr_fec_mode_enabled, NDR_FEC_MODE_ENABLED: u16, 160, 16, "NDRFECModeEnabled", Hex;
    }
}
