//! Prints what happens to the fabric.

pub mod args;
mod screen;

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, bail};
use ibnetdisc::monitor::{Event, EventKind, Monitor, Settings, Watcher};
use signal_hook::consts::{SIGINT, SIGTERM};

pub use self::args::Args;
use crate::app::{self, Stdout};

/// How long a signal may wait to be noticed.
const SLICE: Duration = Duration::from_millis(200);

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    match &args.watch.state {
        Some(state) if args.faults => list(state, args.common.json, out),
        Some(state) if !args.accept.is_empty() => accept(state, &args, out),
        _ => watch(&args, out),
    }
}

fn list(state: &Path, json: bool, out: &mut Stdout) -> anyhow::Result<()> {
    let read = || anyhow::Ok(Monitor::read_state(Settings::new(), File::open(state)?)?);
    let monitor = read().with_context(|| state.display().to_string())?;
    Ok(monitor.faults().iter().try_for_each(|fault| screen::fault(out, json, fault))?)
}

fn accept(state: &Path, args: &Args, out: &mut Stdout) -> anyhow::Result<()> {
    let accepted = Watcher::request_acceptance(state, &args.accept)?;
    if accepted.is_empty() {
        app::print("there is nothing to accept");
    }
    for id in accepted {
        match args.common.json {
            true => screen::json_line(out, &serde_json::json!({ "accepted": id }))?,
            false => writeln!(out, "accepted {}", ibmad::types::Text::from(id.as_str()))?,
        }
    }
    Ok(())
}

fn watch(args: &Args, out: &mut Stdout) -> anyhow::Result<()> {
    let settings = args.judging.settings()?.interval(args.interval);
    let mut watcher = args.watch.watcher(&args.common, settings)?;
    let is_stopped = catch_signals()?;
    let mut tell = |event: &Event| {
        screen::event(out, args.common.json, event)?;
        out.flush()
    };

    let mut opened = Vec::new();
    let mut lost = None;
    watcher.look_and_tell(|event| {
        opened.extend(event.opens.clone());
        if event.kind == EventKind::WatchLost {
            // If nothing at all was seen, that is the tool's error and no event.
            lost = Some(event.clone());
            return Ok(());
        }
        tell(event)
    })?;
    watcher.take_warnings().into_iter().for_each(app::warn);
    let monitor = watcher.monitor();
    let Some(fabric) = monitor.observation().map(|seen| seen.fabric()) else {
        bail!("{}", monitor.failure().context("the fabric was not seen")?);
    };
    if let Some(event) = &lost {
        tell(event)?;
    }
    if !args.once {
        let (nodes, links) = (fabric.nodes().count(), fabric.links().count());
        app::print(format_args!("watching {nodes} nodes and {links} links"));
    }
    for fault in monitor.faults().iter().filter(|fault| !opened.contains(fault)) {
        app::print(format_args!("still open: {}", screen::describe(fault)));
    }
    while !args.once && !is_stopped.load(Ordering::Relaxed) {
        if watcher.wait_until_due(SLICE) {
            watcher.look_and_tell(&mut tell)?;
        }
        watcher.take_warnings().into_iter().for_each(app::warn);
    }
    Ok(())
}

/// A first signal lets the look end and the subscription leave. A second ends the tool at once.
fn catch_signals() -> anyhow::Result<Arc<AtomicBool>> {
    let is_stopped = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&is_stopped))?;
        signal_hook::flag::register(signal, Arc::clone(&is_stopped))?;
    }
    Ok(is_stopped)
}
