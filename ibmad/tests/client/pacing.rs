use std::time::Duration;

use ibmad::wire::Status;
use ibmad::wire::pma::PortCounters;
use ibmad::wire::smp::PortInfo;
use ibmad::{Config, ErrorKind};

use crate::agents::{Log, Sent, client, gets};

fn peak(log: &Log) -> usize {
    log.sent().iter().map(|sent| sent.awaited.len() + 1).max().unwrap()
}

fn peak_per_agent(log: &Log) -> usize {
    let own = |sent: &Sent| sent.awaited.iter().filter(|&&lid| lid == sent.lid()).count() + 1;
    log.sent().iter().map(own).max().unwrap()
}

fn last_sent(log: &Log) -> Duration {
    log.sent().last().unwrap().at
}

#[test]
fn the_windows_are_filled_and_never_passed() {
    let (mut smps, log) = client(Sent::answer);
    assert!(smps.run(gets::<PortInfo>(1..=100, 10)).unwrap().iter().all(Result::is_ok));
    assert_eq!((log.sent().len(), peak(&log), peak_per_agent(&log)), (1000, 8, 2));

    let (mut gmps, log) = client(Sent::answer);
    gmps.run(gets::<PortCounters>(1..=100, 40)).unwrap();
    assert_eq!((log.sent().len(), peak(&log), peak_per_agent(&log)), (4000, 128, 2));
}

#[test]
fn the_windows_can_be_set() {
    let (client, log) = client(Sent::answer);
    let mut client = client.with_config(Config::new().max_smps(3).max_per_device(1));
    client.run(gets::<PortInfo>(1..=10, 10)).unwrap();
    assert_eq!((peak(&log), peak_per_agent(&log)), (3, 1));
}

#[test]
fn silent_agents_cost_one_timeout_period_in_all() {
    let (mut client, log) =
        client(|sent| if sent.lid() % 10 == 0 { Ok(vec![]) } else { sent.answer() });
    let outcomes = client.run(gets::<PortInfo>(1..=1000, 1)).unwrap();
    for (lid, outcome) in (1..).zip(outcomes) {
        assert_eq!(outcome.err().map(|e| e.kind()), (lid % 10 == 0).then_some(ErrorKind::Timeout));
    }
    assert_eq!((client.stats().timeouts, client.stats().retries), (100, 300));
    assert!(last_sent(&log) < Duration::from_millis(1200), "{:?}", last_sent(&log));
}

#[test]
fn overdue_requests_have_a_hard_cap() {
    let (client, log) = client(|_| Ok(vec![]));
    let mut client = client.with_config(Config::new().retries(0));
    client.run(gets::<PortInfo>(1..=1000, 1)).unwrap();
    let within_a_timeout =
        log.sent().iter().filter(|sent| sent.at < Duration::from_secs(1)).count();
    assert_eq!((within_a_timeout, log.sent().len()), (8 * 16, 1000));
}

#[test]
fn a_stall_of_the_whole_path_sends_nothing_more() {
    let stall = Duration::from_millis(200);
    let (mut client, log) = client(move |sent| match sent.at.is_zero() {
        true => Ok(vec![(stall, sent.reply(Status::OK))]),
        false => sent.answer(),
    });
    client.run(gets::<PortInfo>(1..=100, 1)).unwrap();
    assert_eq!((log.sent().len(), peak(&log)), (100, 8));
}

#[test]
fn a_lost_mad_is_sent_again_long_before_its_timeout_with_a_new_id() {
    let (mut client, log) =
        client(
            |sent| if sent.lid() == 1 && sent.at.is_zero() { Ok(vec![]) } else { sent.answer() },
        );
    assert!(client.run(gets::<PortInfo>(1..=20, 1)).unwrap().iter().all(Result::is_ok));
    let attempts: Vec<Sent> = log.sent().into_iter().filter(|sent| sent.lid() == 1).collect();
    assert_eq!(attempts.iter().map(|sent| sent.at.as_millis()).collect::<Vec<_>>(), [0, 25]);
    assert_ne!(attempts[0].header().transaction_id(), attempts[1].header().transaction_id());
}

#[test]
fn a_slow_agent_is_not_asked_everything_twice() {
    let (mut client, _) = client(|sent| match sent.lid() {
        1 => Ok(vec![(Duration::from_millis(60), sent.reply(Status::OK))]),
        _ => sent.answer(),
    });
    assert!(client.run(gets::<PortInfo>(1..=400, 50)).unwrap().iter().all(Result::is_ok));
    assert_eq!(client.stats().retries, 2);
}

#[test]
fn what_waits_for_a_dead_agent_is_given_up() {
    let (mut client, log) = client(|_| Ok(vec![]));
    let outcomes = client.run(gets::<PortCounters>(1..=1, 64)).unwrap();
    assert!(
        outcomes.iter().all(|outcome| outcome.as_ref().unwrap_err().kind() == ErrorKind::Timeout)
    );
    assert_eq!(log.sent().len(), 4 * 4);
}
