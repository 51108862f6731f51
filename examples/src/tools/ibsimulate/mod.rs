//! Runs any InfiniBand program on a simulated subnet.

pub mod args;
mod child;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ibnetdisc::sim::server::{Access, Server};
use ibnetdisc::sim::{Shape, Simulator};

pub use self::args::Args;
use crate::app::{self, Stdout};
use crate::flags::load_simulator;

/// What `env` and `timeout` exit with when the failure is theirs and not the command's.
const OWN_FAILURE: u8 = 125;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main_failing_with(words, OWN_FAILURE, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<ExitCode> {
    let simulator = simulator(&args)?;
    let has_use = simulator.is_none() || args.serve || !args.command.is_empty();
    ensure!(has_use, "nothing would see this subnet; give a command after --, or --serve");
    let signals = &mut child::catch_signals()?;
    let server = simulator.as_ref().map(Server::start).transpose()?;
    let mut access = match (&server, &args.join) {
        (Some(server), _) => server.access().clone(),
        (None, Some(folder)) => Access::join(folder)?,
        (None, None) => Access::inherited()?
            .context("this is not run on a simulated subnet; name a fabric, or use --join")?,
    };
    if let Some(node) = &args.at {
        access = access.at(node)?;
    }
    args.changes.iter().try_for_each(|change| access.perform(change))?;

    if let [program, arguments @ ..] = &args.command[..] {
        let mut command = access.command(program);
        command.args(arguments);
        return child::run(command, signals);
    }
    if args.serve {
        match args.json {
            true => {
                app::write_json(out, &serde_json::json!({ "folder": access.folder().to_str() }))?
            }
            false => writeln!(out, "{}", access.folder().display())?,
        }
        out.flush()?;
        child::await_end(signals);
    }
    Ok(ExitCode::SUCCESS)
}

/// The new subnet that the flags ask for, if they do.
fn simulator(args: &Args) -> anyhow::Result<Option<Simulator>> {
    let rails =
        args.rail_optimised.map(|hosts| Shape::rail_optimised(hosts, args.rails.unwrap_or(8)));
    let simulator = match (&args.fabric, args.fat_tree.map(Shape::fat_tree).or(rails)) {
        (Some(path), _) => load_simulator(path)?,
        (None, Some(shape)) => {
            Simulator::new(&shape.radix(args.radix).speed(args.speed).planes(args.planes).build()?)
        }
        (None, None) if args.demo => Simulator::demo(),
        (None, None) => return Ok(None),
    };
    if args.no_sm {
        simulator.unconfigure();
    }
    Ok(Some(simulator))
}
