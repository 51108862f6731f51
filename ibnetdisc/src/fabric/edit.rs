//! The setters of a builder's nodes and ports.

use std::fmt;

use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType, PhysState, PortState, Text};
use ibmad::wire::Key;
use ibmad::wire::smp::{PortInfo, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;

use super::store::{NodeFacts, PortData, Slot, Store};

/// Sets what is known of a node. Where a raw attribute gives a fact too, the attribute wins.
pub struct NodeMut<'a> {
    store: &'a mut Store,
    slot: Slot,
}

impl<'a> NodeMut<'a> {
    pub(super) fn new(store: &'a mut Store, slot: Slot) -> Self {
        Self { store, slot }
    }

    /// Sets the node description.
    pub fn description<'t>(self, text: impl Into<Text<'t>>) -> Self {
        let slot = &mut self.store.nodes[self.slot].facts.description;
        self.store.descriptions.put(slot, text.into().as_bytes().into());
        self
    }

    /// Sets the system image GUID. GUID 0 means none.
    pub fn system_image_guid(self, guid: Guid) -> Self {
        self.set(|facts| facts.system_image_guid = guid.assigned())
    }

    /// Sets the vendor's OUI.
    pub fn vendor_id(self, id: u32) -> Self {
        self.set(|facts| facts.vendor_id = Some(id))
    }

    /// Sets the device id.
    pub fn device_id(self, id: u16) -> Self {
        self.set(|facts| facts.device_id = Some(id))
    }

    /// Sets whether a switch's port 0 is enhanced.
    pub fn enhanced_port0(self, enhanced: bool) -> Self {
        self.set(|facts| facts.enhanced_port0 = Some(enhanced))
    }

    /// Keeps the SwitchInfo that the node sent.
    pub fn switch_info(self, info: &SwitchInfo) -> Self {
        self.store.switch_infos.put(&mut self.store.nodes[self.slot].facts.switch_info, *info);
        self
    }

    fn set(self, change: impl FnOnce(&mut NodeFacts)) -> Self {
        change(&mut self.store.nodes[self.slot].facts);
        self
    }
}

impl fmt::Debug for NodeMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NodeMut").field(&self.store.nodes[self.slot].guid).finish()
    }
}

/// Sets what is known of a port. Where a raw attribute gives a fact too, the attribute wins.
///
/// The ports of a switch share one GUID, LID and LMC, so these may be set through any of them.
pub struct PortMut<'a> {
    store: &'a mut Store,
    slot: Slot,
}

impl<'a> PortMut<'a> {
    pub(super) fn new(store: &'a mut Store, slot: Slot) -> Self {
        Self { store, slot }
    }

    /// Sets the port GUID. GUID 0 is none, and changes nothing.
    pub fn guid(self, guid: Guid) -> Self {
        self.set_address(|port| port.guid = guid.assigned().unwrap_or(port.guid))
    }

    /// Sets the base LID, as reported: it may be 0 or 0xffff.
    pub fn lid(self, lid: Lid) -> Self {
        self.set_address(|port| port.lid = Some(lid))
    }

    /// Sets the LID mask control, from 0 to 7. A higher value is no LMC, and leaves it unknown.
    pub fn lmc(self, lmc: u8) -> Self {
        self.set_address(|port| port.lmc = (lmc <= 7).then_some(lmc))
    }

    /// Sets the logical state.
    pub fn state(self, state: PortState) -> Self {
        self.set(|port| port.state = Some(state))
    }

    /// Sets the physical state.
    pub fn phys_state(self, state: PhysState) -> Self {
        self.set(|port| port.phys_state = Some(state))
    }

    /// Sets the active width.
    pub fn width(self, width: LinkWidth) -> Self {
        self.set(|port| port.width = Some(width))
    }

    /// Sets the active speed.
    pub fn speed(self, speed: LinkSpeed) -> Self {
        self.set(|port| port.speed = Some(speed))
    }

    /// Keeps the PortInfo that the node sent, without its M_Key.
    pub fn port_info(self, info: &PortInfo) -> Self {
        let mut info = *info;
        info.set_m_key(Key::default());
        self.store.port_infos.put(&mut self.store.ports[self.slot].port_info, info);
        self
    }

    /// Keeps the MlnxExtPortInfo that the node sent.
    pub fn mlnx_ext_port_info(self, info: &MlnxExtPortInfo) -> Self {
        self.store.mlnx_infos.put(&mut self.store.ports[self.slot].mlnx_info, *info);
        self
    }

    fn set(self, change: impl FnOnce(&mut PortData)) -> Self {
        change(&mut self.store.ports[self.slot]);
        self
    }

    fn set_address(self, change: impl FnOnce(&mut PortData)) -> Self {
        let node = &self.store.nodes[self.store.ports[self.slot].node];
        let slot = if node.node_type == NodeType::SWITCH { node.port0 } else { self.slot };
        change(&mut self.store.ports[slot]);
        self
    }
}

impl fmt::Debug for PortMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let port = &self.store.ports[self.slot];
        let node = &self.store.nodes[port.node];
        f.debug_tuple("PortMut").field(&node.guid).field(&port.number).finish()
    }
}
