//! Each check has a planted fault that it must find, and a look-alike that it must leave alone.

use ibnetdisc::Survey;
use ibnetdisc::health::{Check, Checkup, Outcome, Report, Severity, Verdict};
use ibnetdisc::ibmad::wire::register::Ber;
use ibnetdisc::sim::Change;
use ibnetdisc::types::{LinkSpeed, NodeType};
use serde_json::{Value, json};

use super::*;

impl Site {
    pub(super) fn report(&self) -> Report {
        let seen = client(&self.sim).run(Survey::new()).unwrap();
        Checkup::of(&seen).phy(&self.read()).run()
    }

    /// The readings, with each port changed in its stored form. The flag marks `leaf-1-2` port 3.
    fn altered(&self, alter: impl Fn(&mut Value, bool)) -> PhyReadings {
        let (mut stored, key) =
            (serde_json::to_value(self.read()).unwrap(), self.key("leaf-1-2", 3));
        for port in
            stored["ports"].as_array_mut().unwrap().iter_mut().filter(|it| it["is_up"] == true)
        {
            let is_marked = port["guid"] == json!(key.node()) && port["port"] == 3;
            alter(port, is_marked);
        }
        serde_json::from_value(stored).unwrap()
    }

    fn judge(&self, alter: impl Fn(&mut Value, bool)) -> Report {
        Checkup::new(&self.fabric).phy(&self.altered(alter)).run()
    }
}

pub(super) fn found(report: &Report) -> Vec<(Check, Severity)> {
    report.findings().iter().map(|it| (it.check(), it.severity())).collect()
}

fn set_rate(port: &mut Value, stage: &str, rate: f64, bits: f64) {
    let errors = &mut port["errors"];
    errors[format!("{stage}_ber")] = json!(rate);
    errors[format!("{stage}_errors")] = json!((rate * bits) as u64);
    errors["bits"] = json!(bits as u64);
}

#[test]
fn a_sound_fabric_passes() {
    let report = Site::new().report();
    assert_eq!((found(&report), report.verdict()), (vec![], Verdict::Healthy));
    for check in [
        Check::HighBer,
        Check::ModuleLight,
        Check::ModuleTemperature,
        Check::FirmwareMismatch,
        Check::FanSpeed,
        Check::PowerSupply,
        Check::DeviceTemperature,
    ] {
        assert!(report.outcomes().any(|it| it == (check, Outcome::Passed)));
        assert_eq!(report.reason(check), None);
    }
}

#[test]
fn the_published_limits_go_by_speed_and_fec() {
    use Severity::{Critical, Info, Warning};
    let site = Site::new();
    for (speed, fec, stage, rate, severity) in [
        (LinkSpeed::NDR, 14, "symbol", 5e-15, None),
        (LinkSpeed::NDR, 14, "symbol", 6e-15, Some(Warning)),
        (LinkSpeed::NDR, 14, "symbol", 2e-14, Some(Critical)),
        (LinkSpeed::NDR, 14, "effective", 4e-12, None),
        (LinkSpeed::NDR, 14, "effective", 6e-12, Some(Warning)),
        (LinkSpeed::NDR, 7, "effective", 4e-12, Some(Critical)),
        (LinkSpeed::NDR, 12, "effective", 4e-12, None),
        (LinkSpeed::NDR, 14, "raw", 1e-4, None),
        (LinkSpeed::HDR, 13, "symbol", 1e-15, None),
        (LinkSpeed::HDR, 13, "symbol", 1e-13, Some(Info)),
        (LinkSpeed::XDR, 5, "symbol", 1e-10, Some(Critical)),
        (LinkSpeed::HDR, 13, "symbol", 2e-12, Some(Warning)),
        (LinkSpeed::EDR, 0, "effective", 2e-12, Some(Warning)),
    ] {
        let report = site.judge(|port, is_marked| {
            if is_marked {
                (port["limits"], port["speed"]) = (json!({}), json!(speed));
                port["fec"] = json!({ "code": fec });
                set_rate(port, stage, rate, 4e15);
            }
        });
        let expected = Vec::from_iter(severity.map(|it| (Check::HighBer, it)));
        assert_eq!(found(&report), expected, "{speed} {fec} {stage} {rate}");
    }
}

#[test]
fn the_stricter_of_a_port_s_own_limit_and_the_published_counts() {
    let site = Site::new();
    let judge = |stage: &str, [warning, alarm]: [f64; 2], rate| {
        site.judge(|port, is_marked| {
            port["limits"][stage] = json!({ "warning": warning, "alarm": alarm });
            set_rate(port, stage, if is_marked { rate } else { 0.0 }, 4e15);
        })
    };
    let (mild, strict) = ([1e-10, 1e-8], [1e-13, 1e-12]);
    for (report, severity, words) in [
        (judge("symbol", mild, 1e-11), Severity::Critical, "the published limit of 1e-14"),
        (judge("effective", strict, 2e-13), Severity::Warning, "own limit of 1e-13"),
        (judge("effective", strict, 6e-12), Severity::Critical, "own limit of 1e-12"),
        // FEC repairs these.
        (judge("raw", mild, 1e-7), Severity::Warning, "1e-7 at leaf-1-2 port 3"),
    ] {
        assert_eq!(found(&report), [(Check::HighBer, severity)], "{words}");
        assert!(report.findings()[0].to_string().contains(words), "{words}: {report:?}");
    }
}

#[test]
fn the_limits_of_a_monitor_that_is_off_neither_hide_nor_condemn() {
    // The alarm and the warning of each monitor, and no window.
    let found_with = |site: Site, exponent: u8| {
        let (phy, _) = site.spy(site.sweep(), move |it, mad| {
            if it.register == PPBMP {
                put(mad, 4, &[1, exponent, 1, exponent, 0, 0, 0, 0, 0, 0, 0, 0]);
            }
            true
        });
        assert!(phy.ports().all(|port| port.limits == Default::default()));
        found(&Checkup::new(&site.fabric).phy(&phy).run())
    };
    assert_eq!(found_with(Site::new(), 12), []);
    let bad = Site::new().after(&["bit-errors leaf-1-2 3 1e-11"]);
    assert_eq!(found_with(bad, 3), [(Check::HighBer, Severity::Critical)]);
}

#[test]
fn one_burst_is_no_high_rate() {
    let site = Site::new();
    let after = |seconds: f64, stage: &str, errors: f64| {
        let report = site.judge(|port, is_marked| {
            if is_marked {
                let bits = 4e11 * seconds;
                set_rate(port, stage, errors / bits, bits);
                port["errors"]["seconds"] = json!(seconds);
            }
        });
        (report.worst(), report.reason(Check::HighBer).is_some())
    };
    let (too_early, critical) = ((None, true), (Some(Severity::Critical), false));
    assert_eq!(after(1800.0, "symbol", 10.0), too_early);
    assert_eq!(after(1800.0, "symbol", 200.0), critical);
    assert_eq!(after(2.0, "effective", 160.0), too_early);
    assert_eq!(after(2.0, "effective", 1600.0), critical);
    // After 125 minutes, a rate counts as it stands.
    assert_eq!(after(7400.0, "symbol", 40.0), too_early);
    assert_eq!(after(7600.0, "symbol", 40.0), critical);
}

/// The median and the worst hundredth of a public table of NDR ports in service, on every port.
#[test]
fn the_usual_rates_of_a_real_fabric_pass() {
    let site = Site::new();
    let usual = [Ber::new(4, 9), Ber::new(5, 17), Ber::NO_ERRORS];
    let poor = [Ber::new(1, 7), Ber::new(1, 14), Ber::new(1, 16)];
    let ends = site.fabric.links().flat_map(|link| link.ends());
    for (end, rates) in ends.zip([usual, poor].into_iter().cycle()) {
        site.sim.apply(Change::ErrorRates(end.key(), rates)).unwrap();
    }
    let report = site.report();
    assert_eq!((found(&report), report.reason(Check::HighBer)), (vec![], None));

    let (key, worst) = (site.key("leaf-1-2", 3), [Ber::new(5, 4), Ber::new(5, 8), Ber::NO_ERRORS]);
    let site = Site::new();
    site.sim.apply(Change::ErrorRates(key, worst)).unwrap();
    let errors = site.read().port(key).unwrap().errors.clone().unwrap();
    let rates = [errors.raw_ber, errors.effective_ber, errors.symbol_ber];
    assert_eq!(rates.map(|rate| rate.unwrap().to_string()), ["5e-4", "5e-8", "0"]);
    assert_eq!(found(&site.report()), [(Check::HighBer, Severity::Critical)]);
}

#[test]
fn a_young_link_is_neither_blamed_nor_passed() {
    let site = Site::new();
    let young = |rate, all_are| {
        site.judge(|port, is_marked| {
            port["limits"] = json!({});
            if is_marked || all_are {
                set_rate(port, "symbol", if is_marked { rate } else { 0.0 }, 4e12);
            }
        })
    };
    let report = young(5e-12, false);
    assert_eq!((found(&report), report.verdict()), (vec![], Verdict::Healthy));
    assert_eq!(report.reason(Check::HighBer), Some("too few bits have passed to tell for 1 port"));
    assert_eq!(young(5e-12, true).verdict(), Verdict::Unknown);
    assert_eq!(found(&young(1e-9, true)), [(Check::HighBer, Severity::Critical)]);
}

#[test]
fn a_count_of_bits_that_wrapped_is_no_young_link() {
    let report = Site::new().judge(|port, is_marked| {
        if is_marked {
            set_rate(port, "symbol", 1e-12, 1e9);
            (port["limits"], port["errors"]["seconds"]) = (json!({}), json!(535.0 * 86_400.0));
        }
    });
    assert_eq!(found(&report), [(Check::HighBer, Severity::Critical)]);
}

#[test]
fn a_link_of_unknown_speed_without_limits_of_its_own_is_not_judged() {
    let report = Site::new().judge(|port, _| {
        (port["limits"], port["speed"]) = (json!({}), Value::Null);
    });
    assert_eq!(report.summary(), "could not check: no limit of the bit error rate is known");
}

#[test]
fn an_interval_shows_what_a_year_s_average_hides() {
    let site = Site::new();
    let at = |seconds: f64, errors: u64| {
        site.altered(|port, is_marked| {
            set_rate(port, "symbol", 0.0, 4e11 * seconds);
            port["errors"]["seconds"] = json!(seconds);
            port["errors"]["symbol_errors"] = json!(if is_marked { errors } else { 0 });
            for count in ["raw_errors", "effective_errors"] {
                port["errors"][count] = json!(0);
            }
        })
    };
    let (before, now) = (at(3e7, 0), at(3e7 + 60.0, 2400));
    let checkup = Checkup::new(&site.fabric).phy(&now);
    assert_eq!(found(&checkup.run()), []);
    let report = checkup.phy_since(&before).run();
    assert_eq!((found(&report).len(), report.reason(Check::HighBer)), (1, None));
    assert!(
        report.findings()[0].evidence()[0].contains("1e-10 at leaf-1-2 port 3 in the last 60 s")
    );
}

#[test]
fn the_symptoms_of_a_cable_are_one_finding_and_one_task() {
    let site = Site::new().after(&[
        "bit-errors leaf-1-2 3 1e-9",
        "light node-7 1 -20dBm",
        "set leaf-1-2 3 SymbolErrorCounter 500",
    ]);
    let report = site.report();
    assert_eq!(found(&report), [(Check::HighBer, Severity::Critical)]);
    let (phy, line) = (site.read(), report.findings()[0].to_string());
    let module = phy.port(site.key("leaf-1-2", 3)).unwrap().module.clone().unwrap();
    let (part, serial) = (module.part.clone().unwrap(), module.serial.unwrap());
    for words in
        ["symbol BER is 1e-9", "receives -20.0 dBm, below", "SymbolErrorCounter is", &serial]
    {
        assert!(line.contains(words), "{words}: {line}");
    }
    let work = report.work_list();
    let [task] = work.tasks() else { panic!("{work:?}") };
    let plug = &task.plugs()[0];
    assert_eq!(
        (plug.place(), plug.part(), plug.serial()),
        (&task.present()[0], Some(&*part), Some(&*serial))
    );
    let mut csv = Vec::new();
    work.write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(
        csv.contains(",A part,A serial,B part,B serial\n")
            && csv.contains(&format!(",{part},{serial},"))
    );
    let stored = serde_json::to_string(&report).unwrap();
    assert_eq!(serde_json::from_str::<Report>(&stored).unwrap().work_list(), work);
}

#[test]
fn a_cable_that_another_check_blames_gets_its_serial_too() {
    let report = Site::new().after(&["degrade leaf-1-2 3 2xNDR"]).report();
    assert_eq!(found(&report), [(Check::LinkDegraded, Severity::Warning)]);
    assert_eq!(report.work_list().tasks()[0].plugs().len(), 2);
}

#[test]
fn light_is_judged_only_where_there_should_be_some() {
    let report = Site::new().after(&["light leaf-1-2 3 -20dBm"]).report();
    assert_eq!(found(&report), [(Check::ModuleLight, Severity::Warning)]);
    // The lanes that a 2x link does not use, and the port of a host that is off.
    let site = Site::new().after(&["degrade leaf-1-2 3 2xNDR", "power-off node-8"]);
    let narrow = site.lid("node-7");
    let (phy, _) = site.spy(site.sweep(), move |it, mad| {
        if it.lid == narrow && it.is_page(3) && it.block == 0 {
            put(mad, 0x5c, &[0; 4]);
        }
        true
    });
    let dark = phy.port(site.key("leaf-1-2", 4)).unwrap().module.as_ref().unwrap();
    assert!(dark.lanes().next().unwrap().rx_milliwatts.unwrap().broken_limit().is_some());
    let report = Checkup::new(&site.fabric).phy(&phy).run();
    assert!(report.outcomes().any(|it| it == (Check::ModuleLight, Outcome::Passed)));
    let report = site.judge(|port, _| port["module"]["lanes"] = json!([]));
    assert!(report.outcomes().any(|it| matches!(it, (Check::ModuleLight, Outcome::Skipped))));
}

#[test]
fn a_hot_module_of_two_ports_is_one_finding() {
    let warm = Site::new().after(&["heat leaf-1-2 3 69"]);
    assert_eq!(found(&warm.report()), []);
    let report = warm.after(&["heat leaf-1-2 3 95", "heat leaf-1-2 4 95"]).report();
    assert_eq!(found(&report), [(Check::ModuleTemperature, Severity::Warning)]);
    assert!(report.findings()[0].evidence()[0].contains("95 °C, above"), "{report:?}");
}

#[test]
fn firmware_is_compared_within_one_psid() {
    let site = Site::new().after(&["firmware node-4 28.9.1", "firmware node-5 28.9.1"]);
    let report = site.report();
    assert_eq!(found(&report), [(Check::FirmwareMismatch, Severity::Warning)]);
    let finding = &report.findings()[0];
    assert!(finding.evidence()[0].starts_with("firmware 28.9.1 on 2 devices, beside"));
    assert_eq!((finding.affected().len(), report.work_list().tasks().len()), (2, 0));
}

#[test]
fn without_registers_the_verdict_is_unknown() {
    let site = Site::new().after(&["degrade leaf-1-2 3 2xNDR"]);
    for is_silent in [false, true] {
        let (phy, _) = site.spy(site.sweep(), move |_, mad| {
            refuse(mad, 0x0c);
            !is_silent
        });
        let checkup = Checkup::new(&site.fabric).phy(&phy);
        assert_eq!(
            checkup.run().to_string(),
            "UNKNOWN: could not check: no device gave NVIDIA's PHY registers"
        );
        assert_eq!(checkup.ignore([Check::HighBer]).run().verdict(), Verdict::Warning);
    }
}

#[test]
fn a_device_that_withholds_its_registers_is_a_warning_and_one_that_lacks_them_is_counted() {
    let site = Site::new().after(&["registers node-3 off"]);
    let report = site.report();
    assert_eq!(report.verdict(), Verdict::Healthy);
    assert_eq!(report.reason(Check::HighBer), Some("no bit error rate was read for 1 port"));
    let leaf = site.lid("leaf-1-2");
    let (phy, _) = site.spy(site.sweep(), move |it, _| it.lid != leaf);
    let report = Checkup::new(&site.fabric).phy(&phy).run();
    assert_eq!(found(&report), [(Check::NoAnswer, Severity::Warning)]);
    assert_eq!(found(&Site::new().after(&["silence node-3"]).report()).len(), 1);
}

#[test]
fn a_switch_is_not_judged_on_the_registers_of_another_with_its_guid() {
    let site = Site::new().after(&["bit-errors leaf-1-2 3 1e-9"]);
    let mut builder = site.fabric.clone().into_builder();
    let twin = builder.add_node(site.node("leaf-1-2").guid(), NodeType::SWITCH, 8).unwrap();
    let host = builder.add_node(crate::fabrics::guid(7), NodeType::CA, 1).unwrap();
    builder.node_mut(twin).description("twin");
    builder.link((twin, 3), (host, 1)).unwrap();

    let report = Checkup::new(&builder.build()).phy(&site.read()).run();
    let high = report.findings().iter().filter(|finding| finding.check() == Check::HighBer);
    assert_eq!(high.map(|finding| finding.ends()[0].name()).collect::<Vec<_>>(), ["leaf-1-2"]);
    assert!(report.reason(Check::HighBer).unwrap().contains("was read for 2 ports"));
}
