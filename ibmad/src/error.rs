use std::fmt;
use std::sync::Arc;

use crate::wire::{Address, LengthError, Method, RangeError, Status};

/// What went wrong, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum ErrorKind {
    /// No attempt was answered in time.
    Timeout,
    /// The agent answered with a bad [`Error::status`].
    Status,
    /// The answer is not what the request asks for.
    InvalidReply,
    /// The request cannot be sent as it is. The transport is still usable.
    InvalidRequest,
    /// The local port or the agent cannot serve this kind of request. The transport is still usable.
    Unsupported,
    /// What was looked up does not exist.
    NotFound,
    /// The local port has no LID, or knows no subnet manager. Directed routes still work.
    NoSubnetManager,
    /// The client's [`KeySource`](crate::KeySource) has no key for the destination, so nothing was
    /// sent.
    NoKey,
    /// The host has no RDMA device, or none that the selector names.
    NoDevice,
    /// The port's device file may not be opened.
    PermissionDenied,
    /// The kernel module `ib_umad` is not loaded.
    UmadNotLoaded,
    /// The local port, or every one, is RoCE, iWARP or Omni-Path.
    #[cfg_attr(feature = "serde", serde(rename = "not-infiniband"))]
    NotInfiniBand,
    /// The local port, or every one, has no link.
    PortDown,
    /// The transport failed, for instance because its device was removed.
    Io,
    /// The client's thread has ended, or a replayed capture has no more to give.
    Closed,
}

/// A failed request, operation or transport.
///
/// The text of a failed request says what was asked, and where: `Set of PortInfo for port 3 at
/// route 0,1: refused with status 0x001c`. A read that is about no port is the plain case,
/// and gives `NodeInfo at LID 7: no answer`.
///
/// With the `serde` feature it is stored as its kind, its text and its status. One that is read
/// back prints the same, but has no [`address`](Self::address), method, port or source.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Stored", into = "Stored"))]
pub struct Error(Box<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    kind: ErrorKind,
    message: String,
    request: Option<Subject>,
    status: Option<Status>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The request that failed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subject {
    pub(crate) attribute: &'static str,
    pub(crate) address: Address,
    pub(crate) method: Option<Method>,
    pub(crate) port: Option<u8>,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(method) = self.method
            && (!method.is_read_only() || self.port.is_some())
        {
            write!(f, "{method} of ")?;
        }
        f.write_str(self.attribute)?;
        if let Some(port) = self.port {
            write!(f, " for port {port}")?;
        }
        write!(f, " at {}", self.address)
    }
}

impl Error {
    /// An error of your own transport or operation.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Inner { kind, message, request: None, status: None, source: None }))
    }

    /// With the lower error that caused this one.
    pub fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// An agent's refusal.
    pub fn from_status(status: Status) -> Self {
        let mut error = Self::new(ErrorKind::Status, format!("refused with status {status}"));
        error.0.status = Some(status);
        error
    }

    /// What [`Operation::finish`](crate::Operation::finish) gives when it is called too early.
    pub fn unfinished() -> Self {
        Self::new(ErrorKind::Closed, "the operation has not run to its end")
    }

    pub(crate) fn thread_ended() -> Self {
        Self::new(ErrorKind::Closed, "the client's thread has ended")
    }

    /// With the request that failed, which the text then begins with.
    pub fn about(self, attribute: &'static str, address: Address) -> Self {
        self.of(Subject { attribute, address, method: None, port: None })
    }

    pub(crate) fn of(mut self, request: Subject) -> Self {
        self.0.request = Some(request);
        self
    }

    /// The same failure in the words of the class that knows what its status means.
    pub(crate) fn reworded(mut self, kind: ErrorKind, message: String) -> Self {
        (self.0.kind, self.0.message) = (kind, message);
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The status that the agent answered with.
    pub fn status(&self) -> Option<Status> {
        self.0.status
    }

    /// Where the failed request was sent.
    pub fn address(&self) -> Option<&Address> {
        self.0.request.as_ref().map(|request| &request.address)
    }

    /// The method of the failed request.
    pub fn method(&self) -> Option<Method> {
        self.0.request.as_ref()?.method
    }

    /// The port that the failed request was about, if its attribute is one that each port has.
    pub fn port(&self) -> Option<u8> {
        self.0.request.as_ref()?.port
    }

    /// Whether an error from [`Transport::send`](crate::Transport::send) concerns that MAD alone.
    pub(crate) fn spares_transport(&self) -> bool {
        !matches!(self.kind(), ErrorKind::Io | ErrorKind::Closed)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(request) = &self.0.request {
            write!(f, "{request}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)?;
        self.0.source.iter().try_for_each(|source| write!(f, ": {source}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

impl From<LengthError> for Error {
    fn from(error: LengthError) -> Self {
        Self::new(ErrorKind::InvalidReply, error.to_string())
    }
}

impl From<RangeError> for Error {
    fn from(error: RangeError) -> Self {
        Self::new(ErrorKind::InvalidRequest, error.to_string())
    }
}

impl From<ibsysfs::Error> for Error {
    fn from(error: ibsysfs::Error) -> Self {
        use ibsysfs::ErrorKind as Sysfs;

        let kind = match error.kind() {
            Sysfs::NoDevices | Sysfs::NoSuchPort | Sysfs::Absent => ErrorKind::NoDevice,
            Sysfs::UmadNotLoaded => ErrorKind::UmadNotLoaded,
            Sysfs::NotInfiniBand => ErrorKind::NotInfiniBand,
            Sysfs::PortDown => ErrorKind::PortDown,
            _ => ErrorKind::Io,
        };
        Self::new(kind, error.to_string())
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Stored {
    kind: ErrorKind,
    message: String,
    status: Option<u16>,
}

#[cfg(feature = "serde")]
impl From<Error> for Stored {
    fn from(error: Error) -> Self {
        let status = error.status().map(Status::get);
        Self { kind: error.kind(), message: error.to_string(), status }
    }
}

#[cfg(feature = "serde")]
impl From<Stored> for Error {
    fn from(stored: Stored) -> Self {
        let mut error = Self::new(stored.kind, stored.message);
        error.0.status = stored.status.map(Status::new);
        error
    }
}
