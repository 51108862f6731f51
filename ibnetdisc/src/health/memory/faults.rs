//! From the findings of each look to faults that last.
//!
//! Each warning or critical finding of the last report belongs to exactly one open fault, and each
//! open fault has one of them. A fault's id names its cause, so it outlasts a change of symptoms.
//! A fault opens and closes in exactly one event each.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::SystemTime;

use super::event::Told;
use super::known::Known;
use super::time::{age, roughly};
use super::{Event, EventKind};
use crate::health::symptom::{Figures, MemorySymptom};
use crate::health::{Check, Finding, Place, Report, Severity, Symptom};

/// A cause of warnings or critical findings, which keeps its identity while its symptoms change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fault {
    id: String,
    #[cfg_attr(feature = "serde", serde(with = "super::time::text"))]
    since: SystemTime,
    finding: Finding,
}

impl Fault {
    /// `cable:GUID/PORT` for whatever is wrong with a cable, `node:GUID` for a switch that is gone,
    /// does not answer or keeps rebooting, and else the [id of the finding](Finding::id).
    pub fn id(&self) -> &str {
        &self.id
    }

    /// When it was first seen.
    pub fn since(&self) -> SystemTime {
        self.since
    }

    /// Its worst finding now. That of a cable has both ends, always in one order.
    pub fn finding(&self) -> &Finding {
        &self.finding
    }
}

/// Each list is worst first.
#[derive(Clone, Debug, Default)]
pub(super) struct Faults {
    pub(super) open: Vec<Fault>,
    pub(super) pending: Vec<Fault>,
}

impl Faults {
    /// Opens and closes faults to match a report, and notes that in the events.
    pub(super) fn follow(
        &mut self,
        report: &Report,
        known: &Known,
        now: SystemTime,
        told: &mut Vec<Told>,
    ) {
        let waiting = report.findings().iter().filter(|it| it.symptoms().iter().any(is_pending));
        replace(
            &mut self.pending,
            waiting.filter(|it| it.severity() == Severity::Info),
            known,
            now,
        );

        let wrong = report.findings().iter().filter(|it| it.severity() > Severity::Info);
        let (opened, closed) = replace(&mut self.open, wrong, known, now);

        // Where several events concern one fault, the last has had the last word.
        let mut explaining = HashMap::new();
        for (index, told) in told.iter().enumerate() {
            if let Some(id) = &told.fault {
                explaining.insert(id.clone(), index);
            }
        }
        for fault in closed {
            let detail =
                format!("{} after {}", fault.finding.name(), roughly(age(fault.since, now)));
            let own = event_of(&fault, EventKind::FindingClosed, now).saying(detail);
            let index = explaining.get(&fault.id).copied();
            event_at(told, index, own).closes = Some(fault);
        }
        for fault in opened {
            let finding = &fault.finding;
            let evidence = finding.evidence().join("; ");
            let detail = format!("{} {}: {evidence}", finding.severity(), finding.name());
            let own = event_of(&fault, EventKind::FindingOpened, now).saying(detail);
            let index = explaining.get(&fault.id).copied();
            event_at(told, index, own).opens = Some(fault);
        }
    }
}

fn is_pending(symptom: &Symptom) -> bool {
    matches!(symptom.figures(), Figures::Memory(MemorySymptom::HostLinkLost { is_pending: true }))
}

/// Makes `faults` those of `findings`, which are worst first. Gives the new ones and the ended.
fn replace<'r>(
    faults: &mut Vec<Fault>,
    findings: impl Iterator<Item = &'r Finding>,
    known: &Known,
    now: SystemTime,
) -> (Vec<Fault>, Vec<Fault>) {
    let mut before: BTreeMap<_, _> = faults.drain(..).map(|it| (it.id.clone(), it)).collect();
    let (mut ids, mut opened) = (HashSet::new(), Vec::new());
    for finding in findings {
        let mut fault = fault_of(finding, known, now);
        if !ids.insert(fault.id.clone()) {
            continue;
        }
        match before.remove(&fault.id) {
            Some(old) => fault.since = old.since,
            None => opened.push(fault.clone()),
        }
        faults.push(fault);
    }
    (opened, before.into_values().collect())
}

fn fault_of(finding: &Finding, known: &Known, since: SystemTime) -> Fault {
    let mut fault = Fault { id: finding.id(), since, finding: finding.clone() };
    match (finding.check(), finding.ends()) {
        (Check::Custom, _) | (_, []) => {}
        (Check::MissingNode | Check::NoAnswer | Check::SwitchRebooting, [place])
            if place.port().is_none() =>
        {
            // A switch that only a plan has is not known, and an adapter is.
            let is_adapter = |node| known.nodes.get(&node).is_some_and(|it| !it.is_switch);
            if let Some(switch) = place.node().filter(|&node| !is_adapter(node)) {
                fault.id = known.switch_id(switch);
            }
        }
        (_, ends) => {
            let link_of = |place: &Place| known.link_in(place.key()?);
            if let Some(link) = link_of(&ends[0])
                && ends.iter().all(|end| link_of(end).is_some_and(|it| it.cable() == link.cable()))
            {
                // An alert is told from another by these, so they must not depend on the symptom.
                fault.finding.ends = known.places(link).into();
                fault.id = link.id();
            }
        }
    }
    fault
}

fn event_of(fault: &Fault, kind: EventKind, now: SystemTime) -> Event {
    Event::new(now, kind, fault.finding.ends()).affecting(fault.finding.affected().to_vec())
}

/// The event at `index`, or else `own`, which is added.
fn event_at(told: &mut Vec<Told>, index: Option<usize>, own: Event) -> &mut Event {
    let index = index.unwrap_or_else(|| {
        told.push(own.explaining(None));
        told.len() - 1
    });
    &mut told[index].event
}
