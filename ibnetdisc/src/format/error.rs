use std::path::{Path, PathBuf};
use std::{fmt, io};

use ibmad::types::Text;

use crate::Fabric;
use crate::fabric::{BuildError, BuildErrorKind};

/// A file that could not be read or written. It prints as `FILE:LINE: cause`.
#[derive(Debug)]
pub struct FormatError {
    kind: FormatErrorKind,
    path: Option<PathBuf>,
    line: Option<usize>,
    cause: String,
}

/// The kind of a [`FormatError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FormatErrorKind {
    /// The system refused to read or write.
    Io(io::ErrorKind),
    /// The file, or the fabric in it, is over a limit.
    TooLarge,
    /// The content is damaged, or contradicts itself.
    Invalid,
    /// There is no node in the file.
    NoNodes,
    /// A node has no GUID. See [`Reader::assign_guids`](super::Reader::assign_guids).
    NoGuid,
    /// The format cannot hold this fabric, or the file is of a later version.
    Unsupported,
}

impl FormatError {
    pub(crate) fn new(kind: FormatErrorKind, cause: impl fmt::Display) -> Self {
        Self { kind, path: None, line: None, cause: cause.to_string() }
    }

    pub(crate) fn invalid(cause: impl fmt::Display) -> Self {
        Self::new(FormatErrorKind::Invalid, cause)
    }

    /// An error that says what was expected, and quotes the start of what stands there.
    pub(crate) fn expected(what: &str, found: &str) -> Self {
        match found.trim() {
            "" => Self::invalid(format_args!("expected {what}, but found nothing")),
            found => Self::invalid(format_args!("expected {what}, but found `{found:.40}`")),
        }
    }

    pub(crate) fn no_nodes() -> Self {
        Self::new(FormatErrorKind::NoNodes, "no node found: this is not a saved fabric")
    }

    /// A file of another kind, of which `what` completes "this is".
    pub(crate) fn known_file(kind: FormatErrorKind, what: &str) -> Self {
        Self::new(kind, format_args!("this is {what}, not a saved fabric"))
    }

    /// Refuses a fabric as soon as the nodes or ports read so far are too many.
    pub(crate) fn check_size(nodes: usize, ports: usize) -> Result<(), Self> {
        let (max_nodes, max_ports) = (Fabric::MAX_NODES, Fabric::MAX_PORTS);
        if nodes <= max_nodes && ports <= max_ports {
            return Ok(());
        }
        let cause =
            format!("the fabric is over the limit of {max_nodes} nodes or {max_ports} ports");
        Err(Self::new(FormatErrorKind::TooLarge, cause))
    }

    pub(crate) fn of_kind(self, kind: FormatErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn at_line(self, line: usize) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// The kind of error.
    pub fn kind(&self) -> FormatErrorKind {
        self.kind
    }

    /// The file, if it was given by path.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl From<io::Error> for FormatError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            // A reader that counts what it unpacks has no other way to say so.
            io::ErrorKind::FileTooLarge if error.raw_os_error().is_none() => {
                Self::new(FormatErrorKind::TooLarge, error)
            }
            kind => Self::new(FormatErrorKind::Io(kind), error),
        }
    }
}

impl From<BuildError> for FormatError {
    fn from(error: BuildError) -> Self {
        match error.kind() {
            BuildErrorKind::TooLarge => Self::new(FormatErrorKind::TooLarge, error),
            _ => Self::invalid(error),
        }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}:{line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        // The cause may quote the file.
        write!(f, "{}", Text::from(self.cause.as_str()))
    }
}

impl std::error::Error for FormatError {}
