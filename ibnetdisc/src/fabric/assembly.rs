//! Works out which nodes are in one [`Chassis`](super::Chassis).
//!
//! Every node is in exactly one box. Boxes are in the order in which the fabric first shows a node
//! of theirs, and the nodes of a box lie together in `members`: its chips by GUID, then its
//! aggregation nodes.

use foldhash::{HashMap, HashSet};
use ibmad::types::Guid;

use super::{Fabric, Groups, Node, NodeId, Port};
use crate::names::SwitchName;

const QUANTUM_3: u16 = 0xd2f4;
/// A Quantum-3 chip has this many ports for cables. Those above join it to the rest of its box.
pub(super) const XDR_PORTS: u8 = 144;
/// The most chips of an XDR switch.
const MAX_PLANES: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Assembly {
    pub(super) boxes: Vec<BoxData>,
    pub(super) members: Vec<NodeId>,
    /// The box of each node, by the node's index.
    pub(super) homes: Vec<u32>,
}

#[derive(Clone)]
pub(super) struct BoxData {
    pub(super) guid: Guid,
    /// Where its nodes begin in `members`.
    pub(super) start: u32,
    pub(super) chips: u32,
    pub(super) nodes: u32,
    pub(super) has_planes: bool,
}

/// Whether this is a chip of the kind that XDR switches have for each plane.
pub(super) fn is_xdr_chip(node: Node<'_>) -> bool {
    let is_so_large = node.port_count() >= XDR_PORTS;
    let device = node.device_id().filter(|&id| id != 0);
    node.is_switch() && device.map_or(is_so_large, |id| id == QUANTUM_3)
}

impl Assembly {
    pub(super) fn of(fabric: &Fabric) -> Self {
        let mut groups = Groups::new(fabric.node_count());
        join_by_image(fabric, &mut groups);
        join_by_name(fabric, &mut groups);
        let mut is_aggregation = vec![false; fabric.node_count()];
        for node in fabric.cas().filter(|node| node.is_aggregation_node()) {
            if let Some(switch) = neighbours(node).find(|peer| peer.is_switch()) {
                groups.join(node, switch);
                is_aggregation[node.index()] = true;
            }
        }

        let leaders = Vec::from_iter(fabric.nodes().map(|node| groups.leader(node)));
        let mut nodes = Vec::from_iter(fabric.nodes());
        nodes
            .sort_by_key(|node| (leaders[node.index()], is_aggregation[node.index()], node.guid()));

        let members = nodes.iter().map(|node| node.id()).collect();
        let mut assembly = Self { boxes: Vec::new(), members, homes: vec![0; nodes.len()] };
        let mut start = 0;
        for members in nodes.chunk_by(|a, b| leaders[a.index()] == leaders[b.index()]) {
            let chips = &members[..members.partition_point(|node| !is_aggregation[node.index()])];
            for node in members {
                assembly.homes[node.index()] = assembly.boxes.len() as u32;
            }
            let image = chips.iter().find_map(|chip| chip.system_image_guid());
            assembly.boxes.push(BoxData {
                guid: image.filter(|_| chips.len() > 1).unwrap_or(chips[0].guid()),
                start,
                chips: chips.len() as u32,
                nodes: members.len() as u32,
                has_planes: chips.len() > 1 && are_planes(chips),
            });
            start += members.len() as u32;
        }
        assembly.rename_namesakes(fabric);
        assembly.boxes.shrink_to_fit();
        assembly
    }

    /// A system image GUID that several boxes report names none of them.
    fn rename_namesakes(&mut self, fabric: &Fabric) {
        let mut users: HashMap<Guid, usize> = HashMap::default();
        for data in self.boxes.iter().filter(|data| data.chips > 1) {
            *users.entry(data.guid).or_default() += 1;
        }
        for data in self.boxes.iter_mut().filter(|data| data.chips > 1) {
            if users[&data.guid] > 1 {
                data.guid = Node::new(fabric, self.members[data.start as usize]).guid();
            }
        }
    }
}

fn neighbours(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.ports().filter_map(Port::peer).map(Port::node)
}

/// Whether these are XDR chips with no path for data between them.
fn are_planes(chips: &[Node<'_>]) -> bool {
    let leads_to_sibling = |port: Port<'_>| {
        let peer = port.peer().map(Port::node).filter(|&peer| peer != port.node());
        port.number() <= XDR_PORTS && peer.is_some_and(|peer| chips.contains(&peer))
    };
    chips.len() <= MAX_PLANES
        && chips.iter().all(|&chip| is_xdr_chip(chip) && !chip.ports().any(leads_to_sibling))
}

fn description(node: Node<'_>) -> &str {
    node.description().and_then(|text| str::from_utf8(text.as_bytes()).ok()).unwrap_or_default()
}

/// Joins the switch chips that share a system image GUID, where they could be one box.
fn join_by_image(fabric: &Fabric, groups: &mut Groups) {
    // Chips whose names give different systems are different boxes, whatever they report.
    let claim = |chip| {
        let system = SwitchName::parse(description(chip)).map(|name| name.system);
        Some((Node::system_image_guid(chip)?, system))
    };
    let mut claims: HashMap<_, Vec<Node<'_>>> = HashMap::default();
    for chip in fabric.switches() {
        if let Some(claim) = claim(chip) {
            claims.entry(claim).or_default().push(chip);
        }
    }
    let switch_count = fabric.switches().count();
    for (shared, chips) in claims.iter().filter(|(_, chips)| chips.len() > 1) {
        let is_named_alike = shared.1.is_some() && have_own_labels(chips);
        if is_named_alike || are_planes(chips) {
            for &chip in chips {
                groups.join(chips[0], chip);
            }
        } else if chips.len() < switch_count {
            // A director without such names shows by the links on its boards. If all switches
            // report one GUID, that is far more often a default than a director alone.
            for &chip in chips {
                for peer in neighbours(chip).filter(|peer| peer.is_switch()) {
                    if claim(peer) == Some(*shared) {
                        groups.join(chip, peer);
                    }
                }
            }
        }
    }
}

/// Joins the chips whose descriptions name one system. Some files give no system image GUIDs.
fn join_by_name(fabric: &Fabric, groups: &mut Groups) {
    let mut systems: HashMap<_, Vec<Node<'_>>> = HashMap::default();
    for chip in fabric.switches() {
        if let Some(name) = SwitchName::parse(description(chip)) {
            systems.entry((name.system, name.model)).or_default().push(chip);
        }
    }
    for chips in systems.values().filter(|chips| chips.len() > 1 && have_own_labels(chips)) {
        for &chip in chips {
            groups.join(chips[0], chip);
        }
    }
}

/// Whether no two are called the same chip, such as `L05/U1`. Two boxes with one name would be.
fn have_own_labels(chips: &[Node<'_>]) -> bool {
    let mut labels = HashSet::default();
    let mut names = chips.iter().filter_map(|&chip| SwitchName::parse(description(chip)));
    names.all(|name| !name.chip.is_empty() && labels.insert(name.chip))
}
