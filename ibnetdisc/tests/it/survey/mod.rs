//! Surveys: what they ask, in which order, and what they make of it.

use std::sync::mpsc;
use std::time::Duration;

use fastrand::Rng;
use ibnetdisc::format::Thresholds;
use ibnetdisc::ibmad::transport::{self, Faulty, LocalPort};
use ibnetdisc::ibmad::wire::smp::{SmInfo, SmState};
use ibnetdisc::ibmad::wire::{Class, MadHeader};
use ibnetdisc::ibmad::{Client, Config, ErrorKind};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::{Counter, Lid, NodeType, Rate};
use ibnetdisc::{Discovery, Fabric, FabricBuilder, Observation, PortKey, Readings, Survey, Sweep};

use crate::fabrics::{cabled, client, guid, key, random, tapped};

mod identity;
mod stored;

/// Host 1 on switch 2 of 8 ports, which has both ports of host 3, and host 4.
fn subnet() -> Simulator {
    let links = [(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 2, 2), (1, 4, 3, 1)];
    Simulator::new(&cabled(&[(1, 1), (2, 8), (3, 2), (4, 1)], &links))
}

/// Hosts 1 and 2, each with four planes on switch 9.
fn planes() -> Fabric {
    let mut builder = FabricBuilder::new();
    let switch = builder.add_node(guid(9), NodeType::SWITCH, 8).unwrap();
    for number in [1, 2] {
        let host = builder.add_node(guid(number.into()), NodeType::CA, 4).unwrap();
        for plane in 1..=4 {
            let port = builder.port_mut(host, plane).unwrap();
            port.guid(guid(number.into())).lid(Lid::new(number.into()));
            builder.link((host, plane), (switch, number * 4 + plane - 4)).unwrap();
        }
        if number == 1 {
            builder.set_origin(host, 1).unwrap();
        }
    }
    builder.build()
}

fn symbol_errors(readings: &Readings, port: PortKey) -> Option<u64> {
    Some(readings.get(port)?.get(Counter::SYMBOL_ERRORS)?.value())
}

fn ports(readings: &Readings) -> Vec<PortKey> {
    readings.iter().map(|(port, _)| port).collect()
}

/// The observation, and the header of each answer.
fn watched(sim: &Simulator, survey: Survey) -> (Observation, Vec<MadHeader>) {
    let (sender, seen) = mpsc::channel();
    let found = tapped(sim, move |_, header, _| sender.send(header).is_ok()).run(survey).unwrap();
    (found, seen.try_iter().collect())
}

fn count(answers: &[MadHeader], class: Class) -> usize {
    answers.iter().filter(|header| header.class() == class).count()
}

#[test]
fn a_survey_gives_what_discovery_and_a_sweep_give_in_turn() {
    for seed in 0..60 {
        println!("seed {seed}");
        let fabric = random(&mut Rng::with_seed(seed));
        let sim = Simulator::new(&fabric);
        for (port, value) in fabric.ports().zip(1..) {
            sim.apply(Change::SetCounter(port.key(), Counter::SYMBOL_ERRORS, value)).unwrap();
        }
        let mut calm = client(&sim);
        let whole = calm.run(Discovery::new()).unwrap();
        let expected = calm.run(Sweep::new(&whole)).unwrap();

        let wire = Faulty::new(sim.attach_origin().unwrap(), seed).drop_percent(1);
        let mut client = Client::new(wire.max_delay(Duration::from_millis(20)));
        let first = client.run(Survey::new()).unwrap();
        for found in [client.run(Survey::again(&first)).unwrap(), first] {
            assert!(found.readings().iter().eq(expected.iter()));
            assert_eq!(found.readings().failures().len(), expected.failures().len());
            assert_eq!(found.readings().moved().len(), 0);
            assert_eq!(found.managers().unwrap().iter().count(), 1);
        }
    }
}

#[test]
fn counters_are_read_while_discovery_goes_on_and_each_only_once() {
    let sim = Simulator::demo();
    let (found, answers) = watched(&sim, Survey::new().managers(false));
    let last_smp = answers.iter().rposition(|header| header.class().is_smp()).unwrap();
    let early = count(&answers[..last_smp], Class::PERFORMANCE);
    let all = count(&answers, Class::PERFORMANCE);
    assert!(early * 2 > all, "{early} of {all}");
    let mut alone = client(&sim);
    alone.run(Sweep::new(found.fabric())).unwrap();
    // One more asks for the tick of the one port that has waited.
    assert_eq!(all as u64, alone.stats().gmps + 1);
    assert!(found.managers().is_none());
}

#[test]
fn nothing_is_asked_that_is_not_wanted() {
    let sim = subnet();
    let (found, answers) = watched(&sim, Survey::new().counters([]));
    assert!(answers.iter().all(|header| header.class().is_smp()));
    assert_eq!(ports(found.readings()), []);

    let (hosts, answers) = watched(&sim, Survey::new().node_types([NodeType::CA]));
    assert_eq!(ports(hosts.readings()), [key(1, 1), key(3, 1), key(3, 2), key(4, 1)]);
    assert_eq!((count(&answers, Class::SUBNET_ADMIN), count(&answers, Class::PERFORMANCE)), (1, 8));

    let (again, answers) = watched(&sim, Survey::again(&hosts));
    assert_eq!(count(&answers, Class::SUBNET_ADMIN), 0);
    assert_eq!(again.service_levels().iter().count(), 5);
}

#[test]
fn chosen_ports_are_read_alone_and_no_sum_stands_for_them() {
    let sim = subnet();
    let one_link = |survey: Survey| {
        survey.ports(|fabric| fabric.port(key(3, 2)).unwrap().link().unwrap().ends().into())
    };
    let (found, answers) = watched(&sim, one_link(Survey::new().only_errors(Thresholds::new())));
    assert_eq!(ports(found.readings()), [key(2, 3), key(3, 2)]);
    assert_eq!((found.readings().total(guid(2)), count(&answers, Class::PERFORMANCE)), (None, 4));

    let switch = found.fabric().node(guid(2)).unwrap();
    let some = client(&sim).run(Sweep::of_ports(switch.ports().skip(6))).unwrap();
    assert_eq!(ports(&some), [key(2, 7), key(2, 8)]);
}

#[test]
fn only_links_with_errors_need_both_ends() {
    let sim = Simulator::demo();
    let one_end = || Survey::new().discovery(Discovery::new().both_ends(false));
    let plain = client(&sim).run(one_end()).unwrap();
    let half_known = |found: &Observation| -> Vec<PortKey> {
        let ends = found.fabric().links().flat_map(|link| link.ends());
        ends.filter(|end| end.port_info().is_none()).map(|end| end.key()).collect()
    };
    let unread = half_known(&plain);
    for &port in &unread[..2] {
        let peer = plain.fabric().port(port).unwrap().peer().unwrap();
        sim.apply(Change::SetCounter(peer.key(), Counter::LINK_DOWNED, 1)).unwrap();
    }
    let survey = one_end().only_errors(Thresholds::new()).both_ends_of_errors(true);
    let found = client(&sim).run(survey).unwrap();
    let left = half_known(&found);
    assert!(!left.is_empty() && !left.contains(&unread[0]) && !left.contains(&unread[1]));
    assert!(found.fabric().port(unread[0]).unwrap().speed().is_some());
}

#[test]
fn no_counter_is_asked_before_its_service_level_is_known() {
    let sim = Simulator::demo();
    // The SA is slower than all of discovery, and puts every path on SL 5.
    let (sender, levels) = mpsc::channel();
    let mut is_first = true;
    let mut client = tapped(&sim, move |peer, header, data| match header.class() {
        Class::SUBNET_ADMIN => {
            data.iter_mut().skip(53 - 8).step_by(64).for_each(|sl| *sl = 5);
            !std::mem::take(&mut is_first)
        }
        Class::PERFORMANCE => sender.send(peer.sl()).is_ok(),
        _ => true,
    });
    let found = client.run(Survey::new()).unwrap();
    assert_eq!(found.service_levels().get(Lid::new(8)), Some(5));
    let levels: Vec<u8> = levels.try_iter().collect();
    assert!(levels.len() > 100 && levels.iter().all(|&level| level == 5));

    let mut no_sa = tapped(&sim, |_, header, _| header.class() != Class::SUBNET_ADMIN);
    let later = no_sa.run(Survey::again(&found).discovery(Discovery::new()).service_levels(true));
    let levels = later.as_ref().unwrap().service_levels();
    assert_eq!(levels.failure().map(|error| error.kind()), Some(ErrorKind::Timeout));
    assert_eq!(levels.get(Lid::new(8)), Some(5));
}

#[test]
fn a_manager_on_the_other_port_of_the_local_adapter_is_reached() {
    let sim = subnet();
    sim.set_subnet_managers([(key(3, 2), SmState::MASTER, 1)]).unwrap();
    let found = Client::new(sim.attach(key(3, 1)).unwrap()).run(Survey::new()).unwrap();
    let answers = found.managers().unwrap().iter();
    let states: Vec<_> = answers.map(|(port, info)| (port, info.unwrap().sm_state())).collect();
    assert_eq!(states, [(key(3, 2), SmState::MASTER)]);
}

#[test]
fn each_plane_is_read_and_the_planes_have_one_manager() {
    let sim = Simulator::new(&planes());
    sim.apply(Change::LidRoutedSmps(false)).unwrap();
    (1..=4).for_each(|n| {
        sim.apply(Change::SetCounter(key(2, n), Counter::SYMBOL_ERRORS, n.into())).unwrap()
    });
    let mut client = client(&sim);
    let first = client.run(Survey::new()).unwrap();
    for found in [client.run(Survey::again(&first)).unwrap(), first] {
        let counts = [1, 2, 3, 4].map(|plane| symbol_errors(found.readings(), key(2, plane)));
        assert_eq!(counts, [1, 2, 3, 4].map(Some));
        assert_eq!((found.readings().failures().len(), found.fabric().links().count()), (0, 8));
        assert_eq!(found.managers().unwrap().iter().count(), 1);
    }
    assert_eq!(client.stats().timeouts, 0);
}

#[test]
fn of_two_nodes_with_one_guid_the_second_is_the_failure() {
    let links = [(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 3, 1)];
    let sim = Simulator::new(&cabled(&[(1, 1), (2, 8), (3, 1), (3, 1)], &links));
    sim.apply(Change::SetCounter(key(3, 1), Counter::SYMBOL_ERRORS, 9)).unwrap();
    for seed in 0..20 {
        let wire = Faulty::new(sim.attach_origin().unwrap(), seed);
        let found =
            Client::new(wire.max_delay(Duration::from_millis(5))).run(Survey::new()).unwrap();
        let unread = found.readings().failures_in(found.fabric());
        let names: Vec<_> = unread.map(|(port, _)| port.node().description().unwrap()).collect();
        assert_eq!(names, ["node 3"]);
        assert_eq!(symbol_errors(found.readings(), key(3, 1)), Some(9));
    }
}

#[test]
fn rates_come_from_the_times_of_each_port() {
    let sim = subnet();
    let gigabits = |rate: u64| Rate::from_bits_per_second(rate * 1_000_000_000);
    sim.apply(Change::Traffic(key(3, 1), gigabits(50))).unwrap();
    sim.apply(Change::Traffic(key(2, 4), gigabits(150))).unwrap();
    sim.apply(Change::Grow(key(4, 1), Counter::SYMBOL_ERRORS, 1000)).unwrap();
    let mut client = client(&sim);
    let before = client.run(Survey::new()).unwrap();
    // Four seconds of timeouts pass.
    client.run(SmInfo::get(Lid::new(999))).unwrap_err();
    // The switch's ports are now read well after the sweep began.
    sim.apply(Change::Slow(guid(2), Duration::from_millis(1))).unwrap();
    let now = client.run(Survey::again(&before)).unwrap();

    let rates = now.readings().rates(key(4, 1), before.readings()).unwrap();
    assert!((rates.per_second(Counter::SYMBOL_ERRORS).unwrap() - 1000.0).abs() < 1.0);
    assert!(before.readings().rates(key(4, 1), now.readings()).is_none());
    let loads: Vec<_> = now.loads(&before).iter().map(ToString::to_string).collect();
    let busiest = ["150.0 Gb/s (75%) node 1/4 -> node 3/1", "50.0 Gb/s (25%) node 2/1 -> node 1/2"];
    assert_eq!((&loads[..2], loads.len()), (&busiest.map(String::from)[..], 4));
}

#[test]
fn on_omni_path_nothing_is_sent_and_the_error_names_the_tool_for_it() {
    let mut local = LocalPort::default();
    local.omni_path = true;
    let mut client = Client::new(transport::from_fn(local, |_, _| None));
    let errors = [client.run(Discovery::new()).err(), client.run(Survey::new()).err()];
    assert!(errors.into_iter().all(|error| error.unwrap().to_string().contains("opapaquery")));
    assert_eq!(client.stats().smps + client.stats().gmps, 0);
}

#[test]
fn a_longer_timeout_gives_the_table_of_paths_more_time() {
    let sim = Simulator::new(&cabled(&[(1, 1), (2, 3), (3, 1)], &[(0, 1, 1, 1), (1, 2, 2, 1)]));
    sim.set_subnet_managers([(key(3, 1), SmState::MASTER, 1)]).unwrap();
    let kept = client(&sim).run(Survey::new()).unwrap().shared_fabric();
    sim.apply(Change::Slow(guid(3), Duration::from_secs(50))).unwrap();
    let levels = |seconds| {
        let mut client =
            client(&sim).with_config(Config::new().timeout(Duration::from_secs(seconds)));
        let survey = Survey::of(kept.clone()).managers(false).node_types([NodeType::SWITCH]);
        client.run(survey).unwrap().service_levels().iter().count()
    };
    assert_eq!((levels(60), levels(1)), (3, 0));
}

#[test]
fn a_full_link_is_fully_loaded_at_any_speed() {
    use ibnetdisc::types::{LinkSpeed, LinkWidth};
    for (speed, megabits) in [
        (LinkSpeed::SDR, 8_000),
        (LinkSpeed::QDR, 32_000),
        (LinkSpeed::FDR10, 40_000),
        (LinkSpeed::FDR, 54_545),
        (LinkSpeed::HDR, 200_000),
    ] {
        let sim = subnet();
        sim.apply(Change::Degrade(key(4, 1), LinkWidth::X4, speed)).unwrap();
        let rate = Rate::from_bits_per_second(megabits * 1_000_000);
        sim.apply(Change::Traffic(key(4, 1), rate)).unwrap();
        let mut client = client(&sim);
        let before = client.run(Survey::new()).unwrap();
        sim.advance(Duration::from_secs(10));
        let now = client.run(Survey::again(&before)).unwrap();

        let usage = now.usage(&before, now.fabric().port(key(4, 1)));
        for share in [now.loads(&before)[0].share(), usage.sent_share(), usage.peak_share()] {
            assert!((share.unwrap() - 1.0).abs() < 0.001, "{speed}: {share:?}");
        }
    }
}

#[test]
fn what_was_counted_after_a_clear_is_a_lower_bound_everywhere() {
    let (sim, port) = (subnet(), key(4, 1));
    let mut client = client(&sim);
    sim.apply(Change::SetCounter(port, Counter::SYMBOL_ERRORS, 5000)).unwrap();
    let before = client.run(Survey::new()).unwrap();
    sim.advance(Duration::from_secs(10));
    sim.apply(Change::SetCounter(port, Counter::SYMBOL_ERRORS, 900)).unwrap();
    let now = client.run(Survey::again(&before)).unwrap();

    let growth = now.readings().growth(port, Counter::SYMBOL_ERRORS, before.readings()).unwrap();
    assert!(growth.was_cleared() && growth.at_least() == 900);
    let usage = now.usage(&before, now.fabric().port(port));
    assert_eq!(usage.errors_per_second().map(f64::round), Some(90.0));
    assert!(usage.are_errors_partial() && !usage.are_errors_saturated());
}

#[test]
fn a_survey_reads_registers_and_routes_and_a_checkup_judges_them() {
    use ibnetdisc::health::{Check, Checkup};
    let sim = Simulator::demo();
    let mut client = client(&sim);
    let bare = client.run(Survey::new()).unwrap();
    assert!(bare.phy().is_none() && bare.routing().is_none());

    let found = client.run(Survey::again(&bare).phy(true).routes(true)).unwrap();
    let stored: Observation =
        serde_json::from_str(&serde_json::to_string(&found).unwrap()).unwrap();
    for found in [found, stored] {
        let report = Checkup::of(&found).require([Check::RouteUnreachable]).run();
        assert!(report.findings().iter().any(|finding| finding.check() == Check::HighBer));
        let audit = found.routing().unwrap().audit(found.fabric());
        assert_eq!((audit.cut_off_pairs(), audit.unknown_pairs()), (0, 0));
    }

    let one = Survey::new().counters([]).phy(true).ports(|it| Vec::from_iter(it.origin()));
    let one = client.run(one).unwrap();
    assert_eq!((one.phy().unwrap().ports().len(), one.service_levels().iter().count()), (1, 1));
}
