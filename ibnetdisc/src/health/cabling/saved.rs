//! The cables, against those of a saved fabric.

use std::collections::{HashMap, HashSet};

use super::moves::Moved;
use super::{ADAPTER_ADVICE, MISSING_ADVICE};
use crate::diff::moves::is_inner;
use crate::diff::{Change, diff};
use crate::health::links::{Mode, SLOW_ADVICE};
use crate::health::tally::plural;
use crate::health::{Check, Exam, Finding, Place, Severity};
use crate::names::host_name;
use crate::{Fabric, Link, Node, Port};

const UPDATE_ADVICE: &str = "if that is intended, save the expected fabric anew";

/// Nodes that came or went together: a switch and what hangs on it, or the adapters of a host.
struct Island<'a> {
    /// First, the one that explains the rest.
    nodes: Vec<Node<'a>>,
    /// The ports outside that lead here.
    shore: Vec<Port<'a>>,
}

fn islands<'a>(nodes: &[Node<'a>]) -> Vec<Island<'a>> {
    let all: HashSet<Node<'a>> = nodes.iter().copied().collect();
    let peers = |node: Node<'a>| node.ports().filter_map(Port::peer);
    let shore = |node: Node<'a>| peers(node).filter(|peer| !all.contains(&peer.node()));
    let mut unplaced = all.clone();
    let mut groups: Vec<Vec<Node<'a>>> = Vec::new();
    for &switch in nodes.iter().filter(|node| node.is_switch()) {
        let mut group: Vec<_> = unplaced.take(&switch).into_iter().collect();
        let mut next = 0;
        while let Some(&node) = group.get(next) {
            let neighbours = peers(node).map(Port::node).filter(|_| node.is_switch());
            group.extend(neighbours.filter(|neighbour| unplaced.remove(neighbour)));
            next += 1;
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    let mut hosts: HashMap<String, usize> = HashMap::new();
    for &node in nodes.iter().filter(|node| unplaced.contains(node)) {
        let fresh = groups.len();
        let index = host_name(node).map_or(fresh, |host| *hosts.entry(host).or_insert(fresh));
        groups.resize_with(fresh.max(index + 1), Vec::new);
        groups[index].push(node);
    }
    let island = |mut nodes: Vec<Node<'a>>| {
        nodes.sort_by_cached_key(|&node| {
            (!node.is_switch(), usize::MAX - shore(node).count(), node.guid())
        });
        Island { shore: nodes.iter().flat_map(|&node| shore(node)).collect(), nodes }
    };
    groups.into_iter().map(island).collect()
}

impl<'a> Island<'a> {
    fn cables(&self) -> impl Iterator<Item = Link<'a>> {
        let mut seen = HashSet::new();
        let links = self.nodes.iter().flat_map(|node| node.ports()).filter_map(Port::link);
        links.filter(move |&link| !is_inner(link) && seen.insert(link))
    }

    /// What came or went besides the first node.
    fn company(&self) -> String {
        let rest = self.nodes[1..].iter().filter(|node| !node.is_aggregation_node());
        let (switches, adapters): (Vec<&Node<'_>>, _) = rest.partition(|node| node.is_switch());
        let other = if self.nodes[0].is_switch() { "adapter" } else { "other adapter" };
        let parts = [
            (switches.len(), "other switch"),
            (adapters.len(), other),
            (self.shore.len(), "cable"),
        ];
        let parts = parts.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = parts.map(|&(count, noun)| plural(count, noun)).collect();
        if parts.is_empty() { String::new() } else { format!(", with {}", parts.join(" and ")) }
    }
}

impl<'a> Exam<'a> {
    pub(super) fn check_saved(&mut self, expected: &'a Fabric) {
        let (given, fabric) = (self.given, self.given.fabric);
        let mut replacements = HashMap::new();
        let (mut gone, mut come, mut moves) = (Vec::new(), Vec::new(), Vec::new());
        let (mut lost, mut gained, mut slower) = (Vec::new(), Vec::new(), Vec::new());
        for change in diff(expected, fabric) {
            match change {
                Change::NodeRemoved { node } => gone.push(node),
                Change::NodeAdded { node } => come.push(node),
                Change::LinkRemoved { link } => lost.push(link),
                Change::LinkAdded { link } => gained.push(link),
                Change::LinkMoved { old, new } => moves.push((old, new)),
                Change::Width { old, new } | Change::Speed { old, new } => slower.push((old, new)),
                Change::NodeReplaced { old, new } if !new.is_aggregation_node() => {
                    replacements.insert(old, new);
                    let evidence =
                        format!("it has the cables of {}, {}", given.node(old), old.guid());
                    let finding =
                        Finding::new(Check::ReplacedNode, Severity::Info, evidence, UPDATE_ADVICE);
                    self.tally.add(finding.at([given.node(new)]));
                }
                _ => {}
            }
        }
        let vacated = lost.iter().chain(moves.iter().map(|(old, _)| old));
        self.unplugged.extend(vacated.flat_map(|link| link.ends()).map(Port::key));
        // The work is on the nodes of today.
        let today = |port: Port<'a>| {
            let replacement =
                replacements.get(&port.node()).and_then(|new| new.port(port.number()));
            let by_guid = || fabric.port_by_guid(port.guid()?).filter(|_| !port.node().is_switch());
            replacement.or_else(|| fabric.port(port.key())).or_else(by_guid).unwrap_or(port)
        };
        self.check_missing(&gone, &lost, today);
        self.check_extra(&come, &gained);
        let moves = Vec::from_iter(
            moves.iter().map(|&(old, new)| self.moved_link(old.ends().map(today), new)),
        );
        self.add_moves(
            &moves,
            "move it back or, if that is intended, save the expected fabric anew",
        );
        slower.dedup();
        for (old, new) in slower {
            if let Some((was, is)) = Mode::active(old).zip(Mode::active(new))
                && let Some(shortfall) = is.shortfall(was)
            {
                let evidence = format!("runs at {is}; {was} is expected");
                let finding = Finding::new(
                    Check::SlowerThanExpected,
                    Severity::Warning,
                    evidence,
                    SLOW_ADVICE,
                );
                self.tally
                    .add_to_cable(finding.at(given.link(new)).weighing(shortfall).reseating());
            }
        }
    }

    fn check_missing(
        &mut self,
        gone: &[Node<'a>],
        lost: &[Link<'a>],
        today: impl Fn(Port<'a>) -> Port<'a>,
    ) {
        let given = self.given;
        let connect = |finding: Finding, link: Link<'a>| {
            finding.connecting(switch_first(link).map(|end| given.port(today(end))))
        };
        for island in islands(gone) {
            let name = self.given.node(island.nodes[0]);
            let (evidence, advice) = match island.shore[..] {
                [near] if island.nodes.len() == 1 => {
                    (format!("{name} is gone{}", self.state_now(near.key())), ADAPTER_ADVICE)
                }
                _ if island.nodes[0].is_switch() => (
                    format!("the switch is gone{}", island.company()),
                    "check its power, then its uplinks",
                ),
                _ => (
                    format!("the adapter is gone{}", island.company()),
                    "check that the host is on",
                ),
            };
            // The aggregation node of a switch that is still there is a setting, not a device.
            let is_setting = island.nodes[0].is_aggregation_node();
            let severity = if is_setting { Severity::Info } else { Severity::Critical };
            let finding = Finding::new(Check::MissingNode, severity, evidence, advice);
            self.add_island(island.cables().fold(finding, connect), &island);
        }
        let gone: HashSet<_> = gone.iter().collect();
        for &link in
            lost.iter().filter(|link| !link.ends().iter().any(|end| gone.contains(&end.node())))
        {
            let state = link
                .ends()
                .map(|end| self.state_now(end.key()))
                .into_iter()
                .max_by_key(String::len);
            let evidence = format!("the cable is gone{}", state.unwrap_or_default());
            let finding =
                Finding::new(Check::MissingCable, Severity::Critical, evidence, MISSING_ADVICE);
            self.tally.add(connect(finding.at(given.link(link)), link));
        }
    }

    fn check_extra(&mut self, come: &[Node<'a>], gained: &[Link<'a>]) {
        for island in islands(come) {
            let name = self.given.node(island.nodes[0]);
            let evidence = format!("{name} is not expected{}", island.company());
            let is_setting = island.nodes[0].is_aggregation_node();
            let severity = if is_setting { Severity::Info } else { Severity::Warning };
            let finding = Finding::new(Check::ExtraCable, severity, evidence, UPDATE_ADVICE);
            let shore =
                island.shore.iter().filter_map(|near| near.link()).filter(|&it| !is_inner(it));
            let finding =
                shore.fold(finding, |finding, link| finding.removing(self.given.link(link)));
            self.add_island(finding, &island);
        }
        let come: HashSet<_> = come.iter().collect();
        for &link in
            gained.iter().filter(|link| !link.ends().iter().any(|end| come.contains(&end.node())))
        {
            let evidence = "the cable is not expected";
            let finding =
                Finding::new(Check::ExtraCable, Severity::Warning, evidence, UPDATE_ADVICE);
            let ends = self.given.link(link);
            self.tally.add(finding.at(ends.clone()).removing(ends));
        }
    }

    fn moved_link(&self, [a, b]: [Port<'a>; 2], new: Link<'a>) -> Moved {
        let present = switch_first(new);
        let is_aligned = a.key() == present[0].key() || b.key() == present[1].key();
        let [present, wanted] = [present, if is_aligned { [a, b] } else { [b, a] }]
            .map(|ends| ends.map(|end| self.given.port(end)));
        Moved { present, wanted, row: None, obstacles: Vec::new() }
    }

    fn add_island(&mut self, finding: Finding, island: &Island<'a>) {
        let (given, first) = (self.given, island.nodes[0]);
        let finding = match island.shore[..] {
            [near] if island.nodes.len() == 1 => finding.at(given.ends(near)),
            _ => {
                let rest = island.nodes[1..].iter().filter(|node| !node.is_aggregation_node());
                let rest: Vec<Place> = rest.map(|&node| given.node(node)).collect();
                let shore = island.shore.iter().map(|&port| given.port(port));
                finding.at([given.node(first)]).affecting(rest.into_iter().chain(shore))
            }
        };
        self.tally.add(finding.about(first.guid()).weighing(island.nodes.len() as u64));
    }
}

fn switch_first(link: Link<'_>) -> [Port<'_>; 2] {
    let mut ends = link.ends();
    ends.sort_by_key(|end| !end.node().is_switch());
    ends
}
