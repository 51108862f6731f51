//! The flags of `ibhealth`.

use std::path::PathBuf;
use std::time::Duration;

use ibnetdisc::health::Check;
use ibnetdisc::types::Rate;

use crate::app::{Common, Names, Source, ThresholdFile};

const HOST: &str = "This host alone";
const FABRIC_FLAGS: [&str; 5] = ["load_cache", "sim", "expect", "routes", "pcap"];
const LONGEST_INTERVAL: f64 = 86_400.0;

/// Say what is wrong with a fabric or this host, and what to do about it
#[derive(Debug, clap::Parser)]
#[command(name = "ibhealth", after_long_help = checks())]
#[command(after_help = "Exit status: 0 healthy, 1 warning, 2 critical, 3 could not check")]
pub struct Args {
    /// Check the cabling against this saved fabric
    #[arg(long, value_name = "FILE")]
    pub expect: Option<PathBuf>,
    /// Read the counters twice, so many seconds apart, to see what is going wrong now
    #[arg(long, value_name = "SECONDS", value_parser = interval)]
    pub interval: Option<Duration>,
    /// Read every forwarding table, and look for dead ends and loops
    #[arg(long)]
    pub routes: bool,
    /// Turn these checks off; --help lists them
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check)]
    pub ignore: Vec<Check>,
    /// Also write the report, with a map, as one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Check only this host's ports, from sysfs; -C and -P narrow them down
    #[arg(long, conflicts_with_all = FABRIC_FLAGS, help_heading = HOST)]
    pub host: bool,
    /// Expect at least so many active InfiniBand ports
    #[arg(long, value_name = "COUNT", requires = "host", help_heading = HOST)]
    #[arg(conflicts_with_all = FABRIC_FLAGS)]
    pub expect_ports: Option<usize>,
    /// Expect them to run at this rate or more, in Gb/s as ibstat shows it
    #[arg(long, value_name = "RATE", value_parser = rate, requires = "host", help_heading = HOST)]
    #[arg(conflicts_with_all = FABRIC_FLAGS)]
    pub expect_rate: Option<Rate>,
    /// Read this copy of sysfs: the folder that holds class/
    #[arg(long = "sysfs", value_name = "ROOT", requires = "host", help_heading = HOST)]
    #[arg(conflicts_with_all = FABRIC_FLAGS)]
    pub sysfs_root: Option<PathBuf>,
    /// Where the fabric comes from.
    #[command(flatten)]
    pub source: Source,
    /// The thresholds of counters.
    #[command(flatten)]
    pub thresholds: ThresholdFile,
    /// The names of nodes.
    #[command(flatten)]
    pub names: Names,
    /// The shared flags.
    #[command(flatten)]
    pub common: Common,
}

impl Args {
    /// The checks that a flag asks for. If one of them cannot run, nothing is known to be healthy.
    pub fn demanded(&self) -> Vec<Check> {
        let flags = [
            (self.interval.is_some(), Check::CounterGrowing),
            (self.routes, Check::RouteUnreachable),
            (self.expect_ports.is_some(), Check::MissingPort),
            (self.expect_rate.is_some(), Check::SlowerThanExpected),
            (self.host && self.expect_ports.is_none(), Check::LinkInactive),
        ];
        flags.into_iter().filter_map(|(given, check)| given.then_some(check)).collect()
    }
}

fn checks() -> String {
    let lines = Check::all().map(|check| format!("  {check:22} {}\n", check.summary()));
    let statuses = "Exit status: 0 healthy, 1 warning, 2 critical, 3 could not check";
    format!("Checks:\n{}\n{statuses}", lines.collect::<String>())
}

fn check(text: &str) -> Result<Check, String> {
    let names = || Check::all().map(Check::name).collect::<Vec<_>>().join(", ");
    text.parse().map_err(|_| format!("the checks are {}", names()))
}

fn interval(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().trim_end_matches('s').parse::<f64>().ok();
    let seconds = seconds.filter(|&seconds| seconds > 0.0 && seconds <= LONGEST_INTERVAL);
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, above 0 and up to a day")
}

fn rate(text: &str) -> Result<Rate, &'static str> {
    let text = text.trim().to_lowercase();
    let units = ["gb/sec", "gb/s", "gbps", "gb", "g"];
    let number = units.iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text);
    let gigabits = number.trim().parse::<f64>().ok().filter(|rate| (1.0..1e5).contains(rate));
    let rate = gigabits.map(|rate| Rate::from_bits_per_second((rate * 1e9).round() as u64));
    rate.ok_or("expected a rate in Gb/s, such as 400")
}
