//! A switch's box: its label, fans, power supplies and temperature sensors.

use super::{Register, is_set, text};
use crate::types::Text;

layout! {
    /// Which management registers a device has.
    #[doc(alias = "MCAM")]
    pub struct Mcam[72] {
        /// Which 128 features the mask is about.
        feature_group, set_feature_group, FEATURE_GROUP: u8, 8, 8, "feature_group", Decimal;
        /// Which 128 registers the mask is about. Group 0 starts at 0x9000.
        access_reg_group, set_access_reg_group, ACCESS_REG_GROUP: u8, 24, 8, "access_reg_group", Decimal;
        /// A bit for each register, the most significant word first.
        mng_access_reg_cap_mask, set_mng_access_reg_cap_mask, MNG_ACCESS_REG_CAP_MASK: u32, 64, 32, "mng_access_reg_cap_mask" * 4, Hex;
    }
}

impl Mcam {
    /// Whether the device has `R`. Only management registers are listed, such as [`Mfcr`].
    pub fn has_register<R: Register>(&self) -> bool {
        let bit = R::ID.wrapping_sub(0x9000);
        self.access_reg_group() == 0 && is_set(self.mng_access_reg_cap_mask(), bit.into())
    }
}

layout! {
    /// The label of a switch.
    #[doc(alias = "MSGI")]
    pub struct Msgi[128] {
        /// See [`Self::serial`].
        serial_bytes, set_serial_bytes, SERIAL_NUMBER: [u8; 24], 0, 192, "serial_number", Text;
        /// See [`Self::part`].
        part_bytes, set_part_bytes, PART_NUMBER: [u8; 20], 256, 160, "part_number", Text;
        /// See [`Self::revision`].
        revision_bytes, set_revision_bytes, REVISION: u32, 448, 32, "revision", Text;
        /// See [`Self::product`].
        product_bytes, set_product_bytes, PRODUCT_NAME: [u8; 64], 512, 512, "product_name", Text;
    }
}

impl Msgi {
    /// The serial number.
    pub fn serial(&self) -> Text<'_> {
        text(Self::SERIAL_NUMBER, self)
    }

    /// The part number, such as `MQM9790-NS2F`.
    pub fn part(&self) -> Text<'_> {
        text(Self::PART_NUMBER, self)
    }

    /// The part's revision.
    pub fn revision(&self) -> Text<'_> {
        text(Self::REVISION, self)
    }

    /// The product's name.
    pub fn product(&self) -> Text<'_> {
        text(Self::PRODUCT_NAME, self)
    }
}

layout! {
    /// Which fans a switch can measure.
    #[doc(alias = "MFCR")]
    pub struct Mfcr[8] {
        /// A bit for each of the tachometers 10 to 15.
        tacho_active_msb, set_tacho_active_msb?, TACHO_ACTIVE_MSB: u8, 32, 6, "tacho_active_msb", Hex;
        /// A bit for each of the tachometers 0 to 9.
        tacho_active, set_tacho_active?, TACHO_ACTIVE: u16, 38, 10, "tacho_active", Hex;
    }
}

impl Mfcr {
    /// The numbers of the tachometers that are active. They may have gaps, or there may be none.
    pub fn tachometers(&self) -> impl Iterator<Item = u8> + use<> {
        let mask = joined(self.tacho_active_msb(), self.tacho_active());
        // MFSM's index starts at 1.
        (1..16).filter(move |number| mask >> number & 1 != 0)
    }
}

fn joined(high: u8, low: u16) -> u16 {
    u16::from(high) << 10 | low
}

layout! {
    /// The speed of one fan.
    #[doc(alias = "MFSM")]
    pub struct Mfsm[8] {
        /// The tachometer. Tachometers end at 15, so the high half of the index has no row.
        tacho, set_tacho?, TACHO: u8, 4, 4, "tacho", Decimal;
        /// Revolutions per minute.
        rpm, set_rpm, RPM: u16, 48, 16, "rpm", Decimal;
    }
}

layout! {
    /// The limits of one fan's speed.
    #[doc(alias = "MFSL")]
    pub struct Mfsl[12] {
        /// The tachometer, as in [`Mfsm`].
        tacho, set_tacho?, TACHO: u8, 4, 4, "tacho", Decimal;
        /// The fewest revolutions per minute.
        tach_min, set_tach_min, TACH_MIN: u16, 48, 16, "tach_min", Decimal;
        /// The most.
        tach_max, set_tach_max, TACH_MAX: u16, 80, 16, "tach_max", Decimal;
    }
}

layout! {
    /// The fans that the firmware finds outside their limits.
    #[doc(alias = "FORE")]
    pub struct Fore[12] {
        /// Those of the tachometers 10 to 15 that are too slow.
        fan_under_limit_msb, set_fan_under_limit_msb?, FAN_UNDER_LIMIT_MSB: u8, 0, 6, "fan_under_limit_msb", Hex;
        /// Those of the tachometers 0 to 9.
        fan_under_limit, set_fan_under_limit?, FAN_UNDER_LIMIT: u16, 6, 10, "fan_under_limit", Hex;
        /// Those of the tachometers 10 to 15 that are too fast.
        fan_over_limit_msb, set_fan_over_limit_msb?, FAN_OVER_LIMIT_MSB: u8, 32, 6, "fan_over_limit_msb", Hex;
        /// Those of the tachometers 0 to 9.
        fan_over_limit, set_fan_over_limit?, FAN_OVER_LIMIT: u16, 38, 10, "fan_over_limit", Hex;
    }
}

impl Fore {
    /// A bit for each tachometer that reads too slow.
    pub fn too_slow(&self) -> u16 {
        joined(self.fan_under_limit_msb(), self.fan_under_limit())
    }

    /// A bit for each tachometer that reads too fast.
    pub fn too_fast(&self) -> u16 {
        joined(self.fan_over_limit_msb(), self.fan_over_limit())
    }
}

layout! {
    /// Which temperature sensors a switch has, besides those of its modules.
    #[doc(alias = "MTCAP")]
    pub struct Mtcap[16] {
        /// How many there are.
        sensor_count, set_sensor_count?, SENSOR_COUNT: u8, 25, 7, "sensor_count", Decimal;
        /// A bit for each.
        sensor_map, set_sensor_map, SENSOR_MAP: u64, 64, 64, "sensor_map", Hex;
    }
}

impl Mtcap {
    /// Their indexes for [`Mtmp`](super::Mtmp). 0 is the chip, and the others measure the air.
    pub fn sensors(&self) -> impl Iterator<Item = u8> + use<> {
        let map = self.sensor_map();
        (0..64).filter(move |index| map >> index & 1 != 0)
    }
}

layout! {
    /// The temperature sensors that the firmware finds over their limits.
    #[doc(alias = "MTWE")]
    pub struct Mtwe[16] {
        /// A bit for each sensor, the most significant word first.
        sensor_warning, set_sensor_warning, SENSOR_WARNING: u32, 0, 32, "sensor_warning" * 4, Hex;
    }
}

impl Mtwe {
    /// Whether the sensor with this index is too hot.
    pub fn warns_of(&self, sensor: u8) -> bool {
        is_set(self.sensor_warning(), sensor.into())
    }
}

layout! {
    /// The two power supplies of a switch.
    #[doc(alias = "MSPS")]
    pub struct Msps[160] {
        /// The first supply. See [`Self::supplies`].
        psu0, set_psu0, PSU0: [u8; 80], 0, 640, "psu0", Hex;
        /// The second.
        psu1, set_psu1, PSU1: [u8; 80], 640, 640, "psu1", Hex;
    }
}

impl Msps {
    /// What is known of each supply.
    pub fn supplies(&self) -> [SupplyStatus; 2] {
        [self.psu0(), self.psu1()].map(|bytes| {
            let word = |at: usize| u32::from_be_bytes([0, 1, 2, 3].map(|n| bytes[4 * at + n]));
            SupplyStatus([word(0), word(1), word(2)])
        })
    }
}

/// The first three words of a power supply in [`Msps`].
///
/// NVIDIA does not describe them. Stanford's ibswinfo found these codes by experiment, and they do
/// not hold on directors. Every other code is unknown, and so gives `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SupplyStatus([u32; 3]);

impl SupplyStatus {
    /// Whether all three words are 0, as on a switch that does not manage its supplies.
    pub fn is_blank(self) -> bool {
        self.0 == [0; 3]
    }

    /// Whether the supply is known to be in its bay.
    pub fn is_present(self) -> bool {
        self.0[0] >> 28 == 5
    }

    /// Whether a supply that is present gives power. 1 is known to be good, and we take 0, the
    /// same flag cleared, for its opposite.
    pub fn has_power(self) -> Option<bool> {
        match self.0[0] >> 4 & 0xf {
            _ if !self.is_present() => None,
            1 => Some(true),
            // Watts that flow would show that guess to be wrong.
            0 if self.watts().unwrap_or(0) == 0 => Some(false),
            _ => None,
        }
    }

    /// Whether its own fan is known to run.
    pub fn is_fan_good(self) -> bool {
        self.is_present() && self.0[1] & 0xf == 2
    }

    /// What it delivers.
    pub fn watts(self) -> Option<u32> {
        (self.is_present() && self.0[2] >> 31 == 1).then_some(self.0[2] & 0x7fff_ffff)
    }
}
