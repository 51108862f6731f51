//! What survives a restart.

use std::fs;
use std::path::Path;

use ibmad::Client;
use ibnetdisc::format::FormatErrorKind;
use ibnetdisc::health::StateFile;
use ibnetdisc::monitor::{EventKind, Monitor, Watcher};

use super::{NOTHING, Rig, settings};

const SAMPLE: &str = include_str!("../../data/monitor-state-v1.json");
/// What had happened when the sample was written, but that its errors were symbol errors.
const HISTORY: [&str; 4] = [
    "power-off spine-1-2;power-off node-4 mlx5_0;power-off node-4 mlx5_1",
    "cut leaf-1-2 5;restore;cut leaf-1-2 5;restore;cut leaf-1-2 5;restore",
    "set leaf-2-1 2 PortRcvErrors 4",
    "cut leaf-2-2 6",
];

fn troubled() -> Rig {
    let mut rig = Rig::new();
    HISTORY.iter().for_each(|changes| drop(rig.events(changes)));
    assert_eq!(rig.checks(), ["missing-node", "missing-cable", "link-flap", "counter-growing"]);
    rig
}

fn state(monitor: &Monitor) -> Vec<u8> {
    let mut state = Vec::new();
    monitor.write_state(&mut state).unwrap();
    state
}

#[test]
fn faults_outlast_a_restart_and_the_first_version_still_opens() {
    let written = state(&troubled().monitor);
    for state in [&written, SAMPLE.as_bytes()] {
        let mut rig = troubled();
        let summary = |rig: &Rig| {
            Vec::from_iter(rig.monitor.faults().iter().map(|it| (it.id().to_owned(), it.since())))
        };
        let before = summary(&rig);
        rig.monitor = Monitor::read_state(settings(), state).unwrap();
        assert_eq!(summary(&rig), before);
        assert_eq!(rig.lines(""), NOTHING);
        assert_eq!(summary(&rig), before);
        assert_eq!(rig.lines("cut leaf-1-2 5"), ["down leaf-1-2/5 <-> spine-1-1/3, fourth today"]);
    }
}

#[test]
fn what_died_while_nobody_watched_is_found() {
    let mut rig = Rig::new();
    rig.monitor = Monitor::read_state(settings(), &state(&rig.monitor)[..]).unwrap();
    assert_eq!(rig.lines("power-off spine-1-1"), ["gone spine-1-1, with 8 cables"]);
    assert_eq!(rig.checks(), ["missing-node"]);
}

fn watcher(rig: &Rig, path: &Path) -> Result<Watcher, ibnetdisc::format::FormatError> {
    let sim = rig.sim.clone();
    let connect = move || Ok(Client::new(sim.attach_origin()?));
    Watcher::new(Monitor::new(settings()), connect).state_file(path)
}

#[test]
fn another_process_accepts_a_loss_through_the_state_file() {
    let (rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("state");
    let mut running = watcher(&rig, &path).unwrap();
    running.look();
    rig.perform("power-off spine-1-2;cut leaf-1-2 5");
    running.look();

    let cable = rig.cable("leaf-1-2", 5);
    let error = StateFile::request_acceptance(&path, [&*cable, "node:0x5"]).unwrap_err();
    assert!(error.to_string().contains("`node:0x5` is not"), "{error}");
    assert_eq!(running.look(), []);
    assert_eq!(StateFile::request_acceptance(&path, [cable.to_uppercase()]).unwrap(), [cable]);
    assert_eq!(running.look()[0].kind, EventKind::FindingClosed);
    assert_eq!(StateFile::request_acceptance(&path, ["all"]).unwrap().len(), 1);

    drop(running);
    let mut restarted = watcher(&rig, &path).unwrap();
    assert_eq!(restarted.look().len(), 1);
    assert!(restarted.monitor().faults().is_empty() && restarted.take_warnings().is_empty());

    folder.close().unwrap();
    for changes in ["restore", "power-on spine-1-2"] {
        rig.perform(changes);
        assert_eq!(restarted.look().len(), 1);
    }
    assert_eq!(restarted.take_warnings().len(), 1, "a file that cannot be saved stops nothing");
}

#[test]
fn a_file_that_is_no_state_is_refused_and_left_alone() {
    let (rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("state");
    let leaf = rig.node("leaf-1-1").guid().to_string();
    for (content, kind, cause) in [
        (SAMPLE[..SAMPLE.len() / 2].to_owned(), FormatErrorKind::Invalid, "no whole state"),
        (
            SAMPLE.replace("\"version\":1", "\"version\":99"),
            FormatErrorKind::Unsupported,
            "upgrade",
        ),
        (
            SAMPLE.replace(&format!("\"{leaf}\":"), "\"0x1\":"),
            FormatErrorKind::Invalid,
            "not listed",
        ),
        (
            SAMPLE.replace(&format!("{leaf}/2"), &format!("{leaf}/3")),
            FormatErrorKind::Invalid,
            "two cables",
        ),
        (
            include_str!("../../data/phy-v1.json").into(),
            FormatErrorKind::Invalid,
            "no state of a monitor",
        ),
    ] {
        fs::write(&path, &content).unwrap();
        let error = watcher(&rig, &path).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
        assert_eq!((error.path(), fs::read_to_string(&path).unwrap()), (Some(&*path), content));
    }
}

#[test]
fn a_second_watcher_is_refused_under_any_name_of_the_file() {
    let (rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let (path, link) = (folder.path().join("state"), folder.path().join("link"));
    std::os::unix::fs::symlink(&path, &link).unwrap();
    let mut first = watcher(&rig, &path).unwrap();
    first.look();
    let error = watcher(&rig, &link).unwrap_err();
    assert!(error.to_string().contains("another program keeps its state here"), "{error}");
    drop(first);
    watcher(&rig, &link).unwrap();
}

#[test]
fn what_was_not_told_is_offered_again_and_no_acceptance_is_lost() {
    let (rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("state");
    let mut running = watcher(&rig, &path).unwrap();
    running.look();
    rig.perform("cut leaf-1-2 5;cut leaf-2-1 5;cut leaf-2-2 7");
    assert_eq!(running.look_and_tell(|_| Err("full")), Err("full"));
    assert_eq!(running.look().len(), 3);

    // The second request arrives after the file has been read, and before it is removed.
    let [first, second, third] =
        [("leaf-1-2", 5), ("leaf-2-1", 5), ("leaf-2-2", 7)].map(|(at, port)| rig.cable(at, port));
    StateFile::request_acceptance(&path, [&first]).unwrap();
    running.look_and_tell(|_| StateFile::request_acceptance(&path, [&second]).map(drop)).unwrap();
    assert_eq!(running.look()[0].closes.as_ref().unwrap().id(), second);

    // This one is taken by a watcher that ends before it has saved.
    StateFile::request_acceptance(&path, [&third]).unwrap();
    assert_eq!(running.look_and_tell(|_| Err("full")), Err("full"));
    drop(running);
    assert_eq!(watcher(&rig, &path).unwrap().look()[0].closes.as_ref().unwrap().id(), third);
    assert!(!folder.path().join("state.accept").exists());
}

/// The sample is what `ibwatch --once` left after the same changes, and is never edited.
#[test]
fn the_second_version_opens_whole() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/monitor-state-v2.json");
    let memory = StateFile::read(path).unwrap();
    let mut rig = Rig::new();
    rig.perform("power-off spine-1-2;set leaf-2-1 2 PortRcvErrors 4;cut leaf-1-2 3");
    (rig.now, rig.monitor) = (memory.time().unwrap(), Monitor::with_memory(settings(), memory));
    for _ in 0..2 {
        assert_eq!(rig.checks(), ["missing-node", "counter-growing"]);
        assert_eq!(rig.monitor.memory().pending()[0].id(), rig.cable("leaf-1-2", 3));
        assert_eq!(rig.monitor.memory().history().count(), 3);
        assert_eq!(rig.lines(""), NOTHING);
    }
}

#[test]
fn an_observation_of_the_first_release_is_a_memory_of_one_look() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/observation-v1.json");
    let (memory, look) =
        (StateFile::read(path).unwrap(), ibnetdisc::Observation::load(path).unwrap());
    assert_eq!(memory.time(), Some(look.time()));
    for node in look.fabric().switches() {
        memory.history_of(&node.guid().to_string()).unwrap();
    }
}

#[test]
fn a_state_may_be_as_large_as_a_look() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((4 << 30) + 1).unwrap();
    let message = StateFile::read(file.path()).unwrap_err().to_string();
    assert!(message.ends_with("over the limit of 4096 MiB"), "{message}");
}
