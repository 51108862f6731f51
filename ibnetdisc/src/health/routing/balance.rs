//! Links that carry more than their share, and paths that are longer than they need be.

use std::cmp::Reverse;

use crate::health::symptom::RouteSymptom;
use crate::health::{Check, Exam, Finding, Severity, Symptom};
use crate::routes::{AdaptiveLevels, Audit, Uneven};

const BALANCE: [Check; 1] = [Check::RouteImbalance];
const SPREAD: &str = "on a fat tree use ftree, or updn with scatter_ports; after cables have come \
    back, have the subnet manager route from scratch";
const SHORTEN: &str = "look for missing cables, and check the subnet manager's root switches. On \
    other shapes than trees, engines take detours to avoid deadlock";

impl Exam<'_> {
    pub(super) fn check_balance(&mut self, audit: &Audit<'_>) {
        if audit.cut_off_pairs() > 0 {
            return self.tally.skip(&BALANCE, "paths are missing");
        }
        if audit.unknown_pairs() > 0 {
            return;
        }
        let given = self.given;
        // Elsewhere, freedom from deadlock has this price.
        let is_tree = !self.structure.tiers().is_empty();
        let severity = |is_costly| match is_costly && is_tree {
            true => Severity::Warning,
            false => Severity::Info,
        };
        let mut uneven = audit.uneven();
        uneven.sort_by_key(|it| (Reverse(it.busiest.1 * 100 / it.share), it.busiest.0.key()));
        if let Some(worst) = uneven.first() {
            // A switch that routes adaptively takes its table only as a first choice.
            let is_adaptive = |uneven: &Uneven<'_>| {
                let levels = given
                    .routing
                    .and_then(|it| it.adaptive().levels(uneven.busiest.0.node().guid()));
                levels.is_some_and(AdaptiveLevels::is_on)
            };
            let severity = severity(uneven.iter().any(|it| it.is_overloaded() && !is_adaptive(it)));
            let mut finding =
                Finding::new(Check::RouteImbalance, severity, self.spread(worst), SPREAD);
            let loads = Vec::from_iter(given.fabric.ports().filter_map(|port| audit.load(port)));
            let unused = loads.iter().filter(|&&load| load == 0).count();
            finding.push(RouteSymptom::Uneven { sets: uneven.len(), unused, ports: loads.len() });
            if uneven.iter().all(is_adaptive) {
                finding.push(RouteSymptom::AdaptiveEvens {});
            }
            let busiest = uneven.iter().map(|it| given.port(it.busiest.0));
            self.tally.add(finding.about("load").affecting(busiest).weighing(1));
        }
        if let Some(detours) = audit.detours() {
            let lead = RouteSymptom::Detours { pairs: detours.pairs, of: audit.pairs() };
            let severity = severity(detours.pairs * 10 >= audit.pairs());
            let (from, to) = (given.node(detours.from), given.port(detours.to));
            let (switches, needed) = (detours.hops.0 + 1, detours.hops.1 + 1);
            let worst = Symptom::at(from, RouteSymptom::Detour { to, switches, needed });
            let finding = Finding::new(Check::RouteImbalance, severity, lead, SHORTEN);
            self.tally.add(finding.with([worst]).about("detours"));
        }
    }

    fn spread(&self, uneven: &Uneven<'_>) -> Symptom {
        let Uneven { busiest: (port, destinations), idlest, siblings, share } = *uneven;
        let (idlest_port, idlest) = (idlest.0.number(), idlest.1);
        let figures = RouteSymptom::Crowded { destinations, idlest_port, idlest, siblings, share };
        Symptom::at(self.given.port(port), figures)
    }
}
