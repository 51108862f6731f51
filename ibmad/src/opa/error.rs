use std::fmt;

use super::Capabilities;
use crate::wire::Status;

/// Why a query failed, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The query was not sent, because the manager lacks this capability.
    MissingCapability(Capabilities),
    /// The query was not sent, because the manager does not read virtual lanes' counters.
    VlCountersOff,
    /// The manager reported success, but sent no record where one was due.
    EmptyReply,
    /// Status 0x0100: the manager is short of resources.
    InsufficientResources,
    /// Status 0x0200: the manager finds the request invalid.
    InvalidRequest,
    /// Status 0x0300: nothing matches. Managers also say this of an empty group.
    NoRecords,
    /// Status 0x0400: too much matches.
    TooManyRecords,
    /// Status 0x0500: a GID in the request is invalid.
    InvalidGid,
    /// Status 0x0600: the request lacks a component.
    InsufficientComponents,
    /// Status 0x0a00: the performance manager is off, or did not answer the Fabric Executive.
    EngineUnavailable,
    /// Status 0x0b00: there is no such group.
    GroupNotFound,
    /// Status 0x0c00: there is no such port.
    PortNotFound,
    /// Status 0x0d00: there is no such virtual fabric.
    VfNotFound,
    /// Status 0x0e00: a parameter is invalid.
    InvalidParameter,
    /// Status 0x0f00: there is no such image, or its freeze has lapsed.
    ImageNotFound,
    /// Status 0x1000: the port was not read in that sweep.
    NoData,
    /// Status 0x1100: reading the port failed in that sweep.
    BadData,
    /// A failure that any MAD can meet: a timeout, a malformed reply, a status of all classes.
    Mad(crate::ErrorKind),
}

const STATUSES: [(u8, ErrorKind, &str); 14] = [
    (0x01, ErrorKind::InsufficientResources, "insufficient resources"),
    (0x02, ErrorKind::InvalidRequest, "invalid request"),
    (0x03, ErrorKind::NoRecords, "no records"),
    (0x04, ErrorKind::TooManyRecords, "too many records"),
    (0x05, ErrorKind::InvalidGid, "invalid GID in the request"),
    (0x06, ErrorKind::InsufficientComponents, "insufficient components in the request"),
    (0x0a, ErrorKind::EngineUnavailable, "the performance manager is unavailable"),
    (0x0b, ErrorKind::GroupNotFound, "group not found"),
    (0x0c, ErrorKind::PortNotFound, "port not found"),
    (0x0d, ErrorKind::VfNotFound, "virtual fabric not found"),
    (0x0e, ErrorKind::InvalidParameter, "invalid parameter"),
    (0x0f, ErrorKind::ImageNotFound, "image not found"),
    (0x10, ErrorKind::NoData, "no data: the port was not read"),
    (0x11, ErrorKind::BadData, "bad data: reading the port failed"),
];

/// A failed query.
#[derive(Clone, Debug)]
pub struct OpaError {
    kind: ErrorKind,
    meaning: Option<&'static str>,
    cause: crate::Error,
}

impl OpaError {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let general = match kind {
            ErrorKind::Mad(general) => general,
            ErrorKind::EmptyReply => crate::ErrorKind::NotFound,
            _ => crate::ErrorKind::Unsupported,
        };
        Self { kind, meaning: None, cause: crate::Error::new(general, message) }
    }

    pub(super) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Mad(crate::ErrorKind::InvalidRequest), message)
    }

    pub(super) fn bad_reply(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Mad(crate::ErrorKind::InvalidReply), message)
    }

    /// For the failure of a PA request. Other classes give the same statuses other meanings.
    pub(super) fn from_pa(cause: crate::Error) -> Self {
        let code = cause.status().map(Status::class_specific);
        match STATUSES.iter().find(|(known, ..)| Some(*known) == code) {
            Some(&(_, kind, meaning)) => Self { kind, meaning: Some(meaning), cause },
            None => cause.into(),
        }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The status that the manager answered with.
    pub fn status(&self) -> Option<Status> {
        self.cause.status()
    }
}

impl From<crate::Error> for OpaError {
    fn from(cause: crate::Error) -> Self {
        Self { kind: ErrorKind::Mad(cause.kind()), meaning: None, cause }
    }
}

impl fmt::Display for OpaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.cause)?;
        self.meaning.iter().try_for_each(|meaning| write!(f, " ({meaning})"))
    }
}

impl std::error::Error for OpaError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.source()
    }
}
