//! Collects what the checks find, and turns it into a report.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Check, Congestion, Finding, Outcome, Place, Report, Severity};

const CONGESTED_PORTS: usize = 10;

pub(super) struct Tally {
    findings: Vec<Finding>,
    /// Where the finding about each cable is, by its subject.
    cables: HashMap<String, usize>,
    outcomes: BTreeMap<Check, Outcome>,
    pub(super) congestion: Vec<Congestion>,
}

impl Tally {
    /// Each of `checks` counts as passed until it is skipped or finds something.
    pub(super) fn new(checks: impl Iterator<Item = Check>, ignored: &BTreeSet<Check>) -> Self {
        let start =
            |check| if ignored.contains(&check) { Outcome::Ignored } else { Outcome::Passed };
        let outcomes = checks.map(|check| (check, start(check))).collect();
        Self { findings: Vec::new(), cables: HashMap::new(), outcomes, congestion: Vec::new() }
    }

    pub(super) fn skip(&mut self, checks: &[Check], reason: &'static str) {
        for check in checks {
            if let Some(outcome @ Outcome::Passed) = self.outcomes.get_mut(check) {
                *outcome = Outcome::Skipped(reason);
            }
        }
    }

    /// Notes that `check` found something, and tells whether that is to be reported.
    pub(super) fn admit(&mut self, check: Check) -> bool {
        match self.outcomes.get_mut(&check) {
            None | Some(Outcome::Ignored) => false,
            Some(outcome) => {
                *outcome = Outcome::Found;
                true
            }
        }
    }

    pub(super) fn add(&mut self, finding: Finding) {
        if self.admit(finding.check) {
            self.findings.push(finding);
        }
    }

    /// Adds a symptom of a bad cable. Those of one cable make one finding, led by the worst.
    pub(super) fn add_to_cable(&mut self, mut finding: Finding) {
        if !self.admit(finding.check) {
            return;
        }
        match self.cables.entry(finding.subject.clone()) {
            Entry::Vacant(slot) => {
                slot.insert(self.findings.len());
                self.findings.push(finding);
            }
            Entry::Occupied(slot) => {
                let lead = &mut self.findings[*slot.get()];
                if finding.rank() < lead.rank() {
                    std::mem::swap(lead, &mut finding);
                }
                lead.evidence.append(&mut finding.evidence);
            }
        }
    }

    /// Whether the cable that `finding` is about has a finding already.
    pub(super) fn has_cable(&self, finding: &Finding) -> bool {
        self.cables.contains_key(&finding.subject)
    }

    /// Adds findings that are alike: one as it is, and several as one, which `summary` describes.
    pub(super) fn add_alike(
        &mut self,
        subject: &str,
        mut alike: Vec<Finding>,
        summary: impl FnOnce(&[Finding]) -> String,
    ) {
        alike.sort_by(|a, b| (a.rank(), &a.subject).cmp(&(b.rank(), &b.subject)));
        let finding = match &alike[..] {
            [] => return,
            [only] => only.clone(),
            [worst, ..] => Finding {
                subject: subject.to_owned(),
                ends: Vec::new(),
                affected: alike.iter().filter_map(|one| one.ends.last().cloned()).collect(),
                evidence: vec![summary(&alike)],
                weight: alike.len() as u64,
                ..*worst
            },
        };
        self.add(finding);
    }

    pub(super) fn finish(self) -> Report {
        let Self { mut findings, outcomes, mut congestion, .. } = self;
        findings.sort_by(|a, b| (a.rank(), &a.subject).cmp(&(b.rank(), &b.subject)));
        let order = |port: &Congestion| Reverse(port.wait.value());
        congestion.sort_by(|a, b| (order(a), &a.sender).cmp(&(order(b), &b.sender)));
        congestion.truncate(CONGESTED_PORTS);
        congestion.shrink_to_fit();
        Report { findings, outcomes, congestion }
    }
}

impl Finding {
    pub(super) fn new(
        check: Check,
        severity: Severity,
        evidence: impl Into<String>,
        advice: &'static str,
    ) -> Self {
        let (subject, evidence) = ("all".to_owned(), vec![evidence.into()]);
        let (ends, affected) = (Vec::new(), Vec::new());
        Self { check, severity, subject, ends, affected, evidence, advice, weight: 0 }
    }

    /// Places the finding. The lowest end names it, so that either end gives the same id.
    pub(super) fn at(self, ends: impl IntoIterator<Item = Place>) -> Self {
        let ends: Vec<_> = ends.into_iter().collect();
        let subject = ends.iter().min().map_or(self.subject, Place::subject);
        Self { subject, ends, ..self }
    }

    /// Names a finding by something other than its place.
    pub(super) fn about(self, subject: impl ToString) -> Self {
        Self { subject: subject.to_string(), ..self }
    }

    pub(super) fn affecting(self, places: impl IntoIterator<Item = Place>) -> Self {
        Self { affected: places.into_iter().collect(), ..self }
    }

    pub(super) fn weighing(self, weight: u64) -> Self {
        Self { weight, ..self }
    }

    fn rank(&self) -> impl Ord + use<> {
        (Reverse(self.severity), self.check, Reverse(self.weight))
    }
}

/// `1 cable` or `2 cables`.
pub(super) fn plural(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}
