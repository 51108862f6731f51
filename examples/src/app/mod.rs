//! The frame around every tool: its `main`, its streams and the flags it shares with others.

mod addressing;
mod common;
mod conf;
mod connection;
mod counters;
mod entry;
mod fabric;
mod host;
mod messages;
mod output;
mod port_query;
mod progress;
pub mod sa;
mod source;

pub use addressing::{Addressing, ShowKeys, parse_guid};
pub use common::{Common, Verbosity};
pub use conf::Conf;
pub use connection::read_key;
pub use counters::{ThresholdFile, paths, service_levels, unknown_counter, warn_of_failures};
pub use entry::{ExitStatus, command, main, main_failing_with, main_with};
pub use fabric::{Names, load_fabric, problems, read_fabric};
pub use host::Host;
pub use messages::{print, warn};
pub use output::{Stdout, write_json, write_report};
pub use port_query::PortQuery;
pub use progress::with_progress;
pub use source::Source;
