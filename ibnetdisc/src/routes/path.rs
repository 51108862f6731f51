//! Hops, and the ways in which a path fails.

use std::fmt;

use ibmad::types::{Guid, Lid};

use crate::PortKey;

/// One link of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hop {
    pub(super) exit: PortKey,
    pub(super) entry: PortKey,
}

impl Hop {
    /// The port by which the packet leaves one node.
    pub fn exit(self) -> PortKey {
        self.exit
    }

    /// The port by which it enters the next.
    pub fn entry(self) -> PortKey {
        self.entry
    }
}

/// Why a path ends before its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RouteErrorKind {
    /// The switch drops packets for the LID.
    NoRoute,
    /// The port to leave by has no active link.
    InactivePort,
    /// The packet is delivered to a port that does not have the LID.
    WrongDestination,
    /// The packet comes back to a switch that it has passed.
    Loop,
    /// A table, or what is behind a port, could not be read. The route itself may be sound.
    Unknown,
}

/// A loop, a dead end, or a place past which a path is not known.
#[derive(Clone, Debug)]
pub struct RouteError {
    pub(super) kind: RouteErrorKind,
    pub(super) lid: Lid,
    pub(super) node: Guid,
    pub(super) port: Option<u8>,
    pub(super) hops: Vec<Hop>,
    pub(super) source: Option<ibmad::Error>,
}

impl RouteError {
    pub(super) fn new(kind: RouteErrorKind, lid: Lid, node: Guid, port: Option<u8>) -> Self {
        Self { kind, lid, node, port, hops: Vec::new(), source: None }
    }

    /// What is wrong.
    pub fn kind(&self) -> RouteErrorKind {
        self.kind
    }

    /// The LID that was not reached.
    pub fn lid(&self) -> Lid {
        self.lid
    }

    /// The node at fault. Of a loop, the switch at which it closes.
    pub fn node(&self) -> Guid {
        self.node
    }

    /// The port that this node sends the packet out of, if that is what is wrong or unknown.
    pub fn port(&self) -> Option<u8> {
        self.port
    }

    /// The path as far as it goes.
    pub fn hops(&self) -> &[Hop] {
        &self.hops
    }
}

impl fmt::Display for RouteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lid, node, .. } = self;
        if lid.is_multicast() {
            write!(f, "LID {lid:#x} ")?
        } else {
            write!(f, "LID {lid} ")?
        }
        f.write_str(match self.kind {
            RouteErrorKind::NoRoute => "has no route at",
            RouteErrorKind::InactivePort => "is routed to an inactive link, at",
            RouteErrorKind::WrongDestination => "is delivered to a port that does not have it, by",
            RouteErrorKind::Loop => "is routed in a loop through",
            RouteErrorKind::Unknown => "cannot be followed past",
        })?;
        write!(f, " {node}")?;
        self.port.iter().try_for_each(|port| write!(f, " port {port}"))
    }
}

impl std::error::Error for RouteError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_ref().map(|source| source as _)
    }
}
