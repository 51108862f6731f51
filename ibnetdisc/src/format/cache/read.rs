use foldhash::{HashMap, HashMapExt};
use ibmad::types::{Guid, NodeType, PortState, Text};
use ibmad::wire::Attribute;
use ibmad::wire::smp::{PortInfo, SwitchInfo};
use zerocopy::{FromBytes, Immutable, KnownLayout};

use super::{Header, MAGIC, NodeRecord, PortName, PortRecord};
use crate::fabric::NodeId;
use crate::format::{FormatError, stored, unanswered};
use crate::{Fabric, FabricBuilder, PortKey, Problem, ProblemKind};

/// Reads a cache. A switch port that it lacks counts as one that did not answer, and so does the
/// neighbour of a port that is up and has no peer.
pub fn parse(mut bytes: &[u8]) -> Result<Fabric, FormatError> {
    let header = &take::<Header>(&mut bytes, 1)?[0];
    if header.magic != MAGIC {
        return Err(FormatError::invalid("this is not a libibnetdisc cache"));
    }
    stored::check_version::<Header>(header.version.get())?;
    if header.nodes == 0 {
        return Err(FormatError::no_nodes());
    }

    let mut builder = FabricBuilder::new();
    let mut nodes = Vec::new();
    for _ in 0..header.nodes.get() {
        let record = &take::<NodeRecord>(&mut bytes, 1)?[0];
        take::<PortName>(&mut bytes, record.port_names.into())?;
        nodes.push(add_node(&mut builder, record)?);
    }
    let ports = take::<PortRecord>(&mut bytes, header.ports.get() as usize)?;
    FormatError::check_size(nodes.len(), ports.len())?;
    if !bytes.is_empty() {
        return Err(damaged(format_args!("{} bytes follow its last record", bytes.len())));
    }
    add_ports(&mut builder, ports)?;
    for node in nodes {
        note_missing_ports(&mut builder, node);
    }

    let origin = find(&builder, header.origin.get())?;
    let number = builder.node(origin).node_info().map_or(0, |info| info.local_port_num());
    builder.set_origin(origin, number).map_err(damaged)?;
    Ok(builder.build())
}

fn take<'a, T>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [T], FormatError>
where
    T: FromBytes + Immutable + KnownLayout,
{
    let split = <[T]>::ref_from_prefix_with_elems(bytes, count);
    let (records, rest) = split.map_err(|_| damaged("it ends before its last record"))?;
    *bytes = rest;
    Ok(records)
}

fn damaged(cause: impl std::fmt::Display) -> FormatError {
    FormatError::invalid(format_args!("the cache is damaged: {cause}"))
}

fn find(builder: &FabricBuilder, guid: u64) -> Result<NodeId, FormatError> {
    let guid = Guid::new(guid);
    builder.find(guid).ok_or_else(|| damaged(format_args!("node {guid} has no record")))
}

fn add_node(builder: &mut FabricBuilder, record: &NodeRecord) -> Result<NodeId, FormatError> {
    let (mut info, guid) = (record.info, Guid::new(record.guid.get()));
    // rdma-core's ibcacheedit leaves the old GUID in NodeInfo.
    info.set_node_guid(guid);
    let stated = (NodeType::new(record.node_type), record.port_count);
    if stated != (info.node_type(), info.num_ports()) {
        return Err(damaged(format_args!("node {guid} disagrees with its NodeInfo")));
    }
    if builder.find(guid).is_some() {
        return Err(damaged(format_args!("node {guid} has two records")));
    }
    let id = builder.add_node_info(&info)?;
    if record.description != [0; 64] {
        builder.node_mut(id).description(Text::until_nul(&record.description));
    }
    if record.switch_info != SwitchInfo::default() {
        builder.node_mut(id).switch_info(&record.switch_info);
    }
    Ok(id)
}

fn add_ports(builder: &mut FabricBuilder, records: &[PortRecord]) -> Result<(), FormatError> {
    let mut owners = HashMap::with_capacity(records.len());
    for record in records {
        let (node, guid) = (find(builder, record.node.get())?, Guid::new(record.name.guid.get()));
        let port = builder.port_mut(node, record.name.number).map_err(damaged)?.guid(guid);
        if record.info != PortInfo::default() {
            port.port_info(&record.info);
        }
        if owners.insert(record.name, node).is_some() {
            let number = record.name.number;
            return Err(damaged(format_args!("port {number} of GUID {guid} has two records")));
        }
    }
    for record in records.iter().filter(|record| record.has_peer != 0) {
        let (node, number) = (find(builder, record.node.get())?, record.name.number);
        match owners.get(&record.peer) {
            Some(&peer) => {
                builder.link((node, number), (peer, record.peer.number)).map_err(damaged)?
            }
            // Older versions name a peer whose PortInfo timed out, and leave out its record.
            None => note_no_answer(builder, node, number),
        }
    }
    for record in records.iter().filter(|record| record.has_peer == 0) {
        let (node, number) = (find(builder, record.node.get())?, record.name.number);
        let is_up =
            record.info != PortInfo::default() && record.info.port_state() != PortState::DOWN;
        // Only the far end may have named the link.
        let is_open = builder.port(node, number).is_some_and(|port| port.peer().is_none());
        if number != 0 && is_up && is_open {
            builder.add_problem(unanswered(PortKey::new(Guid::new(record.node.get()), number)));
        }
    }
    Ok(())
}

/// Discovery asks for every port of a switch.
fn note_missing_ports(builder: &mut FabricBuilder, id: NodeId) {
    if !builder.node(id).is_switch() {
        return;
    }
    for number in 0..=builder.node(id).port_count() {
        if builder.port(id, number).is_some_and(|port| port.port_info().is_none()) {
            note_no_answer(builder, id, number);
        }
    }
}

fn note_no_answer(builder: &mut FabricBuilder, node: NodeId, number: u8) {
    let port = PortKey::new(builder.node(node).guid(), number);
    builder.add_problem(
        Problem::new(ProblemKind::NoAnswer).at_port(port).with_attribute(PortInfo::ID),
    );
}
