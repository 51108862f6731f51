//! `missing-switch`.

use super::{IF_ON_PURPOSE, host_place, total};
use crate::Port;
use crate::health::symptom::{StructureSymptom, Symptom};
use crate::health::{Check, Exam, Finding, Place, Severity};
use crate::names::{host_list, natural_order};
use crate::structure::loss::{Board, DamagedDirector, Doubt, LoneSwitch, Losses, LostSwitch};
use crate::structure::uplinks::End;
use crate::structure::usual::{counts, grouped};
use crate::structure::{Host, Structure};

const CHECK: Check = Check::MissingSwitch;
/// Of more lost switches, the sentences only give the sum.
const MOST_TOLD: usize = 4;

impl<'a> Exam<'a> {
    pub(super) fn report_lost_switches(
        &mut self,
        structure: &Structure<'a>,
        losses: &Losses<'_, 'a>,
    ) {
        let given = self.given;
        let is_felt = |lost: &&LostSwitch<'_, 'a>| {
            let mut lowers = lost.below.iter().filter_map(|port| structure.switch(port.node()));
            given.job.is_none()
                || lost.hosts.iter().any(|host| given.covers_host(host))
                || lowers.any(|switch| given.goes_up_from(structure, switch))
        };
        let felt = losses.switches.iter().filter(is_felt);
        for (tier, lost) in grouped(felt.map(|lost| (lost.tier, lost))) {
            self.tally.add(self.of_lost_switches(structure, losses, tier, &lost));
        }
        self.doubt_halved_hosts(losses);
        for director in losses.directors.iter().filter(|it| given.covers_switch(it.switch)) {
            self.tally.add(self.of_director(structure, losses, director));
        }
        for lone in losses.lone_switches.iter().filter(|_| given.job.is_none()) {
            self.tally.add(self.of_lone_switch(lone));
        }
        let mut trunks = losses.dark_trunks.clone();
        trunks.retain(|port| given.covers(port.node().guid()));
        if !trunks.is_empty() {
            let symptom = StructureSymptom::LostTrunks { ports: trunks.len() };
            let advice = format!("follow the cables from these ports; {IF_ON_PURPOSE}");
            let finding = Finding::new(CHECK, Severity::Warning, symptom, advice).about("trunks");
            let finding = finding.affecting(trunks.iter().map(|&port| given.port(port)));
            self.tally.add(self.with_tasks(finding, structure, &trunks));
        }
    }

    /// Hosts that may have lost half their rails are not known to be sound, and nor is their job.
    fn doubt_halved_hosts(&mut self, losses: &Losses<'_, 'a>) {
        let given = self.given;
        let hosts = losses.halved_hosts.iter().filter(|host| given.covers_host(host));
        let names = Vec::from_iter(hosts.map(|host| host.name()));
        if given.job.is_some() && !names.is_empty() {
            let hosts = host_list(names.iter().copied());
            let gap = format!("leaves are gone that may have been half the rails of {hosts}");
            self.tally.leave_out(&[CHECK], &gap);
            self.tally.require_whole([CHECK]);
        }
        self.tally.doubt_hosts(CHECK, &names);
    }

    /// One finding for a tier, as its switches often go together: with a rack, or as a rail.
    fn of_lost_switches(
        &self,
        structure: &Structure<'a>,
        losses: &Losses<'_, 'a>,
        tier: usize,
        lost: &[&LostSwitch<'_, 'a>],
    ) -> Finding {
        let given = self.given;
        let is_sure = |lost: &LostSwitch<'_, 'a>| lost.doubt != Some(Doubt::HostsAreOff);
        let sure = Vec::from_iter(lost.iter().copied().filter(|it| is_sure(it)));
        let counted = if sure.is_empty() { lost } else { &sure };
        let groups = counts(lost.iter().filter_map(|it| it.rail_group)).len();
        let all_groups = structure.switches().iter().filter_map(|it| it.rail_group()).max();
        let summary = StructureSymptom::LostSwitches {
            tier,
            switches: sure.len(),
            in_doubt: lost.len() - sure.len(),
            cables: counted.iter().map(|it| it.ports().count()).sum(),
            rate: total(counted.iter().filter(|it| it.ports().next().is_some()).map(|it| it.rate)),
            whole_rail: Some(groups) == all_groups && sure.len() == groups,
        };

        // The hosts of a leaf are cut off, or have lost a rail.
        let is_critical = sure.iter().any(|lost| {
            let mut lowers = lost.below.iter().filter_map(|port| structure.switch(port.node()));
            lost.below.is_empty() || lowers.any(|switch| losses.is_heavy_at(switch))
        });
        let severity = if is_critical { Severity::Critical } else { Severity::Warning };
        let ports = Vec::from_iter(lost.iter().flat_map(|it| it.ports()));
        let advice = if ports.is_empty() {
            "find the leaf that these adapters are cabled to, and check its power and its uplinks"
                .into()
        } else {
            format!(
                "follow the cables from these ports, and check the power of what is there; {IF_ON_PURPOSE}"
            )
        };
        let mut finding = Finding::new(CHECK, severity, summary, advice);

        let each = lost.iter().map(|lost| StructureSymptom::LostSwitch {
            tier: Some(tier).filter(|_| lost.doubt != Some(Doubt::TierAbove)),
            pod: lost.pod,
            rail_group: lost.rail_group,
            rail: lost.rail,
            ports: lost.ports().map(|port| self.label_port(structure, port)).collect(),
            is_sure: is_sure(lost),
        });
        for (symptom, one) in each.zip(lost) {
            let is_told = lost.len() <= MOST_TOLD && one.ports().next().is_some();
            finding =
                if is_told { finding.with([symptom]) } else { finding.with_details([symptom]) };
        }
        if lost.iter().any(|it| it.doubt == Some(Doubt::TierAbove)) {
            finding.push(StructureSymptom::MayBeAbove {});
        }
        let rails =
            lost.iter().flat_map(|it| it.hosts.iter().map(|&host| ((it.rail, it.adapter), host)));
        let mut victims: Vec<&Host<'a>> = Vec::new();
        for ((rail, adapter), hosts) in grouped(rails.filter(|(_, host)| given.covers_host(host))) {
            let mut names = Vec::from_iter(hosts.iter().map(|host| host.name()));
            names.sort_by(|a, b| natural_order(a, b));
            names.dedup();
            let (count, adapter) = (names.len(), adapter.map(str::to_owned));
            finding.push(StructureSymptom::LostRail {
                hosts: host_list(names),
                count,
                adapter,
                rail,
            });
            victims.extend(hosts);
        }
        if tier == 1 && !losses.halved_hosts.is_empty() {
            let hosts = host_list(losses.halved_hosts.iter().map(|host| host.name()));
            let count = losses.halved_hosts.len();
            finding.push(StructureSymptom::MayHaveLostRails { hosts, count });
        }
        let mut seen = foldhash::HashSet::default();
        victims.retain(|host| seen.insert(host.name()));

        let culprits = Vec::from_iter(ports.iter().map(|&port| given.port(port)));
        let places = culprits.iter().cloned().chain(victims.into_iter().map(host_place));
        let finding =
            finding.affecting(places).about(format!("tier-{tier}")).weighing(lost.len() as u64);
        let finding = if culprits.is_empty() { finding } else { finding.blaming(culprits) };
        self.with_tasks(
            finding,
            structure,
            &Vec::from_iter(counted.iter().flat_map(|it| it.ports())),
        )
    }

    fn of_director(
        &self,
        structure: &Structure<'a>,
        losses: &Losses<'_, 'a>,
        damage: &DamagedDirector<'_, 'a>,
    ) -> Finding {
        let given = self.given;
        let director = given.label(structure, End::new(damage.switch, None));
        let mut lowers = damage.outer_ports.iter().filter_map(|port| structure.switch(port.node()));
        let mut is_critical = lowers.any(|switch| losses.is_heavy_at(switch));
        let mut symptoms = Vec::new();
        for &(board, chips, left) in &damage.lost {
            is_critical |= 4 * chips >= chips + left;
            if board == Board::LineCard {
                // The hosts of a card are cut off with it.
                is_critical |= damage.switch.tier() == Some(1);
                let cables = damage.outer_ports.len();
                symptoms.push(StructureSymptom::LostLineCards { chips, left, cables });
            } else {
                symptoms.push(StructureSymptom::LostSpineBoards { chips, left });
            }
        }
        if !damage.dead_links.is_empty() {
            let ports = damage.dead_links.iter().map(|&port| given.port(port)).collect();
            symptoms.push(StructureSymptom::InnerLinksDown { ports });
        }
        let (check, advice) = if damage.lost.is_empty() {
            (Check::MissingUplink, crate::health::work::BOARD_ADVICE.to_owned())
        } else {
            (CHECK, format!("check the director's boards and their power; {IF_ON_PURPOSE}"))
        };
        let severity = if is_critical { Severity::Critical } else { Severity::Warning };
        let ports = damage.outer_ports.iter().chain(&damage.dead_links).chain(&damage.inner_ports);
        Finding::new(check, severity, symptoms.remove(0), advice)
            .at([director])
            .with(symptoms)
            .affecting(ports.map(|&port| given.port(port)))
            .about(damage.switch.chassis().guid())
    }

    fn of_lone_switch(&self, lone: &LoneSwitch<'_, 'a>) -> Finding {
        let given = self.given;
        let symptom =
            StructureSymptom::NoTrunks { ports: lone.ports.iter().map(|it| it.number()).collect() };
        let severity = if lone.is_likely_idle { Severity::Info } else { Severity::Warning };
        let advice = format!(
            "if the fabric has more switches, check this one's uplinks and the power of the spines; {IF_ON_PURPOSE}"
        );
        Finding::new(CHECK, severity, symptom, advice)
            .at([given.node(lone.switch.node())])
            .affecting(lone.ports.iter().map(|&port| given.port(port)))
    }

    pub(super) fn label_port(&self, structure: &Structure<'a>, port: Port<'a>) -> Place {
        self.given.label(structure, End::at(port))
    }

    /// Gives each of these ports its row in the work list, and says which are disabled.
    fn with_tasks(
        &self,
        mut finding: Finding,
        structure: &Structure<'a>,
        ports: &[Port<'a>],
    ) -> Finding {
        let mut disabled = Vec::new();
        for &port in ports {
            if port.is_disabled() {
                disabled.push(self.label_port(structure, port));
                finding = finding.enabling([self.given.port(port)]);
            } else {
                finding = finding.connecting([self.given.port(port)]);
            }
        }
        if let Some(first) = disabled.first().cloned() {
            let figures =
                StructureSymptom::Disabled { cables: disabled.len(), ports: disabled, rate: None };
            finding.push(Symptom::at(first, figures));
        }
        finding
    }
}
