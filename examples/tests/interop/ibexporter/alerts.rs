//! One story of faults, judged by the shipped rules. It is told three ways: at length to promtool,
//! in haste to a running Prometheus, and on request in real time.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::thread;
use std::time::Instant;

use ibnetdisc::sim::{Shape, Simulator, server};
use serde_json::json;
use tempfile::TempDir;

use super::client::Daemon;
use super::prometheus::{Prometheus, RULES};
use super::stage::{STEP, Stage};
use super::{EXPORTER, PACKAGE, promtool};

/// The flapping trunk dies then, well after its alert has begun to fire.
const DEATH: u32 = 24;
/// The rebooting host has one of its two adapters back.
const HALF_BOOTED: u32 = 9;
/// A sound cable counts a few errors, once.
const ONE_BURST: u32 = 12;

/// Each of these must be true at the end. `ALERTS_FOR_STATE` is the time at which an alert began.
const VERDICT: [&str; 6] = [
    "count(ALERTS{alertname='InfiniBandFault', alertstate='firing', node='spine-1-2'}) == 1",
    "count(ALERTS{alertname='InfiniBandFault', alertstate='firing', node='leaf-1-2', port='6'}) == 1",
    "count(ALERTS{alertname='InfiniBandFault', alertstate='firing', node='leaf-2-1', port='5'}) == 1",
    // Nothing else ever fired, and none of the three under other labels.
    "count(count_over_time(ALERTS{alertname!='InfiniBandCablesCritical', alertstate='firing'}[1d])) == 3",
    // None of them paused.
    "sum(changes(ALERTS_FOR_STATE{alertname='InfiniBandFault'}[1d]) and on (id) ALERTS) == 0",
    "count(ALERTS{alertname='InfiniBandCablesCritical', alertstate='firing'}) == 1",
];

fn subnet() -> Simulator {
    Simulator::new(&Shape::rail_optimised(8, 2).radix(8).build().unwrap())
}

/// What happens before the sweep of this step.
fn happen(sim: &Simulator, step: u32) {
    let changes: &[&str] = match step {
        2 => &["power-off spine-1-2"],
        3 | 4 | 6 | 19 => &["cut leaf-2-1 5", "restore leaf-2-1 5"],
        16 | DEATH => &["cut leaf-2-1 5"],
        17 => &["restore leaf-2-1 5"],
        // One host reboots, and another stays off.
        5 => &["power-off node-3 mlx5_0", "power-off node-3 mlx5_1"],
        7 => &["power-off node-8 mlx5_0", "power-off node-8 mlx5_1"],
        HALF_BOOTED => &["power-on node-3 mlx5_0", "set leaf-1-1 3 SymbolErrorCounter 2"],
        10 => &["power-on node-3 mlx5_1"],
        // Its driver resets the links.
        11 => &["cut leaf-1-1 3", "restore leaf-1-1 3", "cut leaf-1-2 3", "restore leaf-1-2 3"],
        ONE_BURST => &["set leaf-2-2 6 PortRcvErrors 3"],
        _ => &[],
    };
    changes.iter().for_each(|change| sim.perform(change).unwrap());
    if step % 5 == 3 {
        sim.perform(&format!("set leaf-1-2 6 PortRcvErrors {}", step * 20)).unwrap();
    }
}

fn faults(metrics: &str) -> impl Iterator<Item = &str> {
    metrics.lines().filter_map(|line| line.strip_prefix("infiniband_fault{")?.strip_suffix("} 1"))
}

/// Tells the story to promtool. Each check must hold at its step.
fn tell(checks: &[(u32, &str)]) {
    let steps = checks.iter().map(|(step, _)| step + 1).max().unwrap();
    let mut stage = Stage::new(subnet(), true);
    let mut series = BTreeMap::<String, Vec<String>>::new();
    for step in 0..steps {
        happen(&stage.sim, step);
        let page = stage.step().to_string();
        for line in page.lines().filter(|line| line.starts_with("infiniband_fault{")) {
            let (name, value) = line.rsplit_once(' ').unwrap();
            let unseen = || vec!["stale".into(); steps as usize];
            series.entry(name.into()).or_insert_with(unseen)[step as usize] = value.into();
        }
    }
    let input =
        series.iter().map(|(name, values)| json!({"series": name, "values": values.join(" ")}));
    let check = |&(step, expression): &(u32, &str)| {
        json!({
            "expr": format!("count({expression})"),
            "eval_time": format!("{}s", (STEP * step).as_secs()),
            "exp_samples": [{"labels": "{}", "value": 1}],
        })
    };
    let checks = Vec::from_iter(checks.iter().map(check));
    let test = json!({
        "rule_files": [format!("{PACKAGE}/prometheus/alerts.yml")],
        "evaluation_interval": "30s",
        "tests": [{"interval": "30s", "input_series": Vec::from_iter(input), "promql_expr_test": checks}],
    });
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("story.yml");
    fs::write(&file, test.to_string()).unwrap();
    promtool(&format!("test rules {}", file.display()), Path::new("/dev/null"));
}

#[test]
fn three_faults_fire_for_hours_and_a_reboot_does_not() {
    let mut checks = VERDICT.map(|expression| (299, expression)).to_vec();
    checks.extend(VERDICT[..3].iter().map(|&expression| (DEATH - 1, expression)));
    tell(&checks);
}

/// The subnet's clock is virtual, so the rules' six minutes become two seconds.
#[test]
fn a_running_prometheus_fires_them_too() {
    let mut stage = Stage::new(subnet(), false);
    stage.publish();
    let rules = RULES.replace("for: 6m", "for: 2s");
    let prometheus = Prometheus::start(&[("test", &stage.address())], &rules, "200ms");
    let mut shown = Vec::new();
    for step in 1..DEATH + 6 {
        if step == DEATH {
            VERDICT[..3].iter().for_each(|expression| drop(prometheus.wait_for(expression)));
        }
        // On this clock, what passes in minutes would last for as long as the test stalls.
        if step != ONE_BURST {
            happen(&stage.sim, step);
        }
        if step == HALF_BOOTED {
            stage.step();
            continue;
        }
        let now: Vec<_> = faults(&stage.publish()).map(str::to_owned).collect();
        if now != shown {
            prometheus.wait_for(&format!("infiniband_exporter_sweeps_total > {step}"));
        }
        shown = now;
    }
    let scraped = &prometheus.wait_for("timestamp(up == 1)")[0].value.1;
    prometheus.wait_for(&format!("timestamp(ALERTS) > {scraped} + 2"));
    VERDICT.iter().for_each(|expression| drop(prometheus.wait_for(expression)));
}

#[test]
#[ignore = "takes 22 minutes: the program itself, its default intervals and the unchanged rules"]
fn in_real_time() {
    let sim = subnet();
    let server = server::Server::start(&sim).unwrap();
    let mut command = server.access().command(EXPORTER);
    command.args(["--no-host", "--lean", "--listen", "127.0.0.1:0"]);
    let exporter = Daemon::exporter(command);
    let prometheus = Prometheus::start(&[("test", &exporter.address)], RULES, "15s");
    let start = Instant::now();
    for step in 1..DEATH + 20 {
        thread::sleep((start + STEP * step).saturating_duration_since(Instant::now()));
        if step == DEATH {
            VERDICT[..3].iter().for_each(|expression| drop(prometheus.wait_for(expression)));
        }
        happen(&sim, step);
    }
    for alert in prometheus.query("count_over_time(ALERTS[1d])") {
        println!("{} evaluations: {:?}", alert.value.1, alert.metric);
    }
    VERDICT.iter().for_each(|expression| drop(prometheus.wait_for(expression)));
}
