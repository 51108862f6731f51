//! Findings as data: their symptoms, and their one JSON form.

use std::collections::BTreeSet;

use ibnetdisc::health::{Finding, Severity, Symptom};
use serde_json::json;

use super::Plan;
use crate::fabrics::key;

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
