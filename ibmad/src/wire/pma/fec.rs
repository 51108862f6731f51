//! Errors of the physical layer at FDR and later speeds.

layout! {
    /// Errors on each physical lane, unless Reed-Solomon correction is in use.
    ///
    /// [`PortInfoExtended`](crate::wire::smp::PortInfoExtended) tells which correction is.
    #[doc(alias = "IB_GSI_PORT_EXT_SPEEDS_COUNTERS")]
    #[doc(alias = "mad_dump_port_ext_speeds_counters")]
    pub struct PortExtendedSpeedsCounters[192]: PERFORMANCE, 0x001f {
        /// The port.
        #[doc(alias = "IB_PESC_PORT_SELECT_F")]
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        #[doc(alias = "IB_PESC_COUNTER_SELECT_F")]
        counter_select, set_counter_select, COUNTER_SELECT: u64, 64, 64, "CounterSelect", Hex;
        /// Blocks with a bad sync header.
        #[doc(alias = "IB_PESC_SYNC_HDR_ERR_CTR_F")]
        sync_header_error_counter, set_sync_header_error_counter, SYNC_HEADER_ERROR_COUNTER: u16, 128, 16, "SyncHeaderErrorCounter", Decimal;
        /// Blocks of an unknown type.
        #[doc(alias = "IB_PESC_UNK_BLOCK_CTR_F")]
        unknown_block_counter, set_unknown_block_counter, UNKNOWN_BLOCK_COUNTER: u16, 144, 16, "UnknownBlockCounter", Decimal;
        /// Errors detected, for each lane.
        #[doc(alias("IB_PESC_ERR_DET_CTR_LANE0_F", "IB_PESC_ERR_DET_CTR_LANE1_F"))]
        #[doc(alias("IB_PESC_ERR_DET_CTR_LANE2_F", "IB_PESC_ERR_DET_CTR_LANE3_F"))]
        #[doc(alias("IB_PESC_ERR_DET_CTR_LANE4_F", "IB_PESC_ERR_DET_CTR_LANE5_F"))]
        #[doc(alias("IB_PESC_ERR_DET_CTR_LANE6_F", "IB_PESC_ERR_DET_CTR_LANE7_F"))]
        #[doc(alias("IB_PESC_ERR_DET_CTR_LANE8_F", "IB_PESC_ERR_DET_CTR_LANE9_F"))]
        #[doc(alias("IB_PESC_ERR_DET_CTR_LANE10_F", "IB_PESC_ERR_DET_CTR_LANE11_F"))]
        error_detection_counters, set_error_detection_counters, ERROR_DETECTION_COUNTERS: u16, 160, 16, "ErrorDetectionCounterLane" * 12, Decimal;
        /// Blocks that were repaired, for each lane.
        #[doc(alias("IB_PESC_FEC_CORR_BLOCK_CTR_LANE0_F", "IB_PESC_FEC_CORR_BLOCK_CTR_LANE1_F"))]
        #[doc(alias("IB_PESC_FEC_CORR_BLOCK_CTR_LANE2_F", "IB_PESC_FEC_CORR_BLOCK_CTR_LANE3_F"))]
        #[doc(alias("IB_PESC_FEC_CORR_BLOCK_CTR_LANE4_F", "IB_PESC_FEC_CORR_BLOCK_CTR_LANE5_F"))]
        #[doc(alias("IB_PESC_FEC_CORR_BLOCK_CTR_LANE6_F", "IB_PESC_FEC_CORR_BLOCK_CTR_LANE7_F"))]
        #[doc(alias("IB_PESC_FEC_CORR_BLOCK_CTR_LANE8_F", "IB_PESC_FEC_CORR_BLOCK_CTR_LANE9_F"))]
        #[doc(alias("IB_PESC_FEC_CORR_BLOCK_CTR_LANE10_F", "IB_PESC_FEC_CORR_BLOCK_CTR_LANE11_F"))]
        fec_correctable_block_counters, set_fec_correctable_block_counters, FEC_CORRECTABLE_BLOCK_COUNTERS: u32, 352, 32, "FECCorrectableBlockCtrLane" * 12, Decimal;
        /// Blocks beyond repair, for each lane.
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE0_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE1_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE2_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE3_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE4_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE5_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE6_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE7_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE8_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE9_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE10_F")]
        #[doc(alias = "IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE11_F")]
        fec_uncorrectable_block_counters, set_fec_uncorrectable_block_counters, FEC_UNCORRECTABLE_BLOCK_COUNTERS: u32, 736, 32, "FECUncorrectableBlockCtrLane" * 12, Decimal;
    }
}

layout! {
    /// The form that [`PortExtendedSpeedsCounters`] takes under Reed-Solomon correction.
    #[doc(alias = "mad_dump_port_ext_speeds_counters_rsfec_active")]
    pub struct PortExtendedSpeedsCountersRsFec[192]: PERFORMANCE, 0x001f {
        /// The port.
        #[doc(alias = "IB_PESC_RSFEC_PORT_SELECT_F")]
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The counters that a Set clears.
        #[doc(alias = "IB_PESC_RSFEC_COUNTER_SELECT_F")]
        counter_select, set_counter_select, COUNTER_SELECT: u64, 64, 64, "CounterSelect", Hex;
        /// Blocks with a bad sync header.
        #[doc(alias = "IB_PESC_RSFEC_SYNC_HDR_ERR_CTR_F")]
        sync_header_error_counter, set_sync_header_error_counter, SYNC_HEADER_ERROR_COUNTER: u16, 128, 16, "SyncHeaderErrorCounter", Decimal;
        /// Blocks of an unknown type.
        #[doc(alias = "IB_PESC_RSFEC_UNK_BLOCK_CTR_F")]
        unknown_block_counter, set_unknown_block_counter, UNKNOWN_BLOCK_COUNTER: u16, 144, 16, "UnknownBlockCounter", Decimal;
        /// Symbols that were repaired, for each lane.
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE0_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE1_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE2_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE3_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE4_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE5_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE6_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE7_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE8_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE9_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE10_F")]
        #[doc(alias = "IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE11_F")]
        fec_correctable_symbol_counters, set_fec_correctable_symbol_counters, FEC_CORRECTABLE_SYMBOL_COUNTERS: u32, 352, 32, "FECCorrectableSymbolCtrLane" * 12, Decimal;
        /// Blocks that were repaired.
        #[doc(alias = "IB_PESC_PORT_FEC_CORR_BLOCK_CTR_F")]
        port_fec_correctable_block_counter, set_port_fec_correctable_block_counter, PORT_FEC_CORRECTABLE_BLOCK_COUNTER: u32, 1120, 32, "PortFECCorrectableBlockCtr", Decimal;
        /// Blocks beyond repair.
        #[doc(alias = "IB_PESC_PORT_FEC_UNCORR_BLOCK_CTR_F")]
        port_fec_uncorrectable_block_counter, set_port_fec_uncorrectable_block_counter, PORT_FEC_UNCORRECTABLE_BLOCK_COUNTER: u32, 1152, 32, "PortFECUncorrectableBlockCtr", Decimal;
        /// Symbols that were repaired.
        #[doc(alias = "IB_PESC_PORT_FEC_CORR_SYMBOL_CTR_F")]
        port_fec_corrected_symbol_counter, set_port_fec_corrected_symbol_counter, PORT_FEC_CORRECTED_SYMBOL_COUNTER: u32, 1184, 32, "PortFECCorrectedSymbolCtr", Decimal;
    }
}
