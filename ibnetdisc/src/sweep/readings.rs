//! The result of a sweep. Most counters are 0, so only the others take room.

use std::fmt;
use std::ops::Range;

use foldhash::HashMap;
use ibmad::Error;
use ibmad::types::{Count, Counter, Counters, Deltas, Guid};
use ibmad::wire::pma::Capabilities;

use super::plan::CounterSet;
use crate::PortKey;

/// The counters that a [`Sweep`](super::Sweep) read, and the ports that it could not read.
#[derive(Clone, Default)]
pub struct Readings {
    pub(super) nodes: Vec<NodeReadings>,
    pub(super) by_guid: HashMap<Guid, usize>,
    pub(super) ports: Vec<Option<Packed>>,
    pub(super) failures: Vec<(PortKey, Error)>,
    values: Vec<u64>,
}

#[derive(Clone)]
pub(super) struct NodeReadings {
    pub(super) guid: Guid,
    /// Where its ports are, from port 0.
    pub(super) ports: Range<usize>,
    pub(super) total: Option<Packed>,
    pub(super) capabilities: Option<Capabilities>,
}

#[derive(Clone, Copy)]
pub(super) struct Packed {
    present: CounterSet,
    wide: CounterSet,
    nonzero: CounterSet,
    first_value: usize,
}

impl Readings {
    /// The counters of one port, if it was read.
    pub fn get(&self, port: PortKey) -> Option<Counters> {
        let ports = &self.ports[self.node(port.node())?.ports.clone()];
        Some(self.unpack((*ports.get(usize::from(port.number()))?)?))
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
        self.failures.iter().map(|(port, error)| (*port, error))
    }

    /// What happened on each port that an earlier sweep read too.
    pub fn since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (PortKey, Deltas)> {
        self.iter().filter_map(|(port, counters)| Some((port, counters.since(&earlier.get(port)?))))
    }

    fn node(&self, guid: Guid) -> Option<&NodeReadings> {
        self.by_guid.get(&guid).map(|&index| &self.nodes[index])
    }

    pub(super) fn pack(&mut self, counters: &Counters) -> Packed {
        let those = |test: fn(Count) -> bool| {
            counters.iter().filter(|&(_, count)| test(count)).map(|(counter, _)| counter).collect()
        };
        let first_value = self.values.len();
        self.values.extend(counters.iter().map(|(_, count)| count.value()).filter(|&v| v != 0));
        Packed {
            present: those(|_| true),
            wide: those(|count| count.bits() == 64),
            nonzero: those(|count| count.value() != 0),
            first_value,
        }
    }

    fn unpack(&self, packed: Packed) -> Counters {
        let mut values = self.values[packed.first_value..].iter().copied();
        let count = |counter: Counter| {
            let value = if packed.nonzero.contains(counter) { values.next() } else { None };
            let bits = if packed.wide.contains(counter) { 64 } else { counter.bits() };
            (counter, Count::new(value.unwrap_or(0), bits))
        };
        packed.present.iter().map(count).collect()
    }
}

impl fmt::Debug for Readings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let read = self.ports.iter().flatten().count();
        f.debug_struct("Readings").field("ports", &read).field("failures", &self.failures).finish()
    }
}
