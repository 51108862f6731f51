//! The flags of `ibphy`.

use std::path::PathBuf;
use std::time::Duration;

use ibmad::types::parse_integer;

use crate::flags::{Common, Names, Source, pause};

/// Show the bit error rates, cables, firmware and sensors of NVIDIA devices
#[derive(Debug, clap::Parser)]
#[command(name = "ibphy")]
#[command(after_help = "The requests are checked against NVIDIA's tools, not against firmware.")]
pub struct Args {
    /// What to show in detail.
    #[arg(value_name = "NODE|HOSTS")]
    #[arg(help = "Show in detail a node, by name, GUID or LID, or hosts such as 'gpu[09-24]'")]
    pub target: Option<String>,
    /// Show only this port of the node, and its peer
    #[arg(value_parser = parse_integer::<u8>)]
    pub port: Option<u8>,
    /// Read the errors twice, so many seconds apart, and show the rates in between
    #[arg(long, value_name = "SECONDS", value_parser = pause)]
    pub interval: Option<Duration>,
    /// Print an inventory of cables and firmware as CSV
    #[arg(long, visible_alias = "inventory", conflicts_with_all = ["json", "interval"])]
    pub csv: bool,
    /// Show the part, temperature, fans and power supplies of each switch, worst first
    #[arg(long, conflicts_with_all = ["csv", "interval", "port"])]
    pub switches: bool,
    /// Remember the bit errors in this file, and rank the links by how far their rates have risen
    #[arg(long, value_name = "FILE", conflicts_with_all = ["csv", "switches"])]
    pub state: Option<PathBuf>,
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
