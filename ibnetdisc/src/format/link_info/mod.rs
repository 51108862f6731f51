//! What `iblinkinfo` prints, with or without `--line`.
//!
//! As in a [port listing](super::ports), a node takes its port's GUID. Each form leaves out
//! something more: the usual one the GUIDs of peers, and `--line` the types of nodes.

mod row;

use foldhash::{HashMap, HashSet};
use ibmad::types::{Guid, Lid, NodeType, PortState};
pub(super) use row::is_row;
use row::{End, Heading, Row};

use super::maybe::Maybe;
use super::roster::{self, Mention, Roster};
use super::{FormatError, FormatErrorKind, Reader, text, topology, unanswered};
use crate::fabric::{NodeId, PortMut};
use crate::{Fabric, FabricBuilder, PortKey};

/// An adapter has up to two ports, or one port of up to four planes.
const MAX_ADAPTER_PORTS: u8 = 4;

pub(super) fn parse(text: &str, options: &Reader) -> Result<Fabric, FormatError> {
    // A web page or a mail keeps the padding of names as no-break spaces.
    let text = text.replace('\u{a0}', " ");
    let mut rows = rows(&text)?;
    find_peers(&mut rows, options)?;
    let types = node_types(&rows);
    let mut roster = Roster::default();
    for row in &rows {
        for (guid, end, defines) in ends(row) {
            let node = Mention { guid, node_type: types[&guid], port_count: end.number, defines };
            roster.note_port(node).map_err(|error| error.at_line(row.line))?;
        }
    }
    let mut builder = roster.into_builder()?;
    for row in &rows {
        add_row(&mut builder, row).map_err(|error| error.at_line(row.line))?;
    }
    Ok(builder.build())
}

fn rows(text: &str) -> Result<Vec<Row<'_>>, FormatError> {
    let (mut rows, mut heading) = (Vec::new(), None);
    let (mut nodes, mut ports) = (HashSet::default(), HashSet::default());
    for (number, line) in text::entries(text) {
        if let Some(next) = Heading::parse(line) {
            heading = Some(next);
        } else if is_row(line) || line.contains(")==>") {
            let row = Row::parse(number, line, heading).map_err(|error| error.at_line(number))?;
            if !ports.insert((row.guid, row.near.number)) {
                let (port, guid) = (row.near.number, row.guid);
                let cause = format!("port {port} of {guid} is listed again: keep only one listing");
                return Err(FormatError::invalid(cause).at_line(number));
            }
            nodes.insert(row.guid);
            FormatError::check_size(nodes.len(), ports.len())
                .map_err(|error| error.at_line(number))?;
            rows.push(row);
        }
    }
    Ok(rows)
}

/// The ends of a row, and whether each is the row's own.
fn ends<'a>(row: &Row<'a>) -> impl Iterator<Item = (Guid, End<'a>, bool)> {
    let far = row.far_guid.zip(row.far).map(|(guid, end)| (guid, end, false));
    [(row.guid, row.near, true)].into_iter().chain(far)
}

/// Gives each peer the GUID of the line that describes the same cable from its side.
fn find_peers(rows: &mut [Row<'_>], options: &Reader) -> Result<(), FormatError> {
    fn key<'a>(end: End<'a>) -> (&'a str, Lid, u8) {
        (end.name.trim(), end.lid, end.number)
    }
    /// `None` stands for several nodes.
    fn claim<K: std::hash::Hash + Eq>(owners: &mut HashMap<K, Option<Guid>>, key: K, guid: Guid) {
        let owner = owners.entry(key).or_insert(Some(guid));
        *owner = owner.filter(|&owner| owner == guid);
    }

    let (mut by_cable, mut by_node) = (HashMap::default(), HashMap::default());
    for row in rows.iter() {
        claim(&mut by_cable, (key(row.near), row.far.map(key)), row.guid);
        claim(&mut by_node, (row.near.name.trim(), row.near.lid), row.guid);
    }
    for row in rows.iter_mut().filter(|row| row.far_guid.is_none()) {
        let Some(far) = row.far else { continue };
        let (name, lid, _) = key(far);
        let by_address = || by_node.get(&(name, lid)).filter(|_| lid.is_unicast());
        let failure = |kind, cause| {
            let cause = format!(
                "\"{name:.64}\" with LID {lid} {cause}; save `iblinkinfo --line`, which has its GUID"
            );
            Err(FormatError::new(kind, cause).at_line(row.line))
        };
        row.far_guid = match by_cable.get(&(key(far), Some(key(row.near)))).or_else(by_address) {
            Some(Some(guid)) => Some(*guid),
            Some(None) => return failure(FormatErrorKind::Invalid, "fits several nodes"),
            None if options.assign_guids => Some(topology::guid_for(&format!("{name} {lid}"))),
            None => return failure(FormatErrorKind::NoGuid, "has no line of its own"),
        };
    }
    Ok(())
}

/// Where no heading gives the type, a switch shows by its ports: all of them are listed.
fn node_types(rows: &[Row<'_>]) -> HashMap<Guid, NodeType> {
    #[derive(Default)]
    struct Signs {
        stated: Option<NodeType>,
        /// A bit for each port number that an adapter could have.
        low_ports: u8,
        is_switch: bool,
    }

    let mut nodes = HashMap::<Guid, Signs>::default();
    for row in rows {
        for (guid, end, is_own) in ends(row) {
            let signs = nodes.entry(guid).or_default();
            signs.stated = signs.stated.or(row.node_type.filter(|_| is_own));
            signs.low_ports |= 1 << end.number.min(MAX_ADAPTER_PORTS + 1);
            signs.is_switch |= end.number > MAX_ADAPTER_PORTS || row.far.is_none();
        }
    }
    // Four linked ports under one GUID are planes, unless an adapter hangs on one of them.
    let is_single = |signs: &Signs| !signs.is_switch && signs.low_ports.count_ones() == 1;
    let by_adapter =
        rows.iter().filter(|row| row.far_guid.is_some_and(|far| is_single(&nodes[&far])));
    let by_adapter = HashSet::from_iter(by_adapter.map(|row| row.guid));
    let node_type = |guid, signs: &Signs| {
        let is_planes =
            signs.low_ports == 0b1_1110 && !signs.is_switch && !by_adapter.contains(guid);
        signs.stated.unwrap_or(if is_single(signs) || is_planes {
            NodeType::CA
        } else {
            NodeType::SWITCH
        })
    };
    nodes.iter().map(|(guid, signs)| (*guid, node_type(guid, signs))).collect()
}

fn add_row(builder: &mut FabricBuilder, row: &Row<'_>) -> Result<(), FormatError> {
    let near = add_end(builder, row.guid, row.near)?;
    builder
        .port_mut(near.0, near.1)?
        .maybe(row.link.width, PortMut::width)
        .maybe(row.link.speed, PortMut::speed)
        .maybe(row.link.state, PortMut::state)
        .maybe(row.link.phys_state, PortMut::phys_state);
    let Some((guid, far)) = row.far_guid.zip(row.far) else {
        if near.1 != 0 && row.link.state.is_some_and(|state| state != PortState::DOWN) {
            builder.add_problem(unanswered(PortKey::new(row.guid, near.1)));
        }
        return Ok(());
    };
    let far = add_end(builder, guid, far)?;
    Ok(builder.link(near, far)?)
}

fn add_end(
    builder: &mut FabricBuilder,
    guid: Guid,
    end: End<'_>,
) -> Result<(NodeId, u8), FormatError> {
    let node = roster::find(builder, guid)?;
    roster::describe(builder, node, end.name);
    builder.port_mut(node, end.number)?.guid(guid).lid(end.lid);
    Ok((node, end.number))
}
