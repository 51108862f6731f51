//! saquery, ibaddr and ibping on the simulator, whose SA has no limit of one MAD.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::scratch::{MIXED, Scratch};

#[test]
fn every_query_answers_as_text_and_as_json() {
    let scratch = Scratch::new();
    for (query, heading, count) in [
        ("-c", "SA ClassPortInfo", 1),
        ("", "NodeRecord", 10),
        ("PIR edge", "PortInfoRecord", 5),
        ("SL2VL 12//1", "SL2VLTableRecord", 5),
        ("PKTR 5", "PKeyTableRecord", 4),
        ("VLAR 5", "VLArbTableRecord", 2),
        ("LR", "LinkRecord", 20),
        ("LR /7", "LinkRecord", 2),
        ("LR leaf-a leaf-b", "LinkRecord", 2),
        ("-p", "PathRecord", 100),
        ("--src-to-dst gateway:", "PathRecord", 10),
        ("-p --slid 1 -R 0x10", "PathRecord", 4),
        ("MCMR", "MCMember Record", 7),
        ("-m", "MCMemberRecord member", 7),
        ("LFTR", "LFT Record", 3),
        ("MFTR", "MFT Record", 3),
        ("GIR 3", "GUIDInfo Record", 1),
        ("SWIR", "SwitchInfoRecord", 3),
        ("SMIR", "SMInfoRecord", 1),
        ("SR", "ServiceRecord", 0),
    ] {
        let line = format!("saquery --sim=mixed.topo {query}");
        let text = scratch.stdout(&line);
        assert_eq!(text.lines().filter(|line| line.starts_with(heading)).count(), count, "{query}");
        let report = scratch.json(&format!("{line} --json"));
        assert_eq!(report["records"].as_array().unwrap().len(), count, "{query}");
        assert_eq!(report["complete"], true);
    }
}

#[test]
fn names_come_from_descriptions_and_from_the_map() {
    let scratch = Scratch::new();
    scratch.write("map", "0x0002c90300100020 \"nas\"\n");
    let ask = |flags| scratch.stdout(&format!("saquery --sim=mixed.topo {flags}"));
    assert_eq!(ask("-L 'storage-1 mlx5_0'"), "2\n3\n");
    assert_eq!(ask("--node-name-map map -l nas"), "2\n");
    assert_eq!(ask("--node-name-map map -G nas"), "0x0002c90300100021\n0x0002c90300100022\n");
    assert_eq!(ask("--node-name-map map -O 3"), "nas\n");
    assert_eq!(ask("-D").lines().count(), 2 + 6);
    assert_eq!(ask("--node-name-map map NR nas"), ask("--node-name-map map NR 2"));

    scratch.write("map", "0x0002c90300100020 nas\n0x0002c90300100010 nas\n");
    let (records, error) = scratch.exits(64, "saquery --sim=mixed.topo --node-name-map map NR nas");
    assert!(records.is_empty() && error.contains("2 nodes"), "{error}");
}

#[test]
fn a_value_that_does_not_fit_is_refused() {
    let (_, error) = Scratch::new().exits(22, "saquery --sim -p --sl 16");
    assert!(error.contains("PathRecSL, which has 4 bits"), "{error}");
}

#[test]
fn every_form_of_address_finds_the_same_port() {
    let scratch = Scratch::new();
    let expected = json!({ "gid": "fe80::2:c903:10:41", "lid_start": 5, "lid_end": 5 });
    for address in
        ["5", "-G 0002c90300100041", "-G -D 0,1,7,1", "fe80::2:c903:10:41", "'gpu-1 mlx5_2'"]
    {
        assert_eq!(scratch.json(&format!("ibaddr --sim=mixed.topo --json {address}")), expected);
    }
    for (address, hint) in
        [("0,1", "needs -D"), ("0x2c90300100041", "needs -G"), ("gpu", "no node is called")]
    {
        let (_, error) = scratch.exits(255, &format!("ibaddr --sim=mixed.topo {address}"));
        assert!(error.contains(hint), "{error}");
    }
}

#[test]
fn pings_are_counted_and_names_stay_text() {
    let scratch = Scratch::new();
    scratch.write("odd.topo", MIXED.replace("gpu-1 ", "gpu-1\x08"));
    assert!(
        scratch
            .stdout("ibping --sim=odd.topo -c 1 5")
            .starts_with("Pong from gpu-1 mlx5_2 (Lid 5)")
    );
    let counts = |status, target| {
        let line = format!("ibping --sim=mixed.topo --json -f -c 9 {target}");
        let report: serde_json::Value =
            serde_json::from_str(&scratch.exits(status, &line).0).unwrap();
        json!([report["transmitted"], report["received"], report["rtt_ms"].is_null()])
    };
    assert_eq!(
        [counts(0, "gateway"), counts(1, "999")],
        [json!([9, 9, false]), json!([9, 0, true])]
    );
}

#[test]
fn an_interrupt_ends_ibping_with_its_statistics() {
    let scratch = Scratch::new();
    let mut ping =
        scratch.command("ibping --sim=mixed.topo 5").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(ping.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("Pong"));
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", ping.id())).status().unwrap();
    assert!(lines.last().unwrap().starts_with("rtt min/avg/max"));
    assert!(ping.wait().unwrap().success());
}
