use super::{PathRate, Selector};
use crate::types::{Gid, Lid, PKey};
use crate::wire::Mtu;

layout! {
    /// A port's membership of a multicast group. To an untrusted query the SA shows each group
    /// once, with no port.
    #[doc(alias = "MCMemberRecord", alias = "ib_member_rec_t")]
    pub struct McMemberRecord[52]: SUBNET_ADMIN, 0x0038 {
        /// The group's GID.
        #[doc(alias = "IB_SA_MCM_MGID_F")]
        mgid, set_mgid, MGID: Gid, 0, 128, "McastMemMGid", BareHex;
        /// The member's GID.
        #[doc(alias = "IB_SA_MCM_PORTGID_F")]
        port_gid, set_port_gid, PORT_GID: Gid, 128, 128, "McastMemPortGid", BareHex;
        /// The Q_Key that the group's datagrams carry.
        #[doc(alias = "IB_SA_MCM_QKEY_F")]
        q_key, set_q_key, Q_KEY: u32, 256, 32, "McastMemQkey", Hex;
        /// The group's LID.
        #[doc(alias = "IB_SA_MCM_MLID_F")]
        mlid, set_mlid, MLID: Lid, 288, 16, "McastMemMLid", Hex;
        /// How a query compares the MTU.
        mtu_selector, set_mtu_selector?, MTU_SELECTOR: Selector, 304, 2, "McastMemMTUSelector", Decimal;
        /// The largest payload.
        #[doc(alias = "IB_SA_MCM_MTU_F")]
        mtu, set_mtu?, MTU: Mtu, 306, 6, "McastMemMTU", Decimal;
        /// The traffic class.
        #[doc(alias = "IB_SA_MCM_TCLASS_F")]
        traffic_class, set_traffic_class, TRAFFIC_CLASS: u8, 312, 8, "McastMemTClass", Decimal;
        /// The partition.
        #[doc(alias = "IB_SA_MCM_PKEY_F")]
        pkey, set_pkey, PKEY: PKey, 320, 16, "McastMemPkey", Decimal;
        /// How a query compares the rate.
        rate_selector, set_rate_selector?, RATE_SELECTOR: Selector, 336, 2, "McastMemRateSelector", Decimal;
        /// The rate that every member has to reach.
        #[doc(alias = "IB_SA_MCM_RATE_F")]
        rate, set_rate?, RATE: PathRate, 338, 6, "McastMemRate", Decimal;
        /// How a query compares the packet lifetime.
        packet_life_time_selector, set_packet_life_time_selector?, PACKET_LIFE_TIME_SELECTOR: Selector,
            344, 2, "McastMemPktLifeSelector", Decimal;
        /// How long a packet can be under way: 4.096 µs times two to this power.
        packet_life_time, set_packet_life_time?, PACKET_LIFE_TIME: u8, 346, 6, "McastMemPktLife", Decimal;
        /// The service level.
        #[doc(alias = "IB_SA_MCM_SL_F")]
        sl, set_sl?, SL: u8, 352, 4, "McastMemSL", Decimal;
        /// The flow label.
        #[doc(alias = "IB_SA_MCM_FLOW_LABEL_F")]
        flow_label, set_flow_label?, FLOW_LABEL: u32, 356, 20, "McastMemFlowLbl", Decimal;
        /// The hop limit.
        hop_limit, set_hop_limit, HOP_LIMIT: u8, 376, 8, "McastMemHopLimit", Decimal;
        /// How far the group reaches; 2 is this subnet.
        scope, set_scope?, SCOPE: u8, 384, 4, "McastMemScope", Decimal;
        /// Bits: 1 full member, 2 non-member, 4 send-only non-member, 8 send-only full member.
        #[doc(alias = "IB_SA_MCM_JOIN_STATE_F")]
        join_state, set_join_state?, JOIN_STATE: u8, 388, 4, "McastMemJoinState", Decimal;
        /// Whether another port joined on the member's behalf.
        #[doc(alias = "IB_SA_MCM_PROXY_JOIN_F")]
        proxy_join, set_proxy_join, PROXY_JOIN: bool, 392, 1, "McastMemProxyJoin", Decimal;
        /// The reserved bit that OpenSM on a little-endian host uses for [`Self::proxy_join`].
        opensm_proxy_join, set_opensm_proxy_join, OPENSM_PROXY_JOIN: bool, 399, 1, "OpenSMProxyJoin", Decimal;
    }
}
