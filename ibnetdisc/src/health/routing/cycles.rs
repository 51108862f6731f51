//! Credit loops, and the trees of multicast groups.

use std::collections::BTreeSet;

use super::{MULTICAST, ROUTE_AGAIN};
use crate::Port;
use crate::health::symptom::RouteSymptom;
use crate::health::{Check, Exam, Finding, Severity, Symptom};
use crate::routes::{Audit, Credit, Doubt, Trees};
use crate::types::Lid;

const CREDIT: [Check; 1] = [Check::CreditLoop];
const CURE: &str = "use a routing engine that cannot deadlock: ftree or updn on a tree, and \
    torus-2QoS, lash, dfsssp or nue on other shapes. If one is set, look in the subnet manager's \
    log for why it fell back to minhop";

impl Exam<'_> {
    pub(super) fn check_credit(&mut self, audit: &Audit<'_>) {
        let found = match &audit.credit {
            Credit::Free => return,
            Credit::FreeByLevels => {
                let limit = "each service level is assumed to have a lane of its own";
                return self.tally.qualify(&CREDIT, limit);
            }
            Credit::Loop(found) => found,
        };
        let assumed = match found.doubt {
            None => None,
            Some(Doubt::Levels) => Some(RouteSymptom::LevelsAssumed {}),
            Some(Doubt::Lanes) => Some(RouteSymptom::LanesAssumed {}),
            Some(Doubt::SomeLevels) => {
                self.tally.require(CREDIT);
                let lack = "the routes need lanes against deadlock, and only some of the paths' \
                            service levels are known";
                return self.tally.skip(&CREDIT, lack);
            }
        };
        let severity = if assumed.is_none() { Severity::Critical } else { Severity::Warning };
        let lead = RouteSymptom::CreditLoop { links: found.exits.len() };
        let finding = Finding::new(Check::CreditLoop, severity, lead, CURE)
            .with(assumed)
            .with(found.exits.iter().map(|&(exit, lane)| self.hop(exit, lane)));
        self.tally.add(finding.affecting(found.ports().map(|port| self.given.port(port))));
    }

    pub(super) fn check_multicast(&mut self, trees: &Trees<'_>) {
        if trees.is_known.contains(&true) {
            self.tally.require_whole(MULTICAST);
        }
        let is_known = trees.is_known.iter().copied();
        self.tally.cover(&MULTICAST, is_known, "switch", "no multicast table was read");
        if let Some((_, first)) = trees.loops.first() {
            let finding = self.of_groups(&trees.loops, Severity::Critical, |groups, _| {
                RouteSymptom::GroupLoop { groups }
            });
            let hops = first.iter().map(|&exit| self.hop(exit, None));
            self.tally.add(finding.with(hops).about("loop"));
        }
        if !trees.cut_off.is_empty() {
            let finding = self.of_groups(&trees.cut_off, Severity::Critical, |groups, members| {
                RouteSymptom::GroupBroken { groups, members }
            });
            self.tally.add(finding.about("broken"));
        }
        // One may have joined while the tables were read.
        if !trees.left_out.is_empty() {
            let finding = self.of_groups(&trees.left_out, Severity::Warning, |groups, members| {
                RouteSymptom::GroupLacks { groups, members }
            });
            self.tally.add(finding.about("members"));
        }
    }

    /// One finding for all groups with one fault. `symptom` is given them and counts their ports.
    fn of_groups(
        &self,
        groups: &[(Lid, Vec<Port<'_>>)],
        severity: Severity,
        symptom: fn(Vec<Lid>, usize) -> RouteSymptom,
    ) -> Finding {
        let ports = groups.iter().flat_map(|(_, ports)| ports);
        let places = BTreeSet::from_iter(ports.map(|&port| self.given.port(port)));
        let symptom = symptom(groups.iter().map(|(group, _)| *group).collect(), places.len());
        Finding::new(Check::MulticastTree, severity, symptom, ROUTE_AGAIN).affecting(places)
    }

    fn hop(&self, exit: Port<'_>, lane: Option<u8>) -> Symptom {
        let to = self.given.port(exit.peer().unwrap_or(exit));
        Symptom::at(self.given.port(exit), RouteSymptom::Hop { to, lane })
    }
}
