//! What nodes and hosts are called, and which of them a word means.
//!
//! A node has a description, which its host or its administrator sets, and perhaps a name in the
//! site's [`NameMap`], which goes first. The map therefore answers what a node
//! [is called](NameMap::short_name) and [whose host it is](NameMap::host); an empty one goes by the
//! descriptions alone. A [`Directory`] answers the opposite question.
//!
//! ```
//! use ibnetdisc::names::{Directory, NameMap};
//! # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
//! # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
//!
//! let names = NameMap::new();
//! let guid = Directory::of(&fabric, &names).find_one("GPU 02/mlx5_1")?.guid();
//! let adapter = fabric.node(guid).unwrap();
//! assert_eq!(names.short_name(adapter), "gpu-2 mlx5_1");
//! assert_eq!(names.host(adapter).unwrap().name(), "gpu-2");
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```

mod chassis;
mod description;
mod directory;
mod host;
mod host_list;
mod index;
mod labels;
mod map;
mod selection;
pub(crate) mod spelling;
mod target;

pub(crate) use description::SwitchName;
pub use description::{host_and_adapter, short_name};
pub use directory::{Directory, NamedNode};
pub use host::HostName;
pub use host_list::{HostList, HostListError, HostListErrorKind, host_list};
pub use labels::Labels;
pub use map::NameMap;
pub use selection::Selection;
pub(crate) use spelling::{natural_order, without_domain};
pub use target::Target;
pub(crate) use target::split_port;
