//! The hosts that a finding names, and the health of one host.

use ibnetdisc::health::{Checkup, Finding, Memory, Report, Severity, Verdict};
use ibnetdisc::names::host_list;
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::{LinkSpeed, NodeType};
use ibnetdisc::{FabricBuilder, Survey};

use crate::fabrics::{client, guid};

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

/// The hosts that have a warning, as a host list.
fn warned(report: &Report) -> String {
    let hosts = Vec::from_iter((1..=32).map(|number| format!("node-{number}")));
    let hosts = hosts.iter().filter(|host| report.host(host).verdict() == Verdict::Warning);
    host_list(hosts.map(String::as_str))
}

#[test]
fn a_host_whose_adapter_or_leaf_is_silent_is_not_healthy() {
    for (changes, hosts) in [
        (&["silence node-12 mlx5_1"][..], "node-12"),
        (&["silence node-12 mlx5_1", "silence node-14 mlx5_1"], "node-[12,14]"),
        (&["silence node-12 mlx5_1", "silence node-20 mlx5_3"], "node-[12,20]"),
        (&["silence leaf-3-2"], "node-[17-24]"),
        (&["silence leaf-3-2", "silence leaf-2-3"], "node-[9-24]"),
        // It is not seen at all, and its neighbours have all their adapters.
        (&["silence node-12"], ""),
    ] {
        assert_eq!(warned(&after(changes)), hosts, "{changes:?}");
    }

    let report = after(&["silence node-12 mlx5_1", "silence node-14 mlx5_1"]);
    assert_eq!(report.host("node-12").to_string(), "WARNING: no-answer");
    assert_eq!(report.host("node-12").findings().len(), 1);

    let rail = Vec::from_iter((9..=16).map(|number| format!("silence node-{number} mlx5_1")));
    assert_eq!(warned(&after(&Vec::from_iter(rail.iter().map(String::as_str)))), "node-[9-16]");
}

#[test]
fn no_host_is_called_healthy_while_a_whole_rail_is_silent() {
    let silenced = |hosts: std::ops::RangeInclusive<u32>, adapter: &str| {
        let changes = Vec::from_iter(hosts.map(|host| format!("silence node-{host}{adapter}")));
        after(&Vec::from_iter(changes.iter().map(String::as_str)))
    };
    assert_eq!(silenced(1..=32, " mlx5_2").host("node-7").verdict(), Verdict::Unknown);
    // Some hosts that hang altogether say nothing of the others.
    assert_eq!(silenced(9..=12, "").host("node-7").verdict(), Verdict::Healthy);
}

#[test]
fn a_host_of_another_kind_neither_hides_a_silent_rail_nor_is_doubted_for_it() {
    let mut builder = Shape::rail_optimised(12, 2).radix(16).build().unwrap().into_builder();
    let whole = builder.clone().build();
    let roomy = whole.switches().find(|it| it.description().unwrap() == "leaf-2-1").unwrap();
    let free = roomy.ports().find(|port| port.peer().is_none()).unwrap().number();
    let storage = builder.add_node(guid(7), NodeType::CA, 1).unwrap();
    builder.node_mut(storage).description("storage-1 mlx5_0");
    builder.link((storage, 1), (builder.find(roomy.guid()).unwrap(), free)).unwrap();

    let sim = Simulator::new(&builder.build());
    for host in 1..=12 {
        sim.perform(&format!("silence node-{host} mlx5_1")).unwrap();
    }
    let report = Checkup::of(&client(&sim).run(Survey::new()).unwrap()).run();
    assert_eq!(report.host("node-7").verdict(), Verdict::Unknown);
    assert_eq!(report.host("storage-1").verdict(), Verdict::Healthy);
}

#[test]
fn many_hosts_that_each_have_one_of_two_adapters_silent_are_named() {
    let sim = Simulator::new(&Shape::rail_optimised(8, 2).build().unwrap());
    for host in [2, 3, 6] {
        sim.perform(&format!("silence node-{host} mlx5_1")).unwrap();
    }
    let report = Checkup::of(&client(&sim).run(Survey::new()).unwrap()).run();
    assert_eq!(warned(&report), "node-[2-3,6]");
}

#[test]
fn a_silent_adapter_is_traced_to_its_host_without_rails() {
    let mut builder = FabricBuilder::new();
    let switch = builder.add_node(guid(1), NodeType::SWITCH, 36).unwrap();
    for port in 1..=16_u8 {
        let adapter = builder.add_node(guid(16 * u64::from(port)), NodeType::CA, 1).unwrap();
        let name = format!("node-{} mlx5_{}", port.div_ceil(2), (port + 1) % 2);
        builder.node_mut(adapter).description(name.as_str());
        builder.link((adapter, 1), (switch, port)).unwrap();
    }
    let sim = Simulator::new(&builder.build());
    for (host, named) in [(5, "node-5"), (2, "node-[2,5]"), (8, "node-[2,5,8]")] {
        sim.perform(&format!("silence node-{host} mlx5_1")).unwrap();
        let report = Checkup::of(&client(&sim).run(Survey::new()).unwrap()).run();
        assert_eq!(warned(&report), named);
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

#[test]
fn a_chip_that_a_memory_misses_names_the_hosts_that_have_lost_a_plane() {
    let fabric = Shape::fat_tree(16).radix(8).speed(LinkSpeed::XDR).build().unwrap();
    let (sim, mut memory) = (Simulator::new(&fabric), Memory::new());
    let mut look = || {
        let look = client(&sim).run(Survey::new()).unwrap();
        memory.judge(Checkup::of(&look), look.time()).0
    };
    look();
    sim.perform("power-off MF0;leaf-1-2:Q3400_RA/U4").unwrap();
    sim.perform("power-off node-6").unwrap();
    let report = look();
    assert_eq!(host_list(report.findings()[0].hosts().iter().map(String::as_str)), "node-[5-8]");
}
