//! The real sysfs tree, and the tools that show it.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use ibmad::{Client, ErrorKind};
use ibsysfs::types::{NodeType, PKey, PortState};
use ibsysfs::{LinkLayer, Sysfs};

use crate::guest;

const IBSTAT: &str = env!("CARGO_BIN_EXE_ibstat");
const IBSTATUS: &str = env!("CARGO_BIN_EXE_ibstatus");

/// What the guest needs besides the tests.
pub(crate) const PROGRAMS: [&str; 4] = [IBSTAT, IBSTATUS, "/usr/sbin/ibstat", "/usr/sbin/ibstatus"];

#[test]
#[ignore = "runs in the guest"]
fn the_snapshot_reads_the_real_tree_without_a_failure() {
    let snapshot = Sysfs::new().snapshot().unwrap();
    assert_eq!(snapshot.failures().next(), None);
    let device = &snapshot.devices[0];
    assert_eq!((device.name.as_str(), device.node_type), ("rxe0", Some(NodeType::CA)));
    assert_eq!([&device.firmware_version, &device.pci_address], [&None; 2]);

    let port = &device.ports[0];
    assert_eq!((port.state, port.link_layer), (Some(PortState::ACTIVE), Some(LinkLayer::Ethernet)));
    assert_eq!(port.rate.unwrap().total().bytes_per_second(), 312_500_000);
    let gid = &port.gids[0];
    assert_eq!(
        (gid.gid(), gid.gid_type(), gid.interface()),
        (guest::gid(), Some("RoCE v2"), Some("dummy0"))
    );
    assert_eq!(port.pkeys[0].key(), PKey::DEFAULT);
    assert_eq!(port.interfaces, ["dummy0"]);
    assert_eq!(port.umad.as_deref(), Some(Path::new("/dev/infiniband/umad0")));
    let counters = port.counters.hw_counters();
    assert!(counters.contains_key("sent_pkts") && !counters.contains_key("lifespan"));
}

#[test]
#[ignore = "runs in the guest"]
fn the_tools_print_what_debians_print() {
    let ibstat = ["", "-l", "-s", "-p", "rxe0", "rxe0 1"].map(|args| (IBSTAT, "ibstat", args));
    let ibstatus = ["", "rxe0", "rxe0:1"].map(|args| (IBSTATUS, "ibstatus", args));
    for (ours, name, args) in ibstat.into_iter().chain(ibstatus) {
        let theirs = guest::output(&format!("/usr/sbin/{name} {args}"));
        assert!(!theirs.is_empty());
        assert_eq!(guest::output(&format!("{ours} {args}")), theirs, "{name} {args}");
    }
}

#[test]
#[ignore = "runs in the guest"]
fn an_ordinary_user_is_told_to_become_root() {
    if guest::output("id -u") != "0\n" {
        let error = Client::open("rxe0".parse().unwrap()).unwrap_err();
        return assert_eq!(error.kind(), ErrorKind::PermissionDenied, "{error}");
    }
    let mut this_test = Command::new(std::env::current_exe().unwrap());
    let run = this_test.args(["--ignored", "an_ordinary_user"]).uid(65534).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains("ok. 1 passed"), "{run:?}");
}

#[test]
#[ignore = "runs in the guest"]
fn a_missing_module_is_named() {
    guest::output("rmmod ib_umad");
    let opened = Client::open("rxe0".parse().unwrap()).map(drop);
    guest::output("insmod /modules/ib_umad.ko");
    assert_eq!(opened.unwrap_err().kind(), ErrorKind::UmadNotLoaded);
}
