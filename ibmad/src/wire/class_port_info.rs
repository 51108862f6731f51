use crate::types::{Gid, Lid, PKey};

layout! {
    /// What the agent of a class supports, and where its requests and traps should go.
    ///
    /// Every class but subnet management has this layout. As an [`Attribute`](super::Attribute)
    /// it is that of performance management.
    #[doc(alias = "CLASS_PORT_INFO")]
    #[doc(alias = "mad_dump_classportinfo")]
    pub struct ClassPortInfo[72]: PERFORMANCE, 0x0001 {
        /// The version of the MAD format.
        #[doc(alias = "IB_CPI_BASEVER_F")]
        base_version, set_base_version, BASE_VERSION: u8, 0, 8, "BaseVersion", Decimal;
        /// The version of the class.
        #[doc(alias = "IB_CPI_CLASSVER_F")]
        class_version, set_class_version, CLASS_VERSION: u8, 8, 8, "ClassVersion", Decimal;
        /// What the agent supports. The upper byte depends on the class.
        #[doc(alias = "IB_CPI_CAPMASK_F")]
        capability_mask, set_capability_mask, CAPABILITY_MASK: u16, 16, 16, "CapabilityMask", Hex;
        /// More of what it supports, depending on the class.
        #[doc(alias = "IB_CPI_CAPMASK2_F")]
        capability_mask2, set_capability_mask2?, CAPABILITY_MASK2: u32, 32, 27, "CapabilityMask2", Hex;
        /// The agent answers within 4.096 µs times 2 to this power.
        #[doc(alias = "IB_CPI_RESP_TIME_VALUE_F")]
        resp_time_value, set_resp_time_value?, RESP_TIME_VALUE: u8, 59, 5, "RespTimeVal", Decimal;
        /// The GID to ask instead, or 0 to ask without a global route header.
        #[doc(alias = "IB_CPI_REDIRECT_GID_F")]
        redirect_gid, set_redirect_gid, REDIRECT_GID: Gid, 64, 128, "RedirectGID", BareHex;
        /// The traffic class of redirected requests.
        #[doc(alias = "IB_CPI_REDIRECT_TC_F")]
        redirect_tc, set_redirect_tc, REDIRECT_TC: u8, 192, 8, "RedirectTC", Hex;
        /// Their service level.
        #[doc(alias = "IB_CPI_REDIRECT_SL_F")]
        redirect_sl, set_redirect_sl?, REDIRECT_SL: u8, 200, 4, "RedirectSL", Decimal;
        /// Their flow label.
        #[doc(alias = "IB_CPI_REDIRECT_FL_F")]
        redirect_fl, set_redirect_fl?, REDIRECT_FL: u32, 204, 20, "RedirectFL", Hex;
        /// The LID to ask instead, or 0 to look it up from the GID.
        #[doc(alias = "IB_CPI_REDIRECT_LID_F")]
        redirect_lid, set_redirect_lid, REDIRECT_LID: Lid, 224, 16, "RedirectLID", Decimal;
        /// The partition of redirected requests.
        #[doc(alias = "IB_CPI_REDIRECT_PKEY_F")]
        redirect_pkey, set_redirect_pkey, REDIRECT_PKEY: PKey, 240, 16, "RedirectPKey", Hex;
        /// The queue pair to ask instead.
        #[doc(alias = "IB_CPI_REDIRECT_QP_F")]
        redirect_qp, set_redirect_qp?, REDIRECT_QP: u32, 264, 24, "RedirectQP", Hex;
        /// Its Q_Key.
        #[doc(alias = "IB_CPI_REDIRECT_QKEY_F")]
        redirect_q_key, set_redirect_q_key, REDIRECT_Q_KEY: u32, 288, 32, "RedirectQKey", Hex;
        /// The GID that traps go to.
        #[doc(alias = "IB_CPI_TRAP_GID_F")]
        trap_gid, set_trap_gid, TRAP_GID: Gid, 320, 128, "TrapGID", BareHex;
        /// The traffic class of traps.
        #[doc(alias = "IB_CPI_TRAP_TC_F")]
        trap_tc, set_trap_tc, TRAP_TC: u8, 448, 8, "TrapTC", Hex;
        /// Their service level.
        #[doc(alias = "IB_CPI_TRAP_SL_F")]
        trap_sl, set_trap_sl?, TRAP_SL: u8, 456, 4, "TrapSL", Decimal;
        /// Their flow label.
        #[doc(alias = "IB_CPI_TRAP_FL_F")]
        trap_fl, set_trap_fl?, TRAP_FL: u32, 460, 20, "TrapFL", Hex;
        /// The LID that traps go to, or 0 to send none.
        #[doc(alias = "IB_CPI_TRAP_LID_F")]
        trap_lid, set_trap_lid, TRAP_LID: Lid, 480, 16, "TrapLID", Decimal;
        /// The partition of traps.
        #[doc(alias = "IB_CPI_TRAP_PKEY_F")]
        trap_pkey, set_trap_pkey, TRAP_PKEY: PKey, 496, 16, "TrapPKey", Hex;
        /// Their hop limit.
        #[doc(alias = "IB_CPI_TRAP_HL_F")]
        trap_hl, set_trap_hl, TRAP_HL: u8, 512, 8, "TrapHL", Decimal;
        /// The queue pair that traps go to.
        #[doc(alias = "IB_CPI_TRAP_QP_F")]
        trap_qp, set_trap_qp?, TRAP_QP: u32, 520, 24, "TrapQP", Hex;
        /// Its Q_Key.
        #[doc(alias = "IB_CPI_TRAP_QKEY_F")]
        trap_q_key, set_trap_q_key, TRAP_Q_KEY: u32, 544, 32, "TrapQKey", Hex;
    }
}
