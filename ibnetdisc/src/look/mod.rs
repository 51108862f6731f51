//! One file that holds a whole look at a fabric, and the files of other programs that hold one.
//!
//! A [`Look`] is an [`Observation`] together with all else that its verdict rests on. Whoever loads
//! it gets the same findings, on any machine and with no device.
//!
//! ```
//! use ibnetdisc::look::Look;
//! use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
//!
//! let mut client = Client::new(Simulator::demo().attach_origin()?);
//! let look = Look::new(client.run(Survey::new().phy(true).routes(true))?);
//! let mut file = Vec::new();
//! look.write(&mut file)?;
//!
//! let loaded = Look::read(&file[..])?;
//! assert_eq!(loaded.checkup().run().to_string(), look.checkup().run().to_string());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Look::load`] also takes a bundle of `ibcollect`, the files of NVIDIA's ibdiagnet2, and every
//! [saved fabric](crate::format::load). `docs/looks.md` has the formats and their limits.

mod archive;
mod collection;
mod ibdiagnet;
mod open;
mod stored;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::SystemTime;

use crate::format::{NameMap, Thresholds};
use crate::health::{Check, Checkup, Memory};
use crate::job::Job;
use crate::partitions::PartitionFile;
use crate::plan::Plan;
use crate::routes::Routing;
use crate::survey::ServiceLevels;
use crate::types::Rate;
use crate::{Fabric, Observation, PortKey, Readings};

/// What a look was made from, and so what it can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A [`Survey`](crate::Survey), just now or before it was saved.
    Survey,
    /// The database of ibdiagnet2: ports, counters and cables, and perhaps routes.
    Ibdiagnet,
    /// A saved fabric, which has no counters and no registers.
    Topology,
}

/// All that one run read, and what it was judged by.
///
/// ```
/// use ibnetdisc::{Survey, health::Verdict, look::Look};
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
///
/// let mut file = Vec::new();
/// Look::new(client.run(Survey::new())?).write(&mut file)?;
///
/// let loaded = Look::read(&file[..])?;
/// assert_eq!(loaded.fabric().node_count(), 33);
/// assert_eq!(loaded.checkup().run().verdict(), Verdict::Warning);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Look {
    source: Source,
    observation: Observation,
    earlier: Option<Observation>,
    only_new: bool,
    memory: Option<Memory>,
    job: Option<Job>,
    /// Two readings of the whole fabric, to tell what a job's links wait for.
    surroundings: Option<[Observation; 2]>,
    expected: Option<Fabric>,
    partition_file: Option<PartitionFile>,
    plan: Option<Plan>,
    expected_rate: Option<Rate>,
    thresholds: Option<Thresholds>,
    names: NameMap,
    ignored: BTreeSet<Check>,
    required: BTreeSet<Check>,
    warnings: Vec<String>,
}

impl Look {
    /// A look of this observation alone.
    pub fn new(observation: Observation) -> Self {
        Self {
            source: Source::Survey,
            observation,
            earlier: None,
            only_new: false,
            memory: None,
            job: None,
            surroundings: None,
            partition_file: None,
            expected: None,
            plan: None,
            expected_rate: None,
            thresholds: None,
            names: NameMap::new(),
            ignored: BTreeSet::new(),
            required: BTreeSet::new(),
            warnings: Vec::new(),
        }
    }

    /// A look of a fabric alone, which has no counters.
    pub fn of_fabric(fabric: impl Into<Arc<Fabric>>) -> Self {
        Self::of_file(Source::Topology, fabric.into(), Readings::default())
    }

    /// Nothing tells when a file of another program was written, so it counts as read now.
    fn of_file(source: Source, fabric: Arc<Fabric>, readings: Readings) -> Self {
        let (levels, now) = (ServiceLevels::default(), SystemTime::now());
        let observation = Observation::from_parts(fabric, levels, None, readings, now);
        Self { source, ..Self::new(observation) }
    }

    /// Adds the observation at the start of an interval. As for each setter, `None` changes nothing.
    #[must_use]
    pub fn since(self, earlier: impl Into<Option<Observation>>) -> Self {
        Self { earlier: earlier.into().or(self.earlier), ..self }
    }

    /// Keeps that [only new errors](Checkup::only_new) count.
    #[must_use]
    pub fn only_new(self, only_new: bool) -> Self {
        Self { only_new, ..self }
    }

    /// Keeps the [memory](Checkup::memory) that has judged it, such as that of a burn-in.
    #[must_use]
    pub fn with_memory(self, memory: impl Into<Option<Memory>>) -> Self {
        Self { memory: memory.into().or(self.memory), ..self }
    }

    /// Narrows it to the hosts of a job and the links between them, as [`Checkup::job`] does. Of
    /// other ports it keeps only what may tell why the job's links wait. Call it after
    /// [`since`](Self::since).
    #[must_use]
    pub fn with_job(mut self, job: impl Into<Option<Job>>) -> Self {
        let Some(job) = job.into() else { return self };
        let down = job.ports_down();
        let is_own = |key: PortKey| match job.fabric().port(key) {
            _ if down.contains(&key) => true,
            Some(port) => key.number() == 0 || port.peer().is_some() || port.state().is_some(),
            None => key.number() == 0 && job.fabric().node(key.node()).is_some(),
        };
        let has_more = self.observation.readings().iter().any(|(key, _)| !is_own(key));
        if let Some(earlier) = self.earlier.clone().filter(|_| has_more) {
            self.surroundings = Some([earlier, self.observation.clone()]);
        }
        for observation in self.earlier.iter_mut().chain([&mut self.observation]) {
            observation.readings.retain(is_own);
            let phy = observation.phy().map(|phy| Arc::new(phy.of_ports(is_own)));
            observation.parts.phy = phy;
        }
        Self { job: Some(job), ..self }
    }

    /// Keeps the [surroundings](Checkup::surroundings) of its job.
    #[must_use]
    pub fn with_surroundings(self, surroundings: impl Into<Option<[Observation; 2]>>) -> Self {
        Self { surroundings: surroundings.into().or(self.surroundings), ..self }
    }

    /// Adds routes from files, as [`Observation::with_routing`] does.
    #[must_use]
    pub fn with_routing(self, routing: impl Into<Option<Routing>>) -> Self {
        Self { observation: self.observation.with_routing(routing), ..self }
    }

    /// Keeps the fabric that it [should be](Checkup::expected).
    #[must_use]
    pub fn with_expected(self, expected: impl Into<Option<Fabric>>) -> Self {
        Self { expected: expected.into().or(self.expected), ..self }
    }

    /// Keeps the [rate](Checkup::expect_rate) that every cable should have.
    #[must_use]
    pub fn with_expected_rate(self, rate: impl Into<Option<Rate>>) -> Self {
        Self { expected_rate: rate.into().or(self.expected_rate), ..self }
    }

    /// Keeps the [plan](Checkup::plan) of its cables.
    #[must_use]
    pub fn with_plan(self, plan: impl Into<Option<Plan>>) -> Self {
        Self { plan: plan.into().or(self.plan), ..self }
    }

    /// Keeps the [`partitions.conf`](Checkup::partition_file) that its ports should follow.
    #[must_use]
    pub fn with_partition_file(self, file: impl Into<Option<PartitionFile>>) -> Self {
        Self { partition_file: file.into().or(self.partition_file), ..self }
    }

    /// Keeps the site's [thresholds](Checkup::thresholds).
    #[must_use]
    pub fn with_thresholds(self, thresholds: impl Into<Option<Thresholds>>) -> Self {
        Self { thresholds: thresholds.into().or(self.thresholds), ..self }
    }

    /// Keeps the site's [names](Checkup::names). They go before those that it has of the same nodes.
    #[must_use]
    pub fn with_names(self, names: &NameMap) -> Self {
        let mut joined = names.clone();
        for (guid, name) in self.names.iter() {
            // The first name for a GUID counts.
            joined.insert(guid, &name.to_string());
        }
        Self { names: joined, ..self }
    }

    /// Keeps that these checks are [off](Checkup::ignore).
    #[must_use]
    pub fn ignore(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.ignored.extend(checks);
        self
    }

    /// Keeps that these checks are [required](Checkup::require).
    #[must_use]
    pub fn require(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.required.extend(checks);
        self
    }

    /// What it was made from.
    pub fn source(&self) -> Source {
        self.source
    }

    /// When the fabric was read. The files of other programs do not tell.
    pub fn time(&self) -> Option<SystemTime> {
        (self.source == Source::Survey).then(|| self.observation.time())
    }

    /// What was read. Of a [topology](Source::Topology), that is the fabric alone.
    pub fn observation(&self) -> &Observation {
        &self.observation
    }

    /// What was read at the start of the interval, if there was one.
    pub fn earlier(&self) -> Option<&Observation> {
        self.earlier.as_ref()
    }

    /// Whether [only new errors](Self::only_new) count.
    pub fn counts_only_new(&self) -> bool {
        self.only_new
    }

    /// The job that it is narrowed to, if any.
    pub fn job(&self) -> Option<&Job> {
        self.job.as_ref()
    }

    /// The fabric that is judged: the observation's, or the part of its job.
    pub fn fabric(&self) -> &Fabric {
        self.job.as_ref().map_or(self.observation.fabric(), Job::fabric)
    }

    /// The observation's fabric, without a copy.
    pub fn into_fabric(self) -> Fabric {
        let fabric = self.observation.shared_fabric();
        drop(self);
        Arc::unwrap_or_clone(fabric)
    }

    /// The fabric that it should be, if one was given.
    pub fn expected(&self) -> Option<&Fabric> {
        self.expected.as_ref()
    }

    /// The thresholds of its site, if it has any.
    pub fn thresholds(&self) -> Option<&Thresholds> {
        self.thresholds.as_ref()
    }

    /// The names of nodes at its site.
    pub fn names(&self) -> &NameMap {
        &self.names
    }

    /// What a person should know of how it was loaded, such as a file that had to be left out.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    /// Judges all that is in it.
    pub fn checkup(&self) -> Checkup<'_> {
        Checkup::of(&self.observation)
            .since(self.earlier().map(Observation::readings))
            .phy_since(self.earlier().and_then(Observation::phy))
            .expected(self.expected())
            .plan(&self.plan)
            .partitions_since(self.earlier().and_then(Observation::partitions))
            .partition_file(&self.partition_file)
            .expect_rate(self.expected_rate)
            .thresholds(self.thresholds.as_ref())
            .names(&self.names)
            .ignore(self.ignored.iter().copied())
            .require(self.required.iter().copied())
            .only_new(self.only_new)
            .memory(&self.memory)
            .surroundings(&self.surroundings)
            .job(self.job())
    }
}
