//! Events that agents report in traps.
//!
//! ```
//! use ibmad::types::Lid;
//! use ibmad::wire::notice::Notice;
//!
//! let mut notice = Notice::default();
//! notice.set_generic(true);
//! notice.set_trap_number(128);
//! let mut details = [0; 54];
//! details[1] = 9;
//! notice.set_data_details(details);
//! assert_eq!(notice.link_state_change().map(|change| change.lid()), Some(Lid::new(9)));
//! assert_eq!(notice.local_change(), None);
//! ```

use crate::types::{CapabilityMask, Lid};

layout! {
    /// An event. The SA follows these bytes with the issuer's GID.
    #[doc(alias = "NOTICE")]
    pub struct Notice[64]: SUBNET, 0x0002 {
        /// Whether the specification defines the event, and not a vendor.
        is_generic, set_generic, IS_GENERIC: bool, 0, 1, "NoticeIsGeneric", Decimal;
        /// 0 fatal, 1 urgent, 2 security, 3 subnet management, 4 information.
        notice_type, set_notice_type?, NOTICE_TYPE: u8, 1, 7, "NoticeType", Decimal;
        /// The issuer's node type, or 4 for a class manager; in a vendor's notice, its OUI.
        producer_type, set_producer_type?, PRODUCER_TYPE: u32, 8, 24, "NoticeProducerType", NodeType;
        /// Which event it is; in a vendor's notice, the device id.
        trap_number, set_trap_number, TRAP_NUMBER: u16, 32, 16, "NoticeTrapNumber", Decimal;
        /// Who reports it.
        issuer_lid, set_issuer_lid, ISSUER_LID: Lid, 48, 16, "NoticeIssuerLID", Decimal;
        /// Flips each time that a notice is taken from the agent's queue.
        notice_toggle, set_notice_toggle, NOTICE_TOGGLE: bool, 64, 1, "NoticeToggle", Decimal;
        /// How many notices are queued.
        notice_count, set_notice_count?, NOTICE_COUNT: u16, 65, 15, "NoticeCount", Decimal;
        /// The details, which depend on the event.
        data_details, set_data_details, DATA_DETAILS: [u8; 54], 80, 432, "NoticeDataDetails", BareHex;
    }
}

impl Notice {
    /// The details, if this is trap 128.
    pub fn link_state_change(&self) -> Option<LinkStateChange> {
        (self.is_generic() && self.trap_number() == 128).then_some(LinkStateChange(self.0))
    }

    /// The details, if this is trap 144.
    pub fn local_change(&self) -> Option<LocalChange> {
        (self.is_generic() && self.trap_number() == 144).then_some(LocalChange(self.0))
    }
}

layout! {
    /// Trap 128: a link of a switch came up or went down. Offsets count from the notice's start.
    pub struct LinkStateChange[64] {
        /// The switch.
        lid, set_lid, LID: Lid, 80, 16, "NoticeDataLID", Decimal;
    }
}

layout! {
    /// Trap 144: a port's capabilities or settings changed. Offsets count from the notice's start.
    pub struct LocalChange[64] {
        /// The port.
        lid, set_lid, LID: Lid, 96, 16, "NoticeDataTrap144LID", Decimal;
        /// What it supports now.
        capability_mask, set_capability_mask, CAPABILITY_MASK: CapabilityMask, 128, 32, "NoticeDataTrap144CapMask", Decimal;
    }
}
