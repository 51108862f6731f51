//! The flags that several tools have, and what they open or load.

mod addressing;
mod common;
mod conf;
mod congestion;
mod connection;
mod counters;
mod expect;
mod fabric;
mod host;
mod security;
mod selection;
mod serving;
mod source;
mod time;
mod watch;

pub use addressing::{Addressing, ShowKeys, parse_guid};
pub use common::Common;
pub use conf::Conf;
pub use congestion::{Congestion, CongestionAttribute};
pub use connection::read_key;
pub use counters::{ThresholdFile, unknown_counter, warn_of_failures};
pub use expect::Expect;
pub use fabric::{Names, load_fabric, load_look, load_simulator, read_fabric, warn_if_garbled};
pub use host::Host;
pub use security::Security;
pub use selection::Selection;
pub use serving::Serving;
pub use source::{Source, announce_saved};
pub use time::{pause, seconds};
pub use watch::{Ignore, Judging, Watch};
