//! The switches, their neighbours, and the chassis and planes that they form.

use super::usual::{counts, grouped};
use super::{Structure, is_vacant};
use crate::format::NameMap;
use crate::names::{natural_order, short_name};
use crate::{Fabric, Node, Port};

/// A switch, or one chip of a chassis, and its place in a [`Structure`].
#[derive(Clone, Debug)]
pub struct Switch<'a> {
    pub(super) node: Node<'a>,
    name: String,
    /// Whether another switch has the same name.
    pub(crate) is_name_shared: bool,
    pub(super) tier: Option<usize>,
    pub(super) pod: Option<usize>,
    pub(super) rail: Option<usize>,
    pub(super) rail_group: Option<usize>,
    pub(super) chassis: Option<usize>,
    pub(super) plane: usize,
    /// The chip that stands for this one: itself, or the first of a switch with a chip per plane.
    pub(super) lead: usize,
    /// The other switches that it has cables to, in order, and how many to each.
    pub(super) neighbours: Vec<(usize, usize)>,
    /// How many adapters and routers hang on it.
    pub(super) endpoints: usize,
    /// Which group of its tier it is in, by the switches above that they share.
    pub(super) peers: Option<usize>,
    /// Which group of the tier below shares it.
    pub(super) serves: Option<usize>,
}

impl<'a> Switch<'a> {
    /// The node.
    pub fn node(&self) -> Node<'a> {
        self.node
    }

    /// Its [short name](short_name), or else its GUID. Several switches may have one name.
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

    /// For one of several chips that share a system image GUID, their chassis.
    pub fn chassis(&self) -> Option<usize> {
        self.chassis
    }

    /// Its plane: the switches that reach each other without passing an adapter.
    pub fn plane(&self) -> usize {
        self.plane
    }

    /// How many cables lead to other switches.
    pub(super) fn cables(&self) -> usize {
        self.neighbours.iter().map(|&(_, cables)| cables).sum()
    }

    /// The ports that take a cable. An odd last one is that of the aggregation node.
    pub(super) fn sockets(&self) -> impl Iterator<Item = Port<'a>> + use<'a> {
        let count = self.node.port_count();
        self.node.ports().take(usize::from(if count > 36 { count & !1 } else { count }))
    }

    pub(super) fn vacancies(&self) -> usize {
        self.sockets().filter(|&port| is_vacant(port)).count()
    }

    /// Whether a port is empty before one that is in use.
    pub(super) fn has_hole(&self) -> bool {
        self.sockets().skip_while(|&port| !is_vacant(port)).any(|port| port.peer().is_some())
    }

    pub(super) fn unexplored(&self) -> usize {
        self.sockets().filter(|port| port.is_unexplored()).count()
    }
}

/// Whether a cable to this port is one to an adapter or a router.
pub(super) fn is_endpoint(port: Port<'_>) -> bool {
    !port.node().is_switch() && !port.node().is_aggregation_node()
}

impl<'a> Structure<'a> {
    pub(super) fn gather_switches(&mut self, fabric: &'a Fabric, names: &NameMap) {
        let name = |node: Node<'a>| match short_name(&names.name(node).to_string()) {
            name if name.is_empty() => node.guid().to_string(),
            name => name.into_owned(),
        };
        // An order that does not depend on where discovery started.
        let mut named: Vec<_> = fabric.switches().map(|node| (name(node), node)).collect();
        named.sort_by(|a, b| natural_order(&a.0, &b.0).then(a.1.guid().cmp(&b.1.guid())));
        self.places.extend(named.iter().map(|&(_, node)| node).zip(0..));
        let runs = named.chunk_by(|a, b| a.0 == b.0);
        let named = runs.flat_map(|run| run.iter().cloned().map(|one| (one, run.len() > 1)));
        for (lead, ((name, node), is_name_shared)) in named.enumerate() {
            let peers = || node.ports().filter_map(Port::peer);
            let others = peers().filter_map(|peer| self.switch_index(peer.node()));
            self.switches.push(Switch {
                node,
                name,
                is_name_shared,
                tier: None,
                pod: None,
                rail: None,
                rail_group: None,
                chassis: None,
                plane: 0,
                lead,
                neighbours: counts(others.filter(|&other| other != lead)).into_iter().collect(),
                endpoints: peers().filter(|&peer| is_endpoint(peer)).count(),
                peers: None,
                serves: None,
            });
        }
        self.assign_planes();
        self.assign_chassis();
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

    fn assign_chassis(&mut self) {
        let images = self.switches.iter().map(|switch| switch.node.system_image_guid());
        let images = grouped(images.zip(0..).filter_map(|(image, chip)| Some((image?, chip))));
        let mut chassis: Vec<Vec<usize>> = images.into_values().filter(|c| c.len() > 1).collect();
        chassis.sort();
        for (chips, number) in chassis.into_iter().zip(1..) {
            let is_planar =
                counts(chips.iter().map(|&c| self.switches[c].plane)).len() == chips.len();
            for &chip in &chips {
                self.switches[chip].chassis = Some(number);
                self.switches[chip].lead = if is_planar { chips[0] } else { chip };
            }
        }
    }
}
