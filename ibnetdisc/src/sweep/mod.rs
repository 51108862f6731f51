//! Reads the counters of many ports at once.
//!
//! ```
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::sim::Simulator;
//! use ibnetdisc::types::{Change, Counter};
//! use ibnetdisc::{Discovery, Sweep};
//!
//! let sim = Simulator::demo();
//! let mut client = Client::new(sim.attach_origin()?);
//! let fabric = client.run(Discovery::new())?;
//! let port = fabric.switches().next().unwrap().port(1).unwrap().key();
//!
//! let before = client.run(Sweep::new(&fabric))?;
//! sim.set_counter(port, Counter::SYMBOL_ERRORS, 7)?;
//! let after = client.run(Sweep::new(&fabric))?;
//!
//! let (_, deltas) = after.since(&before).find(|(key, _)| *key == port).unwrap();
//! assert_eq!(deltas.get(Counter::SYMBOL_ERRORS), Some(Change::Grew(7)));
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;

use ibmad::types::{Counter, Lid};
use ibmad::wire::pma::Capabilities;
use ibmad::{Error, ErrorKind};

use crate::format::Thresholds;
use crate::{Fabric, Node, Port, PortKey};

mod plan;
mod readings;
mod run;

use plan::{CounterSet, Plan};
use readings::NodeReadings;
pub use readings::Readings;
use run::{Agent, Run};

/// An [`Operation`](ibmad::Operation) that reads port counters. It clears none unless asked.
///
/// It covers every port of a switch, its port 0 if that is enhanced, and each linked port of an
/// adapter or router. It takes each counter in the widest form that the agent has. A port that
/// cannot be read is among the [`failures`](Readings::failures), and costs the others nothing.
///
/// It copies what it needs, so it does not borrow the fabric.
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
        let wanted = Counter::all().filter(|counter| counter.detail_of().is_none()).collect();
        let plan = Plan { wanted, to_clear: CounterSet::default(), thresholds: None };
        let mut sweep = Self { plan, run: Run::default(), readings: Readings::default() };
        nodes.into_iter().for_each(|node| sweep.add(node));
        sweep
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
    pub fn only_errors(mut self, thresholds: Thresholds) -> Self {
        self.plan.thresholds = Some(thresholds);
        self
    }

    /// Clears these counters on each port, once it has been read. This sends Sets.
    pub fn clear(mut self, counters: impl IntoIterator<Item = Counter>) -> Self {
        self.plan.to_clear = counters.into_iter().collect();
        self
    }

    /// Gives the service level of the path to each LID. Any other LID gets SL 0.
    pub fn service_levels(mut self, levels: impl IntoIterator<Item = (Lid, u8)>) -> Self {
        let levels: HashMap<Lid, u8> = levels.into_iter().filter(|&(_, sl)| sl != 0).collect();
        for agent in &mut self.run.agents {
            agent.sl = levels.get(&agent.lid).copied().unwrap_or(0);
        }
        self
    }

    fn add(&mut self, node: Node<'_>) {
        let (guid, index) = (node.guid(), self.readings.nodes.len());
        let is_first = match self.readings.by_guid.entry(guid) {
            Entry::Vacant(slot) => *slot.insert(index) == index,
            Entry::Occupied(_) => false,
        };
        if is_first {
            let start = self.readings.ports.len();
            let ports = start..start + usize::from(node.port_count()) + 1;
            self.readings.ports.resize(ports.end, None);
            self.readings.nodes.push(NodeReadings { guid, ports, total: None, capabilities: None });
        }
        for (lid, ports) in node.end_ports().filter_map(served_ports) {
            let error = match lid {
                Some(lid) if is_first => {
                    self.run.progress.total += ports.len() as u64;
                    let capabilities = Capabilities::empty();
                    self.run.agents.push(Agent { node: index, lid, sl: 0, ports, capabilities });
                    continue;
                }
                Some(_) => {
                    Error::new(ErrorKind::InvalidRequest, "an earlier node has the same GUID")
                }
                None => Error::new(ErrorKind::NoSubnetManager, "the port has no known LID"),
            };
            let failures = ports.map(|number| (PortKey::new(guid, number), error.clone()));
            self.readings.failures.extend(failures);
        }
    }
}

/// The LID of the agent at an end port, and the ports that it has counters for.
fn served_ports(port: Port<'_>) -> Option<(Option<Lid>, RangeInclusive<u8>)> {
    let node = port.node();
    if node.is_switch() {
        let first = if node.enhanced_port0() == Some(true) { 0 } else { 1 };
        return Some((port.lid(), first..=node.port_count()));
    }
    let is_on_this_subnet = port.peer().is_some() || port.lid().is_some();
    is_on_this_subnet.then(|| (port.lid(), port.number()..=port.number()))
}
