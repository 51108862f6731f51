//! Two fabrics side by side.

use foldhash::{HashMap, HashMapExt};

use super::{FabricChange, descriptions_differ, diff, differ};
use crate::{Fabric, Link, Node, Port};

/// What a [`Comparison`] may look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aspect {
    /// What each port is linked to, and at which rate.
    Peer,
    /// The states of ports.
    State,
    /// LIDs.
    Lid,
    /// Node descriptions.
    Description,
}

impl Aspect {
    /// `None` for a node that comes or goes.
    fn of(change: &FabricChange<'_>) -> Option<Self> {
        match change {
            FabricChange::NodeAdded { .. }
            | FabricChange::NodeRemoved { .. }
            | FabricChange::NodeReplaced { .. }
            | FabricChange::NodeUnknown { .. } => None,
            FabricChange::State { .. } => Some(Self::State),
            FabricChange::Lid { .. } => Some(Self::Lid),
            FabricChange::Description { .. } => Some(Self::Description),
            _ => Some(Self::Peer),
        }
    }
}

/// Two fabrics side by side, node by node and port by port, as `--diff` of the tools lists them.
///
/// ```
/// use ibnetdisc::diff::{Aspect, Comparison};
/// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
/// # let simulator = Simulator::demo();
/// # let mut client = Client::new(simulator.attach_origin()?);
///
/// let monday = client.run(Discovery::new())?;
/// simulator.perform("power-off gpu-2")?;
/// let friday = client.run(Discovery::new())?;
/// let comparison = Comparison::new(&monday, &friday, &[Aspect::Peer]);
/// assert_eq!(comparison.nodes().filter(|[_, now]| now.is_none()).count(), 4);
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Debug)]
pub struct Comparison<'a> {
    /// The earlier fabric.
    pub old: &'a Fabric,
    /// The later one.
    pub new: &'a Fabric,
    aspects: Vec<Aspect>,
    changes: Vec<FabricChange<'a>>,
    /// The nodes that only one fabric has, and whether the other did not see that far.
    lone_nodes: HashMap<Node<'a>, bool>,
    /// The same for the ends of links.
    lone_ends: HashMap<Port<'a>, bool>,
}

impl<'a> Comparison<'a> {
    /// Compares these aspects of two fabrics.
    pub fn new(old: &'a Fabric, new: &'a Fabric, aspects: &[Aspect]) -> Self {
        let changes = diff(old, new);
        let (mut lone_nodes, mut lone_ends) = (HashMap::new(), HashMap::new());
        for &change in &changes {
            let (nodes, links) = match change {
                FabricChange::NodeAdded { node }
                | FabricChange::NodeRemoved { node }
                | FabricChange::NodeUnknown { node, .. } => (vec![node], vec![]),
                FabricChange::NodeReplaced { old, new } => (
                    vec![old, new],
                    old.ports().chain(new.ports()).filter_map(Port::link).collect(),
                ),
                FabricChange::LinkAdded { link }
                | FabricChange::LinkRemoved { link }
                | FabricChange::LinkUnknown { link, .. } => (vec![], vec![link]),
                FabricChange::LinkMoved { old, new } => (vec![], vec![old, new]),
                _ => continue,
            };
            let unknown = change.is_unknown();
            lone_nodes.extend(nodes.into_iter().map(|node| (node, unknown)));
            lone_ends.extend(links.into_iter().flat_map(Link::ends).map(|end| (end, unknown)));
        }
        Self { old, new, aspects: aspects.to_vec(), changes, lone_nodes, lone_ends }
    }

    /// Whether this aspect is compared.
    pub fn checks(&self, aspect: Aspect) -> bool {
        self.aspects.contains(&aspect)
    }

    /// Each node of either fabric, as it was and as it is. A replaced one comes and goes.
    pub fn nodes(&self) -> impl Iterator<Item = [Option<Node<'a>>; 2]> {
        let is_lone = |node: &Node<'a>| self.lone_nodes.contains_key(node);
        let now = move |old: Node<'a>| {
            let by_port = || old.end_ports().find_map(|port| self.new.port_by_guid(port.guid()?));
            let new = self.new.node(old.guid()).or_else(|| by_port().map(Port::node));
            new.filter(|_| !is_lone(&old))
        };
        // A node that shares its GUID would be compared with its twin.
        let first = self.old.nodes().filter(|node| node.owns_guid());
        let added = self.new.nodes().filter(is_lone).map(|new| [None, Some(new)]);
        first.map(move |old| [Some(old), now(old)]).chain(added)
    }

    /// The two port counts, if they differ. Only a node's own record, which also has its vendor,
    /// gives the count; other sources show just the highest port in use.
    pub fn resized(old: Node<'_>, new: Node<'_>) -> Option<(u8, u8)> {
        let count = |node: Node<'_>| node.vendor_id().map(|_| node.port_count());
        count(old).zip(count(new)).filter(|(was, is)| was != is)
    }

    /// Whether the other fabric did not see as far as this node.
    pub fn is_node_unknown(&self, node: Node<'a>) -> bool {
        self.lone_nodes.get(&node) == Some(&true)
    }

    /// Whether the other fabric did not see as far as this port's link.
    pub fn is_link_unknown(&self, port: Port<'a>) -> bool {
        self.lone_ends.get(&port) == Some(&true)
    }

    /// The [changes](diff) in the compared aspects, and those of whole nodes.
    pub fn changes(&self) -> impl Iterator<Item = FabricChange<'a>> {
        let is_compared =
            |change: &FabricChange<'a>| Aspect::of(change).is_none_or(|it| self.checks(it));
        self.changes.iter().copied().filter(is_compared)
    }

    /// Whether a node's own line differs in a checked fact.
    pub fn nodes_differ(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let lid = |node: Node<'a>| node.port(0)?.reported_lid();
        self.checks(Aspect::Lid) && differ(lid(old), lid(new)) || self.descriptions_differ(old, new)
    }

    /// Whether a port's LID is checked and differs.
    pub fn lids_differ(&self, old: Port<'a>, new: Port<'a>) -> bool {
        self.checks(Aspect::Lid) && differ(old.reported_lid(), new.reported_lid())
    }

    /// Whether a port's state, its peer or a fact of its peer is checked and differs.
    pub fn ports_differ(&self, old: Port<'a>, new: Port<'a>) -> bool {
        let peers_differ = [old, new].iter().any(|port| self.lone_ends.contains_key(port))
            || old.peer().zip(new.peer()).is_some_and(|(old, new)| {
                differ(old.guid(), new.guid())
                    || self.lids_differ(old, new)
                    || self.descriptions_differ(old.node(), new.node())
            });
        self.checks(Aspect::Peer) && (peers_differ || differ(old.guid(), new.guid()))
            || self.checks(Aspect::State) && differ(old.state(), new.state())
    }

    fn descriptions_differ(&self, old: Node<'a>, new: Node<'a>) -> bool {
        self.checks(Aspect::Description) && descriptions_differ(old, new)
    }
}
