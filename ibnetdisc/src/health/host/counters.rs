//! The counters of the host's ports.

use std::collections::HashMap;

use ibsysfs::EventKind;

use super::HostExam;
use super::devices::printable;
use super::scope::{self, LocalPort, place_of_event};
use crate::health::congestion::{Wait, rank};
use crate::health::symptom::HostSymptom;
use crate::health::symptoms::{CHECKS, CountedPort, Earlier, Limits, Symptoms};
use crate::health::{Check, Finding, Severity};
use crate::sweep::Growth;
use crate::types::{Counter, PortState};

const UNREAD: &str = "no counters were read";

impl HostExam<'_> {
    pub(super) fn check_counters(&mut self) {
        self.note_coverage();
        let intervals = self.earlier.into_iter().flat_map(|then| self.now.intervals_since(then));
        let earlier: HashMap<_, _> = intervals
            .map(|(device, port, interval)| (LocalPort { device, port }.place(), interval))
            .collect();
        let mut symptoms = Symptoms::new(self.given.only_new);
        for local in &self.ports {
            let place = local.place();
            let now = *local.port.counters.standard();
            let earlier = match earlier.get(&place) {
                Some(since) => Earlier::Reading(since.earlier().standard(), Some(since.elapsed())),
                None => Earlier::Nothing,
            };
            let link = local.port.rate.and_then(|rate| rate.width().zip(rate.speed()));
            let counted = CountedPort {
                ends: vec![place.clone()],
                place,
                now,
                earlier,
                limits: Limits { thresholds: self.given.thresholds, link, registers: None },
                is_down: local.port.state == Some(PortState::DOWN),
                // A reboot of this host would have cleared the count.
                unexplained_downs: now.get(Counter::LINK_DOWNED).map_or(0, |count| count.value()),
            };
            symptoms.examine(&counted, &mut self.tally);
        }
        symptoms.finish(&mut self.tally);
        self.check_driver_counters();
        self.rank_ports();
    }

    fn rank_ports(&mut self) {
        let intervals = self.earlier.into_iter().flat_map(|then| self.now.intervals_since(then));
        let intervals: HashMap<_, _> = intervals
            .map(|(device, port, interval)| (LocalPort { device, port }.place(), interval))
            .collect();
        let mut waits = Vec::new();
        for local in self.ports.iter().filter(|it| it.port.state != Some(PortState::DOWN)) {
            let Some(count) = local.port.counters.standard().get(Counter::XMIT_WAIT) else {
                continue;
            };
            let mut wait =
                Wait { port: local.place(), count, growth: None, ticks_per_second: None };
            if let Some(interval) = intervals.get(&wait.port)
                && let Some(before) = interval.earlier().standard().get(Counter::XMIT_WAIT)
            {
                let (growth, seconds) =
                    (Growth::between(before, count), interval.elapsed().as_secs_f64());
                wait.growth = Some(growth);
                wait.ticks_per_second = (seconds > 0.0).then(|| growth.at_least() as f64 / seconds);
            }
            waits.push(wait);
        }
        self.tally.congestion = rank(waits, |place| (place, None));
    }

    fn note_coverage(&mut self) {
        let has_counters =
            |local: &LocalPort<'_>| local.port.counters.standard().iter().next().is_some();
        let seen = self.ports.iter().filter(|local| local.is_infiniband()).map(has_counters);
        self.tally.cover(&CHECKS, seen, "port", UNREAD);
        match self.earlier {
            Some(earlier) if scope::ports(earlier).any(|local| has_counters(&local)) => {
                self.tally.require([Check::CounterGrowing]);
            }
            _ => self.tally.skip(&[Check::CounterGrowing], "the counters were read only once"),
        }
    }

    /// Never critical: one dead host makes them grow on every other host of its job.
    fn check_driver_counters(&mut self) {
        for event in &self.events {
            let EventKind::DriverErrorsGrew { counter, by } = &event.kind else { continue };
            let place = place_of_event(event);
            let symptom = HostSymptom::DriverErrors { counter: printable(counter), growth: *by };
            let advice = "packets were lost on the way to a peer; if other hosts show this too, \
                          check the fabric and the hosts of the last job";
            let finding = Finding::new(Check::CounterGrowing, Severity::Warning, symptom, advice);
            self.tally.add_to_cable(finding.at([place]));
        }
    }
}
