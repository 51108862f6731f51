//! Many hosts that have lost cables, and many that were built with fewer.

use std::collections::BTreeSet;

use fastrand::Rng;
use ibnetdisc::Survey;
use ibnetdisc::health::{Check, Checkup, Memory, Report, Rules, Severity, Verdict};
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::{LinkSpeed, NodeType};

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
        // One host with two adapters among seven with one could as well be a server.
        let most = if units == 1 { 6 } else { 7 };
        for count in 1..=most {
            // The last of a row are the hardest to tell from servers that stand after it.
            for hosts in [names(2..=count + 1), names(9 - count..=8)] {
                let found = lacking(&report(&tidy, &cuts(&hosts, lost.clone())));
                assert_eq!(found, hosts, "{units} units of {adapters} on {rails}");
            }
        }
        for count in 1..6 {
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
        let off = ["power-off gpu21".to_owned(), "power-off gpu25".to_owned()];
        assert_eq!(lacking(&report(&site, &off)), names([]), "{rails} rails");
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
