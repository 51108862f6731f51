//! Prints the forwarding tables of all switches.

use std::process::ExitCode;

use ibmad::types::Text;
use ibmad::wire::Address;
use ibnetdisc::Discovery;
use ibnetdisc::routes::ReadTables;
use ibtools::app::{self, Stdout, with_progress};
use ibtools::cli::dump_fts::Args;
use ibtools::render::fields::Target;
use ibtools::render::forwarding::{Report, Reports};

fn main() -> ExitCode {
    app::main(run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let (names, selection) = (args.names.load()?, args.selection);
    let mut client = args.source.connect(&args.common)?;
    let fabric = match args.source.saved()? {
        Some(fabric) => fabric,
        None => args
            .common
            .discover(&mut client, Discovery::new().mlnx_ext_port_info(false).both_ends(false))?,
    };
    let tables =
        client.run(with_progress("reading", selection.narrow(ReadTables::new(&fabric))))?;
    tables.failures().for_each(app::warn);

    // As in rdma-core, the farthest switch comes first.
    let switches = tables.iter().rev().map(|table| Report {
        table,
        name: fabric.node(table.guid()).map_or(Text::default(), |node| names.name(node)),
        address: heading(table.address()),
        destinations: &fabric,
        names: &names,
        unknown: "node info not available fabric scan",
        selection,
        verbose: args.common.verbosity.verbose > 0,
    });
    let failures = tables.failures().map(ToString::to_string).collect();
    Ok(app::write_report(
        out,
        args.common.json,
        &Reports { switches: switches.collect(), failures },
    )?)
}

fn heading(address: &Address) -> String {
    match address.route() {
        Some(route) => format!("DR path slid 0; dlid 0; {route}"),
        None => Target::new(address, None).to_string(),
    }
}
