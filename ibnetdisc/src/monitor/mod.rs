//! Keeps a fabric current, and tells what happens to it.
//!
//! | Type | Is |
//! |---|---|
//! | [`Monitor`] | What is known of the fabric, with the latest [`Report`] and the open [`Fault`]s. It does no I/O |
//! | [`Watcher`] | The loop around a monitor, which opens the port, sleeps, and keeps a state file |
//! | [`WatchHandle`] | That loop on a thread of its own, for async code. [`Watcher::spawn`] has an example |
//! | [`Event`] | One thing that happened, such as a link that went down |
//!
//! A *look* is one reading of the fabric. The first is a discovery, which finds every node. Most
//! later ones are *sweeps*: they read the counters, and then only the links that may have changed.
//! A look that follows a notice from the SA reads only what the notice names.
//!
//! `docs/monitoring.md` tells what is read, and what counts as a fault.

mod from_sa;
mod look;
mod notices;
mod phy;
mod settings;
mod watcher;

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use foldhash::HashSet;
use ibmad::Error;
use ibmad::transport::LocalPort;
use ibmad::types::{Guid, Lid};
use ibmad::wire::notice::Notice;

use crate::format::NameMap;
use crate::health::time::age;
use crate::health::{Checkup, Finding, Fresh, Memory, Report};
pub use crate::health::{Event, EventKind, Fault};
use crate::structure::SharedStructure;
use crate::survey::resurvey::{Resurveyed, RoundRobin, Scope, Wanted};
use crate::{Fabric, Observation, PortKey};
use from_sa::SaCheck;
use look::Audit;
pub use look::{Look, Sight};
use notices::Notices;
use phy::Phy;
pub use settings::Settings;
pub use watcher::{Events, WatchHandle, Watcher};

/// For so long after its link came up, an adapter with a factory's name is asked for it each sweep.
const NAMING: Duration = Duration::from_secs(10 * 60);

/// What is known of a fabric, and what was. Most programs give it to a [`Watcher`].
///
/// It does no I/O and reads no clock. In a loop of your own, it says when a [`Look`] is due, hands
/// that out as an operation, and takes the result, which is called a [`Sight`]:
///
/// ```
/// use std::time::SystemTime;
///
/// use ibnetdisc::ibmad::Client;
/// use ibnetdisc::monitor::{EventKind, Monitor, Settings};
/// use ibnetdisc::sim::Simulator;
///
/// let sim = Simulator::demo();
/// let mut client = Client::new(sim.attach_origin()?);
/// let mut monitor = Monitor::new(Settings::new());
/// let mut step = || {
///     // Sleep for `monitor.due_in(now)` first.
///     let sight = client.run(monitor.look(SystemTime::now()));
///     monitor.handle_sight(SystemTime::now(), sight)
/// };
/// step();
///
/// sim.perform("power-off spine-2")?;
/// let events = step();
/// assert_eq!(events[0].kind, EventKind::NodeGone);
/// assert_eq!(events[0].ends[0].name(), "spine-2");
/// assert!(events[0].opens.is_some());
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
pub struct Monitor {
    settings: Arc<Settings>,
    memory: Memory,
    notices: Notices,
    phy: Phy,
    seen: Option<Seen>,
    failure: Option<Error>,
    sa_rejection: Option<String>,
    /// When the look under way began, and what it is for.
    begun: Option<(SystemTime, Purpose)>,
    /// When the last sweep began and ended, unless the next is wanted at once.
    swept: Option<(SystemTime, SystemTime)>,
    /// When the fabric was discovered by directed route, unless a look has failed since.
    discovered: Option<SystemTime>,
    /// When the partitions of all ports were last asked for.
    audited: Option<SystemTime>,
    has_new_master: bool,
    discoveries: Attempts,
    sweeps: Attempts,
}

struct Seen {
    observation: Arc<Observation>,
    earlier: Option<Arc<Observation>>,
    /// What the caller's own checks found in the last sweep.
    own_findings: Vec<Finding>,
    report: Arc<Report>,
    /// It is worked out when it is first asked for, and kept while the fabric stays the same.
    structure: OnceLock<SharedStructure>,
    local: LocalPort,
    round_robin: RoundRobin,
    levelled: HashSet<Lid>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Discovery,
    Sweep,
    Notices,
}

/// How the discoveries, or the sweeps, have gone. A discovery includes its sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempts {
    /// How many there were.
    pub count: u64,
    /// How many of them failed.
    pub failures: u64,
    /// How long the last one took.
    pub last_duration: Option<Duration>,
    /// When the last one that succeeded ended.
    pub last_success: Option<SystemTime>,
}

impl Attempts {
    fn record(&mut self, began: SystemTime, now: SystemTime, has_succeeded: bool) {
        self.count += 1;
        self.failures += u64::from(!has_succeeded);
        self.last_duration = Some(age(began, now));
        self.last_success = has_succeeded.then_some(now).or(self.last_success);
    }
}

impl Monitor {
    /// A monitor that has seen nothing.
    pub fn new(settings: Settings) -> Self {
        Self::with_memory(settings, Memory::new())
    }

    /// A monitor whose first look tells what has happened since the last look of `memory`.
    pub fn with_memory(settings: Settings, memory: Memory) -> Self {
        Self {
            memory: memory.with_rules(settings.rules),
            settings: Arc::new(settings),
            notices: Notices::default(),
            phy: Phy::default(),
            seen: None,
            failure: None,
            sa_rejection: None,
            begun: None,
            swept: None,
            discovered: None,
            audited: None,
            has_new_master: false,
            discoveries: Attempts::default(),
            sweeps: Attempts::default(),
        }
    }

    /// How long it is until the next look is due. A notice can shorten that.
    pub fn due_in(&self, now: SystemTime) -> Duration {
        self.notices_due_in(now).unwrap_or_else(|| self.sweep_due_in(now))
    }

    /// Notices go before a sweep, until that is a second late.
    fn notices_due_in(&self, now: SystemTime) -> Option<Duration> {
        let limit = self.settings.interval.saturating_add(Duration::from_secs(1));
        let is_late = self.swept.is_none_or(|(began, _)| age(began, now) > limit);
        self.notices.due_in(now).filter(|_| !is_late || !self.sweep_due_in(now).is_zero())
    }

    fn sweep_due_in(&self, now: SystemTime) -> Duration {
        let interval = self.settings.interval;
        // A clock that was set back must not put it off.
        let Some((began, ended)) = self.swept.filter(|&(_, ended)| ended <= now) else {
            return Duration::ZERO;
        };
        let rest = (interval / 10).saturating_sub(age(ended, now));
        interval.saturating_sub(age(began, now)).max(rest)
    }

    /// The next look: at what notices have named, if there are any, and else a sweep, due or not.
    /// Run one look at a time.
    pub fn look(&mut self, now: SystemTime) -> Look {
        let is_hurried = self.notices_due_in(now).is_some();
        let limit = self.settings.discovery_interval.unwrap_or(Duration::MAX);
        let (purpose, scope) = match self.discovered {
            _ if is_hurried => (Purpose::Notices, self.notices.take()),
            Some(then) if age(then, now) < limit => (Purpose::Sweep, Scope::Sweep),
            _ => (Purpose::Discovery, Scope::Discovery),
        };
        if purpose == Purpose::Discovery {
            self.notices = Notices::default();
        }
        self.begun = Some((now, purpose));
        let audit = self.audit(now, purpose);
        let seen = self.seen.as_ref();
        let fabric = seen.map(|seen| seen.observation.fabric());
        let wanted = Wanted {
            counters: self.settings.counters.clone(),
            uses_levels: self.settings.asks_levels,
            asks_vendor: self.settings.asks_vendor,
            time: now,
            last: seen.map(|seen| (Arc::clone(&seen.observation), seen.local)),
            scope,
            round_robin: seen.map(|seen| seen.round_robin).unwrap_or_default(),
            asks_levels: self.has_new_master,
            levelled: seen.map(|seen| seen.levelled.clone()).unwrap_or_default(),
            vacant: fabric.map(|it| self.vacant_ports(it)).unwrap_or_default(),
            nameless: fabric.map(|it| self.nameless_adapters(it)).unwrap_or_default(),
        };
        if self.settings.starts_from_sa && seen.is_none() {
            let (settings, memory) = (Arc::clone(&self.settings), self.memory.clone());
            return Look::from_sa(wanted, audit, SaCheck { settings, memory, now });
        }
        Look::new(wanted, audit)
    }

    /// All ports are read at each interval, and in between only those that are new.
    fn audit(&mut self, now: SystemTime, purpose: Purpose) -> Option<Audit> {
        let interval = self.settings.security_interval?;
        let is_old = self.audited.is_none_or(|then| then > now || age(then, now) >= interval);
        if purpose == Purpose::Discovery || (purpose == Purpose::Sweep && is_old) {
            self.audited = Some(now);
            return Some(Audit { kept: None });
        }
        Some(Audit {
            kept: self.seen.as_ref().and_then(|it| it.observation.parts.partitions.clone()),
        })
    }

    /// For each link that is gone, a port at which its return would show.
    fn vacant_ports(&self, fabric: &Fabric) -> Vec<PortKey> {
        let is_there = |end: &PortKey| fabric.port(*end).is_some_and(|it| it.node().is_switch());
        self.memory.lost_links().filter_map(|ends| ends.into_iter().find(is_there)).collect()
    }

    /// The adapters that came up lately, and have a factory's name. A host names them late.
    fn nameless_adapters(&self, fabric: &Fabric) -> Vec<Guid> {
        let is_nameless = |node| self.settings.names.host(node).is_none();
        let recent = self.memory.adapters_up_within(NAMING);
        recent.filter(|&guid| fabric.node(guid).is_some_and(is_nameless)).collect()
    }

    /// Takes the outcome of the last [look](Self::look), and gives what has happened.
    ///
    /// It runs every check, which takes seconds on a large fabric. Async code should leave that
    /// to [`Watcher::spawn`].
    ///
    /// After an error the fabric and its faults stay as they were last seen. Open the port anew
    /// for the next look, which is a discovery.
    pub fn handle_sight(&mut self, now: SystemTime, sight: Result<Sight, Error>) -> Vec<Event> {
        let (began, purpose) = self.begun.take().unwrap_or((now, Purpose::Sweep));
        let sight = sight.map(|Sight { seen, sa_rejection }| {
            self.sa_rejection = sa_rejection.or(self.sa_rejection.take());
            seen
        });
        let has_discovered =
            sight.as_ref().map_or(purpose == Purpose::Discovery, |it| it.has_discovered);
        let has_swept = sight.as_ref().map_or(true, |sight| sight.has_swept);
        if has_discovered {
            self.discoveries.record(began, now, sight.is_ok());
        }
        // Later looks read only what has changed, so they must not build on the SA's word.
        let is_first_hand = sight.as_ref().is_ok_and(|it| !it.observation.fabric().is_from_sa());
        self.discovered =
            has_discovered.then_some(began).or(self.discovered).filter(|_| is_first_hand);
        let failure = match &sight {
            Ok(sight) if has_swept => unreached(&sight.observation),
            Ok(_) => self.failure.clone(),
            Err(error) => Some(error.clone()),
        };
        if has_swept {
            self.swept = Some((began, now));
            self.sweeps.record(began, now, failure.is_none());
        }
        let mut events = Vec::from_iter(self.take_failure(now, failure));
        events.iter().for_each(|event| self.memory.note(event));
        match sight {
            Ok(sight) => events.extend(self.take_sight(now, sight)),
            Err(_) => self.notices = Notices::default(),
        }
        if let (Some(seen), Some(failure)) = (&mut self.seen, &self.failure) {
            seen.report = Arc::new(seen.report.outdated(failure));
        }
        if purpose == Purpose::Notices {
            self.notices.settle(now, &events);
        }
        events
    }

    fn take_failure(&mut self, now: SystemTime, failure: Option<Error>) -> Option<Event> {
        match (std::mem::replace(&mut self.failure, failure), &self.failure) {
            (None, Some(error)) => Some(Event::new(now, EventKind::WatchLost, []).saying(error)),
            (Some(_), None) => Some(
                Event::new(now, EventKind::WatchResumed, []).saying("the fabric answers again"),
            ),
            _ => None,
        }
    }

    fn take_sight(&mut self, now: SystemTime, sight: Resurveyed) -> Vec<Event> {
        let Resurveyed { observation, local, round_robin, levelled, has_swept, .. } = sight;
        let (settings, observation) = (&*self.settings, Arc::new(observation));
        let (last, mut earlier, mut own_findings, structure) = match self.seen.take() {
            Some(seen) => (Some(seen.observation), seen.earlier, seen.own_findings, seen.structure),
            None => (None, None, Vec::new(), OnceLock::new()),
        };
        // A refresh that finds nothing new keeps the very same fabric.
        let is_same =
            last.as_ref().is_some_and(|it| std::ptr::eq(it.fabric(), observation.fabric()));
        let fresh = match (has_swept, is_same) {
            (true, true) => Fresh::Counters,
            (true, false) => Fresh::All,
            (false, _) => Fresh::Links,
        };
        if has_swept {
            earlier = last;
            own_findings.clear();
            for check in &settings.checks {
                own_findings.extend(check(&observation, earlier.as_deref()));
            }
        }
        let checkup = Checkup::of(&observation)
            .since(earlier.as_deref().map(Observation::readings))
            .phy(self.phy.now.as_deref())
            .phy_since(self.phy.earlier.as_deref())
            .names(&*settings.names)
            .thresholds(&settings.thresholds)
            .expected(settings.expected.as_deref())
            .plan(settings.plan.as_deref())
            .partition_file(settings.partition_file.as_deref())
            .ignore(settings.ignored.iter().copied())
            .with_findings(&own_findings);
        let (report, events) = self.memory.judge_fresh(checkup, now, fresh);
        if has_swept {
            let is_new = events.iter().any(|event| event.kind == EventKind::ManagerChanged);
            self.has_new_master = is_new && self.memory.master().is_some();
        }
        let report = Arc::new(report);
        let structure = if is_same { structure } else { OnceLock::new() };
        self.seen = Some(Seen {
            observation,
            earlier,
            own_findings,
            report,
            structure,
            local,
            round_robin,
            levelled,
        });
        events
    }

    /// Hurries a look at the switch or port that a notice names. Polling would find the same.
    pub fn handle_notice(&mut self, now: SystemTime, notice: &Notice) {
        let Some(seen) = &self.seen else { return };
        if self.discovered.is_some() {
            self.notices.hear(now, seen.observation.fabric(), notice);
        } else if seen.observation.fabric().is_from_sa() && self.failure.is_none() {
            // Only the discovery that is to come can follow it up.
            self.hurry_sweep();
        }
    }

    /// Makes the next sweep due once the agents have had their rest.
    fn hurry_sweep(&mut self) {
        let sooner = |(began, ended): (SystemTime, _)| {
            Some((began.checked_sub(self.settings.interval)?, ended))
        };
        self.swept = self.swept.and_then(sooner);
    }

    /// As [`Memory::accept`].
    pub fn accept(&mut self, id: &str) -> bool {
        self.memory.accept(id)
    }

    /// What it remembers, such as the pending faults and the history of a link.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Writes its [memory](Self::memory), as JSON that every later release reads. No key is in it.
    #[cfg(feature = "snapshot")]
    pub fn write_state(&self, out: impl std::io::Write) -> std::io::Result<()> {
        crate::format::stored::write(&self.memory, out)
    }

    /// A monitor that remembers what [`write_state`](Self::write_state) wrote. Its first look
    /// tells what has happened since.
    #[cfg(feature = "snapshot")]
    pub fn read_state(
        settings: Settings,
        source: impl std::io::Read,
    ) -> Result<Self, crate::format::FormatError> {
        Ok(Self::with_memory(settings, crate::health::StateFile::read_from(source)?))
    }

    /// The fabric as it was last seen, with the counters of the last sweep.
    pub fn observation(&self) -> Option<&Arc<Observation>> {
        Some(&self.seen.as_ref()?.observation)
    }

    /// The tiers, rails and hosts of that fabric. A service may keep a clone beside the observation.
    pub fn structure(&self) -> Option<&SharedStructure> {
        let seen = self.seen.as_ref()?;
        let work_out = || SharedStructure::new(seen.observation.shared_fabric(), self.names());
        Some(seen.structure.get_or_init(work_out))
    }

    /// The sweep before that, for [rates](Observation::loads).
    pub fn earlier(&self) -> Option<&Arc<Observation>> {
        self.seen.as_ref()?.earlier.as_ref()
    }

    /// The checkup of the last sweep, with what has vanished, flaps or counted errors lately.
    ///
    /// While there is a [failure](Self::failure), its verdict is unknown, unless something critical
    /// was seen before.
    pub fn report(&self) -> Option<&Arc<Report>> {
        Some(&self.seen.as_ref()?.report)
    }

    /// What is wrong now, worst first.
    pub fn faults(&self) -> &[Fault] {
        self.memory.faults()
    }

    /// Why the last sweep gave no counters, if it gave none.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// Why the first look discovered the fabric, although it was to
    /// [start from the SA](Settings::start_from_sa).
    pub fn sa_rejection(&self) -> Option<&str> {
        self.sa_rejection.as_deref()
    }

    /// How the discoveries have gone.
    pub fn discoveries(&self) -> Attempts {
        self.discoveries
    }

    /// How the sweeps have gone.
    pub fn sweeps(&self) -> Attempts {
        self.sweeps
    }

    /// The names of its [settings](Settings::names).
    pub fn names(&self) -> &Arc<NameMap> {
        &self.settings.names
    }
}

/// The local node answers even without a cable, so it proves nothing.
fn unreached(observation: &Observation) -> Option<Error> {
    let local = observation.fabric().origin().map(|port| port.node().guid());
    if observation.readings().iter().any(|(port, _)| Some(port.node()) != local) {
        return None;
    }
    let (port, error) =
        observation.readings().failures().find(|(port, _)| Some(port.node()) != local)?;
    Some(Error::new(error.kind(), format!("no other node gave its counters; {port}: {error}")))
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").field("sweeps", &self.sweeps).finish_non_exhaustive()
    }
}
