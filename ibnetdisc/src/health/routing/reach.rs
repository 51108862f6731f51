//! Dead ends and loops. One run of a routing engine wrote them all, so each kind is one finding.

use std::cmp::Reverse;

use super::{ROUTE_AGAIN, lost_packets};
use crate::Node;
use crate::health::symptom::RouteSymptom;
use crate::health::{Check, Exam, Finding, Severity};
use crate::routes::{Audit, Fault, RouteErrorKind};

/// A loop through more switches than this is not named by them.
const MOST_IN_A_NAME: usize = 16;
const NO_ROUTE_ADVICE: &str = "have the subnet manager sweep and route again, and read its log; \
    with updn or ftree, check the list of root switches, and that no host hangs on a root";

impl<'a> Exam<'a> {
    pub(super) fn check_reach(&mut self, audit: &Audit<'_>) {
        let mut subjects = Vec::new();
        for fault in audit.faults() {
            let switches = self.blamed(&fault.counts);
            let mut finding = match fault.kind {
                RouteErrorKind::Loop => self.circle(fault, &switches),
                _ => self.dead_end(fault, &switches, &mut subjects),
            };
            if fault.pairs > 0 {
                finding.push(RouteSymptom::CutOff { pairs: fault.pairs, of: audit.pairs() });
            }
            self.tally.add(finding.weighing(fault.pairs));
        }
        let unused = self.blamed(audit.unused_dead_ends());
        if !unused.is_empty() {
            let routes = audit.unused_dead_ends().iter().map(|&count| count as usize).sum();
            let symptom = RouteSymptom::Unused { routes, switches: unused.len() };
            let advice =
                "none, if the routing engine is up/down or fat-tree, which leave such routes out";
            let finding = Finding::new(Check::RouteUnreachable, Severity::Info, symptom, advice);
            let unused = unused.into_iter().map(|switch| self.given.node(switch));
            self.tally.add(finding.about("unused").affecting(unused));
        }
    }

    /// The switches whose count is not 0, the highest first.
    fn blamed(&self, counts: &[u32]) -> Vec<Node<'a>> {
        let switches = self.given.fabric.switches().zip(counts);
        let mut blamed = Vec::from_iter(switches.filter(|(_, count)| **count > 0));
        blamed.sort_by_key(|&(switch, count)| (Reverse(count), switch.guid()));
        blamed.into_iter().map(|(switch, _)| switch).collect()
    }

    fn circle(&self, fault: &Fault, switches: &[Node<'_>]) -> Finding {
        let symptom = self.lost(fault, switches);
        let finding = Finding::new(Check::RouteLoop, Severity::Critical, symptom, ROUTE_AGAIN)
            .affecting(switches.iter().map(|&switch| self.given.node(switch)));
        let mut guids = Vec::from_iter(switches.iter().map(|switch| switch.guid().to_string()));
        guids.sort();
        if guids.len() <= MOST_IN_A_NAME { finding.about(guids.join("+")) } else { finding }
    }

    fn dead_end(&self, fault: &Fault, switches: &[Node<'_>], taken: &mut Vec<String>) -> Finding {
        let given = self.given;
        let name = match fault.kind {
            RouteErrorKind::InactivePort => "inactive",
            RouteErrorKind::WrongDestination => "misdelivered",
            _ => "missing",
        };
        // Only management packets go to a switch's own LID.
        let severity = if fault.hits_hosts { Severity::Critical } else { Severity::Warning };
        let is_widespread = fault.kind == RouteErrorKind::NoRoute && switches.len() > 1;
        let advice = if is_widespread { NO_ROUTE_ADVICE } else { ROUTE_AGAIN };
        let finding =
            Finding::new(Check::RouteUnreachable, severity, self.lost(fault, switches), advice);
        let mut owners = Vec::from_iter(fault.lids.iter().map(|&it| given.fabric.port_by_lid(it)));
        owners.dedup();
        let owners = owners.into_iter().flatten().map(|port| given.port(port));
        let places = switches.iter().map(|&switch| given.node(switch));
        let finding = match (switches.len(), &fault.lids[..]) {
            (1, _) => finding.at(places).affecting(owners),
            (_, [lid]) => finding.at(owners).about(lid).affecting(places.clone()).blaming(places),
            _ => finding.about(name).affecting(places),
        };
        // Two kinds at one place must not share an id.
        let is_taken = taken.contains(&finding.subject);
        taken.push(finding.subject.clone());
        if is_taken { finding.about(name) } else { finding }
    }

    fn lost(&self, fault: &Fault, switches: &[Node<'_>]) -> RouteSymptom {
        let owner = self.given.fabric.port_by_lid(fault.lids[0]).map(|port| self.given.port(port));
        lost_packets(fault.kind, fault.lids.clone(), owner, switches.len(), fault.exit)
    }
}
