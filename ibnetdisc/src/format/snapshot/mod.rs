//! The JSON snapshot, which `ibnetdiscover --json` prints. It holds all that a [`Fabric`] does.
//!
//! GUIDs are strings, a key whose value is unknown is left out, and no M_Key is ever in it. Later
//! releases read every earlier version. `docs/formats.md` lists the keys.
//!
//! ```
//! use ibnetdisc::format::{snapshot, topology};
//!
//! let fabric = topology::parse(r#"Switch 8 "S-0002c90300a00010" # "leaf""#)?;
//! let mut json = Vec::new();
//! snapshot::write(&fabric, &mut json)?;
//!
//! let again = snapshot::parse(str::from_utf8(&json)?)?;
//! assert_eq!(again.nodes().next().unwrap().description().unwrap(), "leaf");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Fabric`] is also `Serialize` and `Deserialize`, as this same object, so it can be part of a
//! larger document in any format that names its keys.
//!
//! [`Fabric`]: crate::Fabric

mod assemble;
mod embed;
mod list;
mod read;
mod schema;
mod stream;
mod write;

pub use read::parse;
pub(super) use stream::Parser;
pub use write::write;

use super::stored::Form;
use crate::Fabric;

impl Form for Fabric {
    const NAME: &str = "ibnetdisc-snapshot";
    const VERSION: u32 = 1;
    const NOUN: &str = "snapshot";
}
