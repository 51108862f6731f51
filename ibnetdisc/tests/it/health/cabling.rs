use ibnetdisc::health::Report;
use ibnetdisc::sim::Change;
use ibnetdisc::types::LinkSpeed;

use super::{LEAF_1, LEAF_2, Plan, assert_findings, examine};
use crate::fabrics::key;

fn changed(change: impl FnOnce(&mut Plan)) -> Report {
    examine(&Plan::new().with(change).sim(), Some(&Plan::new().build()))
}

fn cut(ports: &[(u64, u8)]) -> Report {
    let sim = Plan::new().sim();
    ports.iter().for_each(|&(node, number)| sim.apply(Change::Cut(key(node, number))).unwrap());
    examine(&sim, Some(&Plan::new().build()))
}

#[test]
fn a_pulled_cable_is_named_by_both_ends() {
    let report = cut(&[(LEAF_2, 13)]);
    assert_findings(&report, &["critical missing-cable"]);
    let line = report.findings()[0].to_string();
    assert!(line.contains("leaf-2 port 13") && line.contains("spine-2 port 3"), "{line}");
    let host =
        "critical missing-node: leaf-2 port 2 <-> host-7 mlx5_0 port 1: host-7 mlx5_0 is gone";
    assert_findings(&cut(&[(7, 1)]), &[host]);
}

#[test]
fn a_dead_switch_is_one_finding() {
    let report = cut(&[11, 12, 13, 14].map(|port| (LEAF_2, port)));
    let gone = "critical missing-node: leaf-2: the switch is gone, with 5 adapters and 4 cables";
    assert_findings(&report, &[gone]);
}

#[test]
fn a_moved_cable_is_neither_missing_nor_extra() {
    let moved = "warning moved-cable: leaf-2 port 9 <-> host-2 mlx5_0 port 1: the plug in leaf-2 \
                 port 9 belongs in leaf-1 port 2";
    assert_findings(&changed(|plan| plan.replug((LEAF_1, 2), (LEAF_2, 9))), &[moved]);

    let swapped = changed(|plan| {
        [(2, 9), (3, 2), (9, 3)]
            .into_iter()
            .for_each(|(a, b)| plan.replug((LEAF_1, a), (LEAF_1, b)));
    });
    assert_findings(&swapped, &["warning moved-cable"]);
    assert!(swapped.findings()[0].evidence()[0].ends_with("are swapped"));
}

#[test]
fn an_extra_cable_or_node_is_a_warning() {
    let cable = changed(|plan| plan.links.push([(LEAF_1, 9), (LEAF_2, 9)]));
    assert_findings(&cable, &["warning extra-cable: leaf-1 port 9 <-> leaf-2 port 9"]);
    let host = changed(|plan| {
        plan.add(11, "new mlx5_0");
        plan.links.push([(11, 1), (LEAF_1, 9)]);
    });
    assert_findings(&host, &["warning extra-cable: leaf-1 port 9 <-> new mlx5_0 port 1"]);
}

#[test]
fn a_replaced_switch_is_a_note_and_a_renamed_one_is_nothing() {
    assert_findings(&changed(|plan| plan.node(LEAF_2).guid = 99), &["info replaced-node: leaf-2"]);
    assert_findings(&changed(|plan| plan.node(LEAF_2).name = "other".into()), &[]);
}

#[test]
fn a_link_may_be_faster_than_expected_but_not_slower() {
    let slower = changed(|plan| plan.node(2).speed = LinkSpeed::EDR);
    assert_findings(&slower, &["warning slower-than-expected: leaf-1 port 2 <-> host-2 mlx5_0"]);
    let expected = Plan::new().with(|plan| plan.node(2).speed = LinkSpeed::EDR).build();
    assert_findings(&examine(&Plan::new().sim(), Some(&expected)), &[]);
}
