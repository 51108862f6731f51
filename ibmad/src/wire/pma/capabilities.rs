use crate::wire::ClassPortInfo;

bitflags::bitflags! {
    /// What a performance agent supports: the first capability mask of its [`ClassPortInfo`] in
    /// the low 16 bits, and the second above it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Capabilities: u64 {
        /// [`ALL_PORTS`](super::ALL_PORTS) can be selected.
        const ALL_PORT_SELECT = 1 << 8;
        /// 64-bit counts of data and packets, unicast and multicast included.
        const EXTENDED_WIDTH = 1 << 9;
        /// 64-bit counts of data and packets, without unicast and multicast.
        const EXTENDED_WIDTH_NO_IETF = 1 << 10;
        /// Some counters can only be sampled.
        const SAMPLES_ONLY = 1 << 11;
        /// The PortXmitWait counter.
        const XMIT_WAIT = 1 << 12;
        /// Multicast from limited members of a partition is not counted as a constraint error.
        const INHIBIT_LIMITED_PKEY_MULTICAST_ERRORS = 1 << 13;
        /// Counters of Reed-Solomon error correction.
        const RS_FEC_COUNTERS = 1 << 14;
        /// The QP1Dropped counter.
        const QP1_DROPPED = 1 << 15;
        /// Requests can be protected by a PM_Key.
        const PM_KEY = 1 << 16;
        /// 64-bit error counters.
        const EXTENDED_ERRORS = 1 << 17;
        const _ = !0;
    }
}

impl From<&ClassPortInfo> for Capabilities {
    fn from(info: &ClassPortInfo) -> Self {
        let (low, high) = (u64::from(info.capability_mask()), u64::from(info.capability_mask2()));
        Self::from_bits_retain(high << 16 | low)
    }
}
