//! Saved looks, bundles and ibdiagnet2's files, as `--load-cache` takes them.

use serde_json::Value;

use crate::scratch::Scratch;

const DATABASE: &str = include_str!("../../../../ibnetdisc/tests/data/ibdiagnet2.db_csv");

/// The ids of the findings of a run of `ibhealth` that must exit with `status`.
#[track_caller]
fn findings(scratch: &Scratch, status: i32, flags: &str) -> Vec<String> {
    let (json, _) = scratch.exits(status, &format!("ibhealth --json {flags}"));
    let report: Value = serde_json::from_str(&json).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_saved_look_needs_no_further_flag() {
    let scratch = Scratch::new();
    scratch.write("limits", "PortXmitWait=1\n");
    let plan = scratch.stdout("ibtopo --sim --plan");
    scratch.write("plan.csv", plan.replacen("gpu-1", "gpu-99", 1));
    for (status, flags) in [
        (2, "--phy --routes --interval 0.01"),
        (1, "--threshold-file limits --ignore link-degraded"),
        (2, "--phy --expect plan.csv"),
        (2, "--nodes gpu-[4-5] --phy --routes"),
    ] {
        let live = findings(&scratch, status, &format!("--sim {flags} --save look"));
        assert_eq!(findings(&scratch, status, "--load-cache look"), live, "{flags}");
    }
}

#[test]
fn a_flag_that_asks_for_what_a_look_lacks_never_gives_ok() {
    let scratch = Scratch::new();
    let faults = "link-degraded,slower-than-siblings,counter-threshold,counter-saturated";
    findings(&scratch, 0, &format!("--sim --ignore {faults} --save look"));
    findings(&scratch, 0, "--load-cache look");
    for flag in ["--phy", "--routes", "--interval 1"] {
        findings(&scratch, 3, &format!("--load-cache look {flag}"));
    }
    let (_, error) = scratch.exits(255, "ibphy --load-cache look");
    assert!(error.contains("has no PHY registers"), "{error}");
}

#[test]
fn each_tool_says_whether_it_answers_from_the_file() {
    let scratch = Scratch::new();
    findings(&scratch, 2, "--sim --phy --save look");
    let (screen, note) = scratch.exits(0, "ibphy --load-cache look leaf-4 5");
    assert!(screen.contains("high-ber") && note.contains("as read on "), "{note}");
    let (_, note) = scratch.exits(1, "ibqueryerrors --sim --load-cache look");
    assert!(note.contains("its ports are read now"), "{note}");
    assert_eq!(scratch.stdout("ibhosts --load-cache look"), scratch.stdout("ibhosts --sim"));
    assert_eq!(findings(&scratch, 1, "--sim --expect look"), findings(&scratch, 1, "--sim"));
}

#[test]
fn a_bundle_has_the_verdict_of_its_fabric() {
    let scratch = Scratch::new();
    scratch.exits(0, "ibcollect --sim --phy --root . -o bundle.tar.gz");
    let live = findings(&scratch, 2, "--sim --phy --routes --security");
    assert_eq!(findings(&scratch, 2, "--load-cache bundle.tar.gz"), live);
}

#[test]
fn the_cables_of_ibdiagnet2_reach_the_work_list_and_the_inventory() {
    let scratch = Scratch::new();
    scratch.write("ibdiagnet2.db_csv", DATABASE);
    assert_eq!(findings(&scratch, 1, "--load-cache . --worklist work.csv").len(), 2);
    assert!(scratch.read("work.csv").contains("EX-OSFP-400,SN0001"));
    let (inventory, _) = scratch.exits(0, "ibphy --load-cache . --csv");
    assert!(inventory.contains("EX-OSFP-400,SN0001,A1,unidentified,,"), "{inventory}");
}
