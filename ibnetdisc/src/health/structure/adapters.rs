//! `missing-adapter`.

use super::host_place;
use crate::health::symptom::StructureSymptom;
use crate::health::tally::plural;
use crate::health::{Check, Exam, Finding, Place, Severity};
use crate::names::{host_list, natural_order};
use crate::structure::lacking::Lack;
use crate::structure::loss::Losses;
use crate::structure::uplinks::End;
use crate::structure::usual::grouped;
use crate::structure::{Host, Structure};

const CHECK: Check = Check::MissingAdapter;
/// So many hosts that lack the adapter of one leaf have one cause.
const MANY: usize = 3;

/// Where a missing adapter belongs.
fn socket<'a>(lack: &Lack<'_, 'a>) -> Option<End<'a>> {
    Some(End { node: lack.leaf?, port: lack.port })
}

/// One finding for all hosts that may have lost an adapter, as a look at one of them settles it.
fn in_doubt(
    severity: Severity,
    symptom: fn(String, usize) -> StructureSymptom,
    mut hosts: Vec<&Host<'_>>,
    ports: impl IntoIterator<Item = Place>,
) -> Finding {
    hosts.sort_by(|a, b| natural_order(a.name(), b.name()));
    hosts.dedup_by_key(|host| host.name());
    let symptom = symptom(host_list(hosts.iter().map(|host| host.name())), hosts.len());
    let advice = "run ibhealth --host on one of them, and check the cables if it has an adapter that is down";
    Finding::new(CHECK, severity, symptom, advice)
        .affecting(hosts.iter().map(|host| host_place(host)).chain(ports))
        .weighing(hosts.len() as u64)
}

impl<'a> Exam<'a> {
    pub(super) fn report_adapters(&mut self, structure: &Structure<'a>, losses: &Losses<'_, 'a>) {
        let given = self.given;
        if structure.hosts().is_empty() {
            return self.tally.skip(&[CHECK], "no adapter's description names a host");
        }
        let is_seen = |host: &Host<'_>| {
            let mut leaves = host.adapters().iter().filter_map(|adapter| adapter.port().peer());
            leaves.all(|leaf| !leaf.node().is_undefined())
        };
        let hosts = structure.hosts().iter().filter(|host| given.covers_host(host));
        self.tally.cover(&[CHECK], hosts.map(is_seen), "host", "not all links are known");

        let remembered = given.hosts_with_vacant_ports();
        let is_judged = |host: &Host<'a>| {
            given.covers_host(host) && !remembered.contains(&host.name().to_lowercase())
        };
        let lacks = losses.lacks.iter().filter(|lack| is_judged(lack.host));
        let on_rail = |lack: &Lack<'_, 'a>| lack.host.rail_group().and(lack.leaf);
        let mut singles = Vec::new();
        for (leaf, alike) in grouped(lacks.map(|lack| (on_rail(lack), lack))) {
            let mut hosts: Vec<_> = alike.iter().map(|lack| lack.host).collect();
            hosts.dedup_by_key(|host| host.name());
            let ports = Vec::from_iter(alike.iter().filter_map(|lack| lack.port));
            let modules = given.dead_modules(structure, &ports);
            match leaf {
                Some(leaf) if hosts.len() >= MANY || !modules.is_empty() => {
                    let finding =
                        self.of_leaf(structure, End { node: leaf, port: None }, &hosts, &alike);
                    let is_told = modules.len() == 1;
                    self.tally.add(if is_told {
                        finding.with(modules)
                    } else {
                        finding.with_details(modules)
                    });
                }
                _ => singles.extend(alike.into_iter().map(|lack| (lack.host.name(), lack))),
            }
        }
        for lacks in grouped(singles).into_values() {
            self.tally.add(self.of_host(structure, &lacks));
        }

        self.report_doubts(losses, &is_judged);
    }

    /// Reports the hosts that may lack an adapter, and may as well have been built without it.
    fn report_doubts(&mut self, losses: &Losses<'_, 'a>, is_judged: &dyn Fn(&Host<'a>) -> bool) {
        let given = self.given;
        let may_lack = |hosts, count| StructureSymptom::MayLackAdapters { hosts, count };
        let likely = Vec::from_iter(losses.likely_lacks.iter().filter(|lack| is_judged(lack.host)));
        if !likely.is_empty() {
            let hosts = Vec::from_iter(likely.iter().map(|lack| lack.host));
            let ports = likely.iter().filter_map(|lack| lack.port).map(|port| given.port(port));
            let finding = in_doubt(Severity::Warning, may_lack, hosts, ports).about("likely");
            self.tally.add(self.with_cables(finding, &likely));
        }

        let judged =
            |hosts: &[_]| Vec::from_iter(hosts.iter().copied().filter(|&it| is_judged(it)));
        let (unclear, on_one_rail) =
            (judged(&losses.unclear_hosts), judged(&losses.one_rail_hosts));
        let count = unclear.len() + on_one_rail.len();
        if count > 0 {
            let gap = format!("the ports that are down do not tell for {}", plural(count, "host"));
            self.tally.leave_out(&[CHECK], &gap);
        }
        if !unclear.is_empty() {
            self.tally.add(in_doubt(Severity::Info, may_lack, unclear, []).about("unclear"));
        }
        if !on_one_rail.is_empty() {
            let one_rail = |hosts, count| StructureSymptom::OneRail { hosts, count };
            self.tally.add(in_doubt(Severity::Info, one_rail, on_one_rail, []).about("one-rail"));
        }
    }

    fn of_leaf(
        &self,
        structure: &Structure<'a>,
        leaf: End<'a>,
        hosts: &[&Host<'a>],
        lacks: &[&Lack<'_, 'a>],
    ) -> Finding {
        let given = self.given;
        let symptom = StructureSymptom::MissingOnLeaf {
            hosts: host_list(hosts.iter().map(|host| host.name())),
            count: hosts.len(),
            adapter: lacks[0].name.map(str::to_owned),
            rail: lacks[0].rail,
            leaf: given.label(structure, leaf),
        };
        // With most of its hosts gone from the leaf, the group has lost that rail.
        let left = structure.switch(leaf.node).map_or(0, |switch| switch.endpoints);
        let severity = if hosts.len() > left { Severity::Critical } else { Severity::Warning };
        let advice = "check that leaf's ports, and the cables to these hosts";
        let ports = lacks.iter().filter_map(|lack| lack.port).map(|port| given.port(port));
        let finding = Finding::new(CHECK, severity, symptom, advice)
            .at([given.end(leaf)])
            .affecting(hosts.iter().map(|host| host_place(host)).chain(ports));
        self.with_cables(finding, lacks).weighing(hosts.len() as u64)
    }

    fn of_host(&self, structure: &Structure<'a>, lacks: &[&Lack<'_, 'a>]) -> Finding {
        let given = self.given;
        let Lack { host, expected, .. } = *lacks[0];
        let symptom = StructureSymptom::FewAdapters { adapters: host.adapters().len(), expected };
        let advice =
            "run ibhealth --host there, and check the cable if the adapter is there but down";
        let told = lacks.iter().filter(|lack| lack.name.is_some() || lack.leaf.is_some());
        let each = told.map(|lack| StructureSymptom::MissingAdapter {
            adapter: lack.name.map(str::to_owned),
            rail: lack.rail,
            socket: socket(lack).map(|socket| given.label(structure, socket)),
        });
        let ports = Vec::from_iter(lacks.iter().filter_map(|it| it.port).map(|it| given.port(it)));
        let finding = Finding::new(CHECK, Severity::Warning, symptom, advice)
            .at([host_place(host)])
            .with(each)
            .affecting(ports);
        self.with_cables(finding, lacks).weighing(lacks.len() as u64)
    }

    fn with_cables(&self, mut finding: Finding, lacks: &[&Lack<'_, '_>]) -> Finding {
        // A missing leaf is no cable to touch.
        for lack in lacks.iter().filter(|lack| !lack.is_leaf_missing) {
            let name = format!("{} {}", lack.host.name(), lack.name.unwrap_or_default());
            let adapter = Place { node: None, port: None, name: name.trim_end().to_owned() };
            let socket = socket(lack).map(|socket| self.given.end(socket));
            match socket {
                Some(socket) if lack.port.is_some_and(|port| port.is_disabled()) => {
                    let ports = vec![socket.clone()];
                    finding.push(StructureSymptom::Disabled { ports, cables: 1, rate: None });
                    finding = finding.enabling([socket]);
                }
                _ => finding = finding.connecting(socket.into_iter().chain([adapter])),
            }
        }
        finding
    }
}
