use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use ibmad::types::Counter;

use crate::format::{NameMap, Thresholds};
use crate::health::{Check, Finding, Rules};
use crate::partitions::PartitionFile;
use crate::plan::Plan;
use crate::{Fabric, Observation};

const HOUR: Duration = Duration::from_secs(60 * 60);

type OwnCheck = Arc<dyn Fn(&Observation, Option<&Observation>) -> Vec<Finding> + Send + Sync>;

/// What a [`Monitor`](super::Monitor) reads, how often, and how it judges.
///
/// ```
/// use std::time::Duration;
///
/// use ibnetdisc::health::Check;
/// use ibnetdisc::monitor::{Monitor, Settings, Watcher};
/// use ibnetdisc::{ibmad::Client, sim::Simulator};
///
/// let settings = Settings::new().interval(Duration::from_secs(10)).ignore([Check::LinkDegraded]);
/// let connect = || Ok(Client::new(Simulator::demo().attach_origin()?));
/// let mut watcher = Watcher::new(Monitor::new(settings), connect);
/// watcher.look();
/// let report = watcher.monitor().report().ok_or("the fabric was not seen")?;
/// assert!(report.findings().iter().all(|finding| finding.check() != Check::LinkDegraded));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Settings {
    pub(super) interval: Duration,
    pub(super) discovery_interval: Option<Duration>,
    pub(super) starts_from_sa: bool,
    pub(super) phy_interval: Option<Duration>,
    pub(super) security_interval: Option<Duration>,
    pub(super) partition_file: Option<Arc<PartitionFile>>,
    pub(super) rules: Rules,
    pub(super) counters: Vec<Counter>,
    pub(super) asks_levels: bool,
    pub(super) asks_vendor: bool,
    pub(super) names: Arc<NameMap>,
    pub(super) thresholds: Thresholds,
    pub(super) expected: Option<Arc<Fabric>>,
    pub(super) plan: Option<Arc<Plan>>,
    pub(super) ignored: Vec<Check>,
    pub(super) checks: Vec<OwnCheck>,
}

impl Settings {
    /// The defaults, which each setter names.
    pub fn new() -> Self {
        Self {
            interval: Duration::from_secs(30),
            discovery_interval: Some(HOUR),
            starts_from_sa: false,
            phy_interval: None,
            security_interval: None,
            partition_file: None,
            rules: Rules::new(),
            counters: Counter::all().filter(|counter| counter.detail_of().is_none()).collect(),
            asks_levels: true,
            asks_vendor: true,
            names: Arc::default(),
            thresholds: Thresholds::new(),
            expected: None,
            plan: None,
            ignored: Vec::new(),
            checks: Vec::new(),
        }
    }

    /// The time from the start of one sweep to the next: 30 s. A sweep that overruns is followed
    /// by a rest of a tenth of that.
    pub fn interval(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// How often to discover the whole fabric anew, in place of reading what has changed: each hour.
    pub fn discovery_interval(self, interval: impl Into<Option<Duration>>) -> Self {
        Self { discovery_interval: interval.into(), ..self }
    }

    /// Whether the first look takes the fabric [from the SA](crate::Discovery::from_sa), and so
    /// sends no SMP: it does not.
    ///
    /// The first report then comes sooner, and is as old as the manager's last sweep. The second
    /// look is a discovery, so nothing later rests on the SA's word.
    ///
    /// The first look is a discovery after all if the SA does not answer, lists only a part of the
    /// fabric, or differs from what the monitor remembers. So it is where the SA cannot know: with
    /// links that may be FDR10, with a [`security_interval`](Self::security_interval), and with a
    /// remembered duplicate or silent node. [`Monitor::sa_rejection`](super::Monitor::sa_rejection)
    /// then says why.
    ///
    /// ```
    /// use std::time::SystemTime;
    ///
    /// use ibnetdisc::monitor::{Monitor, Settings};
    /// use ibnetdisc::{ibmad::Client, sim::Simulator};
    ///
    /// let mut client = Client::new(Simulator::demo().attach_origin()?);
    /// let mut monitor = Monitor::new(Settings::new().start_from_sa(true));
    /// let sight = client.run(monitor.look(SystemTime::now()));
    /// monitor.handle_sight(SystemTime::now(), sight);
    /// assert!(monitor.report().is_some());
    /// assert_eq!(client.stats().smps, 0);
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn start_from_sa(self, ask: bool) -> Self {
        Self { starts_from_sa: ask, ..self }
    }

    /// How often to read and judge [bit error rates, modules and firmware](crate::phy): never.
    ///
    /// A [`Watcher`](super::Watcher) then reads them. A loop of your own has to run
    /// [`Monitor::phy_sweep`](super::Monitor::phy_sweep).
    pub fn phy_interval(self, interval: impl Into<Option<Duration>>) -> Self {
        Self { phy_interval: interval.into(), ..self }
    }

    /// How often to read and judge the [partitions](crate::partitions) of all ports: never. A port
    /// that is new is read at once. `None` changes nothing.
    pub fn security_interval(self, interval: impl Into<Option<Duration>>) -> Self {
        Self { security_interval: interval.into().or(self.security_interval), ..self }
    }

    /// Also compares those partitions with this file. `None` changes nothing.
    pub fn partition_file(self, file: impl Into<Option<PartitionFile>>) -> Self {
        Self { partition_file: file.into().map(Arc::new).or(self.partition_file), ..self }
    }

    /// How it judges what comes and goes: by [`Rules::new`].
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// As [`Rules::forget_after`].
    pub fn forget_after(self, time: impl Into<Option<Duration>>) -> Self {
        Self { rules: self.rules.forget_after(time), ..self }
    }

    /// As [`Rules::hold`].
    pub fn hold(self, hold: Duration) -> Self {
        Self { rules: self.rules.hold(hold), ..self }
    }

    /// The counters to read: all but the details. LinkDowned is always read.
    pub fn counters(self, counters: impl IntoIterator<Item = Counter>) -> Self {
        Self { counters: counters.into_iter().chain([Counter::LINK_DOWNED]).collect(), ..self }
    }

    /// Whether to ask the SA for the service level of each path, or use SL 0: it is asked.
    pub fn service_levels(self, ask: bool) -> Self {
        Self { asks_levels: ask, ..self }
    }

    /// As [`Discovery::mlnx_ext_port_info`](crate::Discovery::mlnx_ext_port_info).
    pub fn mlnx_ext_port_info(self, ask: bool) -> Self {
        Self { asks_vendor: ask, ..self }
    }

    /// Takes the names of nodes from this map.
    pub fn names(self, names: impl Into<Arc<NameMap>>) -> Self {
        Self { names: names.into(), ..self }
    }

    /// As [`Checkup::thresholds`](crate::health::Checkup::thresholds).
    pub fn thresholds(self, thresholds: Thresholds) -> Self {
        Self { thresholds, ..self }
    }

    /// Also checks the cabling against this fabric.
    pub fn expected(self, expected: impl Into<Option<Fabric>>) -> Self {
        Self { expected: expected.into().map(Arc::new), ..self }
    }

    /// Also checks the cabling against this plan.
    pub fn plan(self, plan: impl Into<Option<Plan>>) -> Self {
        Self { plan: plan.into().map(Arc::new).or(self.plan), ..self }
    }

    /// Turns these checks off.
    pub fn ignore(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.ignored.extend(checks);
        self
    }

    /// Adds a check of your own. After each sweep it is given that one and the one before, and its
    /// [findings](Finding::custom) open and close as any others do.
    pub fn check(
        mut self,
        check: impl Fn(&Observation, Option<&Observation>) -> Vec<Finding> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push(Arc::new(check));
        self
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").field("interval", &self.interval).finish_non_exhaustive()
    }
}
