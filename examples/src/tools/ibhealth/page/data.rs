//! The JSON that the page's script reads.

use ibnetdisc::format::NameMap;
use ibnetdisc::health;
use ibnetdisc::names::short_name;
use ibnetdisc::types::Guid;
use serde::Serialize;

use super::Page;
use super::sources::sources;
use crate::show::graph::{Graph, Vertex};
use crate::tools::ibhealth::screen::Summary;

#[derive(Serialize)]
pub(super) struct Data<'a> {
    report: &'a Summary<'a>,
    sources: Vec<(&'static str, String)>,
    work: Vec<Task>,
    has_tiers: bool,
    nodes: Vec<Node<'a>>,
    links: Vec<Link>,
}

/// The node and port of each end, the width and speed, and whether it is only expected. A tuple
/// keeps the page of a large fabric small.
type Link = (usize, u8, usize, u8, String, bool);

#[derive(Serialize)]
struct Node<'a> {
    guid: Guid,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    switch: Option<Switch>,
}

#[derive(Serialize)]
struct Switch {
    label: String,
    /// 0 for a leaf.
    tier: usize,
    pod: Option<usize>,
    rail_group: Option<usize>,
    rail: Option<usize>,
    absent: bool,
}

#[derive(Serialize)]
struct Task {
    action: &'static str,
    severity: &'static str,
    check: String,
    now: Vec<Place>,
    wanted: Vec<Place>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Place {
    name: String,
    guid: Option<Guid>,
    port: Option<u8>,
}

impl<'a> Data<'a> {
    pub(super) fn of(page: &Page<'a>) -> Self {
        let vertices = page.graph.into_iter().flat_map(|graph| &graph.vertices);
        Self {
            report: page.summary,
            sources: sources(page.args, page.taken),
            work: page.report.work_list().tasks().iter().map(Task::new).collect(),
            has_tiers: page.graph.is_some_and(|graph| graph.has_tiers),
            nodes: vertices.map(|vertex| Node::new(vertex, page.names)).collect(),
            links: page.graph.map(links).unwrap_or_default(),
        }
    }
}

/// An aggregation node is part of its switch, so its link is no cable.
fn links(graph: &Graph<'_>) -> Vec<Link> {
    let is_inner = |&(vertex, _): &(usize, u8)| graph.vertices[vertex].node.is_aggregation_node();
    let cables = graph.edges.iter().filter(|edge| !edge.ends.iter().any(is_inner));
    let links = cables.map(|edge| {
        let [(upper, upper_port), (lower, lower_port)] = edge.ends;
        (upper, upper_port, lower, lower_port, edge.mode(), edge.is_absent)
    });
    links.collect()
}

impl<'a> Node<'a> {
    fn new(vertex: &'a Vertex<'_>, names: &NameMap) -> Self {
        let guid = vertex.node.guid();
        let name = names.name(vertex.node).to_string();
        let name = if name.trim().is_empty() { guid.to_string() } else { name.trim().to_owned() };
        let switch = vertex.tier.map(|tier| Switch {
            label: short_name(&name).into_owned(),
            tier,
            pod: vertex.pod,
            rail_group: vertex.rail.map(|(group, _)| group),
            rail: vertex.rail.map(|(_, rail)| rail),
            absent: vertex.is_absent,
        });
        Self { guid, name, host: vertex.host.as_deref(), switch }
    }
}

impl Task {
    fn new(task: &health::Task) -> Self {
        let mut checks: Vec<_> =
            task.findings().iter().filter_map(|id| id.split(':').next()).collect();
        checks.dedup();
        let row = task.row().map(|row| {
            let columns = row.columns().map(|(title, text)| format!(", {title}: {text}"));
            format!("{row}{}", columns.collect::<String>())
        });
        Self {
            action: task.action().name(),
            severity: task.severity().name(),
            check: checks.join(", "),
            now: task.present().iter().map(Place::new).collect(),
            wanted: task.wanted().iter().map(Place::new).collect(),
            notes: [task.reason().to_owned()].into_iter().chain(row).collect(),
        }
    }
}

impl Place {
    fn new(place: &health::Place) -> Self {
        Self { name: place.name().to_owned(), guid: place.node(), port: place.port() }
    }
}
