use crate::types::Guid;
use crate::wire::Key;

code! {
    /// The role of a subnet manager.
    pub struct SmState(u8) {
        /// It has stepped down.
        NOT_ACTIVE = 0, "NotActive";
        /// It is exploring the subnet.
        DISCOVERING = 1, "Discovering";
        /// It takes over if the master fails.
        STANDBY = 2, "Standby";
        /// It manages the subnet.
        MASTER = 3, "Master";
    }
}

crate::wire::bits::number!(SmState: u8, SmState::new, SmState::get;);

layout! {
    /// What a subnet manager says about itself.
    #[doc(alias = "IB_ATTR_SMINFO")]
    pub struct SmInfo[64]: SUBNET, 0x0020 {
        /// The GUID of its port.
        #[doc(alias = "IB_SMINFO_GUID_F")]
        guid, set_guid, GUID: Guid, 0, 64, "SmInfoGuid", Hex;
        /// The key that managers show each other; 0 for an asker without it.
        #[doc(alias = "IB_SMINFO_KEY_F")]
        sm_key, set_sm_key, SM_KEY: Key, 64, 64, "SmInfoKey", Key;
        /// A count that grows while it is alive.
        #[doc(alias = "IB_SMINFO_ACT_F")]
        act_count, set_act_count, ACT_COUNT: u32, 128, 32, "SmActivity", Decimal;
        /// The manager with the highest priority becomes master.
        #[doc(alias = "IB_SMINFO_PRIO_F")]
        priority, set_priority?, PRIORITY: u8, 160, 4, "SmPriority", Decimal;
        /// Its role.
        #[doc(alias = "IB_SMINFO_STATE_F")]
        sm_state, set_sm_state?, SM_STATE: SmState, 164, 4, "SmState", Decimal;
    }
}
