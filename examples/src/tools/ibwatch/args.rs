//! The flags of `ibwatch`.

use std::time::Duration;

use crate::flags::{Common, Judging, Watch, seconds};

/// Watch the fabric, and print a line for each thing that happens to it
#[derive(Debug, clap::Parser)]
#[command(name = "ibwatch")]
#[command(mut_arg("pcap", |arg| arg.requires("once")))]
pub struct Args {
    /// Sweep the counters this often
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub interval: Duration,
    /// Sweep once and exit; with --state, that tells what has happened since the last run
    #[arg(long, conflicts_with_all = ["interval", "subscribe"])]
    pub once: bool,
    /// Also read bit error rates, modules and firmware, from the registers of NVIDIA devices
    #[arg(long)]
    pub phy: bool,
    /// With --phy, read them this often
    #[arg(long, value_name = "SECONDS", default_value = "900", value_parser = seconds)]
    #[arg(requires = "phy", conflicts_with = "once")]
    pub phy_interval: Duration,
    /// What is remembered, and how it is heard.
    #[command(flatten)]
    pub watch: Watch,
    /// List the faults in the state file, with their ids, and exit
    #[arg(long, requires = "state", conflicts_with_all = ["once", "accept"])]
    pub faults: bool,
    /// Print the events in the state file, or only those of a link, node or host, and exit
    #[arg(long, value_name = "PLACE", requires = "state")]
    #[arg(conflicts_with_all = ["once", "accept", "faults"])]
    pub history: Option<Option<String>>,
    /// Have the tool that keeps the state file take these faults, or "all", as intended or mended, and exit
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    #[arg(requires = "state", conflicts_with = "once")]
    pub accept: Vec<String>,

    /// How the fabric is read and judged.
    #[command(flatten)]
    pub judging: Judging,

    /// The flags of every tool.
    #[command(flatten)]
    pub common: Common,
}
