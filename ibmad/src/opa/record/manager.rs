use std::time::Duration;

use super::Categories;
use crate::opa::{Capabilities, Lid, PmFlags};
use crate::types::{Gid, PKey};

layout! {
    /// The version and capabilities of a PA.
    #[doc(alias = "STL_CLASS_PORT_INFO")]
    pub struct ClassPortInfo[80] {
        /// The version of MADs.
        base_version, set_base_version, BASE_VERSION: u8, 0, 8, "BaseVersion", Decimal;
        /// The version of the class.
        class_version, set_class_version, CLASS_VERSION: u8, 8, 8, "ClassVersion", Decimal;
        /// What it can do.
        capabilities, set_capabilities, CAPABILITIES: Capabilities, 2 * 8, 16, "CapMask", Hex;
        /// The second capability mask, of which the PA defines no bit.
        capabilities2, set_capabilities2?, CAPABILITIES2: u32, 4 * 8, 27, "CapMask2", Hex;
        /// The exponent behind [`Self::response_time`].
        resp_time_value, set_resp_time_value?, RESP_TIME_VALUE: u8,
            7 * 8 + 3, 5, "RespTimeValue", Decimal;
        /// The GID to ask instead.
        redirect_gid, set_redirect_gid, REDIRECT_GID: Gid, 8 * 8, 128, "RedirectGID", BareHex;
        /// The traffic class of redirected requests.
        redirect_traffic_class, set_redirect_traffic_class, REDIRECT_TRAFFIC_CLASS: u8,
            24 * 8, 8, "RedirectTClass", Hex;
        /// The flow label of redirected requests.
        redirect_flow_label, set_redirect_flow_label?, REDIRECT_FLOW_LABEL: u32,
            25 * 8 + 4, 20, "RedirectFlowLabel", Hex;
        /// The LID to ask instead.
        redirect_lid, set_redirect_lid, REDIRECT_LID: Lid, 28 * 8, 32, "RedirectLID", Hex;
        /// The service level of redirected requests.
        redirect_sl, set_redirect_sl?, REDIRECT_SL: u8, 32 * 8, 5, "RedirectSL", Decimal;
        /// The queue pair to ask instead.
        redirect_qp, set_redirect_qp?, REDIRECT_QP: u32, 33 * 8, 24, "RedirectQP", Hex;
        /// The Q_Key of redirected requests.
        redirect_q_key, set_redirect_q_key, REDIRECT_Q_KEY: u32, 36 * 8, 32, "RedirectQKey", Hex;
        /// The GID that traps go to.
        trap_gid, set_trap_gid, TRAP_GID: Gid, 40 * 8, 128, "TrapGID", BareHex;
        /// The traffic class of traps.
        trap_traffic_class, set_trap_traffic_class, TRAP_TRAFFIC_CLASS: u8,
            56 * 8, 8, "TrapTClass", Hex;
        /// The flow label of traps.
        trap_flow_label, set_trap_flow_label?, TRAP_FLOW_LABEL: u32,
            57 * 8 + 4, 20, "TrapFlowLabel", Hex;
        /// The LID that traps go to.
        trap_lid, set_trap_lid, TRAP_LID: Lid, 60 * 8, 32, "TrapLID", Hex;
        /// The hop limit of traps.
        trap_hop_limit, set_trap_hop_limit, TRAP_HOP_LIMIT: u8, 64 * 8, 8, "TrapHopLimit", Decimal;
        /// The queue pair that traps go to.
        trap_qp, set_trap_qp?, TRAP_QP: u32, 65 * 8, 24, "TrapQP", Hex;
        /// The Q_Key of traps.
        trap_q_key, set_trap_q_key, TRAP_Q_KEY: u32, 68 * 8, 32, "TrapQKey", Hex;
        /// The P_Key of traps.
        trap_pkey, set_trap_pkey, TRAP_PKEY: PKey, 72 * 8, 16, "TrapPKey", Hex;
        /// The P_Key of redirected requests.
        redirect_pkey, set_redirect_pkey, REDIRECT_PKEY: PKey, 74 * 8, 16, "RedirectPKey", Hex;
        /// The service level of traps.
        trap_sl, set_trap_sl?, TRAP_SL: u8, 76 * 8, 5, "TrapSL", Decimal;
    }
}

impl ClassPortInfo {
    /// The longest that the PA expects to take over a request.
    pub fn response_time(&self) -> Duration {
        Duration::from_nanos(4096 << self.resp_time_value())
    }
}

layout! {
    /// How much each counter adds to the congestion category.
    #[doc(alias = "STL_CONGESTION_WEIGHTS_T")]
    pub struct CongestionWeights[8] {
        /// For waiting to transmit.
        xmit_wait, set_xmit_wait, XMIT_WAIT: u8, 0, 8, "PortXmitWait", Decimal;
        /// For packets dropped under congestion.
        congestion_discards, set_congestion_discards, CONGESTION_DISCARDS: u8,
            8, 8, "SwPortCongestion", Decimal;
        /// For forward congestion notices received.
        rcv_fecn, set_rcv_fecn, RCV_FECN: u8, 2 * 8, 8, "PortRcvFECN", Decimal;
        /// For backward congestion notices received.
        rcv_becn, set_rcv_becn, RCV_BECN: u8, 3 * 8, 8, "PortRcvBECN", Decimal;
        /// For time spent congested.
        xmit_time_cong, set_xmit_time_cong, XMIT_TIME_CONG: u8,
            4 * 8, 8, "PortXmitTimeCong", Decimal;
        /// For packets marked as congested.
        mark_fecn, set_mark_fecn, MARK_FECN: u8, 5 * 8, 8, "PortMarkFECN", Decimal;
    }
}

layout! {
    /// How much each counter adds to the integrity category.
    #[doc(alias = "STL_INTEGRITY_WEIGHTS_T")]
    pub struct IntegrityWeights[16] {
        /// For link-level retries.
        local_link_integrity_errors, set_local_link_integrity_errors, LOCAL_LINK_INTEGRITY_ERRORS: u8,
            0, 8, "LocalLinkIntegrityErrors", Decimal;
        /// For bad packets received.
        rcv_errors, set_rcv_errors, RCV_ERRORS: u8, 8, 8, "PortRcvErrors", Decimal;
        /// For overruns of the receive buffer.
        excessive_buffer_overruns, set_excessive_buffer_overruns, EXCESSIVE_BUFFER_OVERRUNS: u8,
            2 * 8, 8, "ExcessiveBufferOverruns", Decimal;
        /// For recoveries of the link.
        link_error_recovery, set_link_error_recovery, LINK_ERROR_RECOVERY: u8,
            3 * 8, 8, "LinkErrorRecovery", Decimal;
        /// For failures of the link.
        link_downed, set_link_downed, LINK_DOWNED: u8, 4 * 8, 8, "LinkDowned", Decimal;
        /// For internal errors of the device.
        uncorrectable_errors, set_uncorrectable_errors, UNCORRECTABLE_ERRORS: u8,
            5 * 8, 8, "UncorrectableErrors", Decimal;
        /// For configuration mismatches.
        fm_config_errors, set_fm_config_errors, FM_CONFIG_ERRORS: u8,
            6 * 8, 8, "FMConfigErrors", Decimal;
        /// For poor link quality.
        link_quality, set_link_quality, LINK_QUALITY: u8, 7 * 8, 8, "LinkQualityIndicator", Decimal;
        /// For lanes that are down.
        link_width_downgrade, set_link_width_downgrade, LINK_WIDTH_DOWNGRADE: u8,
            8 * 8, 8, "LinkWidthDowngrade", Decimal;
    }
}

layout! {
    /// The settings of the performance manager.
    #[doc(alias = "STL_PA_PM_CFG_DATA")]
    pub struct PmConfig[104] {
        /// The seconds between sweeps.
        sweep_interval_seconds, set_sweep_interval_seconds, SWEEP_INTERVAL_SECONDS: u32,
            0, 32, "SweepInterval", Decimal;
        /// How many clients can hold frozen images.
        max_clients, set_max_clients, MAX_CLIENTS: u32, 4 * 8, 32, "MaxClients", Decimal;
        /// How many images it keeps in memory.
        total_images, set_total_images, TOTAL_IMAGES: u32, 8 * 8, 32, "SizeHistory", Decimal;
        /// How many images can be frozen.
        freeze_images, set_freeze_images, FREEZE_IMAGES: u32, 12 * 8, 32, "SizeFreeze", Decimal;
        /// The seconds for which an unused image stays frozen.
        lease_seconds, set_lease_seconds, LEASE_SECONDS: u32, 16 * 8, 32, "Lease", Decimal;
        /// What it reads and clears.
        flags, set_flags, FLAGS: PmFlags, 20 * 8, 32, "PMFlags", Hex;
        /// The weights of the congestion category.
        congestion_weights, set_congestion_weights, CONGESTION_WEIGHTS: CongestionWeights,
            24 * 8, 64, "CongestionWeights", BareHex;
        /// The value of each category that counts as 100%.
        thresholds, set_thresholds, THRESHOLDS: Categories,
            32 * 8, 192, "CategoryThresholds", BareHex;
        /// The weights of the integrity category.
        integrity_weights, set_integrity_weights, INTEGRITY_WEIGHTS: IntegrityWeights,
            56 * 8, 128, "IntegrityWeights", BareHex;
        /// The memory that it uses.
        memory_bytes, set_memory_bytes, MEMORY_BYTES: u64, 72 * 8, 64, "MemoryFootprint", Decimal;
        /// How often it asks a port's agent.
        max_attempts, set_max_attempts, MAX_ATTEMPTS: u32, 80 * 8, 32, "MaxAttempts", Decimal;
        /// The longest wait for an agent, in milliseconds.
        response_timeout_millis, set_response_timeout_millis, RESPONSE_TIMEOUT_MILLIS: u32,
            84 * 8, 32, "RespTimeout", Decimal;
        /// The first wait for an agent, in milliseconds.
        min_response_timeout_millis, set_min_response_timeout_millis, MIN_RESPONSE_TIMEOUT_MILLIS: u32,
            88 * 8, 32, "MinRespTimeout", Decimal;
        /// How many nodes it reads at once.
        max_parallel_nodes, set_max_parallel_nodes, MAX_PARALLEL_NODES: u32,
            92 * 8, 32, "MaxParallelNodes", Decimal;
        /// How many requests it has open with one agent.
        pma_batch_size, set_pma_batch_size, PMA_BATCH_SIZE: u32,
            96 * 8, 32, "PmaBatchSize", Decimal;
        /// The eighths of its range at which it clears a counter.
        error_clear, set_error_clear, ERROR_CLEAR: u8, 100 * 8, 8, "ErrorClear", Decimal;
    }
}
