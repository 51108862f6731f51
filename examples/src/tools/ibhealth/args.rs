//! The flags of `ibhealth`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use ibnetdisc::health::Check;

use super::host::HostFlags;
use super::phy::PhyFlags;
use super::plan::PlanFlags;
use super::routes::RouteFlags;
use crate::flags::{Common, Ignore, Names, Security, Source, ThresholdFile, pause};

const STATUSES: &str = "Exit status: 0 healthy, 1 warning, 2 critical, 3 could not check";

/// Say what is wrong with a fabric or this host, and what to do about it
#[derive(Debug, clap::Parser)]
#[command(name = "ibhealth", after_help = STATUSES, after_long_help = checks())]
pub struct Args {
    /// Check only these hosts, such as 'gpu[09-24]', and the links between them; with
    /// --load-cache, nothing else is discovered
    #[arg(long, value_name = "HOSTS", conflicts_with_all = ["security", "partitions", "host", "expect"])]
    pub nodes: Vec<String>,
    /// Keep reading for so many seconds, to see what is going wrong now; --host reads only at the
    /// start and the end
    #[arg(long, value_name = "SECONDS", value_parser = pause)]
    pub interval: Option<Duration>,
    /// Count only what changed since the run that wrote this file, and then update it
    #[arg(long, value_name = "FILE", conflicts_with = "load_cache")]
    pub state: Option<PathBuf>,
    /// Also write all that was read to this file, for --load-cache and ibsimulate
    #[arg(long, value_name = "FILE", conflicts_with = "host")]
    pub save: Option<PathBuf>,
    /// Print one line that names the faults and their places
    #[arg(long, conflicts_with = "json")]
    pub brief: bool,
    /// Read every forwarding table, and look for dead ends, loops, deadlock and imbalance
    #[arg(long)]
    pub routes: bool,
    /// The checks that are off.
    #[command(flatten)]
    pub checks: Ignore,
    /// Also write the report, with a map, as one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// The registers of NVIDIA's devices.
    #[command(flatten)]
    pub phy: PhyFlags,
    /// Keys and partitions.
    #[command(flatten)]
    pub security: Security,
    /// What the fabric should be.
    #[command(flatten)]
    pub plan: PlanFlags,
    /// Routes from files.
    #[command(flatten)]
    pub route: RouteFlags,
    /// Where the fabric comes from.
    #[command(flatten)]
    pub source: Source,
    /// The thresholds of counters.
    #[command(flatten)]
    pub thresholds: ThresholdFile,
    /// The names of nodes.
    #[command(flatten)]
    pub names: Names,
    /// The shared flags.
    #[command(flatten)]
    pub common: Common,
    /// The check of this host alone.
    #[command(flatten)]
    pub host: HostFlags,
}

impl Args {
    /// The host list of `--nodes`. Several add up, so that none goes unchecked.
    pub(super) fn hosts(&self) -> Option<String> {
        (!self.nodes.is_empty()).then(|| self.nodes.join(","))
    }

    /// Refuses to write a report over a file that this run reads.
    pub(super) fn check_outputs(&self) -> anyhow::Result<()> {
        let single = [&self.state, &self.names.node_name_map, &self.thresholds.threshold_file];
        let inputs = self.plan.expected.expect.iter().chain(&self.route.route_file);
        let inputs = inputs.chain(single.into_iter().flatten());
        let inputs = Vec::from_iter(inputs.filter_map(|path| path.canonicalize().ok()));
        for (report, path) in [("page", &self.html), ("work list", &self.plan.worklist)] {
            let Some(path) = path.as_ref().filter(|path| path.is_file()) else { continue };
            let is_input = path.canonicalize().is_ok_and(|path| inputs.contains(&path));
            ensure!(!is_input, "{}: the {report} would replace this file", path.display());
        }
        Ok(())
    }

    /// The checks that a flag asks for. If one of them cannot run, nothing is known to be healthy.
    pub(super) fn required(&self) -> impl Iterator<Item = Check> {
        let interval = self.interval.map(|_| Check::CounterGrowing);
        let interval = interval.into_iter().chain(self.phy.required());
        let counters = self.hosts().map(|_| Check::CounterThreshold);
        let security = self.security.is_wanted().then_some(Check::TenantsJoined);
        interval
            .chain(security)
            .chain(counters)
            .chain(self.routes.then_some(Check::RouteUnreachable))
    }
}

fn checks() -> String {
    let checks = Check::all().filter(|&check| check != Check::Custom);
    let lines = checks.map(|check| format!("  {check:22} {}\n", check.summary()));
    format!("Checks:\n{}\n{STATUSES}", lines.collect::<String>())
}
