use std::time::Duration;

use ibmad::op::{Get, Set};
use ibmad::types::Lid;
use ibmad::wire::pma::PortCounters;
use ibmad::wire::sa::NodeRecord;
use ibmad::wire::smp::{NodeInfo, PortInfo};
use ibmad::wire::{Address, ClassPortInfo, DrPath, Key, Layout, Status};
use ibmad::{Config, Error, ErrorKind};

use crate::agents::{QUICK, Sent, client, gets};

const LID: Lid = Lid::new(5);

#[test]
fn a_directed_route_and_the_keys_are_filled_in() {
    let (client, log) = client(Sent::answer);
    let config = Config::new().m_key(Key::new(0x0102)).sa_key(Key::new(0x0304)).pkey_index(2);
    assert!(!format!("{config:?}").contains("258"));
    let mut client = client.with_config(config);
    let route: DrPath = "0,1,200".parse().unwrap();
    client.run(NodeInfo::get(route)).unwrap();
    client.run(NodeInfo::get(Address::combined(LID, route))).unwrap();
    client.run(Get::<NodeRecord>::new(Address::SUBNET_MANAGER, 0)).unwrap();
    client.run(Get::<PortCounters>::new(LID, 0)).unwrap();

    let [directed, combined, sa, performance] = &log.sent()[..] else { panic!("four MADs") };
    assert_eq!(directed.mad[..8], [1, 0x81, 1, 1, 0, 0, 0, 2]);
    assert_eq!(directed.mad[24..36], [0, 0, 0, 0, 0, 0, 1, 2, 0xff, 0xff, 0xff, 0xff]);
    assert_eq!((directed.lid(), &directed.mad[128..132]), (0xffff, &[0, 1, 200, 0][..]));
    assert_eq!((combined.lid(), &combined.mad[32..36]), (5, &[0, 1, 0xff, 0xff][..]));
    assert_eq!(sa.to, Address::from(Lid::new(9)).with_sl(3).with_pkey_index(2));
    assert_eq!(sa.mad[24..44], [[0; 18].as_slice(), &[3, 4]].concat());
    assert_eq!(performance.mad[24..], [0; 232]);
}

#[test]
fn a_request_that_cannot_be_sent_fails_alone() {
    let (mut client, log) = client(|sent| match sent.lid() {
        2 => Err(Error::new(ErrorKind::InvalidRequest, "refused")),
        _ => sent.answer(),
    });
    let error = client.run(Get::<PortCounters>::new(DrPath::LOCAL, 0)).unwrap_err();
    assert_eq!((error.kind(), log.sent().len()), (ErrorKind::InvalidRequest, 0));
    let outcomes = client.run(gets::<PortInfo>(1..=3, 1)).unwrap();
    assert_eq!(outcomes.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false, true]);
}

#[test]
fn a_failed_transport_ends_the_operation_and_leaves_nothing_behind() {
    let (mut client, _) = client(|sent| match sent.lid() {
        50 => Err(Error::new(ErrorKind::Io, "the device is gone")),
        _ => sent.answer(),
    });
    assert_eq!(client.run(gets::<PortInfo>(1..=100, 3)).unwrap_err().kind(), ErrorKind::Io);
    assert!(client.run(gets::<PortInfo>(1..=20, 3)).unwrap().iter().all(Result::is_ok));
}

#[test]
fn a_set_is_repeated_only_on_request() {
    let (mut client, log) = client(|_| Ok(vec![]));
    let error = client.run(Set::new(LID, 1, &PortInfo::default())).unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), log.sent().len()),
        ("Set of PortInfo for port 1 at LID 5: no answer", 1)
    );
    client.run(Set::new(LID, 1, &PortInfo::default()).repeatable()).unwrap_err();
    let times: Vec<_> = log.sent().iter().map(|sent| sent.at.as_secs()).collect();
    assert_eq!(times, [0, 4, 5, 6, 7]);
}

#[test]
fn a_busy_agent_is_asked_again_after_a_rest() {
    let (mut client, log) = client(|sent| {
        let is_busy = sent.lid() == 6 || sent.at < Duration::from_millis(100);
        Ok(vec![(QUICK, sent.reply(if is_busy { Status::BUSY } else { Status::OK }))])
    });
    client.run(Set::new(LID, 0, &PortCounters::default())).unwrap();
    assert_eq!(log.sent().iter().map(|sent| sent.at.as_millis()).collect::<Vec<_>>(), [0, 25, 125]);
    let error = client.run(NodeInfo::get(Lid::new(6))).unwrap_err();
    assert_eq!(error.status(), Some(Status::BUSY));
}

#[test]
fn a_bad_status_is_final() {
    let (mut client, log) = client(|sent| Ok(vec![(QUICK, sent.reply(Status::new(0x801c)))]));
    let error = client.run(PortInfo::get(DrPath::LOCAL, 99)).unwrap_err();
    assert_eq!((error.status(), log.sent().len()), (Some(Status::INVALID_VALUE), 1));
}

fn redirection(sent: &Sent, to: u16) -> Vec<u8> {
    let mut mad = sent.reply(Status::REDIRECT);
    let info = ClassPortInfo::from_bytes_mut(&mut mad[64..]).unwrap();
    info.set_redirect_lid(Lid::new(to));
    info.set_redirect_qp(0x48).unwrap();
    info.set_redirect_q_key(0x1234);
    info.set_redirect_sl(2).unwrap();
    mad
}

#[test]
fn a_redirection_is_followed_and_remembered() {
    let (mut client, log) = client(|sent| {
        if sent.lid() == 5 { Ok(vec![(QUICK, redirection(sent, 7))]) } else { sent.answer() }
    });
    client.run(Get::<PortCounters>::new(LID, 0)).unwrap();
    client.run(Get::<PortCounters>::new(LID, 0)).unwrap();
    assert_eq!(log.sent().iter().map(Sent::lid).collect::<Vec<_>>(), [5, 7, 7]);
    let to = log.sent()[2].to;
    assert_eq!((to.queue_pair(), to.sl()), (Some((0x48, 0x1234)), 2));
}

#[test]
fn endless_and_empty_redirections_are_errors() {
    for (to, mads) in [(5, 5), (0, 1)] {
        let (mut client, log) = client(move |sent| Ok(vec![(QUICK, redirection(sent, to))]));
        let error = client.run(Get::<PortCounters>::new(LID, 0)).unwrap_err();
        assert_eq!((error.kind(), log.sent().len()), (ErrorKind::InvalidReply, mads));
    }
}

#[test]
fn strays_are_counted_and_dropped() {
    let (mut client, _) = client(|sent| {
        let changed = |index: usize| {
            let mut mad = sent.reply(Status::INVALID_VALUE);
            mad[index] ^= 0x40;
            mad
        };
        let strays =
            [changed(12), changed(1), sent.mad.clone(), vec![1, 2, 3], sent.reply(Status::OK)];
        Ok(strays.map(|mad| (QUICK, mad)).into())
    });
    client.run(NodeInfo::get(LID)).unwrap();
    assert_eq!(client.stats().strays, 4);
}

#[test]
fn the_wrong_attribute_or_too_few_bytes_are_invalid_replies() {
    let damages: [fn(&mut Vec<u8>); 2] = [|mad| mad[17] = 0x15, |mad| mad.truncate(100)];
    for damage in damages {
        let (mut client, _) = client(move |sent| {
            let mut mad = sent.reply(Status::OK);
            damage(&mut mad);
            Ok(vec![(QUICK, mad)])
        });
        assert_eq!(client.run(NodeInfo::get(LID)).unwrap_err().kind(), ErrorKind::InvalidReply);
    }
}
