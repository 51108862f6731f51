//! The ports that the command line names.

use std::collections::HashSet;

use anyhow::{Context, bail};
use ibnetdisc::format::NameMap;
use ibnetdisc::names::Directory;
use ibnetdisc::structure::Structure;
use ibnetdisc::types::{Guid, Lid};
use ibnetdisc::{Fabric, Node, Port};

/// The ports of a node or of some hosts, or the one of them with this `number`.
pub(super) fn ports<'a>(
    fabric: &'a Fabric,
    names: &NameMap,
    text: &str,
    number: Option<u8>,
) -> anyhow::Result<Vec<Port<'a>>> {
    let text = text.trim();
    // Other tools print a port as `leaf-4/5`, but a node's own name may end so too.
    let (found, number) = match (nodes(fabric, names, text), text.rsplit_once('/'), number) {
        (Err(_), Some((node, port)), None) if port.parse::<u8>().is_ok() => {
            (nodes(fabric, names, node)?, port.parse().ok())
        }
        (found, ..) => (found?, number),
    };
    let Some(number) = number else {
        let is_here = |port: &Port<'_>| match port.peer() {
            Some(peer) => !peer.node().is_aggregation_node(),
            None => port.node().is_switch() || port.plane().is_some(),
        };
        return Ok(found.into_iter().flat_map(Node::ports).filter(is_here).collect());
    };
    let port = |node: Node<'a>| {
        let port = node.ports().find(|port| port.number() == number);
        port.with_context(|| format!("{node} has ports 1 to {}, not {number}", node.port_count()))
    };
    found.into_iter().map(port).collect()
}

/// Each port and then its peer, none of them twice.
pub(super) fn with_peers<'a>(ports: &[Port<'a>]) -> impl Iterator<Item = Port<'a>> {
    let mut seen = HashSet::new();
    let ends = ports.iter().flat_map(|&port| [Some(port), port.peer()]).flatten();
    ends.filter(move |&port| seen.insert(port))
}

fn nodes<'a>(fabric: &'a Fabric, names: &NameMap, text: &str) -> anyhow::Result<Vec<Node<'a>>> {
    let directory = Directory::of(fabric, names);
    let fits = directory.find(text);
    let named = Vec::from_iter(fits.iter().flatten().filter_map(|it| fabric.node(it.guid())));
    let switches = named.iter().filter(|node| node.is_switch()).count();
    if switches > 1 {
        directory.find_one(text)?;
    }
    if !named.is_empty() {
        return Ok(named);
    }
    let structure = Structure::with_names(fabric, names);
    let unknown = match structure.find_hosts(text) {
        Ok(hosts) => {
            let adapters = hosts.iter().flat_map(|host| host.adapters());
            return Ok(adapters.map(|adapter| adapter.port().node()).collect());
        }
        Err(unknown) => unknown,
    };
    let by_guid = |guid| fabric.node(guid).or_else(|| fabric.port_by_guid(guid).map(Port::node));
    let (lid, guid) = (text.parse::<Lid>().ok(), text.parse::<Guid>().ok());
    let by_lid = lid.and_then(|lid| fabric.port_by_lid(lid)).map(Port::node);
    match by_lid.or_else(|| guid.filter(|_| lid.is_none() || text.len() > 6).and_then(by_guid)) {
        Some(node) => Ok(vec![node]),
        None if text.starts_with(|c: char| c.is_ascii_digit()) && guid.is_some() => {
            bail!("no node has the LID or GUID {text}")
        }
        None if text.contains(['[', ',']) => Err(unknown.into()),
        None => fits.map(|_| named).map_err(Into::into),
    }
}
