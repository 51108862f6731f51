//! Fans, and the temperatures of chips and modules.
//!
//! They are judged box by box, since they have one cause: a switch that has lost a fan has a hot
//! chip and hot modules too. That is one finding, and no cable of it needs reseating.

use super::{can_judge, link_ends, module};
use crate::Port;
use crate::fabric::Chassis;
use crate::health::symptom::PhySymptom;
use crate::health::{Check, Exam, Finding, Severity, Symptom};
use crate::phy::{Fan, Module, PhyReadings};
use crate::structure::usual::grouped;

/// So many hot modules in one switch are no coincidence, however many others it has.
const MANY_MODULES: usize = 4;

const FAN_ADVICE: &str = "reseat that fan, and replace it if it stays so";
const AIRFLOW_ADVICE: &str =
    "check its fans, that nothing blocks its air, and the cooling of its rack";
const MODULE_ADVICE: &str = "check the airflow; if its neighbours are sound, replace the module";

/// A module that is outside its limits, by the port that stands for it.
struct OddModule<'a> {
    port: Port<'a>,
    /// By how many degrees it is too hot. It is negative if the module is too cold.
    excess: f64,
    symptom: Symptom,
}

impl Exam<'_> {
    pub(super) fn check_cooling(&mut self, phy: &PhyReadings) {
        self.cover_cooling(phy);
        for chassis in self.given.fabric.chassis() {
            let fans = fans(phy, chassis);
            let mut faults = Vec::from_iter(fans.iter().filter_map(fan_fault));
            let has_bad_fan = !faults.is_empty();
            faults.extend(self.hot_sensors(phy, chassis));

            let (measured, mut modules) = self.odd_modules(phy, chassis);
            let hot = modules.iter().filter(|module| module.excess > 0.0).count();
            let is_airflow = chassis.is_switch()
                && (!faults.is_empty() || hot >= MANY_MODULES || (hot > 1 && 2 * hot > measured));
            if is_airflow {
                let hot = modules.extract_if(.., |module| module.excess > 0.0).collect();
                faults.extend(hot_modules(hot, measured));
            }
            if let (Some(last), Some(fans), false) =
                (faults.last_mut(), sound_fans(fans), has_bad_fan)
            {
                last.push(fans);
            }
            // Findings with one subject are joined, and the first check among them leads.
            for fault in faults {
                self.tally.add_to_cable(fault.at([self.given.node(chassis.first_node())]));
            }
            for OddModule { port, symptom, .. } in modules {
                let check = Check::ModuleTemperature;
                self.blame_link(
                    port,
                    Finding::new(check, Severity::Warning, symptom, MODULE_ADVICE),
                );
            }
        }
    }

    fn cover_cooling(&mut self, phy: &PhyReadings) {
        let fabric = self.given.fabric;
        let can_tell = |module: &Module| can_judge(module, [module.celsius()]);
        let ends = link_ends(fabric).filter(|end| end.takes_cable());
        let seen = ends.map(|end| module(phy, end).is_some_and(can_tell));
        let lack = "no temperature and its limits were read";
        self.tally.cover(&[Check::ModuleTemperature], seen, "port", lack);

        let seen = fabric.chassis().flat_map(Chassis::chips).map(|chip| {
            let mut sensors = phy.of_node(chip).into_iter().flat_map(|it| &it.temperatures);
            sensors.any(|sensor| sensor.is_sound().is_some())
        });
        self.tally.cover(&[Check::DeviceTemperature], seen, "node", lack);

        let seen = fabric.chassis().filter(|chassis| chassis.is_switch()).map(|switch| {
            let fans = fans(phy, switch);
            !fans.is_empty() && fans.iter().all(|fan| fan.is_sound().is_some())
        });
        self.tally.cover(&[Check::FanSpeed], seen, "switch", "no fans and their limits were read");
    }

    fn hot_sensors(&self, phy: &PhyReadings, chassis: Chassis<'_>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for chip in chassis.chips() {
            let sensors = phy.of_node(chip).into_iter().flat_map(|it| &it.temperatures);
            for hot in sensors.filter(|sensor| sensor.is_sound() == Some(false)) {
                let (sensor, celsius, limit) = (hot.sensor, hot.celsius, hot.max_celsius);
                let symptom = PhySymptom::DeviceHeat { sensor, celsius, limit };
                let symptom = Symptom::at(self.given.node(chip), symptom);
                let check = Check::DeviceTemperature;
                findings.push(Finding::new(check, Severity::Warning, symptom, AIRFLOW_ADVICE));
            }
        }
        findings
    }

    /// How many modules of a box tell their temperature, and those that are outside their limits.
    fn odd_modules<'f>(
        &self,
        phy: &PhyReadings,
        chassis: Chassis<'f>,
    ) -> (usize, Vec<OddModule<'f>>) {
        // One module may serve two ports of a cage, and each plane of those.
        let by_module = chassis.chips().flat_map(|chip| chip.ports()).filter_map(|port| {
            let module = module(phy, port)?;
            Some((module.serial.as_ref().ok_or(port.connector().key()), (port, module.celsius()?)))
        });
        let modules = grouped(by_module);
        let mut odd = Vec::new();
        for ports in modules.values() {
            let broken =
                ports.iter().filter_map(|&(port, it)| Some((port, it.value, it.broken_limit()?)));
            // A port with a link names the cable too.
            let Some((port, celsius, limit)) = broken.min_by_key(|it| it.0.peer().is_none()) else {
                continue;
            };
            let mut other_ports = Vec::from_iter(ports.iter().map(|it| it.0.connector().number()));
            other_ports.retain(|&number| number != port.connector().number());
            other_ports.sort_unstable();
            other_ports.dedup();
            let symptom = PhySymptom::ModuleHeat { celsius, limit, other_ports };
            let symptom = Symptom::at(self.given.port(port), symptom);
            odd.push(OddModule { port, excess: celsius - limit, symptom });
        }
        (modules.len(), odd)
    }
}

/// Each chip of a box may tell of its fans, so the first that does speaks for all.
fn fans<'a>(phy: &'a PhyReadings, chassis: Chassis<'_>) -> &'a [Fan] {
    let mut chips = chassis.chips().filter_map(|chip| phy.of_node(chip));
    chips.find(|chip| !chip.fans.is_empty()).map_or(&[], |chip| &chip.fans)
}

fn fan_fault(fan: &Fan) -> Option<Finding> {
    let Fan { number, rpm, min_rpm, max_rpm, .. } = *fan;
    let symptom = PhySymptom::Fan { fan: number, rpm, min_rpm, max_rpm };
    let is_faulty = fan.is_sound() == Some(false);
    is_faulty.then(|| Finding::new(Check::FanSpeed, Severity::Warning, symptom, FAN_ADVICE))
}

fn sound_fans(fans: &[Fan]) -> Option<PhySymptom> {
    let speeds = fans.iter().filter_map(|fan| fan.rpm);
    let (min_rpm, max_rpm) = (speeds.clone().min()?, speeds.clone().max()?);
    Some(PhySymptom::SoundFans { fans: speeds.count(), min_rpm, max_rpm })
}

fn hot_modules(hot: Vec<OddModule<'_>>, measured: usize) -> Option<Finding> {
    let worst = Box::new(hot.iter().max_by(|a, b| a.excess.total_cmp(&b.excess))?.symptom.clone());
    let symptom = PhySymptom::ModulesHot { hot: hot.len(), measured, worst };
    let finding =
        Finding::new(Check::ModuleTemperature, Severity::Warning, symptom, AIRFLOW_ADVICE);
    Some(finding.with_details(hot.into_iter().map(|module| module.symptom)))
}
