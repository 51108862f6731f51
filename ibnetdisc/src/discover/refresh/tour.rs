//! A walk over a picture, in memory: the questions that it can reach, and the fabric that it shows.

use foldhash::HashSet;
use ibmad::types::Guid;
use ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::wire::{Attribute, DrPath};

use super::picture::{Picture, Question};
use crate::{Fabric, FabricBuilder, PortKey, Problem};

/// A route, and the port at which its last link starts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub(super) route: DrPath,
    pub(super) exit: Option<PortKey>,
}

/// A switch, or one port of an adapter.
#[derive(Clone, Copy, Debug)]
struct Stop {
    end_port: PortKey,
    way: Way,
    /// The stop from which the first link on the way starts that may be down, and that link's port.
    unproven: Option<(usize, PortKey)>,
}

/// How far a tour got. While the answers only confirm the kept fabric, the next one goes on from
/// there, so that a deep fabric is not walked anew for each hop.
#[derive(Debug)]
pub(super) struct Progress {
    revision: u64,
    stops: Vec<Stop>,
    seen: HashSet<PortKey>,
    waiting: Vec<usize>,
}

pub(super) struct Tour<'a> {
    picture: &'a Picture,
    asks_vendor: bool,
    /// If there are any such, no question is sent through a port that is not among them.
    proven: Option<&'a HashSet<PortKey>>,
    stops: Vec<Stop>,
    seen: HashSet<PortKey>,
    /// The stops at which a question was open.
    waiting: Vec<usize>,
    links: Vec<[PortKey; 2]>,
    listed: HashSet<Question>,
    /// What is open, and can be asked over links that are not in doubt.
    pub(super) questions: Vec<(Question, Way)>,
    /// Whether a link leads beyond the longest route.
    pub(super) is_too_deep: bool,
}

impl<'a> Tour<'a> {
    pub(super) fn of(
        picture: &'a Picture,
        asks_vendor: bool,
        proven: Option<&'a HashSet<PortKey>>,
    ) -> Self {
        let way = Way { route: DrPath::LOCAL, exit: None };
        let origin = picture.kept.origin().map(|port| port.key());
        let start = Progress {
            revision: picture.revision,
            stops: Vec::from_iter(origin.map(|end_port| Stop { end_port, way, unproven: None })),
            seen: origin.into_iter().collect(),
            waiting: Vec::from_iter(origin.map(|_| 0)),
        };
        Self::walk(picture, asks_vendor, proven, start)
    }

    /// As [`of`](Self::of) where no link needs proof, for the questions alone.
    pub(super) fn after(picture: &'a Picture, asks_vendor: bool, last: Option<Progress>) -> Self {
        match last {
            Some(last) if last.revision == picture.revision => {
                Self::walk(picture, asks_vendor, None, last)
            }
            _ => Self::of(picture, asks_vendor, None),
        }
    }

    fn walk(
        picture: &'a Picture,
        asks_vendor: bool,
        proven: Option<&'a HashSet<PortKey>>,
        from: Progress,
    ) -> Self {
        let mut next = from.stops.len();
        let mut tour = Self {
            picture,
            asks_vendor,
            proven,
            stops: from.stops,
            seen: from.seen,
            waiting: Vec::new(),
            links: Vec::new(),
            listed: HashSet::default(),
            questions: Vec::new(),
            is_too_deep: false,
        };
        for index in from.waiting {
            tour.visit(index);
        }
        while next < tour.stops.len() {
            tour.visit(next);
            next += 1;
        }
        tour.waiting.dedup();
        tour
    }

    pub(super) fn into_progress(self) -> Progress {
        let Self { picture, stops, seen, waiting, .. } = self;
        Progress { revision: picture.revision, stops, seen, waiting }
    }

    fn visit(&mut self, index: usize) {
        let stop = self.stops[index];
        let (node, is_switch) = (stop.end_port.node(), stop.end_port.number() == 0);
        // Nothing is sent through a switch that has yet to answer.
        if self.ask(index, Question::Port(stop.end_port), stop.way, stop.unproven) {
            return;
        }
        self.ask(index, Question::Description(node), stop.way, stop.unproven);
        if is_switch {
            self.ask(index, Question::Switch(node), stop.way, stop.unproven);
        }
        for port in self.ports(stop) {
            if self.ask(index, Question::Port(port), stop.way, stop.unproven)
                || self.picture.is_up(port) != Some(true)
            {
                continue;
            }
            if self.needs_vendor_info(port) {
                self.ask(index, Question::Vendor(port), stop.way, stop.unproven);
            }
            if is_switch || index == 0 {
                self.follow(index, port);
            }
        }
    }

    fn follow(&mut self, index: usize, port: PortKey) {
        let stop = self.stops[index];
        let Some(route) = stop.way.route.then(port.number()) else {
            self.is_too_deep = true;
            return;
        };
        let way = Way { route, exit: Some(port) };
        let is_unproven = self.proven.is_some_and(|proven| !proven.contains(&port));
        let unproven = stop.unproven.or(is_unproven.then_some((index, port)));
        if self.ask(index, Question::Behind(port), way, unproven) {
            return;
        }
        let far = self.picture.peer(port).filter(|&far| self.picture.is_up(far) != Some(false));
        let Some(far) = far else { return };
        self.links.push([port, far]);
        let end_port = self.picture.end_port(far);
        if self.seen.insert(end_port) {
            // To prove the cable of an adapter would cost as much as to ask the adapter.
            let unproven = if end_port.number() == 0 { unproven } else { stop.unproven };
            self.stops.push(Stop { end_port, way, unproven });
        }
    }

    /// If the question is open, lists it, or else what must be known before it. Gives whether it is.
    fn ask(
        &mut self,
        index: usize,
        question: Question,
        way: Way,
        unproven: Option<(usize, PortKey)>,
    ) -> bool {
        let is_open = self.picture.is_open(question);
        if is_open {
            self.waiting.push(index);
            let before = unproven.map(|(stop, port)| (Question::Port(port), self.stops[stop].way));
            let (question, way) = before.unwrap_or((question, way));
            if self.listed.insert(question) {
                self.questions.push((question, way));
            }
        }
        is_open
    }

    fn ports(&self, stop: Stop) -> impl Iterator<Item = PortKey> + use<> {
        let node = stop.end_port.node();
        let numbers = match stop.end_port.number() {
            0 => 1..=self.picture.node_info(node).map_or(0, NodeInfo::num_ports),
            own => own..=own,
        };
        numbers.map(move |number| PortKey::new(node, number))
    }

    fn needs_vendor_info(&self, port: PortKey) -> bool {
        self.asks_vendor
            && self.picture.is_up(port) == Some(true)
            && self.picture.may_be_fdr10(port)
    }

    /// The fabric that a discovery would give, or `None` if the picture contradicts itself.
    pub(super) fn fabric(&self) -> Option<Fabric> {
        let mut builder = FabricBuilder::new();
        for &stop in &self.stops {
            self.add_stop(&mut builder, stop)?;
        }
        for &[near, far] in &self.links {
            let end = |port: PortKey| Some((builder.find(port.node())?, port.number()));
            let (near, far) = (end(near)?, end(far)?);
            builder.link(near, far).ok()?;
        }
        for &stop in &self.stops {
            let node = builder.find(stop.end_port.node())?;
            for port in self.ports(stop).filter(|&port| self.picture.is_up(port) == Some(true)) {
                if let Some(kind) = self.picture.failure(Question::Behind(port))
                    && builder.port(node, port.number())?.peer().is_none()
                {
                    let problem = Problem::new(kind).at_port(port).with_attribute(NodeInfo::ID);
                    builder.add_problem(problem.with_route(stop.way.route.then(port.number())?));
                }
            }
        }
        let origin = self.stops.first()?.end_port;
        builder.set_origin(builder.find(origin.node())?, origin.number()).ok()?;
        Some(builder.build())
    }

    fn add_stop(&self, builder: &mut FabricBuilder, stop: Stop) -> Option<()> {
        let (picture, guid) = (self.picture, stop.end_port.node());
        let node = match builder.find(guid) {
            Some(node) => node,
            None => {
                // The kept NodeInfo may have come through a port that has lost its link since.
                let mut info = *picture.node_info(guid)?;
                if let (number @ 1.., Some(port_guid)) =
                    (stop.end_port.number(), picture.port_guid(stop.end_port))
                {
                    info.set_local_port_num(number);
                    info.set_port_guid(port_guid);
                }
                let node = builder.add_node_info(&info).ok()?;
                if let Some(description) = picture.description(guid) {
                    builder.node_mut(node).description(description);
                }
                if let Some(info) = picture.switch_info(guid) {
                    builder.node_mut(node).switch_info(info);
                }
                self.add_problem(builder, Question::Description(guid), guid, stop);
                self.add_problem(builder, Question::Switch(guid), guid, stop);
                node
            }
        };
        if let Some(port_guid) = picture.port_guid(stop.end_port) {
            builder.port_mut(node, stop.end_port.number()).ok()?.guid(port_guid);
        }
        let zero = Some(stop.end_port).filter(|port| port.number() == 0);
        for port in zero.into_iter().chain(self.ports(stop)) {
            if let Some(info) = picture.port_info(port) {
                builder.port_mut(node, port.number()).ok()?.port_info(info);
            }
            self.add_problem(builder, Question::Port(port), guid, stop);
            if self.needs_vendor_info(port) {
                if let Some(info) = picture.vendor_info(port) {
                    builder.port_mut(node, port.number()).ok()?.mlnx_ext_port_info(info);
                }
                self.add_problem(builder, Question::Vendor(port), guid, stop);
            }
        }
        Some(())
    }

    fn add_problem(&self, builder: &mut FabricBuilder, asked: Question, node: Guid, stop: Stop) {
        let Some(kind) = self.picture.failure(asked) else { return };
        let problem = Problem::new(kind).at_node(node).with_route(stop.way.route);
        builder.add_problem(match asked {
            Question::Port(port) => problem.at_port(port).with_attribute(PortInfo::ID),
            Question::Vendor(port) => problem.at_port(port).with_attribute(MlnxExtPortInfo::ID),
            Question::Behind(port) => problem.at_port(port).with_attribute(NodeInfo::ID),
            Question::Description(_) => problem.with_attribute(NodeDescription::ID),
            Question::Switch(_) => problem.with_attribute(SwitchInfo::ID),
        });
    }
}
