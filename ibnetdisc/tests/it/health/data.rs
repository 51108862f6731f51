//! Findings as data: their symptoms, and their one JSON form.

use std::collections::BTreeSet;
use std::time::Duration;

use ibnetdisc::Survey;
use ibnetdisc::health::{Checkup, Finding, Quantity, Severity, Symptom};
use ibnetdisc::sim::{Shape, Simulator};
use serde_json::json;

use super::Plan;
use crate::fabrics::{client, key};

#[test]
fn no_two_symptoms_have_one_kind() {
    let kinds = Vec::from_iter(Symptom::kinds());
    assert_eq!(BTreeSet::from_iter(&kinds).len(), kinds.len());
}

#[test]
fn a_finding_has_only_public_keys_and_reads_back() {
    let fabric = Plan::new().build();
    let [port, other] = [key(3, 1), key(4, 1)].map(|key| fabric.port(key).unwrap());
    let finding =
        Finding::custom("label", Severity::Info, "faded", "print it").at([port]).affecting([other]);
    let place = |name, guid| json!({ "name": name, "guid": guid, "node": guid, "port": 1 });
    let end = place("host-3 mlx5_0", "0x0000000000000300");
    let form = json!({
        "id": "label:0x0000000000000300/1", "check": "label", "checks": ["label"],
        "severity": "info",
        "ends": [end], "culprits": [end], "affected": [place("host-4 mlx5_0", "0x0000000000000400")],
        "hosts": [], "symptoms": [{ "kind": "text", "place": end, "text": "faded" }],
        "evidence": ["faded"], "advice": "print it", "tasks": [],
    });
    assert_eq!(serde_json::to_value(&finding).unwrap(), form);
    assert_eq!(serde_json::from_value::<Finding>(form).unwrap(), finding);
    assert_eq!(Vec::from_iter(finding.victims().map(|place| place.key())), [Some(key(4, 1))]);
}

#[test]
fn a_record_has_the_spread_of_each_measurement_with_its_worst_ports() {
    let sim = Simulator::new(&Shape::fat_tree(16).radix(8).build().unwrap());
    for change in ["traffic leaf-1-1 5 100", "light leaf-1-2 3 -7dBm", "firmware node-3 28.1.1"] {
        sim.perform(change).unwrap();
    }
    let first = client(&sim).run(Survey::new()).unwrap();
    sim.advance(Duration::from_secs(60));
    let last = client(&sim).run(Survey::again(&first).phy(true)).unwrap();
    let record = Checkup::of(&last).record(&first, &last);

    let spread = |quantity| record.spreads.iter().find(|it| it.quantity == quantity).unwrap();
    assert_eq!((spread(Quantity::Load).ports, record.idle_ports), (64, Some(63)));
    assert_eq!((spread(Quantity::Load).most * 100.0).round(), 25.0);
    let (dimmest, light) = &spread(Quantity::Light).worst[0];
    assert_eq!((dimmest.to_string(), light.round()), ("leaf-1-2 port 3".to_owned(), -7.0));
    assert_eq!(spread(Quantity::Light).limit.map(f64::round), Some(-9.0));
    assert_eq!(spread(Quantity::SymbolBer).worst, []);
    let old = record.firmware.iter().find(|it| it.version == "28.1.1").unwrap();
    assert_eq!((old.nodes, old.example.name()), (1, "node-3 mlx5_0"));
    assert_eq!(record.modules.iter().map(|it| it.ports).sum::<usize>(), 64);

    // One look says nothing of the traffic.
    assert_eq!(Checkup::of(&last).record(&last, &last).idle_ports, None);
}
