//! Forwarding tables, and the paths that packets take by them.
//!
//! [`ReadTables`] reads the tables of many switches at once. With a [`Fabric`](crate::Fabric) they
//! give any path, and every loop and dead end, without a further MAD:
//!
//! ```
//! use ibnetdisc::Discovery;
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::routes::ReadTables;
//! use ibnetdisc::sim::Simulator;
//! use ibnetdisc::types::Lid;
//!
//! let mut client = Client::new(Simulator::demo().attach_origin()?);
//! let fabric = client.run(Discovery::new())?;
//! let tables = client.run(ReadTables::new(&fabric))?;
//! assert_eq!(tables.faults(&fabric).count(), 0);
//!
//! let source = fabric.port_by_lid(Lid::new(8)).unwrap();
//! for hop in tables.trace(source, Lid::new(31))? {
//!     println!("{} -> {}", hop.exit(), hop.entry());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For one path, [`Trace`] needs no discovery: it asks only the nodes on the way.
//!
//! A [`Routing`] holds the same tables densely, and can also come from the files that `dump_fts`
//! and OpenSM write. Its [`Audit`] judges the paths between all hosts:
//!
//! ```
//! # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
//! use ibnetdisc::routes::Routing;
//! # let mut client = Client::new(Simulator::demo().attach_origin()?);
//! # let fabric = client.run(Discovery::new())?;
//!
//! let audit = client.run(Routing::read(&fabric))?.audit(&fabric);
//! assert_eq!((audit.cut_off_pairs(), audit.unknown_pairs()), (0, 0));
//! assert!(audit.credit_loop().is_none());
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```
//!
//! These are the linear tables that the subnet manager wrote. A switch with adaptive routing may
//! also use other ports.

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
mod usage;
mod walk;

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
pub use usage::PortUsage;
