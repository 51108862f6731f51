//! A survey of a fabric that was surveyed before, which reads again only what may have changed.
//!
//! It is a list of tasks that run one after the other. The switches are counted first, since their
//! counters tell which links to read again; then nothing is sent through a link that is gone. LIDs
//! are checked last: a reading is kept only if its port still has the LID afterwards.

mod doubts;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashSet;
use ibmad::op::{Boxed, Part, Reply, Request, Token};
use ibmad::transport::LocalPort;
use ibmad::types::{Counter, Guid, Lid};
use ibmad::{Error, ErrorKind, Operation};

use super::assemble::Paths;
use super::{Managers, ServiceLevels};
use crate::discover::refresh::{OtherLinks, Picture, Question, Refresh};
use crate::sweep::SharedLids;
use crate::{Discovery, Fabric, Node, Observation, PortKey, ProblemKind, Readings, Sweep};
pub(crate) use doubts::RoundRobin;
use doubts::{TwoSweeps, addressable};

/// How often a node is counted in one look, if its LID keeps changing.
const MAX_COUNTS: u8 = 3;

#[derive(Debug)]
pub(crate) struct Resurvey {
    work: Work,
    /// The operation of the task that is under way.
    step: Part<Step>,
}

#[derive(Debug)]
pub(crate) struct Resurveyed {
    pub(crate) observation: Observation,
    pub(crate) local: LocalPort,
    pub(crate) round_robin: RoundRobin,
    pub(crate) levelled: HashSet<Lid>,
    pub(crate) has_discovered: bool,
    pub(crate) has_swept: bool,
}

type Step = Boxed<'static, Found>;

/// What the operation of a task gives.
enum Found {
    Discovered(Arc<Fabric>),
    Refreshed(Option<Arc<Fabric>>),
    Paths(Paths),
    Readings(Readings),
    Managers(Managers),
}

/// What is to be read, and what is known already.
#[derive(Debug)]
pub(crate) struct Wanted {
    pub(crate) counters: Vec<Counter>,
    pub(crate) uses_levels: bool,
    pub(crate) asks_vendor: bool,
    pub(crate) time: SystemTime,
    /// What was seen last, and from where.
    pub(crate) last: Option<(Arc<Observation>, LocalPort)>,
    pub(crate) scope: Scope,
    pub(crate) round_robin: RoundRobin,
    /// Whether all service levels are to be asked for anew, as under a new master.
    pub(crate) asks_levels: bool,
    /// The LIDs whose service levels the SA has been asked for.
    pub(crate) levelled: HashSet<Lid>,
    /// Empty ports whose cables may come back.
    pub(crate) vacant: Vec<PortKey>,
    /// Adapters that have just come up, and may be given their names.
    pub(crate) nameless: Vec<Guid>,
}

#[derive(Debug)]
pub(crate) enum Scope {
    Discovery,
    /// The counters and managers of this fabric, which the SA has just listed. It takes no SMP.
    FromSa(Arc<Fabric>),
    Sweep,
    /// The links of these switches, and these end ports, which sent notices.
    Notices {
        switches: Vec<Guid>,
        ports: Vec<PortKey>,
    },
}

#[derive(Clone, Copy, Debug)]
enum Task {
    Discover,
    ReadNotified,
    AskLevels,
    CountSwitches,
    ReadLinks,
    CountRest,
    CheckLids,
    DropMoved,
    AskManagers,
}

#[derive(Debug)]
struct Work {
    wanted: Wanted,
    tasks: VecDeque<Task>,
    local: LocalPort,
    failure: Option<Error>,
    fabric: Arc<Fabric>,
    levels: ServiceLevels,
    managers: Option<Managers>,
    readings: Readings,
    counted: HashSet<Guid>,
    /// The nodes whose LIDs have not been checked since they were counted, with the fabric of then.
    unchecked: Vec<(Arc<Fabric>, Vec<Guid>)>,
    /// The switches whose counters have yet to be searched for links that went down.
    unsearched: Vec<Guid>,
    lid_checks: u8,
    has_discovered: bool,
}

impl Resurvey {
    pub(crate) fn new(wanted: Wanted) -> Self {
        let last = wanted.last.as_ref().map(|(last, _)| last);
        let fabric = last
            .map_or_else(|| crate::FabricBuilder::new().build().into(), |it| it.shared_fabric());
        let work = Work {
            tasks: VecDeque::new(),
            local: LocalPort::default(),
            failure: None,
            levels: last.map(|last| last.service_levels().clone()).unwrap_or_default(),
            fabric,
            managers: None,
            readings: Readings::default(),
            counted: HashSet::default(),
            unchecked: Vec::new(),
            unsearched: Vec::new(),
            lid_checks: 0,
            has_discovered: false,
            wanted,
        };
        Self { work, step: Part::default() }
    }
}

impl Operation for Resurvey {
    type Output = Resurveyed;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        use Task::{
            AskLevels, AskManagers, CheckLids, CountRest, CountSwitches, DropMoved, ReadLinks,
        };
        let work = &mut self.work;
        work.local = *local;
        let place = |port: &LocalPort| (port.gid.map(|gid| gid.guid()), port.number);
        let is_same_port =
            work.wanted.last.as_ref().is_some_and(|(_, it)| place(it) == place(local));
        let needs_discovery = match work.wanted.scope {
            Scope::Discovery | Scope::FromSa(_) => false,
            Scope::Sweep => !is_same_port || is_tangled(&work.fabric),
            Scope::Notices { .. } => !is_same_port,
        };
        if needs_discovery {
            work.wanted.scope = Scope::Discovery;
        }
        let sweep = [
            AskLevels,
            CountSwitches,
            ReadLinks,
            AskLevels,
            CountRest,
            CheckLids,
            DropMoved,
            AskManagers,
        ];
        work.tasks = match &work.wanted.scope {
            Scope::Discovery => [Task::Discover].into_iter().chain(sweep).collect(),
            Scope::FromSa(fabric) => {
                (work.fabric, work.has_discovered) = (Arc::clone(fabric), true);
                [AskLevels, CountRest, AskManagers].into()
            }
            Scope::Sweep => sweep.into(),
            Scope::Notices { .. } => [Task::ReadNotified].into(),
        };
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        loop {
            if let Some(request) = self.step.poll_request() {
                return Some(request);
            }
            if self.step.is_running()
                && let Err(error) = self.step.poll_outcome()?.and_then(|it| self.work.take(it))
            {
                self.work.failure = Some(error);
                self.work.tasks.clear();
            }
            let task = self.work.tasks.pop_front()?;
            if let Some(step) = self.work.begin(task) {
                self.step = Part::started(step, &self.work.local);
            }
        }
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.step.handle_reply(token, reply);
    }

    fn finish(self) -> Result<Resurveyed, Error> {
        let Work { wanted, tasks, local, failure, fabric, levels, managers, mut readings, .. } =
            self.work;
        failure.map_or(Ok(()), Err)?;
        if self.step.is_running() || !tasks.is_empty() || fabric.origin().is_none() {
            return Err(Error::unfinished());
        }
        let has_swept = !matches!(wanted.scope, Scope::Notices { .. });
        if let Some((last, _)) = wanted.last.as_ref().filter(|_| !self.work.has_discovered) {
            readings.ticks = last.readings().ticks.clone();
        }
        let observation = match wanted.last.filter(|_| !has_swept) {
            Some((last, _)) => last.with_fabric(fabric),
            None => {
                readings.arrange(&fabric);
                Observation::from_parts(fabric, levels, managers, readings, wanted.time)
            }
        };
        let has_discovered = self.work.has_discovered;
        Ok(Resurveyed {
            observation,
            local,
            round_robin: wanted.round_robin,
            levelled: wanted.levelled,
            has_discovered,
            has_swept,
        })
    }
}

impl Work {
    /// The operation for a task, unless there is nothing to send.
    fn begin(&mut self, task: Task) -> Option<Step> {
        let fabric = Arc::clone(&self.fabric);
        match task {
            Task::Discover => {
                let discovery = Discovery::new().mlnx_ext_port_info(self.wanted.asks_vendor);
                Some(discovery.map(|fabric| Found::Discovered(Arc::new(fabric))).boxed())
            }
            Task::ReadNotified => self.read_notified(),
            Task::AskLevels => self.ask_levels(),
            Task::CountSwitches => self.count(fabric.switches()),
            Task::ReadLinks => self.refresh(Self::doubt_routinely),
            Task::CountRest => self.count(fabric.nodes()),
            Task::CheckLids => self.refresh(Self::check_lids),
            Task::DropMoved => {
                self.drop_moved();
                None
            }
            Task::AskManagers => Some(Managers::get(&fabric).map(Found::Managers).boxed()),
        }
    }

    fn take(&mut self, found: Found) -> Result<(), Error> {
        match found {
            Found::Discovered(fabric) => return self.take_discovery(fabric),
            Found::Refreshed(Some(fabric)) => return self.take_fabric(fabric),
            Found::Refreshed(None) => self.tasks.push_front(Task::Discover),
            Found::Paths(paths) => self.levels.take_in(paths),
            Found::Readings(readings) => self.readings.absorb(readings),
            Found::Managers(managers) => self.managers = Some(managers),
        }
        Ok(())
    }

    fn take_discovery(&mut self, fabric: Arc<Fabric>) -> Result<(), Error> {
        // A host may be on several subnets, and the default port is the first one that is up.
        if let Some((first, origin)) = self.fabric.origin().zip(fabric.origin())
            && first.key() != origin.key()
        {
            let cause =
                format!("the local port was {first}, and is now {origin}; name the one to use");
            return Err(Error::new(ErrorKind::NotFound, cause));
        }
        (self.has_discovered, self.wanted.asks_levels) = (true, true);
        self.take_fabric(fabric)
    }

    /// While the fault may be at this end, nothing is blamed on the fabric.
    fn take_fabric(&mut self, fabric: Arc<Fabric>) -> Result<(), Error> {
        let origin = fabric.origin().ok_or_else(Error::unfinished)?;
        if !origin.node().is_switch() && crate::health::is_blind(&fabric) {
            let kind = if origin.is_down() { ErrorKind::PortDown } else { ErrorKind::Timeout };
            return Err(Error::new(kind, format!("no neighbour answers on {origin}")));
        }
        self.fabric = fabric;
        Ok(())
    }

    fn ask_levels(&mut self) -> Option<Step> {
        if !self.wanted.uses_levels {
            return None;
        }
        let lids = self.fabric.nodes().flat_map(addressable).filter_map(|port| port.lid());
        let new: Vec<_> = lids.filter(|&lid| self.wanted.levelled.insert(lid)).collect();
        let only = match (std::mem::take(&mut self.wanted.asks_levels), &new[..]) {
            (false, []) => return None,
            (false, &[lid]) => Some(lid),
            _ => None,
        };
        Some(ServiceLevels::ask(only).map(Found::Paths).boxed())
    }

    /// Reads the counters of those of `nodes` that have not been counted.
    fn count<'a>(&mut self, nodes: impl Iterator<Item = Node<'a>>) -> Option<Step> {
        let nodes: Vec<_> = nodes.filter(|node| !self.counted.contains(&node.guid())).collect();
        if nodes.is_empty() {
            return None;
        }
        let guids = || nodes.iter().map(|node| node.guid());
        self.counted.extend(guids());
        self.unchecked.push((Arc::clone(&self.fabric), guids().collect()));
        self.unsearched.extend(nodes.iter().filter(|it| it.is_switch()).map(|it| it.guid()));
        let sweep = Sweep::of_nodes(nodes).counters(self.wanted.counters.iter().copied());
        // The LIDs are checked after the reading, which is the better proof.
        let sweep = sweep.check_identity(false);
        Some(sweep.service_levels(self.levels.iter()).map(Found::Readings).boxed())
    }

    /// Reads the links that new counters do not vouch for, and what `doubt` adds.
    fn refresh(&mut self, doubt: fn(&mut Self, &mut Picture)) -> Option<Step> {
        let switches = std::mem::take(&mut self.unsearched);
        if is_tangled(&self.fabric) {
            return None;
        }
        let mut picture = Picture::of(Arc::clone(&self.fabric));
        let before = self.wanted.last.as_ref().map(|(last, _)| last.readings());
        let sweeps = TwoSweeps { now: &self.readings, before };
        for switch in switches.into_iter().filter_map(|guid| self.fabric.node(guid)) {
            sweeps.doubt_links(switch, self.has_discovered, &mut picture);
        }
        doubt(self, &mut picture);
        Some(self.run_refresh(picture, OtherLinks::Up))
    }

    fn doubt_routinely(&mut self, picture: &mut Picture) {
        if self.has_discovered {
            return;
        }
        let Wanted { vacant, nameless, round_robin, last, .. } = &mut self.wanted;
        doubts::doubt_unsettled(&self.fabric, picture);
        vacant.iter().for_each(|&port| picture.doubt(Question::Port(port)));
        nameless.iter().for_each(|&node| picture.doubt(Question::Description(node)));
        let managers = last.as_ref().and_then(|(last, _)| last.managers());
        let spent = vacant.len() + nameless.len() + managers.map_or(0, |it| it.iter().count());
        round_robin.doubt_next(&self.fabric, spent, picture);
    }

    fn check_lids(&mut self, picture: &mut Picture) {
        if let Some((last, _)) = &self.wanted.last {
            doubts::doubt_tables(&self.fabric, last.fabric(), picture);
        }
        let guids = self.unchecked.iter().flat_map(|(_, guids)| guids);
        for port in guids.filter_map(|&guid| self.fabric.node(guid)).flat_map(addressable) {
            picture.doubt(Question::Port(port.key()));
        }
    }

    fn read_notified(&mut self) -> Option<Step> {
        let Scope::Notices { switches, ports } = &self.wanted.scope else { return None };
        if is_tangled(&self.fabric) {
            return None;
        }
        let mut picture = Picture::of(Arc::clone(&self.fabric));
        let switches = switches.iter().filter_map(|&guid| self.fabric.node(guid));
        for port in switches.flat_map(Node::ports) {
            picture.doubt(Question::Port(port.key()));
        }
        for &port in ports {
            picture.doubt(Question::Port(port));
            picture.doubt(Question::Description(port.node()));
        }
        Some(self.run_refresh(picture, OtherLinks::Unchecked))
    }

    fn run_refresh(&self, picture: Picture, other_links: OtherLinks) -> Step {
        Refresh::new(picture, self.wanted.asks_vendor, other_links).map(Found::Refreshed).boxed()
    }

    /// Drops the readings that may be another port's, and has those nodes and new ones counted.
    fn drop_moved(&mut self) {
        self.lid_checks += 1;
        let mut moved = Vec::new();
        let shared: HashSet<_> = SharedLids::of(&self.fabric).nodes().collect();
        for (then, guids) in std::mem::take(&mut self.unchecked) {
            if Arc::ptr_eq(&then, &self.fabric) {
                continue;
            }
            let was_shared: HashSet<_> = SharedLids::of(&then).nodes().collect();
            let lids = |fabric: &Fabric, guid| -> Vec<(PortKey, Option<Lid>)> {
                let ports = fabric.node(guid).into_iter().flat_map(addressable);
                ports.map(|port| (port.key(), port.lid())).collect()
            };
            moved.extend(guids.into_iter().filter(|&guid| {
                lids(&then, guid) != lids(&self.fabric, guid)
                    || (shared.contains(&guid) && !was_shared.contains(&guid))
            }));
        }
        self.readings.forget(&moved);
        for guid in &moved {
            self.counted.remove(guid);
        }
        let mut uncounted = self.fabric.nodes().filter(|it| !self.counted.contains(&it.guid()));
        if self.lid_checks >= MAX_COUNTS {
            let error = Error::new(ErrorKind::NotFound, "its LID kept changing while it was read");
            uncounted.flat_map(addressable).for_each(|port| self.readings.fail(port.key(), &error));
        } else if uncounted.next().is_some() {
            for task in [Task::DropMoved, Task::CheckLids, Task::CountRest, Task::AskLevels] {
                self.tasks.push_front(task);
            }
        }
    }
}

/// Whether a GUID does not name one node, or the fabric has no end. Then only discovery can follow it.
fn is_tangled(fabric: &Fabric) -> bool {
    use ProblemKind::{DuplicateNodeGuid, HopLimit, SizeLimit};
    fabric.problems().any(|it| matches!(it.kind(), DuplicateNodeGuid(_) | HopLimit | SizeLimit))
}
