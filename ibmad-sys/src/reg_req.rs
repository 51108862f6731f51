use core::ffi::c_ulong;

/// How many `long`s make up a mask of 128 methods.
pub const IB_USER_MAD_LONGS_PER_METHOD_MASK: usize = 128 / c_ulong::BITS as usize;

/// The argument of [`register_agent`](crate::register_agent).
// Not generated, because the length of the mask depends on the target's word size.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed(4))]
pub struct ib_user_mad_reg_req {
    /// The agent's id, which the kernel fills in.
    pub id: u32,
    /// A bit for each method whose requests the agent receives; empty for a client.
    pub method_mask: [c_ulong; IB_USER_MAD_LONGS_PER_METHOD_MASK],
    /// The queue pair: 0 for subnet management, else 1.
    pub qpn: u8,
    /// The management class.
    pub mgmt_class: u8,
    /// The version of the class.
    pub mgmt_class_version: u8,
    /// The vendor's OUI, big-endian, for classes 0x30 to 0x4f.
    pub oui: [u8; 3],
    /// 1 to have the kernel segment and reassemble long messages, else 0.
    pub rmpp_version: u8,
}

const _: () = assert!(size_of::<ib_user_mad_reg_req>() == 28);
