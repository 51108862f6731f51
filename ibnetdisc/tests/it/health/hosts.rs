//! The hosts that a finding names, and the health of one host.

use ibnetdisc::Survey;
use ibnetdisc::health::{Checkup, Finding, Report, Severity, Verdict};
use ibnetdisc::names::host_list;
use ibnetdisc::sim::{Shape, Simulator};

use crate::fabrics::client;

/// Groups of 8 hosts on 4 rails. Ports 9 to 16 of a leaf lead to the spines.
fn after(changes: &[&str]) -> Report {
    let sim = Simulator::new(&Shape::rail_optimised(32, 4).radix(16).build().unwrap());
    changes.iter().for_each(|change| sim.perform(change).unwrap());
    Checkup::of(&client(&sim).run(Survey::new()).unwrap()).run()
}

#[test]
fn a_fault_names_the_hosts_whose_way_up_it_is_on() {
    for (changes, hosts) in [
        (&["degrade node-12 mlx5_1 1 1xNDR"][..], "node-12"),
        (&["degrade leaf-2-1 9 1xNDR"], "node-[9-16]"),
        (&["set spine-1-1 5 SymbolErrorCounter 500"], "node-[9-16]"),
        (&["cut leaf-2-1 9", "cut leaf-2-1 10", "cut leaf-2-1 16"], "node-[9-16]"),
        (&["cut leaf-2-2 7"], "node-15"),
        (&["power-off leaf-3-2"], "node-[17-24]"),
        (&["power-off spine-1-3"], "node-[1-32]"),
    ] {
        let report = after(changes);
        let named = report.findings()[0].hosts().iter().map(String::as_str);
        assert_eq!(host_list(named), hosts, "{changes:?}: {report:#?}");
    }
}

#[test]
fn a_report_says_whether_one_host_is_healthy_and_why_not() {
    let mut report = after(&["degrade leaf-2-1 9 1xNDR", "power-off node-30"]);
    let said = |report: &Report, host| report.host(host).to_string();
    assert_eq!(said(&report, "NODE-9.example.org"), "WARNING: link-degraded");
    assert_eq!(said(&report, "node-1"), "OK: no fault found");
    assert_eq!(said(&report, "node-30"), "UNKNOWN: the host was not seen");
    assert_eq!(report.host("node-9").findings(), [&report.findings()[0]]);

    let fabric = Shape::rail_optimised(32, 4).radix(16).build().unwrap();
    let is_first = |node: &ibnetdisc::Node<'_>| node.description().unwrap() == "node-1 mlx5_0";
    let own = Finding::custom("label", Severity::Critical, "faded", "print it");
    report.extend([own.at(fabric.cas().find(is_first))]);
    assert_eq!(report.host("node-1").verdict(), Verdict::Critical);
}
