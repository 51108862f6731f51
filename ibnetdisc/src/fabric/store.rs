//! The flat arrays behind a fabric: a port needs no allocation of its own.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType, PhysState, PortState};
use ibmad::wire::smp::{NodeInfo, PortInfo, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;

/// A position in a [`Table`]. An `Option` of it takes no more room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Slot(NonZeroU32);

impl Slot {
    /// The limits on nodes and ports keep every position far below `u32::MAX`.
    pub(super) fn new(position: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(position as u32))
    }

    pub(super) fn position(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Grows a large array by a quarter. Doubling would leave up to half of it unused.
pub(crate) fn make_room<T>(array: &mut Vec<T>, more: usize) {
    if array.capacity() - array.len() < more {
        array.reserve_exact(more.max(array.len() / 4).max(16));
    }
}

#[derive(Clone)]
pub(super) struct Table<T>(pub(super) Vec<T>);

impl<T> Table<T> {
    pub(super) fn push(&mut self, value: T) -> Slot {
        make_room(&mut self.0, 1);
        self.0.push(value);
        Slot::new(self.0.len() - 1)
    }

    /// Stores `value` in `slot`, which is assigned first if it is empty.
    pub(super) fn put(&mut self, slot: &mut Option<Slot>, value: T) {
        match *slot {
            Some(used) => self[used] = value,
            None => *slot = Some(self.push(value)),
        }
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<Slot> for Table<T> {
    type Output = T;

    fn index(&self, slot: Slot) -> &T {
        &self.0[slot.position()]
    }
}

impl<T> IndexMut<Slot> for Table<T> {
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.0[slot.position()]
    }
}

#[derive(Clone, Default)]
pub(super) struct Store {
    pub(super) nodes: Table<NodeData>,
    pub(super) ports: Table<PortData>,
    pub(super) descriptions: Table<Box<[u8]>>,
    pub(super) node_infos: Table<NodeInfo>,
    pub(super) switch_infos: Table<SwitchInfo>,
    pub(super) port_infos: Table<PortInfo>,
    pub(super) mlnx_infos: Table<MlnxExtPortInfo>,
}

impl Store {
    pub(super) fn shrink_to_fit(&mut self) {
        self.nodes.0.shrink_to_fit();
        self.ports.0.shrink_to_fit();
        self.descriptions.0.shrink_to_fit();
        self.node_infos.0.shrink_to_fit();
        self.switch_infos.0.shrink_to_fit();
        self.port_infos.0.shrink_to_fit();
        self.mlnx_infos.0.shrink_to_fit();
    }
}

#[derive(Clone)]
pub(super) struct NodeData {
    pub(super) guid: Guid,
    pub(super) node_type: NodeType,
    pub(super) port_count: u8,
    /// The other ports follow this one. Only a switch uses it.
    pub(super) port0: Slot,
    pub(super) facts: NodeFacts,
    /// The position in the fabric's order.
    pub(super) rank: u32,
    /// The port by which the shortest route leaves the node before this one.
    pub(super) parent: Option<Slot>,
    /// It keeps its slot, so that other ids stay valid, but is in no order and has no ports.
    pub(super) is_removed: bool,
}

impl NodeData {
    pub(super) fn port(&self, number: u8) -> Option<Slot> {
        let exists =
            number <= self.port_count && (number > 0 || self.node_type == NodeType::SWITCH);
        (exists && !self.is_removed).then(|| Slot::new(self.port0.position() + usize::from(number)))
    }
}

#[derive(Clone, Default)]
pub(super) struct NodeFacts {
    pub(super) system_image_guid: Option<Guid>,
    pub(super) vendor_id: Option<u32>,
    pub(super) device_id: Option<u16>,
    pub(super) enhanced_port0: Option<bool>,
    pub(super) undefined: bool,
    pub(super) description: Option<Slot>,
    pub(super) node_info: Option<Slot>,
    pub(super) switch_info: Option<Slot>,
}

#[derive(Clone)]
pub(super) struct PortData {
    pub(super) node: Slot,
    pub(super) number: u8,
    pub(super) peer: Option<Slot>,
    /// 0 if unknown.
    pub(super) guid: Guid,
    pub(super) lid: Option<Lid>,
    pub(super) lmc: Option<u8>,
    pub(super) state: Option<PortState>,
    pub(super) phys_state: Option<PhysState>,
    pub(super) width: Option<LinkWidth>,
    pub(super) speed: Option<LinkSpeed>,
    pub(super) has_problem: bool,
    pub(super) port_info: Option<Slot>,
    pub(super) mlnx_info: Option<Slot>,
}

impl PortData {
    pub(super) fn unknown(node: Slot, number: u8) -> Self {
        Self {
            node,
            number,
            peer: None,
            guid: Guid::new(0),
            lid: None,
            lmc: None,
            state: None,
            phys_state: None,
            width: None,
            speed: None,
            has_problem: false,
            port_info: None,
            mlnx_info: None,
        }
    }
}
