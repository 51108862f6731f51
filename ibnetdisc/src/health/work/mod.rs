//! What a technician has to do about the cables of a finding.

mod boxes;
mod list;
mod plug;
#[cfg(feature = "csv")]
mod sheet;

use std::fmt;

pub use list::{Task, WorkList};
pub use plug::Plug;

use super::symptom::CablingSymptom;
use super::{Finding, Place, Severity};
use crate::plan::Row;

/// For a fault between two chips of one box.
pub(super) const BOARD_ADVICE: &str =
    "it is inside the chassis: reseat or replace the board, or have the switch serviced";

/// What to do with one cable. The order is that of the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Action {
    /// Take it out.
    Remove,
    /// Put one of its plugs, or both, into another port.
    Move,
    /// Lay it, or find out why it has no link.
    Connect,
    /// Enable its port, which has been disabled, once the reason for that is gone.
    Enable,
    /// Clean and reseat both plugs, and replace it if the fault stays.
    Reseat,
}

impl Action {
    /// `remove`, `move`, `connect`, `enable` or `reseat`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Remove => "remove",
            Self::Move => "move",
            Self::Connect => "connect",
            Self::Enable => "enable",
            Self::Reseat => "reseat",
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The cables to touch for one finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Work(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Step {
    action: Action,
    present: Vec<Place>,
    wanted: Vec<Place>,
    row: Option<Row>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    plugs: Vec<Plug>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    labels: Vec<PortLabel>,
}

/// What is printed beside a port, where that is not its number.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct PortLabel {
    place: Place,
    label: String,
}

impl Step {
    /// Where the cable is or, if it is missing, should be.
    fn ends(&self) -> &[Place] {
        if self.present.is_empty() { &self.wanted } else { &self.present }
    }
}

impl Work {
    pub(super) fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

impl<'a> FromIterator<&'a Work> for Work {
    fn from_iter<I: IntoIterator<Item = &'a Work>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|work| work.0.iter().cloned()).collect())
    }
}

/// Each call adds one cable. A place without a port is any free port of that node.
impl Finding {
    /// A missing cable, by both its ends or by the one that is known.
    pub(super) fn connecting(self, ends: impl IntoIterator<Item = Place>) -> Self {
        self.with_step(Action::Connect, Vec::new(), ends.into_iter().collect())
    }

    /// As [`connecting`](Self::connecting), for a cable whose port has been disabled.
    pub(super) fn enabling(self, ends: impl IntoIterator<Item = Place>) -> Self {
        self.with_step(Action::Enable, Vec::new(), ends.into_iter().collect())
    }

    /// Each end goes from its `present` place to the `wanted` one, which may be the same.
    pub(super) fn moving(self, present: [Place; 2], wanted: [Place; 2]) -> Self {
        self.with_step(Action::Move, present.into(), wanted.into())
    }

    pub(super) fn removing(self, ends: [Place; 2]) -> Self {
        self.with_step(Action::Remove, ends.into(), Vec::new())
    }

    /// Blames the cable that the finding is [at](Self::at). Nobody is sent for a note.
    pub(super) fn reseating(self) -> Self {
        if self.severity == Severity::Info {
            return self;
        }
        let ends = self.ends.clone();
        self.with_step(Action::Reseat, ends.clone(), ends)
    }

    /// Says where a plan lists the cable that was added last.
    pub(super) fn by_row(mut self, row: Option<Row>) -> Self {
        if let Some(row) = row {
            self.push(CablingSymptom::Planned { row: row.clone() });
            self.set_row(row);
        }
        self
    }

    /// As [`by_row`](Self::by_row), for the work list alone.
    pub(super) fn set_row(&mut self, row: Row) {
        if let Some(step) = self.work.0.last_mut() {
            step.row = Some(row);
        }
    }

    /// Gives each cable to reseat its row, which `row_at` knows by a port, and cites the first.
    pub(super) fn locate(&mut self, row_at: impl Fn(&Place) -> Option<Row>) {
        let mut first = None;
        for step in self.work.0.iter_mut().filter(|step| step.action == Action::Reseat) {
            step.row = step.present.iter().find_map(&row_at);
            first = first.or_else(|| step.row.clone());
        }
        if let Some(row) = first {
            self.push(CablingSymptom::Planned { row });
        }
    }

    /// Gives the ports of each step the labels that `label_of` knows.
    pub(super) fn label_ports(&mut self, label_of: impl Fn(&Place) -> Option<String>) {
        for step in &mut self.work.0 {
            for place in step.present.iter().chain(&step.wanted) {
                if step.labels.iter().all(|known| known.place != *place)
                    && let Some(label) = label_of(place)
                {
                    step.labels.push(PortLabel { place: place.clone(), label });
                }
            }
        }
    }

    /// Gives an end of the cable that was added last the label that a plan has for it.
    pub(super) fn set_label(&mut self, place: Place, label: &str) {
        if let Some(step) = self.work.0.last_mut() {
            step.labels.push(PortLabel { place, label: label.to_owned() });
        }
    }

    fn with_step(mut self, action: Action, present: Vec<Place>, wanted: Vec<Place>) -> Self {
        let (plugs, labels) = (Vec::new(), Vec::new());
        self.work.0.push(Step { action, present, wanted, row: None, plugs, labels });
        self
    }
}
