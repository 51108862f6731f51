//! A copy of some ports of a fabric.

use foldhash::{HashMap, HashSet};

use super::Keys;
use crate::fabric::{BuildError, NodeId, NodeMut, PortMut};
use crate::format::maybe::Maybe;
use crate::{Fabric, FabricBuilder, Node, Port, Problem, ProblemKind};

/// These ports, with their nodes, their problems and the links among them. It has no origin.
pub(super) fn excerpt(fabric: &Fabric, ports: &Keys) -> FabricBuilder {
    let guids: HashSet<_> = ports.iter().map(|port| port.node()).collect();
    let mut builder = FabricBuilder::new();
    builder.set_from_sa(fabric.is_from_sa());
    let mut ids = HashMap::default();
    for node in fabric.nodes().filter(|node| guids.contains(&node.guid())) {
        // What fitted one fabric fits a smaller one.
        let Ok(id) = add_node(&mut builder, node) else { continue };
        ids.insert(node, id);
        let is_wanted = |port: &Port<'_>| ports.contains(&port.key());
        for port in node.port(0).into_iter().chain(node.ports().filter(is_wanted)) {
            let _ = builder.port_mut(id, port.number()).map(|copy| fill(copy, port));
            if let Some(peer) = port.peer().filter(is_wanted)
                && let Some(&far) = ids.get(&peer.node())
            {
                let _ = builder.link((id, port.number()), (far, peer.number()));
            }
        }
    }
    let is_here = |problem: &&Problem| match problem.port().filter(|port| port.number() != 0) {
        Some(port) => ports.contains(&port),
        None => problem.node().is_some_and(|node| guids.contains(&node)),
    };
    for problem in fabric.problems().filter(is_here).filter(|it| !is_duplicate(it)) {
        builder.add_problem(problem.clone());
    }
    builder
}

/// The builder finds these itself.
fn is_duplicate(problem: &Problem) -> bool {
    use ProblemKind::{DuplicateLid, DuplicateNodeGuid, DuplicatePortGuid};
    matches!(problem.kind(), DuplicateLid(_) | DuplicateNodeGuid(_) | DuplicatePortGuid(_))
}

fn add_node(builder: &mut FabricBuilder, node: Node<'_>) -> Result<NodeId, BuildError> {
    let id = match node.node_info() {
        Some(info) => builder.add_node_info(info)?,
        None => builder.add_node(node.guid(), node.node_type(), node.port_count())?,
    };
    builder
        .node_mut(id)
        .maybe(node.description(), NodeMut::description)
        .maybe(node.system_image_guid(), NodeMut::system_image_guid)
        .maybe(node.vendor_id(), NodeMut::vendor_id)
        .maybe(node.device_id(), NodeMut::device_id)
        .maybe(node.enhanced_port0(), NodeMut::enhanced_port0)
        .maybe(node.switch_info(), NodeMut::switch_info);
    Ok(id)
}

fn fill(copy: PortMut<'_>, port: Port<'_>) {
    copy.maybe(port.guid(), PortMut::guid)
        .maybe(port.reported_lid(), PortMut::lid)
        .maybe(port.lmc(), PortMut::lmc)
        .maybe(port.state(), PortMut::state)
        .maybe(port.phys_state(), PortMut::phys_state)
        .maybe(port.width(), PortMut::width)
        .maybe(port.speed(), PortMut::speed)
        .maybe(port.port_info(), PortMut::port_info)
        .maybe(port.mlnx_ext_port_info(), PortMut::mlnx_ext_port_info);
}
