//! Prints the forwarding table of one switch.

use std::process::ExitCode;

use anyhow::{Context, bail};
use ibmad::Operation;
use ibmad::wire::smp::NodeDescription;
use ibnetdisc::routes::{ReadTables, identify};
use ibtools::app::{self, Stdout, with_progress};
use ibtools::cli::ibroute::Args;
use ibtools::render::fields::Target;
use ibtools::render::forwarding::Report;

fn main() -> ExitCode {
    app::main(run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let (names, selection) = (args.names.load()?, args.selection);
    let mut client = args.common.connect()?;
    let address = args.addressing.resolve(&mut client, &args.address)?;
    let read = selection.narrow(ReadTables::at(address));
    let (tables, description) = client.run(read.join(NodeDescription::get(address)))?;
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
        destinations: &destinations,
        names: &names,
        unknown: "unknown node and type",
        selection,
        verbose: args.common.verbosity.verbose > 0,
    };
    Ok(app::write_report(out, args.common.json, &report)?)
}
