//! When a bit error rate is too high: the limits, and how much evidence a verdict needs.
//!
//! `high-ber` and `counter-growing` both ask here, so that they agree about symbol errors.

use std::time::Duration;

use crate::health::Severity;
use crate::phy::{Ber, BerLimit, BitErrors, FecMode, LimitSource, PortPhy, SETTLED_SECONDS, Stage};
use crate::types::{LinkSpeed, LinkWidth};

/// A link that is at its limit would have made so many errors before it can pass. If it made none
/// in that time, it is below the limit with 95% confidence.
const EXPECTED_ERRORS: f64 = 3.0;
/// So many errors are one mishap, however long they were waited for.
const FEW_ERRORS: f64 = 10.0;

const NDR_SYMBOL: [f64; 2] = [5e-15, 1e-14];
const NDR_WITH_RETRANSMISSION: [f64; 2] = [5e-12, 1e-11];
/// ibdiagnet's old test fails a link at 1e-12. The alarm at ten times that is our own.
const ANY_LINK: [f64; 2] = [1e-12, 1e-11];

/// What can be said of a rate, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::health) enum Standing {
    /// No limit is known for such a link.
    NoLimit,
    /// Too few bits have passed to clear it, and too few errors to blame it.
    TooEarly,
    /// It is within its limits.
    Sound,
    /// It is over a limit, on enough evidence.
    High(Severity),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub(super) rate: Ber,
    pub(super) severity: Severity,
    pub(super) source: LimitSource,
}

/// The errors of one stage over some time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub(super) stage: Stage,
    pub(super) rate: Ber,
    pub(super) bits: f64,
    pub(super) seconds: f64,
    pub(super) odd_lane: Option<usize>,
}

/// What `errors` symbol errors within `time` say of a link. With the port's registers, its own
/// limits count too.
///
/// A caller that looks often should add up its errors for as long as the answer is
/// [`TooEarly`](Standing::TooEarly), or a steady trickle would never be judged.
pub(in crate::health) fn symbol_errors(
    errors: u64,
    time: Duration,
    link: Option<(LinkWidth, LinkSpeed)>,
    registers: Option<&PortPhy>,
) -> Standing {
    let Some((width, speed)) = link else { return Standing::NoLimit };
    let Some(rate) = speed.rate(width) else { return Standing::NoLimit };
    let seconds = time.as_secs_f64();
    let bits = (rate.bits_per_second() as f64 * seconds).max(1.0);
    let rate = Ber::new(errors as f64 / bits);
    let own = registers.and_then(|port| port.limits.symbol);
    let sample = Sample { stage: Stage::Symbol, rate, bits, seconds, odd_lane: None };
    sample.judge(&limits(Stage::Symbol, Some(speed), None, own)).0
}

/// Every limit of one stage, the port's own and the published. Each one counts, so the stricter
/// decides: a port's own are meant for a window of seconds, and may be far too mild for a day.
pub(super) fn limits(
    stage: Stage,
    speed: Option<LinkSpeed>,
    fec: Option<FecMode>,
    own: Option<BerLimit>,
) -> Vec<Limit> {
    let mut limits = Vec::new();
    let mut add = |rate: Option<Ber>, severity, source| {
        limits.extend(rate.map(|rate| Limit { rate, severity, source }));
    };
    // FEC repairs raw errors, so they cost no packet yet.
    let alarm = if stage == Stage::Raw { Severity::Warning } else { Severity::Critical };
    if let Some(own) = own {
        add(own.warning, Severity::Warning, LimitSource::Port);
        add(own.alarm, alarm, LimitSource::Port);
    }
    if let Some([warning, critical]) = speed.and_then(|speed| published(stage, speed, fec)) {
        add(Some(Ber::new(warning)), Severity::Warning, LimitSource::Published);
        add(Some(Ber::new(critical)), alarm, LimitSource::Published);
    }
    // The old test was for older chips. A link of today that only just passes it loses a packet
    // every few seconds, which is worth a note.
    if stage == Stage::Symbol && matches!(speed, Some(LinkSpeed::HDR | LinkSpeed::XDR)) {
        add(Some(Ber::new(NDR_SYMBOL[0])), Severity::Info, LimitSource::Ndr);
    }
    limits
}

/// The lowest rate of one stage that is a fault at this port.
pub(in crate::health) fn strictest(port: &PortPhy, stage: Stage) -> Option<f64> {
    let all = limits(stage, port.speed, port.fec, port.limits.of(stage));
    let faults = all.iter().filter(|limit| limit.severity > Severity::Info);
    faults.map(|limit| limit.rate.get()).reduce(f64::min)
}

/// The rates for a warning and an alarm. Nobody has published any for raw errors.
fn published(stage: Stage, speed: LinkSpeed, fec: Option<FecMode>) -> Option<[f64; 2]> {
    match (stage, speed) {
        (Stage::Symbol, LinkSpeed::NDR) => Some(NDR_SYMBOL),
        (Stage::Symbol, _) => Some(ANY_LINK),
        (Stage::Effective, LinkSpeed::NDR) => match fec? {
            fec if fec.is_low_latency() && fec.has_retransmission() => {
                Some(NDR_WITH_RETRANSMISSION)
            }
            // RS(544,514) without retransmission, however it is interleaved. What FEC leaves is
            // then a symbol error.
            fec if matches!(fec.get(), 4 | 6 | 7) => Some(NDR_SYMBOL),
            _ => None,
        },
        (Stage::Effective, _) if speed <= LinkSpeed::EDR => Some(ANY_LINK),
        _ => None,
    }
}

impl Sample {
    /// One stage of a port's errors, if the device tells it.
    pub(super) fn of(port: &PortPhy, errors: &BitErrors, stage: Stage) -> Option<Self> {
        let bits = port.bits_received(errors);
        let (rate, seconds) = (errors.rate(stage)?, errors.seconds);
        Some(Self { stage, rate, bits, seconds, odd_lane: odd_lane(errors) })
    }

    /// Its standing, and the gravest limit that it is known to be over.
    pub(super) fn judge(&self, limits: &[Limit]) -> (Standing, Option<Limit>) {
        let mut broken: Option<Limit> = None;
        for limit in limits.iter().filter(|limit| self.is_surely_over(limit.rate)) {
            let is_graver = broken.is_none_or(|other| {
                limit.severity > other.severity
                    || (limit.severity == other.severity && limit.rate < other.rate)
            });
            if is_graver {
                broken = Some(*limit);
            }
        }
        let standing = match broken {
            Some(limit) => Standing::High(limit.severity),
            None if limits.is_empty() => Standing::NoLimit,
            None if limits.iter().all(|limit| self.is_within(limit.rate)) => Standing::Sound,
            None => Standing::TooEarly,
        };
        (standing, broken)
    }

    fn is_within(&self, limit: Ber) -> bool {
        self.rate <= limit && limit.get() * self.bits >= EXPECTED_ERRORS
    }

    fn is_surely_over(&self, limit: Ber) -> bool {
        let (errors, allowed) = (self.rate.get() * self.bits, limit.get() * self.bits);
        let is_settled = self.seconds >= SETTLED_SECONDS && allowed >= EXPECTED_ERRORS;
        if is_settled {
            self.rate > limit && errors > FEW_ERRORS
        } else {
            self.stage.is_beyond_chance(errors, allowed)
        }
    }
}

/// One lane with nine tenths of the raw errors points at one fibre or contact.
fn odd_lane(errors: &BitErrors) -> Option<usize> {
    let counts = errors.lanes.iter().map(|lane| u128::from(lane.raw_errors));
    let (lane, most) = counts.clone().enumerate().max_by_key(|&(_, count)| count)?;
    (errors.lanes.len() > 1 && 10 * most > 9 * counts.sum::<u128>()).then_some(lane)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbol_errors_are_judged_by_their_rate() {
        let critical = Standing::High(Severity::Critical);
        for (speed, errors, seconds, expected) in [
            (LinkSpeed::NDR, 11, 86_400, Standing::Sound),
            (LinkSpeed::NDR, 10, 1800, Standing::TooEarly),
            (LinkSpeed::NDR, 1, 2, Standing::TooEarly),
            (LinkSpeed::NDR, 60, 2, critical),
            (LinkSpeed::NDR, 60, 0, critical),
            (LinkSpeed::NDR, 250, 86_400, Standing::High(Severity::Warning)),
            (LinkSpeed::HDR, 500, 3600, Standing::High(Severity::Info)),
            (LinkSpeed::EDR, 100, 3600, Standing::Sound),
            (LinkSpeed::QDR, 5000, 60, critical),
        ] {
            let (time, link) = (Duration::from_secs(seconds), Some((LinkWidth::X4, speed)));
            assert_eq!(symbol_errors(errors, time, link, None), expected, "{speed} {errors}");
        }
        assert_eq!(symbol_errors(9999, Duration::ZERO, None, None), Standing::NoLimit);
    }
}
