//! `FILE.accept`, through which another process has a fault accepted.
//!
//! It holds one id on each line. Whoever reads or changes it holds its lock, and a line is removed
//! only once a state that includes it has been saved. So no request is lost, whether it arrives
//! while the file is read or the keeper of the state is killed.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::format::lock::{self, Locked};
use crate::format::{FormatError, file, text};

const MAX_SIZE: u64 = 16 << 20;
/// The lock is held only for one read or write.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct Requests {
    path: PathBuf,
    /// How many bytes at its start have been taken, and wait for the state to be saved.
    taken: u64,
}

impl Requests {
    pub(super) fn beside(state: &Path) -> Result<Self, FormatError> {
        let path =
            lock::beside(state, ".accept").map_err(|it| FormatError::from(it).in_file(state))?;
        Ok(Self { path, taken: 0 })
    }

    pub(super) fn add(&self, ids: &[String]) -> Result<(), FormatError> {
        let lines: String = ids.iter().map(|id| format!("{id}\n")).collect();
        let append = || loop {
            let mut file = File::options().append(true).create(true).open(&self.path)?;
            let _lock = lock::lock(&file, PATIENCE)?;
            // The keeper may have removed the file while we waited for it.
            if lock::has_name(&file)? {
                return file.write_all(lines.as_bytes());
            }
        };
        append().map_err(|error| FormatError::from(error).in_file(&self.path))
    }

    /// The ids that have been added since the last call.
    pub(super) fn take(&mut self) -> Result<Vec<String>, FormatError> {
        let read = || -> Result<_, FormatError> {
            let Some((_lock, rest)) = self.read_rest()? else { return Ok((0, Vec::new())) };
            let ids = text::entries(&text::decode(&rest)?).map(|(_, id)| id.to_owned()).collect();
            Ok((self.taken + rest.len() as u64, ids))
        };
        let (taken, ids) = read().map_err(|error| error.in_file(&self.path))?;
        self.taken = taken;
        Ok(ids)
    }

    /// Removes what has been taken. Call it once the state is saved.
    pub(super) fn remove_taken(&mut self) -> Result<(), FormatError> {
        let remove = || -> Result<(), FormatError> {
            match self.read_rest()? {
                Some((_lock, rest)) if rest.is_empty() => Ok(fs::remove_file(&self.path)?),
                // A waiting writer then finds its file without a name, and opens the new one.
                Some((_lock, rest)) => crate::format::save(&self.path, |out| out.write_all(&rest)),
                None => Ok(()),
            }
        };
        if self.taken > 0 {
            remove().map_err(|error| error.in_file(&self.path))?;
        }
        self.taken = 0;
        Ok(())
    }

    /// Locks the file, if there is one, and reads what has not been taken.
    fn read_rest(&self) -> Result<Option<(Locked, Vec<u8>)>, FormatError> {
        // NFS locks only a file that is open for writing, but this one may be another user's.
        let opened = File::options().read(true).write(true).open(&self.path);
        let mut opened = match opened.or_else(|_| File::open(&self.path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let lock = lock::lock(&opened, PATIENCE)?;
        opened.seek(SeekFrom::Start(self.taken))?;
        Ok(Some((lock, file::read_all(opened, 0, MAX_SIZE)?)))
    }
}
