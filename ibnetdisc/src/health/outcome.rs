//! What came of each check, and the answer in one word.

use std::fmt;

/// The answer in one word. It prints as a monitoring plugin says it: `OK`, `WARNING` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Verdict {
    /// No finding is worse than information.
    Healthy,
    /// The worst finding is a warning.
    Warning,
    /// Some finding is critical.
    Critical,
    /// What was asked for could not be checked.
    Unknown,
}

impl Verdict {
    /// The exit status of a monitoring plugin, from 0 to 3.
    pub const fn exit_status(self) -> u8 {
        self as u8
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Healthy => "OK",
            Self::Warning => "WARNING",
            Self::Critical => "CRITICAL",
            Self::Unknown => "UNKNOWN",
        })
    }
}

/// What came of one check. How much it could look at is its [`Coverage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Outcome {
    /// It ran, and has nothing of its own to report.
    Passed,
    /// It found something, which may be part of another check's finding.
    Found,
    /// It lacked data, and [`Report::reason`](super::Report::reason) says which.
    Skipped,
    /// The caller turned it off.
    Ignored,
}

/// How much of what a check is about it could look at, whatever it found there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Coverage {
    /// Nothing, or too little to judge by.
    None,
    /// It had to leave some ports, links or switches out.
    Part,
    /// All of it.
    Whole,
}

/// Whether a check looked and whether it found something are two facts, and neither undoes the
/// other.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Record {
    pub(super) coverage: Coverage,
    pub(super) has_found: bool,
    pub(super) is_ignored: bool,
    /// What it lacked, left out or assumed.
    pub(super) reason: Option<String>,
}

impl Record {
    pub(super) fn looked() -> Self {
        Self { coverage: Coverage::Whole, has_found: false, is_ignored: false, reason: None }
    }

    pub(super) fn ignored() -> Self {
        Self { coverage: Coverage::None, is_ignored: true, ..Self::looked() }
    }

    pub(super) fn skipped(reason: &str) -> Self {
        Self { coverage: Coverage::None, reason: Some(reason.to_owned()), ..Self::looked() }
    }

    pub(super) fn outcome(&self) -> Outcome {
        if self.is_ignored {
            Outcome::Ignored
        } else if self.has_found {
            Outcome::Found
        } else if self.coverage == Coverage::None {
            Outcome::Skipped
        } else {
            Outcome::Passed
        }
    }
}
