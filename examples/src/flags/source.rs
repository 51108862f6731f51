//! Where a tool's fabric comes from: a file, the SA, or discovery.

use std::path::PathBuf;
use std::sync::Once;

use anyhow::Context;
use ibmad::types::parse_integer;
use ibmad::wire::Address;
use ibmad::{Client, Config};
use ibnetdisc::look::{self, Look};
use ibnetdisc::routes::Reach;
use ibnetdisc::survey::{Observation, Survey};
use ibnetdisc::{Discovery, Fabric};

use super::{Common, load_fabric, load_look};
use crate::app::{print, problems, warn, with_progress};

/// The flags `--load-cache`, `--from-sa` and `-o`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Source {
    /// Take the fabric from a file: topology text, a cache, a saved look, a bundle, ibdiagnet2's files and more
    #[arg(long, value_name = "FILE")]
    pub load_cache: Option<PathBuf>,
    /// Take the fabric from the SA, as the subnet manager last saw it, in place of discovery by SMP
    #[arg(long, conflicts_with = "load_cache")]
    pub from_sa: bool,
    /// Keep at most so many SMPs in flight [default: 8]
    #[arg(short, long = "outstanding_smps", value_name = "COUNT")]
    #[arg(value_parser = parse_integer::<usize>)]
    pub outstanding_smps: Option<usize>,
}

impl Source {
    /// The saved fabric, without opening a device, or else what `discovery` finds.
    pub fn fabric(&self, common: &Common, discovery: Discovery) -> anyhow::Result<Fabric> {
        match self.saved()? {
            Some(fabric) => Ok(fabric),
            None => common.discover(&mut self.connect(common)?, self.or_sa(discovery)),
        }
    }

    /// A survey of the saved fabric, or else of what `discovery` finds.
    pub fn survey(&self, common: &Common, discovery: Discovery) -> anyhow::Result<Survey> {
        self.survey_of(self.look()?, common, discovery)
    }

    /// As [`survey`](Self::survey), for a tool that has loaded the [`look`](Self::look) already.
    pub fn survey_of(
        &self,
        saved: Option<Look>,
        common: &Common,
        discovery: Discovery,
    ) -> anyhow::Result<Survey> {
        if saved.as_ref().is_some_and(|look| look.source() != look::Source::Topology) {
            print("only the fabric is taken from the file; its ports are read now");
        }
        Ok(match saved {
            Some(look) => Survey::of(look.into_fabric()),
            None => Survey::new().discovery(common.discovery(self.or_sa(discovery))?),
        })
    }

    /// `discovery`, unless `--from-sa` takes its place.
    pub fn or_sa(&self, discovery: Discovery) -> Discovery {
        if self.from_sa { Discovery::from_sa() } else { discovery }
    }

    /// All that `--load-cache` holds.
    pub fn look(&self) -> anyhow::Result<Option<Look>> {
        self.load_cache.as_deref().map(load_look).transpose()
    }

    /// The fabric of `--load-cache`.
    pub fn saved(&self) -> anyhow::Result<Option<Fabric>> {
        self.load_cache.as_deref().map(load_fabric).transpose()
    }

    /// As [`Common::connect`], with the window of `-o`. As in rdma-core, 0 means the default.
    pub fn connect(&self, common: &Common) -> anyhow::Result<Client> {
        let window = self.outstanding_smps.filter(|&count| count != 0);
        common.connect_with(|config| window.into_iter().fold(config, Config::max_smps))
    }
}

impl Common {
    /// A discovery with the settings of `ibdiag.conf`.
    pub fn discovery(&self, discovery: Discovery) -> anyhow::Result<Discovery> {
        Ok(discovery.mlnx_ext_port_info(self.conf()?.mlnx_ext_port_info))
    }

    /// Runs a discovery as `ibdiag.conf` says, and prints its problems on standard error.
    pub fn discover(&self, client: &mut Client, discovery: Discovery) -> anyhow::Result<Fabric> {
        let found = client.run(with_progress("discovering", self.discovery(discovery)?));
        let fabric = found.context("discovery failed")?;
        announce(&fabric, client);
        Ok(fabric)
    }

    /// Runs a survey, and warns of what its discovery missed and of an SA that did not answer.
    pub fn survey(&self, client: &mut Client, survey: Survey) -> anyhow::Result<Observation> {
        let discovers = survey.discovers();
        let found = client.run(with_progress("surveying", survey));
        let found =
            found.context(if discovers { "discovery failed" } else { "the sweep failed" })?;
        if discovers {
            announce(found.fabric(), client);
        }
        if let Some(error) = found.service_levels().failure() {
            warn(format_args!("{error}; going on with SL 0"));
        }
        Ok(found)
    }

    /// The address at which SMPs reach `address`, with a warning if they do not by its LID.
    pub fn reach(&self, client: &mut Client, address: Address) -> anyhow::Result<Address> {
        let way = client.run(Reach::new(address))?;
        if way != address && !client.local_port().multi_plane {
            warn(format_args!("no answer at {address}; using {way}"));
        }
        Ok(way)
    }
}

/// Says that a tool answers from what a file holds, and reads no device.
pub fn announce_saved(look: &Look) {
    let time = look.time().and_then(|time| jiff::Zoned::try_from(time).ok());
    match (look.source(), time) {
        (look::Source::Topology, _) => {}
        (_, Some(time)) => print(format_args!("as read on {}", time.strftime("%F %H:%M %Z"))),
        (_, None) => print("as ibdiagnet2 read it"),
    }
}

fn announce(fabric: &Fabric, client: &Client) {
    static SAID: Once = Once::new();
    if fabric.is_from_sa() {
        SAID.call_once(|| print("this is the subnet manager's view, from its last sweep"));
    }
    problems(fabric).for_each(warn);
    log::info!("found {} nodes; {}", fabric.nodes().count(), client.stats());
}
