//! Replacing files atomically.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{FormatError, system};

/// Replaces the file at `path` with what `write` writes, or leaves it as it was.
///
/// - The new file keeps the owner, group, permissions and ACL of the old, and a link is followed.
/// - A read-only file is refused, even to root.
/// - Where only the file may be written and not replaced, it is overwritten once `write` is done.
/// - A device or a pipe is written in place, and `/dev/stdout` or `/dev/fd/N` is added to.
/// - An interrupted save leaves no temporary file. On a file system without unnamed files, such as
///   NFS, that takes holding back SIGINT, SIGTERM and SIGHUP, which is done for this thread only.
///
/// ```
/// use ibnetdisc::format::{self, topology};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("fabric.topo");
/// let fabric = topology::parse(r#"Switch 8 "S-0002c90300a00010""#)?;
/// format::save(&path, |out| topology::Writer::new().write(&fabric, out))?;
/// assert_eq!(format::load(&path)?.switches().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn save<E: Into<FormatError>>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), FormatError> {
    let path = path.as_ref();
    let fill = |file: &mut dyn Write| -> Result<(), FormatError> {
        let mut out = BufWriter::new(file);
        write(&mut out).map_err(Into::into)?;
        Ok(out.flush()?)
    };
    replace(path, fill).map_err(|error| error.in_file(path))
}

type Filled = Result<(), FormatError>;

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Filled) -> Filled {
    let target = follow_links(path)?;
    if system::is_descriptor(&target) {
        return fill(&mut system::open_descriptor(&target)?);
    }
    let old = fs::metadata(&target).ok();
    match &old {
        Some(old) if !old.is_file() => return fill(&mut File::create(&target)?),
        Some(old) if old.permissions().readonly() => {
            let cause = "the file is read-only";
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause).into());
        }
        // The right to replace a file is the folder's, so ask for the file's own.
        Some(_) => drop(File::options().write(true).open(&target)?),
        None => {}
    }
    let draft = Draft::beside(&target).and_then(|draft| {
        old.iter().try_for_each(|old| system::copy_access(&target, old, &draft.file))?;
        Ok(draft)
    });
    match draft {
        Ok(mut draft) => {
            fill(&mut draft.file)?;
            Ok(draft.publish(&target)?)
        }
        Err(error) if old.is_some() && error.kind() == io::ErrorKind::PermissionDenied => {
            let mut whole = Vec::new();
            fill(&mut whole)?;
            let _held = system::hold_signals();
            Ok(fs::write(&target, whole)?)
        }
        Err(error) => Err(error.into()),
    }
}

/// Whether a save would replace a file, and not write to a stream or make a new one.
pub(super) fn is_plain_file(path: &Path) -> bool {
    follow_links(path).is_ok_and(|target| !system::is_descriptor(&target) && target.is_file())
}

/// Where `path` leads, even if nothing is there yet. An open descriptor ends the walk.
pub(super) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(next) if !system::is_descriptor(&path) => path = folder_of(&path).join(next),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// A new file, which has no name for as long as the system allows.
struct Draft {
    file: File,
    name: Option<TemporaryName>,
}

impl Draft {
    fn beside(target: &Path) -> io::Result<Self> {
        if let Some(file) = system::create_unnamed(folder_of(target)) {
            return Ok(Self { file, name: None });
        }
        let (file, name) = TemporaryName::take(target, |path| File::create_new(path))?;
        Ok(Self { file, name: Some(name) })
    }

    fn publish(self, target: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        let name = match self.name {
            Some(name) => name,
            None => TemporaryName::take(target, |path| system::link(&self.file, path))?.1,
        };
        fs::rename(&name.path, target)
    }
}

/// A name beside a file. Signals wait until it is gone.
struct TemporaryName {
    path: PathBuf,
    _held: system::HeldSignals,
}

impl TemporaryName {
    fn take<T>(
        target: &Path,
        create: impl FnOnce(&Path) -> io::Result<T>,
    ) -> io::Result<(T, Self)> {
        let path = folder_of(target).join(format!(".tmp{:016x}", fastrand::u64(..)));
        let held = system::hold_signals();
        Ok((create(&path)?, Self { path, _held: held }))
    }
}

impl Drop for TemporaryName {
    fn drop(&mut self) {
        // After a rename there is nothing to remove.
        let _ = fs::remove_file(&self.path);
    }
}
