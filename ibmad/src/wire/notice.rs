//! Events that agents report in traps, and the SA to its subscribers.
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

use crate::types::{CapabilityMask, Gid, Lid};

layout! {
    /// An event. The SA follows these bytes with the issuer's GID.
    #[doc(alias = "NOTICE")]
    pub struct Notice[64]: SUBNET, 0x0002 {
        /// Whether the specification defines the event, and not a vendor.
        #[doc(alias = "IB_NOTICE_IS_GENERIC_F")]
        is_generic, set_generic, IS_GENERIC: bool, 0, 1, "NoticeIsGeneric", Decimal;
        /// 0 fatal, 1 urgent, 2 security, 3 subnet management, 4 information.
        #[doc(alias = "IB_NOTICE_TYPE_F")]
        notice_type, set_notice_type?, NOTICE_TYPE: u8, 1, 7, "NoticeType", Decimal;
        /// The issuer's node type, or 4 for a class manager; in a vendor's notice, its OUI.
        #[doc(alias = "IB_NOTICE_PRODUCER_F")]
        producer_type, set_producer_type?, PRODUCER_TYPE: u32, 8, 24, "NoticeProducerType", NodeType;
        /// Which event it is; in a vendor's notice, the device id.
        #[doc(alias = "IB_NOTICE_TRAP_NUMBER_F")]
        trap_number, set_trap_number, TRAP_NUMBER: u16, 32, 16, "NoticeTrapNumber", Decimal;
        /// Who reports it.
        #[doc(alias = "IB_NOTICE_ISSUER_LID_F")]
        issuer_lid, set_issuer_lid, ISSUER_LID: Lid, 48, 16, "NoticeIssuerLID", Decimal;
        /// Flips each time that a notice is taken from the agent's queue.
        #[doc(alias = "IB_NOTICE_TOGGLE_F")]
        notice_toggle, set_notice_toggle, NOTICE_TOGGLE: bool, 64, 1, "NoticeToggle", Decimal;
        /// How many notices are queued.
        #[doc(alias = "IB_NOTICE_COUNT_F")]
        notice_count, set_notice_count?, NOTICE_COUNT: u16, 65, 15, "NoticeCount", Decimal;
        /// The details, which depend on the event.
        #[doc(alias = "IB_NOTICE_DATA_DETAILS_F")]
        data_details, set_data_details, DATA_DETAILS: [u8; 54], 80, 432, "NoticeDataDetails", BareHex;
    }
}

impl Notice {
    /// The details, if this is trap 64 or 65.
    pub fn service_change(&self) -> Option<ServiceChange> {
        let is_one = self.is_generic() && matches!(self.trap_number(), 64 | 65);
        is_one.then_some(ServiceChange(self.0))
    }

    /// The details, if this is trap 128.
    pub fn link_state_change(&self) -> Option<LinkStateChange> {
        (self.is_generic() && self.trap_number() == 128).then_some(LinkStateChange(self.0))
    }

    /// The details, if this is trap 129, 130 or 131.
    pub fn port_threshold(&self) -> Option<PortThreshold> {
        let is_one = self.is_generic() && matches!(self.trap_number(), 129..=131);
        is_one.then_some(PortThreshold(self.0))
    }

    /// The details, if this is trap 144.
    pub fn local_change(&self) -> Option<LocalChange> {
        (self.is_generic() && self.trap_number() == 144).then_some(LocalChange(self.0))
    }
}

layout! {
    /// Traps 64 and 65: the manager has found a port, or lost it. Offsets count from the notice's
    /// start.
    pub struct ServiceChange[64] {
        /// The port.
        gid, set_gid, GID: Gid, 128, 128, "NoticeDataGID", BareHex;
    }
}

layout! {
    /// Trap 128: a link of a switch came up or went down. Offsets count from the notice's start.
    pub struct LinkStateChange[64] {
        /// The switch.
        #[doc(alias = "IB_NOTICE_DATA_LID_F")]
        lid, set_lid, LID: Lid, 80, 16, "NoticeDataLID", Decimal;
    }
}

layout! {
    /// Traps 129 to 131: a port had too many link errors or buffer overruns, or its flow control
    /// fell silent. Offsets count from the notice's start.
    pub struct PortThreshold[64] {
        /// The port, or its switch.
        lid, set_lid, LID: Lid, 96, 16, "NoticeDataLID", Decimal;
        /// The port's number.
        port_number, set_port_number, PORT_NUMBER: u8, 112, 8, "NoticeDataPortNum", Decimal;
    }
}

layout! {
    /// Trap 144: a port's capabilities or settings changed. Offsets count from the notice's start.
    pub struct LocalChange[64] {
        /// The port.
        #[doc(alias = "IB_NOTICE_DATA_144_LID_F")]
        lid, set_lid, LID: Lid, 96, 16, "NoticeDataTrap144LID", Decimal;
        /// What it supports now.
        #[doc(alias = "IB_NOTICE_DATA_144_CAPMASK_F")]
        capability_mask, set_capability_mask, CAPABILITY_MASK: CapabilityMask, 128, 32, "NoticeDataTrap144CapMask", Decimal;
    }
}

layout! {
    /// Asks the SA to report events to the port that sends this, or to stop.
    #[doc(alias = "ib_inform_info_t")]
    pub struct InformInfo[36]: SUBNET_ADMIN, 0x0003 {
        /// The port whose events are wanted, or 0 to use the LID range.
        gid, set_gid, GID: Gid, 0, 128, "GID", BareHex;
        /// The first LID whose events are wanted; 0xffff for all.
        lid_range_begin, set_lid_range_begin, LID_RANGE_BEGIN: Lid, 128, 16, "LIDRangeBegin", Decimal;
        /// The last LID whose events are wanted.
        lid_range_end, set_lid_range_end, LID_RANGE_END: Lid, 144, 16, "LIDRangeEnd", Decimal;
        /// 1 for the specification's events, 0 for a vendor's.
        is_generic, set_is_generic, IS_GENERIC: u8, 176, 8, "IsGeneric", Hex;
        /// 1 to subscribe, 0 to unsubscribe.
        subscribe, set_subscribe, SUBSCRIBE: u8, 184, 8, "Subscribe", Hex;
        /// The type of event; 0xffff for all.
        trap_type, set_trap_type, TRAP_TYPE: u16, 192, 16, "Type", Hex;
        /// The trap number, or for a vendor's events the device id; 0xffff for all.
        trap_number, set_trap_number, TRAP_NUMBER: u16, 208, 16, "TrapNumber", Decimal;
        /// When unsubscribing, the queue pair that reports went to.
        qpn, set_qpn?, QPN: u32, 224, 24, "QPN", Hex;
        /// How long the subscriber may take to answer: 4.096 µs times two to this power.
        resp_time_value, set_resp_time_value?, RESP_TIME_VALUE: u8, 251, 5, "RespTimeValue", Hex;
        /// The kind of producer, or for a vendor's events the vendor id; all ones for all.
        producer_type, set_producer_type?, PRODUCER_TYPE: u32, 264, 24, "ProducerType", Hex;
    }
}
