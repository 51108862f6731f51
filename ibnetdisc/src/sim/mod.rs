//! A subnet in memory that answers real MADs, for demos and for tests without hardware.
//!
//! ```
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::ibmad::wire::{DrPath, smp::NodeDescription};
//! use ibnetdisc::sim::Simulator;
//!
//! let sim = Simulator::demo();
//! let mut client = Client::new(sim.attach_origin()?);
//! let neighbour = client.run(NodeDescription::get("0,1".parse::<DrPath>()?))?;
//! assert_eq!(neighbour.text(), "leaf-1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Time is virtual, so timeouts cost none. A reply takes 50 µs of it, plus 200 µs in an agent that
//! serves one MAD at a time. For loss, delay and duplication, wrap an [`Attachment`] in
//! [`Faulty`](ibmad::transport::Faulty).
//!
//! Switches route by fewest hops, and reroute at once when a link changes. Every host is in one
//! multicast group, 0xc000. Counters change only when they are set or cleared, or a link goes down.
//!
//! The master's SA answers for every record that `saquery` offers, with tables of up to 524,288
//! records. It trusts every query, shows no key, and knows one path between two ports, with the
//! MTU and rate of the slower end. Every host answers pings with its description.
//!
//! Attributes saved in the [`Fabric`] are served as they are. What it does not know gets a default:
//!
//! | Unknown | Default |
//! |---|---|
//! | LID | the lowest that is free |
//! | port GUID | the node GUID, plus the port number on an adapter or router |
//! | device | a Mellanox Quantum switch with an enhanced port 0, or a ConnectX-6 |
//! | link | 4x HDR and active; a port without a peer is down |
//! | supported and enabled widths and speeds | up to the active ones |
//! | subnet manager | a master at the origin |
//! | counters | 0, with 64-bit traffic and error counters, and the all-ports select on switches |
//!
//! The simulator encodes with the same tables as the rest of these crates. It tests your logic; it
//! cannot vouch for those tables.

mod attachment;
mod build;
mod delivery;
mod demo;
mod link;
mod pma;
mod routing;
mod sa;
mod sma;
mod subnet;
mod tables;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ibmad::types::{Counter, Guid, Lid, LinkSpeed, LinkWidth};
use ibmad::wire::pma::Capabilities;
use ibmad::wire::smp::SmState;
use ibmad::{Error, ErrorKind};

pub use attachment::Attachment;

use crate::{Fabric, PortKey};
use subnet::{Manager, Subnet};

/// A simulated subnet. Its clones and attachments share it, and see each change at once.
///
/// A node or port that it does not have gives an error of the kind [`ErrorKind::NotFound`].
#[derive(Clone)]
pub struct Simulator(Arc<Mutex<Subnet>>);

impl Simulator {
    /// Makes a device of each node of `fabric`.
    pub fn new(fabric: &Fabric) -> Self {
        Self(Arc::new(Mutex::new(Subnet::new(fabric))))
    }

    /// An NDR fat tree of 33 nodes: 2 spines, 4 leaves, 6 GPU servers with 4 adapters each, 2 HDR
    /// storage servers and the origin, `admin`. It has traffic counts, and these faults:
    ///
    /// | Port | Fault |
    /// |---|---|
    /// | `leaf-3` port 3, to `gpu-3 mlx5_2` | 2x instead of 4x |
    /// | `leaf-2` port 11, to `spine-2` | HDR instead of NDR |
    /// | `leaf-4` port 5, to `gpu-5 mlx5_3` | symbol and receive errors |
    /// | `storage-2` port 1 | a saturated LinkErrorRecoveryCounter |
    /// | `leaf-1` port 7, to `storage-1` | congestion |
    ///
    /// `admin` has LID 1, the leaves 2 to 5, the spines 6 and 7, and the servers 8 to 35.
    pub fn demo() -> Self {
        demo::simulator().expect("the demo names only nodes and ports that it has")
    }

    /// A transport that sends from `port`. On a switch it sends from port 0.
    pub fn attach(&self, port: PortKey) -> Result<Attachment, Error> {
        let subnet = self.subnet();
        Ok(Attachment::new(self.clone(), subnet.end_port(subnet.find_port(port)?)))
    }

    /// A transport that sends from the fabric's origin or, if it has none, its first linked node.
    pub fn attach_origin(&self) -> Result<Attachment, Error> {
        let empty = || Error::new(ErrorKind::NotFound, "the simulated fabric has no ports");
        Ok(Attachment::new(self.clone(), self.subnet().origin.ok_or_else(empty)?))
    }

    /// Pulls the cable out of `port`. Both ends go down, and count that in LinkDownedCounter.
    pub fn cut_link(&self, port: PortKey) -> Result<(), Error> {
        let mut subnet = self.subnet();
        let port = subnet.find_link(port)?;
        subnet.take_down(port);
        subnet.ends(port).for_each(|end| subnet[end].cable = None);
        Ok(())
    }

    /// Makes the link at `port` run at this width and speed, whatever its ends have enabled.
    pub fn set_link(&self, port: PortKey, width: LinkWidth, speed: LinkSpeed) -> Result<(), Error> {
        let mut subnet = self.subnet();
        let port = subnet.find_link(port)?;
        subnet.ends(port).for_each(|end| subnet[end].run_at(width, speed));
        Ok(())
    }

    /// Sets a count. A register too narrow for it reads as all ones.
    pub fn set_counter(&self, port: PortKey, counter: Counter, value: u64) -> Result<(), Error> {
        let mut subnet = self.subnet();
        let port = subnet.find_port(port)?;
        subnet[port].counts.insert(counter, value);
        Ok(())
    }

    /// Hangs or revives a node's agents. Its links stay up, and a switch still forwards by LID.
    pub fn set_silent(&self, node: Guid, silent: bool) -> Result<(), Error> {
        self.change_node(node, |node| node.silent = silent)
    }

    /// Chooses which counters a node has, and whether it can sum its ports.
    pub fn set_performance_capabilities(
        &self,
        node: Guid,
        capabilities: Capabilities,
    ) -> Result<(), Error> {
        self.change_node(node, |node| node.performance = capabilities)
    }

    /// Fixes the port by which a switch forwards a unicast LID, or with `None` leaves it no route.
    pub fn set_route(&self, switch: Guid, lid: Lid, port: Option<u8>) -> Result<(), Error> {
        let mut subnet = self.subnet();
        let node = subnet.find_node(switch)?;
        if !subnet.is_switch(node) || !lid.is_unicast() {
            let message = format!("{switch} has no forwarding entry for LID {lid}");
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        subnet.fixed_routes.insert((lid, node), port);
        Ok(())
    }

    /// Replaces the subnet managers, each given as its port, its state and a priority up to 15.
    ///
    /// All ports name the first master. With no master, they go on naming the last one.
    pub fn set_subnet_managers(
        &self,
        managers: impl IntoIterator<Item = (PortKey, SmState, u8)>,
    ) -> Result<(), Error> {
        let wanted: Vec<_> = managers.into_iter().collect();
        let mut subnet = self.subnet();
        let managers = wanted.into_iter().map(|(port, state, priority)| {
            let port = subnet.end_port(subnet.find_port(port)?);
            Ok(Manager { port, state, priority: priority.min(15) })
        });
        let managers = managers.collect::<Result<_, Error>>()?;
        subnet.set_managers(managers);
        Ok(())
    }

    fn change_node(&self, node: Guid, change: impl FnOnce(&mut subnet::Node)) -> Result<(), Error> {
        let mut subnet = self.subnet();
        let node = subnet.find_node(node)?;
        change(&mut subnet[node]);
        Ok(())
    }

    fn subnet(&self) -> MutexGuard<'_, Subnet> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator")
            .field("nodes", &self.subnet().nodes.len())
            .finish_non_exhaustive()
    }
}
