use ibnetdisc::health::{Checkup, Report, Verdict};
use ibnetdisc::plan::Plan;
use ibnetdisc::types::PortState;

use super::{
    HEADER, SMALL, assert_findings, builder, check, checkup, fabric, guid, replugged, tasks,
    without,
};

/// Against the plan, and against the saved fabric.
fn both_ways(found: &str) -> [Report; 2] {
    [check(SMALL, found), checkup(&fabric(found)).expected(&fabric(SMALL)).run()]
}

#[test]
fn a_fabric_as_planned_is_healthy() {
    for report in both_ways(SMALL) {
        assert_findings(&report, &[]);
        assert_eq!((report.verdict(), tasks(&report)), (Verdict::Healthy, vec![]));
    }
}

#[test]
fn swapped_plugs_are_put_right_where_they_are_closest() {
    for (a, b, closest) in [
        ("leaf-1,5", "leaf-1,6", "leaf-1"),
        ("spine-2,1", "spine-2,2", "spine-2"),
        ("leaf-1,1", "leaf-1,2", "leaf-1"),
        ("leaf-1,1", "leaf-2,1", "gpu-1"),
        ("leaf-1,1", "leaf-2,2", "leaf-"),
    ] {
        for report in both_ways(&replugged(&[(a, b), (b, a)])) {
            assert_findings(&report, &["are swapped"]);
            let evidence = &report.findings()[0].evidence()[0];
            assert_eq!(evidence.matches(closest).count(), 2, "{evidence}");
            assert_eq!(tasks(&report).len(), 2);
        }
    }
}

#[test]
fn three_plugs_in_a_cycle_stay_on_their_switch() {
    let cycle = [("leaf-1,5", "leaf-1,6"), ("leaf-1,6", "leaf-1,7"), ("leaf-1,7", "leaf-1,5")];
    for report in both_ways(&replugged(&cycle)) {
        assert_findings(&report, &["belongs in leaf-1 port"; 3]);
    }
}

#[test]
fn a_port_is_freed_before_it_is_needed() {
    let shift = [("leaf-1,5", "leaf-1,6"), ("leaf-1,6", "leaf-1,7"), ("leaf-1,7", "leaf-1,8")];
    for report in both_ways(&replugged(&shift)) {
        let work = report.work_list();
        let ends = work.tasks().iter().flat_map(|task| task.wanted());
        let ports = ends.filter(|end| end.name() == "leaf-1").map(|end| end.port().unwrap());
        assert_eq!(Vec::from_iter(ports), [5, 6, 7]);
    }
}

#[test]
fn a_cable_may_have_both_its_plugs_wrong() {
    let report = check(SMALL, &replugged(&[("leaf-1,5", "leaf-1,9"), ("spine-1,1", "spine-1,9")]));
    assert_findings(&report, &["it belongs between leaf-1 port 5 and spine-1 port 1"]);
}

#[test]
fn what_is_absent_together_is_one_finding_with_a_task_for_each_cable() {
    for (gone, finding, cables) in [
        ("leaf-1,5", "missing-cable: leaf-1 port 5 <-> spine-1 port 1", 1),
        ("gpu-1 mlx5_0", "missing-node: leaf-1 port 1 <-> gpu-1 mlx5_0 port 1", 1),
        ("gpu-1", "missing-node: gpu-1 mlx5_", 2),
        ("leaf-2", "missing-node: leaf-2: ", 5),
    ] {
        for report in both_ways(&without(gone)) {
            assert_findings(&report, &[&format!("critical {finding}")]);
            assert_eq!(
                tasks(&report).iter().filter(|it| it.starts_with("connect")).count(),
                cables
            );
        }
    }
    let astray = check(&format!("{SMALL}leaf-9,1,gpu-8,1\nleaf-9,2,gpu-9,1"), SMALL);
    assert_findings(&astray, &["missing-cable: leaf-9 port 1", "missing-cable: leaf-9 port 2"]);
}

#[test]
fn what_lies_behind_a_silent_switch_is_not_missing() {
    let mut found = builder(&without("leaf-2"));
    let spine = found.find(guid("spine-1")).unwrap();
    found.port_mut(spine, 2).unwrap().state(PortState::ACTIVE);
    let report = checkup(&found.build()).plan(&super::plan(SMALL)).run();
    let unseen = "confirms 3 planned cables";
    assert_findings(&report, &["missing-cable", "missing-cable", unseen]);
}

#[test]
fn only_a_cable_of_a_kind_that_the_plan_lists_is_extra() {
    let found = format!("{SMALL}leaf-1,9,leaf-2,9\nleaf-1,10,ufm HCA-1,1");
    let extra = "warning extra-cable: leaf-2 port 9 <-> leaf-1 port 9";
    assert_findings(
        &check(SMALL, &found),
        &[extra, "info incomplete: the plan leaves out 1 cable and"],
    );
    assert_findings(&check(&without("spine"), &found), &["leaves out 8 cables and 4 devices"]);
}

#[test]
fn an_unplanned_device_in_the_way_keeps_a_port() {
    let found = replugged(&[("leaf-1,2", "leaf-1,3")]) + "leaf-1,2,ufm HCA-1,1";
    let report = check(SMALL, &found);
    assert_findings(
        &report,
        &["leaf-1 port 2 now leads to ufm HCA-1 port 1, which is not planned"],
    );
    let aside = "move leaf-1 port 2 <-> ufm HCA-1 port 1 to leaf-1 port 3 <-> ufm HCA-1 port 1";
    assert!(tasks(&report).len() == 2 && tasks(&report).contains(&aside.to_owned()));
}

#[test]
fn a_finding_gives_the_line_and_its_other_columns() {
    let text = format!("Rack,{HEADER},,Rack,Length\nA\u{7}4,leaf-1,1/5,spine-1,1,stray,B7,10 m");
    let plan = Plan::parse(&text).unwrap();
    let report = checkup(&fabric("leaf-1,6,spine-1,1")).plan(&plan).run();
    let evidence = &report.findings()[0].evidence()[1];
    assert!(evidence.starts_with("planned at line 2 (Rack: A") && !evidence.contains('\u{7}'));
    assert!(evidence.ends_with("4, StartPort: 1/5, Rack (2): B7, Length: 10 m)"), "{evidence}");
}

#[test]
fn a_gap_in_the_pattern_is_only_a_note_if_the_plan_has_it_too() {
    let (mut hosts, mut uplinks) = (String::new(), String::new());
    for (leaf, n) in (1..=6).flat_map(|leaf| (1..=4).map(move |n| (leaf, n))) {
        hosts += &format!("leaf-{leaf},{n},gpu-{leaf}{n} mlx5_0,1\n");
        if (leaf, n) != (2, 3) {
            uplinks += &format!("leaf-{leaf},{},spine-{n},{leaf}\n", 20 + n);
        }
    }
    let found = fabric(&format!("{hosts}{uplinks}"));
    let check = |rows: &str| Checkup::new(&found).plan(&super::plan(rows)).run();

    let intended = check(&format!("{hosts}{uplinks}"));
    assert_findings(&intended, &["info missing-uplink"]);
    assert_eq!((intended.verdict(), tasks(&intended)), (Verdict::Healthy, vec![]));
    let unplanned = check(&hosts);
    assert_findings(&unplanned, &["warning missing-uplink", "the plan leaves out"]);
    let planned = check(&format!("{hosts}{uplinks}leaf-2,23,spine-3,2"));
    assert_findings(&planned, &["critical missing-cable"]);
    for report in [unplanned, planned] {
        assert_eq!(tasks(&report), ["connect leaf-2 port 23 <-> spine-3 port 2"]);
    }
}
