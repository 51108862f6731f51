//! The flags of every tool that sends MADs.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use ibmad::types::parse_integer;

use super::conf::{self, Conf};
use crate::app::{COMMON_OPTIONS as HEADING, Verbosity};

/// The flags of every tool that sends MADs.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Common {
    /// Use this local device
    #[arg(short = 'C', long = "Ca", value_name = "DEVICE", help_heading = HEADING)]
    pub local_device: Option<String>,
    /// Use this local port
    #[arg(short = 'P', long = "Port", value_name = "NUMBER", help_heading = HEADING)]
    #[arg(value_parser = parse_integer::<u8>)]
    pub local_port: Option<u8>,
    /// Wait so many milliseconds for each reply
    #[arg(short, long, value_name = "MS", value_parser = conf::timeout, help_heading = HEADING)]
    pub timeout: Option<Duration>,
    /// Send this M_Key; anything but a number, such as "x", asks for it on the terminal
    #[arg(short = 'y', long = "m_key", value_name = "KEY", help_heading = HEADING)]
    pub m_key: Option<String>,
    /// Send each port its own keys, from the subnet manager's cache folder, such as
    /// /var/cache/opensm
    #[arg(long, value_name = "FOLDER", help_heading = HEADING)]
    pub keys: Option<PathBuf>,
    /// Send SA and other general MADs with this entry of the P_Key table [default: that of
    /// 0xffff, or else of 0x7fff]
    #[arg(short = 'Y', long = "pkey-idx", value_name = "INDEX", help_heading = HEADING)]
    #[arg(value_parser = parse_integer::<u16>)]
    pub pkey_index: Option<u16>,
    /// Read defaults from this file, after /etc/infiniband-diags/ibdiag.conf
    #[arg(short = 'z', long = "config", value_name = "FILE", help_heading = HEADING)]
    pub conf_file: Option<PathBuf>,
    /// Print JSON
    #[arg(long, help_heading = HEADING)]
    pub json: bool,
    /// Use the built-in simulator, serving a saved fabric or else the demo fabric
    #[arg(long, value_name = "TOPOLOGY", require_equals = true, help_heading = HEADING)]
    pub sim: Option<Option<PathBuf>>,
    /// Record every MAD in this capture file
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub pcap: Option<PathBuf>,
    /// Send nothing, and take the answers from a capture file of --pcap
    #[arg(long, value_name = "FILE", conflicts_with = "sim", help_heading = HEADING)]
    pub replay: Option<PathBuf>,
    /// How much goes to standard error.
    #[command(flatten)]
    pub verbosity: Verbosity,
    #[arg(skip)]
    conf: OnceLock<Conf>,
}

impl Common {
    /// The settings of `ibdiag.conf` and of `-z`, the latter winning.
    pub fn conf(&self) -> anyhow::Result<&Conf> {
        if let Some(conf) = self.conf.get() {
            return Ok(conf);
        }
        let conf = Conf::load(self.conf_file.as_deref())?;
        Ok(self.conf.get_or_init(|| conf))
    }
}
