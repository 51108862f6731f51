use ibnetdisc::format::NameMap;
use ibnetdisc::health::Verdict;
use ibnetdisc::plan::{Plan, write_csv};

use super::{SMALL, assert_findings, check, checkup, fabric, findings, guid, plan, replugged};

const LEAF: &str = "MF0;leaf-1:MQM8700/U1";
const FACTORY: &str = "MT4123 ConnectX6 Mellanox Technologies";

/// Asserts that each way to write an end finds this port, and not the one after it.
#[track_caller]
fn assert_spellings(description: &str, port: u8, spellings: &[&str]) {
    for end in spellings {
        let planned = format!("{end},spine-9,9");
        let report = check(&planned, &format!("{description},{port},spine-9,9"));
        assert_eq!((findings(&report), report.verdict()), (vec![], Verdict::Healthy), "{end}");
        let report = check(&planned, &format!("{description},{},spine-9,9", port + 1));
        assert_findings(&report, &[&format!("belongs in {description} port {port};")]);
    }
}

#[test]
fn a_switch_and_its_port_have_many_spellings() {
    let full = format!("{LEAF},7");
    let ends = ["leaf-1,7", "LEAF-1,P7", "Leaf 01,Port 7", "leaf-1,IB Port 07", "leaf-1,1/7"];
    assert_spellings(LEAF, 7, &ends);
    assert_spellings(LEAF, 7, &[&full, "leaf-1,U1/P7", &format!("{},7", guid(LEAF))]);
}

#[test]
fn cages_and_blades_give_their_port() {
    assert_spellings(
        "MF0;q:MQM9700/U1",
        8,
        &["q,1/4/2", "q,IB1/4/2", "q,'1/4/2", "q,4/2", "q,sw4p2", "q,8"],
    );
    assert_spellings("MF0;q:MQM9700/U1", 63, &["q,1/32/1"]);
    assert_spellings("MF0;split:MQM9700/U1", 15, &["split,1/4/2/1", "split,1/4/2"]);
    let ends = ["core,Blade 6_Port 2/20", "core,L06/U2/P20", "core/L6/U2,20", "core,6/2/20"];
    assert_spellings("MF0;core:MCS8500/L06/U2", 20, &ends);
}

#[test]
fn a_host_goes_with_its_adapter() {
    let ends = ["gpu-1,mlx5_0/1", "gpu-1,GPU-1 mlx5_0 port 1", "gpu-1:mlx5_0,1", "gpu-1,1"];
    assert_spellings("gpu-1 mlx5_0", 1, &ends);
    assert_spellings("gpu-1.example.org HCA-2", 1, &["gpu-1 HCA-2,1", "gpu-1,U2/P1"]);
    assert_spellings("gpu-1 ibp11s0f0", 1, &["gpu-1.example.org ibp11s0f0,P1"]);
    assert_findings(&check("leaf-1,1,gpu-1,gpu-1 ibp11s0f0", "leaf-1,1,gpu-1 ibp11s0f0,1"), &[]);
}

#[test]
fn the_name_map_beats_a_description() {
    let names = format!("{} \"leaf-2\"\n{} \"leaf-1\"", guid("leaf-1"), guid("leaf-2"));
    let names = NameMap::parse(&names).unwrap();
    let (fabric, plan) = (fabric("leaf-1,1,leaf-2,2"), plan("leaf-2,1,leaf-1,2"));
    assert_findings(&checkup(&fabric).names(&names).plan(&plan).run(), &[]);
    assert!(!checkup(&fabric).plan(&plan).run().findings().is_empty());
}

#[test]
fn an_unclear_row_is_named_and_the_rest_is_checked() {
    let found = replugged(&[("leaf-2,5", "leaf-2,9")]);
    for (row, unclear, reason) in [
        ("gpu-1 mlx5_0,1", "gpu-1,", "line 2: the name gpu-1 fits 2 nodes: gpu-1 mlx5_"),
        ("leaf-1,2,", "leaf-1,swp2,", "line 3: leaf-1 is a switch, and has no port called swp2"),
        ("leaf-1,2,", "leaf-1,41,", "line 3: there is no leaf-1 port 41"),
        ("leaf-1,2,", "leaf-1,L1/P2,", "line 3: leaf-1 port L1/P2 does not say which chip"),
        ("leaf-1,2,", "leaf-1,1/1,", "line 3: leaf-1 port 1/1 is planned for two cables"),
    ] {
        let report = check(&SMALL.replace(row, unclear), &found);
        assert_findings(&report, &["leaf-2 port 9 belongs in leaf-2 port 5", reason]);
    }
}

#[test]
fn a_switch_is_known_by_its_cables() {
    let nameless = replugged(&[("leaf-1,7", "leaf-1,8")])
        .replace("leaf-1", "Quantum Mellanox Technologies#leaf");
    assert_findings(
        &check(SMALL, &nameless),
        &["port 8 belongs in Quantum Mellanox Technologies port 7"],
    );
    let renamed = "warning replaced-node: leaf-7: it has the cables that line 2 gives to leaf-1";
    assert_findings(&check(SMALL, &SMALL.replace("leaf-1", "leaf-7")), &[renamed]);
}

#[test]
fn an_adapter_without_a_telling_name_is_neither_right_nor_wrong() {
    for name in [FACTORY, "gpu-1 HCA-1"] {
        let report = check(SMALL, &SMALL.replace("gpu-1 mlx5_0", name));
        assert_findings(&report, &["info incomplete: nothing at the far end gives the name"]);
        assert_eq!(report.verdict(), Verdict::Unknown);
    }
    let sibling = check(SMALL, &SMALL.replace("gpu-1 mlx5_0", "gpu-1 mlx5_2"));
    assert_findings(&sibling, &["the plug in gpu-1 mlx5_2 port 1 belongs in gpu-1 mlx5_0 port 1"]);
}

#[test]
fn the_plan_of_another_fabric_proves_nothing() {
    let report = check("sw-a,1,sw-b,1", SMALL);
    assert_findings(&report, &["no device of the plan is in the fabric, such as sw-a at line 2"]);
    assert_eq!(report.verdict(), Verdict::Unknown);
}

#[test]
fn a_written_plan_finds_every_node_again() {
    let names =
        [FACTORY, "twin#1", "twin#2", "=1+1", "#7", "a\"b; -c", "0x10", "gpu-1", "gpu-1 HCA-1"];
    let rows = (1..).zip(names).map(|(port, name)| format!("{LEAF},{port},{name},1\n"));
    let inner = "MF0;core:MCS8500/L01/U1,21,MF0;core:MCS8500/S01/U1,1";
    let rows = format!("{}{LEAF},21,MF0;core:MCS8500/L01/U1,1\n{inner}", String::from_iter(rows));
    let (fabric, mut csv) = (fabric(&rows), Vec::new());
    write_csv(&fabric, &NameMap::new(), &mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(csv.contains("\ncore/L01/U1,1,leaf-1,21\n") && csv.contains(",gpu-1 HCA-1,"), "{csv}");

    let plan = Plan::parse(&csv).unwrap();
    let report = checkup(&fabric).plan(&plan).run();
    assert_eq!((plan.len(), findings(&report)), (names.len() + 1, vec![]));
}

/// Hosts `gpu-1` and `gpu-2` with these adapters, the first on leaf-1, the second on leaf-2 and so
/// on. It gives the plan that numbers them from 1, and the fabric's rows.
fn numbered(adapters: &[&str]) -> [String; 2] {
    let mut rows = [String::new(), String::new()];
    for (host, (leaf, name)) in
        (1..=2).flat_map(|host| (1..).zip(adapters).map(move |it| (host, it)))
    {
        rows[0] += &format!("gpu-{host},{leaf},leaf-{leaf},{host}\n");
        rows[1] += &format!("gpu-{host} {name},1,leaf-{leaf},{host}\n");
    }
    rows
}

#[test]
fn a_hosts_adapter_goes_by_its_number_also_while_another_is_down() {
    for adapters in [
        ["mlx5_0", "mlx5_1", "mlx5_2"],
        ["HCA-1", "HCA-2", "HCA-3"],
        ["mlx5_0", "mlx5_3", "mlx5_10"],
    ] {
        let [planned, found] = numbered(&adapters);
        assert_findings(&check(&planned, &found), &[]);
        let lacking = found.replace(&format!("gpu-1 {},1,leaf-1,1\n", adapters[0]), "");
        let gone = format!("gpu-1 {} is not in the fabric", adapters[0]);
        assert_findings(&check(&planned, &lacking), &[&gone]);
        let swapped = found
            .replace("leaf-2,1", "x")
            .replace("leaf-3,1", "leaf-2,1")
            .replace("1,x", "1,leaf-3,1");
        assert_findings(&check(&planned, &swapped), &["are swapped"]);
    }
    // The second port of a host's only adapter is no second adapter.
    let dual =
        check("oss,1,leaf-1,1\noss,2,leaf-1,2", "oss HCA-1,1,leaf-1,1\noss HCA-1,2,leaf-1,2");
    assert_findings(&dual, &[]);
    let [planned, _] = numbered(&["", ""]);
    let [_, found] = numbered(&["ibp11s0", "ibp21s0", "ibp75s0"]);
    assert!(findings(&check(&planned, &found))[0].contains("the name gpu-1 fits 3 nodes"));
}
