use ibnetdisc::health::Report;
use ibnetdisc::types::Lid;

use super::{LEAF_1, LEAF_2, Plan, SPINE_1, SPINE_2, assert_findings, examine};
use crate::fabrics::guid;

/// Each route is a switch, a LID and the port that leads to it.
fn routed(routes: &[(u64, u64, Option<u8>)]) -> Report {
    let sim = Plan::new().sim();
    for &(switch, lid, port) in routes {
        sim.set_route(guid(switch), Lid::new(lid as u16), port).unwrap();
    }
    examine(&sim, None)
}

#[test]
fn a_hole_on_a_hosts_path_is_critical() {
    let hole = "critical route-unreachable: leaf-2: packets for LID 3 (host-3 mlx5_0 port 1) have \
                no route";
    assert_findings(&routed(&[(LEAF_2, 3, None)]), &[hole]);
    assert_findings(&routed(&[(LEAF_2, 3, Some(1))]), &["critical route-unreachable: leaf-2"]);
}

#[test]
fn the_holes_that_up_down_routing_leaves_between_spines_are_a_note() {
    let report = routed(&[(SPINE_1, SPINE_2, None), (SPINE_2, SPINE_1, None)]);
    assert_findings(&report, &["info route-unreachable: 2 routes missing on 2 switches"]);
}

#[test]
fn a_loop_is_one_finding_and_a_detour_is_none() {
    let circle = "critical route-loop: packets for LID 3 (host-3 mlx5_0 port 1) circle among 2";
    assert_findings(&routed(&[(LEAF_2, 3, Some(11)), (SPINE_1, 3, Some(3))]), &[circle]);
    assert_findings(&routed(&[(LEAF_2, 3, Some(13)), (SPINE_1, 3, Some(3))]), &[]);
    assert_findings(&routed(&[(LEAF_1, 7, Some(14))]), &[]);
}
