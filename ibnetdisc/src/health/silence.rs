//! Nodes that do not answer, and parts of the fabric that were not seen.

use std::collections::{BTreeMap, HashSet};

use ibmad::ErrorKind;
use ibmad::wire::Attribute;
use ibmad::wire::smp::NodeInfo;

use super::tally::plural;
use super::{Check, Exam, Finding, Place, Severity, cables};
use crate::types::Guid;
use crate::{Fabric, Node, Port, Problem, ProblemKind};

/// So many silent places at once are more likely one fault than a coincidence.
const MANY: usize = 4;

const HUNG_ADVICE: &str =
    "unless the node is booting, it has hung or its driver is not loaded; check it, and its M_Key";

fn is_failed_request(problem: &Problem) -> bool {
    use ProblemKind::{BadStatus, InvalidReply, NoAnswer, NoKey};
    matches!(problem.kind(), NoAnswer | BadStatus(_) | InvalidReply | NoKey)
}

fn failure(kind: ProblemKind) -> &'static str {
    match kind {
        ProblemKind::NoAnswer => "does not answer",
        ProblemKind::NoKey => "was not asked, because its M_Key is not known",
        ProblemKind::BadStatus(_) => "refuses to answer",
        _ => "answers nonsense",
    }
}

/// Whether a linked port next to this one leads to a switch. Such cables come in rows.
fn is_among_trunks(port: Port<'_>) -> bool {
    let peer = |number| port.node().port(number)?.peer();
    let below = (1..port.number()).rev().find_map(peer);
    let above = (port.number()..=port.node().port_count()).find_map(peer);
    below.into_iter().chain(above).any(|peer| peer.node().is_switch())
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
                && fabric.links().count() == 1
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
    cables(fabric).next().is_none().then_some("the fabric has no links")
}

impl<'a> Exam<'a> {
    pub(super) fn check_silence(&mut self) {
        let fabric = self.given.fabric;
        if fabric.nodes().all(|node| node.node_info().is_none()) && self.given.readings.is_none() {
            self.tally.skip(&[Check::NoAnswer], "the fabric does not say who failed to answer");
        }
        self.tally.looked(&[Check::NoAnswer, Check::Incomplete]);
        if let Some(origin) = fabric.origin().filter(|&origin| is_walled_in(origin)) {
            let evidence =
                "the link is up, but the switch on it does not answer, so nothing else was seen";
            let advice = "give the subnet's M_Key, as a switch ignores requests with a wrong one; \
                          if that is right, check the switch";
            let finding = Finding::new(Check::NoAnswer, Severity::Critical, evidence, advice);
            return self.tally.add(finding.at(self.given.ends(origin)));
        }
        let (behind, at): (Vec<&Problem>, _) = fabric
            .problems()
            .filter(|problem| is_failed_request(problem))
            .partition(|problem| problem.attribute() == Some(NodeInfo::ID));
        self.check_dead_ends(&behind);
        let silent = self.check_attributes(&at);
        self.check_performance_agents(&silent);
        self.check_tables(&silent);
        self.check_gaps();
        self.check_managers_view();
    }

    /// A node that never said who it is has only the name that the expected fabric gives it.
    fn check_dead_ends(&mut self, problems: &[&Problem]) {
        let given = self.given;
        let mut named: BTreeMap<Guid, Vec<(Port<'a>, Port<'a>, ProblemKind)>> = BTreeMap::new();
        let mut among_trunks = Vec::new();
        for problem in problems {
            let Some(near) = problem.port().and_then(|key| given.fabric.port(key)) else {
                continue;
            };
            let planned = given.expected.and_then(|plan| plan.port(near.key())?.peer());
            if let Some(far) = planned {
                named.entry(far.node().guid()).or_default().push((near, far, problem.kind()));
                continue;
            }
            if given.is_vacant(near.key()) {
                continue;
            }
            let evidence =
                format!("the link is up, but the node on it {}", failure(problem.kind()));
            let finding = Finding::new(Check::NoAnswer, Severity::Warning, evidence, HUNG_ADVICE)
                .at([given.port(near)]);
            if is_among_trunks(near) { among_trunks.push(finding) } else { self.tally.add(finding) }
        }
        if among_trunks.len() < MANY {
            among_trunks.drain(..).for_each(|finding| self.tally.add(finding));
        }
        self.tally.add_alike("trunks", among_trunks, |all| {
            let ports = plural(all.len(), "port");
            format!("nothing answers on {ports} beside links to switches; it may be one switch")
        });
        for (guid, links) in named {
            let (near, far, kind) = links[0];
            let severity =
                if far.node().is_switch() { Severity::Critical } else { Severity::Warning };
            let up = if links.len() == 1 {
                "the link is".into()
            } else {
                format!("{} links are", links.len())
            };
            let evidence = format!("{up} up, but the expected node {}", failure(kind));
            let finding = Finding::new(Check::NoAnswer, severity, evidence, HUNG_ADVICE);
            let finding = if links.len() == 1 {
                finding.at([given.port(near), given.port(far)])
            } else {
                let near_ports = links.iter().map(|&(near, ..)| given.port(near));
                finding.at([given.node(far.node())]).affecting(near_ports)
            };
            self.tally.add(finding.about(guid));
        }
    }

    /// Gives the nodes that failed.
    fn check_attributes(&mut self, problems: &[&Problem]) -> HashSet<Guid> {
        let mut silent = HashSet::new();
        for group in problems.chunk_by(|a, b| a.node() == b.node()) {
            let Some(node) = group[0].node().and_then(|guid| self.given.fabric.node(guid)) else {
                continue;
            };
            let (name, requests) = (self.given.node(node), plural(group.len(), "request"));
            let evidence =
                format!("{requests} to {name} failed in discovery, such as {}", group[0]);
            let finding = Finding::new(Check::NoAnswer, Severity::Warning, evidence, HUNG_ADVICE);
            self.tally.add(finding.at(self.hanging(node)).about(node.guid()));
            silent.insert(node.guid());
        }
        silent
    }

    fn check_performance_agents(&mut self, silent: &HashSet<Guid>) {
        let (given, fabric) = (self.given, self.given.fabric);
        let Some(readings) = given.readings else { return };
        // Nothing is reached by LID from a port that has none, or without a subnet manager.
        let is_isolated =
            fabric.origin().is_some_and(|port| self.unreachable.contains(&port.key()));
        if is_isolated || self.is_unmanaged {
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
            let (name, ports) = (given.node(port.node()), plural(group.len(), "port"));
            let evidence = format!("the counters of {ports} of {name} cannot be read: {error}");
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
            let finding = Finding::new(Check::NoAnswer, severity, evidence, advice);
            list.push(
                finding
                    .at(self.hanging(port.node()))
                    .about(format!("{}/counters", port.node().guid())),
            );
        }
        if timeouts.len() < MANY {
            timeouts.drain(..).for_each(|finding| self.tally.add(finding));
        }
        for (subject, fault, alike) in
            [("counters", "do not answer", timeouts), ("counters-refused", "refuse", refusals)]
        {
            self.tally.add_alike(subject, alike, |all| {
                format!("{} {fault} when asked for counters", plural(all.len(), "node"))
            });
        }
    }

    fn check_tables(&mut self, silent: &HashSet<Guid>) {
        let given = self.given;
        for switch in given.fabric.switches().filter(|switch| !silent.contains(&switch.guid())) {
            if given.was_table_read(switch) == Some(false) {
                let evidence =
                    "its forwarding table could not be read, so its routes are unchecked";
                let finding =
                    Finding::new(Check::NoAnswer, Severity::Warning, evidence, HUNG_ADVICE);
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
            let evidence = format!("the fabric goes on unseen at {}", plural(edges.len(), "place"));
            let advice = "discover or save the whole fabric to check the rest";
            let finding = Finding::new(Check::Incomplete, Severity::Info, evidence, advice);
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
            let evidence =
                format!("the SA does not show what is on {}", plural(places.len(), "port"));
            let advice = "check by discovery: the nodes have hung, or are in another partition";
            let finding = Finding::new(Check::Incomplete, Severity::Warning, evidence, advice);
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
