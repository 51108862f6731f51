//! Attributes and headers that vendors define.

use super::register::{FirmwareVersion, general_info};
use super::smp::NodeInfo;
use super::{Attribute, Class};

layout! {
    /// Mellanox's addition to PortInfo, which tells FDR10 from QDR. The modifier is the port number.
    ///
    /// Ask only devices for which [`NodeInfo::has_mlnx_ext_port_info`] holds.
    #[doc(alias = "IB_ATTR_MLNX_EXT_PORT_INFO")]
    #[doc(alias = "mad_dump_mlnx_ext_port_info")]
    pub struct MlnxExtPortInfo[64]: SUBNET, 0xff90 {
        /// Which vendor state changes are turned on.
        #[doc(alias = "IB_MLNX_EXT_PORT_STATE_CHG_ENABLE_F")]
        state_change_enable, set_state_change_enable, STATE_CHANGE_ENABLE: u8, 24, 8, "StateChangeEnable", Hex;
        /// Bit 0 says that the port can use FDR10.
        #[doc(alias = "IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F")]
        link_speed_supported, set_link_speed_supported, LINK_SPEED_SUPPORTED: u8, 56, 8, "LinkSpeedSupported", Hex;
        /// Bit 0 says that the link may use FDR10.
        #[doc(alias = "IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F")]
        link_speed_enabled, set_link_speed_enabled, LINK_SPEED_ENABLED: u8, 88, 8, "LinkSpeedEnabled", Hex;
        /// Bit 0 says that the link runs at FDR10.
        #[doc(alias = "IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F")]
        link_speed_active, set_link_speed_active, LINK_SPEED_ACTIVE: u8, 120, 8, "LinkSpeedActive", Hex;
    }
}

impl NodeInfo {
    /// Whether the device is known to answer [`MlnxExtPortInfo`].
    pub fn has_mlnx_ext_port_info(&self) -> bool {
        is_switchx_to_quantum(self.vendor_id(), self.device_id())
    }

    /// See [`has_vendor_registers`].
    pub fn has_vendor_registers(&self) -> bool {
        has_vendor_registers(self.vendor_id(), self.device_id())
    }
}

/// Whether a device is Mellanox's or NVIDIA's, and so may be asked for [`GeneralInfo`] and
/// [registers](super::register). To another, the same MADs could mean anything.
pub fn has_vendor_registers(vendor_id: u32, device_id: u16) -> bool {
    const MELLANOX: u32 = 0x02c9;
    // Quantum-2 and -3, ConnectX-6 Dx to -9, and BlueField-2 and -3, under any vendor id.
    let is_later = matches!(device_id, 0xd2f2 | 0xd2f4 | 0x101d..=0x1025 | 0xa2d6 | 0xa2dc);
    vendor_id == MELLANOX || is_later || is_switchx_to_quantum(vendor_id, device_id)
}

fn is_switchx_to_quantum(vendor_id: u32, device_id: u16) -> bool {
    const BULL: u32 = 0x119f;
    match device_id {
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
        | 0x1bf0 => vendor_id == BULL,
        _ => false,
    }
}

general_info! {
    /// The hardware and firmware of a Mellanox or NVIDIA device, and how its registers are read.
    #[doc(alias = "IB_MLX_IS3_GENERAL_INFO")]
    pub struct GeneralInfo[224] {
        /// What else the vendor class offers.
        capability_mask, set_capability_mask, CAPABILITY_MASK: u32, 1024, 32, "capability_mask", Hex;
    }
}

impl Attribute for GeneralInfo {
    const CLASS: Class = Class::MELLANOX;
    const ID: u16 = 0x0017;
    /// The vendor key comes first.
    const DATA_OFFSET: usize = 32;
}

impl GeneralInfo {
    /// Whether registers can be read in blocks, by a Get.
    pub fn has_block_access(&self) -> bool {
        !self.has_short_layout() && self.capability_mask() >> 20 & 1 != 0
    }

    /// The version of the managing software, from the fields in which this model has it.
    pub fn software(&self) -> [u8; 3] {
        let [_, short @ ..] = self.extended_major().to_be_bytes();
        if self.has_short_layout() {
            short
        } else {
            [self.sw_major(), self.sw_minor(), self.sw_sub_minor()]
        }
    }
}

layout! {
    /// What the vendor classes from 0x30 to 0x4f add. Offsets count from the MAD's start.
    pub struct VendorHeader[256] {
        /// The vendor.
        #[doc(alias = "IB_VEND2_OUI_F")]
        oui, set_oui?, OUI: u32, 296, 24, "OUI", BareHex;
        /// The attribute.
        #[doc(alias = "IB_VEND2_DATA_F")]
        data, set_data, DATA: [u8; 216], 320, 1728, "Vendor2Data", BareHex;
    }
}
