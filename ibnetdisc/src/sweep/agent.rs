//! The performance agents of a fabric, and the ports that each has counters for.

use std::collections::HashSet;

use ibmad::Error;
use ibmad::types::{Guid, Lid};
use ibmad::wire::pma::Capabilities;
use ibmad::wire::{Address, DrPath};

use super::plan::Offered;
use super::readings::Failure;
use crate::{Fabric, Node, Port, PortKey, ProblemKind};

/// The agent of a switch, or of one port of an adapter with all its planes.
#[derive(Debug)]
pub(crate) struct Agent {
    pub(crate) end_port: PortKey,
    pub(crate) lid: Option<Lid>,
    pub(super) port_guid: Option<Guid>,
    pub(super) port_count: u8,
    /// The node's place in the fabric's order, if an earlier node has its GUID.
    pub(super) twin: Option<usize>,
    /// A route that arrives at this very port.
    pub(super) route: Option<DrPath>,
    /// Whether another port claims its LID, so that it is not known who would answer.
    pub(super) is_lid_shared: bool,
    /// The ports that have yet to be started, the highest first.
    pub(super) ports: Vec<u8>,
    /// Whether these are all the ports of a switch, so that its sum can stand for them.
    pub(super) is_whole: bool,
    /// The node's index in the readings.
    pub(super) node: usize,
    pub(super) sl: u8,
    pub(super) capabilities: Capabilities,
    pub(super) offered: Offered,
}

impl Agent {
    /// The agent at an end port of a fabric that is still being discovered, if enough is known.
    pub(crate) fn of_unfinished(port: Port<'_>) -> Option<Self> {
        let lid = Some(port.port_info()?.lid()).filter(|lid| lid.is_unicast())?;
        let node = port.node();
        let is_enhanced = node.is_switch() && node.switch_info()?.enhanced_port0();
        Some(Self::at(port, Some(lid), is_enhanced))
    }

    /// The agent at an end port. It needs nothing that a fabric works out when it is built.
    fn at(port: Port<'_>, lid: Option<Lid>, is_enhanced: bool) -> Self {
        let node = port.node();
        let ports = match node.is_switch() {
            true => u8::from(!is_enhanced)..=node.port_count(),
            false => port.number()..=port.number(),
        };
        Self {
            end_port: port.key(),
            lid,
            port_guid: port.guid(),
            port_count: node.port_count(),
            twin: None,
            route: None,
            is_lid_shared: false,
            ports: ports.rev().collect(),
            is_whole: node.is_switch(),
            node: 0,
            sl: 0,
            capabilities: Capabilities::empty(),
            offered: Offered::default(),
        }
    }

    /// The agents of a node's ports on this subnet.
    pub(crate) fn of(node: Node<'_>, shared_lids: &SharedLids) -> Vec<Self> {
        let is_here = |port: &Port<'_>| port.is_on_subnet();
        let agent = |port: Port<'_>| {
            let planes = port.planes().filter(is_here);
            if planes.clone().min_by_key(|plane| plane.lid().is_none()) != Some(port) {
                return None;
            }
            let mut agent = Self::at(port, port.lid(), node.enhanced_port0() == Some(true));
            if !node.is_switch() {
                agent.ports = planes.map(Port::number).collect();
                agent.ports.reverse();
            }
            Some(Self {
                twin: (!node.owns_guid()).then(|| node.index()),
                route: port.route(),
                is_lid_shared: shared_lids.0.contains(&port.key()),
                ..agent
            })
        };
        node.end_ports().filter(is_here).filter_map(agent).collect()
    }

    /// Keeps only the ports that `is_wanted` accepts, if that leaves any.
    pub(crate) fn narrowed(mut self, is_wanted: impl Fn(PortKey) -> bool) -> Option<Self> {
        let (node, count) = (self.end_port.node(), self.ports.len());
        self.ports.retain(|&number| is_wanted(PortKey::new(node, number)));
        self.is_whole &= self.ports.len() == count;
        (!self.ports.is_empty()).then_some(self)
    }

    pub(super) fn key(&self, number: u8) -> PortKey {
        PortKey::new(self.end_port.node(), number)
    }

    pub(super) fn failure(&self, number: u8, error: Error) -> Failure {
        Failure { port: self.key(number), error, twin: self.twin }
    }

    pub(super) fn address(&self) -> Option<Address> {
        Some(Address::from(self.lid?).with_sl(self.sl))
    }
}

/// The end ports whose LID another port claims too.
#[derive(Debug, Default)]
pub(crate) struct SharedLids(HashSet<PortKey>);

impl SharedLids {
    pub(crate) fn of(fabric: &Fabric) -> Self {
        let clashes =
            fabric.problems().filter(|p| matches!(p.kind(), ProblemKind::DuplicateLid(_)));
        Self(clashes.flat_map(|clash| [clash.port(), clash.other()]).flatten().collect())
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = Guid> {
        self.0.iter().map(|port| port.node())
    }
}
