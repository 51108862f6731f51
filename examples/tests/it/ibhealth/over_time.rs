//! `ibhealth` over time: from run to run with `--state`, and in a burn-in.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use ibnetdisc::Observation;
use ibnetdisc::sim::server::Server;
use ibnetdisc::sim::{Shape, Simulator};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::scratch::{Scratch, streams};

/// Four leaves under two spines, and 8 hosts with two adapters each.
struct Subnet {
    sim: Simulator,
    server: Server,
    scratch: Scratch,
}

impl Subnet {
    fn new() -> Self {
        let sim = Simulator::new(&Shape::rail_optimised(8, 2).radix(8).build().unwrap());
        Self { server: Server::start(&sim).unwrap(), sim, scratch: Scratch::new() }
    }

    fn perform(&self, changes: &str) {
        changes.split(';').for_each(|change| self.sim.perform(change).unwrap());
    }

    fn ibhealth(&self, flags: &str) -> std::process::Command {
        let mut command = self.server.access().command(env!("CARGO_BIN_EXE_ibhealth"));
        command.args(shlex::split(flags).unwrap()).current_dir(self.scratch.path(""));
        command
    }

    /// The check and the first name of each fault, in a run that must exit with `status`.
    #[track_caller]
    fn faults(&self, status: i32, flags: &str) -> Vec<String> {
        let output = self.ibhealth(&format!("--json {flags}")).output().unwrap();
        faults_in(&serde_json::from_str(&streams(status, output).0).unwrap())
    }

    /// Makes the changes once a burn-in has had its first look, and then stops it.
    fn burn_in(&self, status: i32, flags: &str, changes: &str) -> Value {
        let mut command =
            self.ibhealth(&format!("--json -v --interval 24h --html page --save look {flags}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        log.find(|line| line.as_ref().unwrap().contains("the burn-in has begun")).unwrap().unwrap();
        self.perform(changes);
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        let report = streams(status, child.wait_with_output().unwrap()).0;
        assert!(self.scratch.path("page").exists());
        let report = serde_json::from_str(&report).unwrap();
        assert_eq!(self.faults(status, "--load-cache look"), faults_in(&report), "{changes}");
        report
    }
}

fn faults_in(report: &Value) -> Vec<String> {
    let faults =
        report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "info");
    let fault = |finding: &Value| {
        let ends =
            finding["ends"].as_array().unwrap().iter().filter_map(|end| end["name"].as_str());
        format!("{} {}", finding["check"].as_str().unwrap(), ends.min().unwrap_or_default())
    };
    faults.map(fault).collect()
}

const HOST_OFF: &str = "power-off node-3 mlx5_0;power-off node-3 mlx5_1";
const HOST_ON: &str = "power-on node-3 mlx5_0;power-on node-3 mlx5_1";
const NONE: [&str; 0] = [];

#[test]
fn a_dead_spine_is_named_in_every_run_until_it_is_accepted() {
    for flags in ["--state state", "--state state --nodes node-[1-8]"] {
        let subnet = Subnet::new();
        assert_eq!(subnet.faults(0, flags), NONE);
        subnet.perform("power-off spine-1-2");
        for _ in 0..2 {
            assert_eq!(subnet.faults(2, flags), ["missing-node spine-1-2"], "{flags}");
        }
        assert!(subnet.scratch.stdout("ibwatch --state state --faults").contains("spine-1-2"));
        let history = subnet.scratch.stdout("ibwatch --state state --history spine-1-2");
        assert!(history.contains("Z gone spine-1-2, with 8 cables [critical node:"), "{history}");
        subnet.scratch.stdout("ibwatch --state state --accept all");
        assert_eq!(subnet.faults(0, flags), NONE, "{flags}");
        assert!(Observation::load(subnet.scratch.path("state")).is_ok());
    }
}

#[test]
fn a_job_needs_no_earlier_run_to_miss_a_spine() {
    let subnet = Subnet::new();
    subnet.perform("power-off spine-1-2");
    for flags in ["--nodes node-[1-8] --save look", "--load-cache look"] {
        assert_eq!(subnet.faults(2, flags), ["missing-switch "], "{flags}");
    }
}

#[test]
fn a_loss_that_a_job_does_not_use_is_not_its_fault() {
    let (subnet, flags) = (Subnet::new(), "--state state --nodes node-[1-2]");
    subnet.faults(0, flags);
    subnet.perform("power-off leaf-2-2;cut leaf-1-2 4");
    assert_eq!(subnet.faults(0, flags), NONE);
    subnet.perform("cut leaf-1-2 2");
    assert_eq!(subnet.faults(1, flags), ["missing-cable leaf-1-2"]);
}

#[test]
fn a_host_that_reboots_or_is_off_is_no_fault() {
    let subnet = Subnet::new();
    for changes in ["restore", &format!("{HOST_OFF};{HOST_ON}"), HOST_OFF, HOST_ON] {
        subnet.perform(changes);
        assert_eq!(subnet.faults(0, "--state state"), NONE, "{changes}");
    }
}

#[test]
fn the_state_of_the_first_release_names_what_has_gone_since() {
    let subnet = Subnet::new();
    let look =
        ibmad::Client::new(subnet.sim.attach_origin().unwrap()).run(ibnetdisc::Survey::new());
    look.unwrap().save(subnet.scratch.path("state")).unwrap();
    subnet.perform("power-off spine-1-2;set leaf-1-2 5 PortRcvErrors 7");
    assert_eq!(
        subnet.faults(2, "--state state"),
        ["missing-node spine-1-2", "counter-growing leaf-1-2"]
    );
}

#[test]
fn a_burn_in_judges_what_is_there_at_its_end_and_says_how_long_it_ran() {
    let reboot = format!("{HOST_OFF};{HOST_ON}");
    for (status, flags, changes, expected) in [
        (0, "", &*reboot, &[][..]),
        (1, "", "degrade leaf-1-2 5 2xNDR", &["link-degraded leaf-1-2"]),
        (1, "", "cut leaf-1-2 5;restore", &["link-flap leaf-1-2"]),
        (1, "", "power-off leaf-2-2;power-on leaf-2-2", &["switch-rebooting leaf-2-2"]),
        (1, "", "cut leaf-1-2 3", &["missing-cable leaf-1-2"]),
        (2, "", "power-off spine-1-2", &["missing-node spine-1-2"]),
        (2, "--nodes node-[1-8]", "power-off spine-1-2", &["missing-node spine-1-2"]),
    ] {
        let report = Subnet::new().burn_in(status, flags, changes);
        assert_eq!(faults_in(&report), expected, "{changes} {flags}");
        assert!(report["interval_seconds"].as_f64().unwrap() < 600.0);
        assert!(report["headline"].as_str().unwrap().contains(" s of 86400 s, with "), "{report}");
    }
}
