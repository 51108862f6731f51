//! What the counters of one port mean, on a fabric or a host.

use std::collections::BTreeMap;

use super::tally::{Tally, plural};
use super::{Check, Finding, Place, Severity};
use crate::format::Thresholds;
use crate::format::thresholds::is_watched;
use crate::sweep::Growth;
use crate::types::{Change, Count, Counter, Counters};

pub(super) const CHECKS: [Check; 4] =
    [Check::LinkFlap, Check::CounterGrowing, Check::CounterSaturated, Check::CounterThreshold];

/// A few physical errors come with each start of a link.
const FEW: u64 = 10;

/// The counters that only a bad cable or port explains.
const PHYSICAL: [Counter; 5] = [
    Counter::SYMBOL_ERRORS,
    Counter::LINK_ERROR_RECOVERIES,
    Counter::RCV_ERRORS,
    Counter::LOCAL_LINK_INTEGRITY_ERRORS,
    Counter::EXCESSIVE_BUFFER_OVERRUNS,
];

/// One port's counters, and what else bears on them.
pub(super) struct Patient {
    pub(super) place: Place,
    /// The ends of its link, or itself alone.
    pub(super) ends: Vec<Place>,
    pub(super) now: Counters,
    pub(super) before: Option<Counters>,
    pub(super) is_down: bool,
    /// How many of the times that its link went down no reboot of the far end explains.
    pub(super) unexplained_downs: u64,
}

/// Judges one port after another.
pub(super) struct Symptoms<'a> {
    thresholds: Option<&'a Thresholds>,
    only_new: bool,
    /// What is no fault, and would otherwise be a finding on most ports of a fabric.
    background: BTreeMap<(Counter, Check), Vec<Finding>>,
}

/// Whether these counters could give a finding.
pub(super) fn has_counted(counters: &Counters) -> bool {
    counters.iter().any(|(counter, count)| is_watched(counter) && count.value() > 0)
}

impl<'a> Symptoms<'a> {
    pub(super) fn new(thresholds: Option<&'a Thresholds>) -> Self {
        Self { thresholds, only_new: false, background: BTreeMap::new() }
    }

    /// Passes over the totals that were there at the earlier look.
    pub(super) fn only_new(self, only_new: bool) -> Self {
        Self { only_new, ..self }
    }

    pub(super) fn examine(&mut self, patient: &Patient, tally: &mut Tally) {
        for (counter, count) in patient.now.iter() {
            let change = patient.before.and_then(|before| Some(count.since(before.get(counter)?)));
            if counter == Counter::XMIT_WAIT {
                continue;
            }
            let Some(finding) = self.judge(patient, counter, count, change, tally) else {
                continue;
            };
            let finding = finding.at(patient.ends.iter().cloned());
            if finding.severity == Severity::Info {
                let finding = Finding { affected: vec![patient.place.clone()], ..finding };
                self.background.entry((counter, finding.check)).or_default().push(finding);
            } else if PHYSICAL.contains(&counter) || counter == Counter::LINK_DOWNED {
                tally.add_to_cable(finding.reseating());
            } else {
                tally.add_to_cable(finding);
            }
        }
    }

    pub(super) fn finish(self, tally: &mut Tally) {
        for ((counter, check), findings) in self.background {
            let (known, mut rest): (Vec<_>, _) =
                findings.into_iter().partition(|f| tally.has_cable(f));
            for finding in known {
                tally.add_to_cable(Finding { affected: Vec::new(), ..finding });
            }
            let is_alone = rest.len() == 1;
            for finding in &mut rest {
                let counting_port = std::mem::take(&mut finding.affected);
                finding.subject = format!("{}/{counter}", finding.subject);
                if !is_alone {
                    finding.ends = counting_port;
                }
            }
            let did = match check {
                Check::CounterGrowing => "grew",
                Check::CounterSaturated => "is stuck at its maximum",
                _ => "has counted",
            };
            tally.add_alike(counter.name(), rest, |all| {
                let ports = plural(all.len(), "port");
                format!("{counter} {did} on {ports}; at worst, {}", all[0].evidence[0])
            });
        }
    }

    /// The worst that is to be said of one counter, by a check that is not ignored.
    fn judge(
        &self,
        patient: &Patient,
        counter: Counter,
        count: Count,
        change: Option<Change>,
        tally: &mut Tally,
    ) -> Option<Finding> {
        let limits = self.thresholds.into_iter().flat_map(Thresholds::iter);
        let limit = limits.into_iter().find(|&(known, _)| known == counter).map(|(_, limit)| limit);
        if !is_watched(counter) || count.value() == 0 || limit == Some(u64::MAX) {
            return None;
        }
        let (value, place) = (count.value(), &patient.place);
        let (is_physical, is_downs) =
            (PHYSICAL.contains(&counter), counter == Counter::LINK_DOWNED);
        let is_loss = is_physical || is_downs || counter == Counter::XMIT_DISCARDS;
        let warn_if = |is_fault| if is_fault { Severity::Warning } else { Severity::Info };
        let advice = counter.advice().unwrap_or_default();

        let earlier = patient.before.and_then(|before| before.get(counter));
        let growth = earlier.map_or(0, |earlier| Growth::between(earlier, count).at_least());
        // A reboot clears the counters too, and its link then starts with a few errors.
        let harmless = if change == Some(Change::Reset) { FEW } else { 0 };
        let growing = (growth > harmless).then(|| {
            let is_fault = limit.map_or(is_loss, |limit| value > limit);
            // A reboot takes a link down once or twice, and brings a few errors.
            let is_severe = if is_downs { growth > 2 } else { is_physical && growth > FEW };
            let severity =
                if is_fault && is_severe { Severity::Critical } else { warn_if(is_fault) };
            let check = if is_downs { Check::LinkFlap } else { Check::CounterGrowing };
            let mut evidence = format!("{counter} grew by {growth} to {value} at {place}");
            if change == Some(Change::Reset) {
                evidence.push_str(", since it was cleared");
            }
            Finding::new(check, severity, evidence, advice).weighing(growth)
        });
        // The totals of a port without a link are the story of a cable that is gone.
        let is_current = !patient.is_down;
        // After a reset, all of the total is new.
        let is_old = self.only_new && change.is_some_and(|change| change != Change::Reset);
        let saturated = count.is_saturated().then(|| {
            let evidence = format!("{counter} is stuck at its maximum, {value}, at {place}");
            let advice = "clear the counters, since further errors go unseen, and check again";
            let is_news = !is_old || growth > 0;
            let severity = warn_if(is_current && is_news && (is_loss || limit.is_some()));
            Finding::new(Check::CounterSaturated, severity, evidence, advice).weighing(value)
        });
        let over = (value > limit.unwrap_or(0) && !is_old).then(|| {
            let is_fault = limit.is_some()
                || if is_downs {
                    patient.unexplained_downs > FEW
                } else {
                    is_physical && value > FEW
                };
            let check = if is_downs { Check::LinkFlap } else { Check::CounterThreshold };
            let mut evidence = format!("{counter} is {value} at {place}");
            evidence.extend(limit.map(|limit| format!(", over its threshold of {limit}")));
            evidence.extend((change == Some(Change::Unchanged)).then_some(", and did not grow"));
            evidence.extend(patient.is_down.then_some(", which is down"));
            Finding::new(check, warn_if(is_current && is_fault), evidence, advice).weighing(value)
        });
        // A saturated count is no count, so it is not also measured against a threshold.
        let total = match saturated {
            Some(finding) if tally.admit(finding.check) => Some(finding),
            _ => over.filter(|finding| tally.admit(finding.check)),
        };
        let growing = growing.filter(|finding| tally.admit(finding.check));
        total.into_iter().chain(growing).max_by_key(|finding| finding.severity)
    }
}
