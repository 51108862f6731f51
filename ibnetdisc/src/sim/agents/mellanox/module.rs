//! The optical module in a port.

use ibmad::wire::register::{CableType, FormFactor, PddrModule};

use super::model::{self, Cage, Model};
use crate::sim::state::{PortId, Subnet, fitting};

/// The two ports of a cage share a module, which is as hot as either makes it.
pub(super) fn celsius(subnet: &Subnet, port: PortId) -> i8 {
    let (node, cage) = (subnet[port].node, Cage::of(subnet, port));
    let ports = cage.ports(subnet, node).into_iter();
    let set = ports.filter_map(|(port, _)| subnet.receiver(port).celsius).max();
    set.unwrap_or(41 + (node.0.wrapping_add(cage.number.into()) % 12) as i8)
}

pub(super) fn describe(subnet: &Subnet, port: PortId, page: &mut PddrModule) {
    if subnet[port].cable.is_none() {
        return fitting(|| page.set_cable_type(CableType::UNPLUGGED));
    }
    identify(subnet, port, page);
    page.set_monitor_cap_mask(0x1f);
    page.set_temperature(i16::from(celsius(subnet, port)) * 256);
    page.set_temperature_low_th(-10 * 256);
    page.set_temperature_high_th(80 * 256);
    page.set_voltage(32_900);
    page.set_voltage_low_th(31_000);
    page.set_voltage_high_th(35_000);
    page.set_tx_bias_low_th(2_000);
    page.set_tx_bias_high_th(5_500);
    measure_light(subnet, port, page);
}

fn identify(subnet: &Subnet, port: PortId, page: &mut PddrModule) {
    let (node, cage) = (subnet[port].node, Cage::of(subnet, port));
    // Both lengths are 30 m, in the code of that form factor.
    let (form, length, part) = match (Model::of(subnet, node).has_osfp, cage.half) {
        (true, Some(_)) => (FormFactor::OSFP, 0x40 | 30, "SIM-OSFP-2SR4"),
        (true, None) => (FormFactor::OSFP, 0x40 | 30, "SIM-OSFP-SR4"),
        (false, _) => (FormFactor::QSFP28, 30, "SIM-QSFP-SR4"),
    };
    let serial =
        format!("S{:010X}{:03}", subnet[node].info.node_guid().get() & 0xff_ffff_ffff, cage.number);
    page.set_cable_identifier(form);
    page.set_cable_length(length);
    page.set_wavelength(850);
    page.set_fw_version(46 << 24 | 140 << 16 | 17);
    page.set_vendor_rev(u32::from_be_bytes(*b"\0\0A1"));
    fitting(|| {
        let texts = [
            (PddrModule::VENDOR_NAME, "Simulated"),
            (PddrModule::VENDOR_PN, part),
            (PddrModule::VENDOR_SN, &serial),
        ];
        for (field, text) in texts {
            field.set_bytes(page, format!("{text:16}").as_bytes())?;
        }
        PddrModule::DATE_CODE.set_bytes(page, b"24031801")?;
        page.set_module_st(3)?;
        page.set_cable_type(CableType::OPTICAL_MODULE)
    });
}

/// The page has the lanes of both ports of a cage. Those of a port without a link are dark.
fn measure_light(subnet: &Subnet, port: PortId, page: &mut PddrModule) {
    let (mut received, mut sent, mut bias) = ([0; 8], [0; 8], [0; 8]);
    for (port, first) in Cage::of(subnet, port).ports(subnet, subnet[port].node) {
        for lane in 0..4 {
            let spread = (port.0.wrapping_mul(37).wrapping_add(lane as u32 * 53) % 200) as u16;
            sent[first + lane] = 1_400 + spread;
            bias[first + lane] = 3_700 + spread;
            received[first + lane] = if subnet.peer(port).is_some() { 1_100 + spread } else { 0 };
        }
        if let Some(microwatts) = subnet.peer(port).and(subnet.receiver(port).microwatts) {
            received[first + model::lanes(subnet, port).1] = microwatts;
        }
    }
    let in_microwatts = page.module_info_ext() == 1;
    let power = |microwatts: u16| power(microwatts.into(), in_microwatts);
    page.set_rx_power_lane(received.map(power));
    page.set_tx_power_lane(sent.map(power));
    page.set_tx_bias_lane(bias);
    page.set_rx_power_low_th(power(126));
    page.set_rx_power_high_th(power(3_981));
    page.set_tx_power_low_th(power(251));
    page.set_tx_power_high_th(power(3_981));
}

/// Optical power in the unit that was asked for: microwatts, or else whole dBm.
pub(super) fn power(microwatts: f64, in_microwatts: bool) -> u16 {
    let dbm = crate::phy::dbm(microwatts / 1000.0).round();
    if in_microwatts { microwatts.round() as u16 } else { (dbm as i16).cast_unsigned() }
}
