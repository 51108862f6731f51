//! The result of a sweep.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashMap;
use ibmad::Error;
use ibmad::types::{Guid, LinkSpeed, LinkWidth};

use super::memory::Memory;
use super::packed::Shared;
use super::{
    BerLimits, Bin, BitErrors, Blame, DownReason, FecMode, Module, NodePhy, Retransmissions,
};
use crate::{Node, Port, PortKey};

record! {
    /// One port. What the device lacks, or was not [asked for](super::Topic), is `None` or empty.
    pub struct PortPhy {
        /// The node GUID.
        pub guid: Guid,
        /// The InfiniBand port number.
        pub port: u8,
        /// Whether it has a link. If not, it has no errors, limits, histogram or retransmissions.
        pub is_up: bool,
        /// The link's speed.
        pub speed: Option<LinkSpeed>,
        /// The link's width.
        pub width: Option<LinkWidth>,
        /// The link's error correction.
        #[cfg_attr(feature = "serde", serde(with = "super::stored::optional_code"))]
        pub fec: Option<FecMode>,
        /// What it received wrongly.
        pub errors: Option<BitErrors>,
        /// Its own limits for those, which most ports share.
        #[cfg_attr(feature = "serde", serde(with = "super::stored::shared"))]
        pub limits: Arc<BerLimits>,
        /// How hard FEC has had to work.
        pub histogram: Vec<Bin>,
        /// What had to be sent again.
        pub retransmissions: Option<Box<Retransmissions>>,
        /// How often the link went down.
        pub link_downs: Option<u32>,
        /// The last of those times.
        pub last_down: Option<LinkDown>,
        /// Why it stays down.
        pub advice: Option<Box<Advice>>,
        /// What is plugged in.
        pub module: Option<Box<Module>>,
    }

    /// The last time that a link went down.
    pub struct LinkDown {
        /// Why, as this end saw it.
        #[cfg_attr(feature = "serde", serde(with = "super::stored::code"))]
        pub reason: DownReason,
        /// Why, as the far end told it.
        #[cfg_attr(feature = "serde", serde(with = "super::stored::code"))]
        pub peer_reason: DownReason,
        /// Which end took it down.
        #[cfg_attr(feature = "serde", serde(with = "super::stored::code"))]
        pub blame: Blame,
        /// Whether that was meant.
        pub is_deliberate: Option<bool>,
    }

    /// What the firmware says of a port that is down.
    pub struct Advice {
        /// NVIDIA's status opcode, such as 1024 for a cable that is unplugged.
        pub code: u16,
        /// The firmware's own words.
        pub text: Option<String>,
    }
}

impl PortPhy {
    /// What the fabric knows of the port.
    pub(super) fn new(port: Port<'_>) -> Self {
        Self {
            guid: port.node().guid(),
            port: port.number(),
            is_up: port.peer().is_some() || port.is_unexplored(),
            speed: port.speed().or_else(|| port.link()?.speed()),
            width: port.width().or_else(|| port.link()?.width()),
            fec: None,
            errors: None,
            limits: Arc::default(),
            histogram: Vec::new(),
            retransmissions: None,
            link_downs: None,
            last_down: None,
            advice: None,
            module: None,
        }
    }

    /// How many lanes the link uses.
    pub(super) fn lanes(&self) -> Option<usize> {
        self.width?.lanes().map(usize::from)
    }

    /// The bits that passed while this port counted `errors`. At 400 Gb/s, their own count of bits
    /// wraps after 534 days.
    pub(crate) fn bits_received(&self, errors: &BitErrors) -> f64 {
        let link = self.speed.zip(self.width).and_then(|(speed, width)| speed.rate(width));
        let by_time = link.map_or(0.0, |rate| rate.bits_per_second() as f64 * errors.seconds);
        if by_time > u64::MAX as f64 { by_time } else { errors.bits as f64 }
    }

    /// The node GUID and the port number.
    pub fn key(&self) -> PortKey {
        PortKey::new(self.guid, self.port)
    }
}

/// What a [`PhySweep`](super::PhySweep) read, and what it could not read.
///
/// Its serde form has a version, and every later release reads it.
#[derive(Clone, Default)]
#[allow(clippy::vec_box, reason = "a sweep hands its records over without a second copy")]
pub struct PhyReadings {
    nodes: Vec<Box<NodePhy>>,
    ports: Vec<Box<PortPhy>>,
    node_index: HashMap<Guid, usize>,
    /// Where the ports of each node are, with their numbers.
    port_index: HashMap<Guid, Vec<(u8, u32)>>,
    shared: Shared,
    pub(super) failures: Vec<(PortKey, Error)>,
    pub(super) time: Option<SystemTime>,
    pub(super) memories: HashMap<Guid, Box<Memory>>,
}

impl PhyReadings {
    pub(super) fn add_node(&mut self, node: impl Into<Box<NodePhy>>) {
        let node = node.into();
        self.node_index.insert(node.guid, self.nodes.len());
        self.nodes.push(node);
    }

    pub(super) fn add_port(&mut self, port: impl Into<Box<PortPhy>>) {
        let mut port = port.into();
        self.shared.share(&mut port);
        let places = self.port_index.entry(port.guid).or_default();
        match places.binary_search_by_key(&port.port, |&(number, _)| number) {
            Ok(at) => places[at].1 = self.ports.len() as u32,
            Err(at) => places.insert(at, (port.port, self.ports.len() as u32)),
        }
        self.ports.push(port);
    }

    /// The nodes that answered, in the order that they were given.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &NodePhy> + Clone {
        self.nodes.iter().map(Box::as_ref)
    }

    /// The ports that answered, node by node.
    pub fn ports(&self) -> impl ExactSizeIterator<Item = &PortPhy> + Clone {
        self.ports.iter().map(Box::as_ref)
    }

    /// One node, if it answered.
    pub fn node(&self, guid: Guid) -> Option<&NodePhy> {
        self.node_index.get(&guid).map(|&index| &*self.nodes[index])
    }

    /// One port, if it answered.
    pub fn port(&self, port: PortKey) -> Option<&PortPhy> {
        let places = self.port_index.get(&port.node())?;
        let at = places.binary_search_by_key(&port.number(), |&(number, _)| number).ok()?;
        Some(&self.ports[places[at].1 as usize])
    }

    /// What was read of a node of a fabric. Unlike [`node`](Self::node), it never gives one node
    /// the readings of [another with its GUID](Node::owns_guid).
    pub fn of_node(&self, node: Node<'_>) -> Option<&NodePhy> {
        self.node(node.guid()).filter(|_| node.owns_guid())
    }

    /// As [`of_node`](Self::of_node), for a port.
    pub fn of_port(&self, port: Port<'_>) -> Option<&PortPhy> {
        self.port(port.key()).filter(|_| port.node().owns_guid())
    }

    /// Each port that could not be read in full, and the first reason, ordered by key. Port 0
    /// stands for the node. That a device lacks a register is no failure.
    pub fn failures(&self) -> impl ExactSizeIterator<Item = (PortKey, &Error)> {
        self.failures.iter().map(|(port, error)| (*port, error))
    }

    /// When the sweep began.
    pub fn time(&self) -> Option<SystemTime> {
        self.time
    }

    /// The errors of each port [since](BitErrors::since) an earlier sweep.
    pub fn since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (PortKey, BitErrors)> {
        self.ports().filter_map(|port| {
            let before = earlier.port(port.key())?.errors.as_ref()?;
            Some((port.key(), port.errors.as_ref()?.since(before)?))
        })
    }
}

/// As `cable unplugged (23), by the far end`. NVIDIA's sources differ on the names of a few codes.
impl fmt::Display for LinkDown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |reason: DownReason| {
            format!("{} ({})", reason.name().unwrap_or("an unnamed reason"), reason.get())
        };
        f.write_str(&named(self.reason))?;
        match self.blame {
            Blame::LOCAL => f.write_str(", by this end")?,
            Blame::REMOTE => f.write_str(", by the far end")?,
            _ => {}
        }
        if self.is_deliberate == Some(true) {
            f.write_str(", on purpose")?;
        }
        match self.peer_reason.get() {
            0 => Ok(()),
            _ => write!(f, ", where the far end saw {}", named(self.peer_reason)),
        }
    }
}

impl fmt::Debug for PhyReadings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PhyReadings")
            .field("nodes", &self.nodes.len())
            .field("ports", &self.ports.len())
            .field("failures", &self.failures)
            .finish()
    }
}
