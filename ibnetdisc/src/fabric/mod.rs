//! A subnet's nodes, ports and links, and what is not known about them.
//!
//! The wire shows chips and links: [`Node`], [`Port`] and [`Link`]. People handle boxes and cables:
//! [`Chassis`], [`Cable`] and [`Cage`]. The two differ for a director, which is one box of many
//! chips, and for XDR, where one cable carries a link for each of four planes.
//!
//! Knowledge comes in three tiers. Structure (node GUIDs and types, port numbers, links) is always
//! there. Facts, such as [`Port::lid`] and [`Port::speed`], are `None` where the source did not
//! give them. Raw attributes, such as [`Port::port_info`], are there only if a device sent them.
//!
//! ```
//! use ibnetdisc::FabricBuilder;
//! use ibnetdisc::types::{Guid, Lid, NodeType};
//!
//! let mut builder = FabricBuilder::new();
//! let host = builder.add_node(Guid::new(0x10), NodeType::CA, 1)?;
//! let leaf = builder.add_node(Guid::new(0x20), NodeType::SWITCH, 36)?;
//! builder.node_mut(leaf).description("leaf-1");
//! builder.port_mut(leaf, 0)?.lid(Lid::new(2));
//! builder.link((host, 1), (leaf, 7))?;
//! builder.set_origin(host, 1)?;
//! let fabric = builder.build();
//!
//! let leaf = fabric.port_by_lid(Lid::new(2)).unwrap().node();
//! assert_eq!(leaf.description().unwrap(), "leaf-1");
//! assert_eq!(leaf.route().unwrap().to_string(), "0,1");
//! assert_eq!(leaf.port(7).unwrap().speed(), None);
//! # Ok::<(), ibnetdisc::fabric::BuildError>(())
//! ```

mod assembly;
mod builder;
mod cable;
mod chassis;
mod edit;
mod facts;
mod groups;
mod identifiers;
mod index;
mod island;
mod iter;
mod key;
mod link;
mod node;
mod order;
mod panel;
mod port;
mod problem;
mod replace;
mod store;

use std::fmt;

use ibmad::types::{Guid, Lid, NodeType};
use ibmad::wire::DrPath;

pub use builder::{BuildError, BuildErrorKind, FabricBuilder, NodeId};
pub use cable::Cable;
pub use chassis::Chassis;
pub use edit::{NodeMut, PortMut};
pub(crate) use groups::Groups;
pub use identifiers::{IdentifierFault, IdentifierFaultKind};
pub use island::{Island, Islands};
pub use iter::{Links, Nodes, Ports, Problems};
pub use key::{LinkKey, PortKey};
pub use link::{Link, LinkKind};
pub use node::Node;
pub use panel::Cage;
pub use port::Port;
pub use problem::{Problem, ProblemKind};
pub(crate) use store::make_room;

use assembly::Assembly;
use index::Index;
use store::{Slot, Store};

/// A subnet as it was discovered or saved.
///
/// Nodes come breadth-first from the [origin](Self::origin), by port number, whatever order they
/// were found in. Where an address is used twice, a lookup gives its first user, and
/// [`problems`](Self::problems) names the others.
///
/// ```
/// use ibnetdisc::types::Lid;
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// assert_eq!((fabric.switches().count(), fabric.cas().count()), (6, 27));
/// let port = fabric.port_by_lid(Lid::new(8)).ok_or("no port has LID 8")?;
/// assert_eq!(port.node().description().unwrap(), "gpu-1 mlx5_0");
/// assert_eq!(fabric.port(port.key()), Some(port));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[doc(alias = "ibnd_fabric_t")]
pub struct Fabric {
    store: Store,
    order: Vec<NodeId>,
    index: Index,
    origin: Option<Slot>,
    origin_route: DrPath,
    problems: Vec<Problem>,
    is_from_sa: bool,
    assembly: Assembly,
}

impl Fabric {
    /// The most nodes that a fabric holds. A subnet has 49,151 LIDs.
    pub const MAX_NODES: usize = 250_000;
    /// The most ports that a fabric holds, counting a port 0 for each node.
    pub const MAX_PORTS: usize = 4_000_000;

    /// All nodes.
    #[doc(alias = "ibnd_iter_nodes")]
    pub fn nodes(&self) -> Nodes<'_> {
        Nodes::new(self, None)
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.order.len()
    }

    /// The node with this [index](Node::index).
    pub fn node_at(&self, index: usize) -> Option<Node<'_>> {
        self.order.get(index).map(|&id| Node::new(self, id))
    }

    /// The switch chips.
    #[doc(alias = "ibnd_iter_nodes_type")]
    pub fn switches(&self) -> Nodes<'_> {
        Nodes::new(self, Some(NodeType::SWITCH))
    }

    /// The channel adapters, which include the [aggregation nodes](Node::is_aggregation_node)
    /// inside switches.
    pub fn cas(&self) -> Nodes<'_> {
        Nodes::new(self, Some(NodeType::CA))
    }

    /// The routers.
    pub fn routers(&self) -> Nodes<'_> {
        Nodes::new(self, Some(NodeType::ROUTER))
    }

    /// The [physical ports](Node::ports) of all nodes, linked or not.
    #[doc(alias = "ibnd_iter_ports")]
    pub fn ports(&self) -> Ports<'_> {
        Ports::of_fabric(self)
    }

    /// Each link, once.
    pub fn links(&self) -> Links<'_> {
        Links::new(self)
    }

    /// Each box, once: switches, adapters and routers.
    pub fn chassis(&self) -> impl ExactSizeIterator<Item = Chassis<'_>> + Clone {
        (0..self.assembly.boxes.len() as u32).map(|index| Chassis::new(self, index))
    }

    /// Each cable, once.
    pub fn cables(&self) -> impl Iterator<Item = Cable<'_>> + Clone {
        self.links().filter_map(|link| link.cable().filter(|cable| cable.link() == link))
    }

    /// What is missing from this picture of the subnet, or contradicts itself.
    pub fn problems(&self) -> Problems<'_> {
        Problems::new(self)
    }

    /// The port where discovery started: port 0, if it started on a switch.
    #[doc(alias = "from_node", alias = "from_portnum")]
    pub fn origin(&self) -> Option<Port<'_>> {
        self.origin.map(|slot| Port::new(self, slot))
    }

    /// Whether this is the subnet manager's view, [from the SA](crate::Discovery::from_sa), and not
    /// what the devices say. It is then as old as the manager's last sweep.
    pub fn is_from_sa(&self) -> bool {
        self.is_from_sa
    }

    /// The node with this node GUID.
    #[doc(alias = "ibnd_find_node_guid")]
    pub fn node(&self, guid: Guid) -> Option<Node<'_>> {
        self.index.nodes.get(&guid).map(|&id| Node::new(self, id))
    }

    /// The port with this key.
    pub fn port(&self, key: PortKey) -> Option<Port<'_>> {
        self.node(key.node())?.port(key.number())
    }

    /// The port with this port GUID: port 0, for a switch.
    #[doc(alias = "ibnd_find_port_guid")]
    pub fn port_by_guid(&self, guid: Guid) -> Option<Port<'_>> {
        self.index.ports.get(&guid).map(|&slot| Port::new(self, slot))
    }

    /// The port that answers to this LID, LMC included: port 0, for a switch.
    #[doc(alias = "ibnd_find_port_lid")]
    pub fn port_by_lid(&self, lid: Lid) -> Option<Port<'_>> {
        let slot = (*self.index.lids.get(usize::from(lid.get()))?)?;
        Some(Port::new(self, slot))
    }

    /// The node at the end of a directed route from the local port.
    #[doc(alias = "ibnd_find_node_dr")]
    pub fn node_by_route(&self, route: DrPath) -> Option<Node<'_>> {
        self.port_by_route(route).map(Port::node)
    }

    /// The port by which a directed route from the local port enters its last node.
    #[doc(alias = "ibnd_find_port_dr")]
    pub fn port_by_route(&self, route: DrPath) -> Option<Port<'_>> {
        if route == self.origin_route {
            return self.origin();
        }
        let (root, prefix) = self.root()?;
        let hops = route.ports().strip_prefix(prefix.ports())?;
        hops.iter().enumerate().try_fold(root, |entry, (hop, &number)| {
            let exit = entry.node().port(number)?;
            let leaves_local_port = hop == 0 && prefix.hops() == 0 && exit == root;
            (entry.node().is_switch() || leaves_local_port).then(|| exit.peer())?
        })
    }

    /// A builder that holds this fabric, to add to it or to try a change.
    ///
    /// A fact that a raw attribute gives is changed by setting that attribute.
    pub fn into_builder(self) -> FabricBuilder {
        FabricBuilder::reopen(self)
    }

    /// The port that all routes pass, and the route to it.
    ///
    /// A remote adapter does not forward, so routes branch off one hop before such an origin.
    fn root(&self) -> Option<(Port<'_>, DrPath)> {
        let origin = self.origin()?;
        match self.origin_route.parent() {
            Some(before) if !origin.node().is_switch() => Some((origin.peer()?, before)),
            _ => Some((origin, self.origin_route)),
        }
    }
}

impl fmt::Debug for Fabric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fabric")
            .field("nodes", &self.order.len())
            .field("links", &self.links().count())
            .field("origin", &self.origin())
            .field("problems", &self.problems)
            .finish()
    }
}
