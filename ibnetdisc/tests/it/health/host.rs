use std::fs;

use ibnetdisc::health::{Check, HostCheckup, HostState, Outcome, Verdict};
use ibnetdisc::types::Rate;
use ibsysfs::{Snapshot, Sysfs};

use super::{assert_findings, outcome};

const NDR: Rate = Rate::from_bits_per_second(400_000_000_000);

const DOWN: (&str, &str) = ("state", "1: DOWN");
const SLOW: (&str, &str) = ("rate", "100 Gb/sec (4X EDR)");
const VIRTUAL: (&str, &str) = ("../../device/physfn", "");

type Files<'a> = &'a [(&'a str, &'a str)];

/// A host with two active NDR ports, and `changes` to the files of the second.
fn host(changes: Files<'_>) -> Snapshot {
    devices(&[&[], changes])
}

/// A sound adapter for each entry, with those changes. Paths start at its port.
fn devices(changes: &[Files<'_>]) -> Snapshot {
    let sound = [
        ("state", "4: ACTIVE"),
        ("link_layer", "InfiniBand"),
        ("rate", "400 Gb/sec (4X NDR)"),
        ("lid", "0x12"),
        ("counters/symbol_error", "0"),
        ("hw_counters/local_ack_timeout_err", "0"),
        ("../../board_id", "MT_1"),
        ("../../fw_ver", "28.39.1002"),
        ("../../device/current_link_width", "16"),
        ("../../device/max_link_width", "16"),
        ("../../device/current_link_speed", "32.0 GT/s PCIe"),
        ("../../device/max_link_speed", "32.0 GT/s PCIe"),
    ];
    let root = tempfile::tempdir().unwrap();
    for (number, changes) in changes.iter().enumerate() {
        for (file, text) in sound.iter().chain(*changes) {
            let path = root.path().join(format!("class/infiniband/mlx5_{number}/ports/1/{file}"));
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
    assert_findings(&HostCheckup::new(&down).run(), &["info missing-port: mlx5_1 port 1"]);
}

#[test]
fn without_an_expectation_a_port_that_has_been_up_should_be() {
    let down = |times| host(&[DOWN, ("counters/link_downed", times)]);
    let never = "info missing-port: mlx5_1 port 1: it is down, and has not been up";
    assert_findings(&HostCheckup::new(&down("0")).run(), &[never]);
    let lost = "warning missing-port: mlx5_1 port 1: it has been up since boot";
    assert_findings(&HostCheckup::new(&down("1")).run(), &[lost]);
    assert_findings(&HostCheckup::new(&down("1")).only_new(true).run(), &[lost]);
    assert_eq!(HostCheckup::new(&down("1")).expect_ports(1).run().verdict(), Verdict::Healthy);
}

#[test]
fn a_port_that_cannot_be_read_is_not_called_missing() {
    let report = HostCheckup::new(&host(&[("state", "?")])).expect_ports(2).run();
    assert_findings(&report, &["critical unreadable-device: mlx5_1: cannot read the state"]);
    let reason = "the state of a port cannot be read";
    assert_eq!(outcome(&report, Check::MissingPort), Outcome::Skipped);
    assert_eq!(report.reason(Check::MissingPort), Some(reason));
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

#[test]
fn a_sound_host_passes_what_could_be_checked_and_an_empty_one_nothing() {
    let (sound, empty) = (host(&[]), Snapshot::default());
    let report = HostCheckup::new(&sound).expect_ports(2).expect_rate(NDR).since(&sound).run();
    let open = Vec::from_iter(report.outcomes().filter(|(_, it)| *it != Outcome::Passed));
    assert_eq!(open, [(Check::PartitionMismatch, Outcome::Skipped)], "no P_Key is expected");
    assert_eq!(report.verdict(), Verdict::Healthy);
    let report = HostCheckup::new(&empty).run();
    assert!(report.outcomes().all(|(_, outcome)| matches!(outcome, Outcome::Skipped)));
    assert_eq!(report.verdict(), Verdict::Unknown);
}

#[test]
fn virtual_and_management_functions_hide_nothing_and_are_not_rated() {
    for function in [VIRTUAL, ("../../device/vpd", "SMDL=SW_MNG")] {
        let other = [function, SLOW, ("counters/symbol_error", "99"), ("../../fw_ver", "1")];
        let (sound, broken) = (host(&other), devices(&[&[DOWN], &other]));
        assert_findings(&HostCheckup::new(&sound).expect_rate(NDR).run(), &[]);
        let missing = "critical missing-port: 0 ports active, of 1 expected; mlx5_0";
        assert_findings(&HostCheckup::new(&broken).expect_ports(1).run(), &[missing]);
        assert_findings(&HostCheckup::new(&devices(&[&[]])).since(&sound).run(), &[]);
    }
    let pod = devices(&[&[VIRTUAL, ("../../device/current_link_width", "1")]]);
    let report = HostCheckup::new(&pod).expect_ports(1).run();
    assert_findings(&report, &[]);
    assert_eq!(report.verdict(), Verdict::Healthy);
}

#[test]
fn a_count_that_rests_on_what_only_root_can_tell_is_unknown() {
    let bridge = [
        ("../../device/uevent", "PCI_SLOT_NAME=0000:05:00.0"),
        ("../../device/vpd/unreadable", ""),
        ("../../0000:05:00.1/class", "0x020700"),
        ("../../0000:05:00.2/class", "0x020700"),
    ];
    let host = host(&bridge);
    let verdicts =
        [1, 2, 3].map(|count| HostCheckup::new(&host).expect_ports(count).run().verdict());
    assert_eq!(verdicts, [Verdict::Healthy, Verdict::Unknown, Verdict::Critical]);
}

#[test]
fn a_named_device_must_be_active_and_others_need_not() {
    let sound = host(&[]);
    let run = |changes: Files<'_>, name, port: Option<u8>| {
        HostCheckup::new(&host(changes)).expect_device(name, port).expect_rate(NDR).run()
    };
    let ethernet = ("link_layer", "Ethernet");
    for (changes, finding) in [
        (&[DOWN][..], "critical missing-port: mlx5_1 port 1"),
        (&[("state", "2: INIT")], "critical missing-port: mlx5_1 port 1"),
        (&[DOWN, VIRTUAL], "critical missing-port: mlx5_1 port 1"),
        (&[DOWN, ethernet], "critical missing-port: mlx5_1 port 1"),
        (&[SLOW], "critical slower-than-expected: mlx5_1 port 1"),
    ] {
        assert_findings(&run(changes, "mlx5_1", None), &[finding]);
        assert_eq!(run(changes, "mlx5_0", None).verdict(), Verdict::Healthy);
    }
    assert_findings(&run(&[ethernet, ("lid", "0")], "mlx5_1", None), &[]);
    assert_findings(&run(&[], "mlx5_10", None), &["critical missing-device: mlx5_10"]);
    let second = [("../2/state", "1: DOWN")];
    assert_findings(&run(&second, "mlx5_1", None), &[]);
    assert_findings(&run(&second, "mlx5_1", Some(2)), &["critical missing-port: mlx5_1 port 2"]);
    assert_findings(&run(&[], "mlx5_1", Some(2)), &["critical missing-port: mlx5_1 port 2"]);
    let down = host(&[DOWN]);
    let report = HostCheckup::new(&down).expect_device("mlx5_0", None).since(&sound).run();
    assert_findings(&report, &["info missing-port: mlx5_1 port 1"]);
}

#[test]
fn a_pcie_link_matters_by_what_it_holds_back() {
    let narrow = ("../../device/current_link_width", "8");
    let slot = [narrow, ("../../max_link_width", "8"), ("../../max_link_speed", "32 GT/s")];
    for (changes, finding) in [
        (&[narrow][..], "critical pcie-degraded: mlx5_1: PCIe runs x8 at 32 GT/s"),
        (&[("../../device/current_link_speed", "16 GT/s"), SLOW], "warning pcie-degraded: mlx5_1"),
        (&slot, "info pcie-degraded: mlx5_1"),
    ] {
        assert_findings(&HostCheckup::new(&host(changes)).run(), &[finding]);
    }
    let report = HostCheckup::new(&host(&[narrow, DOWN])).expect_ports(1).run();
    assert_findings(&report, &["info pcie-degraded: mlx5_1"]);
    let report = HostCheckup::new(&host(&slot)).since(&host(&[])).run();
    assert_findings(&report, &["critical pcie-degraded: mlx5_1"]);
    let report = HostCheckup::new(&host(&[("../../device/current_link_width", "0")])).run();
    assert_findings(&report, &[]);
    assert_eq!(report.reason(Check::PcieDegraded), Some("no PCIe link is known for 1 adapter"));
}

/// An adapter below a PCIe switch, whose link to the root port has so many lanes, of so many.
fn below_a_switch(lanes: &'static str, most: &'static str) -> Vec<(&'static str, &'static str)> {
    let speed = if most == "1" { "2.5 GT/s" } else { "32 GT/s" };
    vec![
        ("../../pci_bridges/2/uevent", "PCI_SLOT_NAME=0000:01:00.0"),
        ("../../pci_bridges/2/current_link_width", lanes),
        ("../../pci_bridges/2/max_link_width", most),
        ("../../pci_bridges/2/current_link_speed", speed),
        ("../../pci_bridges/2/max_link_speed", speed),
    ]
}

#[test]
fn the_narrowest_link_up_to_the_root_port_is_named_once() {
    let run = |changes: &[Files<'_>]| HostCheckup::new(&devices(changes)).expect_rate(NDR).run();
    assert_findings(&run(&[&below_a_switch("16", "16")]), &[]);
    // What a hypervisor invents.
    assert_findings(&run(&[&below_a_switch("1", "1")]), &[]);

    let mut narrow = below_a_switch("4", "16");
    narrow.push(("../../device/current_link_width", "8"));
    let words = "PCIe runs x4 at 32 GT/s above the switch at 0000:01:00.0";
    assert_findings(&run(&[&narrow]), &[&format!("critical pcie-degraded: mlx5_0: {words}")]);
    let report = run(&[&narrow, &narrow]);
    assert_findings(&report, &[&format!("critical pcie-degraded: {words}")]);
    assert_eq!(report.findings()[0].affected().len(), 2);

    let by_design = below_a_switch("8", "8");
    assert_findings(&run(&[&by_design]), &["warning pcie-degraded: mlx5_0"]);
    assert_findings(&HostCheckup::new(&host(&by_design)).run(), &["info pcie-degraded: mlx5_1"]);
}

#[test]
fn a_slot_must_carry_the_expected_rate() {
    let half = [("../../device/current_link_width", "8"), ("../../device/max_link_width", "8")];
    let one = host(&half);
    let checkup = HostCheckup::new(&one).expect_rate(NDR);
    let finding = "critical pcie-degraded: mlx5_1: PCIe runs x8 at 32 GT/s; that carries 252 Gb/s";
    assert_findings(&checkup.run(), &[finding]);
    assert_findings(&checkup.clone().expect_ports(2).run(), &[finding]);
    assert_findings(&checkup.clone().expect_ports(1).run(), &[]);
    assert_findings(&checkup.expect_device("mlx5_0", None).run(), &[]);
    assert_findings(&HostCheckup::new(&one).run(), &[]);

    // Socket Direct: one adapter in two slots.
    let image = ("../../sys_image_guid", "0002:c903:0010:0001");
    let [a, b] = ["PCI_SLOT_NAME=0000:05:00.0", "PCI_SLOT_NAME=0000:85:00.0"]
        .map(|address| [half[0], half[1], image, ("../../device/uevent", address)]);
    assert_findings(&HostCheckup::new(&devices(&[&a, &b])).expect_rate(NDR).run(), &[]);
}

#[test]
fn a_controller_without_a_device_is_a_finding_and_one_with_its_vanished_adapter() {
    let controller = ("../../../../../bus/pci/devices/0000:65:00.0/class", "0x020700");
    let now = devices(&[&[controller]]);
    let finding = "warning missing-device: 0000:65:00.0: the InfiniBand controller at";
    assert_findings(&HostCheckup::new(&now).run(), &[finding]);
    let alone = devices(&[&[controller, ("link_layer", "Ethernet")]]);
    assert_eq!(HostCheckup::new(&alone).run().verdict(), Verdict::Critical);

    let before = host(&[("../../device/uevent", "PCI_SLOT_NAME=0000:65:00.0")]);
    let report = HostCheckup::new(&now).since(&before).run();
    assert_findings(&report, &["critical missing-device: mlx5_1: it has vanished"]);
    assert!(report.findings()[0].evidence()[1].contains("has no RDMA device"));
}

#[test]
fn the_odd_firmware_of_a_board_type_is_named() {
    let (old, new) = (("../../fw_ver", "28.9.1002"), ("../../fw_ver", "28.100.1"));
    let run = |changes: &[Files<'_>]| HostCheckup::new(&devices(changes)).run();
    assert_findings(
        &run(&[&[new], &[], &[]]),
        &["warning firmware-mismatch: mlx5_0: firmware 28.100.1"],
    );
    assert_findings(&run(&[&[], &[old]]), &["warning firmware-mismatch: mlx5_1"]);
    assert_findings(&run(&[&[], &[old, ("../../board_id", "MT_2")]]), &[]);
}

#[test]
fn a_file_that_never_works_is_only_a_note() {
    let report = HostCheckup::new(&host(&[("counters/symbol_error", "?")])).run();
    assert_findings(&report, &["info unreadable-device: mlx5_1: 1 file cannot be used"]);
    assert_eq!(report.reason(Check::CounterThreshold), Some("no counters were read for 1 port"));
    assert_findings(&HostCheckup::new(&host(&[DOWN, ("rate", "?")])).expect_ports(1).run(), &[]);
}

#[test]
fn what_was_lost_since_an_earlier_look_is_one_finding() {
    let before = host(&[("counters/link_downed", "0")]);
    for (now, finding) in [
        (host(&[DOWN, ("counters/link_downed", "1")]), "critical missing-port: mlx5_1 port 1"),
        (host(&[("state", "2: INIT")]), "critical missing-port: mlx5_1 port 1"),
        (host(&[SLOW]), "critical slower-than-expected: mlx5_1 port 1: it slowed from 400"),
        (host(&[("counters/link_downed", "1")]), "warning link-flap: mlx5_1 port 1"),
        (host(&[("hw_counters/local_ack_timeout_err", "999")]), "warning counter-growing: mlx5_1"),
        (devices(&[&[]]), "critical missing-device: mlx5_1"),
    ] {
        assert_findings(&HostCheckup::new(&now).since(&before).only_new(true).run(), &[finding]);
    }
}

#[test]
fn only_new_errors_count_if_so_asked() {
    let run = |before, now, boot: &str| {
        let [mut before, mut now] = [before, now].map(|n| host(&[("counters/symbol_error", n)]));
        (before.boot_id, now.boot_id) = (Some("first".into()), Some(boot.into()));
        HostCheckup::new(&now).since(&before).only_new(true).run()
    };
    assert_findings(&run("40", "40", "first"), &[]);
    assert_findings(&run("40", "41", "first"), &["warning counter-growing: mlx5_1 port 1"]);
    assert_findings(&run("65535", "65535", "first"), &["warning counter-saturated: mlx5_1 port 1"]);
    assert_eq!(run("40", "3", "first").verdict(), Verdict::Healthy);
    assert_eq!(run("1", "3", "second").verdict(), Verdict::Healthy);
    assert_findings(&run("500", "500", "second"), &["warning counter-threshold: mlx5_1 port 1"]);

    let first = HostCheckup::new(&host(&[("counters/symbol_error", "40")])).only_new(true).run();
    assert_findings(&first, &["warning counter-threshold: mlx5_1 port 1"]);
}

/// The sample is what a release wrote, and is never edited.
#[test]
fn the_pinned_state_loads() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/host-state-v1.json");
    let state = HostState::load(path).unwrap();
    let baseline = state.baseline().unwrap();
    assert_eq!(baseline.devices[0].ports[0].counters.counters()["link_downed"], 3);
    let report = HostCheckup::new(&Snapshot::default()).since(baseline).run();
    let gone = "critical missing-device: mlx5_0: it has vanished from PCI address 0000:3b:00.0";
    assert_findings(&report, &[gone]);
}
