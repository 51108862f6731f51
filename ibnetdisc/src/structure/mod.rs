//! How a fabric is built: its tiers, pods, hosts and rails, and the cables that its symmetry lacks.
//!
//! A [`Structure`] is worked out from the links and from the names of the hosts. The names of
//! switches only put things in order. Tiers, pods, rails and all other groups count from 1.
//!
//! ```
//! use ibnetdisc::structure::Structure;
//! # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
//! # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
//!
//! let structure = Structure::of(&fabric);
//! assert_eq!(structure.tiers().len(), 2);
//! for host in structure.hosts() {
//!     for adapter in host.adapters() {
//!         println!("{} hangs on {:?}, rail {:?}", host.name(), adapter.port().peer(), adapter.rail());
//!     }
//! }
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```

mod cluster;
mod host;
pub(crate) mod lacking;
mod pattern;
mod rails;
mod slurm;
pub(crate) mod strays;
mod switch;
mod tiers;
pub(crate) mod uplinks;
pub(crate) mod usual;

use foldhash::HashMap;

pub use crate::names::{Directory, host_list};
pub use host::{Adapter, Host};
pub use slurm::SlurmTopology;
pub use switch::Switch;
pub use tiers::Tier;
pub use uplinks::MissingCable;

use crate::names::{HostList, HostListError, NameMap, Selection};
use crate::{Fabric, Node, Port};
use rails::RailGroup;

/// The tiers, pods, hosts and rails of a fabric. The [module's front page](self) has an example.
#[derive(Clone, Debug)]
pub struct Structure<'a> {
    switches: Vec<Switch<'a>>,
    /// Where each node is among the switches or, for an adapter, among the hosts.
    places: HashMap<Node<'a>, usize>,
    tiers: Vec<Tier>,
    hosts: Vec<Host<'a>>,
    unnamed: Vec<Port<'a>>,
    rail_groups: Vec<RailGroup>,
}

impl<'a> Structure<'a> {
    /// Works out the structure, in a time that is near linear in the size of the fabric.
    pub fn of(fabric: &'a Fabric) -> Self {
        Self::with_names(fabric, &NameMap::new())
    }

    /// As [`of`](Self::of), where `names` go before the descriptions of hosts and switches.
    pub fn with_names(fabric: &'a Fabric, names: &NameMap) -> Self {
        let mut structure = Self {
            switches: Vec::new(),
            places: HashMap::default(),
            tiers: Vec::new(),
            hosts: Vec::new(),
            unnamed: Vec::new(),
            rail_groups: Vec::new(),
        };
        structure.gather_switches(fabric, names);
        structure.assign_tiers();
        structure.gather_hosts(fabric, names);
        structure.assign_rails();
        structure
    }

    /// The switches, by name. Each chip of a chassis is one.
    pub fn switches(&self) -> &[Switch<'a>] {
        &self.switches
    }

    /// The switch that this node of the fabric is.
    pub fn switch(&self, node: Node<'a>) -> Option<&Switch<'a>> {
        Some(&self.switches[self.switch_index(node)?])
    }

    /// The tiers, from the leaves up. A torus, mesh, dragonfly or chain has none.
    pub fn tiers(&self) -> &[Tier] {
        &self.tiers
    }

    /// The hosts that have a name, by name.
    pub fn hosts(&self) -> &[Host<'a>] {
        &self.hosts
    }

    /// The hosts of a Slurm host list, such as `gpu[09-24],login1`, in its order and each once.
    ///
    /// It [selects](HostList::select) them by name, and goes on without those that are absent.
    pub fn find_hosts(&self, list: &str) -> Result<Selection<&Host<'a>>, HostListError> {
        HostList::parse(list)?.select(&self.hosts, Host::name)
    }

    /// The host that this adapter of the fabric is in.
    pub fn host_of(&self, adapter: Node<'a>) -> Option<&Host<'a>> {
        self.places.get(&adapter).filter(|_| !adapter.is_switch()).map(|&host| &self.hosts[host])
    }

    /// A port of each adapter that is in no [host](Self::hosts), as nothing names one.
    pub fn unnamed_adapters(&self) -> &[Port<'a>] {
        &self.unnamed
    }

    fn switch_index(&self, node: Node<'a>) -> Option<usize> {
        self.places.get(&node).copied().filter(|_| node.is_switch())
    }
}

/// Whether a port is free for a cable, as far as the fabric says.
fn is_vacant(port: Port<'_>) -> bool {
    port.peer().is_none() && !port.is_unexplored()
}
