//! Keeps the programs of a simulated subnet away from the host's own devices.
//!
//! The preload library cannot do that alone: a static program never loads it, and `env -i` drops it.
//! So each command starts in a mount namespace whose `/dev` has every entry of the host's, except the
//! folders of InfiniBand devices. Only covering those folders would not be enough: one appears when a
//! driver is loaded, and when a driver restarts, its folder is removed together with the cover.

// `pre_exec` and `unshare` have no safe form.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use ibmad::{Error, ErrorKind};
use rustix::fs::{CWD, Dir, FileType, Mode, OFlags, lstat, mkdir, mknodat, open, stat, symlink};
use rustix::io::Errno;
use rustix::mount::{MountFlags, MountPropagationFlags};
use rustix::mount::{mount, mount_bind_recursive, mount_change, mount_move};
use rustix::process::{chdir, getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

/// The kernel's devices, and those through which NVIDIA's firmware tools reach adapters and switches.
const DEVICE_FOLDERS: [&str; 2] = ["/dev/infiniband", "/dev/mst"];

/// Where the new `/dev` is put together, before it is moved into place. Any folder that every
/// system has would do.
const STAGE: &CStr = c"/proc";

/// In the new `/dev`, the host's own. It also tells a nested run that the devices are hidden already.
const HOST_DEV: &str = ".ibsimulate";

/// Why the devices cannot be hidden, if they cannot.
///
/// A failure halfway leaves a process unfit for use, as where AppArmor lets it enter a user namespace
/// and then denies it all rights there. So this is tried once, in a process that runs nothing.
static OBSTACLE: LazyLock<Option<io::Error>> = LazyLock::new(|| {
    // An error is the only way to end a child before it runs a program. No step gives this one.
    const DONE: Errno = Errno::ALREADY;
    let mut probe = Command::new("/");
    hide_then(&mut probe, Err(DONE));
    probe.status().err().filter(|error| Errno::from_io_error(error) != Some(DONE))
});

/// Fails if the host has devices that cannot be hidden.
pub(super) fn check() -> Result<(), Error> {
    let Some(folder) = folder_with_devices() else { return Ok(()) };
    let Some(obstacle) = &*OBSTACLE else { return Ok(()) };
    let message = format!(
        "programs could reach the real devices in {folder}, because no mount namespace can be made \
         to hide them: {obstacle}; have unprivileged user namespaces allowed, or use a host or \
         container without the devices"
    );
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// Hides the devices from `command`. If there are some and that fails, the command does not start.
pub(super) fn isolate(command: &mut Command) {
    let is_hidden_already = Path::new("/dev").join(HOST_DEV).exists();
    if folder_with_devices().is_some() || (!is_hidden_already && OBSTACLE.is_none()) {
        hide_then(command, Ok(()));
    }
}

/// This process may itself have the preload library, which would show `std::fs` the simulated
/// devices. It knows only absolute paths, so the folder is opened relative to the root.
fn folder_with_devices() -> Option<&'static str> {
    let has_entries = |folder: &str| -> Result<bool, Errno> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let root = open("/", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let folder = rustix::fs::openat(root, &folder[1..], flags, Mode::empty())?;
        // Every folder lists itself and its parent.
        Ok(Dir::new(folder)?.count() > 2)
    };
    // A folder that cannot be listed may still be entered.
    DEVICE_FOLDERS
        .into_iter()
        .find(|folder| has_entries(folder).unwrap_or_else(|errno| errno != Errno::NOENT))
}

/// Makes the child enter the namespace, and then go on or fail as `outcome` says.
fn hide_then(command: &mut Command, outcome: Result<(), Errno>) {
    let view = View::of_host().map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::IO));
    let hide = move || {
        view.as_ref().map_err(|errno| *errno)?.enter()?;
        Ok(outcome?)
    };
    // SAFETY: the closure only makes system calls on strings that were prepared before the fork. It
    // neither allocates nor takes a lock.
    unsafe { command.pre_exec(hide) };
}

/// What a child is to see, worked out beforehand, because it must not allocate.
struct View {
    /// The host's folders of devices and their sysfs classes.
    covered: Vec<CString>,
    /// The entries of the new `/dev`, by their paths on the stage.
    entries: Vec<(CString, Entry)>,
}

enum Entry {
    /// The host's file or folder at this path.
    Bound(CString),
    /// A symbolic link to this path.
    Link(CString),
}

impl View {
    fn of_host() -> io::Result<Self> {
        let c_path = |path: PathBuf| CString::new(path.into_os_string().into_vec());
        let stage = PathBuf::from(&*STAGE.to_string_lossy());
        let mut entries = vec![(c_path(stage.join(HOST_DEV))?, Entry::Bound(c"/dev".into()))];
        for found in fs::read_dir("/dev")? {
            let path = found?.path();
            let name = path.file_name().unwrap_or_default();
            if name == HOST_DEV || DEVICE_FOLDERS.iter().any(|folder| path == Path::new(folder)) {
                continue;
            }
            let place = c_path(stage.join(name))?;
            let entry = match fs::read_link(&path) {
                Ok(target) => Entry::Link(c_path(target)?),
                // The kernel looks for `pts` beside this device, within the same mount. With the
                // device bound by itself, no program could open a terminal.
                Err(_) if name == "ptmx" => Entry::Link(c_path(Path::new(HOST_DEV).join(name))?),
                Err(_) => Entry::Bound(c_path(path)?),
            };
            entries.push((place, entry));
        }

        let mut covered = Vec::new();
        for folder in DEVICE_FOLDERS {
            covered.push(CString::new(folder)?);
        }
        // A container may have no sysfs.
        for class in fs::read_dir("/sys/class").into_iter().flatten().flatten() {
            if class.file_name().as_encoded_bytes().starts_with(b"infiniband") {
                covered.push(c_path(class.path())?);
            }
        }
        Ok(Self { covered, entries })
    }

    /// Runs between `fork` and `exec`.
    fn enter(&self) -> Result<(), Errno> {
        unshare_mounts()?;
        // Our mounts must never reach the host, while the host's, such as an automounted home
        // folder, still arrive here.
        mount_change(c"/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)?;
        for folder in &self.covered {
            cover(folder)?;
        }
        mount_empty(STAGE, MountFlags::empty())?;
        for (place, entry) in &self.entries {
            match entry {
                Entry::Bound(source) => bind(source, place)?,
                Entry::Link(target) => symlink(target, place)?,
            }
        }
        mount_move(STAGE, c"/dev")
    }
}

/// Root needs only a mount namespace. Anyone else first needs a user namespace, in which they keep
/// their own ids, and so lose at `exec` the right to undo the mounts.
fn unshare_mounts() -> Result<(), Errno> {
    // SAFETY: the danger of this call lies in unsharing the table of open files, which it keeps.
    if unsafe { unshare_unsafe(UnshareFlags::NEWNS) }.is_ok() {
        return Ok(());
    }
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    // SAFETY: as above.
    unsafe { unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNS) }?;
    // Without this, the kernel refuses the map of groups.
    write_file(c"/proc/self/setgroups", b"deny")?;
    for (map, id) in [(c"/proc/self/uid_map", user), (c"/proc/self/gid_map", group)] {
        let mut line = io::Cursor::new([0; 32]);
        write!(line, "{id} {id} 1").map_err(|_| Errno::RANGE)?;
        write_file(map, &line.get_ref()[..line.position() as usize])?;
    }
    Ok(())
}

fn write_file(path: &CStr, content: &[u8]) -> Result<(), Errno> {
    let file = open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    rustix::io::write(file, content).map(drop)
}

fn mount_empty(folder: &CStr, flags: MountFlags) -> Result<(), Errno> {
    mount(c"tmpfs", folder, c"tmpfs", flags | MountFlags::NOSUID, c"mode=755")
}

/// Puts an empty folder over `folder`, if the host has it.
fn cover(folder: &CStr) -> Result<(), Errno> {
    let identity = |path: &CStr| stat(path).map(|found| (found.st_dev, found.st_ino));
    let is_current = identity(folder).is_ok_and(|own| identity(c".") == Ok(own));
    match mount_empty(folder, MountFlags::RDONLY) {
        Err(Errno::NOENT) => Ok(()),
        // A process that stands in a folder goes on seeing what is under the cover.
        Ok(()) if is_current => chdir(folder),
        other => other,
    }
}

fn bind(source: &CStr, place: &CStr) -> Result<(), Errno> {
    // A device may have been unplugged since it was listed.
    let Ok(found) = lstat(source) else { return Ok(()) };
    if FileType::from_raw_mode(found.st_mode).is_dir() {
        mkdir(place, Mode::RWXU)?;
    } else {
        mknodat(CWD, place, FileType::RegularFile, Mode::RUSR, 0)?;
    }
    mount_bind_recursive(source, place)
}
