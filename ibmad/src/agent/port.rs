use super::SubnetAgent;
use crate::op::Set;
use crate::types::{CapabilityMask, CapabilityMask2, PhysState, PortState};
use crate::types::{LinkSpeed, LinkWidth, LinkWidths};
use crate::wire::smp::{PortInfo, PortSpeeds};
use crate::wire::vendor::MlnxExtPortInfo;
use crate::wire::{Address, DrPath, Key, RangeError};
use crate::{Error, ErrorKind, Operation};

/// In the modifier of PortInfo: the sender knows the fields of the extended speeds.
const KNOWS_EXTENDED_SPEEDS: u32 = 1 << 31;

/// The settings of one port as they were read, and the way to change them.
///
/// ```
/// use ibmad::agent::{PortAction, PortChange, PortStatus};
///
/// // Two Sets bring a port up, and it is read for neither.
/// fn bring_up(client: &mut ibmad::Client, mut port: PortStatus) -> Result<(), ibmad::Error> {
///     for action in [PortAction::Arm, PortAction::Activate] {
///         if let Some(info) = client.run(port.apply(&PortChange::new().action(action))?)? {
///             port = port.updated(info);
///         }
///     }
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct PortStatus {
    agent: SubnetAgent,
    number: u8,
    info: PortInfo,
    /// Where the capability masks are valid: port 0 on a switch, `info` elsewhere.
    masks: PortInfo,
    vendor: Option<MlnxExtPortInfo>,
    /// `info` was handed in, so an M_Key of 0 may be one that was blanked.
    is_secondhand: bool,
}

impl SubnetAgent {
    /// Reads all that tells a port's state, width and speed.
    pub fn port(self, number: u8) -> impl Operation<Output = PortStatus, Error = Error> {
        let address = self.address;
        let masks = (self.is_switch() && number != 0).then(|| PortInfo::get(address, 0));
        let has_vendor = self.asks_vendor && self.node.has_mlnx_ext_port_info();
        let vendor = has_vendor.then(|| MlnxExtPortInfo::get(address, number));
        let reads = PortInfo::get(address, number).try_join(masks).join(vendor);
        self.having(number, reads).try_map(move |(standard, vendor)| {
            let (info, masks) = standard?;
            let vendor = vendor.inspect_err(|error| log::warn!("{error}")).unwrap_or(None);
            let masks = masks.unwrap_or(info);
            Ok(PortStatus { agent: self, number, info, masks, vendor, is_secondhand: false })
        })
    }

    /// A port whose PortInfo is known, to change it without reading it again. `port0` is the
    /// PortInfo of a switch's port 0, which has its capabilities; on other nodes it is `info`.
    ///
    /// A change writes back the fields that it leaves alone, such as the LID, so `info` must be
    /// recent. Saved attributes have their M_Key blanked. So where the client has a key for an end
    /// port, a change that does not set the M_Key is refused unsent.
    pub fn known_port(
        self,
        number: u8,
        info: PortInfo,
        port0: PortInfo,
    ) -> Result<PortStatus, Error> {
        self.require_port(number)?;
        Ok(PortStatus {
            agent: self,
            number,
            info,
            masks: port0,
            vendor: None,
            is_secondhand: true,
        })
    }
}

impl PortStatus {
    /// The port's node.
    pub fn agent(&self) -> &SubnetAgent {
        &self.agent
    }

    /// The number that the port was asked by.
    pub fn number(&self) -> u8 {
        self.number
    }

    /// Its PortInfo.
    pub fn info(&self) -> &PortInfo {
        &self.info
    }

    /// The same port after a change, with the PortInfo that the Set gave.
    pub fn updated(self, info: PortInfo) -> Self {
        Self { info, is_secondhand: false, ..self }
    }

    /// Its vendor attribute, if it was asked for one and answered.
    pub fn mlnx_ext_port_info(&self) -> Option<&MlnxExtPortInfo> {
        self.vendor.as_ref()
    }

    /// What it supports, which on a switch comes from port 0.
    pub fn capabilities(&self) -> (CapabilityMask, CapabilityMask2) {
        let first = self.masks.capability_mask();
        let has_second = first.contains(CapabilityMask::CAPABILITY_MASK2);
        (first, if has_second { self.masks.capability_mask2() } else { CapabilityMask2::empty() })
    }

    /// Whether it is an end port that has no LID yet, or does not know its manager's.
    pub fn lacks_address(&self) -> bool {
        let has_both = self.info.lid().is_unicast() && self.info.master_sm_lid().is_unicast();
        self.agent.is_end_port(self.number) && !has_both
    }

    /// Its active, enabled and supported speeds.
    pub fn speeds(&self) -> PortSpeeds {
        self.info.speeds(&self.masks, self.vendor.as_ref())
    }

    /// The route to the node at the other end of a switch port's link.
    ///
    /// `None` for other ports, for one that is down, and if the route would be too long.
    pub fn peer_address(&self) -> Option<Address> {
        let is_linked = self.number != 0 && self.info.port_state() != PortState::DOWN;
        let address = Some(self.agent.address).filter(|_| self.agent.is_switch() && is_linked)?;
        let route = address.route().unwrap_or(&DrPath::LOCAL).then(self.number)?;
        Some(Address::combined(address.lid()?, route))
    }

    /// Reads the port at the other end of a switch port's link, or gives `None` if there is no
    /// [`Self::peer_address`].
    pub fn peer(&self) -> impl Operation<Output = Option<Self>, Error = Error> + use<> {
        let asks_vendor = self.agent.asks_vendor;
        self.peer_address().map(|address| {
            SubnetAgent::get(address).and_then(move |node| {
                Ok(node.mlnx_ext_port_info(asks_vendor).port(node.node.local_port_num()))
            })
        })
    }

    /// The greatest width that both this port and `peer` support and have enabled.
    pub fn best_width(&self, peer: &Self) -> Option<LinkWidth> {
        let usable = |end: &Self| end.info.link_width_enabled() & end.info.link_width_supported();
        (usable(self) & usable(peer)).widest()
    }

    /// The highest speed that both this port and `peer` support and have enabled.
    pub fn best_speed(&self, peer: &Self) -> Option<LinkSpeed> {
        let usable = |end: &Self| end.speeds().enabled().intersection(end.speeds().supported());
        usable(self).intersection(usable(peer)).fastest()
    }

    /// A Set that changes what `edit` writes, and leaves the rest as it was read.
    ///
    /// Writing PortInfo back as it came would order a change of state. `edit` gets a copy whose
    /// states, widths and speeds say "no change". New widths and speeds take effect when the link
    /// next trains, which [`PhysState::POLLING`] makes it do.
    ///
    /// A LID that was never assigned stays so, since one that is made up could be another port's.
    /// Some agents refuse such a Set on a port that [lacks an address](Self::lacks_address).
    ///
    /// The Set is sent once. If it cuts the route that it took, it acts but is never answered.
    pub fn change(
        &self,
        edit: impl FnOnce(&mut PortInfo) -> Result<(), RangeError>,
    ) -> Result<Set<PortInfo>, Error> {
        let mut info = self.info;
        info.set_port_state(PortState::NO_CHANGE)?;
        info.set_port_physical_state(PhysState::NO_CHANGE)?;
        info.set_link_width_enabled(LinkWidths::empty());
        info.set_link_speed_enabled(0)?;
        info.set_link_speed_ext_enabled(0)?;
        info.set_link_speed_ext_enabled2(0)?;
        info.set_client_reregister(false);
        edit(&mut info)?;

        let extended = self.capabilities().0.contains(CapabilityMask::EXTENDED_SPEEDS);
        let modifier = u32::from(self.number) | if extended { KNOWS_EXTENDED_SPEEDS } else { 0 };
        let lacks_m_key = self.is_secondhand
            && self.agent.is_end_port(self.number)
            && info.m_key() == Key::default();
        Ok(Set::new(self.agent.address, modifier, &info).lacking_m_key(lacks_m_key))
    }

    /// A Set that allows or forbids FDR10, on a port that has [`Self::mlnx_ext_port_info`].
    pub fn change_fdr10(&self, enabled: bool) -> Result<Set<MlnxExtPortInfo>, Error> {
        let Some(mut vendor) = self.vendor else {
            let (number, address) = (self.number, self.agent.address);
            let message = format!("port {number} at {address} has no setting for FDR10");
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        vendor.set_state_change_enable(1);
        vendor.set_link_speed_enabled(enabled.into());
        Ok(vendor.set(self.agent.address, self.number))
    }
}
