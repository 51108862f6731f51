use ibnetdisc::health::Report;
use ibnetdisc::ibmad::wire::smp::SmState;
use ibnetdisc::sim::Change;

use super::{LEAF_2, Plan, SPINE_1, assert_findings, examine};
use crate::fabrics::{guid, key};

fn managed_by(states: &[SmState]) -> Report {
    let sim = Plan::new().sim();
    let ports = [key(2, 1), key(SPINE_1, 0)];
    sim.set_subnet_managers(ports.into_iter().zip(states).map(|(port, &state)| (port, state, 1)))
        .unwrap();
    examine(&sim, None)
}

#[test]
fn exactly_one_manager_is_master() {
    assert_findings(&managed_by(&[SmState::MASTER, SmState::STANDBY]), &[]);
    assert_findings(&managed_by(&[]), &["critical no-master-sm: no port runs a subnet manager"]);
    let standby = "critical no-master-sm: no subnet manager is master; the one at host-2 mlx5_0";
    assert_findings(&managed_by(&[SmState::STANDBY]), &[standby]);
    assert_findings(&managed_by(&[SmState::MASTER; 2]), &["critical several-master-sms: 2 "]);
}

#[test]
fn a_master_that_cannot_be_asked_is_not_declared_dead() {
    let sim = Plan::new().sim();
    sim.set_subnet_managers([(key(7, 1), SmState::MASTER, 1)]).unwrap();
    sim.apply(Change::Silence(guid(7))).unwrap();
    let findings = ["warning no-master-sm: no master answers, though", "warning no-answer"];
    assert_findings(&examine(&sim, None), &findings);
}

#[test]
fn a_silent_host_is_named_by_its_switch_port_and_is_not_missing() {
    let sim = Plan::new().sim();
    sim.apply(Change::Silence(guid(7))).unwrap();
    assert_findings(&examine(&sim, None), &["warning no-answer: leaf-2 port 2: the link is up"]);
    let named = "warning no-answer: leaf-2 port 2 <-> host-7 mlx5_0 port 1: the link is up";
    assert_findings(&examine(&sim, Some(&Plan::new().build())), &[named]);
}

#[test]
fn a_silent_switch_is_one_finding() {
    let sim = Plan::new().sim();
    sim.apply(Change::Silence(guid(LEAF_2))).unwrap();
    assert_findings(&examine(&sim, None), &["warning no-answer: nothing answers on 4 ports"]);
    let named = "critical no-answer: leaf-2: 4 links are up";
    assert_findings(&examine(&sim, Some(&Plan::new().build())), &[named]);
}

#[test]
fn a_host_that_is_off_is_not_silent() {
    let sim = Plan::new().sim();
    sim.apply(Change::Cut(key(7, 1))).unwrap();
    assert_eq!(examine(&sim, None).worst(), Some(ibnetdisc::health::Severity::Info));
}
