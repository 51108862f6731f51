use std::fmt;

use ibmad::types::{Guid, Lid};
use ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::wire::{Attribute, DrPath, Layout, Status};

use super::PortKey;

/// A gap or a contradiction in a [`Fabric`](super::Fabric), and where it is.
///
/// A neighbour that does not answer has no name, so its problem is at the port that it hangs on.
///
/// ```
/// use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
///
/// let sim = Simulator::demo();
/// sim.perform("silence gpu-2 mlx5_0")?;
/// let fabric = Client::new(sim.attach_origin()?).run(Discovery::new())?;
///
/// let key = fabric.problems().find_map(|problem| problem.port()).ok_or("all nodes answered")?;
/// let port = fabric.port(key).unwrap();
/// assert!(port.node().is_switch() && port.is_unexplored());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    kind: ProblemKind,
    node: Option<Guid>,
    number: Option<u8>,
    route: Option<DrPath>,
    attribute: Option<u16>,
    other: Option<PortKey>,
}

/// What kind of [`Problem`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A request got no reply.
    NoAnswer,
    /// A request was refused with this status.
    BadStatus(Status),
    /// A reply made no sense, or contradicted an earlier one.
    InvalidReply,
    /// The port is up, but what lies behind it is past the hop limit.
    HopLimit,
    /// The port leads to a second node with this GUID.
    DuplicateNodeGuid(Guid),
    /// The port has this GUID, and so has [another](Problem::other).
    DuplicatePortGuid(Guid),
    /// The port answers to this LID, and so does [another](Problem::other).
    DuplicateLid(Lid),
    /// A file links to the node but has no record of it, so it may have more ports and links.
    UndefinedPeer,
    /// The fabric is full, so what lies behind the port was left out.
    SizeLimit,
    /// The SA does not list the port, or what lies behind it. That may be in a partition that the
    /// local port is not in, or may not answer the subnet manager.
    Unlisted,
    /// The client has a key for each port, but none for this one, so it was not asked.
    NoKey,
}

impl Problem {
    /// A problem with no place yet.
    pub fn new(kind: ProblemKind) -> Self {
        Self { kind, node: None, number: None, route: None, attribute: None, other: None }
    }

    /// Places the problem at a node.
    pub fn at_node(self, guid: Guid) -> Self {
        Self { node: Some(guid), number: None, ..self }
    }

    /// Places the problem at a port. If that has no peer, it counts as unexplored.
    pub fn at_port(self, port: PortKey) -> Self {
        Self { node: Some(port.node()), number: Some(port.number()), ..self }
    }

    /// Adds the route that was tried.
    pub fn with_route(self, route: DrPath) -> Self {
        Self { route: Some(route), ..self }
    }

    /// Adds the id of the attribute that was asked for, such as `NodeInfo::ID`.
    pub fn with_attribute(self, id: u16) -> Self {
        Self { attribute: Some(id), ..self }
    }

    pub(crate) fn with_other(self, port: PortKey) -> Self {
        Self { other: Some(port), ..self }
    }

    pub(crate) fn replace_node(&mut self, old: Guid, new: Guid) {
        let replaced = |guid| if guid == old { new } else { guid };
        self.node = self.node.map(replaced);
        self.other = self.other.map(|port| PortKey::new(replaced(port.node()), port.number()));
    }

    /// What went wrong.
    pub fn kind(&self) -> ProblemKind {
        self.kind
    }

    /// The node concerned, or the one whose [port](Self::port) is.
    pub fn node(&self) -> Option<Guid> {
        self.node
    }

    /// The port concerned. For NodeInfo, that is the near port of the link that was followed.
    pub fn port(&self) -> Option<PortKey> {
        Some(PortKey::new(self.node?, self.number?))
    }

    /// The route that was tried.
    pub fn route(&self) -> Option<DrPath> {
        self.route
    }

    /// The id of the subnet management attribute that was asked for.
    pub fn attribute(&self) -> Option<u16> {
        self.attribute
    }

    /// The first user of a duplicate port GUID or LID.
    pub fn other(&self) -> Option<PortKey> {
        self.other
    }

    /// Orders problems by place, so that the order of replies does not show.
    pub(super) fn sort_key(&self) -> impl Ord + use<> {
        (self.node, self.number, self.attribute, self.other, self.route, self.to_string())
    }
}

/// What was asked for, in words.
struct Request(Option<u16>);

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            None => "a request",
            Some(NodeInfo::ID) => NodeInfo::NAME,
            Some(NodeDescription::ID) => NodeDescription::NAME,
            Some(SwitchInfo::ID) => SwitchInfo::NAME,
            Some(PortInfo::ID) => PortInfo::NAME,
            Some(MlnxExtPortInfo::ID) => MlnxExtPortInfo::NAME,
            Some(id) => return write!(f, "attribute {id:#06x}"),
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let behind = self.attribute == Some(NodeInfo::ID);
        match (self.port(), self.node) {
            (Some(port), _) if behind => write!(f, "behind {port}: ")?,
            (Some(port), _) => write!(f, "{port}: ")?,
            (None, Some(node)) => write!(f, "{node}: ")?,
            (None, None) => {}
        }
        let request = Request(self.attribute);
        match self.kind {
            ProblemKind::NoAnswer => write!(f, "no answer to {request}"),
            ProblemKind::BadStatus(status) => write!(f, "{request} failed with status {status}"),
            ProblemKind::InvalidReply => write!(f, "invalid reply to {request}"),
            ProblemKind::HopLimit => f.write_str("not followed, because of the hop limit"),
            ProblemKind::DuplicateNodeGuid(guid) => write!(f, "a second node has GUID {guid}"),
            ProblemKind::DuplicatePortGuid(guid) => write!(f, "port GUID {guid} is also used"),
            ProblemKind::DuplicateLid(lid) => write!(f, "LID {lid} is also used"),
            ProblemKind::UndefinedPeer => f.write_str("linked to, but not defined in the file"),
            ProblemKind::SizeLimit => f.write_str("not followed, because the fabric is too large"),
            ProblemKind::Unlisted => f.write_str("the SA does not list it, or what is behind it"),
            ProblemKind::NoKey => {
                write!(f, "not asked for {request}, because its M_Key is not known")
            }
        }?;
        self.other.map_or(Ok(()), |other| write!(f, " by {other}"))?;
        self.route.map_or(Ok(()), |route| write!(f, " (route {route})"))
    }
}
