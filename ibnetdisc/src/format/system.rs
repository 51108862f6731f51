//! What saving a file needs from the system.

pub(crate) use platform::*;

#[cfg(target_os = "linux")]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::fd::{AsFd, AsRawFd};
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
    use std::path::Path;

    use nix::fcntl::{AT_FDCWD, AtFlags, OFlag};
    use nix::sys::signal::{SigSet, SigmaskHow, Signal};

    /// Whether `path` is an entry of `/dev/fd`, under any of that folder's names.
    pub(crate) fn is_descriptor(path: &Path) -> bool {
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        folder.is_some_and(|folder| folder.starts_with("/proc") && folder.ends_with("fd"))
    }

    /// The standard streams are shared, so that what the shell writes next comes after ours.
    pub(crate) fn open_descriptor(path: &Path) -> io::Result<File> {
        let is = |stream| {
            let ours = Path::new("/proc/self/fd").canonicalize().ok();
            path.ends_with(stream) && path.parent().and_then(|it| it.canonicalize().ok()) == ours
        };
        match () {
            () if is("1") => io::stdout().as_fd().try_clone_to_owned().map(File::from),
            () if is("2") => io::stderr().as_fd().try_clone_to_owned().map(File::from),
            () => File::options().append(true).open(path),
        }
    }

    pub(crate) fn copy_access(old: &Metadata, new: &File) -> io::Result<()> {
        let given = new.metadata()?;
        if (given.uid(), given.gid()) != (old.uid(), old.gid()) {
            // In a container, an owner from outside it is an invalid argument.
            let denied = |error| io::Error::new(io::ErrorKind::PermissionDenied, error);
            fchown(new, Some(old.uid()), Some(old.gid())).map_err(denied)?;
        }
        new.set_permissions(old.permissions())
    }

    /// A file that vanishes with the process, unless it is given to [`link`].
    pub(crate) fn create_unnamed(folder: &Path) -> Option<File> {
        let file = File::options().write(true).custom_flags(OFlag::O_TMPFILE.bits()).open(folder);
        file.ok().filter(|file| Path::new(&entry_of(file)).exists())
    }

    pub(crate) fn link(file: &File, path: &Path) -> io::Result<()> {
        let (entry, follow) = (entry_of(file), AtFlags::AT_SYMLINK_FOLLOW);
        Ok(nix::unistd::linkat(AT_FDCWD, entry.as_str(), AT_FDCWD, path, follow)?)
    }

    fn entry_of(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    /// An exclusive lock, until it is dropped.
    #[cfg(feature = "snapshot")]
    pub(crate) type Locked = nix::fcntl::Flock<File>;

    #[cfg(feature = "snapshot")]
    pub(crate) fn try_lock(file: File) -> io::Result<Locked> {
        let exclusive = nix::fcntl::FlockArg::LockExclusiveNonblock;
        Locked::lock(file, exclusive).map_err(|(_, errno)| errno.into())
    }

    /// Whether an open file has been neither removed nor replaced.
    #[cfg(feature = "snapshot")]
    pub(crate) fn has_name(file: &File) -> io::Result<bool> {
        Ok(file.metadata()?.nlink() > 0)
    }

    /// The thread's mask from before.
    pub(crate) struct HeldSignals(Option<SigSet>);

    pub(crate) fn hold_signals() -> HeldSignals {
        let ending =
            [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM, Signal::SIGXFSZ];
        HeldSignals(SigSet::from_iter(ending).thread_swap_mask(SigmaskHow::SIG_BLOCK).ok())
    }

    impl Drop for HeldSignals {
        fn drop(&mut self) {
            let _ = self.0.map(|mask| mask.thread_set_mask());
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    pub(crate) fn is_descriptor(path: &Path) -> bool {
        path.starts_with("/dev/fd")
    }

    pub(crate) fn open_descriptor(path: &Path) -> io::Result<File> {
        File::options().append(true).open(path)
    }

    pub(crate) fn copy_access(old: &Metadata, new: &File) -> io::Result<()> {
        new.set_permissions(old.permissions())
    }

    pub(crate) fn create_unnamed(_: &Path) -> Option<File> {
        None
    }

    pub(crate) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// No other system has a umad device, and so a fabric to keep the state of.
    #[cfg(feature = "snapshot")]
    pub(crate) type Locked = File;

    #[cfg(feature = "snapshot")]
    pub(crate) fn try_lock(file: File) -> io::Result<Locked> {
        Ok(file)
    }

    #[cfg(feature = "snapshot")]
    pub(crate) fn has_name(_: &File) -> io::Result<bool> {
        Ok(true)
    }

    pub(crate) struct HeldSignals;

    pub(crate) fn hold_signals() -> HeldSignals {
        HeldSignals
    }
}
