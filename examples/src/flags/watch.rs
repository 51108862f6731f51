//! The flags of the tools that keep watching a fabric.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use ibmad::{Client, Error, ErrorKind};
use ibnetdisc::health::{Check, Rules};
use ibnetdisc::monitor::{Monitor, Settings, Watcher};
use ibnetdisc::sim::Simulator;

use super::{Common, Expect, Names, ThresholdFile, time};

/// Reading every port's partitions takes about as many SMPs as a discovery.
const SECURITY_INTERVAL: Duration = Duration::from_secs(5 * 60);

/// The flags of the tools that keep watching a fabric.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Watch {
    /// Remember the fabric and its faults in this file, and so across a restart
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
    /// Forget a switch or cable that has been gone this long, as 90m, 12h or 7d
    #[arg(long, value_name = "TIME", value_parser = time::with_unit)]
    pub forget_after: Option<Duration>,
    /// How long a host may have only some of its links up, as while it boots [default: 3m]
    #[arg(long, value_name = "TIME", value_parser = grace)]
    pub host_grace: Option<Duration>,
    /// Take the fabric from the SA for the first sweep, which then sends no SMP; the second discovers it
    #[arg(long)]
    pub from_sa: bool,
    /// Subscribe to the SA's notices, and so hear of a link at once; this sends a Set
    #[arg(long, conflicts_with = "sim")]
    pub subscribe: bool,
}

impl Watch {
    /// Reads every file now, so that a bad one stops the start, and a lost port does not.
    pub fn watcher(&self, common: &Common, settings: Settings) -> anyhow::Result<Watcher> {
        self.watcher_on(common, settings, common.simulator()?)
    }

    /// As [`Self::watcher`], for a tool that has made the simulator of `--sim` itself.
    pub fn watcher_on(
        &self,
        common: &Common,
        settings: Settings,
        simulator: Option<Simulator>,
    ) -> anyhow::Result<Watcher> {
        let settings =
            settings.mlnx_ext_port_info(common.conf()?.mlnx_ext_port_info.unwrap_or(true));
        let mut rules = Rules::new().forget_after(self.forget_after);
        if let Some(grace) = self.host_grace {
            rules = rules.host_grace(grace);
        }
        let settings = settings.rules(rules).start_from_sa(self.from_sa);
        // A switch that hangs must not hold up the sweep, and the next one asks it again.
        let config = common.config()?.give_up_after(4);
        simulator.iter().cloned().for_each(follow_the_clock);
        let common = common.clone();
        let connect = move || {
            let transport = match &simulator {
                Some(simulator) => common.recorded(simulator.attach_origin()?),
                None => common.transport(),
            };
            let transport = transport.map_err(|error| {
                let kind = error.downcast_ref().map_or(ErrorKind::Io, Error::kind);
                Error::new(kind, format!("{error:#}"))
            })?;
            Ok(Client::new(transport).with_config(config.clone()))
        };
        let watcher = Watcher::new(Monitor::new(settings), connect).subscribe(self.subscribe);
        Ok(self.state.iter().try_fold(watcher, Watcher::state_file)?)
    }
}

/// The flag `--ignore`.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Ignore {
    /// Turn these checks off; ibhealth --help lists them
    #[arg(long, value_name = "CHECK,...", value_delimiter = ',', value_parser = check)]
    pub ignore: Vec<Check>,
}

/// How a watched fabric is read and judged.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Judging {
    /// Use SL 0, instead of asking the SA for each path's
    #[arg(long)]
    pub skip_sl: bool,
    /// What the cabling should be.
    #[command(flatten)]
    pub expected: Expect,
    /// Keys and partitions.
    #[command(flatten)]
    pub security: super::Security,
    /// The checks that are off.
    #[command(flatten)]
    pub checks: Ignore,
    /// The counts over which a counter is a finding.
    #[command(flatten)]
    pub thresholds: ThresholdFile,
    /// The names of nodes.
    #[command(flatten)]
    pub names: Names,
}

impl Judging {
    /// Reads the files that the flags name.
    pub fn settings(&self) -> anyhow::Result<Settings> {
        let (saved, plan) = self.expected.load()?;
        Ok(Settings::new()
            .service_levels(!self.skip_sl)
            .names(self.names.load()?)
            .thresholds(self.thresholds.load()?)
            .expected(saved)
            .plan(plan)
            .security_interval(self.security.is_wanted().then_some(SECURITY_INTERVAL))
            .partition_file(self.security.load()?)
            .ignore(self.checks.ignore.iter().copied()))
    }
}

/// Time in a simulator otherwise stands still between two looks.
fn follow_the_clock(simulator: Simulator) {
    let mut last = Instant::now();
    thread::spawn(move || {
        loop {
            thread::sleep(Duration::from_millis(50));
            let now = Instant::now();
            simulator.advance(now - std::mem::replace(&mut last, now));
        }
    });
}

/// Unlike other times, it may be 0.
fn grace(text: &str) -> Result<Duration, &'static str> {
    if matches!(text.trim(), "0" | "0s") { Ok(Duration::ZERO) } else { time::seconds(text) }
}

fn check(text: &str) -> Result<Check, String> {
    let names = || Check::all().map(Check::name).collect::<Vec<_>>().join(", ");
    text.parse().map_err(|_| format!("the checks are {}", names()))
}
