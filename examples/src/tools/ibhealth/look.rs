//! What the flags ask to be read of a fabric.

use std::path::Path;
use std::time::Duration;
use std::{io, thread};

use ibmad::Client;
use ibnetdisc::format::{ErrorKind, NameMap};
use ibnetdisc::job::Job;
use ibnetdisc::look::{Look, Source};
use ibnetdisc::phy::Topic;
use ibnetdisc::{Discovery, Observation, Survey};

use super::screen::{JobSummary, Origin};
use super::{Args, job};
use crate::flags::announce_saved;

/// What was read, from the fabric or from a file.
pub(super) struct Taken {
    pub(super) look: Look,
    pub(super) origin: Origin,
    pub(super) job: Option<JobSummary>,
    /// The time between its two readings.
    pub(super) interval: Option<Duration>,
}

pub(super) fn take(args: &Args, names: &NameMap) -> anyhow::Result<Taken> {
    let reported = args.state.as_deref().map(last_run).transpose()?.flatten();
    match (args.source.look()?, args.hosts()) {
        // A topology only saves a job the discovery. Its links are read now.
        (Some(look), Some(hosts)) if look.source() == Source::Topology => {
            of_job(args, &hosts, Some(look), names, reported)
        }
        (Some(look), hosts) => of_file(args, look.with_names(names), hosts),
        (None, Some(hosts)) => of_job(args, &hosts, None, names, reported),
        (None, None) => {
            let routing = args.route.load()?;
            let client = &mut args.source.connect(&args.common)?;
            let first = args.source.survey(&args.common, Discovery::new())?;
            let last = |survey: Survey| survey.routes(args.routes);
            let look = read(args, client, reported, first, Survey::again, last)?;
            Ok(live(args, look.with_routing(routing), None))
        }
    }
}

fn of_file(args: &Args, look: Look, hosts: Option<String>) -> anyhow::Result<Taken> {
    announce_saved(&look);
    let mut look = look.with_routing(args.route.load()?);
    if let Some(hosts) = hosts {
        let mut job = Job::with_names(look.observation().shared_fabric(), &hosts, look.names())?;
        let wants_routes = args.routes || !args.route.route_file.is_empty();
        if let Some(routing) = look.observation().routing().filter(|_| wants_routes) {
            job = job.follow(routing);
        }
        look = look.with_job(job);
    }
    let job = look.job().map(|job| {
        let ranked = look.earlier().map(|earlier| job.rank_saved(earlier, look.observation()));
        JobSummary::new(job, ranked.as_deref(), look.names())
    });
    Ok(Taken { interval: span(&look), look, origin: Origin::Saved, job })
}

fn of_job(
    args: &Args,
    hosts: &str,
    kept: Option<Look>,
    names: &NameMap,
    reported: Option<Observation>,
) -> anyhow::Result<Taken> {
    let (job, client) = job::find(args, hosts, kept.map(Look::into_fabric), names)?;
    let Some(mut client) = client else {
        let summary = JobSummary::new(&job, None, names);
        let look = Look::of_fabric(job.fabric().clone()).with_job(job);
        return Ok(live(args, look, Some(summary)));
    };
    let again = |first: &Observation| job.survey_again(first);
    let look = read(args, &mut client, reported, job.survey(), again, |last| last)?;
    let (earlier, now) = (look.earlier(), look.observation());
    let ranked = client.run(earlier.map(|earlier| job.rank(earlier, now)))?;
    let summary = JobSummary::new(&job, ranked.as_deref(), names);
    let surroundings = job::surroundings(args, &mut client, &job, earlier, now)?;
    log::info!("{}", client.stats());
    Ok(live(args, look.with_job(job).with_surroundings(surroundings), Some(summary)))
}

fn live(args: &Args, look: Look, job: Option<JobSummary>) -> Taken {
    let interval = if look.counts_only_new() { span(&look) } else { args.interval };
    Taken { look, origin: Origin::Live, job, interval }
}

fn span(look: &Look) -> Option<Duration> {
    look.time()?.duration_since(look.earlier()?.time()).ok()
}

/// A run that read no other node leaves the file alone, or the next would take all errors for new.
pub(super) fn remember(look: &Look, path: &Path) -> anyhow::Result<()> {
    let now = look.observation();
    let local = now.fabric().origin().map(|port| port.node().guid());
    if now.readings().iter().any(|(port, _)| Some(port.node()) != local) {
        now.save(path)?;
    }
    Ok(())
}

/// Runs the survey `first`, and with `--interval` another a while later. `last` adds what only
/// the last of them reads. What an earlier run has `reported` takes the place of the interval.
fn read(
    args: &Args,
    client: &mut Client,
    reported: Option<Observation>,
    first: Survey,
    again: impl FnOnce(&Observation) -> Survey,
    last: impl FnOnce(Survey) -> Survey,
) -> anyhow::Result<Look> {
    let (common, phy) = (&args.common, args.phy.phy);
    let Some(wait) = args.interval.filter(|_| reported.is_none()) else {
        let now = common.survey(client, last(first.phy(phy)))?;
        return Ok(Look::new(now).only_new(reported.is_some()).since(reported));
    };
    let earlier = common.survey(client, first.phy_topics(phy.then_some(Topic::Errors)))?;
    thread::sleep(wait);
    let now = common.survey(client, last(again(&earlier).phy(phy)))?;
    Ok(Look::new(now).since(earlier))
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
