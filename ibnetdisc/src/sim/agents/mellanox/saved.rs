//! The registers of a subnet that was made from a survey. Each is the reverse of how `phy` reads it.

use ibmad::wire::register::*;
use ibmad::wire::{Field, Layout};

use super::model::{self, Cage};
use super::registers::{Fault, filled};
use super::{ber, sensors};
use crate::phy::{Gauge, Module, NodePhy, PortPhy};
use crate::sim::state::{NodeId, PortId, Subnet, fitting};

/// A register of a node, if the survey decides it. What that did not read, the node lacks.
pub(super) fn of_node(
    subnet: &Subnet,
    node: NodeId,
    id: u16,
    index: &[u8],
) -> Result<Option<Vec<u8>>, Fault> {
    if subnet.saved_phy.is_none() {
        return Ok(None);
    }
    let blank = NodePhy::new(subnet[node].info.node_guid());
    let saved = subnet.saved_node(node).unwrap_or(&blank);
    let is_known = match id {
        Msgi::ID => saved.part.is_some() || saved.serial.is_some(),
        Mfcr::ID | Mfsm::ID | Mfsl::ID | Fore::ID => !saved.fans.is_empty(),
        Mtcap::ID | Mtwe::ID => !saved.temperatures.is_empty(),
        Msps::ID => !saved.supplies.is_empty(),
        _ => true,
    };
    if !is_known {
        return Err(Fault::NoRegister);
    }
    let fan = |number| saved.fans.iter().find(|fan| fan.number == number);
    let sensors = || saved.temperatures.iter();
    Ok(Some(match id {
        Msgi::ID => filled(index, 0, |it| label(saved, it)),
        Mfcr::ID => {
            filled(index, 0, |it| sensors::fans(saved.fans.iter().map(|fan| fan.number), it))
        }
        Mfsm::ID => filled(index, 4, |it: &mut Mfsm| it.set_rpm(subnet.fan_rpm(node, it.tacho()))),
        Mfsl::ID => filled(index, 4, |it: &mut Mfsl| {
            it.set_tach_min(fan(it.tacho()).and_then(|fan| fan.min_rpm).unwrap_or(0));
            it.set_tach_max(fan(it.tacho()).and_then(|fan| fan.max_rpm).unwrap_or(0));
        }),
        Fore::ID => filled(index, 0, |it: &mut Fore| {
            let flagged = saved.fans.iter().filter(|fan| fan.is_flagged == Some(true));
            let (high, low) = sensors::fan_mask(flagged.map(|fan| fan.number));
            let _ = it.set_fan_under_limit_msb(high).and(it.set_fan_under_limit(low));
        }),
        Mtcap::ID => filled(index, 0, |it: &mut Mtcap| {
            let bits = sensors().filter_map(|it| 1u64.checked_shl(it.sensor.into()));
            it.set_sensor_map(bits.fold(0, |map, bit| map | bit));
            fitting(|| it.set_sensor_count(it.sensor_map().count_ones() as u8));
        }),
        Mtwe::ID => filled(index, 0, |it: &mut Mtwe| {
            let hot = sensors().filter(|it| it.is_flagged == Some(true) && it.sensor < 128);
            it.set_sensor_warning(sensors::mask_words(hot.map(|it| it.sensor.into())));
        }),
        Mtmp::ID => filled(index, 4, |it| temperature(subnet, node, saved, it)),
        Msps::ID => filled(index, 0, |it: &mut Msps| {
            let is_off = subnet.chip(node).is_supply_off;
            let [first, second] = [0, 1].map(|number| {
                let mut supplies = saved.supplies.iter();
                let supply = supplies.find(|it| it.number == number && it.has_power.is_some());
                let has_power = !is_off[usize::from(number)];
                supply.map_or([0; 80], |it| sensors::supply(has_power, it.watts.unwrap_or(0)))
            });
            it.set_psu0(first);
            it.set_psu1(second);
        }),
        _ => return Ok(None),
    }))
}

pub(super) fn firmware(subnet: &Subnet, node: NodeId, info: &mut Mgir) {
    if subnet.saved_phy.is_none() {
        return;
    }
    let blank = NodePhy::new(subnet[node].info.node_guid());
    let saved = subnet.saved_node(node).unwrap_or(&blank);
    // Version 0.0.0 is read as unknown.
    if subnet.chip(node).firmware.is_none() {
        info.set_extended_major(0);
        info.set_extended_minor(0);
        info.set_extended_sub_minor(0);
    }
    put_text(Mgir::PSID_BYTES, info, &saved.psid);
    if subnet.chip(node).started.is_none() {
        let uptime = saved.uptime_seconds.map(|then| then.saturating_add(subnet.now.as_secs()));
        info.set_uptime(uptime.unwrap_or(0).try_into().unwrap_or(u32::MAX));
    }
}

/// A file may hold a longer text than any register does.
fn put_text<R: Layout>(field: Field<R>, register: &mut R, text: &Option<String>) {
    let mut bytes = text.clone().unwrap_or_default().into_bytes();
    bytes.resize(field.width() / 8, 0);
    fitting(|| field.set_bytes(register, &bytes));
}

fn label(saved: &NodePhy, label: &mut Msgi) {
    put_text(Msgi::PART_NUMBER, label, &saved.part);
    put_text(Msgi::SERIAL_NUMBER, label, &saved.serial);
    put_text(Msgi::PRODUCT_NAME, label, &saved.product);
    label.set_revision_bytes(u32::from_be_bytes(short_text(&saved.revision)));
}

fn short_text<const N: usize>(text: &Option<String>) -> [u8; N] {
    let bytes = text.as_deref().unwrap_or_default().as_bytes();
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// A sensor that was not read says 0, as one does that is not there.
fn temperature(subnet: &Subnet, node: NodeId, saved: &NodePhy, register: &mut Mtmp) {
    let index = register.sensor_index();
    let sensor = saved.temperatures.iter().find(|it| u16::from(it.sensor) == index);
    let mut celsius = sensor.map(|it| it.celsius);
    if index == 0 {
        celsius = subnet.chip(node).celsius.map(f64::from).or(celsius).or(saved.celsius);
    }
    let eighths = |celsius: Option<f64>| (celsius.unwrap_or(0.0) * 8.0).round() as i16;
    register.set_temperature(eighths(celsius));
    register.set_max_temperature(eighths(celsius));
    if let Some(sensor) = sensor {
        register.set_sensor_name(u64::from_be_bytes(short_text(&sensor.name)));
        register.set_temperature_threshold_hi(eighths(sensor.max_celsius));
    }
}

/// What a survey read of a port whose cable has not been mended since. `None` leaves the answer to the
/// model, and a port that the survey passed over is refused.
pub(super) fn of_port(subnet: &Subnet, port: PortId) -> Result<Option<&PortPhy>, Fault> {
    if subnet.saved_phy.is_none() || subnet.receiver(port).is_mended {
        return Ok(None);
    }
    // Some registers are asked of an adapter's first plane for all of them, even if that is down.
    let planes = subnet.planes(port).filter(|_| !subnet.is_switch(subnet[port].node));
    let saved = [port].into_iter().chain(planes).find_map(|plane| subnet.saved_port(plane));
    saved.map(Some).ok_or(Fault::BadParameter)
}

/// A monitor without a window is off.
pub(super) fn limits(saved: &PortPhy, monitor: &mut Ppbmp) {
    let limit = match monitor.monitor_group() {
        BerMonitor::RAW => saved.limits.raw,
        BerMonitor::EFFECTIVE => saved.limits.effective,
        BerMonitor::SYMBOL => saved.limits.symbol,
        _ => None,
    };
    let Some(limit) = limit else { return };
    let [warning, alarm] = [limit.warning, limit.alarm]
        .map(|rate| rate.map_or(Ber::new(0, 0), |rate| ber(rate.get())));
    monitor.set_warning_th_exp(warning.magnitude);
    monitor.set_alarm_th_exp(alarm.magnitude);
    fitting(|| {
        monitor.set_time_window(1000)?;
        monitor.set_warning_th_mantissa(warning.coefficient)?;
        monitor.set_alarm_th_mantissa(alarm.coefficient)
    });
}

pub(super) fn advice(saved: &PortPhy, page: &mut PddrTroubleshooting) {
    if let Some(advice) = &saved.advice {
        page.set_monitor_opcode(advice.code);
        put_text(PddrTroubleshooting::STATUS_MESSAGE, page, &advice.text);
    }
}

pub(super) fn last_down(saved: &PortPhy, page: &mut PddrLinkDown) {
    let Some(down) = &saved.last_down else { return };
    page.set_local_reason_opcode(down.reason);
    page.set_remote_reason_opcode(down.peer_reason);
    let intent = down.is_deliberate.map_or(0, |is_deliberate| if is_deliberate { 1 } else { 2 });
    let _ = page.set_down_intent(intent).and(page.set_down_blame(down.blame));
}

pub(super) fn module(subnet: &Subnet, port: PortId, saved: &PortPhy, page: &mut PddrModule) {
    match saved.module.as_deref().filter(|_| !subnet.was_unplugged(port)) {
        Some(module) => {
            identify(module, page);
            measure(subnet, port, module, page);
        }
        None => fitting(|| page.set_cable_type(CableType::UNPLUGGED)),
    }
}

fn identify(module: &Module, page: &mut PddrModule) {
    put_text(PddrModule::VENDOR_NAME, page, &module.vendor);
    put_text(PddrModule::VENDOR_PN, page, &module.part);
    put_text(PddrModule::VENDOR_SN, page, &module.serial);
    page.set_vendor_rev(u32::from_be_bytes(short_text(&module.revision)));
    page.set_cable_identifier(module.form);
    page.set_wavelength(module.wavelength_nm.unwrap_or(0));
    let _ = page.set_cable_type(module.kind);
    if let Some(Ok(FirmwareVersion { major, minor, sub_minor })) =
        module.firmware.as_deref().map(str::parse)
    {
        page.set_fw_version(major << 24 | (minor & 0xff) << 16 | sub_minor & 0xffff);
    }
    // These codes depend on the form factor. The first that reads as it should will do.
    for code in 0..=u8::MAX {
        page.set_cable_technology(code);
        if page.technology() == module.technology.as_deref() {
            break;
        }
    }
    for code in (1..=u8::MAX).chain([0]) {
        page.set_cable_length(code);
        if page.length_metres() == module.length_metres {
            break;
        }
    }
}

fn measure(subnet: &Subnet, port: PortId, module: &Module, page: &mut PddrModule) {
    // The value and the two limits. A module without limits leaves both at 0.
    let figures = |gauge: Option<Gauge>, code: &dyn Fn(f64) -> f64| {
        let all = gauge.map_or([None; 3], |it| [Some(it.value), it.low, it.high]);
        all.map(|figure| figure.map_or(0.0, code).round())
    };
    let receiver = subnet.receiver(port);
    let [value, low, high] =
        figures(module.celsius(), &|celsius| celsius * 256.0).map(|it| it as i16);
    page.set_temperature(receiver.celsius.map_or(value, |celsius| i16::from(celsius) * 256));
    page.set_temperature_low_th(low);
    page.set_temperature_high_th(high);
    let [value, low, high] = figures(module.volts(), &|volts| volts * 1e4).map(|it| it as u16);
    page.set_voltage(value);
    page.set_voltage_low_th(low);
    page.set_voltage_high_th(high);

    let in_microwatts = page.module_info_ext() == 1;
    let power = |milliwatts: f64| super::module::power(milliwatts * 1e3, in_microwatts).into();
    // The unit of the current is doubled until the greatest figure fits.
    let currents = module.lanes().flat_map(|lane| figures(lane.bias_milliamps, &|it| it * 500.0));
    let greatest = currents.fold(0.0, f64::max);
    let scale = (0..3u8).find(|&scale| greatest / f64::from(1u8 << scale) < 65_536.0).unwrap_or(3);
    let current = |milliamps: f64| milliamps * 500.0 / f64::from(1u8 << scale);

    let first = usize::from(Cage::of(subnet, port).half.unwrap_or(0)) * 4;
    // For the light received, the light sent and the current.
    let (mut values, mut limits) = ([[0; 8]; 3], [[0; 2]; 3]);
    let mut measured = [module.celsius().is_some(), module.volts().is_some(), false, false, false];
    for (number, lane) in (first..).zip(module.lanes().take(4)) {
        let gauges: [(_, &dyn Fn(f64) -> f64, _); 3] = [
            (lane.rx_milliwatts, &power, 3),
            (lane.tx_milliwatts, &power, 2),
            (lane.bias_milliamps, &current, 4),
        ];
        for (kind, (gauge, code, bit)) in gauges.into_iter().enumerate() {
            let [value, low, high] = figures(gauge, code).map(|it| it as u16);
            (values[kind][number], limits[kind]) = (value, [low, high]);
            measured[bit] |= gauge.is_some();
        }
    }
    if let Some(microwatts) = receiver.microwatts {
        let weak = first + model::lanes(subnet, port).1;
        values[0][weak] = super::module::power(microwatts.into(), in_microwatts);
    }
    page.set_monitor_cap_mask(
        measured.iter().rev().fold(0, |mask, &bit| mask << 1 | u8::from(bit)),
    );
    page.set_rx_power_lane(values[0]);
    page.set_tx_power_lane(values[1]);
    page.set_tx_bias_lane(values[2]);
    page.set_rx_power_low_th(limits[0][0]);
    page.set_rx_power_high_th(limits[0][1]);
    page.set_tx_power_low_th(limits[1][0]);
    page.set_tx_power_high_th(limits[1][1]);
    page.set_tx_bias_low_th(limits[2][0]);
    page.set_tx_bias_high_th(limits[2][1]);
    fitting(|| page.set_tx_bias_scaling_factor(scale));
}
