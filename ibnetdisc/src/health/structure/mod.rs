//! What a fabric lacks of what it was built with, and what is plugged into the wrong place.

mod adapters;
mod miswiring;
mod rails;
mod switches;
mod uplinks;

use super::symptom::{StructureSymptom, Symptom};
use super::{Check, Checkup, Exam, Finding, Place, Severity};
use crate::structure::loss::Past;
use crate::structure::uplinks::End;
use crate::structure::usual::grouped;
use crate::structure::{Host, Structure, Switch};
use crate::types::{Counter, Rate};
use crate::{Port, PortKey};

/// The checks that work on [`Structure::losses`], and so need tiers.
const OF_TIERS: [Check; 2] = [Check::MissingUplink, Check::WrongUplink];

/// How a finding ends that rests on the past of ports.
const IF_ON_PURPOSE: &str = "if it was removed on purpose, accept the finding, or pull the modules \
    from these ports and clear their counters (ibqueryerrors -kK)";

impl<'a> Exam<'a> {
    pub(super) fn check_structure(&mut self) {
        let structure = self.structure;
        let (given, unplugged) = (self.given, self.unplugged.clone());
        let past = move |port: Port<'a>| match port.key() {
            key if unplugged.contains(&key) || given.is_vacant(key) => Past::Accounted,
            key => given.past_of(key),
        };
        let losses = structure.losses(&past);
        self.cover_structure(structure);
        self.report_lost_switches(structure, &losses);
        self.report_uplinks(structure, &losses);
        self.report_miswiring(structure, &losses);
        self.check_rails(structure);
        self.report_adapters(structure, &losses);
        self.check_adapter_names(structure);
        self.check_self_cables();
    }

    /// Says how far the checks of switches and uplinks could look.
    fn cover_structure(&mut self, structure: &Structure<'a>) {
        let given = self.given;
        let top = structure.tiers().len();
        let judged =
            Vec::from_iter(structure.switches().iter().filter(|it| given.covers_switch(it)));

        // A switch with no port down has nothing to tell.
        let is_read = judged.iter().map(|switch| {
            let mut down = switch.sockets.iter().filter(|socket| socket.is_vacant());
            down.clone().next().is_none()
                || down.any(|it| given.past_of(it.port.key()) != Past::Unknown)
        });
        let lack = "the counters of ports that are down were not read";
        if given.readings.is_none() {
            self.tally.skip(&[Check::MissingSwitch], lack);
        }
        self.tally.cover(&[Check::MissingSwitch], is_read, "switch", lack);

        if top == 0 {
            return self.tally.skip(&OF_TIERS, "the fabric has no tiers");
        }
        let mut lower = judged;
        lower
            .retain(|it| (top == 1 || it.tier() != Some(top)) && given.goes_up_from(structure, it));
        if lower.is_empty() && given.job.is_some() {
            return self.tally.skip(&OF_TIERS, "the job uses no uplinks");
        }
        let is_seen =
            lower.iter().map(|switch| switch.tier().is_some() && switch.unexplored() == 0);
        self.tally.cover(&OF_TIERS, is_seen, "switch", "not all links are known");
    }

    fn check_adapter_names(&mut self, structure: &Structure<'_>) {
        let given = self.given;
        let adapters = given.fabric.nodes().filter(|node| node.is_adapter());
        let is_seen = adapters.map(|node| node.description().is_some());
        self.tally.cover(&[Check::UnnamedAdapter], is_seen, "adapter", "no description is known");

        let mut unnamed = structure.unnamed_adapters().to_vec();
        unnamed
            .retain(|port| given.covers(port.node().guid()) && port.node().description().is_some());
        let Some(example) = unnamed.first().and_then(|port| port.node().description()) else {
            return;
        };
        let example = example.to_string().trim().to_owned();
        let symptom = StructureSymptom::Unnamed { adapters: unnamed.len(), example };
        let advice = "give the host its name, and enable the service rdma-ndd of rdma-core on it";
        // They all have one name, so show where they hang.
        let mut places: Vec<_> =
            unnamed.iter().map(|&port| given.port(port.peer().unwrap_or(port))).collect();
        places.sort();
        let finding = Finding::new(Check::UnnamedAdapter, Severity::Info, symptom, advice);
        self.tally.add(finding.affecting(places));
    }

    fn check_self_cables(&mut self) {
        self.tally.looked(&[Check::SelfCable]);
        for link in self.given.fabric.links() {
            let [near, far] = link.ends();
            if near.node() != far.node() || !near.node().is_switch() {
                continue;
            }
            // One with planes has such a link on each chip.
            if link.cable().is_some_and(|cable| cable.link() == link) {
                let symptom = match near == far {
                    true => StructureSymptom::Loopback {},
                    false => StructureSymptom::SelfCable {},
                };
                let advice = "unless it is there for a test, remove it or plug it where it belongs";
                let finding = Finding::new(Check::SelfCable, Severity::Info, symptom, advice);
                self.tally.add(finding.at(self.given.link(link)));
            }
        }
    }
}

impl<'a> Checkup<'a> {
    /// What the counters and the module of a port say of its past.
    pub(super) fn past_of(&self, port: PortKey) -> Past {
        let signs = [Counter::LINK_DOWNED, Counter::XMIT_DATA, Counter::RCV_DATA];
        let counts = signs.map(|counter| self.readings?.count(port, counter));
        let phy = self.phy.now.and_then(|phy| phy.port(port));
        let has_counted = counts.iter().flatten().any(|count| count.value() > 0);
        if has_counted || phy.is_some_and(|phy| phy.module.is_some()) {
            Past::Used
        } else if phy.is_some() || counts.iter().any(Option::is_some) {
            Past::Unused
        } else {
            Past::Unknown
        }
    }

    pub(super) fn covers_host(&self, host: &Host<'_>) -> bool {
        host.adapters().iter().any(|adapter| self.covers(adapter.port().node().guid()))
    }

    fn covers_switch(&self, switch: &Switch<'_>) -> bool {
        switch.chassis().chips().any(|chip| self.covers(chip.guid()))
    }

    /// Whether what is judged uses the uplinks of a switch. A job within one leaf does not.
    fn goes_up_from(&self, structure: &Structure<'a>, switch: &Switch<'a>) -> bool {
        if self.job.is_none() {
            return true;
        }
        // No path leads over a spine that has lost all its uplinks, so the others of its pod tell.
        if structure.is_stranded(switch) {
            let is_beside =
                |it: &&Switch<'a>| (it.tier(), it.pod()) == (switch.tier(), switch.pod());
            let mut beside = structure.switches().iter().filter(is_beside);
            return beside.any(|it| !structure.is_stranded(it) && self.goes_up_from(structure, it));
        }
        let in_job = switch.chassis().chips().filter_map(|chip| self.fabric.node(chip.guid()));
        in_job.flat_map(|chip| chip.ports()).filter_map(Port::peer).any(|far| {
            let far =
                structure.fabric().node(far.node().guid()).and_then(|it| structure.switch(it));
            far.and_then(Switch::tier) > switch.tier()
        })
    }

    /// A switch, or its port if that is known.
    fn end(&self, end: End<'_>) -> Place {
        end.port.map_or_else(|| self.node(end.node), |port| self.port(port))
    }

    /// As [`end`](Self::end), under the name that a sentence gives it. A director goes by its own
    /// name unless a port is meant, and switches that share a name go by their GUIDs.
    fn label(&self, structure: &Structure<'a>, end: End<'a>) -> Place {
        let place = self.end(end);
        let name = match structure.switch(end.node) {
            Some(switch) if switch.is_name_shared => end.node.guid().to_string(),
            Some(switch) if end.port.is_none() || !switch.chassis().is_director() => {
                switch.name().to_owned()
            }
            _ => return place,
        };
        Place { name, ..place }
    }

    fn name_of(&self, structure: &Structure<'a>, switch: &Switch<'a>) -> String {
        self.label(structure, End::new(switch, None)).name
    }

    /// A symptom for each cage that has all its ports among these, as one module explains them.
    fn dead_modules(&self, structure: &Structure<'a>, ports: &[Port<'a>]) -> Vec<Symptom> {
        let in_cages =
            ports.iter().filter_map(|&port| Some(((port.node(), port.cage()?.number()), port)));
        let mut symptoms = Vec::new();
        for ((_, number), dead) in grouped(in_cages) {
            let Some(cage) = dead[0].cage().filter(|it| it.ports().count() == dead.len()) else {
                continue;
            };
            let name = self.label(structure, End::at(dead[0])).name;
            let ports = cage.ports().map(Port::number).collect();
            let figures = StructureSymptom::DeadModule { name, cage: number, ports };
            symptoms.push(Symptom::at(self.port(dead[0]), figures));
        }
        symptoms
    }
}

/// A host has no GUID, so it goes by that of its first adapter.
pub(super) fn host_place(host: &Host<'_>) -> Place {
    let node = host.adapters().first().map(|adapter| adapter.port().node().guid());
    Place { node, port: None, name: host.name().to_owned() }
}

/// The sum, if there are some and each is known.
fn total(rates: impl Iterator<Item = Option<Rate>>) -> Option<Rate> {
    rates.sum::<Option<Rate>>().filter(|sum| sum.bits_per_second() > 0)
}
