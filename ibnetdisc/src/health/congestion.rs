//! The ports that waited longest, and the roots of their waiting.

use std::collections::BTreeMap;

use super::symptom::CongestionSymptom;
use super::{Check, Checkup, Exam, Finding, Place, Severity, Symptom};
use crate::survey::{CongestionTree, Waiting};
use crate::sweep::Growth;
use crate::types::{Count, Counter};
use crate::{Observation, Port, Readings};

const CHECK: Check = Check::CongestionRoot;
/// How many ports a report ranks.
const RANKED: usize = 10;

const HOST_ADVICE: &str = "run ibhealth --host on that host, and look for a narrow PCIe link, a \
    hung GPU or a busy memory bus; to free the others, take it out of its job";
const LINK_ADVICE: &str = "reset the link, and check it with --phy; if it stalls again, replace \
    the cable";
const LOAD_ADVICE: &str = "none, unless jobs are slow; then spread their traffic over more hosts \
    or links";

/// A port that had data to send and had to wait.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Congestion {
    sender: Place,
    receiver: Option<Place>,
    wait: Count,
    ticks_per_second: Option<f64>,
}

/// A rate is never NaN.
impl Eq for Congestion {}

impl Congestion {
    /// The port that waited.
    pub fn sender(&self) -> &Place {
        &self.sender
    }

    /// The port that it waited for.
    pub fn receiver(&self) -> Option<&Place> {
        self.receiver.as_ref()
    }

    /// PortXmitWait in the device's ticks: its growth if there are two readings, or else its
    /// total. A counter that is saturated gives its total in either case.
    pub fn wait(&self) -> Count {
        self.wait
    }

    /// How fast it grew, if there are two readings and it was not stuck in both. Each port has its
    /// own time between them, so only this compares two ports.
    pub fn ticks_per_second(&self) -> Option<f64> {
        self.ticks_per_second
    }
}

/// What one port's PortXmitWait shows.
pub(super) struct Wait<P> {
    pub(super) port: P,
    pub(super) count: Count,
    pub(super) growth: Option<Growth>,
    pub(super) ticks_per_second: Option<f64>,
}

/// The ports that waited most: by their rates, and then those that have none by their totals.
/// Equals keep their order. `places` gives a port and its peer.
pub(super) fn rank<P>(
    mut waits: Vec<Wait<P>>,
    places: impl Fn(P) -> (Place, Option<Place>),
) -> Vec<Congestion> {
    let ticks = |wait: &Wait<P>| match wait.growth {
        Some(growth) if !wait.count.is_saturated() => Count::new(growth.at_least(), 64),
        _ => wait.count,
    };
    waits.retain(|wait| ticks(wait).value() > 0);
    waits.sort_by(|a, b| {
        let [rate_a, rate_b] = [a, b].map(|wait| wait.ticks_per_second.unwrap_or(0.0));
        let by_total = ticks(b).value().cmp(&ticks(a).value());
        rate_b.total_cmp(&rate_a).then(by_total)
    });
    let mut ranked = Vec::new();
    for one in waits.into_iter().take(RANKED) {
        let (wait, ticks_per_second) = (ticks(&one), one.ticks_per_second);
        let (sender, receiver) = places(one.port);
        ranked.push(Congestion { sender, receiver, wait, ticks_per_second });
    }
    ranked
}

impl<'a> Checkup<'a> {
    /// Follows the waiting of a [job](Self::job) out of its links, in two observations of its
    /// [surroundings](crate::job::Job::survey_surroundings), the earlier first.
    pub fn surroundings(self, both: impl Into<Option<&'a [Observation; 2]>>) -> Self {
        Self { surroundings: both.into().or(self.surroundings), ..self }
    }
}

impl Exam<'_> {
    pub(super) fn check_congestion(&mut self) {
        let given = self.given;
        let Some(now) = given.readings else {
            return self.tally.skip(&[CHECK], "no counters were read");
        };
        self.rank_ports(now);
        let Some(earlier) = given.earlier else {
            return self.tally.skip(&[CHECK], "the counters were read only once");
        };
        let is_known = |port: Port<'_>| {
            let growth = now.growth(port.key(), Counter::XMIT_WAIT, earlier);
            match growth {
                Some(growth) if growth.at_least() == 0 => !growth.is_saturated(),
                _ => Waiting::between(port, earlier, now).is_some_and(|it| it.can_be_judged()),
            }
        };
        let senders = given.fabric.links().filter(|link| link.carries_data());
        let senders = senders.flat_map(|link| link.ends()).filter(|end| end.node().is_switch());
        self.tally.cover(
            &[CHECK],
            senders.map(is_known),
            "port",
            "the time spent waiting is not known",
        );

        let mut trees = match (given.surroundings, given.job) {
            (Some([before, after]), _) => {
                CongestionTree::all(after.fabric(), before.readings(), after.readings())
            }
            // A job's part hides the other ports of its switches, which may be the cause.
            (None, Some(job)) => CongestionTree::all(job.whole(), earlier, now),
            (None, None) => CongestionTree::all(given.fabric, earlier, now),
        };
        let is_judged =
            |port: &Port<'_>| given.fabric.port(port.key()).and_then(Port::peer).is_some();
        trees.retain(|tree| is_judged(&tree.root()) || tree.victims().iter().any(is_judged));
        self.add_roots(&trees);
    }

    fn rank_ports(&mut self, now: &Readings) {
        let given = self.given;
        let mut waits = Vec::new();
        for port in given.fabric.ports().filter(|port| !port.is_down()) {
            let count = now.count(port.key(), Counter::XMIT_WAIT);
            let Some(count) = count.filter(|count| count.value() > 0) else { continue };
            let growth = given.earlier.map(|old| now.growth(port.key(), Counter::XMIT_WAIT, old));
            // A total cannot be ranked among rates, and an answer under a shared LID may be
            // another port's.
            if growth.is_some_and(|growth| growth.is_none())
                || self.unreachable.contains(&port.end_port().key())
            {
                continue;
            }
            let waiting = given.earlier.and_then(|earlier| Waiting::between(port, earlier, now));
            let ticks_per_second = waiting.map(|waiting| waiting.ticks_per_second());
            waits.push(Wait { port, count, growth: growth.flatten(), ticks_per_second });
        }
        waits.sort_by_key(|wait| wait.port.key());
        let places = |port: Port<'_>| (given.port(port), port.peer().map(|peer| given.port(peer)));
        self.tally.congestion = rank(waits, places);
    }

    fn add_roots(&mut self, trees: &[CongestionTree<'_>]) {
        // The planes of a cable each have a tree, and one cause.
        let mut by_plug: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for tree in trees {
            by_plug.entry(tree.root().connector().key()).or_default().push(tree);
        }
        let mut full = Vec::new();
        for planes in by_plug.into_values() {
            match self.of_root(&planes) {
                Some(finding) if finding.severity == Severity::Info => full.push(finding),
                Some(finding) => self.tally.add_to_cable(finding),
                None => {}
            }
        }
        self.tally.add_alike("full", full, |all| CongestionSymptom::FullLinks {
            links: all.len(),
            worst: all[0].lead(),
        });
    }

    fn of_root(&self, planes: &[&CongestionTree<'_>]) -> Option<Finding> {
        let (given, tree) = (self.given, planes[0]);
        let (sender, peer) = (tree.root(), tree.root().peer()?);
        // Without its load, a stalled port may just be full.
        let (receiver, stalled, load) = (given.port(peer), tree.stalled(), tree.load()?);
        let ends = given.ends(sender);
        let at_root = |figures| Symptom::at(given.port(sender), figures);
        let mut finding = if tree.is_full() {
            let symptom = at_root(CongestionSymptom::FullLink { receiver, stalled, load });
            Finding::new(CHECK, Severity::Info, symptom, LOAD_ADVICE).at(ends)
        } else if peer.node().is_switch() {
            let symptom = at_root(CongestionSymptom::StalledLink { receiver, stalled, load });
            Finding::new(CHECK, Severity::Warning, symptom, LINK_ADVICE).at(ends)
        } else {
            let host = ends.last().cloned();
            let symptom = at_root(CongestionSymptom::SlowReceiver { receiver, stalled, load });
            Finding::new(CHECK, Severity::Warning, symptom, HOST_ADVICE).at(ends).blaming(host)
        };
        let mut victims = Vec::from_iter(
            planes.iter().flat_map(|tree| tree.victims()).map(|port| port.connector()),
        );
        // Hosts first, as a short report shows only a few.
        victims.sort_by_key(|port| (port.node().is_switch(), port.key()));
        victims.dedup();
        if !victims.is_empty() {
            finding.push(CongestionSymptom::Victims { ports: victims.len() });
        }
        let finding = finding.weighing(victims.len() as u64);
        Some(finding.affecting(victims.into_iter().map(|port| given.port(port))))
    }
}
