//! What a verdict covers, in a few words.

use ibnetdisc::health::{Check, Coverage, Outcome, Report};

use super::Summary;

/// Where the data comes from, which decides the flags that would bring more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A fabric that is read now.
    Live,
    /// A file.
    Saved,
    /// This host alone.
    Host,
}

/// As `not checked: bit errors (--phy), routes (--routes)`, unless all the main things were.
pub(super) fn unchecked(report: &Report, origin: Origin) -> Option<String> {
    let is_live = origin != Origin::Saved;
    let topics = [
        (Check::CounterSaturated, "error counters", None),
        (Check::CounterGrowing, "error growth", is_live.then_some("--interval")),
        (Check::HighBer, "bit errors", is_live.then_some("--phy")),
        (
            Check::RouteUnreachable,
            "routes",
            Some(if is_live { "--routes" } else { "--route-file" }),
        ),
    ];
    let (mut skipped, mut partial) = (Vec::new(), Vec::new());
    for (check, topic, flag) in topics {
        let outcome = report.outcomes().find(|&(known, _)| known == check);
        match (outcome, report.coverage(check), flag) {
            (None | Some((_, Outcome::Ignored)), ..) | (_, Coverage::Whole, _) => {}
            (_, Coverage::Part, _) => partial.push(topic.to_owned()),
            // A flag that was given is no advice.
            (.., Some(flag)) if !report.is_required(check) => {
                skipped.push(format!("{topic} ({flag})"));
            }
            _ => skipped.push(topic.to_owned()),
        }
    }
    let mut parts = Vec::new();
    for (lead, topics) in [("not checked", skipped), ("checked in part", partial)] {
        if !topics.is_empty() {
            parts.push(format!("{lead}: {}", topics.join(", ")));
        }
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

impl Summary<'_> {
    /// As `Checks: 24 ran, 2 of them in part, and 12 lacked data; -v lists them`.
    pub(super) fn count_checks(&self) -> Option<String> {
        let count = |outcome, coverage| {
            let is_ignored = outcome == Outcome::Ignored;
            let like = |check: &&super::CheckOutcome<'_>| {
                check.coverage == coverage && (check.outcome == Outcome::Ignored) == is_ignored
            };
            self.checks.iter().filter(like).count()
        };
        let counts = [
            (count(Outcome::Passed, Coverage::Part), "ran in part"),
            (count(Outcome::Skipped, Coverage::None), "lacked data"),
            (count(Outcome::Ignored, Coverage::None), "ignored"),
        ];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts = Vec::from_iter(counts.map(|(count, what)| format!("{count} {what}")));
        let all = self.checks.len();
        (!counts.is_empty())
            .then(|| format!("Of {all} checks, {}; -v lists them", counts.join(", ")))
    }
}
