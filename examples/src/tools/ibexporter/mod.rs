//! Exports the fabric and the local host to Prometheus.
//!
//! An [`Exporter`] sweeps and gives [`Metrics`]. A [`Server`] hands out
//! the last of them, and knows nothing of the fabric.
//!
//! ```
//! use ibmad::Client;
//! use ibnetdisc::monitor::{Monitor, Settings, Watcher};
//! use ibnetdisc::sim::Simulator;
//! use ibtools::tools::ibexporter::Exporter;
//!
//! let sim = Simulator::demo();
//! let connect = move || Ok(Client::new(sim.attach_origin()?));
//! let watcher = Watcher::new(Monitor::new(Settings::new()), connect);
//! let mut exporter = Exporter::new().fabric(watcher);
//!
//! assert!(exporter.sweep().to_string().contains("\ninfiniband_exporter_stale 0\n"));
//! ```

pub mod args;
mod exporter;
mod host;
mod metrics;
mod names;
mod page;
mod server;

use std::io::Write;
use std::process::ExitCode;

pub use self::args::Args;
pub use self::exporter::Exporter;
pub use self::metrics::Metrics;
pub use self::page::Page;
pub use self::server::{MAX_CLIENTS, Server};
use crate::app::{self, Stdout, Stop};
use crate::flags::Host;
use anyhow::{Context, bail, ensure};
use ibmad::types::Counter;
use ibnetdisc::monitor::Watcher;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    ensure!(!args.common.json, "metrics have no JSON form; try ibqueryerrors or ibhealth");
    let mut exporter = Exporter::new().lean(args.lean);
    if !args.no_host {
        let host = Host { sysfs_root: args.sysfs_root.clone(), ..Host::default() };
        exporter = exporter.host(host.sysfs()?, args.host_devices.clone());
    }
    if !args.no_fabric {
        exporter = exporter.fabric(watcher(&args)?);
    }
    if args.once { print_once(exporter, &args, out) } else { serve(exporter, &args) }
}

fn watcher(args: &Args) -> anyhow::Result<Watcher> {
    let counters = Counter::all().filter(|counter| args.details || counter.detail_of().is_none());
    let settings = args.judging.settings()?.counters(counters);
    let settings = settings.interval(args.interval).discovery_interval(args.discovery_interval);
    args.watch.watcher(&args.common, settings.phy_interval(args.phy.then_some(args.phy_interval)))
}

/// Tells what the last look left unread, or had to do without.
fn complain(watcher: &mut Watcher) {
    for warning in watcher.take_warnings() {
        app::warn(warning);
    }
    let Some(seen) = watcher.monitor().observation() else { return };
    app::problems(seen.fabric()).for_each(|problem| log::warn!("{problem}"));
    let is_first = watcher.monitor().earlier().is_none();
    if let Some(error) = seen.service_levels().failure().filter(|_| is_first) {
        app::warn(format_args!("{error}; going on with SL 0"));
    }
}

fn print_once(mut exporter: Exporter, args: &Args, out: &mut Stdout) -> anyhow::Result<()> {
    let metrics = exporter.sweep();
    exporter.watcher.iter_mut().for_each(complain);
    match &args.output {
        Some(path) => app::save_report(path, |file| write!(file, "{metrics}"))?,
        None => write!(out, "{metrics}")?,
    }
    if let Some(cause) = metrics.failure() {
        bail!("{cause}");
    }
    Ok(())
}

fn serve(mut exporter: Exporter, args: &Args) -> anyhow::Result<()> {
    // A subscriber first takes its leave of the SA. Any other has nothing to finish.
    if !args.watch.subscribe || args.no_fabric {
        Stop::exit_on_signal()?;
    }
    let stop = Stop::on_signal()?;
    let server = Server::start(&args.listen);
    let server = server.with_context(|| format!("cannot listen on {}", args.listen))?;
    app::print(format_args!("serving http://{}/metrics", server.address()));
    while !stop.is_asked() {
        if let Some(watcher) = &mut exporter.watcher {
            let Some(events) = watcher.wait(Stop::SLICE) else { continue };
            events.iter().for_each(app::print);
            complain(watcher);
        }
        server.publish(Page::new(&exporter.metrics())?);
        if args.no_fabric {
            stop.sleep(args.interval);
        }
    }
    Ok(())
}
