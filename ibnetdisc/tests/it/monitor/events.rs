//! One cause is one event.

use std::time::Duration;

use ibmad::Client;
use ibmad::types::{Counter, Guid, NodeType};
use ibmad::wire::smp::SmState;
use ibnetdisc::monitor::{Event, EventKind, Look, Monitor, Sight, Watcher};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::{Discovery, Fabric, FabricBuilder, PortKey};

use super::{INTERVAL, NOTHING, Rig, settings, small};
use crate::fabrics::{cabled, cabling, client};

const TRUNK: &str = "leaf-1-2/5 <-> spine-1-1/3";

#[test]
fn a_cable_goes_down_and_comes_up_and_is_counted() {
    let mut rig = Rig::new();
    assert_eq!(rig.lines(""), NOTHING);
    assert_eq!(rig.lines("cut leaf-1-2 5"), [format!("down {TRUNK}")]);
    assert_eq!(rig.lines(""), NOTHING);
    assert_eq!(rig.lines("restore"), [format!("up {TRUNK}, after 60 s")]);
    assert_eq!(rig.lines("cut leaf-1-2 5"), [format!("down {TRUNK}, second today")]);
    rig.events("restore");
    rig.after(24 * 60);
    assert_eq!(rig.lines("cut leaf-1-2 5"), [format!("down {TRUNK}")]);
    assert_eq!(rig.lines("cut leaf-2-1 2"), ["down leaf-2-1/2 <-> node-6 mlx5_0/1"]);
}

#[test]
fn a_link_that_came_back_between_two_sweeps_is_told_of_once() {
    let mut rig = Rig::new();
    let expected = [format!("down {TRUNK}, since the last sweep"), format!("up {TRUNK}")];
    assert_eq!(rig.lines("cut leaf-1-2 5;restore"), expected);
    assert_eq!(rig.lines(""), NOTHING);

    rig.perform("cut leaf-1-2 5");
    rig.notify("spine-1-1");
    assert_eq!(rig.hurried(), [format!("down {TRUNK}, second today")]);
    rig.perform("restore");
    rig.notify("leaf-1-2");
    rig.notify("spine-1-1");
    assert_eq!(rig.hurried(), [format!("up {TRUNK}, after 0 s")]);
    assert_eq!(rig.lines(""), NOTHING);
}

#[test]
fn a_dead_leaf_is_one_event_by_polling_and_by_notice() {
    for is_notified in [false, true] {
        let mut rig = Rig::new();
        rig.perform("power-off leaf-2-2");
        let lines = if is_notified {
            rig.notify("spine-1-2");
            rig.hurried()
        } else {
            rig.lines("")
        };
        assert_eq!(lines, ["gone leaf-2-2, with 4 adapters and 4 cables"]);
        assert_eq!(rig.after(10), NOTHING);
        assert_eq!(rig.ids(), [format!("node:{}", rig.node("leaf-2-2").guid())]);
        let events = rig.events("power-on leaf-2-2");
        assert_eq!(events.len(), 1, "{events:?}");
        assert_eq!((events[0].kind, events[0].affected.len()), (EventKind::NodeBack, 4));
        assert!(events[0].closes.is_some() && rig.ids().is_empty());
    }
}

#[test]
fn a_switch_that_rebooted_between_two_sweeps_is_not_eight_cables() {
    let mut rig = Rig::new();
    let expected =
        ["gone spine-1-2, with 8 cables, since the last sweep", "back spine-1-2, with 8 cables"];
    assert_eq!(rig.lines("power-off spine-1-2;power-on spine-1-2"), expected);
}

#[test]
fn a_hung_switch_is_one_fault_and_a_hung_host_another() {
    let mut rig = Rig::new();
    assert_eq!(
        rig.lines("silence spine-1-1"),
        ["gone spine-1-1, with 8 cables, linked but silent"]
    );
    assert_eq!(rig.checks(), ["no-answer"]);
    assert_eq!(rig.lines(""), NOTHING);
    assert_eq!(rig.lines("revive spine-1-1"), ["back spine-1-1, with 8 cables, after 60 s"]);
    let lines = rig.lines("silence node-3 mlx5_1");
    assert_eq!(lines, ["gone node-3 mlx5_1/1 <-> leaf-1-2/3, linked but silent"]);
    assert_eq!(rig.ids(), [rig.cable("leaf-1-2", 3)]);
}

#[test]
fn speeds_lids_and_managers_are_followed() {
    let mut rig = Rig::new();
    let host = "leaf-1-2/3 <-> node-3 mlx5_1/1";
    assert_eq!(
        rig.lines("degrade leaf-1-2 3 2xNDR"),
        [format!("slowed {host}, from 4x NDR to 2x NDR")]
    );
    assert_eq!(rig.checks(), ["link-degraded"]);
    assert_eq!(rig.lines("restore leaf-1-2 3"), [format!("faster {host}, from 2x NDR to 4x NDR")]);
    assert_eq!(rig.lines("move-lid spine-1-2 0 900"), ["moved spine-1-2, from LID 6 to 900"]);
    let swaps = "swap-lids leaf-1-2 0 and leaf-2-1 0;swap-lids leaf-2-2 0 and spine-1-1 0";
    assert_eq!(rig.lines(swaps), ["moved: 4 ports have other LIDs"]);

    let spine = PortKey::new(rig.node("spine-1-1").guid(), 0);
    rig.sim.set_subnet_managers([(spine, SmState::MASTER, 1)]).unwrap();
    assert_eq!(rig.lines(""), ["manager spine-1-1, is master in place of node-1 mlx5_0"]);
    rig.sim.set_subnet_managers([]).unwrap();
    assert_eq!(rig.lines(""), ["manager spine-1-1, is no longer master, and no other is"]);
    assert_eq!(rig.checks(), ["no-master-sm"]);
}

#[test]
fn a_saturated_count_hides_no_cut() {
    let mut rig = Rig::new();
    for (node, port) in [("leaf-1-2", 5), ("spine-1-1", 3)] {
        let port = PortKey::new(rig.node(node).guid(), port);
        rig.sim.apply(Change::SetCounter(port, Counter::LINK_DOWNED, u64::MAX)).unwrap();
    }
    rig.events("");
    for _ in 0..2 {
        assert_eq!(rig.events("cut leaf-1-2 5")[0].kind, EventKind::LinkDown);
        assert_eq!(rig.events("restore")[0].kind, EventKind::LinkUp);
    }
}

#[test]
fn the_own_cable_is_not_blamed_on_the_fabric() {
    let mut rig = Rig::new();
    rig.events("power-off spine-1-2");
    let (nodes, faults) = (rig.fabric().nodes().count(), rig.monitor.faults().to_vec());
    let events = rig.events("cut leaf-1-1 1");
    assert_eq!(Vec::from_iter(events.iter().map(|it| it.kind)), [EventKind::WatchLost]);
    assert!(rig.monitor.failure().unwrap().to_string().contains("no neighbour answers"));
    assert_eq!(rig.lines(""), NOTHING);
    assert_eq!((rig.fabric().nodes().count(), rig.monitor.faults()), (nodes, &faults[..]));
    assert_eq!(rig.events("restore")[0].kind, EventKind::WatchResumed);
    assert_eq!((rig.monitor.sweeps().failures, rig.monitor.failure().is_none()), (2, true));
}

/// Puts another fabric in the simulator's place, as if these switch ports had been replugged.
fn recable(rig: &mut Rig, fabric: &Fabric, replugged: &[PortKey]) -> Vec<String> {
    rig.sim = Simulator::new(fabric);
    rig.client = client(&rig.sim);
    for &port in replugged {
        rig.sim.apply(Change::SetCounter(port, Counter::LINK_DOWNED, 1)).unwrap();
    }
    let lines = rig.lines("");
    assert_eq!(cabling(rig.fabric()), cabling(&rig.client.run(Discovery::new()).unwrap()));
    lines
}

#[test]
fn swapped_cables_are_followed_without_a_discovery() {
    let mut rig = Rig::new();
    let ends = [("leaf-1-2", 5), ("leaf-1-2", 7), ("leaf-2-1", 1), ("leaf-2-1", 2)];
    let ends = ends.map(|(node, port)| PortKey::new(rig.node(node).guid(), port));
    let peers = ends.map(|end| rig.whole.port(end).unwrap().peer().unwrap().key());
    let mut builder = small().into_builder();
    let at = |builder: &FabricBuilder, port: PortKey| {
        (builder.find(port.node()).unwrap(), port.number())
    };
    for end in ends {
        builder.unlink(at(&builder, end).0, end.number()).unwrap();
    }
    for (index, end) in ends.into_iter().enumerate() {
        let ends = [end, peers[index ^ 1]].map(|port| at(&builder, port));
        builder.link(ends[0], ends[1]).unwrap();
        for (node, number) in ends {
            let port = builder.port_mut(node, number).unwrap();
            port.state(ibmad::types::PortState::ACTIVE)
                .phys_state(ibmad::types::PhysState::LINK_UP);
        }
    }
    let lines = recable(&mut rig, &builder.build(), &ends);
    assert!(lines.contains(&format!("down {TRUNK}, recabled")), "{lines:?}");
    assert!(lines.contains(&"up leaf-1-2/5 <-> spine-1-2/3, new".to_owned()), "{lines:?}");
    assert_eq!(rig.monitor.discoveries().count, 1);
    assert!(!rig.checks().contains(&"missing-cable"));
}

/// `small`, with `change` made to the GUID of each node.
fn with_guids(change: impl Fn(Guid) -> Guid) -> Fabric {
    let (old, mut builder) = (small(), FabricBuilder::new());
    let mut ids = std::collections::HashMap::new();
    for node in old.nodes() {
        let kind = if node.is_switch() { NodeType::SWITCH } else { NodeType::CA };
        let id = builder.add_node(change(node.guid()), kind, node.port_count()).unwrap();
        builder.node_mut(id).description(node.description().unwrap());
        builder.port_mut(id, 1).unwrap().lid(node.lid().unwrap());
        ids.insert(node.guid(), id);
    }
    for link in old.links() {
        let [near, far] = link.ends().map(|end| (ids[&end.node().guid()], end.number()));
        builder.link(near, far).unwrap();
    }
    builder.set_origin(ids[&old.origin().unwrap().node().guid()], 1).unwrap();
    builder.build()
}

#[test]
fn a_replaced_switch_ends_the_fault_of_the_old_one() {
    let mut rig = Rig::of(Simulator::new(&with_guids(|guid| guid)), settings());
    let old = rig.node("leaf-2-2").guid();
    rig.events("power-off leaf-2-2");
    let new = with_guids(|guid| if guid == old { Guid::new(0x77_0000) } else { guid });
    let lines = recable(&mut rig, &new, &[]);
    assert!(lines.contains(&"new leaf-2-2, with 8 cables".to_owned()), "{lines:?}");
    assert_eq!(rig.ids(), NOTHING);
}

#[test]
fn a_second_switch_with_a_known_guid_is_left_to_discovery() {
    let nodes = [(1, 4), (2, 4), (2, 4)];
    let mut rig = Rig::of(Simulator::new(&cabled(&nodes[..2], &[(0, 1, 1, 1)])), settings());
    recable(
        &mut rig,
        &cabled(&nodes, &[(0, 1, 1, 1), (0, 2, 2, 3)]),
        &[PortKey::new(crate::fabrics::guid(1), 2)],
    );
    assert!(rig.checks().contains(&"duplicate-guid"), "{:?}", rig.checks());
}

#[test]
fn an_event_reads_back_and_names_its_kind() {
    let mut rig = Rig::new();
    let event = rig.events("cut leaf-1-2 5").remove(0);
    assert_eq!(event.clock().to_string(), "10:00:30Z");
    let json = serde_json::to_value(&event).unwrap();
    assert_eq!(
        (&json["time"], &json["event"]),
        (&"2026-01-01T10:00:30Z".into(), &"link-down".into())
    );
    assert_eq!(json["ends"][1]["name"], "spine-1-1");
    assert_eq!(json["opens"]["id"], rig.cable("leaf-1-2", 5));
    assert_eq!(serde_json::from_value::<Event>(json).unwrap(), event);
}

#[test]
fn looks_fall_due_by_the_interval_whatever_the_clock_does() {
    let mut rig = Rig::new();
    let second = Duration::from_secs(1);
    assert_eq!(rig.monitor.due_in(rig.now + second), INTERVAL - second);
    assert_eq!(rig.monitor.due_in(rig.now - 3600 * second), Duration::ZERO);
    let sight = rig.client.run(rig.monitor.look(rig.now));
    rig.monitor.handle_sight(rig.now + 2 * INTERVAL, sight);
    assert_eq!(rig.monitor.due_in(rig.now + 2 * INTERVAL), INTERVAL / 10);
}

#[test]
fn endless_notices_do_not_starve_the_sweep() {
    let interval = Duration::from_secs(4);
    let mut rig = Rig::of(Simulator::new(&small()), settings().interval(interval));
    let end = rig.now + 2 * interval;
    let mut looks = 0;
    while rig.now < end {
        rig.notify("leaf-1-2");
        rig.now += rig.monitor.due_in(rig.now);
        looks += 1;
        assert_eq!(rig.look(), []);
    }
    assert!(rig.monitor.sweeps().count >= 2 && looks <= 5 * 8 + 5, "{looks} looks");
}

#[test]
fn a_look_runs_on_another_thread_and_a_watcher_reconnects() {
    fn is_send<T: Send + 'static>() {}
    let _ = (is_send::<Monitor>, is_send::<Look>, is_send::<Sight>, is_send::<Watcher>);
    let mut rig = Rig::new();
    rig.perform("cut leaf-1-2 5");
    let sight = client(&rig.sim).spawn().unwrap().run(rig.monitor.look(rig.now)).wait();
    assert_eq!(rig.monitor.handle_sight(rig.now, sight)[0].kind, EventKind::LinkDown);

    let mut attempts = 0;
    let connect = move || {
        attempts += 1;
        let port = if attempts == 1 {
            PortKey::new(Guid::new(1), 1)
        } else {
            rig.whole.origin().unwrap().key()
        };
        Ok(Client::new(rig.sim.attach(port)?))
    };
    let mut watcher = Watcher::new(Monitor::new(settings()), connect);
    assert_eq!(watcher.wait(Duration::ZERO).unwrap()[0].kind, EventKind::WatchLost);
    assert_eq!(watcher.look()[0].kind, EventKind::WatchResumed);
}

#[test]
fn its_structure_follows_the_fabric() {
    let mut rig = Rig::new();
    let kept = rig.monitor.structure().unwrap().clone();
    rig.events("power-off node-4 mlx5_0;power-off node-4 mlx5_1");
    let hosts = [&kept, rig.monitor.structure().unwrap()].map(|it| it.get().hosts().len());
    assert_eq!(hosts, [8, 7]);
}
