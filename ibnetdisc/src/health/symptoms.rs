//! What the error counters of one port mean, on a fabric or a host.

use std::collections::BTreeMap;
use std::time::Duration;

use super::memory::Counts;
use super::phy::limits::{Standing, symbol_errors};
use super::symptom::CounterSymptom;
use super::tally::Tally;
use super::{Check, Finding, Place, Severity, Symptom};
use crate::format::Thresholds;
use crate::phy::PortPhy;
use crate::sweep::Growth;
use crate::sweep::thresholds::is_watched;
use crate::types::{Count, Counter, Counters, LinkSpeed, LinkWidth};

pub(super) const CHECKS: [Check; 4] =
    [Check::LinkFlap, Check::CounterGrowing, Check::CounterSaturated, Check::CounterThreshold];

/// A few physical errors come with each start of a link.
pub(super) const FEW: u64 = 10;

/// PortXmitWait shows load, and no damage.
pub(super) fn is_error_counter(counter: Counter) -> bool {
    is_watched(counter) && counter != Counter::XMIT_WAIT
}

/// Whether only a bad cable or port explains what it counts.
pub(super) fn is_physical(counter: Counter) -> bool {
    matches!(
        counter,
        Counter::SYMBOL_ERRORS
            | Counter::LINK_ERROR_RECOVERIES
            | Counter::RCV_ERRORS
            | Counter::LOCAL_LINK_INTEGRITY_ERRORS
            | Counter::EXCESSIVE_BUFFER_OVERRUNS
    )
}

/// Whether what it counts costs packets that a sound fabric would have delivered.
fn is_loss(counter: Counter) -> bool {
    is_physical(counter) || matches!(counter, Counter::LINK_DOWNED | Counter::XMIT_DISCARDS)
}

/// Whether these counters could give a finding.
pub(super) fn has_counted(counters: &Counters) -> bool {
    counters.iter().any(|(counter, count)| is_error_counter(counter) && count.value() > 0)
}

fn warning_if(is_fault: bool) -> Severity {
    if is_fault { Severity::Warning } else { Severity::Info }
}

/// How much a counter has grown lately.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rise {
    pub(super) counter: Counter,
    pub(super) growth: u64,
    /// The count when it last grew. It may have been cleared before or since.
    pub(super) reached: u64,
    /// How long that took, if it is known.
    pub(super) time: Option<Duration>,
}

impl Rise {
    pub(super) fn symptom(&self, place: Place) -> Symptom {
        let Self { counter, growth, reached: count, .. } = *self;
        Symptom::at(place, CounterSymptom::Grew { counter, count, growth })
    }
}

/// What the counts of one port are measured against.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits<'a> {
    pub(super) thresholds: Option<&'a Thresholds>,
    pub(super) link: Option<(LinkWidth, LinkSpeed)>,
    pub(super) registers: Option<&'a PortPhy>,
}

impl Limits<'_> {
    fn threshold(&self, counter: Counter) -> Option<u64> {
        let mut all = self.thresholds?.iter();
        all.find(|&(known, _)| known == counter).map(|(_, threshold)| threshold)
    }

    /// `too_early` is the severity of symbol errors that are too few to tell their rate. Whoever
    /// cannot add them to later ones must warn, or a steady trickle would never be judged.
    pub(super) fn severity(&self, rise: &Rise, too_early: Severity) -> Severity {
        let threshold = self.threshold(rise.counter);
        // Symbol errors are bit errors, so they have the limits of `high-ber`.
        if let (Counter::SYMBOL_ERRORS, None, Some(time)) = (rise.counter, threshold, rise.time) {
            match symbol_errors(rise.growth, time, self.link, self.registers) {
                Standing::High(severity) => return severity,
                Standing::Sound => return Severity::Info,
                Standing::TooEarly => return too_early,
                Standing::NoLimit => {}
            }
        }
        let is_fault =
            threshold.map_or(is_loss(rise.counter), |threshold| rise.reached > threshold);
        let is_severe = match rise.counter {
            Counter::LINK_DOWNED => rise.growth > 2,
            counter => is_physical(counter) && rise.growth > FEW,
        };
        if is_fault && is_severe { Severity::Critical } else { warning_if(is_fault) }
    }
}

/// What is known of a port from before this look.
#[derive(Clone, Copy, Debug)]
pub(super) enum Earlier<'a> {
    Nothing,
    /// One reading, and how long ago that was.
    Reading(&'a Counters, Option<Duration>),
    /// All that a memory has seen, this look included.
    Remembered(&'a Counts),
}

/// What [`Earlier`] tells of one counter.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Past {
    /// Whether an earlier look has seen the total, but for its rise.
    pub(super) is_compared: bool,
    /// So much of the total was accepted.
    pub(super) accepted: u64,
    pub(super) rise: Option<(Rise, Severity)>,
}

/// One port's counters, and what else bears on them.
pub(super) struct CountedPort<'a> {
    pub(super) place: Place,
    /// The ends of its link, or itself alone.
    pub(super) ends: Vec<Place>,
    pub(super) now: Counters,
    pub(super) earlier: Earlier<'a>,
    pub(super) limits: Limits<'a>,
    pub(super) is_down: bool,
    /// How much of its total of LinkDowned no reboot explains.
    pub(super) unexplained_downs: u64,
}

impl CountedPort<'_> {
    fn past(&self, counter: Counter) -> Past {
        let (before, time) = match self.earlier {
            Earlier::Nothing => return Past::default(),
            Earlier::Remembered(counts) => return counts.past(counter),
            Earlier::Reading(before, time) => (before, time),
        };
        let (Some(before), Some(now)) = (before.get(counter), self.now.get(counter)) else {
            return Past::default();
        };
        let growth = Growth::between(before, now);
        // A reboot clears the counters too, and its link then starts with a few errors.
        let harmless = if growth.was_cleared() { FEW } else { 0 };
        let rise = Rise { counter, growth: growth.at_least(), reached: now.value(), time };
        Past {
            is_compared: !growth.was_cleared(),
            accepted: 0,
            rise: (rise.growth > harmless)
                .then(|| (rise, self.limits.severity(&rise, Severity::Warning))),
        }
    }

    fn growing(&self, past: &Past) -> Option<Finding> {
        let (rise, severity) = past.rise?;
        let is_downs = rise.counter == Counter::LINK_DOWNED;
        let check = if is_downs { Check::LinkFlap } else { Check::CounterGrowing };
        let advice = advice(rise.counter, severity);
        Some(
            Finding::new(check, severity, rise.symptom(self.place.clone()), advice)
                .weighing(rise.growth),
        )
    }

    /// A stuck counter is never old news: for as long as it is stuck, the port cannot be judged.
    fn saturated(&self, counter: Counter, count: Count, past: &Past) -> Option<Finding> {
        if !count.is_saturated() {
            return None;
        }
        let matters = is_loss(counter) || self.limits.threshold(counter).is_some();
        let symptom =
            CounterSymptom::Saturated { counter, count: count.value(), growth: growth(past) };
        let finding = Finding::new(
            Check::CounterSaturated,
            warning_if(matters && !self.is_down),
            Symptom::at(self.place.clone(), symptom),
            "clear the counters, since further errors go unseen, and check again",
        );
        Some(finding.weighing(count.value()))
    }

    fn total(&self, counter: Counter, count: Count, past: &Past) -> Option<Finding> {
        let threshold = self.limits.threshold(counter);
        let unaccepted = count.value().saturating_sub(past.accepted);
        if unaccepted <= threshold.unwrap_or(0) {
            return None;
        }
        let (check, is_high) = match counter {
            Counter::LINK_DOWNED => (Check::LinkFlap, self.unexplained_downs.min(unaccepted) > FEW),
            _ => (Check::CounterThreshold, is_physical(counter) && unaccepted > FEW),
        };
        // The totals of a port without a link are the story of a cable that is gone.
        let severity = warning_if((threshold.is_some() || is_high) && !self.is_down);
        let (count, is_down) = (count.value(), self.is_down);
        // A memory judges the growth of LinkDowned apart, as flaps and reboots.
        let growth = growth(past).filter(|&growth| growth > 0 || check != Check::LinkFlap);
        let symptom = CounterSymptom::Counted { counter, count, growth, threshold, is_down };
        let symptom = Symptom::at(self.place.clone(), symptom);
        Some(Finding::new(check, severity, symptom, advice(counter, severity)).weighing(count))
    }
}

fn advice(counter: Counter, severity: Severity) -> &'static str {
    match severity {
        Severity::Info => "none, unless it keeps growing",
        _ if is_physical(counter) => {
            "reseat or clean the cable, and replace it if the errors go on"
        }
        _ => counter.advice().unwrap_or_default(),
    }
}

fn growth(past: &Past) -> Option<u64> {
    past.rise.map(|(rise, _)| rise.growth).or(past.is_compared.then_some(0))
}

/// Judges one port after another.
pub(super) struct Symptoms {
    /// Whether to pass over the totals that an earlier look has seen.
    only_new: bool,
    /// What is no fault, and would otherwise be a finding on most ports of a fabric.
    background: BTreeMap<(Counter, Check), Vec<Finding>>,
}

impl Symptoms {
    pub(super) fn new(only_new: bool) -> Self {
        Self { only_new, background: BTreeMap::new() }
    }

    pub(super) fn examine(&mut self, port: &CountedPort<'_>, tally: &mut Tally) {
        for counter in Counter::all().filter(|&counter| is_error_counter(counter)) {
            let Some(finding) = self.judge(port, counter, tally) else { continue };
            let finding = finding.at(port.ends.iter().cloned());
            if finding.severity == Severity::Info {
                let finding = finding.affecting([port.place.clone()]);
                self.background.entry((counter, finding.check)).or_default().push(finding);
            } else if is_physical(counter) || counter == Counter::LINK_DOWNED {
                tally.add_to_cable(finding.reseating());
            } else {
                tally.add_to_cable(finding);
            }
        }
    }

    /// The worst that is to be said of one counter, by a check that is not ignored.
    fn judge(
        &self,
        port: &CountedPort<'_>,
        counter: Counter,
        tally: &mut Tally,
    ) -> Option<Finding> {
        if port.limits.threshold(counter) == Some(u64::MAX) {
            return None;
        }
        let past = port.past(counter);
        let mut is_wanted = |finding: &Finding| tally.admit(finding.check);
        let mut of_total = None;
        if let Some(count) = port.now.get(counter) {
            // A saturated count is no count, so it is not also measured against a threshold.
            of_total = port.saturated(counter, count, &past).filter(&mut is_wanted);
            let is_old = self.only_new && past.is_compared;
            if of_total.is_none() && !is_old {
                of_total = port.total(counter, count, &past).filter(&mut is_wanted);
            }
        }
        let growing = port.growing(&past).filter(&mut is_wanted);
        of_total.into_iter().chain(growing).max_by_key(|finding| finding.severity)
    }

    /// Adds the notes: to the finding of their cable if it has one, and else one for each counter.
    pub(super) fn finish(self, tally: &mut Tally) {
        for ((counter, _), findings) in self.background {
            let (known, mut rest): (Vec<_>, _) =
                findings.into_iter().partition(|finding| tally.has_cable(finding));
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
            tally.add_alike(counter.name(), rest, |all| CounterSymptom::Widespread {
                ports: all.len(),
                worst: all[0].lead(),
            });
        }
    }
}
