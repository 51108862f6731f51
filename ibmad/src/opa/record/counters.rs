use super::ImageId;
use crate::opa::{CounterFlags, Flits, Lid, Name};
use crate::types::Count;
use crate::wire::{Field, Layout, bits};

layout! {
    /// The counters of one port.
    #[doc(alias = "STL_PORT_COUNTERS_DATA")]
    pub struct PortCounters[248] {
        /// The LID of the node.
        lid, set_lid, LID: Lid, 0, 32, "NodeLID", Hex;
        /// The port.
        port, set_port, PORT: u8, 4 * 8, 8, "PortNumber", Decimal;
        /// What the values stand for.
        flags, set_flags, FLAGS: CounterFlags, 8 * 8, 32, "Flags", Hex;
        /// The image.
        image, set_image, IMAGE: ImageId, 24 * 8, 128, "ImageID", BareHex;
        /// Data sent.
        xmit_data, set_xmit_data, XMIT_DATA: Flits, 40 * 8, 64, "PortXmitData", Decimal;
        /// Data received.
        rcv_data, set_rcv_data, RCV_DATA: Flits, 48 * 8, 64, "PortRcvData", Decimal;
        /// Packets sent.
        xmit_pkts, set_xmit_pkts, XMIT_PKTS: u64, 56 * 8, 64, "PortXmitPkts", Decimal;
        /// Packets received.
        rcv_pkts, set_rcv_pkts, RCV_PKTS: u64, 64 * 8, 64, "PortRcvPkts", Decimal;
        /// Multicast packets sent.
        multicast_xmit_pkts, set_multicast_xmit_pkts, MULTICAST_XMIT_PKTS: u64,
            72 * 8, 64, "PortMulticastXmitPkts", Decimal;
        /// Multicast packets received.
        multicast_rcv_pkts, set_multicast_rcv_pkts, MULTICAST_RCV_PKTS: u64,
            80 * 8, 64, "PortMulticastRcvPkts", Decimal;
        /// Link-level retries.
        local_link_integrity_errors, set_local_link_integrity_errors, LOCAL_LINK_INTEGRITY_ERRORS: u64,
            88 * 8, 64, "LocalLinkIntegrityErrors", Decimal;
        /// Packets that did not fit the port's configuration.
        fm_config_errors, set_fm_config_errors, FM_CONFIG_ERRORS: u64,
            96 * 8, 64, "FMConfigErrors", Decimal;
        /// Bad packets received.
        rcv_errors, set_rcv_errors, RCV_ERRORS: u64, 104 * 8, 64, "PortRcvErrors", Decimal;
        /// Overruns of the receive buffer.
        excessive_buffer_overruns, set_excessive_buffer_overruns, EXCESSIVE_BUFFER_OVERRUNS: u64,
            112 * 8, 64, "ExcessiveBufferOverruns", Decimal;
        /// Packets refused by a partition rule.
        rcv_constraint_errors, set_rcv_constraint_errors, RCV_CONSTRAINT_ERRORS: u64,
            120 * 8, 64, "PortRcvConstraintErrors", Decimal;
        /// Packets that the switch could not relay.
        rcv_switch_relay_errors, set_rcv_switch_relay_errors, RCV_SWITCH_RELAY_ERRORS: u64,
            128 * 8, 64, "PortRcvSwitchRelayErrors", Decimal;
        /// Packets dropped before they were sent.
        xmit_discards, set_xmit_discards, XMIT_DISCARDS: u64,
            136 * 8, 64, "PortXmitDiscards", Decimal;
        /// Packets held back by a partition rule.
        xmit_constraint_errors, set_xmit_constraint_errors, XMIT_CONSTRAINT_ERRORS: u64,
            144 * 8, 64, "PortXmitConstraintErrors", Decimal;
        /// Packets that arrived marked as bad.
        rcv_remote_physical_errors, set_rcv_remote_physical_errors, RCV_REMOTE_PHYSICAL_ERRORS: u64,
            152 * 8, 64, "PortRcvRemotePhysicalErrors", Decimal;
        /// Packets dropped under congestion.
        congestion_discards, set_congestion_discards, CONGESTION_DISCARDS: u64,
            160 * 8, 64, "SwPortCongestion", Decimal;
        /// Flit times with data to send and no credit.
        xmit_wait, set_xmit_wait, XMIT_WAIT: u64, 168 * 8, 64, "PortXmitWait", Decimal;
        /// Forward congestion notices received.
        rcv_fecn, set_rcv_fecn, RCV_FECN: u64, 176 * 8, 64, "PortRcvFECN", Decimal;
        /// Backward congestion notices received.
        rcv_becn, set_rcv_becn, RCV_BECN: u64, 184 * 8, 64, "PortRcvBECN", Decimal;
        /// Flit times spent congested.
        xmit_time_cong, set_xmit_time_cong, XMIT_TIME_CONG: u64,
            192 * 8, 64, "PortXmitTimeCong", Decimal;
        /// Flit times lost behind stalled packets.
        xmit_wasted_bw, set_xmit_wasted_bw, XMIT_WASTED_BW: u64,
            200 * 8, 64, "PortXmitWastedBW", Decimal;
        /// Flit times spent waiting for the rest of a packet.
        xmit_wait_data, set_xmit_wait_data, XMIT_WAIT_DATA: u64,
            208 * 8, 64, "PortXmitWaitData", Decimal;
        /// Idle flits received within packets.
        rcv_bubble, set_rcv_bubble, RCV_BUBBLE: u64, 216 * 8, 64, "PortRcvBubble", Decimal;
        /// Packets marked as congested.
        mark_fecn, set_mark_fecn, MARK_FECN: u64, 224 * 8, 64, "PortMarkFECN", Decimal;
        /// Recoveries of the link.
        link_error_recovery, set_link_error_recovery, LINK_ERROR_RECOVERY: u32,
            232 * 8, 32, "LinkErrorRecovery", Decimal;
        /// Failures of the link.
        link_downed, set_link_downed, LINK_DOWNED: u32, 236 * 8, 32, "LinkDowned", Decimal;
        /// Internal errors of the device.
        uncorrectable_errors, set_uncorrectable_errors, UNCORRECTABLE_ERRORS: u8,
            240 * 8, 8, "UncorrectableErrors", Decimal;
        /// How many lanes are down.
        lanes_down, set_lanes_down?, LANES_DOWN: u8, 241 * 8, 4, "NumLanesDown", Decimal;
        /// From 5 (excellent) to 1 (bad); 0 when the link is down.
        link_quality, set_link_quality?, LINK_QUALITY: u8,
            241 * 8 + 5, 3, "LinkQualityIndicator", Decimal;
    }
}

layout! {
    /// The counters of the virtual lanes that a virtual fabric uses on one port.
    #[doc(alias = "STL_PA_VF_PORT_COUNTERS_DATA")]
    pub struct VfPortCounters[224] {
        /// The LID of the node.
        lid, set_lid, LID: Lid, 0, 32, "NodeLID", Hex;
        /// The port.
        port, set_port, PORT: u8, 4 * 8, 8, "PortNumber", Decimal;
        /// What the values stand for.
        flags, set_flags, FLAGS: CounterFlags, 8 * 8, 32, "Flags", Hex;
        /// The virtual fabric.
        name, set_name, NAME: Name, 24 * 8, 512, "VFName", Text;
        /// The image.
        image, set_image, IMAGE: ImageId, 96 * 8, 128, "ImageID", BareHex;
        /// Data sent.
        xmit_data, set_xmit_data, XMIT_DATA: Flits, 112 * 8, 64, "PortVFXmitData", Decimal;
        /// Data received.
        rcv_data, set_rcv_data, RCV_DATA: Flits, 120 * 8, 64, "PortVFRcvData", Decimal;
        /// Packets sent.
        xmit_pkts, set_xmit_pkts, XMIT_PKTS: u64, 128 * 8, 64, "PortVFXmitPkts", Decimal;
        /// Packets received.
        rcv_pkts, set_rcv_pkts, RCV_PKTS: u64, 136 * 8, 64, "PortVFRcvPkts", Decimal;
        /// Packets dropped before they were sent.
        /// Intel's header declares 64 bits, but its manager sends only the low 16, so this wraps.
        xmit_discards, set_xmit_discards, XMIT_DISCARDS: u16,
            144 * 8, 16, "PortVFXmitDiscards", Decimal;
        /// Packets dropped under congestion.
        congestion_discards, set_congestion_discards, CONGESTION_DISCARDS: u64,
            152 * 8, 64, "SwPortVFCongestion", Decimal;
        /// Flit times with data to send and no credit.
        xmit_wait, set_xmit_wait, XMIT_WAIT: u64, 160 * 8, 64, "PortVFXmitWait", Decimal;
        /// Forward congestion notices received.
        rcv_fecn, set_rcv_fecn, RCV_FECN: u64, 168 * 8, 64, "PortVFRcvFECN", Decimal;
        /// Backward congestion notices received.
        rcv_becn, set_rcv_becn, RCV_BECN: u64, 176 * 8, 64, "PortVFRcvBECN", Decimal;
        /// Flit times spent congested.
        xmit_time_cong, set_xmit_time_cong, XMIT_TIME_CONG: u64,
            184 * 8, 64, "PortVFXmitTimeCong", Decimal;
        /// Flit times lost behind stalled packets.
        xmit_wasted_bw, set_xmit_wasted_bw, XMIT_WASTED_BW: u64,
            192 * 8, 64, "PortVFXmitWastedBW", Decimal;
        /// Flit times spent waiting for the rest of a packet.
        xmit_wait_data, set_xmit_wait_data, XMIT_WAIT_DATA: u64,
            200 * 8, 64, "PortVFXmitWaitData", Decimal;
        /// Idle flits received within packets.
        rcv_bubble, set_rcv_bubble, RCV_BUBBLE: u64, 208 * 8, 64, "PortVFRcvBubble", Decimal;
        /// Packets marked as congested.
        mark_fecn, set_mark_fecn, MARK_FECN: u64, 216 * 8, 64, "PortVFMarkFECN", Decimal;
    }
}

/// Defines the mask that selects counters of `$record`. Each flag is named after its field.
macro_rules! selection {
    ($(#[$meta:meta])* $select:ident for $record:ident { $($flag:ident = $bit:literal,)* }) => {
        bitflags::bitflags! {
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $select: u32 {
                $(
                    #[doc = concat!("[`", stringify!($record), "::", stringify!($flag), "`].")]
                    const $flag = 1 << $bit;
                )*
                const _ = !0;
            }
        }

        impl $record {
            const COUNTERS: &[($select, Field<Self>)] = &[$(($select::$flag, Self::$flag)),*];

            /// One counter with its width, if `counter` is exactly one of them.
            pub fn count(&self, counter: $select) -> Option<Count> {
                let (_, field) = Self::COUNTERS.iter().find(|(flag, _)| *flag == counter)?;
                Some(Count::new(field.get(self).as_number()?, field.width() as u8))
            }

            fn subtract(&mut self, earlier: &Self) -> $select {
                let mut reset = $select::empty();
                for &(flag, field) in Self::COUNTERS {
                    let (offset, width) = (field.offset(), field.width());
                    let read = |counters: &Self| bits::load(counters.bytes(), offset, width);
                    match read(self).checked_sub(read(earlier)) {
                        Some(growth) => bits::store(self.bytes_mut(), offset, width, growth),
                        None => reset |= flag,
                    }
                }
                reset
            }
        }
    };
}

selection! {
    /// A choice among the counters of [`PortCounters`].
    #[doc(alias = "CounterSelectMask_t")]
    CounterSelect for PortCounters {
        XMIT_DATA = 31,
        RCV_DATA = 30,
        XMIT_PKTS = 29,
        RCV_PKTS = 28,
        MULTICAST_XMIT_PKTS = 27,
        MULTICAST_RCV_PKTS = 26,
        XMIT_WAIT = 25,
        CONGESTION_DISCARDS = 24,
        RCV_FECN = 23,
        RCV_BECN = 22,
        XMIT_TIME_CONG = 21,
        XMIT_WASTED_BW = 20,
        XMIT_WAIT_DATA = 19,
        RCV_BUBBLE = 18,
        MARK_FECN = 17,
        RCV_CONSTRAINT_ERRORS = 16,
        RCV_SWITCH_RELAY_ERRORS = 15,
        XMIT_DISCARDS = 14,
        XMIT_CONSTRAINT_ERRORS = 13,
        RCV_REMOTE_PHYSICAL_ERRORS = 12,
        LOCAL_LINK_INTEGRITY_ERRORS = 11,
        RCV_ERRORS = 10,
        EXCESSIVE_BUFFER_OVERRUNS = 9,
        FM_CONFIG_ERRORS = 8,
        LINK_ERROR_RECOVERY = 7,
        LINK_DOWNED = 6,
        UNCORRECTABLE_ERRORS = 5,
    }
}

selection! {
    /// A choice among the counters of [`VfPortCounters`].
    #[doc(alias = "STLVlCounterSelectMask")]
    VfCounterSelect for VfPortCounters {
        XMIT_DATA = 31,
        RCV_DATA = 30,
        XMIT_PKTS = 29,
        RCV_PKTS = 28,
        XMIT_DISCARDS = 27,
        CONGESTION_DISCARDS = 26,
        XMIT_WAIT = 25,
        RCV_FECN = 24,
        RCV_BECN = 23,
        XMIT_TIME_CONG = 22,
        XMIT_WASTED_BW = 21,
        XMIT_WAIT_DATA = 20,
        RCV_BUBBLE = 19,
        MARK_FECN = 18,
    }
}

impl PortCounters {
    /// The growth since an `earlier` total, with the worse link quality and lanes of the two.
    ///
    /// The second value names the counters that went down. They were reset in between, and keep
    /// their latest count.
    #[doc(alias = "DiffPACounters")]
    pub fn since(&self, earlier: &Self) -> (Self, CounterSelect) {
        let mut growth = *self;
        let reset = growth.subtract(earlier);
        let lanes_down = self.lanes_down().max(earlier.lanes_down());
        let quality = self.link_quality().min(earlier.link_quality());
        for (field, worst) in [(Self::LANES_DOWN, lanes_down), (Self::LINK_QUALITY, quality)] {
            bits::store(&mut growth.0, field.offset(), field.width(), worst.into());
        }
        (growth, reset)
    }
}

impl VfPortCounters {
    /// The growth since an `earlier` total, and the counters that were reset in between, which
    /// keep their latest count.
    #[doc(alias = "DiffPAVFCounters")]
    pub fn since(&self, earlier: &Self) -> (Self, VfCounterSelect) {
        let mut growth = *self;
        let reset = growth.subtract(earlier);
        (growth, reset)
    }
}
