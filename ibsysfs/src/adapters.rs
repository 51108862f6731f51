//! The devices that carry a host's traffic, and a quick look at their health.

use crate::snapshot::{Depth, read_device};
use crate::{Device, Error, ErrorKind, Function, Snapshot, Sysfs};

impl Sysfs {
    /// Reads what tells the health of the host's adapters, and nothing of other devices.
    ///
    /// An adapter is a physical [`Function`]. A virtual one is an adapter only where no physical
    /// one could be its parent, as in a pod. A host without devices gives an empty snapshot, so
    /// that [`Snapshot::events_since`] sees the last one vanish.
    ///
    /// Most files cost a command to the firmware, so this leaves out traffic counters, the GID and
    /// P_Key tables and the MAD nodes, and the standard counters of ports that are not InfiniBand.
    pub fn adapter_snapshot(&self) -> Result<Snapshot, Error> {
        self.adapter_snapshot_where(|_, is_adapter| is_adapter)
    }

    /// As [`Self::adapter_snapshot`], of the devices that `keep` accepts. It is told whether each
    /// is an adapter.
    pub fn adapter_snapshot_where(
        &self,
        mut keep: impl FnMut(&Device, bool) -> bool,
    ) -> Result<Snapshot, Error> {
        let devices = match self.devices() {
            Err(error) if error.kind() == ErrorKind::NoDevices => Vec::new(),
            devices => devices?,
        };
        let functions: Vec<_> = devices.iter().map(Device::function).collect();
        let mut physical = devices.iter().zip(&functions).filter_map(|(device, function)| {
            matches!(function, Ok(Function::Physical)).then_some(device)
        });
        let has_physical = physical.clone().next().is_some();
        let has_physical_infiniband = physical.any(may_be_infiniband);

        let mut snapshot =
            Snapshot { unclaimed: self.unclaimed_controllers(), ..self.empty_snapshot() };
        for (device, function) in devices.iter().zip(functions) {
            let is_adapter = match function {
                Ok(Function::Management) => false,
                Ok(Function::Virtual) if has_physical_infiniband => false,
                Ok(Function::Virtual) => !has_physical || may_be_infiniband(device),
                _ => true,
            };
            if keep(device, is_adapter) {
                snapshot.devices.push(read_device(device, function, Depth::Health));
            }
        }
        Ok(snapshot)
    }
}

/// A device that cannot be read may be.
fn may_be_infiniband(device: &Device) -> bool {
    let ports = device.ports().unwrap_or_default();
    ports.is_empty() || ports.iter().any(|port| port.is_infiniband().unwrap_or(true))
}
