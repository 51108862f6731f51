//! Many hosts that have lost cables, and many that were built with fewer.

use std::collections::BTreeSet;

use fastrand::Rng;
use ibnetdisc::health::{Check, Checkup, Coverage, Memory, Report, Rules, Severity, Verdict};
use ibnetdisc::job::Job;
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::{LinkSpeed, NodeType};
use ibnetdisc::{Discovery, Survey};

use super::plain;
use super::site::{Design, Site};
use crate::fabrics::client;

/// Eight hosts in each unit, on so many leaves, with so many adapters each.
fn site(units: usize, rails: usize, adapters: usize) -> Site {
    plain(Design { units, rails, adapters, ..Design::SMALL })
}

/// Gives the hosts of the first unit any ports of their leaves.
fn shuffled(mut site: Site) -> Site {
    let mut random = Rng::with_seed(1);
    for leaf in site.units[0].clone() {
        for port in 1..=16 {
            site.swap((leaf, port), (leaf, random.u8(1..=16)));
        }
    }
    site
}

fn report_after(sim: &Simulator, changes: &[String]) -> Report {
    changes.iter().for_each(|change| sim.perform(change).unwrap());
    Checkup::of(&client(sim).run(Survey::new()).unwrap()).run()
}

fn report(site: &Site, changes: &[String]) -> Report {
    report_after(&Simulator::new(&site.build()), changes)
}

/// The hosts that are said to lack an adapter. Nothing else may be a fault.
#[track_caller]
fn lacking(report: &Report) -> BTreeSet<String> {
    let mut hosts = BTreeSet::new();
    for finding in report.findings().iter().filter(|it| it.severity() > Severity::Info) {
        assert_eq!(finding.check(), Check::MissingAdapter, "{finding:#?}");
        hosts.extend(finding.hosts().iter().cloned());
    }
    hosts
}

fn names(hosts: impl IntoIterator<Item = usize>) -> BTreeSet<String> {
    hosts.into_iter().map(|host| format!("gpu{host:02}")).collect()
}

fn cuts(hosts: &BTreeSet<String>, adapters: std::ops::Range<usize>) -> Vec<String> {
    let mut changes = Vec::new();
    for host in hosts {
        changes.extend(adapters.clone().map(|adapter| format!("cut {host} mlx5_{adapter} 1")));
    }
    changes
}

#[test]
fn each_host_with_cut_cables_is_named_however_many_there_are() {
    for (units, rails, adapters) in [(1, 2, 2), (3, 2, 2), (1, 1, 2), (3, 1, 2), (2, 4, 4)] {
        let tidy = site(units, rails, adapters);
        let lost = adapters / 2..adapters;
        for count in 1..=7 {
            // The last of a row are the hardest to tell from servers that stand after it.
            for hosts in [names(2..=count + 1), names(9 - count..=8)] {
                let found = lacking(&report(&tidy, &cuts(&hosts, lost.clone())));
                assert_eq!(found, hosts, "{units} units of {adapters} on {rails}");
            }
        }
        for count in 1..=7 {
            let hosts = names(2..=count + 1);
            let found = lacking(&report(&shuffled(tidy.clone()), &cuts(&hosts, lost.clone())));
            assert_eq!(found, hosts, "{units} shuffled units of {adapters} on {rails}");
        }
    }
}

#[test]
fn the_same_loss_in_every_unit_is_found_on_either_rail() {
    for rails in [1, 2] {
        let first = names((1..=24).filter(|host| host % 8 == 2 || host % 8 == 3));
        let second = names((1..=24).filter(|host| host % 8 > 5));
        let changes = [cuts(&first, 0..1), cuts(&second, 1..2)].concat();
        assert_eq!(lacking(&report(&site(3, rails, 2), &changes)), &first | &second);
    }
}

#[test]
fn the_finding_has_the_port_of_each_cut_cable() {
    for speed in [LinkSpeed::NDR, LinkSpeed::XDR] {
        let sim = Simulator::new(&Shape::rail_optimised(8, 2).speed(speed).build().unwrap());
        let report = report_after(&sim, &[2, 7, 8].map(|port| format!("cut leaf-1-2 {port}")));
        assert_eq!(report.host("node-7").to_string(), "WARNING: missing-adapter");
        assert_eq!(report.host("node-6").verdict(), Verdict::Healthy);
        assert_eq!(report.work_list().tasks().len(), 3);
    }
}

#[test]
fn hosts_that_were_built_with_one_adapter_lack_none_whichever_hosts_are_off() {
    for (rails, is_shuffled) in [(1, false), (2, false), (2, true)] {
        let mut site = site(2, rails, 2);
        for host in [4, 5, 6, 7, 12, 13, 14, 15] {
            site.switch_off(site.machines[host].adapters[1].0);
        }
        if is_shuffled {
            site = shuffled(site);
        }
        for off in [&[][..], &[2], &[4], &[2, 3], &[2, 3, 4], &[5, 6], &[3, 4, 7, 12]] {
            let changes = Vec::from_iter(off.iter().map(|host| format!("power-off gpu{host:02}")));
            assert_eq!(lacking(&report(&site, &changes)), names([]), "{rails} rails, {off:?}");
        }
    }
}

#[test]
fn a_small_host_that_is_off_is_not_the_lost_adapter_of_its_neighbour() {
    for rails in [1, 2] {
        let mut site = site(1, rails, 2);
        for number in 0..12 {
            let socket = (site.units[0][number % rails], 17 + (number / rails) as u8);
            site.plug(&format!("gpu{} mlx5_0", 20 + number), socket);
        }
        let mut changes = vec!["power-off gpu21".to_owned(), "power-off gpu25".to_owned()];
        let off = report(&site, &changes);
        assert_eq!(lacking(&off), names([]), "{rails} rails");
        assert_eq!(off.coverage(Check::MissingAdapter), Coverage::Part);
        assert_eq!(report(&site, &[]).coverage(Check::MissingAdapter), Coverage::Whole);

        // Nor do the small hosts hide what the large ones lose.
        for cut in [names([1]), names([3]), names(2..=5)] {
            changes.truncate(2);
            changes.extend(cuts(&cut, 1..2));
            assert_eq!(lacking(&report(&site, &changes)), cut, "{rails} rails");
        }
    }
}

#[test]
fn a_cut_cable_is_found_among_hosts_that_were_built_with_fewer() {
    for rails in [1, 2] {
        let mut site = site(1, rails, 2);
        for host in 5..8 {
            site.switch_off(site.machines[host].adapters[1].0);
        }
        assert_eq!(lacking(&report(&site, &cuts(&names([3]), 1..2))), names([3]));
    }
}

#[test]
fn a_leaf_that_has_lost_most_or_all_of_its_hosts_is_blamed_and_is_not_gone() {
    let at_once = Rules::new().host_grace(std::time::Duration::ZERO);
    for (hosts, rails, leaf) in [(8, 4, "leaf-1-3"), (8, 8, "leaf-1-3"), (24, 4, "leaf-2-2")] {
        let fabric = Shape::rail_optimised(hosts, rails).radix(16).build().unwrap();
        let (sim, mut memory) = (Simulator::new(&fabric), Memory::new().with_rules(at_once));
        for port in 1..=8 {
            let before = client(&sim).run(Survey::new()).unwrap();
            memory.judge(Checkup::of(&before), before.time());
            let report = report_after(&sim, &[format!("cut {leaf} {port}")]);
            assert_eq!(lacking(&report).len(), port, "{hosts} hosts on {rails} rails");
            assert_eq!(report.work_list().tasks().len(), port);
        }
        let last = client(&sim).run(Survey::new()).unwrap();
        memory.judge(Checkup::of(&last), last.time());
        let checks = Vec::from_iter(memory.faults().iter().map(|it| it.finding().check()));
        assert_eq!(checks, [Check::MissingCable; 8], "{hosts} hosts on {rails} rails");
    }
}

#[test]
fn a_rail_whose_host_cables_are_all_cut_is_found_in_each_unit() {
    let all = names(1..=24);
    let report = report(&site(3, 4, 4), &cuts(&all, 2..3));
    assert_eq!(lacking(&report), all);
    let faults = report.findings().iter().filter(|it| it.check() == Check::MissingAdapter);
    for finding in faults {
        let unit = finding.hosts()[0][3..].parse::<usize>().unwrap().div_ceil(8);
        assert!(finding.ends()[0].name().contains(&format!("leaf-{unit}-3")), "{finding}");
    }
}

#[test]
fn an_adapter_that_only_some_hosts_were_built_with_is_missing_from_none() {
    let mut site = site(1, 4, 4);
    let storage = site.add(1, "storage-leaf");
    site.join_pod(storage, 0, 0..8, 2);
    for host in 1..=3 {
        site.plug(&format!("gpu{host:02} mlx5_4"), (storage, host));
    }
    assert_eq!(lacking(&report(&site, &[])), names([]));
    assert_eq!(lacking(&report(&site, &["power-off gpu02".to_owned()])), names([]));
}

#[test]
fn a_unit_that_is_off_is_no_rail_of_the_others() {
    for (units, rails) in [(2, 3), (3, 3), (3, 5), (2, 6)] {
        let off = ["power-off gpu[09-16]".to_owned()];
        assert_eq!(lacking(&report(&site(units, rails, rails), &off)), names([]), "{rails} rails");
    }
    let changes = ["power-off gpu[09-16]".to_owned(), "power-off leaf-1-3".to_owned()];
    let report = report(&site(3, 4, 4), &changes);
    assert_eq!(report.host("gpu02").to_string(), "CRITICAL: missing-switch");
}

#[test]
fn one_server_with_two_adapters_is_no_model_for_a_cluster_whose_hosts_save_power() {
    let mut site = site(1, 1, 1);
    let leaf = site.units[0][0];
    (9..=32).for_each(|port| _ = site.plug(&format!("gpu{port:02} mlx5_0"), (leaf, port)));
    site.plug("gpu33 mlx5_0", (leaf, 33));
    site.plug("gpu33 mlx5_1", (leaf, 34));
    let off = Vec::from_iter((2..=32).step_by(2).map(|host| format!("power-off gpu{host:02}")));
    assert_eq!(lacking(&report(&site, &off)), names([]));
}

#[test]
fn an_adapter_without_a_cable_is_no_model_for_other_hosts() {
    let mut builder = site(1, 1, 1).build().into_builder();
    let spare = builder.add_node(crate::fabrics::guid(999), NodeType::CA, 1).unwrap();
    builder.node_mut(spare).description("gpu01 mlx5_1");
    assert_eq!(lacking(&Checkup::new(&builder.build()).run()), names([]));
}

#[test]
fn a_dead_leaf_of_a_last_unit_with_two_hosts_names_them() {
    let sim = Simulator::new(&Shape::rail_optimised(14, 2).radix(8).build().unwrap());
    let report = report_after(&sim, &["power-off leaf-4-1".to_owned()]);
    assert_eq!(report.findings()[0].hosts(), ["node-13", "node-14"]);
}

#[test]
fn a_loss_at_all_hosts_but_one_is_a_warning_with_both_readings() {
    let sim = Simulator::new(&Shape::rail_optimised(8, 2).build().unwrap());
    let report = report_after(&sim, &[2, 3, 4, 5, 6, 7, 8].map(|it| format!("cut leaf-1-2 {it}")));
    assert_eq!(report.verdict(), Verdict::Warning);
    assert_eq!(
        report.findings()[0].evidence(),
        ["either 7 hosts have lost an adapter, or the ports where it belongs led to other hosts \
             that are off: node-[2-8]"]
    );
    assert_eq!(report.host("node-1").verdict(), Verdict::Healthy);
    assert_eq!(report.host("node-2").verdict(), Verdict::Warning);
    assert_eq!(report.work_list().tasks().len(), 7);
}

#[test]
fn hosts_that_take_any_leaf_have_lost_as_many_cables_as_ports_are_dark() {
    let mut site = site(4, 1, 2);
    let mut random = Rng::with_seed(2);
    let leaves = site.units.concat();
    for &leaf in &leaves {
        for port in 1..=16 {
            site.swap((leaf, port), (leaves[random.usize(0..4)], random.u8(1..=16)));
        }
    }
    let cut = names(5..=20);
    let mut changes = cuts(&cut, 1..2);
    assert_eq!(lacking(&report(&site, &changes)), cut);

    // With a host off as well, they no longer add up.
    changes.push("power-off gpu30".to_owned());
    assert_eq!(report(&site, &changes).coverage(Check::MissingAdapter), Coverage::Part);
}

#[test]
fn hosts_that_may_all_have_lost_half_their_rails_are_not_known_to_be_sound() {
    for (hosts, rails, dead) in
        [(8, 2, "leaf-1-2"), (24, 2, "leaf-[1-3]-2"), (16, 4, "leaf-[1-2]-[3-4]")]
    {
        let sim = Simulator::new(&Shape::rail_optimised(hosts, rails).radix(16).build().unwrap());
        let report = report_after(&sim, &[format!("power-off {dead}")]);
        let last = report.findings()[0].evidence().last().unwrap();
        assert!(last.ends_with(&format!("lost half the rails: node-[1-{hosts}]")), "{last}");
        let health = report.host("node-7").to_string();
        assert_eq!(health, "UNKNOWN: it may have an adapter that was not seen", "{dead}");
    }
}

#[test]
fn a_dead_leaf_whose_own_hosts_are_missing_leaves_the_others_sound() {
    for (hosts, dead) in [(32, "leaf-1-4"), (32, "leaf-1-[2-3]"), (24, "leaf-1-2")] {
        let sim = Simulator::new(&Shape::fat_tree(hosts).radix(16).build().unwrap());
        let report = report_after(&sim, &[format!("power-off {dead}")]);
        assert_eq!(report.verdict(), Verdict::Critical);
        assert_eq!(report.host("node-7").verdict(), Verdict::Healthy, "{dead}");
    }
}

#[test]
fn half_the_leaves_without_hosts_may_be_a_rail_and_the_check_says_so() {
    let two_units = |rails, changes: &[String]| report(&site(2, rails, rails), changes);
    // A leaf that has lost its hosts is just like the last rack, if that is off.
    let cut = report(&site(1, 2, 2), &cuts(&names(1..=8), 1..2));
    for report in [cut, two_units(1, &["power-off gpu[09-16]".to_owned()])] {
        assert_eq!(report.coverage(Check::MissingAdapter), Coverage::Part);
        let note = report.host("gpu08").findings()[0];
        assert_eq!((note.check(), note.severity()), (Check::MissingAdapter, Severity::Info));
    }
    // The names show that the first unit is off.
    let off = two_units(2, &["power-off gpu[02-08]".to_owned()]);
    assert_eq!(off.coverage(Check::MissingAdapter), Coverage::Whole);
}

#[test]
fn a_rail_without_hosts_is_a_warning_where_their_like_have_two() {
    for (hosts, off) in [(names(9..=24), None), (names([17]), Some("power-off gpu[18-24]"))] {
        let mut changes = cuts(&hosts, 1..2);
        changes.extend(off.map(str::to_owned));
        let report = report(&site(3, 2, 2), &changes);
        assert_eq!(lacking(&report), hosts);
        assert_eq!(report.work_list().tasks().len(), hosts.len());
    }
}

#[test]
fn a_dead_leaf_names_its_hosts_although_another_has_lost_most_of_its_own() {
    let changes = [cuts(&names(2..=8), 1..2), vec!["power-off leaf-2-2".to_owned()]].concat();
    let report = report(&site(2, 4, 4), &changes);
    assert_eq!(report.host("gpu10").to_string(), "CRITICAL: missing-switch");
    assert_eq!(report.host("gpu01").verdict(), Verdict::Healthy);
}

/// Adds a leaf with a host of one adapter for each of `names`.
fn add_small_hosts(site: &mut Site, names: impl IntoIterator<Item = String>) {
    let leaf = site.add(1, "leaf-small");
    site.join_pod(leaf, 0, 0..8, 2);
    for (name, port) in names.into_iter().zip(1..) {
        site.plug(&format!("{name} mlx5_0"), (leaf, port));
    }
}

#[test]
fn a_last_leaf_of_small_hosts_with_like_names_has_not_lost_a_rail() {
    let mut site = site(2, 2, 2);
    add_small_hosts(&mut site, names(17..=22));
    for changes in [vec![], vec!["power-off gpu[09-16]".to_owned()]] {
        let report = report(&site, &changes);
        assert_eq!(report.verdict(), Verdict::Healthy, "{changes:?}");
        assert_eq!(report.coverage(Check::MissingAdapter), Coverage::Part);
        let note = &report.host("gpu17").findings()[0].evidence()[0];
        assert!(note.starts_with("6 hosts have one rail where their like have two"), "{note}");
    }
}

#[test]
fn a_rail_that_left_a_gap_or_dark_ports_on_the_spines_is_gone() {
    let mut never_up = site(3, 2, 2);
    never_up.switch_off(never_up.units[1][1]);
    assert_eq!(report(&never_up, &[]).host("gpu09").to_string(), "CRITICAL: missing-switch");

    let last = report(&site(3, 2, 2), &["power-off leaf-3-2".to_owned()]);
    assert_eq!(last.host("gpu17").to_string(), "CRITICAL: missing-switch");
}

/// A host with two adapters, and after it small ones, on each of three leaves.
fn mixed_racks(small: u8) -> Site {
    let mut site = plain(Design { units: 3, rails: 1, adapters: 2, hosts: 1, ..Design::SMALL });
    let mut number = 0;
    for machine in site.machines.clone() {
        number += 1;
        for (rank, &(device, _)) in machine.adapters.iter().enumerate() {
            site.devices[device].name = format!("gpu{number:02} mlx5_{rank}");
        }
        for port in 3..3 + small {
            number += 1;
            site.plug(&format!("gpu{number:02} mlx5_0"), (site.units[machine.unit][0], port));
        }
    }
    site
}

#[test]
fn small_hosts_lack_nothing_when_the_end_of_their_row_or_every_other_one_is_off() {
    for first_off in 5..=12 {
        let changes = [format!("power-off gpu[{first_off:02}-39]")];
        assert_eq!(lacking(&report(&mixed_racks(12), &changes)), names([]), "{changes:?}");
    }
    let off = Vec::from_iter((2..=30).step_by(2).map(|host| format!("power-off gpu{host:02}")));
    assert_eq!(lacking(&report(&mixed_racks(9), &off)), names([]));
}

#[test]
fn a_dark_port_between_hosts_whose_names_follow_each_other_is_a_lost_cable() {
    let site = mixed_racks(9);
    assert_eq!(lacking(&report(&site, &cuts(&names([11]), 1..2))), names([11]));
    assert_eq!(lacking(&report(&site, &["power-off gpu13".to_owned()])), names([]));
}

#[test]
fn an_adapter_that_every_host_has_lost_shows_between_them() {
    for adapters in [2, 4] {
        let (site, mut hosts) = (site(2, 1, adapters), names(1..=16));
        let mut changes = cuts(&hosts, 1..2);
        assert_eq!(lacking(&report(&site, &changes)), hosts, "{adapters} adapters");

        changes.push("power-off gpu05".to_owned());
        hosts.remove("gpu05");
        assert_eq!(lacking(&report(&site, &changes)), hosts, "{adapters} adapters, one host off");
    }
    // Hosts that are off take their names with them.
    for adapters in [1, 2] {
        let site = plain(Design { rails: 1, adapters, hosts: 16, ..Design::SMALL });
        let off = Vec::from_iter((2..=64).step_by(2).map(|it| format!("power-off gpu{it:02}")));
        assert_eq!(lacking(&report(&site, &off)), names([]), "{adapters} adapters");
    }
}

#[test]
fn hosts_whose_names_count_blades_and_nodes_lack_nothing_when_one_of_each_blade_is_off() {
    let mut site = plain(Design { rails: 1, adapters: 1, hosts: 16, ..Design::SMALL });
    let mut off = Vec::new();
    for (index, machine) in site.machines.iter().enumerate() {
        let (blade, node) = (index / 2, index % 2);
        site.devices[machine.adapters[0].0].name = format!("s{blade}n{node} mlx5_0");
        if node != blade % 2 {
            off.push(format!("power-off s{blade}n{node}"));
        }
    }
    assert_eq!(lacking(&report(&site, &off)), names([]));
}

#[test]
fn a_bare_leaf_is_found_beside_one_that_has_a_host_left() {
    let hosts = names(2..=16);
    assert_eq!(lacking(&report(&site(2, 4, 4), &cuts(&hosts, 1..2))), hosts);
}

#[test]
fn a_dead_leaf_puts_no_doubt_on_racks_that_letters_count_or_on_a_lone_server() {
    let mut site = site(4, 1, 1);
    for (index, machine) in site.machines.iter().enumerate() {
        let rack = ["a", "b", "c", "d"][machine.unit];
        site.devices[machine.adapters[0].0].name = format!("gpu-{rack}-{} mlx5_0", index % 8 + 1);
    }
    add_small_hosts(&mut site, ["admin".to_owned()]);
    let report = report(&site, &["power-off leaf-3-1".to_owned()]);
    assert_eq!(report.verdict(), Verdict::Critical);
    for host in ["gpu-a-2", "admin"] {
        assert_eq!(report.host(host).verdict(), Verdict::Healthy, "{host}");
    }
}

/// The faults that a job on `hosts` finds after these changes.
fn faults_of_job(site: &Site, changes: &[String], hosts: &str) -> Vec<Check> {
    let sim = Simulator::new(&site.build());
    changes.iter().for_each(|change| sim.perform(change).unwrap());
    let job = Job::new(client(&sim).run(Discovery::new()).unwrap(), hosts).unwrap();
    let report = Checkup::of(&client(&sim).run(job.survey()).unwrap()).job(&job).run();
    let faults = report.findings().iter().filter(|it| it.severity() > Severity::Info);
    faults.map(|finding| finding.check()).collect()
}

#[test]
fn the_last_hosts_of_the_fullest_rack_are_no_spine_to_a_job_there() {
    // No other leaf has hosts on the ports next to the uplinks.
    let mut site = plain(Design { units: 2, rails: 2, adapters: 2, hosts: 40, ..Design::SMALL });
    for machine in site.machines.split_off(72) {
        machine.adapters.iter().for_each(|&(device, _)| site.switch_off(device));
    }
    assert_eq!(faults_of_job(&site, &["power-off gpu[37-40]".to_owned()], "gpu[01-03]"), []);
    let dead_spine = faults_of_job(&site, &["power-off spine-1".to_owned()], "gpu[01-03]");
    assert_eq!(dead_spine, [Check::MissingSwitch]);
}

#[test]
fn a_job_learns_that_all_hosts_but_one_have_lost_one_rail_or_the_other() {
    let site = plain(Design { units: 2, rails: 2, adapters: 2, hosts: 16, ..Design::SMALL });
    let changes = Vec::from_iter((2..=32).map(|it| format!("cut gpu{it:02} mlx5_{} 1", it % 2)));
    assert_eq!(faults_of_job(&site, &changes, "gpu[02-04]"), [Check::MissingAdapter]);
}

#[test]
fn a_rail_that_has_one_host_left_is_a_warning_for_all_the_others() {
    for (rails, lost) in [(2, 1..2), (4, 2..4), (4, 3..4), (8, 7..8)] {
        for whole in [1, 12, 24] {
            let hosts = names((1..=24).filter(|&host| host != whole));
            let (site, changes) = (site(3, rails, rails), cuts(&hosts, lost.clone()));
            assert_eq!(lacking(&report(&site, &changes)), hosts, "{rails} rails, gpu{whole}");
            for job in ["gpu02", "gpu20"] {
                assert_eq!(faults_of_job(&site, &changes, job), [Check::MissingAdapter], "{job}");
            }
        }
    }
}

#[test]
fn bare_leaves_between_those_of_hosts_whose_names_run_on_are_their_lost_rails() {
    let all = names(1..=24);
    for rails in [2, 4, 8] {
        let (site, changes) = (site(3, rails, rails), cuts(&all, rails / 2..rails));
        assert_eq!(lacking(&report(&site, &changes)), all, "{rails} rails");
        assert_eq!(faults_of_job(&site, &changes, "gpu20"), [Check::MissingAdapter]);
    }

    // Each host is sent to the leaf of its own rack, whether that comes before its other or after.
    for letter in ["a", "c"] {
        let mut site = site(3, 2, 2);
        for (rack, leaves) in site.units.iter().enumerate() {
            site.devices[leaves[0]].name = format!("leaf-{rack}b");
            site.devices[leaves[1]].name = format!("leaf-{rack}{letter}");
        }
        let work = report(&site, &cuts(&all, 1..2)).work_list();
        assert_eq!(work.tasks().len(), 24);
        for task in work.tasks().iter().map(ToString::to_string) {
            let host = (1..=24).position(|host| task.contains(&format!("gpu{host:02}"))).unwrap();
            assert!(task.contains(&format!("leaf-{}{letter}", host / 8)), "{task}");
        }
    }
}

#[test]
fn every_other_rack_that_is_off_is_no_rail_however_the_hosts_are_named() {
    let schemes: [fn(usize, usize) -> String; 5] = [
        |rack, slot| format!("gpu{}", 8 * rack + slot),
        |rack, slot| format!("gpu{}0{slot}", rack + 1),
        |rack, slot| format!("r{rack}n{slot}"),
        |rack, slot| format!("gpu-{}-{slot}", ["a", "b", "c", "d"][rack]),
        // Odd hosts on one leaf, and even ones on the next.
        |rack, slot| format!("gpu{}", 16 * (rack / 2) + 2 * slot + rack % 2),
    ];
    for name in schemes {
        let (mut site, mut off) = (site(4, 1, 1), Vec::new());
        for (index, machine) in site.machines.iter().enumerate() {
            let name = name(machine.unit, index % 8 + 1);
            site.devices[machine.adapters[0].0].name = format!("{name} mlx5_0");
            if machine.unit % 2 == 1 {
                off.push(format!("power-off {name}"));
            }
        }
        assert_eq!(lacking(&report(&site, &off)), names([]), "{off:?}");
    }
}

#[test]
fn the_only_host_of_its_unit_that_is_on_has_lost_the_cable_to_the_odd_bare_leaf() {
    let mut changes = vec!["power-off gpu[02-16,25-32]".to_owned()];
    assert_eq!(lacking(&report(&site(4, 2, 2), &changes)), names([]));
    changes.extend(cuts(&names([1]), 1..2));
    assert_eq!(lacking(&report(&site(4, 2, 2), &changes)), names([1]));
    assert_eq!(faults_of_job(&site(4, 2, 2), &changes, "gpu01"), [Check::MissingAdapter]);

    // A unit that is off has no leaf to spare for a small host.
    let mut site = site(3, 2, 2);
    add_small_hosts(&mut site, names([25]));
    assert_eq!(lacking(&report(&site, &["power-off gpu[09-16]".to_owned()])), names([]));
}
