//! `--host`: the check of this host alone.

use std::path::PathBuf;
use std::thread;

use anyhow::Context;
use ibnetdisc::format::Thresholds;
use ibnetdisc::health::{HostCheckup, HostState, Report, Verdict};
use ibnetdisc::types::{PKey, Rate, parse_integer};
use ibsysfs::{Device, Port, Snapshot};

use super::Args;
use crate::app;
use crate::flags::Host;

const HOST: &str = "This host alone";
const FABRIC_FLAGS: [&str; 9] = [
    "load_cache",
    "from_sa",
    "sim",
    "expect",
    "routes",
    "pcap",
    "replay",
    "security",
    "partitions",
];

/// `--host`, and the flags that go with it.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct HostFlags {
    /// Check only this host's ports, from sysfs; -C and -P narrow them down
    #[arg(long, conflicts_with_all = FABRIC_FLAGS, help_heading = HOST)]
    pub host: bool,
    /// Expect at least so many active InfiniBand ports
    #[arg(long, value_name = "COUNT", requires = "host", help_heading = HOST)]
    #[arg(conflicts_with_all = FABRIC_FLAGS)]
    pub expect_ports: Option<usize>,
    /// Expect each of these to be there and active; others may be down
    #[arg(long, value_name = "DEVICE[:PORT]", value_delimiter = ',', value_parser = device)]
    #[arg(requires = "host", conflicts_with_all = FABRIC_FLAGS, help_heading = HOST)]
    pub expect_devices: Vec<(String, Option<u8>)>,
    /// Expect every cable, or with --host each port, to run at this rate in Gb/s or more
    #[arg(long, value_name = "RATE", value_parser = rate)]
    pub expect_rate: Option<Rate>,
    /// Expect them to hold these P_Keys; one with the top bit, as 0x8010, asks for a full member
    #[arg(long, value_name = "KEY", value_delimiter = ',', value_parser = pkey, requires = "host")]
    #[arg(conflicts_with_all = FABRIC_FLAGS, help_heading = HOST)]
    pub expect_pkey: Vec<PKey>,
    /// Read this copy of sysfs: the folder that holds class/
    #[arg(long = "sysfs", value_name = "ROOT", requires = "host", help_heading = HOST)]
    #[arg(conflicts_with_all = FABRIC_FLAGS)]
    pub sysfs_root: Option<PathBuf>,
}

pub(super) fn check_host(args: &Args, thresholds: &Thresholds) -> anyhow::Result<Report> {
    let state = args.state.as_ref().map(HostState::load).transpose();
    let state = state.context("cannot use --state; to start anew, delete the file")?;
    let first =
        args.interval.map(|wait| read(args).inspect(|_| thread::sleep(wait))).transpose()?;
    let now = read(args)?;
    // The state is the older of the two, so it misses nothing that the first reading would show.
    let remembered = state.as_ref().and_then(HostState::baseline).cloned();
    // Totals that go into the state are never judged again, so a first run judges them.
    let only_new = if state.is_some() { remembered.is_some() } else { first.is_some() };
    let earlier = remembered.map(|baseline| narrow(baseline, args)).or(first.clone());

    let mut checkup =
        HostCheckup::new(&now).thresholds(thresholds).ignore(args.checks.ignore.clone());
    checkup = checkup.only_new(only_new);
    checkup = checkup.expect_pkeys(args.host.expect_pkey.iter().copied());
    for (name, port) in &args.host.expect_devices {
        checkup = checkup.expect_device(name, *port);
    }
    let checkup = checkup.expect_ports(args.host.expect_ports).expect_rate(args.host.expect_rate);
    let report = checkup.since(earlier.as_ref()).require(args.required()).run();

    if let Some((mut state, path)) = state.zip(args.state.as_ref()) {
        first.iter().chain([&now]).for_each(|snapshot| state.update(snapshot));
        match state.save(path) {
            // A full disk must not hide a dead port.
            Err(error) if report.verdict() == Verdict::Critical => app::warn(error),
            saved => saved.context("cannot save --state")?,
        }
    }
    Ok(report)
}

/// The InfiniBand adapters, and the devices that a flag names.
fn read(args: &Args) -> anyhow::Result<Snapshot> {
    let sysfs = Host { sysfs_root: args.host.sysfs_root.clone(), json: false }.sysfs()?;
    let is_wanted = |device: &Device, is_adapter: bool| {
        let is_foreign = |port: &Port| port.is_infiniband() == Ok(false);
        let is_other = || device.ports().is_ok_and(|p| !p.is_empty() && p.iter().all(is_foreign));
        let is_chosen = args.common.local_device.as_ref().map(|name| name == device.name());
        let is_expected = args.host.expect_devices.iter().any(|(name, _)| name == device.name());
        is_chosen != Some(false)
            && (is_expected || (is_chosen.unwrap_or(is_adapter) && !is_other()))
    };
    let snapshot = sysfs.adapter_snapshot_where(is_wanted).context("cannot list the devices")?;
    let mut snapshot = narrow(snapshot, args);
    if !args.host.expect_pkey.is_empty() {
        sysfs.add_pkeys(&mut snapshot);
    }
    Ok(snapshot)
}

/// Keeps to `-C` and `-P`.
fn narrow(mut snapshot: Snapshot, args: &Args) -> Snapshot {
    if args.common.local_device.is_some() {
        snapshot.unclaimed.clear();
    }
    snapshot.devices.retain_mut(|device| {
        let is_unreadable = device.ports.is_empty();
        device.ports.retain(|port| args.common.local_port.is_none_or(|n| n == port.number));
        args.common.local_device.as_ref().is_none_or(|name| *name == device.name)
            && (is_unreadable || !device.ports.is_empty())
    });
    snapshot
}

fn pkey(text: &str) -> Result<PKey, &'static str> {
    let key = text.parse::<PKey>().ok().filter(|key| key.partition() != 0);
    key.ok_or("expected a P_Key such as 0x8010")
}

fn device(text: &str) -> Result<(String, Option<u8>), &'static str> {
    const INVALID: &str = "expected devices or ports with commas between, such as mlx5_0,mlx5_3:1";
    let (name, port) = match text.split_once(':') {
        Some((name, port)) => (name.trim(), Some(parse_integer(port).map_err(|_| INVALID)?)),
        None => (text.trim(), None),
    };
    let is_name = !name.is_empty() && !name.contains(char::is_whitespace);
    is_name.then(|| (name.to_owned(), port)).ok_or(INVALID)
}

fn rate(text: &str) -> Result<Rate, &'static str> {
    let text = text.trim().to_lowercase();
    let units = ["gb/sec", "gb/s", "gbps", "gb", "g"];
    let number = units.iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text);
    let gigabits = number.trim().parse::<f64>().ok().filter(|rate| (1.0..1e5).contains(rate));
    let rate = gigabits.map(|rate| Rate::from_bits_per_second((rate * 1e9).round() as u64));
    rate.ok_or("expected a rate in Gb/s, such as 400")
}
