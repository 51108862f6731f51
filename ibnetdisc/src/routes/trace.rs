//! Follows one path through the live fabric.

use std::collections::HashSet;
use std::sync::OnceLock;

use ibmad::op::{Reply, Request, Token};
use ibmad::types::{Guid, Lid, NodeType, PortState};
use ibmad::wire::DrPath;
use ibmad::wire::smp::{LinearForwardingTable, NodeDescription, NodeInfo, PortInfo, SwitchInfo};
use ibmad::{Error, ErrorKind, Operation};

use super::identify::record;
use super::{Entry, Hop, RouteError, RouteErrorKind};
use crate::{Fabric, FabricBuilder, PortKey};

/// Follows the unicast path between two LIDs, by directed route.
///
/// It first follows the tables from the local port to the source, and fails if that cannot be done.
/// Both parts together may have 63 hops.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Trace {
    from: Lid,
    to: Lid,
    /// The port with the LID `from`, once it has been reached.
    source: Option<PortKey>,
    /// To the node being asked.
    route: DrPath,
    /// The port by which the last node was left, until the next has answered.
    exit: Option<PortKey>,
    /// The port by which the next node is entered, if the route to it enters by another.
    entry: Option<u8>,
    /// The last link of the route, and the one before it.
    links: [Option<LinkOut>; 2],
    node: NodeInfo,
    description: Option<NodeDescription>,
    /// Of the node's end port.
    port: PortInfo,
    /// What is being asked, or how it ended.
    stage: Stage,
    is_asked: bool,
    passed: HashSet<Guid>,
    hops: Vec<Hop>,
    stations: Vec<Station>,
}

/// What a node on the path said of itself, and of the end port that it was asked through.
#[derive(Clone, Debug)]
struct Station {
    node: NodeInfo,
    description: Option<NodeDescription>,
    port: PortInfo,
}

/// A node, by its GUID and by the LID of the port that it was reached at. The LID tells apart two
/// nodes that share a GUID.
type Identity = (Guid, Lid);
/// A link, by the node and the port that it is left by.
type LinkOut = (Identity, u8);

/// What a request asks, whichever route it takes. No link stands for the local node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Question {
    NodeBehind(Option<LinkOut>),
    EndPortBehind(Option<LinkOut>),
    Description(Identity),
    Top(Identity),
    Block(Identity, u16),
    Exit(LinkOut),
}

#[derive(Debug)]
enum Stage {
    Node,
    EndPort,
    Description,
    Top,
    Block,
    Exit(u8),
    Arrived,
    Failed(RouteError),
    /// Not even the local node answered.
    Lost(Error),
}

/// What a [`Trace`] found.
#[derive(Clone, Debug)]
pub struct Traced {
    stations: Vec<Station>,
    /// It has room for every port of each switch, so it is built only when it is asked for.
    fabric: OnceLock<Box<Fabric>>,
    source: PortKey,
    path: Result<Vec<Hop>, RouteError>,
}

impl Traced {
    /// The nodes on the path, with their descriptions, LIDs and port GUIDs. It has no links.
    pub fn fabric(&self) -> &Fabric {
        self.fabric.get_or_init(|| {
            let mut builder = FabricBuilder::new();
            for Station { node, description, port } in &self.stations {
                record(&mut builder, node, description.as_ref(), port);
            }
            Box::new(builder.build())
        })
    }

    /// The port where the path starts: on a switch, port 0.
    pub fn source(&self) -> PortKey {
        self.source
    }

    /// The path, or the loop or dead end that it runs into.
    pub fn path(&self) -> Result<&[Hop], &RouteError> {
        self.path.as_deref()
    }
}

impl Trace {
    /// The path from the port with the LID `from` to the LID `to`.
    pub fn new(from: Lid, to: Lid) -> Self {
        Self {
            from,
            to,
            source: None,
            route: DrPath::LOCAL,
            exit: None,
            entry: None,
            links: [None; 2],
            node: NodeInfo::default(),
            description: None,
            port: PortInfo::default(),
            stage: Stage::Node,
            is_asked: false,
            passed: HashSet::new(),
            hops: Vec::new(),
            stations: Vec::new(),
        }
    }

    /// What it asks next, unless it has ended.
    pub(super) fn question(&self) -> Option<Question> {
        let node = self.identity();
        Some(match self.stage {
            Stage::Node => Question::NodeBehind(self.links[0]),
            Stage::EndPort => Question::EndPortBehind(self.links[0]),
            Stage::Description => Question::Description(node),
            Stage::Top => Question::Top(node),
            Stage::Block => Question::Block(node, LinearForwardingTable::block_of(self.goal())),
            Stage::Exit(port) => Question::Exit((node, port)),
            Stage::Arrived | Stage::Failed(_) | Stage::Lost(_) => return None,
        })
    }

    pub(super) fn route(&self) -> DrPath {
        self.route
    }

    fn identity(&self) -> Identity {
        (self.node.node_guid(), self.port.lid())
    }

    fn goal(&self) -> Lid {
        if self.source.is_some() { self.to } else { self.from }
    }

    fn is_switch(&self) -> bool {
        self.node.node_type() == NodeType::SWITCH
    }

    fn is_at_goal(&self) -> bool {
        self.port.lid().range(self.port.lmc()).any(|lid| lid == self.goal())
    }

    fn key(&self, port: u8) -> PortKey {
        PortKey::new(self.node.node_guid(), port)
    }

    fn fault(&self, kind: RouteErrorKind, port: Option<u8>) -> Stage {
        Stage::Failed(RouteError::new(kind, self.goal(), self.node.node_guid(), port))
    }

    fn fault_at(&self, kind: RouteErrorKind, exit: PortKey) -> RouteError {
        RouteError::new(kind, self.goal(), exit.node(), Some(exit.number()))
    }

    fn take(&mut self, reply: Result<Reply<'_>, Error>) -> Result<Stage, Error> {
        Ok(match self.stage {
            Stage::Node => {
                self.node = *reply?.attribute()?;
                Stage::EndPort
            }
            Stage::EndPort => {
                self.port = *reply?.attribute()?;
                Stage::Description
            }
            Stage::Description => {
                self.description = reply.and_then(|reply| reply.attribute().copied()).ok();
                self.enter()
            }
            Stage::Top => {
                let top = reply?.attribute::<SwitchInfo>()?.linear_fdb_top();
                if self.goal() <= top {
                    Stage::Block
                } else {
                    self.fault(RouteErrorKind::NoRoute, None)
                }
            }
            Stage::Block => {
                let block: &LinearForwardingTable = reply?.attribute()?;
                let port = block.port(self.goal());
                match port.and_then(|raw| Entry::new(raw, self.node.num_ports()).port()) {
                    Some(0) if self.is_at_goal() => self.arrive(),
                    Some(0) => self.fault(RouteErrorKind::WrongDestination, Some(0)),
                    Some(port) => Stage::Exit(port),
                    None => self.fault(RouteErrorKind::NoRoute, None),
                }
            }
            Stage::Exit(port) => self.leave(port, reply?.attribute()?),
            _ => return Err(Error::new(ErrorKind::InvalidReply, "a reply that was not asked for")),
        })
    }

    /// Goes on from a node that has just been identified.
    fn enter(&mut self) -> Stage {
        self.stations.push(Station {
            node: self.node,
            description: self.description,
            port: self.port,
        });
        let number = self.entry.take().unwrap_or(self.node.local_port_num());
        let came_from = self.exit.take();
        if let Some(exit) = came_from {
            if !self.is_switch() && !self.is_at_goal() {
                return Stage::Failed(self.fault_at(RouteErrorKind::WrongDestination, exit));
            }
            self.hops.push(Hop { exit, entry: self.key(number) });
        }
        match (self.is_switch(), self.is_at_goal()) {
            (true, _) if self.passed.insert(self.node.node_guid()) => Stage::Top,
            (true, _) => self.fault(RouteErrorKind::Loop, None),
            (false, true) => self.arrive(),
            (false, false) => self.leave(number, &self.port.clone()),
        }
    }

    /// Ends the trace at its destination, or starts the path proper at its source.
    fn arrive(&mut self) -> Stage {
        if self.source.is_some() {
            return Stage::Arrived;
        }
        self.source = Some(self.key(if self.is_switch() { 0 } else { self.node.local_port_num() }));
        self.stations.clear();
        self.passed.clear();
        self.hops.clear();
        self.enter()
    }

    fn leave(&mut self, port: u8, info: &PortInfo) -> Stage {
        // On the way to the source, any link that carries SMPs will do.
        let state = info.port_state();
        if state == PortState::DOWN || (self.source.is_some() && state != PortState::ACTIVE) {
            return self.fault(RouteErrorKind::InactivePort, Some(port));
        }
        self.exit = Some(self.key(port));
        // A remote adapter passes no route on, but its neighbour is the node before it.
        let next = match self.route.parent().filter(|_| !self.is_switch()) {
            Some(back) => {
                self.entry = self.route.ports().last().copied();
                self.links = [self.links[1], None];
                Some(back)
            }
            None => {
                self.links = [Some((self.identity(), port)), self.links[0]];
                self.route.then(port)
            }
        };
        match next {
            Some(route) => {
                self.route = route;
                Stage::Node
            }
            None => self.give_up(Error::new(
                ErrorKind::InvalidRequest,
                "a directed route has at most 63 hops",
            )),
        }
    }

    fn give_up(&self, cause: Error) -> Stage {
        let error = match (self.exit, &self.stage) {
            (Some(exit), _) => self.fault_at(RouteErrorKind::Unknown, exit),
            (None, Stage::Node | Stage::EndPort) => return Stage::Lost(cause),
            (None, _) => {
                RouteError::new(RouteErrorKind::Unknown, self.goal(), self.node.node_guid(), None)
            }
        };
        Stage::Failed(RouteError { source: Some(cause), ..error })
    }
}

impl Operation for Trace {
    type Output = Traced;
    type Error = Error;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        let route = self.route;
        let request = match self.stage {
            _ if self.is_asked => return None,
            Stage::Node => Request::get::<NodeInfo>(route, 0),
            Stage::Description => Request::get::<NodeDescription>(route, 0),
            Stage::EndPort => Request::get::<PortInfo>(route, 0),
            Stage::Top => Request::get::<SwitchInfo>(route, 0),
            Stage::Block => {
                let block = LinearForwardingTable::block_of(self.goal());
                Request::get::<LinearForwardingTable>(route, block.into())
            }
            Stage::Exit(port) => Request::get::<PortInfo>(route, port.into()),
            Stage::Arrived | Stage::Failed(_) | Stage::Lost(_) => return None,
        };
        self.is_asked = true;
        Some((Token(0), request))
    }

    fn handle_reply(&mut self, _: Token, reply: Result<Reply<'_>, Error>) {
        self.is_asked = false;
        self.stage = self.take(reply).unwrap_or_else(|error| self.give_up(error));
    }

    fn finish(self) -> Result<Traced, Error> {
        let Self { from, source, stage, hops, stations, .. } = self;
        let (source, path) = match (source, stage) {
            (Some(source), Stage::Arrived) => (source, Ok(hops)),
            (Some(source), Stage::Failed(error)) => (source, Err(RouteError { hops, ..error })),
            (None, Stage::Failed(error)) => {
                let message = format!("no way from the local port to the source, LID {from}");
                return Err(Error::new(ErrorKind::NotFound, message).with_source(error));
            }
            (_, Stage::Lost(error)) => return Err(error),
            _ => return Err(Error::new(ErrorKind::Closed, "the trace has not run to its end")),
        };
        Ok(Traced { stations, fabric: OnceLock::new(), source, path })
    }
}
