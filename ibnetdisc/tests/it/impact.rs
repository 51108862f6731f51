//! What an outage costs, on fabrics that can be reckoned by hand and against a plain maximum flow.

use std::collections::{BTreeMap, BTreeSet};

use ibnetdisc::impact::{Fate, Impact, Loss, Outage};
use ibnetdisc::names::{Directory, NameMap};
use ibnetdisc::sim::Shape;
use ibnetdisc::structure::Structure;
use ibnetdisc::types::{Guid, LinkSpeed, LinkWidth, NodeType, Rate};
use ibnetdisc::{Fabric, FabricBuilder, Link, Node};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::sample::{Index, select};

use crate::fabrics::{cabled, for_all};

fn without<'a>(fabric: &'a Fabric, things: &[&str]) -> Impact<'a> {
    let directory = Directory::of(fabric, &NameMap::new());
    let mut outage = Outage::new();
    for thing in things {
        for target in directory.targets(fabric, thing).unwrap() {
            outage = outage.without(target);
        }
    }
    Impact::of(&Structure::of(fabric), &outage)
}

/// How many hosts are cut off, and how many keep each share, in thousandths.
fn cost(fabric: &Fabric, things: &[&str]) -> (usize, Vec<(u32, usize)>) {
    let impact = without(fabric, things);
    let mut shares = BTreeMap::new();
    for host in impact.slowed() {
        *shares.entry((1000.0 * host.share()).round() as u32).or_default() += 1;
    }
    (impact.cut_off().len(), shares.into_iter().collect())
}

/// A fabric from the names of its devices: those that begin with `host` are adapters.
fn wired(cables: impl IntoIterator<Item = (String, String)>) -> Fabric {
    let mut builder = FabricBuilder::new();
    let mut devices = BTreeMap::new();
    for (a, b) in cables {
        let ends = [a, b].map(|name| {
            let guid = Guid::new(devices.len() as u64 + 1);
            let (node, used) = devices.entry(name.clone()).or_insert_with(|| {
                let (kind, ports) = if name.starts_with("host") {
                    (NodeType::CA, 1)
                } else {
                    (NodeType::SWITCH, 36)
                };
                let node = builder.add_node(guid, kind, ports).unwrap();
                builder.node_mut(node).description(name.as_str());
                (node, 0)
            });
            *used += 1;
            builder.port_mut(*node, *used).unwrap().width(LinkWidth::X4).speed(LinkSpeed::NDR);
            (*node, *used)
        });
        builder.link(ends[0], ends[1]).unwrap();
    }
    builder.build()
}

/// Four leaves, each with so many hosts and a cable to each of these switches.
fn leaves(hosts: usize, above: &[&str]) -> Vec<(String, String)> {
    let mut cables = Vec::new();
    for leaf in 1..=4 {
        let name = format!("leaf-{leaf}");
        cables.extend(above.iter().map(|upper| (name.clone(), (*upper).to_owned())));
        cables.extend((1..=hosts).map(|host| (name.clone(), format!("host{leaf}{host} mlx5_0"))));
    }
    cables
}

#[test]
fn a_host_keeps_the_mean_of_its_rails() {
    let fabric = Shape::rail_optimised(32, 4).radix(16).build().unwrap();
    assert_eq!(cost(&fabric, &["leaf-2-1/9"]), (0, vec![(969, 8)]));
    assert_eq!(cost(&fabric, &["spine-1-3"]), (0, vec![(875, 32)]));
    assert_eq!(cost(&fabric, &["leaf-2-3"]), (0, vec![(750, 8)]));
    assert_eq!(cost(&fabric, &["leaf-2-3/1"]), (0, vec![(750, 1)]));
    assert_eq!(cost(&fabric, &["node-9"]), (1, vec![]));
    assert_eq!(cost(&fabric, &["leaf-2-1", "leaf-2-2", "leaf-2-3", "leaf-2-4"]), (8, vec![]));
    assert_eq!(without(&fabric, &[]).loss(), Loss::Nothing);
}

#[test]
fn an_xdr_cable_takes_all_its_planes_and_a_chip_takes_one() {
    let fabric = Shape::fat_tree(16).radix(8).speed(LinkSpeed::XDR).build().unwrap();
    assert_eq!(cost(&fabric, &["leaf-1-2/5"]), (0, vec![(750, 4)]));
    assert_eq!(cost(&fabric, &["leaf-1-2/1"]), (1, vec![]));
    assert_eq!(cost(&fabric, &["leaf-1-2"]), (4, vec![]));
    assert_eq!(cost(&fabric, &["MF0;leaf-1-2:Q3400_RA/U3"]), (0, vec![(750, 4)]));
    assert_eq!(cost(&fabric, &["MF0;spine-1-1:Q3400_RA/U3"]), (0, vec![(875, 16)]));
}

#[test]
fn without_any_spine_every_host_is_cut_off() {
    let fabric = wired(leaves(2, &["spine-1", "spine-2"]));
    assert_eq!(cost(&fabric, &["spine-1", "spine-2"]), (8, vec![]));
    assert_eq!(cost(&fabric, &["leaf-1/1", "leaf-1/2"]), (2, vec![]));
}

#[test]
fn spare_uplinks_go_first_and_a_thin_tier_counts_from_what_it_had() {
    let spines = ["spine-1", "spine-2", "spine-3", "spine-4"];
    let roomy = wired(leaves(3, &spines));
    assert_eq!(without(&roomy, &["spine-1"]).loss(), Loss::Nothing);
    assert_eq!(cost(&roomy, &["spine-1", "leaf-2/2"]), (0, vec![(667, 3)]));
    assert_eq!(cost(&wired(leaves(8, &spines)), &["leaf-2/1"]), (0, vec![(750, 8)]));
}

#[test]
fn a_slow_cable_costs_its_part() {
    let fabric = wired(leaves(2, &["spine-1", "spine-2"]));
    let cable = fabric.cables().find(|cable| cable.is_trunk()).unwrap();
    let outage = Outage::new().slowed(cable, Rate::from_bits_per_second(100_000_000_000));
    let impact = Impact::of(&Structure::of(&fabric), &outage);
    assert_eq!(Vec::from_iter(impact.slowed().iter().map(|host| host.share())), [0.625; 2]);
}

#[test]
fn a_director_loses_bandwidth_with_a_board() {
    let chip = |slot: &str| format!("MF0;core:MCS8500/{slot}/U1");
    let cards = [chip("L01"), chip("L02")];
    let mut cables = leaves(2, &[&cards[0], &cards[1]]);
    for card in &cards {
        cables.extend(["S01", "S01", "S02", "S02"].map(|board| (card.clone(), chip(board))));
    }
    let fabric = wired(cables);
    assert_eq!(cost(&fabric, &[&chip("S01")]), (0, vec![(500, 8)]));
    assert_eq!(cost(&fabric, &[&chip("L02")]), (0, vec![(500, 8)]));
    assert_eq!(cost(&fabric, &["leaf-3/1"]), (0, vec![(500, 2)]));
    assert_eq!(cost(&fabric, &["core"]), (8, vec![]));
}

#[test]
fn a_ring_has_hosts_that_are_cut_off_and_no_shares() {
    let switch = |at: usize| format!("switch-{}", at % 6);
    let hosts = (0..6).map(|at| (switch(at), format!("host{at} mlx5_0")));
    let fabric = wired(hosts.chain((0..6).map(|at| (switch(at), switch(at + 1)))));
    let one_cable = without(&fabric, &["switch-2/2"]);
    assert_eq!((one_cable.loss(), one_cable.is_measured()), (Loss::Bandwidth, false));
    assert_eq!(cost(&fabric, &["switch-2/2"]), (0, vec![]));
    assert_eq!(cost(&fabric, &["switch-2/2", "switch-2/3"]), (1, vec![]));
}

#[test]
fn switches_behind_the_outage_are_out_of_reach() {
    let links = [(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 2, 2), (2, 3, 3, 1)];
    let fabric = cabled(&[(1, 1), (2, 4), (3, 4), (4, 4)], &links);
    assert_eq!(without(&fabric, &["node 1/2"]).out_of_reach(), []);
    assert_eq!(without(&fabric, &["node 1/2", "node 1/3"]).out_of_reach().len(), 2);
    let own_cable = without(&fabric, &["node 1/1"]);
    assert_eq!(own_cable.out_of_reach().len(), 3);
    assert_eq!(own_cable.fate(fabric.origin().unwrap()), Fate::CutOff);
}

/// What each node can send to each other, with a source and a sink after the nodes.
type Capacities = Vec<Vec<u64>>;

/// Ford and Fulkerson's method, as in a textbook.
fn maximum_flow(mut room: Capacities) -> u64 {
    fn push(room: &mut Capacities, seen: &mut [bool], from: usize, most: u64) -> u64 {
        if from == room.len() - 1 {
            return most;
        }
        seen[from] = true;
        for to in 0..room.len() {
            if !seen[to] && room[from][to] > 0 {
                let sent = push(room, seen, to, most.min(room[from][to]));
                if sent > 0 {
                    room[from][to] -= sent;
                    room[to][from] += sent;
                    return sent;
                }
            }
        }
        0
    }
    let (size, mut total) = (room.len(), 0);
    while let sent @ 1.. = push(&mut room, &mut vec![false; size], size - 2, u64::MAX) {
        total += sent;
    }
    total
}

/// The tier by the generator's name, and not by what `structure` makes of the fabric.
fn height(node: Node<'_>) -> usize {
    let name = node.description().unwrap().to_string();
    ["node", "leaf", "spine", "core"].iter().position(|kind| name.starts_with(kind)).unwrap()
}

#[test]
fn those_who_keep_least_get_all_that_a_maximum_flow_could_give_them() {
    let shapes = select(&[(8, 4), (16, 4), (18, 6), (36, 6), (32, 8)]);
    let levels_seen = std::cell::Cell::new(0);
    let damage = vec((any::<Index>(), 0..4_u64), 0..14);
    for_all(60, (shapes, damage), |((hosts, radix), damage)| {
        let fabric = Shape::fat_tree(hosts).radix(radix).build().unwrap();
        let trunks = Vec::from_iter(fabric.cables().filter(|cable| cable.is_trunk()));
        let (mut outage, mut left) = (Outage::new(), BTreeMap::new());
        for (which, lanes) in damage {
            let cable = *which.get(&trunks);
            outage = outage.slowed(cable, Rate::from_bits_per_second(lanes * 100_000_000_000));
            let least = left.entry(cable.key()).or_insert(lanes);
            *least = lanes.min(*least);
        }
        let impact = Impact::of(&Structure::of(&fabric), &outage);
        let lanes = |link: Link<'_>| left.get(&link.key()).copied().unwrap_or(4);
        let share =
            |host: Node<'_>| match impact.fate(fabric.port(host.port(1).unwrap().key()).unwrap()) {
                Fate::Untouched => Some(1_000_000),
                Fate::Slowed(share) => Some((share * 1e6).round() as u64),
                Fate::Unknown => panic!("every port was explored"),
                Fate::CutOff => None,
            };

        let size = fabric.node_count() + 2;
        let mut room = vec![vec![0; size]; size];
        for link in fabric.links() {
            let mut ends = link.ends().map(|end| end.node());
            ends.sort_by_key(|&end| height(end));
            room[ends[0].index()][ends[1].index()] += lanes(link);
        }
        let top = fabric.switches().map(height).max().unwrap();
        for switch in fabric.switches().filter(|&switch| height(switch) == top) {
            room[switch.index()][size - 1] = 1000;
        }
        let levels: BTreeSet<u64> = fabric.cas().filter_map(share).collect();
        levels_seen.set(levels_seen.get().max(levels.len()));
        for level in levels {
            let (mut room, mut ours) = (room.clone(), 0);
            for host in fabric.cas() {
                if let Some(share) = share(host).filter(|&share| share <= level) {
                    room[size - 2][host.index()] = 4;
                    ours += 4 * share;
                }
            }
            let plain = maximum_flow(room) * 1_000_000;
            assert!(ours.abs_diff(plain) < 1000, "{ours} and {plain}, up to a share of {level}");
        }
    });
    assert!(levels_seen.get() >= 4, "at most {levels_seen:?} different shares");
}
