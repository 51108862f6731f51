//! What stays a fault, and what never is one.

use std::time::Duration;

use ibmad::wire::smp::SmState;
use ibnetdisc::PortKey;
use ibnetdisc::format::NameMap;
use ibnetdisc::health::{Check, Finding, Rules, Severity, Verdict};
use ibnetdisc::monitor::EventKind;
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::LinkSpeed;

use super::{NOTHING, Rig, settings, small};

#[test]
fn a_dead_spine_stays_until_it_is_accepted_or_forgotten() {
    let week = Duration::from_secs(7 * 24 * 3600);
    let settings = settings().forget_after(week).discovery_interval(Duration::from_secs(300));
    let mut rig = Rig::of(Simulator::new(&small()), settings);
    assert_eq!(rig.monitor.report().unwrap().verdict(), Verdict::Healthy);
    let opened = rig.events("power-off spine-1-2").remove(0).opens.unwrap();
    for _ in 0..6 {
        assert_eq!(rig.after(24 * 60), NOTHING);
    }
    assert_eq!(rig.monitor.faults(), std::slice::from_ref(&opened));
    assert_eq!(rig.monitor.report().unwrap().verdict(), Verdict::Critical);
    assert_eq!(rig.after(24 * 60), ["closed spine-1-2, missing-node after 7 days"]);

    assert_eq!(rig.events("power-on spine-1-2").len(), 1);
    rig.events("power-off spine-1-2");
    assert!(rig.monitor.accept(opened.id()) && !rig.monitor.accept("node:0x1"));
    assert_eq!(rig.events("")[0].closes.as_ref().unwrap().id(), opened.id());
    rig.events("power-on spine-1-2");
    rig.events("power-off spine-1-2");
    assert_eq!(rig.ids(), [opened.id()], "an acceptance ends when the switch returns");
}

#[test]
fn a_trunk_has_one_identity_from_its_first_error_to_its_death() {
    let mut rig = Rig::new();
    let id = rig.cable("leaf-1-2", 5);
    let mut seen = Vec::new();
    for (changes, check) in [
        ("set spine-1-1 3 PortRcvErrors 5", "counter-growing"),
        ("", "counter-growing"),
        ("cut leaf-1-2 5", "missing-cable"),
        ("restore;cut leaf-1-2 5;restore;cut leaf-1-2 5;restore", "link-flap"),
        ("", "link-flap"),
        ("cut leaf-1-2 5", "missing-cable"),
    ] {
        seen.extend(rig.events(changes));
        assert_eq!((rig.ids(), rig.checks()), (vec![&*id], vec![check]), "{changes}");
        let ends = rig.monitor.faults()[0].finding().ends();
        assert_eq!([ends[0].name(), ends[1].name()], ["leaf-1-2", "spine-1-1"]);
    }
    rig.after(3 * 60);
    assert_eq!((rig.ids(), rig.monitor.faults()[0].since()), (vec![&*id], seen[0].time));
    assert_eq!(seen.iter().filter(|it| it.opens.is_some() || it.closes.is_some()).count(), 1);
    assert_eq!(seen.iter().filter(|it| it.kind == EventKind::LinkFlapping).count(), 1);
}

#[test]
fn a_trunk_that_was_gone_before_its_switch_stays_a_fault_of_its_own() {
    let mut rig = Rig::new();
    rig.events("cut leaf-1-2 5");
    rig.events("power-off spine-1-1");
    assert_eq!(rig.checks(), ["missing-node", "missing-cable"]);
    rig.events("power-off leaf-2-2");
    assert_eq!(rig.checks(), ["missing-node", "missing-node", "missing-cable"]);
    rig.events("power-on spine-1-1;power-on leaf-2-2");
    assert_eq!(rig.ids(), [rig.cable("leaf-1-2", 5)]);
    assert!(rig.monitor.accept(&rig.cable("leaf-1-2", 5)));
    rig.events("");
    assert_eq!(rig.ids(), NOTHING);
}

#[test]
fn one_burst_is_held_briefly_and_bursts_that_recur_for_long() {
    let mut rig = Rig::new();
    let link = "leaf-1-2/3 <-> node-3 mlx5_1/1";
    let began = format!("errors {link}, PortRcvErrors grew by 3 to 3 at leaf-1-2 port 3");
    assert_eq!(rig.lines("set leaf-1-2 3 PortRcvErrors 3"), [began]);
    assert_eq!(rig.after(4), NOTHING);
    assert_eq!(rig.after(1), [format!("clean {link}, for 5 min")]);
    assert_eq!(rig.ids(), NOTHING);

    rig.after(20);
    rig.events("set leaf-1-2 3 PortRcvErrors 500");
    rig.events("set leaf-1-2 3 PortRcvErrors 501");
    assert_eq!(rig.after(59), NOTHING);
    assert_eq!(rig.monitor.faults()[0].finding().severity(), Severity::Critical);
    assert_eq!(rig.monitor.report().unwrap().findings().len(), 1);
    rig.events("set leaf-1-2 3 PortRcvErrors 0");
    assert_eq!(rig.after(1).len(), 1);
    assert_eq!(rig.ids(), NOTHING);
}

#[test]
fn a_host_that_reboots_or_stays_off_is_no_fault() {
    let mut rig = Rig::new();
    for errors in 1..=4 {
        for changes in [
            "power-off node-3 mlx5_0;grow leaf-1-1 3 PortXmitDiscards 0",
            &format!("power-off node-3 mlx5_1;set leaf-1-1 3 PortXmitDiscards {errors}00"),
            "power-on node-3 mlx5_0;power-off node-3 mlx5_0;power-on node-3 mlx5_0",
            &format!("power-on node-3 mlx5_1;set leaf-1-1 3 SymbolErrorCounter {errors}"),
            "",
        ] {
            rig.events(changes);
            assert_eq!(rig.ids(), NOTHING, "{changes}");
        }
        rig.after(5);
    }
    let lines = rig.lines("power-off node-4 mlx5_0;power-off node-4 mlx5_1");
    assert_eq!(lines, ["gone node-4, with 2 adapters"]);
    rig.after(600);
    assert_eq!(rig.monitor.report().unwrap().verdict(), Verdict::Healthy);
}

#[test]
fn the_cable_of_a_host_that_is_on_is_a_fault_when_it_is_gone_or_flaps() {
    let mut rig = Rig::new();
    rig.events("cut leaf-1-2 3");
    assert_eq!(rig.ids(), NOTHING);
    assert_eq!(rig.monitor.memory().pending()[0].id(), rig.cable("leaf-1-2", 3));
    assert_eq!(rig.after(3).len(), 1);
    assert_eq!(rig.monitor.memory().pending(), []);
    assert_eq!(
        (rig.ids(), rig.checks()),
        (vec![&*rig.cable("leaf-1-2", 3)], vec!["missing-cable"])
    );
    for changes in ["restore", "cut leaf-1-2 3", "restore", "cut leaf-1-2 3;restore"] {
        rig.events(changes);
    }
    assert_eq!((rig.ids(), rig.checks()), (vec![&*rig.cable("leaf-1-2", 3)], vec!["link-flap"]));
    assert_eq!(rig.after(61).len(), 1);
    assert_eq!(rig.ids(), NOTHING);
}

#[test]
fn the_hosts_of_a_leaf_that_has_booted_may_follow_late() {
    let mut rig = Rig::new();
    rig.events("power-off leaf-2-2");
    rig.after(30);
    rig.events("cut leaf-2-2 1;cut leaf-2-2 2;power-on leaf-2-2");
    assert_eq!(rig.ids(), NOTHING);
    rig.events("restore leaf-2-2 1");
    rig.after(3);
    assert_eq!(rig.ids(), [rig.cable("leaf-2-2", 2)]);
}

#[test]
fn an_expected_fabric_gives_no_second_fault_and_an_ignored_check_none() {
    let whole = Rig::new().whole;
    let mut rig = Rig::of(Simulator::new(&small()), settings().expected(whole));
    assert_eq!(rig.events("power-off spine-1-2;cut leaf-1-2 5").len(), 2);
    assert_eq!(rig.monitor.report().unwrap().findings().len(), 2);

    let mut rig = Rig::of(Simulator::new(&small()), settings().ignore([Check::MissingCable]));
    assert_eq!(rig.events("cut leaf-1-2 5")[0].opens, None);
}

#[test]
fn a_check_of_ones_own_gets_the_name_map() {
    let fabric = small();
    let names = NameMap::parse(&format!("{} top", fabric.switches().next().unwrap().guid()));
    let settings = settings().names(names.unwrap()).check(|now, _| {
        let switches = || now.fabric().switches().take(2);
        let finding = Finding::custom("mine", Severity::Warning, "so", "");
        vec![finding.at(switches().skip(1)).affecting(switches().take(1))]
    });
    let rig = Rig::of(Simulator::new(&fabric), settings);
    let places = rig.monitor.faults()[0].finding().places().map(|place| place.name());
    let other = rig.fabric().switches().nth(1).unwrap().description().unwrap().to_string();
    assert_eq!(Vec::from_iter(places), [&other, "top"]);
}

#[test]
fn a_check_of_ones_own_opens_and_closes() {
    let settings = settings().check(|now, _| {
        let high = now.fabric().switches().filter(|it| it.lid().is_some_and(|lid| lid.get() > 99));
        high.map(|it| Finding::custom("high-lid", Severity::Warning, "over 99", "").at([it]))
            .collect()
    });
    let mut rig = Rig::of(Simulator::new(&small()), settings);
    assert_eq!(
        rig.lines("move-lid spine-1-2 0 100")[1],
        "opened spine-1-2, warning high-lid: over 99"
    );
    assert_eq!(rig.lines("move-lid spine-1-2 0 99")[1], "closed spine-1-2, high-lid after 30 s");
}

#[test]
fn a_clock_that_jumps_closes_no_fault() {
    let week = Duration::from_secs(7 * 24 * 3600);
    for settings in [settings(), settings().forget_after(week)] {
        let mut rig = Rig::of(Simulator::new(&small()), settings);
        rig.events("power-off spine-1-2");
        assert_eq!(rig.after(40 * 24 * 60), NOTHING);
        assert_eq!(rig.after(1), NOTHING);
        assert_eq!(rig.checks(), ["missing-node"]);
    }
}

#[test]
fn the_verdict_is_unknown_while_the_monitor_is_blind() {
    let mut rig = Rig::new();
    let verdict = |rig: &Rig| rig.monitor.report().unwrap().verdict();
    rig.events("cut leaf-1-1 1");
    assert_eq!(verdict(&rig), Verdict::Unknown);
    assert!(rig.monitor.report().unwrap().summary().contains("no neighbour answers"));
    rig.events("restore");
    assert_eq!(verdict(&rig), Verdict::Healthy);
}

#[test]
fn the_grace_of_a_host_is_a_setting() {
    let settings = settings().rules(Rules::new().host_grace(Duration::ZERO));
    let mut rig = Rig::of(Simulator::new(&small()), settings);
    assert_eq!(
        rig.events("cut leaf-1-2 3")[0].opens.as_ref().unwrap().id(),
        rig.cable("leaf-1-2", 3)
    );
}

#[test]
fn errors_count_although_someone_clears_them() {
    let mut rig = Rig::new();
    rig.events("set leaf-1-2 5 PortRcvErrors 5000");
    assert_eq!(rig.lines("set leaf-1-2 5 PortRcvErrors 0"), NOTHING);
    rig.events("set leaf-1-2 5 PortRcvErrors 900");
    let evidence = rig.monitor.faults()[0].finding().evidence();
    assert_eq!(evidence, ["PortRcvErrors grew by 5900 to 900 at leaf-1-2 port 5"]);
}

#[test]
fn a_trickle_of_symbol_errors_is_added_up_until_it_is_a_rate() {
    let mut rig = Rig::new();
    rig.events("set leaf-1-2 5 SymbolErrorCounter 1");
    assert_eq!(rig.ids(), NOTHING, "one error is no rate");
    for errors in 2..60 {
        rig.events(&format!("set leaf-1-2 5 SymbolErrorCounter {}", 4 * errors));
    }
    assert_eq!(rig.checks(), ["counter-growing"]);
}

#[test]
fn accepting_a_mended_cable_ends_its_fault_whatever_its_totals() {
    let mut rig = Rig::new();
    let id = rig.cable("leaf-1-2", 5);
    rig.events("set leaf-1-2 5 SymbolErrorCounter 754");
    assert!(rig.monitor.accept(&id));
    // The old cable erred until it was pulled.
    rig.events("set leaf-1-2 5 SymbolErrorCounter 900;cut leaf-1-2 5;restore");
    assert_eq!(rig.ids(), NOTHING);
    assert_eq!(rig.after(10), NOTHING);
    rig.events("set leaf-1-2 5 SymbolErrorCounter 2000");
    assert_eq!(rig.ids(), [&id], "errors of the new cable count");

    rig.events("degrade leaf-2-1 2 1xNDR");
    rig.after(1);
    assert!(rig.checks().contains(&"link-degraded"));
    assert!(!rig.monitor.accept(&rig.cable("leaf-2-1", 2)), "the link would still be slow");
}

#[test]
fn the_loss_of_the_only_standby_is_an_event_and_a_warning() {
    let mut rig = Rig::new();
    let master = (rig.whole.origin().unwrap().key(), SmState::MASTER, 2);
    let standby = (PortKey::new(rig.node("spine-1-1").guid(), 0), SmState::STANDBY, 1);
    let mut with = |managers: &[_]| {
        rig.sim.set_subnet_managers(managers.iter().copied()).unwrap();
        (rig.lines(""), rig.checks().join(" "))
    };
    let arrival = (vec!["manager spine-1-1, stands by".to_owned()], String::new());
    assert_eq!(with(&[master, standby]), arrival);
    let (lines, checks) = with(&[master]);
    assert_eq!(
        (&lines[..], &*checks),
        (&["manager spine-1-1, no longer stands by".into()][..], "no-standby-sm")
    );
    assert_eq!(with(&[master, standby]), arrival);
    assert_eq!(with(&[(standby.0, SmState::MASTER, 1)]).1, "no-standby-sm", "it has taken over");
    assert!(rig.monitor.accept("no-standby-sm:all"));
    rig.events("");
    assert_eq!(rig.ids(), NOTHING);
}

#[test]
fn a_host_is_called_as_the_name_map_calls_it() {
    let (fabric, mut names) = (small(), NameMap::new());
    for adapter in fabric.cas() {
        let description = adapter.description().unwrap().to_string();
        names.insert(adapter.guid(), &description.replace("node-4", "login"));
    }
    let mut rig = Rig::of(Simulator::new(&fabric), settings().names(names));
    let lines = rig.lines("power-off node-4 mlx5_0;power-off node-4 mlx5_1");
    assert_eq!(lines, ["gone login, with 2 adapters"]);
}

#[test]
fn the_planes_of_a_cable_or_a_box_are_one_fault() {
    let fabric = Shape::fat_tree(8).radix(8).speed(LinkSpeed::XDR).build().unwrap();
    let mut rig = Rig::of(Simulator::new(&fabric), settings());
    let is_far = |name: &str| name.contains("leaf-1-2:");
    let mut trunks = fabric.cables().filter(|cable| cable.is_trunk());
    let trunk =
        trunks.find(|it| is_far(&it.ends()[0].node().description().unwrap().to_string())).unwrap();
    for link in trunk.links() {
        rig.sim.apply(ibnetdisc::sim::Change::Cut(link.ends()[0].key())).unwrap();
    }
    assert_eq!(rig.events("").len(), 1);
    assert_eq!(rig.checks(), ["missing-cable"]);
    assert_eq!(rig.events("restore").len(), 1);
    for chip in trunk.chassis()[0].chips() {
        rig.sim.apply(ibnetdisc::sim::Change::PowerOff(chip.guid())).unwrap();
    }
    let lines = rig.lines("");
    assert!(lines.len() == 1 && lines[0].ends_with("with 4 adapters and 4 cables"), "{lines:?}");
    assert_eq!(rig.checks(), ["missing-node"]);
}

#[test]
fn a_loss_from_before_the_first_look_can_be_accepted_too() {
    for change in ["power-off spine-1-2", "power-off leaf-2-2", "cut leaf-1-2 5", "cut leaf-1-2 3"]
    {
        let sim = Simulator::new(&small());
        sim.perform(change).unwrap();
        let mut rig = Rig::of(sim, settings());
        let [id] = rig.ids()[..] else { panic!("{change}: {:?}", rig.ids()) };
        let id = id.to_owned();
        assert!(rig.monitor.accept(&id), "{change}");
        rig.events("");
        assert_eq!(rig.ids(), NOTHING, "{change}");
    }
}
