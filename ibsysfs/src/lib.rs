//! InfiniBand and RDMA devices, ports and counters from Linux sysfs.

#![cfg_attr(not(feature = "std"), no_std)]

pub mod types;
