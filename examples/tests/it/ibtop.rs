//! `ibtop` into a pipe. Its screen is tested in a terminal, among the interop tests.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use ibnetdisc::sim::Simulator;
use ibnetdisc::sim::server::Server;
use serde_json::Value;

use crate::scratch::Scratch;

/// `ibtop --json` on a served subnet.
struct Top(Child);

impl Top {
    fn start(server: &Server, flags: &str) -> Self {
        let mut command = server.access().command(env!("CARGO_BIN_EXE_ibtop"));
        command.args("--json --interval 0.3 --rows 0".split(' ').chain(flags.split(' ')));
        Self(command.stdout(Stdio::piped()).spawn().unwrap())
    }

    /// The first table that is `right`. On a busy machine, the times of a sweep may be off.
    #[track_caller]
    fn shows(&mut self, right: impl Fn(&[Value], &Value) -> bool) -> Value {
        let lines = BufReader::with_capacity(1, self.0.stdout.as_mut().unwrap()).lines().take(100);
        let mut table = Value::Null;
        for line in lines {
            table = serde_json::from_str(&line.unwrap()).unwrap();
            if right(table["rows"].as_array().unwrap(), &table) {
                return table;
            }
        }
        panic!("the last table was {table:#}");
    }
}

impl Drop for Top {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn near(figure: &Value, wanted: f64) -> bool {
    figure.as_f64().is_some_and(|figure| (figure - wanted).abs() <= wanted / 20.0)
}

fn busy_demo() -> (Simulator, Server) {
    let sim = Simulator::demo();
    for change in [
        "traffic 'gpu-1 mlx5_0' 1 300",
        "traffic 'gpu-1 mlx5_1' 1 100",
        // Less, but on a link of half the width.
        "traffic leaf-3 3 180",
        "traffic spine-1 1 40",
        "grow leaf-1 7 PortXmitWait 1000000",
        "grow leaf-4 5 SymbolErrorCounter 500",
    ] {
        sim.perform(change).unwrap();
    }
    let server = Server::start(&sim).unwrap();
    (sim, server)
}

#[test]
fn links_come_by_their_share_their_waiting_or_their_errors() {
    let (_sim, server) = busy_demo();
    let table = Top::start(&server, "--sort load")
        .shows(|rows, _| near(&rows[0]["sent_share"], 0.9) && near(&rows[1]["sent_gbps"], 300.0));
    let ends = |row: usize| [&table["rows"][row]["name"], &table["rows"][row]["peer"]];
    assert_eq!(ends(0), ["leaf-3/3", "gpu-3 mlx5_2/1"]);
    assert_eq!(ends(1), ["gpu-1 mlx5_0/1", "leaf-1/1"]);
    assert_eq!(table["rows"].as_array().unwrap().len(), 45);

    let has = |row: &Value, end: &str| row["name"] == end || row["peer"] == end;
    Top::start(&server, "--sort waiting")
        .shows(|rows, _| has(&rows[0], "leaf-1/7") && near(&rows[0]["wait_ticks_per_second"], 1e6));
    // A counter that is stuck may hide errors, so its link is next.
    Top::start(&server, "--sort errors").shows(|rows, _| {
        has(&rows[0], "leaf-4/5")
            && near(&rows[0]["errors_per_second"], 500.0)
            && has(&rows[1], "storage-2 mlx5_0/1")
            && [&rows[1]["errors_partial"], &rows[2]["errors_partial"]] == [true, false]
    });
}

#[test]
fn hosts_switches_and_tiers_sum_up_their_links() {
    let (_sim, server) = busy_demo();
    Top::start(&server, "--by host").shows(|rows, _| {
        let row = &rows[0];
        (rows.len(), &row["name"], &row["links"]) == (9, &"gpu-1".into(), &4.into())
            && near(&row["sent_gbps"], 400.0)
            && near(&row["sent_share"], 0.25)
            && near(&row["peak_share"], 0.75)
    });
    Top::start(&server, "--by switch storage-1").shows(|rows, _| {
        rows.len() == 2 && rows[0]["name"] == "leaf-1" && near(&rows[0]["received_gbps"], 340.0)
    });
    Top::start(&server, "--by tier").shows(|rows, _| {
        [&rows[0]["name"], &rows[1]["name"], &rows[1]["peer"]] == ["hosts", "tier 1", "tier 2"]
            && near(&rows[0]["sent_gbps"], 400.0)
            && near(&rows[0]["received_gbps"], 180.0)
            && near(&rows[1]["received_gbps"], 40.0)
    });
}

#[test]
fn a_filter_outlasts_the_absence_of_one_of_its_hosts() {
    let (sim, server) = busy_demo();
    let mut top = Top::start(&server, "storage-[1-2]");
    top.shows(|rows, _| rows.len() == 4);
    sim.perform("power-off storage-2").unwrap();
    top.shows(|rows, _| rows.len() == 2);
    sim.perform("power-on storage-2").unwrap();
    top.shows(|rows, table| rows.len() == 4 && table["events"].to_string().contains("storage-2"));
}

#[test]
fn the_demo_has_traffic_and_a_pipe_gets_plain_text() {
    let scratch = Scratch::new();
    let text = scratch.stdout("ibtop --sim --interval 0.2 -n 2 --rows 3");
    let tables: Vec<Vec<_>> = text.split("\n\n").map(|table| table.lines().collect()).collect();
    assert!(tables[0][0].contains("33 nodes, 45 links") && !text.contains('\x1b'), "{text}");
    assert!(tables[1][1].starts_with("FROM") && tables[0][2] != tables[1][2], "{text}");

    let (_, error) = scratch.exits(255, "ibtop --sim gpu-7");
    assert!(error.contains("no host is called gpu-7"), "{error}");

    let mut command = scratch.command("ibtop --sim --interval 0.01");
    let mut endless = command.stdout(Stdio::piped()).spawn().unwrap();
    drop(endless.stdout.take());
    assert_eq!(endless.wait().unwrap().code(), Some(141));
}
