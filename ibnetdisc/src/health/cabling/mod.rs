//! The cables, against those of a saved fabric or a plan.

mod moves;
mod planned;
mod rows;
mod saved;

use super::{Check, Checkup, Exam};
use crate::plan::Plan;
use crate::types::PhysState;
use crate::{Port, PortKey};
use rows::Rows;

const CHECKS: [Check; 7] = [
    Check::MissingNode,
    Check::MissingCable,
    Check::MovedCable,
    Check::ExtraCable,
    Check::ReplacedNode,
    Check::SlowerThanExpected,
    Check::UnclearPlan,
];

const MISSING_ADVICE: &str = "plug it in or replace it, and check that neither port is disabled";
const ADAPTER_ADVICE: &str = "check that the node is on, then its cable";

impl<'a> Checkup<'a> {
    /// Also checks the cabling against this plan, by the nodes' descriptions and the
    /// [name map](Self::names). [Join](Plan::join) several plans first.
    pub fn plan(self, plan: impl Into<Option<&'a Plan>>) -> Self {
        Self { plan: plan.into().or(self.plan), ..self }
    }
}

impl<'a> Exam<'a> {
    /// Gives the plan's row for each cable that is in its place.
    pub(super) fn check_cabling(&mut self) -> Rows<'a> {
        let given = self.given;
        if let Some(job) = given.job {
            self.check_job_hosts(job);
        }
        if given.expected.is_none() && given.plan.is_none() {
            self.tally.skip(&CHECKS, "there is no expected fabric");
        } else if given.fabric.origin().is_some_and(Port::is_down) {
            self.tally.skip(&CHECKS, "the local port has no link");
        } else {
            self.tally.looked(&CHECKS);
            given.expected.into_iter().for_each(|expected| self.check_saved(expected));
            return given.plan.map(|plan| self.check_plan(plan)).unwrap_or_default();
        }
        Rows::default()
    }

    /// What an expected port does now, as the end of a sentence.
    fn state_now(&self, expected: PortKey) -> String {
        let Some(port) = self.given.fabric.port(expected) else { return String::new() };
        let place = self.given.port(port);
        match (port.peer(), port.phys_state()) {
            (Some(peer), _) => format!("; {place} leads to {}", self.given.port(peer)),
            (None, Some(PhysState::DISABLED)) => format!("; {place} has been disabled"),
            (None, Some(state)) => format!("; {place} is in state {state}"),
            (None, None) => String::new(),
        }
    }
}
