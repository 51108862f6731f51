//! Reads the counters of many ports at once.
//!
//! ```
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::sim::Simulator;
//! use ibnetdisc::types::{Counter, CounterChange};
//! use ibnetdisc::{Discovery, Sweep};
//!
//! let sim = Simulator::demo();
//! let mut client = Client::new(sim.attach_origin()?);
//! let fabric = client.run(Discovery::new())?;
//! let port = fabric.switches().next().unwrap().port(1).unwrap().key();
//!
//! let before = client.run(Sweep::new(&fabric))?;
//! sim.apply(ibnetdisc::sim::Change::SetCounter(port, Counter::SYMBOL_ERRORS, 7))?;
//! let after = client.run(Sweep::new(&fabric))?;
//!
//! let (_, deltas) = after.since(&before).find(|(key, _)| *key == port).unwrap();
//! assert_eq!(deltas.get(Counter::SYMBOL_ERRORS), Some(CounterChange::Grew(7)));
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```

use std::collections::{HashMap, HashSet};

use ibmad::types::{Counter, Guid, Lid, LinkSpeed};
use ibmad::{Error, ErrorKind};

use crate::{Fabric, Node, Port, PortKey};

mod agent;
mod amend;
mod clear;
mod growth;
mod identity;
mod plan;
mod rates;
mod readings;
mod run;
mod set;
#[cfg(feature = "serde")]
mod stored;
pub(crate) mod thresholds;

pub(crate) use agent::{Agent, SharedLids};
pub use growth::Growth;
use plan::Plan;
pub use rates::Rates;
pub use readings::Readings;
use run::Run;
pub(crate) use set::CounterSet;
pub use thresholds::Thresholds;

/// An [`Operation`](ibmad::Operation) that reads port counters. It clears none.
/// [`Readings::clear`] does that, once the readings are safe.
///
/// It covers every port of a switch, its port 0 if that is enhanced, and each linked port of an
/// adapter or router. It takes each counter in the widest form that the agent has. A port that
/// cannot be read is among the [`failures`](Readings::failures), and costs the others nothing.
///
/// It copies what it needs, so it does not borrow the fabric. A [`Survey`](crate::Survey) also finds
/// the fabric and its service levels.
///
/// ```
/// use ibnetdisc::{Sweep, types::Counter};
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// let readings = client.run(Sweep::new(&fabric).counters([Counter::SYMBOL_ERRORS]))?;
/// let errors = readings.iter().filter_map(|(_, counters)| counters.get(Counter::SYMBOL_ERRORS));
/// assert_eq!(errors.map(|count| count.value()).max(), Some(1834));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Sweep {
    plan: Plan,
    run: Run,
    readings: Readings,
}

impl Sweep {
    /// Reads all the nodes of a fabric.
    pub fn new(fabric: &Fabric) -> Self {
        Self::of_nodes(fabric.nodes())
    }

    /// Reads these nodes.
    pub fn of_nodes<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Self {
        let mut sweep = Self::empty();
        sweep.add_nodes(nodes, Some);
        sweep
    }

    /// Reads these ports, as far as [`new`](Self::new) would.
    pub fn of_ports<'a>(ports: impl IntoIterator<Item = Port<'a>>) -> Self {
        let mut sweep = Self::empty();
        sweep.add_ports(&Vec::from_iter(ports));
        sweep
    }

    /// Whether to make sure that each LID still belongs to its port. It is on by default, since
    /// with a fabric that was saved or kept, one port's counts could pass for another's. One that has
    /// only just been discovered can do without.
    ///
    /// It takes one SMP for each LID, or two on a fabric with XDR links. For a fabric
    /// [from the SA](Fabric::is_from_sa), it asks the SA first.
    ///
    /// A port that has [moved](Readings::moved) is read at its new LID, or else is a failure. A sweep
    /// that clears always checks, and so does any sweep where the fabric has two ports on one LID.
    pub fn check_identity(mut self, check: bool) -> Self {
        self.set_identity_check(check);
        self
    }

    /// Reads only these counters, which may save MADs. The default is all but the details.
    ///
    /// A [detail](Counter::detail_of) is read only where the counter that it explains has counted.
    pub fn counters(mut self, counters: impl IntoIterator<Item = Counter>) -> Self {
        self.plan.wanted = counters.into_iter().collect();
        self
    }

    /// Reads only what a report of the errors over `thresholds` needs.
    ///
    /// A switch that can sum its ports is asked for that [total](Readings::total) first, and if it
    /// is within the thresholds, the ports are not read. Traffic may be absent on healthy ports.
    /// `None` changes nothing.
    pub fn only_errors(mut self, thresholds: impl Into<Option<Thresholds>>) -> Self {
        self.plan.thresholds = thresholds.into().or(self.plan.thresholds);
        self
    }

    /// Gives the service level of the path to each LID. Any other LID gets SL 0.
    pub fn service_levels(mut self, levels: impl IntoIterator<Item = (Lid, u8)>) -> Self {
        self.set_service_levels(levels);
        self
    }

    pub(crate) fn empty() -> Self {
        Self { plan: Plan::default(), run: Run::default(), readings: Readings::default() }
    }

    pub(crate) fn set_identity_check(&mut self, check: bool) {
        self.plan.checks_identity = check;
    }

    pub(crate) fn set_service_levels(&mut self, levels: impl IntoIterator<Item = (Lid, u8)>) {
        self.plan.levels = levels.into_iter().filter(|&(_, sl)| sl != 0).collect();
    }

    pub(crate) fn wants_counters(&self) -> bool {
        !self.plan.wanted.is_empty()
    }

    pub(crate) fn reads_only_errors(&self) -> bool {
        self.plan.thresholds.is_some()
    }

    /// Whether it waits for nothing. Ask only when it has just offered no request.
    pub(crate) fn has_ended(&self) -> bool {
        self.run.is_idle()
    }

    /// The ports that were read so far, and are over the thresholds.
    pub(crate) fn alarming_ports(&self) -> impl Iterator<Item = PortKey> {
        self.readings.iter().filter(|(_, read)| self.plan.is_alarming(read)).map(|(port, _)| port)
    }

    pub(crate) fn add_ports(&mut self, ports: &[Port<'_>]) {
        let keys: HashSet<_> = ports.iter().map(|port| port.key()).collect();
        let nodes = ports.iter().map(|port| port.node());
        self.add_nodes(nodes, |agent| agent.narrowed(|port| keys.contains(&port)));
    }

    /// Adds what `narrow` leaves of the agents of these nodes. It may be called while it runs.
    pub(crate) fn add_nodes<'a>(
        &mut self,
        nodes: impl IntoIterator<Item = Node<'a>>,
        narrow: impl Fn(Agent) -> Option<Agent>,
    ) {
        let mut shared_lids = None;
        let mut firsts: HashMap<Guid, Node<'a>> = HashMap::new();
        let mut seen = HashSet::new();
        for node in nodes.into_iter().filter(|&node| seen.insert(node)) {
            let shared_lids = shared_lids.get_or_insert_with(|| {
                self.run.trust.prefers_routes |= has_xdr(node.fabric());
                self.run.trust.prefers_manager |= node.fabric().is_from_sa();
                SharedLids::of(node.fabric())
            });
            let is_first = *firsts.entry(node.guid()).or_insert(node) == node;
            for agent in Agent::of(node, shared_lids).into_iter().filter_map(&narrow) {
                if is_first {
                    self.add(agent);
                    continue;
                }
                let cause = "not read, because an earlier node has the same GUID";
                let error = Error::new(ErrorKind::InvalidRequest, cause);
                let failures =
                    agent.ports.iter().map(|&number| agent.failure(number, error.clone()));
                self.readings.failures.extend(failures);
            }
        }
    }

    /// Adds an agent, unless its GUID is known as a smaller node's.
    pub(crate) fn add(&mut self, mut agent: Agent) {
        let node = self.readings.enter(agent.end_port.node(), agent.twin, agent.port_count);
        let Some(node) = node else { return };
        agent.node = node;
        self.run.progress.total += agent.ports.len() as u64;
        self.run.agents.push(agent);
    }

    /// Disowns what was or will be read of a node, so that it can be added anew.
    pub(crate) fn forget(&mut self, node: Guid) {
        self.readings.by_guid.remove(&node);
    }
}

/// Planes show it too, where a file has no speeds.
fn has_xdr(fabric: &Fabric) -> bool {
    fabric.ports().any(|port| port.speed() >= Some(LinkSpeed::XDR))
        || fabric.cas().any(|adapter| adapter.port(1).and_then(Port::plane).is_some())
}
