//! Attributes and headers that vendors define.

use super::smp::NodeInfo;

layout! {
    /// Mellanox's addition to PortInfo, which tells FDR10 from QDR. The modifier is the port number.
    ///
    /// Ask only devices for which [`NodeInfo::has_mlnx_ext_port_info`] holds.
    #[doc(alias = "IB_ATTR_MLNX_EXT_PORT_INFO")]
    #[doc(alias = "mad_dump_mlnx_ext_port_info")]
    pub struct MlnxExtPortInfo[64]: SUBNET, 0xff90 {
        /// Which vendor state changes are turned on.
        state_change_enable, set_state_change_enable, STATE_CHANGE_ENABLE: u8, 24, 8, "StateChangeEnable", Hex;
        /// Bit 0 says that the port can use FDR10.
        link_speed_supported, set_link_speed_supported, LINK_SPEED_SUPPORTED: u8, 56, 8, "LinkSpeedSupported", Hex;
        /// Bit 0 says that the link may use FDR10.
        link_speed_enabled, set_link_speed_enabled, LINK_SPEED_ENABLED: u8, 88, 8, "LinkSpeedEnabled", Hex;
        /// Bit 0 says that the link runs at FDR10.
        link_speed_active, set_link_speed_active, LINK_SPEED_ACTIVE: u8, 120, 8, "LinkSpeedActive", Hex;
    }
}

impl NodeInfo {
    /// Whether the device is known to answer [`MlnxExtPortInfo`].
    pub fn has_mlnx_ext_port_info(&self) -> bool {
        const BULL: u32 = 0x119f;
        match self.device_id() {
            // Mellanox switches and adapters, which are sold under many vendor ids.
            0xc738..=0xc73b | 0xc839 | 0xcb20 | 0xcf08 | 0xcf09 | 0xd2f0 => true,
            0x1003..=0x101b | 0xa2d2 => true,
            // The same chips under Bull's own device ids.
            0x1b02
            | 0x1b33
            | 0x1b40
            | 0x1b41
            | 0x1b50
            | 0x1b60
            | 0x1b61
            | 0x1b73
            | 0x1b83
            | 0x1b93
            | 0x1b94
            | 0x1ba0
            | 0x1bb4
            | 0x1bb5
            | 0x1bc4..=0x1bc6
            | 0x1bd0..=0x1bd5
            | 0x1bf0 => self.vendor_id() == BULL,
            _ => false,
        }
    }
}

layout! {
    /// What the vendor classes from 0x30 to 0x4f add. Offsets count from the MAD's start.
    pub struct VendorHeader[256] {
        /// The vendor.
        oui, set_oui?, OUI: u32, 296, 24, "OUI", BareHex;
        /// The attribute.
        data, set_data, DATA: [u8; 216], 320, 1728, "Vendor2Data", BareHex;
    }
}
