//! What happened to this link?

use ibnetdisc::monitor::Event;

use super::Rig;

fn words(rig: &Rig, place: &str) -> String {
    let events = rig.monitor.memory().history_of(place).unwrap();
    let word = |event: &&Event| event.to_string().split(' ').next().unwrap().to_owned();
    events.iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_link_a_switch_and_a_host_each_have_their_own_story() {
    let mut rig = Rig::new();
    for changes in [
        "cut leaf-1-2 5",
        "restore",
        "cut leaf-2-1 7",
        "power-off node-3 mlx5_0;power-off node-3 mlx5_1",
        "power-off spine-1-1",
    ] {
        rig.events(changes);
    }
    let cable = rig.cable("leaf-1-2", 5);
    for place in ["leaf-1-2/5", "spine-1-1/3", "Spine-1-1", &cable] {
        assert_eq!(words(&rig, place), "down up gone", "{place}");
    }
    assert_eq!(words(&rig, "leaf-2-1/7"), "down");
    for place in ["node-3", "node-3 mlx5_1", "leaf-1-2/3"] {
        assert_eq!(words(&rig, place), "gone", "{place}");
    }
    assert_eq!(words(&rig, "node-5"), "");
    assert!(rig.monitor.memory().history_of("leaf-9").is_err());
}

#[test]
fn a_link_that_flaps_all_day_pushes_out_no_other_story() {
    let mut rig = Rig::new();
    rig.events("cut leaf-2-1 7");
    for _ in 0..132 {
        rig.events("cut leaf-1-2 5;restore leaf-1-2 5");
    }
    assert_eq!(rig.monitor.memory().history_of("leaf-1-2/5").unwrap().len(), 64);
    assert_eq!(words(&rig, "leaf-2-1/7"), "down");
}
