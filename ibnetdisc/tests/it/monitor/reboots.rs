//! A reboot is no flap, and a flap is no reboot.

use super::{NOTHING, Rig};

#[test]
fn a_leaf_that_reboots_is_at_fault_and_no_cable() {
    for rounds in [
        &["power-off leaf-2-2", "power-on leaf-2-2"].repeat(3)[..],
        &["power-off leaf-2-2;power-on leaf-2-2"; 3],
        &[&*["power-off leaf-2-2;power-on leaf-2-2"; 3].join(";")],
        &[&*["power-off leaf-2-2;power-on leaf-2-2"; 12].join(";")],
    ] {
        let mut rig = Rig::new();
        for changes in rounds {
            rig.events(changes);
        }
        rig.events("");
        let id = format!("node:{}", rig.node("leaf-2-2").guid());
        assert_eq!((rig.ids(), rig.checks()), (vec![&*id], vec!["switch-rebooting"]), "{rounds:?}");
        assert_eq!(rig.after(61).len(), 1);
        assert_eq!(rig.ids(), NOTHING);
    }
}

#[test]
fn one_reboot_of_a_switch_and_any_number_of_a_host_are_no_fault() {
    let mut rig = Rig::new();
    rig.events("power-off spine-1-2;power-on spine-1-2");
    let reboot = "power-off node-4 mlx5_0;power-on node-4 mlx5_0;";
    rig.events(&reboot.repeat(12));
    rig.events("");
    assert_eq!(rig.ids(), NOTHING);
}

#[test]
fn every_cable_of_a_switch_may_flap_without_a_reboot() {
    let mut rig = Rig::new();
    let all: String = (1..=8).map(|port| format!("cut spine-1-2 {port};restore;")).collect();
    rig.events(&all.repeat(3));
    assert_eq!(rig.checks(), ["link-flap"; 8]);
}

#[test]
fn errors_count_on_a_link_that_went_down_by_itself() {
    let mut rig = Rig::new();
    rig.events("set leaf-1-2 5 PortRcvErrors 5000;cut leaf-1-2 5;restore");
    assert_eq!(rig.checks(), ["counter-growing"]);
}
