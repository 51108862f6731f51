//! The lookup tables, and the duplicates that filling them brings to light.

use foldhash::{HashMap, HashSet};
use ibmad::types::Guid;

use super::store::Slot;
use super::{Fabric, Node, NodeId, Port, PortKey, Problem, ProblemKind};

#[derive(Clone, Default)]
pub(super) struct Index {
    pub(super) nodes: HashMap<Guid, NodeId>,
    pub(super) ports: HashMap<Guid, Slot>,
    pub(super) lids: Vec<Option<Slot>>,
}

pub(super) fn rebuild(fabric: &mut Fabric) {
    let mut index = std::mem::take(&mut fabric.index);
    let mut problems = std::mem::take(&mut fabric.problems);
    index.nodes.clear();
    index.ports.reserve(fabric.order.len());
    problems.extend(index.fill(fabric));
    // Snapshots of 0.1.0 list the planes of a port as duplicates.
    let port = |key: Option<PortKey>| {
        Node::new(fabric, *index.nodes.get(&key?.node())?).port(key?.number())
    };
    problems.retain(|problem| {
        let pair = port(problem.port()).zip(port(problem.other()));
        !pair.is_some_and(|(one, other)| one != other && one.is_plane_with(other))
    });
    problems.sort_by_cached_key(Problem::sort_key);
    problems.dedup();

    let troubled: HashSet<_> = problems.iter().filter_map(Problem::port).collect();
    if !troubled.is_empty() {
        let ports = fabric.ports().filter(|port| troubled.contains(&port.key()));
        for slot in ports.map(Port::slot).collect::<Vec<_>>() {
            fabric.store.ports[slot].has_problem = true;
        }
    }
    let undefined = problems.iter().filter(|problem| problem.kind() == ProblemKind::UndefinedPeer);
    // A node of which only a port is missing has a record.
    let undefined = undefined.filter(|problem| problem.port().is_none());
    for node in undefined.filter_map(|problem| index.nodes.get(&problem.node()?)) {
        fabric.store.nodes[node.0].facts.undefined = true;
    }
    (fabric.index, fabric.problems) = (index, problems);
}

/// Undoes [`rebuild`], but for the table of nodes, which a builder has too.
pub(super) fn reset(fabric: &mut Fabric) {
    let mut duplicates = Index::default().fill(fabric);
    duplicates.sort_by_cached_key(Problem::sort_key);
    fabric.problems.retain(|problem| {
        duplicates.binary_search_by_key(&problem.sort_key(), Problem::sort_key).is_err()
    });
    fabric.index = Index { nodes: std::mem::take(&mut fabric.index.nodes), ..Index::default() };
    fabric.store.ports.0.iter_mut().for_each(|port| port.has_problem = false);
}

impl Index {
    /// Gives the duplicates.
    fn fill(&mut self, fabric: &Fabric) -> Vec<Problem> {
        let mut duplicates = Vec::new();
        for node in fabric.nodes() {
            duplicates.extend(self.add_node(node));
            for port in node.end_ports() {
                duplicates.extend(self.add_guid(port));
                duplicates.extend(self.add_lids(port));
            }
        }
        duplicates
    }

    fn add_node(&mut self, node: Node<'_>) -> Option<Problem> {
        if *self.nodes.entry(node.guid()).or_insert(node.id()) == node.id() {
            return None;
        }
        // The GUID cannot tell the twins apart, so name the port that this one hangs on.
        let problem = Problem::new(ProblemKind::DuplicateNodeGuid(node.guid()));
        let problem = match node.ports().find_map(Port::peer) {
            Some(near) => problem.at_port(near.key()),
            None => problem,
        };
        Some(node.route().into_iter().fold(problem, Problem::with_route))
    }

    fn add_guid(&mut self, port: Port<'_>) -> Option<Problem> {
        let guid = port.guid()?;
        let first = port.sibling(*self.ports.entry(guid).or_insert(port.slot()));
        // Twin nodes have twin ports, and are reported once.
        (first.key() != port.key() && !port.is_plane_with(first)).then(|| {
            Problem::new(ProblemKind::DuplicatePortGuid(guid))
                .at_port(port.key())
                .with_other(first.key())
        })
    }

    fn add_lids(&mut self, port: Port<'_>) -> Option<Problem> {
        let mut clash = None;
        for lid in port.lid()?.range(port.lmc().unwrap_or(0)) {
            let position = usize::from(lid.get());
            if self.lids.len() <= position {
                self.lids.resize(position + 1, None);
            }
            let first = port.sibling(*self.lids[position].get_or_insert(port.slot()));
            if first != port && !port.is_plane_with(first) {
                clash.get_or_insert((lid, first.key()));
            }
        }
        let (lid, first) = clash?;
        Some(Problem::new(ProblemKind::DuplicateLid(lid)).at_port(port.key()).with_other(first))
    }
}
