use ibnetdisc::format::Thresholds;
use ibnetdisc::health::{Checkup, Report};
use ibnetdisc::sim::Change;
use ibnetdisc::types::Counter;
use ibnetdisc::{PortKey, Sweep};

use super::{LEAF_1, Plan, assert_findings, discover};
use crate::fabrics::{client, guid, key};

const HOST_LINK: &str = "leaf-1 port 2 <-> host-2 mlx5_0 port 1";

/// Sweeps once for each of `values`, which is one or two, with `counter` at that value on `ports`.
fn counted(ports: &[PortKey], counter: Counter, values: &[u64], thresholds: &str) -> Report {
    let sim = Plan::new().sim();
    // Without the 64-bit error counters, so that they can saturate.
    sim.set_performance_capabilities(guid(2), Default::default()).unwrap();
    let (fabric, thresholds) = (discover(&sim), Thresholds::parse(thresholds).unwrap());
    let sweep = |&value: &u64| {
        ports.iter().for_each(|&port| sim.apply(Change::SetCounter(port, counter, value)).unwrap());
        client(&sim).run(Sweep::new(&fabric)).unwrap()
    };
    let mut sweeps: Vec<_> = values.iter().map(sweep).collect();
    let last = sweeps.pop().unwrap();
    let checkup = Checkup::new(&fabric).thresholds(&thresholds).readings(&last);
    sweeps.iter().fold(checkup, Checkup::since).run()
}

fn symbol_errors(values: &[u64], thresholds: &str) -> Report {
    counted(&[key(2, 1)], Counter::SYMBOL_ERRORS, values, thresholds)
}

#[test]
fn a_count_is_a_fault_only_over_its_threshold() {
    let over = format!("warning counter-threshold: {HOST_LINK}: SymbolErrorCounter is 101");
    assert_findings(&symbol_errors(&[101], "SymbolErrorCounter=100"), &[&over]);
    assert_findings(&symbol_errors(&[100], "SymbolErrorCounter=100"), &[]);
    assert_findings(&symbol_errors(&[101], ""), &[&over]);
    assert_findings(&symbol_errors(&[3], ""), &["info counter-threshold"]);
}

#[test]
fn growth_is_a_fault_and_an_old_or_cleared_count_is_not() {
    let growing = format!("critical counter-growing: {HOST_LINK}: SymbolErrorCounter grew by 50");
    assert_findings(&symbol_errors(&[3, 53], ""), &[&growing]);
    assert_findings(&symbol_errors(&[3, 4], ""), &["info counter-growing"]);
    let bad_packet = counted(&[key(2, 1)], Counter::RCV_ERRORS, &[3, 4], "");
    assert_findings(&bad_packet, &["warning counter-growing"]);
    assert_findings(&symbol_errors(&[3, 3], ""), &["info counter-threshold"]);
    assert_findings(&symbol_errors(&[500, 0], ""), &[]);
}

#[test]
fn a_counter_is_saturated_only_at_its_own_maximum() {
    let stuck = format!("warning counter-saturated: {HOST_LINK}: SymbolErrorCounter is stuck");
    assert_findings(&symbol_errors(&[0xffff], ""), &[&stuck]);
    let wide = counted(&[key(3, 1)], Counter::SYMBOL_ERRORS, &[0xffff], "SymbolErrorCounter=99999");
    assert_findings(&wide, &[]);
}

#[test]
fn a_flap_is_a_fault_and_the_reboots_of_a_host_are_not() {
    let downs =
        |ports: &[PortKey], values: &[u64]| counted(ports, Counter::LINK_DOWNED, values, "");
    let both_ends = [key(LEAF_1, 2), key(2, 1)];
    assert_findings(&downs(&both_ends, &[40]), &[&format!("warning link-flap: {HOST_LINK}")]);
    assert_findings(&downs(&both_ends, &[1, 5]), &["warning link-flap"]);
    assert_findings(&downs(&both_ends[..1], &[1, 5]), &["info link-flap"]);
    assert_findings(&downs(&both_ends[..1], &[40]), &["info link-flap"]);
}

#[test]
fn what_most_ports_count_is_one_note() {
    let ports = [1, 2, 3, 4].map(|port| key(LEAF_1, port));
    let report = counted(&ports, Counter::VL15_DROPPED, &[20], "");
    assert_findings(&report, &["info counter-threshold: VL15Dropped has counted on 4 ports"]);
}

#[test]
fn congestion_is_ranked_apart_and_fails_nothing() {
    let report = counted(&[key(LEAF_1, 2)], Counter::XMIT_WAIT, &[1 << 40, 3 << 40], "");
    assert_findings(&report, &[]);
    let [port] = report.congestion() else { panic!("{report:?}") };
    assert_eq!((port.sender().key(), port.wait().value()), (Some(key(LEAF_1, 2)), 2 << 40));
    assert_eq!(port.receiver().unwrap().name(), "host-2 mlx5_0");
}

#[test]
fn only_new_errors_count_when_that_is_asked() {
    let sim = Plan::new().sim();
    let fabric = super::discover(&sim);
    let read = |counts: [u64; 3]| {
        for (host, count) in (2..).zip(counts) {
            sim.apply(Change::SetCounter(key(host, 1), Counter::SYMBOL_ERRORS, count)).unwrap();
        }
        crate::fabrics::client(&sim).run(ibnetdisc::Sweep::new(&fabric)).unwrap()
    };
    let before = read([500, 500, u64::MAX]);
    let since = |now| Checkup::new(&fabric).readings(&now).since(&before).only_new(true).run();
    let stuck = "warning counter-saturated: leaf-1 port 4";
    assert_findings(&since(read([500, 3, u64::MAX])), &[stuck]);
    let news = [
        "critical counter-growing: leaf-1 port 3 <-> host-3 mlx5_0 port 1: SymbolErrorCounter grew by 99",
        stuck,
        "info counter-growing: leaf-1 port 2 <-> host-2 mlx5_0 port 1: SymbolErrorCounter grew by 2",
    ];
    assert_findings(&since(read([502, 99, u64::MAX])), &news);
}
