//! What a plan, and the boxes of the fabric, add to the findings of all checks.

use crate::Port;
use crate::diff::sockets::socket;
use crate::health::work::Work;
use crate::health::{Check, Checkup, Finding, Place, Report, Severity};
use crate::plan::compare::Comparison;
use crate::plan::panel_label;

/// What finishes the work of a checkup's findings.
pub(in crate::health) struct Rows<'a> {
    given: &'a Checkup<'a>,
    plan: Option<Comparison<'a>>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(given: &'a Checkup<'a>, plan: Option<Comparison<'a>>) -> Self {
        Self { given, plan }
    }

    /// A bad cable gets its row, which says where to go and what to bring, and its ports get their
    /// labels. A break in the fabric's pattern that the plan has too becomes a note.
    pub(in crate::health) fn add_to(&self, mut report: Report) -> Report {
        for finding in &mut report.findings {
            if self.intends(finding) {
                (finding.severity, finding.work) = (Severity::Info, Work::default());
                finding.advice = "the plan has it so; check that it is right".into();
            }
            finding.keep_to_cables(self.given);
            finding.label_ports(|place| self.label(place));
            if let Some(plan) = &self.plan {
                finding.locate(|place| Some(plan.cable(plan.in_place(self.socket(place)?)?).row()));
            }
        }
        Finding::sort(&mut report.findings);
        report
    }

    fn socket(&self, place: &Place) -> Option<Port<'a>> {
        Some(socket(self.given.fabric.port(place.key()?)?))
    }

    /// What the plan calls a port, or else the front panel.
    fn label(&self, place: &Place) -> Option<String> {
        let socket = self.socket(place)?;
        let planned =
            self.plan.as_ref().and_then(|plan| plan.end(plan.planned_in(socket)?).written);
        planned.map(str::to_owned).or_else(|| panel_label(socket))
    }

    fn intends(&self, finding: &Finding) -> bool {
        let Some(plan) = &self.plan else { return false };
        let is_as_planned = |place: &Place| match finding.check {
            Check::WrongRail | Check::WrongUplink => {
                self.socket(place).is_some_and(|it| plan.in_place(it).is_some())
            }
            Check::MissingSwitch | Check::MissingUplink | Check::MissingAdapter => {
                let node = place.node.and_then(|guid| self.given.fabric.node(guid));
                node.is_some_and(|node| plan.covers(node, true))
            }
            _ => false,
        };
        finding.places().next().is_some() && finding.places().all(is_as_planned)
    }
}
