//! Which of a host's devices and ports are judged.

use std::collections::BTreeSet;

use ibsysfs::{DeviceSnapshot, Function, HostEvent, LinkLayer, PortRate, PortSnapshot, Snapshot};

use crate::health::Place;
use crate::types::{CapabilityMask, Guid, Rate, Text};

/// A device that is expected by name, or one of its ports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Named {
    pub(super) device: String,
    pub(super) port: Option<u8>,
}

impl Named {
    pub(super) fn covers(&self, device: &str, port: Option<u8>) -> bool {
        self.device == device && self.port.zip(port).is_none_or(|(named, port)| named == port)
    }
}

#[derive(Clone, Copy)]
pub(super) struct LocalPort<'a> {
    pub(super) device: &'a DeviceSnapshot,
    pub(super) port: &'a PortSnapshot,
}

impl LocalPort<'_> {
    pub(super) fn place(self) -> Place {
        place(&self.device.name, self.device.node_guid, Some(self.port.number))
    }

    pub(super) fn is_infiniband(self) -> bool {
        is_infiniband(self.port)
    }

    /// Some drivers report a rate of 0 where they know none.
    pub(super) fn rate(self) -> Option<PortRate> {
        self.port.rate.filter(|rate| rate.total().bits_per_second() > 0)
    }

    /// Whether it is active at this rate or more.
    pub(super) fn has_rate(self, least: Rate) -> bool {
        self.port.is_active() && self.rate().is_some_and(|rate| rate.total() >= least)
    }
}

pub(super) fn place(name: &str, node: Option<Guid>, port: Option<u8>) -> Place {
    Place { node, port, name: Text::from(name).to_string() }
}

pub(super) fn place_of_device(device: &DeviceSnapshot) -> Place {
    place(&device.name, device.node_guid, None)
}

pub(super) fn place_of_event(event: &HostEvent) -> Place {
    place(&event.device, event.node_guid, event.port)
}

pub(super) fn ports(snapshot: &Snapshot) -> impl Iterator<Item = LocalPort<'_>> {
    let devices = snapshot.devices.iter();
    devices.flat_map(|device| device.ports.iter().map(move |port| LocalPort { device, port }))
}

/// The InfiniBand ports of the adapters, and whatever is `named`.
pub(super) fn adapters(snapshot: &Snapshot, named: &[Named]) -> Snapshot {
    let candidates = || snapshot.devices.iter().filter(|device| may_be_infiniband(device));
    let has_physical = candidates().any(|device| device.function == Some(Function::Physical));
    let split: BTreeSet<_> = candidates().filter(|d| lacks_smi(d)).filter_map(port_guid).collect();
    let is_adapter = |device: &DeviceSnapshot| {
        // A multi-plane adapter shows its planes as a second device.
        let is_planes = !lacks_smi(device) && port_guid(device).is_some_and(|g| split.contains(&g));
        let has_function = match device.function {
            Some(Function::Physical) => true,
            Some(Function::Virtual) => !has_physical,
            Some(_) => false,
            None => !may_be_management(device),
        };
        has_function && may_be_infiniband(device) && !is_planes
    };
    let mut kept = snapshot.clone();
    kept.devices.retain_mut(|device| {
        let is_named = |port| named.iter().any(|named| named.covers(&device.name, port));
        let is_kept = is_adapter(device) || is_named(None);
        device.ports.retain(|port| is_infiniband(port) || is_named(Some(port.number)));
        is_kept
    });
    kept
}

/// Whether the device could be told from a management function only by root.
pub(super) fn may_be_management(device: &DeviceSnapshot) -> bool {
    let mut failed = device.failures.iter().filter_map(|error| error.path());
    device.function.is_none() && failed.any(|path| path.ends_with("vpd"))
}

fn is_infiniband(port: &PortSnapshot) -> bool {
    port.link_layer.is_none_or(|layer| layer == LinkLayer::InfiniBand)
}

fn may_be_infiniband(device: &DeviceSnapshot) -> bool {
    device.ports.is_empty() || device.ports.iter().any(is_infiniband)
}

fn port_guid(device: &DeviceSnapshot) -> Option<Guid> {
    device.ports.iter().find_map(|port| port.guid)
}

fn lacks_smi(device: &DeviceSnapshot) -> bool {
    let mut masks = device.ports.iter().filter_map(|port| port.capability_mask);
    masks.any(|mask| mask.contains(CapabilityMask::SM_DISABLED))
}
