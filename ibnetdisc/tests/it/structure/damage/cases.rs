//! The faults, and what only looks like one.

use ibnetdisc::Survey;
use ibnetdisc::health::Check::{
    LinkDegraded, MissingAdapter, MissingSwitch, MissingUplink, WrongUplink,
};
use ibnetdisc::health::Severity::{Critical, Warning};
use ibnetdisc::health::{Action, Check, Checkup, Memory, Verdict};
use ibnetdisc::sim::{Change, Shape, Simulator};
use ibnetdisc::types::{Counter, PhysState};

use super::site::{Build, Site};
use super::{assert_found, assert_sound, expect, faults, look};
use crate::fabrics::client;

#[test]
fn a_sound_site_has_no_fault() {
    assert_sound(|_| {});
}

#[test]
fn hosts_that_are_off_are_no_fault() {
    assert_sound(|site| {
        for host in 1..site.hosts.len() {
            if site.random.u8(..3) > 0 {
                site.power_off_host(host);
            }
        }
    });
    // A whole rack, or a whole rail group but for the host that looks.
    assert_sound(|site| {
        let last = site.leaves[site.leaves.len() - 1];
        for host in 1..site.hosts.len() {
            if site.hosts[host].iter().any(|&adapter| site.far((adapter, 1)).0 == last) {
                site.power_off_host(host);
            }
        }
    });
}

#[test]
fn a_cable_that_was_moved_to_a_spare_port_is_no_fault() {
    assert_sound(|site| {
        let near = site.some_uplink();
        if let Some(spare) = site.spare_port(site.far(near).0) {
            let old = site.unplug(near);
            site.join(near, spare);
            site.set_link_downs(old, 1);
        }
    });
}

#[test]
fn a_cut_uplink_is_named_at_both_ends() {
    assert_found(|site| {
        let near = site.some_uplink();
        site.cut(near);
        expect(MissingUplink, Warning, vec![near, site.far(near)])
    });
}

#[test]
fn an_uplink_that_was_never_laid_is_missing() {
    assert_found(|site| {
        let near = site.some_uplink();
        site.unplug(near);
        expect(MissingUplink, Warning, vec![near])
    });
}

#[test]
fn a_leaf_that_is_cut_evenly_thinner_was_not_built_so() {
    assert_found(|site| {
        let leaf = site.some_leaf();
        let cut = Vec::from_iter(site.uplinks(leaf).into_iter().step_by(2));
        cut.iter().for_each(|&end| site.cut(end));
        expect(MissingUplink, None, cut)
    });
}

#[test]
fn the_same_uplink_of_every_leaf_is_no_pattern() {
    assert_found(|site| {
        let position = site.random.usize(..6);
        let cut = Vec::from_iter(site.leaves.iter().map(|&leaf| site.uplinks(leaf)[position]));
        cut.iter().for_each(|&end| site.cut(end));
        expect(MissingUplink, None, cut)
    });
}

#[test]
fn half_of_all_uplinks_are_critical() {
    assert_found(|site| {
        let uplinks = site.leaves.iter().flat_map(|&leaf| site.uplinks(leaf));
        let cut = Vec::from_iter(uplinks.step_by(2));
        cut.iter().for_each(|&end| site.cut(end));
        expect(MissingUplink, Critical, cut)
    });
}

#[test]
fn a_dead_spine_is_one_finding_with_the_ports_that_led_to_it() {
    assert_found(|site| {
        let spine = site.spines[site.random.usize(..site.spines.len())];
        site.power_off(spine);
        let mut named = site.facing(spine);
        // Where leaves take turns, one port of the row may as well be a host's.
        named.truncate(if site.build == Build::Uneven { 0 } else { usize::MAX });
        expect(MissingSwitch, None, named)
    });
}

#[test]
fn all_spines_but_one_are_critical() {
    assert_found(|site| {
        if matches!(site.build, Build::Pods | Build::Directors) {
            return None;
        }
        // With the first spine's ports still up, the dark ones cannot be hosts.
        for spine in site.spines.clone().into_iter().skip(1) {
            site.power_off(spine);
        }
        expect(MissingSwitch, Critical, site.facing(site.spines[2]))
    });
}

#[test]
fn a_dead_core_or_spine_board_is_one_finding() {
    assert_found(|site| {
        let core = site.random.choice(site.cores.clone())?;
        site.power_off(core);
        expect(MissingSwitch, None, site.facing(core))
    });
}

#[test]
fn a_dead_leaf_is_critical_whatever_else_is_off() {
    assert_found(|site| {
        let leaf = site.some_leaf();
        site.power_off(leaf);
        site.power_off_host(2);
        let named = if site.build == Build::Uneven { Vec::new() } else { site.above(leaf) };
        expect(MissingSwitch, Critical, named)
    });
}

#[test]
fn a_dead_rail_is_one_finding() {
    assert_found(|site| {
        let rails = site.hosts[0].len();
        let leaves = Vec::from_iter(site.leaves.iter().copied().skip(1).step_by(rails));
        leaves.iter().for_each(|&leaf| site.power_off(leaf));
        let named = leaves.iter().flat_map(|&leaf| site.above(leaf)).collect();
        expect(MissingSwitch, Critical, named).filter(|_| site.has_rails())
    });
}

#[test]
fn a_leaf_that_is_cut_off_from_everything_gives_both_readings() {
    assert_found(|site| {
        let cut = site.uplinks(site.leaves[0]);
        cut.iter().for_each(|&end| site.cut(end));
        expect(MissingSwitch, Warning, cut)
    });
}

#[test]
fn a_host_that_lost_one_cable_lacks_an_adapter() {
    assert_found(|site| {
        let adapter = *site.hosts[3].get(1)?;
        site.cut((adapter, 1));
        expect(MissingAdapter, Warning, vec![site.far((adapter, 1))])
    });
}

#[test]
fn a_slow_cable_is_one_finding_and_so_is_a_slow_switch() {
    assert_found(|site| {
        let near = site.some_uplink();
        site.slow_down(near);
        expect(LinkDegraded, Warning, vec![near])
    });
    assert_found(|site| {
        let leaf = site.some_leaf();
        let slow = site.plugs(leaf);
        slow.iter().for_each(|&end| site.slow_down(end));
        // Hosts with one adapter each may all have half-rate cards.
        expect(LinkDegraded, Warning, if site.has_rails() { slow } else { site.uplinks(leaf) })
    });
}

#[test]
fn errors_on_every_plane_of_a_cable_are_one_finding() {
    assert_found(|site| {
        let near = site.some_uplink();
        site.at_plug(near, |port| Change::SetCounter(port, Counter::SYMBOL_ERRORS, 900));
        expect(Check::CounterThreshold, Warning, vec![near])
    });
}

#[test]
fn a_hung_switch_is_one_finding() {
    assert_found(|site| {
        let switch = if site.random.bool() { site.some_leaf() } else { site.spines[1] };
        let chips = site.nodes(switch);
        site.changes.extend(chips.into_iter().map(Change::Silence));
        expect(Check::NoAnswer, Warning, Vec::new())
    });
}

#[test]
fn uplinks_that_were_swapped_between_spines_are_wrong() {
    assert_found(|site| {
        let (one, other) = (site.uplinks(site.leaves[1])[0], site.uplinks(site.leaves[2]).pop()?);
        let (far, other_far) = (site.unplug(one), site.unplug(other));
        site.join(one, other_far);
        site.join(other, far);
        expect(WrongUplink, Warning, vec![one, other]).filter(|_| site.build != Build::Uneven)
    });
}

#[test]
fn a_leaf_that_hangs_on_another_is_named() {
    assert_found(|site| {
        let (own, spare) = (site.uplinks(site.leaves[1]), site.uplinks(site.leaves[2])[0]);
        own.iter().chain([&spare]).for_each(|&end| _ = site.unplug(end));
        site.join(own[0], spare);
        expect(WrongUplink, Warning, vec![own[0], spare])
    });
}

#[test]
fn a_host_that_took_the_place_of_an_uplink_is_named() {
    for is_on_spine in [true, false] {
        assert_found(|site| {
            let adapter = (site.hosts[site.hosts.len() - 1][0], 1);
            // On another leaf of a rail group it would be on the wrong rail as well.
            let leaf = site.unplug(adapter).0;
            let near = site.uplinks(leaf)[1];
            let far = site.unplug(near);
            site.join(adapter, if is_on_spine { far } else { near });
            expect(WrongUplink, Warning, vec![adapter])
        });
    }
}

#[test]
fn modules_tell_of_a_dead_spine_whose_counters_were_cleared() {
    let mut site = Site::new(Build::OneUnit, 1);
    site.power_off(site.spines[2]);
    site.facing(site.spines[2]).into_iter().for_each(|end| site.set_link_downs(end, 0));
    let sim = site.run();
    assert_eq!(look(&sim).verdict(), Verdict::Healthy);

    let observation = client(&sim).run(Survey::new().phy(true)).unwrap();
    let report = Checkup::of(&observation).run();
    let [finding] = faults(&report)[..] else { panic!("{report:#?}") };
    assert_eq!(finding.evidence()[0], "a spine is gone, with 8 cables (3200 Gb/s)");
    assert_eq!(report.work_list().tasks().len(), 8);
}

#[test]
fn ports_between_hosts_and_uplinks_get_both_readings() {
    let said = |change: fn(&mut Site)| {
        let mut site = Site::new(Build::OneUnit, 1);
        change(&mut site);
        Vec::from_iter(
            faults(&look(&site.run())).iter().map(|it| (it.severity(), it.evidence()[0].clone())),
        )
    };
    let both = "either a spine is gone, with 8 cables (3200 Gb/s), or hosts were on these ports and are all off";
    assert_eq!(said(|site| site.power_off(site.spines[0])), [(Warning, both.to_owned())]);
    // As uplinks, these ports would be more than half of the leaves.
    assert_eq!(said(|site| (6..8).for_each(|host| site.power_off_host(host))), []);
}

#[test]
fn two_ports_of_one_cage_are_one_module() {
    let mut site = Site::new(Build::Rails, 1);
    let leaf = site.leaves[1];
    let to_hosts = site.plugs(leaf).into_iter().filter(|end| !site.uplinks(leaf).contains(end));
    Vec::from_iter(to_hosts.skip(2).take(2)).into_iter().for_each(|end| site.cut(end));
    let report = look(&site.run());
    let [finding] = faults(&report)[..] else { panic!("{report:#?}") };
    let kinds = Vec::from_iter(finding.symptoms().iter().map(|symptom| symptom.kind()));
    assert_eq!(kinds, ["missing-on-leaf", "dead-module"]);
    assert!(report.work_list().tasks().iter().map(|task| task.action()).eq([Action::Connect; 2]));
}

#[test]
fn a_dead_chip_of_an_xdr_switch_is_one_finding() {
    assert_found(|site| {
        let chip = *site.nodes(site.leaves[1]).get(2)?;
        site.changes.push(Change::PowerOff(chip));
        expect(MissingSwitch, Warning, site.above(site.leaves[1]))
    });
}

#[test]
fn a_link_inside_a_director_is_no_cable_to_touch() {
    for change in [Site::cut, Site::slow_down] {
        let mut site = Site::new(Build::Directors, 1);
        let inner = (site.spines[1], 12);
        change(&mut site, inner);
        let report = look(&site.run());
        let [finding] = faults(&report)[..] else { panic!("{report:#?}") };
        assert!(finding.places().any(|place| place.key() == Some(Site::key(inner))), "{finding}");
        assert!(finding.advice().contains("board") && !finding.advice().contains("cable,"));
        assert_eq!(report.work_list().tasks(), []);
    }
}

#[test]
fn a_disabled_trunk_is_named_at_the_end_that_is_disabled() {
    for is_at_spine in [false, true] {
        let mut site = Site::new(Build::Rails, 1);
        let near = site.some_uplink();
        let key = Site::key(if is_at_spine { site.far(near) } else { near });
        let sim = site.run();
        let mut client = client(&sim);
        let before = client.run(Survey::new()).unwrap();
        let port = before.fabric().port(key).unwrap().status().unwrap();
        let disable = port.change(|info| info.set_port_physical_state(PhysState::DISABLED));
        client.run(disable.unwrap()).unwrap();

        let report = look(&sim);
        let [finding] = faults(&report)[..] else { panic!("{report:#?}") };
        assert!(finding.evidence()[0].contains("is disabled"), "{finding}");
        assert!(finding.culprits().iter().map(|place| place.key()).eq([Some(key)]), "{finding}");
        assert!(report.work_list().tasks().iter().map(|task| task.action()).eq([Action::Enable]));
    }
}

#[test]
fn a_part_that_was_removed_on_purpose_ends_as_the_advice_says() {
    for part in [|site: &Site| site.spines[2], |site: &Site| site.leaves[2]] {
        let mut site = Site::new(Build::Tapered, 1);
        site.power_off(part(&site));
        let sim = site.run();
        let observation = client(&sim).run(Survey::new()).unwrap();

        let (mut memory, now) = (Memory::new(), observation.time());
        let (report, _) = memory.judge(Checkup::of(&observation), now);
        assert!(memory.accept(&faults(&report)[0].id()));
        assert_eq!(memory.judge(Checkup::of(&observation), now).0.verdict(), Verdict::Healthy);

        assert_eq!(look(&sim).verdict(), Verdict::Critical);
        client(&sim).run(observation.clear([Counter::LINK_DOWNED])).unwrap();
        assert_eq!(look(&sim).verdict(), Verdict::Healthy);
    }
}

#[test]
fn many_cut_uplinks_of_one_leaf_keep_their_own_far_ends() {
    let fabric = Shape::fat_tree(32).radix(16).build().unwrap();
    let sim = Simulator::new(&fabric);
    for (port, cut) in (9..=15).zip(1..) {
        sim.perform(&format!("cut leaf-1-2 {port}")).unwrap();
        let work = Checkup::of(&client(&sim).run(Survey::new()).unwrap()).run().work_list();
        assert_eq!(work.tasks().len(), cut);
        for task in work.tasks() {
            let [near, far] = [0, 1].map(|end| fabric.port(task.wanted()[end].key().unwrap()));
            assert_eq!(near.unwrap().peer(), far, "{task}");
        }
    }
}

/// The faults of a generated fabric after these changes.
fn checks_after(shape: Shape, changes: &[&str]) -> Vec<Check> {
    let sim = Simulator::new(&shape.build().unwrap());
    changes.iter().for_each(|change| sim.perform(change).unwrap());
    let report = Checkup::of(&client(&sim).run(Survey::new()).unwrap()).run();
    let faults = report.findings().iter().filter(|finding| finding.severity() >= Warning);
    let mut checks = Vec::from_iter(faults.map(|finding| finding.check()));
    checks.sort_by_key(|check| check.name());
    checks
}

#[test]
fn a_last_leaf_with_few_hosts_hides_no_dead_spine() {
    for shape in [Shape::fat_tree(80), Shape::fat_tree(100), Shape::rail_optimised(40, 2)] {
        assert_eq!(checks_after(shape, &["power-off spine-1-1"]), [MissingSwitch]);
    }
    assert_eq!(checks_after(Shape::fat_tree(80), &["power-off node-[17-32,49-64]"]), []);
}

#[test]
fn a_cut_uplink_beside_a_dead_spine_is_one_cable() {
    let changes = ["power-off spine-1-1", "cut leaf-1-5 6", "cut leaf-1-5 8"];
    for count in [2, 3] {
        let found = checks_after(Shape::fat_tree(32).radix(8), &changes[..count]);
        assert_eq!(found, [MissingSwitch, MissingUplink]);
    }
}
