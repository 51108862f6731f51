//! What concerns a whole device: firmware, features and temperature.

use core::fmt;
use core::str::FromStr;

use super::{Feature, Register, is_set, text};
use crate::types::{ParseError, Text};

/// Defines a table that starts as MGIR does, as GeneralInfo does too.
macro_rules! general_info {
    ($(#[$meta:meta])* pub struct $name:ident[$size:expr] { $($rows:tt)* }) => {
        layout! {
            $(#[$meta])*
            pub struct $name[$size] {
                /// The chip's revision.
                device_hw_revision, set_device_hw_revision, DEVICE_HW_REVISION: u16, 0, 16, "device_hw_revision", Hex;
                /// The model, as in NodeInfo.
                device_id, set_device_id, DEVICE_ID: u16, 16, 16, "device_id", Hex;
                /// Seconds since the device started.
                uptime, set_uptime, UPTIME: u32, 224, 32, "uptime", Decimal;
                /// The short form of the version, which later devices leave at 0.
                major, set_major, MAJOR: u8, 264, 8, "major", Decimal;
                /// Its second part.
                minor, set_minor, MINOR: u8, 272, 8, "minor", Decimal;
                /// Its third part.
                sub_minor, set_sub_minor, SUB_MINOR: u8, 280, 8, "sub_minor", Decimal;
                /// Tells builds of one version apart.
                build_id, set_build_id, BUILD_ID: u32, 288, 32, "build_id", Hex;
                /// The month of the build, in binary-coded decimal.
                month, set_month, MONTH: u8, 320, 8, "month", Hex;
                /// Its day, likewise.
                day, set_day, DAY: u8, 328, 8, "day", Hex;
                /// Its year, likewise.
                year, set_year, YEAR: u16, 336, 16, "year", Hex;
                /// Its hour and minute, likewise.
                hour, set_hour, HOUR: u16, 368, 16, "hour", Hex;
                /// See [`Self::psid`].
                psid_bytes, set_psid_bytes, PSID_BYTES: [u8; 16], 384, 128, "psid", Text;
                /// The version of the board's settings.
                ini_file_version, set_ini_file_version, INI_FILE_VERSION: u32, 512, 32, "ini_file_version", Decimal;
                /// The firmware's version: see [`Self::firmware`].
                extended_major, set_extended_major, EXTENDED_MAJOR: u32, 544, 32, "extended_major", Decimal;
                /// Its second part.
                extended_minor, set_extended_minor, EXTENDED_MINOR: u32, 576, 32, "extended_minor", Decimal;
                /// Its third part.
                extended_sub_minor, set_extended_sub_minor, EXTENDED_SUB_MINOR: u32, 608, 32, "extended_sub_minor", Decimal;
                /// The version of the managing software.
                sw_major, set_sw_major, SW_MAJOR: u8, 776, 8, "sw_major", Decimal;
                /// Its second part.
                sw_minor, set_sw_minor, SW_MINOR: u8, 784, 8, "sw_minor", Decimal;
                /// Its third part.
                sw_sub_minor, set_sw_sub_minor, SW_SUB_MINOR: u8, 792, 8, "sw_sub_minor", Decimal;
                $($rows)*
            }
        }

        impl $name {
            /// Names the board and its settings. Devices with one PSID take the same firmware.
            pub fn psid(&self) -> $crate::types::Text<'_> {
                $crate::wire::register::text(Self::PSID_BYTES, self)
            }

            /// The firmware's version, from the fields in which this model has it.
            pub fn firmware(&self) -> FirmwareVersion {
                let extended = [self.extended_major(), self.extended_minor(), self.extended_sub_minor()];
                let [major, minor, sub_minor] = match self.has_short_layout() || extended == [0; 3] {
                    true => [self.major(), self.minor(), self.sub_minor()].map(u32::from),
                    false => extended,
                };
                FirmwareVersion { major, minor, sub_minor }
            }

            /// Up to InfiniScale IV and ConnectX-2, other things stand where the extended version does.
            fn has_short_layout(&self) -> bool {
                matches!(self.device_id(), 0x0190 | 0x5a44..=0x6778 | 0xa87c | 0xb924 | 0xbd34..=0xbd36)
            }
        }
    };
}

pub(crate) use general_info;

general_info! {
    /// The hardware and firmware of a device. [`GeneralInfo`](crate::wire::vendor::GeneralInfo)
    /// tells the same, and more devices have it.
    #[doc(alias = "MGIR")]
    pub struct Mgir[160] {
        /// How many ports the chip has.
        num_ports, set_num_ports?, NUM_PORTS: u16, 36, 12, "num_ports", Decimal;
        /// The chip, whatever it is sold as.
        hw_dev_id, set_hw_dev_id, HW_DEV_ID: u16, 80, 16, "hw_dev_id", Hex;
        /// Whether this is a developer's firmware.
        dev, set_dev, DEV: bool, 260, 1, "dev", Decimal;
        /// Whether it is built for debugging.
        debug, set_debug, DEBUG: bool, 261, 1, "debug", Decimal;
        /// Whether it is signed.
        signed_fw, set_signed_fw, SIGNED_FW: bool, 262, 1, "signed_fw", Decimal;
        /// Whether the device takes only signed firmware.
        secured, set_secured, SECURED: bool, 263, 1, "secured", Decimal;
    }
}

/// A version such as 31.2014.2084. Later ones compare as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FirmwareVersion {
    /// The first part, which on a switch or adapter stands for the chip.
    pub major: u32,
    /// The second part.
    pub minor: u32,
    /// The third part.
    pub sub_minor: u32,
}

impl fmt::Display for FirmwareVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.sub_minor)
    }
}

impl FromStr for FirmwareVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut parts = text.trim().split('.').map(str::parse);
        match [parts.next(), parts.next(), parts.next(), parts.next()] {
            [Some(Ok(major)), Some(Ok(minor)), Some(Ok(sub_minor)), None] => {
                Ok(Self { major, minor, sub_minor })
            }
            _ => Err(ParseError::expected("a version such as 28.39.1002")),
        }
    }
}

layout! {
    /// Which port registers and features a device has.
    #[doc(alias = "PCAM")]
    pub struct Pcam[80] {
        /// Which 128 features the mask is about. Those of [`Feature`] are in group 0.
        feature_group, set_feature_group, FEATURE_GROUP: u8, 8, 8, "feature_group", Decimal;
        /// Which 128 registers the mask is about. Group 0 starts at 0x5000.
        access_reg_group, set_access_reg_group, ACCESS_REG_GROUP: u8, 24, 8, "access_reg_group", Decimal;
        /// A bit for each register, the most significant word first.
        port_access_reg_cap_mask, set_port_access_reg_cap_mask, PORT_ACCESS_REG_CAP_MASK: u32, 64, 32, "port_access_reg_cap_mask" * 4, Hex;
        /// A bit for each feature, the most significant word first.
        feature_cap_mask, set_feature_cap_mask, FEATURE_CAP_MASK: u32, 320, 32, "feature_cap_mask" * 4, Hex;
    }
}

impl Pcam {
    /// Whether the device has `feature`. If not, its fields are absent, whatever they read.
    pub fn has(&self, feature: Feature) -> bool {
        self.feature_group() == 0 && is_set(self.feature_cap_mask(), feature.get().into())
    }

    /// Whether the device has `R`. Only port registers are listed: not [`Mgir`] or [`Mtmp`].
    pub fn has_register<R: Register>(&self) -> bool {
        let bit = R::ID.wrapping_sub(0x5000);
        self.access_reg_group() == 0 && is_set(self.port_access_reg_cap_mask(), bit.into())
    }
}

layout! {
    /// A temperature sensor.
    #[doc(alias = "MTMP")]
    pub struct Mtmp[32] {
        /// The chip, in a system of several.
        asic_index, set_asic_index?, ASIC_INDEX: u8, 3, 4, "asic_index", Decimal;
        /// The line card, or 0 for the main board.
        slot_index, set_slot_index?, SLOT_INDEX: u8, 12, 4, "slot_index", Decimal;
        /// 0 is the chip. Modules count from 64.
        sensor_index, set_sensor_index?, SENSOR_INDEX: u16, 20, 12, "sensor_index", Decimal;
        /// In eighths of a degree Celsius.
        temperature, set_temperature, TEMPERATURE: i16, 48, 16, "temperature", Hex;
        /// The highest so far, likewise.
        max_temperature, set_max_temperature, MAX_TEMPERATURE: i16, 80, 16, "max_temperature", Hex;
        /// Above this the device warns.
        temperature_threshold_hi, set_temperature_threshold_hi, TEMPERATURE_THRESHOLD_HI: i16, 112, 16, "temperature_threshold_hi", Hex;
        /// Below this the warning ends.
        temperature_threshold_lo, set_temperature_threshold_lo, TEMPERATURE_THRESHOLD_LO: i16, 144, 16, "temperature_threshold_lo", Hex;
        /// Eight characters.
        sensor_name, set_sensor_name, SENSOR_NAME: u64, 192, 64, "sensor_name", Text;
    }
}

impl Mtmp {
    /// The temperature now.
    pub fn celsius(&self) -> f64 {
        f64::from(self.temperature()) / 8.0
    }

    /// The temperature above which the device warns, if it has one.
    pub fn limit_celsius(&self) -> Option<f64> {
        Some(f64::from(self.temperature_threshold_hi()) / 8.0).filter(|&limit| limit > 0.0)
    }

    /// The sensor's name.
    pub fn name(&self) -> Text<'_> {
        text(Self::SENSOR_NAME, self)
    }

    /// The highest temperature so far.
    pub fn max_celsius(&self) -> f64 {
        f64::from(self.max_temperature()) / 8.0
    }
}
