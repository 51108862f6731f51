//! Requests and decoded values. The offsets are those of Intel's `stl_pa_types.h`.

use std::collections::HashSet;
use std::time::{Duration, SystemTime};

use ibmad::op::Batch;
use ibmad::opa::*;
use ibmad::types::{Guid, NodeType};
use ibmad::wire::Layout;

use crate::server::{attribute, reply, with};
use crate::{connect, connect_with, members};

const LID: Lid = Lid::new(0x0102_0304);

fn record(size: usize, fields: &[(usize, &[u8])]) -> Vec<u8> {
    fields.iter().fold(vec![0; size], |bytes, (offset, value)| with(bytes, *offset, value))
}

fn serve(stride: usize, fields: &[(usize, &[u8])]) -> (ibmad::Client, Pa) {
    let data = record(stride, fields);
    let (_, client, pa) = connect(move |request| reply(request, stride, &data));
    (client, pa)
}

#[test]
fn port_counters_have_units_and_widths() {
    let fields: [(usize, &[u8]); 5] = [
        (8, &[0, 0, 0, 0x83]),
        (36, &1_600_000_000u32.to_be_bytes()),
        (40, &[0xff; 8]),
        (168, &77u64.to_be_bytes()),
        (240, &[0xff, 0x3d]),
    ];
    let (mut client, pa) = serve(248, &fields);
    let counters = client.run(pa.port_counters(LID, 1, Reading::Delta, Image::LIVE)).unwrap();
    assert_eq!(counters.xmit_data().bytes(), 147_573_952_589_676_412_920);
    assert_eq!((counters.xmit_wait(), counters.lanes_down(), counters.link_quality()), (77, 3, 5));
    let known = CounterFlags::DELTA | CounterFlags::UNEXPECTED_CLEAR;
    assert_eq!(counters.flags(), known | CounterFlags::from_bits_retain(0x80));
    assert!(counters.count(CounterSelect::UNCORRECTABLE_ERRORS).unwrap().is_saturated());
    assert_eq!(counters.count(CounterSelect::XMIT_WAIT | CounterSelect::RCV_FECN), None);
    let taken = SystemTime::UNIX_EPOCH + Duration::from_secs(1_600_000_000);
    assert_eq!(counters.image().time(), Some(taken));
}

#[test]
fn growth_names_the_counters_that_were_reset() {
    let counters = |pkts, downed, quality| {
        let mut counters = PortCounters::default();
        counters.set_rcv_pkts(pkts);
        counters.set_link_downed(downed);
        counters.set_link_quality(quality).unwrap();
        counters
    };
    let growth = counters(150, 2, 5).since(&counters(100, 9, 3));
    assert_eq!(growth, (counters(50, 2, 3), CounterSelect::LINK_DOWNED));
}

#[test]
fn vf_xmit_discards_travel_in_two_bytes() {
    let (mut client, pa) = serve(224, &[(144, &[0x12, 0x71, 0xee, 0xee, 0xee, 0xee, 0xee, 0xee])]);
    let query = pa.vf_port_counters("Default", LID, 1, Reading::Total, Image::LIVE);
    assert_eq!(client.run(query).unwrap().xmit_discards(), 4721);
}

#[test]
fn a_summary_is_packed_and_its_buckets_are_by_share_then_category() {
    let fields: [(usize, &[u8]); 6] = [
        (0, b"Default\0junk"),
        (92, &5_000_000_000u64.to_be_bytes()),
        (92 + 32 + 9 * 4, &6u32.to_be_bytes()),
        (180 + 24, &987u16.to_be_bytes()),
        (180 + 40 + 4 * 24 + 3 * 4, &8u32.to_be_bytes()),
        (340, &[16, 7, 0, 0, 0x2e, 0x90]),
    ];
    let (mut client, pa) = serve(352, &fields);
    let info = client.run(pa.vf_info("Default", Image::LIVE)).unwrap();
    assert_eq!(info.name(), Name::new("Default").unwrap());
    assert_eq!(info.utilization().total_mibps(), 5_000_000_000);
    assert_eq!(info.utilization().buckets(), [0, 0, 0, 0, 0, 0, 0, 0, 0, 6]);
    assert_eq!(info.categories().max_utilization().to_string(), "98.7%");
    assert_eq!(info.categories().buckets().map(|bucket| bucket.bubble()), [0, 0, 0, 0, 8]);
    assert_eq!(info.min_rate().rate().unwrap().gigabits_per_second(), 37.5);
    assert_eq!((info.max_rate(), info.max_mibps()), (StaticRate::GBPS_100, 11_920));
}

#[test]
fn each_rate_and_mtu_is_what_its_name_says() {
    for code in 0..=u8::MAX {
        let (rate, mtu) = (StaticRate::new(code), Mtu::new(code));
        let gigabits = rate.name().and_then(|name| name.strip_suffix('g')?.parse().ok());
        assert_eq!(rate.rate().map(|rate| rate.gigabits_per_second()), gigabits);
        assert_eq!(mtu.bytes(), mtu.name().map(|name| name.parse().unwrap()));
    }
}

#[test]
fn a_node_keeps_its_whole_description_and_ports_above_64() {
    let fields: [(usize, &[u8]); 5] =
        [(23, &[9]), (24, &[b'x'; 64]), (88, &[1, 2, 3, 4, 2]), (96, &[0x80]), (119, &[1; 9])];
    let (mut client, pa) = serve(128, &fields);
    let nodes = client.run(pa.group_nodes("All", NodeFilter::default(), Image::LIVE)).unwrap();
    let node = nodes.iter().next().unwrap();
    assert_eq!((node.guid(), node.lid(), node.node_type()), (Guid::new(9), LID, NodeType::SWITCH));
    assert_eq!(node.description().to_string(), "x".repeat(64));
    assert_eq!(Vec::from_iter(node.ports().ports()), [0, 8, 16, 24, 32, 40, 48, 56, 64, 255]);
}

#[test]
fn a_link_of_unknown_width_has_no_rate() {
    let (mut client, pa) = serve(32, &[(26, &[0x72, 0x40, 0x14])]);
    let links = client.run(pa.group_links("All", LinkFilter::node(LID), Image::LIVE)).unwrap();
    let link = links.iter().next().unwrap();
    assert_eq!((link.tx_rate(), link.rx_rate()), (Some(StaticRate::GBPS_75), None));
    assert_eq!((link.mtu().bytes(), link.status()), (Some(10240), PortStatus::PMA_IGNORE));
    assert_eq!(link.neighbor_status(), PortStatus::UNEXPECTED_CLEAR);
}

#[test]
fn a_frozen_image_names_one_sweep_until_it_is_released() {
    let id = record(16, &[(0, &0xd01u64.to_be_bytes()), (12, &[0x60, 0, 0, 0])]);
    let (server, mut client, pa) = connect(move |request| match attribute(request) {
        0xac => reply(request, 0, &[id.clone(), with(id.clone(), 7, [2])].concat()),
        0xab => reply(request, 232, &[0; 232]),
        _ => reply(request, 0, &id),
    });
    let frozen = client.run(pa.freeze(Image::LIVE.offset(-1))).unwrap();
    let info = client.run(pa.image_info(frozen.image())).unwrap();
    assert_eq!((info.sweep_start(), info.interval(), info.secondary_sm()), (None, None, None));
    client.run(pa.renew(&frozen)).unwrap();
    let moved = client.run(pa.move_freeze(&frozen, Image::LIVE)).unwrap();
    client.run(pa.release(moved.into())).unwrap();

    let image = |mad: &Vec<u8>| {
        let id = ImageId::from_bytes(&mad[56..]).unwrap();
        (attribute(mad), id.number(), id.offset(), id.unix_time())
    };
    let held = |attribute| (attribute, 0xd01, 0, 0);
    let expected = [(0xa7, 0, -1, 0), held(0xab), held(0xa9), held(0xac), (0xa8, 0xd02, 0, 0)];
    assert_eq!(Vec::from_iter(server.requests().iter().map(image)), expected);
}

#[test]
fn what_the_manager_cannot_serve_is_refused_unsent() {
    let (server, mut client, pa) = connect_with(0, |request| reply(request, 64, &[b'a'; 64]));
    let (live, window) = (Image::LIVE, Window::first(1));
    let test = [Condition::new(Focus::ROUTING, Comparator::GREATER, 0)];
    let errors = [
        (client.run(pa.freeze(Image::at(SystemTime::now()))).err(), "ABS_TIME"),
        (client.run(pa.group_list(live.offset(-1))).err(), "IMAGE_LISTS"),
        (client.run(pa.vf_list(Image::number(1))).err(), "IMAGE_LISTS"),
        (client.run(pa.group_nodes("a", NodeFilter::default(), live)).err(), "TOPOLOGY_INFO"),
        (client.run(pa.group_links("a", LinkFilter::ALL, live)).err(), "TOPOLOGY_INFO"),
        (client.run(pa.focus_ports("a", Focus::SKIPPED, window, live)).err(), "EXT_FOCUS_TYPES"),
        (client.run(pa.multi_focus_ports("a", &test, None, window, live)).err(), "EXT_FOCUS_TYPES"),
        (
            client.run(pa.vf_focus_ports("a", Focus::VF_BUBBLE, window, live)).err(),
            "VF_FOCUS_TYPES",
        ),
    ];
    for (error, name) in errors {
        let (error, capability) = (error.unwrap(), Capabilities::from_name(name).unwrap());
        assert_eq!(error.kind(), ErrorKind::MissingCapability(capability));
        assert!(error.to_string().ends_with(name), "{error}");
    }

    let groups = client.run(pa.group_list(live)).unwrap();
    assert_eq!((groups.len(), groups[0].image()), (1, None));
    assert_eq!(Vec::from_iter(server.requests().iter().map(|mad| attribute(mad))), [0xa0]);
}

#[test]
fn a_vf_focus_needs_the_counters_of_virtual_lanes() {
    let (server, mut client, pa) = connect(|request| reply(request, 0, &[0xfe; 104]));
    let query = pa.vf_focus_ports("a", Focus::VF_CONGESTION, Window::first(1), Image::LIVE);
    assert_eq!(client.run(query).unwrap_err().kind(), ErrorKind::VlCountersOff);
    assert_eq!(Vec::from_iter(server.requests().iter().map(|mad| attribute(mad))), [0xa6]);
}

#[test]
fn arguments_that_do_not_fit_are_refused_unsent() {
    let (server, mut client, pa) = connect(|request| reply(request, 0, &[]));
    let tests = [Condition::new(Focus::ROUTING, Comparator::LESS, 0); 9];
    let multi = |count, operator| {
        pa.multi_focus_ports("a", &tests[..count], operator, Window::first(1), Image::LIVE)
    };
    let after_2106 = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 32);
    for error in [
        client.run(pa.group_info(&*"x".repeat(64), Image::LIVE)).err(),
        client.run(pa.group_info("a\0b", Image::LIVE)).err(),
        client.run(pa.image_info(Image::at(after_2106))).err(),
        client.run(multi(0, Some(Operator::OR))).err(),
        client.run(multi(9, Some(Operator::OR))).err(),
        client.run(multi(2, None)).err(),
    ] {
        assert_eq!(error.unwrap().kind(), ErrorKind::Mad(ibmad::ErrorKind::InvalidRequest));
    }
    assert!(server.requests().is_empty());
}

#[test]
fn each_status_is_its_own_error() {
    // The request's port number comes back as the status.
    let (_, mut client, pa) = connect(|request| with(reply(request, 0, &[]), 4, [request[60], 0]));
    let mut refuse =
        |code| client.run(pa.port_counters(LID, code, Reading::Total, Image::LIVE)).unwrap_err();
    let kinds: HashSet<_> = (1..=6).chain(0x0a..=0x11).map(|code| refuse(code).kind()).collect();
    assert_eq!(kinds.len(), 14);
    assert_eq!(refuse(0x0b).kind(), ErrorKind::GroupNotFound);
    assert_eq!(refuse(0x11).kind(), ErrorKind::BadData);
    assert_eq!(refuse(0x09).kind(), ErrorKind::Mad(ibmad::ErrorKind::Status));
    assert_eq!(refuse(0x09).status().unwrap().get(), 0x0900);
    assert_eq!(
        refuse(0x0c).to_string(),
        "PortCounters at the subnet manager: refused with status 0x0c00 (port not found)"
    );
}

#[test]
fn one_missing_port_does_not_lose_the_rest_of_a_batch() {
    let (_, mut client, pa) = connect(|request| match request[60] {
        7 => with(reply(request, 0, &[]), 4, [0x0c, 0]),
        _ => reply(request, 0, &request[56..]),
    });
    let read = move |port| pa.port_counters(LID, port, Reading::Total, Image::LIVE);
    let results = client.run(Batch::new((0..50).map(read))).unwrap();
    let ports = results.iter().map(|result| Some(result.as_ref().ok()?.port()));
    assert!(ports.eq((0..50).map(|port| (port != 7).then_some(port))));
}

#[test]
fn a_table_of_100_000_records_arrives_whole() {
    let (_, mut client, pa) = connect(|request| reply(request, 96, &members(100_000)));
    let table = client.run(pa.group_config("All", Image::LIVE)).unwrap();
    assert!(table.iter().map(|member| member.lid().get()).eq(1..=100_000));
}
