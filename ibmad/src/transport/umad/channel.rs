//! One open device file and its agents.

use std::io;
use std::path::Path;
use std::time::Duration;

use ibmad_sys::ib_user_mad_reg_req2;
use ibsysfs::Port;

use super::record;
use super::sys::{self, Descriptor, LONG_HEADER, SHORT_HEADER};
use crate::wire::{Address, Class};
use crate::{Error, ErrorKind};

/// What the kernel tells agents apart by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Service {
    pub(super) class: Class,
    pub(super) version: u8,
    pub(super) oui: u32,
}

#[derive(Debug)]
pub(super) struct Channel {
    port: Port,
    descriptor: Descriptor,
    /// The first registration fixes it.
    header_size: usize,
    agents: Vec<(Service, u32)>,
}

impl Channel {
    pub(super) fn open(port: &Port) -> Result<Self, Error> {
        let path = port.umad()?;
        let descriptor = Descriptor::open(&path).map_err(|cause| open_error(&path, &cause))?;
        Ok(Self { port: port.clone(), descriptor, header_size: LONG_HEADER, agents: Vec::new() })
    }

    /// Adds an agent that receives the requests whose bits are set in `methods`.
    pub(super) fn register(&mut self, service: Service, methods: u128) -> Result<u32, Error> {
        let request = ib_user_mad_reg_req2 {
            qpn: u32::from(!service.class.is_smp()),
            mgmt_class: service.class.get(),
            mgmt_class_version: service.version,
            method_mask: [methods as u64, (methods >> 64) as u64],
            oui: service.oui,
            rmpp_version: u8::from(service.class.has_rmpp()),
            ..Default::default()
        };
        let id = self.negotiate(request).map_err(|cause| {
            let (port, class) = (&self.port, service.class);
            let what = format!("{port} refused an agent for class {class}");
            match cause.raw_os_error() {
                Some(libc::EPROTONOSUPPORT) => no_subnet_management(port),
                Some(libc::EINVAL) if methods != 0 => Error::new(
                    ErrorKind::InvalidRequest,
                    format!("{what}: it is invalid, or another program serves it already"),
                ),
                Some(libc::EINVAL | libc::ENOMEM) => {
                    Error::new(ErrorKind::InvalidRequest, what).with_source(cause)
                }
                _ => self.failure(cause),
            }
        })?;
        // The newest goes first: RMPP acknowledgements reach only the agent that took the request.
        self.agents.insert(0, (service, id));
        Ok(id)
    }

    fn negotiate(&mut self, request: ib_user_mad_reg_req2) -> io::Result<u32> {
        if self.header_size == LONG_HEADER {
            let unknown = |cause: &io::Error| {
                matches!(cause.raw_os_error(), Some(libc::EINVAL | libc::ENOTTY))
            };
            match self.descriptor.register(request) {
                Err(cause) if unknown(&cause) && self.agents.is_empty() => {}
                settled => return settled,
            }
        }
        // Without ENABLE_PKEY, which ibsim accepts and then ignores.
        let id = self.descriptor.register_old(request)?;
        self.header_size = SHORT_HEADER;
        Ok(id)
    }

    /// `scratch` is where the record is put together.
    pub(super) fn send(
        &mut self,
        service: Service,
        to: &Address,
        mad: &[u8],
        timeout: Option<Duration>,
        scratch: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let agent = match self.agents.iter().find(|(known, _)| *known == service) {
            Some(&(_, id)) => id,
            None => self.register(service, 0)?,
        };
        let header = sys::header_to_bytes(record::header(agent, service.class, to, timeout));
        scratch.clear();
        scratch.extend_from_slice(&header[..self.header_size]);
        scratch.extend_from_slice(mad);
        self.descriptor.write(scratch).map(drop).map_err(|cause| {
            let kind = match cause.raw_os_error() {
                Some(libc::EINVAL | libc::ENODATA | libc::ENOMEM) => ErrorKind::InvalidRequest,
                Some(libc::ETIMEDOUT | libc::EHOSTUNREACH) => ErrorKind::Timeout,
                Some(libc::ENETUNREACH | libc::ENETDOWN) => ErrorKind::PortDown,
                _ => return self.failure(cause),
            };
            Error::new(kind, format!("{} could not send the MAD", self.port)).with_source(cause)
        })
    }

    /// Takes a record if one is queued, and returns where its header and its MAD end in `buffer`.
    pub(super) fn read(&self, buffer: &mut Vec<u8>) -> Result<Option<(usize, usize)>, Error> {
        loop {
            let cause = match self.descriptor.read(buffer) {
                Ok(size) if size >= self.header_size => return Ok(Some((self.header_size, size))),
                Ok(_) => io::ErrorKind::UnexpectedEof.into(),
                Err(cause) => cause,
            };
            // After ENOSPC the buffer holds the header of a reassembled transfer, with its size.
            let needed = || record::parse_header(&buffer[..self.header_size]).length as usize;
            match cause.raw_os_error() {
                Some(libc::EAGAIN | libc::EINTR) => return Ok(None),
                Some(libc::ENOSPC) if needed() > buffer.len() => buffer.resize(needed(), 0),
                _ => return Err(self.failure(cause)),
            }
        }
    }

    pub(super) fn wait(&self, other: Option<&Self>, limit: Duration) {
        self.descriptor.wait(other.map(|other| &other.descriptor), limit);
    }

    fn failure(&self, cause: io::Error) -> Error {
        let what = match cause.raw_os_error() {
            Some(libc::EIO | libc::EPIPE | libc::ENODEV) => "was removed or reset; open it again",
            _ => "failed",
        };
        Error::new(ErrorKind::Io, format!("{} {what}", self.port)).with_source(cause)
    }
}

pub(super) fn no_subnet_management(port: &Port) -> Error {
    if port.is_infiniband() == Ok(false) {
        return not_infiniband(port);
    }
    let advice = "if it is a virtual function, use the physical one";
    Error::new(
        ErrorKind::Unsupported,
        format!("{port} cannot send subnet management packets; {advice}"),
    )
}

pub(super) fn not_infiniband(port: &Port) -> Error {
    let message = format!(
        "{port} is a RoCE port, without LIDs or a subnet manager; choose an InfiniBand port"
    );
    Error::new(ErrorKind::NotInfiniBand, message)
}

pub(super) fn open_error(path: &Path, cause: &io::Error) -> Error {
    let (kind, advice) = match cause.kind() {
        io::ErrorKind::PermissionDenied => (
            ErrorKind::PermissionDenied,
            "permission denied; run as root, or get read and write access to it".into(),
        ),
        io::ErrorKind::NotFound => (
            ErrorKind::NoDevice,
            "it does not exist; in a container, pass /dev/infiniband in".into(),
        ),
        _ => (ErrorKind::Io, cause.to_string()),
    };
    Error::new(kind, format!("cannot open {}: {advice}", path.display()))
}
