//! Says who would suffer without some parts of a fabric.

pub mod args;

use std::process::ExitCode;

use anyhow::ensure;
use ibnetdisc::Discovery;
use ibnetdisc::impact::{Impact, Loss, Outage};
use ibnetdisc::names::{Directory, Target};
use ibnetdisc::structure::Structure;

pub use self::args::Args;
use crate::app::{self, Stdout};
use crate::show::impact::Report;

const COULD_NOT_TELL: u8 = 3;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main_failing_with(words, COULD_NOT_TELL, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<ExitCode> {
    let names = args.names.load()?;
    let fabric = args.source.fabric(&args.common, Discovery::new())?;
    let directory = Directory::of(&fabric, &names);
    let mut outage = Outage::new();
    for thing in &args.things {
        let targets = directory.targets(&fabric, thing)?;
        if let Some(warning) = targets.warning() {
            app::warn(warning);
        }
        // A slip of the finger must not read as "nothing is lost".
        let is_empty = |it: &Target<'_>| matches!(it, Target::Port(port) if port.peer().is_none());
        ensure!(!targets.iter().all(is_empty), "{thing} has no link, or none that could be seen");
        for target in targets {
            outage = outage.without(target);
        }
    }

    let impact = Impact::of(&Structure::with_names(&fabric, &names), &outage);
    let report = Report::new(&fabric, &impact);
    app::write_report(out, args.common.json, &report)?;
    Ok(ExitCode::from(match impact.loss() {
        Loss::Nothing if report.is_partial() => COULD_NOT_TELL,
        Loss::Nothing => 0,
        Loss::Bandwidth => 1,
        Loss::Unknown => COULD_NOT_TELL,
        Loss::Hosts => 2,
    }))
}
