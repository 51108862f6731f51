//! The simulator, asked through a client.

mod changes;
mod listen;
mod registers;
mod replay;
mod shapes;

use ibnetdisc::ibmad::wire::pma::{
    ALL_PORTS, Capabilities, CounterAttribute, PortCounters, PortCountersExtended,
    PortRcvErrorDetails,
};
use ibnetdisc::ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SmInfo, SmState};
use ibnetdisc::ibmad::wire::vendor::MlnxExtPortInfo;
use ibnetdisc::ibmad::wire::{Address, ClassPortInfo, DrPath, Key, Status};
use ibnetdisc::ibmad::{Client, ErrorKind};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::{
    CapabilityMask, Counter, Guid, Lid, LinkSpeed, LinkWidth, LinkWidths, NodeType, PhysState,
    PortState,
};
use ibnetdisc::{FabricBuilder, PortKey};

const HOST: Guid = Guid::new(0x1000);
const FAR_HOST: Guid = Guid::new(0x2000);
const FAR_LID: Lid = Lid::new(200);

/// Switches in a row, with GUIDs and LIDs from 1, and a host at each end. Port 255 leads away.
fn chain(switches: u8, speed: LinkSpeed) -> (Simulator, Client) {
    let mut builder = FabricBuilder::new();
    let mut last = (builder.add_node(HOST, NodeType::CA, 1).unwrap(), 1);
    builder.set_origin(last.0, 1).unwrap();
    for number in 1..=switches {
        let switch = builder.add_node(Guid::new(number.into()), NodeType::SWITCH, 255).unwrap();
        builder.port_mut(switch, 1).unwrap().lid(Lid::new(number.into())).speed(speed);
        builder.link(last, (switch, 1)).unwrap();
        last = (switch, 255);
    }
    let far = builder.add_node(FAR_HOST, NodeType::CA, 2).unwrap();
    builder.port_mut(far, 2).unwrap().lid(FAR_LID).lmc(2);
    builder.link(last, (far, 2)).unwrap();
    let sim = Simulator::new(&builder.build());
    let client = Client::new(sim.attach_origin().unwrap());
    (sim, client)
}

fn route(text: &str) -> DrPath {
    text.parse().unwrap()
}

fn switch_port(switch: u64, number: u8) -> PortKey {
    PortKey::new(Guid::new(switch), number)
}

fn change_port(
    client: &mut Client,
    port: u8,
    change: impl FnOnce(&mut PortInfo),
) -> Result<PortInfo, ibnetdisc::ibmad::Error> {
    let mut info = client.run(PortInfo::get(route("0,1"), port))?;
    info.set_port_state(PortState::NO_CHANGE)?;
    info.set_port_physical_state(PhysState::NO_CHANGE)?;
    change(&mut info);
    client.run(info.set(route("0,1"), port))
}

#[test]
fn each_kind_of_route_reaches_a_host_63_hops_away() {
    let (_, mut client) = chain(62, LinkSpeed::HDR);
    let directed = route(&format!("0,1{}", ",255".repeat(62)));
    let combined = Address::combined(Lid::new(61), route("0,255,255"));
    for address in [directed.into(), FAR_LID.into(), Lid::new(203).into(), combined] {
        let info = client.run(NodeInfo::get(address)).unwrap();
        assert_eq!((info.node_guid(), info.local_port_num()), (FAR_HOST, 2), "{address}");
        assert_eq!(info.port_guid(), Guid::new(0x2002));
    }
}

#[test]
fn what_leads_nowhere_times_out() {
    let (_, mut client) = chain(1, LinkSpeed::HDR);
    let routes = ["0,2", "0,1,7", "0,1,255,2"].map(|text| Address::from(route(text)));
    for address in routes.into_iter().chain([Lid::new(204).into()]) {
        let error = client.run(NodeInfo::get(address)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Timeout, "{address}");
    }
    let error = client.run(PortInfo::get(FAR_LID, 3)).unwrap_err();
    assert_eq!(error.status(), Some(Status::INVALID_VALUE));
}

#[test]
fn every_speed_reads_back() {
    for name in ["SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"] {
        let speed = name.parse().unwrap();
        let (_, mut client) = chain(1, speed);
        let masks = client.run(PortInfo::get(route("0,1"), 0)).unwrap();
        let vendor = client.run(MlnxExtPortInfo::get(route("0,1"), 1)).unwrap();
        let speeds =
            client.run(PortInfo::get(route("0,1"), 1)).unwrap().speeds(&masks, Some(&vendor));
        assert_eq!((speeds.active(), speeds.enabled().fastest()), (Some(speed), Some(speed)));
    }
}

#[test]
fn a_cut_link_goes_down_and_is_counted() {
    let (sim, mut client) = chain(2, LinkSpeed::HDR);
    client.run(PortCounters::get(FAR_LID, 2)).unwrap();
    sim.apply(Change::Cut(switch_port(2, 1))).unwrap();
    assert_eq!(client.run(PortCounters::get(FAR_LID, 2)).unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(client.run(PortInfo::get(Lid::new(1), 255)).unwrap().port_state(), PortState::DOWN);
    sim.set_performance_capabilities(Guid::new(1), Capabilities::empty()).unwrap();
    assert_eq!(client.run(PortCounters::get(Lid::new(1), 255)).unwrap().link_downed_counter(), 1);
    assert_eq!(sim.apply(Change::Cut(switch_port(2, 1))).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_silent_switch_forwards_by_lid_only() {
    let (sim, mut client) = chain(1, LinkSpeed::HDR);
    sim.apply(Change::Silence(Guid::new(1))).unwrap();
    assert!(client.run(NodeInfo::get(Lid::new(1))).is_err());
    assert!(client.run(NodeInfo::get(route("0,1,255"))).is_err());
    assert!(client.run(NodeInfo::get(FAR_LID)).is_ok());
    sim.apply(Change::Revive(Guid::new(1))).unwrap();
    assert!(client.run(NodeInfo::get(route("0,1,255"))).is_ok());
}

#[test]
fn counters_saturate_sum_and_clear() {
    let (sim, mut client) = chain(1, LinkSpeed::HDR);
    let (lid, all) = (Lid::new(1), Capabilities::all());
    sim.set_performance_capabilities(Guid::new(1), all).unwrap();
    sim.apply(Change::SetCounter(switch_port(1, 1), Counter::SYMBOL_ERRORS, 70_000)).unwrap();
    sim.apply(Change::SetCounter(switch_port(1, 9), Counter::SYMBOL_ERRORS, 5)).unwrap();
    sim.apply(Change::SetCounter(switch_port(1, 9), Counter::VL15_DROPPED, 6)).unwrap();
    sim.apply(Change::SetCounter(switch_port(1, 9), Counter::LOOPING_ERRORS, 7)).unwrap();
    assert_eq!(client.run(PortCounters::get(lid, 1)).unwrap().symbol_error_counter(), 0xffff);
    assert_eq!(client.run(PortRcvErrorDetails::get(lid, 9)).unwrap().port_looping_errors(), 7);
    let sum = client.run(PortCountersExtended::get(lid, ALL_PORTS)).unwrap();
    assert_eq!(sum.symbol_error_counter(), 70_005);

    let clear = PortCounters::clearing(ALL_PORTS, [Counter::SYMBOL_ERRORS], all).unwrap();
    let left = client.run(clear.set(lid)).unwrap();
    assert_eq!((left.symbol_error_counter(), left.vl15_dropped()), (0, 6));
}

#[test]
fn an_agent_has_only_what_it_advertises() {
    let (sim, mut client) = chain(1, LinkSpeed::HDR);
    sim.set_performance_capabilities(FAR_HOST, Capabilities::XMIT_WAIT).unwrap();
    let info = client.run(ClassPortInfo::get(FAR_LID)).unwrap();
    assert_eq!(Capabilities::from(&info), Capabilities::XMIT_WAIT);
    let extended = client.run(PortCountersExtended::get(FAR_LID, 2)).unwrap_err();
    assert_eq!(extended.status(), Some(Status::UNSUPPORTED_ATTRIBUTE));
    let all_ports = client.run(PortCounters::get(FAR_LID, ALL_PORTS)).unwrap_err();
    assert_eq!(all_ports.status(), Some(Status::INVALID_VALUE));
}

#[test]
fn a_port_is_disabled_and_retrains_at_what_is_enabled() {
    let (_, mut client) = chain(1, LinkSpeed::HDR);
    let enter = |state| move |info: &mut PortInfo| info.set_port_physical_state(state).unwrap();
    let off = change_port(&mut client, 255, enter(PhysState::DISABLED)).unwrap();
    assert_eq!(
        (off.port_state(), off.port_physical_state()),
        (PortState::DOWN, PhysState::DISABLED)
    );
    assert!(client.run(NodeInfo::get(FAR_LID)).is_err());

    let refused =
        change_port(&mut client, 255, |info| info.set_link_width_enabled(LinkWidths::X12));
    assert_eq!(refused.unwrap_err().status(), Some(Status::INVALID_VALUE));
    change_port(&mut client, 255, |info| info.set_link_width_enabled(LinkWidths::X1)).unwrap();
    change_port(&mut client, 255, enter(PhysState::POLLING)).unwrap();
    let far = client.run(PortInfo::get(FAR_LID, 0)).unwrap();
    assert_eq!((far.port_state(), far.link_width_active()), (PortState::ACTIVE, LinkWidth::X1));
}

#[test]
fn an_m_key_guards_its_port() {
    let (_, mut client) = chain(1, LinkSpeed::HDR);
    let protect = |info: &mut PortInfo| {
        info.set_m_key(Key::new(7));
        info.set_m_key_protect_bits(1).unwrap();
    };
    change_port(&mut client, 0, protect).unwrap();
    assert_eq!(client.run(PortInfo::get(route("0,1"), 0)).unwrap().m_key(), Key::default());
    assert_eq!(change_port(&mut client, 0, protect).unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn ports_follow_the_master() {
    let (sim, mut client) = chain(1, LinkSpeed::HDR);
    assert_eq!(client.run(SmInfo::get(Address::SUBNET_MANAGER)).unwrap().guid(), Guid::new(0x1001));
    sim.set_subnet_managers([(PortKey::new(FAR_HOST, 2), SmState::MASTER, 9)]).unwrap();
    let mut client = Client::new(sim.attach_origin().unwrap());
    let master = client.run(SmInfo::get(Address::SUBNET_MANAGER)).unwrap();
    assert_eq!((master.guid(), master.priority()), (Guid::new(0x2002), 9));
    let local = client.run(PortInfo::get(DrPath::LOCAL, 0)).unwrap();
    assert!(!local.capability_mask().contains(CapabilityMask::IS_SM));
    assert!(client.run(SmInfo::get(DrPath::LOCAL)).is_err());
}

#[test]
fn nodes_that_share_a_guid_stay_apart() {
    let mut builder = FabricBuilder::new();
    let switch = builder.add_node(Guid::new(1), NodeType::SWITCH, 2).unwrap();
    for (port, name) in [(1, "first"), (2, "second")] {
        let twin = builder.add_node(HOST, NodeType::CA, 1).unwrap();
        builder.node_mut(twin).description(name);
        builder.link((switch, port), (twin, 1)).unwrap();
    }
    let mut client = Client::new(Simulator::new(&builder.build()).attach_origin().unwrap());
    assert_eq!(client.run(NodeDescription::get(route("0,1"))).unwrap().text(), "first");
    assert_eq!(client.run(NodeDescription::get(route("0,2"))).unwrap().text(), "second");
}

#[test]
fn the_demo_has_the_faults_that_it_documents() {
    let mut client = Client::new(Simulator::demo().attach_origin().unwrap());
    let leaf = |number: u16| Lid::new(1 + number);
    assert_eq!(client.run(PortInfo::get(leaf(3), 3)).unwrap().link_width_active(), LinkWidth::X2);
    let masks = client.run(PortInfo::get(leaf(2), 0)).unwrap();
    let slow = client.run(PortInfo::get(leaf(2), 11)).unwrap().speeds(&masks, None);
    assert_eq!(
        (slow.active(), slow.enabled().fastest()),
        (Some(LinkSpeed::HDR), Some(LinkSpeed::NDR))
    );
    assert_eq!(client.run(PortCounters::get(leaf(4), 5)).unwrap().symbol_error_counter(), 1834);
    assert!(client.run(PortCounters::get(leaf(1), 7)).unwrap().port_xmit_wait() > 0);
    let storage = client.run(PortCounters::get(Lid::new(34), 1)).unwrap();
    assert_eq!(storage.link_error_recovery_counter(), 255);
}
