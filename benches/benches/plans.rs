//! The time to read a plan and to check a fabric against it, at three sizes.
//!
//! `cargo bench -p ibbenches --bench plans` prints a table. The miswired plan has every switch's
//! ports in reverse, so that each cable is in the work list. The largest plan, near the limit,
//! comes first, as its memory is the peak of the process so far.

use std::error::Error;
use std::fmt::Write;
use std::time::{Duration, Instant};

use ibbenches::pod_ring;
use ibnetdisc::FabricBuilder;
use ibnetdisc::format::NameMap;
use ibnetdisc::health::Checkup;
use ibnetdisc::plan::{self, Plan};
use ibnetdisc::types::{Guid, NodeType};

const RUNS: usize = 3;
/// A switch of [`pod_ring`] has so many ports.
const PORTS: u8 = 64;

fn main() -> Result<(), Box<dyn Error>> {
    largest()?;
    println!("plan        nodes   cables    tasks  read ms  checkup ms  us/cable");
    for pods in [4, 44] {
        let (fabric, mut csv) = (pod_ring(pods)?, Vec::new());
        plan::write_csv(&fabric, &NameMap::new(), &mut csv)?;
        let right = String::from_utf8(csv)?;
        let switches = fabric.switches().filter_map(|node| Some(node.description()?.to_string()));
        let switches: std::collections::HashSet<_> = switches.collect();
        let reversed = |end: &[&str]| match end[1].parse::<u8>() {
            Ok(port) if switches.contains(end[0]) => format!("{},{}", end[0], PORTS + 1 - port),
            _ => end.join(","),
        };
        let rows = right.lines().map(|row| {
            Vec::from_iter(Vec::from_iter(row.split(',')).chunks(2).map(reversed)).join(",") + "\n"
        });
        for (name, text) in [("right", &right), ("miswired", &rows.collect())] {
            let (plan, read) = best(|| Plan::parse(text));
            let plan = plan?;
            let (work, checkup) = best(|| Checkup::new(&fabric).plan(&plan).run().work_list());
            let (nodes, cables, tasks) = (fabric.nodes().count(), plan.len(), work.tasks().len());
            let each = (read + checkup) * 1e3 / cables as f64;
            println!(
                "{name:8} {nodes:8} {cables:8} {tasks:8} {read:8.1} {checkup:11.1} {each:9.1}"
            );
        }
    }
    Ok(())
}

/// 990,000 cables. No subnet has the LIDs for so many hosts, so they join switches.
fn largest() -> Result<(), Box<dyn Error>> {
    const SWITCHES: usize = 33_000;
    const HALF: u8 = 30;
    let far = |switch: usize, port: u8| (switch + usize::from(port).pow(2)) % SWITCHES;
    let cables = || (0..SWITCHES).flat_map(|switch| (1..=HALF).map(move |port| (switch, port)));
    let mut text = "StartDevice,StartPort,EndDevice,EndPort,Length\n".to_owned();
    for (switch, port) in cables() {
        writeln!(text, "sw-{switch},{port},sw-{},{},{port} m", far(switch, port), HALF + port)?;
    }
    let (plan, read) = best(|| Plan::parse(&text));
    let plan = plan?;
    println!("{} cables: read in {read:.0} ms, peak {}", plan.len(), peak_memory()?);
    drop(text);

    let mut builder = FabricBuilder::new();
    let mut nodes = Vec::new();
    for switch in 0..SWITCHES {
        let node = builder.add_node(Guid::new(switch as u64 + 1), NodeType::SWITCH, 2 * HALF)?;
        builder.node_mut(node).description(&*format!("MF0;sw-{switch}:MQM9700/U1"));
        nodes.push(node);
    }
    for (switch, port) in cables() {
        builder.link((nodes[switch], port), (nodes[far(switch, port)], HALF + port))?;
    }
    let fabric = builder.build();
    let (_, without) = best(|| Checkup::new(&fabric).run());
    let (report, with) = best(|| Checkup::new(&fabric).plan(&plan).run());
    let (tasks, peak) = (report.work_list().tasks().len(), peak_memory()?);
    println!(
        "all checks: {with:.0} ms, {without:.0} ms without the plan, {tasks} tasks, peak {peak}\n"
    );
    Ok(())
}

fn peak_memory() -> std::io::Result<String> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    Ok(peak.unwrap_or("unknown").trim().to_owned())
}

/// The result, and the least time of several runs in milliseconds.
fn best<T>(run: impl Fn() -> T) -> (T, f64) {
    let mut least = Duration::MAX;
    let mut timed = || {
        let start = Instant::now();
        let result = run();
        least = least.min(start.elapsed());
        result
    };
    (1..RUNS).for_each(|_| drop(timed()));
    (timed(), least.as_secs_f64() * 1e3)
}
