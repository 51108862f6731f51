//! Where a port is on the outside of its box: its connector, and the cage that holds that.

use ibmad::types::{LinkSpeed, LinkWidth};

use super::assembly::{XDR_PORTS, is_xdr_chip};
use super::{LinkKind, Node, Port};

const QUANTUM: u16 = 0xd2f0;
const QUANTUM_2: u16 = 0xd2f2;

impl<'a> Port<'a> {
    /// Whether a cable is plugged in here or could be. Port 0 takes none, nor does a port that
    /// leads to another part of the same box.
    pub fn takes_cable(self) -> bool {
        match self.link() {
            Some(link) => link.kind() == LinkKind::Cable,
            None => self.number() != 0 && self.number() <= last_outer_port(self.node()),
        }
    }

    /// The ports that one plug serves, with or without a link: the [planes](Self::planes) of an
    /// adapter, or this port number on each chip of an XDR switch. Otherwise this port alone.
    pub fn connector_ports(self) -> impl Iterator<Item = Self> + Clone {
        let chassis = self.node().chassis();
        let is_spread = chassis.has_planes()
            && self.node().is_switch()
            && (1..=XDR_PORTS).contains(&self.number());
        let chips = chassis.chips().take(if is_spread { usize::MAX } else { 0 });
        let across_chips = chips.filter_map(move |chip| chip.port(self.number()));
        let has_planes = !self.node().is_switch() && may_have_planes(self.node());
        let planes = self.planes().take(if has_planes { usize::MAX } else { 0 });
        across_chips.chain(planes).chain((!is_spread && !has_planes).then_some(self))
    }

    /// The first of the [ports that one plug serves](Self::connector_ports), which stands for all.
    pub fn connector(self) -> Self {
        let node = self.node();
        if !self.may_share_plug() {
            return self;
        }
        if node.is_switch() {
            return self.connector_ports().next().unwrap_or(self);
        }
        // A plane that is down was never asked for its GUID, so nothing is known of it.
        let is_last_plane = self.width() == Some(LinkWidth::X1)
            && self.peer().is_some_and(|peer| peer.node().chassis().has_planes());
        if self.plane().is_none() && !is_last_plane {
            return self;
        }
        let is_unseen = |port: Self| port.guid().is_none() && port.peer().is_none();
        node.ports().find(|&port| port.is_plane_with(self) || is_unseen(port)).unwrap_or(self)
    }

    /// Whether its node is of a kind that has planes.
    pub(super) fn may_share_plug(self) -> bool {
        let node = self.node();
        if node.is_switch() { node.chassis().has_planes() } else { may_have_planes(node) }
    }

    /// The cage that this port shares with its neighbour, on a switch that has such cages.
    pub fn cage(self) -> Option<Cage<'a>> {
        let node = self.node();
        let size = match (node.device_id(), node.port_count()) {
            _ if !node.is_switch() || !self.takes_cable() => return None,
            // Set up for splitting, a switch has twice the ports.
            (Some(QUANTUM_2), 128..) => 4,
            (Some(QUANTUM_2), _) | (Some(QUANTUM), 80..) => 2,
            _ if is_xdr_chip(node) => 2,
            _ => return None,
        };
        let first = self.number() - (self.number() - 1) % size;
        Some(Cage { first: self.connector().node().port(first)?, size })
    }
}

/// Some files type an old switch chip as an adapter. Its ports then share a GUID and a LID as
/// planes do, but each is a whole cable of four slow lanes.
fn may_have_planes(adapter: Node<'_>) -> bool {
    let is_whole =
        |port: Port<'_>| port.width() >= Some(LinkWidth::X4) && port.speed() < Some(LinkSpeed::NDR);
    adapter.port_count() > 1 && !adapter.ports().any(is_whole)
}

/// The ports above this one stay inside the box, also while they are down.
fn last_outer_port(node: Node<'_>) -> u8 {
    match (node.device_id(), node.port_count()) {
        _ if is_xdr_chip(node) => XDR_PORTS,
        // The odd one is for the aggregation node.
        (Some(QUANTUM), count @ (41 | 81)) | (Some(QUANTUM_2), count @ (65 | 129)) => count - 1,
        (_, count) => count,
    }
}

/// An opening in a switch that holds one module for several ports, as the twin-port OSFP cages of
/// NDR and XDR switches do. If all its ports fail together, the module is the one cause.
///
/// ```
/// use ibnetdisc::FabricBuilder;
/// use ibnetdisc::types::{Guid, NodeType};
///
/// let mut builder = FabricBuilder::new();
/// let leaf = builder.add_node(Guid::new(0x20), NodeType::SWITCH, 65)?;
/// builder.node_mut(leaf).device_id(0xd2f2); // Quantum-2
/// let fabric = builder.build();
///
/// let cage = fabric.ports().find(|port| port.number() == 34).unwrap().cage().unwrap();
/// assert_eq!(cage.number(), 17);
/// assert_eq!(Vec::from_iter(cage.ports().map(|port| port.number())), [33, 34]);
/// # Ok::<(), ibnetdisc::fabric::BuildError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cage<'a> {
    first: Port<'a>,
    size: u8,
}

impl<'a> Cage<'a> {
    /// The number on the panel, from 1.
    pub fn number(self) -> u8 {
        self.first.number().div_ceil(self.size)
    }

    /// Its [connectors](Port::connector), by number.
    pub fn ports(self) -> impl Iterator<Item = Port<'a>> + Clone {
        let Self { first, size } = self;
        (0..size).filter_map(move |step| first.node().port(first.number().checked_add(step)?))
    }
}
