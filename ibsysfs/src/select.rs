use std::fmt;
use std::str::FromStr;

use crate::sysfs::some_of;
use crate::types::{CapabilityMask, Guid, ParseError, PortState, parse_integer};
use crate::{Device, Error, ErrorKind, Function, Port, Sysfs};

/// Which local port to use. The default is the first active InfiniBand port.
///
/// ```
/// use ibsysfs::{PortSelector, types::Guid};
///
/// assert_eq!("mlx5_0:1".parse(), Ok(PortSelector::new(Some("mlx5_0"), Some(1))));
/// assert_eq!("mlx5_0".parse(), Ok(PortSelector::new(Some("mlx5_0"), None)));
/// assert_eq!("0x2c90300a00011".parse(), Ok(PortSelector::from(Guid::new(0x2c90300a00011))));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PortSelector {
    device: Option<String>,
    number: Option<u8>,
    guid: Option<Guid>,
}

impl PortSelector {
    /// By device name, port number or both, as the tools' `-C` and `-P` give them.
    ///
    /// Port 0 means any port. That includes a switch's port 0, which is its only one.
    pub fn new(device: Option<&str>, port: Option<u8>) -> Self {
        Self { device: device.map(str::to_owned), number: port.filter(|&n| n != 0), guid: None }
    }

    fn admits(&self, port: &Port) -> bool {
        self.number.is_none_or(|number| number == port.number())
            && self.guid.is_none_or(|guid| port.guid() == Ok(guid))
    }
}

/// By port GUID.
impl From<Guid> for PortSelector {
    fn from(guid: Guid) -> Self {
        Self { guid: Some(guid), ..Self::default() }
    }
}

impl From<&Port> for PortSelector {
    fn from(port: &Port) -> Self {
        Self::new(Some(port.device().name()), Some(port.number()))
    }
}

/// Takes `DEVICE`, `DEVICE:PORT`, `DEVICE/PORT`, `:PORT`, a port GUID, or nothing.
impl FromStr for PortSelector {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        const INVALID: ParseError = ParseError::expected("a port such as mlx5_0:1, or a port GUID");
        let text = text.trim();
        // A short name such as `efa0` is hex too, so a GUID has its prefix or all its digits.
        let prefixed = text.starts_with("0x") || text.starts_with("0X");
        match text.parse::<Guid>() {
            Ok(guid) if prefixed || text.len() >= 16 => return Ok(guid.into()),
            Err(_) if prefixed => return Err(INVALID),
            _ => {}
        }
        let (device, port) = match text.split_once([':', '/']) {
            Some((device, port)) => {
                (device.trim(), Some(parse_integer(port).map_err(|_| INVALID)?))
            }
            None => (text, None),
        };
        // So many hex digits are a GUID with a fault, or with a port that it has no need of.
        if device.len() > 12 && device.parse::<Guid>().is_ok() {
            return Err(INVALID);
        }
        Ok(Self::new(Some(device).filter(|name| !name.is_empty()), port))
    }
}

/// Prints the form that parses.
impl fmt::Display for PortSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(guid) = self.guid {
            return write!(f, "{guid}");
        }
        f.write_str(self.device.as_deref().unwrap_or(""))?;
        self.number.map_or(Ok(()), |number| write!(f, ":{number}"))
    }
}

/// The host's attachment to one subnet.
///
/// Usually one port carries all MADs. A multi-plane adapter shows as two devices: one for subnet
/// management (SMI), with a port per plane, and one for all other classes (GSI). They are paired by
/// port GUID as rdma-core pairs them; this is untested on such hardware.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "umad_ca_pair")]
pub struct Endpoint {
    smi: Option<Port>,
    gsi: Port,
}

impl Endpoint {
    /// The port for subnet management. A virtual function usually has none.
    pub fn smi(&self) -> Option<&Port> {
        self.smi.as_ref()
    }

    /// The port for every other class.
    pub fn gsi(&self) -> &Port {
        &self.gsi
    }

    /// Whether it is an Omni-Path adapter's, whose link layer also reads as InfiniBand.
    pub fn is_omni_path(&self) -> bool {
        let device = self.gsi.device();
        // A container may have the device without the link to its driver.
        device.driver().map_or_else(|_| device.name().starts_with("hfi1_"), |name| name == "hfi1")
    }
}

impl Sysfs {
    /// Chooses a port.
    ///
    /// Where the selector names a single port, that port is taken, even if it is down or RoCE.
    /// Otherwise the choice is among InfiniBand ports that have a GUID and a link: active ones
    /// first, then those that can manage the subnet, then in natural order. An Omni-Path port is
    /// taken only if there is no such port.
    ///
    /// The [management functions](Function::Management) of an HGX B200 lead to its NVSwitches,
    /// which are another subnet. They are chosen only where the host has no other InfiniBand
    /// port, up or down.
    #[doc(alias = "umad_get_smi_gsi_pair_by_ca_name")]
    #[doc(alias = "umad_get_smi_gsi_pairs")]
    pub fn select(&self, selector: &PortSelector) -> Result<Endpoint, Error> {
        self.select_among(selector, false)
    }

    /// As [`Self::select`], but Omni-Path ports come first.
    pub fn select_omni_path(&self, selector: &PortSelector) -> Result<Endpoint, Error> {
        self.select_among(selector, true)
    }

    fn select_among(&self, selector: &PortSelector, omni_path: bool) -> Result<Endpoint, Error> {
        let devices = self.devices()?;
        let named = selector.device.as_deref().map(|name| self.device(name)).transpose()?;
        let mut failure = None;
        let mut ports = Vec::new();
        for device in named.as_ref().map_or(&devices[..], std::slice::from_ref) {
            match device.ports() {
                Ok(all) => ports.extend(all.into_iter().filter(|port| selector.admits(port))),
                Err(error) => failure = Some(error),
            }
        }
        match &ports[..] {
            [] => Err(failure.unwrap_or_else(|| no_such_port(selector))),
            [port] if named.is_some() || selector.guid.is_some() => Ok(pair(port, &devices)),
            _ => best(&ports, &devices, omni_path, failure),
        }
    }
}

fn best(
    ports: &[Port],
    devices: &[Device],
    omni_path: bool,
    mut failure: Option<Error>,
) -> Result<Endpoint, Error> {
    let (mut best, mut down) = (None, Vec::new());
    for port in ports {
        let state = port.is_infiniband().and_then(|is| is.then(|| port.state()).transpose());
        match state {
            Ok(Some(state)) if has_link(state) && port.guid() != Ok(Guid::new(0)) => {
                let endpoint = pair(port, devices);
                let rank = (
                    is_adapter(port),
                    endpoint.is_omni_path() == omni_path,
                    is_active(state),
                    endpoint.smi.is_some(),
                );
                if rank == (true, true, true, true) {
                    return Ok(endpoint);
                }
                if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    best = Some((rank, endpoint));
                }
            }
            Ok(Some(_)) => down.push(port),
            Ok(None) => {}
            Err(error) => failure = Some(error),
        }
    }
    if best.as_ref().is_some_and(|((is_adapter, ..), _)| !is_adapter) {
        // An adapter that is down must not be passed over for a subnet that nobody asked about.
        down.retain(|port| is_adapter(port));
    }
    match (best, failure) {
        (Some(((is_adapter, ..), endpoint)), _) if is_adapter || down.is_empty() => Ok(endpoint),
        _ if !down.is_empty() => {
            let names = some_of(down.iter());
            let advice = "check the cable and the switch port";
            Err(Error::new(
                ErrorKind::PortDown,
                format!("no InfiniBand port is up ({names}); {advice}"),
            ))
        }
        (_, Some(error)) => Err(error),
        _ => {
            let names = some_of(ports.iter());
            let advice = "use a host on the fabric, or set an adapter's link type to InfiniBand";
            let message = format!("only RoCE or other non-InfiniBand ports ({names}); {advice}");
            Err(Error::new(ErrorKind::NotInfiniBand, message))
        }
    }
}

fn no_such_port(selector: &PortSelector) -> Error {
    let what = match (selector.guid, &selector.device, selector.number) {
        (Some(guid), ..) => format!("no local port has GUID {guid}"),
        (_, Some(device), Some(number)) => format!("{device} has no port {number}"),
        (_, Some(device), None) => format!("{device} has no ports"),
        (_, None, Some(number)) => format!("no device has a port {number}"),
        (_, None, None) => "no device has a port".to_owned(),
    };
    Error::new(ErrorKind::NoSuchPort, format!("{what}; ibstat lists the ports"))
}

/// Only root can be sure. For others, a device that looks like a management function is one.
fn is_adapter(port: &Port) -> bool {
    matches!(port.device().function(), Ok(Function::Physical | Function::Virtual))
}

fn is_active(state: PortState) -> bool {
    matches!(state, PortState::ACTIVE | PortState::ACTIVE_DEFER)
}

pub(crate) fn has_link(state: PortState) -> bool {
    state.get() > PortState::DOWN.get()
}

fn is_gsi_only(port: &Port) -> bool {
    port.capability_mask().is_ok_and(|mask| mask.contains(CapabilityMask::SM_DISABLED))
}

/// The first port that has a GUID. Two halves of one adapter agree on that GUID.
fn identity(device: &Device) -> Option<(Guid, Port)> {
    let mut ports = device.ports().ok()?.into_iter();
    ports.find_map(|port| Some((port.guid().ok()?.assigned()?, port)))
}

fn pair(port: &Port, devices: &[Device]) -> Endpoint {
    let gsi_only = is_gsi_only(port);
    let other_half = identity(port.device()).and_then(|(guid, _)| {
        let mut others =
            devices.iter().filter(|&device| device != port.device()).filter_map(identity);
        let (_, first) = others.find(|(other, first)| {
            *other == guid && first.is_infiniband() == Ok(true) && is_gsi_only(first) != gsi_only
        })?;
        let ports = first.device().ports().ok()?;
        let first_that =
            |test: fn(PortState) -> bool| ports.iter().find(|port| port.state().is_ok_and(test));
        Some(first_that(is_active).or_else(|| first_that(has_link)).cloned().unwrap_or(first))
    });
    match gsi_only {
        true => Endpoint { smi: other_half, gsi: port.clone() },
        false => {
            Endpoint { smi: Some(port.clone()), gsi: other_half.unwrap_or_else(|| port.clone()) }
        }
    }
}
