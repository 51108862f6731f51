use ibnetdisc::ibmad::ErrorKind;
use ibnetdisc::ibmad::wire::smp::PKeyTable;
use ibnetdisc::names::NameMap;
use ibnetdisc::partitions::{MemberNames, Partitions};
use ibnetdisc::sim::Simulator;
use ibnetdisc::types::PKey;
use ibnetdisc::{Discovery, Observation, Survey};

use super::{M_KEY, client, look, perform, ports, tenants};
use crate::fabrics::{cabled, key};

#[test]
fn hosts_talk_where_one_is_a_full_member() {
    let sim = tenants(2);
    perform(&sim, &["join node-[2-16] 0x30", "join node-16 0x8030", "join node-3 mlx5_1 0x8020"]);
    let found = look(&sim);
    let (fabric, partitions) = (found.fabric(), found.partitions().unwrap());
    for (a, b, through) in [
        ("node-2", "node-4", &[0x10][..]),
        ("node-2", "node-9", &[]),
        ("node-2", "node-1", &[0x7fff]),
        ("node-9", "node-16", &[0x20, 0x30]),
        ("node-3", "node-9", &[0x20]),
        ("node-3 mlx5_0", "node-9", &[]),
    ] {
        let reach = partitions.between(&ports(fabric, a), &ports(fabric, b));
        assert_eq!(reach.partitions(), through, "{a} and {b}");
        assert_eq!(reach.is_reachable(), Some(!through.is_empty()));
    }
    let reached = partitions.reached_from(ports(fabric, "node-2 mlx5_0")[0]);
    // The rest of red, node-1, node-16 and the switches.
    assert_eq!(reached.len(), 13 + 2 + 2 + fabric.switches().count());

    let (list, names) = (partitions.list(fabric), NameMap::new());
    assert_eq!(Vec::from_iter(list.iter().map(|it| it.number())), [0x10, 0x20, 0x30, 0x7fff]);
    let blue = MemberNames::new(fabric, &names).of(list[1].full());
    assert_eq!((blue.hosts.len(), &blue.adapters[..]), (8, &["node-3 mlx5_1".to_owned()][..]));
}

#[test]
fn a_key_behind_a_hole_is_found_on_the_port_that_has_it() {
    let links = [(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 2, 2)];
    let mut client = client(&Simulator::new(&cabled(&[(1, 1), (2, 4), (3, 2)], &links)));
    let fabric = client.run(Discovery::new()).unwrap();
    let second = fabric.port(key(3, 2)).unwrap();
    let last_block = second.node().node_info().unwrap().partition_cap() / 32 - 1;
    let (mut table, mut keys) = (PKeyTable::default(), [PKey::new(0); 32]);
    keys[30..].copy_from_slice(&[0x0044, 0x8044].map(PKey::new));
    table.set_pkeys(keys);
    client.run(table.set(second.route().unwrap(), 0, last_block)).unwrap();

    let before = client.stats().smps;
    let partitions = client.run(Partitions::read(&fabric).check_identity(false)).unwrap();
    let held = |number| partitions.port(key(3, number)).unwrap().pkeys().to_string();
    assert_eq!([held(1), held(2)], ["0xffff", "0x8044, 0xffff"]);
    // Three adapter ports with their switch ports, and the switch's port 0.
    assert_eq!(client.stats().smps - before, 3 * (u64::from(last_block) + 4) + 2);
}

#[test]
fn a_port_that_cannot_be_read_is_unknown_and_costs_the_others_nothing() {
    let sim = tenants(1);
    let (mut client, earlier) = (client(&sim), look(&sim));
    let fabric = earlier.fabric();
    perform(&sim, &["silence node-9"]);
    let partitions = client.run(Partitions::read(fabric)).unwrap();
    assert_eq!((partitions.failures().count(), client.stats().timeouts), (1, 1));
    assert_eq!(partitions.unknown(fabric), ports(fabric, "node-9"));
    let reach = |other| partitions.between(&ports(fabric, "node-2"), &ports(fabric, other));
    assert_eq!(
        [reach("node-9"), reach("node-10")].map(|it| it.is_reachable()),
        [None, Some(false)]
    );

    perform(&sim, &["revive node-9"]);
    let before = client.stats().smps;
    let whole =
        client.run(Partitions::read(fabric).check_identity(false).keeping(&partitions)).unwrap();
    assert!(whole.iter().eq(earlier.partitions().unwrap().iter()));
    assert!(client.stats().smps - before <= 5);
}

#[test]
fn a_kept_route_that_leads_to_another_host_gives_no_table() {
    let nodes = [(1, 1), (2, 4), (3, 1), (4, 1)];
    let kept = cabled(&nodes, &[(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 3, 1)]);
    let swapped = Simulator::new(&cabled(&nodes, &[(0, 1, 1, 1), (1, 3, 2, 1), (1, 2, 3, 1)]));
    assert_eq!(client(&swapped).run(Partitions::read(&kept)).unwrap().failures().count(), 2);
    let found = client(&swapped).run(Survey::of(kept).counters([]).partitions(true)).unwrap();
    let failures = found.partitions().unwrap().failures().map(|(port, error)| (port, error.kind()));
    assert_eq!(Vec::from_iter(failures), [3, 4].map(|node| (key(node, 1), ErrorKind::NotFound)));
    assert_eq!(
        found.partitions().unwrap().port(key(2, 2)).unwrap().pkeys().keys(),
        [PKey::DEFAULT]
    );
}

#[test]
fn the_sa_gives_the_same_tables_without_an_smp() {
    let sim = tenants(2);
    let (mut client, direct) = (client(&sim), look(&sim));
    let listed =
        client.run(Survey::new().discovery(Discovery::from_sa()).partitions(true)).unwrap();
    assert_eq!(client.stats().smps, 0);
    let tables = |found: &Observation| {
        let ports = found.partitions().unwrap().iter();
        Vec::from_iter(ports.map(|(port, it)| (port, it.pkeys().clone(), it.enforces_inbound())))
    };
    assert_eq!(tables(&listed), tables(&direct));
}

#[test]
fn stored_partitions_come_back_whole_and_hold_no_key() {
    let sim = tenants(1);
    let kept = look(&sim).shared_fabric();
    perform(&sim, &["silence node-9"]);
    let found = client(&sim).run(Survey::of(kept).partitions(true)).unwrap();
    let text = serde_json::to_string(&found).unwrap();
    assert!(!text.contains(&format!("{M_KEY:x}")) && !text.contains(&M_KEY.to_string()));
    let again: Observation = serde_json::from_str(&text).unwrap();
    let [before, after] = [&found, &again].map(|it| it.partitions().unwrap());
    assert!(before.iter().eq(after.iter()) && after.failures().count() == 1);

    let pinned: Partitions =
        serde_json::from_str(include_str!("../../data/partitions-v1.json")).unwrap();
    let port = pinned.port(key(3, 1)).unwrap();
    assert_eq!(port.pkeys().to_string(), "0x8010, 0x7fff");
    assert_eq!((port.protection().unwrap().level, port.violations().m_key), (2, 4));
    assert_eq!(pinned.failures().next().unwrap().1.kind(), ErrorKind::Timeout);
}
