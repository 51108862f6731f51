//! `ibwatch`, as cron would run it on a fabric that changes between two runs.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use ibnetdisc::format::topology::Writer;
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::LinkSpeed;
use ibnetdisc::{Discovery, ibmad::Client};
use rustix::process::{Pid, Signal, kill_process};

use crate::scratch::Scratch;

const ONCE: &str = "ibwatch --sim=fabric --state state --once";

/// Saves the fabric that is left after these changes.
fn save_fabric(scratch: &Scratch, changes: &[&str]) {
    let sim = Simulator::new(&Shape::fat_tree(16).radix(8).build().unwrap());
    changes.iter().for_each(|change| sim.perform(change).unwrap());
    let fabric = Client::new(sim.attach_origin().unwrap()).run(Discovery::new()).unwrap();
    let mut text = Vec::new();
    Writer::new().write(&fabric, &mut text).unwrap();
    scratch.write("fabric", text);
}

fn without_times(lines: &str) -> Vec<&str> {
    lines.lines().map(|line| line.split_once("Z ").unwrap().1).collect()
}

#[test]
fn a_loss_is_told_once_and_stays_until_it_is_accepted() {
    let (scratch, spine) = (Scratch::new(), "node:0x0002c90301000060");
    save_fabric(&scratch, &[]);
    assert_eq!(scratch.exits(0, ONCE), (String::new(), String::new()));
    save_fabric(&scratch, &["power-off spine-1-2"]);
    let gone = format!("gone spine-1-2, with 8 cables [critical {spine}]");
    assert_eq!(without_times(&scratch.stdout(ONCE)), [gone]);
    let (events, standing) = scratch.exits(0, ONCE);
    assert!(events.is_empty() && standing.contains(&format!("still open: {spine} since 2")));
    assert_eq!(scratch.json("ibwatch --state state --faults --json")["id"], spine);

    let (_, refusal) = scratch.exits(255, "ibwatch --state state --accept spine-1-2");
    assert!(refusal.contains("`spine-1-2` is not the id"), "{refusal}");
    assert_eq!(scratch.stdout("ibwatch --state state --accept all"), format!("accepted {spine}\n"));
    let closed = scratch.json(&format!("{ONCE} --json"));
    assert_eq!(
        (&closed["event"], &closed["closes"]["id"]),
        (&"finding-closed".into(), &spine.into())
    );
    assert!(closed["time"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    assert_eq!(scratch.stdout("ibwatch --state state --faults"), "");
}

#[test]
fn a_wrong_file_or_time_stops_the_start() {
    let scratch = Scratch::new();
    let (_, error) = scratch.exits(255, "ibwatch --sim --state mixed.topo");
    assert!(error.contains("mixed.topo: this is no whole state"), "{error}");
    assert_eq!(scratch.read("mixed.topo"), crate::scratch::MIXED);
    assert!(scratch.exits(255, "ibwatch --sim --state no/folder").1.contains("no/folder"));
    assert!(scratch.exits(255, "ibwatch --sim --forget-after 7").1.contains("such as 7d"));
}

#[test]
fn it_prints_at_once_and_ends_well_on_a_signal() {
    let scratch = Scratch::new();
    let mut child = scratch.command("ibwatch --sim").stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    output.read_line(&mut line).unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(line.contains("Z opened leaf-") && line.contains("link-degraded"), "{line}");
}

#[test]
fn an_event_that_could_not_be_written_is_told_by_the_next_run() {
    let scratch = Scratch::new();
    save_fabric(&scratch, &[]);
    scratch.stdout(ONCE);
    save_fabric(&scratch, &["power-off spine-1-2"]);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = scratch.command(ONCE).stdout(full).output().unwrap();
    assert!(crate::scratch::streams(255, output).1.contains("cannot write"));
    assert!(scratch.stdout(ONCE).contains("gone spine-1-2"));
}

#[test]
fn an_empty_state_file_is_a_first_run_in_every_tool() {
    let scratch = Scratch::new();
    scratch.write("state", "");
    assert_eq!(scratch.stdout("ibwatch --state state --faults"), "");
    scratch.stdout("ibwatch --state state --accept all");
    for (status, tool) in [(1, "ibhealth"), (0, "ibwatch --once"), (0, "ibexporter --once")] {
        scratch.write("state", "");
        scratch.exits(status, &format!("{tool} --sim --state state"));
        assert!(scratch.read("state").contains("leaf-3"), "{tool}");
    }
}

#[test]
fn a_state_that_finds_no_room_is_a_warning_from_the_start() {
    let scratch = Scratch::new();
    let tool = scratch.command("ibexporter").get_program().to_owned();
    let line = "trap '' XFSZ; ulimit -f 0; exec \"$0\" --sim --once --no-host --state state";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line]).arg(tool).current_dir(scratch.path(""));
    let (metrics, warning) = crate::scratch::streams(0, shell.output().unwrap());
    assert!(metrics.contains("infiniband_exporter_stale 0"));
    assert_eq!(warning.matches("cannot save the state").count(), 1, "{warning}");
}

#[test]
fn each_watching_tool_can_start_from_the_sa() {
    let scratch = Scratch::new();
    let sim = Simulator::new(&Shape::fat_tree(8).radix(4).speed(LinkSpeed::FDR10).build().unwrap());
    let fabric = Client::new(sim.attach_origin().unwrap()).run(Discovery::new()).unwrap();
    let mut text = Vec::new();
    Writer::new().write(&fabric, &mut text).unwrap();
    scratch.write("fdr10", text);

    for tool in ["ibwatch --once", "ibexporter --once --no-host", "ibtop -n 1 --interval 0.1"] {
        let (_, warnings) = scratch.exits(0, &format!("{tool} --sim --from-sa"));
        assert!(!warnings.contains("SA"), "{tool}: {warnings}");
        let (_, warnings) = scratch.exits(0, &format!("{tool} --sim=fdr10 --from-sa"));
        assert!(warnings.contains("cannot tell FDR10 from QDR"), "{tool}: {warnings}");
    }
    let [usual, from_sa] = ["", "--from-sa"].map(|flag| {
        let events = scratch.stdout(&format!("ibwatch --sim --once --pcap sent {flag}"));
        (without_times(&events).join("\n"), scratch.path("sent").metadata().unwrap().len())
    });
    assert_eq!(from_sa.0, usual.0);
    assert!(from_sa.1 < usual.1, "it sent no less");
}
