//! What the flags ask to be read of a fabric.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{io, thread};

use ibmad::Client;
use ibnetdisc::format::{ErrorKind, NameMap};
use ibnetdisc::health::Checkup;
use ibnetdisc::job::Job;
use ibnetdisc::phy::Topic;
use ibnetdisc::routes::Routing;
use ibnetdisc::{Discovery, Fabric, Observation, Survey};

use super::screen::JobSummary;
use super::{Args, job};

pub(super) struct Look {
    job: Option<(Job, JobSummary)>,
    /// Two readings of the whole fabric, if the job waits for something outside it.
    surroundings: Option<[Observation; 2]>,
    fabric: Arc<Fabric>,
    /// None for a saved fabric.
    now: Option<Observation>,
    earlier: Option<Observation>,
    /// Whether a run before this one has reported what `earlier` holds.
    is_reported: bool,
    /// The routes of files, to judge a saved fabric by.
    routing: Option<Routing>,
}

impl Look {
    pub(super) fn take(args: &Args, names: &NameMap) -> anyhow::Result<Self> {
        let reported = args.state.as_deref().map(last_run).transpose()?.flatten();
        if let Some(hosts) = &args.hosts() {
            return Self::at_job(args, hosts, names, reported);
        }
        let routing = args.route.load()?;
        if let Some(fabric) = args.source.saved()? {
            return Ok(Self { routing, ..Self::at(Arc::new(fabric), None) });
        }
        let client = &mut args.source.connect(&args.common)?;
        let first = args.source.survey(&args.common, Discovery::new())?;
        let last = |survey: Survey| survey.routes(args.routes);
        let (now, earlier) = read(args, client, reported.is_some(), first, Survey::again, last)?;
        let look = Self::at(now.shared_fabric(), reported);
        let earlier = earlier.or(look.earlier);
        Ok(Self { now: Some(now.with_routing(routing)), earlier, ..look })
    }

    fn at(fabric: Arc<Fabric>, earlier: Option<Observation>) -> Self {
        let is_reported = earlier.is_some();
        Self {
            job: None,
            surroundings: None,
            fabric,
            now: None,
            earlier,
            is_reported,
            routing: None,
        }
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
        let again = |first: &Observation| job.survey_again(first);
        let (now, earlier) =
            read(args, &mut client, look.is_reported, job.survey(), again, |last| last)?;
        let earlier = earlier.or(look.earlier);
        let ranked = client.run(earlier.as_ref().map(|earlier| job.rank(earlier, &now)))?;
        let summary = JobSummary::new(&job, ranked.as_deref(), names);
        let surroundings = job::surroundings(args, &mut client, &job, earlier.as_ref(), &now)?;
        log::info!("{}", client.stats());
        Ok(Self { job: Some((job, summary)), now: Some(now), earlier, surroundings, ..look })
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
        let mut checkup = match &self.now {
            Some(now) => Checkup::of(now),
            None => Checkup::new(&self.fabric).routing(&self.routing),
        };
        if let Some(earlier) = &self.earlier {
            checkup = checkup.since(earlier.readings()).phy_since(earlier.phy());
        }
        checkup = checkup.surroundings(&self.surroundings);
        checkup.job(self.job.as_ref().map(|(job, _)| job)).only_new(self.is_reported)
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

/// Runs the survey `first`, and with `--interval` another a while later. Gives the last, to which
/// `last` has added its parts, and the one before. An earlier run takes the place of the interval.
fn read(
    args: &Args,
    client: &mut Client,
    has_earlier_run: bool,
    first: Survey,
    again: impl FnOnce(&Observation) -> Survey,
    last: impl FnOnce(Survey) -> Survey,
) -> anyhow::Result<(Observation, Option<Observation>)> {
    let (common, phy) = (&args.common, args.phy.phy);
    let Some(wait) = args.interval.filter(|_| !has_earlier_run) else {
        return Ok((common.survey(client, last(first.phy(phy)))?, None));
    };
    let earlier = common.survey(client, first.phy_topics(phy.then_some(Topic::Errors)))?;
    thread::sleep(wait);
    let now = common.survey(client, last(again(&earlier).phy(phy)))?;
    Ok((now, Some(earlier)))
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
