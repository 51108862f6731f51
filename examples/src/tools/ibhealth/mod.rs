//! Says what is wrong with a fabric or this host, and what to do about it.

pub mod args;
mod host;
mod job;
mod look;
mod page;
mod phy;
mod plan;
mod routes;
pub mod screen;

use std::io::Write;
use std::process::ExitCode;
use std::time::SystemTime;

use ibnetdisc::health::Verdict;

pub use self::args::Args;
use self::look::Look;
use self::page::Page;
use self::screen::Summary;
use crate::app::{self, Stdout};
use crate::show::graph::Graph;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main_failing_with(words, Verdict::Unknown.exit_status(), run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<ExitCode> {
    args.check_outputs()?;
    let (names, thresholds) = (args.names.load()?, args.thresholds.load()?);
    let (expected, plan) = args.plan.expected.load()?;
    let look = (!args.host.host).then(|| Look::take(&args, &names)).transpose()?;
    let report = match &look {
        Some(look) => {
            let checkup = look.checkup().thresholds(&thresholds).names(&names);
            let checkup = checkup.expected(&expected).plan(&plan);
            checkup.ignore(args.checks.ignore.clone()).require(args.required()).run()
        }
        None => host::check_host(&args, &thresholds)?,
    };

    let fabric = look.as_ref().map(Look::fabric);
    let interval = look.as_ref().and_then(Look::since_last_run).or(args.interval);
    let job = look.as_ref().and_then(Look::job);
    let summary = Summary::of_job(&report, fabric, interval, job).with_scope(args.origin());
    // Before printing, so that a closed pipe does not cost the page.
    let saved = args.html.as_ref().map(|path| {
        let graph = fabric.map(|fabric| Graph::with_names(fabric, expected.as_ref(), &names));
        let taken = look.as_ref().map_or_else(|| Some(SystemTime::now()), Look::time);
        let (graph, names) = (graph.as_ref(), &names);
        let page = Page { args: &args, report: &report, summary: &summary, graph, names, taken };
        app::save_report(path, |mut file| page.write(&mut file))
    });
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
    if let Some((look, path)) = look.as_ref().zip(args.state.as_deref()) {
        look.remember(path)?;
    }
    saved.transpose()?;
    listed?;
    Ok(ExitCode::from(report.verdict().exit_status()))
}
