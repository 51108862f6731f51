//! A checkup of one job's links.

use std::collections::BTreeMap;

use super::routing::{ROUTE_AGAIN, lost_packets};
use super::symptom::{CablingSymptom, RouteSymptom};
use super::{Check, Checkup, Exam, Finding, Place, Severity};
use crate::Fabric;
use crate::job::Job;
use crate::routes::{RouteError, RouteErrorKind};
use crate::types::Guid;

const ROUTE_CHECKS: [Check; 2] = [Check::RouteLoop, Check::RouteUnreachable];

impl<'a> Checkup<'a> {
    /// Judges only the hosts of a job and the links between them.
    ///
    /// The job takes the place of the fabric and of any expected fabric, plan or tables, so call
    /// this last. It brings its own if it was [refreshed](Job::refresh) or
    /// [follows the tables](Job::follow_tables). `None` changes nothing.
    pub fn job(self, job: impl Into<Option<&'a Job>>) -> Self {
        let Some(job) = job.into() else { return self };
        let (fabric, expected) = (job.fabric(), job.kept_part());
        Self { job: Some(job), fabric, expected, plan: None, routing: None, ..self }
    }

    /// The fabric to compare with. A job's part is too small to show a pattern.
    pub(super) fn whole(&self) -> &'a Fabric {
        self.job.map_or(self.fabric, Job::whole)
    }

    /// Whether a node of the [whole](Self::whole) fabric is to be judged.
    pub(super) fn covers(&self, node: Guid) -> bool {
        self.job.is_none() || self.fabric.node(node).is_some()
    }
}

impl Exam<'_> {
    /// A job cannot run on a host that is not there, whether it is off or its name is mistyped.
    pub(super) fn check_job_hosts(&mut self, job: &Job) {
        let hosts = Vec::from_iter(job.absent_hosts().map(str::to_owned));
        if hosts.is_empty() {
            return;
        }
        let place = |name: &String| Place { node: None, port: None, name: name.clone() };
        let places = Vec::from_iter(hosts.iter().map(place));
        let advice = "check that each is on and cabled, and that its adapters have its name";
        let symptom = CablingSymptom::HostsAbsent { hosts };
        let finding = Finding::new(Check::MissingNode, Severity::Critical, symptom, advice);
        self.tally.add(match &places[..] {
            [_] => finding.at(places),
            _ => finding.about("job").affecting(places),
        });
    }

    pub(super) fn check_job_routes(&mut self, job: &Job) {
        let of_all = [
            Check::CreditLoop,
            Check::RouteImbalance,
            Check::MulticastTree,
            Check::AdaptiveRouting,
            Check::PortUnhealthy,
        ];
        self.tally.skip(&of_all, "only the routes of the whole fabric can show it");
        let Some(routed) = job.routed() else {
            return self.tally.skip(&ROUTE_CHECKS, "no forwarding tables were read");
        };
        self.tally.require([Check::RouteUnreachable]);
        self.tally.looked(&ROUTE_CHECKS);
        if routed.has_gaps {
            self.tally.skip(&ROUTE_CHECKS, "some routes between the job's hosts are not known");
        }
        self.tally.qualify(&ROUTE_CHECKS, "adaptive routing is not judged, only the static tables");
        let (given, fabric) = (self.given, job.seen());
        let owner = |fault: &RouteError| fabric.port_by_lid(fault.lid());
        let mut by_switch: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for fault in &routed.faults {
            if !owner(fault).is_some_and(|port| self.unreachable.contains(&port.key())) {
                let is_loop = fault.kind() == RouteErrorKind::Loop;
                by_switch.entry((fault.node(), is_loop)).or_default().push(fault);
            }
        }
        for ((switch, is_loop), faults) in by_switch {
            let check = if is_loop { Check::RouteLoop } else { Check::RouteUnreachable };
            let lids = Vec::from_iter(faults.iter().map(|fault| fault.lid()));
            let first = owner(faults[0]).map(|port| given.port(port));
            let lost = lost_packets(faults[0].kind(), lids, first, 1, faults[0].port());
            let finding =
                Finding::new(check, Severity::Critical, RouteSymptom::OfJob {}, ROUTE_AGAIN)
                    .with([lost])
                    .at(fabric.node(switch).map(|node| given.node(node)))
                    .affecting(faults.iter().filter_map(|it| owner(it)).map(|it| given.port(it)));
            self.tally.add(finding.weighing(faults.len() as u64));
        }
    }
}
