//! What is wrong with a fabric or a host, and what to do about it.
//!
//! A [`Checkup`] sends nothing. It judges the data that it is given, and each [`Check`] that lacks
//! its data is [skipped](Outcome::Skipped), never passed.
//!
//! ```
//! use ibnetdisc::Survey;
//! use ibnetdisc::health::{Check, Checkup, Verdict};
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::sim::Simulator;
//!
//! let mut client = Client::new(Simulator::demo().attach_origin()?);
//! let report = Checkup::of(&client.run(Survey::new())?).run();
//! assert_eq!(report.verdict(), Verdict::Warning);
//! let worst = &report.findings()[0];
//! assert_eq!(worst.check(), Check::LinkDegraded);
//! println!("{worst}\n{}", worst.advice());
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```
//!
//! One cause gives one [`Finding`]. A dead switch is one, with the hosts behind it as
//! [affected](Finding::affected); so is a cable that is both narrow and counts errors. What a
//! healthy fabric also shows, such as the link resets of hosts that rebooted, is
//! [`Severity::Info`].
//!
//! A [`Memory`] carries what one look saw to the next, and so names what has vanished and tells a
//! flap from a reboot. A [`HostCheckup`] does the same for the local host's ports, from sysfs.

mod activation;
mod burn_in;
mod cabling;
mod capacity;
mod check;
mod congestion;
mod counters;
mod finding;
#[cfg(feature = "serde")]
mod form;
mod host;
mod hosts;
mod identity;
mod job;
mod links;
mod managers;
mod memory;
mod outcome;
mod phy;
mod record;
mod remembered;
mod report;
mod routing;
mod security;
mod silence;
mod structure;
pub mod symptom;
mod symptoms;
mod tally;
mod work;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

pub use burn_in::BurnIn;
pub use check::{Check, Severity};
pub use congestion::Congestion;
pub use finding::{Finding, Place};
pub use host::*;
pub use hosts::HostHealth;
#[cfg(feature = "snapshot")]
pub use memory::StateFile;
pub use memory::{Event, EventKind, Fault, Memory, Rules};
pub use outcome::{Coverage, Outcome, Verdict};
pub use record::{FirmwareCount, ModuleCount, Quantity, Spread, TestRecord};
pub use report::Report;
pub use symptom::Symptom;
pub use work::{Action, Plug, Task, WorkList};

use crate::format::{NameMap, Thresholds};
use crate::routes::Routing;
use crate::structure::Structure;
use crate::survey::Managers;
use crate::{Fabric, Link, Node, Observation, Port, PortKey, Readings};
use memory::Losses;
pub(crate) use memory::{Fresh, time};
pub(crate) use remembered::is_blind;
use tally::Tally;

const NOT_OF_FABRICS: [Check; 5] = [
    Check::Custom,
    Check::MissingPort,
    Check::MissingDevice,
    Check::UnreadableDevice,
    Check::PcieDegraded,
];

/// The checks of a fabric. Each thing that it is given lets more of them run.
///
/// Each setter of data also takes an `Option`, where `None` changes nothing.
///
/// ```
/// use ibnetdisc::health::{Check, Checkup, Verdict};
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// assert_eq!(Checkup::new(&fabric).run().verdict(), Verdict::Warning);
/// let lenient = Checkup::new(&fabric).ignore([Check::LinkDegraded]).run();
/// assert!(lenient.findings().iter().all(|finding| finding.check() != Check::LinkDegraded));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a checkup does nothing until it is run"]
pub struct Checkup<'a> {
    fabric: &'a Fabric,
    readings: Option<&'a Readings>,
    earlier: Option<&'a Readings>,
    only_new: bool,
    thresholds: Option<&'a Thresholds>,
    phy: phy::Given<'a>,
    security: security::Given<'a>,
    managers: Option<&'a Managers>,
    expected: Option<&'a Fabric>,
    plan: Option<&'a crate::plan::Plan>,
    expected_rate: Option<crate::types::Rate>,
    job: Option<&'a crate::job::Job>,
    surroundings: Option<&'a [Observation; 2]>,
    routing: Option<&'a Routing>,
    names: Option<&'a NameMap>,
    memory: Option<&'a Memory>,
    /// The ports that the memory accounts for. It is set only while the checkup runs.
    vacant: Option<&'a HashSet<PortKey>>,
    own_findings: Vec<Finding>,
    ignored: BTreeSet<Check>,
    ignored_names: BTreeSet<String>,
    required: BTreeSet<Check>,
}

impl<'a> Checkup<'a> {
    /// Checks the links and identities of `fabric`, and what did not answer its discovery.
    pub fn new(fabric: &'a Fabric) -> Self {
        Self {
            fabric,
            readings: None,
            earlier: None,
            only_new: false,
            thresholds: None,
            phy: phy::Given::default(),
            security: security::Given::default(),
            managers: None,
            expected: None,
            plan: None,
            expected_rate: None,
            job: None,
            surroundings: None,
            routing: None,
            names: None,
            memory: None,
            vacant: None,
            own_findings: Vec::new(),
            ignored: BTreeSet::new(),
            ignored_names: BTreeSet::new(),
            required: BTreeSet::new(),
        }
    }

    /// Checks all that a [survey](crate::Survey) found.
    pub fn of(observation: &'a Observation) -> Self {
        let was_swept = |it: &&Readings| it.iter().next().is_some() || it.failures().len() > 0;
        let readings = Some(observation.readings()).filter(was_swept);
        Self::new(observation.fabric())
            .readings(readings)
            .managers(observation.managers())
            .phy(observation.phy())
            .routing(observation.routing())
            .partitions(observation.partitions())
    }

    /// Also checks these counters, and ranks congestion.
    pub fn readings(self, readings: impl Into<Option<&'a Readings>>) -> Self {
        Self { readings: readings.into().or(self.readings), ..self }
    }

    /// Also checks how the [readings](Self::readings) grew since these earlier ones.
    ///
    /// Without a [memory](Self::memory), the two are judged as the looks of a [`BurnIn`] are.
    pub fn since(self, earlier: impl Into<Option<&'a Readings>>) -> Self {
        Self { earlier: earlier.into().or(self.earlier), ..self }
    }

    /// Passes over the totals that the [earlier readings](Self::since) or the memory had seen
    /// already, so that no counter needs clearing. One that is stuck is never passed over.
    pub fn only_new(self, only_new: bool) -> Self {
        Self { only_new, ..self }
    }

    /// Makes a count over its threshold a warning, and a count within it no finding.
    ///
    /// For a counter with no threshold, only more than 10 physical errors are a warning.
    pub fn thresholds(self, thresholds: impl Into<Option<&'a Thresholds>>) -> Self {
        Self { thresholds: thresholds.into().or(self.thresholds), ..self }
    }

    /// Also checks that exactly one subnet manager is master.
    pub fn managers(self, managers: impl Into<Option<&'a Managers>>) -> Self {
        Self { managers: managers.into().or(self.managers), ..self }
    }

    /// Also checks the cabling against this fabric, which can name the nodes that do not answer.
    pub fn expected(self, expected: impl Into<Option<&'a Fabric>>) -> Self {
        Self { expected: expected.into().or(self.expected), ..self }
    }

    /// Also checks the routes: for dead ends, loops, credit loops, balance and multicast trees.
    pub fn routing(self, routing: impl Into<Option<&'a Routing>>) -> Self {
        Self { routing: routing.into().or(self.routing), ..self }
    }

    /// Takes the names of nodes from this map.
    pub fn names(self, names: impl Into<Option<&'a NameMap>>) -> Self {
        Self { names: names.into().or(self.names), ..self }
    }

    /// Turns these checks off.
    pub fn ignore(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.ignored.extend(checks);
        self
    }

    /// Turns off the checks of these names, which may be [your own](Finding::custom).
    pub fn ignore_named(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for name in names {
            self.ignored.extend(name.as_ref().parse::<Check>());
            self.ignored_names.insert(name.as_ref().to_owned());
        }
        self
    }

    /// Makes the verdict [unknown](Verdict::Unknown), not healthy, if one of these is skipped.
    pub fn require(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.required.extend(checks);
        self
    }

    /// Runs the checks.
    pub fn run(&self) -> Report {
        let of_two_readings =
            if self.memory.is_none() { Memory::of_two_readings(self) } else { None };
        let memory = self.memory.or(of_two_readings.as_ref());
        let losses = memory.map(Memory::losses).unwrap_or_default();
        let given = Checkup { memory, vacant: Some(&losses.vacant), ..self.clone() };
        let mut report = given.examine(&losses);
        report.extend(given.own_findings);
        report
    }

    fn examine(&self, losses: &Losses<'_>) -> Report {
        let checks = Check::all().filter(|check| !NOT_OF_FABRICS.contains(check));
        let structure = Structure::with_names(self.whole(), self.name_map());
        let mut exam = Exam {
            given: self,
            structure: &structure,
            tally: Tally::new(checks, &self.ignored),
            is_unmanaged: false,
            unreachable: HashSet::new(),
            unplugged: HashSet::new(),
            ports_of_job: OnceCell::new(),
        };
        exam.tally.require(self.required.iter().copied().chain(self.implied()));
        if self.fabric.nodes().next().is_none() {
            exam.tally.skip(&Vec::from_iter(Check::all()), "the fabric has no nodes");
        }
        // Causes come before their symptoms, which then need no finding of their own.
        exam.check_managers();
        exam.check_identities();
        exam.check_activation();
        let rows = exam.check_cabling();
        exam.check_memory(losses);
        exam.check_silence();
        exam.check_structure();
        exam.check_links();
        exam.check_phy();
        exam.check_counters();
        exam.check_congestion();
        exam.check_limits();
        exam.merge_planes();
        exam.check_security();
        match self.job {
            Some(job) => exam.check_job_routes(job),
            None => exam.check_routes(),
        }
        let blindness = silence::blindness(self.fabric).or_else(|| silence::cut_short(self.fabric));
        let blindness = blindness.map(str::to_owned);
        let ignored_names = self.ignored_names.clone();
        let report = rows.add_to(Report { ignored_names, blindness, ..exam.tally.finish() });
        self.name_hosts(self.with_modules(report), &structure)
    }

    /// Whoever gives data expects it to be checked.
    fn implied(&self) -> impl Iterator<Item = Check> {
        let given = [
            (self.readings.is_some(), Check::CounterThreshold),
            (self.earlier.is_some(), Check::CounterGrowing),
            (self.routing.is_some(), Check::RouteUnreachable),
            (self.expected.is_some() || self.plan.is_some(), Check::MovedCable),
        ];
        given.into_iter().filter_map(|(is_given, check)| is_given.then_some(check))
    }

    fn node(&self, node: Node<'_>) -> Place {
        let mapped = self.names.and_then(|names| names.get(node.guid()));
        Place::named(node, mapped.or(node.description()))
    }

    /// A switch's port 0 stands for the switch.
    fn port(&self, port: Port<'_>) -> Place {
        Place { port: Some(port.number()).filter(|&number| number != 0), ..self.node(port.node()) }
    }

    /// The ends of a link, a switch first.
    fn link(&self, link: Link<'_>) -> [Place; 2] {
        link.switch_first().map(|end| self.port(end))
    }

    /// The ends of a port's link, or the port alone.
    fn ends(&self, port: Port<'_>) -> Vec<Place> {
        port.link().map_or_else(|| vec![self.port(port)], |link| self.link(link).into())
    }
}

/// One run of a checkup.
struct Exam<'a> {
    given: &'a Checkup<'a>,
    /// That of the whole fabric, also where only a job is judged.
    structure: &'a Structure<'a>,
    tally: Tally,
    /// Whether a finding says that no subnet manager configures the ports.
    is_unmanaged: bool,
    /// The end ports that packets cannot be relied on to reach by LID, for a known reason.
    unreachable: HashSet<PortKey>,
    /// The ports whose expected cable is gone or elsewhere.
    unplugged: HashSet<PortKey>,
    /// Those that the job would use if nothing that is remembered had been lost.
    ports_of_job: OnceCell<HashSet<PortKey>>,
}

/// The end ports that are on this subnet, and so should have a LID.
fn addressable(fabric: &Fabric) -> impl Iterator<Item = Port<'_>> {
    let ports = fabric.nodes().flat_map(Node::end_ports);
    ports.filter(|port| port.number() == 0 || port.peer().is_some())
}

/// The links that are judged: those in cables, and on the boards of directors.
fn data_links(fabric: &Fabric) -> impl Iterator<Item = Link<'_>> {
    fabric.links().filter(|link| link.carries_data())
}
