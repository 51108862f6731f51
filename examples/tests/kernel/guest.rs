//! The guest's one port.

use std::process::Command;
use std::time::{Duration, Instant};

use ibmad::transport::Umad;
use ibmad::types::{Gid, PortState};
use ibmad::wire::{Address, Grh};
use ibsysfs::Sysfs;

/// Generous, because the guest is emulated on a machine that may be busy.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// These tests remove devices and modules, so they must never run on a real host.
fn assert_inside() {
    assert!(std::env::var_os("KERNEL_GUEST").is_some(), "this test runs only in the guest");
}

pub(crate) fn gid() -> Gid {
    "fe80::ff:fe00:1".parse().unwrap()
}

/// The address by which the port reaches itself.
pub(crate) fn itself() -> Address {
    Grh::new(gid()).into()
}

pub(crate) fn open() -> Umad {
    assert_inside();
    Umad::open("rxe0:1".parse().unwrap()).unwrap()
}

/// The standard output of a command that has to succeed.
pub(crate) fn output(line: &str) -> String {
    assert_inside();
    let run = Command::new("sh").args(["-c", line]).output().unwrap();
    assert!(run.status.success(), "{line}: {run:?}");
    String::from_utf8(run.stdout).unwrap()
}

/// Takes the device away until this is dropped.
pub(crate) struct Removal;

impl Removal {
    pub(crate) fn begin() -> Self {
        output("rdma link delete rxe0");
        Self
    }
}

impl Drop for Removal {
    fn drop(&mut self) {
        output("rdma link add rxe0 type rxe netdev dummy0");
        let port = Sysfs::new().device("rxe0").unwrap().port(1).unwrap();
        let deadline = Instant::now() + PATIENCE;
        while (port.state(), port.gid(0)) != (Ok(PortState::ACTIVE), Ok(gid())) {
            assert!(Instant::now() < deadline, "rxe0 did not come back");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
