//! A watcher on a thread of its own, as async code uses it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Waker};
use std::time::Duration;

use ibmad::{Error, ErrorKind};
use ibnetdisc::health::{Finding, Severity, Verdict};
use ibnetdisc::monitor::{EventKind, Events, Monitor, Settings, WatchHandle, Watcher};
use ibnetdisc::sim::Simulator;
use pollster::block_on;

use super::{NOTHING, small};
use crate::fabrics::client;

const PATIENCE: Duration = Duration::from_secs(60);

/// After the first look, none falls due while a test runs.
fn on_demand() -> Settings {
    Settings::new().interval(Duration::from_secs(3600))
}

fn watcher(sim: &Simulator, settings: Settings) -> Watcher {
    let sim = sim.clone();
    Watcher::new(Monitor::new(settings), move || Ok(client(&sim)))
}

/// It has had its first look, and no other.
fn started(watcher: Watcher) -> (WatchHandle, Events) {
    let (watch, events) = watcher.spawn().unwrap();
    assert_eq!(sweeps(&watch), 1);
    (watch, events)
}

fn sweeps(watch: &WatchHandle) -> u64 {
    block_on(watch.inspect(|monitor| monitor.sweeps().count)).unwrap()
}

fn lines(events: &mut Events) -> Vec<String> {
    std::iter::from_fn(|| events.try_recv()).map(|event| event.to_string()).collect()
}

/// Polls a future once, as a `select!` does with the branch that loses.
fn cancel(future: impl Future + Send) {
    assert!(pin!(future).poll(&mut Context::from_waker(Waker::noop())).is_pending());
}

#[test]
fn any_thread_learns_whether_a_host_is_healthy_and_why_not() {
    let sim = Simulator::new(&small());
    let (watch, mut events) = started(watcher(&sim, on_demand()));
    assert_eq!(watch.report().host("node-2").verdict(), Verdict::Healthy);

    sim.perform("power-off spine-1-1").unwrap();
    let other = watch.clone();
    let report = std::thread::spawn(move || block_on(other.look_now())).join().unwrap().unwrap();
    assert_eq!(report, watch.report());
    assert_eq!(report.host("node-2").findings()[0].name(), "missing-node");
    assert_eq!(watch.observation().unwrap().fabric().switches().count(), 5);
    assert_eq!(lines(&mut events), ["gone spine-1-1, with 8 cables"]);

    let id = block_on(watch.inspect(|monitor| monitor.faults()[0].id().to_owned())).unwrap();
    assert!(block_on(watch.accept(&id)).unwrap());
    assert_eq!(block_on(watch.look_now()).unwrap().host("node-2").verdict(), Verdict::Healthy);

    sim.perform("power-off node-2").unwrap();
    let report = block_on(watch.look_now()).unwrap();
    assert_eq!(report.host("node-2").to_string(), "UNKNOWN: the host was not seen");
}

#[test]
fn it_looks_by_itself_for_as_long_as_somebody_listens() {
    for subscribes in [false, true] {
        let sim = Simulator::new(&small());
        let settings = Settings::new().interval(Duration::from_millis(10));
        let (watch, mut events) = watcher(&sim, settings).subscribe(subscribes).spawn().unwrap();
        // On the watcher's thread, the cut falls between two looks.
        block_on(watch.inspect(move |_| sim.perform("cut leaf-1-2 5"))).unwrap().unwrap();
        drop(watch);
        assert_eq!(block_on(events.recv()).unwrap().kind, EventKind::LinkDown);
    }
}

#[test]
fn the_report_is_unknown_until_the_port_opens_and_while_it_is_lost() {
    let (sim, is_there) = (Simulator::new(&small()), Arc::new(AtomicBool::new(false)));
    let (subnet, has_device, (go, gate)) = (sim.clone(), is_there.clone(), mpsc::channel::<()>());
    let connect = move || {
        let _ = gate.recv();
        match has_device.load(Ordering::SeqCst) {
            true => Ok(client(&subnet)),
            false => Err(Error::new(ErrorKind::NotFound, "no such device")),
        }
    };
    let (watch, mut events) = Watcher::new(Monitor::new(on_demand()), connect).spawn().unwrap();
    let health = || watch.report().host("node-2").to_string();
    assert_eq!(health(), "UNKNOWN: the fabric has not been read yet");
    drop(go);
    block_on(watch.look_now()).unwrap();
    assert_eq!(health(), "UNKNOWN: no such device");

    is_there.store(true, Ordering::SeqCst);
    assert_eq!(block_on(watch.look_now()).unwrap().verdict(), Verdict::Healthy);
    sim.perform("cut leaf-1-1 1").unwrap();
    block_on(watch.look_now()).unwrap();
    assert!(health().starts_with("UNKNOWN: no neighbour answers"), "{}", health());
    sim.perform("restore").unwrap();
    assert_eq!(block_on(watch.look_now()).unwrap().host("node-2").verdict(), Verdict::Healthy);

    let kinds = Vec::from_iter(std::iter::from_fn(|| events.try_recv()).map(|event| event.kind));
    assert_eq!(kinds[..4], [EventKind::WatchLost, EventKind::WatchResumed].repeat(2));
}

#[test]
fn a_slow_checkup_holds_up_no_task_and_cancelling_loses_nothing() {
    let ((entered, is_inside), (go, gate)) = (mpsc::channel(), mpsc::channel::<()>());
    let gate = Mutex::new(gate);
    let slow = on_demand().check(move |_, earlier| {
        if earlier.is_some() {
            let _ = entered.send(());
            let _ = gate.lock().unwrap().recv();
        }
        Vec::new()
    });
    let sim = Simulator::new(&small());
    let (watch, mut events) = started(watcher(&sim, slow));
    cancel(events.recv());
    sim.perform("cut leaf-1-2 5").unwrap();
    cancel(watch.look_now());
    is_inside.recv_timeout(PATIENCE).unwrap();

    // The watcher is in the middle of its checkup.
    assert_eq!(watch.report().verdict(), Verdict::Healthy);
    (0..5).for_each(|_| cancel(watch.look_now()));
    drop(go);
    assert_eq!(block_on(events.recv()).unwrap().kind, EventKind::LinkDown);
    assert_eq!(watch.report().findings()[0].name(), "missing-cable");
    // The five have shared a sweep, which may come before or after the first of these questions.
    assert!(sweeps(&watch) <= 3);
    assert_eq!(sweeps(&watch), 3);
}

#[test]
fn a_watcher_that_has_stopped_or_panicked_calls_nothing_healthy() {
    for panics in [false, true] {
        let settings = on_demand().check(|_, earlier| {
            assert!(earlier.is_none(), "this check is meant to panic");
            Vec::new()
        });
        let (watch, mut events) = started(watcher(&Simulator::new(&small()), settings));
        let inspecting = || block_on(watch.inspect(|_| panic!("this is meant to panic")));
        assert!(catch_unwind(AssertUnwindSafe(inspecting)).is_err());
        assert_eq!((sweeps(&watch), watch.report().verdict()), (1, Verdict::Healthy));

        if !panics {
            block_on(watch.stop());
        }
        assert_eq!(block_on(watch.look_now()).unwrap_err().kind(), ErrorKind::Closed);
        assert_eq!(block_on(events.recv()), None);
        assert_eq!(watch.report().host("node-2").to_string(), "UNKNOWN: the watcher has stopped");
    }
}

#[test]
fn the_thread_ends_with_its_last_handle() {
    let (sim, (alive, ended)) = (Simulator::new(&small()), mpsc::channel::<()>());
    let connect = move || {
        let _dropped_with_the_watcher = &alive;
        Ok(client(&sim))
    };
    drop(started(Watcher::new(Monitor::new(on_demand()), connect)));
    assert_eq!(ended.recv_timeout(PATIENCE), Err(mpsc::RecvTimeoutError::Disconnected));
}

#[test]
fn events_that_were_not_read_come_again_after_a_restart() {
    let (sim, folder) = (Simulator::new(&small()), tempfile::tempdir().unwrap());
    let start = || started(watcher(&sim, on_demand()).state_file(folder.path().join("s")).unwrap());
    let (watch, _unread) = start();
    sim.perform("power-off spine-1-1").unwrap();
    block_on(watch.look_now()).unwrap();
    block_on(watch.stop());

    for expected in [&["gone spine-1-1, with 8 cables"][..], &NOTHING] {
        let (watch, mut events) = start();
        assert_eq!(lines(&mut events), expected);
        block_on(watch.stop());
    }

    // The state is kept too for a reader who never reads, and without any.
    for (cut, has_reader) in [("cut leaf-1-2 7", true), ("cut leaf-2-2 7", false)] {
        let (watch, events) = start();
        let _unread = has_reader.then_some(events);
        sim.perform(cut).unwrap();
        for _ in 0..=u8::from(has_reader) {
            block_on(watch.look_now()).unwrap();
        }
        block_on(watch.stop());
        let (watch, mut events) = start();
        assert_eq!(lines(&mut events), NOTHING, "{cut}");
        block_on(watch.stop());
    }
}

#[test]
fn events_past_the_limit_are_counted() {
    let many = on_demand().check(|_, _| {
        let finding = |n| Finding::custom(&format!("check-{n}"), Severity::Warning, "odd", "look");
        (0..100_003).map(finding).collect()
    });
    let (_, mut events) = started(watcher(&Simulator::new(&small()), many));
    assert_eq!((std::iter::from_fn(|| events.try_recv()).count(), events.missed()), (100_000, 3));
}

#[test]
fn what_was_accepted_just_before_a_stop_stays_accepted() {
    let (sim, folder) = (Simulator::new(&small()), tempfile::tempdir().unwrap());
    let start = || started(watcher(&sim, on_demand()).state_file(folder.path().join("s")).unwrap());
    let (watch, mut events) = start();
    sim.perform("power-off spine-1-1").unwrap();
    block_on(watch.look_now()).unwrap();
    assert_eq!(lines(&mut events).len(), 1);
    let id = block_on(watch.inspect(|monitor| monitor.faults()[0].id().to_owned())).unwrap();
    assert!(block_on(watch.accept(&id)).unwrap());
    block_on(watch.stop());

    let (watch, _events) = start();
    assert_eq!(block_on(watch.inspect(|monitor| monitor.faults().len())).unwrap(), 0);
}
