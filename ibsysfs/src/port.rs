use std::fmt;
use std::path::{Path, PathBuf};

use crate::error::optional;
use crate::sysfs::MadNode;
use crate::types::{CapabilityMask, Gid, Guid, Lid, PKey, PhysState, PortState, parse_integer};
use crate::{Device, Error, ErrorKind, LinkLayer, PortRate, files};

/// One port of a [`Device`]. It prints as `mlx5_0:1`.
///
/// Each call reads its file anew. The state, LIDs, capabilities and rate each cost the driver a
/// query of its firmware; nothing here sends anything across the fabric.
///
/// ```
/// use ibsysfs::Sysfs;
/// use ibsysfs::types::{Lid, PortState};
/// # let root = tempfile::tempdir()?;
/// # let device = root.path().join("class/infiniband/mlx5_0");
/// # std::fs::create_dir_all(device.join("ports/1/counters"))?;
/// # std::fs::write(device.join("ports/1/state"), "4: ACTIVE\n")?;
/// # std::fs::write(device.join("ports/1/lid"), "0x8\n")?;
///
/// let port = Sysfs::at(&root).device("mlx5_0")?.port(1)?;
/// assert_eq!((port.state()?, port.lid()?), (PortState::ACTIVE, Lid::new(8)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "umad_port_t")]
pub struct Port {
    device: Device,
    number: u8,
    path: PathBuf,
}

impl Port {
    pub(crate) fn new(device: Device, number: u8) -> Self {
        let path = device.path().join("ports").join(number.to_string());
        Self { device, number, path }
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The port number.
    pub fn number(&self) -> u8 {
        self.number
    }

    /// The port's directory.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Any file under the port's directory, as one line of text.
    pub fn read(&self, file: &str) -> Result<String, Error> {
        files::text(&self.path.join(file))
    }

    pub(crate) fn coded(&self, file: &str) -> Result<(u8, String), Error> {
        files::coded(&self.path.join(file))
    }

    /// The logical state.
    pub fn state(&self) -> Result<PortState, Error> {
        self.coded("state").map(|(code, _)| PortState::new(code))
    }

    /// The kernel's name for the logical state, such as `ACTIVE`.
    pub fn state_text(&self) -> Result<String, Error> {
        self.coded("state").map(|(_, name)| name)
    }

    /// The physical state.
    pub fn phys_state(&self) -> Result<PhysState, Error> {
        self.coded("phys_state").map(|(code, _)| PhysState::new(code))
    }

    /// The kernel's name for the physical state, such as `LinkUp`.
    pub fn phys_state_text(&self) -> Result<String, Error> {
        self.coded("phys_state").map(|(_, name)| name)
    }

    /// The rate. A port that is down reports one too, which means nothing.
    pub fn rate(&self) -> Result<PortRate, Error> {
        files::parse(&self.path.join("rate"), str::parse)
    }

    /// The link layer.
    pub fn link_layer(&self) -> Result<LinkLayer, Error> {
        files::parse(&self.path.join("link_layer"), LinkLayer::parse)
    }

    /// Whether the link layer is InfiniBand, as it is where no file names one.
    pub fn is_infiniband(&self) -> Result<bool, Error> {
        Ok(optional(self.link_layer())?.is_none_or(|layer| layer == LinkLayer::InfiniBand))
    }

    /// The base LID: see [`Lid::is_unicast`]. A port that is down may report a stale one.
    ///
    /// An Omni-Path LID over 16 bits is an error; [`Self::read`] gives its text.
    pub fn lid(&self) -> Result<Lid, Error> {
        files::parse(&self.path.join("lid"), str::parse)
    }

    /// The LID mask control: the port answers to 2^LMC LIDs.
    #[doc(alias = "lid_mask_count")]
    pub fn lmc(&self) -> Result<u8, Error> {
        files::parse(&self.path.join("lid_mask_count"), parse_integer)
    }

    /// The LID of the master subnet manager.
    pub fn sm_lid(&self) -> Result<Lid, Error> {
        files::parse(&self.path.join("sm_lid"), str::parse)
    }

    /// The service level that leads to the subnet manager.
    pub fn sm_sl(&self) -> Result<u8, Error> {
        files::parse(&self.path.join("sm_sl"), parse_integer)
    }

    /// What the port supports.
    #[doc(alias = "cap_mask")]
    pub fn capability_mask(&self) -> Result<CapabilityMask, Error> {
        files::parse(&self.path.join("cap_mask"), parse_integer)
            .map(CapabilityMask::from_bits_retain)
    }

    /// The port GUID, which is the low half of the first GID.
    #[doc(alias = "umad_get_ca_portguids")]
    pub fn guid(&self) -> Result<Guid, Error> {
        self.gid(0).map(Gid::guid)
    }

    /// One entry of the GID table, used or not.
    pub fn gid(&self, index: u16) -> Result<Gid, Error> {
        files::parse(&self.path.join(format!("gids/{index}")), str::parse)
    }

    /// The entries of the GID table that are in use. One that cannot be read is an error in its place.
    pub fn gids(&self) -> Result<Vec<Result<GidEntry, Error>>, Error> {
        let indices = files::numbered(&self.path.join("gids"))?;
        Ok(indices.into_iter().filter_map(|index| self.gid_entry(index).transpose()).collect())
    }

    fn gid_entry(&self, index: u16) -> Result<Option<GidEntry>, Error> {
        let gid = self.gid(index)?;
        // The kernel fails these reads to say that a GID has no such attribute.
        let attribute = |name| self.read(&format!("gid_attrs/{name}/{index}")).ok();
        Ok(gid.guid().assigned().map(|_| GidEntry {
            index,
            gid,
            gid_type: attribute("types"),
            interface: attribute("ndevs"),
        }))
    }

    /// The entries of the P_Key table that are in use. One that cannot be read is an error in its
    /// place.
    pub fn pkeys(&self) -> Result<Vec<Result<PKeyEntry, Error>>, Error> {
        let table = self.path.join("pkeys");
        let indices: Vec<u16> = optional(files::numbered(&table))?.unwrap_or_default();
        let entry = |index: u16| {
            let key: PKey = files::parse(&table.join(index.to_string()), str::parse)?;
            Ok((key.partition() != 0).then_some(PKeyEntry { index, key }))
        };
        Ok(indices.into_iter().filter_map(|index| entry(index).transpose()).collect())
    }

    /// Those of the device's network interfaces that use this port.
    pub fn interfaces(&self) -> Result<Vec<String>, Error> {
        let mut names = self.device.interfaces()?;
        if self.device.ports()?.len() > 1 {
            let net = self.device.path().join("device/net");
            // Interfaces count ports from 0, and older drivers do so in `dev_id`.
            let number = |name: &str| {
                let read =
                    |file| files::parse(&net.join(name).join(file), parse_integer::<u8>).ok();
                read("dev_port").max(read("dev_id"))?.checked_add(1)
            };
            names.retain(|name| number(name) == Some(self.number));
        }
        Ok(names)
    }

    /// The device file that carries this port's MADs, such as `/dev/infiniband/umad0`.
    pub fn umad(&self) -> Result<PathBuf, Error> {
        self.mad_node("umad")
    }

    /// The device file that a subnet manager holds open to announce itself on this port.
    #[doc(alias = "umad_get_issm_path")]
    pub fn issm(&self) -> Result<PathBuf, Error> {
        self.mad_node("issm")
    }

    fn mad_node(&self, kind: &str) -> Result<PathBuf, Error> {
        let nodes = self.device.sysfs().mad_nodes()?;
        MadNode::find(&nodes, kind, self).ok_or_else(|| {
            Error::new(
                ErrorKind::Absent,
                format!("{self} has no {kind} device; choose another port"),
            )
        })
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}:{}", self.device, self.number))
    }
}

/// An entry of a port's GID table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GidEntry {
    index: u16,
    gid: Gid,
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    gid_type: Option<String>,
    interface: Option<String>,
}

impl GidEntry {
    /// Its place in the table.
    pub fn index(&self) -> u16 {
        self.index
    }

    /// The GID.
    pub fn gid(&self) -> Gid {
        self.gid
    }

    /// The kernel's name for its type: `IB/RoCE v1` or `RoCE v2`.
    pub fn gid_type(&self) -> Option<&str> {
        self.gid_type.as_deref()
    }

    /// The network interface whose address it is, on RoCE.
    pub fn interface(&self) -> Option<&str> {
        self.interface.as_deref()
    }
}

/// An entry of a port's P_Key table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PKeyEntry {
    index: u16,
    key: PKey,
}

impl PKeyEntry {
    /// Its place in the table.
    pub fn index(self) -> u16 {
        self.index
    }

    /// The key.
    pub fn key(self) -> PKey {
        self.key
    }
}
