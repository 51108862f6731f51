//! Finding and asking the PA through a scripted port, SA and kernel.

use std::sync::mpsc::{self, Receiver};

use ibmad::Client;
use ibmad::ErrorKind::{NotFound, Unsupported};
use ibmad::opa::{ErrorKind, Focus, Image, Pa, Window};
use ibmad::transport::{LocalPort, from_fn};
use ibmad::types::{Gid, Lid};
use ibmad::wire::Address;

use crate::members;
use crate::server::{ALL_CAPABILITIES, attribute, manager, reply, with};

const SERVICE_ID: u64 = 0x1100_d03c_3484_5555;
const PREFIX: u128 = 0xfe80 << 112;
const LOCAL_GID: u128 = PREFIX | 0x11;
const MASTER_GID: u128 = PREFIX | 0x0011_7501_0000_0022;

struct Script {
    base_version: u8,
    services: Vec<Vec<u8>>,
    paths: Vec<Vec<u8>>,
    members: u32,
}

fn service(id: u64, gid: u128, version: u8, role: u8) -> Vec<u8> {
    let record = with(with(vec![0; 176], 0, id.to_be_bytes()), 8, gid.to_be_bytes());
    with(record, 112, [version, role])
}

fn path(gid: u128, lid: u16, pkey: u16, sl: u8) -> Vec<u8> {
    let record = with(with(vec![0; 64], 8, gid.to_be_bytes()), 40, lid.to_be_bytes());
    with(with(record, 50, pkey.to_be_bytes()), 53, [sl])
}

/// What the kernel makes of a vendor class's segments: 40 bytes once, then the rest of each.
fn reassembled(mad: &[u8]) -> Vec<u8> {
    let segments = mad[56..].chunks(1992).flat_map(|data| [&mad[40..56], data].concat());
    if mad.len() == 56 { mad.to_vec() } else { mad[..40].iter().copied().chain(segments).collect() }
}

impl Script {
    fn usual() -> Self {
        let services = vec![
            service(7, PREFIX | 1, 1, 1),
            service(SERVICE_ID, PREFIX | 2, 1, 2),
            service(SERVICE_ID, PREFIX | 3, 0, 1),
            service(SERVICE_ID, MASTER_GID, 1, 1),
        ];
        Self {
            base_version: 0x80,
            services,
            paths: vec![path(MASTER_GID, 9, 0xffff, 0)],
            members: 0,
        }
    }

    fn start(self) -> (Client, Receiver<(Address, Vec<u8>)>) {
        let mut local = LocalPort::default();
        (local.gid, local.subnet_manager) = (Some(Gid::new(LOCAL_GID)), Some(Lid::new(1).into()));
        let (log, sent) = mpsc::channel();
        let count = self.members;
        let mut pa = manager(ALL_CAPABILITIES, move |asked| reply(asked, 96, &members(count)));
        let transport = from_fn(local, move |to, mad| {
            let _ = log.send((*to, mad.to_vec()));
            Some(match (mad[1], attribute(mad)) {
                (0x81, 0x11) => with(with(mad.to_vec(), 3, [0x81, 0x80]), 64, [self.base_version]),
                (0x03, 0x31) => reply(mad, 176, &self.services.concat()),
                (0x03, 0x35) => reply(mad, 64, &self.paths.concat()),
                (0x32, _) => reassembled(&pa(mad)),
                other => panic!("unexpected request {other:x?}"),
            })
        });
        (Client::new(transport), sent)
    }

    fn address(self) -> Result<Address, ErrorKind> {
        let found = self.start().0.run(Pa::in_band());
        found.map(|pa| pa.address().unwrap()).map_err(|error| error.kind())
    }
}

#[test]
fn the_master_is_found_by_its_service_and_a_path_to_it() {
    let (client, sent) = Script::usual().start();
    let port = client.spawn().unwrap();
    let pa = port.run(Pa::in_band()).wait().unwrap();
    port.run(pa.focus_ports("All", Focus::ROUTING, Window::first(1), Image::LIVE)).wait().unwrap();

    let sent: Vec<_> = sent.try_iter().collect();
    let steps = sent.iter().map(|(to, mad)| (to.lid().unwrap().get(), &mad[..4], attribute(mad)));
    let expected: [(u16, &[u8], u16); 5] = [
        (0xffff, &[1, 0x81, 1, 0x01], 0x11),
        (1, &[1, 0x03, 2, 0x12], 0x31),
        (1, &[1, 0x03, 2, 0x12], 0x35),
        (9, &[0x80, 0x32, 0x80, 0x01], 0x01),
        (9, &[0x80, 0x32, 0x80, 0x12], 0xaa),
    ];
    assert_eq!(Vec::from_iter(steps), expected);

    let (services, paths, focus) = (&sent[1].1, &sent[2].1, &sent[4].1);
    assert_eq!((&services[48..56], &paths[48..56]), (&[0; 8][..], &0x100fu64.to_be_bytes()[..]));
    let key = [&SERVICE_ID.to_be_bytes()[..], &MASTER_GID.to_be_bytes(), &LOCAL_GID.to_be_bytes()];
    assert_eq!(paths[56..120], with(with(vec![0; 64], 0, key.concat()), 49, [32]));
    // 92 bytes of data, padded to a multiple of 8.
    assert_eq!((focus.len(), &focus[37..40]), (56 + 96, &[0x00, 0x06, 0x6a][..]));
}

#[test]
fn the_last_path_in_the_management_partition_wins_else_the_first() {
    let chosen = |pkeys: &[u16]| {
        let paths = (1..).zip(pkeys).map(|(n, &pkey)| path(MASTER_GID, n, pkey, n as u8));
        Script { paths: paths.collect(), ..Script::usual() }.address()
    };
    let numbered = |n: u8| Ok(Address::from(Lid::new(n.into())).with_sl(n));
    assert_eq!(chosen(&[0x8001, 0xffff, 0x7fff, 0x8002]), numbered(3));
    assert_eq!(chosen(&[0x8001, 0x8002]), numbered(1));
    assert_eq!(chosen(&[]), Err(ErrorKind::Mad(NotFound)));
}

#[test]
fn an_extended_lid_travels_in_a_gid() {
    let reach = |lid: u32| {
        let gid = PREFIX | 0x00066a << 40 | u128::from(lid);
        let script = Script { paths: vec![path(gid, 0, 0xffff, 0)], ..Script::usual() };
        let address = script.address().unwrap();
        (address.lid().unwrap().get(), address.grh().map(|grh| grh.gid() == Gid::new(gid)))
    };
    assert_eq!(reach(0x0001_2345), (0x2345, Some(true)));
    assert_eq!(reach(0xbfff), (0xbfff, None));
}

#[test]
fn infiniband_and_a_fabric_without_a_master_are_told_apart() {
    let infiniband = Script { base_version: 1, ..Script::usual() };
    assert_eq!(infiniband.address(), Err(ErrorKind::Mad(Unsupported)));
    let mut headless = Script::usual();
    headless.services.pop();
    assert_eq!(headless.address(), Err(ErrorKind::Mad(NotFound)));
}

#[test]
fn the_stray_header_bytes_of_a_long_table_are_removed() {
    // 21 records pass one segment, and 83 fill four exactly.
    for count in [0, 1, 20, 21, 83, 84, 100_000] {
        let (mut client, _) = Script { members: count, ..Script::usual() }.start();
        let pa = client.run(Pa::in_band()).unwrap();
        let table = client.run(pa.group_config("All", Image::LIVE)).unwrap();
        assert!(table.iter().map(|member| member.lid().get()).eq(1..=count), "{count}");
    }
}
