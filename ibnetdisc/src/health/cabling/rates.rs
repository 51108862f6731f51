//! The rate of each cable, against that in a saved fabric, in a plan, or asked of all.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::Link;
use crate::diff::sockets::sockets;
use crate::fabric::Cable;
use crate::health::links::SLOW_ADVICE;
use crate::health::symptom::CablingSymptom;
use crate::health::{Check, Exam, Finding, Severity};
use crate::plan::compare::Comparison;
use crate::types::Rate;

const CHECK: Check = Check::SlowerThanExpected;
/// So many cables with one shortfall have one cause: a setting, a model or the expectation.
const MANY: usize = 8;
const MANY_ADVICE: &str = "check the model and the enabled speeds of their ports, the type of cable, and what is expected";

/// A cable, or a link inside a chassis, that is slower than it should be.
pub(super) struct Shortfall<'a> {
    /// The first link of the cable.
    link: Link<'a>,
    expected_rate: Rate,
    /// How the expectation was given.
    expected: String,
    is_planned: bool,
}

impl<'a> Shortfall<'a> {
    /// That of a link against what it was in a saved fabric, each with all its planes.
    pub(super) fn since(old: Link<'_>, new: Link<'a>) -> Option<Self> {
        let ((planes, expected_rate), (_, rate)) = (whole(old)?, whole(new)?);
        let planes = if planes > 1 { format!("{planes} planes of ") } else { String::new() };
        let expected = format!("{planes}{} {} ({expected_rate})", old.width()?, old.speed()?);
        let link = new.cable().map_or(new, Cable::link);
        (rate < expected_rate).then_some(Self { link, expected_rate, expected, is_planned: false })
    }
}

/// The planes and the rate of the cable that carries a link, or of the link itself.
fn whole(link: Link<'_>) -> Option<(usize, Rate)> {
    match link.cable() {
        Some(cable) => Some((cable.links().count(), cable.rate()?)),
        None => Some((1, link.rate()?)),
    }
}

impl<'a> Exam<'a> {
    /// `shortfalls` are those against the saved fabric.
    pub(super) fn check_rates(
        &mut self,
        plan: Option<&Comparison<'a>>,
        mut shortfalls: Vec<Shortfall<'a>>,
    ) {
        let given = self.given;
        // For each cable of which a rate is expected, whether its own is known.
        let mut is_known = Vec::new();
        let mut unclear = Vec::new();
        let cables =
            given.fabric.cables().take_while(|_| plan.is_some() || given.expected_rate.is_some());
        for cable in cables {
            let mut expect = |due: Option<Rate>, text: &dyn ToString, is_planned| {
                let both = cable.rate().zip(due);
                is_known.push(both.is_some());
                if let Some((_, expected_rate)) = both.filter(|(rate, due)| rate < due) {
                    let (link, expected) = (cable.link(), text.to_string());
                    shortfalls.push(Shortfall { link, expected_rate, expected, is_planned });
                }
            };
            if let Some(rate) = given.expected_rate {
                expect(Some(rate), &rate, false);
            }
            let Some(plan) = plan else { continue };
            let Some(index) = plan.in_place(sockets(cable)[0]) else { continue };
            match plan.cable(index).rate() {
                Some(Ok(planned)) => expect(planned.of(cable), &planned, true),
                Some(Err(text)) => unclear.push((index, text)),
                None => {}
            }
            if let Some(planes) = plan.planes(index).filter(|&it| it > cable.links().count()) {
                let of_all =
                    |rate: Rate| Rate::from_bits_per_second(rate.bits_per_second() * planes as u64);
                expect(
                    cable.link().rate().map(of_all),
                    &format!("a cable of {planes} planes"),
                    true,
                );
            }
        }

        if !is_known.is_empty() || given.expected_rate.is_some() {
            self.tally.require([CHECK]);
            self.tally.cover(&[CHECK], is_known, "cable", "the rate is not known");
        } else if given.expected.is_some() {
            self.tally.looked(&[CHECK]);
        } else if given.plan.is_some() {
            self.tally.skip(&[CHECK], "no cable has a planned rate to compare");
        } else {
            self.tally.skip(&[CHECK], "there is no expected fabric");
        }
        if let Some(plan) = plan {
            self.add_unclear_rates(plan, unclear);
        }
        self.add_shortfalls(shortfalls);
    }

    /// A note, since the cables themselves were checked.
    fn add_unclear_rates(&mut self, plan: &Comparison<'a>, mut unclear: Vec<(usize, &str)>) {
        unclear.sort_unstable();
        let mut seen = HashSet::default();
        let mut symptoms = unclear.iter().filter(|(_, text)| seen.insert(text)).take(MANY).map(
            |&(index, text)| {
                let reason = format!("`{text:.40}` is no rate such as 4xNDR or 400G");
                CablingSymptom::RowUnclear { row: plan.cable(index).row(), reason }
            },
        );
        let Some(first) = symptoms.next() else { return };
        self.tally.leave_out(&[CHECK], "some planned rates are unclear");
        let advice =
            "correct these rates, which went unchecked, or give their column another title";
        let finding = Finding::new(Check::UnclearPlan, Severity::Info, first, advice);
        self.tally.add(finding.with(symptoms).about("rates"));
    }

    fn add_shortfalls(&mut self, shortfalls: Vec<Shortfall<'a>>) {
        // A cable may fall short of several expectations. The highest counts.
        let mut highest: HashMap<Link<'a>, Shortfall<'a>> = HashMap::default();
        for one in shortfalls {
            if highest.get(&one.link).is_none_or(|known| known.expected_rate < one.expected_rate) {
                highest.insert(one.link, one);
            }
        }
        let mut alike: BTreeMap<(Rate, Rate), Vec<_>> = BTreeMap::new();
        for Shortfall { link, expected_rate, expected, is_planned } in highest.into_values() {
            let (Some((planes, rate)), Some(width), Some(speed)) =
                (whole(link), link.width(), link.speed())
            else {
                continue;
            };
            let symptom = CablingSymptom::Slower {
                rate,
                planes,
                width,
                speed,
                expected_rate,
                expected,
                is_planned,
            };
            let percent_short =
                100 - 100 * rate.bits_per_second() / expected_rate.bits_per_second();
            let finding = Finding::new(CHECK, Severity::Warning, symptom, SLOW_ADVICE)
                .at(self.given.link(link))
                .weighing(percent_short);
            // A link below what its ports allow joins the finding that says so.
            if link.best_enabled_speed() > Some(speed)
                || (planes == 1 && link.best_enabled_width() > Some(width))
            {
                self.tally.add_to_cable(finding.reseating());
            } else {
                alike.entry((rate, expected_rate)).or_default().push((link, finding));
            }
        }
        for ((rate, expected_rate), cables) in alike {
            if cables.len() < MANY {
                for (_, finding) in cables {
                    self.tally.add_to_cable(finding.reseating());
                }
                continue;
            }
            // No reseating helps where the ports are known to allow no more.
            let findings = cables.into_iter().map(|(link, finding)| {
                let finding = Finding { advice: MANY_ADVICE.into(), ..finding };
                if link.best_enabled_speed().is_none() { finding.reseating() } else { finding }
            });
            let subject =
                format!("{}-{}", rate.gigabits_per_second(), expected_rate.gigabits_per_second());
            self.tally.add_alike(&subject, findings.collect(), |all| CablingSymptom::ManySlower {
                cables: all.len(),
                rate,
                expected_rate,
            });
        }
    }
}
