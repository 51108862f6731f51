//! `ibphy`, and `ibhealth --phy`.

use serde_json::Value;

use crate::scratch::Scratch;

/// Two adapters of another vendor, back to back.
const FOREIGN: &str = "\
vendid=0x1175\ndevid=0x7322\ncaguid=0x10\nCa 1 \"H-0000000000000010\" # \"a\"\n\
[1](11) \"H-0000000000000020\"[1](21) # lid 1 lmc 0 \"b\" lid 2 4xQDR\n\n\
vendid=0x1175\ndevid=0x7322\ncaguid=0x20\nCa 1 \"H-0000000000000020\" # \"b\"\n\
[1](21) \"H-0000000000000010\"[1](11) # lid 2 lmc 0 \"a\" lid 1 4xQDR\n";

fn port<'a>(json: &'a Value, name: &str, number: u8) -> &'a Value {
    let mut ports = json["ports"].as_array().unwrap().iter();
    ports.find(|port| port["name"] == name && port["port"] == number).unwrap()
}

fn headings(screen: &str) -> Vec<&str> {
    let lines = screen.lines().filter(|line| line.starts_with(char::is_alphanumeric));
    lines.map(|line| line.split(" (").next().unwrap()).collect()
}

#[test]
fn the_table_has_the_bad_cables_first() {
    let screen = Scratch::new().stdout("ibphy --sim");
    let rows = Vec::from_iter(screen.lines().skip(4).take_while(|line| !line.is_empty()));
    assert!(
        screen.starts_with(&format!("Links read: {0} of {0}; with a finding: 2.", rows.len())),
        "{screen}"
    );
    assert!(
        rows[0].starts_with("leaf-4 port 5 ") && rows[0].contains("gpu-5 mlx5_3 port 1"),
        "{screen}"
    );
    assert!(rows[1].contains("leaf-1 port 9 ") && rows[1].ends_with("high-ber"), "{screen}");
    assert!(!rows[2].ends_with("high-ber"));
}

#[test]
fn a_port_is_named_in_many_ways_and_shown_with_its_peer() {
    let scratch = Scratch::new();
    for target in ["leaf-4 5", "LEAF-4/5", "0x0002c90300a00040 5", "0x0002c90300a00040/5", "5 5"] {
        let screen = scratch.stdout(&format!("ibphy --sim {target}"));
        assert_eq!(headings(&screen), ["leaf-4 port 5", "gpu-5 mlx5_3 port 1"]);
        assert!(
            ["serial ", "symbol ", "-12.0!", "high-ber"].iter().all(|it| screen.contains(it)),
            "{screen}"
        );
    }
    assert_eq!(headings(&scratch.stdout("ibphy --sim gpu-[1-2]")).len(), 16);
    let screen = scratch.stdout("ibphy --sim gpu-5/mlx5_3");
    assert_eq!(headings(&screen), ["gpu-5 mlx5_3 port 1", "leaf-4 port 5"]);
    for (target, cause) in [
        ("leaf-4 99", "not 99"),
        ("gpu-[7-8]", "no host is called gpu-[7-8]"),
        ("laef-4", "the nearest are leaf-4"),
        ("999", "no node has the LID"),
    ] {
        let (screen, message) = scratch.exits(255, &format!("ibphy --sim {target}"));
        assert!(screen.is_empty() && message.contains(cause), "{message}");
    }
}

#[test]
fn json_has_numbers_and_the_inventory_the_same_cables() {
    let scratch = Scratch::new();
    let json = scratch.json("ibphy --sim --json --interval 0.001");
    assert_eq!(
        (json["nodes"].as_array().unwrap().len(), &json["failures"]),
        (33, &Value::Array(vec![]))
    );
    let bad = port(&json, "leaf-4", 5);
    assert_eq!(
        (&bad["guid"], &bad["peer"]["name"]),
        (&"0x0002c90300a00040".into(), &"gpu-5 mlx5_3".into())
    );
    assert!(bad["errors"]["symbol_ber"].as_f64().unwrap() > 1e-14);
    assert!(bad["interval"]["bits"].as_u64().unwrap() < bad["errors"]["bits"].as_u64().unwrap());
    assert!(bad["module"]["length_metres"].as_f64().unwrap() > 0.0);
    assert_eq!(bad["finding"]["check"], "high-ber");

    let csv = scratch.stdout("ibphy --sim --csv");
    let plugged = json["ports"].as_array().unwrap().iter().filter(|it| it["module"].is_object());
    assert_eq!(csv.lines().count(), 1 + plugged.count() + 6);
    let row = csv.lines().find(|row| row.starts_with("leaf-4,5,gpu-5 mlx5_3,1,")).unwrap();
    assert!(row.contains(bad["module"]["serial"].as_str().unwrap()), "{row}");
}

#[test]
fn a_saved_fabric_spares_discovery() {
    let scratch = Scratch::new();
    scratch.write("saved.topo", scratch.stdout("ibnetdiscover --sim"));
    let inventory = |flags| {
        let mut rows = Vec::from_iter(
            scratch.stdout(&format!("ibphy --sim --csv {flags}")).lines().map(str::to_owned),
        );
        rows.sort();
        rows
    };
    assert_eq!(inventory("--load-cache saved.topo"), inventory(""));
}

#[test]
fn ibhealth_finds_the_cable_that_the_counters_hide() {
    let scratch = Scratch::new();
    assert!(!scratch.exits(1, "ibhealth --sim").0.contains("leaf-1 port 9"));
    let (report, _) = scratch.exits(2, "ibhealth --sim --phy --json --worklist work.csv");
    let report: Value = serde_json::from_str(&report).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    let ids = Vec::from_iter(findings.filter(|it| it["check"] == "high-ber").map(|it| &it["id"]));
    assert_eq!(ids, ["high-ber:0x0002c90300250030/1", "high-ber:0x0002c90300a00010/9"]);
    let serial = report["work"][0]["plugs"][0]["serial"].as_str().unwrap();
    assert!(scratch.read("work.csv").contains(serial));
}

#[test]
fn a_job_has_only_its_own_cables_judged() {
    let scratch = Scratch::new();
    let (screen, _) = scratch.exits(2, "ibhealth --sim --phy --nodes gpu-5 --interval 0.001");
    assert_eq!(screen.matches("critical high-ber").count(), 1, "{screen}");
    scratch.exits(0, "ibhealth --sim --phy --nodes gpu-1");
}

#[test]
fn a_fabric_without_the_registers_is_not_called_sound() {
    let scratch = Scratch::new();
    scratch.write("foreign.topo", FOREIGN);
    scratch.exits(0, "ibhealth --sim=foreign.topo");
    let (screen, _) = scratch.exits(3, "ibhealth --sim=foreign.topo --phy");
    assert!(screen.starts_with("UNKNOWN: could not check: no device gave"), "{screen}");
    scratch.exits(3, "ibhealth --load-cache foreign.topo --phy");
    for flags in ["", "--csv", "a"] {
        let (_, message) = scratch.exits(255, &format!("ibphy --sim=foreign.topo {flags}"));
        assert!(message.contains("no port gave its PHY registers"), "{message}");
    }
}

#[test]
fn the_switches_are_a_table_with_the_worst_first() {
    let scratch = Scratch::new();
    let faults = "ibsimulate --fat-tree 11 --radix 8 --do 'fan spine-1-2 4 0' --do 'supply leaf-1-3 1 off' --";
    let screen = scratch.stdout(&format!("{faults} {} --switches", env!("CARGO_BIN_EXE_ibphy")));
    let rows = Vec::from_iter(screen.lines().skip(4));
    assert!(screen.starts_with("Switches read: 5 of 5; with a finding: 2."), "{screen}");
    assert!(rows[0].starts_with("spine-1-2 ") && rows[0].contains(" 12: 0-"), "{screen}");
    assert!(rows[1].starts_with("leaf-1-3 ") && rows[1].contains("600 W / no power"), "{screen}");
    assert!(screen.contains("warning fan-speed: spine-1-2: fan 4 has stopped"), "{screen}");

    let json = scratch.json("ibphy --sim --switches --json leaf-2");
    let [switch] = &json["nodes"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!(
        (&switch["fans"][11]["number"], &switch["supplies"][1]["watts"]),
        (&12.into(), &300.into())
    );
    let row =
        format!("leaf-2,,,,,{},{},A1,switch,", switch["part"], switch["serial"]).replace('"', "");
    assert!(scratch.stdout("ibphy --sim --csv").contains(&row), "{row}");
    assert!(scratch.exits(255, "ibphy --sim --switches gpu-1").1.contains("needs a switch"));
}

#[test]
fn a_state_ranks_the_links_by_how_far_they_have_risen() {
    let scratch = Scratch::new();
    let tools = std::path::Path::new(env!("CARGO_BIN_EXE_ibphy")).parent().unwrap().display();
    // The first link is the worse one, and has always been so.
    let script = format!(
        "PATH='{tools}'; set -e
        ibphy --state state >first
        ibsimulate --do 'error-rates leaf-1-2 3 9e-6 0 0'
        ibsimulate --do 'error-rates leaf-1-3 1 2e-7 0 0'
        ibphy --state state >/dev/null
        ibphy --state state"
    );
    scratch.write("script", &script);
    let subnet = "ibsimulate --fat-tree 11 --radix 8 --do 'error-rates leaf-1-1 2 2e-5 0 0'";
    let screen = scratch.stdout(&format!("{subnet} -- sh script"));
    let rows = Vec::from_iter(screen.lines().skip(4));
    assert!(
        rows[0].contains("leaf-1-2 port 3") && rows[0].ends_with("info ber-rising"),
        "{screen}"
    );
    assert!(rows[1].contains("leaf-1-3 port 1") && !rows[1].contains("rising"), "{screen}");
    let first = scratch.read("first");
    assert!(first.lines().nth(4).unwrap().starts_with("leaf-1-1 port 2"), "{first}");
    assert!(first.contains("Not judged by ber-rising: the bit errors were read only once"));

    scratch.write("notes", "not a state");
    assert!(scratch.exits(255, "ibphy --sim --state notes").1.contains("cannot use --state"));
    assert_eq!(scratch.read("notes"), "not a state");
}

#[test]
fn a_node_with_the_guid_of_another_does_not_get_its_trend() {
    let scratch = Scratch::new();
    let tools = std::path::Path::new(env!("CARGO_BIN_EXE_ibphy")).parent().unwrap().display();
    let sound =
        scratch.stdout(&format!("ibsimulate --fat-tree 11 --radix 8 -- {tools}/ibnetdiscover"));
    // The leaf of node-11 gets the GUID of that of node-7, and both hosts are on port 3.
    scratch.write("twins.topo", sound.replace("2c90301000030", "2c90301000020"));
    let script = format!(
        "PATH='{tools}'; set -e
        ibphy --state state >/dev/null
        ibsimulate --do 'error-rates leaf-1-2 3 9e-6 0 0'
        ibphy --state state"
    );
    scratch.write("script", &script);
    let screen = scratch.stdout("ibsimulate twins.topo -- sh script");
    let row = |host| screen.lines().find(|row| row.contains(host)).unwrap();
    assert!(row("node-7 ").ends_with("info ber-rising"), "{screen}");
    assert!(
        !row("node-11 ").contains("rising") && row("node-11 ").contains(" 1.0x raw"),
        "{screen}"
    );
    assert!(row("node-7 ").starts_with("0x0002c90301000020 port 3"), "{screen}");
}
