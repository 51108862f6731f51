//! ibroute, dump_fts and ibtracert on the simulator.

use ibmad::types::{Guid, NodeType};
use ibnetdisc::FabricBuilder;
use serde_json::json;

use crate::scratch::Scratch;

#[test]
fn a_table_names_its_destinations_in_json() {
    let table = Scratch::new().json("ibroute --sim=mixed.topo --json -a edge 6 8");
    assert_eq!((&table["name"], &table["complete"]), (&json!("edge"), &json!(true)));
    let host = json!({"node_type": "CA", "port_guid": "0x0011750000700051", "name": "slow-1 qib0"});
    assert_eq!(table["entries"][0], json!({"lid": 6, "port": 2, "destination": host}));
    assert_eq!(table["entries"][2], json!({"lid": 8, "port": null, "destination": null}));
}

#[test]
fn every_switch_of_the_demo_routes_every_lid() {
    let scratch = Scratch::new();
    assert_eq!(scratch.stdout("dump_fts --sim").matches("\n35 valid lids dumped").count(), 6);
    let groups = scratch.json("dump_fts --sim -M --json");
    let leaf = json!([{"lid": 0xc000, "ports": [1, 2, 3, 4, 5, 6, 7, 8, 9, 11]}]);
    assert_eq!((&groups["switches"][5]["entries"], &groups["failures"]), (&leaf, &json!([])));
}

#[test]
fn a_wide_switch_gets_a_row_of_tens_and_several_masks() {
    let scratch = Scratch::new();
    scratch.write(
        "wide.topo",
        "Ca 1 \"host\"\n[1] \"switch\"[32]\n\nSwitch 32 \"switch\"\n[32] \"host\"[1]\n",
    );
    let masks = scratch.stdout("ibroute --sim=wide.topo -M -n -D 0,1");
    assert!(masks.contains("\n0xc000      000000000001\n"), "{masks}");
    let marks = scratch.stdout("ibroute --sim=wide.topo -M -D 0,1");
    let column = |line: usize, mark| marks.lines().nth(line).unwrap().rfind(mark);
    assert_eq!((column(1, '3'), column(2, '2'), column(4, 'x')), (Some(72), Some(76), Some(76)));
}

#[test]
fn a_path_crosses_a_spine_between_rails() {
    let scratch = Scratch::new();
    for flags in ["", "-m 0xc000"] {
        let line = format!("ibtracert --sim --json {flags} 'gpu-1 mlx5_0' 'gpu-6 mlx5_3'");
        let path = &scratch.json(&line)["paths"][0];
        let hops = path["hops"].as_array().unwrap();
        let names: Vec<_> =
            hops.iter().map(|hop| &hop["to"]["name"].as_str().unwrap()[..5]).collect();
        assert_eq!(
            (names, &path["error"]),
            (vec!["leaf-", "spine", "leaf-", "gpu-6"], &json!(null))
        );
    }
    assert_eq!(scratch.stdout("ibtracert --sim -D 0 0,1"), scratch.stdout("ibtracert --sim 1 2"));
}

#[test]
fn a_dead_end_names_its_switch() {
    let scratch = Scratch::new();
    assert!(scratch.exits(255, "ibtracert --sim 1 99").1.contains("-f shows"));
    let (stdout, stderr) = scratch.exits(255, "ibtracert --sim --json -f 1 99");
    let message = "LID 99 has no route at 0x0002c90300a00010 (\"leaf-1\")";
    let report: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    assert!(stderr.contains(message) && report["paths"][0]["error"] == message, "{stderr}");
    assert!(scratch.exits(255, "ibroute --sim 1").1.contains("LID 1 is not a switch"));
}

#[test]
fn a_ports_file_reads_as_people_save_it() {
    let scratch = Scratch::new();
    let line = "ibtracert --sim --ports-file pairs";
    scratch.write("pairs", "1 8\n9 31\n");
    let clean = scratch.stdout(line);
    assert!(clean.ends_with("2 lid/guid pairs processed from pairs\n"));
    for saved in
        ["\u{feff}1 8\r\n9 31", "1\t8\r9  31 # far\r", "# two\r\r\n\r\n 0x1 8\r\r\n9 0X1F\n"]
    {
        scratch.write("pairs", saved);
        assert_eq!(scratch.stdout(line), clean, "{saved:?}");
    }
    scratch.write("pairs", "1 8\n9,31\n");
    assert!(scratch.exits(255, line).1.contains("pairs:2: expected a source and a destination"));
}

#[test]
fn one_bad_pair_loses_no_other() {
    let scratch = Scratch::new();
    scratch.write("pairs", "1 99\n1 8\n");
    let (stdout, stderr) = scratch.exits(255, "ibtracert --sim --ports-file pairs");
    assert!(stdout.contains("\nTo ca") && stderr.contains("pairs:1: cannot reach"), "{stderr}");
}

/// A snapshot of the switch `top`, with `first` and `second` behind it, which have one GUID.
pub(crate) fn twin_switches() -> Vec<u8> {
    let mut builder = FabricBuilder::new();
    let [top, first, second] = [(1, "top"), (2, "first"), (2, "second")].map(|(guid, name)| {
        let node = builder.add_node(Guid::new(guid), NodeType::SWITCH, 4).unwrap();
        builder.node_mut(node).description(name);
        node
    });
    builder.link((top, 1), (first, 1)).unwrap();
    builder.link((top, 2), (second, 1)).unwrap();
    builder.set_origin(top, 0).unwrap();
    serde_json::to_vec(&builder.build()).unwrap()
}

#[test]
fn each_of_two_switches_with_one_guid_has_its_own_name() {
    let scratch = Scratch::new();
    scratch.write("twins.json", twin_switches());
    let tables = scratch.json("dump_fts --sim=twins.json --json");
    let names = [0, 1, 2].map(|position| tables["switches"][position]["name"].as_str());
    assert_eq!(names, ["second", "first", "top"].map(Some));
}

#[test]
fn a_third_word_in_a_ports_file_is_never_taken_for_less_than_it_may_mean() {
    let scratch = Scratch::new();
    scratch.write("pairs", "8 31 # fine\n8 31 slow\n");
    let warnings = scratch.exits(0, "ibtracert --sim --ports-file pairs").1;
    assert!(warnings.contains("pairs:2: only two words") && !warnings.contains("pairs:1"));

    scratch.write("pairs", "8 31\n8 gpu-6 mlx5_3\n");
    let (paths, error) = scratch.exits(255, "ibtracert --sim --ports-file pairs");
    assert!(paths.is_empty() && error.contains("pairs:2: more than two words"), "{error}");
}

#[test]
fn a_dump_that_lacks_a_table_fails_and_has_the_others() {
    let (scratch, tools) = (Scratch::new(), env!("CARGO_BIN_EXE_ibtools"));
    scratch.write("demo.json", scratch.stdout("ibnetdiscover --sim --json"));
    for flags in ["", "--load-cache demo.json"] {
        let dump = format!("{tools} dump_fts -t 20 --json {flags}");
        let line = format!("ibsimulate --demo --do 'silence leaf-4' -- {dump}");
        let report: serde_json::Value = serde_json::from_str(&scratch.exits(255, &line).0).unwrap();
        assert_eq!(report["switches"].as_array().unwrap().len(), 5, "{flags}");
        assert_ne!(report["failures"], json!([]));
    }
}
