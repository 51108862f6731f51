//! What a device is on the PCI bus, and how it is attached.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::device::bus_property;
use crate::error::optional;
use crate::types::{ParseError, Rate, parse_integer};
use crate::{Device, Error, ErrorKind, bus, files};

/// What NVIDIA writes into the vital product data of an NVSwitch's bridge.
pub(crate) const MANAGEMENT_MARK: &[u8] = b"SMDL=SW_MNG";

/// An adapter has one InfiniBand function for each of its ports; an NVSwitch's bridge has four.
const MOST_ADAPTER_FUNCTIONS: usize = 2;

/// No host has more PCIe switches in a row.
const MOST_SWITCHES: usize = 8;

/// The folder in which a copy of a tree has the bridges above a device, by their distance from it.
pub(crate) const COPIED_BRIDGES: &str = "pci_bridges";

/// What a device is for. It prints and serializes as `physical`, `virtual` or `management`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Function {
    /// An adapter in its own right. So is a software device, and whatever a virtual machine is given.
    Physical,
    /// An SR-IOV function, which shares the ports of a physical one.
    Virtual,
    /// The way to the NVSwitches of an HGX B200 or later. It has no cable.
    Management,
}

impl Function {
    /// `physical`, `virtual` or `management`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Physical => "physical",
            Self::Virtual => "virtual",
            Self::Management => "management",
        }
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The width and speed of a PCIe link. It prints as `x16 at 32 GT/s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PcieLink {
    /// The number of lanes.
    pub lanes: u8,
    /// The speed of each lane: 32,000 for PCIe 5.
    pub megatransfers_per_second: u32,
}

impl PcieLink {
    /// What the link carries in each direction, before the headers of its packets.
    pub fn rate(self) -> Rate {
        let (data, line) = match self.megatransfers_per_second {
            ..8_000 => (8, 10),
            8_000..64_000 => (128, 130),
            _ => (242, 256),
        };
        let megabits = u64::from(self.megatransfers_per_second) * u64::from(self.lanes);
        Rate::from_bits_per_second(megabits * data / line * 1_000_000)
    }

    /// Whether it is narrower or slower than `other`.
    pub fn is_below(self, other: Self) -> bool {
        self.lanes < other.lanes || self.megatransfers_per_second < other.megatransfers_per_second
    }
}

impl fmt::Display for PcieLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{} at {} GT/s", self.lanes, f64::from(self.megatransfers_per_second) / 1e3)
    }
}

/// A device's PCIe link as it trained, and as it could be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Pcie {
    /// The link as it trained.
    pub current: PcieLink,
    /// The best that the device can do.
    pub best: Option<PcieLink>,
    /// The best that the port above it can do.
    pub slot: Option<PcieLink>,
}

impl Pcie {
    /// Whether the link trained below what both the device and its slot can do.
    pub fn is_degraded(self) -> bool {
        // A hypervisor invents a slot, often one below the link that is really there.
        let slot = self.slot.filter(|slot| !slot.is_below(self.current));
        self.best.is_some_and(|best| {
            let slot = slot.unwrap_or(best);
            let speed = best.megatransfers_per_second.min(slot.megatransfers_per_second);
            let lanes = best.lanes.min(slot.lanes);
            self.current.is_below(PcieLink { lanes, megatransfers_per_second: speed })
        })
    }
}

/// The link from a PCIe switch towards the processor. All devices below the switch share it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PcieUplink {
    /// The PCI address of the switch's upstream port.
    pub address: Option<String>,
    /// The link, with that port as its device.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub pcie: Pcie,
}

impl Device {
    /// What the device is for.
    ///
    /// Only root can read the mark of a management function. For anyone else a device is physical,
    /// unless more functions share its slot than an adapter has: then the refusal is the error.
    #[doc(alias = "physfn", alias = "vpd")]
    pub fn function(&self) -> Result<Function, Error> {
        let own = self.path().join("device");
        if files::exists(&own.join("physfn"))? {
            return Ok(Function::Virtual);
        }
        // Not every function of a bridge has the mark.
        let mut functions = self.slot_mates();
        functions.insert(0, own);
        let mut refusal = None;
        for function in &functions {
            match optional(files::bytes(&function.join("vpd"))) {
                Ok(Some(data)) if is_marked(&data) => return Ok(Function::Management),
                Ok(_) => {}
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        let is_doubtful = functions.len() > MOST_ADAPTER_FUNCTIONS;
        refusal.filter(|_| is_doubtful).map_or(Ok(Function::Physical), Err)
    }

    /// The other physical InfiniBand functions in the same slot.
    fn slot_mates(&self) -> Vec<PathBuf> {
        let address = self.pci_address().unwrap_or_default();
        let slot = address.split_once('.').filter(|(slot, _)| !slot.contains('/'));
        let Some((slot, own)) = slot else { return Vec::new() };
        let others = (0..8).map(|number| number.to_string()).filter(|number| number != own);
        let is_mate = |path: &PathBuf| {
            bus::is_infiniband(path) && files::exists(&path.join("physfn")) == Ok(false)
        };
        let paths = others.map(|number| self.path().join(format!("device/../{slot}.{number}")));
        paths.filter(is_mate).collect()
    }

    /// The PCIe link. It is absent for a virtual function, which has none of its own.
    #[doc(alias = "current_link_width", alias = "current_link_speed")]
    pub fn pcie(&self) -> Result<Pcie, Error> {
        let own = self.path().join("device");
        let pcie = link_between(&own, &self.bridge(1))?;
        pcie.ok_or_else(|| Error::at(ErrorKind::Absent, &own, "no PCIe link"))
    }

    /// The links of the PCIe switches between the device and its root port, nearest first.
    ///
    /// ```no_run
    /// for uplink in ibsysfs::Sysfs::new().device("mlx5_0")?.pcie_uplinks()? {
    ///     println!("{:?} runs {}", uplink.address, uplink.pcie.current);
    /// }
    /// # Ok::<(), ibsysfs::Error>(())
    /// ```
    pub fn pcie_uplinks(&self) -> Result<Vec<PcieUplink>, Error> {
        let mut uplinks = Vec::new();
        // A switch is two bridges: a downstream port, and above it the upstream port.
        for distance in (1..=MOST_SWITCHES).map(|switch| 2 * switch) {
            let upstream = self.bridge(distance);
            let Some(pcie) = link_between(&upstream, &self.bridge(distance + 1))? else { break };
            let address = bus_property(&upstream, "PCI_SLOT_NAME").ok();
            uplinks.push(PcieUplink { address, pcie });
        }
        Ok(uplinks)
    }

    /// The folder of the bridge that is so many steps above the device.
    pub(crate) fn bridge(&self, distance: usize) -> PathBuf {
        let copied = self.path().join(format!("{COPIED_BRIDGES}/{distance}"));
        match files::exists(&copied) {
            Ok(true) => copied,
            _ => self.path().join(format!("device{}", "/..".repeat(distance))),
        }
    }
}

fn link_between(function: &Path, slot: &Path) -> Result<Option<Pcie>, Error> {
    let Some(current) = link(function, "current")? else { return Ok(None) };
    let (best, slot) = (link(function, "max")?, link(slot, "max").ok().flatten());
    Ok(Some(Pcie { current, best, slot }))
}

fn is_marked(data: &[u8]) -> bool {
    data.windows(MANAGEMENT_MARK.len()).any(|window| window == MANAGEMENT_MARK)
}

fn link(function: &Path, which: &str) -> Result<Option<PcieLink>, Error> {
    let file = |name| function.join(format!("{which}_link_{name}"));
    let lanes = optional(files::parse(&file("width"), parse_integer::<u8>))?;
    // Without a link the width is 0, or all ones.
    let Some(lanes) = lanes.filter(|lanes| (1..=32).contains(lanes)) else { return Ok(None) };
    let speed = optional(files::parse(&file("speed"), megatransfers))?.flatten();
    Ok(speed.map(|megatransfers_per_second| PcieLink { lanes, megatransfers_per_second }))
}

/// Kernels write `8 GT/s`, `32.0 GT/s PCIe`, `Unknown speed` or `Unknown`.
fn megatransfers(text: &str) -> Result<Option<u32>, ParseError> {
    let text = text.to_ascii_lowercase();
    if text.starts_with("unknown") {
        return Ok(None);
    }
    let speed = text.split_once("gt/s").and_then(|(number, _)| number.trim().parse::<f64>().ok());
    let speed = speed.filter(|speed| (1.0..1e4).contains(speed));
    let speed = speed.ok_or(ParseError::expected("a speed such as 32.0 GT/s PCIe"))?;
    Ok(Some((speed * 1e3).round() as u32))
}
