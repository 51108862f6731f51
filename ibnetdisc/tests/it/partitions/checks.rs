//! Each check with its fault, with that fault everywhere, and with what only looks like it.

use ibnetdisc::Survey;
use ibnetdisc::health::{Check, Checkup, Coverage, Outcome, Report, Severity, Verdict};
use ibnetdisc::ibmad::Client;
use ibnetdisc::ibmad::wire::smp::{NodeInfo, PKeyTable, SmState};
use ibnetdisc::partitions::PartitionFile;
use ibnetdisc::sim::{Change, Shape, Simulator};
use ibnetdisc::types::{LinkSpeed, PKey};

use super::{M_KEY, client, look, open, perform, ports, protect, tenants};

fn outcome(report: &Report, check: Check) -> Option<Outcome> {
    report.outcomes().find_map(|(it, outcome)| (it == check).then_some(outcome))
}

/// The findings of a report, as `severity check culprits`, with the first two culprits.
fn lines(report: &Report) -> Vec<String> {
    let line = |finding: &ibnetdisc::health::Finding| {
        let mut names = Vec::from_iter(finding.culprits().iter().map(|it| it.name().to_owned()));
        names.sort();
        let shown = if names.len() > 2 { format!("x{}", names.len()) } else { names.join(",") };
        format!("{} {} {shown}", finding.severity(), finding.name())
    };
    report.findings().iter().map(line).collect()
}

fn judged(sim: &Simulator) -> Vec<String> {
    lines(&Checkup::of(&look(sim)).run())
}

fn after(rails: u8, changes: &[&str]) -> Vec<String> {
    let sim = tenants(rails);
    perform(&sim, changes);
    judged(&sim)
}

/// Changes that move one adapter of these hosts from a partition into another, or into none.
fn moved(hosts: impl Iterator<Item = u8>, adapter: &str, to: Option<&str>) -> Vec<String> {
    let mut changes = Vec::new();
    for host in hosts {
        let own = if host <= 8 { "0x10" } else { "0x20" };
        changes.push(format!("leave node-{host} {adapter} {own}"));
        changes.extend(to.map(|key| format!("join node-{host} {adapter} {key}")));
    }
    changes
}

fn warnings(rails: u8, changes: &[Vec<String>]) -> Vec<String> {
    let changes = Vec::from_iter(changes.iter().flatten().map(String::as_str));
    after(rails, &changes).into_iter().filter(|line| !line.starts_with("info")).collect()
}

#[test]
fn sound_tenants_have_no_finding_and_a_fabric_without_tenants_only_notes() {
    let report = Checkup::of(&look(&tenants(4))).run();
    assert_eq!((lines(&report), report.verdict()), (vec![], Verdict::Healthy));
    assert_eq!(outcome(&report, Check::TenantsJoined), Some(Outcome::Passed));

    let sim = open(2);
    perform(&sim, &["join node-[1-16] 0x8030", "enforce leaf-1-1 off", "leave node-3 mlx5_1 0x30"]);
    let report = Checkup::of(&look(&sim)).run();
    assert_eq!((report.findings().len(), report.verdict()), (3, Verdict::Healthy));
}

#[test]
fn tenants_on_xdr_planes_are_judged_alike() {
    let sim = Simulator::new(&Shape::rail_optimised(4, 2).speed(LinkSpeed::XDR).build().unwrap());
    perform(&sim, &["join node-[2-4] 0x7fff", "join node-[2-3] 0x8010", "join node-4 0x8020"]);
    protect(&sim, 2);
    assert_eq!(judged(&sim), [""; 0]);
}

#[test]
fn a_full_member_of_the_default_partition_joins_the_tenants() {
    assert_eq!(after(2, &["join node-3 mlx5_1 0xffff"]), ["critical tenants-joined node-3 mlx5_1"]);
    assert_eq!(after(2, &["join node-[2-16] 0xffff"]), ["critical tenants-joined x30"]);
    // Limited members of one storage partition cannot talk, so it does not excuse them.
    let with_storage = ["join node-[2-15] 0x30", "join node-3 0xffff"];
    assert!(after(1, &with_storage)[0].starts_with("critical tenants-joined node-3"));
    // The manager's host is a tenant's, and another host only watches.
    assert_eq!(after(1, &["join node-1 0x8010"]), [""; 0]);
    let watcher = ["leave node-16 0x20", "join node-16 0xffff"];
    assert_eq!(after(1, &watcher), ["info tenants-joined node-16 mlx5_0"]);
    assert_eq!(after(1, &["join node-[1-16] 0x8030"]), ["info tenants-joined "]);
    // All of red has joined blue.
    assert_eq!(after(1, &["join node-[2-8] 0x8020"]), ["info tenants-joined "]);
}

#[test]
fn a_tenant_that_starts_a_standby_manager_is_still_judged() {
    let with_standby = |changes: &[&str]| {
        let sim = tenants(1);
        let found = look(&sim);
        let port = |host| ports(found.fabric(), host)[0].key();
        let managers =
            [(port("node-1"), SmState::MASTER, 2), (port("node-3"), SmState::STANDBY, 1)];
        sim.set_subnet_managers(managers).unwrap();
        perform(&sim, changes);
        judged(&sim)
    };
    assert_eq!(with_standby(&[]), [""; 0]);
    assert_eq!(with_standby(&["join node-3 0xffff"]), ["critical tenants-joined node-3 mlx5_0"]);
    let alone = ["join node-3 0xffff", "leave node-3 0x10", "join node-3 0x8030"];
    assert_eq!(with_standby(&alone), ["critical tenants-joined node-3 mlx5_0"]);
    // The operator's own is in no tenant, in a partition for managers, or in all.
    let managing = ["join node-3 0xffff", "leave node-3 0x10", "join node-[1,3] 0x8001"];
    assert_eq!(with_standby(&managing), [""; 0]);
    assert_eq!(with_standby(&["join node-3 0xffff", "leave node-3 0x10"]), [""; 0]);
    assert_eq!(with_standby(&["join node-3 0xffff", "join node-3 0x8020"]), [""; 0]);
}

#[test]
fn an_adapter_in_another_tenant_than_its_host_is_named() {
    for rails in [2, 4] {
        for adapter in ["mlx5_0", "mlx5_1"] {
            let expected = [format!("warning mixed-tenants node-12 {adapter}")];
            assert_eq!(
                warnings(rails, &[vec![format!("join node-12 {adapter} 0x8010")]]),
                expected
            );
            assert_eq!(warnings(rails, &[moved(12..=12, adapter, None)]), expected);
        }
        let expected = ["warning mixed-tenants node-12 mlx5_1"];
        assert_eq!(warnings(rails, &[moved(12..=12, "mlx5_1", Some("0x8010"))]), expected);
        // Every blue host has the same slip.
        assert_eq!(warnings(rails, &[moved(9..=16, "mlx5_1", Some("0x8010"))]).len(), 8);
        assert_eq!(warnings(rails, &[moved(9..=16, "mlx5_1", None)]).len(), 8);
        let also = Vec::from_iter((9..=16).map(|host| format!("join node-{host} mlx5_1 0x8010")));
        assert_eq!(warnings(rails, &[also]).len(), 8);
    }
}

#[test]
fn storage_adapters_and_hosts_that_serve_all_tenants_are_left_alone() {
    let server = || Vec::from(["leave node-16 0x20", "join node-16 0x8030"].map(String::from));
    for rails in [2, 4] {
        for adapter in ["mlx5_0", "mlx5_1"] {
            assert_eq!(warnings(rails, &[moved(2..=15, adapter, Some("0x30")), server()]), [""; 0]);
            assert_eq!(warnings(rails, &[moved(2..=16, adapter, None)]), [""; 0]);
        }
        assert_eq!(warnings(rails, &[moved(2..=8, "mlx5_1", Some("0x30")), server()]), [""; 0]);
    }
    // One storage adapter among the others has slipped into a tenant.
    let slip = vec!["join node-4 mlx5_1 0x8020".to_owned()];
    let found = warnings(4, &[moved(2..=15, "mlx5_1", Some("0x30")), server(), slip]);
    assert_eq!(found, ["warning mixed-tenants node-4 mlx5_1"]);
    assert_eq!(
        after(2, &["join node-16 0x8010"]),
        ["info mixed-tenants node-16 mlx5_0,node-16 mlx5_1"]
    );
}

#[test]
fn a_switch_port_must_enforce_its_hosts_table() {
    assert_eq!(after(1, &["enforce leaf-1-1/3 off"]), ["warning partition-unenforced leaf-1-1"]);
    assert_eq!(after(1, &["enforce leaf-1-1 off"]), ["warning partition-unenforced x16"]);

    let sim = tenants(2);
    let found = look(&sim);
    let edge = ports(found.fabric(), "node-5 mlx5_0")[0].peer().unwrap();
    // The order of a table, and a limited key beside the full one, make no difference.
    let write = |given: [u16; 3]| {
        let (mut table, mut keys) = (PKeyTable::default(), [PKey::new(0); 32]);
        keys[7..10].copy_from_slice(&given.map(PKey::new));
        table.set_pkeys(keys);
        client(&sim).run(table.set(edge.route().unwrap(), edge.number(), 0)).unwrap();
        judged(&sim)
    };
    assert_eq!(write([0x8010, 0x0010, 0x7fff]), [""; 0]);
    assert_eq!(write([0x8010, 0x8020, 0x7fff]), ["warning partition-unenforced leaf-1-1"]);
}

#[test]
fn a_missing_or_readable_m_key_is_a_warning() {
    let expected = ["warning weak-m-key node-4 mlx5_0"];
    assert_eq!(after(1, &["protect node-4 mlx5_0 0 2"]), expected);
    assert_eq!(after(1, &[&format!("protect node-4 mlx5_0 {M_KEY} 1")]), expected);
    assert_eq!(after(1, &[&format!("protect node-4 mlx5_0 {M_KEY} 3")]), [""; 0]);
    let sim = tenants(1);
    protect(&sim, 0);
    assert_eq!(judged(&sim), ["warning weak-m-key x17"]);
}

#[test]
fn violations_count_only_while_they_grow() {
    let sim = tenants(1);
    let lid = ports(look(&sim).fabric(), "node-6")[0].lid().unwrap();
    let knock = || Client::new(sim.attach_origin().unwrap()).run(NodeInfo::get(lid)).unwrap_err();
    knock();
    let (first, second) = (look(&sim), look(&sim));
    assert_eq!(outcome(&Checkup::of(&first).run(), Check::KeyViolations), Some(Outcome::Skipped));
    let report = Checkup::of(&second).partitions_since(first.partitions()).run();
    assert_eq!(outcome(&report, Check::KeyViolations), Some(Outcome::Passed));
    knock();
    let report = Checkup::of(&look(&sim)).partitions_since(second.partitions()).run();
    assert_eq!(lines(&report), ["warning key-violations node-6 mlx5_0"]);
    assert!(report.findings()[0].to_string().contains("4 more M_Key violations, 8 in all"));
}

#[test]
fn a_port_is_compared_with_the_file_unless_it_is_off() {
    let sim = tenants(1);
    let found = look(&sim);
    let guids = |hosts| {
        let guids =
            ports(found.fabric(), hosts).into_iter().map(|it| it.guid().unwrap().to_string());
        Vec::from_iter(guids).join(",")
    };
    let judge = |red: &str| {
        let text = format!(
            "Default=0x7fff : ALL, SELF=full, ALL_SWITCHES=full;\n\
             red=0x10, defmember=full : {red};\nblue=0x20, defmember=full : {};",
            guids("node-[9-16]")
        );
        let file: PartitionFile = text.parse().unwrap();
        let report = Checkup::of(&look(&sim)).partition_file(&file).run();
        lines(&report).into_iter().filter(|line| line.contains("partition")).collect::<Vec<_>>()
    };
    assert_eq!(judge(&guids("node-[2-8]")), [""; 0]);
    assert_eq!(judge(&guids("node-[2-7]")), ["critical partition-mismatch node-8 mlx5_0"]);
    assert_eq!(
        judge(&(guids("node-[2-8]") + "=limited")),
        ["critical partition-mismatch node-8 mlx5_0"]
    );
    assert_eq!(judge(&guids("node-[2-9]")), ["warning partition-mismatch node-9 mlx5_0"]);
    assert_eq!(judge(""), ["critical partition-mismatch x7"]);
    perform(&sim, &["power-off node-8"]);
    assert_eq!(judge(&guids("node-[2-8]")), [""; 0]);
}

#[test]
fn a_port_that_was_not_read_keeps_the_verdict_from_ok() {
    let sim = tenants(1);
    let found = look(&sim);
    sim.apply(Change::Silence(ports(found.fabric(), "node-6")[0].node().guid())).unwrap();
    let partial = client(&sim).run(Survey::of(found.shared_fabric()).partitions(true)).unwrap();
    let report = Checkup::new(found.fabric()).partitions(partial.partitions()).run();
    assert_eq!(report.coverage(Check::TenantsJoined), Coverage::Part);
    assert_eq!(report.verdict(), Verdict::Unknown);
    assert!(report.findings().iter().all(|it| it.severity() == Severity::Info));
}
