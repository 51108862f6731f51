//! Bit error rates, modules, firmware and the sensors of switches.

use std::collections::HashMap;
use std::fmt;

use ibnetdisc::Port;
use ibnetdisc::names::NameMap;
use ibnetdisc::phy::{Fan, Gauge, Lane, PhyReadings, Supply};

use super::Writer;
use super::ports::Group;
use super::writer::Label;

pub(super) fn write(
    out: &mut Writer<'_>,
    groups: &[Group<'_>],
    names: &NameMap,
    now: &PhyReadings,
    earlier: Option<&PhyReadings>,
) -> fmt::Result {
    let recent: HashMap<_, _> = earlier.iter().flat_map(|earlier| now.since(earlier)).collect();
    for group in groups {
        let errors = |port: Port<'_>| {
            let read = now.of_port(port)?;
            recent.get(&read.key()).or(read.errors.as_ref())
        };
        let ratios = group.each(errors).flat_map(|([guid, port], it)| {
            [("raw", it.raw_ber), ("effective", it.effective_ber), ("symbol", it.symbol_ber)]
                .into_iter()
                .filter_map(|(stage, ber)| Some((stage, ber?.get())))
                .filter(|&(_, ratio)| !group.lean || ratio > 0.0)
                .map(move |(stage, ratio)| ([guid, port, ("stage", stage.into())], ratio))
        });
        let help = "Errors for each bit received, between the last two readings or else in all.";
        out.gauges(&group.name("port_bit_error_ratio"), help, ratios)?;
        write_nodes(out, group, now)?;
        write_sensors(out, group, names, now)?;
        write_modules(out, group, now)?;
    }
    Ok(())
}

fn write_nodes(out: &mut Writer<'_>, group: &Group<'_>, phy: &PhyReadings) -> fmt::Result {
    let nodes = || group.nodes().filter_map(|(guid, node)| Some((guid, phy.of_node(node)?)));
    out.facts(
        &group.name("firmware_info"),
        "The firmware that a device runs.",
        nodes().filter_map(|(guid, node)| {
            let firmware = node.firmware.as_deref()?;
            Some([guid, ("firmware", firmware.into()), ("psid", node.psid.as_deref().into())])
        }),
    )?;
    out.gauges(
        &group.name("temperature_celsius"),
        "The temperature of the chip.",
        nodes().filter_map(|(guid, node)| Some(([guid], node.celsius?))),
    )
}

/// Those that treydock/infiniband_exporter takes from ibswinfo, under its names. Only switches have
/// them.
fn write_sensors(
    out: &mut Writer<'_>,
    group: &Group<'_>,
    names: &NameMap,
    phy: &PhyReadings,
) -> fmt::Result {
    let switches = || {
        let switches = group.nodes().filter(|(_, node)| node.is_switch());
        switches.filter_map(|(guid, node)| Some((guid, node, phy.of_node(node)?)))
    };
    out.facts(
        &group.name("hardware_info"),
        "What a switch is.",
        switches().map(|(guid, node, read)| {
            let [firmware, psid, part, serial] =
                [&read.firmware, &read.psid, &read.part, &read.serial]
                    .map(|it| Label::from(it.as_deref()));
            [
                guid,
                ("switch", Label::Text(names.name(node))),
                ("firmware_version", firmware),
                ("psid", psid),
                ("part_number", part),
                ("serial_number", serial),
            ]
        }),
    )?;
    let uptimes =
        switches().filter_map(|(guid, _, read)| Some(([guid], read.uptime_seconds? as f64)));
    out.gauges(&group.name("uptime_seconds"), "The time since the firmware started.", uptimes)?;

    let fans = switches().flat_map(|(guid, _, read)| read.fans.iter().map(move |fan| (guid, fan)));
    let speeds = fans
        .filter_map(|(guid, fan)| Some(([guid, ("fan", fan.number.into())], u32::from(fan.rpm?))));
    out.gauges(&group.name("fan_rpm"), "The speed of a fan.", speeds)?;
    let states = switches().filter_map(|(guid, _, read)| {
        let are_sound = read.fans.iter().filter_map(Fan::is_sound).min()?;
        Some([guid, status(are_sound)])
    });
    out.facts(&group.name("fan_status_info"), "Whether all fans are within their limits.", states)?;

    let supplies = || {
        switches().flat_map(|(guid, _, read)| {
            read.supplies.iter().map(move |supply| (guid, ("psu", supply.number.into()), supply))
        })
    };
    type Fact = fn(&Supply) -> Option<bool>;
    let facts: [(_, _, Fact); 3] = [
        ("status", "Whether a power supply is present.", |it| it.is_present),
        ("dc_power_status", "Whether a power supply gives power.", |it| it.has_power),
        ("fan_status", "Whether the fan of a power supply runs.", |it| it.is_fan_good),
    ];
    for (name, help, fact) in facts {
        let states = supplies().filter_map(|(guid, psu, it)| Some([guid, psu, status(fact(it)?)]));
        out.facts(&group.name(&format!("power_supply_{name}_info")), help, states)?;
    }
    let watts = supplies().filter_map(|(guid, psu, supply)| Some(([guid, psu], supply.watts?)));
    out.gauges(&group.name("power_supply_watts"), "What a power supply delivers.", watts)
}

fn status(is_good: bool) -> (&'static str, Label<'static>) {
    ("status", Label::Plain(if is_good { "OK" } else { "ERROR" }))
}

fn write_modules(out: &mut Writer<'_>, group: &Group<'_>, phy: &PhyReadings) -> fmt::Result {
    let modules = || group.each(|port| phy.of_port(port)?.module.as_deref());
    out.gauges(
        &group.name("port_module_temperature_celsius"),
        "The temperature of the module in a port.",
        modules().filter_map(|(labels, module)| Some((labels, module.celsius()?.value))),
    )?;
    out.facts(
        &group.name("port_module_info"),
        "The cable or transceiver in a port.",
        modules().filter(|_| !group.lean).map(|([guid, port], module)| {
            let [vendor, part, serial] =
                [&module.vendor, &module.part, &module.serial].map(|it| Label::from(it.as_deref()));
            [guid, port, ("vendor", vendor), ("part", part), ("serial", serial)]
        }),
    )?;
    let received: fn(&Lane) -> Option<Gauge> = |lane| lane.rx_milliwatts;
    let transmitted: fn(&Lane) -> Option<Gauge> = |lane| lane.tx_milliwatts;
    let ways = [("receive", received), ("transmit", transmitted)];
    for (way, milliwatts) in ways.into_iter().take(if group.lean { 1 } else { 2 }) {
        let powers = modules().flat_map(|([guid, port], module)| {
            let lanes = module.lanes().zip(0..=u8::MAX);
            let lanes =
                lanes.filter_map(move |(lane, number)| Some((number, milliwatts(&lane)?.value)));
            let weakest = lanes.clone().min_by(|a, b| a.1.total_cmp(&b.1));
            let kept = lanes.filter(move |&lane| !group.lean || Some(lane) == weakest);
            kept.map(move |(number, power)| ([guid, port, ("lane", number.into())], power / 1e3))
        });
        let name = group.name(&format!("port_module_{way}_power_watts"));
        out.gauges(&name, &format!("The optical {way} power of a lane."), powers)?;
    }
    Ok(())
}
