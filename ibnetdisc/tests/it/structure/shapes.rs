//! Shapes other than the plain fat tree.

use ibnetdisc::health::{Check, Checkup, Outcome};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::structure::{Structure, Switch, Tier};
use ibnetdisc::types::{Guid, Lid, NodeType};
use ibnetdisc::{FabricBuilder, Survey};

use super::site::{Design, FIRST_UPLINK, Site};
use super::{assert_sound, outcome, plain, said};
use crate::fabrics::client;

/// Switches with `hosts` each, and a cable between each two that are `joined`.
fn graph(count: usize, hosts: u8, joined: impl Fn(usize, usize) -> bool) -> Site {
    let mut site = Site::default();
    let mut used = vec![hosts; count];
    (0..count).for_each(|_| _ = site.add(1, "switch"));
    for a in 0..count {
        (1..=hosts).for_each(|port| _ = site.plug(&format!("n{a}-{port} mlx5_0"), (a, port)));
        for b in (0..a).filter(|&b| joined(a, b)) {
            site.cables.push([a, b].map(|it| {
                used[it] += 1;
                (it, used[it])
            }));
        }
    }
    site
}

#[track_caller]
fn assert_tiers_as_built(site: &Site) {
    let fabric = site.build();
    let structure = Structure::of(&fabric);
    for (index, device) in site.devices.iter().enumerate().filter(|(_, it)| it.tier > 0) {
        let switch = fabric.node(Site::guid(index)).and_then(|node| structure.switch(node));
        assert!(switch.is_none_or(|it| it.tier() == Some(device.tier)), "{device:?}: {switch:?}");
    }
}

#[test]
fn a_torus_mesh_dragonfly_or_chain_has_no_tiers() {
    let near = |a: usize, b: usize, side: usize| [1, side - 1].contains(&a.abs_diff(b));
    let torus = |side: usize| {
        move |a: usize, b: usize| {
            a / side == b / side && near(a % side, b % side, side)
                || a % side == b % side && near(a / side, b / side, side)
        }
    };
    for hosts in [1, 2, 8] {
        for (name, mut site) in [
            ("even torus", graph(16, hosts, torus(4))),
            ("odd torus", graph(25, hosts, torus(5))),
            ("mesh", graph(9, hosts, |a, b| a - b == 3 || a - b == 1 && a % 3 > 0)),
            ("full mesh", graph(5, hosts, |_, _| true)),
            ("hypercube", graph(8, hosts, |a, b| (a ^ b).is_power_of_two())),
            (
                "dragonfly",
                graph(20, hosts, |a, b| a / 4 == b / 4 || a % 4 == b / 4 && b % 4 + 1 == a / 4),
            ),
            ("ring", graph(6, hosts, |a, b| near(a, b, 6))),
            ("chain", graph(3, hosts, |a, b| a - b == 1)),
            ("long chain", graph(7, hosts, |a, b| a - b == 1)),
        ] {
            site.cut((1, hosts + 1));
            site.cables.push([(0, 60), (1, 60)]);
            let fabric = site.build();
            let structure = Structure::of(&fabric);
            assert_eq!(structure.tiers(), [], "{name} of {hosts}");
            assert!(structure.switches().iter().all(|switch| switch.tier().is_none()));
            assert_eq!(outcome(&fabric, Check::MissingUplink), Outcome::Skipped);
            assert_sound(&site);
        }
    }
}

#[test]
fn a_dead_switch_shows_in_a_fabric_without_tiers() {
    let site = graph(8, 2, |a, b| (a ^ b).is_power_of_two());
    let said_without = |device| {
        let sim = Simulator::new(&site.build());
        sim.apply(Change::PowerOff(Site::guid(device))).unwrap();
        let report = Checkup::of(&client(&sim).run(Survey::new()).unwrap()).run();
        let lost = report.findings().iter().filter(|it| it.check() == Check::MissingSwitch);
        Vec::from_iter(lost.map(|finding| finding.evidence()[0].clone()))
    };
    let lost = "3 ports that led to other switches are down, so cables or a switch are gone";
    assert_eq!(said_without(5), [lost]);
    assert_eq!(said_without(site.devices.len() - 1), [""; 0]);
}

#[test]
fn tiers_count_their_cables() {
    let fabric = plain(Design { pods: 2, trunk: 1, ..Design::SMALL }).build();
    let figures = |it: &Tier| {
        (it.switch_count(), it.downlink_count(), it.uplink_count(), it.oversubscription())
    };
    let tiers: Vec<_> = Structure::of(&fabric).tiers().iter().map(figures).collect();
    assert_eq!(tiers, [(32, 256, 128, Some(2.0)), (8, 128, 32, Some(4.0)), (16, 32, 0, None)]);
}

#[test]
fn one_host_is_enough_to_tell_the_tiers() {
    for pods in [1, 2, 3] {
        let mut site = plain(Design { pods, rails: 1, adapters: 1, ..Design::SMALL });
        for machine in site.machines.split_off(1) {
            site.switch_off(machine.adapters[0].0);
        }
        assert_tiers_as_built(&site);
        assert_sound(&site);
    }
}

#[test]
fn stray_cables_change_no_tier_and_no_pod() {
    let mut site = plain(Design { pods: 2, ..Design::SMALL });
    let (here, there) = (site.pods[0].0.clone(), site.pods[1].0.clone());
    site.swap((here[0], FIRST_UPLINK), (there[0], FIRST_UPLINK));
    site.cables.push([(here[1], 30), (here[2], 30)]);
    site.cables.push([(site.pods[0].1[0], 60), (site.pods[1].1[0], 60)]);
    // A core that is left with one pod looks much like a leaf with no hosts.
    site.cut((0, 2));
    assert_tiers_as_built(&site);
    let fabric = site.build();
    let structure = Structure::of(&fabric);
    let leaves = structure.switches().iter().filter(|switch| switch.tier() == Some(1));
    let pods: Vec<_> = leaves.filter_map(Switch::pod).collect();
    assert_eq!(pods, [[1; 16], [2; 16]].concat());
    let said = said(&site);
    let starts = [
        "it lacks 1 of 4 uplinks",
        "leaf-1-1 port 41 leads to spine-5 port 1, and by its peers it belongs on spine-1 port 1",
    ];
    assert!(said.len() == 2 && said.iter().zip(starts).all(|(a, b)| a.starts_with(b)), "{said:#?}");
}

#[test]
fn a_director_is_one_spine() {
    let mut site = plain(Design { rails: 1, adapters: 1, ..Design::SMALL });
    let lines = site.pods[0].1.clone();
    for port in FIRST_UPLINK..FIRST_UPLINK + 4 {
        let inner = site.add(2, "inner");
        site.devices[inner].chassis = Some(lines[0]);
        for (&line, far) in lines.iter().zip(1..) {
            site.devices[line].chassis = Some(lines[0]);
            site.cables.push([(line, port), (inner, far)]);
        }
    }
    let idle = site.add(1, "idle");
    site.join_pod(idle, 0, 0..8, 2);
    assert_tiers_as_built(&site);
    assert_sound(&site);
    let fabric = site.build();
    let structure = Structure::of(&fabric);
    assert_eq!(Vec::from_iter(structure.tiers().iter().map(Tier::switch_count)), [5, 1]);
    assert_eq!(structure.tiers()[1].downlink_count(), 40);
}

#[test]
fn the_planes_of_a_port_are_one_adapter() {
    let mut builder = FabricBuilder::new();
    let mut guids = (1..).map(Guid::new);
    let chips = [1, 2].map(|rail| {
        [1, 2, 3, 4].map(|plane| {
            let chip = builder.add_node(guids.next().unwrap(), NodeType::SWITCH, 148).unwrap();
            let name = format!("MF0;leaf-{rail}:Q3400_RA/U{plane}");
            builder.node_mut(chip).description(&*name).system_image_guid(Guid::new(rail << 32));
            chip
        })
    });
    for (host, rail) in (1..=3).flat_map(|host| [(host, 0), (host, 1)]) {
        let guid = guids.next().unwrap();
        let adapter = builder.add_node(guid, NodeType::CA, 4).unwrap();
        builder.node_mut(adapter).description(&*format!("gpu{host} mlx5_{rail}"));
        // The first plane of one adapter is down.
        for (&chip, plane) in chips[rail].iter().zip(1..).skip(usize::from(host == 2 && rail == 0))
        {
            builder.port_mut(adapter, plane).unwrap().guid(guid).lid(Lid::new(guid.get() as u16));
            builder.link((adapter, plane), (chip, host)).unwrap();
        }
    }
    let fabric = builder.build();
    let structure = Structure::of(&fabric);
    for host in structure.hosts() {
        let rails: Vec<_> = host.adapters().iter().map(|adapter| adapter.rail()).collect();
        assert_eq!(rails, [Some(1), Some(2)]);
    }
    let last = structure.switches().last().unwrap();
    assert_eq!(
        (last.name(), last.chassis().chips().len(), last.plane(), last.rail()),
        ("leaf-2", 4, 2, Some(2))
    );
    assert_eq!(super::faults(&fabric), []);
}
