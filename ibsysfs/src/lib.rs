//! InfiniBand and RDMA devices, ports and counters from Linux sysfs.

#![cfg_attr(not(feature = "std"), no_std)]

pub mod types;

macro_rules! with_std {
    ($($item:item)*) => { $(#[cfg(feature = "std")] $item)* };
}

with_std! {
    pub use device::Device;
    pub use error::{Error, ErrorKind};
    pub use link::{LinkLayer, PortRate};
    pub use port::{GidEntry, PKeyEntry, Port};
    pub use select::{Endpoint, PortSelector};
    pub use sysfs::Sysfs;
}

#[cfg(feature = "std")]
mod device;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "std")]
mod link;
#[cfg(feature = "std")]
mod port;
#[cfg(feature = "std")]
mod select;
#[cfg(feature = "std")]
mod sysfs;
