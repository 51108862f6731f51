use std::fs;

use ibnetdisc::health::{Check, HostCheckup, Outcome};
use ibnetdisc::types::Rate;
use ibsysfs::{Snapshot, Sysfs};

use super::{assert_findings, outcome};

const NDR: Rate = Rate::from_bits_per_second(400_000_000_000);

/// A host with two active NDR ports, and `changes` to the files of the second.
fn host(changes: &[(&str, &str)]) -> Snapshot {
    let sound = [
        ("state", "4: ACTIVE"),
        ("link_layer", "InfiniBand"),
        ("rate", "400 Gb/sec (4X NDR)"),
        ("lid", "0x12"),
        ("counters/symbol_error", "0"),
    ];
    let root = tempfile::tempdir().unwrap();
    for (device, files) in [("mlx5_0", &sound[..]), ("mlx5_1", &sound), ("mlx5_1", changes)] {
        for (file, text) in files {
            let path = root.path().join(format!("class/infiniband/{device}/ports/1/{file}"));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }
    Sysfs::at(&root).snapshot().unwrap()
}

#[test]
fn a_port_that_is_down_counts_only_against_an_expectation() {
    let down = host(&[("state", "1: DOWN")]);
    let missing = "critical missing-port: 1 port active, of 2 expected; mlx5_1 port 1 is in state";
    assert_findings(&HostCheckup::new(&down).expect_ports(2).run(), &[missing]);
    assert_findings(&HostCheckup::new(&down).expect_ports(1).expect_rate(NDR).run(), &[]);
    assert_findings(&HostCheckup::new(&down).run(), &[]);
}

#[test]
fn a_port_that_cannot_be_read_is_not_called_missing() {
    let report = HostCheckup::new(&host(&[("state", "?")])).expect_ports(2).run();
    assert_findings(&report, &[]);
    let reason = "the state of a port cannot be read";
    assert_eq!(outcome(&report, Check::MissingPort), Outcome::Skipped(reason));
}

#[test]
fn a_slow_port_is_a_fault_unless_it_is_ethernet_or_a_spare() {
    let slow = ("rate", "100 Gb/sec (4X EDR)");
    let report = |changes: &[_], ports| {
        HostCheckup::new(&host(changes)).expect_ports(ports).expect_rate(NDR).run()
    };
    assert_findings(&report(&[slow], 2), &["critical slower-than-expected: mlx5_1 port 1"]);
    assert_findings(&report(&[slow], 1), &[]);
    let ethernet = host(&[slow, ("link_layer", "Ethernet"), ("lid", "0x0")]);
    assert_findings(&HostCheckup::new(&ethernet).expect_rate(NDR).run(), &[]);
}

#[test]
fn states_lids_and_counters_are_judged() {
    let before = host(&[]);
    for (change, finding) in [
        (("state", "2: INIT"), "warning link-inactive: mlx5_1 port 1"),
        (("lid", "0x0"), "warning no-lid: mlx5_1 port 1"),
        (("counters/symbol_error", "99"), "critical counter-growing: mlx5_1 port 1"),
    ] {
        assert_findings(&HostCheckup::new(&host(&[change])).since(&before).run(), &[finding]);
    }
}
