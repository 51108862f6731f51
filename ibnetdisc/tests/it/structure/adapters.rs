//! `wrong-rail`, `missing-adapter` and `unnamed-adapter`.

use fastrand::Rng;
use ibnetdisc::health::{Check, Checkup, Outcome, Severity};

use super::site::{Design, FACTORY_NAME, Site};
use super::{assert_sound, outcome, plain, said};

fn small(change: impl FnOnce(&mut Site)) -> Site {
    let mut site = plain(Design::SMALL);
    change(&mut site);
    site
}

fn rename(site: &mut Site, host: usize, names: &[&str]) {
    for (&(device, _), name) in site.machines[host].adapters.iter().zip(names) {
        site.devices[device].name = format!("{} {name}", site.machines[host].name);
    }
}

#[test]
fn a_wrong_rail_comes_with_its_move() {
    let site = small(|site| site.swap((site.units[1][2], 1), (site.units[1][3], 1)));
    let swap = "mlx5_2 and mlx5_3 of gpu09 are on each other's rails: \
        swap the plugs in leaf-2-4 port 1 and leaf-2-3 port 1";
    assert_eq!(said(&site), [swap]);

    let site = small(|site| site.swap((site.units[1][2], 1), (site.units[0][0], 20)));
    let moved = "mlx5_2 is on rail 1, and its like are on rail 3: \
        move the plug in leaf-1-1 port 20 to leaf-2-3 port 1";
    assert_eq!(said(&site), [moved]);
}

#[test]
fn the_right_rail_is_enough() {
    assert_sound(&small(|site| site.swap((site.units[1][2], 1), (site.units[1][2], 5))));
    assert_sound(&small(|site| site.swap((site.units[1][2], 1), (site.units[0][2], 20))));
    // Another model of host numbers its adapters otherwise.
    assert_sound(&small(|site| rename(site, 3, &["mlx5_3", "mlx5_4", "mlx5_0", "mlx5_1"])));
}

#[test]
fn hosts_that_were_plugged_in_at_random_have_no_rails() {
    let mut site = plain(Design { rails: 2, adapters: 2, units: 12, ..Design::SMALL });
    let mut random = Rng::with_seed(3);
    for machine in site.machines.clone().iter().filter(|_| random.bool()) {
        site.swap(machine.adapters[0].1, machine.adapters[1].1);
    }
    assert_sound(&site);
    assert_eq!(outcome(&site.build(), Check::WrongRail), Outcome::Skipped);
}

#[test]
fn a_missing_adapter_is_named_with_its_port() {
    let site = small(|site| site.switch_off(site.machines[10].adapters[1].0));
    let lack = "it has 3 of the 4 adapters of its peers; \
        mlx5_1 is missing from rail 2; it belongs on leaf-2-2 port 3";
    assert_eq!(said(&site), [lack]);
}

#[test]
fn adapters_that_were_numbered_anew_are_on_their_rails() {
    let site = small(|site| {
        site.switch_off(site.machines[10].adapters[1].0);
        rename(site, 10, &["mlx5_0", "gone", "mlx5_1", "mlx5_2"]);
    });
    let lack = "it has 3 of the 4 adapters of its peers; \
        one is missing from rail 2; it belongs on leaf-2-2 port 3";
    assert_eq!(said(&site), [lack]);
}

#[test]
fn many_on_one_rail_are_one_finding() {
    let site = small(|site| site.switch_off(site.units[1][2]));
    let lack = "a leaf is gone; 8 hosts have lost mlx5_2 on rail 3: gpu[09-16]";
    assert_eq!(said(&site), [lack]);

    for count in [3, 6] {
        let site =
            small(|site| (0..count).for_each(|it| _ = site.cut(site.machines[it].adapters[3].1)));
        let lack =
            format!("{count} hosts lack mlx5_3 on rail 4, all on leaf-1-4: gpu[01-0{count}]");
        assert_eq!(said(&site), [lack]);
    }

    let mut site = plain(Design { rails: 2, adapters: 2, ..Design::SMALL });
    site.switch_off(site.units[0][0]);
    let lack = "a leaf is gone; 8 hosts have lost mlx5_0 on rail 1: gpu[01-08]";
    assert_eq!(said(&site), [lack]);
}

#[test]
fn hosts_of_another_build_lack_nothing() {
    // A unit of hosts with two rails, and the same names.
    assert_sound(&small(|site| (2..4).for_each(|rail| site.switch_off(site.units[3][rail]))));
    // Hosts without GPUs, numbered in the same series.
    assert_sound(&small(|site| {
        (20..24).for_each(|port| {
            _ = site.plug(&format!("gpu{} mlx5_0", port + 30), (site.units[0][0], port))
        });
    }));
    assert_sound(&small(|site| _ = site.plug("gpu99 mlx5_0", (site.units[0][0], 30))));
    // Without rails, half of the hosts have one adapter.
    let mut site = plain(Design { rails: 1, adapters: 2, ..Design::SMALL });
    (0..12).for_each(|host| site.switch_off(site.machines[host].adapters[1].0));
    assert_sound(&site);
}

#[test]
fn an_adapter_without_a_name_is_a_note_and_is_not_missing() {
    for (rails, adapters) in [(4, 4), (1, 4)] {
        let mut site = plain(Design { rails, adapters, ..Design::SMALL });
        site.devices[site.machines[2].adapters[1].0].name = FACTORY_NAME.into();
        assert_sound(&site);
        let report = Checkup::new(&site.build()).run();
        let note = report.findings().iter().find(|it| it.check() == Check::UnnamedAdapter).unwrap();
        assert_eq!((note.severity(), note.affected().len()), (Severity::Info, 1));
        assert!(note.advice().contains("rdma-ndd"));
    }
    assert_sound(&small(|site| {
        (0..8).for_each(|host| {
            site.devices[site.machines[host].adapters[1].0].name = FACTORY_NAME.into()
        });
    }));
    assert_eq!(outcome(&small(|_| {}).build(), Check::UnnamedAdapter), Outcome::Passed);
}

#[test]
fn a_name_that_came_with_an_image_spoils_no_rail() {
    let mut site = plain(Design { hosts: 12, ..Design::SMALL });
    for host in (0..48).filter(|host| host % 12 > 2) {
        site.machines[host].name = "ubuntu".to_owned();
        rename(&mut site, host, &["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"]);
    }
    assert_sound(&site);
    site.switch_off(site.machines[1].adapters[1].0);
    assert!(said(&site)[0].starts_with("it has 3 of the 4 adapters"));
}

#[test]
fn a_group_that_lacks_a_leaf_still_shows_its_other_faults() {
    let site = small(|site| {
        for host in 8..16 {
            site.machines[host].name = format!("rack-b-{host}");
            rename(site, host, &["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"]);
        }
        site.switch_off(site.units[1][2]);
        site.switch_off(site.machines[9].adapters[0].0);
        site.swap(site.machines[11].adapters[0].1, site.machines[11].adapters[1].1);
    });
    let said = said(&site);
    let starts = ["a leaf is gone", "it has 2 of the 4", "mlx5_0 and mlx5_1 of rack-b-11"];
    assert!(said.len() == 3 && said.iter().zip(starts).all(|(a, b)| a.starts_with(b)), "{said:#?}");
}
