use std::sync::mpsc;

use super::*;
use crate::transport::{self, LocalPort};
use crate::types::{Gid, Guid, Lid, Rate};
use crate::wire::sa::*;
use crate::wire::{Address, Layout, MadHeader, Method, Mtu, Status};
use crate::{Client, ErrorKind};

const OWN_GID: Gid = Gid::new(0xfec0 << 112 | 0x11);

/// A GetTable response with these RMPP and SA header fields, whose data bytes count up.
fn response(payload_length: u32, stride: u16, data: usize) -> Vec<u8> {
    let mut mad = vec![0; 56];
    RmppData::from_bytes_mut(&mut mad).unwrap().set_payload_length(payload_length);
    SaHeader::from_bytes_mut(&mut mad).unwrap().set_attribute_offset(stride / 8);
    mad.extend((0..data).map(|index| index as u8));
    mad
}

/// A client whose SA answers with `status` and what follows the common header of `reply`.
fn client(status: Status, reply: Vec<u8>) -> (Client, mpsc::Receiver<Vec<u8>>) {
    let subnet_manager = Some(Lid::new(1).into());
    let local = LocalPort { gid: Some(OWN_GID), subnet_manager, ..LocalPort::default() };
    let (sender, requests) = mpsc::channel();
    let sa = transport::from_fn(local, move |_, request| {
        let _ = sender.send(request.to_vec());
        let mut header = *MadHeader::from_bytes(request).ok()?;
        header.set_response(true);
        header.set_status(status);
        Some([header.bytes(), &reply[24..]].concat())
    });
    (Client::new(sa), requests)
}

#[test]
fn records_are_as_far_apart_as_the_sa_says() {
    let table = Table::<LinkRecord>::from_mad(&response(20 + 72, 24, 72)).unwrap();
    assert_eq!(Vec::from_iter(table.iter().map(LinkRecord::from_port)), [2, 26, 50]);
    assert_eq!(table.iter().next_back().map(LinkRecord::to_port), Some(51));
    assert!(Table::<PathRecord>::from_mad(&response(20 + 64, 32, 64)).is_err());
    assert!(Table::<PathRecord>::from_mad(&response(20 + 64, 0, 64)).is_err());
}

#[test]
fn a_table_knows_whether_it_is_whole() {
    for (case, payload_length, stride, data, expected) in [
        ("empty", 20, 0, 0, (0, true)),
        ("five segments", 1100, 8, 1000, (125, true)),
        ("a transfer that states no length", 0, 8, 1000, (125, true)),
        ("one full segment", 220, 8, 200, (25, true)),
        ("a lone MAD with its padding", 36, 8, 200, (2, true)),
        ("no padding after the last record", 44, 16, 24, (2, true)),
        ("the first of five segments", 1100, 8, 200, (25, false)),
        ("the headers of five segments", 1100, 8, 0, (0, false)),
        ("a full MAD that bypassed RMPP", 0, 8, 200, (25, false)),
        ("a short MAD that bypassed RMPP", 0, 8, 16, (2, true)),
        ("half a record", 32, 8, 12, (1, false)),
    ] {
        let table = Table::<LinkRecord>::from_mad(&response(payload_length, stride, data)).unwrap();
        assert_eq!((table.iter().count(), table.is_complete()), expected, "{case}");
    }
}

#[test]
fn any_reply_is_read_within_its_bounds() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut mad = response(random.u32(..700), random.u16(..300), 400);
        mad.truncate(random.usize(..456));
        if let Ok(table) = Table::<PathRecord>::from_mad(&mad) {
            assert_eq!(table.iter().count(), table.len());
            assert!(56 + table.len() * 64 <= mad.len());
        }
    }
}

#[test]
fn a_table_cut_short_is_an_error_unless_allowed() {
    let (mut client, _) = client(Status::OK, response(0, 64, 200));
    let error = client.run(PathRecord::query()).unwrap_err().to_string();
    assert_eq!(
        error,
        "PathRecord at the subnet manager: the table was cut short after 3 of its records"
    );
    assert!(!client.run(PathRecord::query().allow_partial()).unwrap().is_complete());
}

#[test]
fn builders_set_the_component_mask() {
    let (mut client, requests) = client(Status::OK, response(20, 0, 0));
    let query =
        PathRecord::query().local_source().service_id(7).mtu(Selector::LESS_THAN, Mtu::B2048);
    assert!(client.run(query).unwrap().is_empty());
    let mad = requests.recv().unwrap();
    assert_eq!(MadHeader::from_bytes(&mad).unwrap().method(), Method::GET_TABLE);
    assert_eq!(SaHeader::from_bytes(&mad).unwrap().component_mask(), 0x3_000b);
    assert_eq!((PathRecord::from_bytes(&mad[56..]).unwrap().sgid(), mad[56 + 54]), (OWN_GID, 0x44));
}

#[test]
fn what_cannot_be_asked_is_not_sent() {
    let (mut client, requests) = client(Status::OK, response(20, 0, 0));
    let errors = [
        client.run(PathRecord::query().sl(16)).unwrap_err(),
        client.run(PathRecord::query().sl(16).one()).unwrap_err(),
        client.run(PathRecord::query().matching(PathRecord::PREFERENCE, 1)).unwrap_err(),
        client.run(Resolve::name([b'x'; 65])).unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.kind()), [ErrorKind::InvalidRequest; 4]);
    assert_eq!(requests.try_iter().count(), 0);
}

#[test]
fn a_refusal_gives_the_reason() {
    let (mut denying, _) = client(SaStatus::DENIED.into(), response(0, 0, 200));
    assert!(
        denying.run(NodeRecord::query()).unwrap_err().to_string().ends_with("(request denied)")
    );
    let (mut empty, _) = client(SaStatus::NO_RECORDS.into(), response(0, 0, 200));
    assert_eq!(empty.run(NodeRecord::query().one()).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_guid_resolves_within_the_local_prefix_to_a_lid_and_sl() {
    let mut reply = response(0, 64, 0);
    reply.resize(256, 0);
    let path = PathRecord::from_bytes_mut(&mut reply[56..]).unwrap();
    path.set_dlid(Lid::new(9));
    path.set_sl(3).unwrap();
    let (mut client, requests) = client(Status::OK, reply);
    let address = client.run(Resolve::guid(Guid::new(0x22))).unwrap();
    assert_eq!(address, Address::from(Lid::new(9)).with_sl(3));
    let mad = requests.recv().unwrap();
    assert_eq!(PathRecord::from_bytes(&mad[56..]).unwrap().dgid().to_string(), "fec0::22");
}

#[test]
fn rate_codes_are_not_in_order_of_speed() {
    let gigabits = |code| PathRate::new(code).rate().map(Rate::gigabits_per_second);
    assert_eq!(
        [1, 2, 4, 5, 17, 23, 25].map(gigabits),
        [None, Some(2.5), Some(30.0), Some(5.0), Some(200.0), Some(800.0), None]
    );
}
