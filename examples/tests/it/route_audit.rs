//! `ibhealth --route-file`, check_lft_balance and ibfindnodesusing.

use serde_json::{Value, json};

use crate::scratch::Scratch;

/// A folder with the demo's `fabric` and its `tables`.
fn saved() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("fabric", scratch.stdout("ibnetdiscover --sim"));
    scratch.write("tables", scratch.stdout("dump_fts --sim"));
    scratch
}

fn outcome(report: &str, check: &str) -> Value {
    let report: Value = serde_json::from_str(report).unwrap();
    let mut checks = report["checks"].as_array().unwrap().iter();
    checks.find(|it| it["check"] == check).unwrap()["outcome"].clone()
}

#[test]
fn what_dump_fts_prints_is_audited_without_a_device() {
    let scratch = saved();
    let audit = "ibhealth --load-cache fabric --route-file";
    for flags in ["-M", "-M -n", "-M -a"] {
        scratch.write("groups", scratch.stdout(&format!("dump_fts --sim {flags}")));
        let (report, _) = scratch.exits(1, &format!("{audit} tables groups --json"));
        for check in ["route-unreachable", "credit-loop", "multicast-tree"] {
            assert_eq!(outcome(&report, check), "passed", "{flags}: {check}");
        }
    }
    let groups = scratch.stdout("dump_fts --sim -M");
    let to_four_leaves = groups.lines().find(|row| row.matches(" x").count() == 4).unwrap();
    scratch.write("groups", groups.replace(to_four_leaves, "0xc000"));
    let (report, _) = scratch.exits(2, &format!("{audit} tables groups"));
    assert!(report.contains("the tree of group 0xc000 is broken"), "{report}");

    let (_, error) = scratch.exits(3, &format!("{audit} fabric"));
    assert!(error.contains("fabric: this is a saved fabric, not a dump of routes"), "{error}");
}

/// Saves a `fabric` and its `tables`: switch `a` has four hosts, and a cable to `b`, which has two,
/// and one to `c`, which has none.
fn three_switches() -> Scratch {
    let scratch = Scratch::new();
    let hosts = [(1, 'a', 1), (2, 'a', 2), (3, 'a', 3), (9, 'a', 4), (5, 'b', 1), (6, 'b', 2)]
        .map(|(n, switch, port)| format!("Ca 1 \"gpu0{n}\"\n[1] \"{switch}\"[{port}]\n\n"));
    let switches = [('a', "[8] \"b\"[7]\n[6] \"c\"[1]\n"), ('b', ""), ('c', "")]
        .map(|(name, ports)| format!("switchguid=0x{name}\nSwitch 8 \"{name}\"\n{ports}\n"));
    scratch.write("plan", hosts.concat() + &switches.concat());
    scratch.write("fabric", scratch.stdout("ibnetdiscover --sim=plan"));
    scratch.write("tables", scratch.stdout("dump_fts --sim=plan"));
    scratch
}

#[test]
fn check_lft_balance_compares_all_trunks_or_only_siblings() {
    let (scratch, check) = (three_switches(), "check_lft_balance -l tables -i fabric");
    let screen = "Unbalanced Switch Port Usage: a, 0x000000000000000a\nPort 006: 0\nPort 008: 2\n";
    assert_eq!(scratch.stdout(check), screen);
    assert_eq!(scratch.stdout(&format!("{check} -e")), "");
    let b = json!({"guid": "0x000000000000000b", "name": "b", "balanced": true,
        "ports": [{"port": 7, "lids": 4}]});
    assert_eq!(scratch.json(&format!("{check} -v --json"))["switches"][0], b);

    let tables = scratch.read("tables");
    scratch.write("tables", &tables[..tables.rfind("0x0002").unwrap()]);
    let (screen, warning) = scratch.exits(255, check);
    assert!(screen.is_empty() && warning.contains("no whole table for 1 of 3"), "{warning}");

    scratch.write("empty", "");
    let (_, error) = scratch.exits(255, "check_lft_balance -l empty -i fabric");
    assert!(error.contains("empty has no whole table"), "{error}");
}

#[test]
fn ibfindnodesusing_lists_the_hosts_behind_each_end() {
    let scratch = three_switches();
    let link =
        |arrow| format!("0x000000000000000a 8 (\"a\" base)  {arrow}  0x000000000000000b 7 (b)");
    let screen = format!("{}\n gpu05-06\n\n{}\n gpu01-03 gpu09\n", link("==>>"), link("<<=="));
    let screen_of = |line: &str| scratch.stdout(line).replace("enhanced", "base");
    assert_eq!(screen_of("ibfindnodesusing --sim=plan -R 0xa 8"), screen);

    let offline = "ibfindnodesusing --load-cache fabric --route-file tables";
    assert_eq!(screen_of(&format!("{offline} a 8")), screen);
    let host = scratch.json(&format!("{offline} --json b 2"));
    assert_eq!(host["near"]["hosts"][0]["name"], "gpu06");
    assert_eq!(host["far"]["hosts"], json!([]));
    assert!(scratch.exits(1, &format!("{offline} a 7")).1.contains("no link on port 7"));
    assert!(scratch.exits(1, &format!("{offline} nowhere 1")).1.contains("nowhere"));
}
