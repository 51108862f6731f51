use core::fmt;
use core::str::FromStr;

use super::ParseError;

/// What a counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Unit {
    /// Errors and discarded packets.
    Events,
    /// Words of four bytes, whatever the link's width.
    Words,
    /// Packets.
    Packets,
    /// Ticks of a clock that depends on the device.
    Ticks,
}

/// One of the standard port counters.
///
/// It prints by its name in the specification, such as `SymbolErrorCounter`. It parses from that
/// name, from its sysfs file name, and from the names of older tools, in any letter case.
///
/// ```
/// use ibsysfs::types::Counter;
///
/// let counter: Counter = "symbol_error".parse()?;
/// assert_eq!(counter, Counter::SYMBOL_ERRORS);
/// assert_eq!((counter.name(), counter.bits()), ("SymbolErrorCounter", 16));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Counter(u8);

struct Row {
    name: &'static str,
    file: Option<&'static str>,
    bits: u8,
    unit: Unit,
}

macro_rules! counters {
    ($($(#[$doc:meta])* $constant:ident, $name:literal, $file:expr, $bits:literal, $unit:ident;)*) => {
        #[allow(non_camel_case_types)]
        enum Index {
            $($constant),*
        }

        impl Counter {
            $($(#[$doc])* pub const $constant: Self = Self(Index::$constant as u8);)*
        }

        const ROWS: &[Row] = &[$(Row { name: $name, file: $file, bits: $bits, unit: Unit::$unit }),*];
    };
}

counters! {
    /// Minor errors on a lane.
    SYMBOL_ERRORS, "SymbolErrorCounter", Some("symbol_error"), 16, Events;
    /// Times that the link retrained and recovered.
    LINK_ERROR_RECOVERIES, "LinkErrorRecoveryCounter", Some("link_error_recovery"), 8, Events;
    /// Times that the link failed to recover and went down.
    LINK_DOWNED, "LinkDownedCounter", Some("link_downed"), 8, Events;
    /// Packets received with an error.
    RCV_ERRORS, "PortRcvErrors", Some("port_rcv_errors"), 16, Events;
    /// Packets that an earlier hop had marked as bad.
    RCV_REMOTE_PHYSICAL_ERRORS, "PortRcvRemotePhysicalErrors", Some("port_rcv_remote_physical_errors"), 16, Events;
    /// Packets that the switch could not forward.
    RCV_SWITCH_RELAY_ERRORS, "PortRcvSwitchRelayErrors", Some("port_rcv_switch_relay_errors"), 16, Events;
    /// Outbound packets dropped because the port was down or congested.
    XMIT_DISCARDS, "PortXmitDiscards", Some("port_xmit_discards"), 16, Events;
    /// Outbound packets refused by partition or raw-packet filters.
    XMIT_CONSTRAINT_ERRORS, "PortXmitConstraintErrors", Some("port_xmit_constraint_errors"), 8, Events;
    /// Inbound packets refused by partition or raw-packet filters.
    RCV_CONSTRAINT_ERRORS, "PortRcvConstraintErrors", Some("port_rcv_constraint_errors"), 8, Events;
    /// Times that physical errors passed the port's threshold.
    LOCAL_LINK_INTEGRITY_ERRORS, "LocalLinkIntegrityErrors", Some("local_link_integrity_errors"), 4, Events;
    /// Times that the receive buffer overran in consecutive periods.
    EXCESSIVE_BUFFER_OVERRUNS, "ExcessiveBufferOverrunErrors", Some("excessive_buffer_overrun_errors"), 4, Events;
    /// Subnet management packets dropped for lack of buffers.
    VL15_DROPPED, "VL15Dropped", Some("VL15_dropped"), 16, Events;
    /// Ticks in which the port had data but could not send. It shows congestion, not damage.
    XMIT_WAIT, "PortXmitWait", Some("port_xmit_wait"), 32, Ticks;
    /// General management packets dropped for lack of resources.
    QP1_DROPPED, "QP1Dropped", None, 16, Events;
    /// Data sent.
    XMIT_DATA, "PortXmitData", Some("port_xmit_data"), 32, Words;
    /// Data received.
    RCV_DATA, "PortRcvData", Some("port_rcv_data"), 32, Words;
    /// Packets sent.
    XMIT_PACKETS, "PortXmitPkts", Some("port_xmit_packets"), 32, Packets;
    /// Packets received.
    RCV_PACKETS, "PortRcvPkts", Some("port_rcv_packets"), 32, Packets;
    /// Unicast packets sent.
    UNICAST_XMIT_PACKETS, "PortUnicastXmitPkts", Some("unicast_xmit_packets"), 64, Packets;
    /// Unicast packets received.
    UNICAST_RCV_PACKETS, "PortUnicastRcvPkts", Some("unicast_rcv_packets"), 64, Packets;
    /// Multicast packets sent.
    MULTICAST_XMIT_PACKETS, "PortMulticastXmitPkts", Some("multicast_xmit_packets"), 64, Packets;
    /// Multicast packets received.
    MULTICAST_RCV_PACKETS, "PortMulticastRcvPkts", Some("multicast_rcv_packets"), 64, Packets;
    /// Receive errors with a physical cause, such as a bad CRC.
    LOCAL_PHYSICAL_ERRORS, "PortLocalPhysicalErrors", None, 16, Events;
    /// Receive errors from malformed packets.
    MALFORMED_PACKET_ERRORS, "PortMalformedPktErrors", None, 16, Events;
    /// Receive errors from buffer overruns.
    BUFFER_OVERRUN_ERRORS, "PortBufferOverrunErrors", None, 16, Events;
    /// Packets for whose destination the switch had no route.
    DLID_MAPPING_ERRORS, "PortDLIDMappingErrors", None, 16, Events;
    /// Packets dropped by the SL to VL mapping.
    VL_MAPPING_ERRORS, "PortVLMappingErrors", None, 16, Events;
    /// Packets routed back out of the port that they came in by.
    LOOPING_ERRORS, "PortLoopingErrors", None, 16, Events;
    /// Discards because the port was not active.
    INACTIVE_DISCARDS, "PortInactiveDiscards", None, 16, Events;
    /// Discards of packets larger than the neighbour's MTU.
    NEIGHBOR_MTU_DISCARDS, "PortNeighborMTUDiscards", None, 16, Events;
    /// Discards of packets that stayed in the switch too long.
    SWITCH_LIFETIME_DISCARDS, "PortSwLifetimeLimitDiscards", None, 16, Events;
    /// Discards of packets that stayed at the head of a queue too long.
    HOQ_LIFETIME_DISCARDS, "PortSwHOQLifetimeLimitDiscards", None, 16, Events;
}

/// The names in old versions of infiniband-diags, which scripts still pass.
const OLD_NAMES: &[(&str, Counter)] = &[
    ("SymbolErrors", Counter::SYMBOL_ERRORS),
    ("LinkRecovers", Counter::LINK_ERROR_RECOVERIES),
    ("LinkDowned", Counter::LINK_DOWNED),
    ("RcvErrors", Counter::RCV_ERRORS),
    ("RcvRemotePhysErrors", Counter::RCV_REMOTE_PHYSICAL_ERRORS),
    ("RcvSwRelayErrors", Counter::RCV_SWITCH_RELAY_ERRORS),
    ("XmtDiscards", Counter::XMIT_DISCARDS),
    ("XmtConstraintErrors", Counter::XMIT_CONSTRAINT_ERRORS),
    ("RcvConstraintErrors", Counter::RCV_CONSTRAINT_ERRORS),
    ("LinkIntegrityErrors", Counter::LOCAL_LINK_INTEGRITY_ERRORS),
    ("ExcBufOverrunErrors", Counter::EXCESSIVE_BUFFER_OVERRUNS),
    ("XmtWait", Counter::XMIT_WAIT),
    ("XmtData", Counter::XMIT_DATA),
    ("RcvData", Counter::RCV_DATA),
    ("XmtPkts", Counter::XMIT_PACKETS),
    ("RcvPkts", Counter::RCV_PACKETS),
];

impl Counter {
    /// How many there are.
    pub const COUNT: usize = ROWS.len();

    /// Every counter: errors first, then traffic, then the details of errors.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    /// Its position in [`all`](Self::all), for a table in memory. A later release may change it.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The counter with this [`index`](Self::index).
    pub const fn from_index(index: usize) -> Option<Self> {
        if index < Self::COUNT { Some(Self(index as u8)) } else { None }
    }

    /// The name in the specification.
    pub const fn name(self) -> &'static str {
        ROWS[self.index()].name
    }

    /// The name of the file under a port's `counters` directory, if sysfs offers this counter.
    pub const fn file_name(self) -> Option<&'static str> {
        ROWS[self.index()].file
    }

    /// The width of the counter's narrowest form. Many devices also offer it with 64 bits.
    #[inline]
    pub const fn bits(self) -> u8 {
        ROWS[self.index()].bits
    }

    /// What it counts.
    #[inline]
    pub const fn unit(self) -> Unit {
        ROWS[self.index()].unit
    }

    /// Whether it counts data or packets, and so grows on a healthy port.
    #[inline]
    pub const fn is_traffic(self) -> bool {
        matches!(self.unit(), Unit::Words | Unit::Packets)
    }

    /// For a counter that only gives the cause of another, that other counter.
    #[inline]
    pub fn detail_of(self) -> Option<Self> {
        match self {
            _ if self >= Self::INACTIVE_DISCARDS => Some(Self::XMIT_DISCARDS),
            _ if self >= Self::DLID_MAPPING_ERRORS => Some(Self::RCV_SWITCH_RELAY_ERRORS),
            _ if self >= Self::LOCAL_PHYSICAL_ERRORS => Some(Self::RCV_ERRORS),
            _ => None,
        }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Counter {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let names = Self::all().map(|counter| (counter.name(), counter));
        let files = Self::all().filter_map(|counter| Some((counter.file_name()?, counter)));
        let mut known = names.chain(files).chain(OLD_NAMES.iter().copied());
        let found = known.find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|(_, counter)| counter).ok_or(ParseError::expected("the name of a port counter"))
    }
}

debug_as_display!(Counter);
serde_as_text!(Counter);
