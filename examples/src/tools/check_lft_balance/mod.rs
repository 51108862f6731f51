//! Shows the switches whose tables share the hosts unevenly among their ports.

pub mod args;
mod screen;

use std::process::ExitCode;

use anyhow::ensure;
use ibnetdisc::routes::Routing;

pub use self::args::Args;
use self::screen::{Report, Switch, Usage};
use crate::app::{self, Stdout};
use crate::flags::load_fabric;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let (names, fabric) = (args.names.load()?, load_fabric(&args.load_cache)?);
    let (routing, file) = (Routing::load(&args.route_file)?, args.route_file.display());
    let audit = args.siblings.then(|| routing.audit(&fabric));
    let (mut switches, mut missing) = (Vec::new(), 0);
    for switch in fabric.switches() {
        let Some(usage) = routing.port_usage(switch) else {
            missing += 1;
            continue;
        };
        let balanced = match &audit {
            Some(audit) => usage.is_balanced_among_siblings(audit),
            None => usage.is_balanced(),
        };
        if args.all || !balanced {
            let ports =
                usage.ports().iter().map(|&(port, lids)| Usage { port: port.number(), lids });
            let (guid, name) = (switch.guid(), names.name(switch));
            switches.push(Switch { guid, name, balanced, ports: ports.collect() });
        }
    }
    let all = fabric.switches().count();
    ensure!(missing < all, "{file} has no whole table of a switch of this fabric");
    let has_lids = fabric.nodes().any(|node| node.lid().is_some());
    ensure!(has_lids, "{} gives no LIDs", args.load_cache.display());
    // In the order of dump_fts.
    switches.reverse();
    app::write_report(out, args.json, &Report { switches })?;
    ensure!(missing == 0, "{file} has no whole table for {missing} of {all} switches");
    Ok(())
}
