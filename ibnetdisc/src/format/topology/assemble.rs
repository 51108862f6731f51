//! Turns records into a fabric: gives ids their nodes, and cables their far ends.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use ibmad::types::{Guid, NodeType};

use super::line::{Cable, Id, UNKNOWN_TYPE};
use super::records::{CableRecord, NodeRecord, Records};
use super::words::Word;
use crate::fabric::{NodeId, NodeMut, PortMut};
use crate::format::maybe::Maybe;
use crate::format::{FormatError, FormatErrorKind, scan};
use crate::{FabricBuilder, Problem, ProblemKind};

pub(super) fn builder(records: &Records, assign_guids: bool) -> Result<FabricBuilder, FormatError> {
    let mut assembly = Assembly {
        records,
        assign_guids,
        builder: FabricBuilder::with_capacity(records.nodes.len(), records.ports),
        nodes: Vec::with_capacity(records.nodes.len()),
        by_id: HashMap::with_capacity(records.nodes.len()),
        twin_ids: HashSet::new(),
        twin_ends: HashMap::new(),
    };
    for record in &records.nodes {
        assembly.add_node(record).map_err(|error| error.at_line(record.line))?;
    }
    assembly.note_twin_ends();
    assembly.add_undefined_peers()?;
    for record in &records.cables {
        assembly.add_cable(record).map_err(|error| error.at_line(record.line as usize))?;
    }
    assembly.set_origin()?;
    Ok(assembly.builder)
}

type End = (Id<Word>, u8);

struct Assembly<'a> {
    records: &'a Records,
    assign_guids: bool,
    builder: FabricBuilder,
    /// The node of each record.
    nodes: Vec<NodeId>,
    by_id: HashMap<Id<Word>, NodeId>,
    /// The ids that several records have.
    twin_ids: HashSet<Id<Word>>,
    /// Which twins list a cable, by its near and far end. That tells them apart.
    twin_ends: HashMap<(End, End), VecDeque<NodeId>>,
}

impl<'a> Assembly<'a> {
    fn add_node(&mut self, record: &NodeRecord) -> Result<(), FormatError> {
        let NodeRecord { header, settings, .. } = record;
        let guid = self.guid(header.id, settings.node_guid)?;
        let id = self.builder.add_node(guid, header.node_type, header.port_count)?;
        self.nodes.push(id);
        if *self.by_id.entry(header.id).or_insert(id) != id {
            if let Some(name) = self.text(name(header.id)) {
                return Err(FormatError::invalid(format_args!(
                    "a second node is called \"{name}\""
                )));
            }
            self.twin_ids.insert(header.id);
        }

        let comment = &header.comment;
        let description = self.text(comment.description.or(name(header.id)));
        let is_switch = header.node_type == NodeType::SWITCH;
        self.builder
            .node_mut(id)
            .maybe(description, NodeMut::description)
            .maybe(settings.vendor_id, NodeMut::vendor_id)
            .maybe(settings.device_id, NodeMut::device_id)
            .maybe(settings.system_image, NodeMut::system_image_guid)
            .maybe(comment.enhanced_port0.filter(|_| is_switch), NodeMut::enhanced_port0);
        if is_switch {
            // ibdiagnet puts the GUID of the chassis there.
            let port_guid = settings.port_guid.filter(|_| settings.node_guid == Some(guid));
            self.builder
                .port_mut(id, 0)?
                .guid(port_guid.unwrap_or(guid))
                .maybe(comment.bare_lid, PortMut::lid)
                .maybe(comment.lid_and_lmc, |port, (lid, lmc)| port.lid(lid).lmc(lmc));
        }
        Ok(())
    }

    fn text(&self, word: Option<Word>) -> Option<&'a str> {
        word.map(|word| &self.records.words[word])
    }

    fn guid(&self, id: Id<Word>, setting: Option<Guid>) -> Result<Guid, FormatError> {
        match (id.map(|name| &self.records.words[name]), setting) {
            (Id::Guid(_, guid), _) | (Id::Name(_), Some(guid)) => Ok(guid),
            (Id::Name(name), None) if self.assign_guids => Ok(guid_for(name)),
            (Id::Name(name), None) => Err(FormatError::new(
                FormatErrorKind::NoGuid,
                format_args!("node \"{name:.64}\" has no GUID"),
            )),
        }
    }

    fn near_end(&self, record: &CableRecord) -> End {
        (self.records.nodes[record.node as usize].header.id, record.cable.number)
    }

    fn note_twin_ends(&mut self) {
        for record in &self.records.cables {
            let (near, cable) = (self.near_end(record), &record.cable);
            if self.twin_ids.contains(&near.0) {
                let twins = self.twin_ends.entry((near, (cable.peer, cable.peer_number)));
                twins.or_default().push_back(self.nodes[record.node as usize]);
            }
        }
    }

    /// Gives each peer that has no record a node, with as many ports as the file shows.
    fn add_undefined_peers(&mut self) -> Result<(), FormatError> {
        let cables = self.records.cables.iter();
        let loose: Vec<_> = cables.filter(|it| !self.by_id.contains_key(&it.cable.peer)).collect();
        let mut port_counts = HashMap::new();
        for CableRecord { cable, .. } in &loose {
            let count = port_counts.entry(cable.peer).or_insert(0);
            *count = cable.peer_number.max(*count);
        }
        for CableRecord { line, cable, .. } in loose {
            if let Some(count) = port_counts.remove(&cable.peer) {
                self.add_undefined(cable.peer, count)
                    .map_err(|error| error.at_line(*line as usize))?;
            }
        }
        Ok(())
    }

    fn add_undefined(&mut self, id: Id<Word>, port_count: u8) -> Result<(), FormatError> {
        let guid = self.guid(id, None)?;
        if self.builder.find(guid).is_some() {
            return Err(FormatError::invalid(format_args!(
                "node {guid} has another type elsewhere"
            )));
        }
        let node_type = if let Id::Guid(node_type, _) = id { node_type } else { UNKNOWN_TYPE };
        let node = self.builder.add_node(guid, node_type, port_count)?;
        let name = self.text(name(id));
        self.builder.node_mut(node).maybe(name, NodeMut::description);
        self.builder.add_problem(Problem::new(ProblemKind::UndefinedPeer).at_node(guid));
        self.by_id.insert(id, node);
        Ok(())
    }

    fn add_cable(&mut self, record: &CableRecord) -> Result<(), FormatError> {
        let (node, cable) = (self.nodes[record.node as usize], &record.cable);
        let peer = self.peer(record);
        self.builder.link((node, cable.number), (peer, cable.peer_number))?;

        let (comment, label) = (&cable.comment, self.text(cable.label));
        let is_switch = self.builder.node(node).is_switch();
        let port = self.builder.port_mut(node, cable.number)?;
        let port = port.maybe(comment.width, PortMut::width).maybe(comment.speed, PortMut::speed);
        if !is_switch {
            port.maybe(label.map(scan::guid).transpose()?, PortMut::guid)
                .maybe(comment.lid_and_lmc, |port, (lid, lmc)| port.lid(lid).lmc(lmc));
        }
        self.add_hearsay(peer, cable)
    }

    fn peer(&mut self, record: &CableRecord) -> NodeId {
        let (near, cable) = (self.near_end(record), &record.cable);
        let first = self.by_id[&cable.peer];
        if !self.twin_ids.contains(&cable.peer) {
            return first;
        }
        let builder = &self.builder;
        let linked = |node, number| builder.port(node, number)?.peer();
        if let Some(peer) = linked(self.nodes[record.node as usize], cable.number) {
            let known = peer.node();
            return if known.guid() == builder.node(first).guid() { known.id() } else { first };
        }
        let twins = self.twin_ends.entry(((cable.peer, cable.peer_number), near)).or_default();
        let mut twins = std::iter::from_fn(|| twins.pop_front());
        // Twins that are joined port to like port are likelier than a loopback plug in each.
        let itself = Some(self.nodes[record.node as usize])
            .filter(|_| near == (cable.peer, cable.peer_number));
        let is_free =
            |&twin: &NodeId| Some(twin) != itself && linked(twin, cable.peer_number).is_none();
        twins.find(is_free).or(itself).unwrap_or(first)
    }

    /// Takes what a line says of the peer, where the peer's own lines have said nothing.
    fn add_hearsay(&mut self, peer: NodeId, cable: &Cable<Word>) -> Result<(), FormatError> {
        let Some(known) = self.builder.port(peer, cable.peer_number) else { return Ok(()) };
        let label = self.text(cable.peer_label).filter(|_| !known.node().is_switch());
        let guid = label.map(scan::guid).transpose()?.filter(|_| known.guid().is_none());
        let lid = cable.comment.bare_lid.filter(|_| known.reported_lid().is_none());
        let text =
            self.text(cable.comment.description).filter(|_| known.node().description().is_none());
        self.builder.node_mut(peer).maybe(text, NodeMut::description);
        let port = self.builder.port_mut(peer, cable.peer_number)?;
        port.maybe(guid, PortMut::guid).maybe(lid, PortMut::lid);
        Ok(())
    }

    fn set_origin(&mut self) -> Result<(), FormatError> {
        let Some((node_guid, port_guid)) = self.records.origin else { return Ok(()) };
        let twins = self.nodes.iter().map(|&id| self.builder.node(id));
        let ports = twins.filter(|node| node.guid() == node_guid).flat_map(|node| node.end_ports());
        let named = ports.clone().find(|port| port.guid() == Some(port_guid));
        // No line shows the GUID of a port without a cable, and the earliest text shows none.
        let linked =
            only(ports.clone().filter(|port| port.peer().is_some() && port.guid().is_none()));
        let origin = named.or(only(ports)).or(linked);
        if let Some((node, number)) = origin.map(|port| (port.node().id(), port.number())) {
            self.builder.port_mut(node, number)?.guid(port_guid);
            self.builder.set_origin(node, number)?;
        }
        Ok(())
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn name(id: Id<Word>) -> Option<Word> {
    if let Id::Name(name) = id { Some(name) } else { None }
}

/// A locally administered GUID that depends on the name alone (by FNV-1a), so that two files agree.
pub(crate) fn guid_for(name: &str) -> Guid {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = name.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    Guid::new(0x02 << 56 | (hash << 16) >> 8)
}
