//! A ring of five switches, whose shortest paths make a credit loop each way round.

use ibnetdisc::health::{Check, Outcome, Verdict};
use ibnetdisc::ibmad::wire::Attribute;
use ibnetdisc::ibmad::wire::sa::PathRecord;
use ibnetdisc::ibmad::wire::smp::SlToVlMappingTable;
use ibnetdisc::routes::{ReadTables, Routing};
use ibnetdisc::sim::Simulator;
use ibnetdisc::types::Lid;

use super::super::{Plan, assert_findings, discover, outcome};
use super::{fdbs, judge, parse, read};
use crate::fabrics::{client, guid, tapped};

const LOOP: &str = "credit-loop: 5 links wait for each other in a circle; ";

/// Host N is on switch 100 + N, whose port 2 leads to port 3 of the next.
fn ring(size: u64) -> Simulator {
    let mut plan = Plan { nodes: Vec::new(), links: Vec::new() };
    for n in 1..=size {
        plan.add(n, &format!("host-{n}"));
        plan.add(100 + n, &format!("sw-{n}"));
        plan.links.extend([[(n, 1), (100 + n, 1)], [(100 + n, 2), (101 + n % size, 3)]]);
    }
    plan.sim()
}

/// The level that breaks both loops: 1 for the paths that pass switch 1.
fn level(from: u16, to: u16) -> u8 {
    u8::from([(5, 2), (2, 5)].contains(&(from, to)))
}

fn levels(level: impl Fn(u16, u16) -> Option<u8>) -> String {
    let pairs = (1..=5).flat_map(|from| (1..=5).map(move |to| (from, to)));
    let line = |(from, to)| Some(format!("{} {to} {}\n", guid(u64::from(from)), level(from, to)?));
    pairs.filter_map(line).collect()
}

/// Each switch's SL-to-VL tables, all alike.
fn lanes(map: &str) -> String {
    let turns = || (1..=3).flat_map(|exit| (1..=3).map(move |entry| (entry, exit)));
    let rows = String::from_iter(turns().map(|(entry, exit)| format!("{entry} {exit} : {map}\n")));
    (101..=105).map(|id| format!("Switch {}, base LID {id}, \"sw\"\n{rows}", guid(id))).collect()
}

#[test]
fn a_loop_is_shown_port_by_port_and_proven_with_few_mads() {
    let sim = ring(5);
    let (fabric, mut client) = (discover(&sim), client(&sim));
    let routing = client.run(Routing::read(&fabric)).unwrap();
    let report = judge(&fabric, &routing);
    let steps = "sw-1 port 2 -> sw-2 port 3, on VL 0; sw-2 port 2 -> sw-3 port 3, on VL 0";
    assert_findings(&report, &[&format!("critical {LOOP}{steps}")]);
    assert!(report.findings()[0].advice().contains("updn"));

    let all = client.stats();
    client.run(ReadTables::new(&fabric)).unwrap();
    client.run(ReadTables::new(&fabric).multicast()).unwrap();
    client.run(ibnetdisc::routes::AdaptiveRouting::read(&fabric)).unwrap();
    // The members of groups, then for each link of the loop a path, and its two turns.
    assert_eq!((all.gmps, 2 * all.smps - client.stats().smps), (1 + 5, 2 * 5));
}

#[test]
fn a_ring_of_three_has_no_path_of_two_links_and_so_no_loop() {
    let (fabric, routing) = read(&ring(3));
    assert_eq!(outcome(&judge(&fabric, &routing), Check::CreditLoop), Outcome::Passed);
}

#[test]
fn the_levels_of_the_sa_break_the_loop_unless_they_share_a_lane() {
    let report = |shares_lane: bool| {
        let sim = ring(5);
        let fabric = discover(&sim);
        let mut client = tapped(&sim, move |_, header, data| {
            if header.attribute_id() == PathRecord::ID {
                // The SA's data start 8 bytes before those of an SMP.
                let (to, from) = (data[33].into(), data[35].into());
                data[45] |= level(from, to);
            } else if header.attribute_id() == SlToVlMappingTable::ID && shares_lane {
                data[..8].fill(0);
            }
            true
        });
        judge(&fabric, &client.run(Routing::read(&fabric)).unwrap())
    };
    assert_eq!(outcome(&report(false), Check::CreditLoop), Outcome::Passed);
    assert_findings(&report(true), &[&format!("critical {LOOP}")]);
}

#[test]
fn without_an_sa_the_loop_is_a_warning_that_says_what_it_assumes() {
    let sim = ring(5);
    let fabric = discover(&sim);
    let mut client = tapped(&sim, |_, header, _| header.attribute_id() != PathRecord::ID);
    let report = judge(&fabric, &client.run(Routing::read(&fabric)).unwrap());
    assert_findings(&report, &[&format!("warning {LOOP}assumed: all paths share one lane")]);
}

#[test]
fn files_prove_as_much_as_they_hold() {
    let (fabric, live) = read(&ring(5));
    let report = |more: &[&str]| {
        let tables = parse(&fdbs(&fabric, &live));
        judge(&fabric, &more.iter().map(|text| parse(text)).fold(tables, Routing::join))
    };
    let (flat, layered) = (levels(|_, _| Some(0)), levels(|from, to| Some(level(from, to))));
    let own_lanes = lanes("0 1 2 3 4 5 6 7 0 1 2 3 4 5 6 7");
    let one_lane = lanes(&"0 ".repeat(16));
    assert_findings(&report(&[]), &[&format!("warning {LOOP}assumed: all paths share")]);
    assert_findings(&report(&[&flat]), &[&format!("warning {LOOP}assumed: each service level")]);
    assert_findings(&report(&[&flat, &own_lanes]), &[&format!("critical {LOOP}")]);
    assert_findings(&report(&[&layered, &one_lane]), &[&format!("critical {LOOP}")]);

    for (files, assumes) in [(&[&*layered][..], true), (&[&layered, &own_lanes], false)] {
        let report = report(files);
        assert_eq!(report.verdict(), Verdict::Healthy);
        assert_eq!(report.reason(Check::CreditLoop).unwrap().contains("assumed"), assumes);
    }
    let some = levels(|from, to| (from != 3).then(|| level(from, to)));
    assert_eq!(report(&[&some, &own_lanes]).verdict(), Verdict::Unknown);
}

#[test]
fn a_table_that_changes_the_lane_on_the_way_breaks_the_loop() {
    let (fabric, live) = read(&ring(5));
    // Each first hop is on lane 0, and each second on lane 1.
    let mut tables = String::new();
    for (switch, exit, entry) in (101..=105).flat_map(|id| {
        [(2, 1), (2, 3), (3, 1), (3, 2)].map(|(exit, entry)| (guid(id), exit, entry))
    }) {
        let pair = if entry == 1 { " 0x00" } else { " 0x11" };
        tables += &format!("{switch} {entry} {exit}{}\n", pair.repeat(8));
    }
    let routing = parse(&(fdbs(&fabric, &live) + &levels(|_, _| Some(0)) + &tables));
    assert_eq!(outcome(&judge(&fabric, &routing), Check::CreditLoop), Outcome::Passed);
}

#[test]
fn a_loop_of_routes_is_not_also_a_credit_loop() {
    let sim = ring(3);
    (101..=103).for_each(|id| sim.set_route(guid(id), Lid::new(2), Some(2)).unwrap());
    let (fabric, routing) = read(&sim);
    let circle = "critical route-loop: packets for LID 2 (host-2 port 1) circle among 3 switches; \
                  this cuts off 2 of 6 pairs";
    assert_findings(&judge(&fabric, &routing), &[circle]);
}
