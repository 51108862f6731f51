//! One pass over the fabric by directed route: what to ask, and what each answer leads to.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use ibmad::op::{Progress, Reply, Request, Token};
use ibmad::types::{Guid, LinkSpeed, NodeType, PhysState};
use ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::wire::{Attribute, DrPath};
use ibmad::{Error, ErrorKind};
use slab::Slab;

use super::task::{Agenda, Arrival, End, Task};
use crate::fabric::NodeId;
use crate::{Fabric, FabricBuilder, Port, PortKey, Problem, ProblemKind};

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub(super) start: DrPath,
    pub(super) max_hops: u8,
    pub(super) vendor_port_info: bool,
    pub(super) both_ends: bool,
}

/// How a node was reached.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub(super) route: DrPath,
    /// Links from the start node.
    pub(super) distance: u8,
    /// The port that `route` arrives at.
    entry: u8,
    /// The lowest and highest ports whose links were matched to this switch by its GUID alone.
    pub(super) unchecked: Option<(u8, u8)>,
}

#[derive(Debug)]
pub(super) struct Walk {
    settings: Settings,
    only: Option<Arc<HashSet<PortKey>>>,
    pub(super) builder: FabricBuilder,
    /// In the order of the builder's nodes.
    pub(super) visits: Vec<(NodeId, Visit)>,
    pub(super) agenda: Agenda,
    asked: Slab<Task>,
    /// Ports that are up, but too far away to follow.
    beyond_limit: Vec<End>,
    /// Ports that could not be followed. They are problems unless the far end finds the link.
    dead_ends: Vec<(End, ProblemKind)>,
    /// GUIDs that several switches may have, so that a GUID identifies nothing.
    pub(super) suspects: HashSet<Guid>,
    /// GUIDs that became suspect in this pass, whose picture of them may be wrong.
    pub(super) new_suspects: HashSet<Guid>,
    /// Nodes other than the first with each GUID.
    pub(super) twins: HashMap<Guid, Vec<NodeId>>,
    pub(super) unidentified: Vec<Arrival>,
    /// End ports of which enough may have become known to read counters.
    pub(super) addressed: VecDeque<End>,
    failure: Option<Error>,
}

impl Walk {
    pub(super) fn new(settings: Settings, suspects: HashSet<Guid>) -> Self {
        let mut agenda = Agenda::default();
        agenda.push(0, 0, Task::Start);
        Self {
            settings,
            only: None,
            builder: FabricBuilder::new(),
            visits: Vec::new(),
            agenda,
            asked: Slab::new(),
            beyond_limit: Vec::new(),
            dead_ends: Vec::new(),
            suspects,
            new_suspects: HashSet::new(),
            twins: HashMap::new(),
            unidentified: Vec::new(),
            addressed: VecDeque::new(),
            failure: None,
        }
    }

    pub(super) fn only(self, only: Option<Arc<HashSet<PortKey>>>) -> Self {
        Self { only, ..self }
    }

    /// Another pass, if this one may have taken two switches for one.
    pub(super) fn again(&self) -> Option<Self> {
        let suspects: HashSet<_> = self.suspects.union(&self.new_suspects).copied().collect();
        (suspects.len() > self.suspects.len()).then(|| Self::new(self.settings, suspects))
    }

    pub(super) fn is_waiting(&self) -> bool {
        !self.asked.is_empty()
    }

    pub(super) fn progress(&self) -> Progress {
        self.agenda.progress()
    }

    pub(super) fn poll_request(&mut self) -> Option<(Token, Request)> {
        loop {
            if self.agenda.is_empty() && !self.is_waiting() {
                self.take_stock();
            }
            let task = self.agenda.pop()?;
            if let Some(request) = self.request(&task) {
                return Some((Token(self.asked.insert(task) as u64), request));
            }
        }
    }

    pub(super) fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        let Some(task) = self.asked.try_remove(token.0 as usize) else { return };
        match task {
            Task::Start => self.failure = read(reply).and_then(|info| self.begin(info)).err(),
            Task::StepBack(near) => match read(reply) {
                Ok(info) => self.step_back(near, info),
                Err(error) => self.dead_end(near, cause(&error)),
            },
            Task::Probe(near) => match read(reply) {
                Ok(info) => self.arrive(Arrival { near, info: *info, ruled_out: 0 }),
                Err(error) => self.dead_end(near, cause(&error)),
            },
            Task::SpotCheck(end) => self.spot_checked(end, read(reply).ok()),
            Task::Identify(candidate, arrival) => match read(reply) {
                Ok(behind) => self.identified(candidate, *arrival, behind),
                Err(error) => self.dead_end(arrival.near, cause(&error)),
            },
            Task::Description(node) => {
                if let Some(description) = self.expect::<NodeDescription>(node, None, reply) {
                    self.builder.node_mut(node).description(description.text());
                }
            }
            Task::SwitchInfo(node) => {
                if let Some(info) = self.expect(node, None, reply) {
                    self.builder.node_mut(node).switch_info(info);
                    self.addressed.push_back((node, 0));
                }
            }
            Task::PortInfo((node, number)) => {
                if let Some(info) = self.expect(node, Some(number), reply) {
                    self.learn_port((node, number), info);
                }
                // Port 0 has the capabilities that the other ports' answers depend on.
                if number == 0 {
                    let count = self.builder.node(node).port_count();
                    let (guid, only) = (self.builder.node(node).guid(), self.only.clone());
                    let is_wanted = |&n: &u8| {
                        only.as_ref().is_none_or(|it| it.contains(&PortKey::new(guid, n)))
                    };
                    for number in (1..=count).filter(is_wanted) {
                        self.schedule(node, Task::PortInfo((node, number)));
                    }
                }
            }
            // A device that lacks the attribute has no FDR10.
            Task::VendorPortInfo(_) if reply.as_ref().is_err_and(|e| e.status().is_some()) => {}
            Task::VendorPortInfo((node, number)) => {
                if let Some(info) = self.expect(node, Some(number), reply)
                    && let Ok(port) = self.builder.port_mut(node, number)
                {
                    port.mlnx_ext_port_info(info);
                }
            }
        }
    }

    pub(super) fn finish(mut self) -> Result<Fabric, Error> {
        self.failure.take().map_or(Ok(()), Err)?;
        let limited = self.beyond_limit.iter().map(|&end| (end, ProblemKind::HopLimit));
        for (end, kind) in limited.chain(self.dead_ends.iter().copied()) {
            if self.peer(end).is_none() {
                self.builder.add_problem(self.problem_behind(end, kind));
            }
        }
        Ok(self.builder.build())
    }

    fn request(&mut self, task: &Task) -> Option<Request> {
        Some(match *task {
            Task::Start => Request::get::<NodeInfo>(self.settings.start, 0),
            Task::StepBack(_) => Request::get::<NodeInfo>(self.settings.start.parent()?, 0),
            Task::Probe(end) if self.peer(end).is_some() => return None,
            Task::Probe(end) if !self.may_leave(end.0) => {
                self.beyond_limit.push(end);
                return None;
            }
            Task::Probe(end) | Task::SpotCheck(end) => {
                Request::get::<NodeInfo>(self.route_through(end)?, 0)
            }
            Task::Identify(candidate, ref arrival) => {
                let back = self.route_through((candidate, arrival.info.local_port_num()))?;
                Request::get::<NodeInfo>(back, 0)
            }
            Task::Description(node) => Request::get::<NodeDescription>(self.visit(node).route, 0),
            Task::SwitchInfo(node) => Request::get::<SwitchInfo>(self.visit(node).route, 0),
            Task::PortInfo(end) if self.may_skip(end) => return None,
            Task::PortInfo(end) => Request::get::<PortInfo>(self.route_to(end)?, end.1.into()),
            Task::VendorPortInfo(end) => {
                Request::get::<MlnxExtPortInfo>(self.route_to(end)?, end.1.into())
            }
        })
    }

    fn begin(&mut self, info: &NodeInfo) -> Result<(), Error> {
        let start = self.settings.start;
        let invalid = || {
            let cause = format!("the NodeInfo at route {start} makes no sense");
            Error::new(ErrorKind::InvalidReply, cause)
        };
        let is_own_port = info.node_type() == NodeType::SWITCH && info.local_port_num() == 0;
        if !is_own_port && !is_sane(info) {
            return Err(invalid());
        }
        let node = self.add(info, start, 0).ok_or_else(invalid)?;
        self.builder.set_origin_route(start);
        self.builder.set_origin(node, info.local_port_num()).map_err(|_| invalid())
    }

    /// An adapter does not forward, so the walk goes on from the node that the route came through.
    fn step_back(&mut self, near: End, info: &NodeInfo) {
        let start = self.settings.start;
        let far = start.parent().zip(start.ports().last()).filter(|_| is_node(info));
        let far = far.and_then(|(route, &exit)| Some((self.add(info, route, 1)?, exit)));
        if far.is_none_or(|far| self.builder.link(near, far).is_err()) {
            self.dead_end(near, ProblemKind::InvalidReply);
        }
    }

    /// Adds a node and schedules its attributes, unless the fabric is full.
    pub(super) fn add(&mut self, info: &NodeInfo, route: DrPath, distance: u8) -> Option<NodeId> {
        let is_twin = self.builder.find(info.node_guid()).is_some();
        let node = self.builder.add_node_info(info).ok()?;
        if is_twin {
            self.twins.entry(info.node_guid()).or_default().push(node);
        }
        let entry = info.local_port_num();
        self.visits.push((node, Visit { route, distance, entry, unchecked: None }));
        let is_switch = info.node_type() == NodeType::SWITCH;
        self.schedule(node, Task::PortInfo((node, if is_switch { 0 } else { entry })));
        self.schedule(node, Task::Description(node));
        if is_switch {
            self.schedule(node, Task::SwitchInfo(node));
        }
        Some(node)
    }

    fn learn_port(&mut self, end: End, info: &PortInfo) {
        let Ok(port) = self.builder.port_mut(end.0, end.1) else { return };
        port.port_info(info);
        let is_up = info.port_physical_state() == PhysState::LINK_UP;
        if end.1 == 0 || (is_up && !self.builder.node(end.0).is_switch()) {
            self.addressed.push_back(end);
        }
        let Some(port) = self.port(end).filter(|port| port.number() != 0) else { return };
        let (node, is_linked) = (port.node(), port.peer().is_some());
        if !is_up {
            if is_linked && node.is_switch() {
                self.new_suspects.insert(node.guid());
            }
            return;
        }
        let may_be_fdr10 = port.may_be_fdr10();
        let forwards = node.is_switch() || self.settings.start == DrPath::LOCAL;
        if may_be_fdr10 && self.settings.vendor_port_info {
            self.schedule(end.0, Task::VendorPortInfo(end));
        }
        match (is_linked, forwards, self.settings.max_hops) {
            (true, ..) => {}
            (false, true, _) => self.schedule(end.0, Task::Probe(end)),
            (false, false, 0) => self.beyond_limit.push(end),
            (false, false, _) => self.schedule(end.0, Task::StepBack(end)),
        }
    }

    /// Finds the work that had to wait until every answer was in.
    fn take_stock(&mut self) {
        let settled = self.visits.len();
        for arrival in std::mem::take(&mut self.unidentified) {
            self.identify(arrival, settled);
        }
        if self.agenda.is_empty() && !self.beyond_limit.is_empty() {
            self.shorten_routes();
            let ends = self.beyond_limit.iter();
            let (near, far): (Vec<End>, _) = ends.partition(|end| self.may_leave(end.0));
            self.beyond_limit = far;
            near.into_iter().for_each(|end| self.schedule(end.0, Task::Probe(end)));
        }
        if self.agenda.is_empty() {
            self.schedule_spot_checks();
        }
    }

    /// A switch is first reached by the route that answers first, which need not be the shortest.
    fn shorten_routes(&mut self) {
        let mut shortened: VecDeque<NodeId> = self.visits.iter().map(|&(node, _)| node).collect();
        while let Some(node) = shortened.pop_front() {
            let (from, near) = (self.visit(node), self.builder.node(node));
            for port in near.ports().filter(|_| near.is_switch()) {
                let Some(peer) = port.peer().filter(|peer| peer.node().is_switch()) else {
                    continue;
                };
                let far = &mut self.visits[peer.node().id().index()].1;
                if let Some(route) = from.route.then(port.number())
                    && from.distance + 1 < far.distance
                {
                    (far.route, far.distance) = (route, from.distance + 1);
                    shortened.push_back(peer.node().id());
                }
            }
        }
    }

    fn may_leave(&self, node: NodeId) -> bool {
        let visit = self.visit(node);
        visit.distance < self.settings.max_hops && visit.route.hops() < DrPath::MAX_HOPS
    }

    /// The ends of a link agree on its speed, except that one may know FDR10 only as QDR.
    fn may_skip(&self, end: End) -> bool {
        let peer_has_told = |port: Port<'_>| {
            let speed = port.peer().and_then(|peer| peer.speeds()?.active());
            speed.is_some_and(|speed| speed != LinkSpeed::QDR && speed != LinkSpeed::FDR10)
        };
        !self.settings.both_ends
            && self.port(end).is_some_and(|port| port.node().is_switch() && peer_has_told(port))
    }

    /// The attribute in a reply, or else a problem.
    fn expect<'r, A: Attribute>(
        &mut self,
        node: NodeId,
        number: Option<u8>,
        reply: Result<Reply<'r>, Error>,
    ) -> Option<&'r A> {
        let error = match read(reply) {
            Ok(attribute) => return Some(attribute),
            Err(error) => error,
        };
        let guid = self.builder.node(node).guid();
        let route = number.and_then(|number| self.route_to((node, number)));
        let problem = Problem::new(cause(&error)).with_attribute(A::ID).at_node(guid);
        let problem = problem.with_route(route.unwrap_or(self.visit(node).route));
        let port = number.map(|number| PortKey::new(guid, number));
        self.builder.add_problem(port.into_iter().fold(problem, Problem::at_port));
        None
    }

    pub(super) fn problem_behind(&self, end: End, kind: ProblemKind) -> Problem {
        let near = PortKey::new(self.builder.node(end.0).guid(), end.1);
        let problem = Problem::new(kind).at_port(near).with_attribute(NodeInfo::ID);
        self.route_through(end).into_iter().fold(problem, Problem::with_route)
    }

    pub(super) fn dead_end(&mut self, near: End, kind: ProblemKind) {
        self.dead_ends.push((near, kind));
    }

    pub(super) fn schedule(&mut self, node: NodeId, task: Task) {
        let turn = if let Task::PortInfo(end) = task { self.turn(end) } else { 0 };
        self.agenda.push(self.visit(node).distance, turn, task);
    }

    /// In a regular fabric, the same port of neighbouring switches leads to the same node, whose
    /// agent serves one probe at a time. So each switch begins at another port.
    fn turn(&self, (node, number): End) -> u8 {
        match usize::from(self.builder.node(node).port_count()) {
            count if number > 0 => ((usize::from(number) + node.index()) % count) as u8 + 1,
            _ => 0,
        }
    }

    pub(super) fn visit(&self, node: NodeId) -> Visit {
        self.visits[node.index()].1
    }

    pub(super) fn port(&self, (node, number): End) -> Option<Port<'_>> {
        self.builder.port(node, number)
    }

    pub(super) fn peer(&self, end: End) -> Option<Port<'_>> {
        self.port(end)?.peer()
    }

    pub(super) fn route_through(&self, (node, number): End) -> Option<DrPath> {
        self.visit(node).route.then(number)
    }

    /// Each port of an adapter is asked over its own cable.
    fn route_to(&self, end: End) -> Option<DrPath> {
        let visit = self.visit(end.0);
        if end.1 == visit.entry || self.builder.node(end.0).is_switch() {
            return Some(visit.route);
        }
        self.peer(end).and_then(|peer| self.route_through((peer.node().id(), peer.number())))
    }
}

fn read<'r, A: Attribute>(reply: Result<Reply<'r>, Error>) -> Result<&'r A, Error> {
    reply?.attribute()
}

pub(crate) fn cause(error: &Error) -> ProblemKind {
    match (error.status(), error.kind()) {
        (Some(status), _) => ProblemKind::BadStatus(status),
        (None, ErrorKind::InvalidReply) => ProblemKind::InvalidReply,
        (None, ErrorKind::NoKey) => ProblemKind::NoKey,
        (None, _) => ProblemKind::NoAnswer,
    }
}

fn is_node(info: &NodeInfo) -> bool {
    matches!(info.node_type(), NodeType::CA | NodeType::SWITCH | NodeType::ROUTER)
}

/// Whether a node could have sent this over a cable.
pub(crate) fn is_sane(info: &NodeInfo) -> bool {
    is_node(info) && (1..=info.num_ports()).contains(&info.local_port_num())
}
