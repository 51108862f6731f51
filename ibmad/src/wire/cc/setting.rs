layout! {
    /// When a switch marks packets. In a port mask, port 0 is the last bit.
    #[doc(alias = "IB_CC_ATTR_SWITCH_CONGESTION_SETTING")]
    #[doc(alias = "mad_dump_cc_switchcongestionsetting")]
    pub struct SwitchCongestionSetting[192]: CONGESTION, 0x0014 {
        /// Which of the other fields are valid.
        #[doc(alias = "IB_CC_SWITCH_CONGESTION_SETTING_CONTROL_MAP_F")]
        control_map, set_control_map, CONTROL_MAP: u32, 0, 32, "Control_Map", Hex;
        /// The ports that mark packets even when the cause lies further on.
        #[doc(alias = "IB_CC_SWITCH_CONGESTION_SETTING_VICTIM_MASK_F")]
        victim_mask, set_victim_mask, VICTIM_MASK: [u8; 32], 32, 256, "Victim_Mask", BareHex;
        /// The ports that apply credit starvation.
        #[doc(alias = "IB_CC_SWITCH_CONGESTION_SETTING_CREDIT_MASK_F")]
        credit_mask, set_credit_mask, CREDIT_MASK: [u8; 32], 288, 256, "Credit_Mask", BareHex;
        /// How early marking starts, from 1 to 15; 0 turns it off.
        #[doc(alias = "IB_CC_SWITCH_CONGESTION_SETTING_THRESHOLD_F")]
        threshold, set_threshold?, THRESHOLD: u8, 544, 4, "Threshold", Hex;
        /// The smallest packet that is marked, in credits of 64 bytes.
        #[doc(alias = "IB_CC_SWITCH_CONGESTION_SETTING_PACKET_SIZE_F")]
        packet_size, set_packet_size, PACKET_SIZE: u8, 552, 8, "Packet_Size", Decimal;
        /// How early credit starvation starts; 0 turns it off.
        #[doc(alias = "IB_CC_SWITCH_CONGESTION_SETTING_CS_THRESHOLD_F")]
        cs_threshold, set_cs_threshold?, CS_THRESHOLD: u8, 560, 4, "CS_Threshold", Hex;
        /// How long credits are held back, coded as a [`CongestionControlTableEntry`].
        #[doc(alias = "IB_CC_SWITCH_CONGESTION_SETTING_CS_RETURN_DELAY_F")]
        cs_return_delay, set_cs_return_delay, CS_RETURN_DELAY: u16, 576, 16, "CS_ReturnDelay", Hex;
        /// The mean number of packets between two marked ones.
        #[doc(alias = "IB_CC_SWITCH_CONGESTION_SETTING_MARKING_RATE_F")]
        marking_rate, set_marking_rate, MARKING_RATE: u16, 592, 16, "Marking_Rate", Decimal;
    }
}

layout! {
    /// The congestion settings of 32 switch ports. Block `n` starts at port `32 * n`.
    #[doc(alias = "IB_CC_ATTR_SWITCH_PORT_CONGESTION_SETTING")]
    pub struct SwitchPortCongestionSetting[192]: CONGESTION, 0x0015 {
        /// The raw bytes of [`Self::entries`].
        block, set_block, BLOCK: [u8; 128], 0, 1024, "SwitchPortCongestionSettingBlock", BareHex;
    }
}

entries! {
    /// The setting of each port.
    SwitchPortCongestionSetting: [SwitchPortCongestionSettingElement; 32] at 0
}

layout! {
    /// The congestion setting of one switch port.
    #[doc(alias = "mad_dump_cc_switchportcongestionsettingelement")]
    pub struct SwitchPortCongestionSettingElement[4] {
        /// Whether a Set applies this element.
        #[doc(alias = "IB_CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT_VALID_F")]
        is_valid, set_valid, IS_VALID: bool, 0, 1, "Valid", Decimal;
        /// Whether it sets credit starvation, and not marking.
        #[doc(alias = "IB_CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT_CONTROL_TYPE_F")]
        control_type, set_control_type, CONTROL_TYPE: bool, 1, 1, "Control_Type", Decimal;
        /// How early that starts, from 1 to 15; 0 turns it off.
        #[doc(alias = "IB_CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT_THRESHOLD_F")]
        threshold, set_threshold?, THRESHOLD: u8, 4, 4, "Threshold", Hex;
        /// The smallest packet that is marked, in credits of 64 bytes.
        #[doc(alias = "IB_CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT_PACKET_SIZE_F")]
        packet_size, set_packet_size, PACKET_SIZE: u8, 8, 8, "Packet_Size", Decimal;
        /// The marking rate or the return delay, by [`Self::control_type`].
        #[doc(alias = "IB_CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT_CONG_PARM_MARKING_RATE_F")]
        cong_parm, set_cong_parm, CONG_PARM: u16, 16, 16, "Cong_Parm_Marking_Rate", Decimal;
    }
}

layout! {
    /// How a CA reacts to congestion.
    #[doc(alias = "IB_CC_ATTR_CA_CONGESTION_SETTING")]
    #[doc(alias = "mad_dump_cc_cacongestionsetting")]
    pub struct CaCongestionSetting[192]: CONGESTION, 0x0016 {
        /// Bit 0 says that whole service levels are slowed, and not queue pairs.
        #[doc(alias = "IB_CC_CA_CONGESTION_SETTING_PORT_CONTROL_F")]
        port_control, set_port_control, PORT_CONTROL: u16, 0, 16, "Port_Control", Hex;
        /// One bit for each entry that is valid.
        #[doc(alias = "IB_CC_CA_CONGESTION_SETTING_CONTROL_MAP_F")]
        control_map, set_control_map, CONTROL_MAP: u16, 16, 16, "Control_Map", Hex;
    }
}

entries! {
    /// The setting of each service level.
    CaCongestionSetting: [CaCongestionEntry; 16] at 4
}

impl CaCongestionSetting {
    /// Gives `entry` to each service level that has its bit in `levels`, and marks those valid.
    pub fn set_levels(&mut self, levels: u16, entry: CaCongestionEntry) {
        self.set_control_map(self.control_map() | levels);
        let own = self.entries_mut().iter_mut().enumerate();
        own.filter(|(level, _)| levels >> level & 1 != 0).for_each(|(_, own)| *own = entry);
    }
}

layout! {
    /// How one service level moves through the [`CongestionControlTable`].
    #[doc(alias = "mad_dump_cc_cacongestionentry")]
    pub struct CaCongestionEntry[8] {
        /// The index falls by one after this many units of 1.024 µs.
        #[doc(alias = "IB_CC_CA_CONGESTION_ENTRY_CCTI_TIMER_F")]
        ccti_timer, set_ccti_timer, CCTI_TIMER: u16, 0, 16, "CCTI_Timer", Decimal;
        /// How much it rises with each notification.
        #[doc(alias = "IB_CC_CA_CONGESTION_ENTRY_CCTI_INCREASE_F")]
        ccti_increase, set_ccti_increase, CCTI_INCREASE: u8, 16, 8, "CCTI_Increase", Decimal;
        /// The index at which an event is logged.
        #[doc(alias = "IB_CC_CA_CONGESTION_ENTRY_TRIGGER_THRESHOLD_F")]
        trigger_threshold, set_trigger_threshold, TRIGGER_THRESHOLD: u8, 24, 8, "Trigger_Threshold", Decimal;
        /// The lowest index.
        #[doc(alias = "IB_CC_CA_CONGESTION_ENTRY_CCTI_MIN_F")]
        ccti_min, set_ccti_min, CCTI_MIN: u8, 32, 8, "CCTI_Min", Decimal;
    }
}

layout! {
    /// One block of the delays that a CA puts between packets.
    #[doc(alias = "IB_CC_ATTR_CONGESTION_CONTROL_TABLE")]
    #[doc(alias = "mad_dump_cc_congestioncontroltable")]
    pub struct CongestionControlTable[192]: CONGESTION, 0x0017 {
        /// The highest index of the whole table.
        #[doc(alias = "IB_CC_CONGESTION_CONTROL_TABLE_CCTI_LIMIT_F")]
        ccti_limit, set_ccti_limit, CCTI_LIMIT: u16, 0, 16, "CCTI_Limit", Decimal;
    }
}

entries! {
    /// The 64 delays of this block.
    CongestionControlTable: [CongestionControlTableEntry; 64] at 4
}

layout! {
    /// A delay, relative to the time that the last packet took.
    #[doc(alias = "mad_dump_cc_congestioncontroltableentry")]
    pub struct CongestionControlTableEntry[2] {
        /// That time is shifted right by this many bits.
        #[doc(alias = "IB_CC_CONGESTION_CONTROL_TABLE_ENTRY_CCT_SHIFT_F")]
        shift, set_shift?, SHIFT: u8, 0, 2, "CCT_Shift", Decimal;
        /// It is then multiplied by this.
        #[doc(alias = "IB_CC_CONGESTION_CONTROL_TABLE_ENTRY_CCT_MULTIPLIER_F")]
        multiplier, set_multiplier?, MULTIPLIER: u16, 2, 14, "CCT_Multiplier", Decimal;
    }
}
