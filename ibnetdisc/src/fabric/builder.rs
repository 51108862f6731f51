use std::fmt;

use ibmad::types::{Guid, NodeType, PhysState, PortState};
use ibmad::wire::DrPath;
use ibmad::wire::smp::NodeInfo;

use super::assembly::Assembly;
use super::store::{NodeData, NodeFacts, PortData, Slot, Store, make_room};
use super::{Fabric, Index, Node, NodeMut, Port, PortKey, PortMut, Problem, facts, index, order};

/// A node in the [`FabricBuilder`] that returned it. Another builder may panic on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(super) Slot);

impl NodeId {
    /// How many nodes were added before this one.
    pub(crate) fn index(self) -> usize {
        self.0.position()
    }
}

/// Puts a [`Fabric`] together from nodes, links, facts and raw attributes, in any order.
///
/// ```
/// use ibnetdisc::FabricBuilder;
/// use ibnetdisc::types::{Guid, NodeType};
///
/// let mut builder = FabricBuilder::new();
/// let switch = builder.add_node(Guid::new(0x10), NodeType::SWITCH, 36)?;
/// let adapter = builder.add_node(Guid::new(0x20), NodeType::CA, 1)?;
/// builder.link((adapter, 1), (switch, 7))?;
/// assert!(builder.link((switch, 7), (switch, 8)).is_err()); // port 7 is taken
/// assert_eq!(builder.build().links().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct FabricBuilder {
    fabric: Fabric,
}

impl FabricBuilder {
    /// A builder with no nodes.
    pub fn new() -> Self {
        let fabric = Fabric {
            store: Store::default(),
            order: Vec::new(),
            index: Index::default(),
            origin: None,
            origin_route: DrPath::LOCAL,
            problems: Vec::new(),
            is_from_sa: false,
            assembly: Assembly::default(),
        };
        Self { fabric }
    }

    /// A builder with room for so many nodes and physical ports.
    pub(crate) fn with_capacity(nodes: usize, ports: usize) -> Self {
        let mut builder = Self::new();
        builder.fabric.store.nodes.0.reserve_exact(nodes);
        builder.fabric.store.ports.0.reserve_exact(nodes + ports);
        builder
    }

    pub(super) fn reopen(mut fabric: Fabric) -> Self {
        index::reset(&mut fabric);
        fabric.store.nodes.0.iter_mut().for_each(|node| node.parent = None);
        Self { fabric }
    }

    /// Adds a node with ports 1 to `port_count`, and port 0 if it is a switch.
    ///
    /// A GUID that is already in use makes a second node, and a problem in the finished fabric.
    pub fn add_node(
        &mut self,
        guid: Guid,
        node_type: NodeType,
        port_count: u8,
    ) -> Result<NodeId, BuildError> {
        let Store { nodes, ports, .. } = &mut self.fabric.store;
        if nodes.0.len() >= Fabric::MAX_NODES
            || ports.0.len() + usize::from(port_count) >= Fabric::MAX_PORTS
        {
            return Err(BuildError::new(BuildErrorKind::TooLarge, guid, port_count));
        }
        let (port0, facts) = (Slot::new(ports.0.len()), NodeFacts::default());
        let node = NodeData {
            guid,
            node_type,
            port_count,
            port0,
            facts,
            rank: 0,
            parent: None,
            is_removed: false,
        };
        let node = nodes.push(node);
        make_room(&mut ports.0, usize::from(port_count) + 1);
        ports.0.extend((0..=port_count).map(|number| PortData::unknown(node, number)));
        self.fabric.index.nodes.entry(guid).or_insert(NodeId(node));
        Ok(NodeId(node))
    }

    /// Adds the node that sent `info`, with the GUID of the port that it answered on.
    pub fn add_node_info(&mut self, info: &NodeInfo) -> Result<NodeId, BuildError> {
        let id = self.add_node(info.node_guid(), info.node_type(), info.num_ports())?;
        let Store { nodes, node_infos, .. } = &mut self.fabric.store;
        node_infos.put(&mut nodes[id.0].facts.node_info, *info);
        let number = if info.node_type() == NodeType::SWITCH { 0 } else { info.local_port_num() };
        if let Ok(port) = self.port_mut(id, number) {
            port.guid(info.port_guid());
        }
        Ok(id)
    }

    /// The first node that was added with this GUID.
    pub fn find(&self, guid: Guid) -> Option<NodeId> {
        self.fabric.index.nodes.get(&guid).copied()
    }

    /// Sets what is known of a node.
    pub fn node_mut(&mut self, node: NodeId) -> NodeMut<'_> {
        NodeMut::new(&mut self.fabric.store, node.0)
    }

    /// Sets what is known of a port.
    pub fn port_mut(&mut self, node: NodeId, number: u8) -> Result<PortMut<'_>, BuildError> {
        let slot = self.slot(node, number)?;
        Ok(PortMut::new(&mut self.fabric.store, slot))
    }

    /// Joins two ports, each given as a node and a port number.
    ///
    /// A link may be given again, from either end. A port may be its own peer, as with a loopback
    /// plug. On an error nothing changes.
    pub fn link(&mut self, a: (NodeId, u8), b: (NodeId, u8)) -> Result<(), BuildError> {
        let (near, far) = (self.slot(a.0, a.1)?, self.slot(b.0, b.1)?);
        for ((node, number), slot, peer) in [(a, near, far), (b, far, near)] {
            if number == 0 {
                return Err(self.error(BuildErrorKind::NoSuchPort, node, number));
            }
            if self.fabric.store.ports[slot].peer.is_some_and(|known| known != peer) {
                return Err(self.error(BuildErrorKind::AlreadyLinked, node, number));
            }
        }
        self.fabric.store.ports[near].peer = Some(far);
        self.fabric.store.ports[far].peer = Some(near);
        Ok(())
    }

    /// Removes the link of a port, if it has one, and leaves both its ends down.
    pub fn unlink(&mut self, node: NodeId, number: u8) -> Result<(), BuildError> {
        let near = self.slot(node, number)?;
        let Store { ports, port_infos, .. } = &mut self.fabric.store;
        let Some(far) = ports[near].peer else { return Ok(()) };
        for end in [near, far] {
            let port = &mut ports[end];
            (port.peer, port.state) = (None, Some(PortState::DOWN));
            port.phys_state = Some(PhysState::POLLING);
            if let Some(info) = port.port_info {
                // Both values fit their fields.
                let _ = port_infos[info].set_port_state(PortState::DOWN);
                let _ = port_infos[info].set_port_physical_state(PhysState::POLLING);
            }
        }
        Ok(())
    }

    /// Takes a node out, as if it were switched off: its neighbours' ports go down, and its own
    /// problems go with it. The ids of the other nodes stay valid.
    pub fn remove_node(&mut self, node: NodeId) {
        let guid = self.node(node).guid();
        for number in 1..=self.node(node).port_count() {
            // It has each of these ports.
            let _ = self.unlink(node, number);
        }
        let fabric = &mut self.fabric;
        fabric.origin.take_if(|origin| fabric.store.ports[*origin].node == node.0);
        if fabric.index.nodes.get(&guid) == Some(&node) {
            fabric.index.nodes.remove(&guid);
            fabric.problems.retain(|problem| problem.node() != Some(guid));
        }
        fabric.store.nodes[node.0].is_removed = true;
    }

    /// Names the port where discovery started. On a switch that is port 0, whatever `number` is.
    ///
    /// Without an origin, no node has a route, and the order starts at the first node added.
    pub fn set_origin(&mut self, node: NodeId, number: u8) -> Result<(), BuildError> {
        let number = if self.node(node).is_switch() { 0 } else { number };
        self.fabric.origin = Some(self.slot(node, number)?);
        Ok(())
    }

    /// Gives the route from the local port to an origin that is elsewhere.
    pub fn set_origin_route(&mut self, route: DrPath) {
        self.fabric.origin_route = route;
    }

    pub(crate) fn set_from_sa(&mut self, is_from_sa: bool) {
        self.fabric.is_from_sa = is_from_sa;
    }

    /// Records something that is missing or wrong.
    pub fn add_problem(&mut self, problem: Problem) {
        self.fabric.problems.push(problem);
    }

    /// Works out facts from raw attributes, then the order, the routes, the duplicates and the boxes.
    pub fn build(self) -> Fabric {
        let mut fabric = self.fabric;
        fabric.store.shrink_to_fit();
        facts::derive(&mut fabric);
        order::arrange(&mut fabric);
        index::rebuild(&mut fabric);
        fabric.assembly = Assembly::of(&fabric);
        fabric
    }

    /// Reads back structure and raw attributes. Derived facts, routes and boxes are not there yet.
    pub(crate) fn node(&self, node: NodeId) -> Node<'_> {
        Node::new(&self.fabric, node)
    }

    /// As [`Self::node`], for a port.
    pub(crate) fn port(&self, node: NodeId, number: u8) -> Option<Port<'_>> {
        self.node(node).port(number)
    }

    fn slot(&self, node: NodeId, number: u8) -> Result<Slot, BuildError> {
        let slot = self.port(node, number).map(Port::slot);
        slot.ok_or_else(|| self.error(BuildErrorKind::NoSuchPort, node, number))
    }

    fn error(&self, kind: BuildErrorKind, node: NodeId, number: u8) -> BuildError {
        BuildError::new(kind, self.node(node).guid(), number)
    }
}

impl Default for FabricBuilder {
    fn default() -> Self {
        Self::new()
    }
}

/// Something that cannot be part of a fabric.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildError {
    kind: BuildErrorKind,
    port: PortKey,
}

/// The cause of a [`BuildError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuildErrorKind {
    /// The node has no such port, or it is a switch's port 0, which takes no cable.
    NoSuchPort,
    /// The port has another peer.
    AlreadyLinked,
    /// The fabric would pass [`Fabric::MAX_NODES`] or [`Fabric::MAX_PORTS`].
    TooLarge,
}

impl BuildError {
    fn new(kind: BuildErrorKind, node: Guid, number: u8) -> Self {
        Self { kind, port: PortKey::new(node, number) }
    }

    /// The cause.
    pub fn kind(&self) -> BuildErrorKind {
        self.kind
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (node, number) = (self.port.node(), self.port.number());
        match self.kind {
            BuildErrorKind::NoSuchPort => write!(f, "node {node} has no physical port {number}"),
            BuildErrorKind::AlreadyLinked => {
                write!(f, "port {number} of node {node} is already linked to another port")
            }
            BuildErrorKind::TooLarge => write!(
                f,
                "the fabric is over the limit of {} nodes or {} ports",
                Fabric::MAX_NODES,
                Fabric::MAX_PORTS
            ),
        }
    }
}

impl std::error::Error for BuildError {}
