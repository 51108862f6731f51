//! Turns the objects of a snapshot into a fabric.

use ibmad::types::Text;

use super::schema::{NodeObject, PortObject, PortRef};
use crate::FabricBuilder;
use crate::fabric::{NodeId, NodeMut, PortMut, make_room};
use crate::format::FormatError;
use crate::format::maybe::Maybe;

#[derive(Default)]
pub(super) struct Assembly {
    pub(super) builder: FabricBuilder,
    nodes: Vec<NodeId>,
    /// They wait until every node is there.
    cables: Vec<((NodeId, u8), PortRef)>,
}

impl Assembly {
    pub(super) fn add_node(&mut self, node: &NodeObject) -> Result<(), FormatError> {
        let stated = (node.guid, node.node_type, node.port_count);
        let id = match node.node_info.as_ref().map(|hex| &hex.0) {
            None => self.builder.add_node(node.guid, node.node_type, node.port_count)?,
            Some(info) if stated == (info.node_guid(), info.node_type(), info.num_ports()) => {
                self.builder.add_node_info(info)?
            }
            Some(_) => return Err(FormatError::invalid("the node disagrees with its `node_info`")),
        };
        self.nodes.push(id);
        let exact = node.description_hex.as_ref().map(hex::decode).transpose();
        let exact = exact.map_err(|_| FormatError::invalid("`description_hex` is not hex"))?;
        let description = exact.as_deref().or(node.description.as_deref().map(str::as_bytes));
        self.builder
            .node_mut(id)
            .maybe(description.map(Text::new), NodeMut::description)
            .maybe(node.system_image_guid, NodeMut::system_image_guid)
            .maybe(node.vendor_id, NodeMut::vendor_id)
            .maybe(node.device_id, NodeMut::device_id)
            .maybe(node.enhanced_port0, NodeMut::enhanced_port0)
            .maybe(node.switch_info.as_ref().map(|hex| &hex.0), NodeMut::switch_info);
        node.ports.0.iter().try_for_each(|port| self.add_port(id, port))
    }

    /// As [`add_node`](Self::add_node), but a node that is refused is not counted.
    pub(super) fn add_whole_node(&mut self, node: &NodeObject) -> bool {
        let count = self.nodes.len();
        self.add_node(node).inspect_err(|_| self.nodes.truncate(count)).is_ok()
    }

    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn add_port(&mut self, node: NodeId, port: &PortObject) -> Result<(), FormatError> {
        if let Some(lmc @ 8..) = port.lmc {
            return Err(FormatError::expected("an LMC from 0 to 7", &lmc.to_string()));
        }
        self.builder
            .port_mut(node, port.number)?
            .maybe(port.guid, PortMut::guid)
            .maybe(port.lid, PortMut::lid)
            .maybe(port.lmc, PortMut::lmc)
            .maybe(port.state, PortMut::state)
            .maybe(port.phys_state, PortMut::phys_state)
            .maybe(port.width, PortMut::width)
            .maybe(port.speed, PortMut::speed)
            .maybe(port.port_info.as_ref().map(|hex| &hex.0), PortMut::port_info)
            .maybe(port.mlnx_ext_port_info.as_ref().map(|hex| &hex.0), PortMut::mlnx_ext_port_info);
        make_room(&mut self.cables, 1);
        self.cables.extend(port.peer.map(|peer| ((node, port.number), peer)));
        FormatError::check_size(self.nodes.len(), self.cables.len())
    }

    /// Joins the ports. An error comes with the position of its node.
    pub(super) fn add_cables(&mut self) -> Result<(), (usize, FormatError)> {
        std::mem::take(&mut self.cables).into_iter().try_for_each(|(near, far)| {
            let linked = self.resolve(far).and_then(|far| Ok(self.builder.link(near, far)?));
            linked.map_err(|error| (near.0.index(), error))
        })
    }

    fn resolve(&self, port: PortRef) -> Result<(NodeId, u8), FormatError> {
        let node = match port.index {
            Some(index) => self.nodes.get(index).copied(),
            None => self.builder.find(port.node),
        };
        let node = node.filter(|&node| self.builder.node(node).guid() == port.node);
        let missing = || FormatError::invalid(format_args!("node {} is not in `nodes`", port.node));
        Ok((node.ok_or_else(missing)?, port.port))
    }

    pub(super) fn set_origin(&mut self, port: PortRef) -> Result<(), FormatError> {
        let (node, number) = self.resolve(port)?;
        Ok(self.builder.set_origin(node, number)?)
    }
}
