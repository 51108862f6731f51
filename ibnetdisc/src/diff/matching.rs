//! Which node of one fabric is which of the other.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::{Fabric, Link, Node, Port};

/// Pairs of an old and a new node. Each lookup works from either fabric.
#[derive(Default)]
pub(super) struct Matching<'a> {
    nodes: HashMap<Node<'a>, Node<'a>>,
    /// The ports that were paired by their own GUIDs, whichever node their nodes pair with.
    ports: HashMap<Port<'a>, Port<'a>>,
    /// The old nodes that were paired by their cabling alone.
    replaced: HashSet<Node<'a>>,
}

impl<'a> Matching<'a> {
    pub(super) fn new(old: &'a Fabric, new: &'a Fabric) -> Self {
        let mut matching = Self::default();
        // Nodes that share a GUID pair up in order.
        let mut by_guid: HashMap<_, VecDeque<_>> = HashMap::new();
        new.nodes().for_each(|node| by_guid.entry(node.guid()).or_default().push_back(node));
        for node in old.nodes() {
            if let Some(same) = by_guid.get_mut(&node.guid()).and_then(VecDeque::pop_front) {
                matching.pair(node, same);
            }
        }
        matching.pair_by_port_guid(old, new);
        matching.pair_by_port_guid(new, old);
        let guesses = matching.guess_replacements(old);
        matching.drop_unless_cabled_alike(guesses);
        matching
    }

    pub(super) fn node(&self, node: Node<'a>) -> Option<Node<'a>> {
        self.nodes.get(&node).copied()
    }

    pub(super) fn port(&self, port: Port<'a>) -> Option<Port<'a>> {
        self.ports.get(&port).copied().or_else(|| self.node(port.node())?.port(port.number()))
    }

    pub(super) fn is_replaced(&self, old: Node<'a>) -> bool {
        self.replaced.contains(&old)
    }

    /// The link between the same two ports in the other fabric.
    pub(super) fn link(&self, link: Link<'a>) -> Option<Link<'a>> {
        let [near, far] = link.ends();
        let (near, far) = (self.port(near)?, self.port(far)?);
        near.link().filter(|_| near.peer() == Some(far))
    }

    fn pair(&mut self, old: Node<'a>, new: Node<'a>) {
        self.nodes.extend([(old, new), (new, old)]);
    }

    /// A port listing has no node GUIDs: each port of an adapter is a node there, named by its
    /// port GUID. So several nodes of one fabric may pair with the same one of the other.
    fn pair_by_port_guid(&mut self, fabric: &'a Fabric, other: &'a Fabric) {
        let unmatched = fabric.nodes().filter(|&node| self.node(node).is_none());
        for port in unmatched.flat_map(Node::end_ports).collect::<Vec<_>>() {
            if let Some(same) = port.guid().and_then(|guid| other.port_by_guid(guid))
                && same.number() == port.number()
            {
                self.ports.extend([(port, same), (same, port)]);
                self.nodes.entry(port.node()).or_insert(same.node());
                self.nodes.entry(same.node()).or_insert(port.node());
            }
        }
    }

    /// Pairs unmatched nodes that hang on the same port of a matched one, and gives the old ones.
    ///
    /// A guess leads to more: a new switch comes with a new aggregation node behind it.
    fn guess_replacements(&mut self, old: &'a Fabric) -> Vec<Node<'a>> {
        let mut queue: VecDeque<_> = old.nodes().filter(|&n| self.node(n).is_some()).collect();
        let mut guesses = Vec::new();
        while let Some(node) = queue.pop_front() {
            for port in node.ports() {
                if let Some(was) = port.peer().filter(|was| self.node(was.node()).is_none())
                    && let Some(is) = self.port(port).and_then(Port::peer)
                    && self.node(is.node()).is_none()
                    && (was.node().node_type(), was.number())
                        == (is.node().node_type(), is.number())
                {
                    self.pair(was.node(), is.node());
                    queue.push_back(was.node());
                    self.replaced.insert(was.node());
                    guesses.push(was.node());
                }
            }
        }
        guesses
    }

    /// Keeps a guess if more than half of the links of each node are the other's too.
    fn drop_unless_cabled_alike(&mut self, mut guesses: Vec<Node<'a>>) {
        let links = |node: Node<'a>| node.ports().filter_map(Port::link);
        while let Some(old) = guesses.pop() {
            let Some(new) = self.node(old).filter(|_| self.is_replaced(old)) else { continue };
            let kept = links(old).filter(|&link| self.link(link).is_some()).count();
            if 2 * kept <= links(old).count().max(links(new).count()) {
                self.replaced.remove(&old);
                self.nodes.remove(&old);
                self.nodes.remove(&new);
                guesses.extend(old.ports().filter_map(Port::peer).map(Port::node));
            }
        }
    }
}
