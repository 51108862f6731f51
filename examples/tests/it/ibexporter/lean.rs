use std::collections::HashSet;

use ibnetdisc::sim::{Change, Shape, Simulator};

use super::client::values;
use super::{LEAF_4, sweep, watch};
use crate::scratch::Scratch;

/// All but the exporter's own times.
fn samples(metrics: &str) -> HashSet<&str> {
    let is_time = |line: &str| line.contains("_seconds ") || line.contains("_last_execution");
    metrics.lines().filter(|line| !line.starts_with('#') && !is_time(line)).collect()
}

#[test]
fn it_invents_nothing_and_keeps_each_sign_of_trouble() {
    let [full, lean] = ["", " --lean"]
        .map(|flag| Scratch::new().stdout(&format!("ibexporter --once --no-host --sim{flag}")));
    let (all, kept) = (samples(&full), samples(&lean));
    assert!(kept.is_subset(&all));
    let is_implied = |name: &str| {
        ["_packets_total", "_receive_data_", "_raw_rate_", "state_id", "hca_uplink_info"]
            .iter()
            .any(|part| name.contains(part))
    };
    for line in all.difference(&kept) {
        let is_count = line.contains("_total{") || line.contains("_collect_");
        assert!(is_implied(line) || (is_count && line.ends_with(" 0")), "{line}");
    }
    assert_eq!(values(&lean, "infiniband_switch_port_symbol_error_total{"), [1834.0]);
    assert_eq!(values(&lean, "infiniband_switch_port_link_downed_total{"), [0.0; 32]);
}

#[test]
fn only_a_device_that_failed_says_how_its_reading_went() {
    let sim = Simulator::demo();
    let mut exporter = watch(&sim).0.lean(true);
    assert!(!sweep(&mut exporter).contains("infiniband_switch_collect_"));
    sim.apply(Change::Silence(LEAF_4)).unwrap();
    assert_eq!(values(&sweep(&mut exporter), "infiniband_switch_collect_timeout{"), [1.0]);
}

#[test]
fn a_fat_tree_needs_a_fifth() {
    let sim = Simulator::new(&Shape::fat_tree(100).radix(8).build().unwrap());
    let [full, lean] = [false, true].map(|lean| sweep(&mut watch(&sim).0.lean(lean)));
    let series = [&full, &lean].map(|metrics| samples(metrics).len());
    assert!(series[1] * 5 <= series[0], "{series:?}");
    assert!(lean.len() * 5 <= full.len(), "{} of {} bytes", lean.len(), full.len());
}
