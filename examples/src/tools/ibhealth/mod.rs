//! Says what is wrong with a fabric or this host, and what to do about it.

pub mod args;
mod burn_in;
mod host;
mod job;
mod look;
mod page;
mod past;
mod phy;
mod plan;
mod reader;
mod routes;
pub mod screen;

use std::io::Write;
use std::process::ExitCode;
use std::time::SystemTime;

use ibnetdisc::health::Verdict;
use ibnetdisc::look::Look;

pub use self::args::Args;
use self::look::Taken;
use self::page::Page;
use self::screen::{Origin, Summary};
use crate::app::{self, Stdout};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main_failing_with(words, Verdict::Unknown.exit_status(), run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<ExitCode> {
    args.check_outputs()?;
    let (names, thresholds) = (args.names.load()?, args.thresholds.load()?);
    let (expected, plan) = args.plan.expected.load()?;
    let partition_file = args.security.load()?;
    let mut taken = None;
    if !args.host.host {
        let mut read = look::take(&args, &names, &thresholds)?;
        // The thresholds that a look was saved with go before this host's, unless a flag names some.
        let has_own = read.look.thresholds().is_some() && args.thresholds.threshold_file.is_none();
        read.look = (read.look.with_names(&names).with_expected(expected).with_plan(plan))
            .with_expected_rate(args.host.expect_rate)
            .with_partition_file(partition_file)
            .with_thresholds((!has_own).then(|| thresholds.clone()))
            .ignore(args.checks.ignore.clone())
            .require(args.required());
        taken = Some(read);
    }
    let report = match &mut taken {
        Some(taken) => taken.past.judge(&taken.look),
        None => host::check_host(&args, &thresholds)?,
    };
    if let Some(mut read) = taken.take_if(|_| args.save.is_some()) {
        read.look = read.look.with_memory(read.past.memory().cloned());
        taken = Some(read);
    }
    let look = taken.as_ref().map(|taken| &taken.look);

    let fabric = look.map(Look::fabric);
    let summary = match &taken {
        Some(Taken { interval, job, origin, past, .. }) => {
            Summary::of_job(&report, fabric, *interval, job.as_ref())
                .with_burn_in(past.burn_in.as_ref(), args.interval)
                .with_scope(*origin)
        }
        None => Summary::new(&report, None, args.interval).with_scope(Origin::Host),
    };
    // Only the page and JSON show it, and only a survey has a time.
    let recorded =
        look.filter(|it| it.time().is_some() && (args.common.json || args.html.is_some()));
    let summary = summary.with_record(recorded.map(|look| {
        look.checkup().record(look.earlier().unwrap_or(look.observation()), look.observation())
    }));
    let names = look.map_or(&names, Look::names);
    // Before printing, so that a closed pipe does not cost the page.
    let saved = args.html.as_ref().map(|path| {
        let expected = look.and_then(Look::expected);
        let taken = look.map_or_else(|| Some(SystemTime::now()), Look::time);
        let page = Page {
            args: &args,
            report: &report,
            summary: &summary,
            fabric,
            expected,
            names,
            taken,
        };
        app::save_report(path, |mut file| page.write(&mut file))
    });
    let kept = look.zip(args.save.as_deref()).map(|(look, path)| look.save(path));
    let listed = args.plan.save_work_list(&report);
    if args.common.json {
        app::write_json(out, &summary)?;
    } else if args.brief {
        summary.write_brief(out)?;
    } else {
        summary.write_text(out, args.common.verbosity.verbose > 0)?;
    }
    // An error becomes old only once it has been reported.
    out.flush()?;
    if let Some(taken) = &mut taken {
        taken.past.save(&taken.look)?;
    }
    saved.transpose()?;
    kept.transpose()?;
    listed?;
    Ok(ExitCode::from(report.verdict().exit_status()))
}
