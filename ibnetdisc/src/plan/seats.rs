//! Which end of a plan belongs in each port.

use crate::{Fabric, Port};

/// One end of one cable of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EndId(u32);

impl EndId {
    pub(crate) fn new(cable: usize, side: usize) -> Self {
        Self((2 * cable + side) as u32)
    }

    pub(crate) fn cable(self) -> usize {
        self.0 as usize / 2
    }

    pub(crate) fn side(self) -> usize {
        self.0 as usize % 2
    }

    /// The other end of its cable.
    pub(crate) fn far(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A table with a place for each port of one fabric.
pub(super) struct Seats {
    /// Where the ports of each node start.
    starts: Vec<usize>,
    ends: Vec<Option<EndId>>,
}

impl Seats {
    pub(super) fn new(fabric: &Fabric) -> Self {
        let (mut starts, mut count) = (Vec::new(), 0);
        for node in fabric.nodes() {
            starts.push(count);
            count += usize::from(node.port_count()) + 1;
        }
        Self { starts, ends: vec![None; count] }
    }

    pub(super) fn get(&self, port: Port<'_>) -> Option<EndId> {
        self.ends[self.position(port)]
    }

    pub(super) fn set(&mut self, port: Port<'_>, end: EndId) {
        let position = self.position(port);
        self.ends[position] = Some(end);
    }

    fn position(&self, port: Port<'_>) -> usize {
        self.starts[port.node().index()] + usize::from(port.number())
    }
}
