//! `high-ber` and `ber-rising`: the bit error rates at each end of a link, against their
//! [limits](super::limits) and against their own past.

use super::limits::{Limit, Sample, Standing, limits};
use super::link_ends;
use crate::Port;
use crate::health::symptom::PhySymptom;
use crate::health::{Check, Exam, Finding, Memory, Severity, Symptom};
use crate::phy::{BitErrors, ErrorHistory, PhyReadings, PortPhy, Stage};

const CABLE_ADVICE: &str = "clean and reseat both plugs; if the rate stays high, replace the cable";
const BOARD_ADVICE: &str = "this link is inside the switch; reseat or replace one of its boards";
const RISING_ADVICE: &str = "nothing is lost yet; have it cleaned at the next chance, and watch it";

/// What one port's errors over one span of time come to.
struct Judgement {
    standing: Standing,
    /// The stage that is over a limit, and that limit.
    breach: Option<(Sample, Limit)>,
}

impl<'a> Exam<'a> {
    fn error_history(&self) -> Option<&'a ErrorHistory> {
        self.given.phy.history.or(self.given.memory.map(Memory::bit_errors))
    }

    pub(super) fn check_bit_errors(&mut self, phy: &PhyReadings) {
        // `None` stands for a port whose errors were not read.
        let mut standings = Vec::new();
        for end in link_ends(self.given.fabric) {
            standings.push(phy.of_port(end).and_then(|port| self.judge_end(end, port)));
        }
        let gaps = [
            (None, "no bit error rate was read"),
            (Some(Standing::NoLimit), "no limit of the bit error rate is known"),
            (Some(Standing::TooEarly), "too few bits have passed to tell"),
        ];
        for (gap, lack) in gaps {
            let reached = standings.iter().filter(|&&standing| standing >= gap);
            self.tally.cover(&[Check::HighBer], reached.map(|&it| it > gap), "port", lack);
        }
    }

    /// Judges the errors of late, and all since the last clearing. A cable that went bad today
    /// hardly shows in the average of a year.
    fn judge_end(&mut self, end: Port<'_>, port: &PortPhy) -> Option<Standing> {
        let (history, total) = (self.error_history(), port.errors.as_ref()?);
        let before =
            self.given.phy.earlier.and_then(|earlier| earlier.port(end.key())?.errors.as_ref());
        let in_interval = before.and_then(|before| total.since(before));
        let remembered = history.into_iter().flat_map(|history| history.recent(end.key()));
        // After a clearing, what is recent is the total.
        let spans = in_interval.into_iter().chain(remembered).filter(|it| it.bits != total.bits);
        let recent = spans.map(|errors| judge(port, &errors)).max_by_key(|it| it.standing);

        let is_accepted = history.is_some_and(|history| history.is_accepted(end.key()));
        let of_total = (!is_accepted).then(|| judge(port, total));
        let mut best_known = if is_accepted { Standing::TooEarly } else { Standing::NoLimit };
        for (judgement, is_recent) in [(recent, true), (of_total, false)] {
            let Some(Judgement { standing, breach }) = judgement else { continue };
            best_known = best_known.max(standing);
            let Some((sample, limit)) = breach else { continue };
            let symptom = PhySymptom::HighBer {
                stage: sample.stage,
                ber: sample.rate,
                limit: limit.rate,
                source: limit.source,
                seconds: sample.seconds,
                is_recent,
                lane: sample.odd_lane,
            };
            let symptom = Symptom::at(self.given.port(end), symptom);
            let advice = if end.cable().is_some() { CABLE_ADVICE } else { BOARD_ADVICE };
            let finding = Finding::new(Check::HighBer, limit.severity, symptom, advice);
            self.blame_link(end, finding.weighing((sample.rate.get() / limit.rate.get()) as u64));
        }
        Some(best_known)
    }

    pub(super) fn check_trends(&mut self) {
        const CHECK: Check = Check::BerRising;
        let given = self.given;
        let Some(history) = self.error_history() else {
            return self.tally.skip(&[CHECK], "no earlier bit errors are remembered");
        };
        let mut is_seen = Vec::new();
        for end in link_ends(given.fabric) {
            let trend = history.trend(end.key()).filter(|_| end.node().owns_guid());
            is_seen.push(trend.is_some());
            let Some(trend) = trend.filter(|trend| trend.has_risen) else { continue };
            let (stage, seconds, past_ber) = (trend.stage, trend.seconds, trend.past_ber);
            let symptom = PhySymptom::BerRose { stage, ber: trend.recent_ber, seconds, past_ber };
            let symptom = Symptom::at(given.port(end), symptom);
            let finding = Finding::new(CHECK, Severity::Info, symptom, RISING_ADVICE);
            self.blame_link(end, finding.weighing(trend.factor as u64));
        }
        self.tally.cover(&[CHECK], is_seen, "port", "the bit errors were read only once");
    }
}

/// The worst stage decides. A port is sound only if every stage with a limit is.
fn judge(port: &PortPhy, errors: &BitErrors) -> Judgement {
    let mut worst = Judgement { standing: Standing::NoLimit, breach: None };
    let mut is_early = false;
    // In a tie, the stage that is nearer to the packets tells more.
    for stage in [Stage::Symbol, Stage::Effective, Stage::Raw] {
        let Some(sample) = Sample::of(port, errors, stage) else { continue };
        let limits = limits(stage, port.speed, port.fec, port.limits.of(stage));
        let (standing, limit) = sample.judge(&limits);
        is_early |= standing == Standing::TooEarly;
        if standing > worst.standing {
            worst = Judgement { standing, breach: limit.map(|limit| (sample, limit)) };
        }
    }
    if is_early && worst.standing == Standing::Sound {
        worst.standing = Standing::TooEarly;
    }
    worst
}
