//! The switches of a fabric and their tables, numbered so that a step is two array lookups.

use std::ops::Range;
use std::sync::Arc;

use ibmad::types::Lid;

use super::routing::Table;
use super::{Routing, walk};
use crate::fabric::LinkKind;
use crate::{Fabric, Node, Port};

/// Stands for a switch where there is none.
const NONE: u32 = u32::MAX;

/// A switch is a position in `switches`, and a channel is a position in `ports`: one port of a
/// switch, as a way out of it.
pub(super) struct Grid<'a> {
    pub(super) fabric: &'a Fabric,
    pub(super) switches: Vec<Node<'a>>,
    pub(super) ports: Vec<Port<'a>>,
    pub(super) tables: Vec<Option<Arc<Table>>>,
    /// The hosts that hang on each switch.
    pub(super) hosts: Vec<Vec<Port<'a>>>,
    /// For each switch, the first of those that active links join it to. Each plane is an island.
    pub(super) islands: Vec<usize>,
    /// Each node's switch, by its rank.
    by_rank: Vec<u32>,
    /// Each switch's channel for port 0, and then the number of channels.
    first: Vec<u32>,
    /// The switch that each channel has an active link to.
    far: Vec<u32>,
    /// The same without the management rings of XDR switches, which are no path for data.
    far_for_data: Vec<u32>,
}

/// Whether jobs send from and to this end port. Switches and their aggregation nodes do neither.
pub(super) fn is_host(port: Port<'_>) -> bool {
    !port.node().is_switch() && !port.node().is_aggregation_node()
}

impl<'a> Grid<'a> {
    /// The end ports that are `excused` are no hosts.
    pub(super) fn new(
        fabric: &'a Fabric,
        routing: &Routing,
        excused: &dyn Fn(Port<'_>) -> bool,
    ) -> Self {
        let switches: Vec<_> = fabric.switches().collect();
        let mut by_rank = vec![NONE; fabric.nodes().count()];
        let (mut ports, mut first) = (Vec::new(), vec![0]);
        for (switch, index) in switches.iter().zip(0..) {
            by_rank[switch.index()] = index;
            ports.extend(switch.end_ports().chain(switch.ports()));
            first.push(ports.len() as u32);
        }
        let far =
            |&port: &Port<'a>| walk::across(port).map_or(NONE, |peer| by_rank[peer.node().index()]);
        let far_for_data = |port: &Port<'a>| {
            let is_ring = port.link().is_some_and(|link| link.kind() == LinkKind::ManagementRing);
            if is_ring { NONE } else { far(port) }
        };
        let hosts = |switch: &Node<'a>| {
            let peers = switch.ports().filter_map(walk::across);
            peers.filter(|&peer| is_host(peer) && peer.lid().is_some() && !excused(peer)).collect()
        };
        let mut grid = Self {
            fabric,
            tables: switches.iter().map(|&switch| routing.table(switch).cloned()).collect(),
            hosts: switches.iter().map(hosts).collect(),
            far: ports.iter().map(far).collect(),
            far_for_data: ports.iter().map(far_for_data).collect(),
            islands: Vec::new(),
            switches,
            ports,
            by_rank,
            first,
        };
        grid.islands = grid.find_islands();
        grid
    }

    fn find_islands(&self) -> Vec<usize> {
        let mut islands = vec![usize::MAX; self.switches.len()];
        for first in 0..islands.len() {
            let mut open = vec![first];
            while let Some(switch) = open.pop() {
                if islands[switch] == usize::MAX {
                    islands[switch] = first;
                    open.extend(self.data_trunks(switch).map(|(_, next)| next));
                }
            }
        }
        islands
    }

    pub(super) fn switch(&self, node: Node<'_>) -> Option<usize> {
        some(*self.by_rank.get(node.index())?)
    }

    /// The switch that a channel leaves.
    pub(super) fn near(&self, channel: usize) -> usize {
        self.by_rank[self.ports[channel].node().index()] as usize
    }

    /// The switch that a channel leads to.
    #[inline]
    pub(super) fn far(&self, channel: usize) -> Option<usize> {
        some(self.far[channel])
    }

    #[inline]
    pub(super) fn channels(&self, switch: usize) -> Range<usize> {
        self.first[switch] as usize..self.first[switch + 1] as usize
    }

    /// The channel of a port, with the switch that it leads to, if it has an active link to one.
    #[inline]
    pub(super) fn trunk(&self, switch: usize, port: u8) -> Option<(usize, usize)> {
        let channel = self.channels(switch).nth(port.into()).filter(|_| port != Table::NO_ROUTE)?;
        Some((channel, self.far(channel)?))
    }

    /// Each [trunk](Self::trunk) of a switch.
    #[inline]
    pub(super) fn trunks(&self, switch: usize) -> impl Iterator<Item = (usize, usize)> {
        self.channels(switch).filter_map(|channel| Some((channel, self.far(channel)?)))
    }

    /// Those that are meant for data. A path that takes any other is a detour.
    #[inline]
    pub(super) fn data_trunks(&self, switch: usize) -> impl Iterator<Item = (usize, usize)> {
        self.channels(switch)
            .filter_map(|channel| Some((channel, some(self.far_for_data[channel])?)))
    }

    /// The byte in a switch's table.
    #[inline]
    pub(super) fn exit(&self, switch: usize, lid: Lid) -> Option<u8> {
        self.tables[switch].as_ref()?.get(lid)
    }

    /// The [trunk](Self::trunk) by which a switch sends the packets for `lid` on.
    pub(super) fn onward(&self, switch: usize, lid: Lid) -> Option<(usize, usize)> {
        self.trunk(switch, self.exit(switch, lid)?)
    }

    /// Each host with its switch. The planes of a port count one by one.
    pub(super) fn senders(&self) -> impl Iterator<Item = (usize, Port<'a>)> {
        let hosts = self.hosts.iter().enumerate();
        hosts.flat_map(|(switch, hosts)| hosts.iter().map(move |&host| (switch, host)))
    }

    /// The LIDs of the hosts, in order.
    pub(super) fn host_lids(&self) -> Vec<Lid> {
        let mut lids: Vec<_> = self.senders().flat_map(|(_, host)| walk::lids(host)).collect();
        lids.sort_unstable();
        lids.dedup();
        lids
    }
}

#[inline]
fn some(switch: u32) -> Option<usize> {
    (switch != NONE).then_some(switch as usize)
}
