//! InfiniBand fabrics: find them, walk them, save them.

#![forbid(unsafe_code)]

pub use ibmad;
pub use ibmad::types;

pub mod diff;
pub mod fabric;
pub mod format;
#[cfg(feature = "sim")]
pub mod sim;

pub use fabric::{Fabric, FabricBuilder, Link, Node, Port, PortKey, Problem, ProblemKind};
