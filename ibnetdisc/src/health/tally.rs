//! Collects what the checks find, and turns it into a report.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::outcome::Record;
use super::{Check, Congestion, Coverage, Finding, Report, Symptom};

pub(super) struct Tally {
    findings: Vec<Finding>,
    /// Where the finding about each cable is, by its subject.
    cables: HashMap<String, usize>,
    /// `None` until the check has said whether it looked.
    outcomes: BTreeMap<Check, Option<Record>>,
    required: BTreeMap<Check, Coverage>,
    hosts_in_doubt: Vec<String>,
    pub(super) congestion: Vec<Congestion>,
}

impl Tally {
    /// Each of `checks` counts as skipped until it says that it looked, or finds something.
    pub(super) fn new(checks: impl Iterator<Item = Check>, ignored: &BTreeSet<Check>) -> Self {
        let custom = ignored.get(&Check::Custom).copied();
        let start = |check| ignored.contains(&check).then(Record::ignored);
        Self {
            findings: Vec::new(),
            cables: HashMap::new(),
            outcomes: checks.chain(custom).map(|check| (check, start(check))).collect(),
            required: BTreeMap::new(),
            hosts_in_doubt: Vec::new(),
            congestion: Vec::new(),
        }
    }

    /// The verdict is not healthy if one of these is skipped.
    pub(super) fn require(&mut self, checks: impl IntoIterator<Item = Check>) {
        for check in checks {
            self.required.entry(check).or_insert(Coverage::Part);
        }
    }

    /// The verdict is not healthy if one of these leaves anything out.
    pub(super) fn require_whole(&mut self, checks: impl IntoIterator<Item = Check>) {
        self.required.extend(checks.into_iter().map(|check| (check, Coverage::Whole)));
    }

    /// Notes that `checks` had their data. It does not undo a [`skip`](Self::skip).
    pub(super) fn looked(&mut self, checks: &[Check]) {
        self.update(checks, |_| {});
    }

    /// Notes that `checks` could not look. The first reason stands, as does what they found.
    pub(super) fn skip(&mut self, checks: &[Check], reason: &str) {
        self.update(checks, |record| {
            if record.coverage != Coverage::None {
                *record = Record { has_found: record.has_found, ..Record::skipped(reason) };
            }
        });
    }

    /// Notes for each port, or other `noun`, whether `checks` could look at it. If they could look
    /// at none they are skipped, and else those that they left out are counted, as `{lack} for 3
    /// ports`.
    pub(super) fn cover(
        &mut self,
        checks: &[Check],
        is_seen: impl IntoIterator<Item = bool>,
        noun: &str,
        lack: &str,
    ) {
        let (mut seen, mut left_out) = (0, 0);
        for is_seen in is_seen {
            *(if is_seen { &mut seen } else { &mut left_out }) += 1;
        }
        let counted = format!("{lack} for {}", plural(left_out, noun));
        match (seen, left_out) {
            (0, _) => self.skip(checks, lack),
            (_, 0) => self.looked(checks),
            _ => self.leave_out(checks, &counted),
        }
    }

    /// Notes that `checks` looked at only a part, and what they left out.
    pub(super) fn leave_out(&mut self, checks: &[Check], gap: &str) {
        self.qualify(checks, gap);
        self.update(checks, |record| record.coverage = record.coverage.min(Coverage::Part));
    }

    /// Notes that `checks` looked, and what they had to assume.
    pub(super) fn qualify(&mut self, checks: &[Check], limit: &str) {
        self.update(checks, |record| match (&mut record.reason, record.coverage) {
            (_, Coverage::None) => {}
            (Some(reason), _) => *reason = format!("{reason}, and {limit}"),
            (reason, _) => *reason = Some(limit.to_owned()),
        });
    }

    /// Notes that `check` cannot tell whether a fault is one of these hosts.
    pub(super) fn doubt_hosts(&mut self, check: Check, hosts: &[&str]) {
        if self.outcomes.get(&check).and_then(Option::as_ref).is_some_and(|it| !it.is_ignored) {
            self.hosts_in_doubt.extend(hosts.iter().map(|&host| host.to_owned()));
        }
    }

    fn update(&mut self, checks: &[Check], mut change: impl FnMut(&mut Record)) {
        for check in checks {
            if let Some(record) = self.outcomes.get_mut(check) {
                change(record.get_or_insert_with(Record::looked));
            }
        }
    }

    /// Notes that `check` found something, and tells whether that is to be reported.
    pub(super) fn admit(&mut self, check: Check) -> bool {
        let mut is_wanted = false;
        self.update(&[check], |record| {
            is_wanted = !record.is_ignored;
            record.has_found = is_wanted;
        });
        is_wanted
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
                lead.absorb(finding);
            }
        }
    }

    /// Joins the findings that were [added to](Self::add_to_cable) several links of one cable.
    /// `cable_of` gives the subject that they then have, for a link that is one of several.
    pub(super) fn merge_cables(&mut self, cable_of: impl Fn(&Finding) -> Option<String>) {
        let of_links: BTreeSet<usize> = self.cables.drain().map(|(_, position)| position).collect();
        for (position, mut finding) in std::mem::take(&mut self.findings).into_iter().enumerate() {
            if of_links.contains(&position) {
                finding.subject = cable_of(&finding).unwrap_or(finding.subject);
                self.add_to_cable(finding);
            } else {
                self.findings.push(finding);
            }
        }
    }

    /// Whether the cable that `finding` is about has a finding already.
    pub(super) fn has_cable(&self, finding: &Finding) -> bool {
        self.cables.contains_key(&finding.subject)
    }

    /// Adds findings that are alike: one as it is, and several as one, which `summary` describes.
    pub(super) fn add_alike<S: Into<Symptom>>(
        &mut self,
        subject: &str,
        mut alike: Vec<Finding>,
        summary: impl FnOnce(&[Finding]) -> S,
    ) {
        Finding::sort(&mut alike);
        let finding = match &alike[..] {
            [] => return,
            [only] => only.clone(),
            [worst, ..] => Finding {
                subject: subject.to_owned(),
                affected: alike.iter().filter_map(|one| one.ends.last().cloned()).collect(),
                weight: alike.len() as u64,
                work: alike.iter().map(|one| &one.work).collect(),
                ..Finding::new(worst.check, worst.severity, summary(&alike), worst.advice.clone())
            }
            .with_details(alike.iter().flat_map(|one| one.symptoms.iter().cloned())),
        };
        self.add(finding);
    }

    pub(super) fn finish(self) -> Report {
        let Self { mut findings, outcomes, required, hosts_in_doubt, congestion, .. } = self;
        Finding::sort(&mut findings);
        let settle = |record: Option<Record>| record.unwrap_or(Record::skipped("it did not run"));
        let outcomes = outcomes.into_iter().map(|(check, it)| (check, settle(it))).collect();
        let (ignored_names, blindness) = (BTreeSet::new(), None);
        Report {
            findings,
            outcomes,
            congestion,
            hosts: Vec::new(),
            hosts_in_doubt,
            required,
            ignored_names,
            blindness,
        }
    }
}

/// `1 cable` or `2 cables`.
pub(crate) fn plural(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}
