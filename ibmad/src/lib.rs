//! InfiniBand management datagrams.

#![cfg_attr(not(feature = "std"), no_std)]

pub use ibsysfs::types;

#[macro_use]
pub mod wire;
