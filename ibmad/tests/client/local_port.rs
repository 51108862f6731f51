//! What the client makes of the local port: its partitions, and a demand for a GRH.

use std::io;

use ibmad::op::Get;
use ibmad::transport::LocalPort;
use ibmad::types::{Gid, Guid, Lid, PKey};
use ibmad::wire::pma::PortCounters;
use ibmad::wire::sa::{NodeRecord, PathRecord, SaStatus};
use ibmad::wire::smp::NodeInfo;
use ibmad::wire::{Address, Class, Grh, Layout, Status};
use ibmad::{Config, Error, ErrorKind};

use crate::agents::{QUICK, Replies, Sent, client_at, gets, local_port};

const PREFIX: u64 = 0xfec0_0000_0000_0007;
const LID: Lid = Lid::new(5);

fn gid(guid: u64) -> Gid {
    Gid::from_parts(PREFIX, Guid::new(guid))
}

fn port_with(default_pkey: Option<(u16, u16)>) -> LocalPort {
    let mut local = local_port();
    local.gid = Some(gid(1));
    local.default_pkey = default_pkey.map(|(index, key)| (index, PKey::new(key)));
    local
}

#[test]
fn gmps_go_in_the_default_partition_unless_told_otherwise() {
    let (mut client, log) = client_at(port_with(Some((3, 0xffff))), Sent::answer);
    client.run(Get::<PortCounters>::new(LID, 0)).unwrap();
    client.run(Get::<NodeRecord>::new(Address::SUBNET_MANAGER, 0)).unwrap();
    client.run(NodeInfo::get(LID)).unwrap();
    let mut client = client.with_config(Config::new().pkey_index(0));
    client.run(Get::<PortCounters>::new(LID, 0)).unwrap();
    client.run(Get::<PortCounters>::new(Address::from(LID).with_pkey_index(7), 0)).unwrap();
    let indices: Vec<_> = log.sent().iter().map(|sent| sent.to.pkey_index()).collect();
    assert_eq!(indices, [Some(3), Some(3), None, Some(0), Some(7)]);
}

#[test]
fn a_timeout_names_limited_membership_where_that_can_be_the_cause() {
    let blames = |key, get: Get<PortCounters>| {
        let error = client_at(port_with(Some((1, key))), |_| Ok(vec![])).0.run(get).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Timeout);
        error.to_string().contains("limited member")
    };
    let request = |request| Get::from_request(request);
    assert!(blames(0x7fff, Get::new(LID, 0)));
    assert!(!blames(0xffff, Get::new(LID, 0)));
    assert!(!blames(0x7fff, Get::new(Address::from(LID).with_pkey_index(2), 0)));
    assert!(!blames(0x7fff, request(ibmad::op::Request::get::<NodeInfo>(LID, 0))));
    assert!(!blames(0x7fff, request(ibmad::op::Request::get::<NodeRecord>(LID, 0))));
}

#[test]
fn an_smp_takes_neither_the_grh_nor_the_service_level_of_a_path() {
    let (mut client, log) = client_at(port_with(None), Sent::answer);
    let path_to = |gid| Address::from(LID).with_sl(4).with_grh(Grh::new(gid));
    client.run(NodeInfo::get(path_to(gid(5)))).unwrap();
    client.run(Get::<PortCounters>::new(path_to(gid(5)), 0)).unwrap();
    let sent: Vec<_> = log.sent().iter().map(|sent| sent.to).collect();
    assert_eq!(sent, [LID.into(), path_to(gid(5)).with_pkey_index(0)]);

    let behind_a_router = path_to(Gid::from_parts(PREFIX + 1, Guid::new(5)));
    let error = client.run(NodeInfo::get(behind_a_router)).unwrap_err();
    assert_eq!((error.kind(), log.sent().len()), (ErrorKind::InvalidRequest, 2));
}

fn einval() -> Replies {
    let cause = io::Error::from(io::ErrorKind::InvalidInput);
    Err(Error::new(ErrorKind::InvalidRequest, "could not send the MAD").with_source(cause))
}

/// Each port's GUID is 1000 and its LID, and it answers only to that. The SA lacks LID 13.
fn virtual_function(sent: &Sent) -> Replies {
    let Some(grh) = sent.to.grh() else { return einval() };
    if sent.header().class() != Class::SUBNET_ADMIN {
        return if grh.gid() == gid(1000 + u64::from(sent.lid())) {
            sent.answer()
        } else {
            Ok(vec![])
        };
    }
    assert_eq!(grh.gid().to_string(), "fec0::7:200:0:0:2");
    let mut mad = sent.reply(Status::OK);
    let path = PathRecord::from_bytes_mut(&mut mad[56..]).unwrap();
    if path.dlid().get() == 13 {
        return Ok(vec![(QUICK, sent.reply(SaStatus::NO_RECORDS.into()))]);
    }
    path.set_dgid(gid(1000 + u64::from(path.dlid().get())));
    Ok(vec![(QUICK, mad)])
}

#[test]
fn a_port_that_demands_a_grh_gets_one_for_the_sa_and_for_counters() {
    let (mut client, log) = client_at(port_with(None), virtual_function);
    client.run(Get::<NodeRecord>::new(Address::SUBNET_MANAGER, 0)).unwrap();
    for (lid, outcome) in (10..).zip(client.run(gets::<PortCounters>(10..310, 1)).unwrap()) {
        match outcome {
            Err(error) => assert!(lid == 13 && error.to_string().contains("GRH"), "{error}"),
            Ok(_) => assert_ne!(lid, 13),
        }
    }
    let before = log.sent().len();
    assert!(client.run(gets::<PortCounters>(20..30, 2)).unwrap().iter().all(Result::is_ok));
    assert_eq!(log.sent().len(), before + 20);
}

#[test]
fn one_gid_is_not_looked_up_for_each_request_that_waits() {
    let (mut client, log) = client_at(port_with(None), virtual_function);
    assert!(client.run(gets::<PortCounters>(20..=20, 64)).unwrap().iter().all(Result::is_ok));
    let is_lookup = |sent: &Sent| sent.lid() == 9 && sent.to.grh().is_some();
    assert_eq!(log.sent().into_iter().filter(is_lookup).count(), 2);
}

#[test]
fn a_mad_that_is_invalid_with_a_grh_too_fails_as_it_was_refused() {
    let (mut client, _) = client_at(port_with(None), |sent| match sent.header().class() {
        Class::SUBNET_ADMIN => sent.answer(),
        _ => einval(),
    });
    let error = client.run(Get::<PortCounters>::new(LID, 0)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "Get of PortCounters for port 0 at LID 5: could not send the MAD"
    );
}
