//! The cables, against those of a saved fabric or a plan, and against the rate that they should have.

mod moves;
mod planned;
mod rates;
mod rows;
mod saved;

use std::sync::LazyLock;

use super::symptom::CablingSymptom;
use super::{Check, Checkup, Exam, Finding, Place, Symptom};
use crate::Port;
use crate::diff::sockets::far_socket;
use crate::names::NameMap;
use crate::plan::Plan;
use crate::types::{PhysState, Rate};
use rows::Rows;

/// Those that compare which ports are joined.
const CHECKS: [Check; 6] = [
    Check::MissingNode,
    Check::MissingCable,
    Check::MovedCable,
    Check::ExtraCable,
    Check::ReplacedNode,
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

    /// The name map, which is empty if none was given.
    pub(super) fn name_map(&self) -> &'a NameMap {
        static NO_NAMES: LazyLock<NameMap> = LazyLock::new(NameMap::new);
        self.names.unwrap_or(&NO_NAMES)
    }

    /// Also checks that every cable runs at this nominal rate or more. That of an XDR cable is the
    /// sum over its planes.
    ///
    /// ```
    /// use ibnetdisc::health::{Check, Checkup};
    /// use ibnetdisc::types::Rate;
    /// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
    /// # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
    ///
    /// let xdr = Rate::from_bits_per_second(800_000_000_000);
    /// let report = Checkup::new(&fabric).expect_rate(xdr).run();
    /// assert!(report.findings().iter().any(|it| it.check() == Check::SlowerThanExpected));
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn expect_rate(self, rate: impl Into<Option<Rate>>) -> Self {
        Self { expected_rate: rate.into().or(self.expected_rate), ..self }
    }
}

impl<'a> Exam<'a> {
    /// Gives what is needed to finish the work of all findings, once the other checks have run.
    pub(super) fn check_cabling(&mut self) -> Rows<'a> {
        let given = self.given;
        if let Some(job) = given.job {
            self.check_job_hosts(job);
        }
        let (mut comparison, mut shortfalls) = (None, Vec::new());
        if given.expected.is_none() && given.plan.is_none() {
            self.tally.skip(&CHECKS, "there is no expected fabric");
        } else if given.fabric.origin().is_some_and(Port::is_down) {
            self.tally.skip(&CHECKS, "the local port has no link");
        } else {
            self.tally.looked(&CHECKS);
            if let Some(expected) = given.expected {
                shortfalls = self.check_saved(expected);
            }
            comparison = given.plan.and_then(|plan| self.check_plan(plan));
        }
        self.check_rates(comparison.as_ref(), shortfalls);
        Rows::new(given, comparison)
    }

    /// Notes that a socket has lost its cable, so that no other check reports its planes.
    fn unplug(&mut self, socket: Port<'_>) {
        self.unplugged.extend(socket.connector_ports().map(Port::key));
    }

    /// Adds to a finding the work of bringing a cable back, and what one of its sockets does now.
    /// `sockets` are those of its ends that the fabric still has.
    fn reconnect(&self, finding: Finding, ends: [Place; 2], sockets: &[Port<'_>]) -> Finding {
        let is_disabled = |port: &Port<'_>| port.phys_state() == Some(PhysState::DISABLED);
        let taken = sockets.iter().find_map(|&near| {
            let peer = self.given.cable_end(far_socket(near)?);
            Some(Symptom::at(self.given.cable_end(near), CablingSymptom::PortTaken { peer }))
        });
        let down = || {
            let port = sockets.iter().find(|it| is_disabled(it));
            let port = *port.or(sockets.iter().find(|it| it.phys_state().is_some()))?;
            let state = port.phys_state()?;
            Some(Symptom::at(self.given.cable_end(port), CablingSymptom::PortDown { state }))
        };
        let finding = finding.with(taken.or_else(down));
        if sockets.iter().any(is_disabled) {
            finding.enabling(ends)
        } else {
            finding.connecting(ends)
        }
    }
}
