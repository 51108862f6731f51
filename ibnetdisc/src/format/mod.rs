//! Saved fabrics, and the other files that operators keep.
//!
//! [`load`] recognises the format of a saved fabric by its content, and [`save`] replaces a file
//! atomically.
//!
//! | Format | Holds |
//! |---|---|
//! | [`topology`] text | structure, addresses, descriptions, widths, speeds and problems |
//! | [`ports`] listing | the same, but no node GUIDs |
//! | `iblinkinfo`'s output, in both forms | as the listing, with port states |
//! | OpenSM's `subnet.lst` | as topology text, with the states of linked ports |
//! | ibdiagnet2's `.net_dump` | as `iblinkinfo`'s output, from the switches' side |
//! | libibnetdisc's [`cache`] | raw attributes, but no FDR10, and of problems only what did not answer |
//! | JSON `snapshot` | everything; it needs the default feature of that name |
//!
//! ```
//! use ibnetdisc::format::Reader;
//!
//! let text = "Switch 8 \"leaf\"\n[1] \"host\"[1]\n\nHca 1 \"host\"\n[1] \"leaf\"[1]\n";
//! let fabric = Reader::new().assign_guids(true).read(text.as_bytes())?;
//! assert_eq!(fabric.links().count(), 1);
//! # Ok::<(), ibnetdisc::format::FormatError>(())
//! ```

pub mod cache;
mod error;
pub(crate) mod file;
pub mod ibdiscover;
mod keys;
pub(crate) mod known;
mod link_info;
#[cfg(feature = "snapshot")]
pub(crate) mod lock;
pub(crate) mod maybe;
mod name_map;
mod net_dump;
pub mod ports;
mod remarks;
mod roster;
#[cfg(feature = "health")]
mod routes;
mod save;
mod scan;
#[cfg(feature = "snapshot")]
pub mod snapshot;
pub(crate) mod stored;
mod stream;
mod subnet_list;
mod system;
pub mod text;
mod thresholds;
pub mod topology;

use std::io::Read;
use std::path::Path;

pub use crate::names::NameMap;
pub use crate::or::Or;
pub use crate::sweep::Thresholds;
pub use error::{FormatError, FormatErrorKind};
pub use keys::KeyFolder;
use known::Format;
pub use known::holds_fabric;
pub use save::save;

use ibmad::wire::{Attribute, smp::NodeInfo};

use crate::{Fabric, PortKey, Problem, ProblemKind};

/// The size of the largest file that is read: 512 MiB.
pub const MAX_FILE_SIZE: u64 = 512 << 20;

/// Reads a saved fabric in any format.
#[doc(alias = "ibnd_load_fabric")]
pub fn load(path: impl AsRef<Path>) -> Result<Fabric, FormatError> {
    Reader::new().load(path)
}

/// Reads saved fabrics in any format, with options.
///
/// ```
/// use ibnetdisc::format::{FormatErrorKind, Reader};
///
/// let text = "Switch 36 \"leaf-1\"\n[7] \"gpu-1\"[1]\nCa 1 \"gpu-1\"";
/// let error = Reader::new().read(text.as_bytes()).unwrap_err();
/// assert_eq!(error.kind(), FormatErrorKind::NoGuid);
/// assert_eq!(Reader::new().assign_guids(true).read(text.as_bytes())?.links().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    assign_guids: bool,
}

impl Reader {
    /// A reader that invents nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes up a GUID for each node that has only a name, as in ibsim's files.
    ///
    /// The same name always gets the same GUID, and it starts with `0x02`, which no vendor uses.
    pub fn assign_guids(self, assign_guids: bool) -> Self {
        Self { assign_guids }
    }

    /// Reads a file.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Fabric, FormatError> {
        let read = |mut file, size| stream::read(self, &mut file, size);
        file::open_with(path.as_ref(), MAX_FILE_SIZE, read)
    }

    /// Reads a stream or a byte slice to its end.
    pub fn read(&self, mut source: impl Read) -> Result<Fabric, FormatError> {
        self.read_sized(&mut source, 0)
    }

    /// `size` is that of the stream's file, or 0.
    pub(crate) fn read_sized(
        &self,
        source: &mut dyn Read,
        size: usize,
    ) -> Result<Fabric, FormatError> {
        stream::read(self, source, size)
    }

    pub(crate) fn parse(&self, bytes: &[u8]) -> Result<Fabric, FormatError> {
        if bytes.starts_with(&cache::MAGIC) {
            return cache::parse(bytes);
        }
        let text = text::decode(bytes).map_err(|error| error.of_kind(FormatErrorKind::NoNodes))?;
        let format = Format::of(&text);
        let parsed = match format {
            Some(Format::Topology) | None => topology::parse_with(&text, self),
            Some(Format::Ports) => ports::parse(&text),
            Some(Format::LinkInfo) => link_info::parse(&text, self),
            Some(Format::NetDump) => net_dump::parse(&text),
            Some(Format::SubnetList) => subnet_list::parse(&text),
            #[cfg(feature = "snapshot")]
            Some(Format::Json) => return snapshot::parse(&text),
            #[cfg(not(feature = "snapshot"))]
            Some(Format::Json) => Err(FormatError::new(
                FormatErrorKind::Unsupported,
                "JSON needs the `snapshot` feature",
            )),
        };
        parsed.map_err(|error| {
            let what = match error.kind() {
                _ if format.is_none() => known::recognise(&text),
                FormatErrorKind::Invalid => {
                    known::is_comparison(&text).then_some(known::COMPARISON)
                }
                _ => None,
            };
            match what {
                Some(what) => FormatError::known_file(error.kind(), what),
                None => error,
            }
        })
    }
}

/// The problem at a port that a file shows as up, with nothing behind it.
pub(crate) fn unanswered(port: PortKey) -> Problem {
    Problem::new(ProblemKind::NoAnswer).with_attribute(NodeInfo::ID).at_port(port)
}
