//! The flags of every tool that sends MADs.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use clap::ArgAction;
use ibmad::types::parse_integer;
use log::LevelFilter;

use super::conf::{self, Conf};

const HEADING: &str = "Common options";

/// `-e`, `-v` and `-d`, which turn on the libraries' log. [`Common`] includes them.
///
/// A tool that needs a letter for itself frees it with
/// `#[command(mut_arg("debug", |arg| arg.short(None)))]`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[group(id = Self::GROUP)]
pub struct Verbosity {
    /// Show each failed send and receive
    #[arg(short, long, help_heading = HEADING)]
    pub errors: bool,
    /// Say more
    #[arg(short, long, action = ArgAction::Count, help_heading = HEADING)]
    pub verbose: u8,
    /// Log retries and stray replies; twice, everything
    #[arg(short, long, action = ArgAction::Count, help_heading = HEADING)]
    pub debug: u8,
}

impl Verbosity {
    pub(super) const GROUP: &str = "verbosity";

    pub(super) fn log_level(&self) -> LevelFilter {
        match self {
            Self { debug: 2.., .. } => LevelFilter::Trace,
            Self { debug: 1, .. } => LevelFilter::Debug,
            Self { verbose: 1.., .. } => LevelFilter::Info,
            Self { errors: true, .. } => LevelFilter::Warn,
            _ => LevelFilter::Off,
        }
    }
}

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
    /// Send SA and other general MADs with this entry of the P_Key table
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
