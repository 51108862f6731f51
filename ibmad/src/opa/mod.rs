//! Omni-Path's Performance Administration (PA).
//!
//! On Omni-Path the fabric manager sweeps every port's counters, and keeps each sweep as an
//! *image*. Programs ask its PA, not the ports. First find the [`Pa`], which then makes each
//! [`Query`] for the same [`Client`](crate::Client):
//!
//! | Route | Client | Finding the PA |
//! |---|---|---|
//! | out of band, over TCP or any stream | `Client::new(`[`FabricExecutive`]`)` | [`Pa::out_of_band`] |
//! | in band, through a local port | [`open`] | [`Pa::in_band`] |
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use ibmad::Client;
//! use ibmad::opa::{FabricExecutive, Image, Pa};
//!
//! let manager = ("127.0.0.1", FabricExecutive::PORT);
//! let mut client = Client::new(FabricExecutive::connect(manager, Duration::from_secs(1))?);
//! let pa = client.run(Pa::out_of_band())?;
//!
//! for group in client.run(pa.group_list(Image::LIVE))? {
//!     let info = client.run(pa.group_info(&group.name(), Image::LIVE))?;
//!     println!("{}: {} MiB/s", info.name(), info.internal_utilization().total_mibps());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! No Omni-Path hardware or fabric manager was used to test this module. Requests and records
//! are checked against Intel's `opapaquery`, out of band. The in-band route has met only a
//! scripted transport.

#![forbid(unsafe_code)]

mod codes;
mod error;
mod executive;
mod in_band;
mod mad;
mod pa;
mod query;
mod record;
mod select;
mod units;

pub use codes::{Capabilities, CounterFlags, Mtu, PmFlags, PortStatus, StaticRate};
pub use error::{ErrorKind, OpaError};
pub use executive::FabricExecutive;
#[cfg(target_os = "linux")]
pub use in_band::open;
pub use pa::Pa;
pub use query::Query;
pub use record::*;
pub use select::{
    Comparator, Condition, Focus, FocusUnit, Frozen, Image, LinkFilter, NodeFilter, Operator,
    Reading, Window,
};
pub use units::{Flits, Lid, Name, Permille, PortSet};
