//! The files in a folder, a tar file or a zip file: each as a stream, and all within one limit.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::collection::Collection;
use crate::format::{FormatError, FormatErrorKind};

pub(super) const GZIP: &[u8] = b"\x1f\x8b";
pub(super) const ZIP: &[u8] = b"PK\x03\x04";

/// The most that one load unpacks. ibdiagnet2's files of 10,000 hosts have about a quarter of it.
const MAX_UNPACKED: u64 = 4 << 30;
const MAX_FILES: usize = 100_000;
/// How far below a folder files are looked for, as in `ibcollect/subnets/1`.
const MAX_DEPTH: usize = 3;

/// How many more bytes may be read. A small file can unpack to any size, so all of them count.
pub(super) struct Budget(Cell<u64>);

/// A stream whose bytes count against a budget.
struct Metered<'a, R> {
    source: R,
    left: &'a Cell<u64>,
}

impl Budget {
    pub(super) fn new() -> Self {
        Self(Cell::new(MAX_UNPACKED))
    }

    pub(super) fn meter(&self, source: impl Read) -> impl Read {
        Metered { source, left: &self.0 }
    }

    pub(super) fn gunzip(&self, source: impl Read) -> impl Read {
        self.meter(MultiGzDecoder::new(source))
    }
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => cut_short(),
            _ => error,
        })?;
        self.left.set(self.left.get().checked_sub(count as u64).ok_or_else(too_large)?);
        Ok(count)
    }
}

fn cut_short() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the file is cut short")
}

fn too_large() -> io::Error {
    let cause = format!("it unpacks to over the limit of {} GiB", MAX_UNPACKED >> 30);
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

fn check_count(files: usize) -> Result<(), FormatError> {
    if files > MAX_FILES {
        let cause = format!("it has over the limit of {MAX_FILES} files");
        return Err(FormatError::new(FormatErrorKind::TooLarge, cause));
    }
    Ok(())
}

fn damaged(error: impl std::fmt::Display) -> FormatError {
    FormatError::invalid(format_args!("the archive is cut short or damaged: {error}"))
}

pub(super) fn is_tar(start: &[u8]) -> bool {
    start.get(257..262) == Some(b"ustar")
}

pub(super) fn tar(source: impl Read, found: &mut Collection<'_>) -> Result<(), FormatError> {
    let mut archive = tar::Archive::new(source);
    for (position, entry) in archive.entries()?.enumerate() {
        check_count(position + 1)?;
        let mut entry = entry.map_err(|error| match error.kind() {
            io::ErrorKind::Other => damaged(error),
            _ => error.into(),
        })?;
        // What is passed over has to be unpacked too.
        if entry.size() > MAX_UNPACKED {
            return Err(too_large().into());
        }
        if entry.header().entry_type().is_file() {
            let name = entry.path().map_err(damaged)?.into_owned();
            found.take(&name, &mut entry);
        }
    }
    // A whole tar file goes on with a second empty block. Reading on also checks the sum of gzip.
    if io::copy(&mut archive.into_inner(), &mut io::sink())? == 0 {
        return Err(cut_short().into());
    }
    Ok(())
}

pub(super) fn zip(
    source: impl Read + Seek,
    budget: &Budget,
    found: &mut Collection<'_>,
) -> Result<(), FormatError> {
    let mut archive = zip::ZipArchive::new(source).map_err(damaged)?;
    check_count(archive.len())?;
    for index in 0..archive.len() {
        // Some programs on Windows write their own separator.
        let name = archive.by_index_raw(index).map_err(damaged)?.mangled_name().map_err(damaged)?;
        if found.wants(&name) {
            let unreadable =
                |error| FormatError::invalid(format_args!("{}: {error}", name.display()));
            let entry = archive.by_index(index).map_err(unreadable)?;
            if entry.size() > MAX_UNPACKED {
                return Err(too_large().into());
            }
            found.take(&name, &mut budget.meter(entry));
        }
    }
    Ok(())
}

/// Goes down only as long as nothing is found, so that older runs in a run's folder do no harm.
pub(super) fn folder(root: &Path, found: &mut Collection<'_>) -> Result<(), FormatError> {
    let (mut level, mut count) = (vec![root.to_owned()], 0);
    for depth in 0..=MAX_DEPTH {
        let mut paths = Vec::new();
        for folder in level.drain(..) {
            let entries = match fs::read_dir(&folder) {
                Ok(entries) => entries,
                Err(error) if depth == 0 => return Err(error.into()),
                // It is somebody else's.
                Err(_) => continue,
            };
            for entry in entries {
                count += 1;
                check_count(count)?;
                paths.push(entry?.path());
            }
        }
        paths.sort();
        for path in paths {
            let name = path.strip_prefix(root).unwrap_or(&path);
            if path.is_dir() {
                level.push(path);
            } else if found.wants(name) && path.is_file() {
                let file =
                    File::open(&path).map_err(|error| FormatError::from(error).in_file(&path));
                found.take(name, &mut file?);
            }
        }
        if found.has_fabric() {
            break;
        }
    }
    Ok(())
}
