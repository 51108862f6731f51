//! Who can talk to whom: the P_Key tables of a fabric, what its switches enforce, and its M_Keys.
//!
//! A port is a full or a limited member of each partition in its table. Two ports can talk if they
//! share a partition in which at least one is full. So a fabric keeps tenants apart by giving each a
//! partition, and by making their hosts limited members of the default one.
//!
//! ```
//! use ibnetdisc::names::{Directory, NameMap};
//! use ibnetdisc::partitions::Partitions;
//! # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
//! # let sim = Simulator::demo();
//! # let mut client = Client::new(sim.attach_origin()?);
//!
//! // Two tenants. The first host runs the subnet manager, and stays a full member of the default.
//! for change in ["join gpu-[2-4] 0x7fff", "join gpu-[2-3] 0x8010", "join gpu-4 0x8020"] {
//!     sim.perform(change)?;
//! }
//! let fabric = client.run(Discovery::new())?;
//! let partitions = client.run(Partitions::read(&fabric))?;
//!
//! let directory = Directory::of(&fabric, &NameMap::new());
//! let [a, b, c] = ["gpu-2", "gpu-3", "gpu-4"].map(|host| {
//!     let adapters = directory.select(host).unwrap();
//!     Vec::from_iter(adapters.iter().flat_map(|it| fabric.node(it.guid()).unwrap().ports()))
//! });
//! assert_eq!(partitions.between(&a, &b).partitions(), [0x10]);
//! assert_eq!(partitions.between(&a, &c).is_reachable(), Some(false));
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```
//!
//! A [`PartitionFile`] is what the subnet manager was told, and a
//! [checkup](crate::health::Checkup::partitions) judges both.

mod file;
mod members;
mod membership;
mod port;
mod reach;
mod read;
#[cfg(feature = "serde")]
mod stored;

use std::collections::BTreeMap;

use ibmad::Error;

use crate::{Fabric, Node, Port, PortKey};
pub use file::PartitionFile;
pub use members::{MemberNames, Members};
pub use membership::{DEFAULT_PARTITION, Membership};
pub use port::{PortSecurity, Protection, Violations};
pub use reach::{Partition, Reach};
pub use read::ReadPartitions;

/// The partitions and keys of a fabric's end ports, and of the switch ports that its hosts hang on.
///
/// It holds no key, only whether a port has one. The [module](self) has an example.
#[derive(Clone, Debug, Default)]
pub struct Partitions {
    ports: BTreeMap<PortKey, Result<PortSecurity, Error>>,
}

impl Partitions {
    /// Reads them from the ports of a fabric, or from the SA if the fabric is
    /// [from there](Fabric::is_from_sa).
    pub fn read(fabric: &Fabric) -> ReadPartitions {
        ReadPartitions::new(fabric)
    }

    /// What is known of a port. On a switch, port 0 is the switch's own.
    pub fn port(&self, port: PortKey) -> Option<&PortSecurity> {
        self.ports.get(&port)?.as_ref().ok()
    }

    /// The ports that were read.
    pub fn iter(&self) -> impl Iterator<Item = (PortKey, &PortSecurity)> {
        self.ports.iter().filter_map(|(&port, read)| Some((port, read.as_ref().ok()?)))
    }

    /// The ports that could not be read, and why.
    pub fn failures(&self) -> impl Iterator<Item = (PortKey, &Error)> {
        self.ports.iter().filter_map(|(&port, read)| Some((port, read.as_ref().err()?)))
    }
}

/// The ports that can be members of a partition.
pub(crate) fn end_ports(fabric: &Fabric) -> impl Iterator<Item = Port<'_>> {
    fabric.nodes().flat_map(Node::end_ports).filter(|port| port.is_on_subnet())
}

/// The switch port that stands between a host or router and the fabric.
pub(crate) fn edge_of(port: Port<'_>) -> Option<Port<'_>> {
    let is_outside = !port.node().is_switch() && !port.node().is_aggregation_node();
    port.peer().filter(|peer| is_outside && peer.node().is_switch())
}
