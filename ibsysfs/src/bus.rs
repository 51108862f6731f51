//! InfiniBand controllers that are on the PCI bus and have no RDMA device.

use std::fs;
use std::path::{Path, PathBuf};

use crate::device::bus_property;
use crate::types::Text;
use crate::{Sysfs, files};

/// The PCI classes of InfiniBand: as a network controller, and as a serial bus on old adapters.
const CLASSES: [&str; 2] = ["0x0207", "0x0c06"];

/// An InfiniBand controller that no RDMA driver has taken, so that nothing can use it.
///
/// ```no_run
/// for controller in ibsysfs::Sysfs::new().unclaimed_controllers() {
///     println!("{} has no RDMA device", controller.address);
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Controller {
    /// Its PCI address, such as `0000:65:00.0`.
    pub address: String,
    /// Its PCI driver. With `mlx5_core` here, `mlx5_ib` is not loaded or has failed.
    pub driver: Option<String>,
}

impl Sysfs {
    /// The InfiniBand controllers on the PCI bus that have no RDMA device, as after a firmware
    /// that did not start.
    ///
    /// Virtual functions are left out, and so are controllers that are set aside for a guest or
    /// whose device is in another network namespace. A tree without a PCI bus has none.
    pub fn unclaimed_controllers(&self) -> Vec<Controller> {
        let mut unclaimed = Vec::new();
        for name in files::list(&self.bus()).unwrap_or_default() {
            let function = self.bus().join(&name);
            // The folder `infiniband` is there even if its device is hidden from this namespace.
            let is_absent = |file| files::exists(&function.join(file)) == Ok(false);
            if !is_infiniband(&function) || !is_absent("infiniband") || !is_absent("physfn") {
                continue;
            }
            let driver = driver(&function);
            let wanted_driver = files::text(&function.join("driver_override")).ok();
            if !driver.iter().chain(&wanted_driver).any(|name| is_for_guests(name)) {
                unclaimed.push(Controller { address: files::printable(&name), driver });
            }
        }
        // A copy of a tree may have a device without the folder that leads back to it.
        if !unclaimed.is_empty() {
            let devices = self.devices().unwrap_or_default();
            let claimed = Vec::from_iter(devices.iter().filter_map(|it| it.pci_address().ok()));
            unclaimed.retain(|controller| !claimed.contains(&controller.address));
        }
        unclaimed
    }

    pub(crate) fn bus(&self) -> PathBuf {
        self.root().join("bus/pci/devices")
    }
}

pub(crate) fn is_infiniband(function: &Path) -> bool {
    let class = files::text(&function.join("class"));
    class.is_ok_and(|class| CLASSES.iter().any(|known| class.starts_with(known)))
}

fn driver(function: &Path) -> Option<String> {
    match fs::read_link(function.join("driver")) {
        Ok(target) => Some(Text::new(target.file_name()?.as_encoded_bytes()).to_string()),
        Err(_) => bus_property(function, "DRIVER").ok(),
    }
}

/// KVM's `vfio-pci` and its variants such as `mlx5_vfio_pci`, the older `pci-stub`, and Xen's.
fn is_for_guests(driver: &str) -> bool {
    driver.contains("vfio") || matches!(driver, "pci-stub" | "pciback")
}
