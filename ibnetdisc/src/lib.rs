//! InfiniBand fabrics: find them, walk them, save them.

#![forbid(unsafe_code)]

pub use ibmad;
pub use ibmad::types;

pub mod diff;
mod discover;
pub mod fabric;
pub mod format;
pub mod health;
pub mod routes;
#[cfg(feature = "sim")]
pub mod sim;
pub mod sweep;

pub use discover::Discovery;
pub use fabric::{Fabric, FabricBuilder, Link, Node, Port, PortKey, Problem, ProblemKind};
pub use sweep::{Readings, Sweep};
