//! The cables, against those of a saved fabric.

use foldhash::{HashMap, HashSet};

use super::moves::Moved;
use super::rates::Shortfall;
use super::{ADAPTER_ADVICE, MISSING_ADVICE};
use crate::diff::sockets::{socket, sockets};
use crate::diff::{FabricChange, diff_cables};
use crate::fabric::{Cable, Island, Islands, LinkKind};
use crate::health::symptom::CablingSymptom;
use crate::health::work::BOARD_ADVICE;
use crate::health::{Check, Exam, Finding, Severity};
use crate::{Fabric, Link, Node, Port};

const UPDATE_ADVICE: &str = "if that is intended, save the expected fabric anew";

/// The nodes and links that only one of the two fabrics has. A cable goes by its first link.
#[derive(Default)]
struct Side<'a> {
    nodes: Vec<Node<'a>>,
    links: Vec<Link<'a>>,
}

impl<'a> Side<'a> {
    /// The links that no node of this side explains.
    fn lone_links(&self) -> impl Iterator<Item = Link<'a>> {
        let nodes: HashSet<_> = self.nodes.iter().copied().collect();
        let is_lone =
            move |link: &Link<'a>| !link.ends().iter().any(|end| nodes.contains(&end.node()));
        self.links.iter().copied().filter(is_lone)
    }
}

/// Finds the ports of the saved fabric in today's, where the work is.
struct Today<'a> {
    fabric: &'a Fabric,
    replacements: HashMap<Node<'a>, Node<'a>>,
}

impl<'a> Today<'a> {
    fn socket(&self, saved: Port<'a>) -> Option<Port<'a>> {
        let port = |port: Port<'a>| {
            let replacement = self.replacements.get(&port.node());
            let by_guid =
                || self.fabric.port_by_guid(port.guid()?).filter(|_| !port.node().is_switch());
            replacement
                .and_then(|new| new.port(port.number()))
                .or_else(|| self.fabric.port(port.key()))
                .or_else(by_guid)
        };
        saved.connector_ports().find_map(port).map(socket)
    }

    /// The sockets of a saved link. One whose node is gone stays as it was saved.
    fn ends(&self, saved: Link<'a>) -> [Port<'a>; 2] {
        saved.switch_first().map(|end| self.socket(end).unwrap_or(socket(end)))
    }
}

impl<'a> Exam<'a> {
    /// Gives the cables that have become slower.
    pub(super) fn check_saved(&mut self, expected: &'a Fabric) -> Vec<Shortfall<'a>> {
        let given = self.given;
        let mut today = Today { fabric: given.fabric, replacements: HashMap::default() };
        let (mut gone, mut come) = (Side::default(), Side::default());
        let (mut moves, mut shortfalls) = (Vec::new(), Vec::new());
        for change in diff_cables(expected, given.fabric, given.name_map()) {
            match change {
                FabricChange::NodeRemoved { node } => gone.nodes.push(node),
                FabricChange::NodeAdded { node } => come.nodes.push(node),
                FabricChange::LinkRemoved { link } => gone.links.push(link),
                FabricChange::LinkAdded { link } => come.links.push(link),
                FabricChange::LinkMoved { old, new } => moves.push((old, new)),
                FabricChange::Width { old, new }
                | FabricChange::Speed { old, new }
                | FabricChange::Planes { old, new } => {
                    shortfalls.extend(Shortfall::since(old, new));
                }
                FabricChange::NodeReplaced { old, new } => {
                    today.replacements.insert(old, new);
                }
                _ => {}
            }
        }
        for &link in gone.links.iter().chain(moves.iter().map(|(old, _)| old)) {
            for end in link.ends() {
                self.unplug(end);
            }
        }
        self.add_replaced(&today);
        self.add_gone(&gone, &today);
        self.add_come(&come);
        let moves =
            Vec::from_iter(moves.iter().map(|&(old, new)| self.moved_link(today.ends(old), new)));
        self.add_moves(
            &moves,
            "move it back or, if that is intended, save the expected fabric anew",
        );
        shortfalls
    }

    /// A box that was replaced whole is one note.
    fn add_replaced(&mut self, today: &Today<'a>) {
        let mut pairs =
            Vec::from_iter(today.replacements.iter().filter(|(_, new)| !new.is_aggregation_node()));
        pairs.sort_by_key(|(_, new)| (new.chassis(), new.guid()));
        pairs.dedup_by_key(|(_, new)| new.chassis());
        for (&old, &new) in pairs {
            let symptom = CablingSymptom::NodeReplaced { old: self.given.device(old) };
            let finding = Finding::new(Check::ReplacedNode, Severity::Info, symptom, UPDATE_ADVICE);
            self.tally.add(finding.at([self.given.device(new)]));
        }
    }

    fn islands(&self, nodes: &[Node<'a>]) -> Vec<Island<Node<'a>, Cable<'a>>> {
        // In one order, wherever the discoveries started.
        let mut nodes = nodes.to_vec();
        nodes.sort_by_key(|node| node.guid());
        Islands::of_nodes(&nodes, |node| Some(self.given.name_map().host(node)?.key())).group()
    }

    fn add_gone(&mut self, gone: &Side<'a>, today: &Today<'a>) {
        let given = self.given;
        let gone_nodes: HashSet<_> = gone.nodes.iter().copied().collect();
        // A cable that has only lost the plane of a dead chip is not among them.
        let lost: HashSet<_> = gone.links.iter().filter_map(|link| link.cable()).collect();
        for island in self.islands(&gone.nodes) {
            let Some(&first) = island.nodes().first() else { continue };
            let is_whole_box = first.chassis().chips().all(|chip| gone_nodes.contains(&chip));
            let (is_switch, switches, adapters, cables) = counts(&island);
            let name = given.device(first).name;
            let mut symptom =
                CablingSymptom::NodeGone { name, is_switch, switches, adapters, cables };
            let advice = if is_switch && !is_whole_box {
                symptom = CablingSymptom::ChipsGone { chips: island.switches().len(), adapters };
                BOARD_ADVICE
            } else if island.nodes().len() == 1 && cables == 1 {
                ADAPTER_ADVICE
            } else if is_switch {
                "check its power, then its uplinks"
            } else {
                "check that the host is on"
            };
            let severity = severity(first, Severity::Critical);
            let mut finding =
                self.place(Finding::new(Check::MissingNode, severity, symptom, advice), &island);
            let cables = Vec::from_iter(
                island.border().iter().chain(island.inner()).filter(|it| lost.contains(it)),
            );
            if let [only] = cables[..] {
                finding = self.reconnect_saved(finding, only.link(), today);
            } else {
                for cable in cables {
                    finding = finding
                        .connecting(today.ends(cable.link()).map(|end| given.cable_end(end)));
                }
            }
            self.tally.add(finding);
        }
        for link in gone.lone_links() {
            let (symptom, severity) = match link.kind() {
                LinkKind::Cable => {
                    (CablingSymptom::CableAbsent { is_planned: false }, Severity::Critical)
                }
                LinkKind::InsideChassis => (CablingSymptom::InnerLinkAbsent {}, Severity::Critical),
                _ => (CablingSymptom::InnerLinkAbsent {}, Severity::Warning),
            };
            let finding = Finding::new(Check::MissingCable, severity, symptom, MISSING_ADVICE)
                .at(link.switch_first().map(|end| given.cable_end(socket(end))));
            self.tally.add(self.reconnect_saved(finding, link, today));
        }
    }

    fn reconnect_saved(&self, finding: Finding, link: Link<'a>, today: &Today<'a>) -> Finding {
        let sockets =
            Vec::from_iter(link.switch_first().into_iter().filter_map(|it| today.socket(it)));
        self.reconnect(finding, today.ends(link).map(|end| self.given.cable_end(end)), &sockets)
    }

    fn add_come(&mut self, come: &Side<'a>) {
        let given = self.given;
        let gained: HashSet<_> = come.links.iter().filter_map(|link| link.cable()).collect();
        for island in self.islands(&come.nodes) {
            let Some(&first) = island.nodes().first() else { continue };
            let (is_switch, switches, adapters, cables) = counts(&island);
            let name = given.device(first).name;
            let symptom =
                CablingSymptom::NodeUnexpected { name, is_switch, switches, adapters, cables };
            let severity = severity(first, Severity::Warning);
            let mut finding = Finding::new(Check::ExtraCable, severity, symptom, UPDATE_ADVICE);
            for &cable in island.border().iter().filter(|cable| gained.contains(cable)) {
                finding = finding.removing(sockets(cable).map(|end| given.cable_end(end)));
            }
            self.tally.add(self.place(finding, &island));
        }
        // A link that appears inside a chassis has been repaired.
        for cable in come.lone_links().filter_map(Link::cable) {
            let symptom = CablingSymptom::CableUnexpected { is_planned: false };
            let finding =
                Finding::new(Check::ExtraCable, Severity::Warning, symptom, UPDATE_ADVICE);
            let ends = sockets(cable).map(|end| given.cable_end(end));
            self.tally.add(finding.at(ends.clone()).removing(ends));
        }
    }

    fn moved_link(&self, [a, b]: [Port<'a>; 2], new: Link<'a>) -> Moved {
        let present = new.switch_first().map(socket);
        let is_aligned = a.key() == present[0].key() || b.key() == present[1].key();
        let [present, wanted] = [present, if is_aligned { [a, b] } else { [b, a] }]
            .map(|ends| ends.map(|end| self.given.cable_end(end)));
        Moved { present, wanted, row: None, obstacles: Vec::new() }
    }

    /// A lone node is at its cable. Any other island is at its first node, and affects the rest
    /// and the ports that led to it.
    fn place(&self, finding: Finding, island: &Island<Node<'a>, Cable<'a>>) -> Finding {
        let (given, first) = (self.given, island.nodes()[0]);
        let finding = if let ([_], &[cable]) = (island.nodes(), island.border()) {
            finding.at(sockets(cable).map(|end| given.cable_end(end)))
        } else {
            let boxes: HashSet<_> = island.nodes().iter().map(|node| node.chassis()).collect();
            let mut affected =
                Vec::from_iter(island.nodes()[1..].iter().map(|&node| given.node(node)));
            let ends = island.border().iter().flat_map(|&cable| sockets(cable));
            let outer_ends = ends.filter(|end| !boxes.contains(&end.node().chassis()));
            affected.extend(outer_ends.map(|end| given.cable_end(end)));
            finding.at([given.node(first)]).affecting(affected)
        };
        finding.about(first.guid()).weighing(island.nodes().len() as u64)
    }
}

/// Whether an island's first node is a switch, how many other switches and adapters it has, and
/// how many cables lead to it.
fn counts(island: &Island<Node<'_>, Cable<'_>>) -> (bool, usize, usize, usize) {
    let is_switch = island.switch_count() > 0;
    let adapters = island.adapters().len() - usize::from(!is_switch);
    (is_switch, island.switch_count().saturating_sub(1), adapters, island.border().len())
}

/// The aggregation node of a switch that is still there is a setting, and no device.
fn severity(first: Node<'_>, of_a_device: Severity) -> Severity {
    if first.is_aggregation_node() { Severity::Info } else { of_a_device }
}
