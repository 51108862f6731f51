use std::time::{Duration, SystemTime};

use ibmad::Client;
use ibnetdisc::Discovery;
use ibnetdisc::monitor::{Monitor, Settings, Watcher};
use ibnetdisc::sim::Simulator;
use ibtools::tools::ibexporter::Exporter;

use super::client::values;
use super::{LEAF_1, LEAF_4};
use crate::scratch::Scratch;

const READINGS: &str = "infiniband_exporter_phy_sweeps_total ";

/// Gives the metrics of each next minute. Registers are read every ten.
fn minutes(sim: &Simulator) -> impl Iterator<Item = String> + use<> {
    const MINUTE: Duration = Duration::from_secs(60);
    let (sim, attached, start) = (sim.clone(), sim.clone(), SystemTime::now());
    let interval = 10 * MINUTE - Duration::from_secs(30);
    let monitor = Monitor::new(Settings::new().phy_interval(interval));
    let connect = move || Ok(Client::new(attached.attach_origin()?));
    let mut exporter = Exporter::new().fabric(Watcher::new(monitor, connect));
    (0..).map(move |minute| {
        sim.advance(MINUTE);
        exporter.sweep_at(start + minute * MINUTE).to_string()
    })
}

#[test]
fn rates_and_modules_join_the_ports_of_the_counters() {
    let once = |flags| Scratch::new().stdout(&format!("ibexporter --once --no-host --sim {flags}"));
    let metrics = once("--phy");
    let of = |name: &str, rest: &str| {
        values(
            &metrics,
            &format!(r#"infiniband_switch_port_{name}{{guid="{LEAF_4}",port="5"{rest}"#),
        )
    };
    assert!((of("bit_error_ratio", r#",stage="symbol""#)[0] / 4e-13 - 1.0).abs() < 0.01);
    assert!((of("module_receive_power_watts", r#",lane="2""#)[0] / 63e-6 - 1.0).abs() < 0.01);
    assert_eq!(of("module_info", ",vendor="), [1.0]);
    assert_eq!(values(&metrics, "infiniband_switch_firmware_info{").len(), 6);
    // This cable also counts symbol errors, and is still one fault.
    assert_eq!(values(&metrics, &format!(r#"infiniband_fault{{id="cable:{LEAF_4}/5""#)), [1.0]);

    let hidden = format!(r#"infiniband_fault{{id="cable:{LEAF_1}/9",check="high-ber""#);
    assert!(metrics.contains(&hidden) && once("--phy --lean").contains(&hidden));
    let without = once("");
    assert!(![&hidden, "_phy_", "bit_error"].iter().any(|it| without.contains(it)));
}

#[test]
fn the_sensors_of_switches_have_the_names_that_ibswinfo_s_exporter_gives_them() {
    let sim = Simulator::demo();
    sim.perform("fan leaf-1 3 0").and(sim.perform("supply leaf-1 1 off")).unwrap();
    let metrics = minutes(&sim).next().unwrap();
    for (name, labels, value) in [
        ("fan_rpm", r#",fan="3"}"#, 0.0),
        ("fan_status_info", r#",status="ERROR"}"#, 1.0),
        ("power_supply_status_info", r#",psu="1",status="OK"}"#, 1.0),
        ("power_supply_dc_power_status_info", r#",psu="1",status="ERROR"}"#, 1.0),
        ("power_supply_fan_status_info", r#",psu="0",status="OK"}"#, 1.0),
        ("power_supply_watts", r#",psu="0"}"#, 600.0),
        ("hardware_info", r#",switch="leaf-1",firmware_version="31.2012.1068",psid="#, 1.0),
    ] {
        let series = format!(r#"infiniband_switch_{name}{{guid="{LEAF_1}"{labels}"#);
        assert_eq!(values(&metrics, &series), [value], "{series}");
    }
    assert_eq!(values(&metrics, "infiniband_switch_uptime_seconds{").len(), 6);
    assert_eq!(metrics.matches(r#"status="ERROR""#).count(), 2);
    assert!(metrics.contains(r#"check="fan-speed""#) && !metrics.contains("hca_uptime"));
}

#[test]
fn registers_have_their_own_timer_and_their_faults_last_between_readings() {
    let sim = Simulator::demo();
    let mut minutes = minutes(&sim);
    minutes.next();
    sim.perform("heat leaf-1 1 95").unwrap();
    let fault = format!(r#"infiniband_fault{{id="cable:{LEAF_1}/1",check="module-temperature""#);
    for (minute, metrics) in (1..=11).zip(minutes) {
        assert_eq!(values(&metrics, READINGS), [f64::from(1 + minute / 10)]);
        assert_eq!(metrics.contains(&fault), minute >= 10, "{minute}");
    }
}

#[test]
fn a_reading_with_failures_is_repeated_soon_but_only_once() {
    let sim = Simulator::demo();
    sim.perform("vendor-key leaf-4 0x1234").unwrap();
    let readings = minutes(&sim).take(7).map(|metrics| values(&metrics, READINGS)[0]);
    let readings: Vec<_> = readings.collect();
    assert_eq!((readings[1], readings[3], readings[6]), (1.0, 2.0, 2.0));
}

#[test]
fn a_fabric_without_the_registers_does_not_pass() {
    let sim = Simulator::demo();
    let fabric = Client::new(sim.attach_origin().unwrap()).run(Discovery::new()).unwrap();
    fabric.nodes().for_each(|it| sim.perform(&format!("registers {} off", it.guid())).unwrap());
    let metrics = minutes(&sim).next().unwrap();
    assert_eq!(values(&metrics, "infiniband_exporter_phy_sweep_failures_total "), [1.0]);
    assert!(!metrics.contains(r#"check="high-ber""#) && !metrics.contains("last_phy_sweep"));
}
