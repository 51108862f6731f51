//! What saving a file needs from the system.

pub(crate) use platform::*;

#[cfg(target_os = "linux")]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::fd::{AsFd, AsRawFd};
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, OFlags, XattrFlags, fremovexattr, fsetxattr, getxattr, linkat};
    use rustix::io::Errno;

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

    pub(crate) fn copy_access(path: &Path, old: &Metadata, new: &File) -> io::Result<()> {
        let given = new.metadata()?;
        if (given.uid(), given.gid()) != (old.uid(), old.gid()) {
            // In a container, an owner from outside it is an invalid argument.
            let denied = |error| io::Error::new(io::ErrorKind::PermissionDenied, error);
            fchown(new, Some(old.uid()), Some(old.gid())).map_err(denied)?;
        }
        copy_acl(path, new)?;
        new.set_permissions(old.permissions())
    }

    /// With an ACL, the mode's bits for the group are the most that anyone named in it may do. So the
    /// mode alone could open the file to its group.
    fn copy_acl(path: &Path, new: &File) -> io::Result<()> {
        const NAME: &str = "system.posix_acl_access";
        const LARGEST_ATTRIBUTE: usize = 1 << 16;
        let mut acl = vec![0; LARGEST_ATTRIBUTE];
        let copied = match getxattr(path, NAME, &mut acl) {
            Ok(length) => fsetxattr(new, NAME, &acl[..length], XattrFlags::empty()),
            // The folder may have given the new file one that the old did not have.
            Err(Errno::NODATA) => fremovexattr(new, NAME),
            Err(error) => Err(error),
        };
        match copied {
            Ok(()) | Err(Errno::NODATA | Errno::OPNOTSUPP) => Ok(()),
            // In a container, a user from outside it is an invalid argument here too.
            Err(Errno::INVAL) => Err(io::Error::new(io::ErrorKind::PermissionDenied, Errno::INVAL)),
            Err(error) => Err(error.into()),
        }
    }

    /// A file that vanishes with the process, unless it is given to [`link`].
    pub(crate) fn create_unnamed(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE.bits().cast_signed();
        let file = File::options().write(true).custom_flags(flags).open(folder);
        file.ok().filter(|file| Path::new(&entry_of(file)).exists())
    }

    pub(crate) fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(CWD, entry_of(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn entry_of(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    /// An exclusive lock, until it is dropped.
    #[cfg(feature = "snapshot")]
    #[derive(Debug)]
    pub(crate) struct Locked(File);

    #[cfg(feature = "snapshot")]
    pub(crate) fn try_lock(file: File) -> io::Result<Locked> {
        rustix::fs::flock(&file, rustix::fs::FlockOperation::NonBlockingLockExclusive)?;
        Ok(Locked(file))
    }

    /// Closing would not do: a duplicate of the descriptor would keep the lock.
    #[cfg(feature = "snapshot")]
    impl Drop for Locked {
        fn drop(&mut self) {
            let _ = rustix::fs::flock(&self.0, rustix::fs::FlockOperation::Unlock);
        }
    }

    /// Whether an open file has been neither removed nor replaced.
    #[cfg(feature = "snapshot")]
    pub(crate) fn has_name(file: &File) -> io::Result<bool> {
        Ok(file.metadata()?.nlink() > 0)
    }

    /// The thread's mask from before.
    pub(crate) struct HeldSignals(libc::sigset_t);

    // rustix leaves the signal mask to the C library, which keeps its own record of it.
    #[allow(unsafe_code)]
    pub(crate) fn hold_signals() -> HeldSignals {
        let ending = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGXFSZ];
        // SAFETY: a set of signals is plain integers, and each pointer is to a live one.
        unsafe {
            let [mut held, mut before] = std::mem::zeroed::<[libc::sigset_t; 2]>();
            libc::sigemptyset(&mut held);
            for signal in ending {
                libc::sigaddset(&mut held, signal);
            }
            libc::pthread_sigmask(libc::SIG_BLOCK, &held, &mut before);
            HeldSignals(before)
        }
    }

    impl Drop for HeldSignals {
        #[allow(unsafe_code)]
        fn drop(&mut self) {
            // SAFETY: the set is the one that the same call filled in.
            unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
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

    pub(crate) fn copy_access(_: &Path, old: &Metadata, new: &File) -> io::Result<()> {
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
