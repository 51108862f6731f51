//! `high-ber`: the bit error rates of each cable's ends, against their [limits](super::limits).

use super::limits::{Limit, Sample, Source, Standing, limits};
use crate::health::{Check, Exam, Finding, cables};
use crate::phy::{BitErrors, PhyReadings, PortPhy, Stage};
use crate::{Link, Port};

const ADVICE: &str = "clean and reseat both plugs; if the rate stays high, replace the cable";

/// What one port's errors over one span of time come to.
struct Judgement {
    standing: Standing,
    /// The stage that is over a limit, and that limit.
    breach: Option<(Sample, Limit)>,
}

impl Exam<'_> {
    pub(super) fn check_bit_errors(&mut self, phy: &PhyReadings, earlier: Option<&PhyReadings>) {
        // `None` stands for a port whose errors were not read.
        let mut standings = Vec::new();
        for end in cables(self.given.fabric).flat_map(Link::ends) {
            let before = earlier.and_then(|earlier| earlier.port(end.key())?.errors.as_ref());
            standings.push(phy.port(end.key()).and_then(|port| self.judge_end(end, port, before)));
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

    /// Judges the errors since the last clearing, and those since the earlier reading.
    fn judge_end(
        &mut self,
        end: Port<'_>,
        port: &PortPhy,
        before: Option<&BitErrors>,
    ) -> Option<Standing> {
        let total = port.errors.as_ref()?;
        let recent = before.and_then(|before| total.since(before));
        let mut best_known = Standing::NoLimit;
        for (errors, is_recent) in [(recent.as_ref(), true), (Some(total), false)] {
            let Some(errors) = errors else { continue };
            let Judgement { standing, breach } = judge(port, errors);
            best_known = best_known.max(standing);
            let Some((sample, limit)) = breach else { continue };
            let span = match is_recent {
                true => format!("in the last {:.0} s", errors.seconds.ceil()),
                false => "since its counters were cleared".to_owned(),
            };
            let whose = match limit.source {
                Source::Port => "the port's own",
                Source::Published => "the published",
                Source::Ndr => "NDR's",
            };
            let (place, lane) = (self.given.port(end), odd_lane(errors).unwrap_or_default());
            let evidence = format!(
                "{} BER is {} at {place} {span}, over {whose} limit of {}{lane}",
                sample.stage, sample.rate, limit.rate
            );
            let finding = Finding::new(Check::HighBer, limit.severity, evidence, ADVICE);
            let excess = sample.rate.get() / limit.rate.get();
            let finding = finding.weighing(excess as u64).at(self.given.ends(end));
            self.tally.add_to_cable(finding.reseating());
        }
        Some(best_known)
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

/// One lane with nine tenths of the raw errors points at one fibre or contact.
fn odd_lane(errors: &BitErrors) -> Option<String> {
    let counts = errors.lanes.iter().map(|lane| u128::from(lane.raw_errors));
    let (lane, most) = counts.clone().enumerate().max_by_key(|&(_, count)| count)?;
    let is_odd = errors.lanes.len() > 1 && 10 * most > 9 * counts.sum::<u128>();
    is_odd.then(|| format!("; lane {lane} has most of the raw errors"))
}
