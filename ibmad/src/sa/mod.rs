//! Queries to the subnet administrator, which knows the subnet as its manager configured it.
//!
//! Each record type has a `query()`. Every field that is set on it has to match, and the builder
//! keeps the component mask in step. A [`Query`] gives a [`Table`]; [`Query::one`] gives a single
//! record, and [`Resolve`] gives the address of a GUID, a GID or a name. A [`Subscription`] hears of
//! changes as they happen.
//!
//! ```no_run
//! use ibmad::sa::Resolve;
//! use ibmad::types::NodeType;
//! use ibmad::wire::sa::{NodeRecord, PathRecord};
//!
//! # fn example(client: &mut ibmad::Client) -> Result<(), ibmad::Error> {
//! for switch in &client.run(NodeRecord::query().node_type(NodeType::SWITCH))? {
//!     println!("{} is at LID {}", switch.description(), switch.lid());
//! }
//!
//! // One path to every port, for its service level.
//! let paths = client.run(PathRecord::query().local_source().reversible(true).numb_path(1))?;
//! let addresses: Vec<_> = paths.iter().map(PathRecord::address).collect();
//!
//! let storage = client.run(Resolve::name("storage-1 mlx5_0"))?;
//! # Ok(())
//! # }
//! ```

mod query;
mod records;
mod resolve;
mod table;
#[cfg(test)]
mod tests;

pub use crate::client::{Heard, Subscription};
pub use query::{Lookup, Query};
pub use records::Record;
pub use resolve::Resolve;
pub use table::{Records, Table};
