//! perfquery, sminfo, smpquery, smpdump and ibportstate.

use crate::compare::comparable;
use crate::lab::{Lab, Run};

/// Without the XDR fields, which Debian's tools lack.
fn outcome(line: &str, run: &Run) -> (String, i32) {
    let is_xdr = |row: &&str| row.starts_with("LinkSpeedExt") && row.contains("2:");
    let text = comparable(line, &run.stdout);
    (Vec::from_iter(text.lines().filter(|row| !is_xdr(row))).join("\n"), run.status)
}

/// Runs each change with the C tool on one subnet and with ours on its twin. What the tools print
/// must agree, and so must what the C tool then reads from both subnets.
fn twins<'a>(mut labs: [Lab; 2], steps: impl IntoIterator<Item = (&'a str, &'a [&'a str])>) {
    let [theirs, ours] = &mut labs;
    // The C tool writes 0x1234 over a LID of 0, which ours leaves alone.
    let expected = |line: &str, run: &Run| {
        let (text, status) = outcome(line, run);
        (text.replace(".4660\n", ".0\n"), status)
    };
    for (change, probes) in steps {
        let (want, got) = (theirs.theirs(change), ours.ours(change));
        assert_eq!(expected(change, &want), outcome(change, &got), "{change}: {}", got.stderr);
        for probe in probes {
            let (want, got) = (theirs.theirs(probe), ours.theirs(probe));
            assert_eq!(want.status, 0, "{probe}");
            assert_eq!(expected(probe, &want), outcome(probe, &got), "{probe} after {change}");
        }
    }
}

#[test]
fn smpquery_reads_every_attribute_of_every_kind_of_node() {
    let mut lab = Lab::start();
    for node in ["3", "7", "10", "-D 0,1,7,5"] {
        for operation in ["ni", "NodeDesc", "SWITCHINFO", "guidinfo"] {
            lab.same(&format!("smpquery {operation} {node}"));
        }
        for operation in ["pkeys", "sl2vl", "vlarb", "mepi", "pie", "pi", "-K -x pi"] {
            for port in ["", "1", "9"] {
                let line = format!("smpquery {operation} {node} {port}");
                assert_eq!(outcome(&line, &lab.theirs(&line)), outcome(&line, &lab.ours(&line)));
            }
        }
    }
    for rest in ["-G -s 1 nd 0x2c90300100022", "--node-name-map {data}/names.map nd 10"] {
        assert_eq!(lab.same(&format!("smpquery {rest}")).status, 0);
    }
    for (rest, status) in [("ni 999", 255), ("ni 0", 255), ("bogus 5", 255), ("ni", 2)] {
        assert_eq!(lab.same(&format!("smpquery {rest}")).status, status);
    }
}

#[test]
fn smpdump_shows_data_and_status() {
    let mut lab = Lab::start();
    for rest in ["5 0x11", "11 0x15 5", "-s 5 16", "-s -D 0,1 16", "-D 0,1,7 0x15 2", "5"] {
        lab.same(&format!("smpdump {rest}"));
    }
    assert!(lab.same("smpdump 5 0x12").stdout.ends_with("SMP status: 0xc\n"));
    assert!(lab.same("smpdump -D 0,1 0x15 99").stdout.ends_with("SMP status: 0x801c\n"));
}

#[test]
fn sminfo_finds_the_manager() {
    let mut lab = Lab::start();
    for rest in ["", "1", "-D 0", "-G 0x2c90300100011", "-p 3 -s 3 -a 9", "1 0"] {
        assert!(lab.same(&format!("sminfo {rest}")).stdout.contains("SMINFO_MASTER"));
    }
    assert_eq!(lab.same("sminfo 5").status, 255);
    assert_eq!(lab.same("sminfo -p 3 1 1").status, 255);
}

#[test]
fn perfquery_reads_every_attribute_and_every_choice_of_ports() {
    let mut lab = Lab::start();
    let served = "-x -D -E --oprcvcounters --flowctlcounters --vloppackets --vlopdata \
                  --vlxmitflowctlerrors --vlxmitcounters";
    for flag in served.split(' ') {
        for ports in ["", "10 7", "-a 11"] {
            assert_eq!(lab.same(&format!("perfquery {flag} {ports}")).status, 0);
        }
    }
    for flag in ["-X", "-S", "-T", "-c", "--swportvlcong", "--rcvcc", "--xmitcc"] {
        assert_eq!(lab.same(&format!("perfquery {flag} 10 7")).status, 255);
    }
    for flags in ["", "-a", "-l", "-a -l", "-a -x"] {
        for ports in
            ["", "11", "5", "3 2", "11 255", "5 255", "11 2,5", "12 3-6", "11 3-3", "999 1"]
        {
            if (flags, ports) != ("-a -l", "3 2") {
                lab.same(&format!("perfquery {flags} {ports}"));
            }
        }
    }
    // An adapter refuses to give its other port. The C tool stops there.
    let rest = lab.ours("perfquery -a -l 3 2");
    assert!(rest.status == 255 && rest.stdout.starts_with("# Port counters: Lid 3 port 2"));
}

#[test]
fn perfquery_clears_what_the_c_tool_clears() {
    let probes = ["perfquery -l -a 10", "perfquery -l -a 11", "perfquery 12 2", "perfquery 3 2"];
    let changes = [
        "perfquery -R 10 7 0x1",
        "perfquery -x -r 10 7",
        "perfquery -r 10 7",
        "perfquery -R -a 11 2,4",
        "perfquery -r -l 11 4-5 0x40",
        "perfquery -R 11 5 0x10000",
        "perfquery -r -E 12 2",
        "perfquery -R -a 12",
        "perfquery -R 3 2 0",
        "perfquery -R 11 99",
        "perfquery -R -l -a 10",
    ];
    twins([Lab::start(), Lab::start()], changes.map(|change| (change, &probes[..])));

    let mut lab = Lab::start();
    lab.ours("perfquery -R 10 7 0x1");
    let after = lab.theirs("perfquery 10 7").stdout;
    assert!(after.contains("SymbolErrorCounter:..............0\n"), "{after}");
    assert!(after.contains("LinkDownedCounter:...............3\n"), "{after}");
}

#[test]
fn ibportstate_shows_ports_and_their_peers() {
    let mut lab = Lab::start();
    for rest in ["0 1", "0,1 0", "0,1 3", "0,1 7", "0,1,7 3", "0,1,7,5 1", "0,1,7,5 2", "0,1 99"] {
        lab.same(&format!("ibportstate -D {rest}"));
    }
    for rest in ["11 5", "-K 5 1", "4 2 query", "-K 11 0", "11"] {
        lab.same(&format!("ibportstate {rest}"));
    }
    for words in ["bogus", "speed", "speed 16", "espeed 32", "width 32", "on off", "mkey 5"] {
        assert_eq!(lab.same(&format!("ibportstate 11 4 {words}")).status, 255);
    }
}

#[test]
fn ibportstate_sets_what_the_c_tool_sets() {
    let idle = "disable,on,on,off,enable,reset,speed 1,speed 15,espeed 1,espeed 30,espeed 31,\
                width 1,width 255,width 3 speed 3 query,vls 2,mtu 3,down,arm,active,fdr10 1";
    let mut changes = Vec::from_iter(idle.split(',').map(|it| format!("ibportstate 11 4 {it}")));
    let host = ["lmc 0 smlid 2", "mkeylease 30", "-K mkey 0x77 mkeyprot 0", "-y 0x77 -K mkey 0"];
    changes.extend(host.map(|words| format!("ibportstate 5 1 {words}")));
    changes.push("ibportstate -D 0,1,7,1 1 lid 0x55".to_owned());
    let probes = ["smpquery pi 11 4", "smpquery mepi 11 4", "smpquery -K -D pi 0,1,7,1"];
    // A manager would undo some of the changes, at a time of its own.
    let labs = [Lab::start(), Lab::start()].map(|mut lab| {
        lab.stop_manager();
        lab
    });
    twins(labs, changes.iter().map(|change| (change.as_str(), &probes[..])));
}
