//! Ports that the subnet manager has not brought up.

use std::collections::HashSet;

use super::symptom::ActivationSymptom;
use super::{Check, Exam, Finding, Severity, Symptom, addressable};
use crate::types::PortState;
use crate::{Link, Port};

/// So many ports at once point at the subnet manager, not at each port.
const MANY: usize = 4;

pub(super) const INACTIVE_ADVICE: &str =
    "if it stays so for a minute, look in the subnet manager's log for why it leaves the port out";

pub(super) fn is_waiting(state: Option<PortState>) -> bool {
    matches!(state, Some(PortState::INIT | PortState::ARMED))
}

impl<'a> Exam<'a> {
    pub(super) fn check_activation(&mut self) {
        let fabric = self.given.fabric;
        if let Some(origin) = fabric.origin().filter(|origin| origin.is_down()) {
            let symptom = ActivationSymptom::LocalPortDown {};
            let advice = "check its cable, or choose another local port";
            let finding = Finding::new(Check::LinkInactive, Severity::Critical, symptom, advice);
            self.tally.add(finding.at([self.given.port(origin)]));
        }
        let reported = self.check_link_states();
        self.check_lids(&reported);
    }

    /// Gives the ports of the links that it reported.
    fn check_link_states(&mut self) -> HashSet<Port<'a>> {
        let (given, fabric) = (self.given, self.given.fabric);
        let is_seen =
            fabric.links().map(|link| link.ends().iter().any(|end| end.state().is_some()));
        self.tally.cover(&[Check::LinkInactive], is_seen, "link", "the fabric has no port states");
        let waiting = |link: Link<'a>| {
            let state = link.ends().into_iter().map(Port::state).find(|&s| is_waiting(s))?;
            Some((link, state?))
        };
        let links: Vec<_> = fabric.links().filter_map(waiting).collect();
        let ports: HashSet<_> = links.iter().flat_map(|(link, _)| link.ends()).collect();
        let is_cut_off = |port: &Port<'a>| match port.number() {
            0 => port.node().ports().all(|port| port.peer().is_none() || ports.contains(&port)),
            _ => ports.contains(port),
        };
        self.unreachable.extend(addressable(fabric).filter(is_cut_off).map(Port::key));

        let overdue = links.iter().filter(|(link, _)| !given.is_starting(link.ends()[0].key()));
        let findings = overdue.map(|&(link, state)| {
            let symptom = ActivationSymptom::Inactive { state };
            Finding::new(Check::LinkInactive, Severity::Warning, symptom, INACTIVE_ADVICE)
                .at(given.link(link))
        });
        let is_reported = self.add_unconfigured(findings.collect(), |links| {
            ActivationSymptom::ManyInactive { links }
        });
        if is_reported { ports } else { HashSet::new() }
    }

    fn check_lids(&mut self, reported: &HashSet<Port<'a>>) {
        let (given, fabric) = (self.given, self.given.fabric);
        let is_seen = addressable(fabric).map(|port| port.reported_lid().is_some());
        let checks = [Check::NoLid, Check::DuplicateLid];
        self.tally.cover(&checks, is_seen, "port", "the fabric has no LIDs");
        let mut findings = Vec::new();
        for port in addressable(fabric).filter(|port| port.lid().is_none()) {
            let is_explained = self.unreachable.contains(&port.key())
                && port.node().ports().any(|port| reported.contains(&port));
            self.unreachable.insert(port.key());
            if port.node().ports().any(|port| given.is_starting(port.key())) {
                continue;
            }
            let Some(lid) = port.reported_lid().filter(|_| !is_explained && !port.is_down()) else {
                continue;
            };
            let symptom = Symptom::at(given.port(port), ActivationSymptom::NoLid { lid });
            let finding = Finding::new(Check::NoLid, Severity::Warning, symptom, INACTIVE_ADVICE);
            findings.push(finding.at(given.ends(port)));
        }
        self.add_unconfigured(findings, |ports| ActivationSymptom::ManyWithoutLid { ports });
    }

    /// Tells whether they were reported.
    fn add_unconfigured(
        &mut self,
        mut findings: Vec<Finding>,
        summary: fn(usize) -> ActivationSymptom,
    ) -> bool {
        if !findings.first().is_some_and(|first| self.tally.admit(first.check)) {
            return false;
        }
        if self.is_unmanaged {
            return true;
        }
        if findings.len() < MANY {
            findings.into_iter().for_each(|finding| self.tally.add(finding));
            return true;
        }
        for finding in &mut findings {
            finding.severity = Severity::Critical;
            finding.advice = "unless they are booting, the subnet manager is stuck or refuses them; read its log".into();
        }
        self.tally.add_alike("all", findings, |all| summary(all.len()));
        true
    }
}
