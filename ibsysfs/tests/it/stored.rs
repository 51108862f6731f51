//! Snapshots as JSON. The samples are what releases wrote, and are never edited.

use std::time::{Duration, UNIX_EPOCH};

use ibsysfs::types::{Counter, LinkSpeed};
use ibsysfs::{ErrorKind, Function, HostEvent, Snapshot};
use serde_json::{Value, json};

use crate::tree::Tree;

const UNVERSIONED: &str = include_str!("../data/snapshot-0.1.0.json");
const VERSION_1: &str = include_str!("../data/snapshot-v1.json");

fn load(json: &str) -> Snapshot {
    serde_json::from_str(json).unwrap()
}

/// Whether `new` has all that `old` has.
fn covers(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| covers(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| covers(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn what_each_release_wrote_loads_whole() {
    for sample in [UNVERSIONED, VERSION_1] {
        let snapshot = load(sample);
        let again = serde_json::to_string(&snapshot).unwrap();
        let [new, old] = [&again, sample].map(|json| serde_json::from_str(json).unwrap());
        assert!(covers(&new, &old), "{again}");
        let [up, down] = &snapshot.devices[0].ports[..] else { panic!() };
        assert_eq!((up.rate.unwrap().speed(), down.rate), (Some(LinkSpeed::NDR), None));
        assert!(up.counters.standard().get(Counter::LINK_DOWNED).unwrap().is_saturated());
        let kinds: Vec<_> = snapshot.failures().map(|error| error.kind()).collect();
        assert_eq!(kinds, [ErrorKind::Malformed, ErrorKind::Unreadable]);
    }
    let [old, new] = [UNVERSIONED, VERSION_1].map(load);
    assert_eq!((old.time, old.devices[0].function), (None, None));
    assert!(new.time > Some(UNIX_EPOCH) && new.devices[0].function == Some(Function::Physical));
    let (_, _, interval) = new.intervals_since(&old).next().unwrap();
    assert_eq!(interval.per_second(Counter::RCV_DATA), None);
}

#[test]
fn another_machine_computes_rates_and_events() {
    let mut later: Value = serde_json::from_str(VERSION_1).unwrap();
    let port = &mut later["devices"][0]["ports"][0];
    port["time_unix_micros"] = json!(port["time_unix_micros"].as_u64().unwrap() + 2_000_000);
    port["counters"]["port_rcv_data"] = json!(1025);
    port["rate_bytes_per_second"] = json!(25_000_000_000u64);
    let (earlier, later) = (load(VERSION_1), load(&later.to_string()));

    let (_, _, interval) = later.intervals_since(&earlier).next().unwrap();
    assert_eq!(interval.elapsed(), Duration::from_secs(2));
    assert_eq!(interval.bytes_per_second(Counter::RCV_DATA), Some(2000.0));
    let events = later.events_since(&earlier);
    let json = serde_json::to_value(&events).unwrap();
    assert_eq!(json[0]["kind"]["slowed"]["to"]["rate_bytes_per_second"], 25_000_000_000u64);
    assert_eq!(serde_json::from_value::<Vec<HostEvent>>(json).unwrap(), events);
}

#[test]
fn a_snapshot_equals_its_stored_copy() {
    let tree = Tree::new();
    tree.add("mlx5_0", 1, 1, &[("counters/port_xmit_data", "18446744073709551614"), ("lid", "?")]);
    tree.boot("first");
    let snapshot = tree.sysfs().snapshot().unwrap();
    let copy = load(&serde_json::to_string(&snapshot).unwrap());
    assert_eq!((&copy, copy.time), (&snapshot, snapshot.time));
    assert_eq!(copy.boot_id.as_deref(), Some("first"));
}

#[test]
fn a_later_version_or_a_damaged_value_is_refused() {
    for (good, bad, cause) in [
        ("\"version\": 1", "\"version\": 2", "has version 2, and this release reads up to 1"),
        ("\"NDR\"", "\"fast\"", "expected a link speed"),
        ("\"port_rcv_data\": 25", "\"port_rcv_data\": -1", "expected u64"),
    ] {
        let error = serde_json::from_str::<Snapshot>(&VERSION_1.replace(good, bad)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
