use std::io::Write;

use crate::scratch::{Scratch, streams};

#[test]
fn a_closed_pipe_ends_a_tool_quietly_and_does_not_cost_the_cache() {
    let scratch = Scratch::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = scratch.command("ibnetdiscover --sim --cache saved").stdout(writer).output().unwrap();
    assert_eq!(streams(141, run).1, "");
    assert_eq!(scratch.stdout("ibnodes saved"), scratch.stdout("ibnodes --sim"));
}

#[test]
fn errors_go_to_standard_error_with_the_status_of_the_c_tool() {
    let scratch = Scratch::new();
    for (status, line, cause) in [
        (2, "ibnetdiscover --sim --bogus", "--bogus"),
        (255, "ibnetdiscover --sim -t 0", "a positive number of milliseconds"),
        (255, "ibnetdiscover --load-cache absent", "ibnetdiscover: absent: "),
        (1, "iblinkinfo --load-cache absent", "iblinkinfo: absent: "),
        (1, "iblinkinfo --sim=mixed.topo -D 0,1,3", "route 0,1,3"),
    ] {
        let (stdout, stderr) = scratch.exits(status, line);
        assert!(stdout.is_empty() && stderr.contains(cause), "{line}: {stderr}");
    }
}

#[test]
fn the_configuration_file_reaches_discovery() {
    let scratch = Scratch::new();
    scratch.write("site.conf", "MLX_EPI=false\r\n");
    assert!(scratch.stdout("ibnetdiscover --sim=mixed.topo").contains("4xFDR10"));
    assert!(!scratch.stdout("ibnetdiscover --sim=mixed.topo -z site.conf").contains("4xFDR10"));
}

#[test]
fn a_missing_name_map_is_a_warning_and_a_damaged_one_an_error() {
    let scratch = Scratch::new();
    let line = "ibhosts mixed.topo --node-name-map names";
    assert!(scratch.exits(0, line).1.starts_with("ibhosts: warning: names: "));
    scratch.write("names", "0x2c90300100040 \"rack 9\"\n");
    assert!(scratch.stdout(line).contains("0x0002c90300100040 ports 1 \"rack 9\""));
    scratch.write("names", "\n0xzz \"rack 9\"\n");
    assert!(scratch.exits(255, line).1.contains("names:2"));
}

#[test]
fn a_topology_after_a_bare_sim_is_not_overwritten() {
    let scratch = Scratch::new();
    assert!(scratch.exits(255, "ibnetdiscover --sim mixed.topo").1.contains("--sim=mixed.topo"));
    assert_eq!(scratch.read("mixed.topo"), crate::scratch::MIXED);
}

#[test]
fn a_name_map_in_another_encoding_is_a_warning() {
    let scratch = Scratch::new();
    scratch.write("names", b"0x2c90300100040 \"r\xe4ck\"\n");
    let warning = scratch.exits(0, "ibhosts mixed.topo --node-name-map names").1;
    assert!(warning.starts_with("ibhosts: warning: names: not UTF-8, so 0x0002c90300100040 "));
}

#[test]
fn a_spare_argument_is_a_warning_where_the_c_tool_passes_over_it() {
    let scratch = Scratch::new();
    for line in [
        "dump_fts 1 12",
        "ibaddr 11 1",
        "iblinkinfo",
        "ibroute 11 1 12",
        "ibtracert 1 11",
        "ibswitches mixed.topo",
        "smpdump 11 0x11 0",
        "perfquery 11 2 0xffff",
        "ibccquery SP 11 2",
        "ibidsverify",
        "smpquery nodeinfo 11",
        "smpquery portinfo 11 2",
        "smpquery -c nodedesc 11 0,1",
        "saquery NR 11",
        "saquery LR 11 10",
        "saquery -s",
        "saquery -O 11",
    ] {
        let line = format!("{line} --sim=mixed.topo");
        let (stdout, stderr) = scratch.exits(0, &format!("{line} extra"));
        let (plain, no_warning) = scratch.exits(0, &line);
        assert!(stdout == plain && !no_warning.contains("spare"), "{line}");
        assert!(
            stderr.contains("warning: ignoring the spare argument \"extra\""),
            "{line}: {stderr}"
        );
    }
    for tool in ["iblinkinfo", "saquery -s", "smpquery nodeinfo 1"] {
        assert!(scratch.exits(2, &format!("{tool} --sim mixed.topo")).1.contains("--sim=FILE"));
    }
    scratch.exits(2, "ibcollect --sim=mixed.topo extra");
}

#[test]
fn no_report_replaces_a_saved_fabric() {
    let scratch = Scratch::new();
    let saved = scratch.stdout("ibnetdiscover --sim --json");
    scratch.write("b.json", &saved);
    for line in [
        "ibnetdiscover --diff mixed.topo",
        "ibnetdiscover -l",
        "ibnetdiscover --dot",
        "ibcollect -o",
        "ibhealth --html",
        "ibhosts --pcap",
    ] {
        let run = scratch.command(&format!("{line} b.json --sim=mixed.topo")).output().unwrap();
        assert!(String::from_utf8_lossy(&run.stderr).contains("it holds a saved fabric"), "{line}");
        assert!(!run.status.success() && scratch.read("b.json") == saved, "{line}");
    }
    for _ in 0..2 {
        scratch.stdout("ibnetdiscover --sim=mixed.topo --diff b.json report");
    }
    scratch.stdout("ibnetdiscover --sim=mixed.topo b.json");
}

#[test]
fn standard_output_by_name_adds_to_a_log() {
    let scratch = Scratch::new();
    let mut log = std::fs::File::create(scratch.path("log")).unwrap();
    writeln!(log, "before").unwrap();
    let mut command = scratch.command("ibnetdiscover --sim=mixed.topo -l /dev/stdout");
    streams(0, command.stdout(log.try_clone().unwrap()).output().unwrap());
    writeln!(log, "after").unwrap();
    let list = scratch.stdout("ibnetdiscover --sim=mixed.topo -l");
    assert_eq!(scratch.read("log"), format!("before\n{list}after\n"));
}

#[test]
fn times_and_checks_are_spelled_alike_in_every_tool() {
    let scratch = Scratch::new();
    for (status, line) in [(1, "ibhealth"), (0, "ibphy"), (0, "ibtop -n 1")] {
        for time in ["0.01", "0.01s", "0.0002M"] {
            scratch.exits(status, &format!("{line} --sim --interval {time}"));
        }
    }
    for (status, tool) in [(3, "ibhealth"), (255, "ibwatch"), (255, "ibtop"), (255, "ibexporter")] {
        for (flag, cause) in [("--interval 5ms", "such as 5m"), ("--ignore flap", "link-flap")] {
            let message = scratch.exits(status, &format!("{tool} --sim {flag}")).1;
            assert!(message.contains(cause), "{tool} {flag}: {message}");
        }
    }
    assert!(scratch.exits(255, "ibphy --sim --interval 2d").1.contains("up to a day"));
}

#[test]
fn tables_tell_switches_of_one_name_apart() {
    const LEAF_4: &str = "0x0002c90300a00040";
    let scratch = Scratch::new();
    scratch.write("names", format!("{LEAF_4} unmanaged\n0x0002c90300a00030 unmanaged\n"));
    for (status, line) in [
        (0, "ibphy"),
        (0, "ibtop -n 1 --rows 0"),
        (0, "ibtop -n 1 --by switch"),
        (1, "ibhealth -v --nodes gpu-5"),
    ] {
        let line = format!("{line} --sim --interval 0.01 --node-name-map names");
        let screen = scratch.exits(status, &line).0;
        let table = screen.rsplit("worst first").next().unwrap();
        assert!(table.contains(LEAF_4) && table.contains("leaf-1"), "{line}:\n{screen}");
    }
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let scratch = Scratch::new();
    let plan = scratch.stdout("ibtopo --sim --plan");
    let inputs = [("plan.csv", &*plan), ("names", "0x1 one\n"), ("conf", "timeout=50\n")];
    for (name, content) in inputs {
        scratch.write(name, content);
    }
    std::os::unix::fs::symlink("plan.csv", scratch.path("soft")).unwrap();
    std::fs::hard_link(scratch.path("plan.csv"), scratch.path("hard")).unwrap();
    for (status, line) in [
        (3, "ibhealth --sim --expect plan.csv --pcap plan.csv"),
        (3, "ibhealth --sim --expect plan.csv --worklist ./plan.csv"),
        (3, "ibhealth --sim --expect soft --html hard"),
        (3, "ibhealth --sim --node-name-map names --state names"),
        (3, "ibhealth --sim --route-file conf --html conf"),
        (3, "ibhealth --sim --html new --worklist ./new"),
        (255, "ibnetdiscover --sim --node-name-map names names"),
        (255, "ibnetdiscover --sim=mixed.topo --cache mixed.topo"),
        (255, "ibcollect --sim -z conf -o conf"),
        (255, "smpquery --sim -z conf --pcap conf NI 1"),
    ] {
        let errors = scratch.exits(status, line).1;
        assert!(errors.contains("it is also the file of"), "{line}: {errors}");
    }
    for (name, content) in inputs {
        assert_eq!(scratch.read(name), content);
    }
    assert!(!scratch.path("new").exists());

    // One file may be read twice, and a device replaces nothing.
    scratch.stdout("ibnetdiscover --sim=mixed.topo --diff mixed.topo --pcap /dev/null");
    scratch.exits(1, "ibhealth --sim --html /dev/null --worklist /dev/null");
}

#[test]
fn a_replay_prints_what_the_recorded_run_did() {
    let scratch = Scratch::new();
    for tool in ["ibnetdiscover --json", "ibqueryerrors --json", "saquery -N", "dump_fts", "ibphy"]
    {
        let recorded = scratch.command(&format!("{tool} --sim --pcap run.pcap")).output().unwrap();
        let status = recorded.status.code().unwrap();
        assert!(recorded.stdout.len() > 200, "{tool}");
        let replayed = scratch.exits(status, &format!("{tool} --replay run.pcap"));
        assert_eq!(replayed, streams(status, recorded), "{tool}");
    }
}

#[test]
fn a_replay_serves_other_routes_and_refuses_what_it_lacks() {
    let scratch = Scratch::new();
    let links = scratch.stdout("iblinkinfo --sim --pcap run.pcap");
    // One SMP at a time, other routes answer first.
    assert_eq!(scratch.stdout("iblinkinfo -o 1 --replay run.pcap"), links);
    let error = scratch.exits(255, "smpquery -D pkeys 0,1 --replay run.pcap").1;
    let expected = "Get of PKeyTable for port 0 at route 0,1: the capture has no such request";
    assert!(error.contains(expected), "{error}");
    assert!(scratch.exits(255, "ibnodes --replay mixed.topo").1.contains("no capture"));
}

/// The first has no note of the local port, as 0.1 wrote it.
#[test]
fn the_pinned_captures_replay() {
    let scratch = Scratch::new();
    let captures: [&[u8]; 2] =
        [include_bytes!("../data/capture-v0.pcap"), include_bytes!("../data/capture-v1.pcap")];
    for capture in captures {
        scratch.write("pinned.pcap", capture);
        let (report, warnings) = scratch.exits(0, "ibqueryerrors --replay pinned.pcap");
        assert!(
            report.contains("3 nodes checked, 0 bad nodes") && warnings.is_empty(),
            "{report}{warnings}"
        );
    }
}
