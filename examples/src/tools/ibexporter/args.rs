//! The flags of `ibexporter`.

use std::path::PathBuf;
use std::time::Duration;

use regex_lite::Regex;

use crate::flags::{Common, Judging, Watch, seconds};

/// Export the counters, links and faults of the fabric and of this host to Prometheus
#[derive(Debug, clap::Parser)]
#[command(name = "ibexporter")]
#[command(mut_arg("json", |arg| arg.hide(true)))]
#[command(mut_arg("pcap", |arg| arg.requires("once")))]
pub struct Args {
    /// Serve /metrics on this address
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:9315")]
    #[arg(value_parser = listen_address)]
    pub listen: String,
    /// Sweep the counters this often
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    pub interval: Duration,
    /// Discover the whole topology this often; a change is read at the next sweep
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    pub discovery_interval: Duration,
    /// Print the metrics of one sweep, and exit
    #[arg(long, conflicts_with_all = ["listen", "interval", "discovery_interval", "subscribe"])]
    pub once: bool,
    /// With --once, replace this file in one step, as the textfile collector needs
    #[arg(long, value_name = "FILE", requires = "once")]
    pub output: Option<PathBuf>,

    /// Leave out the fabric, and so need no privileges
    #[arg(long, conflicts_with = "no_host")]
    pub no_fabric: bool,
    /// Give a fifth of the fabric's series: traffic once for each direction, errors above 0
    #[arg(long, conflicts_with = "no_fabric")]
    pub lean: bool,
    /// Also read bit error rates, modules and firmware, from the registers of NVIDIA devices
    #[arg(long, conflicts_with = "no_fabric")]
    pub phy: bool,
    /// With --phy, read them this often
    #[arg(long, value_name = "SECONDS", default_value = "900", value_parser = seconds)]
    #[arg(requires = "phy", conflicts_with = "once")]
    pub phy_interval: Duration,
    /// Also read the causes of receive errors and discards, on the ports that have any
    #[arg(long)]
    pub details: bool,
    /// How the fabric is judged.
    #[command(flatten)]
    pub judging: Judging,
    /// What is remembered, and whether notices hurry a look.
    #[command(flatten)]
    pub watch: Watch,

    /// Leave out this host's node_infiniband_* metrics, where node_exporter gives them
    #[arg(long)]
    pub no_host: bool,
    /// Read only the local devices whose names match this pattern
    #[arg(long, value_name = "REGEX", conflicts_with = "no_host")]
    pub host_devices: Option<Regex>,
    /// Read the local devices from this copy of sysfs: the folder that holds class/
    #[arg(long = "sysfs", value_name = "ROOT", conflicts_with = "no_host")]
    pub sysfs_root: Option<PathBuf>,

    /// The flags of every tool.
    #[command(flatten)]
    pub common: Common,
}

/// As for other exporters, `:PORT` means every interface.
fn listen_address(text: &str) -> Result<String, &'static str> {
    match text.trim().rsplit_once(':').map(|(host, port)| (host, port.parse::<u16>())) {
        Some(("", Ok(port))) => Ok(format!("0.0.0.0:{port}")),
        Some((host, Ok(port))) => Ok(format!("{host}:{port}")),
        _ => Err("expected an address and a port, such as 127.0.0.1:9315"),
    }
}
