//! What nodes and hosts are called, and which of them a word means.

mod description;
mod directory;
pub(crate) mod host_list;
mod map;

pub(crate) use description::{SwitchName, host_name, natural_order, without_domain};
pub use description::{host_and_adapter, short_name};
pub use directory::{Directory, NamedNode};
pub use host_list::{HostListError, HostListErrorKind, host_list};
pub use map::NameMap;
