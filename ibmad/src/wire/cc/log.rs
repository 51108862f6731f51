use crate::types::Lid;
use crate::wire::{Attribute, Class};

layout! {
    /// A node's recent congestion events, in a form that depends on its type.
    #[doc(alias = "IB_CC_ATTR_CONGESTION_LOG")]
    #[doc(alias = "mad_dump_cc_congestionlog")]
    pub struct CongestionLog[224] {
        /// 1 for a switch, 2 for a CA.
        #[doc(alias = "IB_CC_CONGESTION_LOG_LOGTYPE_F")]
        log_type, set_log_type, LOG_TYPE: u8, 0, 8, "LogType", Decimal;
        /// Bit 0 says that the key's lease is running out.
        #[doc(alias = "IB_CC_CONGESTION_LOG_CONGESTION_FLAGS_F")]
        congestion_flags, set_congestion_flags, CONGESTION_FLAGS: u8, 8, 8, "CongestionFlags", Hex;
    }
}

impl Attribute for CongestionLog {
    const CLASS: Class = Class::CONGESTION;
    const ID: u16 = 0x0013;
    // The log also takes the bytes that the class otherwise reserves.
    const DATA_OFFSET: usize = 32;
}

impl CongestionLog {
    /// The rest of the log, if it is a switch's.
    pub fn switch(&self) -> Option<SwitchLog> {
        (self.log_type() == 1).then_some(SwitchLog(self.0))
    }

    /// The rest of the log, if it is a CA's.
    pub fn ca(&self) -> Option<CaLog> {
        (self.log_type() == 2).then_some(CaLog(self.0))
    }
}

layout! {
    /// The [`CongestionLog`] of a switch.
    #[doc(alias = "mad_dump_cc_congestionlogswitch")]
    pub struct SwitchLog[224] {
        /// Events since the log was last read.
        #[doc(alias = "IB_CC_CONGESTION_LOG_SWITCH_LOG_EVENTS_COUNTER_F")]
        log_events_counter, set_log_events_counter, LOG_EVENTS_COUNTER: u16, 16, 16, "LogEventsCounter", Decimal;
        /// The time of reading.
        #[doc(alias = "IB_CC_CONGESTION_LOG_SWITCH_CURRENT_TIME_STAMP_F")]
        current_time_stamp, set_current_time_stamp, CURRENT_TIME_STAMP: u32, 32, 32, "CurrentTimeStamp", Decimal;
        /// One bit for each port that marked packets; port 0 is the last.
        #[doc(alias = "IB_CC_CONGESTION_LOG_SWITCH_PORTMAP_F")]
        port_map, set_port_map, PORT_MAP: [u8; 32], 64, 256, "PortMap", BareHex;
    }
}

entries! {
    /// The last 15 events. An unused entry is all zeros.
    SwitchLog: [SwitchLogEvent; 15] at 40
}

layout! {
    /// A packet that a switch marked.
    #[doc(alias = "mad_dump_cc_congestionlogentryswitch")]
    pub struct SwitchLogEvent[12] {
        /// Its source.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_SWITCH_SLID_F")]
        slid, set_slid, SLID: Lid, 0, 16, "SLID", Decimal;
        /// Its destination.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_SWITCH_DLID_F")]
        dlid, set_dlid, DLID: Lid, 16, 16, "DLID", Decimal;
        /// Its service level.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_SWITCH_SL_F")]
        sl, set_sl?, SL: u8, 32, 4, "SL", Decimal;
        /// When it was marked.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_SWITCH_TIMESTAMP_F")]
        timestamp, set_timestamp, TIMESTAMP: u32, 64, 32, "Timestamp", Decimal;
    }
}

layout! {
    /// The [`CongestionLog`] of a CA.
    #[doc(alias = "mad_dump_cc_congestionlogca")]
    pub struct CaLog[224] {
        /// Events since the log was last read.
        #[doc(alias = "IB_CC_CONGESTION_LOG_CA_THRESHOLD_EVENT_COUNTER_F")]
        threshold_event_counter, set_threshold_event_counter, THRESHOLD_EVENT_COUNTER: u16, 16, 16, "ThresholdEventCounter", Decimal;
        /// One bit for each service level that reached its threshold.
        #[doc(alias = "IB_CC_CONGESTION_LOG_CA_THRESHOLD_CONGESTION_EVENT_MAP_F")]
        threshold_congestion_event_map, set_threshold_congestion_event_map, THRESHOLD_CONGESTION_EVENT_MAP: u16, 32, 16, "ThresholdCongestionEventMap", Hex;
        /// The time of reading.
        #[doc(alias = "IB_CC_CONGESTION_LOG_CA_CURRENT_TIMESTAMP_F")]
        current_time_stamp, set_current_time_stamp, CURRENT_TIME_STAMP: u32, 64, 32, "CurrentTimeStamp", Decimal;
    }
}

entries! {
    /// The last 13 events. An unused entry is all zeros.
    CaLog: [CaLogEvent; 13] at 12
}

layout! {
    /// A flow that was slowed down past its threshold.
    #[doc(alias = "mad_dump_cc_congestionlogentryca")]
    pub struct CaLogEvent[16] {
        /// The local queue pair.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_CA_LOCAL_QP_CN_ENTRY_F")]
        local_qp, set_local_qp?, LOCAL_QP: u32, 0, 24, "Local_QP_CN_Entry", Decimal;
        /// The service level.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_CA_SL_CN_ENTRY_F")]
        sl, set_sl?, SL: u8, 24, 4, "SL_CN_Entry", Decimal;
        /// The transport service of the queue pair.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_CA_SERVICE_TYPE_CN_ENTRY_F")]
        service_type, set_service_type?, SERVICE_TYPE: u8, 28, 4, "Service_Type_CN_Entry", Hex;
        /// The remote queue pair.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_CA_REMOTE_QP_NUMBER_CN_ENTRY_F")]
        remote_qp, set_remote_qp?, REMOTE_QP: u32, 32, 24, "Remote_QP_Number_CN_Entry", Decimal;
        /// The local port.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_CA_LOCAL_LID_CN_F")]
        local_lid, set_local_lid, LOCAL_LID: Lid, 64, 16, "Local_LID_CN", Decimal;
        /// The remote port.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_CA_REMOTE_LID_CN_ENTRY_F")]
        remote_lid, set_remote_lid, REMOTE_LID: Lid, 80, 16, "Remote_LID_CN_Entry", Decimal;
        /// When it happened.
        #[doc(alias = "IB_CC_CONGESTION_LOG_ENTRY_CA_TIMESTAMP_CN_ENTRY_F")]
        timestamp, set_timestamp, TIMESTAMP: u32, 96, 32, "Timestamp_CN_Entry", Decimal;
    }
}
