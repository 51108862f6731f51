//! The dashboard's queries, before Prometheus. How Grafana draws the answers is not tested.

use ibnetdisc::sim::Simulator;
use regex_lite::Regex;
use serde_json::Value;

use super::prometheus::{Prometheus, RULES, Sample};
use super::stage::Stage;

const DASHBOARD: &str = include_str!("../../../prometheus/dashboard.json");
const LEAF_1: &str = "0x0002c90300a00010";

/// Something for each panel to show.
fn busy_stage(lean: bool) -> Stage {
    let sim = Simulator::demo();
    sim.perform("set leaf-3 1 LinkErrorRecoveryCounter 0xffffffffffffffff").unwrap();
    sim.perform("supply leaf-2 0 off").unwrap();
    for port in ["leaf-1 1", "gpu-1 mlx5_0 1"] {
        sim.perform(&format!("traffic {port} 100")).unwrap();
        sim.perform(&format!("bit-errors {port} 1e-12")).unwrap();
        for counter in ["SymbolErrorCounter", "PortRcvErrors", "PortXmitDiscards", "PortXmitWait"] {
            sim.perform(&format!("grow {port} {counter} 1")).unwrap();
        }
    }
    Stage::new(sim, lean)
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The labels that a panel shows: in the legend of a query, or as columns.
fn shown_labels<'a>(panel: &'a Value, target: &'a Value) -> Vec<&'a str> {
    let legend = target["legendFormat"].as_str().unwrap_or_default();
    let in_legend = legend.split("{{").skip(1).map(|rest| rest.split_once("}}").unwrap().0);
    let columns = list(&panel["transformations"][0]["options"]["include"]["names"]);
    in_legend.chain(columns.filter_map(Value::as_str).filter(|&name| name != "Value")).collect()
}

#[test]
fn every_query_has_an_answer_with_the_labels_that_its_panel_shows() {
    let mut stages = [false, true].map(busy_stage);
    let addresses = stages.each_ref().map(Stage::address);
    let targets = [("full", &*addresses[0]), ("lean", &addresses[1])];
    let prometheus = Prometheus::start(&targets, RULES, "500ms");
    for round in 1..=2 {
        for stage in &mut stages {
            stage.sim.perform("cut leaf-2 9").and(stage.sim.perform("restore leaf-2 9")).unwrap();
            stage.publish();
        }
        prometheus.wait_for(&format!("count(infiniband_exporter_sweeps_total == {round}) == 2"));
    }

    let dashboard: Value = serde_json::from_str(DASHBOARD).unwrap();
    for instance in &addresses {
        let ask = |query: &Value| {
            let query = query.as_str().unwrap().replace("$instance", instance);
            let query = query.replace("$switch", LEAF_1).replace("$__range", "3h");
            prometheus.wait_for(&query.replace("$__rate_interval", "5m"))
        };
        let mut asked = 0;
        for panel in list(&dashboard["panels"]) {
            for target in list(&panel["targets"]) {
                let answer = ask(&target["expr"]);
                for label in shown_labels(panel, target) {
                    let has_it = |sample: &Sample| sample.metric.contains_key(label);
                    assert!(answer.iter().any(has_it), "{}: no {label}", panel["title"]);
                }
                let value: f64 = answer[0].value.1.parse().unwrap();
                match panel["title"].as_str().unwrap() {
                    "Switches" => assert_eq!(value, 6.0),
                    "Adapter ports" => assert_eq!(value, 29.0),
                    "Links between switches" => assert_eq!(value, 16.0),
                    _ => assert!(value.is_finite(), "{}", panel["title"]),
                }
                asked += 1;
            }
        }
        assert_eq!(asked, DASHBOARD.matches(r#""expr""#).count());

        // Grafana's own two functions wrap the queries of variables.
        let wrapper = Regex::new(r"^(?:label_values\((.+), (\w+)|query_result\((.+))\)$").unwrap();
        for variable in list(&dashboard["templating"]["list"]).filter(|it| it["type"] == "query") {
            let parts = wrapper.captures(variable["query"].as_str().unwrap()).unwrap();
            let answer = ask(&parts.get(1).or(parts.get(3)).unwrap().as_str().into());
            let labels = parts.get(2).map_or(vec!["guid", "switch"], |it| vec![it.as_str()]);
            assert!(labels.iter().all(|&label| answer[0].metric.contains_key(label)), "{variable}");
        }
    }
}
