use ibmad::types::Guid;
use ibmad::wire::smp::SmState;
use ibnetdisc::PortKey;
use ibnetdisc::sim::{Change, Simulator};

use super::client::values;
use super::{ADMIN, LEAF_1, LEAF_4, assert_lines, sweep, watch};
use crate::scratch::Scratch;

const STALE: &str = "infiniband_exporter_stale ";
const LAST_SWEEP: &str = "infiniband_exporter_last_sweep_timestamp_seconds ";
const COUNTERS: &str = "infiniband_switch_port_symbol_error_total{";
const TOPOLOGY: &str = "infiniband_switch_uplink_info{";

#[track_caller]
fn assert_stale(before: &str, now: &str) {
    assert_eq!((values(before, STALE), values(now, STALE)), (vec![0.0], vec![1.0]));
    assert!(before.contains(COUNTERS) && !now.contains(COUNTERS));
    for kept in [LAST_SWEEP, TOPOLOGY, "infiniband_findings{"] {
        assert!(before.contains(kept));
        assert_eq!(values(now, kept), values(before, kept), "{kept}");
    }
}

#[test]
fn it_outlives_a_lost_device() {
    let (mut exporter, wire) = watch(&Simulator::demo());
    let before = sweep(&mut exporter);
    wire.lock().unwrap().is_device_gone = true;
    for _ in 0..2 {
        let metrics = exporter.sweep();
        assert!(metrics.failure().unwrap().contains("no such device"));
        assert_stale(&before, &metrics.to_string());
    }
    wire.lock().unwrap().is_device_gone = false;
    let after = sweep(&mut exporter);
    assert_lines(
        &after,
        &["infiniband_exporter_stale 0", "infiniband_exporter_sweep_failures_total 2"],
    );
    assert_eq!(values(&after, COUNTERS), values(&before, COUNTERS));
}

#[test]
fn its_own_pulled_cable_is_not_blamed_on_the_fabric() {
    let sim = Simulator::demo();
    let (mut exporter, _) = watch(&sim);
    let before = sweep(&mut exporter);
    sim.apply(Change::Cut(PortKey::new(ADMIN, 1))).unwrap();
    for _ in 0..2 {
        assert_stale(&before, &sweep(&mut exporter));
    }
}

#[test]
fn without_a_subnet_manager_it_says_so_and_goes_on_counting() {
    const NO_MASTER: &str = r#"infiniband_finding{id="no-master-sm"#;
    let sim = Simulator::demo();
    let (mut exporter, _) = watch(&sim);
    let before = sweep(&mut exporter);
    sim.set_subnet_managers([]).unwrap();
    let during = sweep(&mut exporter);
    assert!(during.contains(NO_MASTER), "{during}");
    assert_eq!(values(&during, COUNTERS), values(&before, COUNTERS));

    sim.set_subnet_managers([(PortKey::new(LEAF_4, 0), SmState::MASTER, 1)]).unwrap();
    let after = sweep(&mut exporter);
    assert!(!after.contains(NO_MASTER));
    assert_eq!(values(&after, COUNTERS), values(&before, COUNTERS));
}

#[test]
fn a_silent_switch_loses_only_its_own_counters() {
    let sim = Simulator::demo();
    let (mut exporter, _) = watch(&sim);
    let before = sweep(&mut exporter);
    sim.apply(Change::Silence(LEAF_4)).unwrap();
    let now = sweep(&mut exporter);
    assert_eq!(values(&now, COUNTERS).len(), values(&before, COUNTERS).len() - 13);
    assert_lines(
        &now,
        &[
            "infiniband_exporter_stale 0",
            r#"infiniband_exporter_collect_timeouts{collector="switch"} 1"#,
            &format!(
                r#"infiniband_switch_collect_timeout{{guid="{LEAF_4}",collector="switch"}} 1"#
            ),
            &format!(
                r#"infiniband_switch_collect_timeout{{guid="{LEAF_1}",collector="switch"}} 0"#
            ),
        ],
    );
}

#[test]
fn a_lost_reply_does_not_look_like_a_reset() {
    const PORT_COUNTERS_EXTENDED: u16 = 0x1d;
    const DATA: &str = "infiniband_switch_port_transmit_data_bytes_total{";
    let (mut exporter, wire) = watch(&Simulator::demo());
    assert!(values(&sweep(&mut exporter), DATA).iter().any(|&bytes| bytes > 2_f64.powi(34)));
    wire.lock().unwrap().lost_attribute = Some(PORT_COUNTERS_EXTENDED);
    let now = sweep(&mut exporter);
    assert!(!now.contains(DATA));
    assert_lines(&now, &["infiniband_exporter_stale 1"]);
}

#[test]
fn once_prints_that_it_is_stale_and_fails() {
    let scratch = Scratch::new();
    scratch.write("alone.topo", "Ca\t1 \"H-0002c90300100010\"\n");
    let (metrics, errors) = scratch.exits(255, "ibexporter --once --no-host --sim=alone.topo");
    assert_eq!(values(&metrics, STALE), [1.0]);
    assert!(!metrics.contains(LAST_SWEEP) && !errors.is_empty());
}

#[test]
fn an_exchange_of_lids_moves_no_count() {
    const RECOVERIES: &str = "infiniband_hca_port_link_error_recovery_total{";
    let sim = Simulator::demo();
    let (mut exporter, _) = watch(&sim);
    let before = values(&sweep(&mut exporter), RECOVERIES);
    let [one, other] = [0x10, 0x20].map(|end| PortKey::new(Guid::new(0x2_c903_0030_0000 + end), 1));
    sim.apply(Change::SwapLids(one, other)).unwrap();
    assert!(before.contains(&255.0));
    for _ in 0..3 {
        assert_eq!(values(&sweep(&mut exporter), RECOVERIES), before);
    }
}

#[test]
fn a_silent_adapter_is_a_fault_of_its_cable() {
    let sim = Simulator::demo();
    let (mut exporter, _) = watch(&sim);
    sweep(&mut exporter);
    sim.perform("silence gpu-1 mlx5_0").unwrap();
    let now = sweep(&mut exporter);
    let fault = format!(r#"infiniband_fault{{id="cable:{LEAF_1}/1",check="no-answer","#);
    assert_eq!(values(&now, &fault), [1.0], "{now}");
    assert_lines(&now, &[r#"infiniband_exporter_collect_timeouts{collector="hca"} 1"#]);
}

#[test]
fn a_state_file_keeps_a_loss_across_a_restart_until_it_is_accepted() {
    const LOSS: &str = r#"infiniband_fault{id="node:0x0002c90300a00030",check="missing-node""#;
    let scratch = Scratch::new();
    let whole = scratch.read("mixed.topo");
    let is_edge = |line: &str| line.contains("S-0002c90300a00030");
    let is_its_record = |it: &&str| it.lines().any(|it| it.starts_with("Switch") && is_edge(it));
    let rest = whole.split("\n\n").filter(|it| !is_its_record(it));
    let rest = rest.flat_map(|record| record.lines().chain([""])).filter(|line| !is_edge(line));
    scratch.write("less.topo", rest.collect::<Vec<_>>().join("\n"));
    let once = |flags: &str| scratch.stdout(&format!("ibexporter --once --no-host {flags}"));
    once("--sim=mixed.topo --state state.json");
    for _ in 0..2 {
        assert!(once("--sim=less.topo --state state.json").contains(LOSS));
    }
    assert!(!once("--sim=less.topo").contains(LOSS));
    scratch.stdout("ibwatch --state state.json --accept node:0x0002c90300a00030");
    assert!(!once("--sim=less.topo --state state.json").contains(LOSS));
}

#[test]
fn the_managers_are_counted_and_a_fault_has_a_text() {
    let sim = Simulator::demo();
    let (master, standby) = (PortKey::new(ADMIN, 1), PortKey::new(LEAF_4, 0));
    sim.set_subnet_managers([(master, SmState::MASTER, 2), (standby, SmState::STANDBY, 1)])
        .unwrap();
    let (mut exporter, _) = watch(&sim);
    let info =
        format!(r#"{{node_guid="{LEAF_4}",port="0",node="leaf-4",state="standby",priority="1"}}"#);
    let info = format!("infiniband_subnet_manager_info{info} 1");
    assert_lines(
        &sweep(&mut exporter),
        &[r#"infiniband_subnet_managers{state="standby"} 1"#, &info],
    );

    sim.set_subnet_managers([(master, SmState::MASTER, 2)]).unwrap();
    let text = "no-standby-sm at leaf-4: the last standby subnet manager is gone";
    let text = format!(r#"infiniband_fault_info{{id="no-standby-sm:all",text="{text}"}} 1"#);
    assert_lines(
        &sweep(&mut exporter),
        &[r#"infiniband_subnet_managers{state="standby"} 0"#, &text],
    );
}

#[test]
fn a_link_keeps_its_names_while_its_fault_is_open() {
    let sim = Simulator::demo();
    let (mut exporter, _) = watch(&sim);
    let uplink = format!(r#"{TOPOLOGY}guid="{LEAF_4}",port="9",switch="leaf-4",uplink="spine-1","#);
    for changes in ["restore", "cut leaf-4 9", "restore", "power-off spine-1"] {
        sim.perform(changes).unwrap();
        assert_eq!(values(&sweep(&mut exporter), &uplink), [1.0], "{changes}");
    }
}
