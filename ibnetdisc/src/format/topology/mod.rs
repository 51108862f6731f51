//! The text that `ibnetdiscover` prints, and the dialects of ibdiagnet and ibsim.
//!
//! It holds structure, addresses, descriptions, widths and speeds, and in comments the problems
//! of its discovery. It has no port states and no raw attributes. A line that is plainly not
//! topology, such as a prompt or a warning, is passed over. A damaged line is an error.
//!
//! ```
//! use ibnetdisc::format::topology;
//! use ibnetdisc::types::LinkSpeed;
//!
//! let fabric = topology::parse(
//!     r#"
//!     Switch 8 "S-0002c90300a00010"  # "leaf" base port 0 lid 2 lmc 0
//!     [3] "H-0002c90300100010"[1](2c90300100011)  # "node-1" lid 1 4xHDR
//!
//!     Ca 1 "H-0002c90300100010"  # "node-1"
//!     [1](2c90300100011) "S-0002c90300a00010"[3]  # lid 1 lmc 0 "leaf" lid 2 4xHDR
//!     "#,
//! )?;
//! assert_eq!(fabric.links().next().unwrap().speed(), Some(LinkSpeed::HDR));
//! topology::Writer::new().write(&fabric, std::io::stdout())?;
//! # Ok::<(), ibnetdisc::format::FormatError>(())
//! ```

mod assemble;
pub(crate) mod by_name;
mod line;
mod records;
mod words;
mod write;

pub(super) use assemble::guid_for;
pub(super) use line::starts_record;
pub use write::Writer;

use super::{FormatError, Reader, remarks};
use crate::Fabric;

/// The comment that marks a fabric as [from the SA](Fabric::is_from_sa).
const FROM_SA: &str = "The subnet manager's view, from the SA";

/// Reads topology text. For text without GUIDs, use [`Reader::assign_guids`].
pub fn parse(text: &str) -> Result<Fabric, FormatError> {
    parse_with(text, &Reader::new())
}

pub(super) fn parse_with(text: &str, options: &Reader) -> Result<Fabric, FormatError> {
    let mut parser = Parser::default();
    parser.take(text)?;
    parser.finish(options)
}

/// Reads the text some whole lines at a time.
#[derive(Default)]
pub(super) struct Parser(records::Records);

impl Parser {
    pub(super) fn take(&mut self, lines: &str) -> Result<(), FormatError> {
        self.0.take(lines)
    }

    pub(super) fn finish(mut self, options: &Reader) -> Result<Fabric, FormatError> {
        self.0.close()?;
        let mut builder = assemble::builder(&self.0, options.assign_guids)?;
        builder.set_from_sa(self.0.is_from_sa);
        remarks::add_to(&mut builder, std::mem::take(&mut self.0.problems));
        drop(self);
        Ok(builder.build())
    }
}
