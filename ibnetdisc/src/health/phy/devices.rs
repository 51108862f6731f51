//! Devices as a whole: their power supplies, their firmware, and that they give their registers.

use ibmad::ErrorKind;

use super::firmware::{self, Image};
use crate::fabric::Chassis;
use crate::health::symptom::PhySymptom;
use crate::health::{Check, Exam, Finding, Severity};
use crate::phy::PhyReadings;

const SUPPLY_ADVICE: &str =
    "check its cord, its outlet and its light; replace it if those are sound";
const KEY_ADVICE: &str = "if the subnet has a vendor key, give it (vs_key); or else check the node";

impl Exam<'_> {
    /// Never more than a warning, since the codes of supplies are known only by experiment.
    pub(super) fn check_supplies(&mut self, phy: &PhyReadings) {
        const CHECK: Check = Check::PowerSupply;
        let given = self.given;
        let mut is_seen = Vec::new();
        for switch in given.fabric.chassis().filter(|chassis| chassis.is_switch()) {
            let mut chips = switch.chips().filter_map(|chip| phy.of_node(chip));
            let supplies =
                chips.find(|it| !it.supplies.is_empty()).map_or(&[][..], |it| &it.supplies);
            is_seen.push(!supplies.is_empty() && supplies.iter().all(|it| it.has_power.is_some()));
            let dead = supplies.iter().filter(|supply| supply.has_power == Some(false));
            let mut symptoms = dead.map(|supply| PhySymptom::NoPower { supply: supply.number });
            if let Some(first) = symptoms.next() {
                let finding = Finding::new(CHECK, Severity::Warning, first, SUPPLY_ADVICE);
                self.tally.add(finding.at([given.node(switch.first_node())]).with(symptoms));
            }
        }
        self.tally.cover(&[CHECK], is_seen, "switch", "the state of a power supply is not known");
    }

    pub(super) fn check_firmware(&mut self, phy: &PhyReadings) {
        let given = self.given;
        let images = given.fabric.chassis().flat_map(Chassis::chips).map(|chip| {
            let read = phy.of_node(chip)?;
            Some(Image {
                device: chip,
                board: read.psid.as_ref()?,
                version: read.firmware.as_ref()?,
            })
        });
        let images = Vec::from_iter(images);
        let (seen, lack) = (images.iter().map(Option::is_some), "no PSID and firmware were read");
        self.tally.cover(&[Check::FirmwareMismatch], seen, "node", lack);

        let advice = "give them the same firmware, and restart them";
        let images = images.into_iter().flatten();
        for (finding, places) in firmware::mismatches(images, |chip| given.node(chip), advice) {
            let subject = finding.subject.clone();
            let finding =
                if places.len() == 1 { finding.at(places) } else { finding.affecting(places) };
            self.tally.add(finding.about(subject));
        }
    }

    /// A device that has the registers and does not give them may be hiding a bad cable or fan.
    pub(super) fn check_register_failures(&mut self, phy: &PhyReadings) {
        let given = self.given;
        let is_isolated =
            given.fabric.origin().is_some_and(|it| self.unreachable.contains(&it.key()));
        if is_isolated || self.is_unmanaged {
            return;
        }
        // A node whose counters are silent too has its finding.
        let counters = given.readings.iter().flat_map(|readings| readings.failures());
        let silent = counters.filter(|(_, error)| error.kind() == ErrorKind::Timeout);
        let silent = foldhash::HashSet::from_iter(silent.map(|(port, _)| port.node()));
        let failures = phy.failures().filter_map(|(key, error)| {
            let port =
                given.fabric.port(key).filter(|it| it.peer().is_some() || it.number() == 0)?;
            let is_explained = silent.contains(&key.node())
                || self.unreachable.contains(&port.end_port().key())
                || error.kind() == ErrorKind::Unsupported;
            (!is_explained).then_some((port, error))
        });
        let failures = Vec::from_iter(failures);
        let findings = failures.chunk_by(|a, b| a.0.node() == b.0.node()).map(|group| {
            let (node, error) = (group[0].0.node(), group[0].1.to_string());
            let ports = group.iter().filter(|(port, _)| port.number() != 0).count();
            let symptom = PhySymptom::Unread { ports, error };
            let finding = Finding::new(Check::NoAnswer, Severity::Warning, symptom, KEY_ADVICE);
            finding.at([given.node(node)]).about(format!("{}/phy", node.guid()))
        });
        self.tally.add_alike("phy", findings.collect(), |all| PhySymptom::ManyUnread {
            nodes: all.len(),
            worst: all[0].lead(),
        });
    }
}
