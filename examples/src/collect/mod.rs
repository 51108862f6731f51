//! The parts of `ibcollect`'s support bundle. Each records its own failures and goes on.

mod bundle;
mod fabric;
mod files;
mod host;
mod redact;

pub use bundle::{Bundle, Item, Manifest, Outcome};
pub use fabric::fabrics;
pub use files::files;
pub use host::{devices, verbs_tools};
