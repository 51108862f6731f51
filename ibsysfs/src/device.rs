use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::optional;
use crate::types::{Guid, NodeType, Text, parse_integer};
use crate::{Error, ErrorKind, Port, Sysfs, files};

/// One RDMA device, such as `mlx5_0`.
///
/// Each call reads its file anew. Every file is optional: one that the driver does not offer gives
/// [`ErrorKind::Absent`]. Strings are safe to print, as [`Text`] makes them.
///
/// ```
/// use ibsysfs::{ErrorKind, Sysfs};
/// # let root = tempfile::tempdir()?;
/// # let device = root.path().join("class/infiniband/mlx5_0");
/// # std::fs::create_dir_all(device.join("ports/1/counters"))?;
/// # std::fs::write(device.join("fw_ver"), "28.39.1002\n")?;
///
/// let device = Sysfs::at(&root).device("mlx5_0")?;
/// assert_eq!(device.firmware_version()?, "28.39.1002");
/// assert_eq!(device.board_id().unwrap_err().kind(), ErrorKind::Absent);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "umad_ca_t")]
pub struct Device {
    sysfs: Sysfs,
    name: Arc<str>,
    path: Arc<Path>,
}

impl Device {
    pub(crate) fn new(sysfs: Sysfs, name: String, path: PathBuf) -> Self {
        Self { sysfs, name: name.into(), path: path.into() }
    }

    pub(crate) fn sysfs(&self) -> &Sysfs {
        &self.sysfs
    }

    /// The name. An administrator can change it, so it tells nothing about the driver.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The device's directory.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Any file under the device's directory, as one line of text.
    pub fn read(&self, file: &str) -> Result<String, Error> {
        files::text(&self.path.join(file))
    }

    /// The ports in order: from 1 on an adapter, port 0 alone on a switch.
    ///
    /// A number over 255 cannot be addressed: see [`Self::ports_left_out`].
    pub fn ports(&self) -> Result<Vec<Port>, Error> {
        let numbers = optional(files::numbered(&self.path.join("ports")))?.unwrap_or_default();
        Ok(numbers.into_iter().map(|number| Port::new(self.clone(), number)).collect())
    }

    /// An error that names the ports that [`Self::ports`] leaves out, if there are any.
    pub fn ports_left_out(&self) -> Option<Error> {
        let path = self.path.join("ports");
        let mut numbers: Vec<u64> = files::numbered(&path).ok()?;
        numbers.retain(|&number| number > u8::MAX.into());
        let subject = match numbers[..] {
            [] => return None,
            [only] => format!("port {only} is"),
            [first, .., last] => format!("{} ports, from {first} to {last}, are", numbers.len()),
        };
        let message = format!("{subject} left out, as InfiniBand's port numbers end at 255");
        Some(Error::at(ErrorKind::PortLeftOut, &path, message))
    }

    /// The port with this number.
    #[doc(alias = "umad_get_port")]
    pub fn port(&self, number: u8) -> Result<Port, Error> {
        let found = self.ports()?.into_iter().find(|port| port.number() == number);
        found.ok_or_else(|| {
            Error::new(ErrorKind::NoSuchPort, format!("{self} has no port {number}"))
        })
    }

    /// What kind of node it is.
    pub fn node_type(&self) -> Result<NodeType, Error> {
        files::coded(&self.path.join("node_type")).map(|(code, _)| NodeType::new(code))
    }

    /// The node GUID.
    pub fn node_guid(&self) -> Result<Guid, Error> {
        files::parse(&self.path.join("node_guid"), str::parse)
    }

    /// The GUID that the devices of one card or chassis share.
    pub fn system_image_guid(&self) -> Result<Guid, Error> {
        files::parse(&self.path.join("sys_image_guid"), str::parse)
    }

    /// The node description, which the fabric sees.
    #[doc(alias = "node_desc")]
    pub fn description(&self) -> Result<String, Error> {
        self.read("node_desc")
    }

    /// The firmware's version.
    #[doc(alias = "fw_ver")]
    pub fn firmware_version(&self) -> Result<String, Error> {
        self.read("fw_ver")
    }

    /// The board's identifier; on NVIDIA adapters, the PSID.
    pub fn board_id(&self) -> Result<String, Error> {
        self.read("board_id")
    }

    /// The adapter's model, such as `MT4129`.
    pub fn hca_type(&self) -> Result<String, Error> {
        self.read("hca_type")
    }

    /// The hardware's revision.
    #[doc(alias = "hw_rev")]
    pub fn hardware_revision(&self) -> Result<String, Error> {
        self.read("hw_rev")
    }

    /// The PCI address, such as `0000:3b:00.0`.
    pub fn pci_address(&self) -> Result<String, Error> {
        bus_property(&self.path.join("device"), "PCI_SLOT_NAME")
    }

    /// The driver of the underlying device, such as `mlx5_core` or `hfi1`.
    pub fn driver(&self) -> Result<String, Error> {
        bus_property(&self.path.join("device"), "DRIVER")
    }

    /// The nearest NUMA node. It is absent where the firmware names none.
    pub fn numa_node(&self) -> Result<u32, Error> {
        let path = self.path.join("device/numa_node");
        let node =
            files::parse(&path, |text| (text != "-1").then(|| parse_integer(text)).transpose());
        node?.ok_or_else(|| Error::at(ErrorKind::Absent, &path, "no NUMA node"))
    }

    /// The network interfaces on the same hardware, or the one that a software device sits on.
    pub fn interfaces(&self) -> Result<Vec<String>, Error> {
        match optional(files::list(&self.path.join("device/net")))? {
            Some(names) => Ok(names.iter().map(files::printable).collect()),
            None => Ok(optional(self.read("parent"))?.into_iter().collect()),
        }
    }
}

/// A value from the `uevent` of a function on a bus.
pub(crate) fn bus_property(function: &Path, key: &str) -> Result<String, Error> {
    let path = function.join("uevent");
    let bytes = files::bytes(&path)?;
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let value = lines.find_map(|line| line.strip_prefix(key.as_bytes())?.strip_prefix(b"="));
    let value = value.ok_or_else(|| Error::at(ErrorKind::Absent, &path, format!("no {key}")))?;
    Ok(Text::new(value.trim_ascii()).to_string())
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}
