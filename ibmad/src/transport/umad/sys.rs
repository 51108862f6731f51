//! The system calls, through the libc symbols that ibsim's preload library replaces.

#![allow(unsafe_code)]

use std::ffi::{CString, c_int, c_ulong};
use std::io;
use std::path::Path;
use std::time::Duration;

use ibmad_sys::{ib_user_mad_hdr, ib_user_mad_hdr_old, ib_user_mad_reg_req, ib_user_mad_reg_req2};

pub(super) const LONG_HEADER: usize = size_of::<ib_user_mad_hdr>();
/// The short header is the start of the long one.
pub(super) const SHORT_HEADER: usize = size_of::<ib_user_mad_hdr_old>();

pub(super) fn header_to_bytes(header: ib_user_mad_hdr) -> [u8; LONG_HEADER] {
    // SAFETY: the header is integers without padding.
    unsafe { std::mem::transmute(header) }
}

pub(super) fn header_from_bytes(bytes: [u8; LONG_HEADER]) -> ib_user_mad_hdr {
    // SAFETY: the header is integers, so any bytes are a value.
    unsafe { std::mem::transmute(bytes) }
}

/// An open umad device. It is no `OwnedFd`, because ibsim invents its descriptors.
#[derive(Debug)]
pub(super) struct Descriptor(c_int);

impl Descriptor {
    /// Opens without blocking: a blocked read would sleep through the device's removal.
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        let flags = libc::O_RDWR | libc::O_NONBLOCK | libc::O_CLOEXEC;
        // SAFETY: the path is a valid C string.
        let fd = unsafe { libc::open(path.as_ptr(), flags) };
        checked(fd as isize).map(|_| Self(fd))
    }

    pub(super) fn register(&self, mut request: ib_user_mad_reg_req2) -> io::Result<u32> {
        // SAFETY: this is a umad descriptor.
        checked(unsafe { ibmad_sys::register_agent2(self.0, &mut request) } as isize)?;
        Ok(request.id)
    }

    /// The same through the older call, which is all that ibsim knows.
    pub(super) fn register_old(&self, request: ib_user_mad_reg_req2) -> io::Result<u32> {
        let methods = u128::from(request.method_mask[1]) << 64 | u128::from(request.method_mask[0]);
        let [_, oui @ ..] = request.oui.to_be_bytes();
        let mut request = ib_user_mad_reg_req {
            id: 0,
            method_mask: std::array::from_fn(|word| {
                (methods >> (word as u32 * c_ulong::BITS)) as c_ulong
            }),
            qpn: request.qpn as u8,
            mgmt_class: request.mgmt_class,
            mgmt_class_version: request.mgmt_class_version,
            oui,
            rmpp_version: request.rmpp_version,
        };
        // SAFETY: this is a umad descriptor.
        checked(unsafe { ibmad_sys::register_agent(self.0, &mut request) } as isize)?;
        Ok(request.id)
    }

    pub(super) fn write(&self, record: &[u8]) -> io::Result<usize> {
        // SAFETY: the pointer and length are those of a slice.
        checked(unsafe { libc::write(self.0, record.as_ptr().cast(), record.len()) })
    }

    pub(super) fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the pointer and length are those of a mutable slice.
        checked(unsafe { libc::read(self.0, buffer.as_mut_ptr().cast(), buffer.len()) })
    }

    /// Sleeps until either has something to report, at most for `limit`. It may return early.
    pub(super) fn wait(&self, other: Option<&Self>, limit: Duration) {
        let watch = |this: &Self| libc::pollfd { fd: this.0, events: libc::POLLIN, revents: 0 };
        let mut watched = [watch(self), watch(other.unwrap_or(self))];
        let count = 1 + libc::nfds_t::from(other.is_some());
        // A longer timeout overflows in ibsim.
        let milliseconds = limit.as_nanos().div_ceil(1_000_000).min(1000) as c_int;
        // SAFETY: the array has at least `count` entries. The next read reports any failure.
        unsafe { libc::poll(watched.as_mut_ptr(), count, milliseconds) };
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours, and is not used again.
        unsafe { libc::close(self.0) };
    }
}

fn checked(result: isize) -> io::Result<usize> {
    usize::try_from(result).map_err(|_| match result {
        -1 => io::Error::last_os_error(),
        // ibsim returns the negated code and leaves errno alone.
        _ => io::Error::from_raw_os_error(result.unsigned_abs() as i32),
    })
}
