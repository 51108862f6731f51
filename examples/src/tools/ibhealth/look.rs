//! What the flags ask to be read of a fabric.

use std::time::Duration;

use ibnetdisc::Observation;
use ibnetdisc::format::{NameMap, Thresholds};
use ibnetdisc::job::Job;
use ibnetdisc::look::{Look, Source};

use super::past::Past;
use super::reader::{Reader, Turn};
use super::screen::{JobSummary, Origin};
use super::{Args, burn_in, job};
use crate::flags::announce_saved;

/// What was read, from the fabric or from a file.
pub(super) struct Taken {
    pub(super) look: Look,
    pub(super) origin: Origin,
    pub(super) job: Option<JobSummary>,
    /// The time from its first reading to its last.
    pub(super) interval: Option<Duration>,
    pub(super) past: Past,
}

pub(super) fn take(args: &Args, names: &NameMap, thresholds: &Thresholds) -> anyhow::Result<Taken> {
    let (past, last_look) = Past::load(args)?;
    let reader = |client, job: Option<Job>| Reader {
        args,
        names,
        thresholds,
        client,
        first_job: job.clone(),
        job,
    };
    let (hosts, kept) = match (args.source.look()?, args.hosts()) {
        // A topology only saves a job the discovery. Its links are read now.
        (Some(look), Some(hosts)) if look.source() == Source::Topology => (hosts, Some(look)),
        (Some(look), hosts) => return of_file(args, look.with_names(names), hosts),
        (None, Some(hosts)) => (hosts, None),
        (None, None) => {
            let routing = args.route.load()?;
            let taken =
                read(&mut reader(args.source.connect(&args.common)?, None), past, last_look)?;
            return Ok(Taken { look: taken.look.with_routing(routing), ..taken });
        }
    };
    match job::find(args, &hosts, kept.map(Look::into_fabric), names)? {
        (job, Some(client)) => of_job(reader(client, Some(job)), past, last_look),
        (job, None) => {
            let summary = Some(JobSummary::new(&job, None, names));
            let look = Look::of_fabric(job.fabric().clone()).with_job(job);
            Ok(Taken { look, origin: Origin::Live, job: summary, interval: args.interval, past })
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
    let interval = look.earlier().and_then(|first| look.time()?.duration_since(first.time()).ok());
    Ok(Taken { interval, look, origin: Origin::Saved, job, past: Past::default() })
}

fn of_job(
    mut reader: Reader<'_>,
    past: Past,
    last_look: Option<Observation>,
) -> anyhow::Result<Taken> {
    let taken = read(&mut reader, past, last_look)?;
    let Reader { args, names, mut client, job: Some(job), .. } = reader else { return Ok(taken) };
    let (earlier, now) = (taken.look.earlier(), taken.look.observation());
    let ranked = client.run(earlier.map(|earlier| job.rank(earlier, now)))?;
    let summary = JobSummary::new(&job, ranked.as_deref(), names);
    let surroundings = job::surroundings(args, &mut client, &job, earlier, now)?;
    log::info!("{}", client.stats());
    let look = taken.look.with_job(job).with_surroundings(surroundings);
    Ok(Taken { look, job: Some(summary), ..taken })
}

/// Makes one look, or with `--interval` many. An earlier run takes the place of the interval.
fn read(
    reader: &mut Reader<'_>,
    mut past: Past,
    last_look: Option<Observation>,
) -> anyhow::Result<Taken> {
    let last_run = past.last_run();
    let (look, interval) = match reader.args.interval.filter(|_| last_run.is_none()) {
        Some(length) => {
            let outcome = burn_in::run(reader, length)?;
            past.burn_in = Some(outcome.burn_in);
            (Look::new(outcome.last).since(outcome.first), Some(outcome.length))
        }
        None => {
            let now = reader.look(Turn::Last, None)?;
            let interval = last_run.and_then(|then| now.time().duration_since(then).ok());
            (Look::new(now).only_new(last_run.is_some()).since(last_look), interval)
        }
    };
    Ok(Taken { look, origin: Origin::Live, job: None, interval, past })
}
