//! Nodes that do not answer, and parts of the fabric that were not seen.

use std::collections::{BTreeMap, HashSet};

use ibmad::ErrorKind;
use ibmad::wire::Attribute;
use ibmad::wire::smp::NodeInfo;

use super::symptom::{Failure, SilenceSymptom, Symptom};
use super::{Check, Exam, Finding, Place, Severity, data_links};
use crate::structure::usual::{commonest, counts};
use crate::structure::{Structure, Switch};
use crate::types::Guid;
use crate::{Fabric, Node, Port, Problem, ProblemKind};

/// So many silent places at once are more likely one fault than a coincidence.
const MANY: usize = 4;

const HUNG_ADVICE: &str =
    "unless the node is booting, it has hung or its driver is not loaded; check it, and its M_Key";

fn is_failed_request(problem: &Problem) -> bool {
    Failure::of(problem.kind()).is_some()
}

fn advice_on(failure: Failure) -> &'static str {
    match failure {
        Failure::NoKey => "give key files that have this node, as the subnet manager keeps them",
        _ => HUNG_ADVICE,
    }
}

/// What the nearest cables on either side of a port lead to, as such cables come in rows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    Hosts,
    Trunks,
    /// Hosts on one side and trunks on the other.
    Mixed,
}

fn row_of(port: Port<'_>) -> Row {
    let cable = |number| port.node().port(number)?.cable();
    let before = (1..port.number()).rev().find_map(cable);
    let after = (port.number()..=port.node().port_count()).find_map(cable);
    let beside = || before.into_iter().chain(after);
    match (beside().any(|it| it.is_trunk()), beside().any(|it| !it.is_trunk())) {
        (_, false) => Row::Trunks,
        (true, true) => Row::Mixed,
        (false, true) => Row::Hosts,
    }
}

/// Whether discovery ended at the local adapter's own neighbour, because that did not answer.
fn is_walled_in(origin: Port<'_>) -> bool {
    let fabric = origin.node().fabric();
    let mut failures = fabric.problems().filter(|problem| is_failed_request(problem));
    match origin.peer() {
        _ if origin.node().is_switch() => false,
        None => failures.any(|problem| problem.port() == Some(origin.key())),
        Some(peer) => {
            let switch = peer.node();
            let is_read = |port: Port<'_>| port == peer || port.state().is_some();
            switch.is_switch()
                && fabric.links().nth(1).is_none()
                && !switch.ports().all(is_read)
                && failures.any(|problem| problem.node() == Some(switch.guid()))
        }
    }
}

/// Why there is nothing to judge, if that is so.
pub(super) fn blindness(fabric: &Fabric) -> Option<&'static str> {
    if fabric.origin().is_some_and(is_walled_in) {
        return Some("the switch on the local port does not answer; the M_Key may be wrong");
    }
    data_links(fabric).next().is_none().then_some("the fabric has no links")
}

/// Why a fabric from a file cannot be called healthy, if the file lost a part of it.
pub(super) fn cut_short(fabric: &Fabric) -> Option<&'static str> {
    let is_cut = fabric.problems().any(|problem| problem.kind() == ProblemKind::UndefinedPeer);
    is_cut.then_some("the file is cut short: it links to nodes or ports that it does not have")
}

impl<'a> Exam<'a> {
    pub(super) fn check_silence(&mut self) {
        let structure = self.structure;
        let fabric = self.given.fabric;
        if fabric.nodes().all(|node| node.node_info().is_none()) && self.given.readings.is_none() {
            self.tally.skip(&[Check::NoAnswer], "the fabric does not say who failed to answer");
        }
        self.tally.looked(&[Check::NoAnswer, Check::Incomplete]);
        if let Some(origin) = fabric.origin().filter(|&origin| is_walled_in(origin)) {
            let advice = "give the subnet's M_Key, as a switch ignores requests with a wrong one; \
                          if that is right, check the switch";
            let finding = Finding::new(
                Check::NoAnswer,
                Severity::Critical,
                SilenceSymptom::WalledIn {},
                advice,
            );
            return self.tally.add(finding.at(self.given.ends(origin)));
        }
        let (behind, at): (Vec<&Problem>, _) = fabric
            .problems()
            .filter(|problem| is_failed_request(problem))
            .partition(|problem| problem.attribute() == Some(NodeInfo::ID));
        self.check_dead_ends(structure, &behind);
        let silent = self.check_attributes(&at);
        self.check_performance_agents(&silent);
        self.check_tables(&silent);
        self.check_gaps();
        self.check_managers_view();
    }

    /// A node that never said who it is has only the name that the expected fabric gives it.
    fn check_dead_ends(&mut self, structure: &Structure<'a>, problems: &[&Problem]) {
        let given = self.given;
        let mut named: BTreeMap<Guid, Vec<(Port<'a>, Port<'a>, Failure)>> = BTreeMap::new();
        let (mut among_trunks, mut singles, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for problem in problems {
            let near = problem.port().and_then(|key| given.fabric.port(key));
            let Some((near, failure)) = near.zip(Failure::of(problem.kind())) else { continue };
            // The planes of one cable are one place.
            if !seen.insert(near.connector()) {
                continue;
            }
            if let Some(far) = given.expected.and_then(|plan| plan.port(near.key())?.peer()) {
                let expected = far.node().chassis();
                let node = if expected.has_planes() { expected.first_node() } else { far.node() };
                named.entry(node.guid()).or_default().push((near, far, failure));
            } else if given.is_vacant(near.key()) {
                continue;
            } else if row_of(near) == Row::Hosts {
                singles.push((near, failure));
            } else {
                among_trunks.push((near, failure));
            }
        }
        // Beside the uplinks, a few silent ports may as well be the adapters of one host.
        let is_sure = among_trunks.iter().any(|&(near, _)| row_of(near) == Row::Trunks);
        if among_trunks.len() >= if is_sure { 2 } else { MANY } {
            self.tally.add(self.of_silent_switch(structure, &among_trunks));
        } else {
            singles.append(&mut among_trunks);
        }
        for (near, failure) in singles {
            let symptom = SilenceSymptom::DeadEnd { failure };
            let finding =
                Finding::new(Check::NoAnswer, Severity::Warning, symptom, advice_on(failure));
            self.tally.add(finding.at([given.port(near)]));
        }
        for (guid, links) in named {
            self.tally.add(self.of_expected_node(&links).about(guid));
        }
    }

    fn of_silent_switch(&self, structure: &Structure<'a>, ends: &[(Port<'a>, Failure)]) -> Finding {
        let mut ports = Vec::from_iter(ends.iter().map(|&(near, _)| self.given.port(near)));
        ports.sort();
        let switch =
            |near: Port<'_>| structure.switch(structure.fabric().node(near.node().guid())?);
        let beside = Vec::from_iter(ends.iter().filter_map(|&(near, _)| switch(near)));
        let tiers = counts(beside.iter().filter_map(|switch| switch.tier()));
        // Above the leaves, between two tiers, or else below the one tier that it is linked to.
        let tier = match Vec::from_iter(tiers.into_keys())[..] {
            [] => None,
            [1] => Some(2),
            [only] => Some(only - 1),
            [lowest, ..] => Some(lowest + 1),
        };
        let pod = commonest(beside.iter().copied().filter_map(Switch::pod)).map(|(pod, _)| pod);
        let (rail_group, rail) = only_gap(structure).filter(|_| tier == Some(1)).unzip();
        let hosts = structure.hosts().iter();
        let hosts = hosts.filter(|host| rail_group.is_some() && host.rail_group() == rail_group);
        let symptom =
            SilenceSymptom::SilentSwitch { tier, pod, rail_group, rail, ports: ports.clone() };
        let each = ends.iter().map(|&(near, failure)| {
            Symptom::at(self.given.port(near), SilenceSymptom::DeadEnd { failure })
        });
        Finding::new(Check::NoAnswer, Severity::Warning, symptom, advice_on(ends[0].1))
            .with_details(each)
            .affecting(ports.iter().cloned().chain(hosts.map(super::structure::host_place)))
            .blaming(ports)
            .about("trunks")
            .weighing(ends.len() as u64)
    }

    /// Each link is its near port, the port that is expected at its other end, and the failure.
    fn of_expected_node(&self, links: &[(Port<'a>, Port<'a>, Failure)]) -> Finding {
        let (given, (near, far, failure)) = (self.given, links[0]);
        let severity = if far.node().is_switch() { Severity::Critical } else { Severity::Warning };
        let symptom = SilenceSymptom::ExpectedSilent { links: links.len(), failure };
        let finding = Finding::new(Check::NoAnswer, severity, symptom, advice_on(failure));
        if links.len() == 1 {
            finding.at([given.port(near), given.port(far)])
        } else {
            let near_ports = links.iter().map(|&(near, ..)| given.port(near));
            finding.at([given.node(far.node())]).affecting(near_ports)
        }
    }

    /// Gives the nodes that failed.
    fn check_attributes(&mut self, problems: &[&Problem]) -> HashSet<Guid> {
        let mut silent = HashSet::new();
        for group in problems.chunk_by(|a, b| a.node() == b.node()) {
            let Some(node) = group[0].node().and_then(|guid| self.given.fabric.node(guid)) else {
                continue;
            };
            let symptom = SilenceSymptom::FailedRequests {
                node: self.given.node(node).name,
                requests: group.len(),
                first: group[0].to_string(),
            };
            let advice = Failure::of(group[0].kind()).map_or(HUNG_ADVICE, advice_on);
            let finding = Finding::new(Check::NoAnswer, Severity::Warning, symptom, advice);
            self.tally.add(finding.at(self.hanging(node)).about(node.guid()));
            silent.insert(node.guid());
        }
        silent
    }

    fn check_performance_agents(&mut self, silent: &HashSet<Guid>) {
        let (given, fabric) = (self.given, self.given.fabric);
        let Some(readings) = given.readings else { return };
        // Nothing is reached by LID from a port that is down or has none, or without a manager.
        let is_isolated = |port: Port<'_>| port.is_down() || self.unreachable.contains(&port.key());
        if fabric.origin().is_some_and(is_isolated) || self.is_unmanaged {
            return;
        }
        let is_explained = |port: Port<'_>| {
            port.node().is_aggregation_node()
                || silent.contains(&port.node().guid())
                || self.unreachable.contains(&port.end_port().key())
        };
        let failures = readings.failures_in(fabric).filter(|&(port, _)| !is_explained(port));
        let failures: Vec<_> = failures.collect();
        let (mut timeouts, mut refusals) = (Vec::new(), Vec::new());
        for group in failures.chunk_by(|a, b| a.0.node() == b.0.node()) {
            let (port, error) = group[0];
            let symptom = SilenceSymptom::CountersUnread {
                node: given.node(port.node()).name,
                ports: group.len(),
                error: error.to_string(),
            };
            let (list, severity, advice) = match error.kind() {
                ErrorKind::Status | ErrorKind::Unsupported => {
                    (&mut refusals, Severity::Info, "none, if the device has no such counters")
                }
                _ => (
                    &mut timeouts,
                    Severity::Warning,
                    "check the node, the routes to it and its partitions",
                ),
            };
            let finding = Finding::new(Check::NoAnswer, severity, symptom, advice);
            list.push(
                finding
                    .at(self.hanging(port.node()))
                    .about(format!("{}/counters", port.node().guid())),
            );
        }
        if timeouts.len() < MANY {
            timeouts.drain(..).for_each(|finding| self.tally.add(finding));
        }
        for (subject, refused, alike) in
            [("counters", false, timeouts), ("counters-refused", true, refusals)]
        {
            let summary =
                |all: &[Finding]| SilenceSymptom::ManyCountersUnread { nodes: all.len(), refused };
            self.tally.add_alike(subject, alike, summary);
        }
    }

    fn check_tables(&mut self, silent: &HashSet<Guid>) {
        let given = self.given;
        for switch in given.fabric.switches().filter(|switch| !silent.contains(&switch.guid())) {
            if given.was_table_read(switch) == Some(false) {
                let symptom = SilenceSymptom::TableUnread {};
                let finding =
                    Finding::new(Check::NoAnswer, Severity::Warning, symptom, HUNG_ADVICE);
                let subject = format!("{}/routes", switch.guid());
                self.tally.add(finding.at([given.node(switch)]).about(subject));
            }
        }
    }

    fn check_gaps(&mut self) {
        let (given, fabric) = (self.given, self.given.fabric);
        let place = |problem: &Problem| match problem.kind() {
            ProblemKind::UndefinedPeer => Some(given.node(fabric.node(problem.node()?)?)),
            ProblemKind::HopLimit | ProblemKind::SizeLimit => {
                Some(given.port(fabric.port(problem.port()?)?))
            }
            _ => None,
        };
        let edges: Vec<Place> = fabric.problems().filter_map(place).collect();
        if !edges.is_empty() {
            let symptom = SilenceSymptom::Unseen { places: edges.len() };
            let advice = "discover or save the whole fabric to check the rest";
            let finding = Finding::new(Check::Incomplete, Severity::Info, symptom, advice);
            self.tally.add(finding.affecting(edges));
        }
    }

    fn check_managers_view(&mut self) {
        let (given, fabric) = (self.given, self.given.fabric);
        if !fabric.is_from_sa() {
            return;
        }
        let unseen = [Check::DuplicateGuid, Check::DuplicateLid];
        self.tally.skip(&unseen, "the fabric is the subnet manager's view, from its last sweep");
        let unlisted = fabric.problems().filter(|problem| problem.kind() == ProblemKind::Unlisted);
        let ports = unlisted.filter_map(|problem| fabric.port(problem.port()?));
        let places: Vec<Place> = ports.map(|port| given.port(port)).collect();
        if !places.is_empty() {
            let symptom = SilenceSymptom::Unlisted { ports: places.len() };
            let advice = "check by discovery: the nodes have hung, or are in another partition";
            let finding = Finding::new(Check::Incomplete, Severity::Warning, symptom, advice);
            self.tally.add(finding.affecting(places));
        }
    }

    /// A switch, or the link that another node hangs on.
    fn hanging(&self, node: Node<'_>) -> Vec<Place> {
        match node.ports().find_map(Port::link).filter(|_| !node.is_switch()) {
            Some(link) => self.given.link(link).into(),
            None => vec![self.given.node(node)],
        }
    }
}

/// The rail group that lacks a leaf, and on which rail, if there is just one such place.
fn only_gap(structure: &Structure<'_>) -> Option<(usize, usize)> {
    let leaves = structure.switches().iter().filter_map(|it| it.rail_group().zip(it.rail()));
    let taken = counts(leaves);
    let groups = counts(taken.keys().map(|&(group, _)| group));
    let rails = counts(taken.keys().map(|&(_, rail)| rail));
    let places = groups.keys().flat_map(|&group| rails.keys().map(move |&rail| (group, rail)));
    let mut gaps = places.filter(|place| !taken.contains_key(place));
    gaps.next().filter(|_| gaps.next().is_none())
}
