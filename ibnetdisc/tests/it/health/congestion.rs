//! The ranking of ports that wait, and the roots of their waiting.

use std::time::{Duration, SystemTime};

use ibnetdisc::health::{Check, Checkup, Coverage, Finding, Place, Report, Severity, Verdict};
use ibnetdisc::ibmad::wire::{Attribute, Class, pma::PortSamplesControl};
use ibnetdisc::job::Job;
use ibnetdisc::monitor::{Monitor, Settings};
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::survey::{CongestionTree, Waiting};
use ibnetdisc::types::{Counter, LinkSpeed};
use ibnetdisc::{Discovery, Fabric, Observation, Survey, Sweep};

use crate::fabrics::{client, tapped};

/// Groups of 8 hosts on 4 rails. Ports 9 to 16 of a leaf lead to the spines, and all links are NDR.
fn site() -> Simulator {
    Simulator::new(&Shape::rail_optimised(32, 4).radix(16).build().unwrap())
}

fn after(changes: &[impl AsRef<str>]) -> Report {
    let sim = site();
    changes.iter().for_each(|change| sim.perform(change.as_ref()).unwrap());
    let before = client(&sim).run(Survey::new()).unwrap();
    sim.advance(Duration::from_secs(10));
    let now = client(&sim).run(Survey::again(&before)).unwrap();
    Checkup::of(&now).since(before.readings()).run()
}

/// Lets a port wait for this part of the time, and send so many Gb/s.
fn stall(port: &str, share: f64, gigabits: u32) -> [String; 2] {
    let ticks = (share * 6.25e9) as u64;
    [format!("grow {port} PortXmitWait {ticks}"), format!("traffic {port} {gigabits}")]
}

fn names(places: &[Place]) -> Vec<String> {
    places.iter().map(Place::to_string).collect()
}

fn roots(report: &Report) -> Vec<&Finding> {
    report.findings().iter().filter(|it| it.check() == Check::CongestionRoot).collect()
}

#[test]
fn a_slow_receiver_is_the_culprit_although_others_wait_longer() {
    let report = after(&["congest node-11 mlx5_2 1 40"]);
    let [root] = report.findings() else { panic!("{report:#?}") };
    assert_eq!((root.severity(), root.symptoms()[0].kind()), (Severity::Warning, "slow-receiver"));
    assert_eq!(names(root.culprits()), ["node-11 mlx5_2 port 1"]);
    assert_eq!(root.victims().filter(|place| place.name().starts_with("node-")).count(), 8);
    assert_ne!(report.congestion()[0].receiver(), root.culprits().first());
    assert_eq!(report.host("node-11").verdict(), Verdict::Warning);
}

#[test]
fn each_of_many_slow_receivers_is_found() {
    let stalls = (1..=8).flat_map(|port| stall(&format!("leaf-2-3 {port}"), 0.5, 100));
    let report = after(&Vec::from_iter(stalls));
    assert_eq!(roots(&report).len(), 8);
    assert!(roots(&report).iter().all(|root| root.severity() == Severity::Warning));
}

#[test]
fn a_full_port_is_a_note() {
    let report = after(&["congest node-11 mlx5_2 1 400"]);
    assert_eq!(report.verdict(), Verdict::Healthy, "{report:#?}");
    assert!(roots(&report)[0].symptoms()[0].kind().starts_with("full-link"));
}

#[test]
fn a_link_that_stalls_into_an_idle_switch_is_a_root_and_one_into_a_busy_switch_is_not() {
    let uplink = stall("leaf-2-3 9", 0.6, 40);
    let report = after(&[uplink.clone(), stall("node-9 mlx5_2 1", 0.8, 40)].concat());
    let [root] = roots(&report)[..] else { panic!("{report:#?}") };
    assert_eq!(root.symptoms()[0].kind(), "stalled-link");
    assert_eq!(names(root.affected()), ["node-9 mlx5_2 port 1"]);

    // Bursts that fill an exit for 60% of the time hold up the entry as long.
    let bursts = after(&[uplink, stall("spine-1-1 1", 0.0, 240)].concat());
    assert_eq!(bursts.findings(), []);
}

#[test]
fn a_job_finds_the_root_at_the_host_of_another() {
    let (sim, tick) = (site(), Duration::from_secs(1));
    let mut client = client(&sim);
    let job = Job::new(client.run(Discovery::new()).unwrap(), "node-[1,9]").unwrap();
    let mut look = |first: Survey, again: &dyn Fn(&_) -> Survey| {
        let before = client.run(first).unwrap();
        sim.advance(tick);
        let now = client.run(again(&before)).unwrap();
        [before, now]
    };
    let [before, now] = look(job.survey(), &|before| job.survey_again(before));
    assert!(job.survey_surroundings(&before, &now).is_none());

    let way = ["node-9 mlx5_2 1", "leaf-2-3 7"].map(|port| stall(port, 0.7, 40));
    way.iter().flatten().for_each(|change| sim.perform(change).unwrap());
    let [before, now] = look(job.survey(), &|before| job.survey_again(before));
    let checkup = Checkup::of(&now).since(before.readings()).job(&job);
    // The job's own links do not show why, so none of them is blamed.
    assert_eq!(checkup.run().findings(), []);

    let around = look(job.survey_surroundings(&before, &now).unwrap(), &Survey::again);
    let report = checkup.surroundings(&around).run();
    assert_eq!(names(roots(&report)[0].culprits()), ["node-15 mlx5_2 port 1"]);
}

#[test]
fn ports_are_ranked_by_their_rates_and_not_by_their_differences() {
    let sim = site();
    sim.perform("grow node-2 mlx5_0 1 PortXmitWait 1000").unwrap();
    sim.perform("grow node-3 mlx5_0 1 PortXmitWait 1100").unwrap();
    let fabric = client(&sim).run(Discovery::new()).unwrap();
    let sweep = || client(&sim).run(Sweep::new(&fabric)).unwrap();
    let before = sweep();
    // Its second reading comes late, so its difference is the larger.
    sim.perform("slow node-2 mlx5_0 100ms").unwrap();
    sim.advance(Duration::from_millis(100));
    let now = sweep();
    let report = Checkup::new(&fabric).readings(&now).since(&before).run();
    let [first, second] = report.congestion() else { panic!("{report:#?}") };
    assert_eq!(first.sender().name(), "node-3 mlx5_0");
    let growth = now.growth(first.sender().key().unwrap(), Counter::XMIT_WAIT, &before);
    assert!(growth.unwrap().at_least() < second.wait().value());
}

/// An EDR fabric whose nodes all give this `Tick`, in which one host takes so many Gb/s.
fn older_site(tick: u8, gigabits: u32) -> (Simulator, Fabric) {
    let shape = Shape::rail_optimised(32, 4).radix(16).speed(LinkSpeed::EDR);
    let fabric = shape.build().unwrap();
    let sim = Simulator::new(&fabric);
    for node in fabric.nodes() {
        sim.perform(&format!("tick {} {tick}", node.guid())).unwrap();
    }
    sim.perform(&format!("congest node-11 mlx5_2 1 {gigabits}")).unwrap();
    (sim, fabric)
}

fn two_surveys(sim: &Simulator) -> [Observation; 2] {
    let before = client(sim).run(Survey::new()).unwrap();
    sim.advance(Duration::from_secs(10));
    [before, client(sim).run(Survey::new()).unwrap()]
}

#[test]
fn a_root_is_found_whatever_the_length_of_a_tick() {
    for (tick, bytes) in [(3, 16), (7, 8), (31, 128), (255, 1024)] {
        let [before, now] = two_surveys(&older_site(tick, 10).0);
        let trees = CongestionTree::all(now.fabric(), before.readings(), now.readings());
        assert_eq!((trees[0].stalled() * 100.0).round(), 90.0, "{tick}");
        let report = Checkup::of(&now).since(before.readings()).run();
        let [root] = report.findings() else { panic!("{tick}: {report:#?}") };
        assert_eq!(names(root.culprits()), ["node-11 mlx5_2 port 1"]);
        let text = serde_json::to_string(&now).unwrap();
        let stored: Observation = serde_json::from_str(&text).unwrap();
        let waiting = Waiting::between(trees[0].root(), before.readings(), stored.readings());
        assert_eq!(waiting.unwrap().bytes_per_tick(), Some(bytes));

        let [before, now] = two_surveys(&older_site(tick, 100).0);
        assert_eq!(Checkup::of(&now).since(before.readings()).run().verdict(), Verdict::Healthy);
    }
}

#[test]
fn waiting_in_ticks_of_unknown_length_does_not_pass() {
    let (sim, fabric) = older_site(31, 10);
    let before = client(&sim).run(Sweep::new(&fabric)).unwrap();
    sim.advance(Duration::from_secs(10));
    let now = client(&sim).run(Sweep::new(&fabric)).unwrap();
    let report = Checkup::new(&fabric).readings(&now).since(&before).run();
    assert_eq!(report.coverage(Check::CongestionRoot), Coverage::Part);
}

#[test]
fn a_monitor_knows_the_length_of_a_tick_too() {
    let (sim, _) = older_site(31, 10);
    let mut monitor = Monitor::new(Settings::new());
    for seconds in [0, 10] {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        let sight = client(&sim).run(monitor.look(now));
        monitor.handle_sight(now, sight);
        sim.advance(Duration::from_secs(10));
    }
    assert_eq!(names(roots(monitor.report().unwrap())[0].culprits()), ["node-11 mlx5_2 port 1"]);
}

#[test]
fn one_agent_that_does_not_tell_its_tick_is_made_up_for_by_another() {
    // Only switches wait here, and all are of one model.
    let (sim, _) = older_site(31, 0);
    for leaf in ["leaf-1-1", "leaf-2-1"] {
        sim.perform(&format!("grow {leaf} 3 PortXmitWait 50000000")).unwrap();
    }
    let before = client(&sim).run(Survey::new()).unwrap();
    sim.advance(Duration::from_secs(10));
    let mut deaf = None;
    let mut client = tapped(&sim, move |from, header, _| {
        let asked = (header.class(), header.attribute_id());
        asked != (Class::PERFORMANCE, PortSamplesControl::ID)
            || *deaf.get_or_insert(from.lid()) != from.lid()
    });
    let now = client.run(Survey::new()).unwrap();
    assert!(client.stats().timeouts > 0);
    assert_eq!(roots(&Checkup::of(&now).since(before.readings()).run()).len(), 2);
}
