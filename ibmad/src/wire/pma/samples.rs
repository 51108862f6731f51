//! Counting over an interval that the agent times.

layout! {
    /// What to sample and when, and what the agent can sample.
    #[doc(alias = "IB_GSI_PORT_SAMPLES_CONTROL")]
    #[doc(alias = "mad_dump_portsamples_control")]
    pub struct PortSamplesControl[192]: PERFORMANCE, 0x0010 {
        /// The opcode that the per-opcode counters count.
        #[doc(alias = "IB_PSC_OPCODE_F")]
        op_code, set_op_code, OP_CODE: u8, 0, 8, "OpCode", Hex;
        /// The port.
        #[doc(alias = "IB_PSC_PORT_SELECT_F")]
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The length of a tick, in link transfer periods less one.
        #[doc(alias = "IB_PSC_TICK_F")]
        tick, set_tick, TICK: u8, 16, 8, "Tick", Hex;
        /// The counters have 16 bits, plus 4 times this.
        #[doc(alias = "IB_PSC_COUNTER_WIDTH_F")]
        counter_width, set_counter_width?, COUNTER_WIDTH: u8, 29, 3, "CounterWidth", Decimal;
        /// The kinds of quantity that counter 0 can sample.
        #[doc(alias = "IB_PSC_COUNTER_MASK0_F")]
        counter_mask0, set_counter_mask0?, COUNTER_MASK0: u8, 34, 3, "CounterMask0", Hex;
        /// The same for counters 1 to 9, three bits each.
        #[doc(alias = "IB_PSC_COUNTER_MASKS1TO9_F")]
        counter_masks1to9, set_counter_masks1to9?, COUNTER_MASKS1TO9: u32, 37, 27, "CounterMasks1to9", Hex;
        /// The same for counters 10 to 14.
        #[doc(alias = "IB_PSC_COUNTER_MASKS10TO14_F")]
        counter_masks10to14, set_counter_masks10to14?, COUNTER_MASKS10TO14: u16, 65, 15, "CounterMasks10to14", Hex;
        /// How many samples can run at once, less one.
        #[doc(alias = "IB_PSC_SAMPLE_MECHS_F")]
        sample_mechanisms, set_sample_mechanisms, SAMPLE_MECHANISMS: u8, 80, 8, "SampleMechanisms", Decimal;
        /// 0 done, 1 waiting to start, 2 running.
        #[doc(alias = "IB_PSC_SAMPLE_STATUS_F")]
        sample_status, set_sample_status?, SAMPLE_STATUS: u8, 94, 2, "SampleStatus", Decimal;
        /// The optional quantities that the agent has.
        #[doc(alias = "IB_PSC_OPTION_MASK_F")]
        option_mask, set_option_mask, OPTION_MASK: u64, 96, 64, "OptionMask", Hex;
        /// The vendor's quantities that it has.
        #[doc(alias = "IB_PSC_VENDOR_MASK_F")]
        vendor_mask, set_vendor_mask, VENDOR_MASK: u64, 160, 64, "VendorMask", Hex;
        /// Ticks until the sample starts.
        #[doc(alias = "IB_PSC_SAMPLE_START_F")]
        sample_start, set_sample_start, SAMPLE_START: u32, 224, 32, "SampleStart", Decimal;
        /// Ticks that it lasts.
        #[doc(alias = "IB_PSC_SAMPLE_INTVL_F")]
        sample_interval, set_sample_interval, SAMPLE_INTERVAL: u32, 256, 32, "SampleInterval", Decimal;
        /// A label that comes back with the result.
        #[doc(alias = "IB_PSC_TAG_F")]
        tag, set_tag, TAG: u16, 288, 16, "Tag", Hex;
        /// The quantity that each counter samples.
        #[doc(alias("IB_PSC_COUNTER_SEL0_F", "IB_PSC_COUNTER_SEL1_F", "IB_PSC_COUNTER_SEL2_F"))]
        #[doc(alias("IB_PSC_COUNTER_SEL3_F", "IB_PSC_COUNTER_SEL4_F", "IB_PSC_COUNTER_SEL5_F"))]
        #[doc(alias("IB_PSC_COUNTER_SEL6_F", "IB_PSC_COUNTER_SEL7_F", "IB_PSC_COUNTER_SEL8_F"))]
        #[doc(alias("IB_PSC_COUNTER_SEL9_F", "IB_PSC_COUNTER_SEL10_F", "IB_PSC_COUNTER_SEL11_F"))]
        #[doc(alias("IB_PSC_COUNTER_SEL12_F", "IB_PSC_COUNTER_SEL13_F", "IB_PSC_COUNTER_SEL14_F"))]
        counter_selects, set_counter_selects, COUNTER_SELECTS: u16, 304, 16, "CounterSelect" * 15, Hex;
        /// The optional quantities that can only be sampled.
        #[doc(alias = "IB_PSC_SAMPLES_ONLY_OPT_MASK_F")]
        samples_only_option_mask, set_samples_only_option_mask, SAMPLES_ONLY_OPTION_MASK: u64, 576, 64, "SamplesOnlyOptionMask", Hex;
    }
}

layout! {
    /// The outcome of a sample.
    #[doc(alias = "IB_GSI_PORT_SAMPLES_RESULT")]
    #[doc(alias = "mad_dump_portsamples_result")]
    pub struct PortSamplesResult[192]: PERFORMANCE, 0x0011 {
        /// The label of the sample.
        #[doc(alias = "IB_PSR_TAG_F")]
        tag, set_tag, TAG: u16, 0, 16, "Tag", Hex;
        /// 0 done, 1 waiting to start, 2 running.
        #[doc(alias = "IB_PSR_SAMPLE_STATUS_F")]
        sample_status, set_sample_status?, SAMPLE_STATUS: u8, 30, 2, "SampleStatus", Hex;
        /// What each counter counted.
        #[doc(alias("IB_PSR_COUNTER0_F", "IB_PSR_COUNTER1_F", "IB_PSR_COUNTER2_F"))]
        #[doc(alias("IB_PSR_COUNTER3_F", "IB_PSR_COUNTER4_F", "IB_PSR_COUNTER5_F"))]
        #[doc(alias("IB_PSR_COUNTER6_F", "IB_PSR_COUNTER7_F", "IB_PSR_COUNTER8_F"))]
        #[doc(alias("IB_PSR_COUNTER9_F", "IB_PSR_COUNTER10_F", "IB_PSR_COUNTER11_F"))]
        #[doc(alias("IB_PSR_COUNTER12_F", "IB_PSR_COUNTER13_F", "IB_PSR_COUNTER14_F"))]
        counters, set_counters, COUNTERS: u32, 32, 32, "Counter" * 15, Decimal;
    }
}
