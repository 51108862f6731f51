//! `missing-uplink` and `self-cable`.

use ibnetdisc::Survey;
use ibnetdisc::health::{Check, Checkup};
use ibnetdisc::sim::{Shape, Simulator};

use super::site::{Design, FIRST_UPLINK, Site};
use super::{assert_sound, faults, plain, said};
use crate::fabrics::client;

const PLAIN: Design = Design { rails: 1, adapters: 1, units: 6, ..Design::SMALL };

fn pull(site: &mut Site, unit: usize, uplinks: impl IntoIterator<Item = u8>) {
    uplinks.into_iter().for_each(|it| _ = site.cut((site.units[unit][0], FIRST_UPLINK + it)));
}

#[test]
fn a_finding_says_what_is_lost_and_where_the_cable_goes() {
    let mut site = plain(PLAIN);
    pull(&mut site, 1, [3]);
    assert_eq!(said(&site), ["it lacks 1 of 8 uplinks (400 Gb/s): port 44 to spine-2 port 4"]);
    let fabric = site.build();
    assert_eq!(faults(&fabric)[0].ends()[0].to_string(), "MF0;leaf-2-1:MQM9700/U1 port 44");

    pull(&mut site, 4, [0, 1]);
    let all = "2 leaves lack 3 uplinks (1200 Gb/s); \
        leaf-5-1 lacks 2 of 8 uplinks (800 Gb/s): port 41 to spine-1 port 9, port 42 to spine-1 port 10; \
        leaf-2-1 lacks 1 of 8 uplinks (400 Gb/s): port 44 to spine-2 port 4";
    assert_eq!(said(&site), [all]);
    assert_eq!(Checkup::new(&site.build()).run().work_list().tasks().len(), 3);
}

#[test]
fn it_is_found_when_most_leaves_lack_a_cable_or_one_lacks_most() {
    let mut site = plain(PLAIN);
    (0..5).for_each(|unit| pull(&mut site, unit, [unit as u8]));
    assert!(said(&site)[0].starts_with("5 leaves lack 5 uplinks"));

    let mut site = plain(PLAIN);
    pull(&mut site, 2, 1..8);
    assert!(said(&site)[0].starts_with("it lacks 7 of 8 uplinks"));

    // A host is off as well, so that the leaf is in proportion.
    let mut site = plain(PLAIN);
    site.switch_off(site.machines[47].adapters[0].0);
    pull(&mut site, 5, [7]);
    assert!(said(&site)[0].starts_with("it lacks 1 of 8 uplinks"));

    let mut site = plain(Design { units: 2, spines: 2, trunk: 1, ..PLAIN });
    pull(&mut site, 0, [1]);
    assert!(said(&site)[0].starts_with("it lacks 1 of 2 uplinks"));
}

#[test]
fn where_ports_follow_no_pattern_only_the_spine_is_named() {
    let mut site = plain(PLAIN);
    pull(&mut site, 0, [0]);
    for unit in 0..6 {
        let leaf = site.units[unit][0];
        (1..6).for_each(|it| site.swap((leaf, FIRST_UPLINK + it), (leaf, 9 + 5 * unit as u8 + it)));
    }
    assert_eq!(said(&site), ["it lacks 1 of 8 uplinks (400 Gb/s): one to spine-1"]);
}

#[test]
fn leaves_that_were_built_thinner_are_left_alone() {
    let thinner = |change: fn(&mut Site)| {
        let mut site = plain(PLAIN);
        change(&mut site);
        assert_sound(&site);
    };
    // One cable to each spine, in place of two.
    thinner(|site| pull(site, 5, [1, 3, 5, 7]));
    // Two leaves on half of the spines.
    thinner(|site| (4..6).for_each(|unit| pull(site, unit, 4..8)));
    // A host in place of an uplink.
    thinner(|site| {
        pull(site, 5, [7]);
        site.plug("ufm mlx5_0", (site.units[5][0], FIRST_UPLINK + 7));
    });
    // A few servers of another kind.
    thinner(|site| {
        let leaf = site.add(1, "storage");
        site.join_pod(leaf, 0, 0..6, 2);
        (1..4).for_each(|port| _ = site.plug(&format!("oss{port} mlx5_0"), (leaf, port)));
    });
    // One leaf has more than the others.
    thinner(|site| site.cables.push([(site.units[0][0], 60), (site.pods[0].1[0], 60)]));
    // A last leaf with seven hosts has seven uplinks, spread as they came.
    thinner(|site| {
        let leaf = site.units[5][0];
        site.switch_off(site.machines[47].adapters[0].0);
        pull(site, 5, [2]);
        site.swap((leaf, FIRST_UPLINK + 7), (leaf, FIRST_UPLINK + 2));
    });
    // Seven uplinks each, dealt round the spines.
    thinner(|site| (0..6).for_each(|unit| pull(site, unit, [unit as u8])));
}

#[test]
fn a_missing_spine_is_one_finding() {
    for (pods, spine) in [(3, 3), (2, 2)] {
        let mut site = plain(Design { pods, ..PLAIN });
        site.switch_off(site.pods[1].1[spine]);
        let lost = "a spine is gone, with 12 cables (4800 Gb/s); it was on ports ";
        assert!(matches!(&said(&site)[..], [one] if one.starts_with(lost)), "{:?}", said(&site));
    }
    // The second of two pods may have been built with a spine less.
    let mut site = plain(Design { pods: 2, ..PLAIN });
    site.switch_off(site.pods[1].1[3]);
    assert_sound(&site);

    let mut site = plain(Design { pods: 3, ..PLAIN });
    (0..4).for_each(|it| _ = site.cut((site.pods[1].1[2], FIRST_UPLINK + it)));
    assert!(said(&site)[0].starts_with("it lacks 4 of 4 uplinks"));
}

#[test]
fn a_spine_for_management_may_reach_half_of_the_cores_twice() {
    let mut site = plain(Design { pods: 3, ..PLAIN });
    let (spine, leaf) = (site.add(2, "management-spine"), site.add(1, "management-leaf"));
    // The first devices are the cores.
    for uplink in 0..4 {
        site.cables.push([(spine, FIRST_UPLINK + uplink), (usize::from(uplink / 2), 60 + uplink)]);
        site.cables.push([(leaf, FIRST_UPLINK + uplink), (spine, 1 + uplink)]);
    }
    assert_sound(&site);
}

#[test]
fn what_the_expected_fabric_explains_is_not_said_twice() {
    let mut site = plain(Design::SMALL);
    let expected = site.build();
    pull(&mut site, 1, [3]);
    site.switch_off(site.machines[0].adapters[1].0);
    site.switch_off(site.units[2][1]);
    site.swap(site.machines[9].adapters[0].1, site.machines[9].adapters[1].1);
    let fabric = site.build();
    assert_eq!(faults(&fabric).len(), 4);
    let report = Checkup::new(&fabric).expected(&expected).run();
    let checks = report.findings().iter().map(|finding| finding.check());
    assert_eq!(checks.filter(|check| super::FAULTS.contains(check)).count(), 0, "{report:#?}");
}

#[test]
fn a_switch_that_is_cabled_to_itself_is_a_note() {
    let mut site = plain(PLAIN);
    let leaf = site.units[0][0];
    site.cables.push([(leaf, 20), (leaf, 21)]);
    let report = Checkup::new(&site.build()).ignore([Check::NoLid]).run();
    let lines: Vec<_> = report.findings().iter().map(ToString::to_string).collect();
    assert!(matches!(&lines[..], [one] if one.starts_with("info self-cable")), "{lines:?}");
}

#[test]
fn a_dead_core_is_one_although_a_spine_has_lost_its_other_uplinks_too() {
    let sim = Simulator::new(&Shape::fat_tree(64).radix(8).build().unwrap());
    for change in ["power-off core-2-1", "cut spine-2-2 7", "cut spine-2-2 8"] {
        sim.perform(change).unwrap();
    }
    let report = Checkup::of(&client(&sim).run(Survey::new()).unwrap()).run();
    let first_line = |check| {
        let finding = report.findings().iter().find(|finding| finding.check() == check);
        finding.unwrap().evidence()[0].clone()
    };
    assert_eq!(
        first_line(Check::MissingSwitch),
        "a core switch is gone, with 8 cables (3200 Gb/s)"
    );
    let uplinks = first_line(Check::MissingUplink);
    assert!(
        uplinks.contains("port 7 to core-2-2") && uplinks.contains("port 8 to core-2-2"),
        "{uplinks}"
    );
}
