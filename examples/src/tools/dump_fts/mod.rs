//! Prints the forwarding tables of all switches.

pub mod args;
pub(super) mod former;

use std::process::ExitCode;

pub use self::args::Args;
use crate::app::{self, Stdout, with_progress};
use crate::show::fields::Target;
use crate::show::forwarding::{Destinations, Report, Reports};
use anyhow::ensure;
use ibmad::types::Text;
use ibmad::wire::Address;
use ibnetdisc::Discovery;
use ibnetdisc::routes::ReadTables;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let (names, selection) = (args.names.load()?, args.selection);
    let mut client = args.source.connect(&args.common)?;
    let fabric = match args.source.saved()? {
        Some(fabric) => fabric,
        None => {
            let discovery = Discovery::new().mlnx_ext_port_info(false).both_ends(false);
            args.common.discover(&mut client, args.source.or_sa(discovery))?
        }
    };
    let tables =
        client.run(with_progress("reading", selection.narrow(ReadTables::new(&fabric))))?;
    tables.failures().for_each(app::warn);

    let destinations = Destinations::new(&fabric, &names);
    // As in rdma-core, the farthest switch comes first.
    let switches = tables.iter().rev().map(|table| Report {
        table,
        name: table.switch_in(&fabric).map_or(Text::default(), |node| names.name(node)),
        address: heading(table.address()),
        destinations: &destinations,
        unknown: "node info not available fabric scan",
        selection,
        verbose: args.common.verbosity.verbose > 0,
    });
    let mut failures = Vec::from_iter(tables.failures().map(ToString::to_string));
    for port in fabric.ports().filter(|port| port.is_unexplored()) {
        failures.push(format!("what is behind {port} was not reached, and may be a switch"));
    }
    let is_complete = failures.is_empty();
    app::write_report(out, args.common.json, &Reports { switches: switches.collect(), failures })?;
    ensure!(is_complete, "not every table could be read");
    Ok(())
}

fn heading(address: &Address) -> String {
    match address.route() {
        Some(route) => format!("DR path slid 0; dlid 0; {route}"),
        None => Target::new(address, None).to_string(),
    }
}
