//! GUIDs, LIDs and descriptions that are used twice.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::symptom::IdentitySymptom;
use super::{Check, Exam, Finding, Severity};
use crate::job::Job;
use crate::types::{Guid, Lid};
use crate::{Fabric, Node, Port, PortKey, ProblemKind};

impl<'a> Exam<'a> {
    pub(super) fn check_identities(&mut self) {
        let twins = self.check_guids();
        self.check_lid_clashes(&twins);
        self.check_descriptions(&twins);
    }

    /// The other user of a job's address may be outside the job.
    fn all_seen(&self) -> &'a Fabric {
        self.given.job.map_or(self.given.fabric, Job::seen)
    }

    /// Gives the node GUIDs that several nodes have.
    fn check_guids(&mut self) -> HashSet<Guid> {
        let (given, fabric) = (self.given, self.all_seen());
        self.tally.looked(&[Check::DuplicateGuid]);
        let mut nodes: BTreeMap<Guid, Vec<Node<'_>>> = BTreeMap::new();
        let mut ports: BTreeMap<Guid, BTreeSet<PortKey>> = BTreeMap::new();
        for problem in fabric.problems() {
            match problem.kind() {
                ProblemKind::DuplicateNodeGuid(guid) => drop(nodes.insert(guid, Vec::new())),
                ProblemKind::DuplicatePortGuid(guid) => {
                    ports
                        .entry(guid)
                        .or_default()
                        .extend(problem.port().into_iter().chain(problem.other()));
                }
                _ => {}
            }
        }
        nodes.retain(|&guid, _| given.covers(guid));
        ports.retain(|_, keys| keys.iter().any(|key| given.covers(key.node())));
        for node in fabric.nodes() {
            nodes.entry(node.guid()).and_modify(|twins| twins.push(node));
        }
        let advice = "give one of them its own GUID; until then the subnet manager confuses them";
        for (guid, twins) in &nodes {
            // The GUID cannot tell them apart, so name the ports that they hang on.
            let near = twins.iter().filter_map(|twin| twin.ports().find_map(Port::peer));
            let names: Vec<_> = twins.iter().map(|&twin| given.node(twin).name).collect();
            let symptom = IdentitySymptom::NodeGuid { guid: *guid, names };
            let finding = Finding::new(Check::DuplicateGuid, Severity::Critical, symptom, advice);
            self.tally.add(finding.about(guid).affecting(near.map(|port| given.port(port))));
            self.unreachable.extend(twins.iter().flat_map(|twin| twin.end_ports()).map(Port::key));
        }
        for (guid, keys) in ports {
            let symptom = IdentitySymptom::PortGuid { guid, ports: keys.len() };
            let places = keys.iter().filter_map(|&key| fabric.port(key)).map(|p| given.port(p));
            let finding = Finding::new(Check::DuplicateGuid, Severity::Critical, symptom, advice);
            self.tally.add(finding.about(guid).affecting(places));
            self.unreachable.extend(keys);
        }
        nodes.into_keys().collect()
    }

    fn check_lid_clashes(&mut self, twins: &HashSet<Guid>) {
        let (given, fabric) = (self.given, self.all_seen());
        // By the first user, so that a range of LIDs is one finding.
        let mut clashes: BTreeMap<PortKey, (Lid, Vec<PortKey>)> = BTreeMap::new();
        for problem in fabric.problems() {
            if let ProblemKind::DuplicateLid(lid) = problem.kind()
                && let Some((port, first)) = problem.port().zip(problem.other())
                && !(port == first && twins.contains(&port.node()))
            {
                let clash = clashes.entry(first).or_insert((lid, vec![first]));
                clash.0 = clash.0.min(lid);
                clash.1.push(port);
            }
        }
        clashes.retain(|_, (_, keys)| keys.iter().any(|key| given.covers(key.node())));
        for (lid, keys) in clashes.into_values() {
            let ports: Vec<_> = keys.iter().filter_map(|&key| fabric.port(key)).collect();
            let is_by_lmc = ports.iter().any(|port| port.lmc().is_some_and(|lmc| lmc > 0));
            let symptom = IdentitySymptom::Lid { lid, ports: ports.len(), is_by_lmc };
            let advice = "have the subnet manager assign LIDs anew, and look for a second one";
            let finding = Finding::new(Check::DuplicateLid, Severity::Critical, symptom, advice);
            self.tally.add(finding.about(lid).affecting(ports.iter().map(|&p| given.port(p))));
            self.unreachable.extend(keys);
        }
    }

    fn check_descriptions(&mut self, twins: &HashSet<Guid>) {
        let (given, fabric) = (self.given, self.all_seen());
        let is_seen = fabric.cas().map(|node| node.description().is_some());
        let lack = "the fabric has no descriptions";
        self.tally.cover(&[Check::DuplicateDescription], is_seen, "adapter", lack);
        let mut users: BTreeMap<String, Vec<Node<'_>>> = BTreeMap::new();
        for node in fabric.cas().filter(|&node| !twins.contains(&node.guid())) {
            // Namesakes that the map tells apart mislead no report.
            if given.name_map().host(node).is_some() {
                users.entry(given.name_map().short_name(node)).or_default().push(node);
            }
        }
        users.retain(|_, nodes| nodes.iter().any(|node| given.covers(node.guid())));
        for (description, nodes) in users {
            // The functions of one card share a system image GUID.
            let card = |node: &Node<'_>| node.system_image_guid().unwrap_or(node.guid());
            if nodes.iter().all(|node| card(node) == card(&nodes[0])) {
                continue;
            }
            // A bare host name is also what the several adapters of one host may have.
            let severity =
                if description.contains(' ') { Severity::Warning } else { Severity::Info };
            let symptom = IdentitySymptom::Description { description, adapters: nodes.len() };
            let advice =
                "give each its own node description, or reports will point at the wrong host";
            let lowest = nodes.iter().map(|node| node.guid()).min().unwrap_or(nodes[0].guid());
            let place = |node: &Node<'_>| match node.ports().find_map(Port::peer) {
                Some(near) => given.port(near),
                None => given.node(*node),
            };
            let finding = Finding::new(Check::DuplicateDescription, severity, symptom, advice);
            self.tally.add(finding.about(lowest).affecting(nodes.iter().map(place)));
        }
    }
}
