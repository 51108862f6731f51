//! Readings that are put together from several sweeps.

use foldhash::HashSet;
use ibmad::Error;
use ibmad::types::Guid;

use super::Readings;
use super::readings::Failure;
use crate::PortKey;

impl Readings {
    /// Adds a later sweep of other nodes. Each port keeps its own time.
    pub(crate) fn absorb(&mut self, later: Self) {
        self.started = self.started.or(later.started);
        self.steady_start = self.steady_start.or(later.steady_start);
        let starts = self.steady_start.zip(later.steady_start);
        let delay =
            starts.map_or(0, |(own, other)| other.saturating_duration_since(own).as_micros());
        let delay = u32::try_from(delay).unwrap_or(u32::MAX);
        for node in &later.nodes {
            let port_count = (node.ports.len() - 1) as u8;
            let Some(index) = self.enter(node.guid, node.twin, port_count) else { continue };
            self.nodes[index].capabilities = node.capabilities;
            for (slot, packed) in
                self.nodes[index].ports.clone().zip(&later.ports[node.ports.clone()])
            {
                self.ports[slot] = packed.map(|it| self.repack(&later, it, delay));
            }
        }
        self.failures.extend(later.failures);
        self.failures.sort_by_key(|failure| failure.port);
    }

    /// Adds counters that a file has of a port.
    #[cfg(feature = "look")]
    pub(crate) fn insert(&mut self, port: crate::Port<'_>, counters: &ibmad::types::Counters) {
        let node = port.node();
        if let Some(index) = self.enter(node.guid(), None, node.port_count()) {
            let slot = self.nodes[index].ports.start + usize::from(port.number());
            self.ports[slot] = Some(self.pack(counters, 0));
        }
    }

    /// Keeps only what was read, or failed, of the ports that `is_wanted` accepts.
    #[cfg(feature = "look")]
    pub(crate) fn retain(&mut self, is_wanted: impl Fn(PortKey) -> bool) {
        for node in &self.nodes {
            for (number, slot) in (0..=u8::MAX).zip(node.ports.clone()) {
                if !is_wanted(PortKey::new(node.guid, number)) {
                    self.ports[slot] = None;
                }
            }
        }
        self.failures.retain(|failure| is_wanted(failure.port));
    }

    /// Drops all that was read of these nodes, or failed.
    pub(crate) fn forget(&mut self, nodes: &[Guid]) {
        for index in nodes.iter().filter_map(|node| self.by_guid.remove(node)) {
            self.ports[self.nodes[index].ports.clone()].fill(None);
        }
        let nodes: HashSet<_> = nodes.iter().collect();
        self.failures.retain(|failure| !nodes.contains(&failure.port.node()));
    }

    pub(crate) fn fail(&mut self, port: PortKey, error: &Error) {
        let place = self.failures.partition_point(|failure| failure.port <= port);
        self.failures.insert(place, Failure { port, error: error.clone(), twin: None });
    }
}
