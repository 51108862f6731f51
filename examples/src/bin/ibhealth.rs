//! Says what is wrong with a fabric or this host, and what to do about it.

use std::process::ExitCode;
use std::thread;

use anyhow::Context;
use ibnetdisc::format::{self, NameMap, Thresholds};
use ibnetdisc::health::{Checkup, HostCheckup, Managers, Report};
use ibnetdisc::routes::ReadTables;
use ibnetdisc::{Discovery, Fabric, Sweep};
use ibsysfs::{Device, ErrorKind, LinkLayer, Snapshot};
use ibtools::app::{self, Host, Stdout, with_progress};
use ibtools::cli::ibhealth::Args;
use ibtools::render::graph::Graph;
use ibtools::render::health::{Summary, Verdict};

fn main() -> ExitCode {
    app::main_failing_with(Verdict::Unknown as u8, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<ExitCode> {
    let (names, thresholds) = (args.names.load()?, args.thresholds.load()?);
    let expected = args.expect.as_deref().map(app::load_fabric).transpose()?;
    let (fabric, report) = if args.host {
        (None, check_host(&args, &thresholds)?)
    } else {
        let (fabric, report) = check_fabric(&args, &thresholds, &names, expected.as_ref())?;
        (Some(fabric), report)
    };

    let summary = Summary::new(&report, fabric.as_ref(), &args.demanded(), args.interval);
    // Before printing, so that a closed pipe does not cost the page.
    let saved = args.html.as_ref().map(|path| {
        let graph = fabric.as_ref().map(|fabric| Graph::new(fabric, expected.as_ref()));
        format::save(path, |mut page| summary.write_html(&mut page, graph.as_ref(), &names))
    });
    if args.common.json {
        app::write_json(out, &summary)?;
    } else {
        summary.write_text(out, args.common.verbosity.verbose > 0)?;
    }
    saved.transpose()?;
    Ok(ExitCode::from(summary.verdict() as u8))
}

fn check_fabric(
    args: &Args,
    thresholds: &Thresholds,
    names: &NameMap,
    expected: Option<&Fabric>,
) -> anyhow::Result<(Fabric, Report)> {
    let judge = |checkup: Checkup<'_>| {
        let checkup = checkup.thresholds(thresholds).names(names).ignore(args.ignore.clone());
        expected.into_iter().fold(checkup, Checkup::expected).run()
    };
    if let Some(fabric) = args.source.saved()? {
        let report = judge(Checkup::new(&fabric));
        return Ok((fabric, report));
    }
    let mut client = args.source.connect(&args.common)?;
    let (fabric, paths) =
        args.common.discover_beside(&mut client, Discovery::new(), app::paths())?;
    let service_levels = app::service_levels(paths);
    let managers = client.run(Managers::get(&fabric))?;
    let tables = args.routes.then(|| with_progress("reading routes", ReadTables::new(&fabric)));
    let tables = tables.map(|read| client.run(read)).transpose()?;

    let mut sweep = || {
        let sweep = Sweep::new(&fabric).service_levels(service_levels.iter().copied());
        client.run(with_progress("reading counters", sweep))
    };
    let earlier = args.interval.map(|wait| sweep().inspect(|_| thread::sleep(wait))).transpose()?;
    let readings = sweep()?;

    let checkup = Checkup::new(&fabric).managers(&managers).readings(&readings);
    let checkup = earlier.iter().fold(checkup, Checkup::since);
    let report = judge(tables.iter().fold(checkup, Checkup::routes));
    Ok((fabric, report))
}

fn check_host(args: &Args, thresholds: &Thresholds) -> anyhow::Result<Report> {
    let read = || read_host(args);
    let earlier = args.interval.map(|wait| read().inspect(|_| thread::sleep(wait))).transpose()?;
    let snapshot = read()?;
    let checkup = HostCheckup::new(&snapshot).thresholds(thresholds).ignore(args.ignore.clone());
    let checkup = args.expect_ports.into_iter().fold(checkup, HostCheckup::expect_ports);
    let checkup = args.expect_rate.into_iter().fold(checkup, HostCheckup::expect_rate);
    Ok(earlier.iter().fold(checkup, HostCheckup::since).run())
}

/// The chosen ports. No counter of an Ethernet device is read, as that can flood the kernel's log.
fn read_host(args: &Args) -> anyhow::Result<Snapshot> {
    let sysfs = Host { sysfs_root: args.sysfs_root.clone(), json: false }.sysfs()?;
    let is_wanted = |device: &Device| {
        let is_foreign = |port: &ibsysfs::Port| {
            port.link_layer().is_ok_and(|layer| layer != LinkLayer::InfiniBand)
        };
        args.common.local_device.as_ref().is_none_or(|name| name == device.name())
            && !device.ports().is_ok_and(|ports| ports.iter().all(is_foreign))
    };
    let mut snapshot = match sysfs.snapshot_where(is_wanted) {
        Err(error) if error.kind() == ErrorKind::NoDevices => Snapshot::default(),
        snapshot => snapshot.context("cannot list the devices")?,
    };
    for device in &mut snapshot.devices {
        device.ports.retain(|port| args.common.local_port.is_none_or(|n| n == port.number));
    }
    Ok(snapshot)
}
