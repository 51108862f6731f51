//! Bit error rates, cables, firmware and sensors, from the registers of NVIDIA's switches and adapters.
//!
//! The requests are checked against recordings of NVIDIA's own tools, **not against firmware**.
//! Nothing here can write a register or clear a counter.
//!
//! ```
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::phy::{PhySweep, Topic};
//! use ibnetdisc::{Discovery, sim::Simulator};
//!
//! let mut client = Client::new(Simulator::demo().attach_origin()?);
//! let fabric = client.run(Discovery::new())?;
//! let before = client.run(PhySweep::new(&fabric))?;
//! for port in before.ports() {
//!     let serial = port.module.as_ref().and_then(|module| module.serial.as_deref());
//!     println!("{} holds {serial:?}", port.key());
//! }
//!
//! // A while later, for two MADs a port:
//! let now = client.run(PhySweep::new(&fabric).topics([Topic::Errors]).remembering(&before))?;
//! for (port, errors) in now.since(&before) {
//!     println!("{port}: {:?} in {} s", errors.symbol_ber, errors.seconds);
//! }
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```
//!
//! [`Checkup::phy`](crate::health::Checkup::phy) judges the readings. All their text is safe to
//! print.

/// Plain records, which may gain fields.
macro_rules! record {
    ($($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub struct $name { $($fields)* }
    )*};
}

mod decode;
mod errors;
mod history;
#[cfg(feature = "csv")]
mod inventory;
mod listed;
mod memory;
mod module;
mod node;
mod packed;
mod question;
mod readings;
mod sensors;
#[cfg(feature = "serde")]
mod stored;
mod sweep;
mod visit;

pub(crate) use errors::SETTLED_SECONDS;
pub use errors::{
    Ber, BerLimit, BerLimits, Bin, BitErrors, LaneErrors, LimitSource, Retransmissions, Stage,
};
pub use history::{ErrorHistory, Trend};
pub use ibmad::wire::register::{Blame, CableType, DownReason, FecMode, FormFactor};
pub(crate) use listed::UNKNOWN_FORM;
#[cfg(feature = "look")]
pub(crate) use module::PlainModule;
pub use module::{Gauge, Lane, Module, ModuleModel, dbm};
pub use node::{Fan, NodePhy, Supply, Temperature};
pub use readings::{Advice, LinkDown, PhyReadings, PortPhy};
pub(crate) use sweep::is_nvidia;
pub use sweep::{PhySweep, Topic};
