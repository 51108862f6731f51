//! How a fabric is built: its tiers, pods, hosts and rails, and the cables that its symmetry lacks.
//!
//! A [`Structure`] is worked out from the boxes and cables, and from the names of the hosts. The names of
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
mod footprint;
mod halves;
mod host;
pub(crate) mod lacking;
mod levels;
pub(crate) mod loss;
mod numbering;
mod pattern;
mod rails;
mod schedulers;
mod shared;
pub(crate) mod strays;
mod switch;
mod tiers;
mod totals;
mod traces;
pub(crate) mod uplinks;
pub(crate) mod usual;
mod witnesses;

pub use crate::names::{Directory, host_list};
pub(crate) use host::stem;
pub use host::{Adapter, Host};
pub use levels::Level;
pub use schedulers::{GroupId, Groups, KubernetesLabels, SlurmTopology};
pub use shared::SharedStructure;
pub use switch::Switch;
pub use totals::Tier;
pub use uplinks::MissingCable;

use crate::names::{HostList, HostListError, NameMap, Selection};
use crate::{Fabric, Node, Port};
use rails::RailGroup;

/// The tiers, pods, hosts and rails of a fabric. It borrows the fabric; a [`SharedStructure`]
/// owns it.
///
/// ```
/// use ibnetdisc::structure::Structure;
/// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
/// # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
///
/// let structure = Structure::of(&fabric);
/// let spines = structure.switches().iter().filter(|switch| switch.tier() == Some(2));
/// assert_eq!(Vec::from_iter(spines.map(|spine| spine.name())), ["spine-1", "spine-2"]);
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Structure<'a> {
    fabric: &'a Fabric,
    switches: Vec<Switch<'a>>,
    /// By the index of each chassis: where it is among the switches or else among the hosts.
    places: Vec<Option<u32>>,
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
            fabric,
            switches: Vec::new(),
            places: vec![None; fabric.chassis().len()],
            tiers: Vec::new(),
            hosts: Vec::new(),
            unnamed: Vec::new(),
            rail_groups: Vec::new(),
        };
        structure.gather_switches(names);
        structure.assign_tiers();
        structure.gather_hosts(names);
        structure.assign_rails();
        structure
    }

    /// The fabric that it describes.
    pub fn fabric(&self) -> &'a Fabric {
        self.fabric
    }

    /// The switches, by name. A box with several chips is one.
    pub fn switches(&self) -> &[Switch<'a>] {
        &self.switches
    }

    /// The switch that this chip of the fabric is in.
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
        Some(&self.hosts[self.host_index(adapter)?])
    }

    pub(crate) fn host_index(&self, adapter: Node<'a>) -> Option<usize> {
        self.place(adapter).filter(|_| !adapter.chassis().is_switch())
    }

    /// A port of each adapter that is in no [host](Self::hosts), as nothing names one.
    pub fn unnamed_adapters(&self) -> &[Port<'a>] {
        &self.unnamed
    }

    /// Where the switch that this chip is in comes among the [switches](Self::switches).
    pub fn switch_index(&self, node: Node<'a>) -> Option<usize> {
        self.place(node).filter(|_| node.is_switch())
    }

    fn place(&self, node: Node<'a>) -> Option<usize> {
        let is_ours = std::ptr::eq(node.fabric(), self.fabric);
        let place = if is_ours { self.places[node.chassis().index()] } else { None };
        place.map(|place| place as usize)
    }
}

/// Whether a port is free for a cable, as far as the fabric says.
fn is_vacant(port: Port<'_>) -> bool {
    port.connector_ports().all(|port| port.peer().is_none() && !port.is_unexplored())
}
