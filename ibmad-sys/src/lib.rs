//! The ABI of Linux's `/dev/infiniband/umadN`, through which programs send and receive management
//! datagrams (MADs).
//!
//! This crate links no InfiniBand C library and has no build script. It is empty on other systems.
//! Most programs want the `ibmad` crate, which is safe.
//!
//! A program opens the device and registers an agent for each management class. From then on each
//! `write` or `read` carries one record: a header, then a MAD. The first registration on a
//! descriptor fixes the header: [`ib_user_mad_hdr`] after [`register_agent2`] or [`enable_pkey`],
//! else [`ib_user_mad_hdr_old`].
//!
//! ```
//! use ibmad_sys::{ib_user_mad_reg_req2, register_agent2};
//!
//! // A client of performance management, on queue pair 1.
//! let mut request =
//!     ib_user_mad_reg_req2 { qpn: 1, mgmt_class: 4, mgmt_class_version: 1, ..Default::default() };
//! // SAFETY: -1 is no descriptor, so no driver sees the request.
//! assert_eq!(unsafe { register_agent2(-1, &mut request) }, -1);
//! ```

#![no_std]
#![cfg(target_os = "linux")]
#![allow(non_camel_case_types, unsafe_code)]

#[allow(missing_docs, unreachable_pub)]
#[rustfmt::skip]
mod bindings;
mod ioctl;
mod reg_req;

pub use bindings::{
    IB_IOCTL_MAGIC, IB_USER_MAD_ABI_VERSION, IB_USER_MAD_USER_RMPP, ib_user_mad_hdr,
    ib_user_mad_hdr_old, ib_user_mad_reg_req2,
};
pub use ioctl::{
    IB_USER_MAD_ENABLE_PKEY, IB_USER_MAD_REGISTER_AGENT, IB_USER_MAD_REGISTER_AGENT2,
    IB_USER_MAD_UNREGISTER_AGENT, enable_pkey, register_agent, register_agent2, unregister_agent,
};
pub use reg_req::{IB_USER_MAD_LONGS_PER_METHOD_MASK, ib_user_mad_reg_req};
