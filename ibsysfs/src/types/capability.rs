bitflags::bitflags! {
    /// What a port supports. On a switch it is valid on port 0 only.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct CapabilityMask: u32 {
        /// A subnet manager runs on this port.
        const IS_SM = 1 << 1;
        /// Notices.
        const NOTICE = 1 << 2;
        /// Traps.
        const TRAP = 1 << 3;
        /// Optional inter-packet delay values.
        const OPTIONAL_IPD = 1 << 4;
        /// Automatic path migration.
        const AUTOMATIC_MIGRATION = 1 << 5;
        /// SL to VL mapping.
        const SL_MAPPING = 1 << 6;
        /// The M_Key survives a power cycle.
        const M_KEY_NVRAM = 1 << 7;
        /// The P_Key table survives a power cycle.
        const PKEY_NVRAM = 1 << 8;
        /// The LedInfo attribute.
        const LED_INFO = 1 << 9;
        /// No subnet manager may run here; marks the GSI side of a split device.
        const SM_DISABLED = 1 << 10;
        /// A system image GUID.
        const SYSTEM_IMAGE_GUID = 1 << 11;
        /// P_Key traps from external switch ports.
        const PKEY_SWITCH_EXTERNAL_PORT_TRAP = 1 << 12;
        /// The CableInfo attribute.
        const CABLE_INFO = 1 << 13;
        /// The PortInfo fields for FDR and later speeds are valid.
        const EXTENDED_SPEEDS = 1 << 14;
        /// [`CapabilityMask2`] is valid.
        const CAPABILITY_MASK2 = 1 << 15;
        /// Communication management.
        const COMMUNICATION_MANAGEMENT = 1 << 16;
        /// SNMP tunnelling.
        const SNMP_TUNNELING = 1 << 17;
        /// Node reinitialisation.
        const REINIT = 1 << 18;
        /// Device management.
        const DEVICE_MANAGEMENT = 1 << 19;
        /// Vendor management classes.
        const VENDOR_CLASS = 1 << 20;
        /// Directed-route notices.
        const DR_NOTICE = 1 << 21;
        /// A notice when this mask changes.
        const CAPABILITY_MASK_NOTICE = 1 << 22;
        /// Boot management.
        const BOOT_MANAGEMENT = 1 << 23;
        /// The link round-trip latency is measured.
        const LINK_ROUND_TRIP_LATENCY = 1 << 24;
        /// Client reregistration.
        const CLIENT_REREGISTRATION = 1 << 25;
        /// A notice on other local changes.
        const OTHER_LOCAL_CHANGES_NOTICE = 1 << 26;
        /// The LinkSpeedWidthPairsTable attribute.
        const LINK_SPEED_WIDTH_PAIRS_TABLE = 1 << 27;
        /// The VendorSpecificMadsTable attribute.
        const VENDOR_SPECIFIC_MADS_TABLE = 1 << 28;
        /// Suppression of multicast P_Key traps.
        const MULTICAST_PKEY_TRAP_SUPPRESSION = 1 << 29;
        /// The MulticastFDBTop field of SwitchInfo.
        const MULTICAST_FDB_TOP = 1 << 30;
        /// The HierarchyInfo attribute.
        const HIERARCHY_INFO = 1 << 31;
        const _ = !0;
    }

    /// More of what a port supports; valid with [`CapabilityMask::CAPABILITY_MASK2`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct CapabilityMask2: u16 {
        /// The node description can be set.
        const SET_NODE_DESCRIPTION = 1 << 0;
        /// The PortInfoExtended attribute.
        const PORT_INFO_EXTENDED = 1 << 1;
        /// Virtual ports.
        const VIRTUALIZATION = 1 << 2;
        /// The SwitchPortStateTable attribute.
        const SWITCH_PORT_STATE_TABLE = 1 << 3;
        /// Links of two lanes.
        const LINK_WIDTH_2X = 1 << 4;
        /// HDR links.
        const LINK_SPEED_HDR = 1 << 5;
        /// NDR links.
        const LINK_SPEED_NDR = 1 << 10;
        /// The PortInfo fields for XDR are valid.
        const EXTENDED_SPEEDS2 = 1 << 11;
        /// XDR links.
        const LINK_SPEED_XDR = 1 << 12;
        const _ = !0;
    }
}
