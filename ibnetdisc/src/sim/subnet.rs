//! The state of the simulated devices.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Index, IndexMut};

use ibmad::types::{CapabilityMask, Counter, Guid, Lid, NodeType, PortState};
use ibmad::wire::pma::Capabilities;
use ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SmInfo, SmState, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::{Error, ErrorKind};

use super::link::fitting;
use super::routing::Routing;
use crate::PortKey;

/// Switches come first, so their ids also index tables that cover switches alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PortId(pub(super) u32);

pub(super) struct Node {
    /// Without the fields that depend on the port asked: see [`Subnet::node_info`].
    pub(super) info: NodeInfo,
    pub(super) description: NodeDescription,
    pub(super) switch_info: Option<SwitchInfo>,
    /// Every node has a slot for port 0, though only a switch uses it.
    pub(super) port_zero: PortId,
    pub(super) performance: Capabilities,
    pub(super) silent: bool,
}

pub(super) struct Port {
    pub(super) node: NodeId,
    pub(super) number: u8,
    pub(super) guid: Guid,
    /// The other end of the cable, whether or not the link is up.
    pub(super) cable: Option<PortId>,
    pub(super) info: PortInfo,
    /// Only ports that know FDR10 have one.
    pub(super) mlnx_info: Option<Box<MlnxExtPortInfo>>,
    /// The true counts, before any register's width cuts them off. What is absent is 0.
    pub(super) counts: BTreeMap<Counter, u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Manager {
    pub(super) port: PortId,
    pub(super) state: SmState,
    pub(super) priority: u8,
}

#[derive(Default)]
pub(super) struct Subnet {
    pub(super) nodes: Vec<Node>,
    pub(super) ports: Vec<Port>,
    pub(super) switch_count: usize,
    /// Of nodes that share a GUID, the first.
    pub(super) by_guid: HashMap<Guid, NodeId>,
    pub(super) origin: Option<PortId>,
    pub(super) managers: Vec<Manager>,
    pub(super) manager_activity: u32,
    /// Forwarding entries that were set by hand.
    pub(super) fixed_routes: BTreeMap<(Lid, NodeId), Option<u8>>,
    /// Must be reset when a link or a LID changes.
    pub(super) routing: Routing,
}

impl Subnet {
    pub(super) fn find_node(&self, guid: Guid) -> Result<NodeId, Error> {
        let missing = || Error::new(ErrorKind::NotFound, format!("no simulated node {guid}"));
        self.by_guid.get(&guid).copied().ok_or_else(missing)
    }

    pub(super) fn find_port(&self, key: PortKey) -> Result<PortId, Error> {
        let (guid, number) = (key.node(), key.number());
        let missing = || Error::new(ErrorKind::NotFound, format!("{guid} has no port {number}"));
        self.port(self.find_node(guid)?, number).ok_or_else(missing)
    }

    /// As [`Self::find_port`], for a port that must have a cable.
    pub(super) fn find_link(&self, key: PortKey) -> Result<PortId, Error> {
        let missing = || Error::new(ErrorKind::NotFound, format!("{key} has no cable"));
        Some(self.find_port(key)?).filter(|&port| self[port].cable.is_some()).ok_or_else(missing)
    }

    pub(super) fn is_switch(&self, node: NodeId) -> bool {
        self[node].info.node_type() == NodeType::SWITCH
    }

    pub(super) fn port(&self, node: NodeId, number: u8) -> Option<PortId> {
        let exists = number <= self[node].info.num_ports() && (number > 0 || self.is_switch(node));
        exists.then(|| PortId(self[node].port_zero.0 + u32::from(number)))
    }

    /// The ports that can take a cable.
    pub(super) fn physical_ports(&self, node: NodeId) -> impl Iterator<Item = PortId> + use<> {
        let zero = self[node].port_zero.0;
        (zero + 1..=zero + u32::from(self[node].info.num_ports())).map(PortId)
    }

    /// The port whose LID and GUID stand for `port`: on a switch, port 0.
    pub(super) fn end_port(&self, port: PortId) -> PortId {
        let node = self[port].node;
        if self.is_switch(node) { self[node].port_zero } else { port }
    }

    /// Every port that can have a LID of its own.
    pub(super) fn end_ports(&self) -> impl Iterator<Item = PortId> {
        (0..self.ports.len() as u32)
            .map(PortId)
            .filter(|&port| (self[port].number == 0) == self.is_switch(self[port].node))
    }

    pub(super) fn lid(&self, port: PortId) -> Option<Lid> {
        Some(self[self.end_port(port)].info.lid()).filter(|lid| lid.is_unicast())
    }

    /// The other end of a link that is up.
    pub(super) fn peer(&self, port: PortId) -> Option<PortId> {
        self[port].cable.filter(|_| self[port].info.port_state() != PortState::DOWN)
    }

    /// Whether packets other than SMPs can start or end here.
    pub(super) fn is_active(&self, port: PortId) -> bool {
        self[port].number == 0 || self[port].info.port_state() == PortState::ACTIVE
    }

    /// What a node says of itself to a packet that came in by `port`.
    pub(super) fn node_info(&self, port: PortId) -> NodeInfo {
        let mut info = self[self[port].node].info;
        info.set_port_guid(self[self.end_port(port)].guid);
        info.set_local_port_num(self[port].number);
        info
    }

    pub(super) fn manager_at(&self, port: PortId) -> Option<Manager> {
        self.managers.iter().copied().find(|manager| manager.port == self.end_port(port))
    }

    pub(super) fn master(&self) -> Option<Manager> {
        self.managers.iter().copied().find(|manager| manager.state == SmState::MASTER)
    }

    pub(super) fn sm_info(&self, manager: Manager) -> SmInfo {
        let mut info = SmInfo::default();
        info.set_guid(self[manager.port].guid);
        info.set_act_count(self.manager_activity);
        fitting(|| {
            info.set_priority(manager.priority)?;
            info.set_sm_state(manager.state)
        });
        info
    }

    /// Flags the managers' ports, and points every port at the first master.
    pub(super) fn set_managers(&mut self, managers: Vec<Manager>) {
        self.managers = managers;
        let master_lid = self.master().and_then(|master| self.lid(master.port));
        for port in self.end_ports().collect::<Vec<_>>() {
            let mut mask = self[port].info.capability_mask();
            mask.set(CapabilityMask::IS_SM, self.manager_at(port).is_some());
            self[port].info.set_capability_mask(mask);
            // When its master dies, a port goes on naming it.
            if let Some(lid) = master_lid.filter(|_| self.lid(port).is_some()) {
                self[port].info.set_master_sm_lid(lid);
            }
        }
    }
}

macro_rules! index {
    ($id:ty, $item:ty, $table:ident) => {
        impl Index<$id> for Subnet {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Subnet {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }
    };
}

index!(NodeId, Node, nodes);
index!(PortId, Port, ports);
