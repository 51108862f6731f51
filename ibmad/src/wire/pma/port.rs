layout! {
    /// The counters that every port has. They stop at all ones.
    #[doc(alias = "IB_GSI_PORT_COUNTERS")]
    #[doc(alias = "mad_dump_perfcounters")]
    pub struct PortCounters[192]: PERFORMANCE, 0x0012 {
        /// The port.
        #[doc(alias = "IB_PC_PORT_SELECT_F")]
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        #[doc(alias = "IB_PC_COUNTER_SELECT_F")]
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Minor errors on a lane.
        #[doc(alias = "IB_PC_ERR_SYM_F")]
        symbol_error_counter, set_symbol_error_counter, SYMBOL_ERROR_COUNTER: u16, 32, 16, "SymbolErrorCounter", Decimal;
        /// Times that the link retrained and recovered.
        #[doc(alias = "IB_PC_LINK_RECOVERS_F")]
        link_error_recovery_counter, set_link_error_recovery_counter, LINK_ERROR_RECOVERY_COUNTER: u8, 48, 8, "LinkErrorRecoveryCounter", Decimal;
        /// Times that the link failed to recover.
        #[doc(alias = "IB_PC_LINK_DOWNED_F")]
        link_downed_counter, set_link_downed_counter, LINK_DOWNED_COUNTER: u8, 56, 8, "LinkDownedCounter", Decimal;
        /// Packets received with an error.
        #[doc(alias = "IB_PC_ERR_RCV_F")]
        port_rcv_errors, set_port_rcv_errors, PORT_RCV_ERRORS: u16, 64, 16, "PortRcvErrors", Decimal;
        /// Packets that an earlier hop had marked as bad.
        #[doc(alias = "IB_PC_ERR_PHYSRCV_F")]
        port_rcv_remote_physical_errors, set_port_rcv_remote_physical_errors, PORT_RCV_REMOTE_PHYSICAL_ERRORS: u16, 80, 16, "PortRcvRemotePhysicalErrors", Decimal;
        /// Packets that the switch could not forward.
        #[doc(alias = "IB_PC_ERR_SWITCH_REL_F")]
        port_rcv_switch_relay_errors, set_port_rcv_switch_relay_errors, PORT_RCV_SWITCH_RELAY_ERRORS: u16, 96, 16, "PortRcvSwitchRelayErrors", Decimal;
        /// Outbound packets dropped because the port was down or congested.
        #[doc(alias = "IB_PC_XMT_DISCARDS_F")]
        port_xmit_discards, set_port_xmit_discards, PORT_XMIT_DISCARDS: u16, 112, 16, "PortXmitDiscards", Decimal;
        /// Outbound packets refused by a filter.
        #[doc(alias = "IB_PC_ERR_XMTCONSTR_F")]
        port_xmit_constraint_errors, set_port_xmit_constraint_errors, PORT_XMIT_CONSTRAINT_ERRORS: u8, 128, 8, "PortXmitConstraintErrors", Decimal;
        /// Inbound packets refused by a filter.
        #[doc(alias = "IB_PC_ERR_RCVCONSTR_F")]
        port_rcv_constraint_errors, set_port_rcv_constraint_errors, PORT_RCV_CONSTRAINT_ERRORS: u8, 136, 8, "PortRcvConstraintErrors", Decimal;
        /// More counters that a Set clears.
        #[doc(alias = "IB_PC_COUNTER_SELECT2_F")]
        counter_select2, set_counter_select2, COUNTER_SELECT2: u8, 144, 8, "CounterSelect2", Hex;
        /// Times that physical errors passed the port's threshold.
        #[doc(alias = "IB_PC_ERR_LOCALINTEG_F")]
        local_link_integrity_errors, set_local_link_integrity_errors?, LOCAL_LINK_INTEGRITY_ERRORS: u8, 152, 4, "LocalLinkIntegrityErrors", Decimal;
        /// Times that buffer overruns passed the port's threshold.
        #[doc(alias = "IB_PC_ERR_EXCESS_OVR_F")]
        excessive_buffer_overrun_errors, set_excessive_buffer_overrun_errors?, EXCESSIVE_BUFFER_OVERRUN_ERRORS: u8, 156, 4, "ExcessiveBufferOverrunErrors", Decimal;
        /// General management packets dropped.
        #[doc(alias = "IB_PC_QP1_DROP_F")]
        qp1_dropped, set_qp1_dropped, QP1_DROPPED: u16, 160, 16, "QP1Dropped", Decimal;
        /// Subnet management packets dropped.
        #[doc(alias = "IB_PC_VL15_DROPPED_F")]
        vl15_dropped, set_vl15_dropped, VL15_DROPPED: u16, 176, 16, "VL15Dropped", Decimal;
        /// Data sent, in words of four bytes.
        #[doc(alias = "IB_PC_XMT_BYTES_F")]
        port_xmit_data, set_port_xmit_data, PORT_XMIT_DATA: u32, 192, 32, "PortXmitData", Decimal;
        /// Data received, in words of four bytes.
        #[doc(alias = "IB_PC_RCV_BYTES_F")]
        port_rcv_data, set_port_rcv_data, PORT_RCV_DATA: u32, 224, 32, "PortRcvData", Decimal;
        /// Packets sent.
        #[doc(alias = "IB_PC_XMT_PKTS_F")]
        port_xmit_pkts, set_port_xmit_pkts, PORT_XMIT_PKTS: u32, 256, 32, "PortXmitPkts", Decimal;
        /// Packets received.
        #[doc(alias = "IB_PC_RCV_PKTS_F")]
        port_rcv_pkts, set_port_rcv_pkts, PORT_RCV_PKTS: u32, 288, 32, "PortRcvPkts", Decimal;
        /// Ticks in which the port had data but could not send.
        #[doc(alias = "IB_PC_XMT_WAIT_F")]
        port_xmit_wait, set_port_xmit_wait, PORT_XMIT_WAIT: u32, 320, 32, "PortXmitWait", Decimal;
    }
}

layout! {
    /// Counters of 64 bits. The agent's [`Capabilities`](super::Capabilities) say which are valid.
    #[doc(alias = "IB_GSI_PORT_COUNTERS_EXT")]
    #[doc(alias = "mad_dump_perfcounters_ext")]
    pub struct PortCountersExtended[192]: PERFORMANCE, 0x001d {
        /// The port.
        #[doc(alias = "IB_PC_EXT_PORT_SELECT_F")]
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The traffic counters that a Set clears.
        #[doc(alias = "IB_PC_EXT_COUNTER_SELECT_F")]
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Data sent, in words of four bytes.
        #[doc(alias = "IB_PC_EXT_XMT_BYTES_F")]
        port_xmit_data, set_port_xmit_data, PORT_XMIT_DATA: u64, 64, 64, "PortXmitData", Decimal;
        /// Data received, in words of four bytes.
        #[doc(alias = "IB_PC_EXT_RCV_BYTES_F")]
        port_rcv_data, set_port_rcv_data, PORT_RCV_DATA: u64, 128, 64, "PortRcvData", Decimal;
        /// Packets sent.
        #[doc(alias = "IB_PC_EXT_XMT_PKTS_F")]
        port_xmit_pkts, set_port_xmit_pkts, PORT_XMIT_PKTS: u64, 192, 64, "PortXmitPkts", Decimal;
        /// Packets received.
        #[doc(alias = "IB_PC_EXT_RCV_PKTS_F")]
        port_rcv_pkts, set_port_rcv_pkts, PORT_RCV_PKTS: u64, 256, 64, "PortRcvPkts", Decimal;
        /// Unicast packets sent.
        #[doc(alias = "IB_PC_EXT_XMT_UPKTS_F")]
        port_unicast_xmit_pkts, set_port_unicast_xmit_pkts, PORT_UNICAST_XMIT_PKTS: u64, 320, 64, "PortUnicastXmitPkts", Decimal;
        /// Unicast packets received.
        #[doc(alias = "IB_PC_EXT_RCV_UPKTS_F")]
        port_unicast_rcv_pkts, set_port_unicast_rcv_pkts, PORT_UNICAST_RCV_PKTS: u64, 384, 64, "PortUnicastRcvPkts", Decimal;
        /// Multicast packets sent.
        #[doc(alias = "IB_PC_EXT_XMT_MPKTS_F")]
        port_multicast_xmit_pkts, set_port_multicast_xmit_pkts, PORT_MULTICAST_XMIT_PKTS: u64, 448, 64, "PortMulticastXmitPkts", Decimal;
        /// Multicast packets received.
        #[doc(alias = "IB_PC_EXT_RCV_MPKTS_F")]
        port_multicast_rcv_pkts, set_port_multicast_rcv_pkts, PORT_MULTICAST_RCV_PKTS: u64, 512, 64, "PortMulticastRcvPkts", Decimal;
        /// The error counters that a Set clears.
        #[doc(alias = "IB_PC_EXT_COUNTER_SELECT2_F")]
        counter_select2, set_counter_select2, COUNTER_SELECT2: u32, 32, 32, "CounterSelect2", Hex;
        /// Minor errors on a lane.
        #[doc(alias = "IB_PC_EXT_ERR_SYM_F")]
        symbol_error_counter, set_symbol_error_counter, SYMBOL_ERROR_COUNTER: u64, 576, 64, "SymbolErrorCounter", Decimal;
        /// Times that the link retrained and recovered.
        #[doc(alias = "IB_PC_EXT_LINK_RECOVERS_F")]
        link_error_recovery_counter, set_link_error_recovery_counter, LINK_ERROR_RECOVERY_COUNTER: u64, 640, 64, "LinkErrorRecoveryCounter", Decimal;
        /// Times that the link failed to recover.
        #[doc(alias = "IB_PC_EXT_LINK_DOWNED_F")]
        link_downed_counter, set_link_downed_counter, LINK_DOWNED_COUNTER: u64, 704, 64, "LinkDownedCounter", Decimal;
        /// Packets received with an error.
        #[doc(alias = "IB_PC_EXT_ERR_RCV_F")]
        port_rcv_errors, set_port_rcv_errors, PORT_RCV_ERRORS: u64, 768, 64, "PortRcvErrors", Decimal;
        /// Packets that an earlier hop had marked as bad.
        #[doc(alias = "IB_PC_EXT_ERR_PHYSRCV_F")]
        port_rcv_remote_physical_errors, set_port_rcv_remote_physical_errors, PORT_RCV_REMOTE_PHYSICAL_ERRORS: u64, 832, 64, "PortRcvRemotePhysicalErrors", Decimal;
        /// Packets that the switch could not forward.
        #[doc(alias = "IB_PC_EXT_ERR_SWITCH_REL_F")]
        port_rcv_switch_relay_errors, set_port_rcv_switch_relay_errors, PORT_RCV_SWITCH_RELAY_ERRORS: u64, 896, 64, "PortRcvSwitchRelayErrors", Decimal;
        /// Outbound packets dropped because the port was down or congested.
        #[doc(alias = "IB_PC_EXT_XMT_DISCARDS_F")]
        port_xmit_discards, set_port_xmit_discards, PORT_XMIT_DISCARDS: u64, 960, 64, "PortXmitDiscards", Decimal;
        /// Outbound packets refused by a filter.
        #[doc(alias = "IB_PC_EXT_ERR_XMTCONSTR_F")]
        port_xmit_constraint_errors, set_port_xmit_constraint_errors, PORT_XMIT_CONSTRAINT_ERRORS: u64, 1024, 64, "PortXmitConstraintErrors", Decimal;
        /// Inbound packets refused by a filter.
        #[doc(alias = "IB_PC_EXT_ERR_RCVCONSTR_F")]
        port_rcv_constraint_errors, set_port_rcv_constraint_errors, PORT_RCV_CONSTRAINT_ERRORS: u64, 1088, 64, "PortRcvConstraintErrors", Decimal;
        /// Times that physical errors passed the port's threshold.
        #[doc(alias = "IB_PC_EXT_ERR_LOCALINTEG_F")]
        local_link_integrity_errors, set_local_link_integrity_errors, LOCAL_LINK_INTEGRITY_ERRORS: u64, 1152, 64, "LocalLinkIntegrityErrors", Decimal;
        /// Times that buffer overruns passed the port's threshold.
        #[doc(alias = "IB_PC_EXT_ERR_EXCESS_OVR_F")]
        excessive_buffer_overrun_errors, set_excessive_buffer_overrun_errors, EXCESSIVE_BUFFER_OVERRUN_ERRORS: u64, 1216, 64, "ExcessiveBufferOverrunErrors", Decimal;
        /// Subnet management packets dropped.
        #[doc(alias = "IB_PC_EXT_VL15_DROPPED_F")]
        vl15_dropped, set_vl15_dropped, VL15_DROPPED: u64, 1280, 64, "VL15Dropped", Decimal;
        /// Ticks in which the port had data but could not send.
        #[doc(alias = "IB_PC_EXT_XMT_WAIT_F")]
        port_xmit_wait, set_port_xmit_wait, PORT_XMIT_WAIT: u64, 1344, 64, "PortXmitWait", Decimal;
        /// General management packets dropped.
        #[doc(alias = "IB_PC_EXT_QP1_DROP_F")]
        qp1_dropped, set_qp1_dropped, QP1_DROPPED: u64, 1408, 64, "QP1Dropped", Decimal;
    }
}

layout! {
    /// The causes of receive and relay errors. Agents need not have it.
    #[doc(alias = "IB_GSI_PORT_RCV_ERROR_DETAILS")]
    #[doc(alias = "mad_dump_perfcounters_rcv_err")]
    pub struct PortRcvErrorDetails[192]: PERFORMANCE, 0x0015 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Packets with a physical fault, such as a bad CRC.
        #[doc(alias = "IB_PC_RCV_LOCAL_PHY_ERR_F")]
        port_local_physical_errors, set_port_local_physical_errors, PORT_LOCAL_PHYSICAL_ERRORS: u16, 32, 16, "PortLocalPhysicalErrors", Decimal;
        /// Malformed packets.
        #[doc(alias = "IB_PC_RCV_MALFORMED_PKT_ERR_F")]
        port_malformed_packet_errors, set_port_malformed_packet_errors, PORT_MALFORMED_PACKET_ERRORS: u16, 48, 16, "PortMalformedPktErrors", Decimal;
        /// Packets lost to a buffer overrun.
        #[doc(alias = "IB_PC_RCV_BUF_OVR_ERR_F")]
        port_buffer_overrun_errors, set_port_buffer_overrun_errors, PORT_BUFFER_OVERRUN_ERRORS: u16, 64, 16, "PortBufferOverrunErrors", Decimal;
        /// Packets for whose destination there was no route.
        #[doc(alias = "IB_PC_RCV_DLID_MAP_ERR_F")]
        port_dlid_mapping_errors, set_port_dlid_mapping_errors, PORT_DLID_MAPPING_ERRORS: u16, 80, 16, "PortDLIDMappingErrors", Decimal;
        /// Packets dropped by the SL to VL mapping.
        #[doc(alias = "IB_PC_RCV_VL_MAP_ERR_F")]
        port_vl_mapping_errors, set_port_vl_mapping_errors, PORT_VL_MAPPING_ERRORS: u16, 96, 16, "PortVLMappingErrors", Decimal;
        /// Packets routed back out of the port that they came in by.
        #[doc(alias = "IB_PC_RCV_LOOPING_ERR_F")]
        port_looping_errors, set_port_looping_errors, PORT_LOOPING_ERRORS: u16, 112, 16, "PortLoopingErrors", Decimal;
    }
}

layout! {
    /// The causes of discards. Agents need not have it.
    #[doc(alias = "IB_GSI_PORT_XMIT_DISCARD_DETAILS")]
    #[doc(alias = "mad_dump_perfcounters_xmt_disc")]
    pub struct PortXmitDiscardDetails[192]: PERFORMANCE, 0x0016 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Packets dropped because the port was not active.
        #[doc(alias = "IB_PC_XMT_INACT_DISC_F")]
        port_inactive_discards, set_port_inactive_discards, PORT_INACTIVE_DISCARDS: u16, 32, 16, "PortInactiveDiscards", Decimal;
        /// Packets larger than the neighbour's MTU.
        #[doc(alias = "IB_PC_XMT_NEIGH_MTU_DISC_F")]
        port_neighbor_mtu_discards, set_port_neighbor_mtu_discards, PORT_NEIGHBOR_MTU_DISCARDS: u16, 48, 16, "PortNeighborMTUDiscards", Decimal;
        /// Packets that stayed in the switch too long.
        #[doc(alias = "IB_PC_XMT_SW_LIFE_DISC_F")]
        port_sw_lifetime_limit_discards, set_port_sw_lifetime_limit_discards, PORT_SW_LIFETIME_LIMIT_DISCARDS: u16, 64, 16, "PortSwLifetimeLimitDiscards", Decimal;
        /// Packets that stayed at the head of a queue too long.
        #[doc(alias = "IB_PC_XMT_SW_HOL_DISC_F")]
        port_sw_hoq_lifetime_limit_discards, set_port_sw_hoq_lifetime_limit_discards, PORT_SW_HOQ_LIFETIME_LIMIT_DISCARDS: u16, 80, 16, "PortSwHOQLifetimeLimitDiscards", Decimal;
    }
}
