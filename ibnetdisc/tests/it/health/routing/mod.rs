mod credit;
mod files;
mod multicast;
mod random;

use std::fmt::Write;

use ibnetdisc::Fabric;
use ibnetdisc::health::{Check, Checkup, Outcome, Report};
use ibnetdisc::routes::Routing;
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::Lid;

use super::{LEAF_1, LEAF_2, Plan, SPINE_1, SPINE_2, assert_findings, discover, examine};
use crate::fabrics::{client, guid};

fn read(sim: &Simulator) -> (Fabric, Routing) {
    let fabric = discover(sim);
    let routing = client(sim).run(Routing::read(&fabric)).unwrap();
    (fabric, routing)
}

fn parse(text: &str) -> Routing {
    Routing::from_reader(text.as_bytes()).unwrap()
}

/// The report of the checks of routes alone.
fn judge(fabric: &Fabric, routing: &Routing) -> Report {
    let is_ours = |check: &Check| {
        ["route-", "credit-", "multicast-"].iter().any(|start| check.name().starts_with(start))
    };
    Checkup::new(fabric).routing(routing).ignore(Check::all().filter(|it| !is_ours(it))).run()
}

/// The unicast tables as OpenSM writes them into `opensm.fdbs`.
fn fdbs(fabric: &Fabric, routing: &Routing) -> String {
    let top = fabric.nodes().filter_map(|node| node.lid()).max().unwrap().get();
    let mut text = String::new();
    for switch in fabric.switches() {
        writeln!(text, "dump_ucast_routes: Switch {}", switch.guid()).unwrap();
        text += "LID    : Port : Hops : Optimal\n";
        for lid in 1..=top {
            let port = routing.entry(switch, Lid::new(lid)).unwrap().port();
            let port = port.map_or("UNREACHABLE".into(), |it| format!("{it:03}  : 01   : yes"));
            writeln!(text, "0x{lid:04X} : {port}").unwrap();
        }
    }
    text
}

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
                no route; this cuts off 5 of 90 pairs of hosts";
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

#[test]
fn the_holes_of_one_routing_are_one_finding() {
    let there = (6..=10).map(|lid| (LEAF_1, lid, None));
    let holes = Vec::from_iter(there.chain((1..=5).map(|lid| (LEAF_2, lid, None))));
    let sim = Plan::new().sim();
    for (switch, lid, port) in holes {
        sim.set_route(guid(switch), Lid::new(lid as u16), port).unwrap();
    }
    let (fabric, routing) = read(&sim);
    let cut = "critical route-unreachable: on 2 switches, packets for LID 1 (host-1 mlx5_0 port 1) \
               and 9 more have no route; this cuts off 50 of 90 pairs of hosts";
    assert_findings(&judge(&fabric, &routing), &[cut]);
}

#[test]
fn crowded_uplinks_are_a_warning_and_a_difference_by_rounding_is_none() {
    let crowd = |lids: std::ops::RangeInclusive<u64>| {
        routed(&Vec::from_iter(lids.map(|lid| (LEAF_1, lid, Some(11)))))
    };
    let crowded = "warning route-imbalance: leaf-1 port 11 carries 5 destinations and port 12 \
                   carries 0, where 4 like ports could have 2 each";
    assert_findings(&crowd(6..=10), &[crowded]);
    assert_findings(&crowd(6..=6), &[]);
}

#[test]
fn a_port_that_cannot_do_its_neighbours_work_is_no_sibling() {
    // Spine 2 has no cable to leaf 2, so leaf 1 rightly sends it nothing.
    let plan = Plan::new().with(|plan| plan.links.retain(|[a, b]| (a.0, b.0) != (LEAF_2, SPINE_2)));
    let (fabric, routing) = read(&plan.sim());
    let (audit, leaf) = (routing.audit(&fabric), fabric.node(guid(LEAF_1)).unwrap());
    assert_eq!(audit.siblings(leaf), [[11, 12].map(|port| leaf.port(port).unwrap())]);
    assert_eq!(audit.load(leaf.port(13).unwrap()), Some(0));
    assert_findings(&judge(&fabric, &routing), &[]);
}

#[test]
fn a_path_that_is_longer_than_it_need_be_is_noted() {
    let plan = Plan::new().with(|plan| plan.links.push([(SPINE_1, 9), (SPINE_2, 9)]));
    let sim = plan.sim();
    sim.set_route(guid(LEAF_1), Lid::new(8), Some(11)).unwrap();
    sim.set_route(guid(SPINE_1), Lid::new(8), Some(9)).unwrap();
    let (fabric, routing) = read(&sim);
    let detour = "info route-imbalance: the path of 5 of 90 pairs of hosts is longer than it need \
                  be; from leaf-1 to host-8 mlx5_0 port 1 it has 4 switches, where 3 do";
    assert_findings(&judge(&fabric, &routing), &[detour]);
}

#[test]
fn a_switch_that_keeps_its_table_is_a_warning_and_no_credit_loop_is_ruled_out() {
    let sim = Plan::new().sim();
    let fabric = discover(&sim);
    sim.apply(Change::Silence(guid(LEAF_2))).unwrap();
    let routing = client(&sim).run(Routing::read(&fabric)).unwrap();
    let report = Checkup::new(&fabric).routing(&routing).run();
    assert_findings(&report, &["warning no-answer: leaf-2: its forwarding table could not be"]);
    assert_eq!(super::outcome(&report, Check::CreditLoop), Outcome::Skipped);
}

#[test]
fn the_report_says_that_adaptive_routing_is_not_judged() {
    let reason = routed(&[]).reason(Check::CreditLoop).map(str::to_owned);
    assert!(reason.unwrap().contains("adaptive routing is not judged"));
}

#[test]
fn nothing_has_to_cross_from_one_plane_to_another() {
    let mut topology = String::new();
    for host in [1, 2] {
        let ports = [1, 2].map(|plane| format!("[{plane}]({host}1) \"p{plane}\"[{host}]\n"));
        write!(topology, "caguid=0x{host}0\nCa 2 \"h{host}\"\n{}\n", ports.concat()).unwrap();
    }
    let mut dump = String::new();
    for plane in [1, 2] {
        let ports = format!("[1] \"h1\"[{plane}]\n[2] \"h2\"[{plane}]\n");
        write!(topology, "switchguid=0xa{plane}\nSwitch 4 \"p{plane}\"\n{ports}\n").unwrap();
        let rows = format!("0x0001 001\n0x0002 002\n0x000{} 000\n", plane + 2);
        write!(dump, "Unicast lids [0-4] of switch guid 0xa{plane}\n{rows}4 lids dumped\n")
            .unwrap();
    }
    let mut builder = ibnetdisc::format::topology::parse(&topology).unwrap().into_builder();
    for (node, port, lid) in [(0x10, 1, 1), (0x10, 2, 1), (0x20, 1, 2), (0x20, 2, 2)]
        .into_iter()
        .chain([(0xa1, 0, 3), (0xa2, 0, 4)])
    {
        let node = builder.find(ibnetdisc::types::Guid::new(node)).unwrap();
        builder.port_mut(node, port).unwrap().lid(Lid::new(lid));
    }
    let fabric = builder.build();
    assert_findings(&judge(&fabric, &parse(&dump)), &[]);
    let broken = parse(&dump.replacen("0x0002 002\n", "", 1)).audit(&fabric);
    assert_eq!((broken.cut_off_pairs(), broken.pairs()), (1, 4));
}
