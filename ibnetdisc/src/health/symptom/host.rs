//! What the local host's adapters show.

use ibsysfs::{EventKind, PcieLink, PortRate};

use crate::health::tally::plural;
use crate::types::{PhysState, PortState, Rate};

symptoms! {
    /// What the local host's adapters show.
    HostSymptom {
        /// the device was there at the earlier look, at this `pci_address`.
        Vanished = "device-vanished" { pci_address: Option<String> },
        /// the device or port is expected by name, and the host has none of that name.
        Absent = "device-absent" {},
        /// the controller at this `pci_address`, which this PCI `driver` holds, has no RDMA device.
        Unclaimed = "controller-unclaimed" { pci_address: String, driver: Option<String> },
        /// the state of this `port`, or else the list of ports, cannot be read, with this `error`.
        Unreadable = "device-unreadable" { port: Option<u8>, error: Option<String> },
        /// so many other `files` cannot be read, the first with this `error`.
        BadFiles = "device-files-unreadable" { files: usize, error: String },
        /// so many ports of so many `adapters` are `active`, where more are `expected`.
        TooFewPorts = "too-few-ports" { active: usize, expected: usize, adapters: usize },
        /// the port should be active, and has this `state` and `phys_state`.
        NotActive = "port-not-active" { state: Option<PortState>, phys_state: Option<PhysState> },
        /// the port was active at the earlier look, and has this `state`.
        WentDown = "port-went-down" { state: PortState },
        /// the port was there at the earlier look.
        PortVanished = "port-vanished" {},
        /// the port is down, and has gone down so many `times` since its counters began. With 0 it
        /// has never been up.
        Down = "port-down" { times: Option<u64> },
        /// the port's rate fell `from` one `to` another since the earlier look.
        Slowed = "port-slowed" { from: PortRate, to: PortRate },
        /// the port's `rate` is below what is expected.
        BelowRate = "port-below-rate" { rate: PortRate, expected_bytes_per_second: u64 },
        /// a PCIe link is at `current`, and its lower end can do `best`. It is the adapter's own,
        /// or else that of the PCIe switch at the address `above`.
        Pcie = "pcie-link" { current: PcieLink, best: Option<PcieLink>, above: Option<String> },
        /// the adapter's PCIe link fell `from` one `to` another since the earlier look.
        PcieSlowed = "pcie-slowed" { from: PcieLink, to: PcieLink },
        /// the PCIe link carries less than the port needs.
        PcieBottleneck = "pcie-bottleneck" { bytes_per_second: u64, port_bytes_per_second: u64 },
        /// this `counter` of the driver had this `growth` since the earlier look.
        DriverErrors = "driver-counter-growth" { counter: String, growth: u64 },
    }
}

impl HostSymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        let rate = |bytes: &u64| Rate::from_bits_per_second(bytes.saturating_mul(8));
        match self {
            Self::Vanished { pci_address: None } => "it has vanished".to_owned(),
            Self::Vanished { pci_address: Some(address) } => {
                format!("it has vanished from PCI address {address}")
            }
            Self::Absent {} => "it is expected, and the host has none of this name".to_owned(),
            Self::Unclaimed { pci_address, driver } => format!(
                "the InfiniBand controller at PCI address {pci_address} has no RDMA device; its \
                 driver is {}",
                driver.as_deref().unwrap_or("none")
            ),
            Self::Unreadable { port, error } => {
                let what =
                    port.map_or("its ports".to_owned(), |n| format!("the state of port {n}"));
                let cause = error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
                format!("cannot read {what}{cause}")
            }
            Self::BadFiles { files, error } => {
                format!("{} cannot be used, such as {error}", plural(*files, "file"))
            }
            Self::TooFewPorts { expected, adapters: 0, .. } => {
                format!(
                    "there is no InfiniBand adapter, for {} expected",
                    plural(*expected, "port")
                )
            }
            Self::TooFewPorts { active, expected, .. } => {
                format!("{} active, of {expected} expected", plural(*active, "port"))
            }
            Self::NotActive { state: None, .. } => {
                format!("{place} has a state that cannot be read")
            }
            Self::NotActive { state: Some(state), phys_state } => {
                let phys = phys_state.map(|phys| format!(", {phys}")).unwrap_or_default();
                format!("{place} is in state {state}{phys}")
            }
            Self::WentDown { state } => format!("it was active, and is in state {state}"),
            Self::PortVanished {} => "it is no longer an InfiniBand port of its device".to_owned(),
            Self::Down { times: None } => "it is down, and may be so by design".to_owned(),
            Self::Down { times: Some(0) } => {
                "it is down, and has not been up since boot".to_owned()
            }
            Self::Down { .. } => "it has been up since boot, and is down now".to_owned(),
            Self::Slowed { from, to } => {
                format!("it {}", EventKind::Slowed { from: *from, to: *to })
            }
            Self::BelowRate { rate: actual, expected_bytes_per_second } => {
                format!("runs at {actual}; {} is expected", rate(expected_bytes_per_second))
            }
            Self::Pcie { current, best, above } => {
                let (which, lower_end) = match above {
                    Some(address) => (format!(" above the switch at {address}"), "that switch"),
                    None => (String::new(), "the adapter"),
                };
                let could = best.filter(|best| current.is_below(*best));
                let could = could.map(|best| format!(", and {lower_end} can do {best}"));
                format!("PCIe runs {current}{which}{}", could.unwrap_or_default())
            }
            Self::PcieSlowed { from, to } => {
                format!("it {}", EventKind::PcieSlowed { from: *from, to: *to })
            }
            Self::PcieBottleneck { bytes_per_second, port_bytes_per_second } => format!(
                "that carries {:.0} Gb/s at most, for a port of {}",
                rate(bytes_per_second).gigabits_per_second(),
                rate(port_bytes_per_second)
            ),
            Self::DriverErrors { counter, growth } => {
                format!("{counter} grew by {growth} at {place}")
            }
        }
    }

    /// The state of a port that is not active. Down means a cable, and Init a subnet manager.
    pub fn port_state(&self) -> Option<PortState> {
        match *self {
            Self::NotActive { state, .. } => state,
            Self::WentDown { state } => Some(state),
            Self::Down { .. } => Some(PortState::DOWN),
            _ => None,
        }
    }
}
