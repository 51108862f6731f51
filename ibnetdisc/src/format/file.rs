//! Reading within a size limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{FormatError, FormatErrorKind};

/// Parses the file at `path`, and names it in any error.
pub(crate) fn load_with<T>(
    path: &Path,
    max_size: u64,
    parse: impl FnOnce(&[u8]) -> Result<T, FormatError>,
) -> Result<T, FormatError> {
    open_with(path, max_size, |file, size| parse(&read_all(file, size, max_size)?))
}

/// As [`load_with`], for a parser that reads the file itself. It is also handed the size.
pub(super) fn open_with<T>(
    path: &Path,
    max_size: u64,
    parse: impl FnOnce(File, usize) -> Result<T, FormatError>,
) -> Result<T, FormatError> {
    let load = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        check_size(size, max_size)?;
        parse(file, size as usize)
    };
    load().map_err(|error| error.in_file(path))
}

pub(crate) fn read_all(
    source: impl Read,
    expected_size: usize,
    max_size: u64,
) -> Result<Vec<u8>, FormatError> {
    let mut bytes = Vec::with_capacity(expected_size);
    source.take(max_size.saturating_add(1)).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, max_size)?;
    Ok(bytes)
}

pub(crate) fn check_size(size: u64, max_size: u64) -> Result<(), FormatError> {
    if size <= max_size {
        return Ok(());
    }
    let (count, unit) = match max_size.trailing_zeros() {
        20.. => (max_size >> 20, "MiB"),
        10.. => (max_size >> 10, "KiB"),
        _ => (max_size, "bytes"),
    };
    Err(FormatError::new(
        FormatErrorKind::TooLarge,
        format!("the file is over the limit of {count} {unit}"),
    ))
}
