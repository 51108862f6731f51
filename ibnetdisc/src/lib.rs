//! InfiniBand fabrics: find them, read their counters, judge them and save them. It replaces
//! libibnetdisc, and links no C library.
//!
//! # Find a fabric
//!
//! [`Discovery`] is an operation for an [`ibmad::Client`]. On a real host, open one with
//! `Client::open(Default::default())`; these examples use the simulator of the feature `sim`.
//!
//! ```
//! use ibnetdisc::Discovery;
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::sim::Simulator;
//!
//! let mut client = Client::new(Simulator::demo().attach_origin()?);
//! let fabric = client.run(Discovery::new())?;
//!
//! let narrow = fabric.links().filter(|link| match (link.width(), link.best_enabled_width()) {
//!     (Some(active), Some(enabled)) => active < enabled,
//!     _ => false,
//! });
//! assert_eq!(narrow.count(), 1);
//! for problem in fabric.problems() {
//!     eprintln!("incomplete: {problem}");
//! }
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```
//!
//! A node that does not answer never fails the discovery. What is missing is named in
//! [`Fabric::problems`], and a fact that is not known is `None`.
//!
//! # Read its counters
//!
//! ```
//! # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
//! use ibnetdisc::Sweep;
//! use ibnetdisc::types::Counter;
//! # let mut client = Client::new(Simulator::demo().attach_origin()?);
//! # let fabric = client.run(Discovery::new())?;
//!
//! for (port, counters) in client.run(Sweep::new(&fabric))?.iter() {
//!     if let Some(bytes) = counters.bytes(Counter::RCV_DATA) {
//!         println!("{port} has received {bytes} bytes");
//!     }
//! }
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```
//!
//! # Words that this crate adds
//!
//! | Word | Means |
//! |---|---|
//! | origin | The local port from which a fabric was discovered |
//! | sweep | One reading of the ports' counters. It is not the subnet manager's sweep |
//! | survey | A discovery and a sweep in one operation. It gives an [`Observation`] |
//! | look | All that is read of a fabric at one time, by a survey or by a monitor |
//! | checkup | One run of the health checks on a look. It sends nothing, and gives a report |
//! | finding | One cause of trouble in a report, with its symptoms and advice |
//! | fault | A warning or critical finding that is followed from look to look, under one id |
//! | trunk | A link between two switches |
//! | rail | The adapters that have the same place in each host, with their leaves |
//!
//! # The rest
//!
//! | Module | For |
//! |---|---|
//! | [`fabric`] | Nodes, ports and links, boxes and cables, with iterators and lookups |
//! | [`names`] | What nodes and hosts are called, and which of them a word means |
//! | [`survey`] | A fabric, its managers and its counters in one operation, as the tools read them |
//! | [`sweep`] | Counters, and their changes between two sweeps |
//! | [`routes`] | Forwarding tables, and the path between two LIDs |
//! | [`phy`] | Bit error rates, cables and firmware, from NVIDIA's registers |
//! | [`partitions`] | Who can talk to whom, and what guards that |
//! | [`structure`] | Tiers, pods, hosts and rails |
//! | [`job`] | The links that some hosts use, ranked by errors, waiting and load |
//! | [`impact`] | Who is cut off or slowed without some cables or switches |
//! | [`plan`] | Cabling plans by name |
//! | [`diff`] | What changed between two fabrics |
//! | [`health`] | Checks that turn a fabric and its readings into findings |
//! | `look` | One file that holds a whole look, bundles, and the files of ibdiagnet2, with the feature `look` |
//! | [`monitor`] | A fabric kept current, with events and faults that last, for a thread or for async code |
//! | [`format`](mod@format) | Topology text, caches, name maps, thresholds and, with the default feature `snapshot`, JSON |
//! | `sim` | A subnet in memory that answers real MADs, with the feature `sim` |

// Only the signal mask of a save, and the namespace that hides real devices, need it.
#![cfg_attr(not(feature = "format"), forbid(unsafe_code))]
// A lower layer has helpers for those above it. The build with all of them finds what none uses.
#![cfg_attr(
    not(all(feature = "look", feature = "monitor", feature = "sim")),
    allow(dead_code, unused_imports)
)]
#![cfg_attr(docsrs, feature(doc_cfg))]

pub use ibmad;
pub use ibmad::types;
pub use ibsysfs;

pub mod diff;
mod discover;
pub mod fabric;
#[cfg(feature = "format")]
pub mod format;
#[cfg(feature = "health")]
pub mod health;
#[cfg(feature = "health")]
pub mod impact;
#[cfg(feature = "health")]
pub mod job;
#[cfg(feature = "look")]
pub mod look;
#[cfg(feature = "monitor")]
pub mod monitor;
pub mod names;
#[cfg_attr(not(feature = "format"), allow(unreachable_pub))]
mod or;
#[cfg(feature = "health")]
pub mod partitions;
#[cfg(feature = "health")]
pub mod phy;
#[cfg(feature = "health")]
pub mod plan;
#[cfg(feature = "health")]
pub mod routes;
#[cfg(feature = "sim")]
pub mod sim;
#[cfg(feature = "health")]
pub mod structure;
pub mod survey;
pub mod sweep;

pub use discover::Discovery;
pub use fabric::{
    Cable, Chassis, Fabric, FabricBuilder, Link, Node, Port, PortKey, Problem, ProblemKind,
};
pub use survey::{Observation, Survey};
pub use sweep::{Readings, Sweep};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
