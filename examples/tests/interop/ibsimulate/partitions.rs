//! Keys and partitions as real OpenSM sets them up.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;

use fastrand::Rng;
use ibmad::wire::Key;
use ibmad::{Client, Config};
use ibnetdisc::health::{Check, Checkup, Outcome};
use ibnetdisc::partitions::PartitionFile;
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::{Discovery, Fabric, Node, Observation, Port, Survey};

use super::subnet::Subnet;

const SECURE: &str =
    "m_key 0x1234abcd\nm_key_protection_level 2\nm_key_lease_period 60\nsa_key 0x7777\n";

fn managed(fabric: &Fabric, rules: &str, settings: &str) -> Subnet {
    let sim = Simulator::new(fabric);
    sim.unconfigure();
    let mut subnet = Subnet::serve(sim);
    subnet.write("partitions.conf", rules);
    let settings = format!("partition_config_file partitions.conf\n{settings}");
    subnet.start_opensm(&settings, "SUBNET UP");
    assert!(!subnet.log(0).contains("PARSE ERROR"), "{rules}");
    subnet
}

/// The fabric with the port GUIDs that the simulator gives it.
fn served(design: &Fabric) -> Fabric {
    Client::new(Simulator::new(design).attach_origin().unwrap()).run(Discovery::new()).unwrap()
}

fn look(subnet: &Subnet) -> Observation {
    let config = Config::new().m_key(Key::new(0x1234_abcd));
    let mut client = Client::new(subnet.sim.attach_origin().unwrap()).with_config(config);
    client.run(Survey::new().counters([]).managers(false).partitions(true)).unwrap()
}

/// Rules in every spelling, which overrule each other. The manager stays a full member of the
/// default partition, since the SA shows only ports that the asker can reach.
fn random_rules(fabric: &Fabric, random: &mut Rng) -> String {
    let ports = Vec::from_iter(fabric.nodes().flat_map(Node::end_ports));
    let heads = ["Default=0x7fff", "Default", "a=0x10", "a", "b=0x8020", "32", "c=060", "d", "e"];
    let flags = ["", "", ",defmember=full", ", ipoib, defmember=limited", ",def=both, mtu=4"];
    let words = ["ALL", "ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS", "SELF", "0x99"];
    let mut rules = String::new();
    for _ in 0..random.usize(4..10) {
        write!(rules, "{}{} :", random.choice(heads).unwrap(), random.choice(flags).unwrap())
            .unwrap();
        for _ in 0..random.usize(1..7) {
            let guid = random.choice(&ports).unwrap().guid().unwrap();
            let member = match random.u8(..10) {
                0 => random.choice(words).unwrap().to_owned(),
                1 => guid.get().to_string(),
                _ => guid.to_string(),
            };
            let kind = random.choice(["", "", "=full", " = limited", "=both", "=f"]).unwrap();
            write!(rules, " {member}{kind}{}", random.choice([",", ",\n", " # why\n"]).unwrap())
                .unwrap();
        }
        rules += " NONE;\n";
    }
    rules + "Default=0x7fff : SELF=full;\n"
}

/// The pairs of LIDs between which OpenSM gives rdma-core's `saquery` a path.
fn paths(subnet: &Subnet) -> HashSet<(u16, u16)> {
    let run = subnet.theirs("saquery -t 20000 PR");
    assert_eq!(run.status, 0, "{}", run.stderr);
    let lids = |name: &'static str| {
        let values = run.stdout.lines().filter_map(move |line| line.trim().strip_prefix(name));
        values.map(|value| value.trim_start_matches('.').parse::<u16>().unwrap())
    };
    lids("slid").zip(lids("dlid")).collect()
}

#[test]
fn two_ports_can_talk_exactly_where_opensm_gives_a_path() {
    let design = Shape::rail_optimised(6, 2).build().unwrap();
    let mut answers = [0; 2];
    for seed in 0..8 {
        let rules = random_rules(&served(&design), &mut Rng::with_seed(seed));
        let settings = if seed % 2 == 0 { "" } else { "allow_both_pkeys TRUE\n" };
        let subnet = managed(&design, &rules, settings);
        let (found, paths) = (look(&subnet), paths(&subnet));
        let partitions = found.partitions().unwrap();
        let ports: Vec<Port<'_>> = found.fabric().nodes().flat_map(Node::end_ports).collect();
        for (&a, &b) in ports.iter().flat_map(|a| ports.iter().map(move |b| (a, b))) {
            let theirs = paths.contains(&(a.lid().unwrap().get(), b.lid().unwrap().get()));
            if a != b {
                let ours = partitions.between(&[a], &[b]).is_reachable();
                assert_eq!(ours, Some(theirs), "{a} and {b} under\n{rules}");
                answers[usize::from(theirs)] += 1;
            }
        }

        // We read the file as OpenSM did, and it wrote each host's table to its switch port.
        let file: PartitionFile = rules.parse().unwrap();
        let report = Checkup::of(&found).partition_file(&file).run();
        for check in [Check::PartitionMismatch, Check::PartitionUnenforced] {
            assert!(
                report.outcomes().any(|it| it == (check, Outcome::Passed)),
                "{rules}{:#?}",
                report.findings()
            );
        }
    }
    assert!(answers.iter().all(|&count| count > 200), "{answers:?}");
}

#[test]
fn the_tools_take_their_keys_from_opensms_own_folder() {
    let design = Shape::rail_optimised(3, 1).build().unwrap();
    let fabric = served(&design);
    let guid = |host| fabric.cas().nth(host).unwrap().port(1).unwrap().guid().unwrap();
    let rules = format!("red=0x10 : {}=full;\nblue=0x20 : {}=full;\n", guid(1), guid(2));
    let subnet = managed(&design, &rules, SECURE);
    let has_written = |name| fs::metadata(subnet.path(name)).is_ok_and(|file| file.len() > 0);
    subnet.wait_until("its cache", || {
        ["0/guid2mkey", "0/guid2lid", "0/neighbors"].into_iter().all(has_written)
    });
    let violations = || {
        Vec::from_iter(look(&subnet).partitions().unwrap().iter().map(|it| it.1.violations().m_key))
    };
    let before = violations();

    subnet.write("sa.conf", "sa_key=0x7777\n");
    for line in [
        "ibhealth --keys 0 --partitions partitions.conf",
        "ibhealth -z sa.conf --from-sa --partitions partitions.conf",
        "smpquery --keys 0 nodeinfo 2",
    ] {
        let run = subnet.ours(&format!("{line} -t 20000"));
        assert_eq!(run.status, 0, "{line}\n{}{}", run.stdout, run.stderr);
    }
    assert_eq!(violations(), before);
    let untrusted = subnet.ours("ibpartitions --from-sa -t 20000");
    assert!(untrusted.status == 3 && untrusted.stderr.contains("sa_key"), "{}", untrusted.stderr);
}
