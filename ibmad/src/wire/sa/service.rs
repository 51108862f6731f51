use crate::types::{Gid, Lid, PKey, Text};

layout! {
    /// A service that a port has registered.
    #[doc(alias = "ib_service_record_t")]
    pub struct ServiceRecord[176]: SUBNET_ADMIN, 0x0031 {
        /// The service's id.
        #[doc(alias = "IB_SA_SR_ID_F")]
        service_id, set_service_id, SERVICE_ID: u64, 0, 64, "ServRecID", Hex;
        /// The port that offers it.
        #[doc(alias = "IB_SA_SR_GID_F")]
        service_gid, set_service_gid, SERVICE_GID: Gid, 64, 128, "ServRecGid", BareHex;
        /// The partition in which it is offered.
        #[doc(alias = "IB_SA_SR_PKEY_F")]
        service_pkey, set_service_pkey, SERVICE_PKEY: PKey, 192, 16, "ServRecPkey", Hex;
        /// The seconds until the registration ends; all ones for never.
        #[doc(alias = "IB_SA_SR_LEASE_F")]
        service_lease, set_service_lease, SERVICE_LEASE: u32, 224, 32, "ServRecLease", Hex;
        /// The secret that guards the name. Only a trusted query sees it.
        #[doc(alias = "IB_SA_SR_KEY_F")]
        service_key, set_service_key, SERVICE_KEY: [u8; 16], 256, 128, "ServRecKey", Key;
        /// The name, padded with NULs: see [`Self::name`].
        #[doc(alias = "IB_SA_SR_NAME_F")]
        service_name, set_service_name, SERVICE_NAME: [u8; 64], 384, 512, "ServRecName", Text;
        /// The service's own data: 16 bytes each of 8-, 16-, 32- and 64-bit big-endian numbers.
        #[doc(alias = "IB_SA_SR_DATA_F")]
        service_data, set_service_data, SERVICE_DATA: [u8; 64], 896, 512, "ServRecData", BareHex;
    }
}

impl ServiceRecord {
    /// The service's name.
    pub fn name(&self) -> Text<'_> {
        let field = Self::SERVICE_NAME;
        Text::until_nul(&self.0[field.offset() / 8..][..field.width() / 8])
    }
}

layout! {
    /// The [`ServiceRecord::service_data`] of the address translation service.
    pub struct AtsServiceData[64] {
        /// The node's IPv4 address.
        #[doc(alias = "IB_ATS_SM_NODE_ADDR_F")]
        node_address, set_node_address, NODE_ADDRESS: u32, 96, 32, "ATSNodeAddr", Hex;
        /// A number that marks the data as this service's.
        #[doc(alias = "IB_ATS_SM_MAGIC_KEY_F")]
        magic_key, set_magic_key, MAGIC_KEY: u16, 128, 16, "ATSMagicKey", Hex;
        /// The kind of node.
        #[doc(alias = "IB_ATS_SM_NODE_TYPE_F")]
        node_type, set_node_type, NODE_TYPE: u16, 144, 16, "ATSNodeType", Hex;
        /// The node's name, padded with NULs.
        #[doc(alias = "IB_ATS_SM_NODE_NAME_F")]
        node_name, set_node_name, NODE_NAME: [u8; 32], 256, 256, "ATSNodeName", Text;
    }
}

layout! {
    /// A port's subscription to events.
    #[doc(alias = "ib_inform_info_record_t")]
    pub struct InformInfoRecord[60]: SUBNET_ADMIN, 0x00f3 {
        /// The subscriber.
        subscriber_gid, set_subscriber_gid, SUBSCRIBER_GID: Gid, 0, 128, "SubscriberGID", BareHex;
        /// Tells the subscriptions of one subscriber apart.
        subscriber_enum, set_subscriber_enum, SUBSCRIBER_ENUM: u16, 128, 16, "SubscriberEnum", Hex;
        /// The port whose events are wanted, or 0 to use the LID range.
        gid, set_gid, GID: Gid, 192, 128, "GID", BareHex;
        /// The first LID whose events are wanted; 0xffff for all.
        lid_range_begin, set_lid_range_begin, LID_RANGE_BEGIN: Lid, 320, 16, "LIDRangeBegin", Decimal;
        /// The last LID whose events are wanted.
        lid_range_end, set_lid_range_end, LID_RANGE_END: Lid, 336, 16, "LIDRangeEnd", Decimal;
        /// 1 for the specification's events, 0 for a vendor's.
        is_generic, set_is_generic, IS_GENERIC: u8, 368, 8, "IsGeneric", Hex;
        /// 1 to subscribe, 0 to unsubscribe.
        subscribe, set_subscribe, SUBSCRIBE: u8, 376, 8, "Subscribe", Hex;
        /// The type of event; 0xffff for all.
        trap_type, set_trap_type, TRAP_TYPE: u16, 384, 16, "Type", Hex;
        /// The trap number, or for a vendor's events the device id; 0xffff for all.
        trap_number, set_trap_number, TRAP_NUMBER: u16, 400, 16, "TrapNumber", Decimal;
        /// The queue pair that reports go to. Only a trusted query sees it.
        qpn, set_qpn?, QPN: u32, 416, 24, "QPN", Key;
        /// How long the subscriber may take to answer: 4.096 µs times two to this power.
        resp_time_value, set_resp_time_value?, RESP_TIME_VALUE: u8, 443, 5, "RespTimeValue", Hex;
        /// The kind of producer, or for a vendor's events the vendor id; all ones for all.
        producer_type, set_producer_type?, PRODUCER_TYPE: u32, 456, 24, "ProducerType", Hex;
    }
}
