//! Puts nodes in breadth-first order, and notes the shortest route to each.

use super::store::{Slot, Store};
use super::{Fabric, NodeId};
use crate::types::NodeType;

pub(super) fn arrange(fabric: &mut Fabric) {
    let count = fabric.store.nodes.0.len();
    let seen = fabric.store.nodes.0.iter().map(|node| node.is_removed).collect();
    let mut walk = Walk { order: Vec::with_capacity(count), seen };
    let store = &mut fabric.store;
    if let Some(origin) = fabric.origin {
        walk.spread(store, store.ports[origin].node, Some(origin));
    }
    for node in (0..count).map(Slot::new) {
        walk.spread(store, node, None);
    }
    for (rank, node) in (0..).zip(&walk.order) {
        store.nodes[node.0].rank = rank;
    }
    fabric.order = walk.order;
}

struct Walk {
    order: Vec<NodeId>,
    seen: Vec<bool>,
}

impl Walk {
    /// Visits what `start` leads to. From an origin, it goes only where a directed route can.
    fn spread(&mut self, store: &mut Store, start: Slot, origin: Option<Slot>) {
        let mut next = self.order.len();
        self.visit(start);
        while let Some(&NodeId(node)) = self.order.get(next) {
            next += 1;
            let node = store.nodes[node].clone();
            let forwards = node.node_type == NodeType::SWITCH || origin.is_none();
            for exit in (1..=node.port_count).filter_map(|number| node.port(number)) {
                let Some(peer) = store.ports[exit].peer else { continue };
                let neighbour = store.ports[peer].node;
                if (forwards || origin == Some(exit)) && self.visit(neighbour) {
                    store.nodes[neighbour].parent = origin.and(Some(exit));
                }
            }
        }
    }

    /// Whether `node` is new.
    fn visit(&mut self, node: Slot) -> bool {
        let new = !std::mem::replace(&mut self.seen[node.position()], true);
        if new {
            self.order.push(NodeId(node));
        }
        new
    }
}
