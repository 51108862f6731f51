//! The vocabulary of changes, planes and vendor agents.

use std::time::Duration;

use ibnetdisc::ibmad::op::Set;
use ibnetdisc::ibmad::wire::pma::{PortCounters, PortCountersExtended};
use ibnetdisc::ibmad::wire::smp::{
    LinearForwardingTable, NodeInfo, PortInfo, SmInfo, SmState, SwitchInfo,
};
use ibnetdisc::ibmad::wire::{Address, Class, DrPath, Key, Layout, MadHeader, Method, Status};
use ibnetdisc::ibmad::{Client, ErrorKind, Transport};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::{
    Counter, Guid, Lid, LinkSpeed, LinkWidth, NodeType, PhysState, PortState, Rate,
};
use ibnetdisc::{FabricBuilder, PortKey};

const SWITCH: Guid = Guid::new(1);
const SECOND: Duration = Duration::from_secs(1);

fn host(number: u8) -> Guid {
    Guid::new(u64::from(number) << 8)
}

fn at(number: u8) -> PortKey {
    PortKey::new(SWITCH, number)
}

fn route(text: &str) -> DrPath {
    text.parse().unwrap()
}

/// A switch with LID 9, and hosts 1 to 3 with their number as port and LID. Port 2 of host 1 has LID 4.
fn star() -> (Simulator, Client) {
    let mut builder = FabricBuilder::new();
    let switch = builder.add_node(SWITCH, NodeType::SWITCH, 4).unwrap();
    builder.port_mut(switch, 0).unwrap().lid(Lid::new(9));
    let hosts = [1, 2, 3].map(|n| builder.add_node(host(n), NodeType::CA, 2).unwrap());
    for (end, number) in
        [(hosts[0], 1), (hosts[1], 1), (hosts[2], 1), (hosts[0], 2)].into_iter().zip(1..)
    {
        builder.port_mut(end.0, end.1).unwrap().lid(Lid::new(number.into()));
        builder.link(end, (switch, number)).unwrap();
    }
    builder.set_origin(hosts[0], 1).unwrap();
    let sim = Simulator::new(&builder.build());
    let client = Client::new(sim.attach_origin().unwrap());
    (sim, client)
}

fn who(client: &mut Client, address: impl Into<Address>) -> Option<Guid> {
    client.run(NodeInfo::get(address.into())).ok().map(|info| info.node_guid())
}

/// Sends one Get with no retry, and gives its reply with the time that it took.
fn ask_once(port: &mut impl Transport, class: Class, lid: u16) -> (Option<Vec<u8>>, Duration) {
    let mut header = MadHeader::default();
    header.set_base_version(1);
    header.set_class(class);
    header.set_class_version(1);
    header.set_method(Method::GET).unwrap();
    header.set_attribute_id(0x11);
    let start = port.now();
    port.send(&Lid::new(lid).into(), header.bytes(), Some(SECOND)).unwrap();
    let event = port.recv(start + 2 * SECOND).unwrap().unwrap();
    let reply = (!event.is_timeout()).then(|| event.mad().to_vec());
    (reply, port.now() - start)
}

#[test]
fn restore_undoes_a_cut_and_a_degradation_from_either_end() {
    let (sim, mut client) = star();
    sim.apply(Change::Cut(at(2))).unwrap();
    assert_eq!(who(&mut client, Lid::new(2)), None);
    sim.apply(Change::Restore(PortKey::new(host(2), 1))).unwrap();
    assert_eq!(client.run(PortCounters::get(Lid::new(2), 1)).unwrap().link_downed_counter(), 1);

    sim.apply(Change::Degrade(at(2), LinkWidth::X1, LinkSpeed::SDR)).unwrap();
    sim.apply(Change::Restore(at(2))).unwrap();
    let info = client.run(PortInfo::get(Lid::new(2), 1)).unwrap();
    assert_eq!((info.link_width_active(), info.port_state()), (LinkWidth::X4, PortState::ACTIVE));
    let never_cabled = Change::Restore(PortKey::new(host(2), 2));
    assert_eq!(sim.apply(never_cabled).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_node_comes_back_from_a_power_cut_with_clear_counters() {
    let (sim, mut client) = star();
    sim.apply(Change::SetCounter(PortKey::new(host(2), 1), Counter::SYMBOL_ERRORS, 5)).unwrap();
    sim.apply(Change::PowerOff(host(2))).unwrap();
    sim.apply(Change::Restore(at(2))).unwrap();
    assert_eq!(who(&mut client, route("0,1,2")), None);
    sim.apply(Change::PowerOn(host(2))).unwrap();
    let own = client.run(PortCounters::get(Lid::new(2), 1)).unwrap();
    assert_eq!((own.symbol_error_counter(), own.link_downed_counter()), (0, 0));
    assert_eq!(client.run(PortCounters::get(Lid::new(9), 2)).unwrap().link_downed_counter(), 1);
}

#[test]
fn lids_move_and_ports_follow_the_manager() {
    let (sim, mut client) = star();
    sim.apply(Change::SwapLids(PortKey::new(host(2), 1), PortKey::new(host(3), 1))).unwrap();
    assert_eq!([2, 3].map(|lid| who(&mut client, Lid::new(lid))), [Some(host(3)), Some(host(2))]);
    sim.apply(Change::MoveLid(PortKey::new(host(1), 1), Lid::new(77))).unwrap();
    assert_eq!(who(&mut client, Lid::new(1)), None);
    assert_eq!(client.run(PortInfo::get(Lid::new(9), 0)).unwrap().master_sm_lid(), Lid::new(77));
}

#[test]
fn a_node_is_slow_or_silent_for_a_while() {
    let (sim, _) = star();
    let port = &mut sim.attach_origin().unwrap();
    sim.apply(Change::Silence(SWITCH)).unwrap();
    sim.apply_after(SECOND * 3 / 2, Change::Revive(SWITCH)).unwrap();
    let answered = [(); 3].map(|()| ask_once(port, Class::SUBNET, 9).0.is_some());
    assert_eq!(answered, [false, false, true]);

    sim.apply(Change::Slow(SWITCH, Duration::from_millis(400))).unwrap();
    assert_eq!(ask_once(port, Class::SUBNET, 9).1, Duration::from_micros(400_050));
    sim.apply(Change::Slow(SWITCH, Duration::MAX)).unwrap();
    assert_eq!(ask_once(port, Class::SUBNET, 9), (None, SECOND));
    assert!(sim.apply_after(SECOND, Change::Revive(host(7))).is_err());
}

#[test]
fn an_idle_attachment_keeps_the_time_of_the_subnet() {
    let (sim, _) = star();
    let [mut waiting, idle] = [(); 2].map(|()| sim.attach_origin().unwrap());
    let start = idle.now();
    sim.advance(2 * SECOND);
    assert_eq!(ask_once(&mut waiting, Class::SUBNET, 99), (None, SECOND));
    assert_eq!([idle.now(), sim.attach_origin().unwrap().now()], [start + 3 * SECOND; 2]);
}

#[test]
fn counters_grow_only_while_the_link_is_up() {
    let (sim, mut client) = star();
    sim.advance(5 * SECOND);
    sim.apply(Change::Grow(at(2), Counter::SYMBOL_ERRORS, 3)).unwrap();
    sim.apply(Change::Traffic(at(2), Rate::from_bits_per_second(32_000))).unwrap();
    sim.apply_after(2 * SECOND, Change::Cut(at(2))).unwrap();
    sim.apply_after(9 * SECOND, Change::Restore(at(2))).unwrap();
    sim.advance(10 * SECOND);
    let far = client.run(PortCountersExtended::get(Lid::new(2), 1)).unwrap();
    assert_eq!((far.port_rcv_data(), far.port_xmit_data()), (3000, 0));
    assert_eq!(client.run(PortCounters::get(Lid::new(9), 2)).unwrap().symbol_error_counter(), 9);
}

#[test]
fn smps_are_refused_by_key_or_by_lid() {
    let (sim, mut client) = star();
    sim.apply(Change::Protect(SWITCH, Key::new(7), 2)).unwrap();
    assert_eq!(who(&mut client, route("0,1")), None);
    sim.apply(Change::Protect(SWITCH, Key::default(), 0)).unwrap();
    sim.apply(Change::LidRoutedSmps(false)).unwrap();
    assert_eq!(who(&mut client, Lid::new(9)), None);
    assert_eq!(who(&mut client, route("0,1")), Some(SWITCH));
    client.run(PortCounters::get(Lid::new(9), 1)).unwrap();
}

#[test]
fn a_manager_on_the_other_port_is_not_at_zero_hops() {
    let (sim, mut client) = star();
    sim.set_subnet_managers([(PortKey::new(host(1), 2), SmState::MASTER, 1)]).unwrap();
    assert!(client.run(SmInfo::get(DrPath::LOCAL)).is_err());
    assert_eq!(client.run(SmInfo::get(route("0,1,4"))).unwrap().guid(), Guid::new(0x102));
    assert_eq!(client.run(SmInfo::get(Lid::new(4))).unwrap().guid(), Guid::new(0x102));
}

#[test]
fn planes_share_a_lid_and_count_apart() {
    let mut builder = FabricBuilder::new();
    let hosts = [1, 2].map(|n| builder.add_node(host(n), NodeType::CA, 2).unwrap());
    for plane in 1..=2 {
        let switch = builder.add_node(Guid::new(plane.into()), NodeType::SWITCH, 2).unwrap();
        for (node, n) in hosts.into_iter().zip(1..) {
            builder.port_mut(node, plane).unwrap().guid(host(n)).lid(Lid::new(n.into()));
            builder.link((node, plane), (switch, n)).unwrap();
        }
    }
    builder.set_origin(hosts[0], 1).unwrap();
    let sim = Simulator::new(&builder.build());
    let mut client = Client::new(sim.attach_origin().unwrap());
    sim.apply(Change::SetCounter(PortKey::new(host(2), 2), Counter::SYMBOL_ERRORS, 4)).unwrap();
    let mut errors = |plane| client.run(PortCounters::get(Lid::new(2), plane)).unwrap();
    assert_eq!([1, 2].map(|plane| errors(plane).symbol_error_counter()), [0, 4]);
    sim.apply(Change::Cut(PortKey::new(host(1), 1))).unwrap();
    assert_eq!(errors(2).symbol_error_counter(), 4);
}

#[test]
fn a_vendor_agent_answers_unless_its_node_is_silent() {
    let (sim, _) = star();
    let (port, class) = (&mut sim.attach_origin().unwrap(), Class::new(0x0a));
    sim.set_agent(class, |request| {
        let node = request.port().node();
        request.data_mut()[..8].copy_from_slice(&node.get().to_be_bytes());
        Some(if node == SWITCH { Status::BUSY } else { Status::OK })
    })
    .unwrap();
    assert_eq!(ask_once(port, class, 2).0.unwrap()[24..32], host(2).get().to_be_bytes());
    let busy = ask_once(port, class, 9).0.unwrap();
    assert_eq!(MadHeader::from_bytes(&busy).unwrap().status(), Status::BUSY);
    sim.apply(Change::Silence(host(2))).unwrap();
    assert_eq!(ask_once(port, class, 2).0, None);
    assert!(sim.set_agent(Class::PERFORMANCE, |_| None).is_err());
}

#[test]
fn changes_are_read_from_words() {
    let sim = Simulator::demo();
    let mut client = Client::new(sim.attach_origin().unwrap());
    for words in [
        "  CUT  Leaf-1\t9\r\n",
        "restore",
        "degrade gpu-1 mlx5_0 1 2xHDR",
        "degrade \"gpu-2 mlx5_0\" 1 1X fdr10",
        "swap-lids gpu-1 mlx5_0 1 and H-0002c90300220000 1",
        "move-lid storage-1 2 0x100",
        "grow 0x0002c90300a00010 9 symbol_error 10",
        "after 1500ms grow leaf-1 9 SymbolErrorCounter 0",
    ] {
        sim.perform(words).unwrap_or_else(|error| panic!("{words}: {error}"));
    }
    sim.advance(9 * SECOND);
    let counters = client.run(PortCounters::get(Lid::new(2), 9)).unwrap();
    assert_eq!((counters.link_downed_counter(), counters.symbol_error_counter()), (1, 15));
    let mut width = |lid| client.run(PortInfo::get(Lid::new(lid), 0)).unwrap().link_width_active();
    assert_eq!([8, 12, 256].map(&mut width), [LinkWidth::X1, LinkWidth::X2, LinkWidth::X4]);
}

#[test]
fn wrong_words_name_their_fault_and_never_a_key() {
    for (words, cause) in [
        ("", "is no change"),
        ("snip leaf-1 1", "cut NODE PORT"),
        ("cut leaf-1", "the form is: cut NODE PORT"),
        ("cut 3", "the node is missing"),
        ("cut leaf-1 13", "has no port 13"),
        ("cut gpu-1 1", "4 nodes have that name"),
        ("slow leaf-1 5", "400ms"),
        ("traffic leaf-1 1 NaN", "Gb/s"),
        ("protect leaf-1 0x5ec2e7 4", "from 0 to 3"),
        ("protect leaf-1 0x5ec2e7 2 2", "no single node"),
    ] {
        let message = Simulator::demo().perform(words).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("5ec2e7"), "{words}: {message}");
    }
}

#[test]
fn an_unconfigured_subnet_forwards_only_as_it_is_told() {
    let (sim, mut client) = star();
    sim.unconfigure();
    for (path, lid) in [("0", 5), ("0,1,2", 6)] {
        let mut info = client.run(PortInfo::get(route(path), 0)).unwrap();
        assert_eq!((info.port_state(), info.lid()), (PortState::INIT, Lid::new(0)));
        info.set_lid(Lid::new(lid));
        info.set_port_state(PortState::NO_CHANGE).unwrap();
        info.set_port_physical_state(PhysState::NO_CHANGE).unwrap();
        client.run(info.set(route(path), 0)).unwrap();
    }
    let mut switch = client.run(SwitchInfo::get(route("0,1"))).unwrap();
    assert!(switch.port_state_change());
    switch.set_linear_fdb_top(Lid::new(6));
    assert!(!client.run(Set::new(route("0,1"), 0, &switch)).unwrap().port_state_change());
    let (mut table, mut ports) = (LinearForwardingTable::default(), [255; 64]);
    // The way there is not enough.
    for (lid, port, reached) in [(6, 2, None), (5, 1, Some(host(2)))] {
        ports[lid] = port;
        table.set_ports(ports);
        client.run(Set::new(route("0,1"), 0, &table)).unwrap();
        assert_eq!(who(&mut client, Lid::new(6)), reached);
    }
    assert!(client.run(PortCounters::get(Lid::new(6), 1)).is_err(), "the links are not active");
}
