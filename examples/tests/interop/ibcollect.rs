use std::fs::{self, File};

use crate::compare::comparable;
use crate::lab::Lab;

#[test]
fn the_bundle_holds_what_rdma_core_prints() {
    let mut lab = Lab::start();
    let summary = lab.ours("ibcollect --root . -o bundle.tar.gz").stdout;
    assert!(summary.starts_with("bundle.tar.gz: "), "{summary}");
    let archive = flate2::read::GzDecoder::new(File::open(lab.path("bundle.tar.gz")).unwrap());
    tar::Archive::new(archive).unpack(lab.path("")).unwrap();

    for (folder, tools) in [
        ("host", &["ibstat"][..]),
        ("subnets/1", &["ibswitches", "ibqueryerrors"]),
        ("ports/ibsim0/1", &["ibhosts", "iblinkinfo", "sminfo", "perfquery"]),
    ] {
        for tool in tools {
            let ours = fs::read_to_string(lab.path(&format!("ibcollect/{folder}/{tool}"))).unwrap();
            assert_eq!(
                comparable(tool, &ours),
                comparable(tool, &lab.theirs(tool).stdout),
                "{tool}"
            );
        }
    }
    let live = lab.ours("ibstat").stdout;
    assert_eq!(lab.ours("ibstat --sysfs ibcollect/sys").stdout, live);
}
