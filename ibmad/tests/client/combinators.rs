use ibmad::types::Lid;
use ibmad::wire::smp::{NodeInfo, PortInfo};
use ibmad::wire::{Layout, Status};
use ibmad::{ErrorKind, Operation};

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
