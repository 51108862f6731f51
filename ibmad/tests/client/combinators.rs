use ibmad::op::{Batch, Either, Get, Part, Reply, ready};
use ibmad::types::Lid;
use ibmad::wire::smp::{NodeInfo, PortInfo};
use ibmad::wire::{Layout, Status};
use ibmad::{Error, ErrorKind, Operation};

use crate::agents::{QUICK, Replies, Sent, client, gets};

/// Each port names the next LID as its own. LID 4 is silent.
fn chain(sent: &Sent) -> Replies {
    let mut mad = sent.reply(Status::OK);
    PortInfo::from_bytes_mut(&mut mad[64..]).unwrap().set_lid(Lid::new(sent.lid() + 1));
    Ok(if sent.lid() == 4 { vec![] } else { vec![(QUICK, mad)] })
}

#[test]
fn a_batch_keeps_its_order() {
    let outcomes = client(chain).0.run(gets::<PortInfo>(3..=5, 1)).unwrap();
    let lids: Vec<_> = outcomes.iter().map(|info| Some(info.as_ref().ok()?.lid().get())).collect();
    assert_eq!(lids, [Some(4), None, Some(6)]);
}

#[test]
fn and_then_feeds_one_result_to_the_next_and_stops_at_an_error() {
    let two_steps =
        |lid| PortInfo::get(Lid::new(lid), 0).and_then(|info| Ok(PortInfo::get(info.lid(), 0)));
    let (mut client, log) = client(chain);
    assert_eq!(client.run(two_steps(1)).unwrap().lid(), Lid::new(3));
    assert_eq!(client.run(two_steps(4)).unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(log.sent().iter().map(Sent::lid).collect::<Vec<_>>(), [1, 2, 4, 4, 4, 4]);
}

#[test]
fn joined_operations_overlap_and_fail_apart() {
    let (mut client, log) = client(chain);
    let both = NodeInfo::get(Lid::new(4)).join(PortInfo::get(Lid::new(1), 0));
    let (silent, answered) = client.run(both).unwrap();
    assert_eq!(
        (silent.unwrap_err().kind(), answered.unwrap().lid()),
        (ErrorKind::Timeout, Lid::new(2))
    );
    assert!(log.sent()[1].at.is_zero());
}

#[test]
fn or_else_runs_only_after_a_failure() {
    let ask = |lid| PortInfo::get(Lid::new(lid), 0);
    let (mut client, log) = client(chain);
    assert_eq!(client.run(ask(1).or_else(|_| Ok(ask(7)))).unwrap().lid(), Lid::new(2));
    assert_eq!(log.sent().len(), 1);
    assert_eq!(client.run(ask(4).or_else(|_| Ok(ask(7)))).unwrap().lid(), Lid::new(8));
    let renamed = ask(4).map_err(|error| Error::new(ErrorKind::NotFound, error.to_string()));
    let error = client.run(renamed.or_else(Err::<Get<PortInfo>, _>)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
}

#[test]
fn a_step_can_be_left_out_or_replaced() {
    let ask = || PortInfo::get(Lid::new(1), 0).map(|info| info.lid().get());
    let choose = |cached: Option<u16>| match cached {
        Some(lid) => Either::Left(ready(Ok(lid))),
        None => Either::Right(ask()),
    };
    let (mut client, log) = client(chain);
    assert_eq!(client.run(choose(Some(9))).unwrap(), 9);
    assert_eq!(client.run(false.then(ask)).unwrap(), None);
    assert!(log.sent().is_empty());
    assert_eq!(client.run(choose(None)).unwrap(), 2);
    assert_eq!(client.run(true.then(ask)).unwrap(), Some(2));
}

#[test]
fn a_part_ends_only_when_it_has_nothing_to_offer_and_awaits_nothing() {
    let mut part = Part::new(gets::<NodeInfo>(1..=2, 1));
    assert!(part.poll_outcome().is_none(), "it was never asked");
    let tokens = [(); 2].map(|()| part.poll_request().unwrap().0);
    for token in tokens {
        assert!(part.poll_request().is_none() && part.poll_outcome().is_none());
        part.handle_reply(token, Reply::new(&[0; 256]));
    }
    assert!(part.poll_outcome().is_none(), "a reply may have given it more to ask");
    assert!(part.poll_request().is_none());
    assert_eq!(part.poll_outcome().unwrap().unwrap().iter().flatten().count(), 2);
    assert!(!part.is_running() && part.poll_outcome().is_none());
}

#[test]
fn boxed_operations_of_different_types_share_a_batch_that_fails_if_one_does() {
    let lid_at = |lid| PortInfo::get(Lid::new(lid), 0).map(|info| info.lid().get());
    let sum = |a, b| lid_at(a).try_join(lid_at(b)).map(|(a, b)| a + b);
    let batch = |other| Batch::new([lid_at(1).boxed(), sum(2, other).boxed()]).all();
    let (mut client, _) = client(chain);
    assert_eq!(client.run(batch(5)).unwrap(), [2, 9]);
    assert_eq!(client.run(batch(4)).unwrap_err().kind(), ErrorKind::Timeout);
}
