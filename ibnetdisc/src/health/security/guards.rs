//! What keeps a host from leaving its partitions: its switch port, and the M_Key.

use std::collections::BTreeMap;

use super::advice_for;
use crate::health::memory::{Counted, PortHistory, ViolationHistory};
use crate::health::symptom::SecuritySymptom;
use crate::health::{Check, Exam, Finding, Place, Severity, Symptom};
use crate::partitions::{Partitions, edge_of, end_ports};
use crate::types::PKey;

/// From this level on, a port answers nothing that lacks its key.
const SILENT_LEVEL: u8 = 2;

type Pick = fn(&PortHistory) -> Counted;

impl Exam<'_> {
    pub(super) fn check_enforcement(&mut self, partitions: &Partitions, severity: Severity) {
        let (mut lax, mut differing) = (Vec::new(), Vec::new());
        for port in end_ports(self.given.fabric) {
            let Some(edge) = edge_of(port) else { continue };
            let Some(switch) = partitions.port(edge.key()).filter(|it| it.is_configured()) else {
                continue;
            };
            let (inbound, outbound) = (switch.enforces_inbound(), switch.enforces_outbound());
            // A manager does not write the table of a port that does not enforce it.
            if !inbound || !outbound {
                lax.push((self.given.port(edge), SecuritySymptom::Enforces { inbound, outbound }));
            } else if let Some(host) =
                partitions.membership(port).filter(|&it| it != switch.pkeys())
            {
                let (switch, host) = (switch.pkeys().clone(), host.clone());
                differing
                    .push((self.given.port(edge), SecuritySymptom::TableDiffers { switch, host }));
            }
        }
        let finding = |symptom, advice| {
            Finding::new(
                Check::PartitionUnenforced,
                severity,
                symptom,
                advice_for(severity, advice),
            )
        };
        let advice =
            "set `part_enforce both` in the subnet manager; a host can ignore its own table";
        self.add_at_each(
            finding(SecuritySymptom::Unenforced { ports: lax.len() }, advice).about("off"),
            lax,
        );
        let advice = "have the subnet manager sweep, and look in its log for a table that is full";
        let summary = SecuritySymptom::TablesDiffer { ports: differing.len() };
        self.add_at_each(finding(summary, advice).about("tables"), differing);
    }

    pub(super) fn check_protection(&mut self, partitions: &Partitions, severity: Severity) {
        // By the level, or `None` for no key.
        let mut weak: BTreeMap<Option<u8>, Vec<Place>> = BTreeMap::new();
        let mut is_key_unseen = false;
        for port in end_ports(self.given.fabric) {
            let security = partitions.port(port.key()).filter(|it| it.is_configured());
            let Some(protection) = security.and_then(|it| it.protection()) else { continue };
            if protection.has_m_key == Some(false) {
                weak.entry(None).or_default().push(self.given.port(port));
            } else if protection.level < SILENT_LEVEL {
                weak.entry(Some(protection.level)).or_default().push(self.given.port(port));
            } else {
                is_key_unseen |= protection.has_m_key.is_none();
            }
        }
        if is_key_unseen {
            self.tally
                .leave_out(&[Check::WeakMKey], "the SA does not show whether a port has a key");
        }
        for (level, places) in weak {
            let ports = places.len();
            let (subject, symptom) = match level {
                None => ("none".to_owned(), SecuritySymptom::NoMKey { ports }),
                Some(level) => {
                    (format!("level-{level}"), SecuritySymptom::LowProtection { ports, level })
                }
            };
            let advice = "set `m_key` and `m_key_protection_level 2` in the subnet manager; a port \
                          whose lease ran out is back at level 0 until the next sweep";
            let finding =
                Finding::new(Check::WeakMKey, severity, symptom, advice_for(severity, advice));
            self.tally.add(finding.about(subject).affecting(places));
        }
    }

    pub(super) fn check_violations(
        &mut self,
        now: &Partitions,
        earlier: Option<&Partitions>,
        severity: Severity,
    ) {
        const CHECK: [Check; 1] = [Check::KeyViolations];
        let of_two = earlier.map(|earlier| ViolationHistory::between(earlier, now));
        let remembered = self.given.memory.map(|memory| &memory.violations);
        let history = of_two.as_ref().or(remembered);
        let history_of = |port| history?.get(port).filter(|it| it.is_compared);
        let is_compared = now.iter().map(|(port, _)| history_of(port).is_some());
        self.tally.cover(&CHECK, is_compared, "port", "the violations were read only once");

        let m_key: (_, Pick, _) = (
            "M_Key",
            |port| port.m_key,
            "find the program that sends a wrong key: each one starts the port's lease",
        );
        let p_key: (_, Pick, _) = (
            "P_Key",
            |port| port.p_key,
            "find the host that sends outside its partitions; a switch port counts its own host's",
        );
        let mut kinds = vec![m_key, p_key];
        let fabric = self.given.fabric;
        let own = fabric.origin().and_then(|origin| now.membership(origin));
        if own.is_some_and(|own| !own.includes(PKey::DEFAULT)) {
            // Limited members drop our requests for counters, and count them.
            self.tally.leave_out(&CHECK, "the local port is limited, and causes P_Key violations");
            kinds.pop();
        }
        for (key, pick, advice) in kinds {
            let (mut grown, mut is_any_stuck) = (Vec::new(), false);
            for (port, _) in now.iter() {
                let Some((port, history)) = fabric.port(port).zip(history_of(port)) else {
                    continue;
                };
                let Counted { count, growth, .. } = pick(history);
                is_any_stuck |= count == u16::MAX;
                if growth > 0 {
                    let key = key.to_owned();
                    grown.push((
                        self.given.port(port),
                        SecuritySymptom::Violations { key, count, growth },
                    ));
                }
            }
            if is_any_stuck {
                self.tally
                    .leave_out(&CHECK, &format!("a count of {key} violations is stuck at 65535"));
            }
            let summary =
                SecuritySymptom::ViolatedPorts { key: key.to_owned(), ports: grown.len() };
            let finding =
                Finding::new(Check::KeyViolations, severity, summary, advice_for(severity, advice));
            self.add_at_each(finding.about(key.to_lowercase()), grown);
        }
    }

    /// Adds a finding that sums up these ports, if there are any. The first few get a sentence.
    fn add_at_each(&mut self, finding: Finding, ports: Vec<(Place, SecuritySymptom)>) {
        const TOLD: usize = 3;
        if ports.is_empty() {
            return;
        }
        let places = Vec::from_iter(ports.iter().map(|(place, _)| place.clone()));
        let mut symptoms = ports.into_iter().map(|(place, symptom)| Symptom::at(place, symptom));
        let finding = finding.with(symptoms.by_ref().take(TOLD)).with_details(symptoms);
        self.tally.add(finding.affecting(places));
    }
}
