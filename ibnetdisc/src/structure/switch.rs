//! The switches as boxes, and what is plugged into each.

use super::Structure;
use super::usual::counts;
use crate::names::{NameMap, natural_order};
use crate::types::Rate;
use crate::{Cable, Chassis, Node, Port};

/// A switch and its place in a [`Structure`]. It is a whole box: a director is one spine, and an
/// XDR switch is one leaf.
#[derive(Clone, Debug)]
pub struct Switch<'a> {
    pub(super) chassis: Chassis<'a>,
    name: String,
    /// Whether another switch has the same name.
    pub(crate) is_name_shared: bool,
    pub(super) tier: Option<usize>,
    pub(super) pod: Option<usize>,
    pub(super) rail: Option<usize>,
    pub(super) rail_group: Option<usize>,
    pub(super) plane: usize,
    /// Every place for a cable, by slot.
    pub(crate) sockets: Vec<Socket<'a>>,
    /// The other switches that it has cables to, in order, and how many to each.
    pub(crate) neighbours: Vec<(usize, usize)>,
    /// How many adapters and routers hang on it.
    pub(crate) endpoints: usize,
    /// Which group of its tier it is in, by the switches above that they share.
    pub(super) peers: Option<usize>,
    /// Which group of the tier below shares it.
    pub(super) serves: Option<usize>,
}

/// Where a socket is on its switch: its port number, plus 256 for each chip of a director before
/// its own. Switches of one model have the same slots.
pub(crate) type Slot = u32;

/// One place for a cable on a switch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Socket<'a> {
    /// The port of its cable's first link or, if it is empty, its connector.
    pub(crate) port: Port<'a>,
    pub(crate) slot: Slot,
    pub(crate) far: Far,
}

/// What a [`Socket`] leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Far {
    /// The switch with this index, which may be the socket's own.
    Switch(usize),
    /// An adapter or a router.
    Endpoint,
    /// Nothing: no link is up.
    Vacant,
    /// Something that did not answer, or that the source leaves out.
    Unexplored,
}

impl Socket<'_> {
    pub(crate) fn is_vacant(&self) -> bool {
        self.far == Far::Vacant
    }

    pub(crate) fn rate(&self) -> Option<Rate> {
        self.port.cable().and_then(Cable::rate)
    }
}

impl<'a> Switch<'a> {
    /// The box.
    pub fn chassis(&self) -> Chassis<'a> {
        self.chassis
    }

    /// Its only chip, or else the [first](Chassis::first_node).
    pub fn node(&self) -> Node<'a> {
        self.chassis.first_node()
    }

    /// Its [short name](NameMap::chassis_name), or else its GUID. Several switches may have one name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// 1 for a leaf, 2 for a spine, and so on. `None` in a fabric that is not a tree.
    pub fn tier(&self) -> Option<usize> {
        self.tier
    }

    /// For a leaf or a spine, its pod: the leaves that share their spines, with those spines.
    pub fn pod(&self) -> Option<usize> {
        self.pod
    }

    /// For a leaf that takes the same adapter of each of its hosts, which rail that is.
    pub fn rail(&self) -> Option<usize> {
        self.rail
    }

    /// For a leaf of a rail, its group: the leaves that serve the same hosts, one for each rail.
    pub fn rail_group(&self) -> Option<usize> {
        self.rail_group
    }

    /// Its plane: the switches that reach each other without passing an adapter. Most fabrics are
    /// one, and so is a fabric of XDR switches that each [have planes](Chassis::has_planes).
    pub fn plane(&self) -> usize {
        self.plane
    }

    /// How many cables lead to other switches.
    pub(super) fn trunks(&self) -> usize {
        self.neighbours.iter().map(|&(_, cables)| cables).sum()
    }

    /// What tells its model from others: the ports of a chip, and whether it is a director.
    pub(super) fn size(&self) -> (u8, bool) {
        (self.node().port_count() & !1, self.chassis.is_director())
    }

    pub(crate) fn socket(&self, slot: Slot) -> Option<&Socket<'a>> {
        let position = self.sockets.binary_search_by_key(&slot, |socket| socket.slot).ok()?;
        Some(&self.sockets[position])
    }

    pub(super) fn vacancies(&self) -> usize {
        self.sockets.iter().filter(|socket| socket.is_vacant()).count()
    }

    /// Whether a socket is empty before one that is in use.
    pub(super) fn has_hole(&self) -> bool {
        self.sockets_from_first_gap().any(|socket| socket.port.peer().is_some())
    }

    pub(super) fn sockets_from_first_gap(&self) -> impl Iterator<Item = &Socket<'a>> {
        self.sockets.iter().skip_while(|socket| !socket.is_vacant())
    }

    pub(crate) fn unexplored(&self) -> usize {
        self.sockets.iter().filter(|socket| socket.far == Far::Unexplored).count()
    }
}

fn slot_of(port: Port<'_>) -> Slot {
    let chassis = port.node().chassis();
    let chip = chassis.chips().position(|chip| chip == port.node());
    let chip = if chassis.is_director() { chip.unwrap_or(0) } else { 0 };
    256 * chip as Slot + Slot::from(port.number())
}

impl<'a> Structure<'a> {
    pub(super) fn gather_switches(&mut self, names: &NameMap) {
        let boxes = self.fabric.chassis().filter(|chassis| chassis.is_switch());
        let mut named = Vec::from_iter(boxes.map(|chassis| (names.chassis_name(chassis), chassis)));
        // An order that does not depend on where discovery started.
        named.sort_by(|a, b| natural_order(&a.0, &b.0).then(a.1.guid().cmp(&b.1.guid())));
        for (index, (_, chassis)) in named.iter().enumerate() {
            self.places[chassis.index()] = Some(index as u32);
        }
        for namesakes in named.chunk_by(|a, b| a.0 == b.0) {
            for (name, chassis) in namesakes {
                let own = self.switches.len();
                let sockets = self.sockets_of(*chassis);
                let others = sockets.iter().filter_map(|socket| match socket.far {
                    Far::Switch(other) if other != own => Some(other),
                    _ => None,
                });
                self.switches.push(Switch {
                    chassis: *chassis,
                    name: name.clone(),
                    is_name_shared: namesakes.len() > 1,
                    tier: None,
                    pod: None,
                    rail: None,
                    rail_group: None,
                    plane: 0,
                    neighbours: counts(others).into_iter().collect(),
                    endpoints: sockets.iter().filter(|it| it.far == Far::Endpoint).count(),
                    sockets,
                    peers: None,
                    serves: None,
                });
            }
        }
        self.assign_planes();
    }

    /// The leaves that are there, and have no host.
    pub(super) fn bare_leaves(&self) -> Vec<usize> {
        let is_bare = |switch: &Switch<'_>| switch.tier == Some(1) && switch.endpoints == 0;
        (0..self.switches.len()).filter(|&index| is_bare(&self.switches[index])).collect()
    }

    fn sockets_of(&self, chassis: Chassis<'a>) -> Vec<Socket<'a>> {
        let mut sockets = Vec::with_capacity(chassis.first_node().port_count().into());
        for connector in chassis.connectors() {
            let (slot, before) = (slot_of(connector), sockets.len());
            for port in connector.connector_ports() {
                // Of the planes of one cable, only the first makes a socket.
                if let Some((cable, peer)) = port.cable().zip(port.peer())
                    && cable.ends().contains(&port)
                {
                    let far = self.switch_index(peer.node()).map_or(Far::Endpoint, Far::Switch);
                    sockets.push(Socket { port, slot, far });
                }
            }
            // On a large switch, an odd last port is for the aggregation node.
            let count = connector.node().port_count();
            let is_extra = count > 36 && count % 2 == 1 && connector.number() == count;
            if sockets.len() == before && !is_extra {
                let is_unexplored = connector.connector_ports().any(Port::is_unexplored);
                let far = if is_unexplored { Far::Unexplored } else { Far::Vacant };
                sockets.push(Socket { port: connector, slot, far });
            }
        }
        sockets.shrink_to_fit();
        sockets
    }

    fn assign_planes(&mut self) {
        let mut planes = 0;
        for first in 0..self.switches.len() {
            planes += usize::from(self.switches[first].plane == 0);
            let mut open = vec![first];
            while let Some(next) = open.pop() {
                let switch = &mut self.switches[next];
                if switch.plane == 0 {
                    switch.plane = planes;
                    open.extend(switch.neighbours.iter().map(|&(other, _)| other));
                }
            }
        }
    }
}
