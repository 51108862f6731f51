//! Plans as spreadsheets save them.

mod header;
mod read;
mod table;
#[cfg(feature = "excel")]
mod workbook;
#[cfg(feature = "excel")]
mod workbook_size;
mod write;

pub(super) use read::{needed_header, parse};
#[cfg(feature = "excel")]
pub(super) use workbook::parse as parse_workbook;
pub(crate) use write::Writer;
pub use write::write_csv;
