//! `missing-uplink`.

use std::cmp::Reverse;

use super::{IF_ON_PURPOSE, total};
use crate::Port;
use crate::health::symptom::{StructureSymptom, Symptom, Uplink};
use crate::health::{Check, Exam, Finding, Place, Severity};
use crate::structure::loss::Losses;
use crate::structure::uplinks::{End, Shortfall};
use crate::structure::usual::grouped;
use crate::structure::{MissingCable, Structure};

const CHECK: Check = Check::MissingUplink;
/// Of more dead modules, each is only in the data.
const MOST_TOLD: usize = 3;

/// The ends of a missing cable, as far as they are known.
pub(super) fn ends<'a>(
    cable: &MissingCable<'a>,
) -> impl Iterator<Item = End<'a>> + Clone + use<'a> {
    [Some(cable.lower), cable.upper].into_iter().flatten()
}

fn disabled_ends<'a>(cable: &MissingCable<'a>) -> impl Iterator<Item = Port<'a>> + use<'a> {
    ends(cable).filter_map(|end| end.port).filter(|port| port.is_disabled())
}

impl<'a> Exam<'a> {
    pub(super) fn report_uplinks(&mut self, structure: &Structure<'a>, losses: &Losses<'_, 'a>) {
        let given = self.given;
        let felt = losses.shortfalls.iter().filter(|it| given.goes_up_from(structure, it.switch));
        for (tier, shortfalls) in grouped(felt.map(|it| (it.switch.tier().unwrap_or(0), it))) {
            let is_heavy = shortfalls.iter().any(|it| losses.is_heavy_at(it.switch));
            let severity = if is_heavy { Severity::Critical } else { Severity::Warning };
            let (mut missing, mut disabled) = (Vec::new(), Vec::new());
            for shortfall in shortfalls {
                let (off, cables): (Vec<_>, Vec<_>) = shortfall
                    .cables
                    .iter()
                    .partition(|cable| disabled_ends(cable).next().is_some());
                disabled.extend(off);
                if !cables.is_empty() {
                    missing.push(Shortfall { cables, ..*shortfall });
                }
            }
            missing.sort_by_key(|shortfall| Reverse(shortfall.cables.len()));
            if !missing.is_empty() {
                self.tally.add(self.of_missing(structure, tier, severity, &missing));
            }
            if !disabled.is_empty() {
                self.tally.add(self.of_disabled(structure, tier, severity, &disabled));
            }
        }
    }

    fn of_missing(
        &self,
        structure: &Structure<'a>,
        tier: usize,
        severity: Severity,
        shortfalls: &[Shortfall<'_, 'a>],
    ) -> Finding {
        let given = self.given;
        let cables = || shortfalls.iter().flat_map(|shortfall| &shortfall.cables);
        let ports = Vec::from_iter(cables().flat_map(ends).filter_map(|end| end.port));
        let has_past = ports.iter().any(|port| given.past_of(port.key()) == super::Past::Used);
        let advice = match has_past {
            true => format!("plug in or replace each cable; {IF_ON_PURPOSE}"),
            false => {
                "plug in or replace each cable, and check that neither port is disabled".into()
            }
        };

        let mut places = Vec::from_iter(cables().map(|cable| given.end(cable.lower)));
        places.dedup();
        places.extend(cables().filter_map(|cable| cable.upper?.port).map(|port| given.port(port)));
        let mut finding = if let [only] = shortfalls {
            let switch = only.switch.node();
            let at = if only.cables.len() == 1 { places[0].clone() } else { given.node(switch) };
            Finding::new(CHECK, severity, self.short(structure, only, None), advice)
                .at([at.clone()])
                .affecting(places.iter().filter(|&place| *place != at).cloned())
                .blaming(places)
                .about(switch.guid())
        } else {
            let (switches, uplinks) = (shortfalls.len(), cables().count());
            let rate = total(cables().map(MissingCable::rate));
            let summary = StructureSymptom::ManyShort { tier, switches, uplinks, rate };
            let each = shortfalls
                .iter()
                .map(|it| self.short(structure, it, Some(given.name_of(structure, it.switch))));
            Finding::new(CHECK, severity, summary, advice)
                .with(each)
                .affecting(places)
                .about(format!("tier-{tier}"))
        };

        // A twin cable that is pulled empties a cage at both ends, and one of them says enough.
        let lower = Vec::from_iter(cables().filter_map(|cable| cable.lower.port));
        let mut modules = given.dead_modules(structure, &lower);
        let lower = foldhash::HashSet::from_iter(lower);
        let is_in_dead_cage =
            |port: Port<'a>| port.cage().is_some_and(|it| it.ports().all(|it| lower.contains(&it)));
        let others = cables().filter(|cable| !cable.lower.port.is_some_and(is_in_dead_cage));
        modules.extend(
            given.dead_modules(structure, &Vec::from_iter(others.filter_map(|it| it.upper?.port))),
        );
        finding = if modules.len() <= MOST_TOLD {
            finding.with(modules)
        } else {
            finding.with_details(modules)
        };

        for cable in cables() {
            finding = finding.connecting(ends(cable).map(|end| given.end(end)));
        }
        finding.weighing(cables().count() as u64)
    }

    fn short(
        &self,
        structure: &Structure<'a>,
        shortfall: &Shortfall<'_, 'a>,
        name: Option<String>,
    ) -> Symptom {
        let Shortfall { switch, expected, ref cables, .. } = *shortfall;
        let uplinks = cables.iter().map(|cable| {
            Uplink::new(cable.lower_port(), cable.upper.map(|end| self.given.label(structure, end)))
        });
        let rate = total(cables.iter().map(MissingCable::rate));
        let figures = StructureSymptom::Short { name, uplinks: uplinks.collect(), expected, rate };
        Symptom::at(self.given.node(switch.node()), figures)
    }

    fn of_disabled(
        &self,
        structure: &Structure<'a>,
        tier: usize,
        severity: Severity,
        cables: &[MissingCable<'a>],
    ) -> Finding {
        let given = self.given;
        let ports = Vec::from_iter(cables.iter().flat_map(disabled_ends));
        let culprits = Vec::from_iter(ports.iter().map(|&port| given.port(port)));
        let symptom = StructureSymptom::Disabled {
            ports: ports.iter().map(|&port| self.label_port(structure, port)).collect(),
            cables: cables.len(),
            rate: total(cables.iter().map(MissingCable::rate)),
        };
        let advice = "find out who disabled it and why, and enable it with ibportstate once that is \
                      mended; if it is to stay so, accept the finding";
        let mut finding = Finding::new(CHECK, severity, symptom, advice);
        let mut places: Vec<Place> =
            cables.iter().flat_map(ends).map(|end| given.end(end)).collect();
        if let [only] = &culprits[..] {
            places.retain(|place| place != only);
            finding = finding.at([only.clone()]);
        } else {
            finding = finding.about(format!("disabled-tier-{tier}"));
        }
        for port in &culprits {
            finding = finding.enabling([port.clone()]);
        }
        finding.affecting(places).blaming(culprits)
    }
}
