//! `ibwatch` and `ibexporter` under OpenSM, which clears PortStateChange and reroutes. `--nocapture` shows the delays.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::UP;
use super::subnet::Subnet;
use crate::ibexporter::client::{Daemon, values};

struct Watch(Child, Receiver<(Instant, Value)>);

impl Watch {
    /// It has had its first look, which finds the faults of the demo.
    fn start(subnet: &Subnet, flags: &[&str]) -> Self {
        let mut command = subnet.place.command(env!("CARGO_BIN_EXE_ibwatch"));
        let mut child = command.arg("--json").args(flags).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, events)) = (child.stdout.take().unwrap(), mpsc::channel());
        let lines = BufReader::new(output).lines().map_while(Result::ok);
        let mut parsed = lines.map(|line| (Instant::now(), serde_json::from_str(&line).unwrap()));
        thread::spawn(move || parsed.try_for_each(|event| sender.send(event)));
        let watch = Self(child, events);
        watch.next("finding-opened");
        watch
    }

    /// When the next event of a kind came, and the names at its ends.
    #[track_caller]
    fn next(&self, kind: &str) -> (Instant, Vec<String>) {
        loop {
            let (time, event) = self.1.recv_timeout(Duration::from_secs(60)).expect(kind);
            if event["event"] == kind {
                let ends = event["ends"].as_array().unwrap().iter();
                return (time, ends.map(|end| end["name"].as_str().unwrap().into()).collect());
            }
            let is_of_fault = event["event"].as_str().unwrap().starts_with("finding-");
            assert!(is_of_fault, "waited for {kind}, and got {event}");
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The second cable is on the route to most of the fabric.
const CHANGES: [(&str, &str, &[&str]); 6] = [
    ("cut leaf-4 6", "link-down", &["leaf-4", "gpu-6 mlx5_3"]),
    ("cut leaf-1 9", "link-down", &["leaf-1", "spine-1"]),
    ("restore leaf-1 9", "link-up", &["leaf-1", "spine-1"]),
    ("restore leaf-4 6", "link-up", &["leaf-4", "gpu-6 mlx5_3"]),
    ("cut leaf-3 12", "link-down", &["leaf-3", "spine-2"]),
    ("power-off leaf-2", "node-gone", &["leaf-2"]),
];

fn follow_changes(subnet: &Subnet, watch: &Watch, how: &str) {
    for (change, kind, ends) in CHANGES {
        let sweeps = subnet.log(0).matches(UP).count();
        let began = Instant::now();
        subnet.sim.perform(change).unwrap();
        let (time, names) = watch.next(kind);
        assert_eq!(names, ends);
        println!("{how}: {kind} came {:.2?} after `{change}`", time - began);
        subnet.wait_until("a sweep", || subnet.log(0).matches(UP).count() > sweeps);
    }
}

fn managed() -> Subnet {
    let mut subnet = Subnet::unconfigured();
    subnet.start_opensm("", UP);
    subnet.move_to("gpu-2 mlx5_0");
    subnet
}

fn subscriptions(subnet: &Subnet) -> usize {
    subnet.theirs("saquery --smkey 1 IIR").stdout.matches("dump").count()
}

#[test]
fn a_notice_reaches_the_exporter_s_page_without_a_sweep() {
    let subnet = managed();
    let mut command = subnet.place.command(env!("CARGO_BIN_EXE_ibexporter"));
    command.args(["--no-host", "--subscribe", "--interval", "1h", "--listen", "127.0.0.1:0"]);
    let exporter = Daemon::exporter(command);
    let links = |page: &str| values(page, "infiniband_switch_uplink_info{").len();
    let before = links(&exporter.scrape());
    subnet.wait_until("the subscription", || subscriptions(&subnet) >= 7);

    subnet.sim.perform("cut leaf-3 12").unwrap();
    let page = exporter.scrape_until(|page| page.contains(r#"check="missing-cable""#));
    assert_eq!(links(&page), before, "a link keeps its names while its loss is a fault");
    assert_eq!(values(&page, "infiniband_exporter_sweeps_total "), [1.0]);
    drop(exporter);
    assert_eq!(subscriptions(&subnet), 0);
}

#[test]
fn a_notice_brings_an_event_without_a_sweep() {
    let subnet = managed();
    let mut watch = Watch::start(&subnet, &["--subscribe", "--interval", "3600"]);
    subnet.wait_until("the subscription", || subscriptions(&subnet) >= 7);
    follow_changes(&subnet, &watch, "by notice");

    kill_process(Pid::from_child(&watch.0), Signal::TERM).unwrap();
    assert!(watch.0.wait().unwrap().success());
    assert_eq!(subscriptions(&subnet), 0);
}

#[test]
fn polling_alone_brings_the_same_events() {
    let subnet = managed();
    let watch = Watch::start(&subnet, &["--interval", "0.5"]);
    follow_changes(&subnet, &watch, "by polling each 0.5 s");
}
