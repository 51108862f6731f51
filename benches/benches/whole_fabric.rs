//! Every operation and tool that handles a whole fabric, at two sizes and on another shape.
//!
//! `cargo bench -p ibbenches --bench whole_fabric` prints a Markdown table. A number after `--` gives
//! the hosts of the smallest fabric, and any other word keeps only the rows that have it.
//!
//! All runs on the embedded simulator, whose clock is virtual. So a time is the processor's, and has
//! the simulator's own work in it. Memory is the peak of the heap, beyond the operation's inputs.

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, hint, io};

use ibmad::Client;
use ibmad::types::LinkSpeed;
use ibnetdisc::format::{NameMap, cache};
use ibnetdisc::health::Checkup;
use ibnetdisc::impact::{Impact, Outage};
use ibnetdisc::phy::PhySweep;
use ibnetdisc::plan::{self, Plan};
use ibnetdisc::routes::{Routing, Traces};
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::structure::Structure;
use ibnetdisc::{Discovery, Fabric, Survey, Sweep, diff};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// With its switches, a fat tree of so many hosts has about 2,000 nodes.
const HOSTS: u32 = 1_850;
/// Set in a copy of this program that is to act as a tool. It names the file for the heap's peak.
const AS_TOOL: &str = "WHOLE_FABRIC_TOOL";

/// They run in this order in one folder, so a later one may read what an earlier one wrote. A filter
/// must keep both.
const TOOLS: &[&str] = &[
    "ibnetdiscover --sim=fabric",
    "ibnetdiscover --sim=fabric --from-sa",
    "ibnetdiscover --sim=fabric --diff fabric",
    "ibnetdiscover --load-cache fabric --json",
    "ibnodes --sim=fabric",
    "iblinkinfo --sim=fabric",
    "ibqueryerrors --sim=fabric",
    "ibidsverify --sim=fabric",
    "ibdiscover --sim=fabric",
    "saquery --sim=fabric",
    "dump_fts --sim=fabric",
    "dump_fts --sim=fabric -n",
    "ibroute --sim=fabric 1",
    "ibtracert --sim=fabric --ports-file lids",
    "ibtracert --sim=fabric --ports-file names",
    "ibtopo --sim=fabric",
    "ibtopo --sim=fabric --slurm",
    "ibtopo --sim=fabric --plan",
    "ibimpact --sim=fabric leaf-1-2",
    "ibphy --sim=fabric",
    "ibhealth --sim=fabric",
    "ibhealth --sim=fabric --expect plan.csv",
    "ibhealth --sim=fabric --state state",
    "ibhealth --sim=fabric --html page.html",
    "ibhealth --sim=fabric --routes",
    "ibhealth --sim=fabric --phy",
    "ibhealth --sim=fabric --phy --routes --save look",
    "ibhealth --load-cache look",
    "ibhealth --sim=look --phy",
    "ibwatch --sim=fabric --once",
    "ibtop --sim=fabric -n 1 --interval 0.1",
    "ibexporter --sim=fabric --once --no-host",
    "ibcollect --sim=fabric -o bundle.tar.gz",
];

/// The rows of one fabric.
struct Column<'a> {
    filter: &'a str,
    /// A name, seconds and megabytes.
    rows: Vec<(String, f64, f64)>,
}

fn main() -> Result<ExitCode> {
    if let Some(report) = env::var_os(AS_TOOL) {
        let status = ibtools::main(env::args_os().skip(1).collect());
        fs::write(report, HEAP.peak_usage().to_string())?;
        return Ok(status);
    }
    let words = Vec::from_iter(env::args().skip(1).filter(|word| word != "--bench"));
    let hosts = words.iter().find_map(|word| word.parse().ok()).unwrap_or(HOSTS);
    let filter = words.iter().find(|word| word.parse::<u32>().is_err()).map_or("", String::as_str);
    let xdr = Shape::rail_optimised(hosts.div_ceil(4), 8).radix(144).speed(LinkSpeed::XDR);
    let (mut sizes, mut columns) = (Vec::new(), Vec::new());
    for shape in [Shape::fat_tree(hosts), Shape::fat_tree(10 * hosts), xdr] {
        let mut column = Column { filter, rows: Vec::new() };
        let fabric = column.operations(shape)?;
        column.tools(&fabric)?;
        sizes.push((fabric.nodes().count(), fabric.links().count()));
        columns.push(column.rows);
    }

    let [small, large, other] = [sizes[0].0, sizes[1].0, sizes[2].0];
    println!("| Job | {small} nodes, s | {large}, s | Growth | MB | XDR with {other}, s | MB |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (((name, small, _), (_, large, megabytes)), (_, other, others)) in
        columns[0].iter().zip(&columns[1]).zip(&columns[2])
    {
        let growth = large / small;
        println!(
            "| `{name}` | {small:.3} | {large:.2} | {growth:.0} | {megabytes:.0} | {other:.2} | {others:.0} |"
        );
    }
    let growth = sizes[1].1 as f64 / sizes[0].1 as f64;
    println!("\nThe links grow {growth:.0} times, and the entries of all tables about 150 times.");
    Ok(ExitCode::SUCCESS)
}

impl Column<'_> {
    /// Runs `work` whether or not its row is wanted, as later rows may need its result.
    fn measure<T>(&mut self, name: &str, work: impl FnOnce() -> T) -> T {
        HEAP.reset_peak_usage();
        let (before, start) = (HEAP.current_usage(), Instant::now());
        let result = hint::black_box(work());
        let megabytes = HEAP.peak_usage().saturating_sub(before) as f64 / 1e6;
        if name.contains(self.filter) {
            self.rows.push((name.into(), start.elapsed().as_secs_f64(), megabytes));
        }
        result
    }

    fn operations(&mut self, shape: Shape) -> Result<Fabric> {
        let built = self.measure("Shape::build", || shape.build())?;
        let sim = self.measure("Simulator::new", || Simulator::new(&built));
        let mut client = Client::new(sim.attach_origin()?);
        let fabric = self.measure("Discovery", || client.run(Discovery::new()))?;
        self.measure("Sweep", || client.run(Sweep::new(&fabric).check_identity(false)))?;
        let observation = self.measure("Survey", || client.run(Survey::new()))?;
        self.measure("Checkup", || Checkup::of(&observation).run());
        self.measure("PhySweep", || client.run(PhySweep::new(&fabric).check_identity(false)))?;
        let routing = self.measure("Routing::read", || client.run(Routing::read(&fabric)))?;
        self.measure("Routing::audit", || routing.audit(&fabric));
        let lids = Vec::from_iter(fabric.cas().filter_map(|host| host.lid()));
        let pairs = lids.iter().copied().zip(lids.iter().copied().rev());
        self.measure("Traces", || client.run(Traces::new(pairs)))?;

        let structure = self.measure("Structure::of", || Structure::of(&fabric));
        let switch = fabric.switches().next_back().ok_or("the fabric has no switch")?;
        self.measure("Impact::of", || {
            Impact::of(&structure, &Outage::new().without(switch.chassis()))
        });
        self.measure("diff", || diff::diff(&built, &fabric));
        let mut csv = Vec::new();
        self.measure("plan::write_csv", || plan::write_csv(&fabric, &NameMap::new(), &mut csv))?;
        let csv = String::from_utf8(csv)?;
        let plan = self.measure("Plan::parse", || Plan::parse(&csv))?;
        self.measure("Checkup::plan", || Checkup::new(&fabric).plan(&plan).run());
        Ok(fabric)
    }

    fn tools(&mut self, fabric: &Fabric) -> Result<()> {
        let folder = tempfile::tempdir()?;
        write_inputs(fabric, folder.path())?;
        let [report, errors] = ["peak", "errors"].map(|name| folder.path().join(name));
        for line in TOOLS.iter().filter(|line| line.contains(self.filter)) {
            let mut tool = Command::new(env::current_exe()?);
            tool.args(line.split(' ')).env(AS_TOOL, &report).current_dir(&folder);
            tool.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&errors)?);
            let start = Instant::now();
            let status = tool.status()?;
            let seconds = start.elapsed().as_secs_f64();
            // 1 is a finding, such as the lack of a standby manager.
            if !matches!(status.code(), Some(0 | 1)) && !line.starts_with("ibimpact") {
                return Err(format!("{line}: {status}: {}", fs::read_to_string(&errors)?).into());
            }
            let megabytes = fs::read_to_string(&report)?.parse::<f64>()? / 1e6;
            self.rows.push((line.replace(" --sim=fabric", ""), seconds, megabytes));
        }
        Ok(())
    }
}

fn write_inputs(fabric: &Fabric, folder: &Path) -> Result<()> {
    let file = |name| File::create(folder.join(name)).map(io::BufWriter::new);
    cache::write(fabric, &mut file("fabric")?)?;
    plan::write_csv(fabric, &NameMap::new(), &mut file("plan.csv")?)?;
    // Each host sends to the one at the other end of the fabric.
    let hosts = Vec::from_iter(fabric.cas());
    let (mut lids, mut names) = (String::new(), String::new());
    for (from, to) in hosts.iter().zip(hosts.iter().rev()) {
        if let (Some(from), Some(to)) = (from.lid(), to.lid()) {
            lids += &format!("{from} {to}\n");
        }
        let [from, to] = [from, to].map(|host| host.description().unwrap_or_default());
        names += &format!("'{from}' '{to}'\n");
    }
    fs::write(folder.join("lids"), lids)?;
    Ok(fs::write(folder.join("names"), names)?)
}
