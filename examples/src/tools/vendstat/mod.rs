//! Asks a Mellanox or NVIDIA device for its firmware and its vendor counters.

pub mod args;
pub mod attributes;
pub mod screen;

use std::process::ExitCode;

use anyhow::{Context, ensure};
use ibmad::op::{Get, Set};
use ibmad::wire::smp::NodeInfo;
use ibmad::wire::vendor::GeneralInfo;
use ibmad::wire::{Address, DrPath, Method};
use ibmad::{Client, ErrorKind};

pub use self::args::Args;
use self::attributes::{CounterGroupConfig, CounterGroupInfo, MAX_RECORDS, Record, access};
use self::screen::{Report, XmitWait};
use crate::app::{self, Stdout};

const INFINISCALE_III: u16 = 0xb924;
const NO_ANSWER: &str = "the device may be another vendor's, or want vs_key in ibdiag.conf";
const UNSURE_PORTS: &str =
    "the port numbers are rdma-core's, and may be off by one: they have 4 twice and no 20";

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let touches_memory = !args.reads.is_empty() || !args.writes.is_empty();
    let tasks = [
        args.group_info,
        args.groups.is_some(),
        touches_memory,
        args.general_info || args.xmit_wait,
    ];
    let task_count = tasks.into_iter().filter(|&is_asked| is_asked).count();
    ensure!(task_count > 0, "at least one of -N, -w, -i, -c, -R and -W must be specified");
    ensure!(
        args.reads.len().max(args.writes.len()) <= MAX_RECORDS,
        "-R and -W may each be given up to {MAX_RECORDS} times"
    );
    ensure!(task_count == 1, "give only one of these: -i; -c; -R and -W; -N and -w");

    let mut client = args.common.connect()?;
    let (device, port) = match &args.address {
        Some(text) => (args.addressing.resolve(&mut client, text)?, args.port.unwrap_or(0)),
        None => {
            let lid = client.local_port().lid.context("the local port has no LID")?;
            (lid.into(), client.run(NodeInfo::get(DrPath::LOCAL))?.local_port_num())
        }
    };
    // What was read or written before a failure is still shown.
    let mut report = Report::default();
    let outcome = ask(&args, &mut client, device, port, &mut report);
    if outcome.is_ok() || !report.is_empty() {
        app::write_report(out, args.common.json, &report)?;
    }
    outcome.map_err(|error| match error.downcast_ref().map(ibmad::Error::kind) {
        Some(ErrorKind::Timeout) => anyhow::anyhow!("{error}; {NO_ANSWER}"),
        _ => error,
    })
}

fn ask(
    args: &Args,
    client: &mut Client,
    device: Address,
    port: u8,
    report: &mut Report,
) -> anyhow::Result<()> {
    if args.group_info {
        let info = client.run(Get::<CounterGroupInfo>::new(device, port.into()))?;
        report.counter_group_masks =
            Some(info.masks().into_iter().take(info.count().into()).collect());
    } else if let Some(selects) = args.groups {
        let mut config = CounterGroupConfig::default();
        config.set_selects(selects);
        client.run(Set::new(device, port.into(), &config))?;
        let kept = client.run(Get::<CounterGroupConfig>::new(device, port.into()))?.selects();
        ensure!(kept == selects, "the device has groups {} and {} instead", kept[0], kept[1]);
        report.counter_groups = Some(selects);
    } else if args.reads.is_empty() && args.writes.is_empty() {
        let info = client.run(GeneralInfo::get(device))?;
        report.general_info = args.general_info.then(|| (&info).into());
        if args.xmit_wait {
            let model = info.device_id();
            ensure!(model == INFINISCALE_III, "-w needs an InfiniScale III, not device {model:#x}");
            let waits = report.xmit_wait.insert(xmit_wait(client, device)?);
            if waits.iter().any(|wait| wait.count > 0) {
                app::warn(UNSURE_PORTS);
            }
        }
    } else {
        for (method, records) in [(Method::GET, &args.reads), (Method::SET, &args.writes)] {
            if !records.is_empty() {
                let words = client.run(access(device, method, records))?;
                let masked =
                    words.into_iter().map(|word| Record { data: word.data & word.mask, ..word });
                report.config_space.get_or_insert_default().extend(masked);
            }
        }
    }
    Ok(())
}

/// The chip keeps the counters of its 24 ports 4 KiB apart.
fn xmit_wait(client: &mut Client, device: Address) -> Result<Vec<XmitWait>, ibmad::Error> {
    let record = |slot: u32| Record { address: 0x10_013c + (slot << 12), ..Record::default() };
    let records: Vec<_> = (1..=24).map(record).collect();
    let mut words = Vec::new();
    for part in records.chunks(16) {
        words.extend(client.run(access(device, Method::GET, part))?);
    }
    // rdma-core's numbers have port 4 twice and no port 20. So either the first 16 are one too low
    // or the last 8 one too high, and no public source says which.
    let labels = (4..=19).chain(21..=24).chain(1..=4);
    let mut waits = Vec::new();
    for ((label, record), word) in labels.zip(records).zip(words) {
        let port = (label != 4).then_some(label);
        waits.push(XmitWait { port, label, address: record.address, count: word.data });
    }
    Ok(waits)
}
