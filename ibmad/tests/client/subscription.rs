//! Subscriptions, against an SA whose clock the test moves.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use ibmad::sa::{Heard, Subscription};
use ibmad::transport::{Event, Faulty, LocalPort};
use ibmad::types::{Gid, Lid};
use ibmad::wire::notice::{InformInfo, Notice};
use ibmad::wire::sa::{InformInfoRecord, PathRecord, SaHeader, SaStatus};
use ibmad::wire::smp::NodeInfo;
use ibmad::wire::{Address, Attribute, Class, Layout, MadHeader, Method, Status};
use ibmad::{Client, Config, Error, ErrorKind, Handle, Transport};

use crate::agents::{self, Sent};

const DATA: usize = size_of::<SaHeader>();
const TRAPS: [u16; 7] = [64, 65, 128, 129, 130, 131, 144];
const SILENT: Lid = Lid::new(99);

#[derive(Default)]
struct State {
    local: LocalPort,
    elapsed: Duration,
    is_silent: bool,
    is_removed: bool,
    drops_untrusted: bool,
    refuses: Option<Method>,
    traps: BTreeSet<u16>,
    sets: usize,
    /// The transaction ids of the Reports that were answered.
    answered: Vec<u64>,
    outgoing: VecDeque<Vec<u8>>,
}

#[derive(Clone)]
struct Sa {
    state: Arc<Mutex<State>>,
    start: Instant,
    current: Vec<u8>,
}

impl Sa {
    fn new() -> Self {
        let mut local = agents::local_port();
        local.gid = Some(Gid::new(0xfe80 << 112 | 7));
        let state = Arc::new(Mutex::new(State { local, ..State::default() }));
        Self { state, start: Instant::now(), current: Vec::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn client(&self) -> Handle {
        let config = Config::new().timeout(Duration::from_millis(100));
        Client::new(Faulty::new(self.clone(), 0)).with_config(config).spawn().unwrap()
    }

    fn report(&self, id: u16) {
        let mut mad = vec![0; 256];
        let header = MadHeader::from_bytes_mut(&mut mad).unwrap();
        header.set_class(Class::SUBNET_ADMIN);
        header.set_method(Method::REPORT).unwrap();
        header.set_attribute_id(Notice::ID);
        header.set_transaction_id(7 << 32 | u64::from(id));
        Notice::from_bytes_mut(&mut mad[DATA..]).unwrap().set_issuer_lid(Lid::new(id));
        self.state().outgoing.push_back(mad);
    }
}

impl Transport for Sa {
    fn send(&mut self, to: &Address, mad: &[u8], _: Option<Duration>) -> Result<(), Error> {
        let (mut state, mut header) = (self.state(), *MadHeader::from_bytes(mad)?);
        if header.is_response() {
            assert_eq!((header.method(), to.lid()), (Method::REPORT, Some(Lid::new(9))));
            state.answered.push(header.transaction_id());
        }
        if header.is_response() || state.is_silent || to.lid() == Some(SILENT) {
            return Ok(());
        }
        if state.drops_untrusted
            && ![InformInfo::ID, PathRecord::ID].contains(&header.attribute_id())
        {
            return Ok(());
        }
        let mut reply = mad.to_vec();
        state.sets += usize::from(header.method() == Method::SET);
        if state.refuses == Some(header.method()) {
            header.set_status(SaStatus::DENIED.into());
        } else if header.method() == Method::SET {
            let info = InformInfo::from_bytes(&mad[DATA..])?;
            if info.subscribe() == 1 {
                state.traps.insert(info.trap_number());
            } else if !state.traps.remove(&info.trap_number()) {
                header.set_status(Status::from(SaStatus::INVALID_REQUEST));
            }
        } else {
            SaHeader::from_bytes_mut(&mut reply)?.set_attribute_offset(8);
            reply.truncate(DATA);
            for &trap in &state.traps {
                let mut record = InformInfoRecord::default();
                record.set_trap_number(trap);
                reply.extend(record.bytes().iter().chain(&[0; 4]));
            }
        }
        if header.method() == Method::SET {
            header.set_method(Method::GET)?;
        }
        header.set_response(true);
        reply[..24].copy_from_slice(header.bytes());
        state.outgoing.push_back(reply);
        Ok(())
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        let mut state = self.state.lock().unwrap();
        if state.is_removed {
            return Err(Error::new(ErrorKind::Io, "the device was removed"));
        }
        let Some(mad) = state.outgoing.pop_front() else {
            state.elapsed = state.elapsed.max(deadline - self.start);
            return Ok(None);
        };
        self.current = mad;
        Ok(Some(Event::received(Lid::new(9).into(), &self.current)))
    }

    fn listen(&mut self, _: Class, _: u8, _: Option<u32>, _: &[Method]) -> Result<(), Error> {
        Ok(())
    }

    fn local_port(&mut self) -> LocalPort {
        self.state().local
    }

    fn now(&self) -> Instant {
        self.start + self.state().elapsed
    }
}

/// Lets so many seconds pass on the SA's clock, with the client's thread awake.
fn pass(port: &Handle, seconds: usize) {
    for _ in 0..(seconds * 10).div_ceil(4) {
        port.run(NodeInfo::get(SILENT)).wait().unwrap_err();
    }
}

fn word(heard: Heard) -> String {
    match heard {
        Heard::Notice(notice) => notice.issuer_lid().to_string(),
        Heard::Lapsed(error) => format!("{:?}", error.kind()),
        other => format!("{other:?}"),
    }
}

fn next(subscription: &mut Subscription) -> String {
    word(subscription.recv_timeout(Duration::from_secs(60)).expect("nothing was heard"))
}

fn waiting(subscription: &mut Subscription) -> Vec<String> {
    std::iter::from_fn(|| subscription.recv_timeout(Duration::ZERO)).map(word).collect()
}

#[tokio::test]
async fn each_report_is_answered_and_heard_by_all_until_the_last_leaves() {
    let sa = Sa::new();
    let port = sa.client();
    pass(&port, 2);
    assert_eq!(sa.state().sets, 0);
    let mut first = port.subscribe();
    assert_eq!(word(first.recv().await), "Subscribed");
    let mut second = port.subscribe();
    assert_eq!(next(&mut second), "Subscribed");
    sa.report(5);
    assert_eq!([word(first.recv().await), next(&mut second)], ["5", "5"]);
    assert_eq!(sa.state().answered, [7 << 32 | 5]);

    first.leave().await.unwrap();
    assert_eq!(sa.state().traps, TRAPS.into());
    drop((port, second));
    // The thread ends, and drops its SA, only once it has left.
    while Arc::strong_count(&sa.state) > 1 {
        std::thread::yield_now();
    }
    assert_eq!(sa.state().traps, [].into());
}

#[test]
fn it_is_renewed_when_the_sa_forgets_it_or_the_port_moves_and_not_otherwise() {
    let sa = Sa::new();
    let port = sa.client();
    let mut subscription = port.subscribe();
    pass(&port, 5);
    assert_eq!((waiting(&mut subscription), sa.state().sets), (vec!["Subscribed".into()], 7));

    sa.state().traps.clear();
    pass(&port, 5);
    assert_eq!((waiting(&mut subscription), sa.state().sets), (vec!["Subscribed".into()], 14));

    sa.state().local.lid = Some(Lid::new(44));
    pass(&port, 5);
    assert_eq!((waiting(&mut subscription), sa.state().sets), (vec!["Subscribed".into()], 21));

    sa.state().is_silent = true;
    pass(&port, 10);
    assert_eq!(waiting(&mut subscription), ["Timeout"]);
    sa.state().is_silent = false;
    pass(&port, 2);
    assert_eq!(waiting(&mut subscription), ["Subscribed"]);

    sa.state().traps.remove(&128);
    subscription.leave().wait().unwrap();
    assert_eq!(sa.state().traps, [].into());
}

#[test]
fn an_sa_that_lists_no_subscribers_is_told_again_each_time() {
    let sa = Sa::new();
    sa.state().refuses = Some(Method::GET_TABLE);
    let port = sa.client();
    let mut subscription = port.subscribe();
    assert_eq!(next(&mut subscription), "Subscribed");
    sa.state().traps.clear();
    pass(&port, 3);
    assert_eq!(sa.state().traps, TRAPS.into());
    assert!(waiting(&mut subscription).is_empty());
}

#[test]
fn an_sa_that_drops_untrusted_queries_is_still_sent_the_set() {
    let sa = Sa::new();
    sa.state().drops_untrusted = true;
    let port = sa.client();
    let mut subscription = port.subscribe();
    assert_eq!(next(&mut subscription), "Subscribed");
    assert_eq!(sa.state().traps, TRAPS.into());
}

#[test]
fn a_refusal_is_said_once_and_not_pressed() {
    let sa = Sa::new();
    sa.state().refuses = Some(Method::SET);
    let port = sa.client();
    let mut subscription = port.subscribe();
    pass(&port, 20);
    assert_eq!((waiting(&mut subscription), sa.state().sets), (vec!["Status".into()], 7));
    sa.state().refuses = None;
    sa.state().elapsed += Duration::from_secs(60);
    assert_eq!(next(&mut subscription), "Subscribed");

    sa.state().is_silent = true;
    assert_eq!(subscription.leave().wait().unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn a_reader_that_falls_behind_learns_of_the_loss_and_of_the_lapse() {
    let sa = Sa::new();
    let port = sa.client();
    let mut subscription = port.subscribe();
    assert_eq!(next(&mut subscription), "Subscribed");
    (1..=5000).for_each(|id| sa.report(id));
    pass(&port, 1);
    sa.state().is_silent = true;
    pass(&port, 3);
    assert_eq!(sa.state().answered.len(), 5000);
    assert_eq!(waiting(&mut subscription)[4095..], ["4096", "Missed", "Timeout"]);
}

#[test]
fn a_transport_that_cannot_listen_or_has_failed_says_so() {
    let (client, log) = agents::client(Sent::answer);
    assert_eq!(next(&mut client.spawn().unwrap().subscribe()), "Unsupported");
    assert!(log.sent().is_empty());

    let sa = Sa::new();
    let port = sa.client();
    let mut subscription = port.subscribe();
    assert_eq!(next(&mut subscription), "Subscribed");
    sa.state().is_removed = true;
    assert_eq!(next(&mut subscription), "Io");
    assert!(port.is_closed());
}
