//! The hosts that each finding concerns, and the health of one host.
//!
//! A host is concerned if the finding is at one of its adapters or names it as affected, or if its
//! way up into the fabric leads over the cable or switch at fault. A node that does not answer has
//! no name, so it concerns the hosts that lack an adapter where it is.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::symptom::{Figures, MemorySymptom};
use super::{Check, Checkup, Finding, Place, Report, Severity, Verdict};
use crate::fabric::Chassis;
use crate::names::{NameMap, host_and_adapter, natural_order, without_domain};
use crate::structure::lacking::Hiding;
use crate::structure::usual::grouped;
use crate::structure::{Adapter, Host, Structure};
use crate::{Fabric, Node, Port};

/// What a report says of one host. It prints as `OK: no fault found`, as
/// `WARNING: link-degraded, no-answer` or as `UNKNOWN: the host was not seen`.
///
/// [`Report::host`] gives it, and has an example.
#[derive(Clone, Debug)]
pub struct HostHealth<'a> {
    verdict: Verdict,
    findings: Vec<&'a Finding>,
    doubt: Option<&'a str>,
}

impl<'a> HostHealth<'a> {
    /// The answer in one word. It is unknown for a host that was not seen and that no fault names.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The findings that [name it](Finding::hosts), worst first.
    pub fn findings(&self) -> &[&'a Finding] {
        &self.findings
    }
}

impl fmt::Display for HostHealth<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut checks = Vec::new();
        for finding in self.findings.iter().filter(|it| it.severity > Severity::Info) {
            if !checks.contains(&finding.name()) {
                checks.push(finding.name());
            }
        }
        match self.doubt.filter(|_| self.verdict == Verdict::Unknown) {
            Some(doubt) => write!(f, "{}: {doubt}", self.verdict),
            None if checks.is_empty() => write!(f, "{}: no fault found", self.verdict),
            None => write!(f, "{}: {}", self.verdict, checks.join(", ")),
        }
    }
}

impl Report {
    /// Whether one host is healthy, and why not. Letter case does not matter, and the name or the
    /// fabric may leave out the domain.
    ///
    /// ```
    /// use ibnetdisc::health::{Checkup, Verdict};
    /// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
    ///
    /// let observation = Client::new(Simulator::demo().attach_origin()?).run(Survey::new())?;
    /// let report = Checkup::of(&observation).run();
    /// for finding in report.host("gpu-3").findings() {
    ///     println!("{finding}");
    /// }
    /// assert_eq!(report.host("no-such-host").verdict(), Verdict::Unknown);
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn host(&self, name: &str) -> HostHealth<'_> {
        let is_among = |hosts: &[String]| hosts.iter().any(|host| is_same_host(host, name.trim()));
        let findings = Vec::from_iter(self.findings.iter().filter(|it| is_among(&it.hosts)));
        let unseen = (!is_among(&self.hosts)).then_some("the host was not seen");
        let hidden =
            is_among(&self.hosts_in_doubt).then_some("it may have an adapter that was not seen");
        let doubt = self.unchecked().or(unseen).or(hidden);
        let verdict = match findings.first().map(|worst| worst.severity) {
            Some(Severity::Critical) => Verdict::Critical,
            Some(Severity::Warning) => Verdict::Warning,
            _ if doubt.is_some() => Verdict::Unknown,
            _ => Verdict::Healthy,
        };
        HostHealth { verdict, findings, doubt }
    }

    /// The hosts of a finding that comes without its fabric: those that its places are named after.
    pub(super) fn hosts_by_name(&self, finding: &Finding) -> Arc<[String]> {
        let names = finding.places().filter_map(|place| host_named(place, &self.hosts));
        in_order(names.collect())
    }
}

/// Two names with different domains are two hosts.
fn is_same_host(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
        || without_domain(a).eq_ignore_ascii_case(b)
        || a.eq_ignore_ascii_case(without_domain(b))
}

/// The host of a place whose node is not at hand. A bare name may as well be a switch's, so it
/// counts only if a host of that name was `seen`.
fn host_named(place: &Place, seen: &[String]) -> Option<String> {
    let (host, adapter) = host_and_adapter(&place.name)?;
    (adapter.is_some() || is_listed(host, seen)).then(|| host.to_owned())
}

/// `hosts` are [in order](in_order).
fn is_listed(host: &str, hosts: &[String]) -> bool {
    hosts.binary_search_by(|known| natural_order(known, host)).is_ok()
}

fn in_order(mut names: Vec<String>) -> Arc<[String]> {
    let mut spelt = HashSet::new();
    names.retain(|name| spelt.insert(name.to_lowercase()));
    names.sort_by(|a, b| natural_order(a, b));
    names.into()
}

impl<'a> Checkup<'a> {
    /// Gives each finding its hosts, and the report those that were seen.
    pub(super) fn name_hosts(&'a self, mut report: Report, structure: &'a Structure<'a>) -> Report {
        let is_seen = |adapter: &Adapter<'_>| {
            let judged = self.fabric.node(adapter.port().node().guid());
            judged.is_some_and(|node| node.ports().any(|port| port.peer().is_some()))
        };
        let seen = structure.hosts().iter().filter(|host| host.adapters().iter().any(is_seen));
        let mut search = Search {
            given: self,
            fabric: self.whole(),
            names: self.name_map(),
            seen: seen.map(|host| host.name().to_owned()).collect(),
            structure,
            below: HashMap::new(),
            hidden: OnceCell::new(),
        };
        for finding in &mut report.findings {
            finding.hosts = search.hosts_of(finding);
        }
        report.hosts_in_doubt.extend(search.hosts_of_a_silent_rail(&report.findings));
        Report { hosts: search.seen.to_vec(), ..report }
    }
}

struct Search<'a> {
    given: &'a Checkup<'a>,
    fabric: &'a Fabric,
    names: &'a NameMap,
    seen: Arc<[String]>,
    structure: &'a Structure<'a>,
    /// The hosts below some boxes. A thousand findings on one switch share one list.
    below: HashMap<BTreeSet<Node<'a>>, Arc<[String]>>,
    /// Worked out only if a finding is at a port that gave no answer.
    hidden: OnceCell<BTreeMap<Hiding, Vec<&'a Host<'a>>>>,
}

impl<'a> Search<'a> {
    fn hosts_of(&mut self, finding: &Finding) -> Arc<[String]> {
        if matches!(finding.check, Check::NoMasterSm | Check::SeveralMasterSms) {
            return Arc::clone(&self.seen);
        }
        let mut own = finding.hosts.to_vec();
        own.extend(finding.places().filter_map(|place| self.host_at(place)));
        // An adapter outlives the chip that one of its planes led to.
        let witnesses = self.ports_to_the_lost(finding);
        for port in &witnesses {
            own.extend(self.names.host(port.node()).map(|host| host.name().to_owned()));
        }
        if own.is_empty() {
            own = self.hosts_behind_silence(finding);
        }
        let below = self.hosts_below(self.switches_at_fault(finding, &witnesses));
        if own.iter().all(|host| is_listed(host, &below)) {
            return below;
        }
        own.extend_from_slice(&below);
        in_order(own)
    }

    /// The host that a place is in, or that a switch's port leads to.
    fn host_at(&self, place: &Place) -> Option<String> {
        let find = |fabric: &'a Fabric| fabric.node(place.node?);
        let Some(node) = find(self.fabric).or_else(|| find(self.given.expected?)) else {
            return host_named(place, &self.seen);
        };
        let adapter = if node.is_switch() { node.port(place.port?)?.peer()?.node() } else { node };
        Some(self.names.host(adapter)?.name().to_owned())
    }

    /// The hosts that lack an adapter which may be behind the silent ports of a finding.
    fn hosts_behind_silence(&self, finding: &Finding) -> Vec<String> {
        let hidings: BTreeSet<_> =
            self.silent_ports(finding).flat_map(|it| self.structure.hidings_behind(it)).collect();
        let mut names = Vec::new();
        for hiding in hidings {
            let hidden = self.hidden.get_or_init(|| self.structure.hidden());
            let hosts = hidden.get(&hiding).into_iter().flatten();
            let judged = hosts.filter(|host| self.given.covers_host(host));
            names.extend(judged.map(|host| host.name().to_owned()));
        }
        names
    }

    fn silent_ports(&self, finding: &Finding) -> impl Iterator<Item = Port<'a>> {
        let ports = finding.culprits().iter().filter_map(|place| self.fabric.port(place.key()?));
        ports.filter(|port| port.is_unexplored())
    }

    /// If a whole rail is silent, no host has fewer adapters than its peers. What shows it is
    /// leaves on which nothing answers, with a port for nearly every host of one kind.
    fn hosts_of_a_silent_rail(&self, findings: &[Finding]) -> Vec<String> {
        let mut ports = HashSet::new();
        for finding in findings.iter().filter(|finding| finding.hosts.is_empty()) {
            for port in self.silent_ports(finding) {
                if self.structure.switch(port.node()).is_some_and(|leaf| leaf.endpoints == 0) {
                    ports.insert(port.connector());
                }
            }
        }
        let by_leaf = grouped(ports.iter().map(|port| (port.node(), port)));
        let Some(most_on_a_leaf) = by_leaf.values().map(Vec::len).max() else { return Vec::new() };
        let mut names = Vec::new();
        for kind in grouped(self.structure.hosts().iter().map(|host| (&host.stem, host))).values() {
            // A few storage or login hosts would not fill such a leaf.
            if kind.len() >= most_on_a_leaf && 10 * ports.len() >= 9 * kind.len() {
                names.extend(kind.iter().map(|host| host.name().to_owned()));
            }
        }
        names
    }

    /// The boxes that are at fault or whose way up is, each by its first chip. `witnesses` are the
    /// [ports that led to a lost culprit](Self::ports_to_the_lost).
    fn switches_at_fault(&self, finding: &Finding, witnesses: &[Port<'a>]) -> BTreeSet<Node<'a>> {
        let node = |place: &Place| self.fabric.node(place.node?).filter(|node| node.is_switch());
        let mut switches = BTreeSet::new();
        // It may stand at the leaf that several hosts lack, whose other hosts are well.
        if finding.check == Check::MissingAdapter {
            return switches;
        }
        // The ends of a cable that is gone tell which way it led, as its ports no longer can.
        if let [a, b] = finding.culprits()
            && finding.ends == finding.culprits()
        {
            if let Some((a, b)) = node(a).zip(node(b)) {
                switches.extend(self.lower(a, b));
            }
        } else {
            for place in finding.culprits() {
                let Some(switch) = node(place) else { continue };
                let Some(port) = place.port.and_then(|number| switch.port(number)) else {
                    switches.insert(switch);
                    continue;
                };
                match port.peer().map(Port::node) {
                    Some(far) if far.is_switch() => switches.extend(self.lower(switch, far)),
                    None if self.is_among_uplinks(port) => switches.extend([switch]),
                    _ => {}
                }
            }
        }
        // A switch that is gone leaves those below it short of uplinks.
        for &port in witnesses {
            if port.node().is_switch() && self.is_among_uplinks(port) {
                switches.insert(port.node());
            }
        }
        switches.into_iter().map(|switch| switch.chassis().first_node()).collect()
    }

    /// The ports that led to a culprit which only a memory or the expected fabric has.
    fn ports_to_the_lost(&self, finding: &Finding) -> Vec<Port<'a>> {
        let mut keys = Vec::new();
        for symptom in &finding.symptoms {
            if let Figures::Memory(MemorySymptom::SwitchLost { ports, .. }) = symptom.figures() {
                keys.extend(ports.iter().filter_map(Place::key));
            }
        }
        let whole_nodes = finding.culprits().iter().filter(|place| place.port.is_none());
        for guid in whole_nodes.filter_map(Place::node).filter(|&it| self.fabric.node(it).is_none())
        {
            let known = self.given.expected.and_then(|expected| expected.node(guid));
            keys.extend(
                known.into_iter().flat_map(Node::ports).filter_map(Port::peer).map(Port::key),
            );
        }
        keys.into_iter().filter_map(|key| self.fabric.port(key)).collect()
    }

    /// Of two linked switches the lower, or both if neither is.
    fn lower(&self, a: Node<'a>, b: Node<'a>) -> Vec<Node<'a>> {
        match (self.tier(a), self.tier(b)) {
            (Some(of_a), Some(of_b)) if of_a < of_b => vec![a],
            (Some(of_a), Some(of_b)) if of_a > of_b => vec![b],
            _ => vec![a, b],
        }
    }

    /// Whether the linked port that is nearest to an empty one leads up. Between hosts and uplinks
    /// the higher number decides, as uplinks usually come last and fill their ports.
    fn is_among_uplinks(&self, port: Port<'a>) -> bool {
        let linked = port.node().ports().filter(|other| other.cable().is_some());
        let distance = |other: &Port<'a>| {
            (other.number().abs_diff(port.number()), other.number() < port.number())
        };
        let far = linked.min_by_key(distance).and_then(Port::peer);
        far.is_some_and(|far| self.tier(far.node()) > self.tier(port.node()))
    }

    fn hosts_below(&mut self, tops: BTreeSet<Node<'a>>) -> Arc<[String]> {
        if let Some(known) = self.below.get(&tops) {
            return Arc::clone(known);
        }
        let mut open: Vec<Chassis<'a>> = tops.iter().map(|top| top.chassis()).collect();
        let mut passed: HashSet<usize> = open.iter().map(|chassis| chassis.index()).collect();
        let mut hosts = Vec::new();
        while let Some(chassis) = open.pop() {
            let tier = self.tier(chassis.first_node());
            for far in chassis.chips().flat_map(Node::ports).filter_map(Port::peer).map(Port::node)
            {
                if !far.is_switch() {
                    let host = self.structure.host_index(far);
                    hosts.extend(host.filter(|_| self.given.covers(far.guid())));
                } else if self.tier(far) < tier && passed.insert(far.chassis().index()) {
                    open.push(far.chassis());
                }
            }
        }
        // The structure has its hosts in the order of their names.
        hosts.sort_unstable();
        hosts.dedup();
        let names = hosts.into_iter().map(|host| self.structure.hosts()[host].name().to_owned());
        Arc::clone(self.below.entry(tops).or_insert(names.collect()))
    }

    fn tier(&self, node: Node<'a>) -> Option<usize> {
        self.structure.switch(node)?.tier()
    }
}
