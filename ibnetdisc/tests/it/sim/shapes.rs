//! Generated fabrics.

use ibnetdisc::Discovery;
use ibnetdisc::fabric::LinkKind;
use ibnetdisc::health::{Check, Checkup};
use ibnetdisc::ibmad::Client;
use ibnetdisc::routes::{ReadTables, Routing};
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::{LinkSpeed, Rate};

#[test]
fn every_size_is_whole_and_has_the_fewest_tiers() {
    for (hosts, rails, switches) in
        [(1, 1, 1), (5, 1, 3), (32, 1, 12), (33, 1, 29), (128, 1, 80), (4, 4, 6), (9, 3, 29)]
    {
        let fabric = Shape::rail_optimised(hosts, rails).radix(8).build().unwrap();
        let mut client = Client::new(Simulator::new(&fabric).attach_origin().unwrap());
        let found = client.run(Discovery::new()).unwrap();
        let adapters = hosts as usize * usize::from(rails);
        assert_eq!(
            (found.cas().count(), found.switches().count()),
            (adapters, switches),
            "{hosts}"
        );
        assert_eq!(found.problems().count(), 0);
    }
}

#[test]
fn a_rail_keeps_to_its_leaves() {
    let fabric = Shape::rail_optimised(9, 3).radix(8).build().unwrap();
    let leaf_of = |name: &str| {
        let adapter = fabric.cas().find(|node| node.description().unwrap() == name).unwrap();
        adapter.port(1).unwrap().peer().unwrap().node().description().unwrap().to_string()
    };
    assert_eq!(
        ["node-4 mlx5_0", "node-4 mlx5_2", "node-9 mlx5_2"].map(leaf_of),
        ["leaf-1-1", "leaf-1-3", "leaf-3-3"]
    );
}

#[test]
fn what_cannot_be_built_is_refused() {
    for (shape, cause) in [
        (Shape::fat_tree(0), "needs a host"),
        (Shape::fat_tree(4).radix(7), "even number"),
        (Shape::fat_tree(129).radix(8), "hold 128"),
        (Shape::rail_optimised(u32::MAX, 8), "hold 8192"),
        (Shape::rail_optimised(2, 0), "rails"),
        (Shape::fat_tree(4).planes(4), "at XDR"),
        (Shape::fat_tree(4).speed(LinkSpeed::XDR).radix(146), "up to 144"),
    ] {
        let message = shape.build().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_xdr_switch_is_a_box_of_four_planes() {
    let shape = Shape::rail_optimised(8, 2).radix(8).speed(LinkSpeed::XDR);
    let mut client = Client::new(Simulator::new(&shape.build().unwrap()).attach_origin().unwrap());
    let fabric = client.run(Discovery::new()).unwrap();
    let boxes = Vec::from_iter(fabric.chassis().filter(|chassis| chassis.is_switch()));
    assert!(boxes.iter().all(|chassis| chassis.has_planes() && chassis.chips().len() == 4));
    assert_eq!((boxes.len(), fabric.cables().count(), fabric.problems().count()), (6, 32, 0));
    let rate = Rate::from_bits_per_second(800_000_000_000);
    assert!(fabric.cables().all(|cable| cable.rate() == Some(rate)));
    let ring = fabric.links().filter(|link| link.kind() == LinkKind::ManagementRing);
    assert_eq!(ring.count(), 4 * boxes.len());
}

#[test]
fn data_keeps_to_its_plane_even_where_that_is_broken() {
    let shape = Shape::fat_tree(8).radix(4).speed(LinkSpeed::XDR);
    let sim = Simulator::new(&shape.build().unwrap());
    sim.perform("cut node-8 2").unwrap();
    sim.perform("cut MF0;leaf-1-2:Q3400_RA/U3 3").unwrap();
    let mut client = Client::new(sim.attach_origin().unwrap());
    let fabric = client.run(Discovery::new()).unwrap();
    let tables = client.run(ReadTables::new(&fabric)).unwrap();
    let exit = |switch, lid| {
        let number = tables.get(ibnetdisc::Node::guid(switch))?.entry(lid)?.port()?;
        switch.port(number)?.link()
    };
    let mut missing = 0;
    for switch in fabric.switches() {
        for host in fabric.cas() {
            match exit(switch, host.lid().unwrap()) {
                Some(link) => assert_eq!(link.kind(), LinkKind::Cable),
                None => missing += 1,
            }
        }
        // The manager must still reach every chip from its own plane.
        let mut others = fabric.switches().filter(|&other| other != switch);
        assert!(others.all(|other| exit(switch, other.lid().unwrap()).is_some()));
    }
    // One plane, with a chip in each of six boxes, has lost one host.
    assert_eq!(missing, 6);
}

#[test]
fn every_generated_fabric_has_sound_and_balanced_routes() {
    let mut random = fastrand::Rng::with_seed(25);
    let mut shapes = vec![Shape::rail_optimised(70, 8).radix(16), Shape::fat_tree(300).radix(20)];
    for round in 0..60 {
        let half = random.u8(2..=6);
        let rails = random.u8(1..=half);
        let most = 2 * u32::from(half * (half / rails) * half);
        let is_xdr = round % 6 == 0 && half < 5;
        let shape = Shape::rail_optimised(random.u32(2..=most), rails).radix(2 * half);
        shapes.push(shape.speed(is_xdr.then_some(LinkSpeed::XDR)));
    }
    for shape in shapes {
        let sim = Simulator::new(&shape.build().unwrap());
        let mut client = Client::new(sim.attach_origin().unwrap());
        let fabric = client.run(Discovery::new()).unwrap();
        let routing = client.run(Routing::read(&fabric)).unwrap();
        let audit = routing.audit(&fabric);
        assert!(audit.pairs() > 0 && audit.unknown_pairs() == 0, "{shape:?}");
        let report = Checkup::new(&fabric).routing(&routing).run();
        let of_routes = [
            Check::RouteLoop,
            Check::RouteUnreachable,
            Check::CreditLoop,
            Check::RouteImbalance,
            Check::MulticastTree,
        ];
        let mut findings = report.findings().iter();
        let wrong = findings.find(|finding| of_routes.contains(&finding.check()));
        assert!(wrong.is_none(), "{shape:?}: {wrong:?}");
    }
}

#[test]
fn no_route_between_the_line_cards_of_a_director_goes_through_a_leaf() {
    use ibnetdisc::FabricBuilder;
    use ibnetdisc::types::{Guid, NodeType};

    // Five cards under one board. Each leaf hangs on two neighbouring cards, and has four hosts.
    let mut builder = FabricBuilder::new();
    let mut switch = |guid| builder.add_node(Guid::new(guid), NodeType::SWITCH, 8).unwrap();
    let board = switch(1);
    let (cards, leaves) = ([2, 3, 4, 5, 6].map(&mut switch), [7, 8, 9, 10, 11].map(&mut switch));
    for n in 0..5 {
        builder.link((cards[n], 3), (board, n as u8 + 1)).unwrap();
        builder.link((leaves[n], 5), (cards[n], 1)).unwrap();
        builder.link((leaves[n], 6), (cards[(n + 1) % 5], 2)).unwrap();
        for port in 1..=4 {
            let guid = Guid::new(0x100 * (n as u64 + 1) + 16 * u64::from(port));
            let host = builder.add_node(guid, NodeType::CA, 1).unwrap();
            builder.link((host, 1), (leaves[n], port)).unwrap();
        }
    }
    let mut client = Client::new(Simulator::new(&builder.build()).attach_origin().unwrap());
    let fabric = client.run(Discovery::new()).unwrap();
    let routing = client.run(Routing::read(&fabric)).unwrap();
    let audit = routing.audit(&fabric);
    assert!(audit.credit_loop().is_none() && audit.cut_off_pairs() == 0, "{audit:?}");
}

#[test]
fn the_name_of_an_xdr_box_means_all_its_planes() {
    let sim = Simulator::new(&Shape::fat_tree(3).radix(8).speed(LinkSpeed::XDR).build().unwrap());
    let mut client = Client::new(sim.attach_origin().unwrap());
    let mut hosts_after = |change| {
        sim.perform(change).unwrap();
        client.run(Discovery::new()).unwrap().cas().count()
    };
    let changes = ["cut leaf-1-1 3", "restore leaf-1-1/3", "cut MF0;leaf-1-1:Q3400_RA/U2 3"];
    assert_eq!(changes.map(&mut hosts_after), [2, 3, 3]);
    let refusal = sim.perform("move-lid leaf-1-1 0 99").unwrap_err().to_string();
    assert!(refusal.contains("4 chips"), "{refusal}");
}
