//! The first stage of a survey: the fabric, its managers and its counters.
//!
//! Discovery and the query for paths start at once, and feed the sweep. The sweep sends nothing
//! before the paths are known, and each agent is given to it once: early, while discovery still
//! runs, or when the fabric is whole.

use std::collections::HashSet;
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashMap;
use ibmad::op::{Part, Progress, Reply, Request, Token, Tokens};
use ibmad::sa::Query;
use ibmad::transport::LocalPort;
use ibmad::types::{Lid, NodeType};
use ibmad::wire::sa::PathRecord;
use ibmad::{Error, Operation};

use super::managers::AskManagers;
use super::{Managers, Observation, ServiceLevels, levels};
use crate::discover::Complete;
use crate::sweep::{Agent, SharedLids};
use crate::{Discovery, Fabric, Node, Port, PortKey, ProblemKind, Sweep};

/// Few SMPs may be in flight, so discovery takes longest. A burst of other MADs would hold up its
/// replies; so while it has work, the sweep gets so many requests for each of its own.
const SWEEP_SHARE: u8 = 1;

pub(super) type Choice = Box<dyn FnOnce(&Fabric) -> Vec<Port<'_>> + Send + Sync>;

/// Whose a request is.
#[derive(Clone, Copy, Debug)]
enum Owner {
    Discovery,
    Paths,
    Managers,
    Links,
    Sweep,
}

/// What the caller asked for.
pub(super) struct Settings {
    pub(super) node_types: Option<Vec<NodeType>>,
    pub(super) choice: Option<Choice>,
    pub(super) asks_levels: bool,
    /// Whether a later stage needs the levels, even if no counters are read.
    pub(super) levels_are_needed_later: bool,
    pub(super) asks_managers: bool,
    pub(super) completes_links: bool,
}

pub(super) struct Run {
    pub(super) settings: Settings,
    pub(super) sweep: Sweep,
    pub(super) levels: ServiceLevels,
    discovery: Part<Discovery>,
    paths: Part<Query<PathRecord>>,
    asking: Part<AskManagers>,
    completing: Part<Complete>,
    tokens: Tokens<Owner>,
    fabric: Option<Result<Arc<Fabric>, Error>>,
    is_kept: bool,
    chosen: Option<Vec<PortKey>>,
    managers: Option<Managers>,
    /// The end ports that the sweep was given before the fabric was whole.
    early: HashMap<PortKey, Option<Lid>>,
    /// How many requests the sweep may make before discovery's next.
    credit: u8,
    local: LocalPort,
    started: Option<SystemTime>,
}

/// What the first stage gives to the later ones.
pub(super) struct Found {
    pub(super) observation: Observation,
    /// The ports that the caller picked, if it is not about all.
    pub(super) chosen: Option<Vec<PortKey>>,
    /// Whether the fabric was given, so that its LIDs may be out of date.
    pub(super) is_kept: bool,
}

impl Run {
    /// It has neither a fabric nor a discovery yet.
    pub(super) fn new() -> Self {
        Self {
            settings: Settings {
                node_types: None,
                choice: None,
                asks_levels: true,
                levels_are_needed_later: false,
                asks_managers: true,
                completes_links: false,
            },
            sweep: Sweep::empty(),
            levels: ServiceLevels::default(),
            discovery: Part::default(),
            paths: Part::default(),
            asking: Part::default(),
            completing: Part::default(),
            tokens: Tokens::default(),
            fabric: None,
            is_kept: false,
            chosen: None,
            managers: None,
            early: HashMap::default(),
            credit: 0,
            local: LocalPort::default(),
            started: None,
        }
    }

    pub(super) fn discover(&mut self, discovery: Discovery) {
        (self.discovery, self.fabric, self.is_kept) = (Part::new(discovery), None, false);
    }

    pub(super) fn keep(&mut self, fabric: Arc<Fabric>) {
        (self.discovery, self.fabric, self.is_kept) = (Part::default(), Some(Ok(fabric)), true);
    }

    pub(super) fn is_discovering(&self) -> bool {
        self.discovery.is_running()
    }
}

impl Operation for Run {
    type Output = Found;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        (self.local, self.started) = (*local, Some(SystemTime::now()));
        if let Err(error) = local.require_infiniband() {
            (self.discovery, self.fabric) = (Part::default(), Some(Err(error)));
            return;
        }
        self.sweep.start(local);
        self.sweep.set_identity_check(self.is_kept);
        self.sweep.set_service_levels(self.levels.iter());
        self.discovery.start(local);
        // For chosen ports, one path may be enough.
        if self.settings.choice.is_none() {
            self.ask_levels(None);
        }
        if let Some(Ok(fabric)) = self.fabric.clone() {
            self.settings.completes_links = false;
            self.take_fabric(&fabric);
        }
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        if let Some(request) = self.poll_paths() {
            return Some(request);
        }
        if self.credit > 0
            && let Some(request) = self.poll_sweep()
        {
            self.credit -= 1;
            return Some(request);
        }
        if let Some(request) = self.discovery.poll_request() {
            self.credit = SWEEP_SHARE;
            return Some(self.tokens.issue(Owner::Discovery, request));
        }
        if let Some(found) = self.discovery.poll_outcome() {
            let found = found.map(Arc::new);
            if let Ok(fabric) = &found {
                self.take_fabric(fabric);
            }
            self.fabric = Some(found);
            return self.poll_request();
        }
        self.poll_managers().or_else(|| self.poll_sweep()).or_else(|| self.poll_links())
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        let Some((owner, token)) = self.tokens.redeem(token) else { return };
        match owner {
            Owner::Discovery => self.discovery.handle_reply(token, reply),
            Owner::Paths => self.paths.handle_reply(token, reply),
            Owner::Managers => self.asking.handle_reply(token, reply),
            Owner::Links => self.completing.handle_reply(token, reply),
            Owner::Sweep => self.sweep.handle_reply(token, reply),
        }
    }

    fn finish(self) -> Result<Found, Error> {
        let fabric = self.fabric.ok_or_else(Error::unfinished)??;
        let mut readings = self.sweep.finish()?;
        readings.arrange(&fabric);
        let time = self.started.ok_or_else(Error::unfinished)?;
        let observation =
            Observation::from_parts(fabric, self.levels, self.managers, readings, time);
        Ok(Found { observation, chosen: self.chosen, is_kept: self.is_kept })
    }

    fn progress(&self) -> Option<Progress> {
        let parts = self.discovery.progress().into_iter().chain(self.sweep.progress());
        parts.reduce(|a, b| Progress::new(a.done + b.done, a.total + b.total))
    }
}

impl Run {
    fn ask_levels(&mut self, only: Option<Lid>) {
        let are_needed = self.sweep.wants_counters() || self.settings.levels_are_needed_later;
        if self.settings.asks_levels && are_needed {
            self.paths = Part::started(levels::query(only), &self.local);
        }
    }

    fn poll_paths(&mut self) -> Option<(Token, Request)> {
        if let Some(request) = self.paths.poll_request() {
            return Some(self.tokens.issue(Owner::Paths, request));
        }
        self.levels.learn(self.paths.poll_outcome()?);
        self.sweep.set_service_levels(self.levels.iter());
        None
    }

    fn poll_managers(&mut self) -> Option<(Token, Request)> {
        if let Some(request) = self.asking.poll_request() {
            return Some(self.tokens.issue(Owner::Managers, request));
        }
        self.managers = self.asking.poll_outcome()?.ok();
        None
    }

    fn poll_sweep(&mut self) -> Option<(Token, Request)> {
        if self.paths.is_running() || !self.sweep.wants_counters() {
            return None;
        }
        if self.settings.choice.is_none() {
            self.add_early_agents();
        }
        let request = self.sweep.poll_request()?;
        Some(self.tokens.issue(Owner::Sweep, request))
    }

    /// Gives the sweep each agent whose LID discovery has found so far.
    fn add_early_agents(&mut self) {
        let Some(discovery) = self.discovery.operation_mut() else { return };
        discovery.drain_addressed(|port| {
            if self.settings.covers(port.node())
                && let Some(agent) = Agent::of_unfinished(port)
                && let Entry::Vacant(new) = self.early.entry(agent.end_port)
            {
                new.insert(agent.lid);
                self.sweep.add(agent);
            }
        });
    }

    /// Call it only when no other part has a request.
    fn poll_links(&mut self) -> Option<(Token, Request)> {
        if self.settings.completes_links
            && self.sweep.has_ended()
            && !self.paths.is_running()
            && let Some(Ok(fabric)) = self.fabric.take_if(|found| found.is_ok())
        {
            self.settings.completes_links = false;
            let complete = Complete::new(Arc::unwrap_or_clone(fabric), self.sweep.alarming_ports());
            self.completing = Part::new(complete);
        }
        if let Some(request) = self.completing.poll_request() {
            return Some(self.tokens.issue(Owner::Links, request));
        }
        self.fabric = Some(self.completing.poll_outcome()?.map(Arc::new));
        None
    }

    /// Starts all that had to wait for the whole fabric.
    fn take_fabric(&mut self, fabric: &Fabric) {
        if self.settings.asks_managers {
            self.asking = Part::started(AskManagers::new(fabric), &self.local);
        }
        if let Some(choose) = self.settings.choice.take() {
            return self.take_chosen(choose(fabric));
        }
        if !self.sweep.wants_counters() {
            return;
        }
        self.forget_doubtful(fabric);
        let early = std::mem::take(&mut self.early);
        let nodes = fabric.nodes().filter(|&node| self.settings.covers(node));
        self.sweep.add_nodes(nodes, |agent| match agent.end_port.number() {
            0 => Some(agent).filter(|switch| !early.contains_key(&switch.end_port)),
            _ => agent.narrowed(|plane| !early.contains_key(&plane)),
        });
    }

    fn take_chosen(&mut self, mut ports: Vec<Port<'_>>) {
        ports.retain(|port| self.settings.covers(port.node()));
        if let Some(first) = ports.first() {
            let have_one_lid = ports.iter().all(|port| port.lid() == first.lid());
            self.ask_levels(first.lid().filter(|_| have_one_lid));
        }
        if self.sweep.wants_counters() {
            self.sweep.add_ports(&ports);
        }
        self.chosen = Some(ports.into_iter().map(Port::key).collect());
    }

    /// Drops early readings that may be another node's, as only the whole fabric can show.
    fn forget_doubtful(&mut self, fabric: &Fabric) {
        let mut doubtful: HashSet<_> = SharedLids::of(fabric).nodes().collect();
        for problem in fabric.problems() {
            if let ProblemKind::DuplicateNodeGuid(guid) = problem.kind() {
                doubtful.insert(guid);
            }
        }
        for (&key, &lid) in &self.early {
            if fabric.port(key).map(Port::lid) != Some(lid) {
                doubtful.insert(key.node());
            }
        }
        for &node in &doubtful {
            self.sweep.forget(node);
        }
        self.early.retain(|port, _| !doubtful.contains(&port.node()));
    }
}

impl Settings {
    fn covers(&self, node: Node<'_>) -> bool {
        self.node_types.as_ref().is_none_or(|types| types.contains(&node.node_type()))
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut run = f.debug_struct("Run");
        run.field("discovery", &self.discovery).field("sweep", &self.sweep).finish_non_exhaustive()
    }
}
