//! What changed between two fabrics.
//!
//! Only what both fabrics know is compared. A fact that one of them lacks is no change, and a part
//! that lies behind a silent or unexplored port is unknown, not removed. Nodes are recognised by
//! node GUID or else by port GUID, so a port listing compares with any other form.
//!
//! ```
//! use ibnetdisc::diff::{FabricChange, diff};
//! use ibnetdisc::types::{Guid, NodeType};
//! use ibnetdisc::{FabricBuilder, fabric::BuildError};
//!
//! let with_host_on = |port| {
//!     let mut builder = FabricBuilder::new();
//!     let host = builder.add_node(Guid::new(0x10), NodeType::CA, 1)?;
//!     let leaf = builder.add_node(Guid::new(0x20), NodeType::SWITCH, 36)?;
//!     builder.link((host, 1), (leaf, port))?;
//!     Ok::<_, BuildError>(builder.build())
//! };
//! let (monday, friday) = (with_host_on(7)?, with_host_on(9)?);
//!
//! let changes = diff(&monday, &friday);
//! let [FabricChange::LinkMoved { new, .. }] = changes[..] else { panic!("{changes:?}") };
//! assert_eq!(new.ends()[1].number(), 9);
//! # Ok::<(), BuildError>(())
//! ```

pub(crate) mod absence;
mod change;
mod comparison;
mod matching;
pub(crate) mod moves;
pub(crate) mod sockets;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use change::{FabricChange, Side};
pub use comparison::{Aspect, Comparison};

use crate::names::NameMap;
use crate::types::LinkSpeed;
use crate::{Fabric, Link, Node, Port};
use absence::Absent;
use matching::Matching;
use moves::Reach;
use sockets::socket;

/// The changes from `old` to `new`: those of nodes, then of links, then of facts.
///
/// A node that comes or goes brings a change for each of its links. A link that comes, goes or
/// moves brings none for the states of its ports. Time grows in proportion to the fabrics.
pub fn diff<'a>(old: &'a Fabric, new: &'a Fabric) -> Vec<FabricChange<'a>> {
    changes(old, new, Unit::Link, &NameMap::new())
}

/// As [`diff`], for a technician: the planes of an XDR cable are one change, by its first link.
///
/// A cable that has only lost or gained planes is a [`FabricChange::Planes`], unless their chip
/// has gone or come. `names` says which adapters are in one host, between which a plug moves easily.
///
/// ```
/// use ibnetdisc::diff::{FabricChange, diff_cables};
/// use ibnetdisc::names::NameMap;
/// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
/// # let simulator = Simulator::demo();
/// # let mut client = Client::new(simulator.attach_origin()?);
///
/// let monday = client.run(Discovery::new())?;
/// simulator.perform("cut leaf-1 9")?;
/// let friday = client.run(Discovery::new())?;
/// let changes = diff_cables(&monday, &friday, &NameMap::new());
/// assert!(matches!(changes[..], [FabricChange::LinkRemoved { .. }]));
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
pub fn diff_cables<'a>(old: &'a Fabric, new: &'a Fabric, names: &NameMap) -> Vec<FabricChange<'a>> {
    changes(old, new, Unit::Cable, names)
}

/// What one change of the wiring is about.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Link,
    Cable,
}

fn changes<'a>(
    old: &'a Fabric,
    new: &'a Fabric,
    unit: Unit,
    names: &NameMap,
) -> Vec<FabricChange<'a>> {
    let matching = Matching::new(old, new);
    let (mut lost, mut gained) = (Absent::new(old, &matching), Absent::new(new, &matching));
    let recabled = lost.links.iter().chain(&gained.links).flat_map(|link| link.ends()).collect();
    let mut planes = Vec::new();
    if unit == Unit::Cable {
        planes = lost.fold_planes(&matching);
        planes.extend(gained.fold_planes(&matching).into_iter().map(|(new, old)| (old, new)));
    }
    let pairs = || old.nodes().filter_map(|node| Some((node, matching.node(node)?)));
    let moves = moves(&lost.links, &gained.links, &matching, unit, names);
    let moved: HashSet<Link<'a>> = moves.iter().flat_map(|&(old, new)| [old, new]).collect();
    let unmoved = |link: &&Link<'a>| !moved.contains(link);

    let mut changes = Vec::new();
    changes.extend(lost.nodes.iter().map(|&node| FabricChange::NodeRemoved { node }));
    changes.extend(gained.nodes.iter().map(|&node| FabricChange::NodeAdded { node }));
    let replaced = pairs().filter(|&(old, _)| matching.is_replaced(old));
    changes.extend(replaced.map(|(old, new)| FabricChange::NodeReplaced { old, new }));
    changes
        .extend(lost.links.iter().filter(unmoved).map(|&link| FabricChange::LinkRemoved { link }));
    changes
        .extend(gained.links.iter().filter(unmoved).map(|&link| FabricChange::LinkAdded { link }));
    changes.extend(moves.iter().map(|&(old, new)| FabricChange::LinkMoved { old, new }));
    changes.extend(planes.into_iter().map(|(old, new)| FabricChange::Planes { old, new }));

    let kept = old.links().filter_map(|link| Some((link, matching.link(link)?)));
    let mut changed = HashSet::new();
    for (old, new) in kept.chain(moves) {
        let (is_resized, is_retimed) = (differ(old.width(), new.width()), speeds_differ(old, new));
        let mut is_first = || unit == Unit::Link || old.cable().is_none_or(|it| changed.insert(it));
        if (is_resized || is_retimed) && is_first() {
            if is_resized {
                changes.push(FabricChange::Width { old, new });
            }
            if is_retimed {
                changes.push(FabricChange::Speed { old, new });
            }
        }
    }
    pairs().for_each(|(old, new)| compare_nodes(old, new, &matching, &recabled, &mut changes));

    for (absent, seen_in) in [(lost, Side::Old), (gained, Side::New)] {
        let Absent { unknown_nodes, unknown_links, .. } = absent;
        changes.extend(
            unknown_nodes.into_iter().map(|node| FabricChange::NodeUnknown { node, seen_in }),
        );
        changes.extend(
            unknown_links.into_iter().map(|link| FabricChange::LinkUnknown { link, seen_in }),
        );
    }
    changes
}

/// Pairs lost links with gained ones that have one end in the same port.
fn moves<'a>(
    lost: &[Link<'a>],
    gained: &[Link<'a>],
    matching: &Matching<'a>,
    unit: Unit,
    names: &NameMap,
) -> Vec<(Link<'a>, Link<'a>)> {
    let end_of_unit = |port| if unit == Unit::Cable { socket(port) } else { port };
    let in_new = |link: &Link<'a>| {
        let mut ends = link.ends().map(|end| end_of_unit(matching.port(end).unwrap_or(end)));
        // Among equal readings, the choice must not depend on where discovery started.
        ends.sort_by_key(|end| end.key());
        ends
    };
    let is_in_both = |port: Port<'a>| matching.node(port.node()).is_some();
    let (was, is) =
        (lost.iter().map(in_new), gained.iter().map(|link| link.ends().map(end_of_unit)));
    let pairs = moves::pair(&Vec::from_iter(was), &Vec::from_iter(is), |one| {
        let is_port_reused =
            one.stays.node().is_switch() && !(is_in_both(one.is) && is_in_both(one.was));
        (!is_port_reused).then(|| Reach::between(one.is.node(), one.was.node(), names))
    });
    pairs.into_iter().map(|one| (lost[one.lost], gained[one.gained])).collect()
}

fn compare_nodes<'a>(
    old: Node<'a>,
    new: Node<'a>,
    matching: &Matching<'a>,
    recabled: &HashSet<Port<'a>>,
    changes: &mut Vec<FabricChange<'a>>,
) {
    if descriptions_differ(old, new) {
        changes.push(FabricChange::Description { old, new });
    }
    let pair = |old| Some((old, matching.port(old)?));
    // Losing a LID is a change, but a port that is down may report any.
    let lid = |port: Port<'_>| port.reported_lid().filter(|_| !port.is_down()).map(|_| port.lid());
    for (old, new) in old.end_ports().filter_map(pair) {
        if differ(lid(old), lid(new)) {
            changes.push(FabricChange::Lid { old, new });
        }
    }
    for (old, new) in old.ports().filter_map(pair) {
        if (differ(old.state(), new.state()) || differ(old.phys_state(), new.phys_state()))
            && !recabled.contains(&old)
            && !recabled.contains(&new)
        {
            changes.push(FabricChange::State { old, new });
        }
    }
}

/// Topology text keeps only the printable form of a description.
fn descriptions_differ(old: Node<'_>, new: Node<'_>) -> bool {
    let printable = |node: Node<'_>| node.description().map(|text| text.to_string());
    old.description() != new.description() && differ(printable(old), printable(new))
}

/// PortInfo alone, which is all that libibnetdisc's cache keeps, shows FDR10 as QDR.
fn speeds_differ(old: Link<'_>, new: Link<'_>) -> bool {
    let may_be = |vague: Link<'_>, exact: Link<'_>| {
        let ends = vague.ends();
        (vague.speed(), exact.speed()) == (Some(LinkSpeed::QDR), Some(LinkSpeed::FDR10))
            && ends.iter().any(|end| end.port_info().is_some())
            && ends.iter().all(|end| end.mlnx_ext_port_info().is_none())
    };
    differ(old.speed(), new.speed()) && !may_be(old, new) && !may_be(new, old)
}

/// Whether both are known, and not equal.
fn differ<T: PartialEq>(old: Option<T>, new: Option<T>) -> bool {
    old.zip(new).is_some_and(|(old, new)| old != new)
}
