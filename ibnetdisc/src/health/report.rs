//! What a checkup gives.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::outcome::Record;
use super::tally::plural;
use super::{Check, Congestion, Coverage, Finding, Outcome, Severity, Verdict};

/// The findings of a checkup, and what came of each check. It borrows nothing.
///
/// It prints as one line, such as `WARNING: 2 warnings, 1 note`.
///
/// ```
/// use ibnetdisc::Survey;
/// use ibnetdisc::health::{Check, Checkup, Outcome, Verdict};
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
///
/// let report = Checkup::of(&client.run(Survey::new())?).run();
/// assert_eq!(report.verdict(), Verdict::Warning);
/// assert_eq!(report.findings()[0].check(), Check::LinkDegraded);
///
/// // The survey has read no routes, so this check could not run.
/// assert!(report.outcomes().any(|it| it == (Check::CreditLoop, Outcome::Skipped)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Report {
    pub(super) findings: Vec<Finding>,
    pub(super) outcomes: BTreeMap<Check, Record>,
    pub(super) congestion: Vec<Congestion>,
    /// The hosts that were seen, in natural order.
    pub(super) hosts: Vec<String>,
    /// Those of them that may have an adapter which did not answer, or whose leaf is gone.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) hosts_in_doubt: Vec<String>,
    /// The checks without which nothing is known to be healthy, and how much each must see.
    pub(super) required: BTreeMap<Check, Coverage>,
    pub(super) ignored_names: BTreeSet<String>,
    /// Why nothing of the fabric was seen.
    pub(super) blindness: Option<String>,
}

impl Report {
    /// A report on a fabric of which nothing has been seen.
    pub(crate) fn unseen(cause: impl ToString) -> Self {
        Self {
            findings: Vec::new(),
            outcomes: BTreeMap::new(),
            congestion: Vec::new(),
            hosts: Vec::new(),
            hosts_in_doubt: Vec::new(),
            required: BTreeMap::new(),
            ignored_names: BTreeSet::new(),
            blindness: Some(cause.to_string()),
        }
    }

    /// The answer in one word.
    ///
    /// It is healthy only if the checkup saw a link, and each check ran that it was given data
    /// for or was [required](super::Checkup::require) to run. Routes must be known whole.
    pub fn verdict(&self) -> Verdict {
        match (self.worst(), self.unchecked()) {
            (Some(Severity::Critical), _) => Verdict::Critical,
            (Some(Severity::Warning), _) if self.blindness.is_none() => Verdict::Warning,
            (_, Some(_)) => Verdict::Unknown,
            (_, None) => Verdict::Healthy,
        }
    }

    /// What the verdict rests on, as `1 critical, 3 warnings` or `could not check: ...`.
    pub fn summary(&self) -> String {
        if let (Verdict::Unknown, Some(reason)) = (self.verdict(), self.unchecked()) {
            return format!("could not check: {reason}");
        }
        let counts =
            [Severity::Critical, Severity::Warning, Severity::Info].map(|severity| {
                match (self.findings.iter().filter(|it| it.severity == severity).count(), severity)
                {
                    (0, _) => None,
                    (count, Severity::Critical) => Some(format!("{count} critical")),
                    (count, Severity::Warning) => Some(plural(count, "warning")),
                    (count, Severity::Info) => Some(plural(count, "note")),
                }
            });
        let sound = (self.worst() < Some(Severity::Warning)).then(|| "no fault found".to_owned());
        sound.into_iter().chain(counts.into_iter().flatten()).collect::<Vec<_>>().join(", ")
    }

    /// The findings, worst first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The severity of the worst finding.
    pub fn worst(&self) -> Option<Severity> {
        self.findings.first().map(Finding::severity)
    }

    /// What came of each check that applies to a fabric, or to a host.
    pub fn outcomes(&self) -> impl Iterator<Item = (Check, Outcome)> {
        self.outcomes.iter().map(|(&check, record)| (check, record.outcome()))
    }

    /// How much `check` could look at.
    pub fn coverage(&self, check: Check) -> Coverage {
        self.outcomes.get(&check).map_or(Coverage::None, |record| record.coverage)
    }

    /// Whether `check` was given data or was [required](super::Checkup::require), so that the
    /// verdict is not healthy without it.
    pub fn is_required(&self, check: Check) -> bool {
        self.required.contains_key(&check)
    }

    /// Why `check` was skipped or, if it ran, how many ports or links it had to leave out.
    pub fn reason(&self, check: Check) -> Option<&str> {
        self.outcomes.get(&check)?.reason.as_deref()
    }

    /// The ten ports that waited longest to send, longest first. Waiting alone is no finding.
    pub fn congestion(&self) -> &[Congestion] {
        &self.congestion
    }

    pub(super) fn unchecked(&self) -> Option<&str> {
        if let Some(blindness) = &self.blindness {
            return Some(blindness);
        }
        self.required.iter().find_map(|(check, &least)| {
            let record = self.outcomes.get(check).filter(|record| !record.is_ignored)?;
            record.reason.as_deref().filter(|_| record.coverage < least)
        })
    }
}

/// Adds the findings of [your own checks](Finding::custom), each in its place by severity, unless
/// the checkup was told to ignore them.
impl Extend<Finding> for Report {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        for mut finding in findings {
            if self.ignored_names.contains(finding.name()) {
                continue;
            }
            let record = self.outcomes.entry(finding.check).or_insert_with(Record::looked);
            if !record.is_ignored {
                record.has_found = true;
                if finding.hosts.is_empty() {
                    finding.hosts = self.hosts_by_name(&finding);
                }
                self.findings.push(finding);
            }
        }
        Finding::sort(&mut self.findings);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict(), self.summary())
    }
}
