//! Forwarding tables, and the paths that packets take by them.
//!
//! A [`Routing`] holds the tables of all switches. It is read from them, or from the files that
//! `dump_fts` and OpenSM write. With a [`Fabric`](crate::Fabric) it gives any path without a further
//! MAD, and its [`Audit`] judges the paths between all hosts:
//!
//! ```
//! use ibnetdisc::Discovery;
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::routes::Routing;
//! use ibnetdisc::sim::Simulator;
//! use ibnetdisc::types::Lid;
//!
//! let mut client = Client::new(Simulator::demo().attach_origin()?);
//! let fabric = client.run(Discovery::new())?;
//! let routing = client.run(Routing::read(&fabric))?;
//!
//! let source = fabric.port_by_lid(Lid::new(8)).unwrap();
//! for hop in routing.trace(source, Lid::new(31))? {
//!     println!("{} -> {}", hop.exit(), hop.entry());
//! }
//! let audit = routing.audit(&fabric);
//! assert_eq!((audit.cut_off_pairs(), audit.unknown_pairs()), (0, 0));
//! assert!(audit.credit_loop().is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For one path, [`Trace`] needs no discovery: it asks only the nodes on the way. [`Traces`] does the
//! same for many. [`ReadTables`] reads chosen switches or LIDs, and keeps each table as it came.
//!
//! These are the linear tables that the subnet manager wrote. A switch with adaptive routing may
//! also use other ports.

mod adaptive;
mod audit;
mod balance;
mod credit;
mod cycles;
mod flow;
mod gather;
mod grid;
mod identify;
pub(crate) mod lanes;
mod multicast;
mod path;
mod reach;
mod read;
mod routing;
#[cfg(feature = "snapshot")]
mod stored;
mod table;
mod trace;
mod traces;
mod usage;
mod walk;

pub use adaptive::{AdaptiveLevels, AdaptiveRouting};
pub use audit::Audit;
pub(crate) use balance::Uneven;
pub use credit::CreditLoop;
pub(crate) use credit::{Credit, Doubt};
pub(crate) use flow::Fault;
pub use identify::identify;
pub(crate) use multicast::Trees;
pub use path::{Hop, RouteError, RouteErrorKind};
pub use reach::Reach;
pub use read::ReadTables;
pub use routing::Routing;
pub(crate) use routing::Table;
pub use table::{Entry, ForwardingTable, ForwardingTables};
pub use trace::{Trace, Traced};
pub use traces::Traces;
pub use usage::PortUsage;
