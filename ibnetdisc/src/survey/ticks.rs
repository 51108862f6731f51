//! How long a tick of PortXmitWait is.
//!
//! That depends on the device and on the rate of its link, and only PortSamplesControl tells it. A
//! fabric has few models and few rates, so only a few ports are asked for each pair of them.

use std::collections::BTreeMap;

use ibmad::op::Batch;
use ibmad::types::{Counter, Guid, LinkSpeed, Rate};
use ibmad::wire::Address;
use ibmad::wire::pma::PortSamplesControl;
use ibmad::{Error, Operation};

use super::Observation;
use crate::{Link, Node, Port};

const NVIDIA: u32 = 0x02c9;
/// The tick of the Quantum chips, which is for the whole port and not for each lane.
pub(crate) const QUANTUM_TICK_BYTES: u32 = 8;

/// So many nodes of a kind are asked, in case one does not answer.
const NODES_ASKED: usize = 2;

/// The `Tick` of PortSamplesControl, for each kind of port that was asked, if it answered.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ticks(Vec<(PortKind, Option<u8>)>);

/// Ports that have one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct PortKind {
    vendor_id: Option<u32>,
    device_id: Option<u16>,
    /// A node whose model is not known stands only for itself.
    node: Option<Guid>,
    bits_per_second: Option<u64>,
}

impl PortKind {
    fn of(port: Port<'_>) -> Self {
        let node = port.node();
        let device_id = node.device_id().filter(|&id| id != 0);
        Self {
            vendor_id: node.vendor_id(),
            device_id,
            node: device_id.is_none().then(|| node.guid()),
            bits_per_second: port.link().and_then(Link::rate).map(Rate::bits_per_second),
        }
    }
}

impl Ticks {
    /// The ticks that an observation has, and those that it lacks of ports that have ever waited.
    pub(crate) fn complete(
        found: &Observation,
    ) -> impl Operation<Output = Self, Error = Error> + use<> {
        let readings = found.readings();
        let ticks = readings.ticks.clone();
        let moved = BTreeMap::from_iter(readings.moved());
        let mut asked: BTreeMap<PortKind, Vec<Node<'_>>> = BTreeMap::new();
        let (mut kinds, mut questions) = (Vec::new(), Vec::new());
        for port in found.fabric().ports() {
            let waited = readings.count(port.key(), Counter::XMIT_WAIT);
            if waited.is_none_or(|count| count.value() == 0) || port.link().is_none() {
                continue;
            }
            let kind = PortKind::of(port);
            let nodes = asked.entry(kind).or_default();
            let has_enough = nodes.len() == NODES_ASKED || ticks.get(kind).is_some();
            if has_enough || nodes.contains(&port.node()) {
                continue;
            }
            if let Some(lid) = moved.get(&port.end_port().key()).copied().or(port.lid()) {
                let to = Address::from(lid).with_sl(found.service_levels().get(lid).unwrap_or(0));
                nodes.push(port.node());
                kinds.push(kind);
                questions.push(PortSamplesControl::get(to, port.number()));
            }
        }
        Batch::new(questions).map(move |answers| {
            // A failure is kept too, so that a monitor does not wait for it in every sweep.
            let mut all = BTreeMap::from_iter(ticks.0);
            for (kind, answer) in kinds.into_iter().zip(answers) {
                let tick = all.entry(kind).or_default();
                *tick = tick.or(answer.ok().map(|control| control.tick()));
            }
            Self(Vec::from_iter(all))
        })
    }

    /// The answer of such ports, if they were asked.
    fn get(&self, kind: PortKind) -> Option<Option<u8>> {
        let index = self.0.binary_search_by_key(&kind, |&(kind, _)| kind).ok()?;
        Some(self.0[index].1)
    }

    /// The `Tick` that the agent of such a port gave.
    pub(crate) fn told(&self, port: Port<'_>) -> Option<u8> {
        self.get(PortKind::of(port))?
    }

    /// How many bytes the link of a port can carry in one tick.
    pub(super) fn bytes(&self, port: Port<'_>) -> Option<u32> {
        let link = port.link()?;
        let (speed, vendor_id) = (link.speed()?, port.node().vendor_id());
        // An agent that cannot sample leaves the field empty.
        match self.told(port).filter(|&tick| tick > 0 || speed == LinkSpeed::SDR) {
            Some(tick) => Some(bytes_per_tick(tick, vendor_id, link.width()?.lanes()?)),
            // All of NVIDIA's chips that are this fast have the tick of Quantum.
            None if vendor_id == Some(NVIDIA) && speed >= LinkSpeed::HDR => {
                Some(QUANTUM_TICK_BYTES)
            }
            None => None,
        }
    }
}

/// A tick is `Tick` + 1 times the time that a lane takes for a byte.
pub(crate) fn bytes_per_tick(tick: u8, vendor_id: Option<u32>, lanes: u8) -> u32 {
    let bytes = u32::from(tick) + 1;
    if bytes == QUANTUM_TICK_BYTES && vendor_id == Some(NVIDIA) {
        return bytes;
    }
    bytes * u32::from(lanes)
}
