use std::collections::HashSet;
use std::io::Write;

use ibmad::types::{Guid, Lid};
use zerocopy::IntoBytes;

use super::{Header, MAGIC, NodeRecord, PortName, PortRecord};
use crate::format::stored::Form;
use crate::format::{FormatError, FormatErrorKind};
use crate::{Fabric, Node, Port};

/// Writes a cache that rdma-core can load. `out` should be buffered.
///
/// A fabric with duplicate GUIDs, or one that was read from text, is refused before anything is
/// written.
#[doc(alias = "ibnd_cache_fabric")]
pub fn write(fabric: &Fabric, mut out: impl Write) -> Result<(), FormatError> {
    let nodes = fabric.nodes().rev().map(node_record).collect::<Result<Vec<_>, _>>()?;
    let origin = fabric.origin().ok_or_else(|| unsupported("the fabric has no origin"))?;
    check_unique(fabric)?;
    let hops = fabric.nodes().filter_map(Node::route).map(|route| route.hops()).max();
    let header = Header {
        magic: MAGIC,
        version: Header::VERSION.into(),
        nodes: (nodes.len() as u32).into(),
        ports: (fabric.nodes().flat_map(stored_ports).count() as u32).into(),
        origin: origin.node().guid().get().into(),
        max_hops: (hops.unwrap_or(0) as u32).into(),
    };
    out.write_all(header.as_bytes())?;
    for (node, mut record) in fabric.nodes().rev().zip(nodes) {
        let names = port_names(node);
        record.port_names = names.len() as u8;
        out.write_all(record.as_bytes())?;
        out.write_all(names.as_bytes())?;
    }
    for port in fabric.nodes().flat_map(stored_ports) {
        out.write_all(port_record(port).as_bytes())?;
    }
    Ok(())
}

fn unsupported(cause: impl std::fmt::Display) -> FormatError {
    let cause = format!("cannot write a cache, because {cause}; a JSON snapshot holds any fabric");
    FormatError::new(FormatErrorKind::Unsupported, cause)
}

fn check_unique(fabric: &Fabric) -> Result<(), FormatError> {
    let mut names = HashSet::new();
    for node in fabric.nodes() {
        if !node.owns_guid() {
            return Err(unsupported(format_args!("two nodes have GUID {}", node.guid())));
        }
        if let Some(port) = stored_ports(node).find(|&port| !names.insert(name(port))) {
            return Err(unsupported(format_args!("port {} has no GUID of its own", port.key())));
        }
    }
    Ok(())
}

fn stored_ports(node: Node<'_>) -> impl Iterator<Item = Port<'_>> {
    let ports = node.port(0).into_iter().chain(node.ports());
    ports.filter(|port| port.port_info().is_some() || port.peer().is_some())
}

/// The count has one byte, so a switch with 255 ports and port 0 must leave one out. Its record is
/// still written, and only rdma-core passes over it.
fn port_names(node: Node<'_>) -> Vec<PortName> {
    let mut ports = Vec::from_iter(stored_ports(node));
    if ports.len() > usize::from(u8::MAX) {
        ports.remove(ports.iter().rposition(|port| port.peer().is_none()).unwrap_or(0));
    }
    ports.into_iter().map(name).collect()
}

fn name(port: Port<'_>) -> PortName {
    PortName { guid: port.guid().map_or(0, Guid::get).into(), number: port.number() }
}

fn node_record(node: Node<'_>) -> Result<NodeRecord, FormatError> {
    let from_text = || unsupported("it needs raw attributes, which topology text does not have");
    let mut description = [0; 64];
    for (to, from) in description.iter_mut().zip(node.description().unwrap_or_default().as_bytes())
    {
        *to = *from;
    }
    Ok(NodeRecord {
        switch_lid: node.port(0).and_then(Port::reported_lid).map_or(0, Lid::get).into(),
        switch_lmc: node.port(0).and_then(Port::lmc).unwrap_or(0),
        enhanced_port0: node.enhanced_port0().unwrap_or(false).into(),
        switch_info: node.switch_info().copied().unwrap_or_default(),
        guid: node.guid().get().into(),
        node_type: node.node_type().get(),
        port_count: node.port_count(),
        info: *node.node_info().ok_or_else(from_text)?,
        description,
        port_names: 0,
    })
}

fn port_record(port: Port<'_>) -> PortRecord {
    PortRecord {
        name: name(port),
        chassis_port: 0,
        lid: port.reported_lid().map_or(0, Lid::get).into(),
        lmc: port.lmc().unwrap_or(0),
        info: port.port_info().copied().unwrap_or_default(),
        node: port.node().guid().get().into(),
        has_peer: port.peer().is_some().into(),
        peer: port.peer().map(name).unwrap_or_default(),
    }
}
