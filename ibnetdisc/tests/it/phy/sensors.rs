//! Fans, supplies and temperatures: how they are read, and how they are judged.

use ibnetdisc::health::{Check, Checkup, Severity, Verdict};

use super::checks::found;
use super::*;

const MFCR: u16 = 0x9001;
const MFSM: u16 = 0x9003;
const MFSL: u16 = 0x9004;
const MSPS: u16 = 0x900d;
const MCAM: u16 = 0x907f;

impl Site {
    fn sensors(&self, name: &str) -> PhySweep {
        PhySweep::of_nodes([self.node(name)]).topics([Topic::Sensors])
    }
}

#[test]
fn a_switch_tells_its_label_fans_supplies_and_temperatures() {
    let site = Site::new().after(&["fan leaf-1-2 11 4321", "supply leaf-1-2 1 off"]);
    let (phy, asked) = site.watch(site.sensors("leaf-1-2"));
    let switch = phy.nodes().next().unwrap();
    assert!(switch.part.is_some() && switch.serial.is_some() && switch.firmware.is_some());
    let fan = switch.fans[10];
    assert_eq!((switch.fans.len(), fan.number, fan.rpm), (12, 11, Some(4321)));
    assert_eq!((fan.min_rpm, fan.max_rpm, fan.is_flagged), (Some(3000), Some(25_000), Some(false)));
    let supplies = Vec::from_iter(switch.supplies.iter().map(|it| (it.has_power, it.watts)));
    assert_eq!(supplies, [(Some(true), Some(600)), (Some(false), Some(0))]);
    let limits = Vec::from_iter(switch.temperatures.iter().map(|it| (it.sensor, it.max_celsius)));
    assert_eq!(limits, [(0, Some(105.0)), (1, Some(60.0)), (2, Some(60.0))]);
    assert_eq!((asked.len(), phy.ports().len()), (9 + 2 * 12 + 2, 0));
    assert_eq!(count(&site.watch(site.sensors("node-2")).1, |it| it.register != GENERAL_INFO), 0);
}

#[test]
fn only_what_a_switch_offers_is_asked_and_what_it_lacks_is_absent() {
    let site = Site::new();
    let (phy, asked) = site.spy(site.sensors("leaf-1-2"), |it, mad| {
        match it.register {
            // MFCR, MFSM and MTMP alone.
            MCAM => put(mad, 8, &(1u128 << 1 | 1 << 3 | 1 << 10).to_be_bytes()),
            // Fans 2 and 12.
            MFCR => put(mad, 4, &[0x10, 0x04]),
            _ => {}
        }
        true
    });
    let switch = phy.nodes().next().unwrap();
    let fans = Vec::from_iter(switch.fans.iter().map(|it| (it.number, it.min_rpm, it.is_sound())));
    assert_eq!(fans, [(2, None, None), (12, None, None)]);
    assert!(switch.supplies.is_empty() && switch.serial.is_none());
    assert_eq!(asked.len(), 6);

    let (phy, asked) = site.spy(site.sensors("leaf-1-2"), |it, mad| {
        if it.register == MCAM {
            refuse(mad, NO_SUCH_REGISTER);
        }
        true
    });
    assert_eq!((asked.len(), phy.failures().len()), (3, 0));
    let report = Checkup::new(&site.fabric).phy(&phy).run();
    assert_eq!(report.reason(Check::FanSpeed), Some("no fans and their limits were read"));
}

#[test]
fn silent_sensors_cost_one_timeout_and_lose_no_port() {
    let site = Site::new();
    let leaf = site.lid("leaf-1-2");
    let (phy, asked) = site.spy(site.sweep(), move |it, _| (it.lid, it.register) != (leaf, MFSM));
    assert!(asked.iter().all(|it| (it.lid, it.register) != (leaf, MFSM) || it.index[0] == 1));
    assert!(phy.port(site.key("leaf-1-2", 3)).unwrap().errors.is_some());
    let report = Checkup::new(&site.fabric).phy(&phy).run();
    assert_eq!(found(&report), [(Check::NoAnswer, Severity::Warning)]);
    assert!(report.findings()[0].evidence()[0].starts_with("its sensors cannot be read"));
}

#[test]
fn a_fan_outside_its_limits_is_found_on_one_switch_or_on_all() {
    assert_eq!(found(&Site::new().after(&["fan leaf-1-2 3 3000"]).report()), []);
    for (rpm, words) in [(0, "fan 3 has stopped"), (2999, "below its limit"), (30_000, "above its")]
    {
        let report = Site::new().after(&[&format!("fan leaf-1-2 3 {rpm}")]).report();
        assert_eq!(found(&report), [(Check::FanSpeed, Severity::Warning)]);
        let line = report.findings()[0].to_string();
        assert!(line.contains("leaf-1-2: ") && line.contains(words), "{line}");
    }
    let site = Site::new().after(&["fan leaf-1-[1-3],spine-1-[1-2] 1 0"]);
    assert_eq!(found(&site.report()), [(Check::FanSpeed, Severity::Warning); 5]);
}

#[test]
fn without_limits_the_firmware_s_mark_tells_of_a_fan() {
    let site = Site::new().after(&["fan leaf-1-2 11 100"]);
    let (phy, _) = site.spy(site.sweep(), |it, mad| {
        if it.register == MFSL {
            put(mad, 4, &[0; 8]);
        }
        true
    });
    let report = Checkup::new(&site.fabric).phy(&phy).run();
    assert_eq!(report.findings()[0].evidence(), ["the firmware finds fan 11 outside its limits"]);
    assert_eq!(report.findings().len(), 1);
}

#[test]
fn a_supply_without_power_is_a_warning_and_an_unknown_code_is_unknown() {
    let site = Site::new().after(&["supply spine-1-1 0 off"]);
    assert_eq!(found(&site.report()), [(Check::PowerSupply, Severity::Warning)]);
    let spine = site.lid("spine-1-1");
    let (phy, _) = site.spy(site.sweep(), move |it, mad| {
        if (it.lid, it.register) == (spine, MSPS) {
            put(mad, 0, &[0x50, 0, 0, 0x71]);
        }
        true
    });
    let report = Checkup::new(&site.fabric).phy(&phy).run();
    let reason = "the state of a power supply is not known for 1 switch";
    assert_eq!((found(&report), report.reason(Check::PowerSupply)), (vec![], Some(reason)));
    assert_eq!(site.after(&["supply spine-1-1 0 on"]).report().verdict(), Verdict::Healthy);
}

#[test]
fn a_chip_is_judged_by_its_own_limit() {
    assert_eq!(found(&Site::new().after(&["chip-heat leaf-1-2 105"]).report()), []);
    for node in ["leaf-1-2", "node-3"] {
        let report = Site::new().after(&[&format!("chip-heat {node} 106")]).report();
        assert_eq!(found(&report), [(Check::DeviceTemperature, Severity::Warning)]);
        assert!(report.findings()[0].evidence()[0].contains("106 °C, above its limit of 105"));
    }
}

#[test]
fn a_switch_whose_modules_are_all_hot_is_one_finding_with_its_fans() {
    let hot = Vec::from_iter((1..=8).map(|port| format!("heat leaf-1-2 {port} 9{port}")));
    let site = Site::new().after(&Vec::from_iter(hot.iter().map(String::as_str)));
    let report = site.report();
    assert_eq!(found(&report), [(Check::ModuleTemperature, Severity::Warning)]);
    let line = report.findings()[0].to_string();
    assert!(line.contains("leaf-1-2: 4 of its 4 modules") && line.contains("12 fans"), "{line}");
    assert!(report.work_list().tasks().is_empty());

    let report =
        site.after(&["fan leaf-1-2 1 0", "fan leaf-1-2 2 0", "chip-heat leaf-1-2 110"]).report();
    assert_eq!(found(&report), [(Check::FanSpeed, Severity::Warning)]);
    assert_eq!(report.findings()[0].evidence().len(), 4);
    assert!(report.work_list().tasks().is_empty());
}

#[test]
fn a_fan_of_an_xdr_switch_is_one_finding() {
    let shape = Shape::fat_tree(4).speed(ibnetdisc::types::LinkSpeed::XDR);
    let site = Site::of(&shape.build().unwrap());
    let switch = site.fabric.chassis().find(|chassis| chassis.has_planes()).unwrap();
    for chip in switch.chips() {
        site.sim.perform(&format!("fan {} 1 0", chip.guid())).unwrap();
    }
    assert_eq!(found(&site.report()), [(Check::FanSpeed, Severity::Warning)]);
}
