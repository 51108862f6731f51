//! Other GUIDs for the same fabric, as after a device was replaced.

use ibmad::types::{Guid, NodeType};
use ibmad::{Error, ErrorKind};

use super::assembly::Assembly;
use super::store::Slot;
use super::{Fabric, Node, Port, index};

/// Each of these changes the raw attributes and the problems too. On an error nothing changes.
impl Fabric {
    /// Gives a node another GUID, which no other node may have. The ports of a switch get it too.
    ///
    /// ```
    /// use ibnetdisc::format::topology;
    /// use ibnetdisc::types::Guid;
    ///
    /// let mut fabric = topology::parse(r#"Switch 8 "S-0002c90300a00010""#)?;
    /// fabric.replace_node_guid(Guid::new(0x0002_c903_00a0_0010), Guid::new(0x20))?;
    /// assert!(fabric.node(Guid::new(0x20)).is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "ibcacheedit")]
    pub fn replace_node_guid(&mut self, old: Guid, new: Guid) -> Result<(), Error> {
        let node = self.existing(old)?;
        let port0 = node.port(0);
        let clashes = self.node(new).is_some_and(|other| other != node)
            || (port0.is_some() && self.port_by_guid(new).is_some_and(|port| port.node() != node));
        require_free(new, clashes)?;
        let (slot, port0) = (node.id().0, port0.map(Port::slot));
        self.edit(|fabric| {
            let node = &mut fabric.store.nodes[slot];
            node.guid = new;
            if let Some(info) = node.facts.node_info {
                fabric.store.node_infos[info].set_node_guid(new);
            }
            port0.into_iter().for_each(|port| fabric.put_port_guid(port, new));
            fabric.problems.iter_mut().for_each(|problem| problem.replace_node(old, new));
        });
        Ok(())
    }

    /// Gives a port of `node`, with all its planes, a GUID that no other port has. A switch whose
    /// node GUID is `old` gets the new one as that too.
    pub fn replace_port_guid(&mut self, node: Guid, old: Guid, new: Guid) -> Result<(), Error> {
        let owner = self.existing(node)?;
        if owner.node_type() == NodeType::SWITCH && node == old {
            return self.replace_node_guid(old, new);
        }
        let ports = owner.end_ports().filter(|port| port.guid() == Some(old));
        let ports = Vec::from_iter(ports.map(Port::slot));
        if ports.is_empty() {
            return Err(not_found(format!("node {node} has no port with GUID {old}")));
        }
        require_free(new, new != old && self.port_by_guid(new).is_some())?;
        self.edit(|fabric| ports.into_iter().for_each(|port| fabric.put_port_guid(port, new)));
        Ok(())
    }

    /// Gives each node that has the system image GUID `old` another. GUID 0 means none.
    pub fn replace_system_image_guid(&mut self, old: Guid, new: Guid) -> Result<(), Error> {
        let mut found = Err(not_found(format!("no node has system image GUID {old}")));
        let nodes = self.store.nodes.0.iter_mut().filter(|node| !node.is_removed);
        for facts in nodes.map(|node| &mut node.facts) {
            if facts.system_image_guid == old.assigned() {
                facts.system_image_guid = new.assigned();
                if let Some(info) = facts.node_info {
                    self.store.node_infos[info].set_system_image_guid(new);
                }
                found = Ok(());
            }
        }
        self.assembly = Assembly::of(self);
        found
    }

    fn existing(&self, guid: Guid) -> Result<Node<'_>, Error> {
        self.node(guid).ok_or_else(|| not_found(format!("no node has GUID {guid}")))
    }

    /// Duplicates may come or go with a GUID.
    fn edit(&mut self, change: impl FnOnce(&mut Self)) {
        index::reset(self);
        change(self);
        index::rebuild(self);
        self.assembly = Assembly::of(self);
    }

    fn put_port_guid(&mut self, slot: Slot, new: Guid) {
        let port = &mut self.store.ports[slot];
        let old = std::mem::replace(&mut port.guid, new);
        if let Some(info) = self.store.nodes[port.node].facts.node_info
            && self.store.node_infos[info].port_guid() == old
        {
            self.store.node_infos[info].set_port_guid(new);
        }
    }
}

fn not_found(message: String) -> Error {
    Error::new(ErrorKind::NotFound, message)
}

fn require_free(guid: Guid, clashes: bool) -> Result<(), Error> {
    let cause = match guid.assigned() {
        None => "no device can have GUID 0".to_owned(),
        Some(_) if clashes => format!("GUID {guid} is in use"),
        Some(_) => return Ok(()),
    };
    Err(Error::new(ErrorKind::InvalidRequest, cause))
}
