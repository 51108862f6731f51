//! Makes devices of a fabric's nodes, with defaults for what the fabric does not know.

use std::collections::BTreeMap;

use ibmad::types::{
    CapabilityMask, CapabilityMask2, Gid, Guid, Lid, LinkSpeed, LinkWidth, PhysState, PortState,
};
use ibmad::wire::Mtu;
use ibmad::wire::pma::{ALL_PORTS, Capabilities};
use ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SmState, SwitchInfo};

use super::fitting;
use super::{BROADCAST, Manager, Node, NodeId, Port, PortId, Subnet};
use crate::Fabric;
use crate::fabric::LinkKind;

const MELLANOX: u32 = 0x02c9;
const QUANTUM: u16 = 0xd2f0;
const CONNECTX_6: u16 = 0x101b;
const DEFAULT_SPEED: LinkSpeed = LinkSpeed::HDR;

impl Subnet {
    pub(crate) fn new(fabric: &Fabric) -> Self {
        let mut subnet = Self { switch_count: fabric.switches().count(), ..Self::default() };
        subnet.nodes.reserve_exact(fabric.nodes().count());
        subnet
            .ports
            .reserve_exact(fabric.nodes().map(|node| usize::from(node.port_count()) + 1).sum());
        // By index, as two nodes may share a GUID.
        let mut ids = vec![NodeId(0); fabric.nodes().count()];
        for node in fabric.switches().chain(fabric.nodes().filter(|node| !node.is_switch())) {
            ids[node.index()] = subnet.add(node);
        }
        let find = |subnet: &Self, port: crate::Port<'_>| {
            subnet.port(ids[port.node().index()], port.number())
        };
        for port in fabric.ports() {
            if let (Some(near), Some(peer)) = (find(&subnet, port), port.peer()) {
                subnet[near].cable = find(&subnet, peer);
                if port.link().is_some_and(|link| link.kind() == LinkKind::ManagementRing) {
                    (subnet[near].is_on_ring, subnet.has_rings) = (true, true);
                }
            }
        }
        for node in fabric.nodes() {
            subnet.by_guid.entry(node.guid()).or_insert(ids[node.index()]);
        }

        let end_ports = || fabric.nodes().flat_map(crate::Node::end_ports);
        let is_up = |port: &crate::Port<'_>| port.number() == 0 || port.peer().is_some();
        let mut free_lids = (1..=Lid::MAX_UNICAST.get())
            .map(Lid::new)
            .filter(|&lid| fabric.port_by_lid(lid).is_none());
        for port in end_ports().filter(is_up).filter(|port| port.reported_lid().is_none()) {
            if let (Some(port), Some(lid)) = (find(&subnet, port), free_lids.next()) {
                subnet[port].info.set_lid(lid);
            }
        }

        let origin = fabric.origin().or_else(|| end_ports().find(is_up)).or(end_ports().next());
        subnet.origin = origin.and_then(|port| find(&subnet, port));
        subnet.set_managers(subnet.first_managers());
        subnet
    }

    fn add(&mut self, node: crate::Node<'_>) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node {
            info: node.node_info().copied().unwrap_or_else(|| node_info(node)),
            description: description(node),
            switch_info: node.is_switch().then(|| switch_info(node)),
            port_zero: PortId(self.ports.len() as u32),
            performance: performance(node),
            tick: QUANTUM_TICK,
            silent: false,
            is_off: false,
            is_aggregation_node: node.is_aggregation_node(),
            box_of_planes: node.chassis().has_planes().then(|| node.chassis().guid()),
            linear: Vec::new(),
            service_time: None,
        });
        let fastest = node.ports().filter_map(link_speed).max().unwrap_or(DEFAULT_SPEED);
        for number in 0..=node.port_count() {
            // A switch has one GUID. An adapter's ports follow its node GUID.
            let offset = if node.is_switch() { 0 } else { number };
            let default_guid = Guid::new(node.guid().get().wrapping_add(offset.into()));
            let known = node.port(number);
            let mut port = Port {
                node: id,
                number,
                guid: known.and_then(crate::Port::guid).unwrap_or(default_guid),
                cable: None,
                is_on_ring: false,
                info: PortInfo::default(),
                mlnx_info: known.and_then(crate::Port::mlnx_ext_port_info).copied().map(Box::new),
                counts: BTreeMap::new(),
            };
            match known.map(|known| (known, known.port_info())) {
                Some((_, Some(info))) => port.info = *info,
                Some((known, None)) => configure(&mut port, known, fastest),
                None => {}
            }
            self.ports.push(port);
        }
        id
    }

    /// The managers that saved PortInfo shows; if it shows none, a master at the origin.
    fn first_managers(&self) -> Vec<Manager> {
        let manager = |port, state| Manager { port, state, priority: 0 };
        let flagged = self.end_ports().filter_map(|port| {
            let info = &self[port].info;
            let is_master = info.master_sm_lid() == info.lid();
            let state = if is_master { SmState::MASTER } else { SmState::STANDBY };
            info.capability_mask().contains(CapabilityMask::IS_SM).then(|| manager(port, state))
        });
        let mut managers: Vec<Manager> = flagged.collect();
        if managers.is_empty() {
            let origin = self.origin.filter(|&port| self.lid(port).is_some());
            managers.extend(origin.map(|port| manager(port, SmState::MASTER)));
        }
        managers
    }
}

fn node_info(node: crate::Node<'_>) -> NodeInfo {
    let mut info = NodeInfo::default();
    info.set_base_version(1);
    info.set_class_version(1);
    info.set_node_type(node.node_type());
    info.set_num_ports(node.port_count());
    info.set_node_guid(node.guid());
    info.set_system_image_guid(node.system_image_guid().unwrap_or(node.guid()));
    info.set_partition_cap(if node.is_switch() { 8 } else { 128 });
    info.set_device_id(node.device_id().unwrap_or(if node.is_switch() {
        QUANTUM
    } else {
        CONNECTX_6
    }));
    fitting(|| info.set_vendor_id(node.vendor_id().filter(|id| id >> 24 == 0).unwrap_or(MELLANOX)));
    info
}

fn description(node: crate::Node<'_>) -> NodeDescription {
    let mut text = [0; 64];
    let known = node.description().unwrap_or_default().as_bytes();
    text.iter_mut().zip(known).for_each(|(byte, known)| *byte = *known);
    let mut description = NodeDescription::default();
    description.set_node_string(text);
    description
}

fn switch_info(node: crate::Node<'_>) -> SwitchInfo {
    node.switch_info().copied().unwrap_or_else(|| {
        let mut info = SwitchInfo::default();
        info.set_linear_fdb_cap(BROADCAST.get());
        info.set_multicast_fdb_cap(1024);
        info.set_multicast_fdb_top(BROADCAST);
        info.set_partition_enforcement_cap(32);
        info.set_inbound_enforcement_cap(true);
        info.set_outbound_enforcement_cap(true);
        info.set_enhanced_port0(node.enhanced_port0().unwrap_or(true));
        info
    })
}

/// PortXmitWait counts in the time that a port takes for 8 bytes.
const QUANTUM_TICK: u8 = 7;

fn performance(node: crate::Node<'_>) -> Capabilities {
    let mut capabilities = Capabilities::EXTENDED_WIDTH
        | Capabilities::EXTENDED_ERRORS
        | Capabilities::XMIT_WAIT
        | Capabilities::QP1_DROPPED;
    // On the largest switch, the number that means all ports is a port's own.
    let can_select_all = node.is_switch() && node.port_count() < ALL_PORTS;
    capabilities.set(Capabilities::ALL_PORT_SELECT, can_select_all);
    capabilities
}

fn link_speed(port: crate::Port<'_>) -> Option<LinkSpeed> {
    let peer = port.peer().map(|peer| peer.speed().unwrap_or(DEFAULT_SPEED));
    port.speed().or(peer)
}

/// Fills in the PortInfo of a port for which none was saved.
fn configure(port: &mut Port, known: crate::Port<'_>, fastest: LinkSpeed) {
    let width = known.width().or(known.peer().and_then(crate::Port::width));
    let (width, speed) = (width.unwrap_or(LinkWidth::X4), link_speed(known).unwrap_or(fastest));
    port.offer(width, speed);
    let is_linked = known.number() == 0 || known.peer().is_some();
    let state =
        known.state().unwrap_or(if is_linked { PortState::ACTIVE } else { PortState::DOWN });
    if state == PortState::DOWN {
        port.run_at(width, LinkSpeed::SDR);
        port.enter(state, known.phys_state().unwrap_or(PhysState::POLLING));
    } else {
        port.run_at(width, speed);
        port.enter(state, known.phys_state().unwrap_or(PhysState::LINK_UP));
    }

    let info = &mut port.info;
    // As OpenSM leaves them.
    let faces_host =
        known.node().is_switch() && known.peer().is_some_and(|it| !it.node().is_switch());
    info.set_partition_enforcement_inbound(faces_host);
    info.set_partition_enforcement_outbound(faces_host);
    info.set_vl_arbitration_high_cap(8);
    info.set_vl_arbitration_low_cap(8);
    fitting(|| {
        info.set_link_down_default_state(PhysState::POLLING)?;
        info.set_mtu_cap(Mtu::B4096)?;
        info.set_neighbor_mtu(Mtu::B4096)?;
        // The code for VL0 to VL7.
        info.set_vl_cap(4)?;
        info.set_operational_vls(4)
    });
    if known.number() == 0 || !known.node().is_switch() {
        info.set_gid_prefix(Gid::DEFAULT_PREFIX);
        info.set_lid(known.reported_lid().unwrap_or(Lid::new(0)));
        info.set_guid_cap(8);
        advertise(info, fastest);
        fitting(|| {
            info.set_lmc(known.lmc().unwrap_or(0))?;
            info.set_subnet_timeout(18)?;
            info.set_resp_time_value(16)
        });
    }
}

/// Sets the capability masks of a device whose fastest port runs at `fastest`.
fn advertise(info: &mut PortInfo, fastest: LinkSpeed) {
    let mut mask =
        CapabilityMask::TRAP | CapabilityMask::SL_MAPPING | CapabilityMask::SYSTEM_IMAGE_GUID;
    mask.set(CapabilityMask::EXTENDED_SPEEDS, fastest >= LinkSpeed::FDR);
    info.set_capability_mask(mask | CapabilityMask::CAPABILITY_MASK2);
    let generations = [
        (LinkSpeed::SDR, CapabilityMask2::PORT_INFO_EXTENDED),
        (LinkSpeed::HDR, CapabilityMask2::LINK_SPEED_HDR | CapabilityMask2::LINK_WIDTH_2X),
        (LinkSpeed::NDR, CapabilityMask2::LINK_SPEED_NDR),
        (LinkSpeed::XDR, CapabilityMask2::LINK_SPEED_XDR | CapabilityMask2::EXTENDED_SPEEDS2),
    ];
    let reached = generations.into_iter().filter(|&(speed, _)| speed <= fastest);
    info.set_capability_mask2(reached.map(|(_, bits)| bits).collect());
}
