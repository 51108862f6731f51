//! Discovery of random fabrics over a faulty wire.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use ibnetdisc::ibmad::Client;
use ibnetdisc::ibmad::transport::Faulty;
use ibnetdisc::sim::Simulator;
use ibnetdisc::types::Guid;
use ibnetdisc::{Discovery, Fabric, Port, ProblemKind, Sweep};
use proptest::prelude::{Strategy, any};

use crate::fabrics::{cabling, designs, for_all};

fn each_fabric(cases: u32, check: impl Fn(&Fabric, Faulty<ibnetdisc::sim::Attachment>)) {
    for_all(cases, (designs(), any::<u64>().no_shrink()), |(design, seed)| {
        let fabric = design.build();
        let wire = Faulty::new(Simulator::new(&fabric).attach_origin().unwrap(), seed);
        check(&fabric, wire.duplicate_percent(10).max_delay(Duration::from_millis(40)));
    });
}

/// Everything that the fabric was built with, in the fabric's own order.
fn outline(fabric: &Fabric) -> Vec<String> {
    let nodes =
        fabric.nodes().map(|node| format!("{node:?} {} {:?}", node.port_count(), node.route()));
    let links = fabric.links().map(|link| format!("{link} {:?} {:?}", link.width(), link.speed()));
    nodes.chain(links).collect()
}

#[test]
fn duplication_reordering_and_light_loss_change_nothing() {
    each_fabric(100, |fabric, wire| {
        let mut client = Client::new(wire.drop_percent(1));
        for both_ends in [true, false] {
            let found = client.run(Discovery::new().both_ends(both_ends)).unwrap();
            assert_eq!(outline(&found), outline(fabric));
            assert_eq!(found.problems().next(), None);
            assert!(found.nodes().all(|node| node.lid().is_some()));
        }
    });
}

#[test]
fn heavy_loss_gives_a_part_and_problems_that_name_the_rest() {
    let partial = std::cell::Cell::new(0);
    each_fabric(150, |fabric, wire| {
        let Ok(found) = Client::new(wire.drop_percent(25)).run(Discovery::new()) else { return };
        partial.set(partial.get() + usize::from(found.links().count() < fabric.links().count()));
        assert!(found.problems().all(|problem| problem.kind() == ProblemKind::NoAnswer));
        let named: BTreeSet<_> = found.problems().filter_map(|problem| problem.port()).collect();
        for node in found.nodes() {
            let truth = fabric.node(node.guid()).unwrap();
            let is_named = found.problems().any(|problem| problem.node() == Some(node.guid()));
            assert!(
                node.description() == truth.description()
                    || (node.description().is_none() && is_named)
            );
            for (port, truth) in node.ports().zip(truth.ports()) {
                let can_be_left = node.is_switch() || found.origin() == Some(port);
                match (port.peer().map(Port::key), truth.peer().map(Port::key)) {
                    (None, Some(_)) if can_be_left => {
                        assert!(named.contains(&port.key()) && port.is_unexplored(), "{port}");
                    }
                    (None, _) => {}
                    (peer, true_peer) => assert_eq!(peer, true_peer),
                }
            }
        }
    });
    assert!(partial.get() > 30, "only {} runs lost a link", partial.get());
}

/// Links from the origin, by way of switches.
fn distances(fabric: &Fabric) -> HashMap<Guid, u8> {
    let origin = fabric.origin().unwrap();
    let mut distances = HashMap::from([(origin.node().guid(), 0)]);
    let mut queue = VecDeque::from([origin.node()]);
    while let Some(node) = queue.pop_front() {
        let next = distances[&node.guid()] + 1;
        let exits = node.ports().filter(|&port| node.is_switch() || port == origin);
        for neighbour in exits.filter_map(Port::peer).map(Port::node) {
            distances.entry(neighbour.guid()).or_insert_with(|| {
                queue.push_back(neighbour);
                next
            });
        }
    }
    distances
}

#[test]
fn a_hop_limit_gives_exactly_the_nodes_within_it() {
    each_fabric(80, |fabric, wire| {
        let mut client = Client::new(wire);
        for limit in 0..5 {
            let found = client.run(Discovery::new().max_hops(limit)).unwrap();
            let within = distances(fabric).into_iter().filter(|&(_, distance)| distance <= limit);
            let expected: BTreeSet<Guid> = within.map(|(guid, _)| guid).collect();
            assert_eq!(found.nodes().map(|node| node.guid()).collect::<BTreeSet<_>>(), expected);
            assert!(found.problems().all(|problem| problem.kind() == ProblemKind::HopLimit));
        }
    });
}

#[test]
fn any_port_can_be_the_start() {
    each_fabric(40, |fabric, wire| {
        let mut client = Client::new(wire);
        let whole = client.run(Discovery::new()).unwrap();
        let starts =
            whole.nodes().flat_map(|node| node.end_ports()).filter(|port| port.lid().is_some());
        for port in starts.step_by(5) {
            for start in [
                Discovery::from_lid(port.lid().unwrap()),
                Discovery::from_guid(port.guid().unwrap()),
            ] {
                let found = client.run(start).unwrap();
                assert_eq!(found.origin().map(Port::key), Some(port.key()));
                assert_eq!(cabling(&found), cabling(fabric));
            }
        }
    });
}

#[test]
fn damaged_replies_end_in_a_fabric_whose_links_are_mutual() {
    let (links, ports) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    each_fabric(60, |_, wire| {
        let mut client = Client::new(wire.corrupt_percent(15));
        let Ok(found) = client.run(Discovery::new()) else { return };
        assert!(found.ports().all(|port| port.peer().is_none_or(|peer| peer.peer() == Some(port))));
        let readings = client.run(Sweep::new(&found)).unwrap();
        assert!(readings.iter().all(|(port, _)| found.port(port).is_some()));
        links.set(links.get() + found.links().count());
        ports.set(ports.get() + readings.iter().count());
    });
    assert!(links.get() > 300 && ports.get() > 1000, "only {links:?} links and {ports:?} ports");
}
