//! The result of a sweep. Most counters are 0, so only the others take room.

use std::fmt;
use std::ops::Range;
use std::time::{Instant, SystemTime};

use foldhash::HashMap;
use ibmad::Error;
use ibmad::op::Reply;
use ibmad::types::{Count, Counter, Counters, Deltas, Guid, Lid};
use ibmad::wire::pma::Capabilities;

use super::CounterSet;
use crate::survey::ticks::Ticks;
use crate::{Fabric, Node, Port, PortKey};

/// The counters that a [`Sweep`](super::Sweep) read, and the ports that it could not read.
///
/// ```
/// use ibnetdisc::{Sweep, types::Counter};
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// let readings = client.run(Sweep::new(&fabric))?;
/// let local = readings.get(fabric.origin().unwrap().key()).ok_or("it was not read")?;
/// assert_eq!(local.get(Counter::SYMBOL_ERRORS).map(|count| count.value()), Some(0));
/// assert_eq!(readings.failures().count(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Readings {
    pub(super) nodes: Vec<NodeReadings>,
    pub(super) by_guid: HashMap<Guid, usize>,
    pub(super) ports: Vec<Option<Packed>>,
    pub(super) failures: Vec<Failure>,
    pub(super) moved: Vec<(PortKey, Lid)>,
    pub(super) started: Option<SystemTime>,
    /// The same moment on the client's clock, which nobody sets, and which means nothing to another process.
    pub(super) steady_start: Option<Instant>,
    /// A survey adds them.
    pub(crate) ticks: Ticks,
    values: Vec<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub(super) port: PortKey,
    pub(super) error: Error,
    /// The node's place in the fabric's order, if an earlier node has its GUID.
    pub(super) twin: Option<usize>,
}

#[derive(Clone)]
pub(super) struct NodeReadings {
    pub(super) guid: Guid,
    pub(super) twin: Option<usize>,
    /// Where its ports are, from port 0.
    pub(super) ports: Range<usize>,
    pub(super) total: Option<Packed>,
    pub(super) capabilities: Option<Capabilities>,
}

#[derive(Clone, Copy)]
pub(super) struct Packed {
    pub(super) present: CounterSet,
    pub(super) wide: CounterSet,
    nonzero: CounterSet,
    first_value: u32,
    /// How long after the start of the sweep it was read.
    pub(super) micros: u32,
}

impl Readings {
    /// The counters of one port, if it was read.
    pub fn get(&self, port: PortKey) -> Option<Counters> {
        Some(self.unpack(self.packed(port)?))
    }

    /// One counter of one port, if it was read.
    pub fn count(&self, port: PortKey, counter: Counter) -> Option<Count> {
        let packed = self.packed(port).filter(|packed| packed.present.contains(counter))?;
        let mut value = 0;
        if let Some(position) = packed.nonzero.position(counter) {
            value = self.values[packed.first_value as usize + position];
        }
        Some(Count::new(value, if packed.wide.contains(counter) { 64 } else { counter.bits() }))
    }

    /// Whether a port gave any counter.
    #[cfg(feature = "health")]
    pub(crate) fn has_counters(&self, port: PortKey) -> bool {
        self.packed(port).is_some_and(|packed| !packed.present.is_empty())
    }

    /// Every port that was read, healthy or not, in the fabric's order.
    pub fn iter(&self) -> impl Iterator<Item = (PortKey, Counters)> {
        self.nodes.iter().flat_map(move |node| {
            let ports = self.ports[node.ports.clone()].iter().zip(0..=u8::MAX);
            ports.filter_map(move |(packed, number)| {
                Some((PortKey::new(node.guid, number), self.unpack((*packed)?)))
            })
        })
    }

    /// A switch's own sums over all its ports, where [`only_errors`](super::Sweep::only_errors)
    /// asked for them.
    pub fn total(&self, switch: Guid) -> Option<Counters> {
        Some(self.unpack(self.node(switch)?.total?))
    }

    /// What a node's performance agent said that it can do.
    pub fn capabilities(&self, node: Guid) -> Option<Capabilities> {
        self.node(node)?.capabilities
    }

    /// Each port that could not be read or cleared, and why, ordered by key.
    pub fn failures(&self) -> impl ExactSizeIterator<Item = (PortKey, &Error)> {
        self.failures.iter().map(|failure| (failure.port, &failure.error))
    }

    /// The [failures](Self::failures) as ports of the fabric that was swept. Unlike a key, that tells
    /// two nodes with one GUID apart.
    pub fn failures_in<'a>(
        &'a self,
        fabric: &'a Fabric,
    ) -> impl Iterator<Item = (Port<'a>, &'a Error)> {
        let mut find = finder(fabric);
        self.failures.iter().filter_map(move |Failure { port, error, twin }| {
            Some((find(port.node(), *twin)?.port(port.number())?, error))
        })
    }

    /// The end ports that the [identity check](super::Sweep::check_identity) found at another LID
    /// than the fabric has, with that LID. If there are any, it is time to discover again.
    pub fn moved(&self) -> impl ExactSizeIterator<Item = (PortKey, Lid)> {
        self.moved.iter().copied()
    }

    /// When the sweep got its first answer.
    pub fn time(&self) -> Option<SystemTime> {
        self.started
    }

    /// What happened on each port that an earlier sweep read too.
    pub fn since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (PortKey, Deltas)> {
        self.iter().filter_map(|(port, counters)| Some((port, counters.since(&earlier.get(port)?))))
    }

    pub(super) fn node(&self, guid: Guid) -> Option<&NodeReadings> {
        self.by_guid.get(&guid).map(|&index| &self.nodes[index])
    }

    pub(super) fn packed(&self, port: PortKey) -> Option<Packed> {
        *self.ports[self.node(port.node())?.ports.clone()].get(usize::from(port.number()))?
    }

    /// The index of the node with this GUID, unless it is known to have fewer ports.
    pub(super) fn enter(
        &mut self,
        guid: Guid,
        twin: Option<usize>,
        port_count: u8,
    ) -> Option<usize> {
        let index = *self.by_guid.entry(guid).or_insert(self.nodes.len());
        if index == self.nodes.len() {
            let ports = self.ports.len()..self.ports.len() + usize::from(port_count) + 1;
            self.ports.resize(ports.end, None);
            self.nodes.push(NodeReadings { guid, twin, ports, total: None, capabilities: None });
        }
        (usize::from(port_count) < self.nodes[index].ports.len()).then_some(index)
    }

    /// Keeps the nodes that `fabric` has, in its order.
    pub(crate) fn arrange(&mut self, fabric: &Fabric) {
        let known = fabric.nodes().filter_map(|node| self.by_guid.remove(&node.guid()));
        self.nodes = known.map(|index| self.nodes[index].clone()).collect();
        self.nodes.shrink_to_fit();
        self.by_guid = self.nodes.iter().map(|node| node.guid).zip(0..).collect();
        self.failures.retain(|failure| fabric.node(failure.port.node()).is_some());
        // A monitor keeps its readings for long.
        self.ports.shrink_to_fit();
        self.values.shrink_to_fit();
    }

    /// The microseconds from the sweep's first answer to this one, on the client's clock.
    pub(super) fn stamp(&mut self, reply: &Reply<'_>) -> u32 {
        let time = reply.asked_at().unwrap_or_else(Instant::now);
        self.started.get_or_insert_with(SystemTime::now);
        let elapsed = time.saturating_duration_since(*self.steady_start.get_or_insert(time));
        u32::try_from(elapsed.as_micros()).unwrap_or(u32::MAX)
    }

    pub(super) fn pack(&mut self, counters: &Counters, micros: u32) -> Packed {
        let (present, wide, nonzero) = Default::default();
        let first_value = self.values.len() as u32;
        let mut packed = Packed { present, wide, nonzero, first_value, micros };
        for (counter, count) in counters.iter() {
            packed.present.set(counter, true);
            packed.wide.set(counter, count.bits() == 64);
            if count.value() != 0 {
                packed.nonzero.set(counter, true);
                self.values.push(count.value());
            }
        }
        packed
    }

    /// Takes over what other readings have of one port, which was read so much later.
    pub(super) fn repack(&mut self, other: &Self, packed: Packed, delay_micros: u32) -> Packed {
        let first_value = self.values.len() as u32;
        let values = &other.values[packed.first_value as usize..];
        self.values.extend(&values[..packed.nonzero.iter().count()]);
        Packed { first_value, micros: packed.micros.saturating_add(delay_micros), ..packed }
    }

    pub(super) fn unpack(&self, packed: Packed) -> Counters {
        let mut values = self.values[packed.first_value as usize..].iter().copied();
        let count = |counter: Counter| {
            let value = if packed.nonzero.contains(counter) { values.next() } else { None };
            let bits = if packed.wide.contains(counter) { 64 } else { counter.bits() };
            (counter, Count::new(value.unwrap_or(0), bits))
        };
        packed.present.iter().map(count).collect()
    }
}

/// Looks up a node by its GUID and, if it is not the first with that, by its place in the order.
pub(super) fn finder<'a>(
    fabric: &'a Fabric,
) -> impl FnMut(Guid, Option<usize>) -> Option<Node<'a>> {
    let mut nodes: Option<Vec<Node<'a>>> = None;
    move |guid, twin| match twin {
        Some(rank) => {
            let nodes = nodes.get_or_insert_with(|| fabric.nodes().collect());
            nodes.get(rank).copied().filter(|node| node.guid() == guid)
        }
        None => fabric.node(guid),
    }
}

impl fmt::Debug for Readings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (read, failures) = (self.iter().count(), Vec::from_iter(self.failures()));
        f.debug_struct("Readings").field("ports", &read).field("failures", &failures).finish()
    }
}
