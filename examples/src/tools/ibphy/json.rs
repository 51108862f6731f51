//! `--json`: the library's records, with names, peers and findings.

use std::io::{self, Write};

use ibmad::Error;
use ibnetdisc::health::Finding;
use ibnetdisc::phy::{BitErrors, NodePhy, PortPhy, Trend};
use serde::Serialize;

use super::view::View;
use crate::app::write_json;
use crate::show::labels::Place;

#[derive(Serialize)]
struct Document<'a> {
    nodes: Vec<Node<'a>>,
    ports: Vec<Port<'a>>,
    failures: Vec<Failure<'a>>,
}

#[derive(Serialize)]
struct Node<'a> {
    name: &'a str,
    #[serde(flatten)]
    read: &'a NodePhy,
    findings: Vec<&'a Finding>,
}

#[derive(Serialize)]
struct Port<'a> {
    name: &'a str,
    #[serde(flatten)]
    read: &'a PortPhy,
    interval: Option<&'a BitErrors>,
    trend: Option<Trend>,
    peer: Option<Place>,
    finding: Option<&'a Finding>,
}

#[derive(Serialize)]
struct Failure<'a> {
    #[serde(flatten)]
    place: Place,
    error: &'a Error,
}

pub(super) fn write(out: &mut impl Write, view: &View<'_>) -> io::Result<()> {
    let place = |key| Place::new(&view.labels, key);
    let ports = view.phy.ports().map(|read| {
        let port = view.fabric.port(read.key());
        Port {
            name: view.name(read.guid),
            read,
            interval: port.and_then(|port| view.recent(port)),
            trend: port.and_then(|port| view.trend(port)),
            peer: port.and_then(|port| port.peer()).map(|peer| place(peer.key())),
            finding: port.and_then(|port| view.finding(port)),
        }
    });
    let failures = view.phy.failures().map(|(key, error)| Failure { place: place(key), error });
    let nodes = view.phy.nodes().map(|read| Node {
        name: view.name(read.guid),
        read,
        findings: view.box_findings(read.guid).collect(),
    });
    let document =
        Document { nodes: nodes.collect(), ports: ports.collect(), failures: failures.collect() };
    write_json(out, &document)
}
