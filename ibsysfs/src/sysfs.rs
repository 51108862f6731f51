use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::optional;
use crate::types::parse_integer;
use crate::{Device, Error, ErrorKind, Port, files};

/// A sysfs tree: the host's own, or a copy of one.
///
/// ```
/// use ibsysfs::Sysfs;
/// # let root = tempfile::tempdir()?;
/// # let device = root.path().join("class/infiniband/mlx5_0");
/// # std::fs::create_dir_all(device.join("ports/1/counters"))?;
///
/// let sysfs = Sysfs::at(&root); // or Sysfs::new(), for /sys
/// assert_eq!(sysfs.devices()?[0].name(), "mlx5_0");
/// assert!(sysfs.device("mlx5_9").is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sysfs {
    root: Arc<Path>,
}

/// An entry of `class/infiniband_mad`.
pub(crate) struct MadNode {
    name: String,
    device: String,
    port: u8,
}

impl MadNode {
    /// The device file of that `kind` for `port`.
    pub(crate) fn find(nodes: &[Self], kind: &str, port: &Port) -> Option<PathBuf> {
        let serves =
            |node: &&Self| node.port == port.number() && node.device == port.device().name();
        let node = nodes.iter().filter(serves).find(|node| node.name.starts_with(kind))?;
        Some(Path::new("/dev/infiniband").join(&node.name))
    }
}

impl Sysfs {
    /// The tree at `/sys`.
    pub fn new() -> Self {
        Self::at("/sys")
    }

    /// The tree under `root`, the directory that holds `class/`.
    pub fn at(root: impl AsRef<Path>) -> Self {
        Self { root: root.as_ref().into() }
    }

    /// The directory that holds `class/`.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Every RDMA device, in natural order. Nothing of any device is read yet.
    ///
    /// A host without devices gives [`ErrorKind::NoDevices`], never an empty list.
    #[doc(alias = "umad_get_cas_names", alias = "umad_get_ca_device_list")]
    #[doc(alias = "umad_sort_ca_device_list")]
    pub fn devices(&self) -> Result<Vec<Device>, Error> {
        let class = self.root.join("class/infiniband");
        let names = optional(files::list(&class))?.unwrap_or_default();
        if names.is_empty() {
            let advice =
                "no RDMA devices; check for an adapter, and load its driver (such as mlx5_ib)";
            return Err(Error::at(ErrorKind::NoDevices, &class, advice));
        }
        let device = |name| Device::new(self.clone(), files::printable(name), class.join(name));
        Ok(names.iter().map(device).collect())
    }

    /// The device with exactly this name.
    #[doc(alias = "umad_get_ca")]
    pub fn device(&self, name: &str) -> Result<Device, Error> {
        let devices = self.devices()?;
        devices.iter().find(|device| device.name() == name).cloned().ok_or_else(|| {
            let names = some_of(devices.iter().map(Device::name));
            Error::new(ErrorKind::NoSuchPort, format!("no device '{name}'; choose from {names}"))
        })
    }

    /// The nodes that can be read: a device that is going away must not hide the others.
    pub(crate) fn mad_nodes(&self) -> Result<Vec<MadNode>, Error> {
        let class = self.root.join("class/infiniband_mad");
        let names = optional(files::list(&class))?.ok_or_else(|| {
            let advice = "the kernel module ib_umad is not loaded; run 'modprobe ib_umad' as root";
            Error::new(ErrorKind::UmadNotLoaded, advice)
        })?;
        let nodes = names.iter().filter_map(|name| {
            let device = files::text(&class.join(name).join("ibdev")).ok()?;
            let port = files::parse(&class.join(name).join("port"), parse_integer).ok()?;
            Some(MadNode { name: files::printable(name), device, port })
        });
        Ok(nodes.collect())
    }
}

impl Default for Sysfs {
    fn default() -> Self {
        Self::new()
    }
}

/// A list that fits into a one-line message.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 8;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
