//! The counters of a fabric's ports.

use super::symptoms::{CHECKS, Patient, Symptoms, has_counted};
use super::{Check, Exam};
use crate::types::Counter;
use crate::{Port, Readings};

impl Exam<'_> {
    pub(super) fn check_counters(&mut self) {
        let given = self.given;
        let Some(readings) = given.readings.filter(|read| read.iter().next().is_some()) else {
            return self.tally.skip(&CHECKS, "no counters were read");
        };
        if given.earlier.is_none_or(|earlier| readings.since(earlier).next().is_none()) {
            self.tally.skip(&[Check::CounterGrowing], "the counters were read only once");
        }
        let mut symptoms = Symptoms::new(given.thresholds);
        for (key, now) in readings.iter().filter(|(_, counters)| has_counted(counters)) {
            let Some(port) = given.fabric.port(key) else { continue };
            // Under a LID that two ports have, the answer may be the other's.
            let is_doubtful = self.unreachable.contains(&port.end_port().key());
            if is_doubtful || (port.is_down() && self.unplugged.contains(&key)) {
                continue;
            }
            let patient = Patient {
                place: given.port(port),
                ends: given.ends(port),
                now,
                before: given.earlier.and_then(|earlier| earlier.get(key)),
                is_down: port.is_down(),
                unexplained_downs: unexplained_downs(port, readings),
            };
            symptoms.examine(&patient, &mut self.tally);
        }
        symptoms.finish(&mut self.tally);
    }
}

/// A host that reboots clears its own count, so only what its adapter counted too is a flap.
fn unexplained_downs(port: Port<'_>, readings: &Readings) -> u64 {
    let downs = |port: Port<'_>| Some(readings.get(port.key())?.get(Counter::LINK_DOWNED)?.value());
    let own = downs(port).unwrap_or(0);
    match port.peer() {
        Some(peer) if peer.node().is_switch() => own,
        peer => own.min(peer.and_then(downs).unwrap_or(0)),
    }
}
