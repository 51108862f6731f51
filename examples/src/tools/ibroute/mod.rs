//! Prints the forwarding table of one switch.

pub mod args;

use std::process::ExitCode;

pub use self::args::Args;
use crate::app::{self, Stdout, with_progress};
use crate::show::fields::Target;
use crate::show::forwarding::{Destinations, Report};
use anyhow::{Context, bail, ensure};
use ibmad::Operation;
use ibmad::wire::smp::NodeDescription;
use ibnetdisc::routes::{ReadTables, identify};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let (names, selection) = (args.names.load()?, args.selection);
    let mut client = args.common.connect()?;
    let address = args.addressing.resolve_named(&mut client, &args.address, &names)?;
    let way = args.common.reach(&mut client, address)?;
    let read = selection.narrow(ReadTables::at(way));
    let (tables, description) = client.run(read.join(NodeDescription::get(way)))?;
    let tables = tables?;
    let Some(table) = tables.iter().next() else {
        bail!(tables.failures().next().context("no table")?.clone());
    };
    tables.failures().for_each(|error| app::warn(format_args!("the table has gaps: {error}")));
    let description = description.inspect_err(|error| app::warn(error)).unwrap_or_default();

    let routed = table.entries().filter(|(_, entry)| entry.port().is_some() && !selection.no_dests);
    let lids: Vec<_> = routed.map(|(lid, _)| lid).collect();
    let destinations = client.run(with_progress("naming", identify(&lids)))?;
    let report = Report {
        table,
        name: names.get(table.guid()).unwrap_or(description.text()),
        address: Target::new(&address, None).to_string(),
        destinations: &Destinations::new(&destinations, &names),
        unknown: "unknown node and type",
        selection,
        verbose: args.common.verbosity.verbose > 0,
    };
    app::write_report(out, args.common.json, &report)?;
    ensure!(table.is_complete(), "only a part of the table could be read");
    Ok(())
}
