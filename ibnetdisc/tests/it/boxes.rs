//! Chassis, cables and islands: a fabric as a technician sees it.

use ibnetdisc::fabric::{Islands, LinkKey, LinkKind, NodeId};
use ibnetdisc::types::{Guid, LinkSpeed, LinkWidth, NodeType};
use ibnetdisc::{Fabric, FabricBuilder, Node, PortKey};

fn add(builder: &mut FabricBuilder, guid: u64, ports: u8, image: u64, name: &str) -> NodeId {
    let node_type = if ports > 4 { NodeType::SWITCH } else { NodeType::CA };
    let node = builder.add_node(Guid::new(guid), node_type, ports).unwrap();
    builder.node_mut(node).system_image_guid(Guid::new(image)).description(name);
    node
}

fn key(guid: u64, number: u8) -> PortKey {
    PortKey::new(Guid::new(guid), number)
}

fn chips_per_switch(fabric: &Fabric) -> Vec<usize> {
    fabric.chassis().filter(|it| it.is_switch()).map(|it| it.chips().len()).collect()
}

/// A host on port 1 of box 0x100, whose ports 73 and 74 lead to box 0x200.
fn xdr() -> FabricBuilder {
    let mut builder = FabricBuilder::new();
    let host = add(&mut builder, 1, 4, 1, "gpu1 mlx5_0");
    let [leaf, spine] = [0x100, 0x200]
        .map(|image| [0, 1, 2, 3].map(|n| add(&mut builder, image + n, 149, image, "Quantum-3")));
    for plane in 0..4 {
        let number = plane as u8 + 1;
        builder.port_mut(host, number).unwrap().guid(Guid::new(1));
        for (near, far) in [(1, (host, number)), (73, (spine[plane], 1)), (74, (spine[plane], 2))] {
            builder.link((leaf[plane], near), far).unwrap();
            builder.port_mut(far.0, far.1).unwrap().width(LinkWidth::X1).speed(LinkSpeed::XDR);
        }
        for chips in [leaf, spine] {
            builder.link((chips[plane], 146), (chips[(plane + 1) % 4], 147)).unwrap();
        }
    }
    builder
}

#[test]
fn four_planes_are_one_cable_and_the_ring_is_none() {
    let fabric = xdr().build();
    assert_eq!(chips_per_switch(&fabric), [4, 4]);
    assert!(fabric.chassis().all(|it| it.has_planes() == it.is_switch() && !it.is_director()));
    let ring = fabric.links().filter(|link| link.kind() == LinkKind::ManagementRing);
    assert_eq!(ring.filter(|link| link.cable().is_none() && !link.is_trunk()).count(), 8);

    let cables = Vec::from_iter(fabric.cables());
    let ends = Vec::from_iter(cables.iter().map(|it| it.ends().map(|end| end.key())));
    let [up, second] = [1, 2].map(|n| [key(0x100, 72 + n), key(0x200, n)]);
    assert_eq!(ends, [[key(0x100, 1), key(1, 1)], up, second]);
    for cable in cables {
        assert_eq!(cable.rate().unwrap().bits_per_second(), 800_000_000_000);
        assert_eq!(cable.links().filter(|link| link.cable() == Some(cable)).count(), 4);
    }
    let leaf = fabric.node(Guid::new(0x102)).unwrap().chassis();
    assert_eq!((leaf.guid().get(), leaf.cables().count()), (0x100, 3));
    assert_eq!(leaf.connectors().count(), 144);
    let cage = fabric.port(key(0x103, 74)).unwrap().cage().unwrap();
    assert_eq!(Vec::from_iter(cage.ports().map(|it| it.key())), [key(0x100, 73), key(0x100, 74)]);
}

#[test]
fn a_cable_keeps_its_key_while_a_plane_is_down() {
    let keys = |fabric: &Fabric| {
        let mut keys = Vec::from_iter(fabric.cables().map(|cable| cable.key()));
        keys.sort();
        keys
    };
    let mut builder = xdr();
    let whole = keys(&builder.clone().build());
    let chip = builder.find(Guid::new(0x100)).unwrap();
    builder.unlink(chip, 1).unwrap();
    builder.unlink(chip, 73).unwrap();
    let fabric = builder.build();
    assert_eq!(keys(&fabric), whole);
    let cable = fabric.port(key(0x203, 1)).unwrap().cable().unwrap();
    assert_eq!(cable.rate().unwrap().bits_per_second(), 600_000_000_000);
    assert_eq!(cable.key().to_string().parse::<LinkKey>().unwrap(), cable.key());
}

/// Two line cards and a board, with a leaf on the first card.
fn director(images: [u64; 4], names: [&str; 4]) -> Fabric {
    let mut builder = FabricBuilder::new();
    let chips = [0, 1, 2, 3].map(|n| add(&mut builder, 0x10 + n as u64, 8, images[n], names[n]));
    builder.link((chips[0], 5), (chips[2], 1)).unwrap();
    builder.link((chips[1], 5), (chips[2], 2)).unwrap();
    builder.link((chips[0], 1), (chips[3], 8)).unwrap();
    builder.build()
}

#[test]
fn a_director_shows_by_its_names_or_its_image_guid() {
    let named = ["MF0;d:CS7520/L01/U1", "MF0;d:CS7520/L02/U1", "MF0;d:CS7520/S01/U1", "leaf"];
    for (images, names) in [([7, 7, 7, 9], [""; 4]), ([0; 4], named), ([7; 4], named)] {
        let fabric = director(images, names);
        assert_eq!(chips_per_switch(&fabric), [3, 1], "{images:?} {names:?}");
        assert!(fabric.chassis().next().unwrap().is_director());
        assert_eq!(fabric.cables().count(), 1);
        assert_eq!(fabric.links().filter(|link| link.is_trunk()).count(), 3);
    }
}

#[test]
fn an_image_guid_that_unrelated_switches_share_makes_no_box() {
    let own = ["MF0;a:MQM8700/U1", "MF0;b:MQM8700/U1", "MF0;c:MQM8700/U1", "leaf"];
    let unnamed = ["MF0;switch:MQM8700/U1"; 4];
    let cases =
        [([7; 4], [""; 4]), ([7, 7, 8, 9], [""; 4]), ([7, 7, 7, 9], own), ([7; 4], unnamed)];
    for (images, names) in cases {
        assert_eq!(chips_per_switch(&director(images, names)), [1; 4], "{images:?} {names:?}");
    }
}

#[test]
fn adapters_are_boxes_of_their_own_but_an_aggregation_node_is_in_its_switch() {
    let mut builder = FabricBuilder::new();
    let [one, other] = [1, 2].map(|guid| add(&mut builder, guid, 2, 1, "host"));
    let switch = add(&mut builder, 0x20, 41, 0x20, "leaf");
    let engine = add(&mut builder, 0x18, 1, 0x20, "Mellanox Technologies Aggregation Node");
    builder.link((one, 1), (other, 1)).unwrap();
    builder.link((engine, 1), (switch, 41)).unwrap();
    builder.link((switch, 1), (switch, 2)).unwrap();
    let fabric = builder.build();
    let kinds = Vec::from_iter(fabric.links().map(|link| link.kind()));
    assert_eq!(kinds, [LinkKind::Cable, LinkKind::Cable, LinkKind::AggregationNode]);
    let leaf = fabric.node(Guid::new(0x18)).unwrap().chassis();
    assert_eq!((leaf.guid().get(), leaf.nodes().len(), leaf.cables().count()), (0x20, 2, 1));
    assert_eq!(fabric.chassis().len(), 3);
    assert_eq!([1, 2].map(|n| fabric.port(key(1, n)).unwrap().is_on_subnet()), [true, false]);
}

#[test]
fn a_removed_node_leaves_ports_that_are_down_and_no_gap() {
    let mut builder = xdr().build().into_builder();
    builder.remove_node(builder.find(Guid::new(0x101)).unwrap());
    let fabric = builder.build();
    assert!(fabric.node(Guid::new(0x101)).is_none());
    assert!(fabric.port(key(0x201, 1)).unwrap().is_down());
    assert!(fabric.nodes().map(Node::index).eq(0..8) && fabric.nodes().is_sorted());
    assert_eq!(chips_per_switch(&fabric), [3, 4]);
}

#[test]
fn a_box_and_its_hosts_are_one_island() {
    let fabric = xdr().build();
    let gone = Vec::from_iter(fabric.nodes().filter(|node| node.guid().get() < 0x200));
    let islands = Islands::of_nodes(&gone, |_| None).group();
    let [island] = &islands[..] else { panic!("{islands:?}") };
    assert_eq!(
        (island.switches().len(), island.switch_count(), island.adapters().len()),
        (4, 1, 1)
    );
    assert_eq!((island.border().len(), island.inner().len()), (2, 1));
}

#[test]
fn hosts_and_single_cables_are_causes_of_their_own() {
    let mut gone = Islands::new();
    for (adapter, host) in [("a0", Some("a")), ("x", None), ("a1", Some("a")), ("both", None)] {
        gone.add_adapter(adapter, host);
    }
    gone.add_switch("one", None);
    gone.add_switch("other", None);
    let cables = [["a0", "leaf"], ["leaf", "spine"], ["one", "both"], ["other", "both"]];
    for (index, ends) in cables.into_iter().enumerate() {
        gone.add_cable(index, ends);
    }
    let islands = gone.group();
    let nodes = Vec::from_iter(islands.iter().map(|island| island.nodes().join(" ")));
    assert_eq!(nodes, ["one both", "other", "a0 a1", "x", ""]);
    assert_eq!((islands[2].border(), islands[4].border()), (&[0][..], &[1][..]));
}
