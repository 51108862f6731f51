use ibnetdisc::format::NameMap;
use ibnetdisc::health::{Check, Checkup, Outcome};
use ibnetdisc::ibmad::wire::Mtu;
use ibnetdisc::sim::Change;
use ibnetdisc::types::{Counter, LinkSpeed, LinkWidth, LinkWidths, PortState};

use super::{LEAF_1, LEAF_2, Plan, assert_findings, discover, examine, outcome, with_port_infos};
use crate::fabrics::key;

#[test]
fn a_narrow_or_slow_link_is_degraded_and_the_worst_comes_first() {
    let sim = Plan::new().sim();
    sim.apply(Change::Degrade(key(2, 1), LinkWidth::X4, LinkSpeed::EDR)).unwrap();
    sim.apply(Change::Degrade(key(7, 1), LinkWidth::X1, LinkSpeed::HDR)).unwrap();
    assert_findings(
        &examine(&sim, None),
        &[
            "warning link-degraded: leaf-2 port 2 <-> host-7 mlx5_0 port 1: runs at 1x HDR",
            "warning link-degraded: leaf-1 port 2 <-> host-2 mlx5_0 port 1: runs at 4x EDR",
        ],
    );
}

#[test]
fn an_older_adapter_at_its_best_is_not() {
    let plan = Plan::new().with(|plan| {
        let old = plan.node(2);
        (old.device, old.speed) = (0x1017, LinkSpeed::EDR);
    });
    assert_findings(&examine(&plan.sim(), None), &[]);
    assert_findings(&Checkup::new(&plan.build()).run(), &[]);
}

#[test]
fn a_link_that_is_set_lower_is_a_note_unless_its_siblings_are_not() {
    let set_lower = |ends: &[_]| {
        with_port_infos(ends, |info| {
            info.set_link_width_enabled(LinkWidths::X1 | LinkWidths::X2);
            info.set_link_width_active(LinkWidth::X2);
        })
    };
    let alone = set_lower(&[key(LEAF_1, 11), key(super::SPINE_1, 1)]);
    let slower =
        "warning slower-than-siblings: leaf-1 port 11 <-> spine-1 port 1: is set to 2x HDR";
    assert_findings(&alone, &[slower]);
    assert_eq!(alone.work_list().tasks(), []);

    let of_leaf = [1, 2, 3, 4, 5].map(|host| [key(host, 1), key(LEAF_1, host as u8)]);
    assert_findings(
        &set_lower(of_leaf.as_flattened()),
        &["info link-limited: 5 links are limited to 2x HDR"],
    );
}

#[test]
fn ends_disagree_only_once_they_are_active() {
    let report = with_port_infos(&[key(3, 1)], |info| info.set_neighbor_mtu(Mtu::B256).unwrap());
    assert_findings(&report, &["warning link-mismatch: leaf-1 port 3 <-> host-3 mlx5_0 port 1"]);

    let report = with_port_infos(&[key(3, 1)], |info| {
        info.set_neighbor_mtu(Mtu::B256).unwrap();
        info.set_port_state(PortState::INIT).unwrap();
    });
    assert_findings(&report, &["warning link-inactive: leaf-1 port 3 <-> host-3 mlx5_0 port 1"]);
}

#[test]
fn many_waiting_links_are_one_finding_and_a_down_port_is_none() {
    let hosts = [2, 3, 4, 6].map(|host| key(host, 1));
    let report = with_port_infos(&hosts, |info| info.set_port_state(PortState::ARMED).unwrap());
    assert_findings(&report, &["critical link-inactive: 4 links are up but not active"]);

    let sim = Plan::new().sim();
    sim.apply(Change::Cut(key(LEAF_2, 1))).unwrap();
    assert_findings(&Checkup::new(&discover(&sim)).run(), &[]);
}

#[test]
fn a_file_shows_a_slow_link_by_its_siblings_of_the_same_model() {
    let slow = |hosts: &[u64]| {
        let mut plan = Plan::new();
        hosts.iter().for_each(|&host| plan.node(host).speed = LinkSpeed::SDR);
        Checkup::new(&plan.build()).run()
    };
    let finding = "warning slower-than-siblings: leaf-2 port 1 <-> host-6 mlx5_0 port 1: runs at \
                   4x SDR (10 Gb/s); 4 like it on the switch run at 4x HDR (200 Gb/s)";
    assert_findings(&slow(&[6]), &[finding]);
    assert_findings(&slow(&[6, 7, 8]), &[]);
}

#[test]
fn links_that_may_be_slower_by_design_are_one_note() {
    let mut plan = Plan::new();
    plan.nodes.iter_mut().for_each(|node| node.device = 0);
    [2, 7].into_iter().for_each(|host| plan.node(host).speed = LinkSpeed::EDR);
    let report = Checkup::new(&plan.build()).run();
    assert_findings(&report, &["info slower-than-siblings: 2 links are slower than their like"]);
}

#[test]
fn all_the_symptoms_of_one_cable_are_one_finding() {
    let sim = Plan::new().sim();
    sim.apply(Change::Degrade(key(2, 1), LinkWidth::X1, LinkSpeed::HDR)).unwrap();
    sim.apply(Change::SetCounter(key(2, 1), Counter::SYMBOL_ERRORS, 900)).unwrap();
    sim.apply(Change::SetCounter(key(LEAF_1, 2), Counter::RCV_ERRORS, 70)).unwrap();
    let report = examine(&sim, Some(&Plan::new().build()));
    assert_findings(&report, &["warning link-degraded"]);
    assert_eq!(report.findings()[0].evidence().len(), 4);
}

#[test]
fn an_id_does_not_depend_on_names_or_the_origin() {
    let sim = Plan::new().sim();
    sim.apply(Change::Degrade(key(LEAF_1, 11), LinkWidth::X1, LinkSpeed::HDR)).unwrap();
    let names = NameMap::parse("0x6500 \"rack 1\"").unwrap();
    let mut elsewhere = ibnetdisc::ibmad::Client::new(sim.attach(key(9, 1)).unwrap());
    let far = elsewhere.run(ibnetdisc::Discovery::new()).unwrap();
    let reports = [Checkup::new(&discover(&sim)).run(), Checkup::new(&far).names(&names).run()];
    assert!(reports[1].findings()[0].to_string().contains("rack 1 port 11"));
    let ids = reports.map(|report| report.findings()[0].id());
    assert_eq!(ids, ["link-degraded:0x0000000000006500/11"; 2]);
}

#[test]
fn an_ignored_check_says_so() {
    let sim = Plan::new().sim();
    sim.apply(Change::Degrade(key(LEAF_1, 11), LinkWidth::X1, LinkSpeed::HDR)).unwrap();
    let ignored = [Check::LinkDegraded, Check::SlowerThanSiblings];
    let report = Checkup::new(&discover(&sim)).ignore(ignored).run();
    assert_findings(&report, &[]);
    assert_eq!(outcome(&report, Check::LinkDegraded), Outcome::Ignored);
}
