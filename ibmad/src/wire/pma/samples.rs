//! Counting over an interval that the agent times.

layout! {
    /// What to sample and when, and what the agent can sample.
    #[doc(alias = "IB_GSI_PORT_SAMPLES_CONTROL")]
    #[doc(alias = "mad_dump_portsamples_control")]
    pub struct PortSamplesControl[192]: PERFORMANCE, 0x0010 {
        /// The opcode that the per-opcode counters count.
        op_code, set_op_code, OP_CODE: u8, 0, 8, "OpCode", Hex;
        /// The port.
        port_select, set_port_select, PORT_SELECT: u8, 8, 8, "PortSelect", Decimal;
        /// The length of a tick, in link transfer periods less one.
        tick, set_tick, TICK: u8, 16, 8, "Tick", Hex;
        /// The counters have 16 bits, plus 4 times this.
        counter_width, set_counter_width?, COUNTER_WIDTH: u8, 29, 3, "CounterWidth", Decimal;
        /// The kinds of quantity that counter 0 can sample.
        counter_mask0, set_counter_mask0?, COUNTER_MASK0: u8, 34, 3, "CounterMask0", Hex;
        /// The same for counters 1 to 9, three bits each.
        counter_masks1to9, set_counter_masks1to9?, COUNTER_MASKS1TO9: u32, 37, 27, "CounterMasks1to9", Hex;
        /// The same for counters 10 to 14.
        counter_masks10to14, set_counter_masks10to14?, COUNTER_MASKS10TO14: u16, 65, 15, "CounterMasks10to14", Hex;
        /// How many samples can run at once, less one.
        sample_mechanisms, set_sample_mechanisms, SAMPLE_MECHANISMS: u8, 80, 8, "SampleMechanisms", Decimal;
        /// 0 done, 1 waiting to start, 2 running.
        sample_status, set_sample_status?, SAMPLE_STATUS: u8, 94, 2, "SampleStatus", Decimal;
        /// The optional quantities that the agent has.
        option_mask, set_option_mask, OPTION_MASK: u64, 96, 64, "OptionMask", Hex;
        /// The vendor's quantities that it has.
        vendor_mask, set_vendor_mask, VENDOR_MASK: u64, 160, 64, "VendorMask", Hex;
        /// Ticks until the sample starts.
        sample_start, set_sample_start, SAMPLE_START: u32, 224, 32, "SampleStart", Decimal;
        /// Ticks that it lasts.
        sample_interval, set_sample_interval, SAMPLE_INTERVAL: u32, 256, 32, "SampleInterval", Decimal;
        /// A label that comes back with the result.
        tag, set_tag, TAG: u16, 288, 16, "Tag", Hex;
        /// The quantity that each counter samples.
        counter_selects, set_counter_selects, COUNTER_SELECTS: u16, 304, 16, "CounterSelect" * 15, Hex;
        /// The optional quantities that can only be sampled.
        samples_only_option_mask, set_samples_only_option_mask, SAMPLES_ONLY_OPTION_MASK: u64, 576, 64, "SamplesOnlyOptionMask", Hex;
    }
}

layout! {
    /// The outcome of a sample.
    #[doc(alias = "IB_GSI_PORT_SAMPLES_RESULT")]
    #[doc(alias = "mad_dump_portsamples_result")]
    pub struct PortSamplesResult[192]: PERFORMANCE, 0x0011 {
        /// The label of the sample.
        tag, set_tag, TAG: u16, 0, 16, "Tag", Hex;
        /// 0 done, 1 waiting to start, 2 running.
        sample_status, set_sample_status?, SAMPLE_STATUS: u8, 30, 2, "SampleStatus", Hex;
        /// What each counter counted.
        counters, set_counters, COUNTERS: u32, 32, 32, "Counter" * 15, Decimal;
    }
}
