//! Discovery of fabrics that have troubled the C tools.

use std::sync::mpsc;

use ibnetdisc::format::topology;
use ibnetdisc::health::{Check, Checkup};
use ibnetdisc::ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo};
use ibnetdisc::ibmad::wire::vendor::MlnxExtPortInfo;
use ibnetdisc::ibmad::wire::{Attribute, Class, Layout, MadHeader, Method};
use ibnetdisc::ibmad::{Client, ErrorKind, transport};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::{CapabilityMask, Guid, Lid, LinkSpeed, LinkWidth, NodeType, PhysState};
use ibnetdisc::{Discovery, Fabric, Problem, ProblemKind};

use crate::fabrics::{cabled, cabling, chain, client, guid, key, tapped};

/// Host 1 on switch 2, which has host 3 on port 2 and host 4 on port 3.
fn star() -> Simulator {
    Simulator::new(&cabled(
        &[(1, 1), (2, 4), (3, 1), (4, 1)],
        &[(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 3, 1)],
    ))
}

fn discover(fabric: &Fabric) -> Fabric {
    client(&Simulator::new(fabric)).run(Discovery::new()).unwrap()
}

fn kinds(fabric: &Fabric) -> Vec<ProblemKind> {
    fabric.problems().map(Problem::kind).collect()
}

/// Discovers the star while the NodeInfo of host 3 is changed on its way.
fn with_lying_host(lie: fn(&mut NodeInfo)) -> Fabric {
    let mut client = tapped(&star(), move |_, header, data| {
        let info = NodeInfo::from_bytes_mut(data).unwrap();
        if header.attribute_id() == NodeInfo::ID && info.node_guid() == guid(3) {
            lie(info);
        }
        true
    });
    client.run(Discovery::new()).unwrap()
}

#[test]
fn a_silent_neighbour_is_named_by_its_route_and_near_port() {
    let sim = star();
    sim.apply(Change::Silence(guid(3))).unwrap();
    let found = client(&sim).run(Discovery::new()).unwrap();
    let expected =
        Problem::new(ProblemKind::NoAnswer).at_port(key(2, 2)).with_attribute(NodeInfo::ID);
    assert_eq!(
        found.problems().collect::<Vec<_>>(),
        [&expected.with_route("0,1,2".parse().unwrap())]
    );
    assert_eq!(found.nodes().count(), 3);
    assert!(found.port(key(2, 2)).unwrap().is_unexplored());
    assert!(found.port(key(2, 4)).unwrap().is_down());
}

#[test]
fn a_silent_start_node_is_an_error() {
    let sim = star();
    sim.apply(Change::Silence(guid(1))).unwrap();
    assert_eq!(client(&sim).run(Discovery::new()).unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn a_switch_without_port_0_is_still_explored_and_can_be_saved() {
    let mut client = tapped(&star(), |_, header, _| {
        (header.attribute_id(), header.modifier()) != (PortInfo::ID, 0)
    });
    let found = client.run(Discovery::new()).unwrap();
    assert_eq!(found.problems().map(Problem::port).collect::<Vec<_>>(), [Some(key(2, 0))]);
    assert_eq!((found.node(guid(2)).unwrap().lid(), found.links().count()), (None, 3));
    assert_eq!(found.port(key(2, 2)).unwrap().speed(), None);

    let mut text = Vec::new();
    topology::Writer::new().write(&found, &mut text).unwrap();
    assert_eq!(cabling(&topology::parse(str::from_utf8(&text).unwrap()).unwrap()), cabling(&found));
}

#[test]
fn a_port_number_past_the_count_is_a_problem() {
    let lies: [fn(&mut NodeInfo); 3] = [
        |info| info.set_local_port_num(2),
        |info| info.set_local_port_num(0),
        |info| info.set_node_type(ibnetdisc::types::NodeType::new(9)),
    ];
    for found in lies.map(with_lying_host) {
        assert_eq!((kinds(&found), found.nodes().count()), (vec![ProblemKind::InvalidReply], 3));
    }
}

#[test]
fn guid_0_is_reported_and_no_port_is_found_by_it() {
    let found = with_lying_host(|info| {
        info.set_node_guid(Guid::new(0));
        info.set_port_guid(Guid::new(0));
    });
    assert_eq!((kinds(&found), found.nodes().count()), (vec![ProblemKind::InvalidReply], 4));
    assert_eq!(found.port_by_guid(Guid::new(0)), None);
}

#[test]
fn missing_lids_are_not_indexed_and_shared_ones_are_reported() {
    for (lid, problems) in [(0, 0), (0xffff, 0), (7, 3)] {
        let mut client = tapped(&star(), move |_, header, data| {
            if header.attribute_id() == PortInfo::ID {
                PortInfo::from_bytes_mut(data).unwrap().set_lid(Lid::new(lid));
            }
            true
        });
        let found = client.run(Discovery::new()).unwrap();
        assert_eq!(kinds(&found), vec![ProblemKind::DuplicateLid(Lid::new(7)); problems]);
        assert_eq!(found.port_by_lid(Lid::new(lid)).is_some(), lid == 7);
    }
}

#[test]
fn nodes_with_one_guid_are_told_apart() {
    let hosts =
        cabled(&[(1, 1), (2, 4), (3, 1), (3, 1)], &[(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 3, 1)]);
    let nodes = [(1, 1), (2, 4), (3, 4), (3, 4), (4, 1), (5, 1)];
    let cabled_alike =
        cabled(&nodes, &[(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 3, 1), (2, 2, 4, 1), (3, 2, 5, 1)]);
    // From the first switch, these look like two cables to one switch.
    let crosswise =
        cabled(&nodes, &[(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 3, 2), (2, 2, 4, 1), (3, 1, 5, 1)]);
    let in_a_ring = cabled(
        &nodes[..4],
        &[(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 3, 1), (2, 2, 3, 3), (1, 4, 2, 4)],
    );
    for fabric in [hosts, cabled_alike, crosswise, in_a_ring] {
        for both_ends in [true, false] {
            let found = client(&Simulator::new(&fabric))
                .run(Discovery::new().both_ends(both_ends))
                .unwrap();
            assert_eq!(cabling(&found), cabling(&fabric));
            assert_eq!(kinds(&found), [ProblemKind::DuplicateNodeGuid(guid(3))]);
        }
    }
}

#[test]
fn a_description_keeps_all_64_bytes() {
    let mut client = tapped(&star(), |_, header, data| {
        if header.attribute_id() == NodeDescription::ID {
            data.fill(b'x');
        }
        true
    });
    let found = client.run(Discovery::new()).unwrap();
    assert_eq!(found.node(guid(3)).unwrap().description().unwrap().as_bytes(), [b'x'; 64]);
}

#[test]
fn ports_from_128_up_are_followed() {
    let fabric = cabled(
        &[(1, 1), (2, 255), (3, 1), (4, 1)],
        &[(0, 1, 1, 254), (1, 128, 2, 1), (1, 255, 3, 1)],
    );
    let found = discover(&fabric);
    assert_eq!(cabling(&found), cabling(&fabric));
    assert_eq!(found.node_by_route("0,1,255".parse().unwrap()).unwrap().guid(), guid(4));
}

#[test]
fn a_route_has_63_hops_and_no_more() {
    assert_eq!((discover(&chain(63)).nodes().count(), kinds(&discover(&chain(63)))), (64, vec![]));
    let too_deep = discover(&chain(64));
    assert_eq!((too_deep.nodes().count(), kinds(&too_deep)), (64, vec![ProblemKind::HopLimit]));
}

#[test]
fn fdr10_is_told_from_qdr_unless_that_is_turned_off() {
    let sim = star();
    sim.apply(Change::Degrade(key(2, 2), LinkWidth::X4, LinkSpeed::FDR10)).unwrap();
    sim.apply(Change::Degrade(key(2, 3), LinkWidth::X4, LinkSpeed::QDR)).unwrap();
    for (ask, speed) in [(true, LinkSpeed::FDR10), (false, LinkSpeed::QDR)] {
        let found = client(&sim).run(Discovery::new().mlnx_ext_port_info(ask)).unwrap();
        let speeds = [2, 3].map(|port| found.port(key(2, port)).unwrap().speed());
        assert_eq!(speeds, [Some(speed), Some(LinkSpeed::QDR)]);
        let report = Checkup::new(&found).run();
        assert_eq!(report.reason(Check::LinkDegraded).is_some_and(|it| it.contains("FDR10")), !ask);
    }
}

#[test]
fn one_end_is_enough_to_tell_fdr10() {
    let sim = star();
    sim.apply(Change::Degrade(key(2, 2), LinkWidth::X4, LinkSpeed::FDR10)).unwrap();
    let mut deaf_to_hosts = tapped(&sim, |_, header, _| {
        header.attribute_id() != MlnxExtPortInfo::ID || header.modifier() == 2
    });
    let found = deaf_to_hosts.run(Discovery::new()).unwrap();
    let host = found.port(key(3, 1)).unwrap();
    assert_eq!(host.speed(), Some(LinkSpeed::QDR));
    assert_eq!(host.link().unwrap().speed(), Some(LinkSpeed::FDR10));
}

#[test]
fn a_2x_link_could_be_4x() {
    let sim = star();
    sim.apply(Change::Degrade(key(2, 2), LinkWidth::X2, LinkSpeed::EDR)).unwrap();
    let found = client(&sim).run(Discovery::new()).unwrap();
    let link = found.port(key(2, 2)).unwrap().link().unwrap();
    assert_eq!(
        (link.width(), link.best_supported_width()),
        (Some(LinkWidth::X2), Some(LinkWidth::X4))
    );
    assert_eq!(
        (link.speed(), link.best_supported_speed()),
        (Some(LinkSpeed::EDR), Some(LinkSpeed::HDR))
    );
}

#[test]
fn a_switch_has_its_capabilities_on_port_0_only() {
    let mut client = tapped(&star(), |_, header, data| {
        if header.attribute_id() == PortInfo::ID && header.modifier() > 1 {
            PortInfo::from_bytes_mut(data).unwrap().set_capability_mask(CapabilityMask::empty());
        }
        true
    });
    let found = client.run(Discovery::new()).unwrap();
    assert_eq!(found.port(key(2, 2)).unwrap().speed(), Some(LinkSpeed::HDR));
}

#[test]
fn a_partial_scan_sends_a_few_gets_and_no_smp_by_lid() {
    let (sender, seen) = mpsc::channel();
    let mut client = tapped(&Simulator::demo(), move |_, header, _| sender.send(header).is_ok());
    let found = client.run(Discovery::from_lid(Lid::new(27)).max_hops(0)).unwrap();
    assert_eq!(found.nodes().map(|node| node.lid()).collect::<Vec<_>>(), [Some(Lid::new(27))]);
    let seen: Vec<_> = seen.try_iter().map(|header| (header.class(), header.method())).collect();
    assert_eq!(seen, [(Class::SUBNET_DIRECTED, Method::GET); 13]);
}

#[test]
fn a_start_that_the_routes_miss_is_searched_for() {
    let sim = star();
    let lid = client(&sim).run(Discovery::new()).unwrap().node(guid(4)).unwrap().lid().unwrap();
    sim.set_route(guid(2), lid, None).unwrap();
    for start in [Discovery::from_lid(lid), Discovery::from_guid(guid(4))] {
        let found = client(&sim).run(start.max_hops(1)).unwrap();
        assert_eq!(found.nodes().map(|node| node.guid()).collect::<Vec<_>>(), [guid(4), guid(2)]);
    }
    let error = client(&sim).run(Discovery::from_lid(Lid::new(999))).unwrap_err();
    assert_eq!(error.to_string(), "no port that answers has LID 999");
}

#[test]
fn each_link_costs_one_node_info_and_each_switch_at_most_two_more() {
    let (sender, seen) = mpsc::channel();
    let mut client = tapped(&Simulator::demo(), move |_, header, _| sender.send(header).is_ok());
    let found = client.run(Discovery::new()).unwrap();
    let asked = seen.try_iter().filter(|header| header.attribute_id() == NodeInfo::ID).count();
    assert!(asked <= 1 + found.links().count() + 2 * found.switches().count(), "{asked}");
}

/// Ports 2 and 3 of each switch lead to new switches, and the higher ones to new adapters.
#[test]
fn a_fabric_that_invents_nodes_without_end_hits_the_size_limit() {
    let mut invented = 0;
    let endless = transport::from_fn(Default::default(), move |to, request| {
        let mut reply = request.to_vec();
        let header = MadHeader::from_bytes_mut(&mut reply).ok()?;
        header.set_response(true);
        match header.attribute_id() {
            NodeInfo::ID => {
                let is_switch = to.route()?.ports().last() < Some(&4);
                let info = NodeInfo::from_bytes_mut(&mut reply[64..]).ok()?;
                invented += 1;
                info.set_node_guid(guid(invented));
                info.set_node_type(if is_switch { NodeType::SWITCH } else { NodeType::CA });
                info.set_num_ports(255);
                info.set_local_port_num(1);
            }
            PortInfo::ID => {
                let info = PortInfo::from_bytes_mut(&mut reply[64..]).ok()?;
                info.set_port_physical_state(PhysState::LINK_UP).ok()?;
            }
            _ => {}
        }
        Some(reply)
    });
    let fabric = Client::new(endless).run(Discovery::new()).unwrap();
    assert_eq!(fabric.nodes().count(), Fabric::MAX_PORTS / 256);
    assert!(kinds(&fabric).contains(&ProblemKind::SizeLimit));
}
