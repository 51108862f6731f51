use crate::wire::bits::number;
use crate::wire::{Key, Status};

code! {
    /// The role of a MAD in a transfer of several.
    pub struct RmppType(u8) {
        /// A segment.
        DATA = 1, "Data";
        /// Acknowledges segments.
        ACK = 2, "Ack";
        /// The receiver has run out of room.
        STOP = 3, "Stop";
        /// Either side gives up.
        ABORT = 4, "Abort";
    }
}

number! {
    RmppType: u8, RmppType::new, RmppType::get;
}

layout! {
    /// The header of the reliable multi-packet protocol. Offsets count from the MAD's start.
    #[doc(alias = "ib_rmpp_hdr_t")]
    pub struct RmppHeader[36] {
        /// 1 in a transfer, else 0.
        #[doc(alias = "IB_SA_RMPP_VERS_F")]
        version, set_version, VERSION: u8, 192, 8, "RmppVers", Decimal;
        /// The role of this MAD.
        #[doc(alias = "IB_SA_RMPP_TYPE_F")]
        rmpp_type, set_rmpp_type, RMPP_TYPE: RmppType, 200, 8, "RmppType", Decimal;
        /// How long the sender may take to answer: 4.096 µs times two to this power.
        #[doc(alias = "IB_SA_RMPP_RESP_F")]
        response_time, set_response_time?, RESPONSE_TIME: u8, 208, 5, "RmppResp", Decimal;
        /// Any of [`Self::ACTIVE`], [`Self::FIRST`] and [`Self::LAST`].
        #[doc(alias = "IB_SA_RMPP_FLAGS_F")]
        flags, set_flags?, FLAGS: u8, 213, 3, "RmppFlags", Hex;
        /// Why a transfer was stopped or aborted.
        #[doc(alias = "IB_SA_RMPP_STATUS_F")]
        status, set_status, STATUS: u8, 216, 8, "RmppStatus", Hex;
        /// The first word whose meaning depends on the type: see [`RmppData`] and [`RmppAck`].
        #[doc(alias = "IB_SA_RMPP_D1_F")]
        data1, set_data1, DATA1: u32, 224, 32, "RmppData1", Hex;
        /// The second such word.
        #[doc(alias = "IB_SA_RMPP_D2_F")]
        data2, set_data2, DATA2: u32, 256, 32, "RmppData2", Hex;
    }
}

impl RmppHeader {
    /// The flag of a MAD that is part of a transfer.
    pub const ACTIVE: u8 = 1;
    /// The flag of the first segment.
    pub const FIRST: u8 = 2;
    /// The flag of the last segment.
    pub const LAST: u8 = 4;
}

layout! {
    /// The last two words of an [`RmppHeader`] in a segment.
    pub struct RmppData[36] {
        /// The number of the segment, from 1.
        #[doc(alias = "IB_SA_RMPP_SEGNUM_F")]
        segment_number, set_segment_number, SEGMENT_NUMBER: u32, 224, 32, "RmppSegNum", Decimal;
        /// In the first segment, 0 or the bytes of the whole transfer. It counts the header of
        /// the class once for each segment.
        #[doc(alias = "IB_SA_RMPP_LEN_F")]
        payload_length, set_payload_length, PAYLOAD_LENGTH: u32, 256, 32, "RmppPayload", Decimal;
    }
}

layout! {
    /// The last two words of an [`RmppHeader`] in an acknowledgement.
    pub struct RmppAck[36] {
        /// The last segment received in order.
        segment_number, set_segment_number, SEGMENT_NUMBER: u32, 224, 32, "RmppSegNum", Decimal;
        /// The last segment that the sender may now send.
        #[doc(alias = "IB_SA_RMPP_NEWWIN_F")]
        new_window_last, set_new_window_last, NEW_WINDOW_LAST: u32, 256, 32, "RmppNewWin", Decimal;
    }
}

layout! {
    /// What an SA MAD adds to the [`RmppHeader`]. Offsets count from the MAD's start.
    pub struct SaHeader[56] {
        /// The key that makes a query trusted.
        #[doc(alias = "IB_SA_MKEY_F")]
        sm_key, set_sm_key, SM_KEY: Key, 288, 64, "SaSMkey", Key;
        /// The distance from one record of a table to the next, in units of 8 bytes.
        #[doc(alias = "IB_SA_ATTROFFS_F")]
        attribute_offset, set_attribute_offset, ATTRIBUTE_OFFSET: u16, 352, 16, "SaAttrOffs", Decimal;
        /// Which fields of the query's record have to match.
        #[doc(alias = "IB_SA_COMPMASK_F")]
        component_mask, set_component_mask, COMPONENT_MASK: u64, 384, 64, "SaCompMask", Hex;
    }
}

layout! {
    /// What follows the [`SaHeader`] in a single MAD. Offsets count from the MAD's start.
    pub struct SaData[256] {
        /// A record, or the start of a table.
        #[doc(alias = "IB_SA_DATA_F")]
        data, set_data, DATA: [u8; 200], 448, 1600, "SaData", Hex;
    }
}

code! {
    /// Why the SA refused a query: the class-specific byte of a [`Status`].
    #[doc(alias = "umad_sa_mad_status_str")]
    pub struct SaStatus(u8) {
        /// It lacks the resources to answer.
        NO_RESOURCES = 1, "no resources";
        /// The query is not valid.
        INVALID_REQUEST = 2, "invalid request";
        /// No record matches a Get.
        NO_RECORDS = 3, "no records";
        /// More than one record matches a Get.
        TOO_MANY_RECORDS = 4, "too many records";
        /// A GID is not one of the subnet's.
        INVALID_GID = 5, "invalid GID";
        /// The query needs more fields set.
        INSUFFICIENT_COMPONENTS = 6, "insufficient components";
        /// The requester may not ask this.
        DENIED = 7, "request denied";
        /// The reply suggests another priority.
        PRIORITY_SUGGESTED = 8, "priority suggested";
    }
}

impl From<SaStatus> for Status {
    fn from(status: SaStatus) -> Self {
        Self::new(u16::from(status.get()) << 8)
    }
}
