// Generated from Linux's <rdma/ib_user_mad.h> by tests/abi.rs. Do not edit.

pub const IB_IOCTL_MAGIC: u32 = 27;
pub const IB_USER_MAD_ABI_VERSION: u32 = 5;
pub type __u8 = ::core::ffi::c_uchar;
pub type __u16 = ::core::ffi::c_ushort;
pub type __u32 = ::core::ffi::c_uint;
pub type __u64 = ::core::ffi::c_ulonglong;
pub type __be16 = __u16;
pub type __be32 = __u32;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ib_user_mad_hdr_old {
    pub id: __u32,
    pub status: __u32,
    pub timeout_ms: __u32,
    pub retries: __u32,
    pub length: __u32,
    pub qpn: __be32,
    pub qkey: __be32,
    pub lid: __be16,
    pub sl: __u8,
    pub path_bits: __u8,
    pub grh_present: __u8,
    pub gid_index: __u8,
    pub hop_limit: __u8,
    pub traffic_class: __u8,
    pub gid: [__u8; 16usize],
    pub flow_label: __be32,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ib_user_mad_hdr {
    pub id: __u32,
    pub status: __u32,
    pub timeout_ms: __u32,
    pub retries: __u32,
    pub length: __u32,
    pub qpn: __be32,
    pub qkey: __be32,
    pub lid: __be16,
    pub sl: __u8,
    pub path_bits: __u8,
    pub grh_present: __u8,
    pub gid_index: __u8,
    pub hop_limit: __u8,
    pub traffic_class: __u8,
    pub gid: [__u8; 16usize],
    pub flow_label: __be32,
    pub pkey_index: __u16,
    pub reserved: [__u8; 6usize],
}
pub const IB_USER_MAD_USER_RMPP: _bindgen_ty_2 = 1;
pub type _bindgen_ty_2 = ::core::ffi::c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ib_user_mad_reg_req2 {
    pub id: __u32,
    pub qpn: __u32,
    pub mgmt_class: __u8,
    pub mgmt_class_version: __u8,
    pub res: __u16,
    pub flags: __u32,
    pub method_mask: [__u64; 2usize],
    pub oui: __u32,
    pub rmpp_version: __u8,
    pub reserved: [__u8; 3usize],
}
