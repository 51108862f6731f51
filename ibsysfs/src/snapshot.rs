use std::path::PathBuf;
use std::time::SystemTime;

use crate::compare::DRIVER_ERRORS;
use crate::error::optional;
use crate::sysfs::MadNode;
use crate::types::{CapabilityMask, Counter, Guid, Lid, NodeType, PhysState, PortState};
use crate::{
    Controller, Device, Error, Function, GidEntry, LinkLayer, PKeyEntry, Pcie, PcieUplink, Port,
    PortRate, Reading, Sysfs, clock, files,
};

/// Everything that sysfs says about the host's RDMA devices, as owned data.
///
/// What is absent or unreadable is `None`, and each failed read is listed beside the rest. With
/// the `serde` feature it serializes as `ibstat --json` prints it, and reads back from what any
/// release has written, in a format that names its fields. Time and boot do not count for equality.
///
/// ```
/// use ibsysfs::{EventKind, Sysfs};
/// # let root = tempfile::tempdir()?;
/// # let device = root.path().join("class/infiniband/mlx5_0");
/// # std::fs::create_dir_all(device.join("ports/1/counters"))?;
/// # std::fs::write(device.join("ports/1/state"), "4: ACTIVE\n")?;
///
/// let sysfs = Sysfs::at(&root);
/// let before = sysfs.snapshot()?;
/// assert!(before.devices[0].ports[0].is_active());
/// # std::fs::write(device.join("ports/1/state"), "1: DOWN\n")?;
///
/// // After the cable has been pulled:
/// let events = sysfs.snapshot()?.events_since(&before);
/// assert!(matches!(events[0].kind, EventKind::WentDown { .. }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The devices, in natural order.
    pub devices: Vec<DeviceSnapshot>,
    /// The [controllers](Sysfs::unclaimed_controllers) that should be among them, and are not.
    pub unclaimed: Vec<Controller>,
    /// When it was begun. Each [`Reading`] has a time of its own, for rates.
    pub time: Option<SystemTime>,
    /// What tells one boot of the host from the next, from the `proc` beside the tree's root.
    pub boot_id: Option<String>,
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.devices == other.devices && self.unclaimed == other.unclaimed
    }
}

impl Snapshot {
    /// Every failed read, those of counters included.
    pub fn failures(&self) -> impl Iterator<Item = &Error> {
        self.devices.iter().flat_map(|device| {
            let ports = device
                .ports
                .iter()
                .flat_map(|port| port.failures.iter().chain(port.counters.failures()));
            device.failures.iter().chain(device.counters.failures()).chain(ports)
        })
    }
}

/// What the methods of a [`Device`] returned.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DeviceSnapshot {
    /// The name.
    pub name: String,
    /// What kind of node it is.
    pub node_type: Option<NodeType>,
    /// The node GUID.
    pub node_guid: Option<Guid>,
    /// The GUID that the devices of one card or chassis share.
    pub system_image_guid: Option<Guid>,
    /// The node description.
    pub description: Option<String>,
    /// The firmware's version.
    pub firmware_version: Option<String>,
    /// The board's identifier.
    pub board_id: Option<String>,
    /// The adapter's model.
    pub hca_type: Option<String>,
    /// The hardware's revision.
    pub hardware_revision: Option<String>,
    /// The driver of the underlying device.
    pub driver: Option<String>,
    /// The PCI address.
    pub pci_address: Option<String>,
    /// The nearest NUMA node.
    pub numa_node: Option<u32>,
    /// The network interfaces.
    pub interfaces: Vec<String>,
    /// The counters of the whole device.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub counters: Reading,
    /// The ports.
    pub ports: Vec<PortSnapshot>,
    /// The failed reads of the device's own files.
    pub failures: Vec<Error>,
    /// What it is for.
    pub function: Option<Function>,
    /// The PCIe link.
    pub pcie: Option<Pcie>,
    /// The links of the PCIe switches above it, nearest first.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub pcie_uplinks: Vec<PcieUplink>,
}

/// What the methods of a [`Port`] returned.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PortSnapshot {
    /// The port number.
    pub number: u8,
    /// The logical state.
    pub state: Option<PortState>,
    /// The kernel's name for it.
    pub state_text: Option<String>,
    /// The physical state.
    pub phys_state: Option<PhysState>,
    /// The kernel's name for it.
    pub phys_state_text: Option<String>,
    /// The link layer.
    pub link_layer: Option<LinkLayer>,
    /// The rate as reported, also while down: see [`Self::live_rate`].
    #[cfg_attr(feature = "serde", serde(flatten, deserialize_with = "crate::serialize::rate"))]
    pub rate: Option<PortRate>,
    /// The base LID as reported, also while down: see [`Self::live_lid`].
    pub lid: Option<Lid>,
    /// The LID mask control.
    pub lmc: Option<u8>,
    /// The LID of the master subnet manager.
    pub sm_lid: Option<Lid>,
    /// The service level that leads to it.
    pub sm_sl: Option<u8>,
    /// What the port supports.
    pub capability_mask: Option<CapabilityMask>,
    /// The port GUID.
    pub guid: Option<Guid>,
    /// The GIDs in use.
    pub gids: Vec<GidEntry>,
    /// The P_Keys in use.
    pub pkeys: Vec<PKeyEntry>,
    /// The network interfaces.
    pub interfaces: Vec<String>,
    /// The device file for MADs.
    pub umad: Option<PathBuf>,
    /// The device file that a subnet manager holds.
    pub issm: Option<PathBuf>,
    /// The counters.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub counters: Reading,
    /// The failed reads, other than those of counters.
    pub failures: Vec<Error>,
}

impl PortSnapshot {
    /// Whether the port is known to carry traffic.
    pub fn is_active(&self) -> bool {
        matches!(self.state, Some(PortState::ACTIVE | PortState::ACTIVE_DEFER))
    }

    /// Some drivers report a rate of 0 where they know none.
    pub(crate) fn known_rate(&self) -> Option<PortRate> {
        self.live_rate().filter(|rate| rate.total().bits_per_second() > 0)
    }

    /// The rate, unless the port is down, when the reported one means nothing.
    pub fn live_rate(&self) -> Option<PortRate> {
        self.rate.filter(|_| self.state.is_some_and(crate::select::has_link))
    }

    /// The LID, if the port has a link and a subnet manager gave it one.
    pub fn live_lid(&self) -> Option<Lid> {
        self.lid.filter(|lid| lid.is_unicast() && self.state.is_some_and(crate::select::has_link))
    }
}

impl Sysfs {
    /// Reads everything. It fails only if the devices cannot be listed, or there are none.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        Ok(Snapshot { unclaimed: self.unclaimed_controllers(), ..self.snapshot_where(|_| true)? })
    }

    /// Reads everything about the devices that `keep` accepts, and no file of the others.
    pub fn snapshot_where(&self, keep: impl FnMut(&Device) -> bool) -> Result<Snapshot, Error> {
        let devices = self.devices()?.into_iter().filter(keep);
        let nodes = self.mad_nodes().unwrap_or_default();
        let mut snapshot = self.empty_snapshot();
        let read = |device: Device| read_device(&device, device.function(), Depth::All(&nodes));
        snapshot.devices.extend(devices.map(read));
        Ok(snapshot)
    }

    /// Adds the P_Key tables of the active ports to an [adapter snapshot](Self::adapter_snapshot),
    /// which leaves them out because each entry can cost a firmware command.
    pub fn add_pkeys(&self, snapshot: &mut Snapshot) {
        for device in &mut snapshot.devices {
            for port in device.ports.iter_mut().filter(|port| port.is_active()) {
                let mut failures = Failures::default();
                let live = self.device(&device.name).and_then(|it| it.port(port.number));
                port.pkeys = failures.table(live.and_then(|it| it.pkeys()));
                port.failures.append(&mut failures.0);
            }
        }
    }

    pub(crate) fn empty_snapshot(&self) -> Snapshot {
        let boot_id = files::text(&self.root().join("../proc/sys/kernel/random/boot_id")).ok();
        Snapshot { time: clock::now(), boot_id, ..Snapshot::default() }
    }
}

/// How much of a device is read.
#[derive(Clone, Copy)]
pub(crate) enum Depth<'a> {
    All(&'a [MadNode]),
    Health,
}

#[derive(Default)]
struct Failures(Vec<Error>);

impl Failures {
    fn note<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        optional(result).unwrap_or_else(|error| {
            // Some files answer two questions.
            if !self.0.contains(&error) {
                self.0.push(error);
            }
            None
        })
    }

    fn text(&mut self, result: Result<String, Error>) -> Option<String> {
        self.note(result).filter(|text| !text.is_empty())
    }

    fn table<T>(&mut self, entries: Result<Vec<Result<T, Error>>, Error>) -> Vec<T> {
        let entries = self.note(entries).unwrap_or_default();
        entries.into_iter().filter_map(|entry| self.note(entry)).collect()
    }
}

pub(crate) fn read_device(
    device: &Device,
    function: Result<Function, Error>,
    depth: Depth<'_>,
) -> DeviceSnapshot {
    let mut failures = Failures::default();
    let ports = failures.note(device.ports()).unwrap_or_default();
    failures.0.extend(device.ports_left_out());
    DeviceSnapshot {
        name: device.name().to_owned(),
        node_type: failures.note(device.node_type()),
        node_guid: failures.note(device.node_guid()).and_then(Guid::assigned),
        system_image_guid: failures.note(device.system_image_guid()).and_then(Guid::assigned),
        description: failures.text(device.description()),
        firmware_version: failures.text(device.firmware_version()),
        board_id: failures.text(device.board_id()),
        hca_type: failures.text(device.hca_type()),
        hardware_revision: failures.text(device.hardware_revision()),
        driver: failures.text(device.driver()),
        pci_address: failures.text(device.pci_address()),
        numa_node: failures.note(device.numa_node()),
        interfaces: failures.note(device.interfaces()).unwrap_or_default(),
        function: failures.note(function),
        pcie: failures.note(device.pcie()),
        pcie_uplinks: failures.note(device.pcie_uplinks()).unwrap_or_default(),
        counters: match depth {
            Depth::All(_) => device.counters(),
            Depth::Health => Reading::empty(),
        },
        ports: ports.iter().map(|port| read_port(port, depth)).collect(),
        failures: failures.0,
    }
}

fn read_port(port: &Port, depth: Depth<'_>) -> PortSnapshot {
    let mut failures = Failures::default();
    let (state, state_text) = failures.note(port.coded("state")).unzip();
    let (phys_state, phys_state_text) = failures.note(port.coded("phys_state")).unzip();
    let mut snapshot = PortSnapshot {
        number: port.number(),
        state: state.map(PortState::new),
        state_text,
        phys_state: phys_state.map(PhysState::new),
        phys_state_text,
        link_layer: failures.note(port.link_layer()),
        rate: failures.note(port.rate()),
        lid: failures.note(port.lid()),
        lmc: failures.note(port.lmc()),
        sm_lid: failures.note(port.sm_lid()),
        sm_sl: failures.note(port.sm_sl()),
        capability_mask: failures.note(port.capability_mask()),
        guid: failures.note(port.guid()).and_then(Guid::assigned),
        gids: Vec::new(),
        pkeys: Vec::new(),
        interfaces: failures.note(port.interfaces()).unwrap_or_default(),
        umad: None,
        issm: None,
        counters: Reading::empty(),
        failures: Vec::new(),
    };
    match depth {
        Depth::All(nodes) => {
            snapshot.gids = failures.table(port.gids());
            snapshot.pkeys = failures.table(port.pkeys());
            snapshot.umad = MadNode::find(nodes, "umad", port);
            snapshot.issm = MadNode::find(nodes, "issm", port);
            snapshot.counters = port.counters();
        }
        Depth::Health => {
            // On a restricted Ethernet function, each standard counter writes to the kernel's log.
            let has_agent = snapshot.link_layer.is_none_or(|layer| layer == LinkLayer::InfiniBand);
            let errors: Vec<_> = Counter::all().filter(|c| has_agent && !c.is_traffic()).collect();
            snapshot.counters = port.poller().only(&errors, &DRIVER_ERRORS).read();
        }
    }
    PortSnapshot { failures: failures.0, ..snapshot }
}
