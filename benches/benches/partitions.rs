//! What keys and the audit of partitions cost at Selene's size: 560 hosts with 8 adapters each.
//!
//! `cargo bench -p ibbenches --bench partitions` prints a table. The time on the wire is that of
//! the simulator's clock, on which an agent takes 0.2 ms for a MAD. The other is this machine's,
//! and includes the simulator's own work.

use std::error::Error;
use std::fmt::Write;
use std::time::{Duration, Instant};
use std::{fs, path::Path};

use ibmad::types::PKey;
use ibmad::wire::Key;
use ibmad::{Client, Config, Operation, Transport};
use ibnetdisc::format::KeyFolder;
use ibnetdisc::health::{Checkup, Verdict};
use ibnetdisc::partitions::{PartitionFile, Partitions};
use ibnetdisc::sim::{Change, Shape, Simulator};
use ibnetdisc::{Discovery, Fabric, Node};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RAILS: usize = 8;
const HOSTS_PER_TENANT: usize = 4;

fn main() -> Result<()> {
    println!("hosts  step                            MADs  wire ms  here ms");
    for hosts in [560, 4480] {
        let sim = Simulator::new(&Shape::rail_optimised(hosts, RAILS as _).build()?);
        let fabric = run(&sim, Config::new(), hosts, "discovery, no keys", Discovery::new())?;
        let folder = tempfile::tempdir()?;
        let text = secure(&sim, &fabric, folder.path())?;

        let keys = timed(hosts, "reading the key folder", || KeyFolder::open(folder.path()))?;
        let config = Config::new().keys(keys);
        let fabric = run(&sim, config.clone(), hosts, "discovery, key per port", Discovery::new())?;
        let partitions = run(
            &sim,
            config,
            hosts,
            "reading partitions",
            Partitions::read(&fabric).check_identity(false),
        )?;
        let file: PartitionFile = timed(hosts, "reading partitions.conf", || text.parse())?;
        let plain = Checkup::new(&fabric);
        timed(hosts, "checks, without the audit", || plain.run());
        let audit = plain.partitions(&partitions).partition_file(&file);
        let report = timed(hosts, "checks, with the audit", || audit.run());
        assert_eq!(report.verdict(), Verdict::Healthy, "{:?}", report.findings().first());
        assert!(partitions.iter().all(|(_, port)| port.violations().m_key == 0));
    }
    Ok(())
}

fn run<O>(
    sim: &Simulator,
    config: Config,
    hosts: u32,
    step: &str,
    operation: O,
) -> Result<O::Output>
where
    O: Operation<Error = ibmad::Error>,
{
    let mut client = Client::new(sim.attach_origin()?).with_config(config);
    let (clock, start) = (sim.attach_origin()?, Instant::now());
    let wire_start = clock.now();
    let output = client.run(operation)?;
    let [wire, here] = [clock.now() - wire_start, start.elapsed()].map(milliseconds);
    println!("{hosts:5}  {step:27} {:8} {wire:8.0} {here:8.1}", client.stats().smps);
    Ok(output)
}

fn timed<T>(hosts: u32, step: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let output = work();
    println!("{hosts:5}  {step:45} {:8.1}", milliseconds(start.elapsed()));
    output
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Gives each node its own key and each host a tenant, writes the key folder, and returns the
/// `partitions.conf` that says the same.
fn secure(sim: &Simulator, fabric: &Fabric, folder: &Path) -> Result<String> {
    let [mut keys, mut neighbors] = [String::new(), String::new()];
    let mut rules = "Default=0x7fff : ALL=limited, SELF=full, ALL_SWITCHES=full;\n".to_owned();
    let names = ibnetdisc::names::NameMap::new();
    for port in fabric.nodes().flat_map(Node::end_ports) {
        let (node, guid) = (port.node(), port.guid().ok_or("no GUID")?);
        sim.apply(Change::Protect(node.guid(), Key::new(!guid.get()), 2))?;
        writeln!(keys, "{guid} {:#018x}\n", !guid.get())?;
        for (near, far) in node.ports().filter_map(|near| Some((near, near.peer()?))) {
            let far_guid = far.guid().ok_or("no GUID")?;
            writeln!(neighbors, "{guid}:{} {far_guid}:{}\n", near.number(), far.number())?;
        }
        let Some(host) = names.host(node).filter(|_| fabric.origin() != Some(port)) else {
            continue;
        };
        let number: usize = host.name().trim_start_matches("node-").parse()?;
        let tenant = (1 + number / HOSTS_PER_TENANT) as u16;
        for key in [0x7fff, 0x8000 | tenant] {
            sim.apply(Change::Join(port.key(), PKey::new(key)))?;
        }
        writeln!(rules, "tenant{tenant}={tenant:#x} : {guid}=full;")?;
    }
    fs::write(folder.join("guid2mkey"), keys)?;
    fs::write(folder.join("neighbors"), neighbors)?;
    Ok(rules)
}
