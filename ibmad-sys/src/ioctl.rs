//! Request numbers are computed, since PowerPC, MIPS and SPARC encode them differently.

use libc::{_IO, _IOW, _IOWR, Ioctl, c_int};

use crate::{IB_IOCTL_MAGIC, ib_user_mad_reg_req, ib_user_mad_reg_req2};

/// The request of [`register_agent`].
pub const IB_USER_MAD_REGISTER_AGENT: Ioctl = _IOWR::<ib_user_mad_reg_req>(IB_IOCTL_MAGIC, 1);
/// The request of [`unregister_agent`].
pub const IB_USER_MAD_UNREGISTER_AGENT: Ioctl = _IOW::<u32>(IB_IOCTL_MAGIC, 2);
/// The request of [`enable_pkey`].
pub const IB_USER_MAD_ENABLE_PKEY: Ioctl = _IO(IB_IOCTL_MAGIC, 3);
/// The request of [`register_agent2`].
pub const IB_USER_MAD_REGISTER_AGENT2: Ioctl = _IOWR::<ib_user_mad_reg_req2>(IB_IOCTL_MAGIC, 4);

/// Registers an agent and stores its id in `request`. Returns 0, or -1 with `errno` set.
///
/// # Safety
/// `fd` must be a umad descriptor or no descriptor: another driver may misread the request.
pub unsafe fn register_agent(fd: c_int, request: &mut ib_user_mad_reg_req) -> c_int {
    // SAFETY: the umad driver reads and writes exactly this structure.
    unsafe { libc::ioctl(fd, IB_USER_MAD_REGISTER_AGENT, core::ptr::from_mut(request)) }
}

/// Like [`register_agent`]; as a descriptor's first registration it also selects the long header.
///
/// # Safety
/// As for [`register_agent`].
pub unsafe fn register_agent2(fd: c_int, request: &mut ib_user_mad_reg_req2) -> c_int {
    // SAFETY: the umad driver reads and writes exactly this structure.
    unsafe { libc::ioctl(fd, IB_USER_MAD_REGISTER_AGENT2, core::ptr::from_mut(request)) }
}

/// Removes an agent and cancels its requests. Returns 0, or -1 with `errno` set.
///
/// # Safety
/// As for [`register_agent`].
pub unsafe fn unregister_agent(fd: c_int, id: u32) -> c_int {
    // SAFETY: the umad driver reads one `u32`.
    unsafe { libc::ioctl(fd, IB_USER_MAD_UNREGISTER_AGENT, &raw const id) }
}

/// Selects the long header, before any registration. Returns 0, or -1 with `errno` set.
///
/// # Safety
/// As for [`register_agent`].
pub unsafe fn enable_pkey(fd: c_int) -> c_int {
    // SAFETY: the request takes no argument.
    unsafe { libc::ioctl(fd, IB_USER_MAD_ENABLE_PKEY, 0) }
}
