//! Plans, saved fabrics and work lists speak of boxes and cables, not of chips and links.

use ibnetdisc::diff::{FabricChange, diff, diff_cables};
use ibnetdisc::health::{Action, Report, Verdict};
use ibnetdisc::names::NameMap;
use ibnetdisc::plan::{Plan, write_csv};
use ibnetdisc::types::{Guid, LinkSpeed, LinkWidth, NodeType, PhysState, PortState};
use ibnetdisc::{Fabric, FabricBuilder};

use super::{HEADER, assert_findings, builder, checkup, fabric, findings, guid, plan, tasks};

/// A leaf with two hosts and two spines.
const XDR: &str =
    "leaf,1,gpu-1 mlx5_0,1\nleaf,2,gpu-2 mlx5_0,1\nleaf,73,spine-1,1\nleaf,74,spine-2,1\n";

/// Four links for each row, but for those that `is_up` denies by their row and plane. The chips
/// with the lowest GUIDs are not `U1`.
fn xdr(rows: &str, is_up: impl Fn(&str, u8) -> bool) -> Fabric {
    let mut builder = FabricBuilder::new();
    for (row, plane) in rows.lines().flat_map(|row| (1..=4).map(move |plane| (row, plane))) {
        if !is_up(row, plane) {
            continue;
        }
        let cells: Vec<_> = row.split(',').collect();
        let [a, b] = [0, 2].map(|at| {
            let (name, is_switch) = (cells[at], !cells[at].starts_with("gpu"));
            let base = guid(name).get() & !0xff;
            let (kind, ports, node, number) = match is_switch {
                true => (
                    NodeType::SWITCH,
                    148,
                    base + 9 - u64::from(plane),
                    cells[at + 1].parse().unwrap(),
                ),
                false => (NodeType::CA, 4, base, plane),
            };
            let node = Guid::new(node);
            let id =
                builder.find(node).unwrap_or_else(|| builder.add_node(node, kind, ports).unwrap());
            let chip = format!("MF0;{name}:Q3400_RA/U{plane}");
            builder
                .node_mut(id)
                .description(if is_switch { &*chip } else { name })
                .system_image_guid(Guid::new(base));
            let port =
                builder.port_mut(id, number).unwrap().width(LinkWidth::X1).speed(LinkSpeed::XDR);
            if !is_switch {
                port.guid(node);
            }
            (id, number)
        });
        builder.link(a, b).unwrap();
    }
    builder.build()
}

fn whole(rows: &str) -> Fabric {
    xdr(rows, |_, _| true)
}

fn written(fabric: &Fabric) -> String {
    let mut csv = Vec::new();
    write_csv(fabric, &NameMap::new(), &mut csv).unwrap();
    String::from_utf8(csv).unwrap()
}

/// Against today's plan, the plan with a row for each plane that version 0.1 wrote, and the saved
/// fabric.
fn three_ways(found: &Fabric) -> [Report; 3] {
    let by_plane = Plan::parse(include_str!("../../data/plan-xdr-v1.csv")).unwrap();
    let checkup = || checkup(found);
    [
        checkup().plan(&plan(XDR)).run(),
        checkup().plan(&by_plane).run(),
        checkup().expected(&whole(XDR)).run(),
    ]
}

#[test]
fn an_xdr_cable_is_one_row() {
    assert_eq!(written(&whole(XDR)), format!("{HEADER}\n{XDR}"));
    for report in three_ways(&whole(XDR)) {
        assert_eq!((findings(&report), report.verdict()), (vec![], Verdict::Healthy));
    }
}

#[test]
fn the_planes_of_a_hosts_only_adapter_are_no_further_adapters() {
    let by_host = include_str!("../../data/plan-xdr-v1.csv").replace(" mlx5_0", "");
    assert_findings(&checkup(&whole(XDR)).plan(&Plan::parse(&by_host).unwrap()).run(), &[]);
    let second = plan(&format!("{}leaf,3,gpu-1,2", XDR.replace(" mlx5_0", "")));
    assert_findings(
        &checkup(&whole(XDR)).plan(&second).run(),
        &["gpu-1 mlx5_1 is not in the fabric"],
    );
}

#[test]
fn two_swapped_xdr_plugs_are_one_finding_and_two_rows() {
    let swapped = whole(&XDR.replace(",73,", ",x,").replace(",74,", ",73,").replace(",x,", ",74,"));
    for report in three_ways(&swapped) {
        assert_findings(&report, &["the plugs in leaf port 73 and leaf port 74 are swapped"]);
        let tasks = tasks(&report);
        assert!(tasks.len() == 2 && tasks[0].contains("leaf port 73 (sw37p1)"), "{tasks:?}");
    }
    let saved = whole(XDR);
    assert_eq!(diff(&saved, &swapped).len(), 8);
    let changes = diff_cables(&saved, &swapped, &NameMap::new());
    assert!(matches!(
        changes[..],
        [FabricChange::LinkMoved { .. }, FabricChange::LinkMoved { .. }]
    ));
}

#[test]
fn what_is_absent_has_one_task_for_each_xdr_cable() {
    for (gone, cables) in [("gpu-2", 1), ("spine-2", 1)] {
        for report in three_ways(&xdr(XDR, |row, _| !row.contains(gone))) {
            assert_findings(&report, &["critical missing-node"]);
            assert_eq!(tasks(&report).len(), cables, "{gone}: {:?}", tasks(&report));
        }
    }
    let without_leaf = whole("spine-1,9,spine-2,9");
    for report in three_ways(&without_leaf) {
        let work = report.work_list();
        assert_eq!(work.tasks().iter().filter(|it| it.action() == Action::Connect).count(), 4);
    }
}

#[test]
fn a_plane_that_is_down_makes_a_cable_slower_and_not_missing() {
    for plane in [1, 4] {
        let found = xdr(XDR, |row, up| !row.contains("gpu-1") || up != plane);
        for (report, knows_planes) in three_ways(&found).iter().zip([false, true, true]) {
            let lines = findings(report).join("\n");
            assert_eq!(
                lines.contains("runs at 3 planes of 1x XDR (600 Gb/s)"),
                knows_planes,
                "{lines}"
            );
            let work = report.work_list();
            assert!(work.tasks().len() <= 1, "{work:?}");
            assert!(work.tasks().iter().all(|task| task.action() == Action::Reseat), "{work:?}");
        }
    }
}

#[test]
fn the_rate_of_an_xdr_cable_is_the_sum_of_its_planes() {
    let planned = Plan::parse(
        "Q3400 leaf\n P1 -4x-200G-> HCA gpu-1 mlx5_0/P1\n P73 -4x-200G-> Q3400 spine-1 P1",
    );
    let planned = planned.unwrap();
    assert_eq!(checkup(&whole(XDR)).plan(&planned).run().verdict(), Verdict::Healthy);
    let lame = xdr(XDR, |row, plane| !row.contains("spine-1") || plane != 2);
    let lines = findings(&checkup(&lame).plan(&planned).run()).join("\n");
    assert!(lines.contains("(600 Gb/s); 4x XDR is planned"), "{lines}");
}

const CARD: &str = "MF0;core:MCS8500/L01/U1";
const BOARD: &str = "MF0;core:MCS8500/S01/U1";

#[test]
fn no_row_touches_a_link_inside_a_director() {
    let rows = format!("{CARD},1,gpu-1 mlx5_0,1\n{CARD},21,{BOARD},1\n{CARD},22,{BOARD},2\n");
    let mut slow = builder(&rows);
    for (name, number) in [(CARD, 21), (BOARD, 1)] {
        let node = slow.find(guid(name)).unwrap();
        slow.port_mut(node, number).unwrap().width(LinkWidth::X1).speed(LinkSpeed::HDR);
    }
    let lost = fabric(&rows.replace(&format!("{CARD},21,{BOARD},1\n"), ""));
    for found in [slow.build(), lost] {
        let report = checkup(&found).expected(&fabric(&rows)).run();
        assert!(report.findings()[0].advice().contains("board"), "{:?}", findings(&report));
        assert_eq!(tasks(&report), [""; 0]);
    }
}

#[test]
fn a_disabled_port_is_to_be_enabled() {
    let rows = "leaf-1,5,spine-1,1\nleaf-1,6,spine-1,2";
    let mut found = builder("leaf-1,5,spine-1,1");
    let spine = found.find(guid("spine-1")).unwrap();
    found.port_mut(spine, 2).unwrap().state(PortState::DOWN).phys_state(PhysState::DISABLED);
    let report = checkup(&found.build()).plan(&plan(rows)).run();
    assert_findings(&report, &["spine-1 port 2 has been disabled"]);
    assert_eq!(tasks(&report), ["enable leaf-1 port 6 <-> spine-1 port 2"]);
}

#[test]
fn the_work_list_calls_a_port_as_the_plan_and_the_panel_do() {
    let leaf = "MF0;q:MQM9700/U1";
    let mut found = builder(&format!("{leaf},3,gpu-1 mlx5_0,1"));
    let node = found.find(guid(leaf)).unwrap();
    found.node_mut(node).device_id(0xd2f2);
    let report = checkup(&found.build()).plan(&plan("q,IB1/25/2,gpu-1,mlx5_0")).run();
    let mut csv = Vec::new();
    report.work_list().write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(csv.starts_with("Action,Now A device,Now A port,Now A label,Now B device"), "{csv}");
    assert!(csv.contains("\nmove,q,3,'1/2/1,gpu-1 mlx5_0,1,,q,50,IB1/25/2,"), "{csv}");
}
