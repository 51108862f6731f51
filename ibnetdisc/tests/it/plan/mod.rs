//! A cabling plan by name.

mod boxes;
mod findings;
mod names;
mod rates;
mod reading;
mod sheets;
mod work;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use ibnetdisc::health::{Check, Checkup, Report};
use ibnetdisc::plan::Plan;
use ibnetdisc::types::{Guid, LinkSpeed, LinkWidth, NodeType};
use ibnetdisc::{Fabric, FabricBuilder};

const HEADER: &str = "StartDevice,StartPort,EndDevice,EndPort";

/// Two leaves with two hosts each, and three spines.
const SMALL: &str = "leaf-1,1,gpu-1 mlx5_0,1\nleaf-1,2,gpu-2 mlx5_0,1\n\
                     leaf-2,1,gpu-1 mlx5_1,1\nleaf-2,2,gpu-2 mlx5_1,1\n\
                     leaf-1,5,spine-1,1\nleaf-1,6,spine-2,1\nleaf-1,7,spine-3,1\n\
                     leaf-2,5,spine-1,2\nleaf-2,6,spine-2,2\nleaf-2,7,spine-3,2\n";

fn guid(name: &str) -> Guid {
    Guid::new(BuildHasherDefault::<DefaultHasher>::default().hash_one(name))
}

/// Rows of `description,port,description,port`. A `#` and what follows tell namesakes apart.
fn builder(rows: &str) -> FabricBuilder {
    let (mut builder, mut nodes) = (FabricBuilder::new(), BTreeMap::new());
    for row in rows.lines() {
        let cells: Vec<_> = row.split(',').collect();
        let [a, b] = [0, 2].map(|at| {
            let name = cells[at];
            let node = *nodes.entry(name).or_insert_with(|| {
                let kinds =
                    [("split", 129), ("QM97", 65), ("leaf", 40), ("spine", 40), ("MF0", 40)];
                let ports = kinds.iter().find(|(word, _)| name.contains(word)).map(|kind| kind.1);
                let kind = if ports.is_some() { NodeType::SWITCH } else { NodeType::CA };
                let node = builder.add_node(guid(name), kind, ports.unwrap_or(2)).unwrap();
                builder.node_mut(node).description(name.split('#').next().unwrap());
                node
            });
            (node, cells[at + 1].parse().unwrap())
        });
        builder.link(a, b).unwrap();
        builder.port_mut(a.0, a.1).unwrap().width(LinkWidth::X4).speed(LinkSpeed::HDR);
    }
    builder
}

fn fabric(rows: &str) -> Fabric {
    builder(rows).build()
}

fn plan(rows: &str) -> Plan {
    Plan::parse(&format!("{HEADER}\n{rows}")).unwrap()
}

/// Without the checks that would judge these odd shapes by their pattern.
fn checkup(fabric: &Fabric) -> Checkup<'_> {
    use Check::*;
    let others = [
        MissingSwitch,
        MissingUplink,
        WrongUplink,
        WrongRail,
        MissingAdapter,
        UnnamedAdapter,
        SelfCable,
    ];
    Checkup::new(fabric).ignore(others).ignore([DuplicateDescription])
}

fn check(planned: &str, found: &str) -> Report {
    checkup(&fabric(found)).plan(&plan(planned)).run()
}

fn findings(report: &Report) -> Vec<String> {
    report.findings().iter().map(ToString::to_string).collect()
}

fn tasks(report: &Report) -> Vec<String> {
    report.work_list().tasks().iter().map(ToString::to_string).collect()
}

/// Asserts that there is one finding for each of these texts, which holds it.
#[track_caller]
fn assert_findings(report: &Report, parts: &[&str]) {
    let lines = findings(report);
    let agree = lines.iter().zip(parts).all(|(line, part)| line.contains(part));
    assert!(agree && lines.len() == parts.len(), "{lines:#?}");
}

/// [`SMALL`], with plugs moved all at once from the first port of a pair to the second.
fn replugged(moves: &[(&str, &str)]) -> String {
    let rows = SMALL.lines().map(|row| {
        let cells: Vec<_> = row.split(',').collect();
        let ends = cells.chunks(2).map(|end| end.join(","));
        let ends =
            ends.map(|end| moves.iter().find(|it| it.0 == end).map_or(end, |it| it.1.into()));
        Vec::from_iter(ends).join(",") + "\n"
    });
    rows.collect()
}

/// [`SMALL`], without the rows that hold `text`.
fn without(text: &str) -> String {
    SMALL.split_inclusive('\n').filter(|row| !row.contains(text)).collect()
}
