//! The ports of the local host.

use std::collections::BTreeSet;

use ibsysfs::{DeviceSnapshot, LinkLayer, PortSnapshot, Snapshot};

use super::activation::{INACTIVE_ADVICE, is_waiting};
use super::links::SLOW_ADVICE;
use super::symptoms::{self, Patient, Symptoms};
use super::tally::{Tally, plural};
use super::{Check, Finding, Place, Report, Severity};
use crate::format::Thresholds;
use crate::types::{CapabilityMask, Counter, PortState, Rate, Text};

const PORT_CHECKS: [Check; 4] =
    [Check::MissingPort, Check::LinkInactive, Check::NoLid, Check::SlowerThanExpected];

/// The checks of the local host's InfiniBand ports. It needs no privileges.
///
/// A port that is down may be so by design, so it counts only against an expectation.
///
/// ```no_run
/// use ibnetdisc::health::HostCheckup;
/// use ibnetdisc::types::Rate;
///
/// let snapshot = ibsysfs::Sysfs::new().snapshot()?;
/// let ndr = Rate::from_bits_per_second(400_000_000_000);
/// for finding in HostCheckup::new(&snapshot).expect_ports(8).expect_rate(ndr).run().findings() {
///     println!("{finding}");
/// }
/// # Ok::<(), ibsysfs::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a checkup does nothing until it is run"]
pub struct HostCheckup<'a> {
    snapshot: &'a Snapshot,
    earlier: Option<&'a Snapshot>,
    thresholds: Option<&'a Thresholds>,
    ports: Option<usize>,
    rate: Option<Rate>,
    ignored: BTreeSet<Check>,
}

#[derive(Clone, Copy)]
struct LocalPort<'a> {
    device: &'a DeviceSnapshot,
    port: &'a PortSnapshot,
}

impl LocalPort<'_> {
    fn place(self) -> Place {
        let name = Text::from(self.device.name.as_str()).to_string();
        Place { node: self.device.node_guid, port: Some(self.port.number), name }
    }

    fn is_active(self) -> bool {
        matches!(self.port.state, Some(PortState::ACTIVE | PortState::ACTIVE_DEFER))
    }
}

/// The InfiniBand ports, without the planes that a multi-plane adapter shows as a second device.
fn local_ports(snapshot: &Snapshot) -> Vec<LocalPort<'_>> {
    let guid = |device: &DeviceSnapshot| device.ports.iter().find_map(|port| port.guid);
    let lacks_smi = |device: &DeviceSnapshot| {
        let mut masks = device.ports.iter().filter_map(|port| port.capability_mask);
        masks.any(|mask| mask.contains(CapabilityMask::SM_DISABLED))
    };
    let split: BTreeSet<_> =
        snapshot.devices.iter().filter(|d| lacks_smi(d)).filter_map(guid).collect();
    let is_planes = |device| !lacks_smi(device) && guid(device).is_some_and(|g| split.contains(&g));
    let devices = snapshot.devices.iter().filter(|&device| !is_planes(device));
    let ports =
        devices.flat_map(|device| device.ports.iter().map(move |port| LocalPort { device, port }));
    ports
        .filter(|local| local.port.link_layer.is_none_or(|layer| layer == LinkLayer::InfiniBand))
        .collect()
}

impl<'a> HostCheckup<'a> {
    /// Checks the states and counters of the ports in `snapshot`.
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let ignored = BTreeSet::new();
        Self { snapshot, earlier: None, thresholds: None, ports: None, rate: None, ignored }
    }

    /// Also checks that at least so many ports are active.
    pub fn expect_ports(self, count: usize) -> Self {
        Self { ports: Some(count), ..self }
    }

    /// Also checks that active ports have at least this rate: all, or as many as are expected.
    pub fn expect_rate(self, rate: Rate) -> Self {
        Self { rate: Some(rate), ..self }
    }

    /// Also checks how the counters grew since this earlier snapshot.
    pub fn since(self, earlier: &'a Snapshot) -> Self {
        Self { earlier: Some(earlier), ..self }
    }

    /// As [`Checkup::thresholds`](super::Checkup::thresholds).
    pub fn thresholds(self, thresholds: &'a Thresholds) -> Self {
        Self { thresholds: Some(thresholds), ..self }
    }

    /// Turns these checks off.
    pub fn ignore(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.ignored.extend(checks);
        self
    }

    /// Runs the checks.
    pub fn run(&self) -> Report {
        let mut tally = Tally::new(PORT_CHECKS.into_iter().chain(symptoms::CHECKS), &self.ignored);
        let ports = local_ports(self.snapshot);
        let is_short = self.check_count(&ports, &mut tally);
        self.check_states(&ports, is_short, &mut tally);
        self.check_rates(&ports, &mut tally);
        self.check_counters(&ports, &mut tally);
        tally.finish()
    }

    /// Tells whether it reported that ports are missing.
    fn check_count(&self, ports: &[LocalPort<'_>], tally: &mut Tally) -> bool {
        let Some(expected) = self.ports else {
            tally.skip(&[Check::MissingPort], "no number of ports is expected");
            return false;
        };
        let (active, idle): (Vec<LocalPort<'_>>, _) =
            ports.iter().partition(|port| port.is_active());
        if active.len() >= expected {
            return false;
        }
        let devices = self.snapshot.devices.iter();
        let unreadable =
            devices.filter(|device| device.ports.is_empty() && !device.failures.is_empty());
        let unknown =
            unreadable.count() + idle.iter().filter(|local| local.port.state.is_none()).count();
        if active.len() + unknown >= expected {
            tally.skip(&[Check::MissingPort], "the state of a port cannot be read");
            return false;
        }
        let evidence = format!("{} active, of {expected} expected", plural(active.len(), "port"));
        let advice = "check the cables of the ports that are down, and that every adapter is there";
        let mut finding = Finding::new(Check::MissingPort, Severity::Critical, evidence, advice);
        finding.evidence.extend(idle.iter().map(|local| {
            match (local.port.state, local.port.phys_state) {
                (Some(state), Some(phys)) => {
                    format!("{} is in state {state}, {phys}", local.place())
                }
                (Some(state), None) => format!("{} is in state {state}", local.place()),
                (None, _) => format!("the state of {} cannot be read", local.place()),
            }
        }));
        tally.add(finding.affecting(idle.iter().map(|local| local.place())));
        tally.admit(Check::MissingPort)
    }

    fn check_states(&self, ports: &[LocalPort<'_>], is_short: bool, tally: &mut Tally) {
        if ports.iter().all(|local| local.port.state.is_none_or(|state| state == PortState::DOWN)) {
            tally.skip(
                &[Check::LinkInactive, Check::NoLid],
                "no InfiniBand port is known to have a link",
            );
        }
        if ports.iter().all(|local| local.port.lid.is_none()) {
            tally.skip(&[Check::NoLid], "no LID can be read");
        }
        // With as many ports as expected, any other is a spare.
        let has_enough =
            self.ports.is_some_and(|n| ports.iter().filter(|p| p.is_active()).count() >= n);
        let severity = if has_enough { Severity::Info } else { Severity::Warning };
        for &local in ports {
            let finding = match (local.port.state, local.port.lid) {
                (Some(state), _) if is_waiting(Some(state)) && !is_short => {
                    let evidence =
                        format!("the link is up, but in state {state}, so it carries no data");
                    Finding::new(Check::LinkInactive, severity, evidence, INACTIVE_ADVICE)
                }
                (_, Some(lid)) if local.is_active() && !lid.is_unicast() => {
                    let evidence = format!("it is active, but has LID {lid}");
                    Finding::new(Check::NoLid, Severity::Warning, evidence, INACTIVE_ADVICE)
                }
                _ => continue,
            };
            tally.add(finding.at([local.place()]));
        }
    }

    fn check_rates(&self, ports: &[LocalPort<'_>], tally: &mut Tally) {
        const CHECK: Check = Check::SlowerThanExpected;
        let Some(expected) = self.rate else { return tally.skip(&[CHECK], "no rate is expected") };
        let active = ports.iter().filter(|local| local.is_active());
        let rate = |local: &LocalPort<'_>| {
            local.port.rate.filter(|rate| rate.total().bits_per_second() > 0)
        };
        let rates: Vec<_> = active.map(|local| (local, rate(local))).collect();
        let fast =
            rates.iter().filter(|(_, rate)| rate.is_some_and(|r| r.total() >= expected)).count();
        if self.ports.is_some_and(|count| fast >= count) {
            return;
        }
        if rates.is_empty() {
            tally.skip(&[CHECK], "no port is active");
        }
        for (local, rate) in rates {
            match rate {
                None => tally.skip(&[CHECK], "the rate of a port cannot be read"),
                Some(rate) if rate.total() < expected => {
                    let evidence = format!("runs at {rate}; {expected} is expected");
                    let finding = Finding::new(CHECK, Severity::Critical, evidence, SLOW_ADVICE);
                    tally.add_to_cable(finding.at([local.place()]));
                }
                Some(_) => {}
            }
        }
    }

    fn check_counters(&self, ports: &[LocalPort<'_>], tally: &mut Tally) {
        if ports.iter().all(|local| local.port.counters.standard().iter().next().is_none()) {
            tally.skip(&symptoms::CHECKS, "no counters were read");
        }
        if self.earlier.is_none() {
            tally.skip(&[Check::CounterGrowing], "the counters were read only once");
        }
        let earlier = self.earlier.map(local_ports).unwrap_or_default();
        let mut symptoms = Symptoms::new(self.thresholds);
        for local in ports {
            let (place, now) = (local.place(), *local.port.counters.standard());
            let before = earlier.iter().find(|earlier| earlier.place() == place);
            let patient = Patient {
                ends: vec![place.clone()],
                place,
                now,
                before: before.map(|earlier| *earlier.port.counters.standard()),
                is_down: local.port.state == Some(PortState::DOWN),
                // A reboot of this host would have cleared the count.
                unexplained_downs: now.get(Counter::LINK_DOWNED).map_or(0, |count| count.value()),
            };
            symptoms.examine(&patient, tally);
        }
        symptoms.finish(tally);
    }
}
