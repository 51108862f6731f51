//! The nodes of a file that has a line for each port, and no record for a node.

use foldhash::{HashMap, HashSet};
use ibmad::types::{Guid, NodeType};

use super::FormatError;
use crate::fabric::NodeId;
use crate::{FabricBuilder, PortKey, Problem, ProblemKind};

/// What a line shows of a node.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub(super) guid: Guid,
    pub(super) node_type: NodeType,
    /// The node has at least so many ports.
    pub(super) port_count: u8,
    /// Whether the line is the node's own, and not only that of a peer.
    pub(super) defines: bool,
}

/// Nodes in the order of their first mention.
#[derive(Default)]
pub(super) struct Roster {
    nodes: Vec<Mention>,
    positions: HashMap<Guid, usize>,
    ports: usize,
    /// The ports that have a line of their own, and those that are named as a peer.
    listed: HashSet<PortKey>,
    peers: Vec<PortKey>,
}

impl Roster {
    pub(super) fn note(&mut self, mention: Mention) -> Result<(), FormatError> {
        let position = *self.positions.entry(mention.guid).or_insert_with(|| {
            self.nodes.push(Mention { port_count: 0, ..mention });
            self.nodes.len() - 1
        });
        let node = &mut self.nodes[position];
        if node.node_type != mention.node_type {
            return Err(FormatError::invalid(format!("{} has another type elsewhere", node.guid)));
        }
        self.ports += usize::from(mention.port_count.saturating_sub(node.port_count));
        node.port_count = node.port_count.max(mention.port_count);
        node.defines |= mention.defines;
        FormatError::check_size(self.nodes.len(), self.ports)
    }

    /// As [`note`](Self::note), in a file where every port has a line. The mention's port count is
    /// the number of this port.
    pub(super) fn note_port(&mut self, mention: Mention) -> Result<(), FormatError> {
        let port = PortKey::new(mention.guid, mention.port_count);
        if mention.defines {
            self.listed.insert(port);
        } else {
            self.peers.push(port);
        }
        self.note(mention)
    }

    /// A builder with every node, to be found there by its GUID.
    pub(super) fn into_builder(self) -> Result<FabricBuilder, FormatError> {
        if self.nodes.is_empty() {
            return Err(FormatError::no_nodes());
        }
        let mut builder = FabricBuilder::new();
        // A file that ends among the lines of a node has lost more than these.
        for &peer in &self.peers {
            if self.nodes[self.positions[&peer.node()]].defines && !self.listed.contains(&peer) {
                builder.add_problem(Problem::new(ProblemKind::UndefinedPeer).at_port(peer));
            }
        }
        for node in self.nodes {
            if !node.defines {
                builder.add_problem(Problem::new(ProblemKind::UndefinedPeer).at_node(node.guid));
            }
            builder.add_node(node.guid, node.node_type, node.port_count)?;
        }
        Ok(builder)
    }
}

/// The node of a GUID that was noted.
pub(super) fn find(builder: &FabricBuilder, guid: Guid) -> Result<NodeId, FormatError> {
    builder.find(guid).ok_or_else(|| FormatError::invalid(format_args!("node {guid} has no line")))
}

/// Sets a node's description, unless it has one.
pub(super) fn describe(builder: &mut FabricBuilder, node: NodeId, text: &str) {
    if !text.is_empty() && builder.node(node).description().is_none() {
        builder.node_mut(node).description(text);
    }
}
