//! The state of the simulated devices.

mod build;
mod congestion;
mod counts;
mod graph;
mod link;
mod lookup;
mod physical;
mod reset;
mod routing;
mod saved;
mod security;
mod stall;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use ibmad::types::{CapabilityMask, Counter, Guid, Lid, NodeType, PortState};
use ibmad::wire::RangeError;
use ibmad::wire::pma::Capabilities;
use ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SmInfo, SmState, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::{Error, ErrorKind};

use crate::PortKey;
use crate::phy::PhyReadings;
pub(crate) use physical::{Counts, FANS, Receiver, sound_lane_rate};
pub(crate) use tables::Table;

/// The one multicast group. Every host is a member, as of IPoIB's broadcast group.
pub(crate) const BROADCAST: Lid = Lid::new(0xc000);

/// Runs setters whose values are known to fit.
pub(crate) fn fitting(set: impl FnOnce() -> Result<(), RangeError>) {
    let outcome = set();
    debug_assert_eq!(outcome, Ok(()));
}

/// Switches come first, so their ids also index tables that cover switches alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PortId(pub(crate) u32);

pub(crate) struct Node {
    /// Without the fields that depend on the port asked: see [`Subnet::node_info`].
    pub(crate) info: NodeInfo,
    pub(crate) description: NodeDescription,
    pub(crate) switch_info: Option<SwitchInfo>,
    /// Every node has a slot for port 0, though only a switch uses it.
    pub(crate) port_zero: PortId,
    pub(crate) performance: Capabilities,
    /// The `Tick` of PortSamplesControl.
    pub(crate) tick: u8,
    pub(crate) silent: bool,
    pub(crate) is_off: bool,
    is_aggregation_node: bool,
    /// The XDR switch of which this chip is one plane.
    pub(crate) box_of_planes: Option<Guid>,
    /// The linear forwarding table, as far as a manager from outside has written it.
    linear: Vec<u8>,
    /// What its agents take for each MAD, if they have been slowed.
    pub(crate) service_time: Option<Duration>,
}

pub(crate) struct Port {
    pub(crate) node: NodeId,
    pub(crate) number: u8,
    pub(crate) guid: Guid,
    /// The other end of the cable, whether or not the link is up.
    pub(crate) cable: Option<PortId>,
    /// Whether its link is part of the management ring of an XDR switch.
    is_on_ring: bool,
    pub(crate) info: PortInfo,
    /// Only ports that know FDR10 have one.
    pub(crate) mlnx_info: Option<Box<MlnxExtPortInfo>>,
    /// The true counts, before any register's width cuts them off. What is absent is 0.
    pub(crate) counts: BTreeMap<Counter, u64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Manager {
    pub(crate) port: PortId,
    pub(crate) state: SmState,
    pub(crate) priority: u8,
}

/// Counters that grow by themselves while their link is up.
#[derive(Default)]
struct Flow {
    /// Up to when the growth is in the port's counts.
    counted_until: Duration,
    per_second: BTreeMap<Counter, u64>,
}

#[derive(Default)]
pub(crate) struct Subnet {
    pub(crate) nodes: Vec<Node>,
    pub(crate) ports: Vec<Port>,
    pub(crate) switch_count: usize,
    /// Of nodes that share a GUID, the first.
    pub(crate) by_guid: HashMap<Guid, NodeId>,
    pub(crate) origin: Option<PortId>,
    pub(crate) managers: Vec<Manager>,
    pub(crate) manager_activity: u32,
    /// Forwarding entries that were set by hand.
    pub(crate) fixed_routes: BTreeMap<(Lid, NodeId), Option<u8>>,
    /// Whether packets follow the tables that were written, and not those of the built-in manager.
    pub(crate) is_programmed: bool,
    /// The switches, by their port 0, that have yet to send a trap about a link.
    pub(crate) link_traps: BTreeSet<PortId>,
    pub(crate) drops_lid_routed_smps: bool,
    /// The time since the subnet was made.
    pub(crate) now: Duration,
    pub(crate) physical: physical::Physical,
    /// Of the end ports whose congestion control agent has been asked.
    pub(crate) congestion: HashMap<PortId, Box<congestion::Congestion>>,
    /// In a subnet that was made from a survey, the registers that it read.
    pub(crate) saved_phy: Option<Arc<PhyReadings>>,
    /// Likewise the ports whose counters it could not read, and whether that was for a timeout.
    pub(crate) unread_counters: HashMap<PortId, bool>,
    /// When the M_Key leases that are running will end.
    leases: HashMap<PortId, Duration>,
    /// Where each end of a cut cable led.
    pulled: HashMap<PortId, PortId>,
    flows: HashMap<PortId, Flow>,
    /// The blocks of tables that were set to something new, by port, attribute and block number.
    blocks: HashMap<(PortId, u16, u32), [u8; 64]>,
    /// Likewise the SL-to-VL maps of an exit port, by entry port.
    lanes: HashMap<PortId, Vec<u64>>,
    /// Whether any port [is on a ring](Port::is_on_ring).
    has_rings: bool,
    routing: routing::Routing,
    lookup: lookup::Lookup,
}

impl Subnet {
    /// Must be called when a link, a LID or a description changes.
    pub(crate) fn reroute(&mut self) {
        self.routing = routing::Routing::default();
        self.lookup = lookup::Lookup::default();
    }

    pub(crate) fn key(&self, port: PortId) -> PortKey {
        PortKey::new(self[self[port].node].info.node_guid(), self[port].number)
    }

    pub(crate) fn find_node(&self, guid: Guid) -> Result<NodeId, Error> {
        let missing = || Error::new(ErrorKind::NotFound, format!("no simulated node {guid}"));
        self.by_guid.get(&guid).copied().ok_or_else(missing)
    }

    pub(crate) fn node_mut(&mut self, guid: Guid) -> Result<&mut Node, Error> {
        self.find_node(guid).map(|node| &mut self[node])
    }

    pub(crate) fn find_port(&self, key: PortKey) -> Result<PortId, Error> {
        let (guid, number) = (key.node(), key.number());
        let missing = || Error::new(ErrorKind::NotFound, format!("{guid} has no port {number}"));
        self.port(self.find_node(guid)?, number).ok_or_else(missing)
    }

    /// As [`Self::find_port`], for a port that must have a cable.
    pub(crate) fn find_link(&self, key: PortKey) -> Result<PortId, Error> {
        let missing = || Error::new(ErrorKind::NotFound, format!("{key} has no cable"));
        Some(self.find_port(key)?).filter(|&port| self[port].cable.is_some()).ok_or_else(missing)
    }

    /// Whether a change has pulled the cable out of this port.
    pub(crate) fn was_unplugged(&self, port: PortId) -> bool {
        self.pulled.contains_key(&port)
    }

    pub(crate) fn is_switch(&self, node: NodeId) -> bool {
        self[node].info.node_type() == NodeType::SWITCH
    }

    pub(crate) fn port(&self, node: NodeId, number: u8) -> Option<PortId> {
        let exists = number <= self[node].info.num_ports() && (number > 0 || self.is_switch(node));
        exists.then(|| PortId(self[node].port_zero.0 + u32::from(number)))
    }

    /// The ports that can take a cable.
    pub(crate) fn physical_ports(&self, node: NodeId) -> impl Iterator<Item = PortId> + use<> {
        let zero = self[node].port_zero.0;
        (zero + 1..=zero + u32::from(self[node].info.num_ports())).map(PortId)
    }

    /// The port whose LID and GUID stand for `port`: on a switch, port 0.
    pub(crate) fn end_port(&self, port: PortId) -> PortId {
        let node = self[port].node;
        if self.is_switch(node) { self[node].port_zero } else { port }
    }

    /// The end ports of a node that share the GUID of this one: itself, or the planes of an XDR port.
    pub(crate) fn planes(&self, port: PortId) -> impl Iterator<Item = PortId> {
        let Port { node, guid, number, .. } = self[port];
        let zero = self[node].port_zero.0;
        let numbers = if number == 0 { 0..=0 } else { 1..=self[node].info.num_ports() };
        let ports = numbers.map(move |number| PortId(zero + u32::from(number)));
        ports.filter(move |&plane| self[plane].guid == guid)
    }

    /// Gives a port and its planes another LID, as a manager would.
    pub(crate) fn move_lid(&mut self, port: PortId, lid: Lid) {
        for plane in self.planes(self.end_port(port)).collect::<Vec<_>>() {
            self[plane].info.set_lid(lid);
        }
        self.reroute();
        if !self.managers.is_empty() {
            self.set_managers(self.managers.clone());
        }
    }

    /// Every port that can have a LID of its own.
    pub(crate) fn end_ports(&self) -> impl Iterator<Item = PortId> {
        (0..self.ports.len() as u32)
            .map(PortId)
            .filter(|&port| (self[port].number == 0) == self.is_switch(self[port].node))
    }

    pub(crate) fn lid(&self, port: PortId) -> Option<Lid> {
        Some(self[self.end_port(port)].info.lid()).filter(|lid| lid.is_unicast())
    }

    /// The other end of a link that is up.
    pub(crate) fn peer(&self, port: PortId) -> Option<PortId> {
        self[port].cable.filter(|_| self[port].info.port_state() != PortState::DOWN)
    }

    /// Whether packets other than SMPs can start or end here.
    pub(crate) fn is_active(&self, port: PortId) -> bool {
        self[port].number == 0 || self[port].info.port_state() == PortState::ACTIVE
    }

    /// What a node says of itself to a packet that came in by `port`.
    pub(crate) fn node_info(&self, port: PortId) -> NodeInfo {
        let mut info = self[self[port].node].info;
        info.set_port_guid(self[self.end_port(port)].guid);
        info.set_local_port_num(self[port].number);
        info
    }

    pub(crate) fn switch_info(&self, node: NodeId) -> Option<SwitchInfo> {
        let mut info = self[node].switch_info?;
        if !self.is_programmed {
            info.set_linear_fdb_top(self.top_lid());
        }
        Some(info)
    }

    pub(crate) fn manager_at(&self, port: PortId) -> Option<Manager> {
        self.managers.iter().copied().find(|manager| manager.port == self.end_port(port))
    }

    pub(crate) fn master(&self) -> Option<Manager> {
        self.managers.iter().copied().find(|manager| manager.state == SmState::MASTER)
    }

    pub(crate) fn sm_info(&self, manager: Manager) -> SmInfo {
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
    pub(crate) fn set_managers(&mut self, managers: Vec<Manager>) {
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
