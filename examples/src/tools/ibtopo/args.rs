//! The flags of `ibtopo`.

use crate::flags::{Common, Names, Source};

/// Show a fabric's tiers, pods, hosts and rails, or write them for Slurm or Kubernetes
#[derive(Debug, clap::Parser)]
#[command(name = "ibtopo")]
pub struct Args {
    /// A Slurm host list.
    #[arg(value_name = "HOSTS", help = "Show each adapter of these hosts, such as 'gpu[09-24]'")]
    pub hosts: Vec<String>,
    /// Write Slurm's topology.conf or topology.yaml, for all hosts or those given [default: tree]
    #[arg(long, value_name = "FORM", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "tree", ignore_case = true, conflicts_with = "json")]
    pub slurm: Option<Form>,
    /// Write a kubectl command for each host, which labels it with its leaf, pod and core
    #[arg(long, conflicts_with_all = ["slurm", "json"])]
    pub kubernetes: bool,
    /// Write the present cabling as a CSV plan, which ibhealth --expect reads
    #[arg(long, conflicts_with_all = ["slurm", "kubernetes", "json", "hosts"])]
    pub plan: bool,
    /// Also show whether the switches route adaptively
    #[arg(long, visible_alias = "adaptive-routing", conflicts_with_all = ["slurm", "kubernetes", "plan"])]
    pub routes: bool,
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

/// A form of Slurm's topology.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Form {
    /// Switches within switches
    Tree,
    /// A block for each leaf or rail group
    Block,
    /// Both, as the topology.yaml of Slurm 25.05 and later
    Yaml,
}
