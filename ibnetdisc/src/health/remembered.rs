//! The findings that only a memory can make: losses by name, flaps and reboots.

use std::collections::HashSet;

use super::memory::{KnownLink, Losses, LostCable, LostSwitch};
use super::symptom::MemorySymptom;
use super::{Check, Checkup, Exam, Finding, Memory, Place, Report, Severity, Symptom, silence};
use crate::job::Job;
use crate::types::PhysState;
use crate::{Fabric, PortKey};

/// Whether nothing beyond the local port was seen.
pub(crate) fn is_blind(fabric: &Fabric) -> bool {
    silence::blindness(fabric).is_some()
}

impl Checkup<'_> {
    /// Whether the memory accounts for the cable of an empty or silent port: it reports the loss
    /// by name, or that was accepted. Other checks then take the cable as present.
    pub(super) fn is_vacant(&self, port: PortKey) -> bool {
        self.vacant.is_some_and(|vacant| vacant.contains(&port))
    }

    /// The hosts, in lower case, that lack an adapter whose port [is vacant](Self::is_vacant).
    pub(super) fn hosts_with_vacant_ports(&self) -> HashSet<String> {
        let (Some(memory), Some(vacant)) = (self.memory, self.vacant) else {
            return HashSet::new();
        };
        let hosts = vacant.iter().filter_map(|port| memory.known().host_name(port.node()));
        hosts.map(str::to_lowercase).collect()
    }

    /// Whether a notice has only just told of this port's link, so that no manager has had the time
    /// to bring it up.
    pub(super) fn is_starting(&self, port: PortKey) -> bool {
        self.memory.is_some_and(|memory| memory.is_starting(port))
    }

    /// Adds the findings of the caller's own checks, with their nodes called as all others are.
    pub(crate) fn with_findings(mut self, findings: &[Finding]) -> Self {
        for mut finding in findings.iter().cloned() {
            for place in finding.ends.iter_mut().chain(&mut finding.affected) {
                let is_mapped = |guid| self.names.is_some_and(|names| names.get(guid).is_some());
                if let Some(node) =
                    place.node.filter(|&it| is_mapped(it)).and_then(|it| self.fabric.node(it))
                {
                    place.name = self.node(node).name;
                }
            }
            self.own_findings.push(finding);
        }
        self
    }
}

impl Report {
    /// The same findings, from a time since which the fabric has been out of sight.
    pub(crate) fn outdated(&self, cause: impl ToString) -> Self {
        Self { blindness: Some(cause.to_string()), ..self.clone() }
    }
}

/// The ports that a job's traffic would cross if nothing had been lost.
fn ports_of_job(job: &Job, memory: &Memory) -> HashSet<PortKey> {
    let hosts: Vec<_> = job.hosts().chain(job.absent_hosts()).collect();
    let whole = memory.known().fabric();
    let ports =
        |fabric: &Fabric| fabric.links().flat_map(|it| it.ends()).map(|it| it.key()).collect();
    match Job::new(whole, &hosts.join(",")) {
        Ok(job) => ports(job.fabric()),
        // Then no loss may be passed over.
        Err(_) => ports(&memory.known().fabric()),
    }
}

impl Exam<'_> {
    /// Call it after the check of the cabling, whose findings it does not repeat.
    pub(super) fn check_memory(&mut self, losses: &Losses<'_>) {
        let Some(memory) = self.given.memory.filter(|memory| memory.has_compared()) else {
            return self.tally.skip(&[Check::SwitchRebooting], "there is no earlier look");
        };
        self.tally.looked(&[Check::SwitchRebooting]);
        for switch in &losses.switches {
            self.add_lost_switch(memory, switch);
        }
        for cable in &losses.cables {
            self.add_lost_cable(cable);
        }
        self.add_reboots(memory, losses);
        self.add_flaps(memory);
    }

    /// Whether a remembered link is one of those that are judged.
    pub(super) fn is_in_scope(&self, link: &KnownLink) -> bool {
        let (Some(job), Some(memory)) = (self.given.job, self.given.memory) else { return true };
        self.ports_of_job.get_or_init(|| ports_of_job(job, memory)).contains(&link.ends[0])
    }

    /// The ends of a remembered link, as any other finding of its cable has them.
    pub(super) fn ends_of(&self, link: &KnownLink) -> Vec<Place> {
        let given = self.given;
        match (given.fabric.port(link.ends[0]).filter(|port| port.peer().is_some()), given.memory) {
            (Some(port), _) => given.ends(port),
            (None, Some(memory)) => memory.known().places(link).into(),
            (None, None) => Vec::new(),
        }
    }

    fn is_missed_by_plan(&self, link: &KnownLink) -> bool {
        link.ends.iter().any(|end| self.unplugged.contains(end))
    }

    fn add_lost_switch(&mut self, memory: &Memory, lost: &LostSwitch<'_>) {
        let (given, known) = (self.given, memory.known());
        let is_expected = given.expected.is_some_and(|it| it.node(lost.chip).is_some());
        let is_reported = if lost.is_silent {
            is_expected
        } else {
            lost.border.iter().any(|link| self.is_missed_by_plan(link))
        };
        if is_reported || !lost.border.iter().chain(&lost.inner).any(|link| self.is_in_scope(link))
        {
            return;
        }
        let cables: Vec<_> = lost.border.iter().filter(|link| !link.is_inside).collect();
        let ends = lost.border.iter().flat_map(|link| link.ends);
        let live_ends =
            ends.filter(|end| given.whole().node(end.node()).is_some() && end.node() != lost.chip);
        let ports: Vec<_> = live_ends.map(|end| known.place(end)).collect();
        let symptom = MemorySymptom::SwitchLost {
            other_switches: lost.other_switches,
            adapters: lost.adapters,
            cables: cables.len(),
            ports,
            is_silent: lost.is_silent,
        };
        let (check, advice) = if lost.is_silent {
            (Check::NoAnswer, "unless the switch is booting, it has hung; check it, and its M_Key")
        } else {
            let advice =
                "check its power, then its uplinks; if it is meant to be gone, accept that";
            (Check::MissingNode, advice)
        };
        let mut finding = Finding::new(check, Severity::Critical, symptom, advice)
            .at([known.node_place(lost.chip)])
            .affecting(lost.others.iter().map(|&node| known.node_place(node)))
            .weighing(lost.others.len() as u64 + 1);
        for link in cables.into_iter().filter(|_| !lost.is_silent) {
            finding = finding.connecting(known.places(link));
        }
        self.tally.add(finding);
    }

    fn add_lost_cable(&mut self, lost: &LostCable<'_>) {
        let (given, link) = (self.given, lost.link);
        if self.is_missed_by_plan(link) || !self.is_in_scope(link) {
            return;
        }
        let (severity, symptom) = match lost {
            LostCable { is_partial: true, .. } => (Severity::Warning, MemorySymptom::PlaneLost {}),
            LostCable { is_trunk: true, .. } => {
                (Severity::Critical, MemorySymptom::TrunkLost { is_inside: link.is_inside })
            }
            LostCable { is_pending, .. } => {
                let severity = if *is_pending { Severity::Info } else { Severity::Warning };
                (severity, MemorySymptom::HostLinkLost { is_pending: *is_pending })
            }
        };
        let mut ports = link.ends.iter().filter_map(|&end| given.whole().port(end));
        let disabled = ports.find(|port| port.phys_state() == Some(PhysState::DISABLED));
        let advice = if lost.is_pending {
            "none, if the host is booting or shutting down"
        } else if disabled.is_some() {
            "enable the port; if the link is meant to be gone, accept that"
        } else if link.is_inside {
            "check the boards at both ends, and replace the one at fault"
        } else {
            "plug it in or replace it; if it is meant to be gone, accept that"
        };
        let ends = self.ends_of(link);
        let mut finding =
            Finding::new(Check::MissingCable, severity, symptom, advice).at(ends.clone());
        if let Some(port) = disabled {
            finding.push(Symptom::at(given.port(port), MemorySymptom::Disabled {}));
        } else if lost.is_partial {
            finding = finding.reseating();
        } else if !lost.is_pending && !link.is_inside {
            finding = finding.connecting(ends);
        }
        self.tally.add_to_cable(finding);
    }

    fn add_reboots(&mut self, memory: &Memory, losses: &Losses<'_>) {
        let known = memory.known();
        // That a switch is gone says more.
        let mut boxes: HashSet<_> =
            losses.switches.iter().map(|it| known.first_chip(it.chip)).collect();
        for (&chip, node) in &known.nodes {
            let is_there = self.given.fabric.node(chip).is_some();
            if node.reboots.is_fault() && is_there && boxes.insert(known.first_chip(chip)) {
                let times = node.reboots.count();
                let advice = "check its power supplies and its log; its cables are not at fault";
                let symptom = MemorySymptom::Rebooted { times };
                let finding =
                    Finding::new(Check::SwitchRebooting, Severity::Warning, symptom, advice);
                self.tally.add(finding.at([known.node_place(chip)]).weighing(times));
            }
        }
    }

    fn add_flaps(&mut self, memory: &Memory) {
        let (mut cables, mut rare) = (HashSet::new(), Vec::new());
        for link in memory.known().all_links() {
            let (flaps, times) = (&link.downs().flaps, link.downs().flaps.count());
            // The one down of a link that is gone is its loss.
            let is_news = times > u64::from(link.is_lost()) && !memory.is_lost_for_good(link);
            if !is_news || !self.is_in_scope(link) || !cables.insert(link.cable()) {
                continue;
            }
            let (severity, advice) = match (flaps.is_fault(), link.is_inside) {
                (false, _) => (Severity::Info, "none, if someone has worked on it"),
                (true, true) => (Severity::Warning, "check the boards at both ends"),
                (true, false) => (
                    Severity::Warning,
                    "reseat the cable, and replace it if the link goes on flapping",
                ),
            };
            let finding =
                Finding::new(Check::LinkFlap, severity, MemorySymptom::Flapped { times }, advice);
            let finding = finding.at(self.ends_of(link)).weighing(times);
            if flaps.is_fault() {
                self.tally.add_to_cable(if link.is_inside { finding } else { finding.reseating() });
            } else if !link.is_lost() {
                rare.push(finding);
            }
        }
        self.tally.add_alike("lately", rare, |all| MemorySymptom::SomeFlapped { links: all.len() });
    }
}
