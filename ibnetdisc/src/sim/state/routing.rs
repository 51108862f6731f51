//! Where packets go. The built-in manager routes by fewest hops, only as far as someone asks.
//!
//! Data keeps to its plane. The ring inside an XDR switch is taken only to a destination that has no
//! port in the packet's plane at all, such as another chip.

use std::cell::OnceCell;

use ibmad::types::Lid;
use ibmad::wire::smp::LinearForwardingTable;

use super::graph::Graph;
use super::{NodeId, PortId, Subnet};

/// What the built-in manager has worked out so far.
#[derive(Default)]
pub(super) struct Routing {
    /// The end port of each LID, up to the highest in use.
    owners: OnceCell<Vec<Option<PortId>>>,
    /// Likewise, where the tables lead each LID.
    goals: OnceCell<Vec<Option<Goal>>>,
    data_links: OnceCell<Graph>,
    /// With the management rings. It stays empty in a subnet that has none.
    all_links: OnceCell<Graph>,
    /// The tables that a survey read. They stand until the manager has to route anew.
    pub(super) saved: Option<crate::routes::Routing>,
}

/// The switch port by which a LID is reached. For a port with planes, that of the first.
#[derive(Clone, Copy)]
struct Goal {
    switch: NodeId,
    exit: u8,
    has_planes: bool,
    /// Decides among equally short paths, as [`Graph`] explains.
    turn: u32,
}

impl Subnet {
    fn owners(&self) -> &[Option<PortId>] {
        self.routing.owners.get_or_init(|| {
            let mut owners = vec![None];
            for port in self.end_ports() {
                if self[port].number > 0 && self.peer(port).is_none() {
                    continue;
                }
                for lid in self[port].info.lid().range(self[port].info.lmc()) {
                    let index = usize::from(lid.get());
                    owners.resize(owners.len().max(index + 1), None);
                    owners[index].get_or_insert(port);
                }
            }
            owners
        })
    }

    /// The end port that has `lid`; of several, the first.
    pub(crate) fn owner(&self, lid: Lid) -> Option<PortId> {
        *self.owners().get(usize::from(lid.get()))?
    }

    /// The highest LID that the tables cover.
    pub(crate) fn top_lid(&self) -> Lid {
        let fixed = self.fixed_routes.keys().next_back().map(|&(lid, _)| lid);
        let used = Lid::new(self.owners().len() as u16 - 1);
        fixed.map_or(used, |fixed| fixed.max(used))
    }

    /// The switch port that an end port hangs on; for a switch, its port 0.
    fn last_hop(&self, port: PortId) -> Option<PortId> {
        let hop = if self[port].number == 0 { port } else { self.peer(port)? };
        self.is_switch(self[hop].node).then_some(hop)
    }

    fn data_links(&self) -> &Graph {
        self.routing.data_links.get_or_init(|| Graph::new(self, |port| !self[port].is_on_ring))
    }

    fn all_links(&self) -> &Graph {
        if self.has_rings {
            self.routing.all_links.get_or_init(|| Graph::new(self, |_| true))
        } else {
            self.data_links()
        }
    }

    fn goals(&self) -> &[Option<Goal>] {
        self.routing.goals.get_or_init(|| {
            let mut goals = vec![None; self.owners().len()];
            let mut hosts = Vec::new();
            for (lid, &owner) in self.owners().iter().enumerate() {
                let Some(owner) = owner else { continue };
                let Some(last) = self.last_hop(owner) else { continue };
                let has_planes = self.planes(owner).nth(1).is_some();
                let (switch, exit) = (self[last].node, self[last].number);
                goals[lid] = Some(Goal { switch, exit, has_planes, turn: lid as u32 });
                // Only the paths to hosts carry enough to be worth balancing.
                if exit != 0 && !self[self[owner].node].is_aggregation_node {
                    hosts.push((last, lid));
                }
            }
            hosts.sort_unstable();
            for (lids, turn) in hosts.chunk_by(|a, b| a.0 == b.0).zip(0..) {
                // The further LIDs of a port with an LMC take the next paths.
                for (&(_, lid), offset) in lids.iter().zip(0..) {
                    if let Some(goal) = &mut goals[lid] {
                        goal.turn = turn + offset;
                    }
                }
            }
            goals
        })
    }

    /// The entry for `lid` in the table of `switch`.
    pub(crate) fn forward(&self, switch: NodeId, lid: Lid) -> Option<u8> {
        if let Some(&entry) = self.fixed_routes.get(&(lid, switch)) {
            return entry;
        }
        if self.is_programmed {
            let switch = &self[switch];
            let is_covered = lid <= switch.switch_info.as_ref()?.linear_fdb_top();
            let entry = switch.linear.get(usize::from(lid.get())).copied();
            return entry.filter(|&port| is_covered && port != LinearForwardingTable::NO_ROUTE);
        }
        if let Some(exit) = self.saved_exit(switch, lid) {
            return Some(exit).filter(|&exit| exit != LinearForwardingTable::NO_ROUTE);
        }
        let mut goal = (*self.goals().get(usize::from(lid.get()))?)?;
        let data = self.data_links();
        if goal.has_planes {
            let last = self.nearest_last_hop(data, switch, self.owner(lid)?)?;
            (goal.switch, goal.exit) = (self[last].node, self[last].number);
        }
        if goal.switch == switch {
            return Some(goal.exit);
        }
        let needs_ring = self.has_rings && data.root(switch) != data.root(goal.switch);
        let links = if needs_ring { self.all_links() } else { data };
        links.exit(switch, goal.switch, goal.turn)
    }

    /// Of the [last hops](Self::last_hop) to the planes of `port`, the one that the fewest of these
    /// links part from `switch`.
    fn nearest_last_hop(&self, links: &Graph, switch: NodeId, port: PortId) -> Option<PortId> {
        let last_hops = self.planes(port).filter_map(|plane| self.last_hop(plane));
        let reached =
            last_hops.filter_map(|hop| Some((links.distance(switch, self[hop].node)?, hop)));
        reached.min_by_key(|&(hops, _)| hops).map(|(_, hop)| hop)
    }

    /// Whether a switch sends the broadcast group out of `port`. Each plane has a tree of its own.
    pub(crate) fn is_on_broadcast_tree(&self, port: PortId) -> bool {
        let Some(peer) = self.peer(port).filter(|_| self.is_active(port)) else { return false };
        let leads_to_root = |port: PortId| {
            let (links, switch) = (self.data_links(), self[port].node);
            links.exit(switch, links.root(switch), 0) == Some(self[port].number)
        };
        !self.is_switch(self[peer].node) || leads_to_root(port) || leads_to_root(peer)
    }

    fn answers_to(&self, port: PortId, lid: Lid) -> bool {
        let info = &self[self.end_port(port)].info;
        info.lid().range(info.lmc()).any(|own| own == lid)
    }

    /// Follows the tables from an end port, to the port by which a packet enters its destination.
    pub(crate) fn follow_tables(&self, from: PortId, lid: Lid, is_smp: bool) -> Option<PortId> {
        if self.answers_to(from, lid) {
            return Some(from);
        }
        let cross = |exit| self.peer(exit).filter(|_| is_smp || self.is_active(exit));
        let mut entry = if self[from].number == 0 { from } else { cross(from)? };
        // A longer path would be a loop.
        for _ in 0..=self.switch_count {
            let node = self[entry].node;
            match if self.is_switch(node) { self.forward(node, lid)? } else { 0 } {
                0 => return self.answers_to(entry, lid).then_some(entry),
                exit => entry = cross(self.port(node, exit)?)?,
            }
        }
        None
    }

    /// The end port that a packet for `lid` arrives at. Where it can, it computes no table.
    pub(crate) fn destination(&self, from: PortId, lid: Lid) -> Option<PortId> {
        if self.is_routed_by_default(lid)
            && let Some(owner) = self.owner(lid)
            && let Some(first) = self.last_hop(from)
            && self.last_hop(owner).is_some()
        {
            // An adapter would choose a plane that works, so any way to the port will do.
            let last = self.nearest_last_hop(self.all_links(), self[first].node, owner)?;
            return if self[last].number == 0 { Some(last) } else { self.peer(last) };
        }
        self.follow_tables(from, lid, false).map(|entry| self.end_port(entry))
    }

    /// Whether a reply gets from `target`, which a request has reached, back to `source`.
    pub(crate) fn has_way_back(&self, target: PortId, source: PortId, is_smp: bool) -> bool {
        self.lid(source).is_some_and(|lid| {
            self.is_routed_by_default(lid)
                || self
                    .follow_tables(target, lid, is_smp)
                    .is_some_and(|back| self[back].node == self[source].node)
        })
    }

    fn is_routed_by_default(&self, lid: Lid) -> bool {
        let mut fixed = self.fixed_routes.range((lid, NodeId(0))..=(lid, NodeId(u32::MAX)));
        !self.is_programmed && fixed.next().is_none()
    }
}
