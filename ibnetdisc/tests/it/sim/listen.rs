//! A program that answers on a simulated port, and the ports of a two-port adapter.

use std::time::{Duration, Instant};

use ibnetdisc::Discovery;
use ibnetdisc::ibmad::agent::{PortAction, PortChange, SubnetAgent};
use ibnetdisc::ibmad::op::Set;
use ibnetdisc::ibmad::ping::Pong;
use ibnetdisc::ibmad::serve::{Incoming, Service};
use ibnetdisc::ibmad::sysstat::{Host, Query, Topic};
use ibnetdisc::ibmad::wire::smp::{NodeInfo, PKeyTable};
use ibnetdisc::ibmad::wire::{DrPath, Layout, MadHeader, Method, Status};
use ibnetdisc::ibmad::{Client, Config, ErrorKind, Handle, Transport};
use ibnetdisc::sim::Simulator;
use ibnetdisc::types::{Lid, PKey, PhysState};

use crate::fabrics::{cabled, key};

const PATIENCE: Duration = Duration::from_secs(60);

/// Host 1 on a switch, and both ports of host 3.
fn subnet() -> Simulator {
    Simulator::new(&cabled(&[(1, 1), (2, 4), (3, 2)], &[(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 2, 2)]))
}

/// The handles of an asker and a server, and the server's LID.
fn two_hosts() -> (Handle, Handle, Lid) {
    let sim = subnet();
    let [asker, server] = [key(1, 1), key(3, 1)].map(|port| {
        let config = Config::new().timeout(PATIENCE);
        Client::new(sim.attach(port).unwrap()).with_config(config).spawn().unwrap()
    });
    let lid = server.local_port().lid.unwrap();
    (asker, server, lid)
}

#[test]
fn a_handle_answers_gets_sets_and_long_transfers_beside_its_own_operations() {
    let (asker, server, lid) = two_hosts();
    let mut requests = server.listen(Service::of::<Pong>()).wait().unwrap();
    let set = asker.run(Set::new(lid, 0, &Pong::new("given").unwrap()));
    let request = requests.recv_timeout(PATIENCE).unwrap().unwrap();
    assert!(request.is::<Pong>(Method::SET));
    assert_eq!(request.peer().lid(), asker.local_port().lid);
    server.run(NodeInfo::get(DrPath::LOCAL)).wait().unwrap();
    requests.respond(request.reply(request.attribute::<Pong>().unwrap()));
    assert_eq!(set.wait().unwrap().name(), "given");

    let get = asker.run(Pong::get(lid));
    let request = requests.wait().unwrap();
    requests.respond(request.refuse(Status::INVALID_VALUE));
    assert_eq!(get.wait().unwrap_err().status(), Some(Status::INVALID_VALUE));

    let (mut others, text) = (server.listen(Host::service()).wait().unwrap(), "x".repeat(900));
    let query = asker.run(Query::new(lid, Topic::Processors));
    let request = others.recv_timeout(PATIENCE).unwrap().unwrap();
    others.respond(Host::new("", &text).reply_to(&request));
    assert_eq!(query.wait().unwrap(), text);
}

#[test]
fn a_service_has_one_reader_at_a_time() {
    let (_, server, _) = two_hosts();
    let first = server.listen(Pong::service()).wait().unwrap();
    let error = server.listen(Pong::service()).wait().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidRequest);
    drop(first);
    let mut again = server.listen(Pong::service()).wait().unwrap();
    assert!(again.recv_timeout(Duration::ZERO).unwrap().is_none());
}

#[test]
fn a_listener_that_does_not_answer_is_a_timeout() {
    let sim = subnet();
    let mut server = sim.attach(key(3, 1)).unwrap();
    Pong::service().claim(&mut server).unwrap();
    let config = Config::new().timeout(Duration::from_millis(5));
    let mut client = Client::new(sim.attach_origin().unwrap()).with_config(config);
    let error = client.run(Pong::get(server.local_port().lid.unwrap())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    let event = server.recv(Instant::now()).unwrap().unwrap();
    assert!(Incoming::of(&event).unwrap().is::<Pong>(Method::GET));
}

#[test]
fn a_directed_set_is_answered_as_a_get_on_its_way_back() {
    let mut mad = [0; 256];
    (mad[0], mad[1], mad[3], mad[7], mad[129], mad[193]) = (1, 0x81, 0x02, 1, 7, 9);
    let reply = Incoming::new(DrPath::LOCAL.into(), &mad).unwrap().refuse(Status::BUSY).into_mad();
    assert_eq!((&reply[3..8], &reply[128..]), (&[0x81, 0x80, 0x01, 0, 1][..], &mad[128..]));
    assert_eq!(MadHeader::from_bytes(&reply).unwrap().outcome(), Status::BUSY);
}

#[test]
fn each_port_of_an_adapter_has_its_own_route_and_its_own_table() {
    let mut client = Client::new(subnet().attach_origin().unwrap());
    let fabric = client.run(Discovery::new()).unwrap();
    let [first, second] = [1, 2].map(|number| fabric.port(key(3, number)).unwrap());
    let mut table = PKeyTable::default();
    table.set_pkeys([PKey::new(0x8010); 32]);
    client.run(table.set(second.route().unwrap(), 0, 0)).unwrap();

    let by_node = client.run(SubnetAgent::get(second.node().route().unwrap())).unwrap();
    assert_eq!(client.run(by_node.pkeys(2)).unwrap_err().kind(), ErrorKind::NotFound);
    let by_lid = client.run(by_node.at_port(2)).unwrap();
    assert_eq!(client.run(by_lid.pkeys(2)).unwrap()[0], PKey::new(0x8010));
    for (port, held) in [(first, PKey::DEFAULT), (second, PKey::new(0x8010))] {
        assert_eq!(client.run(port.agent().unwrap().pkeys(port.number())).unwrap()[0], held);
    }
}

#[test]
fn a_discovered_port_is_changed_with_one_smp() {
    let mut client = Client::new(subnet().attach_origin().unwrap());
    let fabric = client.run(Discovery::new()).unwrap();
    let (port, before) = (fabric.port(key(2, 3)).unwrap().status().unwrap(), client.stats().smps);
    let set = port.apply(&PortChange::new().action(PortAction::Disable)).unwrap();
    assert_eq!(client.run(set).unwrap().unwrap().port_physical_state(), PhysState::DISABLED);
    assert_eq!(client.stats().smps, before + 1);
}
