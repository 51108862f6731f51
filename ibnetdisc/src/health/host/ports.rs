//! The host's ports: that those are active which should be, and at their rate.

use ibsysfs::EventKind;

use super::HostExam;
use super::devices::NO_ADAPTER;
use super::scope::{self, LocalPort, place, place_of_event};
use crate::health::activation::{INACTIVE_ADVICE, is_waiting};
use crate::health::links::SLOW_ADVICE;
use crate::health::symptom::{ActivationSymptom, HostSymptom};
use crate::health::{Check, Finding, Place, Severity, Symptom};
use crate::types::{Counter, PortState};

const UNREADABLE: &str = "the state of a port cannot be read";
const NEEDS_ROOT: &str = "only root can tell some devices from NVSwitch management functions";
const DOWN_ADVICE: &str = "check its cable, the switch port and the subnet manager";

impl HostExam<'_> {
    pub(super) fn check_count(&mut self) {
        const CHECK: Check = Check::MissingPort;
        let Some(expected) = self.given.ports else {
            if self.given.named.is_empty() && self.earlier.is_none() {
                self.tally.skip(&[CHECK], "no number of ports is expected");
            }
            return;
        };
        self.tally.looked(&[CHECK]);
        let active = self.active();
        let idle =
            self.ports.iter().filter(|local| local.is_infiniband() && !local.port.is_active());
        let idle: Vec<_> = idle.copied().collect();
        let unknown = self.now.devices.iter().filter(|device| device.ports.is_empty()).count()
            + idle.iter().filter(|local| local.port.state.is_none()).count();
        if active >= expected {
            return;
        } else if active + unknown >= expected {
            return self.tally.skip(&[CHECK], UNREADABLE);
        } else if active + unknown + self.doubtful() >= expected {
            return self.tally.skip(&[CHECK], NEEDS_ROOT);
        }
        let adapters = self.now.devices.len() + self.doubtful();
        let symptom = HostSymptom::TooFewPorts { active, expected, adapters };
        let is_unmanaged = !idle.is_empty() && idle.iter().all(|it| is_waiting(it.port.state));
        let advice = match is_unmanaged {
            true => INACTIVE_ADVICE,
            false => "check the cables of the ports that are down, and that every adapter is there",
        };
        let states = idle.iter().map(|&local| Symptom::at(local.place(), not_active(local)));
        let finding = Finding::new(CHECK, Severity::Critical, symptom, advice).with(states);
        self.tally.add(finding.affecting(idle.iter().map(|local| local.place())));
        if self.tally.admit(CHECK) {
            self.missed.extend(idle.iter().map(|local| local.place()));
        }
    }

    /// How many active ports were left out because they may be management functions.
    fn doubtful(&self) -> usize {
        let is_left_out = |local: &LocalPort<'_>| {
            let is_named = self.given.named.iter().any(|named| named.device == local.device.name);
            scope::may_be_management(local.device) && !is_named
        };
        scope::ports(self.given.snapshot).filter(is_left_out).filter(|l| l.port.is_active()).count()
    }

    pub(super) fn check_named_ports(&mut self) {
        for named in &self.given.named {
            let Some(device) = self.now.devices.iter().find(|d| d.name == named.device) else {
                self.tally.skip(&[Check::MissingPort], "an expected device is not there");
                continue;
            };
            self.tally.looked(&[Check::MissingPort]);
            let ports = device.ports.iter().filter(|p| named.port.is_none_or(|n| n == p.number));
            if ports.clone().any(|port| port.is_active()) {
                continue;
            }
            if device.ports.is_empty() || ports.clone().any(|port| port.state.is_none()) {
                self.tally.skip(&[Check::MissingPort], UNREADABLE);
            } else if ports.clone().next().is_none() {
                let place = place(&device.name, device.node_guid, named.port);
                self.miss(place, Severity::Critical, HostSymptom::Absent {});
            }
            for port in ports.filter(|port| port.state.is_some()) {
                let local = LocalPort { device, port };
                self.miss(local.place(), Severity::Critical, not_active(local));
            }
        }
    }

    pub(super) fn check_lost_ports(&mut self) {
        if self.earlier.is_some() {
            self.tally.looked(&[Check::MissingPort]);
        }
        for event in self.events.clone().iter().filter(|event| event.port.is_some()) {
            let symptom = match event.kind {
                // Unless changes are what is asked about, this is `link-inactive`.
                EventKind::WentDown { state }
                    if is_waiting(Some(state)) && !self.given.only_new =>
                {
                    continue;
                }
                EventKind::WentDown { state } => HostSymptom::WentDown { state },
                EventKind::Vanished => HostSymptom::PortVanished {},
                _ => continue,
            };
            let may_be_down = self.is_unnamed(&event.device, event.port);
            let severity = if may_be_down { Severity::Info } else { Severity::Critical };
            self.miss(place_of_event(event), severity, symptom);
        }
    }

    /// Without an expectation, only a port's own past tells whether it should be up.
    pub(super) fn check_down_ports(&mut self) {
        if self.given.ports.is_some() || !self.given.named.is_empty() {
            return;
        }
        for local in self.ports.clone() {
            if local.port.state != Some(PortState::DOWN) {
                continue;
            }
            // The count starts with the host, so a link that went down has been up since then.
            let times = local.port.counters.standard().get(Counter::LINK_DOWNED);
            let times = times.map(|count| count.value());
            let severity = if times > Some(0) { Severity::Warning } else { Severity::Info };
            self.miss(local.place(), severity, HostSymptom::Down { times });
        }
    }

    fn miss(&mut self, place: Place, severity: Severity, symptom: HostSymptom) {
        if self.tally.admit(Check::MissingPort) && self.missed.insert(place.clone()) {
            let advice = match symptom.port_state() {
                state if is_waiting(state) => INACTIVE_ADVICE,
                _ if severity == Severity::Info => "nothing, unless it should have a link",
                _ => DOWN_ADVICE,
            };
            let finding = Finding::new(Check::MissingPort, severity, symptom, advice);
            self.tally.add_to_cable(finding.at([place]));
        }
    }

    pub(super) fn check_states(&mut self) {
        const CHECKS: [Check; 2] = [Check::LinkInactive, Check::NoLid];
        let linked = self.ports.iter().filter(|local| local.port.state != Some(PortState::DOWN));
        let linked: Vec<_> = linked.filter(|local| local.is_infiniband()).collect();
        if linked.iter().all(|local| local.port.state.is_none()) {
            let reason = match self.doubtful() {
                1.. => NEEDS_ROOT,
                0 if self.now.devices.is_empty() => NO_ADAPTER,
                0 => "no InfiniBand port is known to have a link",
            };
            return self.tally.skip(&CHECKS, reason);
        }
        let states = linked.iter().map(|local| local.port.state.is_some());
        self.tally.cover(&[Check::LinkInactive], states, "port", "no state can be read");
        let lids = linked.iter().map(|local| local.port.state.and(local.port.lid).is_some());
        self.tally.cover(&[Check::NoLid], lids, "port", "no LID can be read");
        for local in linked.into_iter().filter(|local| !self.missed.contains(&local.place())) {
            let finding = match (local.port.state, local.port.lid) {
                (Some(state), _) if is_waiting(Some(state)) => {
                    let is_spare = self.is_spare(&local.device.name, Some(local.port.number));
                    let severity = if is_spare { Severity::Info } else { Severity::Warning };
                    let symptom = ActivationSymptom::Inactive { state };
                    Finding::new(Check::LinkInactive, severity, symptom, INACTIVE_ADVICE)
                }
                (_, Some(lid)) if local.port.is_active() && !lid.is_unicast() => {
                    let symptom = ActivationSymptom::NoLid { lid };
                    Finding::new(Check::NoLid, Severity::Warning, symptom, INACTIVE_ADVICE)
                }
                _ => continue,
            };
            self.tally.add(finding.at([local.place()]));
        }
    }

    pub(super) fn check_rates(&mut self) {
        const CHECK: Check = Check::SlowerThanExpected;
        let slow = |symptom| Finding::new(CHECK, Severity::Critical, symptom, SLOW_ADVICE);
        for event in &self.events {
            if let EventKind::Slowed { from, to } = event.kind {
                let finding = slow(HostSymptom::Slowed { from, to });
                self.tally.add_to_cable(finding.at([place_of_event(event)]));
            }
        }
        let active = Vec::from_iter(self.ports.iter().filter(|local| local.port.is_active()));
        let Some(expected) = self.given.rate else {
            if self.earlier.is_none() {
                return self.tally.skip(&[CHECK], "no rate is expected");
            }
            let seen = active.iter().map(|local| local.rate().is_some());
            return self.tally.cover(&[CHECK], seen, "port", "no rate is known");
        };
        if active.is_empty() && self.given.ports != Some(0) {
            let reason = if self.now.devices.is_empty() { NO_ADAPTER } else { "no port is active" };
            return self.tally.skip(&[CHECK], reason);
        }
        self.tally.looked(&[CHECK]);
        let fast = active.iter().filter(|it| it.is_infiniband() && it.has_rate(expected)).count();
        for local in active {
            if !self.must_be_fast(&local.device.name, Some(local.port.number), fast) {
                continue;
            }
            match local.rate() {
                None => self.tally.skip(&[CHECK], "the rate of a port cannot be read"),
                Some(rate) if rate.total() < expected => {
                    let expected_bytes_per_second = expected.bytes_per_second();
                    let finding = slow(HostSymptom::BelowRate { rate, expected_bytes_per_second });
                    self.tally.add_to_cable(finding.at([local.place()]));
                }
                Some(_) => {}
            }
        }
    }

    /// Whether the expected rate is asked of this device or port, on a host where so many ports
    /// are `fast` enough. A slower spare, as for storage, is no fault.
    pub(super) fn must_be_fast(&self, device: &str, port: Option<u8>, fast: usize) -> bool {
        let names_none = self.given.named.is_empty();
        let is_named = !names_none && !self.is_unnamed(device, port);
        is_named || self.given.ports.map_or(names_none, |count| fast < count)
    }
}

fn not_active(local: LocalPort<'_>) -> HostSymptom {
    HostSymptom::NotActive { state: local.port.state, phys_state: local.port.phys_state }
}
