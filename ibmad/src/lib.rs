//! InfiniBand management datagrams (MADs): typed attributes and a pipelined client. It replaces
//! libibumad and libibmad, and links no C library.
//!
//! | Layer | What it does |
//! |---|---|
//! | [`wire`] | Attributes and headers as zero-copy views of bytes. It needs no `std` |
//! | [`transport`] | Carries MADs: the kernel's device, or a wrapper that records or damages them |
//! | [`op`], [`agent`], [`sa`] | Procedures as state machines, from one Get to a whole table |
//! | [`Client`], [`Handle`] | Run operations, with windows, timeouts and retries |
//! | [`serve`] | Answers the requests of others |
//!
//! For whole fabrics, and for a simulator to test against, see the `ibnetdisc` crate.
//!
//! # One query
//!
//! Opening a port usually takes root. A destination is a [`Lid`](types::Lid), a directed route, or
//! any other [`Address`](wire::Address).
//!
//! ```no_run
//! use ibmad::Client;
//! use ibmad::wire::DrPath;
//! use ibmad::wire::smp::PortInfo;
//!
//! let mut client = Client::open("mlx5_0:1".parse()?)?;
//! let info = client.run(PortInfo::get("0,1".parse::<DrPath>()?, 3))?;
//! println!("port 3 of the first switch is {}", info.port_state());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Many at once
//!
//! The client keeps up to 8 SMPs and 128 other MADs in flight, and 2 for each device. A request
//! that fails costs the others nothing.
//!
//! ```
//! use ibmad::op::Batch;
//! use ibmad::types::Lid;
//! use ibmad::wire::smp::NodeDescription;
//! # use ibmad::wire::{Layout, MadHeader};
//! # let agents = ibmad::transport::from_fn(Default::default(), |to, request| {
//! #     let mut reply = request.to_vec();
//! #     MadHeader::from_bytes_mut(&mut reply).ok()?.set_response(true);
//! #     (to.lid()?.get() != 7).then_some(reply)
//! # });
//! # let mut client = ibmad::Client::new(agents);
//!
//! let queries = (1..=100).map(|lid| NodeDescription::get(Lid::new(lid)));
//! let names = client.run(Batch::new(queries))?;
//! assert_eq!(names[6].as_ref().unwrap_err().to_string(), "NodeDescription at LID 7: no answer");
//! assert_eq!(names.iter().flatten().count(), 99);
//! # Ok::<(), ibmad::Error>(())
//! ```
//!
//! # From async code
//!
//! [`Client::spawn`] gives a [`Handle`] to clone. Its futures work on any runtime, and dropping one
//! cancels its operation.
//!
//! ```
//! use ibmad::types::{Guid, Lid};
//! use ibmad::wire::smp::NodeInfo;
//!
//! async fn guid_of(port: &ibmad::Handle, lid: Lid) -> Result<Guid, ibmad::Error> {
//!     Ok(port.run(NodeInfo::get(lid)).await?.node_guid())
//! }
//! ```
//!
//! # Fields by name
//!
//! Every field also has libibmad's name and print form, and a [`Field`](wire::Field) constant.
//!
//! ```
//! use ibmad::wire::Layout;
//! use ibmad::wire::smp::PortInfo;
//!
//! let mut mad = [0; 256];
//! mad[64 + 31] = 2;
//! let info = PortInfo::from_bytes(&mad[64..])?;
//! assert_eq!(info.link_width_active().lanes(), Some(4));
//! assert_eq!(info.field("LinkWidthActive").unwrap().to_string(), "4X");
//! # Ok::<(), ibmad::wire::LengthError>(())
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | Everything but [`wire`] and [`types`] |
//! | `serde` | `Serialize` and `Deserialize` for the types in [`types`], [`Stats`] and [`Error`] |
//! | `pcap` | `transport::Pcap`, which records MADs for Wireshark, and `transport::Replay`, which answers from such a capture |
//! | `opa` | `opa`, a client for Omni-Path's Performance Administration |

#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[macro_use(code)]
extern crate ibsysfs;

pub use ibsysfs::types;

#[macro_use]
pub mod wire;

#[cfg(feature = "std")]
pub mod agent;
#[cfg(feature = "std")]
mod client;
#[cfg(feature = "std")]
mod config;
#[cfg(feature = "std")]
mod engine;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod incoming;
#[cfg(feature = "std")]
mod keys;
#[cfg(feature = "std")]
pub mod op;
#[cfg(feature = "opa")]
pub mod opa;
#[cfg(feature = "std")]
pub mod ping;
#[cfg(feature = "std")]
pub mod sa;
#[cfg(feature = "std")]
pub mod serve;
#[cfg(feature = "std")]
pub mod sysstat;
#[cfg(feature = "std")]
pub mod transport;
#[cfg(feature = "std")]
mod vendor_service;

#[cfg(feature = "std")]
pub use {
    client::{Client, Handle, Running},
    config::Config,
    engine::Stats,
    error::{Error, ErrorKind},
    ibsysfs::PortSelector,
    keys::{KeyKind, KeySource},
    op::Operation,
    transport::Transport,
};

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../README.md")]
struct Readme;
