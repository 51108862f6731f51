//! Forwarding tables and paths, on the simulator.

use ibnetdisc::ibmad::transport::Faulty;
use ibnetdisc::ibmad::{Client, Config, ErrorKind};
use ibnetdisc::routes::{
    Hop, Reach, ReadTables, RouteError, RouteErrorKind, Routing, Trace, Traced, Traces, identify,
};
use ibnetdisc::sim::{Change, Shape, Simulator};
use ibnetdisc::types::{Guid, Lid, NodeType, PortState};
use ibnetdisc::{Fabric, FabricBuilder, Node, PortKey};

const BROADCAST: Lid = Lid::new(0xc000);

fn switch(number: u16) -> Guid {
    Guid::new(number.into())
}

/// Its host has four LIDs from this one, and the first is also its GUID.
fn host(switch: u16) -> Lid {
    Lid::new(64 * switch)
}

/// Switches with GUIDs and LIDs from 1. Port 1 leads to a host, 2 to the next switch and 254 back.
fn ring(size: u16, change: impl FnOnce(&mut FabricBuilder)) -> (Fabric, Simulator, Client) {
    let mut builder = FabricBuilder::new();
    let mut switches = Vec::new();
    for number in 1..=size {
        let node = builder.add_node(switch(number), NodeType::SWITCH, 255).unwrap();
        builder.port_mut(node, 0).unwrap().lid(Lid::new(number));
        let guid = Guid::new(host(number).get().into());
        let adapter = builder.add_node(guid, NodeType::CA, 2).unwrap();
        builder.node_mut(adapter).description(format!("host-{number}").as_str());
        builder.port_mut(adapter, 2).unwrap().lid(host(number)).lmc(2);
        builder.link((node, 1), (adapter, 2)).unwrap();
        if number == 1 {
            builder.set_origin(adapter, 2).unwrap();
        }
        switches.push(node);
    }
    for (&node, &next) in switches.iter().zip(switches.iter().cycle().skip(1)) {
        builder.link((node, 2), (next, 254)).unwrap();
    }
    change(&mut builder);
    let fabric = builder.build();
    let sim = Simulator::new(&fabric);
    let client = Client::new(sim.attach_origin().unwrap());
    (fabric, sim, client)
}

/// Traces live and from tables, which must agree.
fn trace(fabric: &Fabric, client: &mut Client, from: Lid, to: Lid) -> Result<Vec<Hop>, RouteError> {
    let tables = client.run(ReadTables::new(fabric)).unwrap();
    let offline = Routing::from(&tables).trace(fabric.port_by_lid(from).unwrap(), to);
    let live = client.run(Trace::new(from, to)).unwrap();
    let summary = |error: &RouteError| (error.to_string(), error.hops().to_vec());
    assert_eq!(live.path().map_err(summary), offline.as_deref().map_err(summary));
    assert_eq!(live.source(), fabric.port_by_lid(from).unwrap().key());
    offline
}

fn cut_off_pairs(fabric: &Fabric, client: &mut Client) -> u64 {
    client.run(Routing::read(fabric)).unwrap().audit(fabric).cut_off_pairs()
}

#[test]
fn every_path_is_a_shortest_one() {
    let (fabric, _, mut client) = ring(5, |_| {});
    assert_eq!(cut_off_pairs(&fabric, &mut client), 0);
    for (a, b) in (1..=5u16).flat_map(|a| (1..=5).map(move |b| (a, b))) {
        let trunks = usize::from(a.abs_diff(b).min(5 - a.abs_diff(b)));
        let mut length = |from, to| trace(&fabric, &mut client, from, to).unwrap().len();
        assert_eq!(length(Lid::new(a), Lid::new(b)), trunks);
        assert_eq!(length(host(a), Lid::new(b)), trunks + 1);
        let last_alias = Lid::new(host(b).get() + 3);
        assert_eq!(length(host(a), last_alias), if a == b { 0 } else { trunks + 2 });
    }
}

#[test]
fn hops_name_both_ends_of_each_link() {
    let (fabric, _, mut client) = ring(5, |_| {});
    let hops = trace(&fabric, &mut client, host(3), host(2)).unwrap();
    let ends = |key: PortKey| (key.node().get(), key.number());
    let hops: Vec<_> = hops.iter().map(|hop| (ends(hop.exit()), ends(hop.entry()))).collect();
    assert_eq!(hops, [((192, 2), (3, 1)), ((3, 254), (2, 2)), ((2, 1), (128, 2))]);
}

#[test]
fn a_dead_end_is_named_at_its_switch() {
    for (entry, kind) in [
        (None, RouteErrorKind::NoRoute),
        (Some(9), RouteErrorKind::InactivePort),
        (Some(1), RouteErrorKind::WrongDestination),
        (Some(0), RouteErrorKind::WrongDestination),
    ] {
        let (fabric, sim, mut client) = ring(5, |_| {});
        sim.set_route(switch(2), host(3), entry).unwrap();
        let error = trace(&fabric, &mut client, host(1), host(3)).unwrap_err();
        assert_eq!((error.kind(), error.node(), error.port()), (kind, switch(2), entry));
        assert_eq!(error.hops().len(), 2);
        assert_eq!(cut_off_pairs(&fabric, &mut client), 2);
    }
}

#[test]
fn a_loop_is_named_where_it_closes() {
    let (fabric, sim, mut client) = ring(5, |_| {});
    sim.set_route(switch(3), host(3), Some(254)).unwrap();
    let error = trace(&fabric, &mut client, host(1), host(3)).unwrap_err();
    assert_eq!((error.kind(), error.node()), (RouteErrorKind::Loop, switch(2)));
    assert_eq!(error.hops().len(), 4);
}

#[test]
fn a_link_in_init_carries_no_path() {
    let (fabric, sim, mut client) = ring(5, |builder| {
        let node = builder.find(switch(2)).unwrap();
        builder.port_mut(node, 2).unwrap().state(PortState::INIT);
    });
    assert_eq!(trace(&fabric, &mut client, host(2), host(3)).unwrap().len(), 6);
    sim.set_route(switch(2), host(3), Some(2)).unwrap();
    let error = trace(&fabric, &mut client, host(2), host(3)).unwrap_err();
    assert_eq!(error.kind(), RouteErrorKind::InactivePort);
}

#[test]
fn a_lid_past_the_top_has_no_route() {
    let (fabric, _, mut client) = ring(3, |_| {});
    let error = trace(&fabric, &mut client, host(1), Lid::MAX_UNICAST).unwrap_err();
    assert_eq!((error.kind(), error.node()), (RouteErrorKind::NoRoute, switch(1)));
    let lost = client.run(Trace::new(Lid::new(999), host(1))).unwrap_err();
    assert_eq!(lost.kind(), ErrorKind::NotFound);
}

#[test]
fn a_silent_switch_is_unknown_and_loses_no_other_table() {
    let (fabric, sim, mut client) = ring(3, |_| {});
    sim.apply(Change::Silence(switch(2))).unwrap();
    let tables = client.run(ReadTables::new(&fabric)).unwrap();
    assert_eq!((tables.iter().count(), tables.failures().count()), (2, 1));
    let audit = Routing::from(&tables).audit(&fabric);
    assert_eq!((audit.cut_off_pairs(), audit.unknown_pairs()), (0, 4));
    let traced = client.run(Trace::new(host(1), host(2))).unwrap();
    let error = traced.path().unwrap_err();
    assert_eq!(
        (error.kind(), error.node(), error.port()),
        (RouteErrorKind::Unknown, switch(1), Some(2))
    );
}

#[test]
fn lost_blocks_are_unknown_and_the_rest_is_right() {
    let (fabric, sim, mut client) = ring(9, |_| {});
    let truth = client.run(ReadTables::new(&fabric)).unwrap();
    let lossy = Faulty::new(sim.attach_origin().unwrap(), 7).drop_percent(10);
    let mut client = Client::new(lossy).with_config(Config::new().retries(0));
    let tables = client.run(ReadTables::new(&fabric)).unwrap();
    assert!(tables.iter().any(|table| !table.is_complete()));
    assert_eq!(
        tables.failures().count(),
        9 - tables.iter().filter(|table| table.is_complete()).count()
    );
    for table in tables.iter() {
        let right = truth.get(table.guid()).unwrap();
        assert!(table.entries().all(|(lid, entry)| right.entry(lid) == Some(entry)));
        assert_eq!(table.entries().count() == right.entries().count(), table.is_complete());
    }
}

#[test]
fn a_route_that_now_leads_elsewhere_gives_no_table() {
    let (fabric, sim, _) = ring(3, |_| {});
    let mut client = Client::new(sim.attach(PortKey::new(Guid::new(128), 2)).unwrap());
    let tables = client.run(ReadTables::new(&fabric)).unwrap();
    assert_eq!((tables.iter().count(), tables.failures().count()), (0, 3));
}

#[test]
fn a_range_that_ends_on_the_first_lid_of_a_block_includes_it() {
    let (_, _, mut client) = ring(3, |_| {});
    let tables = client.run(ReadTables::at(Lid::new(1)).lids(Lid::new(127)..=host(2))).unwrap();
    let table = tables.get(switch(1)).unwrap();
    let entries: Vec<_> = table.entries().map(|(lid, entry)| (lid.get(), entry.port())).collect();
    assert_eq!(entries, [(127, None), (128, Some(2))]);
    assert_eq!(table.entry(host(1)), None);
}

#[test]
fn the_multicast_tree_joins_all_hosts_without_a_circle() {
    let (fabric, _, mut client) = ring(5, |_| {});
    let tables = client.run(ReadTables::new(&fabric).multicast()).unwrap();
    assert_eq!(tables.get(switch(1)).unwrap().group(BROADCAST), Some(vec![1, 2, 254]));
    assert_eq!(tables.get(switch(3)).unwrap().group(BROADCAST), Some(vec![1, 254]));
    let port = |lid| fabric.port_by_lid(lid).unwrap();
    let hops = tables.trace_multicast(port(host(3)), BROADCAST, port(host(4))).unwrap();
    let nodes: Vec<u64> = hops.iter().map(|hop| hop.entry().node().get()).collect();
    assert_eq!(nodes, [3, 2, 1, 5, 4, 256]);
    let no_member = tables.trace_multicast(port(host(3)), Lid::new(0xc001), port(host(4)));
    assert_eq!(no_member.unwrap_err().kind(), RouteErrorKind::NoRoute);
}

#[test]
fn lids_are_identified_once_for_each_port() {
    let (_, _, mut client) = ring(3, |_| {});
    let found = client.run(identify(&[0, 2, 129, 130, 999].map(Lid::new))).unwrap();
    assert_eq!(found.nodes().map(Node::guid).collect::<Vec<_>>(), [switch(2), Guid::new(128)]);
    assert_eq!(found.port_by_lid(host(2)).unwrap().node().description().unwrap(), "host-2");
}

#[test]
fn tables_for_a_few_lids_take_only_their_blocks() {
    let (fabric, _, mut client) = ring(8, |_| {});
    let wanted = [host(2), host(7), Lid::new(host(7).get() + 3), Lid::new(9000)];
    let tables = client.run(ReadTables::new(&fabric).only(wanted)).unwrap();
    assert_eq!(client.stats().smps, 8 * (2 + 2));
    assert!(tables.iter().all(|table| table.is_complete() && table.entry(host(4)).is_none()));
    let source = fabric.port_by_lid(host(1)).unwrap();
    let routing = Routing::from(&tables);
    assert_eq!(routing.trace(source, host(7)).unwrap().len(), 4);
    assert_eq!(routing.trace(source, host(4)).unwrap_err().kind(), RouteErrorKind::Unknown);
}

#[test]
fn where_smps_do_not_travel_by_lid_a_directed_route_serves() {
    let (_, sim, mut client) = ring(4, |_| {});
    assert_eq!(client.run(Reach::new(host(2))).unwrap(), host(2).into());
    sim.apply(Change::LidRoutedSmps(false)).unwrap();
    assert_eq!(client.run(Reach::new(host(2))).unwrap().to_string(), "route 0,2,2,1");
    assert_eq!(client.run(Reach::new(Lid::new(9))).unwrap(), Lid::new(9).into());
    let owners = client.run(identify(&[host(1), host(2), host(3)])).unwrap();
    assert_eq!(owners.port_by_lid(host(2)).unwrap().node().description().unwrap(), "host-2");
}

/// Asserts that tracing all pairs at once gives what each gives alone. Gives the SMPs of both ways.
fn trace_both_ways(sim: &Simulator, pairs: &[(Lid, Lid)]) -> (u64, u64) {
    let summary = |traced: Result<Traced, ibnetdisc::ibmad::Error>| {
        let traced = traced.map_err(|error| error.to_string())?;
        let names = traced.fabric().nodes().map(|node| node.to_string());
        let cause = |error: &RouteError| std::error::Error::source(error).map(ToString::to_string);
        let path = traced.path().map_err(|it| (it.to_string(), cause(it), it.hops()));
        Ok::<_, String>(format!("{} {path:?} {:?}", traced.source(), Vec::from_iter(names)))
    };
    let [mut together, mut alone] = [(); 2].map(|()| Client::new(sim.attach_origin().unwrap()));
    let results = together.run(Traces::new(pairs.iter().copied())).unwrap();
    assert_eq!(results.len(), pairs.len());
    for (&(from, to), result) in pairs.iter().zip(results) {
        assert_eq!(summary(result), summary(alone.run(Trace::new(from, to))), "{from} to {to}");
    }
    (together.stats().smps, alone.stats().smps)
}

#[test]
fn many_traces_give_what_each_gives_alone_for_a_tenth_of_the_smps() {
    let fabric = Shape::fat_tree(16).radix(4).build().unwrap();
    let switches = Vec::from_iter(fabric.switches().map(Node::guid));
    let mut random = fastrand::Rng::with_seed(32);
    for faults in [0, 3, 8] {
        let sim = Simulator::new(&fabric);
        let mut lid = || Lid::new(random.u16(1..=38));
        let pairs = Vec::from_iter((0..300).map(|_| (lid(), lid())));
        for &(_, to) in &pairs[..faults * 4] {
            sim.set_route(*random.choice(&switches).unwrap(), to, random.u8(0..6)).unwrap();
        }
        for _ in 0..faults / 3 {
            sim.apply(Change::Silence(*random.choice(&switches[1..]).unwrap())).unwrap();
        }
        let (together, alone) = trace_both_ways(&sim, &pairs);
        assert!(faults > 0 || together * 10 < alone, "{together} against {alone}");
    }
}

#[test]
fn many_traces_tell_apart_switches_that_share_a_guid() {
    let (_, sim, _) = ring(3, |builder| {
        let twin = builder.add_node(switch(2), NodeType::SWITCH, 4).unwrap();
        builder.node_mut(twin).description("twin");
        builder.port_mut(twin, 0).unwrap().lid(Lid::new(9));
        builder.link((builder.find(switch(1)).unwrap(), 3), (twin, 1)).unwrap();
    });
    let lids = [Lid::new(2), Lid::new(9), host(1), host(2)];
    trace_both_ways(&sim, &Vec::from_iter(lids.iter().flat_map(|&a| lids.map(|b| (a, b)))));
}
