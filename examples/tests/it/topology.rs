//! `ibnetdiscover`, `iblinkinfo`, the node lists and `ibdiscover`.

use std::fs::File;

use ibnetdisc::format::snapshot;
use ibnetdisc::sim::Change;
use ibnetdisc::types::{Guid, NodeType, Text};
use serde_json::{Value, json};

use crate::scratch::{MIXED, Scratch, streams};

mod looks;

/// `mixed.topo` with gpu-1 moved from port 1 to port 6 of its switch.
fn moved() -> String {
    MIXED
        .replace("\"S-0002c90300a00020\"[1]", "\"S-0002c90300a00020\"[6]")
        .replace("[1]\t\"H-0002c90300100040\"", "[6]\t\"H-0002c90300100040\"")
}

fn kinds(report: &Value) -> Vec<&str> {
    let changes = report["changes"].as_array().unwrap();
    changes.iter().map(|change| change["change"].as_str().unwrap()).collect()
}

/// Saves a snapshot of `mixed.topo` in which the switch "edge" does not answer.
fn save_with_silent_switch(scratch: &Scratch, name: &str) {
    let simulator =
        ibnetdisc::sim::Simulator::new(&ibnetdisc::format::topology::parse(MIXED).unwrap());
    simulator.apply(Change::Silence(Guid::new(0x2c90300a00030))).unwrap();
    let mut client = ibmad::Client::new(simulator.attach_origin().unwrap());
    let fabric = client.run(ibnetdisc::Discovery::new()).unwrap();
    snapshot::write(&fabric, File::create(scratch.path(name)).unwrap()).unwrap();
}

#[test]
fn every_saved_form_loads_and_shows_no_change() {
    let scratch = Scratch::new();
    scratch.stdout("ibnetdiscover --sim=mixed.topo --cache cache text");
    scratch.stdout("ibnetdiscover --sim=mixed.topo --json json");
    for saved in ["cache", "text", "json"] {
        assert_eq!(scratch.stdout(&format!("ibnodes {saved}")).lines().count(), 8);
        for tool in ["ibnetdiscover", "iblinkinfo"] {
            let line = format!("{tool} --sim=mixed.topo --diff {saved}");
            assert_eq!(scratch.stdout(&line), "", "{line}");
            assert_eq!(scratch.json(&format!("{line} --json"))["changes"], json!([]), "{line}");
        }
    }
}

#[test]
fn a_port_listing_compares_with_a_topology_in_either_direction() {
    let scratch = Scratch::new();
    // As on recent adapters, the first port of storage-1 has the node's GUID.
    for topology in [MIXED.to_owned(), MIXED.replace("2c90300100021", "2c90300100020")] {
        scratch.write("text", topology);
        scratch.stdout("ibnetdiscover --sim=text -p listing");
        for tool in ["ibnetdiscover", "iblinkinfo"] {
            for (old, new) in [("listing", "text"), ("text", "listing")] {
                let line = format!("{tool} --diff {old} --load-cache {new}");
                assert_eq!(scratch.stdout(&line), "", "{line}");
                assert_eq!(scratch.json(&format!("{line} --json"))["changes"], json!([]), "{line}");
            }
        }
    }
    scratch.stdout("ibnetdiscover --sim=mixed.topo -p listing");
    scratch.write("moved.topo", moved());
    let report = scratch.json("ibnetdiscover --sim=moved.topo --diff listing --json");
    assert_eq!(kinds(&report), ["link_moved"]);
}

#[test]
fn a_replaced_host_goes_and_comes_in_text() {
    let scratch = Scratch::new();
    scratch.write("new.topo", MIXED.replace("2c9030010004", "2c9030010009"));
    let line = "ibnetdiscover --sim=new.topo --diff mixed.topo";
    let text = scratch.stdout(line);
    for part in
        ["< caguid=0x2c90300100040", "> caguid=0x2c90300100090", "> [1]\t\"H-0002c90300100090"]
    {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert_eq!(kinds(&scratch.json(&format!("{line} --json"))), ["node_replaced"]);
}

#[test]
fn a_peer_that_the_file_never_defines_is_not_listed() {
    let scratch = Scratch::new();
    scratch.write("part", "Switch 8 \"S-0000000000000002\"\n[1] \"H-0000000000000001\"[1]\n");
    assert_eq!(scratch.stdout("ibnetdiscover --load-cache part -l").lines().count(), 1);
}

#[test]
fn a_moved_cable_shows_at_both_ends() {
    let scratch = Scratch::new();
    scratch.write("moved.topo", moved());
    let line = "ibnetdiscover --sim=moved.topo --diff mixed.topo";
    let text = scratch.stdout(line);
    let marked = text.lines().filter(|line| line.starts_with(['<', '>']));
    assert_eq!(
        marked.map(|line| &line[..5]).collect::<Vec<_>>(),
        ["< [1]", "> [6]", "< [1]", "> [1]"]
    );

    let report = scratch.json(&format!("{line} --json"));
    assert_eq!(kinds(&report), ["link_moved"]);
    let switch_end = |side: &str| &report["changes"][0][side]["ends"][0];
    assert_eq!([&switch_end("old")["port"], &switch_end("new")["port"]], [1, 6]);
    assert_eq!(switch_end("new")["node"]["name"], "leaf-b");
    assert_eq!(scratch.json(&format!("{line} --json --diffcheck sw,lid"))["changes"], json!([]));
}

#[test]
fn what_did_not_answer_is_unknown_in_every_diff() {
    let scratch = Scratch::new();
    save_with_silent_switch(&scratch, "part");
    for tool in ["ibnetdiscover", "iblinkinfo"] {
        let line = format!("{tool} --load-cache part --diff mixed.topo");
        let (text, warnings) = scratch.exits(0, &line);
        assert!(text.contains("? Switch") && !text.contains("< "), "{text}");
        assert!(warnings.contains("behind 0x0002c90300a00020/5: no answer"), "{warnings}");
        let report = scratch.json(&format!("{line} --json"));
        assert_eq!(kinds(&report), [["node_unknown"; 3], ["link_unknown"; 3]].concat());
    }
    scratch.stdout("ibdiscover --load-cache mixed.topo");
    scratch.write("ibdiscover.topo", scratch.read("ibdiscover.topo.new"));
    assert_eq!(kinds(&scratch.json("ibdiscover --load-cache part --json")), ["unknown"; 3]);
}

#[test]
fn links_below_their_best_get_a_hint() {
    let scratch = Scratch::new();
    let text = scratch.stdout("iblinkinfo --sim --switches-only");
    assert_eq!(text.matches("(Could be 4X )").count(), 1);
    assert_eq!(text.matches("( Could be 106.25 Gbps)").count(), 2);

    let report = scratch.json("iblinkinfo --sim --json -S 0x2c90300230021");
    assert_eq!(report["ports"].as_array().unwrap().len(), 1);
    assert_eq!(report["ports"][0]["could_be"], json!({"width": "4x", "speed": null}));
}

#[test]
fn a_partial_scan_goes_exactly_so_many_hops_without_a_warning() {
    let scratch = Scratch::new();
    for (hops, nodes) in [(1, 4), (2, 8), (3, 9)] {
        let line = format!("iblinkinfo --sim=mixed.topo -D 0,1,7,5 -a -n {hops}");
        let (text, warnings) = scratch.exits(0, &line);
        assert_eq!((text.matches(":\n").count(), &*warnings), (nodes, ""));
    }
}

#[test]
fn topology_text_shows_no_state_that_it_does_not_have() {
    let text = Scratch::new().stdout("iblinkinfo --load-cache mixed.topo -S 0x2c90300a00030 -d");
    let empty = r#"          12    3[  ] ==(  ?                  ?      ?/       ?)==>             [  ] "" ( )"#;
    assert_eq!(text, format!("Switch: 0x0002c90300a00030 edge:\n{empty}\n"));
}

#[test]
fn ibdiscover_names_locations_and_says_which_way_a_link_went() {
    let scratch = Scratch::new();
    scratch.write("moved.topo", moved());
    scratch.write("ibdiscover.map", "2c90300100040|1|\"rack 9\"|# gpu-1\n");
    let run = |input| {
        let input = File::open(scratch.path(input)).unwrap();
        streams(0, scratch.command("ibdiscover").stdin(input).output().unwrap()).0
    };
    assert!(run("mixed.topo").contains("\nHost GUID: 2c90300100040  \"rack 9\"\n"));
    let cabling = scratch.read("ibdiscover.topo.new");
    assert_eq!(cabling.lines().count(), 20);
    assert!(cabling.contains("1|11750000700050|2|2c90300a00030\n"));

    scratch.write("ibdiscover.topo", cabling);
    assert!(!run("mixed.topo").contains("Link change:"));
    let text = run("moved.topo");
    let changes: Vec<_> = text.lines().filter_map(|l| l.strip_prefix("Link change:  ")).collect();
    let expected = [
        "Local/Remote Port  1/ 1 Local/Remote GUID: 2c90300100040/2c90300a00020 removed",
        "Local/Remote Port  1/ 1 Local/Remote GUID: 2c90300a00020/2c90300100040 removed",
        "Local/Remote Port  1/ 6 Local/Remote GUID: 2c90300100040/2c90300a00020 added",
        "Local/Remote Port  6/ 1 Local/Remote GUID: 2c90300a00020/2c90300100040 added",
    ];
    assert_eq!(changes, expected);
}

#[test]
fn a_hostile_description_forges_no_line_and_reaches_no_terminal() {
    let scratch = Scratch::new();
    let mut builder = ibnetdisc::FabricBuilder::new();
    let host = builder.add_node(Guid::new(1), NodeType::CA, 1).unwrap();
    let switch = builder.add_node(Guid::new(2), NodeType::SWITCH, 2).unwrap();
    for node in [host, switch] {
        builder.node_mut(node).description(Text::new(b"a\"\nFORGED\r\x1b[2J\xff\x9b\" lid 9"));
    }
    builder.link((host, 1), (switch, 1)).unwrap();
    snapshot::write(&builder.build(), File::create(scratch.path("evil")).unwrap()).unwrap();

    let lines =
        ["ibnetdiscover -s", "ibnetdiscover -p", "ibnetdiscover -l", "ibnodes", "ibdiscover"];
    let diffs =
        ["iblinkinfo -l", "iblinkinfo --diff mixed.topo", "ibnetdiscover --diff mixed.topo"];
    for line in lines.into_iter().chain(diffs) {
        let text = scratch.stdout(&format!("{line} --sim=evil"));
        assert!(text.contains("FORGED") && !text.contains("\nFORGED"), "{line}: {text}");
        assert!(!text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()), "{line}");
    }
    scratch.stdout("ibnetdiscover --sim=evil text");
    assert_eq!(scratch.json("ibnetdiscover --sim=evil --diff text --json")["changes"], json!([]));
}

#[test]
fn a_silent_switch_passes_no_check_in_any_saved_form() {
    let scratch = Scratch::new();
    save_with_silent_switch(&scratch, "json");
    scratch.stdout("ibnetdiscover --load-cache json --cache cache text");
    scratch.stdout("ibnetdiscover --load-cache json -p listing");
    scratch.write("links", scratch.stdout("iblinkinfo --load-cache json"));
    for saved in ["json", "text", "listing", "cache", "links"] {
        let report = scratch.exits(1, &format!("ibhealth --load-cache {saved}")).0;
        assert!(report.contains("no-answer"), "{saved}: {report}");
        scratch.exits(255, &format!("ibidsverify --load-cache {saved}"));
    }
    scratch.stdout("ibdiscover --load-cache mixed.topo");
    scratch.write("ibdiscover.topo", scratch.read("ibdiscover.topo.new"));
    let screen = scratch.stdout("ibdiscover --load-cache text");
    assert!(screen.contains("Link not seen") && !screen.contains("removed"), "{screen}");
}
