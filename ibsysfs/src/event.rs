//! What can happen to a host between two snapshots.

use std::fmt;

use crate::types::{Counter, Guid, PortState, Text};
use crate::{PcieLink, PortRate};

/// One change between two snapshots. It prints as `mlx5_0:1 went down, to state Down`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HostEvent {
    /// The device's name: its last, if it vanished. Another device may have that name by now.
    pub device: String,
    /// Its node GUID.
    pub node_guid: Option<Guid>,
    /// Its PCI address.
    pub pci_address: Option<String>,
    /// The port, unless the whole device is meant.
    pub port: Option<u8>,
    /// What happened.
    pub kind: EventKind,
}

/// What happened to a device or port.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum EventKind {
    /// It was not there before.
    Appeared,
    /// It is no longer there.
    Vanished,
    /// It is there, but its ports or state can no longer be read, as during a firmware recovery.
    Unreadable,
    /// It was active, and is not.
    WentDown {
        /// Its state now.
        state: PortState,
    },
    /// It is active, and was not known to be.
    CameUp,
    /// Its link went down and came back.
    Flapped {
        /// How often.
        times: u64,
    },
    /// It is active at a lower rate.
    Slowed {
        /// The rate before.
        from: PortRate,
        /// The rate now.
        to: PortRate,
    },
    /// Its PCIe link is narrower or slower.
    PcieSlowed {
        /// The link before.
        from: PcieLink,
        /// The link now.
        to: PcieLink,
    },
    /// A standard counter of errors or discards grew.
    ErrorsGrew {
        /// The counter.
        counter: Counter,
        /// By how much; by at least so much, if it is now saturated.
        by: u64,
    },
    /// One of the driver's counters of lost or damaged packets grew, such as
    /// `local_ack_timeout_err`. The cause may be anywhere on the way to a peer, or the peer.
    DriverErrorsGrew {
        /// Its file in `hw_counters`.
        counter: String,
        /// By how much.
        by: u64,
    },
}

impl fmt::Display for HostEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Text::from(self.device.as_str()))?;
        self.port.iter().try_for_each(|port| write!(f, ":{port}"))?;
        write!(f, " {}", self.kind)
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Appeared => f.write_str("appeared"),
            Self::Vanished => f.write_str("vanished"),
            Self::Unreadable => f.write_str("can no longer be read"),
            Self::WentDown { state } => write!(f, "went down, to state {state}"),
            Self::CameUp => f.write_str("came up"),
            Self::Flapped { times: 1 } => f.write_str("went down and came back"),
            Self::Flapped { times } => write!(f, "went down and came back {times} times"),
            Self::Slowed { from, to } => write!(f, "slowed from {from} to {to}"),
            Self::PcieSlowed { from, to } => write!(f, "slowed on PCIe from {from} to {to}"),
            Self::ErrorsGrew { counter, by } => write!(f, "counted {by} more of {counter}"),
            Self::DriverErrorsGrew { counter, by } => {
                write!(f, "counted {by} more of {}", Text::from(counter.as_str()))
            }
        }
    }
}
