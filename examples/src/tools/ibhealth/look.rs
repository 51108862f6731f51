//! What the flags ask to be read of a fabric.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{io, thread};

use ibmad::Client;
use ibnetdisc::format::{ErrorKind, NameMap};
use ibnetdisc::health::Checkup;
use ibnetdisc::job::Job;
use ibnetdisc::routes::Routing;
use ibnetdisc::{Discovery, Fabric, Observation, Survey};

use super::phy::Registers;
use super::screen::JobSummary;
use super::{Args, job, routes};

pub(super) struct Look {
    job: Option<(Job, JobSummary)>,
    fabric: Arc<Fabric>,
    /// None for a saved fabric.
    now: Option<Observation>,
    earlier: Option<Observation>,
    /// Whether a run before this one has reported what `earlier` holds.
    is_reported: bool,
    routing: Option<Routing>,
    phy: Registers,
}

impl Look {
    pub(super) fn take(args: &Args, names: &NameMap) -> anyhow::Result<Self> {
        let reported = args.state.as_deref().map(last_run).transpose()?.flatten();
        if let Some(hosts) = &args.hosts() {
            return Self::at_job(args, hosts, names, reported);
        }
        let mut routing = args.route.load()?;
        if let Some(fabric) = args.source.saved()? {
            return Ok(Self { routing, ..Self::at(Arc::new(fabric), None) });
        }
        let (common, client) = (&args.common, &mut args.source.connect(&args.common)?);
        let first = common.survey(client, args.source.survey(common, Discovery::new())?)?;
        if args.routes {
            routing = Some(routes::read(client, first.fabric(), routing)?);
        }
        let look = Self { routing, ..Self::at(first.shared_fabric(), reported) };
        look.read_on(args, client, first, Survey::again)
    }

    fn at(fabric: Arc<Fabric>, earlier: Option<Observation>) -> Self {
        let (phy, is_reported) = (Registers::default(), earlier.is_some());
        Self { job: None, fabric, now: None, earlier, is_reported, routing: None, phy }
    }

    fn at_job(
        args: &Args,
        hosts: &str,
        names: &NameMap,
        reported: Option<Observation>,
    ) -> anyhow::Result<Self> {
        let (job, client) = job::find(args, hosts, names)?;
        let look = Self::at(Arc::new(job.fabric().clone()), reported);
        let Some(mut client) = client else {
            let summary = JobSummary::new(&job, None, names);
            return Ok(Self { job: Some((job, summary)), ..look });
        };
        let first = args.common.survey(&mut client, job.survey())?;
        let look = look.read_on(args, &mut client, first, |first| job.survey_again(first))?;
        let both = look.earlier.as_ref().zip(look.now.as_ref());
        let ranked = client.run(both.map(|(earlier, now)| job.rank(earlier, now)))?;
        let summary = JobSummary::new(&job, ranked.as_deref(), names);
        log::info!("{:?}", client.stats());
        Ok(Self { job: Some((job, summary)), ..look })
    }

    /// Follows a first survey with that of `--interval`, and with the registers.
    fn read_on(
        mut self,
        args: &Args,
        client: &mut Client,
        mut now: Observation,
        again: impl FnOnce(&Observation) -> Survey,
    ) -> anyhow::Result<Self> {
        if let Some(wait) = args.interval.filter(|_| !self.is_reported) {
            self.phy.begin(client, args.phy.sweep(&self.fabric, &now))?;
            thread::sleep(wait);
            let again = args.common.survey(client, again(&now))?;
            self.earlier = Some(std::mem::replace(&mut now, again));
        }
        self.phy.read(client, args.phy.sweep(&self.fabric, &now))?;
        Ok(Self { now: Some(now), ..self })
    }

    pub(super) fn job(&self) -> Option<&JobSummary> {
        self.job.as_ref().map(|(_, summary)| summary)
    }

    pub(super) fn fabric(&self) -> &Fabric {
        &self.fabric
    }

    /// When the fabric was read, unless it comes from a file.
    pub(super) fn time(&self) -> Option<SystemTime> {
        self.now.as_ref().map(Observation::time)
    }

    /// What the growth of the counters spans, if that is the time since the last run.
    pub(super) fn since_last_run(&self) -> Option<Duration> {
        let earlier = self.earlier.as_ref().filter(|_| self.is_reported)?;
        self.time()?.duration_since(earlier.time()).ok()
    }

    pub(super) fn checkup(&self) -> Checkup<'_> {
        let checkup = self.now.as_ref().map_or_else(|| Checkup::new(&self.fabric), Checkup::of);
        let checkup = self.earlier.iter().map(Observation::readings).fold(checkup, Checkup::since);
        let checkup = self.phy.give(checkup);
        let checkup = self.job.iter().fold(checkup, |checkup, (job, _)| checkup.job(job));
        self.routing.iter().fold(checkup, Checkup::routing).only_new(self.is_reported)
    }

    /// A run that read no other node leaves the file alone, or the next would take all errors for
    /// new.
    pub(super) fn remember(&self, path: &Path) -> anyhow::Result<()> {
        let Some(now) = &self.now else { return Ok(()) };
        let local = now.fabric().origin().map(|port| port.node().guid());
        if now.readings().iter().any(|(port, _)| Some(port.node()) != local) {
            now.save(path)?;
        }
        Ok(())
    }
}

fn last_run(path: &Path) -> anyhow::Result<Option<Observation>> {
    // As `mktemp` makes it.
    if path.metadata().is_ok_and(|file| file.len() == 0) {
        return Ok(None);
    }
    match Observation::load(path) {
        Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::NotFound) => Ok(None),
        loaded => Ok(Some(loaded?)),
    }
}
