//! ibsimulate, with our own tools and a shell as its programs.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::scratch::{Scratch, streams};

/// Finds our tools first, and has a temporary folder of its own.
fn command(scratch: &Scratch, line: &str) -> Command {
    let tools = Path::new(env!("CARGO_BIN_EXE_ibsimulate")).parent().unwrap();
    std::fs::create_dir_all(scratch.path("tmp")).unwrap();
    let mut command = scratch.command(line);
    command
        .env("PATH", format!("{}:/usr/bin:/bin", tools.display()))
        .env("TMPDIR", scratch.path("tmp"));
    command
}

#[track_caller]
fn exits(status: i32, line: &str) -> (String, String) {
    let scratch = Scratch::new();
    scratch.write("planes.topo", include_str!("../data/planes.topo"));
    let printed = streams(status, command(&scratch, line).output().unwrap());
    assert_nothing_is_left(&scratch);
    printed
}

fn assert_nothing_is_left(scratch: &Scratch) {
    assert_eq!(scratch.path("tmp").read_dir().unwrap().count(), 0);
}

fn start(scratch: &Scratch, line: &str) -> (Child, String) {
    let mut child = command(scratch, line).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (child, first)
}

fn terminate(mut child: Child) -> Option<i32> {
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    child.wait().unwrap().code()
}

#[test]
fn a_program_finds_the_saved_or_generated_fabric() {
    assert_eq!(
        exits(0, "ibsimulate mixed.topo -- ibnodes").0,
        exits(0, "ibnodes --sim=mixed.topo").0
    );
    let hosts = exits(0, "ibtools ibsimulate --rail-optimised 3 --rails 2 --radix 4 -- ibhosts").0;
    assert!(hosts.lines().count() == 6 && hosts.contains("node-3 mlx5_1"), "{hosts}");
}

#[test]
fn a_program_finds_the_faults_of_a_saved_look() {
    let script =
        "ibhealth --sim --phy --brief --save look; ibsimulate look -- ibhealth --phy --brief";
    let (printed, warning) = exits(0, &format!("ibsimulate --demo -- sh -c '{script}; true'"));
    let (live, served) = printed.split_at(printed.len() / 2);
    assert!(live == served && live.contains("high-ber"), "{printed}");
    assert!(warning.contains("look has no routes"), "{warning}");
}

#[test]
fn the_status_is_that_of_the_command() {
    exits(7, "ibsimulate --demo -- sh -c 'exit 7'");
    exits(137, "ibsimulate --demo -- sh -c 'kill -9 $$'");
    assert!(exits(127, "ibsimulate --demo -- no-such-program").1.contains("no-such-program"));
    for (flags, cause) in [
        ("--do 'cut leaf-1 3'", "not run on a simulated subnet"),
        ("--demo --do 'cut leaf-1 3'", "nothing would see"),
        ("--demo --at gpu-1 -- true", "4 nodes have that name"),
        ("--demo --do 'cut leaf-9 1' -- true", "\"leaf-9\""),
        ("--join . -- true", "no simulated subnet is served"),
        ("--fat-tree 60000 -- true", "LIDs"),
    ] {
        let message = exits(125, &format!("ibsimulate {flags}")).1;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn children_share_the_subnet_and_change_it() {
    let look = "ibsimulate --at storage-2 -- cat /sys/class/infiniband/mlx5_0/ports/2/state";
    let downs = "cat /sys/class/infiniband/mlx5_0/ports/2/counters/link_downed";
    let script = format!(
        "ibsimulate --do 'cut leaf-4 7'; {look}; ibsimulate --do 'restore leaf-4 7'; {look}; \
         ibsimulate --at storage-2 -- {downs}"
    );
    assert_eq!(
        exits(0, &format!("ibsimulate --demo -- sh -ec \"{script}\"")).0,
        "1: DOWN\n4: ACTIVE\n1\n"
    );
}

#[test]
fn a_slow_node_answers_in_time_or_not_at_all() {
    let line = |delay, timeout| {
        format!("ibsimulate --demo --do 'slow leaf-1 {delay}' -- smpquery -t {timeout} nodedesc 2")
    };
    assert!(exits(0, &line("300ms", 20_000)).0.contains("leaf-1"));
    assert!(exits(255, &line("600s", 5)).0.is_empty());
}

#[test]
fn each_class_reaches_its_half_of_a_split_device() {
    // Each half refuses the other's queue pair, so an answer shows that the right one was used.
    let script =
        "cat /sys/class/infiniband_mad/umad[01]/ibdev; smpquery -D nodedesc 0,1,2; perfquery 11 2";
    let line =
        format!("ibsimulate planes.topo --do 'set gpu1 2 symbol_error 77' -- sh -ec '{script}'");
    let printed = exits(0, &line).0;
    assert!(printed.starts_with("mlx5_0\nsmi0\n") && printed.contains("gpu1 mlx5_0"), "{printed}");
    assert!(printed.contains("SymbolErrorCounter:..............77"), "{printed}");
}

#[test]
fn another_terminal_joins_until_the_server_is_ended() {
    let scratch = Scratch::new();
    let (server, folder) = start(&scratch, "ibsimulate --demo --serve");
    let line = format!("ibsimulate --join {folder} --at 'gpu-2 mlx5_1' -- smpquery -D nodedesc 0");
    let output = command(&scratch, &line).output().unwrap();
    assert_eq!(terminate(server), Some(0));
    assert!(streams(0, output).0.contains("gpu-2 mlx5_1"));
    assert_nothing_is_left(&scratch);
}

#[test]
fn a_signal_is_passed_on() {
    let scratch = Scratch::new();
    let (child, _) = start(&scratch, "ibsimulate --demo -- sh -c 'echo started; exec sleep 60'");
    assert_eq!(terminate(child), Some(143));
    assert_nothing_is_left(&scratch);
}

#[test]
fn a_folder_that_the_loader_would_pass_over_is_refused() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("a b")).unwrap();
    let mut command = command(&scratch, "ibsimulate --demo -- echo ran");
    let (stdout, stderr) =
        streams(125, command.env("TMPDIR", scratch.path("a b")).output().unwrap());
    assert!(stdout.is_empty() && stderr.contains("TMPDIR"), "{stderr}");
}

#[test]
fn the_help_has_every_change() {
    let help = exits(0, "ibsimulate --help").0;
    let refusal = exits(125, "ibsimulate --demo --do nonsense -- true").1;
    let forms = Vec::from_iter(refusal.split_once("there are: ").unwrap().1.split(", "));
    assert!(forms.len() > 30, "{refusal}");
    for form in forms {
        let verb = form.split(' ').next().unwrap();
        assert!(help.contains(&format!("  {verb} ")), "{verb}");
    }
}
