//! Copies of a tree. Only known files are taken: some that drivers add act on the hardware.

use std::path::{Path, PathBuf};

use crate::error::optional;
use crate::pci::{COPIED_BRIDGES, MANAGEMENT_MARK};
use crate::{Device, Error, Function, Port, Sysfs, files};

#[rustfmt::skip]
const DEVICE_FILES: [&str; 15] = [
    "node_type", "node_guid", "sys_image_guid", "node_desc", "fw_ver", "board_id", "hca_type",
    "hw_rev", "parent", "device/uevent", "device/numa_node", "device/current_link_width",
    "device/current_link_speed", "device/max_link_width", "device/max_link_speed",
];
const BRIDGE_FILES: [&str; 5] =
    ["uevent", "current_link_width", "current_link_speed", "max_link_width", "max_link_speed"];
#[rustfmt::skip]
const PORT_FILES: [&str; 10] = [
    "state", "phys_state", "rate", "link_layer", "lid", "lid_mask_count", "sm_lid", "sm_sl",
    "cap_mask", "gids/0",
];

impl Sysfs {
    /// Hands `sink` each file that this crate understands, by its path under the root.
    ///
    /// Written out under another root, they give the same [`Snapshot`](crate::Snapshot). A file or
    /// directory that cannot be read is handed over as its error. Of `device/vpd`, which holds serial
    /// numbers, it gets only the mark of a management function; of the link `device/physfn`, an
    /// empty file. The PCI bridges above a device go into its folder `pci_bridges`.
    pub fn export(&self, sink: impl FnMut(&Path, Result<&[u8], Error>)) -> Result<(), Error> {
        let mut export = Export { root: self.root(), sink };
        for controller in self.unclaimed_controllers() {
            export.files(&self.bus().join(controller.address), &["class", "uevent"]);
        }
        self.devices()?.iter().for_each(|device| export.device(device));
        let nodes = export.entries(&self.root().join("class/infiniband_mad"));
        nodes.iter().for_each(|node| export.files(node, &["ibdev", "port"]));
        Ok(())
    }
}

struct Export<'a, F> {
    root: &'a Path,
    sink: F,
}

impl<F: FnMut(&Path, Result<&[u8], Error>)> Export<'_, F> {
    fn device(&mut self, device: &Device) {
        self.files(device.path(), &DEVICE_FILES);
        self.bus(device);
        self.directory(&device.path().join("hw_counters"));
        for interface in self.entries(&device.path().join("device/net")) {
            self.files(&interface, &["dev_port", "dev_id"]);
        }
        let ports = self.or_report(device.path(), device.ports());
        ports.iter().flatten().for_each(|port| self.port(port));
        self.or_report(device.path(), device.ports_left_out().map_or(Ok(()), Err));
    }

    fn bus(&mut self, device: &Device) {
        match self.or_report(device.path(), device.function()) {
            Some(Function::Virtual) => self.hand(&device.path().join("device/physfn"), b""),
            Some(Function::Management) => {
                self.hand(&device.path().join("device/vpd"), MANAGEMENT_MARK);
            }
            _ => {}
        }
        // In a copy `device` is no link, so nothing lies above it.
        let switches = device.pcie_uplinks().map_or(0, |uplinks| uplinks.len());
        for distance in 1..=2 * switches + 1 {
            let copy = device.path().join(format!("{COPIED_BRIDGES}/{distance}"));
            for name in BRIDGE_FILES {
                if let Ok(bytes) = files::bytes(&device.bridge(distance).join(name)) {
                    self.hand(&copy.join(name), &bytes);
                }
            }
        }
    }

    fn port(&mut self, port: &Port) {
        self.files(port.path(), &PORT_FILES);
        for set in ["counters", "counters_ext", "hw_counters"] {
            self.directory(&port.path().join(set));
        }
        // The tables have up to thousands of entries, nearly all unused.
        for entry in self.or_report(port.path(), port.pkeys()).unwrap_or_default() {
            if let Some(entry) = self.or_report(port.path(), entry) {
                self.file(&port.path().join(format!("pkeys/{}", entry.index())));
            }
        }
        for entry in self.or_report(port.path(), port.gids()).unwrap_or_default() {
            let Some(entry) = self.or_report(port.path(), entry) else { continue };
            let present = [
                ("gids", entry.index() != 0),
                ("gid_attrs/types", entry.gid_type().is_some()),
                ("gid_attrs/ndevs", entry.interface().is_some()),
            ];
            for (table, _) in present.into_iter().filter(|&(_, is_present)| is_present) {
                self.file(&port.path().join(format!("{table}/{}", entry.index())));
            }
        }
    }

    fn directory(&mut self, path: &Path) {
        self.entries(path).iter().for_each(|file| self.file(file));
    }

    fn files(&mut self, directory: &Path, names: &[&str]) {
        names.iter().for_each(|name| self.file(&directory.join(name)));
    }

    fn file(&mut self, path: &Path) {
        if let Some(bytes) = self.or_report(path, files::bytes(path)) {
            self.hand(path, &bytes);
        }
    }

    fn hand(&mut self, path: &Path, bytes: &[u8]) {
        (self.sink)(path.strip_prefix(self.root).unwrap_or(path), Ok(bytes));
    }

    fn entries(&mut self, path: &Path) -> Vec<PathBuf> {
        let names = self.or_report(path, files::list(path)).unwrap_or_default();
        names.iter().map(|name| path.join(name)).collect()
    }

    fn or_report<T>(&mut self, place: &Path, result: Result<T, Error>) -> Option<T> {
        optional(result).unwrap_or_else(|error| {
            let path = error.path().unwrap_or(place).to_owned();
            (self.sink)(path.strip_prefix(self.root).unwrap_or(&path), Err(error));
            None
        })
    }
}
