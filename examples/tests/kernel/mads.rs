//! MADs through the kernel, from the port to itself.

use std::thread;
use std::time::{Duration, Instant};

use ibmad::op::Batch;
use ibmad::transport::Umad;
use ibmad::types::Lid;
use ibmad::wire::sa::{NodeRecord, RmppHeader, RmppType, SaHeader};
use ibmad::wire::smp::NodeInfo;
use ibmad::wire::{Address, Class, DrPath, Layout, MadHeader, Method};
use ibmad::{Client, ErrorKind, Transport};

use crate::guest::{self, PATIENCE, Removal};

const PLAIN: Class = Class::new(0x09);
const VENDOR: Class = Class::new(0x32);
const OUI: u32 = 0x00_1405;

fn get(class: Class, id: u64) -> Vec<u8> {
    let mut mad: Vec<u8> = (0..=255).collect();
    mad[..40].fill(0);
    mad[36..40].copy_from_slice(&OUI.to_be_bytes());
    let header = MadHeader::from_bytes_mut(&mut mad).unwrap();
    header.set_base_version(1);
    header.set_class(class);
    header.set_class_version(class.version());
    header.set_method(Method::GET).unwrap();
    header.set_transaction_id(id);
    mad
}

fn server(class: Class, method: Method) -> Umad {
    let mut server = guest::open();
    server.listen(class, class.version(), Some(OUI), &[method]).unwrap();
    server
}

fn receive(port: &mut Umad) -> (Address, Vec<u8>) {
    let event = port.recv(Instant::now() + PATIENCE).unwrap().expect("a MAD");
    assert!(!event.is_timeout());
    (*event.peer(), event.mad().to_vec())
}

/// The headers of `request` as those of its answer, followed by `data` for the kernel to segment.
fn long_answer(request: &[u8], data: &[u8]) -> Vec<u8> {
    let class = MadHeader::from_bytes(request).unwrap().class();
    let mut answer = [&request[..class.data_offset()], data].concat();
    MadHeader::from_bytes_mut(&mut answer).unwrap().set_response(true);
    let rmpp = RmppHeader::from_bytes_mut(&mut answer).unwrap();
    rmpp.set_version(1);
    rmpp.set_rmpp_type(RmppType::DATA);
    rmpp.set_flags(RmppHeader::ACTIVE).unwrap();
    answer
}

#[test]
#[ignore = "runs in the guest"]
fn a_second_agent_answers_through_long_headers() {
    let (mut client, mut server) = (guest::open(), server(PLAIN, Method::GET));
    let request = get(PLAIN, 0x1122_3344);
    client.send(&guest::itself(), &request, Some(PATIENCE)).unwrap();

    let (peer, mut mad) = receive(&mut server);
    assert_eq!(mad[12..], request[12..]);
    assert_eq!(peer.grh().unwrap().gid(), guest::gid());
    // Only the 64-byte header has room for this, and the kernel logs each use of the other.
    assert_eq!(peer.pkey_index(), Some(0));
    assert!(!guest::output("dmesg").contains("P_Key index support"));

    MadHeader::from_bytes_mut(&mut mad).unwrap().set_response(true);
    server.send(&peer, &mad, None).unwrap();
    assert_eq!(receive(&mut client).1, mad);
    assert!(client.recv(Instant::now()).unwrap().is_none());
}

#[test]
#[ignore = "runs in the guest"]
fn a_refused_agent_or_mad_spares_the_port() {
    let (mut port, mut server) = (guest::open(), server(PLAIN, Method::GET));
    let claimed = port.listen(PLAIN, 1, None, &[Method::GET]).unwrap_err();
    let too_long = port.send(&guest::itself(), &get(PLAIN, 1).repeat(2), None).unwrap_err();
    assert_eq!([claimed.kind(), too_long.kind()], [ErrorKind::InvalidRequest; 2]);
    port.send(&guest::itself(), &get(PLAIN, 2), None).unwrap();
    assert_eq!(receive(&mut server).1[12..], get(PLAIN, 2)[12..]);
}

#[test]
#[ignore = "runs in the guest"]
fn an_unanswered_request_is_sent_once_and_times_out() {
    let (mut client, mut server) = (guest::open(), server(PLAIN, Method::GET));
    client.send(&guest::itself(), &get(PLAIN, 77), Some(Duration::from_millis(100))).unwrap();
    let event = client.recv(Instant::now() + PATIENCE).unwrap().unwrap();
    assert!(event.is_timeout());
    assert_eq!(MadHeader::from_bytes(event.mad()).unwrap().transaction_id() as u32, 77);
    receive(&mut server);
    assert!(server.recv(Instant::now() + Duration::from_millis(200)).unwrap().is_none());
}

#[test]
#[ignore = "runs in the guest"]
fn a_vendor_reply_of_a_megabyte_arrives_whole() {
    let (mut client, mut server) = (guest::open(), server(VENDOR, Method::GET));
    client.send(&guest::itself(), &get(VENDOR, 1), Some(PATIENCE)).unwrap();
    let (peer, request) = receive(&mut server);
    let data: Vec<u8> = (0..250_000u32).flat_map(u32::to_be_bytes).collect();
    server.send(&peer, &long_answer(&request, &data), None).unwrap();
    assert!(receive(&mut client).1[VENDOR.data_offset()..] == data);
}

#[test]
#[ignore = "runs in the guest"]
fn a_client_reads_sa_tables_of_any_length() {
    const STRIDE: usize = 112;
    const LENGTHS: [u16; 4] = [0, 1, 10_000, 2];
    let mut sa = server(Class::SUBNET_ADMIN, Method::GET_TABLE);
    let sa = thread::spawn(move || {
        for length in LENGTHS {
            let (peer, request) = receive(&mut sa);
            let mut data = vec![0; usize::from(length) * STRIDE];
            for (record, lid) in data.chunks_mut(STRIDE).zip(1..=length) {
                record[..2].copy_from_slice(&lid.to_be_bytes());
            }
            let mut answer = long_answer(&request, &data);
            SaHeader::from_bytes_mut(&mut answer).unwrap().set_attribute_offset(STRIDE as u16 / 8);
            sa.send(&peer, &answer, None).unwrap();
        }
        // Closing the port would cancel the last transfer.
        sa
    });

    let mut client = Client::open("rxe0".parse().unwrap()).unwrap();
    for length in LENGTHS {
        let table = client.run(NodeRecord::query().at(guest::itself()).timeout(PATIENCE)).unwrap();
        assert!(table.is_complete());
        assert!(table.iter().map(|record| record.lid().get()).eq(1..=length), "{table:?}");
    }
    sa.join().unwrap();
}

#[test]
#[ignore = "runs in the guest"]
fn removing_the_device_ends_the_requests_in_flight() {
    let mut sa = server(Class::SUBNET_ADMIN, Method::GET_TABLE);
    let mut client = Client::new(guest::open());
    let (finished, outcome) = std::sync::mpsc::channel();
    thread::spawn(move || {
        let query = || NodeRecord::query().at(guest::itself()).timeout(10 * PATIENCE);
        finished.send(client.run(Batch::new([query(), query()])).map(drop))
    });
    receive(&mut sa);

    let _removal = Removal::begin();
    let error = outcome.recv_timeout(PATIENCE).expect("the client hangs").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(error.to_string().contains("rxe0:1 was removed"), "{error}");
    assert_eq!(sa.send(&guest::itself(), &get(PLAIN, 1), None).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(Client::open(Default::default()).unwrap_err().kind(), ErrorKind::NoDevice);
}

#[test]
#[ignore = "runs in the guest"]
fn a_roce_port_says_what_it_cannot_do() {
    let mut client = Client::new(guest::open());
    let errors = [
        Client::open(Default::default()).unwrap_err(),
        client.run(NodeInfo::get("0".parse::<DrPath>().unwrap())).unwrap_err(),
        client.run(NodeRecord::query().at(Lid::new(1))).unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.kind()), [ErrorKind::NotInfiniBand; 3]);
}
