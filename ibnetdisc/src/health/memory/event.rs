//! What happened.

use std::fmt;
use std::time::SystemTime;

use super::Fault;
use super::time::{SECONDS_IN_A_DAY, unix_seconds};
use crate::health::Place;
use crate::names::short_name;
use crate::types::Text;

/// One thing that happened, however many nodes and links it took with it.
///
/// It prints as one line without its time, such as `down leaf-3/25 <-> spine-1/15, third today`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Event {
    /// When the look that saw it ended. Its serde form is that of RFC 3339, in UTC.
    #[cfg_attr(feature = "serde", serde(with = "super::time::text"))]
    pub time: SystemTime,
    /// What kind of event it is.
    #[cfg_attr(feature = "serde", serde(rename = "event"))]
    pub kind: EventKind,
    /// Where: both ends of a link, one node or port, or nothing for an event of many places.
    pub ends: Vec<Place>,
    /// The other nodes or ports that it happened to.
    pub affected: Vec<Place>,
    /// What else there is to say. It may be empty, and its wording may change.
    pub detail: String,
    /// The fault that begins with it.
    pub opens: Option<Fault>,
    /// The fault that ends with it.
    pub closes: Option<Fault>,
}

macro_rules! kinds {
    ($($variant:ident, $name:literal, $word:literal, $doc:literal;)*) => {
        /// The kind of an [`Event`]. It prints as its [name](Self::name).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub enum EventKind {
            $(
                #[doc = concat!("`", $name, "`: ", $doc, ".")]
                #[cfg_attr(feature = "serde", serde(rename = $name))]
                $variant
            ),*
        }

        impl EventKind {
            /// Every kind.
            pub fn all() -> impl Iterator<Item = Self> + Clone {
                [$(Self::$variant),*].into_iter()
            }

            /// The name, which never changes.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }

            const fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),*
                }
            }
        }
    };
}

kinds! {
    LinkDown, "link-down", "down", "a link went down";
    LinkUp, "link-up", "up", "a link came up";
    LinkFlapping, "link-flapping", "flapping", "a link keeps going down";
    LinkSlowed, "link-slowed", "slowed", "a link runs slower than it did";
    LinkFaster, "link-faster", "faster", "a link runs faster than it did";
    NodeGone, "node-gone", "gone", "a switch or a host vanished, or stopped answering";
    NodeBack, "node-back", "back", "a switch or a host returned";
    NodeNew, "node-new", "new", "a switch or a host appeared that is not remembered";
    LidMoved, "lid-moved", "moved", "ports have other LIDs";
    ManagerChanged, "manager-changed", "manager", "the master changed, restarted or is gone, or a standby came or went";
    ErrorsBegan, "errors-began", "errors", "a link began to count errors";
    ErrorsEnded, "errors-ended", "clean", "a link has counted no errors for a while";
    FindingOpened, "finding-opened", "opened", "a fault began that no other event tells of";
    FindingClosed, "finding-closed", "closed", "a fault ended that no other event tells of";
    WatchLost, "watch-lost", "blind", "the fabric or its counters cannot be read";
    WatchResumed, "watch-resumed", "watching", "they can be read again";
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Event {
    pub(crate) fn new(time: SystemTime, kind: EventKind, ends: impl Into<Vec<Place>>) -> Self {
        let (ends, affected, detail) = (ends.into(), Vec::new(), String::new());
        Self { time, kind, ends, affected, detail, opens: None, closes: None }
    }

    /// Adds to the detail.
    pub(crate) fn saying(mut self, remark: impl fmt::Display) -> Self {
        let remark = remark.to_string();
        if !self.detail.is_empty() && !remark.is_empty() {
            self.detail += ", ";
        }
        self.detail += &remark;
        self
    }

    pub(super) fn affecting(self, affected: Vec<Place>) -> Self {
        Self { affected, ..self }
    }

    /// Says that the fault with this id, if it opens or closes now, does so with this event.
    pub(super) fn explaining(self, fault: impl Into<Option<String>>) -> Told {
        Told { event: self, fault: fault.into() }
    }

    /// Its [ends](Self::ends), and then the [affected](Self::affected).
    pub fn places(&self) -> impl Iterator<Item = &Place> + Clone {
        self.ends.iter().chain(&self.affected)
    }

    /// Its time of day, as `10:41:07Z`.
    pub fn clock(&self) -> impl fmt::Display + use<> {
        let seconds = unix_seconds(self.time) % SECONDS_IN_A_DAY;
        format!("{:02}:{:02}:{:02}Z", seconds / 3600, seconds / 60 % 60, seconds % 60)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.word())?;
        for (end, before) in self.ends.iter().zip([" ", " <-> "]) {
            write!(f, "{before}{}", Text::from(&*short_name(end.name())))?;
            end.port().map_or(Ok(()), |port| write!(f, "/{port}"))?;
        }
        match (self.detail.as_str(), self.ends.is_empty()) {
            ("", _) => Ok(()),
            (detail, true) => write!(f, ": {}", Text::from(detail)),
            (detail, false) => write!(f, ", {}", Text::from(detail)),
        }
    }
}

/// An event whose faults are not yet known.
#[derive(Debug)]
pub(super) struct Told {
    pub(super) event: Event,
    /// The id of the fault that it would explain.
    pub(super) fault: Option<String>,
}
