//! Against agents that answer by rule, so that each block and each Set can be told apart.

use std::sync::mpsc::{self, Receiver};

use super::*;
use crate::transport::{self, LocalPort};
use crate::types::{
    CapabilityMask, CapabilityMask2, Counter, Guid, Lid, LinkWidths, NodeType, PKey, PortState,
};
use crate::wire::pma::{Capabilities, PortCounters, PortCountersExtended};
use crate::wire::smp::*;
use crate::wire::{Attribute, Class, ClassPortInfo, Key, Layout, MadHeader, Method};
use crate::{Client, ErrorKind};

const LID: Lid = Lid::new(7);

/// A switch with 40 ports, whose table entries are made from the modifier that asks for them.
fn switch(performance: Capabilities, fec_mode: u16) -> (Client, Receiver<Vec<u8>>) {
    let (log, requests) = mpsc::channel();
    let agent = transport::from_fn(LocalPort::default(), move |_, request| {
        log.send(request.to_vec()).ok()?;
        let mut reply = request.to_vec();
        let header = MadHeader::from_bytes_mut(&mut reply).ok()?;
        header.set_response(true);
        let header = *header;
        match header.class() {
            _ if header.method() == Method::SET => {}
            Class::PERFORMANCE => counters(&header, &mut reply[64..], performance),
            _ => settings(&header, &mut reply[64..128], fec_mode),
        }
        Some(reply)
    });
    (Client::new(agent), requests)
}

fn view<L: Layout>(data: &mut [u8]) -> &mut L {
    L::from_bytes_mut(data).unwrap()
}

fn counters(header: &MadHeader, data: &mut [u8], has: Capabilities) {
    match header.attribute_id() {
        ClassPortInfo::ID => {
            view::<ClassPortInfo>(data).set_capability_mask(has.bits() as u16);
            view::<ClassPortInfo>(data).set_capability_mask2((has.bits() >> 16) as u32).unwrap();
        }
        PortCounters::ID => {
            let narrow = view::<PortCounters>(data);
            narrow.set_link_downed_counter(100);
            narrow.set_port_rcv_errors(narrow.port_select().into());
            narrow.set_port_xmit_data(32);
        }
        _ => {
            view::<PortCountersExtended>(data).set_link_downed_counter(1 << 40);
            view::<PortCountersExtended>(data).set_port_xmit_data(u64::MAX - 1);
        }
    }
}

fn settings(header: &MadHeader, data: &mut [u8], fec_mode: u16) {
    let [_, high, middle, low] = header.modifier().to_be_bytes();
    match header.attribute_id() {
        NodeInfo::ID => {
            let node = view::<NodeInfo>(data);
            node.set_node_type(NodeType::SWITCH);
            node.set_num_ports(40);
            node.set_partition_cap(8);
        }
        SwitchInfo::ID => view::<SwitchInfo>(data).set_partition_enforcement_cap(70),
        PortInfo::ID => {
            let port = view::<PortInfo>(data);
            port.bytes_mut()[28..].fill(0x44);
            port.set_m_key(Key::new(0x5ec));
            port.set_guid_cap(11);
            port.set_vl_arbitration_low_cap(34);
            port.set_vl_arbitration_high_cap(200);
            if low == 0 {
                let mask = CapabilityMask::EXTENDED_SPEEDS | CapabilityMask::CAPABILITY_MASK2;
                port.set_capability_mask(mask);
                port.set_capability_mask2(CapabilityMask2::PORT_INFO_EXTENDED);
            }
        }
        PortInfoExtended::ID => {
            view::<PortInfoExtended>(data).set_capability_mask(1);
            view::<PortInfoExtended>(data).set_fec_mode_active(fec_mode);
        }
        GuidInfo::ID => data[7] = low + 1,
        SlToVlMappingTable::ID => data[..2].copy_from_slice(&[middle, low]),
        _ => data.copy_from_slice(&[high, low].repeat(32)),
    }
}

#[test]
fn tables_are_put_together_in_order_and_cut_at_their_capacity() {
    let (mut client, _requests) = switch(Capabilities::empty(), 0);
    let agent = client.run(SubnetAgent::get(LID)).unwrap();

    let keys = client.run(agent.pkeys(5)).unwrap();
    assert_eq!(keys, Vec::from_iter((0..70).map(|index| PKey::new(0x0500 | (index / 32)))));
    assert_eq!(client.run(agent.pkeys(0)).unwrap().len(), 8);

    let guids = client.run(agent.guids()).unwrap();
    assert_eq!((guids.len(), guids[7], guids[8]), (11, None, Some(Guid::new(2))));

    let rows = client.run(agent.sl_to_vl(0x13)).unwrap();
    assert_eq!((rows.len(), &rows[0x25][..4]), (41, &[2, 5, 1, 3][..]));

    let tables = client.run(agent.vl_arbitration(9)).unwrap().unwrap();
    let blocks = |table: &[VlWeight]| Vec::from_iter(table.iter().map(|turn| turn.vl()));
    assert_eq!(blocks(tables.low()), [&[1; 32][..], &[2; 2]].concat());
    assert_eq!(blocks(tables.high()), [[3; 32], [4; 32]].concat());
    assert_eq!(tables.low()[0].weight(), 9);
    assert_eq!(client.run(agent.vl_arbitration(0)).unwrap(), None);
}

#[test]
fn a_port_that_the_node_lacks_is_refused_unasked() {
    let (mut client, requests) = switch(Capabilities::empty(), 0);
    let agent = client.run(SubnetAgent::get(LID)).unwrap();
    assert_eq!(client.run(agent.port(41)).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(client.run(agent.pkeys(41)).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(requests.try_iter().count(), 1);
}

#[test]
fn a_change_orders_only_what_was_edited() {
    let (mut client, requests) = switch(Capabilities::empty(), 0);
    let agent = client.run(SubnetAgent::get(LID)).unwrap();
    let port = client.run(agent.port(3)).unwrap();
    assert_eq!(port.info().port_state(), PortState::ACTIVE);
    client.run(port.change(|info| info.set_lmc(1)).unwrap()).unwrap();

    let set = requests.try_iter().last().unwrap();
    assert_eq!(MadHeader::from_bytes(&set).unwrap().modifier(), 0x8000_0003);
    let sent = PortInfo::from_bytes(&set[64..]).unwrap();
    let changed = PortInfo::FIELDS.iter().filter_map(|field| {
        let value = field.get(sent).as_number().unwrap();
        (Some(value) != field.get(port.info()).as_number()).then_some((field.name(), value))
    });
    let expected = [
        ("LinkWidthEnabled", LinkWidths::empty().bits().into()),
        ("LinkState", 0),
        ("PhysLinkState", 0),
        ("LMC", 1),
        ("LinkSpeedEnabled", 0),
        ("LinkSpeedExtEnabled", 0),
        ("LinkSpeedExtEnabled2", 0),
    ];
    assert_eq!(Vec::from_iter(changed), expected);
    assert_eq!(port.change(|info| info.set_lmc(8)).unwrap_err().kind(), ErrorKind::InvalidRequest);
    assert_eq!(port.change_fdr10(true).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn each_counter_comes_in_its_widest_form_from_the_fewest_requests() {
    let wide = Capabilities::EXTENDED_WIDTH;
    for (has, downed, data, asked) in [
        (Capabilities::empty(), 100, 32, 1),
        (wide, 100, u64::MAX - 1, 2),
        (wide | Capabilities::EXTENDED_ERRORS, 1 << 40, u64::MAX - 1, 1),
    ] {
        let (mut client, requests) = switch(has, 0);
        let agent = client.run(PerformanceAgent::get(LID)).unwrap();
        let counters = client.run(agent.counters(1)).unwrap();
        let value = |counter| counters.get(counter).map(|count| count.value());
        assert_eq!(value(Counter::LINK_DOWNED), Some(downed));
        assert_eq!((value(Counter::XMIT_DATA), value(Counter::XMIT_WAIT)), (Some(data), None));
        assert_eq!(requests.try_iter().count(), 1 + asked);
    }
}

#[test]
fn sums_stop_at_all_ones() {
    let (mut client, _requests) = switch(Capabilities::EXTENDED_WIDTH, 0);
    let agent = client.run(PerformanceAgent::get(LID)).unwrap();
    let sum: PortCounters = client.run(agent.sum(&[1, 2, 9])).unwrap();
    assert_eq!(
        (sum.port_select(), sum.port_rcv_errors(), sum.link_downed_counter()),
        (255, 12, 255)
    );
    let sum: PortCountersExtended = client.run(agent.sum(&[1, 2])).unwrap();
    assert_eq!(sum.port_xmit_data(), u64::MAX);
}

#[test]
fn clearing_a_counter_that_the_agent_lacks_sends_nothing() {
    let (mut client, requests) = switch(Capabilities::empty(), 0);
    let agent = client.run(PerformanceAgent::get(LID)).unwrap();
    client.run(agent.clear::<PortCounters>(4, &[Counter::XMIT_WAIT])).unwrap();
    client
        .run(agent.clear::<PortCounters>(5, &[Counter::XMIT_WAIT, Counter::LINK_DOWNED]))
        .unwrap();
    let sets = Vec::from_iter(requests.try_iter().skip(1).map(|set| set[64..84].to_vec()));
    assert_eq!(sets, [[&[0, 5, 0, 4][..], &[0; 16]].concat()]);
}

#[test]
fn the_reed_solomon_form_needs_the_capability_and_the_mode() {
    let capable = Capabilities::RS_FEC_COUNTERS;
    for (has, mode, expected) in
        [(capable, 2, true), (capable, 4, true), (capable, 1, false), (!capable, 2, false)]
    {
        let (mut client, _requests) = switch(has & Capabilities::from_bits_retain(0xffff), mode);
        let agent = client.run(PerformanceAgent::get(LID)).unwrap();
        assert_eq!(client.run(agent.counts_rs_fec(3)).unwrap(), expected, "mode {mode}");
    }
}
