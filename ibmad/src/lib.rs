//! InfiniBand management datagrams.

#![cfg_attr(not(feature = "std"), no_std)]

pub use ibsysfs::types;

#[macro_use]
pub mod wire;

#[cfg(feature = "std")]
pub mod agent;
#[cfg(feature = "std")]
mod client;
#[cfg(feature = "std")]
mod engine;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
pub mod op;
#[cfg(feature = "opa")]
pub mod opa;
#[cfg(feature = "std")]
pub mod ping;
#[cfg(feature = "std")]
pub mod sa;
#[cfg(feature = "std")]
pub mod transport;

#[cfg(feature = "std")]
pub use {
    client::{Client, Config, Handle, Running},
    engine::Stats,
    error::{Error, ErrorKind},
    ibsysfs::PortSelector,
    op::Operation,
    transport::Transport,
};
