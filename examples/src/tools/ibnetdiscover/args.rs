//! The flags of `ibnetdiscover`.

use std::path::PathBuf;

use ibmad::types::NodeType;

use crate::flags::{Common, Names, Source};
use crate::show::comparison::Check;

const LISTS: [&str; 4] = ["list", "cas", "switches", "routers"];

/// Discover a subnet and print its topology
#[derive(Debug, clap::Parser)]
#[command(name = "ibnetdiscover")]
pub struct Args {
    /// Write to this file, not to standard output
    #[arg(value_name = "TOPOLOGY_FILE")]
    pub output: Option<PathBuf>,
    /// Add each port's speed, width and VL codes
    // rdma-core takes `--f` for this, where here it would also be the start of `--from-sa`.
    #[arg(short, long, alias = "f")]
    pub full: bool,
    /// First print the directed route of each node
    #[arg(short, long, conflicts_with = "json")]
    pub show: bool,
    /// List all nodes
    #[arg(short, long, overrides_with_all = LISTS)]
    pub list: bool,
    /// List the channel adapters
    #[arg(short = 'H', long = "Hca_list", overrides_with_all = LISTS)]
    pub cas: bool,
    /// List the switches
    #[arg(short = 'S', long = "Switch_list", overrides_with_all = LISTS)]
    pub switches: bool,
    /// List the routers
    #[arg(short = 'R', long = "Router_list", overrides_with_all = LISTS)]
    pub routers: bool,
    /// List all ports, one a line
    #[arg(short, long)]
    pub ports: bool,
    /// Print the graph for Graphviz
    #[arg(long, conflicts_with_all = ["json", "ports", "diff", "show"], conflicts_with_all = LISTS)]
    pub dot: bool,
    /// Group the nodes that share a system image GUID
    #[arg(short, long)]
    pub grouping: bool,
    /// Add the longest route and the number of MADs sent
    #[arg(short, long = "max_hops")]
    pub max_hops: bool,
    /// Also save the fabric in libibnetdisc's cache format
    #[arg(long, value_name = "FILE")]
    pub cache: Option<PathBuf>,
    /// Show what changed since this saved fabric
    #[arg(long, value_name = "FILE")]
    pub diff: Option<PathBuf>,
    /// What --diff compares [default: sw,ca,router,port; with --json, everything]
    #[arg(long, value_name = "KEYS", value_delimiter = ',', ignore_case = true)]
    pub diffcheck: Option<Vec<Check>>,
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
    /// The types of node to list, if a list is asked for.
    pub fn listed(&self) -> Option<&'static [NodeType]> {
        match self {
            Self { list: true, .. } => Some(&[NodeType::CA, NodeType::SWITCH, NodeType::ROUTER]),
            Self { cas: true, .. } => Some(&[NodeType::CA]),
            Self { switches: true, .. } => Some(&[NodeType::SWITCH]),
            Self { routers: true, .. } => Some(&[NodeType::ROUTER]),
            _ => None,
        }
    }

    /// Whether the output has facts of each port, and not only of each link.
    pub fn needs_every_port(&self) -> bool {
        self.full || self.ports || self.common.json || self.cache.is_some() || self.diff.is_some()
    }

    /// Whether the output is no saved fabric.
    pub fn prints_report(&self) -> bool {
        let is_listing = self.ports && !self.common.json;
        self.dot || !is_listing && (self.listed().is_some() || self.diff.is_some())
    }

    /// What `--diff` compares.
    pub fn checks(&self) -> &[Check] {
        match &self.diffcheck {
            Some(checks) => checks,
            None if self.common.json => clap::ValueEnum::value_variants(),
            None => &[Check::Sw, Check::Ca, Check::Router, Check::Port],
        }
    }
}
