//! `adaptive-routing` and `port-unhealthy`: what NVIDIA's switches say of themselves.

use std::collections::BTreeSet;

use crate::health::symptom::RouteSymptom;
use crate::health::{Check, Exam, Finding, Severity, Symptom};
use crate::routes::{AdaptiveRouting, Routing};
use crate::structure::usual::grouped;

/// Storage and CPU hosts have one or two adapters. GPU hosts have one for each GPU or pair of them.
const GPU_HOST_ADAPTERS: usize = 4;

const DIFFERS_ADVICE: &str =
    "have the subnet manager sweep again, and look in its log and settings for that switch";
const OFF_ADVICE: &str = "if that is not by design, choose a routing engine such as ar_updn; \
                          collective operations gain most from it";
const CABLE_ADVICE: &str = "clean and reseat both plugs; if the mark comes back, replace the cable";
const PORT_ADVICE: &str =
    "look in the subnet manager's log for that port, and check the node behind it";

impl Exam<'_> {
    pub(super) fn check_adaptive_routing(&mut self) {
        let Some(adaptive) = self.given.routing.map(Routing::adaptive) else {
            let checks = [Check::AdaptiveRouting, Check::PortUnhealthy];
            return self.tally.skip(&checks, "the switches were not asked for their routes");
        };
        self.check_levels(adaptive);
        self.check_port_health(adaptive);
    }

    fn check_levels(&mut self, adaptive: &AdaptiveRouting) {
        const CHECK: Check = Check::AdaptiveRouting;
        let given = self.given;
        let switches = given.fabric.switches().map(|it| (adaptive.levels(it.guid()), it));
        let switches = Vec::from_iter(switches);
        let seen = switches.iter().map(|(levels, _)| levels.is_some());
        self.tally.cover(&[CHECK], seen, "switch", "nothing was told of adaptive routing");

        let told = switches.into_iter().filter_map(|(levels, switch)| Some((levels?, switch)));
        let mut groups = Vec::from_iter(grouped(told));
        // In a tie, those with fewer levels were missed when it was turned on.
        groups.sort_by_key(|(levels, switches)| (switches.len(), levels.iter().count()));
        let Some((usual, most)) = groups.pop() else { return };
        if groups.is_empty() && !usual.is_on() && self.has_gpu_hosts() {
            let symptom = RouteSymptom::AdaptiveOff { switches: most.len() };
            self.tally.add(Finding::new(CHECK, Severity::Info, symptom, OFF_ADVICE));
        }
        for (levels, odd) in groups {
            let (switches, others) = (odd.len(), most.len());
            let symptom = RouteSymptom::AdaptiveDiffers { levels, switches, usual, others };
            let finding = Finding::new(CHECK, Severity::Warning, symptom, DIFFERS_ADVICE);
            let boxes = BTreeSet::from_iter(odd.iter().map(|chip| chip.chassis()));
            let places = boxes.iter().map(|chassis| given.node(chassis.first_node()));
            let finding =
                if boxes.len() == 1 { finding.at(places) } else { finding.affecting(places) };
            self.tally.add(finding.about(levels.to_string().replace(' ', "-")));
        }
    }

    /// Whether GPU hosts have most of the adapters that are in a host.
    fn has_gpu_hosts(&self) -> bool {
        let sizes = self.structure.hosts().iter().map(|host| host.adapters().len());
        let of_gpu_hosts: usize = sizes.clone().filter(|&size| size >= GPU_HOST_ADAPTERS).sum();
        2 * of_gpu_hosts > sizes.sum()
    }

    fn check_port_health(&mut self, adaptive: &AdaptiveRouting) {
        const CHECK: Check = Check::PortUnhealthy;
        let given = self.given;
        let seen = given.fabric.switches().map(|switch| adaptive.knows_health(switch.guid()));
        self.tally.cover(&[CHECK], seen, "switch", "nothing was told of the ports' health");
        for (key, reason) in adaptive.unhealthy_ports() {
            let Some(port) = given.fabric.port(key) else { continue };
            let (code, name) = (reason.get(), reason.name().map(str::to_owned));
            let symptom =
                Symptom::at(given.port(port), RouteSymptom::Unhealthy { code, reason: name });
            if reason.is_bit_errors() {
                self.blame_link(
                    port,
                    Finding::new(CHECK, Severity::Warning, symptom, CABLE_ADVICE),
                );
            } else {
                let finding = Finding::new(CHECK, Severity::Warning, symptom, PORT_ADVICE);
                self.tally.add_to_cable(finding.at(given.ends(port)));
            }
        }
    }
}
