//! Keeps two programs from changing one file at once.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::save::follow_links;
use super::system::{self, is_descriptor};
pub(crate) use super::system::{Locked, has_name};

const RETRY: Duration = Duration::from_millis(10);

/// The name of a file that belongs with the one at `path`, whichever link that is reached by.
pub(crate) fn beside(path: &Path, ending: &str) -> io::Result<PathBuf> {
    let mut name = follow_links(path)?.into_os_string();
    name.push(ending);
    Ok(name.into())
}

/// Locks an open file, or fails with `WouldBlock` if another program holds it for all of `patience`.
/// The lock ends with the process, however that ends.
pub(crate) fn lock(file: &File, patience: Duration) -> io::Result<Locked> {
    let began = Instant::now();
    loop {
        match system::try_lock(file.try_clone()?) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                if began.elapsed() >= patience {
                    return Err(error);
                }
                std::thread::sleep(RETRY);
            }
            outcome => return outcome,
        }
    }
}

/// Takes the right to [save](super::save) the file at `path`. A device, such as `/dev/null`, needs
/// none.
///
/// A save puts a new file in the old one's place, so the lock is on `FILE.lock`.
pub(crate) fn lock_for_saving(path: &Path, patience: Duration) -> io::Result<Option<Locked>> {
    let target = follow_links(path)?;
    if is_descriptor(&target) || target.metadata().is_ok_and(|file| !file.is_file()) {
        return Ok(None);
    }
    let name = beside(path, ".lock")?;
    let file = match File::options().append(true).create(true).open(&name) {
        // Another user's lock can still be opened for reading. Where no file can be made, a save
        // overwrites the old one, so that can carry the lock itself.
        Err(denied) if denied.kind() == io::ErrorKind::PermissionDenied => {
            File::open(&name).or_else(|_| File::open(&target)).map_err(|_| denied)?
        }
        opened => opened?,
    };
    lock(&file, patience).map(Some)
}
