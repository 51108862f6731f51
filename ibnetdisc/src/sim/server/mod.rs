//! Serves a [`Simulator`] to unchanged programs, such as OpenSM or the one that you are testing.
//!
//! ```
//! use ibnetdisc::sim::Simulator;
//! use ibnetdisc::sim::server::Server;
//!
//! let sim = Simulator::demo();
//! let server = Server::start(&sim)?;
//! let mut cat = server.access().at("gpu-3 mlx5_2")?.command("cat");
//! cat.arg("/sys/class/infiniband/mlx5_0/ports/1/rate");
//! assert_eq!(cat.output()?.stdout, b"200 Gb/sec (2X NDR)\n");
//! sim.perform("restore leaf-3 3")?;
//! assert_eq!(cat.output()?.stdout, b"400 Gb/sec (4X NDR)\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A preload library gives a program the umad and issm devices and the sysfs tree of one node, which
//! behave as Linux's do. It reaches only programs that call glibc. One that is static or written in
//! Go, or has lost its environment, finds no device at all: a mount namespace hides the host's own
//! from every [command](Access::command).
//!
//! While it is served, the subnet's time is real. A node answers at once unless it is made slow.

mod access;
mod connections;
mod devices;
mod file;
mod isolation;
mod kernel;
mod packet;
mod protocol;
mod sysfs;
mod traps;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Wake, Waker};
use std::thread::{self, JoinHandle};
use std::time::Instant;
use std::{env, fmt, io};

use ibmad::{Error, ErrorKind};
use rustix::fs::{StatVfsMountFlags, statvfs};
use tempfile::TempDir;

pub use access::Access;

use super::simulator::Simulator;
use super::world::Shared;
use connections::{Bell, Connections};

/// Empty where `build.rs` cannot make one.
const PRELOAD: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));

/// A thread that serves a simulator on a socket, in a private temporary folder.
///
/// Dropping it removes the folder. Programs that still run then see their devices removed.
pub struct Server {
    access: Access,
    world: Shared,
    bell: Arc<Bell>,
    thread: Option<JoinHandle<()>>,
    _folder: TempDir,
}

impl Server {
    /// Starts serving. A simulator can have one server at a time.
    ///
    /// Fails on a host that has InfiniBand devices and allows no namespace to hide them in.
    pub fn start(simulator: &Simulator) -> Result<Self, Error> {
        if PRELOAD.is_empty() {
            let message = "serving a simulator needs a build for 64-bit Linux with glibc";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        isolation::check()?;
        let failed = |cause| {
            let message = format!(
                "cannot serve from {}; set TMPDIR to another folder",
                env::temp_dir().display()
            );
            Error::new(ErrorKind::Io, message).with_source(cause)
        };
        let folder = make_folder().map_err(failed)?;
        let connections = Connections::listen(folder.path()).map_err(failed)?;
        let (world, bell) = (simulator.0.clone(), connections.bell.clone());
        match &mut world.lock().server {
            Some(_) => {
                return Err(Error::new(
                    ErrorKind::InvalidRequest,
                    "the simulator is served already",
                ));
            }
            free => *free = Some((Waker::from(bell.clone()), Instant::now())),
        }
        let access = Access { folder: folder.path().into(), node: String::new() };
        let mut server = Self { access, world: world.clone(), bell, thread: None, _folder: folder };
        let thread =
            thread::Builder::new().name("ibsimulate".into()).spawn(move || connections.run(&world));
        let no_thread =
            |cause| Error::new(ErrorKind::Io, "cannot start a thread").with_source(cause);
        server.thread = Some(thread.map_err(no_thread)?);
        Ok(server)
    }

    /// The way in at the fabric's origin.
    pub fn access(&self) -> &Access {
        &self.access
    }
}

/// The loader passes over a library that it cannot load, and the program would find no device.
fn make_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    let folder =
        builder.prefix("ibsimulate-").permissions(Permissions::from_mode(0o700)).tempdir()?;
    if folder.path().to_string_lossy().contains([' ', ':', '$']) {
        return Err(io::Error::other("LD_PRELOAD cannot name a path with a space, a colon or a $"));
    }
    if statvfs(folder.path())?.f_flag.contains(StatVfsMountFlags::NOEXEC) {
        return Err(io::Error::other("it is mounted noexec"));
    }
    fs::write(folder.path().join(access::LIBRARY), PRELOAD)?;
    Ok(folder)
}

impl Drop for Server {
    fn drop(&mut self) {
        self.bell.is_closing.store(true, Ordering::Relaxed);
        self.bell.wake_by_ref();
        // If an agent of the user's has panicked, that was reported then.
        let _ = self.thread.take().map(JoinHandle::join);
        self.world.lock().server = None;
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("access", &self.access).finish_non_exhaustive()
    }
}
