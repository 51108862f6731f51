//! ibccquery, ibccconfig, ibsysstat, ibcacheedit, ibidsverify, dump_lfts and dump_mfts.

use serde_json::json;

use crate::scratch::{MIXED, Scratch};

#[test]
fn congestion_reports_have_fields_and_entries() {
    let scratch = Scratch::new();
    let levels = scratch.json("ibccquery cs 5 --sim=mixed.topo --json");
    assert_eq!((&levels["attribute"], &levels["lid"]), (&json!("CACongestionSetting"), &json!(5)));
    assert_eq!(levels["entries"].as_array().unwrap().len(), 16);
    let ports = scratch.json("ibccquery SP 10 --sim=mixed.topo --json");
    assert_eq!(ports["entries"].as_array().unwrap().len(), 9);

    let port = scratch.json("ibccconfig SP 10 3 1 0 15 8 99 --sim=mixed.topo --json");
    assert_eq!(port["fields"]["Cong_Parm_Marking_Rate"], 99);
    let key = scratch.json("ibccconfig CK 5 0x5ec2e7 1 0 0 --sim=mixed.topo --json");
    assert_eq!(
        (&key["fields"]["CC_Key"], &key["fields"]["CC_KeyProtectBit"]),
        (&json!(null), &json!(1))
    );
}

#[test]
fn the_congestion_key_is_shown_only_on_request() {
    let (scratch, tools) = (Scratch::new(), env!("CARGO_BIN_EXE_ibtools"));
    for (flags, is_shown) in [("", false), ("--json", false), ("-K", true), ("-K --json", true)] {
        let set = format!("{tools} ibccconfig CK 5 0x5ec2e7 1 0 0");
        let get = format!("{tools} ibccquery -c 0x5ec2e7 {flags} CK 5");
        let screen = scratch.stdout(&format!("ibsimulate mixed.topo -- sh -c '{set} && {get}'"));
        assert!(screen.contains("CC_KeyProtectBit"), "{screen}");
        assert_eq!(screen.contains("5ec2e7"), is_shown, "{flags}: {screen}");
    }
}

#[test]
fn a_bad_congestion_setting_names_its_cause() {
    let scratch = Scratch::new();
    for (words, cause) in [
        ("SS 10 0x1f 0 0 16 8 0 0:0 1", "Threshold"),
        ("SS 10 0x1f 0xg 0 1 8 0 0:0 1", "Victim_Mask takes up to 64 hex digits"),
        ("SS 10 0x1f 0 0 1 8 0 0 1", "not SHIFT:MULTIPLIER"),
        ("SP 10 9 1 0 1 1 1", "no port 9; its last is 8"),
        ("SP 5 1 1 0 1 1 1", "not a switch"),
        ("CS 5 0 1 150", "cannot take 3 values"),
        ("CT 5 2 0 0:0 4:1 0:2", "CCT_Shift"),
        ("CT 5 70 1 0:0", "block 1 takes 7 delays, not 1"),
        ("CT 5 2 1", "has no block 1"),
        ("CK 5 1 2 0 0", "CC_KeyProtectBit"),
        ("CL 5", "cannot be set"),
        ("XX 5", "unknown operation"),
    ] {
        let (stdout, stderr) = scratch.exits(255, &format!("ibccconfig {words} --sim=mixed.topo"));
        assert!(stdout.is_empty() && stderr.contains(cause), "{words}: {stderr}");
    }
}

#[test]
fn ibsysstat_succeeds_only_where_a_server_answers() {
    let scratch = Scratch::new();
    assert_eq!(scratch.stdout("ibsysstat 5 --sim=mixed.topo"), "sysstat ping succeeded\n");
    let report = scratch.json("ibsysstat 5 host --sim=mixed.topo --json");
    assert_eq!(report, json!({ "lid": 5, "host": "gpu-1 mlx5_2", "cpus": null }));
    assert_eq!(scratch.exits(255, "ibsysstat 10 --sim=mixed.topo").0, "");
}

#[test]
fn an_edited_cache_differs_in_nothing_from_the_fabric_with_the_new_device() {
    let scratch = Scratch::new();
    scratch.write(
        "new.topo",
        MIXED.replace("0002c90300a00020", "000000000000aa00").replace("2c90300a00020", "aa00"),
    );
    scratch.stdout("ibnetdiscover --sim=mixed.topo --cache edited");
    scratch.stdout("ibnetdiscover --sim=new.topo --cache new");
    let flags = "--switchguid 0x2c90300a00020:0xaa00 --sysimgguid 0x2c90300a00020:0xaa00";
    scratch.stdout(&format!("ibcacheedit {flags} edited edited"));
    let [edited, new] = ["edited", "new"].map(|name| std::fs::read(scratch.path(name)).unwrap());
    assert!(edited == new);

    assert!(scratch.exits(255, &format!("ibcacheedit {flags} mixed.topo out")).1.contains("JSON"));
    scratch.stdout(&format!("ibcacheedit {flags} mixed.topo out --json"));
    assert_eq!(scratch.stdout("ibswitches out"), scratch.stdout("ibswitches new.topo"));
}

#[test]
fn a_refused_edit_writes_nothing() {
    let scratch = Scratch::new();
    for (flag, cause) in [
        ("--caguid 0x2c90300a00020:1", "no adapter has GUID 0x0002c90300a00020"),
        ("--switchguid 0x2c90300a00020:0x2c90300a00010", "0x0002c90300a00010 is in use"),
        ("--switchguid 0x2c90300a00020:0x2c90300100041", "is in use"),
        ("--caguid 0x2c90300100020:0x0", "GUID 0"),
        ("--portguid 0x2c90300100020:0x2c90300100021:0x2c90300100022", "is in use"),
        ("--portguid 0x2c90300100020:0x2c90300100041:1", "has no port with GUID"),
        ("--sysimgguid 1:2", "no node has system image GUID"),
        ("--caguid 1", "OLD:NEW"),
    ] {
        let stderr = scratch.exits(255, &format!("ibcacheedit --json {flag} mixed.topo out")).1;
        assert!(stderr.contains(cause) && !scratch.path("out").exists(), "{flag}: {stderr}");
    }
}

#[test]
fn ibidsverify_tells_faults_from_look_alikes() {
    let scratch = Scratch::new();
    scratch.write("planes.topo", include_str!("../data/planes.topo"));
    scratch.write("same.topo", MIXED.replace("(2c90300100041)", "(2c90300100040)"));
    for file in ["mixed.topo", "planes.topo", "same.topo"] {
        assert_eq!(scratch.stdout(&format!("ibidsverify --sim={file}")), "");
        assert_eq!(scratch.stdout(&format!("ibidsverify --load-cache {file}")), "");
    }
    for (old, new, line) in [
        ("lid 5 ", "lid 0 ", "LID 0 found for ca NodeGUID 0x2c90300100040"),
        ("lid 4 lmc 0", "lid 4 lmc 1", "LID 5 already defined for NodeGUID 0x2c90300100040"),
        (
            "(2c90300100041)",
            "(2c90300100010)",
            "PortGUID 0x2c90300100010 is an invalid duplicate of a NodeGUID",
        ),
        (
            "(2c90300100041)",
            "(2c90300100011)",
            "PortGUID 0x2c90300100011 already defined for LID 1",
        ),
    ] {
        scratch.write("bad.topo", MIXED.replace(old, new));
        assert_eq!(scratch.exits(1, "ibidsverify --load-cache bad.topo").0, format!("{line}\n"));
    }
    let report = scratch.exits(1, "ibidsverify --load-cache bad.topo --json").0;
    let fault = &serde_json::from_str::<serde_json::Value>(&report).unwrap()["faults"][0];
    assert_eq!((&fault["port"]["lid"], &fault["other"]["lid"]), (&json!(5), &json!(1)));
}

#[test]
fn ibidsverify_does_not_pass_what_it_has_not_seen() {
    let scratch = Scratch::new();
    scratch.write(
        "names.topo",
        "Switch 8 \"leaf\"\n[1] \"host\"[1]\n\nHca 1 \"host\"\n[1] \"leaf\"[1]\n",
    );
    let (stdout, stderr) = scratch.exits(255, "ibidsverify --load-cache names.topo");
    assert!(stdout.is_empty() && stderr.contains("not verified"), "{stderr}");
    assert!(scratch.exits(255, "ibidsverify --sim --from-sa").1.contains("no duplicate"));
    let silent = format!(
        "ibsimulate mixed.topo --do 'silence gpu-1' -- {} -t 200",
        env!("CARGO_BIN_EXE_ibidsverify")
    );
    assert!(scratch.exits(255, &silent).1.contains("not verified"));
}

#[test]
fn the_former_names_of_dump_fts_keep_its_json_clean() {
    let scratch = Scratch::new();
    for (former, present) in [("dump_lfts", "dump_fts"), ("ibtools dump_mfts.sh", "dump_fts -M")] {
        let [former, present] =
            [former, present].map(|tool| format!("{tool} --sim=mixed.topo --json"));
        assert_eq!(scratch.json(&former), scratch.json(&present));
    }
}
