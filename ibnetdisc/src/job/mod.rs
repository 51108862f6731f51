//! The links that one job uses: those of its hosts, and those between them.
//!
//! ```
//! use ibnetdisc::health::{Check, Checkup};
//! use ibnetdisc::job::Job;
//! # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
//! # let mut client = Client::new(Simulator::demo().attach_origin()?);
//! # let kept = client.run(Discovery::new())?;
//!
//! let job = client.run(Job::new(kept, "gpu-[1-3]")?.refresh())?;
//! let before = client.run(job.survey())?;
//! // A while later:
//! let now = client.run(job.survey_again(&before))?;
//!
//! let report = Checkup::of(&now).since(before.readings()).job(&job).run();
//! assert_eq!(report.findings()[0].check(), Check::LinkDegraded);
//! for used in client.run(job.rank(&before, &now))?.iter().take(3) {
//!     println!("{}: {:?} errors a second", used.link(), used.errors_per_second());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod excerpt;
mod hosts;
mod paths;
mod rank;
mod refresh;
#[cfg(feature = "look")]
pub(crate) mod stored;
mod surroundings;
mod tables;

use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;

pub use rank::LinkUse;
pub(crate) use tables::Routed;

use crate::format::NameMap;
use crate::names::HostListError;
use crate::structure::Structure;
use crate::{Discovery, Fabric, Node, Observation, Port, PortKey, Survey};
use excerpt::excerpt;
use hosts::Hosts;

type Keys = HashSet<PortKey>;

/// Some hosts, and the part of a fabric that their traffic crosses.
///
/// That is each shortest path between adapters of two of them, since adaptive routing may take any,
/// unless it [follows the tables](Self::follow_tables). The [module's front page](self) shows how
/// to read and judge it.
///
/// ```
/// use ibnetdisc::job::Job;
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// let job = Job::new(fabric, "gpu-[1-2],gpu-9")?;
/// assert_eq!(Vec::from_iter(job.hosts()), ["gpu-1", "gpu-2"]);
/// assert_eq!(Vec::from_iter(job.absent_hosts()), ["gpu-9"]);
/// assert_eq!(job.leaves(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Job {
    /// The host list, as it was given.
    #[cfg(feature = "look")]
    list: String,
    hosts: Hosts,
    /// The last picture of the whole fabric.
    whole: Arc<Fabric>,
    /// What was read last: the whole, or only the job's links and a way to them.
    seen: Arc<Fabric>,
    /// The fabric from before the refresh.
    kept: Option<Arc<Fabric>>,
    /// Both ends of the job's links in `kept` that are no longer so.
    lost: Keys,
    /// The job's part of `seen`, and the same ports of `kept`.
    part: Arc<Fabric>,
    kept_part: Option<Arc<Fabric>>,
    routed: Option<Routed>,
    was_outdated: bool,
    mlnx_ext_port_info: bool,
}

impl Job {
    /// The job on the hosts of a Slurm [host list](Structure::find_hosts), such as `gpu[09-24]`.
    pub fn new(fabric: impl Into<Arc<Fabric>>, hosts: &str) -> Result<Self, HostListError> {
        Self::with_names(fabric, hosts, &NameMap::new())
    }

    /// As [`new`](Self::new), where `names` go before the descriptions.
    pub fn with_names(
        fabric: impl Into<Arc<Fabric>>,
        hosts: &str,
        names: &NameMap,
    ) -> Result<Self, HostListError> {
        let whole: Arc<Fabric> = fabric.into();
        let structure = Structure::with_names(&whole, names);
        #[cfg(feature = "look")]
        let list = hosts.to_owned();
        let hosts = Hosts::new(&structure, &structure.find_hosts(hosts)?, names);
        let job = Self {
            #[cfg(feature = "look")]
            list,
            hosts,
            seen: Arc::clone(&whole),
            part: Arc::clone(&whole),
            whole,
            kept: None,
            lost: Keys::default(),
            kept_part: None,
            routed: None,
            was_outdated: false,
            mlnx_ext_port_info: true,
        };
        Ok(job.on_shortest_paths())
    }

    /// As [`Discovery::mlnx_ext_port_info`], for what the job discovers itself.
    #[must_use]
    pub fn mlnx_ext_port_info(self, ask: impl Into<Option<bool>>) -> Self {
        Self { mlnx_ext_port_info: ask.into().unwrap_or(self.mlnx_ext_port_info), ..self }
    }

    /// The hosts' names, in the order of the list.
    pub fn hosts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.hosts.names.iter().map(String::as_str)
    }

    /// The names in the list that no host of the fabric has. The job goes on without them, and a
    /// [checkup](crate::health::Checkup::job) reports them.
    pub fn absent_hosts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.hosts.absent.iter().map(String::as_str)
    }

    /// How many switches the hosts hang on. The planes of one switch count once.
    pub fn leaves(&self) -> usize {
        self.hosts.leaves
    }

    /// How many [pods](crate::structure::Switch::pod) those are in, unless the fabric has none.
    pub fn pods(&self) -> Option<usize> {
        self.hosts.pods
    }

    /// How many [rail groups](crate::structure::Switch::rail_group) they are in, if any.
    pub fn rail_groups(&self) -> Option<usize> {
        self.hosts.rail_groups
    }

    /// Whether its links are those of the forwarding tables, and not every shortest path.
    pub fn is_routed(&self) -> bool {
        self.routed.as_ref().is_some_and(|routed| !routed.has_gaps)
    }

    /// A fabric of the job's links alone. Of other ports it knows nothing, and it has no routes.
    pub fn fabric(&self) -> &Fabric {
        &self.part
    }

    /// Reads the counters at both ends of the job's links, and at the ports that are down on its
    /// switches and its hosts' rails, which tell of a switch or cable that is gone. It reads no others.
    pub fn survey(&self) -> Survey {
        self.narrow(self.survey_of(&self.seen))
    }

    /// As [`survey`](Self::survey), with the service levels that an earlier one found.
    pub fn survey_again(&self, earlier: &Observation) -> Survey {
        self.narrow(Survey::again(earlier))
    }

    pub(crate) fn whole(&self) -> &Fabric {
        &self.whole
    }

    pub(crate) fn seen(&self) -> &Fabric {
        &self.seen
    }

    pub(crate) fn kept_part(&self) -> Option<&Fabric> {
        self.kept_part.as_deref()
    }

    pub(crate) fn routed(&self) -> Option<&Routed> {
        self.routed.as_ref()
    }

    /// The ports that are down, and whose counts may tell of a loss that the job feels.
    pub(crate) fn ports_down(&self) -> Keys {
        let switches = self.part.switches().map(Node::guid).chain(self.hosts.beside.clone());
        let ports = switches.filter_map(|switch| self.seen.node(switch)).flat_map(Node::ports);
        ports.filter(|port| port.is_down()).map(Port::key).collect()
    }

    fn narrow(&self, survey: Survey) -> Survey {
        let mut ends: Keys =
            self.part.links().flat_map(|link| link.ends()).map(Port::key).collect();
        ends.extend(self.ports_down());
        let is_end = move |port: &Port<'_>| ends.contains(&port.key());
        survey.managers(false).ports(move |fabric| fabric.ports().filter(is_end).collect())
    }

    fn discovery(&self) -> Discovery {
        Discovery::new().mlnx_ext_port_info(self.mlnx_ext_port_info)
    }

    fn on_shortest_paths(self) -> Self {
        let trunks = self.shortest_paths(&self.seen).ports;
        Self { routed: None, ..self.on(trunks) }
    }

    fn shortest_paths(&self, fabric: &Fabric) -> paths::Shortest {
        paths::shortest(fabric, &self.hosts.sources(fabric))
    }

    /// Cuts out the job's part: these ports between switches, and the hosts' own.
    fn on(self, trunks: Keys) -> Self {
        let unexplored = self.hosts.unexplored(&self.seen, &trunks);
        let mut ports = trunks;
        ports.extend(self.hosts.ports(&self.seen).map(Port::key));
        ports.extend(unexplored.into_iter().chain(self.lost.iter().copied()));
        let fabrics = || self.kept.iter().chain([&self.seen]);
        let peers = ports.iter().flat_map(|&key| fabrics().filter_map(move |it| peer(it, key)));
        ports.extend(peers.collect::<Vec<_>>());
        let cut = |fabric: &Fabric| Arc::new(excerpt(fabric, &ports).build());
        Self { part: cut(&self.seen), kept_part: self.kept.as_deref().map(cut), ..self }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut job = f.debug_struct("Job");
        job.field("hosts", &self.hosts.names).field("fabric", &self.part).finish_non_exhaustive()
    }
}

fn peer(fabric: &Fabric, port: PortKey) -> Option<PortKey> {
    Some(fabric.port(port)?.peer()?.key())
}
