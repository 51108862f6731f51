//! What an optional query costs, and that it is not given up where a serial client is answered.

use std::time::Duration;

use ibmad::op::Batch;
use ibmad::sa::Query;
use ibmad::types::Lid;
use ibmad::wire::sa::{McMemberRecord, PathRecord};
use ibmad::wire::smp::NodeInfo;
use ibmad::wire::{Attribute, Class, Method, Status};
use ibmad::{Error, ErrorKind};

use crate::agents::{Replies, Sent, client};

const SECOND: Duration = Duration::from_secs(1);

fn query() -> Query<McMemberRecord> {
    McMemberRecord::query().timeout_at_least(3 * SECOND).allow_partial().optional()
}

fn after(delay: Duration, sent: &Sent) -> Replies {
    Ok(vec![(delay, sent.reply(Status::OK))])
}

fn is_table(sent: &Sent) -> bool {
    sent.header().method() == Method::GET_TABLE
}

/// The errors of so many queries at once, the time that they took, and the MADs that they cost.
fn run(
    count: usize,
    mut sa: impl FnMut(&Sent) -> Replies + Send + 'static,
) -> (Vec<Error>, Duration, usize) {
    let (mut client, log) = client(move |sent| match sent.header().class() {
        Class::SUBNET_ADMIN => sa(sent),
        _ => sent.answer(),
    });
    let outcomes = client.run(Batch::new((0..count).map(|_| query()))).unwrap();
    client.run(NodeInfo::get(Lid::new(2))).unwrap();
    let (errors, sent) = (outcomes.into_iter().filter_map(Result::err).collect(), log.sent());
    (errors, sent.last().unwrap().at, sent.len() - 1)
}

#[test]
fn a_prompt_sa_is_asked_nothing_more() {
    let (errors, _, mads) = run(1, Sent::answer);
    assert_eq!((errors.len(), mads), (0, 1));
}

#[test]
fn an_sa_that_drops_untrusted_queries_costs_about_one_timeout_for_all() {
    let (errors, time, _) = run(5, |sent| match sent.header().attribute_id() {
        PathRecord::ID => sent.answer(),
        _ => Ok(vec![]),
    });
    assert_eq!(errors.len(), 5);
    for error in errors {
        assert!(error.kind() == ErrorKind::Timeout && error.to_string().contains("sa_key"));
    }
    assert!((SECOND..SECOND * 3 / 2).contains(&time), "{time:?}");
}

#[test]
fn a_dead_sa_costs_what_it_costs_a_serial_client() {
    let (errors, time, _) = run(1, |_| Ok(vec![]));
    assert_eq!(errors[0].kind(), ErrorKind::Timeout);
    assert!((4 * SECOND..5 * SECOND).contains(&time), "{time:?}");
}

#[test]
fn a_table_that_takes_long_or_a_request_that_is_lost_is_waited_for() {
    let slow = |sent: &Sent| if is_table(sent) { after(8 * SECOND, sent) } else { sent.answer() };
    let (errors, _, mads) = run(1, slow);
    assert_eq!((errors.len(), mads), (0, 3));

    // The query, and the first attempt at each question.
    let mut count = 0;
    let lossy = move |sent: &Sent| {
        count += 1;
        if [1, 2, 4].contains(&count) { Ok(vec![]) } else { sent.answer() }
    };
    assert!(run(1, lossy).0.is_empty());
}

#[test]
fn an_sa_that_stalls_or_is_slow_at_everything_loses_no_answer() {
    for tenths in 1..=39 {
        let delay = SECOND * tenths / 10;
        let stalled = move |sent: &Sent| after(delay.saturating_sub(sent.at), sent);
        assert!(run(1, stalled).0.is_empty(), "a stall of {delay:?}");
        assert!(run(3, move |sent| after(delay, sent)).0.is_empty(), "{delay:?} for each");
    }
}
