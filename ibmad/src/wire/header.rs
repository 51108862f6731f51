use super::{Class, Key, Method, Status};
use crate::types::{Guid, Lid};

/// In the status word of a directed-route SMP: it is on its way back.
const RETURNING: u16 = 0x8000;

layout! {
    /// The header that every MAD starts with.
    pub struct MadHeader[24] {
        /// 1 on InfiniBand, 0x80 on Omni-Path.
        #[doc(alias = "IB_MAD_BASEVER_F")]
        base_version, set_base_version, BASE_VERSION: u8, 0, 8, "MadBaseVersion", Decimal;
        /// The management class.
        #[doc(alias = "IB_MAD_MGMTCLASS_F")]
        class, set_class, CLASS: Class, 8, 8, "MadMgmtClass", Decimal;
        /// The version of the class.
        #[doc(alias = "IB_MAD_CLASSVER_F")]
        class_version, set_class_version, CLASS_VERSION: u8, 16, 8, "MadClassVersion", Decimal;
        /// Whether this answers a request.
        #[doc(alias = "IB_MAD_RESPONSE_F")]
        is_response, set_response, IS_RESPONSE: bool, 24, 1, "MadIsResponse", Decimal;
        /// The method.
        #[doc(alias = "IB_MAD_METHOD_F")]
        method, set_method?, METHOD: Method, 25, 7, "MadMethod", Hex;
        /// The status word. In a directed-route SMP its top bit is the direction: see [`Self::outcome`].
        #[doc(alias = "IB_MAD_STATUS_F")]
        status, set_status, STATUS: Status, 32, 16, "MadStatus", Hex;
        /// The transaction id. The kernel owns its upper half.
        #[doc(alias = "IB_MAD_TRID_F")]
        transaction_id, set_transaction_id, TRANSACTION_ID: u64, 64, 64, "MadTRID", Hex;
        /// The attribute id.
        #[doc(alias = "IB_MAD_ATTRID_F")]
        attribute_id, set_attribute_id, ATTRIBUTE_ID: u16, 128, 16, "MadAttr", Hex;
        /// The attribute modifier, such as a port or block number.
        #[doc(alias = "IB_MAD_ATTRMOD_F")]
        modifier, set_modifier, MODIFIER: u32, 160, 32, "MadModifier", Hex;
    }
}

impl MadHeader {
    /// The header of the answer to this request.
    ///
    /// A Set is answered as a Get is, and a Trap by a TrapRepress, which is no response. A
    /// directed-route SMP gets the bit that sends it back.
    pub fn reply(&self, status: Status) -> Self {
        let mut reply = *self;
        let method = match self.method() {
            Method::SET => Method::GET,
            Method::TRAP => Method::TRAP_REPRESS,
            other => other,
        };
        let _seven_bits_fit = reply.set_method(method);
        reply.set_response(method != Method::TRAP_REPRESS);
        reply.set_status(match self.class() {
            Class::SUBNET_DIRECTED => Status::new(status.get() | RETURNING),
            _ => status,
        });
        reply
    }

    /// The status, without the direction bit of a directed-route SMP.
    pub fn outcome(&self) -> Status {
        match self.class() {
            Class::SUBNET_DIRECTED => Status::new(self.status().get() & !RETURNING),
            _ => self.status(),
        }
    }
}

layout! {
    /// What an SMP of either kind adds to the [`MadHeader`]. Offsets count from the MAD's start.
    pub struct Smp[128] {
        /// The key that the target port expects.
        #[doc(alias = "IB_MAD_MKEY_F")]
        m_key, set_m_key, M_KEY: Key, 192, 64, "MadMkey", Key;
        /// The attribute.
        data, set_data, DATA: [u8; 64], 512, 512, "SmpData", BareHex;
    }
}

layout! {
    /// What a directed route adds to an [`Smp`]. Offsets count from the MAD's start.
    pub struct DirectedSmp[256] {
        /// Whether the SMP is on its way back.
        #[doc(alias = "IB_DRSMP_DIRECTION_F")]
        is_returning, set_returning, IS_RETURNING: bool, 32, 1, "DrSmpDirection", Decimal;
        /// The status.
        #[doc(alias = "IB_DRSMP_STATUS_F")]
        status, set_status?, STATUS: Status, 33, 15, "DrSmpStatus", Hex;
        /// The hop that the SMP has reached.
        #[doc(alias = "IB_DRSMP_HOPPTR_F")]
        hop_pointer, set_hop_pointer, HOP_POINTER: u8, 48, 8, "DrSmpHopPtr", Decimal;
        /// The length of the route.
        #[doc(alias = "IB_DRSMP_HOPCNT_F")]
        hop_count, set_hop_count, HOP_COUNT: u8, 56, 8, "DrSmpHopCnt", Decimal;
        /// The sender's LID if the route starts with a LID-routed part, else the permissive LID.
        #[doc(alias = "IB_DRSMP_DRSLID_F")]
        source_lid, set_source_lid, SOURCE_LID: Lid, 256, 16, "DrSmpSLID", Decimal;
        /// The target's LID if the route ends with a LID-routed part, else the permissive LID.
        #[doc(alias = "IB_DRSMP_DRDLID_F")]
        destination_lid, set_destination_lid, DESTINATION_LID: Lid, 272, 16, "DrSmpDLID", Decimal;
        /// The port to leave by at each hop, from index 1.
        #[doc(alias = "IB_DRSMP_PATH_F")]
        initial_path, set_initial_path, INITIAL_PATH: [u8; 64], 1024, 512, "DrSmpPath", BareHex;
        /// The port that the SMP came in by at each hop, from index 1.
        #[doc(alias = "IB_DRSMP_RPATH_F")]
        return_path, set_return_path, RETURN_PATH: [u8; 64], 1536, 512, "DrSmpRetPath", BareHex;
    }
}

layout! {
    /// A MAD of a class such as performance management, whose data starts at byte 64.
    pub struct Gmp[256] {
        /// The attribute.
        #[doc(alias = "IB_GS_DATA_F")]
        data, set_data, DATA: [u8; 192], 512, 1536, "GsData", BareHex;
    }
}

layout! {
    /// A [`Gid`](crate::types::Gid) as it lies in a buffer.
    pub struct GidParts[16] {
        /// The subnet prefix.
        #[doc(alias = "IB_GID_PREFIX_F")]
        prefix, set_prefix, PREFIX: u64, 0, 64, "GidPrefix", BareHex;
        /// The port GUID.
        #[doc(alias = "IB_GID_GUID_F")]
        guid, set_guid, GUID: Guid, 64, 64, "GidGuid", BareHex;
    }
}
