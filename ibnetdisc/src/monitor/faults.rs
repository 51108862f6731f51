//! From the findings of each look to faults that last.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::SystemTime;

use ibmad::types::Counter;

use super::event::Told;
use super::memory::{Memory, node_id};
use super::phy::Phy;
use super::time::{age, roughly};
use super::{Event, EventKind, Fault, Settings};
use crate::health::{Check, Checkup, Finding, Place, Report, Severity};
use crate::{Fabric, Observation, Readings};

/// A first burst of errors is held for this part of the hold: five minutes of an hour.
const FIRST_BURST: u32 = 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Faults {
    /// Worst first.
    pub(super) open: Vec<Fault>,
    /// By the id of the fault.
    pub(super) bursts: BTreeMap<String, Burst>,
}

/// The errors of a cable, until it has been clean for the hold.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Burst {
    /// The worst that was seen.
    finding: Finding,
    #[cfg_attr(feature = "serde", serde(with = "super::time::text"))]
    last: SystemTime,
    is_growing: bool,
    is_repeated: bool,
    is_open: bool,
}

/// The checkup of one sweep, without what the memory explains better.
pub(super) fn examine(
    settings: &Settings,
    memory: &Memory,
    now: &Observation,
    before: Option<&Observation>,
    phy: &Phy,
) -> Report {
    let earlier = before.map(|before| comparable(memory, now, before.readings()));
    let vacant = memory.vacant();
    let checkup = Checkup::of(now).names(&*settings.names).thresholds(&settings.thresholds);
    let checkup = checkup.ignore(settings.ignored.iter().copied()).vacant(&vacant);
    let checkup = checkup.phy(phy.now.as_deref()).phy_since(phy.earlier.as_deref());
    let checkup = earlier.iter().fold(checkup, Checkup::since);
    let mut report =
        checkup.expected(settings.expected.as_deref()).plan(settings.plan.as_deref()).run();

    let lacking = memory.lacking_hosts();
    let is_lacking = |host: &Place| lacking.contains(host.name().to_lowercase().as_str());
    let is_lost = |place: &Place| place.key().is_some_and(|port| memory.is_lost_with_switch(port));
    report.retain(|finding| {
        let places =
            if finding.affected().is_empty() { finding.ends() } else { finding.affected() };
        let is_explained = match finding.check() {
            Check::NoAnswer => places.iter().all(is_lost),
            Check::MissingAdapter => places.iter().all(is_lacking),
            _ => false,
        };
        places.is_empty() || !is_explained
    });
    let own = settings.checks.iter().flat_map(|check| check(now, before));
    report.extend(own.map(|finding| finding.renamed(now.fabric(), &settings.names)));
    report
}

/// The earlier readings, without the ports whose links went down or came up since. A link counts
/// errors whenever it does, and how often it does is the memory's to judge.
fn comparable(memory: &Memory, now: &Observation, before: &Readings) -> Readings {
    let mut comparable = before.clone();
    for (port, counters) in now.readings().iter() {
        let Some(earlier) = before.get(port).filter(|earlier| *earlier != counters) else {
            continue;
        };
        if earlier.get(Counter::LINK_DOWNED) != counters.get(Counter::LINK_DOWNED)
            || memory.is_unsettled(port)
        {
            comparable.forget_port(port);
        }
    }
    comparable
}

/// The id that the findings of one cable, or of one lost switch, share.
fn cause(memory: &Memory, fabric: &Fabric, finding: &Finding) -> Option<String> {
    match (finding.check(), finding.ends()) {
        (Check::Custom, _) => None,
        (Check::MissingNode | Check::NoAnswer, [node]) if node.port().is_none() => {
            let is_adapter = |guid| fabric.node(guid).is_some_and(|node| !node.is_switch());
            node.node().filter(|&guid| !is_adapter(guid)).map(node_id)
        }
        _ => cable(memory, finding).map(|(id, _)| id),
    }
}

fn cable(memory: &Memory, finding: &Finding) -> Option<(String, [Place; 2])> {
    let (id, ends) = memory.identify(finding.ends().first()?.key()?)?;
    let is_own = |place: &Place| ends.iter().any(|end| end.key() == place.key());
    finding.ends().iter().all(is_own).then_some((id, ends))
}

impl Faults {
    /// Notes the cables that counted errors in a sweep.
    pub(super) fn take_sweep(
        &mut self,
        settings: &Settings,
        now: SystemTime,
        id: impl Fn(&Finding) -> String,
        report: &Report,
    ) -> Vec<Told> {
        let mut told = Vec::new();
        let is_error =
            |it: &&Finding| it.check() == Check::CounterGrowing && it.severity() > Severity::Info;
        let mut growing = BTreeSet::new();
        for finding in report.findings().iter().filter(is_error) {
            let (id, finding) = (id(finding), finding.recalled(""));
            let burst = self.bursts.entry(id.clone()).or_insert_with(|| Burst {
                finding: finding.clone(),
                last: now,
                is_growing: true,
                is_repeated: false,
                is_open: false,
            });
            if !burst.is_open {
                let event = Event::new(now, EventKind::ErrorsBegan, finding.ends());
                told.push((event.saying(finding.evidence().join("; ")), Some(id.clone())));
            }
            if !burst.is_open || finding.severity() >= burst.finding.severity() {
                burst.finding = finding;
            }
            burst.is_repeated |= !burst.is_growing;
            (burst.last, burst.is_open) = (now, true);
            growing.insert(id);
        }
        self.bursts.retain(|id, burst| {
            burst.is_growing = growing.contains(id);
            let quiet = age(burst.last, now);
            let hold = settings.hold / if burst.is_repeated { 1 } else { FIRST_BURST };
            if burst.is_open && !burst.is_growing && quiet >= hold {
                burst.is_open = false;
                let event = Event::new(now, EventKind::ErrorsEnded, burst.finding.ends());
                told.push((event.saying(format_args!("for {}", roughly(quiet))), Some(id.clone())));
            }
            burst.is_open || quiet < settings.hold
        });
        told
    }

    /// Adds what is remembered to a checkup, and opens and closes faults to match.
    pub(super) fn judge(
        &mut self,
        settings: &Settings,
        memory: &Memory,
        now: SystemTime,
        (fabric, mut report, is_sweep): (&Fabric, Report, bool),
        told: &mut Vec<Told>,
    ) -> Report {
        let id = |it: &Finding| cause(memory, fabric, it).unwrap_or_else(|| it.id());
        report.retain(|finding| {
            if let Some((_, ends)) =
                cable(memory, finding).filter(|_| finding.check() != Check::Custom)
            {
                finding.set_ends(ends.into());
            }
            true
        });
        if is_sweep {
            told.extend(self.take_sweep(settings, now, id, &report));
        }
        let severities: HashMap<_, _> = (report.findings().iter())
            .filter(|it| it.check() == Check::CounterGrowing)
            .map(|it| (id(it), it.severity()))
            .collect();
        let is_held = |(id, burst): &(&String, &Burst)| {
            burst.is_open && severities.get(*id) < Some(&burst.finding.severity())
        };
        let held = self.bursts.iter().filter(is_held);
        let held = held.map(|(_, burst)| burst.finding.recalled(", in an earlier sweep"));
        report.extend(held.chain(memory.findings(now)));
        report.merge(|finding| {
            cause(memory, fabric, finding).filter(|_| finding.severity() > Severity::Info)
        });

        let mut before: BTreeMap<_, _> =
            self.open.drain(..).map(|it| (it.id.clone(), it)).collect();
        let (mut seen, mut opened) = (BTreeSet::new(), Vec::new());
        for finding in report.findings().iter().filter(|it| it.severity() > Severity::Info) {
            let id = id(finding);
            if seen.insert(id.clone()) {
                let since = before.remove(&id).map(|fault| fault.since);
                let fault = Fault { id, since: since.unwrap_or(now), finding: finding.clone() };
                opened.extend(since.is_none().then(|| fault.clone()));
                self.open.push(fault);
            }
        }
        announce(now, opened, before.into_values(), told);
        report
    }
}

/// Gives each fault to the event that explains it, or else one of its own.
fn announce(
    now: SystemTime,
    opened: Vec<Fault>,
    closed: impl Iterator<Item = Fault>,
    told: &mut Vec<Told>,
) {
    let ids = told.iter().enumerate().filter_map(|(index, (_, id))| Some((id.clone()?, index)));
    let explaining: HashMap<_, _> = ids.collect();
    let changes = closed.map(|it| (it, EventKind::FindingClosed));
    for (fault, kind) in changes.chain(opened.into_iter().map(|it| (it, EventKind::FindingOpened)))
    {
        let index = explaining.get(&fault.id).copied().unwrap_or_else(|| {
            let finding = &fault.finding;
            let detail = match kind {
                EventKind::FindingClosed => {
                    format!("{} after {}", finding.name(), roughly(age(fault.since, now)))
                }
                _ => format!(
                    "{} {}: {}",
                    finding.severity(),
                    finding.name(),
                    finding.evidence().join("; ")
                ),
            };
            let event = Event::new(now, kind, finding.ends()).saying(detail);
            told.push((Event { affected: finding.affected().to_vec(), ..event }, None));
            told.len() - 1
        });
        let event = &mut told[index].0;
        *(if kind == EventKind::FindingClosed { &mut event.closes } else { &mut event.opens }) =
            Some(fault);
    }
}
