//! A switch's label, fans and supplies, and the temperatures of any device.

use ibmad::wire::register::*;

use super::model::Cage;
use super::module;
use crate::sim::state::{FANS, NodeId, PortId, Subnet, fitting};

const FAN_LIMITS: [u16; 2] = [3_000, 25_000];
/// The chip, and the air on either side of the box, each with its limit.
const SENSORS: [(&[u8; 8], i16); 3] =
    [(b"asic\0\0\0\0", 105), (b"port_amb", 60), (b"fan_amb\0", 60)];

pub(super) fn offers(is_switch: bool, masks: &mut Mcam) {
    let of_all = [Mtmp::ID, Mgir::ID, Mcam::ID];
    let of_switches =
        [Msgi::ID, Mfcr::ID, Mfsm::ID, Mfsl::ID, Fore::ID, Mtcap::ID, Mtwe::ID, Msps::ID];
    if masks.access_reg_group() == 0 {
        let offered = of_all.into_iter().chain(of_switches.into_iter().filter(|_| is_switch));
        masks.set_mng_access_reg_cap_mask(mask_words(offered.map(|id| id - 0x9000)));
    }
}

/// A mask of 128 bits, with its most significant word first.
pub(super) fn mask_words(bits: impl IntoIterator<Item = u16>) -> [u32; 4] {
    let mask = bits.into_iter().fold(0u128, |mask, bit| mask | 1 << bit);
    [96, 64, 32, 0].map(|shift| (mask >> shift) as u32)
}

pub(super) fn label(subnet: &Subnet, node: NodeId, label: &mut Msgi) {
    let info = &subnet[node].info;
    let serial = format!("B{:010X}", info.system_image_guid().get() & 0xff_ffff_ffff);
    let part = format!("SIM-{:04X}-{}", info.device_id(), info.num_ports());
    label.set_revision_bytes(u32::from_be_bytes(*b"A1\0\0"));
    fitting(|| {
        Msgi::SERIAL_NUMBER.set_bytes(label, serial.as_bytes())?;
        Msgi::PART_NUMBER.set_bytes(label, part.as_bytes())?;
        Msgi::PRODUCT_NAME.set_bytes(label, b"Simulated switch")
    });
}

/// The high and the low part of a mask of fans.
pub(super) fn fan_mask(fans: impl Iterator<Item = u8>) -> (u8, u16) {
    let mask = fans.filter_map(|fan| 1u16.checked_shl(fan.into())).fold(0, |mask, bit| mask | bit);
    ((mask >> 10) as u8, mask & 0x3ff)
}

pub(super) fn fans(numbers: impl Iterator<Item = u8>, active: &mut Mfcr) {
    let (high, low) = fan_mask(numbers);
    fitting(|| active.set_tacho_active_msb(high).and(active.set_tacho_active(low)));
}

pub(super) fn fan_speed(subnet: &Subnet, node: NodeId, speed: &mut Mfsm) -> Option<()> {
    FANS.contains(&speed.tacho()).then(|| speed.set_rpm(subnet.fan_rpm(node, speed.tacho())))
}

pub(super) fn fan_limits(limits: &mut Mfsl) -> Option<()> {
    limits.set_tach_min(FAN_LIMITS[0]);
    limits.set_tach_max(FAN_LIMITS[1]);
    FANS.contains(&limits.tacho()).then_some(())
}

pub(super) fn fan_flags(subnet: &Subnet, node: NodeId, flags: &mut Fore) {
    let slow = fan_mask(FANS.filter(|&fan| subnet.fan_rpm(node, fan) < FAN_LIMITS[0]));
    let fast = fan_mask(FANS.filter(|&fan| subnet.fan_rpm(node, fan) > FAN_LIMITS[1]));
    fitting(|| {
        flags.set_fan_under_limit_msb(slow.0)?;
        flags.set_fan_under_limit(slow.1)?;
        flags.set_fan_over_limit_msb(fast.0)?;
        flags.set_fan_over_limit(fast.1)
    });
}

pub(super) fn supplies(subnet: &Subnet, node: NodeId, register: &mut Msps) {
    let is_off = subnet.chip(node).is_supply_off;
    let working = is_off.iter().filter(|&&is_off| !is_off).count().max(1) as u32;
    let [first, second] = is_off.map(|is_off| supply(!is_off, 600 / working));
    register.set_psu0(first);
    register.set_psu1(second);
}

pub(super) fn supply(has_power: bool, watts: u32) -> [u8; 80] {
    let (state, watts) = if has_power { (0x5000_0011, watts) } else { (0x5000_0001, 0) };
    let mut bytes = [0; 80];
    bytes[..12].copy_from_slice([state, 2, 1 << 31 | watts].map(u32::to_be_bytes).as_flattened());
    bytes
}

pub(super) fn thermometers(map: &mut Mtcap) {
    map.set_sensor_map((1 << SENSORS.len()) - 1);
    fitting(|| map.set_sensor_count(SENSORS.len() as u8));
}

fn celsius(subnet: &Subnet, node: NodeId, sensor: u16) -> i16 {
    match sensor {
        0 => subnet.chip(node).celsius.map_or(52 + (node.0 % 9) as i16, i16::from),
        _ => 22 + 8 * sensor as i16,
    }
}

pub(super) fn heat_flags(subnet: &Subnet, node: NodeId, flags: &mut Mtwe) {
    let hot =
        (0..).zip(SENSORS).filter(|&(sensor, (_, limit))| celsius(subnet, node, sensor) > limit);
    flags.set_sensor_warning(mask_words(hot.map(|(sensor, _)| sensor)));
}

pub(super) fn temperature(subnet: &Subnet, node: NodeId, sensor: &mut Mtmp) -> Option<()> {
    let index = sensor.sensor_index();
    let own = SENSORS.get(usize::from(index)).filter(|_| index == 0 || subnet.is_switch(node));
    let celsius = match own {
        Some(&(name, limit)) => {
            sensor.set_sensor_name(u64::from_be_bytes(*name));
            sensor.set_temperature_threshold_hi(limit * 8);
            celsius(subnet, node, index)
        }
        None => {
            let is_in_cage =
                |&port: &PortId| u16::from(Cage::of(subnet, port).number) + 63 == index;
            module::celsius(subnet, subnet.physical_ports(node).find(is_in_cage)?).into()
        }
    };
    sensor.set_temperature(celsius * 8);
    sensor.set_max_temperature(celsius * 8);
    Some(())
}
