//! A monitor of a secured fabric.

use std::time::{Duration, SystemTime};

use ibnetdisc::health::Check;
use ibnetdisc::ibmad::Client;
use ibnetdisc::ibmad::wire::Key;
use ibnetdisc::ibmad::wire::smp::NodeInfo;
use ibnetdisc::monitor::{Monitor, Settings};
use ibnetdisc::sim::Change;

use super::{client, look, perform, ports, tenants};
use crate::format::keys::{client_with, key_of, secured};

/// Has the monitor look at this minute. Gives the checks of its faults, and the SMPs that it took.
fn look_at(minute: u64, monitor: &mut Monitor, client: &mut Client) -> (Vec<Check>, u64) {
    let (now, before) =
        (SystemTime::UNIX_EPOCH + Duration::from_secs(60 * minute), client.stats().smps);
    let sight = client.run(monitor.look(now));
    monitor.handle_sight(now, sight);
    assert!(monitor.failure().is_none());
    (monitor.faults().iter().map(|it| it.finding().check()).collect(), client.stats().smps - before)
}

#[test]
fn all_ports_are_read_at_each_interval_and_a_fault_lasts_between_two() {
    let sim = tenants(2);
    let settings = Settings::new().security_interval(Duration::from_secs(300));
    let (mut monitor, mut client) = (Monitor::new(settings), client(&sim));
    let mut at = |minute| look_at(minute, &mut monitor, &mut client);
    assert_eq!(at(0).0, []);

    perform(&sim, &["join node-3 0xffff"]);
    let lid = ports(look(&sim).fabric(), "node-6")[0].lid().unwrap();
    Client::new(sim.attach_origin().unwrap()).run(NodeInfo::get(lid)).unwrap_err();
    let (between, all) = (at(1), at(5));
    assert_eq!(
        (&between.0[..], &all.0[..]),
        (&[][..], &[Check::TenantsJoined, Check::KeyViolations][..])
    );
    assert!(all.1 >= between.1 + 32 * 7, "{all:?} {between:?}");
    assert_eq!(at(6).0, all.0);

    perform(&sim, &["join node-3 0x7fff"]);
    assert_eq!(at(10).0, [Check::KeyViolations]);
    assert_eq!(at(70).0, []);
}

#[test]
fn a_monitor_follows_keys_that_change() {
    let (sim, fabric, folder, _) = secured();
    let settings = Settings::new().security_interval(Duration::ZERO);
    let (mut monitor, mut client) = (Monitor::new(settings), client_with(&sim, &folder));
    let before = look_at(0, &mut monitor, &mut client).0;

    let (switch, path) = (fabric.switches().next().unwrap(), folder.path().join("guid2mkey"));
    let old = format!("{:#018x}", key_of(switch).reveal());
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace(&old, "0x77")).unwrap();
    sim.apply(Change::Protect(switch.guid(), Key::new(0x77), 2)).unwrap();
    assert_eq!(look_at(1, &mut monitor, &mut client).0, before);
    let partitions = monitor.observation().unwrap().partitions().unwrap();
    assert_eq!(partitions.failures().count(), 0);
    assert!(partitions.iter().all(|(_, port)| port.violations().m_key == 0));
}
