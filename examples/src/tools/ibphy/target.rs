//! The ports that the command line names.

use std::collections::HashSet;

use ibnetdisc::names::{Directory, NameMap, Target};
use ibnetdisc::{Fabric, Node, Port};

use crate::app::warn;

/// The ports of a node or of some hosts, or the one of them with this `number`.
pub(super) fn ports<'a>(
    fabric: &'a Fabric,
    names: &NameMap,
    text: &str,
    number: Option<u8>,
) -> anyhow::Result<Vec<Port<'a>>> {
    let directory = Directory::of(fabric, names);
    if let Some(number) = number {
        let ports = directory.ports(fabric, text, number)?;
        if let Some(warning) = ports.warning() {
            warn(warning);
        }
        return Ok(ports.into());
    }
    let targets = directory.targets(fabric, text)?;
    if let Some(warning) = targets.warning() {
        warn(warning);
    }
    let is_here = |port: &Port<'_>| match port.link() {
        Some(link) => link.carries_data(),
        None => (port.node().is_switch() && port.takes_cable()) || port.plane().is_some(),
    };
    let mut ports = Vec::new();
    for target in targets {
        match target {
            Target::Node(node) => ports.extend(node.ports().filter(is_here)),
            Target::Port(port) => ports.push(port),
        }
    }
    Ok(ports)
}

/// Each port and then its peer, none of them twice.
pub(super) fn with_peers<'a>(ports: &[Port<'a>]) -> impl Iterator<Item = Port<'a>> {
    let mut seen = HashSet::new();
    let ends = ports.iter().flat_map(|&port| [Some(port), port.peer()]).flatten();
    ends.filter(move |&port| seen.insert(port))
}

/// The switches that have these ports.
pub(super) fn switches<'a>(ports: &[Port<'a>]) -> HashSet<Node<'a>> {
    ports.iter().map(|port| port.node()).filter(|node| node.is_switch()).collect()
}
