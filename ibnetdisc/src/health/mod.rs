//! What is wrong with a fabric or a host, and what to do about it.
//!
//! A [`Checkup`] sends nothing. It judges the data that it is given, and each [`Check`] that lacks
//! its data is [skipped](Outcome::Skipped), never passed.
//!
//! ```
//! use ibnetdisc::health::{Check, Checkup, Managers, Severity};
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::sim::Simulator;
//! use ibnetdisc::{Discovery, Sweep};
//!
//! let mut client = Client::new(Simulator::demo().attach_origin()?);
//! let fabric = client.run(Discovery::new())?;
//! let readings = client.run(Sweep::new(&fabric))?;
//! let managers = client.run(Managers::get(&fabric))?;
//!
//! let report = Checkup::new(&fabric).readings(&readings).managers(&managers).run();
//! assert_eq!(report.worst(), Some(Severity::Warning));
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
//! A [`HostCheckup`] does the same for the local host's ports, from sysfs.

mod activation;
mod cabling;
mod check;
mod counters;
mod host;
mod identity;
mod links;
mod managers;
mod report;
mod routing;
mod silence;
mod symptoms;
mod tally;

use std::collections::{BTreeSet, HashSet};

pub use check::{Check, Severity};
pub use host::HostCheckup;
pub use managers::Managers;
pub use report::{Congestion, Finding, Outcome, Place, Report};

use crate::format::{NameMap, Thresholds};
use crate::routes::ForwardingTables;
use crate::{Fabric, Link, Node, Port, PortKey, Readings};
use tally::Tally;

/// The checks of a fabric. Each thing that it is given lets more of them run.
#[derive(Clone, Debug)]
#[must_use = "a checkup does nothing until it is run"]
pub struct Checkup<'a> {
    fabric: &'a Fabric,
    readings: Option<&'a Readings>,
    earlier: Option<&'a Readings>,
    thresholds: Option<&'a Thresholds>,
    managers: Option<&'a Managers>,
    expected: Option<&'a Fabric>,
    tables: Option<&'a ForwardingTables>,
    names: Option<&'a NameMap>,
    ignored: BTreeSet<Check>,
}

impl<'a> Checkup<'a> {
    /// Checks the links and identities of `fabric`, and what did not answer its discovery.
    pub fn new(fabric: &'a Fabric) -> Self {
        Self {
            fabric,
            readings: None,
            earlier: None,
            thresholds: None,
            managers: None,
            expected: None,
            tables: None,
            names: None,
            ignored: BTreeSet::new(),
        }
    }

    /// Also checks these counters, and ranks congestion.
    pub fn readings(self, readings: &'a Readings) -> Self {
        Self { readings: Some(readings), ..self }
    }

    /// Also checks how the [readings](Self::readings) grew since these earlier ones.
    pub fn since(self, earlier: &'a Readings) -> Self {
        Self { earlier: Some(earlier), ..self }
    }

    /// Makes a count over its threshold a warning, and a count within it no finding.
    ///
    /// For a counter with no threshold, only more than 10 physical errors are a warning.
    pub fn thresholds(self, thresholds: &'a Thresholds) -> Self {
        Self { thresholds: Some(thresholds), ..self }
    }

    /// Also checks that exactly one subnet manager is master.
    pub fn managers(self, managers: &'a Managers) -> Self {
        Self { managers: Some(managers), ..self }
    }

    /// Also checks the cabling against this fabric, which can name the nodes that do not answer.
    pub fn expected(self, expected: &'a Fabric) -> Self {
        Self { expected: Some(expected), ..self }
    }

    /// Also checks that every switch reaches every LID.
    pub fn routes(self, tables: &'a ForwardingTables) -> Self {
        Self { tables: Some(tables), ..self }
    }

    /// Takes the names of nodes from this map.
    pub fn names(self, names: &'a NameMap) -> Self {
        Self { names: Some(names), ..self }
    }

    /// Turns these checks off.
    pub fn ignore(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.ignored.extend(checks);
        self
    }

    /// Runs the checks.
    pub fn run(&self) -> Report {
        let checks = Check::all().filter(|&check| check != Check::MissingPort);
        let mut exam = Exam {
            given: self,
            tally: Tally::new(checks, &self.ignored),
            is_unmanaged: false,
            unreachable: HashSet::new(),
            unplugged: HashSet::new(),
        };
        // Causes come before their symptoms, which then need no finding of their own.
        exam.check_managers();
        exam.check_identities();
        exam.check_activation();
        exam.check_cabling();
        exam.check_silence();
        exam.check_links();
        exam.check_counters();
        exam.check_limits();
        exam.check_routes();
        exam.tally.finish()
    }

    fn node(&self, node: Node<'_>) -> Place {
        let name = self.names.and_then(|names| names.get(node.guid())).or(node.description());
        let name = name.map(|name| name.to_string().trim().to_owned());
        let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| node.guid().to_string());
        Place { node: Some(node.guid()), port: None, name }
    }

    /// A switch's port 0 stands for the switch.
    fn port(&self, port: Port<'_>) -> Place {
        Place { port: Some(port.number()).filter(|&number| number != 0), ..self.node(port.node()) }
    }

    /// The ends of a link, a switch first.
    fn link(&self, link: Link<'_>) -> [Place; 2] {
        let mut ends = link.ends();
        ends.sort_by_key(|end| !end.node().is_switch());
        ends.map(|end| self.port(end))
    }

    /// The ends of a port's link, or the port alone.
    fn ends(&self, port: Port<'_>) -> Vec<Place> {
        port.link().map_or_else(|| vec![self.port(port)], |link| self.link(link).into())
    }
}

/// One run of a checkup.
struct Exam<'a> {
    given: &'a Checkup<'a>,
    tally: Tally,
    /// Whether a finding says that no subnet manager configures the ports.
    is_unmanaged: bool,
    /// The end ports that packets cannot be relied on to reach by LID, for a known reason.
    unreachable: HashSet<PortKey>,
    /// The ports whose expected cable is gone or elsewhere.
    unplugged: HashSet<PortKey>,
}

/// The end ports that are on this subnet, and so should have a LID.
fn addressable(fabric: &Fabric) -> impl Iterator<Item = Port<'_>> {
    let ports = fabric.nodes().flat_map(Node::end_ports);
    ports.filter(|port| port.number() == 0 || port.peer().is_some())
}

/// The links that have a cable: all but those inside a switch, to its aggregation node.
fn cables(fabric: &Fabric) -> impl Iterator<Item = Link<'_>> {
    fabric.links().filter(|link| !link.ends().iter().any(|end| end.node().is_aggregation_node()))
}
