//! One job: which links are its, what reading them costs, and what is found on them.

use std::collections::BTreeSet;
use std::time::Duration;

use ibnetdisc::health::{Check, Checkup, Report, Severity, Verdict};
use ibnetdisc::ibmad::Client;
use ibnetdisc::job::Job;
use ibnetdisc::routes::Routing;
use ibnetdisc::sim::{Change, Shape, Simulator};
use ibnetdisc::structure::Structure;
use ibnetdisc::types::{Counter, LinkSpeed, NodeType};
use ibnetdisc::{Discovery, Fabric, FabricBuilder, Link, Node, Port, PortKey, Survey};

use crate::fabrics::{client, guid};

/// Four groups of four hosts, each with a leaf on each of two rails.
fn site() -> (Simulator, Fabric) {
    discovered(Shape::rail_optimised(16, 2).radix(8))
}

fn discovered(shape: Shape) -> (Simulator, Fabric) {
    let sim = Simulator::new(&shape.build().unwrap());
    let fabric = client(&sim).run(Discovery::new()).unwrap();
    (sim, fabric)
}

fn node<'a>(fabric: &'a Fabric, name: &str) -> Node<'a> {
    fabric.nodes().find(|node| node.description().unwrap() == name).unwrap()
}

fn adapter<'a>(fabric: &'a Fabric, name: &str) -> Port<'a> {
    node(fabric, name).port(1).unwrap()
}

fn names(link: Link<'_>) -> BTreeSet<PortKey> {
    link.ends().map(Port::key).into()
}

fn links(job: &Job) -> BTreeSet<BTreeSet<PortKey>> {
    job.fabric().links().map(names).collect()
}

fn perform(sim: &Simulator, changes: &[&str]) {
    changes.iter().for_each(|words| sim.perform(words).unwrap());
}

fn refreshed(sim: &Simulator, kept: &Fabric, hosts: &str) -> Job {
    client(sim).run(Job::new(kept.clone(), hosts).unwrap().refresh()).unwrap()
}

fn report(sim: &Simulator, job: &Job) -> Report {
    Checkup::of(&client(sim).run(job.survey()).unwrap()).job(job).run()
}

fn found(sim: &Simulator, job: &Job) -> Vec<Check> {
    report(sim, job).findings().iter().map(|finding| finding.check()).collect()
}

fn mads(client: &Client) -> u64 {
    client.stats().smps + client.stats().gmps
}

/// Switches with random cables, and two adapters of each of six hosts anywhere on them.
fn tangle(random: &mut fastrand::Rng) -> Fabric {
    let mut builder = FabricBuilder::new();
    let switches: Vec<_> =
        (1..=9).map(|n| builder.add_node(guid(100 + n), NodeType::SWITCH, 40).unwrap()).collect();
    let mut used = [0; 9];
    let mut socket = |switch: usize| {
        used[switch] += 1;
        (switches[switch], used[switch])
    };
    for cable in 1..14 {
        let near = if cable < 9 { cable } else { random.usize(1..9) };
        builder.link(socket(near), socket(random.usize(..near))).unwrap();
    }
    for n in 0..12 {
        let adapter = builder.add_node(guid(n + 1), NodeType::CA, 1).unwrap();
        builder.node_mut(adapter).description(&*format!("h{} mlx5_{}", n / 2, n % 2));
        builder.link((adapter, 1), socket(random.usize(..9))).unwrap();
        builder.set_origin(adapter, 1).unwrap();
    }
    builder.build()
}

/// Each path of so many links between two ports, by trying all.
fn paths<'a>(from: Port<'a>, to: Port<'a>, length: usize) -> Vec<Vec<Link<'a>>> {
    let (Some(far), Some(link)) = (from.peer(), from.link()) else { return Vec::new() };
    match length {
        1 => Vec::from_iter((far == to).then(|| vec![link])),
        _ if !far.node().is_switch() => Vec::new(),
        _ => {
            let rests = far.node().ports().flat_map(|exit| paths(exit, to, length - 1));
            rests.map(|rest| [vec![link], rest].concat()).collect()
        }
    }
}

#[test]
fn a_job_has_the_links_that_each_pair_of_its_adapters_gives() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..12 {
        let sim = Simulator::new(&tangle(&mut random));
        let mut client = client(&sim);
        let fabric = client.run(Discovery::new()).unwrap();
        let tables = client.run(Routing::read(&fabric)).unwrap();
        let ports =
            (0..6).map(|n| (n / 2, adapter(&fabric, &format!("h{} mlx5_{}", n / 2, n % 2))));
        let (mut shortest, mut routed) = (BTreeSet::new(), BTreeSet::new());
        for (host, from) in ports.clone() {
            for (_, to) in ports.clone().filter(|&(other, _)| other != host) {
                let hops = tables.trace(from, to.lid().unwrap()).unwrap();
                routed.extend(hops.iter().map(|hop| BTreeSet::from([hop.exit(), hop.entry()])));
                shortest.extend(paths(from, to, hops.len()).into_iter().flatten().map(names));
            }
        }
        assert_eq!(links(&Job::new(fabric.clone(), "h[0-2]").unwrap()), shortest);
        let job = refreshed(&sim, &fabric, "h[0-2]");
        assert_eq!((links(&job), job.was_outdated()), (shortest, false));
        assert_eq!(links(&client.run(job.follow_tables()).unwrap()), routed);
    }
}

#[test]
fn a_job_says_what_it_spans() {
    let fabric = Shape::fat_tree(64).radix(8).build().unwrap();
    for (hosts, span) in [("node-3", (1, 1)), ("node-[1-5]", (2, 1)), ("node-[16-17]", (2, 2))] {
        let job = Job::new(fabric.clone(), hosts).unwrap();
        assert_eq!((job.leaves(), job.pods().unwrap()), span, "{hosts}");
    }
    assert_eq!(Job::new(fabric.clone(), "node-3").unwrap().fabric().links().count(), 1);
    let error = Job::new(fabric, "nod-7").unwrap_err().to_string();
    assert!(error.starts_with("no host is called nod-7; the nearest names are node-7"), "{error}");
}

#[test]
fn a_kept_fabric_saves_most_mads_and_the_bad_cable_comes_first() {
    let (sim, kept) = discovered(Shape::rail_optimised(256, 4).radix(32));
    let uplink = adapter(&kept, "node-20 mlx5_1").peer().unwrap().node().port(30).unwrap();
    let leaf = uplink.node().guid();
    perform(
        &sim,
        &[
            &format!("grow {leaf} 30 SymbolErrorCounter 40"),
            &format!("grow {leaf} 2 PortRcvRemotePhysicalErrors 900"),
            &format!("grow {leaf} 3 PortXmitWait 1250000000"),
            &format!("traffic {leaf} 4 300"),
            "grow 'node-99 mlx5_0' 1 SymbolErrorCounter 5000",
        ],
    );
    let mut whole = client(&sim);
    let before = whole.run(Survey::new()).unwrap();
    whole.run(Survey::again(&before)).unwrap();

    let mut client = client(&sim);
    let job = client.run(Job::new(kept.clone(), "node-[17-32]").unwrap().refresh()).unwrap();
    let before = client.run(job.survey()).unwrap();
    sim.advance(Duration::from_secs(10));
    let now = client.run(job.survey_again(&before)).unwrap();
    let ranked = client.run(job.rank(&before, &now)).unwrap();
    assert!(5 * mads(&client) < mads(&whole), "{} of {}", mads(&client), mads(&whole));

    for (used, number) in ranked.iter().zip([30, 2, 3, 4]) {
        assert!(names(used.link()).contains(&PortKey::new(leaf, number)), "{used:?}");
    }
    assert_eq!(ranked[0].errors_per_second().unwrap().round(), 40.0);
    // 1.25e9 ticks of 8 bytes are 80 of 400 Gb.
    assert_eq!((ranked[2].stalled().unwrap() * 100.0).round(), 20.0);
    assert_eq!((ranked[3].load().unwrap().share().unwrap() * 100.0).round(), 75.0);
    assert_eq!((ranked[4].errors_per_second(), ranked[4].stalled()), (Some(0.0), Some(0.0)));
    let report = Checkup::of(&now).since(before.readings()).job(&job).run();
    let faults = report.findings().iter().filter(|it| it.severity().name() != "info");
    let faults: Vec<BTreeSet<_>> =
        faults.map(|it| it.ends().iter().filter_map(|end| end.key()).collect()).collect();
    // The port that waits carries nothing, so its host is a slow receiver.
    assert_eq!(faults, [names(uplink.link().unwrap()), names(ranked[2].link())]);
}

#[test]
fn a_link_that_shows_no_errors_is_not_taken_for_clean() {
    let (sim, kept) = site();
    let job = refreshed(&sim, &kept, "node-[5-6]");
    let (stuck, hung) = (adapter(&kept, "node-6 mlx5_1"), adapter(&kept, "node-5 mlx5_0"));
    sim.apply(Change::SetCounter(stuck.key(), Counter::SYMBOL_ERRORS, u64::MAX)).unwrap();
    let mut client = client(&sim);
    let before = client.run(job.survey()).unwrap();
    sim.apply(Change::Silence(hung.node().guid())).unwrap();
    let now = client.run(job.survey_again(&before)).unwrap();
    let ranked = client.run(job.rank(&before, &now)).unwrap();
    assert!(ranked[0].is_saturated() && names(ranked[0].link()).contains(&stuck.key()));
    let hung = ranked.iter().find(|used| names(used.link()).contains(&hung.key())).unwrap();
    assert_eq!((hung.errors_per_second(), hung.stalled()), (None, None));
}

#[test]
fn a_fault_is_found_in_the_job_and_left_alone_outside_it() {
    let (_, fabric) = site();
    let leaf = adapter(&fabric, "node-6 mlx5_1").peer().unwrap().node().guid();
    for (change, of_kept, of_discovered) in [
        ("degrade 'node-6 mlx5_1' 1 1xNDR", Check::LinkDegraded, Check::LinkDegraded),
        ("cut 'node-6 mlx5_1' 1", Check::MissingNode, Check::MissingAdapter),
        ("silence 'node-6 mlx5_1'", Check::NoAnswer, Check::NoAnswer),
        (
            "set 'node-6 mlx5_1' 1 PortRcvErrors 99",
            Check::CounterThreshold,
            Check::CounterThreshold,
        ),
        (&format!("cut {leaf} 7"), Check::MissingCable, Check::MissingUplink),
    ] {
        let (sim, kept) = site();
        perform(&sim, &[change]);
        let today = client(&sim).run(Discovery::new()).unwrap();
        let job = refreshed(&sim, &kept, "node-[5-6]");
        assert_eq!((found(&sim, &job), job.was_outdated()), (vec![of_kept], false), "{change}");
        let job = Job::new(today.clone(), "node-[5-6]").unwrap();
        assert_eq!(found(&sim, &job), [of_discovered], "{change}");
        // A job on one host of the same leaves uses none of those links.
        for hosts in ["node-[9-13]", "node-7"] {
            for job in [refreshed(&sim, &kept, hosts), Job::new(today.clone(), hosts).unwrap()] {
                assert_eq!(found(&sim, &job), [], "{change}, {hosts}");
                assert_eq!(report(&sim, &job).verdict(), Verdict::Healthy);
            }
        }
    }
}

#[test]
fn a_first_look_at_a_job_finds_the_dead_switches_that_it_would_use() {
    let rails = Shape::rail_optimised(16, 4).radix(16);
    let one_group = Shape::rail_optimised(8, 4).radix(16);
    let three_tiers = Shape::fat_tree(64).radix(8);
    for (shape, change, hosts, is_felt) in [
        (&rails, "power-off spine-1-[2-4]", "node-[1-16]", true),
        (&rails, "power-off spine-1-2", "node-[3-4]", true),
        (&rails, "power-off leaf-2-3", "node-[1-8]", false),
        (&one_group, "power-off leaf-1-3", "node-[1-8]", true),
        (&three_tiers, "power-off core-2-2", "node-[1,64]", true),
        (&three_tiers, "power-off core-2-2", "node-[1-16]", false),
        (&three_tiers, "power-off spine-3-2", "node-[1-32]", false),
        (&three_tiers, "power-off node-[3-8]", "node-[1-2],node-[9-32]", false),
    ] {
        let sim = Simulator::new(&shape.build().unwrap());
        perform(&sim, &[change]);
        let job = Job::new(client(&sim).run(Discovery::new()).unwrap(), hosts).unwrap();
        let expected = if is_felt { &[Check::MissingSwitch][..] } else { &[] };
        assert_eq!(found(&sim, &job), expected, "{change}, {hosts}");
    }
}

#[test]
fn a_job_whose_hosts_may_all_have_lost_a_rail_is_unknown() {
    for (shape, dead, verdict) in [
        (Shape::rail_optimised(8, 2), "leaf-1-2", Verdict::Unknown),
        (Shape::rail_optimised(24, 2).radix(16), "leaf-[1-3]-2", Verdict::Unknown),
        (Shape::fat_tree(24).radix(16), "leaf-1-3", Verdict::Healthy),
        (Shape::fat_tree(32).radix(16), "leaf-1-[2-3]", Verdict::Healthy),
    ] {
        let sim = Simulator::new(&shape.build().unwrap());
        let today = || client(&sim).run(Discovery::new()).unwrap();
        let job = Job::new(today(), "node-[2-8]").unwrap();
        assert_eq!(report(&sim, &job).verdict(), Verdict::Healthy);

        perform(&sim, &[&format!("power-off {dead}")]);
        for job in
            [Job::new(today(), "node-[2-8]").unwrap(), refreshed(&sim, &today(), "node-[2-8]")]
        {
            assert_eq!(report(&sim, &job).verdict(), verdict, "{dead}");
        }
    }
}

#[test]
fn a_job_takes_for_half_rate_cards_what_the_whole_fabric_does() {
    for (slow, expected) in [(4, &[Check::LinkDegraded][..]), (8, &[])] {
        let sim = Simulator::new(&Shape::fat_tree(32).radix(16).build().unwrap());
        (1..=slow).for_each(|port| perform(&sim, &[&format!("degrade leaf-1-2 {port} 2xNDR")]));
        let job = Job::new(client(&sim).run(Discovery::new()).unwrap(), "node-[9-12]").unwrap();
        let report = report(&sim, &job);
        let faults = report.findings().iter().filter(|it| it.severity() > Severity::Info);
        assert_eq!(Vec::from_iter(faults.map(|it| it.check())), expected);
    }
}

#[test]
fn a_spine_without_uplinks_is_missed_by_the_jobs_that_leave_its_pod() {
    let sim = Simulator::new(&Shape::fat_tree(64).radix(8).build().unwrap());
    (5..=8).for_each(|port| perform(&sim, &[&format!("cut spine-3-4 {port}")]));
    let uplinks = [Check::MissingUplink];
    for (hosts, expected) in
        [("node-[1,33]", &uplinks[..]), ("node-[33-48]", &[]), ("node-[1,17]", &[])]
    {
        let job = Job::new(client(&sim).run(Discovery::new()).unwrap(), hosts).unwrap();
        assert_eq!(found(&sim, &job), expected, "{hosts}");
    }
}

#[test]
fn a_chip_that_has_lost_the_links_of_a_job_is_not_gone() {
    let fabric = Shape::fat_tree(16).radix(8).speed(LinkSpeed::XDR).build().unwrap();
    let sim = Simulator::new(&fabric);
    (1..=4).for_each(|port| perform(&sim, &[&format!("cut MF0;leaf-1-2:Q3400_RA/U1 {port}")]));
    for hosts in ["node-[1-16]", "node-[5-6]"] {
        let job = Job::new(client(&sim).run(Discovery::new()).unwrap(), hosts).unwrap();
        assert_eq!(found(&sim, &job), [Check::LinkDegraded], "{hosts}");
    }
}

#[test]
fn the_dark_ports_around_a_job_tell_of_its_own_hosts_only() {
    for (rails, cut) in [(2, 6..=8), (2, 3..=8), (4, 2..=8), (4, 1..=8)] {
        let sim = Simulator::new(&Shape::rail_optimised(8, rails).build().unwrap());
        cut.clone().for_each(|port| perform(&sim, &[&format!("cut leaf-1-2 {port}")]));
        let job = Job::new(client(&sim).run(Discovery::new()).unwrap(), "node-7").unwrap();
        assert_eq!(found(&sim, &job), [Check::MissingAdapter], "{rails} rails, {cut:?}");
    }
    let (sim, _) = site();
    perform(&sim, &["set leaf-1-1 3 SymbolErrorCounter 5000", "power-off node-3"]);
    let job = Job::new(client(&sim).run(Discovery::new()).unwrap(), "node-[1-2]").unwrap();
    assert_eq!(found(&sim, &job), []);
}

#[test]
fn a_fabric_that_was_kept_on_another_host_serves() {
    let (sim, kept) = site();
    let mut client = Client::new(sim.attach(adapter(&kept, "node-15 mlx5_1").key()).unwrap());
    let job = Job::new(kept, "node-[2-6]").unwrap();
    let again = client.run(job.clone().refresh()).unwrap();
    assert_eq!((links(&again), again.was_outdated()), (links(&job), false));
    let report = Checkup::of(&client.run(again.survey()).unwrap()).job(&again).run();
    assert_eq!(report.verdict(), Verdict::Healthy);
}

#[test]
fn only_a_change_that_matters_makes_a_kept_fabric_outdated() {
    let (sim, whole) = site();
    perform(&sim, &["cut 'node-6 mlx5_1' 1"]);
    let kept = client(&sim).run(Discovery::new()).unwrap();
    assert_eq!(found(&sim, &refreshed(&sim, &kept, "node-6")), [Check::MissingAdapter]);
    perform(&sim, &["restore"]);
    assert!(!refreshed(&sim, &kept, "node-[7-8]").was_outdated());
    let job = refreshed(&sim, &kept, "node-6");
    assert_eq!((job.was_outdated(), job.fabric().links().count()), (true, 2));

    let leaf = adapter(&whole, "node-6 mlx5_1").peer().unwrap().node().guid();
    perform(&sim, &[&format!("power-off {leaf}")]);
    let job = refreshed(&sim, &whole, "node-[5-6]");
    assert_eq!((job.was_outdated(), found(&sim, &job)), (true, vec![Check::MissingNode]));
}

#[test]
fn the_tables_are_followed_off_the_shortest_paths_and_into_faults() {
    let (sim, kept) = site();
    let (to, aside) = (adapter(&kept, "node-6 mlx5_0"), adapter(&kept, "node-16 mlx5_0"));
    let [leaf, other] = [to, aside].map(|port| port.peer().unwrap().node());
    let start = adapter(&kept, "node-5 mlx5_1").peer().unwrap().node();
    let [spine, next] = [5, 8].map(|number| start.port(number).unwrap().peer().unwrap().node());
    let route = |from: Node<'_>, to_node: Option<Node<'_>>| {
        let exit = to_node.map(|node| {
            from.ports().find(|port| port.peer().map(Port::node) == Some(node)).unwrap().number()
        });
        sim.set_route(from.guid(), to.lid().unwrap(), exit).unwrap();
    };
    let followed =
        || client(&sim).run(refreshed(&sim, &kept, "node-[5-6]").follow_tables()).unwrap();
    assert!(followed().fabric().node(other.guid()).is_none());

    for (from, to) in [(start, spine), (spine, other), (other, next), (next, leaf)] {
        route(from, Some(to));
    }
    assert!(followed().fabric().node(other.guid()).is_some());
    assert_eq!(found(&sim, &followed()), []);
    route(other, Some(spine));
    assert_eq!(found(&sim, &followed()), [Check::RouteLoop]);
    route(spine, None);
    assert_eq!(found(&sim, &followed()), [Check::RouteUnreachable]);
    let others = client(&sim).run(refreshed(&sim, &kept, "node-[7-8]").follow_tables()).unwrap();
    assert_eq!(found(&sim, &others), []);
    assert_eq!(Structure::of(others.fabric()).hosts().len(), 2);
}
