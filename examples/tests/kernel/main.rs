//! The libraries on a real Linux kernel with a soft-RoCE port, in an emulated guest.
//!
//! One test boots the guest and runs all the ignored ones inside it.

#![cfg(target_os = "linux")]

mod guest;
mod host;
mod mads;

use std::process::Command;

#[test]
fn the_guest_passes_every_ignored_test() {
    let this = std::env::current_exe().unwrap();
    let listed = Command::new(&this).args(["--ignored", "--list"]).output().unwrap();
    let count = String::from_utf8(listed.stdout).unwrap().matches(": test\n").count();

    let run = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.ci/kernel-guest"))
        .env("KERNEL_GUEST_WITH", host::PROGRAMS.join(" "))
        .env("KERNEL_GUEST_TIMEOUT", "600")
        .arg(this)
        .args(["--ignored", "--test-threads=1"])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    println!("{report}{}", String::from_utf8_lossy(&run.stderr));
    assert!(run.status.success());
    assert!(count > 0 && report.contains(&format!("ok. {count} passed")));
}
