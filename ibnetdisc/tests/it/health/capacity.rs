//! Half-rate cards and multi-plane ports.

use ibnetdisc::format::snapshot;
use ibnetdisc::health::{Check, Checkup, Memory, Verdict};
use ibnetdisc::sim::{Change, Shape, Simulator};
use ibnetdisc::types::{Counter, Guid, Lid, LinkSpeed, LinkWidth, NodeType};
use ibnetdisc::{Fabric, FabricBuilder, Survey};

use super::{Plan, assert_findings, discover, examine};
use crate::fabrics::{client, guid, key};

fn at_half(hosts: &[u64], width: LinkWidth, speed: LinkSpeed) -> Simulator {
    let sim = Plan::new().sim();
    hosts.iter().for_each(|&host| sim.apply(Change::Degrade(key(host, 1), width, speed)).unwrap());
    sim
}

#[test]
fn cards_that_all_reach_their_width_or_their_speed_are_one_note() {
    for (width, speed) in [(LinkWidth::X2, LinkSpeed::HDR), (LinkWidth::X4, LinkSpeed::EDR)] {
        for hosts in [&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10][..], &[6, 7, 8, 9, 10]] {
            let note = format!("info link-degraded: {} adapters run at half", hosts.len());
            assert_findings(&examine(&at_half(hosts, width, speed), None), &[&note]);
        }
    }
}

#[test]
fn half_the_rate_among_full_cards_or_less_among_half_ones_is_a_fault() {
    let lone = at_half(&[7], LinkWidth::X2, LinkSpeed::HDR);
    assert_findings(&examine(&lone, None), &["warning link-degraded: leaf-2 port 2"]);

    // Hosts of the same series on the same leaf run at the full rate.
    let some = at_half(&[6, 7, 8, 9], LinkWidth::X2, LinkSpeed::HDR);
    let report = examine(&some, None);
    assert_findings(&report, &["warning link-degraded: leaf-2: 4 of its"]);
    assert_eq!(report.work_list().tasks().len(), 4);

    let worse = at_half(&[6, 7, 8, 9, 10], LinkWidth::X2, LinkSpeed::HDR);
    worse.apply(Change::Degrade(key(7, 1), LinkWidth::X2, LinkSpeed::EDR)).unwrap();
    let findings = ["warning link-degraded: leaf-2 port 2", "info link-degraded: 4 adapters"];
    assert_findings(&examine(&worse, None), &findings);
}

/// Three adapters, each with a plane on four switch chips that form a chain.
fn planed() -> FabricBuilder {
    let mut builder = FabricBuilder::new();
    let join = |builder: &mut FabricBuilder, a, b| {
        builder.link(a, b).unwrap();
        for (node, number) in [a, b] {
            builder.port_mut(node, number).unwrap().width(LinkWidth::X1).speed(LinkSpeed::XDR);
        }
    };
    let chips = [101, 102, 103, 104].map(|id| {
        let chip = builder.add_node(guid(id), NodeType::SWITCH, 8).unwrap();
        builder.node_mut(chip).system_image_guid(guid(101));
        builder.port_mut(chip, 0).unwrap().lid(Lid::new(id as u16));
        chip
    });
    chips.windows(2).for_each(|pair| join(&mut builder, (pair[0], 7), (pair[1], 6)));
    for host in 1..=3 {
        let adapter = builder.add_node(guid(host.into()), NodeType::CA, 4).unwrap();
        builder.node_mut(adapter).description(&*format!("gpu-{host} mlx5_0"));
        for (plane, chip) in (1..).zip(chips) {
            builder
                .port_mut(adapter, plane)
                .unwrap()
                .guid(guid(host.into()))
                .lid(Lid::new(host.into()));
            join(&mut builder, (adapter, plane), (chip, host));
        }
    }
    builder.set_origin(builder.find(guid(1)).unwrap(), 1).unwrap();
    builder
}

#[test]
fn planes_are_no_duplicates_and_their_rates_add_up() {
    let sim = Simulator::new(&planed().build());
    let fabric = discover(&sim);
    assert_eq!(fabric.problems().count(), 0);
    let port = fabric.port(key(2, 3)).unwrap();
    assert_eq!((port.plane(), port.planes().count()), (Some(3), 4));
    assert_eq!(port.rate().unwrap().to_string(), "800 Gb/s");
    assert_eq!(port.peer().unwrap().plane(), None);
    assert_eq!(examine(&sim, None).verdict(), Verdict::Healthy);

    sim.apply(Change::SetCounter(key(2, 3), Counter::SYMBOL_ERRORS, 500)).unwrap();
    let report = examine(&sim, None);
    assert_findings(&report, &["warning counter-threshold"]);
    assert_eq!(report.findings()[0].ends()[1].key(), Some(key(2, 3)));
}

#[test]
fn a_plane_that_is_down_degrades_its_port() {
    let sim = Simulator::new(&planed().build());
    sim.apply(Change::Cut(key(2, 3))).unwrap();
    let finding = "runs on 3 of its 4 planes, at 600 Gb/s";
    let report = Checkup::new(&discover(&sim)).run();
    assert_findings(&report, &["warning link-degraded"]);
    assert_eq!(report.findings()[0].evidence(), [finding]);
    assert_eq!(report.findings()[0].ends()[1].key(), Some(key(2, 1)));
}

#[test]
fn an_old_switch_chip_that_a_file_types_as_an_adapter_has_no_planes() {
    let mut builder = FabricBuilder::new();
    let switch = builder.add_node(guid(101), NodeType::SWITCH, 24).unwrap();
    let chip = builder.add_node(guid(1), NodeType::CA, 8).unwrap();
    for port in 1..=3 {
        let end = builder.port_mut(chip, port).unwrap().guid(guid(1)).lid(Lid::new(1));
        end.width(LinkWidth::X4).speed(LinkSpeed::SDR);
        builder.link((chip, port), (switch, port)).unwrap();
    }
    let fabric = builder.build();
    assert_eq!(fabric.cables().count(), 3);
    assert_findings(&Checkup::new(&fabric).run(), &[]);
}

#[test]
fn one_lid_on_two_nodes_or_one_guid_with_two_lids_remains_a_fault() {
    let with_lid = |planes: &[u8], lid| {
        let mut builder = planed();
        for &plane in planes {
            builder.port_mut(builder.find(guid(2)).unwrap(), plane).unwrap().lid(Lid::new(lid));
        }
        Checkup::new(&builder.build()).run().findings()[0].check()
    };
    assert_eq!(with_lid(&[1, 2, 3, 4], 3), Check::DuplicateLid);
    assert_eq!(with_lid(&[4], 9), Check::DuplicateGuid);
}

#[test]
fn a_snapshot_that_calls_planes_duplicates_loads_without_that() {
    let mut saved = Vec::new();
    snapshot::write(&planed().build(), &mut saved).unwrap();
    let mut saved: serde_json::Value = serde_json::from_slice(&saved).unwrap();
    let twice = |node: Guid| {
        serde_json::json!({
            "kind": "duplicate_lid", "lid": 2, "node": node, "port": 2, "other": {"node": guid(2), "port": 1},
        })
    };
    saved["problems"] = serde_json::json!([twice(guid(2)), twice(guid(3))]);
    let fabric: Fabric = serde_json::from_str(&saved.to_string()).unwrap();
    let kept: Vec<_> = fabric.problems().map(|problem| problem.port()).collect();
    assert_eq!(kept, [Some(key(3, 2))]);
}

/// The verdict of a look that `memory` takes in.
fn verdict(sim: &Simulator, memory: &mut Memory) -> Verdict {
    let look = client(sim).run(Survey::new()).unwrap();
    memory.judge(Checkup::of(&look), look.time()).0.verdict()
}

#[test]
fn cards_that_were_seen_at_the_full_rate_are_no_half_rate_cards() {
    let all_of_a_leaf = |sim: &Simulator, width| {
        for host in 6..=10 {
            sim.apply(Change::Degrade(key(host, 1), width, LinkSpeed::HDR)).unwrap();
        }
    };
    let (sim, mut memory) = (Plan::new().sim(), Memory::new());
    assert_eq!(verdict(&sim, &mut memory), Verdict::Healthy);
    all_of_a_leaf(&sim, LinkWidth::X2);
    assert_eq!(verdict(&sim, &mut memory), Verdict::Warning);
    let mut stored = serde_json::from_value(serde_json::json!(memory)).unwrap();
    assert_eq!(verdict(&sim, &mut stored), Verdict::Warning);

    // Those that are back at their half rate never had more.
    let mut memory = Memory::new();
    for (width, expected) in [
        (LinkWidth::X2, Verdict::Healthy),
        (LinkWidth::X1, Verdict::Warning),
        (LinkWidth::X2, Verdict::Healthy),
    ] {
        all_of_a_leaf(&sim, width);
        assert_eq!(verdict(&sim, &mut memory), expected);
    }
}

#[test]
fn planes_that_every_host_has_lost_are_found_by_their_counts_or_by_a_memory() {
    let fabric = Shape::fat_tree(8).radix(16).speed(LinkSpeed::XDR).build().unwrap();
    let (sim, mut memory) = (Simulator::new(&fabric), Memory::new());
    assert_eq!(verdict(&sim, &mut memory), Verdict::Healthy);
    let on_two_planes = |change: &str, rest: &str| {
        for (chip, port) in (1..=8).flat_map(|port| [(3, port), (4, port)]) {
            sim.perform(&format!("{change} MF0;leaf-1-1:Q3400_RA/U{chip} {port} {rest}")).unwrap();
        }
    };
    on_two_planes("cut", "");
    assert_eq!(verdict(&sim, &mut Memory::new()), Verdict::Warning);

    // Without a trace, they look like adapters with two planes.
    on_two_planes("set", "LinkDownedCounter 0");
    assert_eq!(verdict(&sim, &mut Memory::new()), Verdict::Healthy);
    assert_eq!(verdict(&sim, &mut memory), Verdict::Warning);
}
