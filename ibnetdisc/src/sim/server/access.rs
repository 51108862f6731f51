//! The way into a served subnet, from this process or another.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use ibmad::{Error, ErrorKind};
use rustix::io::Errno;

use super::connections::{FIND, PERFORM};
use super::isolation;
use super::protocol::{self, FOLDER_VARIABLE, NODE_VARIABLE, SOCKET};

/// The name of the preload library in a server's folder.
pub(super) const LIBRARY: &str = "libibsimulate.so";

/// A place on a served subnet, from which to start programs and make changes.
#[derive(Clone, Debug)]
pub struct Access {
    pub(super) folder: PathBuf,
    /// Empty for the origin.
    pub(super) node: String,
}

impl Access {
    /// The origin of the subnet that is served from this [folder](Self::folder).
    ///
    /// Fails on a host that has InfiniBand devices and allows no namespace to hide them in.
    pub fn join(folder: impl AsRef<Path>) -> Result<Self, Error> {
        isolation::check()?;
        let folder = folder.as_ref();
        let absolute = path::absolute(folder).map_err(|cause| no_server(folder, cause))?;
        let access = Self { folder: absolute, node: String::new() };
        access.connect().map(|_| access)
    }

    /// The place where this program runs, if it was started on a served subnet.
    pub fn inherited() -> Result<Option<Self>, Error> {
        let Some(folder) = env::var_os(FOLDER_VARIABLE) else { return Ok(None) };
        Ok(Some(Self { node: env::var(NODE_VARIABLE).unwrap_or_default(), ..Self::join(folder)? }))
    }

    /// The server's folder, which only its user can enter.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The same subnet from another node, named as for [`Simulator::perform`](crate::sim::Simulator::perform).
    pub fn at(&self, node: &str) -> Result<Self, Error> {
        Ok(Self { folder: self.folder.clone(), node: self.ask(FIND, node)? })
    }

    /// A command that sees this node's devices in place of the host's. So do its children.
    ///
    /// It starts in a mount namespace that lacks the host's devices, or fails to start. Unless you
    /// are root, that takes a user namespace too, in which `sudo` gives no rights.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut preload = OsString::from(self.folder.join(LIBRARY));
        let earlier = env::var_os("LD_PRELOAD").unwrap_or_default();
        for other in env::split_paths(&earlier) {
            if other.file_name().is_some_and(|name| name != LIBRARY) {
                preload.push(":");
                preload.push(other);
            }
        }
        let mut command = Command::new(program);
        command.env("LD_PRELOAD", preload);
        command.env(FOLDER_VARIABLE, &self.folder).env(NODE_VARIABLE, &self.node);
        isolation::isolate(&mut command);
        command
    }

    /// As [`Simulator::perform`](crate::sim::Simulator::perform), from any process.
    pub fn perform(&self, words: &str) -> Result<(), Error> {
        self.ask(PERFORM, words).map(drop)
    }

    fn connect(&self) -> Result<UnixStream, Error> {
        UnixStream::connect(self.folder.join(SOCKET))
            .map_err(|cause| no_server(&self.folder, cause))
    }

    fn ask(&self, kind: u32, words: &str) -> Result<String, Error> {
        let mut stream = self.connect()?;
        let sent = stream.write_all(&protocol::request(kind, 0, words.as_bytes()));
        let reply = sent.and_then(|()| protocol::read_reply(&stream));
        let (result, text) = reply.map_err(|cause| no_server(&self.folder, cause))?;
        let text = String::from_utf8_lossy(&text).into_owned();
        match result {
            0 => Ok(text),
            _ if result == -Errno::NOENT.raw_os_error() => {
                Err(Error::new(ErrorKind::NotFound, text))
            }
            _ => Err(Error::new(ErrorKind::InvalidRequest, text)),
        }
    }
}

fn no_server(folder: &Path, cause: io::Error) -> Error {
    let message = format!("no simulated subnet is served from {}", folder.display());
    Error::new(ErrorKind::Io, message).with_source(cause)
}
