//! What is asked, and what a device that lacks or loses something costs.

use ibnetdisc::FabricBuilder;
use ibnetdisc::health::Checkup;
use ibnetdisc::ibmad::ErrorKind;
use ibnetdisc::types::{LinkSpeed, NodeType};

use super::*;
use crate::fabrics::{guid, key};

/// The ports with more symbol errors than a sound link has.
fn bad_ports(phy: &PhyReadings) -> Vec<PortKey> {
    let rates =
        phy.ports().filter_map(|port| Some((port.key(), port.errors.as_ref()?.symbol_ber?)));
    rates.filter(|(_, rate)| rate.get() > 1e-12).map(|(port, _)| port).collect()
}

fn with_errors(phy: &PhyReadings) -> usize {
    phy.ports().filter(|port| port.errors.is_some()).count()
}

#[test]
fn every_port_is_read_under_its_infiniband_number() {
    let site = Site::new().after(&["bit-errors leaf-1-2 3 1e-9", "bit-errors node-2 1 1e-9"]);
    let (phy, asked) = site.watch(site.sweep());
    assert_eq!((phy.nodes().len(), phy.ports().len(), phy.failures().len()), (16, 51, 0));
    let mut expected = [site.key("leaf-1-2", 3), site.key("node-2", 1)];
    let mut bad = bad_ports(&phy);
    expected.sort();
    bad.sort();
    assert_eq!(bad, expected);
    assert_eq!(with_errors(&phy), 2 * site.fabric.links().count());
    let is_of_port = |it: Asked| [PPCNT, PDDR].contains(&it.register);
    assert_eq!(count(&asked, |it| is_of_port(it) && it.index[2] >> 6 != 0), 0, "pnat is not 0");
    let blocks = [0, 1].map(|block| count(&asked, |it| is_of_port(it) && it.block == block));
    assert_eq!(blocks[0], blocks[1]);
}

#[test]
fn a_known_map_leaves_two_mads_a_port_and_one_a_switch() {
    let site = Site::new();
    let errors = || site.sweep().topics([Topic::Errors]);
    let (first, cold) = site.watch(errors());
    let (second, warm) = site.watch(errors().remembering(&first));
    assert_eq!((with_errors(&first), with_errors(&second)), (46, 46));
    assert_eq!(warm.len(), 2 * 46 + 5);
    assert!(count(&cold, |it| it.register == PLIB) >= 5 * 8);
    assert_eq!(site.watch(errors().remembering(&second)).1.len(), warm.len());
}

#[test]
fn the_search_for_one_port_stops_early_and_goes_on_later() {
    let site = Site::new().after(&["bit-errors leaf-1-2 3 1e-9"]);
    let leaf = site.node("leaf-1-2");
    let searched = |asked: &[Asked]| count(asked, |it| it.register == PLIB);
    let whole = searched(&site.watch(PhySweep::of_nodes([leaf])).1);
    let (mut last, mut parts) = (None, Vec::new());
    for port in leaf.ports() {
        let (phy, asked) = site.watch(PhySweep::of_ports([port, port]).remembering(&last));
        assert_eq!(
            (phy.ports().len(), bad_ports(&phy).len()),
            (1, usize::from(port.number() == 3))
        );
        parts.push(searched(&asked));
        last = Some(phy);
    }
    assert!(parts.iter().sum::<usize>() == whole && parts.contains(&0), "{parts:?}");
}

#[test]
fn a_switch_that_restarted_is_mapped_anew() {
    let site = Site::new();
    let (before, leaf) = (site.read(), site.lid("leaf-1-2"));
    // It has been up for longer than it had then, but not for as long as has passed.
    site.sim.advance(Duration::from_secs(100_000));
    let (_, asked) = site.spy(site.sweep().remembering(&before), move |it, mad| {
        if (it.lid, it.register) == (leaf, GENERAL_INFO) {
            mad[32 + 0x1c..][..4].copy_from_slice(&90_000u32.to_be_bytes());
        }
        true
    });
    let searches = |is_leaf| count(&asked, |it| it.register == PLIB && (it.lid == leaf) == is_leaf);
    assert!(searches(true) >= 8 && searches(false) == 0);
}

#[test]
fn cages_map_the_ports_where_plib_is_lacking() {
    for speed in [LinkSpeed::HDR, LinkSpeed::NDR, LinkSpeed::XDR] {
        let fabric = Shape::fat_tree(11).radix(8).speed(speed).planes(1).build().unwrap();
        let site = Site::of(&fabric).after(&["bit-errors leaf-1-2 6 1e-9"]);
        let (phy, asked) = site.spy(site.sweep().topics([Topic::Errors]), |it, mad| {
            if it.register == PLIB {
                refuse(mad, NO_SUCH_REGISTER);
            }
            true
        });
        assert_eq!((bad_ports(&phy), with_errors(&phy)), (vec![site.key("leaf-1-2", 6)], 46));
        assert_eq!(count(&asked, |it| it.register == PLIB), 5);
    }
}

#[test]
fn a_switch_without_a_map_is_not_guessed_at() {
    let site = Site::new();
    let (phy, asked) = site.spy(PhySweep::of_nodes([site.node("leaf-1-2")]), |it, mad| {
        if [PLIB, PLLP].contains(&it.register) {
            refuse(mad, NO_SUCH_REGISTER);
        }
        true
    });
    assert_eq!((phy.nodes().len(), phy.ports().len(), phy.failures().len()), (1, 0, 8));
    // Those from 0x9000 on are of the box, and need no map.
    assert_eq!(count(&asked, |it| it.register < 0x9000), 4);
}

#[test]
fn other_vendors_and_aggregation_nodes_are_not_asked() {
    let mut builder = FabricBuilder::new();
    let switch = builder.add_node(guid(1), NodeType::SWITCH, 5).unwrap();
    builder.node_mut(switch).device_id(0xd2f0);
    let nodes =
        [(0x02c9, 0x101b, "a"), (0x1175, 0x7322, "b"), (0x02c9, 0xcf09, "Aggregation Node")];
    for ((vendor, device, name), port) in nodes.into_iter().zip([1, 2, 5]) {
        let node = builder.add_node(guid(10 + u64::from(port)), NodeType::CA, 1).unwrap();
        builder.node_mut(node).vendor_id(vendor).device_id(device).description(name);
        builder.link((node, 1), (switch, port)).unwrap();
    }
    builder.set_origin(switch, 0).unwrap();
    let site = Site::of(&builder.build());
    let (phy, asked) = site.watch(site.sweep());
    let ports = Vec::from_iter(phy.ports().map(|port| port.key()));
    assert_eq!(ports, [key(1, 1), key(1, 2), key(1, 3), key(1, 4), key(11, 1)]);
    assert_eq!(count(&asked, |it| [site.lid("b"), site.lid("Aggregation")].contains(&it.lid)), 0);
}

#[test]
fn what_a_device_lacks_is_absent_and_costs_one_try() {
    let site = Site::new();
    let (leaf, old) = (site.lid("leaf-1-2"), site.lid("spine-1-1"));
    let edit = move |it: Asked, mad: &mut [u8]| {
        match it.register {
            _ if it.lid == old => refuse(mad, 0x0c),
            PPBMP => refuse(mad, NO_SUCH_REGISTER),
            _ if it.is_page(6) || it.is_group(0x23) => refuse(mad, BAD_PARAMETER),
            _ => {}
        }
        true
    };
    let (phy, asked) = site.spy(site.sweep(), edit);
    let tries = |asked: &[Asked]| {
        let tests: [fn(Asked) -> bool; 3] =
            [|it| it.register == PPBMP, |it| it.is_page(6), |it| it.is_group(0x23)];
        tests.map(|test| count(asked, |it| it.lid == leaf && test(it)))
    };
    assert_eq!((tries(&asked), count(&asked, |it| it.lid == old)), ([1, 1, 1], 1));
    assert_eq!(phy.failures().len(), 0);
    assert!(phy.node(site.node("spine-1-1").guid()).is_none());
    let port = phy.port(site.key("leaf-1-2", 4)).unwrap();
    assert!(port.limits.symbol.is_none() && port.histogram.is_empty());
    assert!(port.errors.is_some() && port.module.is_some() && port.link_downs.is_some());
    assert_eq!(tries(&site.spy(site.sweep().remembering(&phy), edit).1), [0, 0, 0]);
}

#[test]
fn a_device_without_blocks_gives_only_its_firmware() {
    let site = Site::new();
    let sweep = PhySweep::of_nodes([site.node("leaf-1-2")]);
    let mut client = crate::fabrics::tapped(&site.sim, |_, header, data| {
        if header.attribute_id() == 0x17 {
            data[160 - 64..164 - 64].fill(0);
        }
        true
    });
    let phy = client.run(sweep).unwrap();
    let node = phy.nodes().next().unwrap();
    assert!(node.firmware.is_some() && node.celsius.is_some());
    assert_eq!((phy.ports().len(), phy.failures().len()), (0, 0));
}

#[test]
fn one_bad_port_costs_the_others_nothing() {
    let site = Site::new();
    for is_lost in [false, true] {
        let mut first = None;
        let sweep = PhySweep::of_nodes([site.node("leaf-1-2")]);
        let (phy, _) = site.spy(sweep, move |it, mad| {
            let is_bad = it.is_group(0x16) && *first.get_or_insert(it.local) == it.local;
            if is_bad {
                refuse(mad, BAD_PARAMETER);
            }
            !(is_bad && is_lost)
        });
        let failed = Vec::from_iter(phy.failures().map(|(port, _)| port));
        assert_eq!((failed, with_errors(&phy)), (vec![site.key("leaf-1-2", 1)], 7));
        assert!(phy.ports().all(|port| port.module.is_some()));
    }
}

#[test]
fn a_hole_in_the_map_fails_one_port_and_is_not_remembered() {
    let site = Site::new();
    let sweep = || PhySweep::of_nodes([site.node("leaf-1-2")]);
    let (phy, _) =
        site.spy(sweep(), |it, mad| !(it.register == PLIB && mad[5] == 0 && mad[39] == 2));
    let failed = Vec::from_iter(phy.failures().map(|(port, error)| (port, error.kind())));
    assert_eq!(
        (failed, with_errors(&phy)),
        (vec![(site.key("leaf-1-2", 2), ErrorKind::Timeout)], 7)
    );
    assert_eq!(with_errors(&site.watch(sweep().remembering(&phy)).0), 8);
}

#[test]
fn silence_is_a_failure_and_is_not_waited_for_port_after_port() {
    let site = Site::new();
    let (hung, dying, deaf) = (site.lid("spine-1-1"), site.lid("leaf-1-1"), site.lid("leaf-1-2"));
    let mut modules = 0;
    let (phy, asked) = site.spy(site.sweep(), move |it, _| {
        let is_dead = it.lid == dying && modules >= 4;
        modules += usize::from(it.lid == dying && it.is_page(3));
        !(it.lid == hung || is_dead || (it.lid == deaf && it.is_page(3)))
    });
    let failures =
        |name| phy.failures().filter(|(it, _)| it.node() == site.node(name).guid()).count();
    assert_eq!(["spine-1-1", "leaf-1-1", "leaf-1-2"].map(failures), [8, 6, 8]);
    assert!(phy.port(site.key("leaf-1-1", 2)).unwrap().module.is_some());
    assert!(phy.port(site.key("leaf-1-2", 8)).unwrap().errors.is_some());
    let attempts = count(&asked, |it| it.lid == hung);
    assert_eq!(count(&asked, |it| it.lid == deaf && it.is_page(3)), 3 * attempts);
}

#[test]
fn a_kept_fabric_is_read_at_the_lids_of_today() {
    let site = Site::new().after(&["bit-errors node-2 1 1e-9"]);
    site.sim.perform("swap-lids node-2 1 and node-7 1").unwrap();
    site.sim.perform("power-off node-9").unwrap();
    let (phy, _) = site.watch(PhySweep::new(&site.fabric));
    assert_eq!(bad_ports(&phy), [site.key("node-2", 1)]);
    assert_eq!(Vec::from_iter(phy.failures().map(|(port, _)| port)), [site.key("node-9", 1)]);
}

#[test]
fn two_ports_on_one_lid_do_not_share_their_readings() {
    let site = Site::new().after(&["bit-errors node-2 1 1e-9", "bit-errors node-7 1 1e-9"]);
    let clash = format!("move-lid node-7 1 {}", site.lid("node-2"));
    let phy = site.after(&[&clash]).read();
    assert_eq!((bad_ports(&phy).len(), phy.failures().len()), (1, 1));
}

#[test]
fn each_plane_of_an_adapter_is_asked_for() {
    let mut builder = FabricBuilder::new();
    let adapter = builder.add_node(guid(1), NodeType::CA, 2).unwrap();
    builder.node_mut(adapter).device_id(0x1023).description("gpu");
    for plane in [1, 2] {
        let switch = builder.add_node(guid(10 + u64::from(plane)), NodeType::SWITCH, 4).unwrap();
        builder.node_mut(switch).device_id(0xd2f4).description("leaf");
        builder.port_mut(switch, 0).unwrap().lid(Lid::new(10 + u16::from(plane)));
        builder.port_mut(adapter, plane).unwrap().guid(guid(1)).lid(Lid::new(1));
        builder.link((adapter, plane), (switch, 1)).unwrap();
        builder.set_origin(switch, 0).unwrap();
    }
    let switches = [11, 12].map(|number| builder.find(guid(number)).unwrap());
    builder.link((switches[0], 2), (switches[1], 2)).unwrap();
    let site = Site::of(&builder.build()).after(&["bit-errors gpu 2 1e-9"]);
    let (phy, asked) = site.watch(PhySweep::of_nodes([site.node("gpu")]).topics([Topic::Errors]));
    assert_eq!((bad_ports(&phy), with_errors(&phy)), (vec![key(1, 2)], 2));
    let indexes = asked.iter().filter(|it| it.register == PPCNT && it.block == 0);
    assert_eq!(Vec::from_iter(indexes.map(|it| (it.local, it.index[6] & 15))), [(1, 1), (1, 2)]);
}

#[test]
fn nonsense_from_a_device_is_survived() {
    let site = Site::of(&Shape::fat_tree(2).radix(4).build().unwrap());
    let mut last = None;
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (phy, _) = site.spy(site.sweep().remembering(&last), move |it, mad| {
            match random.u8(..24) {
                // Damage there would soon leave no port to ask about.
                _ if [GENERAL_INFO, PCAM, PLIB].contains(&it.register) && seed % 4 != 0 => {}
                0..=5 => random.fill(&mut mad[36..]),
                6 => mad[36..].fill(0xff),
                7 => mad[36..].fill(0),
                8 => refuse(mad, random.u8(..) & 0x1c),
                9 => return false,
                _ => {}
            }
            true
        });
        let report = Checkup::new(&site.fabric).phy(&phy).phy_since(&last).run();
        let mut lines = report.findings().iter().flat_map(|finding| finding.evidence());
        assert!(lines.all(|line| !line.contains(char::is_control)), "seed {seed}");
        let stored = serde_json::to_string(&phy).unwrap();
        let back = serde_json::from_str::<PhyReadings>(&stored).expect(&stored);
        assert_eq!(back.ports().len(), phy.ports().len());
        last = Some(phy);
    }
}
