use std::collections::BTreeSet;

use fastrand::Rng;
use ibmad::wire::smp::PortInfo;

use super::{FabricChange, Side, diff};
use crate::fabric::PortMut;
use crate::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType, PhysState, PortState};
use crate::{Fabric, FabricBuilder, Link, PortKey};

/// A node's position in the plan, and a port number.
type End = (usize, u8);

#[derive(Clone)]
struct PlannedNode {
    guid: u64,
    node_type: NodeType,
    ports: u8,
    lid: u16,
    description: String,
    present: bool,
}

#[derive(Clone, Copy)]
struct Cable {
    ends: [End; 2],
    width: LinkWidth,
    speed: LinkSpeed,
}

/// A fabric that is easy to edit. Ports without a cable are down, unless `states` says otherwise.
#[derive(Clone, Default)]
struct Plan {
    nodes: Vec<PlannedNode>,
    cables: Vec<Cable>,
    states: Vec<(End, PortState)>,
}

impl Plan {
    /// Switches in a tree with extra cables, which may be parallel or loop, and hosts and routers.
    fn random(rng: &mut Rng) -> Self {
        let mut plan = Self::default();
        let switches = rng.usize(2..8);
        plan.add(NodeType::SWITCH, 255);
        for node in 1..switches + rng.usize(2..16) {
            let leaf = [NodeType::CA, NodeType::CA, NodeType::ROUTER][rng.usize(..3)];
            let (node_type, ports) =
                if node < switches { (NodeType::SWITCH, 80) } else { (leaf, 2) };
            plan.add(node_type, ports);
            for _ in 0..rng.usize(1..=2) {
                let switch = rng.usize(..switches.min(node));
                plan.join(plan.free_port(node, rng), plan.free_port(switch, rng));
            }
        }
        for _ in 0..rng.usize(..4) {
            let [a, b] = [(); 2].map(|()| plan.free_port(rng.usize(..switches), rng));
            plan.join(a, b);
        }
        plan
    }

    fn add(&mut self, node_type: NodeType, ports: u8) -> usize {
        let at = self.nodes.len();
        let (guid, lid, description) = (0x100 + at as u64, 2 * at as u16 + 1, format!("node {at}"));
        self.nodes.push(PlannedNode { guid, node_type, ports, lid, description, present: true });
        at
    }

    fn join(&mut self, a: End, b: End) {
        self.cables.push(Cable { ends: [a, b], width: LinkWidth::X4, speed: LinkSpeed::HDR });
    }

    fn free_port(&self, node: usize, rng: &mut Rng) -> End {
        let ends = (1..=self.nodes[node].ports).map(|number| (node, number));
        let free = ends.filter(|end| !self.cables.iter().any(|cable| cable.ends.contains(end)));
        rng.choice(free.collect::<Vec<_>>()).unwrap()
    }

    /// Takes out a node, and gives its cables.
    fn remove(&mut self, node: usize) -> Vec<Cable> {
        self.nodes[node].present = false;
        self.cables.extract_if(.., |cable| cable.ends.iter().any(|end| end.0 == node)).collect()
    }

    fn build(&self) -> Fabric {
        let mut builder = FabricBuilder::new();
        let mut ids = vec![None; self.nodes.len()];
        for (node, id) in self.nodes.iter().zip(&mut ids).filter(|(node, _)| node.present) {
            let added = builder.add_node(Guid::new(node.guid), node.node_type, node.ports).unwrap();
            builder.node_mut(added).description(node.description.as_str());
            for number in 1..=node.ports {
                let lid = Lid::new(node.lid + u16::from(node.ports == 2 && number == 2));
                let port = builder.port_mut(added, number).unwrap().lid(lid);
                port.state(PortState::DOWN).phys_state(PhysState::POLLING);
            }
            *id = Some(added);
        }
        for cable in &self.cables {
            let ends = cable.ends.map(|(node, number)| (ids[node].unwrap(), number));
            builder.link(ends[0], ends[1]).unwrap();
            for (node, number) in ends {
                let port = builder.port_mut(node, number).unwrap().state(PortState::ACTIVE);
                port.phys_state(PhysState::LINK_UP).width(cable.width).speed(cable.speed);
            }
        }
        for &((node, number), state) in &self.states {
            builder
                .port_mut(ids[node].unwrap(), number)
                .unwrap()
                .state(state)
                .phys_state(PhysState::LINK_UP);
        }
        builder.build()
    }

    fn guid(&self, node: usize) -> Guid {
        Guid::new(self.nodes[node].guid)
    }

    fn key(&self, (node, number): End) -> PortKey {
        PortKey::new(self.guid(node), number)
    }

    fn name(&self, ends: [End; 2]) -> String {
        format!("{:?}", BTreeSet::from(ends.map(|end| self.key(end))))
    }
}

fn name(link: Link<'_>) -> String {
    format!("{:?}", BTreeSet::from(link.ends().map(|end| end.key())))
}

fn summary(old: &Plan, new: &Plan) -> Vec<String> {
    let (old, new) = (old.build(), new.build());
    let line = |change| match change {
        FabricChange::NodeAdded { node } => format!("+ {}", node.guid()),
        FabricChange::NodeRemoved { node } => format!("- {}", node.guid()),
        FabricChange::NodeReplaced { old, new } => format!("{} > {}", old.guid(), new.guid()),
        FabricChange::NodeUnknown { node, seen_in } => format!("{seen_in:?}? {}", node.guid()),
        FabricChange::LinkAdded { link } => format!("+ {}", name(link)),
        FabricChange::LinkRemoved { link } => format!("- {}", name(link)),
        FabricChange::LinkMoved { old, new } => format!("{} > {}", name(old), name(new)),
        FabricChange::LinkUnknown { link, seen_in } => format!("{seen_in:?}? {}", name(link)),
        FabricChange::Width { new, .. } => format!("width {}", name(new)),
        FabricChange::Speed { new, .. } => format!("speed {}", name(new)),
        FabricChange::State { new, .. } => format!("state {}", new.key()),
        FabricChange::Lid { new, .. } => format!("lid {}", new.node().guid()),
        FabricChange::Description { new, .. } => format!("description {}", new.guid()),
        FabricChange::Planes { .. } => unreachable!("only diff_cables gives it"),
    };
    sorted(diff(&old, &new).into_iter().map(line).collect())
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

/// Makes an edit of this kind, and gives what its diff must say.
fn edit(plan: &mut Plan, kind: u64, rng: &mut Rng) -> Vec<String> {
    let (node, cable) = (rng.usize(..plan.nodes.len()), rng.usize(..plan.cables.len()));
    let (guid, ends) = (plan.guid(node), plan.cables[cable].ends);
    let (link, free) = (plan.name(ends), plan.free_port(0, rng));
    match kind {
        0 => {
            let host = plan.add(NodeType::CA, 1);
            plan.join((host, 1), free);
            vec![format!("+ {}", plan.guid(host)), format!("+ {}", plan.name([(host, 1), free]))]
        }
        1 => {
            let cables = plan.remove(node);
            let links = cables.iter().map(|cable| format!("- {}", plan.name(cable.ends)));
            links.chain([format!("- {guid}")]).collect()
        }
        2 => {
            plan.nodes[node].guid = 0xabc;
            vec![format!("{guid} > {}", plan.guid(node))]
        }
        3 => {
            let other = plan.free_port(1, rng);
            plan.join(free, other);
            vec![format!("+ {}", plan.name([free, other]))]
        }
        4 => {
            plan.cables.remove(cable);
            vec![format!("- {link}")]
        }
        5 => {
            plan.cables[cable].ends[1] = free;
            vec![format!("{link} > {}", plan.name([ends[0], free]))]
        }
        6 => {
            plan.cables[cable].width = LinkWidth::X2;
            vec![format!("width {link}")]
        }
        7 => {
            plan.cables[cable].speed = LinkSpeed::EDR;
            vec![format!("speed {link}")]
        }
        8 => {
            plan.states.push((ends[0], PortState::INIT));
            vec![format!("state {}", plan.key(ends[0]))]
        }
        9 => {
            plan.nodes[1].lid = [0, 999][rng.usize(..2)];
            vec![format!("lid {}", plan.guid(1))]
        }
        10 => {
            plan.nodes[node].description.push('!');
            vec![format!("description {guid}")]
        }
        _ => {
            // The node falls silent: its neighbours' ports stay up.
            let cables = plan.remove(node);
            let near = cables.iter().flat_map(|cable| cable.ends).filter(|end| end.0 != node);
            plan.states.extend(near.map(|end| (end, PortState::ACTIVE)));
            let links = cables.iter().map(|cable| format!("Old? {}", plan.name(cable.ends)));
            links.chain([format!("Old? {guid}")]).collect()
        }
    }
}

#[test]
fn a_random_edit_gives_exactly_that_edit() {
    for seed in 0..360 {
        let mut rng = Rng::with_seed(seed);
        let old = Plan::random(&mut rng);
        let mut new = old.clone();
        assert_eq!(summary(&old, &new), [""; 0], "seed {seed}");
        let expected = sorted(edit(&mut new, seed % 12, &mut rng));
        assert_eq!(summary(&old, &new), expected, "seed {seed}");
    }
}

/// Switch 0 with switch 1 on port 1, which has hosts 2 and 3 on its ports 2 and 3.
fn chain() -> Plan {
    let mut plan = Plan::default();
    for node_type in [NodeType::SWITCH, NodeType::SWITCH, NodeType::CA, NodeType::CA] {
        plan.add(node_type, 4);
    }
    plan.join((0, 1), (1, 1));
    plan.join((2, 1), (1, 2));
    plan.join((3, 1), (1, 3));
    plan
}

#[test]
fn what_lies_behind_a_silent_switch_is_unknown_in_either_direction() {
    let (whole, mut part) = (chain(), chain());
    (1..4).for_each(|node| drop(part.remove(node)));
    assert!(summary(&whole, &part).iter().all(|line| line.starts_with('-')));

    part.states.push(((0, 1), PortState::ACTIVE));
    for (old, new, side) in [(&whole, &part, Side::Old), (&part, &whole, Side::New)] {
        let lines = summary(old, new);
        assert_eq!(lines.len(), 6);
        assert!(lines.iter().all(|line| line.starts_with(&format!("{side:?}?"))), "{lines:?}");
    }
}

#[test]
fn a_switch_is_replaced_with_its_aggregation_node_while_a_host_is_off() {
    let (old, mut new) = (chain(), chain());
    (new.nodes[1].guid, new.nodes[2].guid) = (0xa, 0xb);
    new.remove(3);
    let mut expected =
        vec![format!("- {}", old.guid(3)), format!("- {}", old.name([(3, 1), (1, 3)]))];
    expected.extend([1, 2].map(|node| format!("{} > {}", old.guid(node), new.guid(node))));
    assert_eq!(summary(&old, &new), sorted(expected));
}

#[test]
fn a_new_node_with_other_cabling_is_no_replacement() {
    let (old, mut new) = (chain(), chain());
    new.nodes[3].guid = 0xa;
    new.join((3, 2), (0, 2));
    let signs: String = summary(&old, &new).iter().map(|line| &line[..1]).collect();
    assert_eq!(signs, "+++--");
}

#[test]
fn hosts_that_swap_ports_each_move() {
    let (old, mut new) = (chain(), chain());
    (new.cables[1].ends[1], new.cables[2].ends[1]) = ((1, 3), (1, 2));
    let moved = |at: usize| [&old, &new].map(|plan| plan.name(plan.cables[at].ends)).join(" > ");
    assert_eq!(summary(&old, &new), [moved(1), moved(2)]);
}

#[test]
fn facts_that_one_side_lacks_are_no_change() {
    let known = chain().build();
    let mut builder = FabricBuilder::new();
    for node in known.nodes() {
        builder.add_node(node.guid(), node.node_type(), node.port_count()).unwrap();
    }
    for link in known.links() {
        let [a, b] =
            link.ends().map(|end| (builder.find(end.node().guid()).unwrap(), end.number()));
        builder.link(a, b).unwrap();
    }
    assert_eq!(diff(&known, &builder.build()), []);
}

#[test]
fn port_info_alone_cannot_tell_qdr_from_fdr10() {
    let pair = |describe: &dyn Fn(PortMut<'_>) -> PortMut<'_>| {
        let mut builder = FabricBuilder::new();
        let [a, b] = [1, 2].map(|guid| builder.add_node(Guid::new(guid), NodeType::CA, 1).unwrap());
        builder.link((a, 1), (b, 1)).unwrap();
        describe(builder.port_mut(a, 1).unwrap());
        builder.build()
    };
    let mut info = PortInfo::default();
    info.set_link_speed_active(4).unwrap();
    let cached = pair(&|port| port.port_info(&info));
    assert_eq!(cached.links().next().unwrap().speed(), Some(LinkSpeed::QDR));
    let fdr10 = pair(&|port| port.speed(LinkSpeed::FDR10));
    assert_eq!(diff(&cached, &fdr10), []);
    let qdr = pair(&|port| port.speed(LinkSpeed::QDR));
    assert!(matches!(diff(&qdr, &fdr10)[..], [FabricChange::Speed { .. }]));
}

#[test]
fn nodes_that_share_a_guid_equal_themselves() {
    let mut plan = chain();
    plan.nodes[3].guid = plan.nodes[2].guid;
    assert_eq!(summary(&plan, &plan), [""; 0]);
}

#[test]
fn a_change_prints_both_ends() {
    let (old, mut new) = (chain(), chain());
    new.cables[0].width = LinkWidth::X1;
    assert_eq!(
        diff(&old.build(), &new.build())[0].to_string(),
        r#"width changed from 4x to 1x: 0x0000000000000100/1 "node 0" <-> 0x0000000000000101/1 "node 1""#
    );
}
