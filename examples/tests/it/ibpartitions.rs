//! `ibpartitions`, and `--security` and `--keys` in the other tools.

use serde_json::{Value, json};

use crate::scratch::Scratch;

/// The demo fabric with two tenants, and one adapter of gpu-4 in both.
const TENANTS: &str = "ibsimulate --demo --do 'join gpu-[2-4] 0x7fff' --do 'join gpu-[2-3] 0x8010' \
                       --do 'join gpu-4 0x8020' --do 'join gpu-4 mlx5_1 0x8010'";

/// Runs one of our tools on that fabric.
#[track_caller]
fn run(scratch: &Scratch, status: i32, line: &str) -> String {
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_ibtools")).parent().unwrap();
    scratch.exits(status, &format!("{TENANTS} -- {}/{line}", folder.display())).0
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn each_partition_is_listed_with_its_hosts() {
    let scratch = Scratch::new();
    scratch.write("names.conf", "red=0x10 : NONE;");
    let list = run(&scratch, 0, "ibpartitions --partitions names.conf");
    assert!(
        list.starts_with("0x0010 (red)\n  full     gpu-[2-3], gpu-4 mlx5_1\n0x0020\n"),
        "{list}"
    );
    assert!(list.ends_with("6 switches\n  limited  gpu-[2-4]\n"), "{list}");
    let red = &json(&run(&scratch, 0, "ibpartitions --json"))["partitions"][0];
    assert_eq!(
        (&red["partition"], &red["full"]["hosts"]),
        (&json!("0x0010"), &json!(["gpu-2", "gpu-3"]))
    );
}

#[test]
fn two_hosts_get_an_answer_and_a_status() {
    let scratch = Scratch::new();
    assert_eq!(
        run(&scratch, 0, "ibpartitions gpu-2 gpu-4"),
        "gpu-2 and gpu-4 can talk through 0x0010\n"
    );
    let apart = run(&scratch, 1, "ibpartitions --json 'gpu-[2-3]' 'gpu-4 mlx5_0'");
    assert_eq!(json(&apart), json!({ "reachable": false, "partitions": [] }));
    assert!(scratch.exits(3, "ibpartitions --sim gpu-2 gpu-99").1.contains("gpu-99"));
}

#[test]
fn every_judging_tool_audits_with_security_and_a_saved_look_keeps_it() {
    let scratch = Scratch::new();
    assert!(!run(&scratch, 1, "ibhealth --json").contains("mixed-tenants:"));
    let live = run(&scratch, 1, "ibhealth --security --json --save look.json");
    assert!(live.contains("mixed-tenants:") && live.contains("weak-m-key:none"), "{live}");
    let saved = scratch.exits(1, "ibhealth --load-cache look.json --json").0;
    assert_eq!(json(&saved)["findings"], json(&live)["findings"]);
    assert!(scratch.stdout("ibpartitions --load-cache look.json gpu-2 gpu-3").contains("0x0010"));

    scratch.write("meant.conf", "Default=0x7fff : ALL=full;");
    let metrics = run(&scratch, 0, "ibexporter --once --partitions meant.conf");
    assert!(metrics.contains("check=\"partition-mismatch\",severity=\"critical\""), "{metrics}");
    assert!(run(&scratch, 2, "ibhealth --partitions meant.conf").contains("partition-mismatch"));
}

#[test]
fn a_bad_file_or_folder_is_named_before_anything_is_sent() {
    let scratch = Scratch::new();
    scratch.write("bad.conf", "\nred=0x10 : gpu-1;");
    assert!(
        scratch.exits(3, "ibhealth --sim --partitions bad.conf").1.contains("bad.conf:2: expected")
    );
    assert!(
        scratch.exits(255, "ibnetdiscover --sim --keys .").1.contains("no key is in guid2mkey")
    );
    // A saved topology has no partitions, so the audit that was asked for is not OK.
    let report = scratch.exits(
        3,
        "ibhealth --load-cache mixed.topo --security --ignore link-degraded,slower-than-siblings",
    );
    assert!(report.0.starts_with("UNKNOWN"), "{report:?}");
}
