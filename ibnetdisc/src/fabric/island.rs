//! The few causes of many nodes and cables that went, or came, together.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use ibmad::types::Guid;

use super::{Cable, Node, Port};

/// Sorts the nodes and cables that vanished at one time into [`Island`]s, one for each cause. It
/// serves as well for those that appeared.
///
/// Switches that were linked to each other or in one box are one island, with the adapters that
/// hung on them. The other adapters form one for each host. A cable between two nodes that are
/// still there is an island by itself.
///
/// The caller chooses what names a node, `N`, and a cable, `C`, so no fabric is needed: remembered
/// GUIDs and port keys will do, or the rows of a plan.
///
/// ```
/// use ibnetdisc::fabric::Islands;
///
/// let mut gone = Islands::new();
/// gone.add_switch("leaf", None);
/// gone.add_adapter("gpu1 mlx5_0", Some("gpu1"));
/// gone.add_cable(1, ["leaf", "gpu1 mlx5_0"]);
/// gone.add_cable(2, ["leaf", "spine"]);
///
/// let islands = gone.group();
/// assert_eq!(islands.len(), 1);
/// assert_eq!(islands[0].nodes(), ["leaf", "gpu1 mlx5_0"]);
/// assert_eq!((islands[0].inner(), islands[0].border()), (&[1][..], &[2][..]));
/// ```
#[derive(Clone, Debug)]
pub struct Islands<N, C> {
    members: Vec<(N, Member)>,
    positions: HashMap<N, usize>,
    cables: Vec<(C, [N; 2])>,
}

#[derive(Clone, Debug)]
enum Member {
    Switch { chassis: Option<Guid> },
    Adapter { host: Option<String> },
}

/// What went or came for one cause: a switch with all that hung on it, the adapters of a host, or
/// one cable. [`Islands`] finds them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Island<N, C> {
    nodes: Vec<N>,
    switches: usize,
    boxes: usize,
    border: Vec<C>,
    inner: Vec<C>,
}

impl<N: Copy + Eq + Hash, C> Islands<N, C> {
    /// With nothing in it yet.
    pub fn new() -> Self {
        Self { members: Vec::new(), positions: HashMap::default(), cables: Vec::new() }
    }

    /// Adds a switch chip, with the GUID of its [chassis](super::Chassis::guid) if that is known.
    pub fn add_switch(&mut self, node: N, chassis: impl Into<Option<Guid>>) {
        self.add(node, Member::Switch { chassis: chassis.into() });
    }

    /// Adds a node that is no switch, with the name of its host if that is known.
    pub fn add_adapter(&mut self, node: N, host: Option<&str>) {
        self.add(node, Member::Adapter { host: host.map(str::to_owned) });
    }

    /// Adds a cable, once. An end that is not added as a node is one that is still there.
    pub fn add_cable(&mut self, cable: C, ends: [N; 2]) {
        self.cables.push((cable, ends));
    }

    fn add(&mut self, node: N, member: Member) {
        if !self.positions.contains_key(&node) {
            self.positions.insert(node, self.members.len());
            self.members.push((node, member));
        }
    }

    /// The islands: those of switches, then of hosts, then single cables, each in the order in
    /// which they were added. Every node and every cable is in exactly one.
    pub fn group(self) -> Vec<Island<N, C>> {
        let mut neighbours = vec![Vec::new(); self.members.len()];
        let mut border_cables = vec![0_usize; self.members.len()];
        for (_, ends) in &self.cables {
            match ends.map(|end| self.positions.get(&end).copied()) {
                [Some(a), Some(b)] => {
                    neighbours[a].push(b);
                    neighbours[b].push(a);
                }
                [Some(inside), None] | [None, Some(inside)] => border_cables[inside] += 1,
                [None, None] => {}
            }
        }
        let mut groups = self.group_members(neighbours);

        let mut homes = vec![0; self.members.len()];
        let mut islands = Vec::new();
        for group in &mut groups {
            // The switch with the most cables to the rest of the fabric explains the others.
            group.sort_by_key(|&at| (!self.is_switch(at), Reverse(border_cables[at]), at));
            for &at in group.iter() {
                homes[at] = islands.len();
            }
            islands.push(self.island(group));
        }
        for (cable, ends) in self.cables {
            match ends.map(|end| self.positions.get(&end).map(|&at| homes[at])) {
                [Some(home), Some(_)] => islands[home].inner.push(cable),
                [Some(home), None] | [None, Some(home)] => islands[home].border.push(cable),
                [None, None] => islands.push(Island {
                    nodes: Vec::new(),
                    switches: 0,
                    boxes: 0,
                    border: vec![cable],
                    inner: Vec::new(),
                }),
            }
        }
        islands
    }

    /// The positions of the members of each island.
    fn group_members(&self, mut neighbours: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
        // The chips of a box are neighbours too, although no cable joins them.
        let mut first_chips = HashMap::default();
        for (at, (_, member)) in self.members.iter().enumerate() {
            if let Member::Switch { chassis: Some(chassis) } = member {
                let first = *first_chips.entry(*chassis).or_insert(at);
                neighbours[first].push(at);
                neighbours[at].push(first);
            }
        }

        let mut groups = Vec::new();
        let mut is_placed = vec![false; self.members.len()];
        for start in (0..self.members.len()).filter(|&at| self.is_switch(at)) {
            let (mut group, mut open) = (Vec::new(), vec![start]);
            while let Some(at) = open.pop() {
                if !is_placed[at] {
                    is_placed[at] = true;
                    group.push(at);
                    // An adapter forwards nothing, so it does not join the switches that it is on.
                    if self.is_switch(at) {
                        open.extend(&neighbours[at]);
                    }
                }
            }
            if !group.is_empty() {
                groups.push(group);
            }
        }

        let mut hosts = HashMap::default();
        for (at, (_, member)) in self.members.iter().enumerate().filter(|&(at, _)| !is_placed[at]) {
            let home = match member {
                Member::Adapter { host: Some(host) } => *hosts.entry(host).or_insert(groups.len()),
                _ => groups.len(),
            };
            if home == groups.len() {
                groups.push(Vec::new());
            }
            groups[home].push(at);
        }
        groups
    }

    fn island(&self, group: &[usize]) -> Island<N, C> {
        let (mut switches, mut boxes, mut seen) = (0, 0, HashSet::default());
        for &at in group {
            if let Member::Switch { chassis } = self.members[at].1 {
                switches += 1;
                boxes += usize::from(chassis.is_none_or(|chassis| seen.insert(chassis)));
            }
        }
        let nodes = group.iter().map(|&at| self.members[at].0).collect();
        Island { nodes, switches, boxes, border: Vec::new(), inner: Vec::new() }
    }

    fn is_switch(&self, at: usize) -> bool {
        matches!(self.members[at].1, Member::Switch { .. })
    }
}

impl<'a> Islands<Node<'a>, Cable<'a>> {
    /// These nodes of one fabric, with all their cables. An aggregation node is left out if its
    /// switch is among them.
    pub fn of_nodes(nodes: &[Node<'a>], host: impl Fn(Node<'a>) -> Option<String>) -> Self {
        let mut islands = Self::new();
        for &chip in nodes.iter().filter(|node| node.is_switch()) {
            islands.add_switch(chip, chip.chassis().guid());
        }
        let mut seen = HashSet::default();
        for &node in nodes {
            let mut peers = node.ports().filter_map(Port::peer);
            let is_in_switch = node.is_aggregation_node()
                && peers.any(|peer| islands.positions.contains_key(&peer.node()));
            if !node.is_switch() && !is_in_switch {
                islands.add_adapter(node, host(node).as_deref());
            }
            for port in node.ports() {
                // Of a cable with planes, this very link tells which chips it joined.
                if let Some((cable, peer)) = port.cable().zip(port.peer())
                    && seen.insert(cable)
                {
                    islands.add_cable(cable, [node, peer.node()]);
                }
            }
        }
        islands
    }
}

impl<N: Copy + Eq + Hash, C> Default for Islands<N, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<N, C> Island<N, C> {
    /// Its switch chips and then its adapters. The first is the one that explains the rest. A
    /// single cable has none.
    pub fn nodes(&self) -> &[N] {
        &self.nodes
    }

    /// Its switch chips.
    pub fn switches(&self) -> &[N] {
        &self.nodes[..self.switches]
    }

    /// How many boxes those chips are.
    pub fn switch_count(&self) -> usize {
        self.boxes
    }

    /// Its other nodes.
    pub fn adapters(&self) -> &[N] {
        &self.nodes[self.switches..]
    }

    /// The cables that joined it to the rest of the fabric.
    pub fn border(&self) -> &[C] {
        &self.border
    }

    /// The cables whose other end went with it.
    pub fn inner(&self) -> &[C] {
        &self.inner
    }
}
