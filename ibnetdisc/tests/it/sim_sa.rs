//! The simulator's SA, and tables that take many MADs.

use ibnetdisc::ibmad::sa::Resolve;
use ibnetdisc::ibmad::wire::sa::*;
use ibnetdisc::ibmad::wire::{Address, Mtu};
use ibnetdisc::ibmad::{Client, ErrorKind};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::{Gid, Guid, Lid, NodeType};
use ibnetdisc::{FabricBuilder, PortKey};

const LEAVES: u16 = 10;
const HOSTS: u16 = LEAVES * 100;
const FIRST_HOST: u16 = 1000;

/// A spine, leaves and hosts. A node's GUID is 16 times its LID; hosts 1001 and 1002 are namesakes.
fn tree() -> (Simulator, Client) {
    let mut builder = FabricBuilder::new();
    let guid = |lid: u16| Guid::new(u64::from(lid) * 16);
    let spine = builder.add_node(guid(100), NodeType::SWITCH, 36).unwrap();
    builder.port_mut(spine, 0).unwrap().lid(Lid::new(100));
    for number in 1..=LEAVES {
        let leaf = builder.add_node(guid(number), NodeType::SWITCH, 101).unwrap();
        builder.port_mut(leaf, 0).unwrap().lid(Lid::new(number));
        builder.link((leaf, 101), (spine, number as u8)).unwrap();
        for port in 1..=100 {
            let lid = FIRST_HOST + (number - 1) * 100 + port - 1;
            let host = builder.add_node(guid(lid), NodeType::CA, 1).unwrap();
            let name = format!("host-{}", if lid == 1002 { 1001 } else { lid });
            builder.node_mut(host).description(name.as_str());
            builder.port_mut(host, 1).unwrap().lid(Lid::new(lid));
            builder.link((host, 1), (leaf, port as u8)).unwrap();
            if lid == FIRST_HOST {
                builder.set_origin(host, 1).unwrap();
            }
        }
    }
    let sim = Simulator::new(&builder.build());
    let client = Client::new(sim.attach_origin().unwrap());
    (sim, client)
}

#[test]
fn long_tables_arrive_whole() {
    let (_, mut client) = tree();
    let hosts = client.run(NodeRecord::query().node_type(NodeType::CA)).unwrap();
    let lids = Vec::from_iter(hosts.iter().map(|host| host.lid().get()));
    assert_eq!(lids, Vec::from_iter(FIRST_HOST..FIRST_HOST + HOSTS));
    assert_eq!(hosts.iter().next_back().unwrap().description(), "host-1999");
    assert_eq!(client.run(LinkRecord::query()).unwrap().len(), 2 * usize::from(HOSTS + LEAVES));
    assert_eq!(client.run(PortInfoRecord::query().lid(Lid::new(1))).unwrap().len(), 102);
    assert_eq!(client.run(McMemberRecord::query()).unwrap().len(), usize::from(HOSTS));
}

#[test]
fn paths_lead_to_every_port_that_can_be_reached() {
    let (sim, mut client) = tree();
    let paths = || PathRecord::query().local_source().reversible(true).numb_path(1);
    assert_eq!(client.run(paths()).unwrap().len(), usize::from(HOSTS + LEAVES + 1));
    sim.apply(Change::Cut(PortKey::new(Guid::new(1600), 10))).unwrap();
    assert_eq!(client.run(paths()).unwrap().len(), usize::from(HOSTS + LEAVES + 1) - 101);
    assert!(client.run(paths().mtu(Selector::GREATER_THAN, Mtu::B4096)).unwrap().is_empty());
    let all_pairs = client.run(PathRecord::query()).unwrap_err();
    assert_eq!(all_pairs.status(), Some(SaStatus::NO_RESOURCES.into()));
}

#[test]
fn a_guid_a_gid_and_a_name_resolve_alike() {
    let (_, mut client) = tree();
    let guid = Guid::new(1500 * 16 + 1);
    let gid = Gid::from_parts(Gid::DEFAULT_PREFIX, guid);
    for resolve in [Resolve::guid(guid), Resolve::gid(gid), Resolve::name("host-1500")] {
        assert_eq!(client.run(resolve).unwrap(), Address::from(Lid::new(1500)));
    }
    for resolve in [Resolve::guid(Guid::new(7)), Resolve::name("host-15")] {
        assert_eq!(client.run(resolve).unwrap_err().kind(), ErrorKind::NotFound);
    }
    let namesakes = client.run(Resolve::name("host-1001")).unwrap_err().to_string();
    assert!(namesakes.contains("0x0000000000003e90 and 0x0000000000003ea0"), "{namesakes}");
    let elsewhere = client.run(Resolve::guid(guid).at(Lid::new(1))).unwrap_err();
    assert_eq!(elsewhere.kind(), ErrorKind::Timeout);
}
