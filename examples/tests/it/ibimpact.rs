use serde_json::{Value, json};

use crate::scratch::Scratch;

const TREE: &str = "ibsimulate --fat-tree 16 --radix 8";

#[test]
fn the_answer_comes_first_and_the_status_follows_it() {
    let scratch = Scratch::new();
    scratch.write("tree", scratch.stdout(&format!("{TREE} -- {}", tool("ibnetdiscover --json"))));
    let said =
        |status, things| scratch.exits(status, &format!("ibimpact --load-cache tree {things}"));
    assert_eq!(
        said(1, "leaf-1-2/5").0,
        "4 hosts keep 75.0% of their bandwidth\n  keep 75.0%: node-[5-8]\n"
    );
    assert_eq!(
        said(2, "leaf-1-1 leaf-1-2/5").0,
        "4 hosts are cut off; 4 hosts keep 75.0% of their bandwidth\n  cut off: node-[1-4]\n  \
         keep 75.0%: node-[5-8]\nThe subnet manager is cut off.\nThis host's way in is cut off.\n"
    );
    let report: Value = serde_json::from_str(&said(2, "--json leaf-1-2/1 leaf-1-3/5").0).unwrap();
    assert_eq!(report["cut_off"], json!(["node-5"]));
    assert_eq!(report["hosts"][0], json!({"name": "node-9", "share": 0.75}));

    assert!(said(3, "leaf-9").1.contains("leaf-9"));
    assert!(
        scratch
            .exits(3, &format!("{TREE} --do 'cut leaf-1-2 5' -- {}", tool("ibimpact leaf-1-2/5")))
            .1
            .contains("has no link")
    );
}

#[test]
fn a_silent_spine_may_still_carry_the_hosts() {
    let scratch = Scratch::new();
    let said = |status, silent: &str, things: &str| {
        let tool = tool(&format!("ibimpact -t 20 {things}"));
        scratch.exits(status, &format!("{TREE} --do 'silence {silent}' -- {tool}")).0
    };
    let screen = said(3, "spine-1-2", "spine-1-1");
    assert!(screen.starts_with("16 hosts may be cut off"), "{screen}");
    assert!(screen.contains("\nThe subnet manager may be cut off.\n"), "{screen}");
    let report: Value = serde_json::from_str(&said(3, "spine-1-2", "--json spine-1-1")).unwrap();
    assert_eq!((&report["loss"], &report["cut_off"]), (&json!("unknown"), &json!([])));
    assert_eq!(report["in_doubt"].as_array().unwrap().len(), 16);
    assert!(report["local_port"]["cut_off"].is_null());

    // No spine helps the hosts of a leaf that is gone, nor one without its own cable.
    assert!(said(2, "spine-1-2", "leaf-1-2").starts_with("4 hosts are cut off\n"));
    let both = said(2, "spine-1-2", "spine-1-1 leaf-1-2/1");
    assert!(both.starts_with("1 host is cut off; 15 hosts may be cut off"), "{both}");
    // What hangs on one leaf alone is no way out of it.
    assert!(said(2, "node-6", "spine-1-1 spine-1-2").starts_with("15 hosts are cut off\n"));
}

#[test]
fn the_last_way_to_a_switch_is_disabled_only_by_force() {
    let scratch = Scratch::new();
    let disable = |status, cuts: &[u8], words: &str| {
        let cuts =
            String::from_iter(cuts.iter().map(|port| format!(" --do 'cut leaf-1-2 {port}'")));
        scratch.exits(status, &format!("{TREE}{cuts} -- {} {words}", tool("ibportstate")))
    };
    let (screen, cost) = disable(0, &[5, 6], "leaf-1-2 7 disable");
    assert!(screen.contains("After PortInfo set"), "{screen}");
    assert!(cost.contains("4 hosts keep 50.0% of their bandwidth"), "{cost}");

    for words in ["leaf-1-2 8 disable", "leaf-1-2 8 off", "leaf-1-1 1 disable"] {
        let (screen, refusal) = disable(255, &[5, 6, 7], words);
        assert!(refusal.contains("no MAD could enable it again; --force"), "{refusal}");
        assert!(!screen.contains("After PortInfo set"), "{screen}");
    }
    let from_above = disable(255, &[5, 6, 7], "spine-1-2 4 disable").1;
    assert!(from_above.contains("last way to leaf-1-2, and 4 hosts are cut off"), "{from_above}");
    assert!(disable(0, &[5, 6, 7], "--force spine-1-2 4 disable").0.contains("After PortInfo set"));
    assert_eq!(disable(0, &[], "leaf-1-2 1 disable").1, "");
}

fn tool(line: &str) -> String {
    format!("'{}' {line}", env!("CARGO_BIN_EXE_ibtools"))
}
