//! `--nodes`: the check of one job's links.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use ibmad::Client;
use ibnetdisc::format::NameMap;
use ibnetdisc::health::Check;
use ibnetdisc::job::Job;
use ibnetdisc::routes::Routing;
use ibnetdisc::{Discovery, Fabric, Observation, Survey};

use super::Args;
use crate::app::{warn, with_progress};

/// The job as it is now, and the client that read it. There is none if a saved fabric is all that
/// can be had.
pub(super) fn find(
    args: &Args,
    hosts: &str,
    kept: Option<Fabric>,
    names: &NameMap,
) -> anyhow::Result<(Job, Option<Client>)> {
    let common = &args.common;
    let new = |fabric: Fabric| -> anyhow::Result<Job> {
        let job = Job::with_names(Arc::new(fabric), hosts, names)?;
        Ok(job.mlnx_ext_port_info(common.conf()?.mlnx_ext_port_info))
    };
    let saved_routes = args.route.load()?;
    let by_files = |job: Job| follow_files(job, saved_routes.as_ref());
    let kept = kept.map(new).transpose()?;
    let (job, mut client) = match (kept, args.source.connect(common)) {
        (Some(kept), Err(error)) => {
            warn(format_args!("{error:#}; only the saved fabric is checked"));
            return Ok((by_files(kept), None));
        }
        (Some(kept), Ok(mut client)) => {
            (client.run(with_progress("discovering", kept.refresh()))?, client)
        }
        (None, client) => {
            let mut client = client?;
            (new(common.discover(&mut client, args.source.or_sa(Discovery::new()))?)?, client)
        }
    };
    if job.was_outdated() {
        warn("the saved fabric no longer fits these hosts, so the whole fabric was discovered");
    }
    if args.routes && saved_routes.is_some() {
        warn("with --nodes, --routes takes the place of --route-file");
    }
    let job = match args.routes {
        true => client.run(with_progress("reading routes", job.follow_tables()))?,
        false => by_files(job),
    };
    Ok((job, Some(client)))
}

/// The job of an earlier look, with its links and routes as they are now.
pub(super) fn again(
    args: &Args,
    client: &mut Client,
    job: &Job,
    names: &NameMap,
) -> anyhow::Result<Job> {
    let job = match args.hosts().filter(|_| args.source.from_sa) {
        // A refresh would send SMPs.
        Some(hosts) => Job::with_names(client.run(Discovery::from_sa())?, &hosts, names)?,
        None => client.run(job.clone().refresh())?,
    };
    if args.routes {
        return Ok(client.run(job.follow_tables())?);
    }
    Ok(follow_files(job, args.route.load()?.as_ref()))
}

/// Reads the whole fabric twice, a second apart, but only if a link of the job was stalled.
pub(super) fn surroundings(
    args: &Args,
    client: &mut Client,
    job: &Job,
    earlier: Option<&Observation>,
    now: &Observation,
) -> anyhow::Result<Option<[Observation; 2]>> {
    let is_wanted = !args.checks.ignore.contains(&Check::CongestionRoot);
    let survey = earlier.filter(|_| is_wanted).and_then(|it| job.survey_surroundings(it, now));
    let Some(survey) = survey else { return Ok(None) };
    let first = args.common.survey(client, survey)?;
    thread::sleep(Duration::from_secs(1));
    let second = args.common.survey(client, Survey::again(&first).managers(false))?;
    Ok(Some([first, second]))
}

/// The job on the routes of `--route-file`, if any are given.
fn follow_files(job: Job, saved: Option<&Routing>) -> Job {
    match saved {
        Some(routing) => job.follow(routing),
        None => job,
    }
}
