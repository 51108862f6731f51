//! `module-light`: each lane's light, against its module's own limits.

use super::{can_judge, link_ends, module};
use crate::health::symptom::PhySymptom;
use crate::health::{Check, Exam, Finding, Severity, Symptom};
use crate::phy::{Module, PhyReadings, dbm};

const RECEIVER_ADVICE: &str =
    "clean and reseat both plugs; if that does not help, replace the cable or the far module";
const SENDER_ADVICE: &str = "replace the module that sends";

impl Exam<'_> {
    pub(super) fn check_light(&mut self, phy: &PhyReadings) {
        const CHECK: Check = Check::ModuleLight;
        let given = self.given;
        let ends = || link_ends(given.fabric).filter(|end| end.takes_cable());
        let can_tell = |it: &Module| can_judge(it, it.lanes().map(|lane| lane.rx_milliwatts));
        let seen = ends().map(|end| module(phy, end).is_some_and(can_tell));
        self.tally.cover(&[CHECK], seen, "port", "no light and its limits were read");

        for end in ends().filter(|&end| phy.of_port(end).is_some_and(|port| port.is_up)) {
            let lanes = module(phy, end).into_iter().flat_map(Module::lanes);
            for (number, lane) in lanes.enumerate() {
                for (is_sent, gauge) in [(false, lane.rx_milliwatts), (true, lane.tx_milliwatts)] {
                    let Some(gauge) = gauge else { continue };
                    let Some(limit) = gauge.broken_limit() else { continue };
                    let (dbm, limit_dbm) = (dbm(gauge.value), dbm(limit));
                    let symptom = PhySymptom::Light { lane: number, is_sent, dbm, limit_dbm };
                    let symptom = Symptom::at(given.port(end), symptom);
                    let advice = if is_sent { SENDER_ADVICE } else { RECEIVER_ADVICE };
                    let finding = Finding::new(CHECK, Severity::Warning, symptom, advice);
                    // A weak laser explains a dark receiver, so its advice leads.
                    self.blame_link(end, finding.weighing(is_sent.into()));
                }
            }
        }
    }
}
