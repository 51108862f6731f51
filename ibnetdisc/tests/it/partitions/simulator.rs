//! Leases and enforcement, which let a test show that a program does no harm.

use std::time::Duration;

use ibnetdisc::ibmad::wire::Address;
use ibnetdisc::ibmad::wire::pma::PortCounters;
use ibnetdisc::ibmad::wire::sa::PathRecord;
use ibnetdisc::ibmad::wire::smp::{NodeInfo, PKeyTable, PortInfo};
use ibnetdisc::ibmad::{Client, ErrorKind};
use ibnetdisc::sim::Change;
use ibnetdisc::types::PKey;
use ibnetdisc::{Discovery, Node};

use super::{client, look, perform, ports, tenants};
use crate::format::keys::{client_with, secured, write_folder};

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn a_wrong_key_starts_a_lease_that_only_the_right_one_ends() {
    let sim = tenants(1);
    perform(&sim, &["lease node-[2-3] 60s"]);
    let found = look(&sim);
    let [left, visited, endless] =
        ["node-2", "node-3", "node-4"].map(|host| ports(found.fabric(), host)[0].lid().unwrap());
    let mut stranger = Client::new(sim.attach_origin().unwrap());
    for lid in [left, visited, endless] {
        assert_eq!(stranger.run(NodeInfo::get(lid)).unwrap_err().kind(), ErrorKind::Timeout);
    }
    client(&sim).run(NodeInfo::get(visited)).unwrap();
    sim.advance(MINUTE);
    assert_eq!(stranger.run(PortInfo::get(left, 0)).unwrap().m_key().reveal(), super::M_KEY);
    assert!(
        stranger.run(NodeInfo::get(visited)).is_err()
            && stranger.run(NodeInfo::get(endless)).is_err()
    );
}

#[test]
fn a_key_for_each_port_starts_no_lease_even_where_one_is_missing() {
    let (sim, fabric, folder, _) = secured();
    for node in fabric.nodes() {
        sim.apply(Change::Lease(node.guid(), 60)).unwrap();
    }
    write_folder(folder.path(), &fabric, fabric.switches().next_back());
    let mut client = client_with(&sim, &folder);
    client.run(ibnetdisc::Survey::new().partitions(true).routes(true)).unwrap();
    client.run(ibnetdisc::Survey::of(fabric.clone()).partitions(true)).unwrap();
    sim.advance(10 * MINUTE);

    write_folder(folder.path(), &fabric, None);
    let found = client.run(Discovery::new()).unwrap();
    assert_eq!(found.nodes().count(), fabric.nodes().count());
    for info in found.nodes().flat_map(Node::end_ports).filter_map(|port| port.port_info()) {
        assert_eq!((info.m_key_protect_bits(), info.m_key_violations()), (2, 0));
    }
}

#[test]
fn a_switch_that_enforces_stops_a_host_that_gives_itself_a_key() {
    let sim = tenants(1);
    let found = look(&sim);
    let [red, blue] = ["node-2", "node-9"].map(|host| ports(found.fabric(), host)[0]);
    let path = || PathRecord::query().slid(red.lid().unwrap()).dlid(blue.lid().unwrap()).one();
    assert_eq!(client(&sim).run(path()).unwrap_err().kind(), ErrorKind::NotFound);

    let mut table = PKeyTable::default();
    table.set_pkeys([PKey::new(0x8020); 32]);
    client(&sim).run(table.set(red.route().unwrap(), 0, 0)).unwrap();
    let mut intruder = Client::new(sim.attach(red.key()).unwrap());
    let ask = || PortCounters::get(Address::from(blue.lid().unwrap()), 1);
    assert_eq!(intruder.run(ask()).unwrap_err().kind(), ErrorKind::Timeout);
    let edge = red.peer().unwrap().key();
    assert_eq!(look(&sim).partitions().unwrap().port(edge).unwrap().violations().p_key, 4);

    sim.apply(Change::Enforce(edge, false)).unwrap();
    intruder.run(ask()).unwrap();
}
