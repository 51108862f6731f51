//! Tells by its content what a file is, and hands it to its reader.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use super::archive::{self, Budget};
use super::collection::Collection;
use super::{Look, ibdiagnet, stored};
use crate::Observation;
use crate::format::known::LOOK;
use crate::format::stored::Form;
use crate::format::{self, FormatError, FormatErrorKind, MAX_FILE_SIZE, Reader, file, text};

/// So much of a file tells what it is. ibdiagnet2 opens its own with a page of comments.
const START: u64 = 64 << 10;

/// How files start that are packed in a way that is not read, and the command that unpacks each.
const OTHER_PACKERS: [(&[u8], &str); 4] = [
    (b"BZh", "bzip2 -d"),
    (b"\xfd7zXZ\0", "xz -d"),
    (b"\x28\xb5\x2f\xfd", "zstd -d"),
    (b"7z\xbc\xaf", "7z x"),
];

impl Look {
    /// Reads a file or a folder, and tells by the content what it is.
    ///
    /// | It is | It gives |
    /// |---|---|
    /// | What [`save`](Self::save) or [`Observation::save`] wrote | All of that |
    /// | A bundle of `ibcollect`, packed or unpacked | The look of its first subnet |
    /// | ibdiagnet2's `.db_csv` | Nodes, ports, links, counters and cables |
    /// | ibdiagnet2's folder, or a tar or zip file of it | The same, and the forwarding tables |
    /// | Any [saved fabric](format::load) | That fabric |
    ///
    /// A path may go on into an archive, as `bundle.tar.gz/subnets/2` does, to choose one of its
    /// folders. Nothing is unpacked to disk.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        Reader::new().load_look(path)
    }

    /// As [`load`](Self::load), from a stream or a byte slice.
    pub fn read(source: impl Read) -> Result<Self, FormatError> {
        Reader::new().read_look(source)
    }
}

impl Reader {
    /// As [`Look::load`], with these options for a saved fabric.
    pub fn load_look(&self, path: impl AsRef<Path>) -> Result<Look, FormatError> {
        let path = path.as_ref();
        let container = path.ancestors().find(|it| it.is_file()).unwrap_or(path);
        let inside = path.strip_prefix(container).unwrap_or(Path::new(""));
        let opener = Opener { reader: self, path: container, inside, budget: Budget::new() };
        opener.open().map_err(|error| match error.path() {
            Some(_) => error,
            None => error.in_file(path),
        })
    }

    /// As [`Look::read`], with these options for a saved fabric.
    pub fn read_look(&self, mut source: impl Read) -> Result<Look, FormatError> {
        let nowhere = Path::new("");
        let opener = Opener { reader: self, path: nowhere, inside: nowhere, budget: Budget::new() };
        opener.read(&mut source, None)
    }
}

/// One load.
pub(super) struct Opener<'a> {
    reader: &'a Reader,
    /// The file or folder, for messages about what is in it.
    pub(super) path: &'a Path,
    /// The folder of an archive that was asked for. It is empty if none was.
    pub(super) inside: &'a Path,
    pub(super) budget: Budget,
}

impl Opener<'_> {
    fn open(&self) -> Result<Look, FormatError> {
        if self.path.is_dir() {
            let mut found = Collection::new(self);
            archive::folder(self.path, &mut found)?;
            return found.finish();
        }
        let file = File::open(self.path)?;
        let is_plain = file.metadata()?.is_file();
        self.read(&mut &file, is_plain.then_some(&file))
    }

    /// `file` is the source itself, if that is a file in which one can seek.
    fn read(&self, source: &mut dyn Read, file: Option<&File>) -> Result<Look, FormatError> {
        let start = start_of(source)?;
        let mut whole = start.as_slice().chain(source);
        if start.starts_with(archive::GZIP) {
            let mut unpacked = self.budget.gunzip(whole);
            let start = start_of(&mut unpacked)?;
            return self.read_unpacked(&start, &mut unpacked, 0);
        }
        if start.starts_with(archive::ZIP) {
            let mut found = Collection::new(self);
            match file {
                Some(file) => archive::zip(file, &self.budget, &mut found)?,
                None => {
                    // Its table of contents is at its end.
                    let bytes = file::read_all(&mut whole, 0, MAX_FILE_SIZE)?;
                    archive::zip(Cursor::new(bytes), &self.budget, &mut found)?;
                }
            }
            return found.finish();
        }
        let size = file.map(File::metadata).transpose()?.map_or(0, |file| file.len());
        self.read_unpacked(&start, &mut self.budget.meter(whole.into_inner().1), size)
    }

    fn read_unpacked(
        &self,
        start: &[u8],
        rest: &mut dyn Read,
        size: u64,
    ) -> Result<Look, FormatError> {
        if archive::is_tar(start) {
            let mut found = Collection::new(self);
            archive::tar(start.chain(rest), &mut found)?;
            return found.finish();
        }
        if let Some((_, command)) = OTHER_PACKERS.iter().find(|(it, _)| start.starts_with(it)) {
            let cause = format!("only gzip and zip are unpacked; run `{command}` on it first");
            return Err(FormatError::new(FormatErrorKind::Unsupported, cause));
        }
        if !self.inside.as_os_str().is_empty() {
            return Err(FormatError::invalid(format_args!(
                "{} is no archive",
                self.path.display()
            )));
        }
        self.read_file(start, rest, size)
    }

    /// Reads a file that is neither packed nor an archive.
    pub(super) fn read_member(&self, source: &mut dyn Read) -> Result<Look, FormatError> {
        self.read_file(&start_of(source)?, source, 0)
    }

    /// `size` is that of the whole file, or 0.
    fn read_file(&self, start: &[u8], rest: &mut dyn Read, size: u64) -> Result<Look, FormatError> {
        let mut whole = start.chain(rest);
        let opening = text::decode(start).unwrap_or_default();
        if ibdiagnet::is_database(&opening) {
            return ibdiagnet::read(whole);
        }
        // A look has an observation in it, and that has a snapshot.
        let names = |form: &str| opening.contains(&format!("\"{form}\""));
        if names(LOOK) {
            return stored::read(&mut whole);
        }
        if names(Observation::NAME) {
            return format::stored::read::<Observation, _>(&mut whole).map(Look::new);
        }
        file::check_size(size, MAX_FILE_SIZE)?;
        let fabric = self.reader.read_sized(&mut whole, size as usize)?;
        Ok(Look::of_fabric(fabric))
    }
}

pub(super) fn start_of(source: &mut dyn Read) -> Result<Vec<u8>, FormatError> {
    let mut start = Vec::new();
    source.take(START).read_to_end(&mut start)?;
    Ok(start)
}
