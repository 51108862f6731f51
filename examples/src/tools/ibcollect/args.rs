//! The flags of `ibcollect`.

use std::path::PathBuf;

use crate::flags::{Common, Names};

/// Gather the host's InfiniBand state and its view of the fabric into a support bundle
#[derive(Debug, clap::Parser)]
#[command(name = "ibcollect", mut_arg("pcap", |arg| arg.hide(true)))]
pub struct Args {
    /// Write this archive [default: ibcollect-TIME.tar.gz]
    #[arg(short, long, value_name = "FILE.tar.gz")]
    pub output: Option<PathBuf>,
    /// Take configuration files and logs from under this folder
    #[arg(long, value_name = "DIR", default_value = "/")]
    pub root: PathBuf,
    /// Read this copy of sysfs: the folder that holds class/
    #[arg(long = "sysfs", value_name = "ROOT")]
    pub sysfs_root: Option<PathBuf>,
    /// Stop ibv_devices and ibv_devinfo after so many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    pub time_limit: u64,
    /// Also read bit error rates, modules and firmware, from the registers of NVIDIA devices
    #[arg(long)]
    pub phy: bool,
    /// The names of nodes.
    #[command(flatten)]
    pub names: Names,
    /// The flags of every tool that sends MADs.
    #[command(flatten)]
    pub common: Common,
}
