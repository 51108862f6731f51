use std::io::{self, Write};

use serde::Serialize;

use super::list::List;
use super::schema::{Hex, NodeObject, PortObject, PortRef, ProblemObject};
use crate::format::stored::Form;
use crate::{Fabric, Node, Port};

/// Writes a snapshot, with one line for each node and problem. `out` should be buffered.
pub fn write(fabric: &Fabric, mut out: impl Write) -> io::Result<()> {
    write!(out, r#"{{"format":"{}","version":{},"#, Fabric::NAME, Fabric::VERSION)?;
    if fabric.is_from_sa() {
        write!(out, r#""from_sa":true,"#)?;
    }
    if let Some(origin) = fabric.origin() {
        write!(out, r#""origin":{},"#, serde_json::to_string(&port_ref(origin))?)?;
        if let Some(route) = origin.node().route() {
            write!(out, r#""origin_route":"{route}","#)?;
        }
    }
    write_array("nodes", fabric.nodes().map(node_object), &mut out)?;
    write!(out, ",")?;
    write_array("problems", fabric.problems().map(ProblemObject::from), &mut out)?;
    writeln!(out, "}}")
}

fn write_array(
    key: &str,
    items: impl Iterator<Item = impl Serialize>,
    out: &mut impl Write,
) -> io::Result<()> {
    write!(out, "\n\"{key}\":[")?;
    for (position, item) in items.enumerate() {
        out.write_all(if position == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &item)?;
    }
    write!(out, "]")
}

pub(super) fn node_object(node: Node<'_>) -> NodeObject {
    let description = node.description().map(|text| text.to_string());
    let unprintable =
        node.description().filter(|&text| description.as_deref().is_some_and(|it| text != it));
    let ports = node.port(0).into_iter().chain(node.ports());
    NodeObject {
        guid: node.guid(),
        node_type: node.node_type(),
        port_count: node.port_count(),
        description,
        description_hex: unprintable.map(|text| hex::encode(text.as_bytes())),
        system_image_guid: node.system_image_guid(),
        vendor_id: node.vendor_id(),
        device_id: node.device_id(),
        enhanced_port0: node.enhanced_port0(),
        node_info: node.node_info().copied().map(Hex),
        switch_info: node.switch_info().copied().map(Hex),
        ports: List(ports.map(port_object).collect()),
    }
}

fn port_object(port: Port<'_>) -> PortObject {
    let addressed = Some(port).filter(|&port| port.end_port() == port);
    PortObject {
        number: port.number(),
        guid: addressed.and_then(Port::guid),
        lid: addressed.and_then(Port::reported_lid),
        lmc: addressed.and_then(Port::lmc),
        state: port.state(),
        phys_state: port.phys_state(),
        width: port.width(),
        speed: port.speed(),
        peer: port.peer().map(port_ref),
        port_info: port.port_info().copied().map(Hex),
        mlnx_ext_port_info: port.mlnx_ext_port_info().copied().map(Hex),
    }
}

pub(super) fn port_ref(port: Port<'_>) -> PortRef {
    let node = port.node();
    let is_twin = !node.owns_guid();
    PortRef { node: node.guid(), port: port.number(), index: is_twin.then(|| node.index()) }
}
