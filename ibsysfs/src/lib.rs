//! InfiniBand and RDMA devices, ports and counters from Linux sysfs. It needs no privilege and no
//! C library.
//!
//! [`Sysfs`], [`Device`] and [`Port`] are handles: each call reads just the file that it names.
//!
//! ```
//! use ibsysfs::{ErrorKind, Sysfs, types::PortState};
//!
//! let devices = match Sysfs::new().devices() {
//!     Err(error) if error.kind() == ErrorKind::NoDevices => Vec::new(),
//!     devices => devices?,
//! };
//! for device in devices {
//!     for port in device.ports()? {
//!         if port.state()? == PortState::ACTIVE {
//!             println!("{port} lid {} {}", port.lid()?, port.rate()?);
//!         }
//!     }
//! }
//! # Ok::<(), ibsysfs::Error>(())
//! ```
//!
//! A [`Snapshot`] reads everything at once, and one bad file never costs another. A [`Poller`]
//! reads counters repeatedly, for deltas and rates:
//!
//! ```
//! use ibsysfs::{Sysfs, types::{Counter, CounterChange}};
//!
//! # let root = tempfile::tempdir()?;
//! # let counters = root.path().join("class/infiniband/mlx5_0/ports/1/counters");
//! # std::fs::create_dir_all(&counters)?;
//! # std::fs::write(counters.join("port_rcv_data"), "100\n")?;
//! let mut poller = Sysfs::at(&root).device("mlx5_0")?.port(1)?.poller();
//! let before = poller.read();
//! assert_eq!(before.standard().bytes(Counter::RCV_DATA), Some(400));
//! # std::fs::write(counters.join("port_rcv_data"), "125\n")?;
//!
//! let after = poller.read();
//! let interval = after.since(&before);
//! assert_eq!(interval.change(Counter::RCV_DATA), Some(CounterChange::Grew(25)));
//! if let Some(rate) = interval.bytes_per_second(Counter::RCV_DATA) {
//!     println!("{rate:.0} B/s");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A node agent takes an [`adapter_snapshot`](Sysfs::adapter_snapshot) now and then, and acts on the
//! [events](Snapshot::events_since) between two of them.
//!
//! [`Sysfs::select`] chooses the port that management datagrams leave by.
//!
//! # Features
//! - `std` (default): everything but [`types`].
//! - `serde`: the vocabulary, a [`Snapshot`] and a [`HostEvent`], in both directions.

#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(docsrs, feature(doc_cfg))]

pub mod types;

#[cfg(feature = "std")]
mod adapters;
#[cfg(feature = "std")]
mod bus;
#[cfg(feature = "std")]
mod clock;
#[cfg(feature = "std")]
mod compare;
#[cfg(feature = "std")]
mod counters;
#[cfg(feature = "std")]
mod device;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod event;
#[cfg(feature = "std")]
mod export;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "std")]
mod link;
#[cfg(feature = "std")]
mod pci;
#[cfg(feature = "std")]
mod port;
#[cfg(feature = "std")]
mod select;
#[cfg(all(feature = "std", feature = "serde"))]
mod serialize;
#[cfg(feature = "std")]
mod snapshot;
#[cfg(feature = "std")]
mod sysfs;

#[cfg(feature = "std")]
pub use {
    bus::Controller,
    counters::{Interval, Poller, Reading},
    device::Device,
    error::{Error, ErrorKind},
    event::{EventKind, HostEvent},
    link::{LinkLayer, PortRate},
    pci::{Function, Pcie, PcieLink, PcieUplink},
    port::{GidEntry, PKeyEntry, Port},
    select::{Endpoint, PortSelector},
    snapshot::{DeviceSnapshot, PortSnapshot, Snapshot},
    sysfs::Sysfs,
};

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../README.md")]
struct Readme;
