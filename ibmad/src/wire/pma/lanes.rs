//! Optional counters for each service level or virtual lane, and of flow and congestion control.

layout! {
    /// Data sent, by service level.
    #[doc(alias = "IB_GSI_PORT_XMIT_DATA_SL")]
    #[doc(alias = "mad_dump_perfcounters_xmt_sl")]
    pub struct PortXmitDataSl[192]: PERFORMANCE, 0x0036 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Words of four bytes, for each service level.
        #[doc(alias("IB_PC_XMT_DATA_SL0_F", "IB_PC_XMT_DATA_SL1_F", "IB_PC_XMT_DATA_SL2_F"))]
        #[doc(alias("IB_PC_XMT_DATA_SL3_F", "IB_PC_XMT_DATA_SL4_F", "IB_PC_XMT_DATA_SL5_F"))]
        #[doc(alias("IB_PC_XMT_DATA_SL6_F", "IB_PC_XMT_DATA_SL7_F", "IB_PC_XMT_DATA_SL8_F"))]
        #[doc(alias("IB_PC_XMT_DATA_SL9_F", "IB_PC_XMT_DATA_SL10_F", "IB_PC_XMT_DATA_SL11_F"))]
        #[doc(alias("IB_PC_XMT_DATA_SL12_F", "IB_PC_XMT_DATA_SL13_F", "IB_PC_XMT_DATA_SL14_F"))]
        #[doc(alias = "IB_PC_XMT_DATA_SL15_F")]
        port_xmit_data_sl, set_port_xmit_data_sl, PORT_XMIT_DATA_SL: u32, 32, 32, "XmtDataSL" * 16, Decimal;
    }
}

layout! {
    /// Data received, by service level.
    #[doc(alias = "IB_GSI_PORT_RCV_DATA_SL")]
    #[doc(alias = "mad_dump_perfcounters_rcv_sl")]
    pub struct PortRcvDataSl[192]: PERFORMANCE, 0x0037 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Words of four bytes, for each service level.
        #[doc(alias("IB_PC_RCV_DATA_SL0_F", "IB_PC_RCV_DATA_SL1_F", "IB_PC_RCV_DATA_SL2_F"))]
        #[doc(alias("IB_PC_RCV_DATA_SL3_F", "IB_PC_RCV_DATA_SL4_F", "IB_PC_RCV_DATA_SL5_F"))]
        #[doc(alias("IB_PC_RCV_DATA_SL6_F", "IB_PC_RCV_DATA_SL7_F", "IB_PC_RCV_DATA_SL8_F"))]
        #[doc(alias("IB_PC_RCV_DATA_SL9_F", "IB_PC_RCV_DATA_SL10_F", "IB_PC_RCV_DATA_SL11_F"))]
        #[doc(alias("IB_PC_RCV_DATA_SL12_F", "IB_PC_RCV_DATA_SL13_F", "IB_PC_RCV_DATA_SL14_F"))]
        #[doc(alias = "IB_PC_RCV_DATA_SL15_F")]
        port_rcv_data_sl, set_port_rcv_data_sl, PORT_RCV_DATA_SL: u32, 32, 32, "RcvDataSL" * 16, Decimal;
    }
}

layout! {
    /// Traffic received with the opcode that PortSamplesControl names.
    #[doc(alias = "IB_GSI_PORT_PORT_OP_RCV_COUNTERS")]
    #[doc(alias = "mad_dump_perfcounters_port_op_rcv_counters")]
    pub struct PortOpRcvCounters[192]: PERFORMANCE, 0x0017 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Packets.
        #[doc(alias = "IB_PC_PORT_OP_RCV_PKTS_F")]
        port_op_rcv_pkts, set_port_op_rcv_pkts, PORT_OP_RCV_PKTS: u32, 32, 32, "PortOpRcvPkts", Decimal;
        /// Words of four bytes.
        #[doc(alias = "IB_PC_PORT_OP_RCV_DATA_F")]
        port_op_rcv_data, set_port_op_rcv_data, PORT_OP_RCV_DATA: u32, 64, 32, "PortOpRcvData", Decimal;
    }
}

layout! {
    /// Flow control packets.
    #[doc(alias = "IB_GSI_PORT_PORT_FLOW_CTL_COUNTERS")]
    #[doc(alias = "mad_dump_perfcounters_port_flow_ctl_counters")]
    pub struct PortFlowCtlCounters[192]: PERFORMANCE, 0x0018 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Those sent.
        #[doc(alias = "IB_PC_PORT_XMIT_FLOW_PKTS_F")]
        port_xmit_flow_pkts, set_port_xmit_flow_pkts, PORT_XMIT_FLOW_PKTS: u32, 32, 32, "PortXmitFlowPkts", Decimal;
        /// Those received.
        #[doc(alias = "IB_PC_PORT_RCV_FLOW_PKTS_F")]
        port_rcv_flow_pkts, set_port_rcv_flow_pkts, PORT_RCV_FLOW_PKTS: u32, 64, 32, "PortRcvFlowPkts", Decimal;
    }
}

layout! {
    /// Packets received with the chosen opcode, by lane.
    #[doc(alias = "IB_GSI_PORT_PORT_VL_OP_PACKETS")]
    #[doc(alias = "mad_dump_perfcounters_port_vl_op_packet")]
    pub struct PortVlOpPackets[192]: PERFORMANCE, 0x0019 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Packets, for each lane.
        #[doc(alias("IB_PC_PORT_VL_OP_PACKETS0_F", "IB_PC_PORT_VL_OP_PACKETS1_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_PACKETS2_F", "IB_PC_PORT_VL_OP_PACKETS3_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_PACKETS4_F", "IB_PC_PORT_VL_OP_PACKETS5_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_PACKETS6_F", "IB_PC_PORT_VL_OP_PACKETS7_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_PACKETS8_F", "IB_PC_PORT_VL_OP_PACKETS9_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_PACKETS10_F", "IB_PC_PORT_VL_OP_PACKETS11_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_PACKETS12_F", "IB_PC_PORT_VL_OP_PACKETS13_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_PACKETS14_F", "IB_PC_PORT_VL_OP_PACKETS15_F"))]
        port_vl_op_packets, set_port_vl_op_packets, PORT_VL_OP_PACKETS: u16, 32, 16, "PortVLOpPackets" * 16, Decimal;
    }
}

layout! {
    /// Data received with the chosen opcode, by lane.
    #[doc(alias = "IB_GSI_PORT_PORT_VL_OP_DATA")]
    #[doc(alias = "mad_dump_perfcounters_port_vl_op_data")]
    pub struct PortVlOpData[192]: PERFORMANCE, 0x001a {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Words of four bytes, for each lane.
        #[doc(alias("IB_PC_PORT_VL_OP_DATA0_F", "IB_PC_PORT_VL_OP_DATA1_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_DATA2_F", "IB_PC_PORT_VL_OP_DATA3_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_DATA4_F", "IB_PC_PORT_VL_OP_DATA5_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_DATA6_F", "IB_PC_PORT_VL_OP_DATA7_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_DATA8_F", "IB_PC_PORT_VL_OP_DATA9_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_DATA10_F", "IB_PC_PORT_VL_OP_DATA11_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_DATA12_F", "IB_PC_PORT_VL_OP_DATA13_F"))]
        #[doc(alias("IB_PC_PORT_VL_OP_DATA14_F", "IB_PC_PORT_VL_OP_DATA15_F"))]
        port_vl_op_data, set_port_vl_op_data, PORT_VL_OP_DATA: u32, 32, 32, "PortVLOpData" * 16, Decimal;
    }
}

layout! {
    /// Flow control updates that came too late, by lane.
    #[doc(alias = "IB_GSI_PORT_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS")]
    #[doc(alias = "mad_dump_perfcounters_port_vl_xmit_flow_ctl_update_errors")]
    pub struct PortVlXmitFlowCtlUpdateErrors[192]: PERFORMANCE, 0x001b {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Errors, up to 3, for each lane.
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS0_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS1_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS2_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS3_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS4_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS5_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS6_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS7_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS8_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS9_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS10_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS11_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS12_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS13_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS14_F")]
        #[doc(alias = "IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS15_F")]
        port_vl_xmit_flow_ctl_update_errors, set_port_vl_xmit_flow_ctl_update_errors?, PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS: u8, 32, 2, "PortVLXmitFlowCtlUpdateErrors" * 16, Decimal;
    }
}

layout! {
    /// Time spent waiting to send, by lane.
    #[doc(alias = "IB_GSI_PORT_PORT_VL_XMIT_WAIT_COUNTERS")]
    #[doc(alias = "mad_dump_perfcounters_port_vl_xmit_wait_counters")]
    pub struct PortVlXmitWaitCounters[192]: PERFORMANCE, 0x001c {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Ticks, for each lane.
        #[doc(alias("IB_PC_PORT_VL_XMIT_WAIT0_F", "IB_PC_PORT_VL_XMIT_WAIT1_F"))]
        #[doc(alias("IB_PC_PORT_VL_XMIT_WAIT2_F", "IB_PC_PORT_VL_XMIT_WAIT3_F"))]
        #[doc(alias("IB_PC_PORT_VL_XMIT_WAIT4_F", "IB_PC_PORT_VL_XMIT_WAIT5_F"))]
        #[doc(alias("IB_PC_PORT_VL_XMIT_WAIT6_F", "IB_PC_PORT_VL_XMIT_WAIT7_F"))]
        #[doc(alias("IB_PC_PORT_VL_XMIT_WAIT8_F", "IB_PC_PORT_VL_XMIT_WAIT9_F"))]
        #[doc(alias("IB_PC_PORT_VL_XMIT_WAIT10_F", "IB_PC_PORT_VL_XMIT_WAIT11_F"))]
        #[doc(alias("IB_PC_PORT_VL_XMIT_WAIT12_F", "IB_PC_PORT_VL_XMIT_WAIT13_F"))]
        #[doc(alias("IB_PC_PORT_VL_XMIT_WAIT14_F", "IB_PC_PORT_VL_XMIT_WAIT15_F"))]
        port_vl_xmit_wait, set_port_vl_xmit_wait, PORT_VL_XMIT_WAIT: u16, 32, 16, "PortVLXmitWait" * 16, Decimal;
    }
}

layout! {
    /// Packets that a switch port dropped under congestion, by lane.
    #[doc(alias = "IB_GSI_SW_PORT_VL_CONGESTION")]
    #[doc(alias = "mad_dump_perfcounters_sw_port_vl_congestion")]
    pub struct SwPortVlCongestion[192]: PERFORMANCE, 0x0030 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Packets, for each lane.
        #[doc(alias("IB_PC_SW_PORT_VL_CONGESTION0_F", "IB_PC_SW_PORT_VL_CONGESTION1_F"))]
        #[doc(alias("IB_PC_SW_PORT_VL_CONGESTION2_F", "IB_PC_SW_PORT_VL_CONGESTION3_F"))]
        #[doc(alias("IB_PC_SW_PORT_VL_CONGESTION4_F", "IB_PC_SW_PORT_VL_CONGESTION5_F"))]
        #[doc(alias("IB_PC_SW_PORT_VL_CONGESTION6_F", "IB_PC_SW_PORT_VL_CONGESTION7_F"))]
        #[doc(alias("IB_PC_SW_PORT_VL_CONGESTION8_F", "IB_PC_SW_PORT_VL_CONGESTION9_F"))]
        #[doc(alias("IB_PC_SW_PORT_VL_CONGESTION10_F", "IB_PC_SW_PORT_VL_CONGESTION11_F"))]
        #[doc(alias("IB_PC_SW_PORT_VL_CONGESTION12_F", "IB_PC_SW_PORT_VL_CONGESTION13_F"))]
        #[doc(alias("IB_PC_SW_PORT_VL_CONGESTION14_F", "IB_PC_SW_PORT_VL_CONGESTION15_F"))]
        sw_port_vl_congestion, set_sw_port_vl_congestion, SW_PORT_VL_CONGESTION: u16, 32, 16, "SWPortVLCongestion" * 16, Decimal;
    }
}

layout! {
    /// Packets received with a congestion notification.
    #[doc(alias = "IB_GSI_PORT_RCV_CON_CTRL")]
    #[doc(alias = "mad_dump_perfcounters_rcv_con_ctrl")]
    pub struct PortRcvConCtrl[192]: PERFORMANCE, 0x0031 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Those with a forward notification.
        #[doc(alias = "IB_PC_RCV_CON_CTRL_PKT_RCV_FECN_F")]
        port_pkt_rcv_fecn, set_port_pkt_rcv_fecn, PORT_PKT_RCV_FECN: u32, 32, 32, "PortPktRcvFECN", Decimal;
        /// Those with a backward notification.
        #[doc(alias = "IB_PC_RCV_CON_CTRL_PKT_RCV_BECN_F")]
        port_pkt_rcv_becn, set_port_pkt_rcv_becn, PORT_PKT_RCV_BECN: u32, 64, 32, "PortPktRcvBECN", Decimal;
    }
}

layout! {
    /// Forward congestion notifications received, by service level.
    #[doc(alias = "IB_GSI_PORT_SL_RCV_FECN")]
    #[doc(alias = "mad_dump_perfcounters_sl_rcv_fecn")]
    pub struct PortSlRcvFecn[192]: PERFORMANCE, 0x0032 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Packets, for each service level.
        #[doc(alias("IB_PC_SL_RCV_FECN0_F", "IB_PC_SL_RCV_FECN1_F", "IB_PC_SL_RCV_FECN2_F"))]
        #[doc(alias("IB_PC_SL_RCV_FECN3_F", "IB_PC_SL_RCV_FECN4_F", "IB_PC_SL_RCV_FECN5_F"))]
        #[doc(alias("IB_PC_SL_RCV_FECN6_F", "IB_PC_SL_RCV_FECN7_F", "IB_PC_SL_RCV_FECN8_F"))]
        #[doc(alias("IB_PC_SL_RCV_FECN9_F", "IB_PC_SL_RCV_FECN10_F", "IB_PC_SL_RCV_FECN11_F"))]
        #[doc(alias("IB_PC_SL_RCV_FECN12_F", "IB_PC_SL_RCV_FECN13_F", "IB_PC_SL_RCV_FECN14_F"))]
        #[doc(alias = "IB_PC_SL_RCV_FECN15_F")]
        port_sl_rcv_fecn, set_port_sl_rcv_fecn, PORT_SL_RCV_FECN: u32, 32, 32, "PortSLRcvFECN" * 16, Decimal;
    }
}

layout! {
    /// Backward congestion notifications received, by service level.
    #[doc(alias = "IB_GSI_PORT_SL_RCV_BECN")]
    #[doc(alias = "mad_dump_perfcounters_sl_rcv_becn")]
    pub struct PortSlRcvBecn[192]: PERFORMANCE, 0x0033 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Packets, for each service level.
        #[doc(alias("IB_PC_SL_RCV_BECN0_F", "IB_PC_SL_RCV_BECN1_F", "IB_PC_SL_RCV_BECN2_F"))]
        #[doc(alias("IB_PC_SL_RCV_BECN3_F", "IB_PC_SL_RCV_BECN4_F", "IB_PC_SL_RCV_BECN5_F"))]
        #[doc(alias("IB_PC_SL_RCV_BECN6_F", "IB_PC_SL_RCV_BECN7_F", "IB_PC_SL_RCV_BECN8_F"))]
        #[doc(alias("IB_PC_SL_RCV_BECN9_F", "IB_PC_SL_RCV_BECN10_F", "IB_PC_SL_RCV_BECN11_F"))]
        #[doc(alias("IB_PC_SL_RCV_BECN12_F", "IB_PC_SL_RCV_BECN13_F", "IB_PC_SL_RCV_BECN14_F"))]
        #[doc(alias = "IB_PC_SL_RCV_BECN15_F")]
        port_sl_rcv_becn, set_port_sl_rcv_becn, PORT_SL_RCV_BECN: u32, 32, 32, "PortSLRcvBECN" * 16, Decimal;
    }
}

layout! {
    /// Time that a port was congested.
    #[doc(alias = "IB_GSI_PORT_XMIT_CON_CTRL")]
    #[doc(alias = "mad_dump_perfcounters_xmit_con_ctrl")]
    pub struct PortXmitConCtrl[192]: PERFORMANCE, 0x0034 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Ticks in which any lane was congested.
        #[doc(alias = "IB_PC_XMIT_CON_CTRL_TIME_CONG_F")]
        port_xmit_time_cong, set_port_xmit_time_cong, PORT_XMIT_TIME_CONG: u32, 32, 32, "PortXmitTimeCong", Decimal;
    }
}

layout! {
    /// Time that a port was congested, by lane.
    #[doc(alias = "IB_GSI_PORT_VL_XMIT_TIME_CONG")]
    #[doc(alias = "mad_dump_perfcounters_vl_xmit_time_cong")]
    pub struct PortVlXmitTimeCong[192]: PERFORMANCE, 0x0035 {
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        counter_select, set_counter_select, COUNTER_SELECT: u16, 16, 16, "CounterSelect", Hex;
        /// Ticks, for each data lane.
        #[doc(alias("IB_PC_VL_XMIT_TIME_CONG0_F", "IB_PC_VL_XMIT_TIME_CONG1_F"))]
        #[doc(alias("IB_PC_VL_XMIT_TIME_CONG2_F", "IB_PC_VL_XMIT_TIME_CONG3_F"))]
        #[doc(alias("IB_PC_VL_XMIT_TIME_CONG4_F", "IB_PC_VL_XMIT_TIME_CONG5_F"))]
        #[doc(alias("IB_PC_VL_XMIT_TIME_CONG6_F", "IB_PC_VL_XMIT_TIME_CONG7_F"))]
        #[doc(alias("IB_PC_VL_XMIT_TIME_CONG8_F", "IB_PC_VL_XMIT_TIME_CONG9_F"))]
        #[doc(alias("IB_PC_VL_XMIT_TIME_CONG10_F", "IB_PC_VL_XMIT_TIME_CONG11_F"))]
        #[doc(alias("IB_PC_VL_XMIT_TIME_CONG12_F", "IB_PC_VL_XMIT_TIME_CONG13_F"))]
        #[doc(alias = "IB_PC_VL_XMIT_TIME_CONG14_F")]
        port_vl_xmit_time_cong, set_port_vl_xmit_time_cong, PORT_VL_XMIT_TIME_CONG: u32, 32, 32, "PortVLXmitTimeCong" * 15, Decimal;
    }
}
