//! What a checkup gives.

use std::collections::BTreeMap;
use std::fmt;

use super::{Check, Severity};
use crate::PortKey;
use crate::types::{Count, Guid};

/// The findings of a checkup, and what came of each check. It borrows nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub(super) findings: Vec<Finding>,
    pub(super) outcomes: BTreeMap<Check, Outcome>,
    pub(super) congestion: Vec<Congestion>,
}

impl Report {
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
        self.outcomes.iter().map(|(&check, &outcome)| (check, outcome))
    }

    /// The ten ports that waited longest to send, longest first. Congestion is no finding.
    pub fn congestion(&self) -> &[Congestion] {
        &self.congestion
    }
}

/// What came of one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// It ran, and has nothing of its own to report.
    Passed,
    /// It found something, which may be part of another check's finding.
    Found,
    /// It lacked data, for this reason.
    Skipped(&'static str),
    /// The caller turned it off.
    Ignored,
}

/// One fault, with all the symptoms that it is known to explain.
///
/// It prints as one line. All its text is safe to print, and its wording may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(super) check: Check,
    pub(super) severity: Severity,
    pub(super) subject: String,
    pub(super) ends: Vec<Place>,
    pub(super) affected: Vec<Place>,
    pub(super) evidence: Vec<String>,
    pub(super) advice: &'static str,
    /// Ranks the findings of one check and severity.
    pub(super) weight: u64,
}

impl Finding {
    /// The check and what it is about, as `link-degraded:0x0002c90300230020/1`. The same fault has
    /// the same id in each run, whatever the nodes are called and wherever discovery started.
    pub fn id(&self) -> String {
        format!("{}:{}", self.check, self.subject)
    }

    /// The check that found it.
    pub fn check(&self) -> Check {
        self.check
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Where it is: both ends of a link, one port or node, or nothing for a fault of many places.
    pub fn ends(&self) -> &[Place] {
        &self.ends
    }

    /// The other places that have the same fault, or suffer from it.
    pub fn affected(&self) -> &[Place] {
        &self.affected
    }

    /// What was seen, most telling first. There is at least one entry.
    pub fn evidence(&self) -> &[String] {
        &self.evidence
    }

    /// What to do.
    pub fn advice(&self) -> &str {
        self.advice
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: ", self.severity, self.check)?;
        if !self.ends.is_empty() {
            let ends: Vec<_> = self.ends.iter().map(Place::to_string).collect();
            write!(f, "{}: ", ends.join(" <-> "))?;
        }
        f.write_str(&self.evidence.join("; "))
    }
}

/// A node, or one of its ports. It prints as `leaf-3 port 7`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub(super) node: Option<Guid>,
    pub(super) port: Option<u8>,
    pub(super) name: String,
}

impl Place {
    /// The node GUID. Only a device of the local host may lack one.
    pub fn node(&self) -> Option<Guid> {
        self.node
    }

    /// The port number, unless the whole node is meant.
    pub fn port(&self) -> Option<u8> {
        self.port
    }

    /// The node GUID and the port number, if there are both.
    pub fn key(&self) -> Option<PortKey> {
        Some(PortKey::new(self.node?, self.port?))
    }

    /// The node's name from the name map, or else its description, or else its GUID. For the
    /// local host, the device's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The place as an id shows it.
    pub(super) fn subject(&self) -> String {
        let node = self.node.map_or_else(|| self.name.clone(), |guid| guid.to_string());
        self.port.map_or_else(|| node.clone(), |port| format!("{node}/{port}"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.port.map_or(Ok(()), |port| write!(f, " port {port}"))
    }
}

/// A port that had data to send and had to wait.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Congestion {
    pub(super) sender: Place,
    pub(super) receiver: Option<Place>,
    pub(super) wait: Count,
}

impl Congestion {
    /// The port that waited.
    pub fn sender(&self) -> &Place {
        &self.sender
    }

    /// The port that it waited for.
    pub fn receiver(&self) -> Option<&Place> {
        self.receiver.as_ref()
    }

    /// PortXmitWait in the device's ticks: its growth if there are two readings, or else its
    /// total. A counter that is saturated gives its total in either case.
    pub fn wait(&self) -> Count {
        self.wait
    }
}
