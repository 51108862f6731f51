//! A fabric on which each port has its own M_Key.

use std::fs;
use std::path::Path;

use ibnetdisc::format::KeyFolder;
use ibnetdisc::ibmad::wire::smp::{NodeInfo, PortInfo};
use ibnetdisc::ibmad::wire::{Address, DrPath, Key};
use ibnetdisc::ibmad::{Client, Config, ErrorKind};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::{Discovery, Fabric, Node, ProblemKind};
use tempfile::TempDir;

pub(crate) fn key_of(node: Node<'_>) -> Key {
    Key::new(0x5ec0_0000 + u64::from(node.lid().unwrap().get()))
}

/// Writes the folder as OpenSM does, without the key of `unlisted`.
pub(crate) fn write_folder(folder: &Path, fabric: &Fabric, unlisted: Option<Node<'_>>) {
    let [mut keys, mut lids, mut neighbors] = [const { String::new() }; 3];
    for node in fabric.nodes() {
        for port in node.end_ports() {
            let Some((guid, lid)) = port.guid().zip(port.lid()) else { continue };
            lids += &format!("{guid} {0:#06x} {0:#06x}\n\n", lid.get());
            if Some(node) != unlisted {
                keys += &format!("{guid} {:#018x}\n\n", key_of(node).reveal());
            }
        }
        for (port, peer) in node.ports().filter_map(|port| Some((port, port.peer()?))) {
            let [near, far] =
                [port, peer].map(|it| format!("{}:{}", it.guid().unwrap(), it.number()));
            neighbors += &format!("{near} {far}\n\n");
        }
    }
    for (name, text) in [("guid2mkey", keys), ("guid2lid", lids), ("neighbors", neighbors)] {
        fs::write(folder.join(name), text).unwrap();
    }
}

/// The demo fabric with every node protected, and the SMPs that its discovery took before.
pub(crate) fn secured() -> (Simulator, Fabric, TempDir, u64) {
    let (sim, folder) = (Simulator::demo(), TempDir::new().unwrap());
    let mut client = Client::new(sim.attach_origin().unwrap());
    let fabric = client.run(Discovery::new()).unwrap();
    for node in fabric.nodes() {
        sim.apply(Change::Protect(node.guid(), key_of(node), 2)).unwrap();
    }
    write_folder(folder.path(), &fabric, None);
    (sim, fabric, folder, client.stats().smps)
}

pub(crate) fn client_with(sim: &Simulator, folder: &TempDir) -> Client {
    let config = Config::new().m_key(Key::new(1)).keys(KeyFolder::open(folder).unwrap());
    Client::new(sim.attach_origin().unwrap()).with_config(config)
}

fn violations(fabric: &Fabric) -> u16 {
    let ports = fabric.nodes().flat_map(Node::end_ports);
    ports.filter_map(|port| port.port_info()).map(PortInfo::m_key_violations).sum()
}

#[test]
fn each_port_gets_its_key_by_route_and_by_lid_at_no_cost() {
    let (sim, fabric, folder, smps) = secured();
    let mut client = client_with(&sim, &folder);
    let found = client.run(Discovery::new()).unwrap();
    assert_eq!((found.links().count(), client.stats().smps), (fabric.links().count(), smps));
    assert_eq!(found.problems().count(), 0);

    for link in fabric.links() {
        let [near, far] = link.switch_first();
        let onward = Address::combined(near.lid().unwrap(), DrPath::new(&[near.number()]).unwrap());
        for address in [onward, far.lid().unwrap().into()] {
            assert_eq!(client.run(NodeInfo::get(address)).unwrap().node_guid(), far.node().guid());
        }
    }
    assert_eq!(violations(&client.run(Discovery::new()).unwrap()), 0);
}

#[test]
fn a_port_without_a_key_is_a_gap_until_the_files_have_it() {
    let (sim, fabric, folder, _) = secured();
    let far = fabric.switches().next_back().unwrap();
    write_folder(folder.path(), &fabric, Some(far));
    let mut client = client_with(&sim, &folder);
    let found = client.run(Discovery::new()).unwrap();
    assert!(found.node(far.guid()).is_none() && found.problems().count() > 0);
    for problem in found.problems() {
        assert_eq!(problem.kind(), ProblemKind::NoKey);
        assert_eq!(fabric.port(problem.port().unwrap()).unwrap().peer().unwrap().node(), far);
    }

    write_folder(folder.path(), &fabric, None);
    let found = client.run(Discovery::new()).unwrap();
    assert_eq!((found.nodes().count(), violations(&found)), (fabric.nodes().count(), 0));

    // Neither a damaged file nor a missing one makes it try the key of the configuration.
    fs::write(folder.path().join("guid2mkey"), "0x12").unwrap();
    assert_eq!(client.run(Discovery::new()).unwrap().problems().count(), 0);
    fs::remove_file(folder.path().join("guid2mkey")).unwrap();
    fs::write(folder.path().join("guid2vskey"), "0x1 0x2").unwrap();
    assert_eq!(violations(&client.run(Discovery::new()).unwrap()), 0);
}

#[test]
fn a_lid_that_two_ports_claim_gets_neither_key() {
    let (sim, fabric, folder, _) = secured();
    let (lid, path) =
        (fabric.switches().next().unwrap().lid().unwrap(), folder.path().join("guid2lid"));
    let own = fabric.origin().unwrap().guid().unwrap();
    fs::write(&path, format!("{}{own} {lid} {lid}\n", fs::read_to_string(&path).unwrap())).unwrap();
    let error = client_with(&sim, &folder).run(NodeInfo::get(lid)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoKey);
}

#[test]
fn no_error_or_debug_output_has_a_key() {
    let (_, _, folder, _) = secured();
    let keys = KeyFolder::open(&folder).unwrap();
    let shown = format!("{keys:?} {:?}", Config::new().keys(keys.clone()));
    for key in keys.secrets().iter().map(|key| key.reveal()) {
        assert!(!shown.contains(&format!("{key:x}")) && !shown.contains(&key.to_string()));
    }
    let error = |text| {
        fs::write(folder.path().join("guid2mkey"), text).unwrap();
        KeyFolder::open(&folder).unwrap_err().to_string()
    };
    for line in ["\n0x1 0x5ec2e7 more", "\n0x1 5ec2e7", "\n0x5ec2e7"] {
        assert!(error(line).contains("guid2mkey:2: expected") && !error(line).contains("5ec2e7"));
    }
    assert!(error("").contains("no key is in guid2mkey"));
}
