//! Shows the load of the fabric as it goes on.

pub mod args;
mod batch;
mod demo;
mod feed;
mod screen;
mod table;
mod terminal;
mod view;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

pub use self::args::Args;
use self::feed::Feed;
use self::view::View;
use crate::app::{self, Stdout};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let settings = args.judging.settings()?.interval(args.interval);
    let simulator = args.common.simulator()?;
    let watcher = args.watch.watcher_on(&args.common, settings, simulator.clone())?;
    let is_screen = io::stdout().is_terminal()
        && io::stdin().is_terminal()
        && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb");
    let is_batch = args.batch || args.count.is_some() || args.common.json || !is_screen;

    let (feed, first) = Feed::start(watcher, simulator)?;
    let mut view = View::new(first, args.by, args.sort);
    view.filter(&args.hosts.join(","))?;
    if let Some(warning) = view.absence.as_ref().filter(|_| is_batch) {
        app::warn(warning);
    }
    let signal = match is_batch {
        true => batch::run(&feed, view, &args, out)?,
        false => terminal::run(&feed, view)?,
    };
    drop(feed);
    // A shell tells an interrupted program from one that ended.
    Ok(signal.into_iter().try_for_each(signal_hook::low_level::emulate_default_handler)?)
}
