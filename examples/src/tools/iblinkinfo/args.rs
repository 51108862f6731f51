//! The flags of `iblinkinfo`.

use std::path::PathBuf;

use ibmad::types::{Guid, parse_integer};
use ibmad::wire::DrPath;

use crate::flags::{Common, Names, Source};
use crate::show::comparison::Check;

/// Report the state, width and speed of every link
#[derive(Debug, clap::Parser)]
#[command(name = "iblinkinfo", mut_arg("debug", |arg| arg.short(None)))]
pub struct Args {
    /// Show only the node with this port GUID, and scan only around it
    #[arg(short = 'S', long, value_name = "PORT_GUID")]
    #[arg(visible_short_alias = 'G', visible_alias = "port-guid")]
    pub switch: Option<Guid>,
    /// Show only the node at this directed route, and scan only around it
    #[arg(short = 'D', long = "Direct", value_name = "ROUTE")]
    pub route: Option<DrPath>,
    /// Show all the nodes that a partial scan finds
    #[arg(short, long)]
    pub all: bool,
    /// Scan so many hops from the start [default: 1 with -S or -D, else all]
    #[arg(short = 'n', long, value_parser = parse_integer::<u8>)]
    pub hops: Option<u8>,
    /// Show only ports that are down
    #[arg(short, long)]
    pub down: bool,
    /// Name both nodes on each line
    #[arg(short, long)]
    pub line: bool,
    /// Add each port's head-of-queue lifetime and stall count
    #[arg(short = 'p', long)]
    pub additional: bool,
    /// Show only switches
    #[arg(long, overrides_with = "cas_only")]
    pub switches_only: bool,
    /// Show only channel adapters
    #[arg(long)]
    pub cas_only: bool,
    /// Show what changed since this saved fabric
    #[arg(long, value_name = "FILE")]
    pub diff: Option<PathBuf>,
    /// What --diff compares [default: port,state; with --json, everything]
    #[arg(long, value_name = "KEYS", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = Check::among(Self::CHECKS))]
    pub diffcheck: Option<Vec<Check>>,
    /// Leave out the ports that were down in this saved fabric too
    // rdma-core takes `--f` for this, where here it would also be the start of `--from-sa`.
    #[arg(long, alias = "f", value_name = "FILE")]
    pub filterdownports: Option<PathBuf>,
    /// Where the fabric comes from.
    #[command(flatten)]
    pub source: Source,
    /// The names of nodes.
    #[command(flatten)]
    pub names: Names,
    /// The shared flags.
    #[command(flatten)]
    pub common: Common,
}

impl Args {
    const CHECKS: &[Check] = &[Check::Port, Check::State, Check::Lid, Check::Nodedesc];

    /// What `--diff` compares.
    pub fn checks(&self) -> &[Check] {
        let default = if self.common.json { Self::CHECKS } else { &[Check::Port, Check::State] };
        self.diffcheck.as_deref().unwrap_or(default)
    }
}
