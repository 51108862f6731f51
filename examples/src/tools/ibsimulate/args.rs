//! The flags of `ibsimulate`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::ArgGroup;
use ibmad::types::LinkSpeed;

/// Run any InfiniBand program on a simulated subnet
///
/// The command and its children see the devices of one simulated node, and share the subnet. Given
/// no fabric, ibsimulate uses the subnet that it runs on, or that of --join. It exits as the command
/// does, or with 125 if it fails itself.
#[derive(Debug, clap::Parser)]
#[command(name = "ibsimulate", after_help = CHANGES)]
#[command(group = ArgGroup::new("new").args(["fabric", "demo", "fat_tree", "rail_optimised"]))]
#[command(group = ArgGroup::new("shape").args(["fat_tree", "rail_optimised"]))]
#[command(group = ArgGroup::new("work").args(["command", "serve", "changes"]).multiple(true).required(true))]
pub struct Args {
    /// A saved look, topology text, a cache, a port listing or a JSON snapshot
    #[arg(value_name = "FILE")]
    pub fabric: Option<PathBuf>,
    /// Simulate the fabric of the other tools' --sim, which has faults
    #[arg(long)]
    pub demo: bool,
    /// Simulate a fat tree with so many hosts
    #[arg(long, value_name = "HOSTS")]
    pub fat_tree: Option<u32>,
    /// Simulate a rail-optimised fabric with so many hosts
    #[arg(long, value_name = "HOSTS", alias = "rail-optimized")]
    pub rail_optimised: Option<u32>,
    /// The adapters in each of its hosts [default: 8]
    #[arg(long, value_name = "COUNT", requires = "rail_optimised", conflicts_with = "fat_tree")]
    pub rails: Option<u8>,
    /// The ports of each generated switch [default: 64]
    #[arg(long, value_name = "PORTS", requires = "shape")]
    pub radix: Option<u8>,
    /// The speed of each generated link [default: NDR]
    #[arg(long, requires = "shape")]
    pub speed: Option<LinkSpeed>,
    /// The planes of each generated cable: 1, or at XDR 4 [default: the most]
    #[arg(long, value_name = "COUNT", requires = "shape")]
    pub planes: Option<u8>,
    /// Leave the subnet for a manager such as opensm to configure
    #[arg(long, requires = "new")]
    pub no_sm: bool,
    /// Run the command on this node: a description, host name or GUID [default: the origin]
    #[arg(long, value_name = "NODE")]
    pub at: Option<String>,
    /// Change the subnet, before any command runs; may be repeated
    #[arg(long = "do", value_name = "CHANGE")]
    pub changes: Vec<String>,
    /// Print the folder for --join, and serve until interrupted
    #[arg(long, requires = "new", conflicts_with_all = ["command", "at"])]
    pub serve: bool,
    /// With --serve, print the folder as JSON
    #[arg(long, requires = "serve", conflicts_with = "command")]
    pub json: bool,
    /// Use the subnet that another ibsimulate serves
    #[arg(long, value_name = "FOLDER", conflicts_with = "new")]
    pub join: Option<PathBuf>,
    /// The program to run, and its arguments
    #[arg(last = true)]
    pub command: Vec<OsString>,
}

const CHANGES: &str = "\
Changes, each of which may start with a delay such as 'after 2s':
  cut NODE PORT             restore [NODE PORT]       degrade NODE PORT 2xHDR
  power-off NODE            power-on NODE
  silence NODE              slow NODE 400ms           revive NODE
  set NODE PORT COUNTER N   grow NODE PORT COUNTER N  traffic NODE PORT GBPS
  congest NODE PORT GBPS    tick NODE TICK
  move-lid NODE PORT LID    swap-lids NODE PORT and NODE PORT
  protect NODE KEY LEVEL    lease NODE 60s            lid-routed-smps on|off
  join NODE[/PORT] PKEY     leave NODE[/PORT] PKEY    enforce NODE[/PORT] on|off
  bit-errors NODE PORT 1e-12    light NODE PORT -14dBm    heat NODE PORT CELSIUS
  error-rates NODE PORT RAW EFFECTIVE SYMBOL              unhealthy NODE PORT CODE
  chip-heat NODE CELSIUS        fan NODE NUMBER RPM       supply NODE NUMBER on|off
  adaptive-routing NODE on|off|LEVELS
  firmware NODE 28.39.1002      registers NODE on|off     vendor-key NODE KEY";
