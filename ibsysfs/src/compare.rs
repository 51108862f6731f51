//! Two snapshots of one host, side by side.

use std::collections::HashMap;
use std::hash::Hash;

use crate::types::{Counter, Unit};
use crate::{DeviceSnapshot, EventKind, HostEvent, Interval, PortSnapshot, Reading, Snapshot};

/// The drivers' counters of packets that the network lost or damaged. Those that a careless
/// program drives up, such as `rnr_nak_retry_err` and `out_of_buffer`, say nothing of the host.
pub(crate) const DRIVER_ERRORS: [&str; 10] = [
    // mlx5
    "implied_nak_seq_err",
    "local_ack_timeout_err",
    "packet_seq_err",
    "req_transport_retries_exceeded",
    "rx_icrc_encapsulated",
    // efa
    "impaired_remote_conn_events",
    "retrans_timeout_events",
    "rx_drops",
    "unresponsive_remote_events",
    // rxe
    "retry_exceeded_err",
];

impl Snapshot {
    /// What happened between an earlier snapshot of this host and this one.
    ///
    /// A device is known by its GUID, or else by its PCI address or name, because names shift when
    /// a host boots with one device fewer. Counters that were cleared give no event.
    ///
    /// ```no_run
    /// let sysfs = ibsysfs::Sysfs::new();
    /// let before = sysfs.adapter_snapshot()?;
    /// std::thread::sleep(std::time::Duration::from_secs(10));
    /// for event in sysfs.adapter_snapshot()?.events_since(&before) {
    ///     println!("{event}");
    /// }
    /// # Ok::<(), ibsysfs::Error>(())
    /// ```
    pub fn events_since(&self, earlier: &Self) -> Vec<HostEvent> {
        let Pairs { pairs, vanished } = Pairs::of(self, earlier);
        let mut events: Vec<_> =
            vanished.iter().map(|device| event(device, None, EventKind::Vanished)).collect();
        for (now, was) in pairs {
            let changes = match was {
                Some(was) => device_changes(now, was.device, was.has_counted_on),
                None => vec![(None, EventKind::Appeared)],
            };
            events.extend(changes.into_iter().map(|(port, kind)| event(now, port, kind)));
        }
        events
    }

    /// What the counters of each port did since an earlier snapshot, for rates.
    ///
    /// A port is left out if it is new, if its adapter was replaced, or if the host has rebooted.
    pub fn intervals_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = (&'a DeviceSnapshot, &'a PortSnapshot, Interval<'a>)> {
        Pairs::of(self, earlier).pairs.into_iter().flat_map(|(device, was)| {
            let was = was.filter(|was| was.has_counted_on);
            device.ports.iter().filter_map(move |port| {
                let before = was?.device.port(port.number)?;
                Some((device, port, port.counters.since(&before.counters)))
            })
        })
    }

    /// This snapshot, with all that was better in `earlier`: the devices and ports that vanished,
    /// and the state, rate and PCIe link of those that went down or slowed.
    ///
    /// Against such a baseline a loss is an [event](Self::events_since) each time until it is
    /// mended, while errors are counted once.
    #[must_use]
    pub fn remembering(&self, earlier: &Self) -> Self {
        let Pairs { pairs, vanished } = Pairs::of(self, earlier);
        let present = pairs.into_iter().map(|(now, was)| {
            let mut device = now.clone();
            was.into_iter().for_each(|was| remember(&mut device, was));
            device
        });
        let gone = vanished.into_iter().cloned().map(|mut device| {
            if self.has_rebooted_since(earlier) {
                device.ports.iter_mut().for_each(|port| port.counters = Reading::empty());
            }
            device
        });
        let devices = present.chain(gone).collect();
        Self {
            devices,
            unclaimed: self.unclaimed.clone(),
            time: self.time,
            boot_id: self.boot_id.clone(),
        }
    }

    fn has_rebooted_since(&self, earlier: &Self) -> bool {
        differ(&self.boot_id, &earlier.boot_id)
    }
}

impl DeviceSnapshot {
    fn port(&self, number: u8) -> Option<&PortSnapshot> {
        self.ports.iter().find(|port| port.number == number)
    }
}

/// Unknown differs from nothing.
fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
    a.is_some() && b.is_some() && a != b
}

/// What a device was in the earlier snapshot.
#[derive(Clone, Copy)]
struct Was<'a> {
    device: &'a DeviceSnapshot,
    /// Whether the counters of now continue those of then.
    has_counted_on: bool,
}

struct Pairs<'a> {
    pairs: Vec<(&'a DeviceSnapshot, Option<Was<'a>>)>,
    vanished: Vec<&'a DeviceSnapshot>,
}

impl<'a> Pairs<'a> {
    fn of(later: &'a Snapshot, earlier: &'a Snapshot) -> Self {
        let pairs = later.devices.iter().map(|device| (device, None)).collect();
        let mut all = Self { pairs, vanished: earlier.devices.iter().collect() };
        let is_same_boot = !later.has_rebooted_since(earlier);
        // The two sides of a multi-plane adapter may share a GUID and an address.
        all.pair_by(is_same_boot, |device| Some((device.node_guid?, &device.name)));
        all.pair_by(is_same_boot, |device| device.node_guid);
        all.pair_by(is_same_boot, |device| device.pci_address.as_ref());
        all.pair_by(is_same_boot, |device| Some(&device.name));
        all
    }

    /// Pairs the devices that are still single and have the same key.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        is_same_boot: bool,
        key: impl Fn(&'a DeviceSnapshot) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, Vec<_>> = HashMap::new();
        for (now, was) in self.pairs.iter_mut().rev().filter(|(_, was)| was.is_none()) {
            if let Some(key) = key(now) {
                waiting.entry(key).or_default().push((*now, was));
            }
        }
        self.vanished.retain(|&device| {
            let partner = key(device).and_then(|key| waiting.get_mut(&key)?.pop());
            let Some((now, was)) = partner else { return true };
            let has_counted_on = is_same_boot && !differ(&now.node_guid, &device.node_guid);
            *was = Some(Was { device, has_counted_on });
            false
        });
    }
}

fn event(device: &DeviceSnapshot, port: Option<u8>, kind: EventKind) -> HostEvent {
    let (node_guid, pci_address) = (device.node_guid, device.pci_address.clone());
    HostEvent { device: device.name.clone(), node_guid, pci_address, port, kind }
}

fn device_changes(
    now: &DeviceSnapshot,
    was: &DeviceSnapshot,
    has_counted_on: bool,
) -> Vec<(Option<u8>, EventKind)> {
    if now.ports.is_empty() && !was.ports.is_empty() {
        return vec![(None, EventKind::Unreadable)];
    }
    let mut changes = Vec::from_iter(pcie_change(now, was).map(|kind| (None, kind)));
    let gone = was.ports.iter().filter(|port| now.port(port.number).is_none());
    changes.extend(gone.map(|port| (Some(port.number), EventKind::Vanished)));
    for port in &now.ports {
        let Some(before) = was.port(port.number) else {
            changes.push((Some(port.number), EventKind::Appeared));
            continue;
        };
        let mut kinds = Vec::from_iter(link_change(port, before));
        if has_counted_on {
            kinds.extend(counter_changes(port, before));
        }
        changes.extend(kinds.into_iter().map(|kind| (Some(port.number), kind)));
    }
    changes
}

fn pcie_change(now: &DeviceSnapshot, was: &DeviceSnapshot) -> Option<EventKind> {
    let (from, to) = (was.pcie?.current, now.pcie?.current);
    (to.rate() < from.rate()).then_some(EventKind::PcieSlowed { from, to })
}

fn link_change(now: &PortSnapshot, was: &PortSnapshot) -> Option<EventKind> {
    let Some(state) = now.state else { return was.state.map(|_| EventKind::Unreadable) };
    match (was.is_active(), now.is_active()) {
        (false, false) => None,
        (false, true) => Some(EventKind::CameUp),
        (true, false) => Some(EventKind::WentDown { state }),
        (true, true) => {
            let (from, to) = (was.known_rate()?, now.known_rate()?);
            (to.total() < from.total()).then_some(EventKind::Slowed { from, to })
        }
    }
}

fn counter_changes(now: &PortSnapshot, was: &PortSnapshot) -> Vec<EventKind> {
    let errors =
        now.counters.standard().iter().filter(|(counter, _)| counter.unit() == Unit::Events);
    let standard = errors.filter_map(|(counter, count)| {
        let by = count.value().checked_sub(was.counters.standard().get(counter)?.value())?;
        if counter != Counter::LINK_DOWNED {
            return (by > 0).then_some(EventKind::ErrorsGrew { counter, by });
        }
        // The last time that the link went down, it may have stayed so.
        let stayed = !now.state.is_some_and(crate::select::has_link);
        let times = by.saturating_sub(stayed.into());
        (times > 0).then_some(EventKind::Flapped { times })
    });
    let interval = now.counters.since(&was.counters);
    let driver = DRIVER_ERRORS.into_iter().filter_map(|name| {
        let by = interval.hw_change(name)?.growth().filter(|&by| by > 0)?;
        Some(EventKind::DriverErrorsGrew { counter: name.to_owned(), by })
    });
    standard.chain(driver).collect()
}

fn remember(device: &mut DeviceSnapshot, Was { device: was, has_counted_on }: Was<'_>) {
    // A device that cannot be read now must still be known next time.
    device.node_guid = device.node_guid.or(was.node_guid);
    device.pci_address = device.pci_address.take().or_else(|| was.pci_address.clone());
    if device.pcie.is_none() || pcie_change(device, was).is_some() {
        device.pcie = was.pcie;
    }
    for before in &was.ports {
        let Some(port) = device.ports.iter_mut().find(|port| port.number == before.number) else {
            let counters = if has_counted_on { before.counters.clone() } else { Reading::empty() };
            device.ports.push(PortSnapshot { counters, ..before.clone() });
            continue;
        };
        let rate = |port: &PortSnapshot| port.known_rate().map(|rate| rate.total());
        if before.is_active() && (!port.is_active() || rate(port) < rate(before)) {
            let counters = std::mem::replace(&mut port.counters, Reading::empty());
            *port = PortSnapshot { counters, ..before.clone() };
        }
        if has_counted_on {
            port.counters.fill_gaps(&before.counters);
        }
    }
}
