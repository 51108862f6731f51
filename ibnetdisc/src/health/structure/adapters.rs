//! `missing-adapter`.

use super::describe;
use crate::Port;
use crate::health::tally::plural;
use crate::health::{Check, Exam, Finding, Place, Severity};
use crate::names::host_list;
use crate::structure::lacking::Lack;
use crate::structure::usual::grouped;
use crate::structure::{Host, Structure};

const CHECK: Check = Check::MissingAdapter;
/// So many hosts that lack the adapter of one leaf have one cause.
const MANY: usize = 3;

impl Exam<'_> {
    pub(super) fn check_adapters(&mut self, structure: &Structure<'_>) {
        if structure.hosts().is_empty() {
            return self.tally.skip(&[CHECK], "no adapter's description names a host");
        }
        let is_seen = |host: &Host<'_>| {
            let mut leaves = host.adapters().iter().filter_map(|adapter| adapter.port().peer());
            leaves.all(|leaf| !leaf.node().is_undefined())
        };
        self.tally.cover(
            &[CHECK],
            structure.hosts().iter().filter(|host| self.given.covers_host(host)).map(is_seen),
            "host",
            "not all links are known",
        );

        let mut lacks = structure.lacks();
        lacks.retain(|lack| self.given.covers_host(lack.host));
        if !lacks.is_empty() {
            self.tally.admit(CHECK);
        }
        lacks.retain(|lack| !self.given.has_vacant_port(lack.host.name()));
        lacks.retain(|lack| match lack.leaf {
            Some(leaf) => !self.is_unplugged(leaf, lack.port.map(Port::number)),
            None => self.unplugged.is_empty(),
        });
        let rail = |lack: &Lack<'_, '_>| {
            let is_placed = lack.leaf.is_some() || lack.is_leaf_missing;
            lack.host
                .rail_group()
                .filter(|_| is_placed)
                .map(|group| (group, lack.rail, lack.leaf.map(|it| it.guid())))
        };
        let mut singles = Vec::new();
        for (rail, alike) in grouped(lacks.iter().map(|lack| (rail(lack), lack))) {
            let mut hosts: Vec<_> = alike.iter().map(|lack| lack.host).collect();
            hosts.dedup_by_key(|host| host.name());
            if rail.is_some() && hosts.len() >= if alike[0].is_leaf_missing { 2 } else { MANY } {
                self.tally.add(self.of_rail(structure, &hosts, &alike));
            } else {
                singles.extend(alike.into_iter().map(|lack| (lack.host.name(), lack)));
            }
        }
        for lacks in grouped(singles).into_values() {
            self.tally.add(self.of_host(structure, &lacks));
        }
    }

    fn of_rail<'a>(
        &self,
        structure: &Structure<'a>,
        hosts: &[&Host<'a>],
        alike: &[&Lack<'_, 'a>],
    ) -> Finding {
        let Lack { host, expected, name, rail, leaf, .. } = *alike[0];
        let what = name.map_or("an adapter".to_owned(), str::to_owned);
        let on = rail.map(|rail| format!(" on rail {rail}")).unwrap_or_default();
        let (cause, advice) = match leaf {
            Some(leaf) => (
                format!("all on {}", describe(structure, leaf, None)),
                "check that leaf's ports, and the cables to these hosts",
            ),
            None => (
                "a leaf is missing".to_owned(),
                "find the leaf that these adapters are cabled to, and check its power and its uplinks",
            ),
        };
        let has = hosts.iter().map(|host| host.adapters().len()).max().unwrap_or(0);
        let (count, has) = (hosts.len(), plural(has, "adapter"));
        let evidence =
            format!("{count} hosts have {has} of {expected}, and lack {what}{on}: {cause}");
        let mut finding = Finding::new(CHECK, Severity::Warning, evidence, advice);
        finding.evidence.push(host_list(hosts.iter().map(|host| host.name())));
        let finding = match leaf {
            Some(leaf) => finding.at([self.given.node(leaf)]),
            // The leaves that are left stay the same while hosts come and go.
            None => {
                let leaves = host.adapters().iter().filter_map(|adapter| adapter.port().peer());
                let beside = leaves.map(|port| port.node().guid()).min();
                let subject = beside.map(|leaf| format!("beside-{leaf}/{}", rail.unwrap_or(0)));
                finding.about(subject.unwrap_or_default())
            }
        };
        let finding = self.with_cables(finding, alike);
        finding.affecting(hosts.iter().map(|host| place(host))).weighing(count as u64)
    }

    fn of_host<'a>(&self, structure: &Structure<'a>, lacks: &[&Lack<'_, 'a>]) -> Finding {
        let Lack { host, expected, .. } = *lacks[0];
        let evidence =
            format!("it has {} of the {expected} adapters of its peers", host.adapters().len());
        let advice =
            "run ibhealth --host there, and check the cable if the adapter is there but down";
        let mut finding = Finding::new(CHECK, Severity::Warning, evidence, advice);
        let told = lacks.iter().filter(|lack| lack.name.is_some() || lack.leaf.is_some());
        finding.evidence.extend(told.map(|lack| {
            let mut line = format!("{} is missing", lack.name.unwrap_or("one"));
            line.extend(lack.rail.map(|rail| format!(" from rail {rail}")));
            let socket =
                lack.leaf.map(|leaf| describe(structure, leaf, lack.port.map(Port::number)));
            line.extend(socket.map(|socket| format!("; it belongs on {socket}")));
            line
        }));
        self.with_cables(finding, lacks).at([place(host)]).weighing(lacks.len() as u64)
    }

    /// A missing leaf is no cable to touch.
    fn with_cables(&self, finding: Finding, lacks: &[&Lack<'_, '_>]) -> Finding {
        lacks.iter().filter(|lack| !lack.is_leaf_missing).fold(finding, |finding, lack| {
            let name = format!("{} {}", lack.host.name(), lack.name.unwrap_or_default());
            let adapter = Place { node: None, port: None, name: name.trim_end().to_owned() };
            let socket = lack.leaf.map(|leaf| self.given.socket(leaf, lack.port.map(Port::number)));
            finding.connecting(socket.into_iter().chain([adapter]))
        })
    }
}

/// A host has no GUID, so it goes by that of its first adapter.
fn place(host: &Host<'_>) -> Place {
    let node = host.adapters().first().map(|adapter| adapter.port().node().guid());
    Place { node, port: None, name: host.name().to_owned() }
}
