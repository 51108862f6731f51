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
//! [`Shape`] makes fabrics of any size, and [`Simulator::replay`] brings back one that was surveyed.
//! With the feature `sim-server`, the module `server` opens the
//! subnet to other programs.
//!
//! Unless it is [unconfigured](Simulator::unconfigure), switches route by fewest hops, and reroute
//! at once when a link changes. On a fat tree the routes are balanced, and in XDR they keep to their
//! plane. Every host is in one multicast group, 0xc000. Counters change only
//! when they are cleared, or by a [`Change`].
//! Ports of an adapter that share a GUID are the planes of one XDR port: they have one LID, and each
//! has its own counters.
//!
//! The master's SA answers for every record that `saquery` offers, with tables of up to 524,288
//! records. It trusts every query, shows no key, and knows one path between two ports, with the
//! MTU and rate of the slower end. Every host answers pings with its description.
//!
//! NVIDIA's devices answer GeneralInfo and, from EDR on, the [registers](ibmad::wire::register) in
//! every form. A switch's own port numbers run backwards, with gaps. Each cable is 30 m of fibre
//! between two modules. Links start with three hours of bits, and count anew when they come up.
//!
//! Attributes saved in the [`Fabric`](crate::Fabric) are served as they are. What it does not know gets a default:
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

mod agents;
mod attachment;
mod change;
mod delivery;
mod replay;
#[cfg(all(feature = "sim-server", target_os = "linux"))]
pub mod server;
mod shapes;
mod simulator;
mod state;
mod words;
mod world;

pub use agents::VendorRequest;
pub use attachment::Attachment;
pub use change::Change;
pub use shapes::Shape;
pub use simulator::Simulator;
