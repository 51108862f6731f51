//! Prints what happens to the fabric.

pub mod args;
mod screen;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};
use ibnetdisc::health::{Event, EventKind, StateFile};

pub use self::args::Args;
use crate::app::{self, Stdout, Stop};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let json = args.common.json;
    match (&args.watch.state, &args.history) {
        (Some(state), Some(place)) => history(state, place.as_deref(), json, out),
        (Some(state), _) if args.faults => list(state, json, out),
        (Some(state), _) if !args.accept.is_empty() => accept(state, &args, out),
        _ => watch(&args, out),
    }
}

fn list(state: &Path, json: bool, out: &mut Stdout) -> anyhow::Result<()> {
    let memory = StateFile::read(state)?;
    for (faults, is_pending) in [(memory.faults(), false), (memory.pending(), true)] {
        for fault in faults {
            screen::fault(out, json, fault, is_pending)?;
        }
    }
    Ok(())
}

fn history(state: &Path, place: Option<&str>, json: bool, out: &mut Stdout) -> anyhow::Result<()> {
    let memory = StateFile::read(state)?;
    let events = match place {
        Some(place) => memory.history_of(place)?,
        None => memory.history().collect(),
    };
    if events.is_empty() {
        app::print("no event is remembered");
    }
    for event in events {
        screen::past_event(out, json, event)?;
    }
    Ok(())
}

fn accept(state: &Path, args: &Args, out: &mut Stdout) -> anyhow::Result<()> {
    let accepted = StateFile::request_acceptance(state, &args.accept)?;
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
    let settings = settings.phy_interval(args.phy.then_some(args.phy_interval));
    let mut watcher = args.watch.watcher(&args.common, settings)?;
    // A first signal lets the look end and the subscription leave.
    let stop = Stop::on_signal()?;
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
    for warning in watcher.take_warnings() {
        app::warn(warning);
    }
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
    while !args.once && !stop.is_asked() {
        if watcher.wait_until_due(Stop::SLICE) {
            watcher.look_and_tell(&mut tell)?;
        }
        for warning in watcher.take_warnings() {
            app::warn(warning);
        }
    }
    Ok(())
}
