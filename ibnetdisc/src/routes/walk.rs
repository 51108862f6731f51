//! Follows tables that were read through a fabric that was discovered.

use std::collections::{HashMap, HashSet, VecDeque};

use ibmad::types::{Lid, PortState};

use super::{Entry, ForwardingTables, Hop, RouteError, RouteErrorKind};
use crate::{Node, Port};

/// Where a node sends a packet.
pub(super) enum Step<'a> {
    /// It takes the packet itself.
    Keep,
    /// Over this link, to a switch or to the destination.
    Cross(Port<'a>, Port<'a>),
}

fn hop(exit: Port<'_>, entry: Port<'_>) -> Hop {
    Hop { exit: exit.key(), entry: entry.key() }
}

fn fault(kind: RouteErrorKind, lid: Lid, exit: Port<'_>) -> RouteError {
    RouteError::new(kind, lid, exit.node().guid(), Some(exit.number()))
}

pub(super) fn lids(port: Port<'_>) -> impl Iterator<Item = Lid> {
    port.lid().into_iter().flat_map(move |lid| lid.range(port.lmc().unwrap_or(0)))
}

/// Checks that `port`, which `exit` hands a packet to, has its LID.
fn deliver(exit: Port<'_>, port: Port<'_>, lid: Lid) -> Result<(), RouteError> {
    match port.reported_lid() {
        _ if lids(port).any(|own| own == lid) => Ok(()),
        Some(_) => Err(fault(RouteErrorKind::WrongDestination, lid, exit)),
        None => Err(fault(RouteErrorKind::Unknown, lid, exit)),
    }
}

fn is_idle(port: Port<'_>) -> bool {
    port.state().is_some_and(|state| state != PortState::ACTIVE)
}

/// The far end of a link that can carry data.
pub(super) fn across(exit: Port<'_>) -> Option<Port<'_>> {
    exit.peer().filter(|&entry| !is_idle(exit) && !is_idle(entry))
}

fn cross(exit: Port<'_>, lid: Lid) -> Result<Port<'_>, RouteError> {
    across(exit).ok_or_else(|| match !is_idle(exit) && exit.is_unexplored() {
        true => fault(RouteErrorKind::Unknown, lid, exit),
        false => fault(RouteErrorKind::InactivePort, lid, exit),
    })
}

/// What the node of `at` does with a packet for `lid`, if `entry` gives those of switches.
pub(super) fn step<'a>(
    at: Port<'a>,
    lid: Lid,
    entry: impl Fn(Node<'a>) -> Option<Entry>,
) -> Result<Step<'a>, RouteError> {
    let node = at.node();
    let exit = if node.is_switch() {
        let error = |kind| RouteError::new(kind, lid, node.guid(), None);
        let number = entry(node).ok_or_else(|| error(RouteErrorKind::Unknown))?.port();
        number.and_then(|number| node.port(number)).ok_or_else(|| error(RouteErrorKind::NoRoute))?
    } else if lids(at).any(|own| own == lid) {
        return Ok(Step::Keep);
    } else {
        at
    };
    if exit.number() == 0 {
        return deliver(exit, exit, lid).map(|()| Step::Keep);
    }
    let entry = cross(exit, lid)?;
    if !entry.node().is_switch() {
        deliver(exit, entry, lid)?;
    }
    Ok(Step::Cross(exit, entry))
}

pub(super) fn trace<'a>(
    from: Port<'a>,
    to: Lid,
    entry: impl Fn(Node<'a>) -> Option<Entry>,
) -> Result<Vec<Hop>, RouteError> {
    let mut hops = Vec::new();
    let mut passed = HashSet::new();
    let mut at = from;
    let error = loop {
        if at.node().is_switch() && !passed.insert(at.node()) {
            break RouteError::new(RouteErrorKind::Loop, to, at.node().guid(), None);
        }
        match step(at, to, &entry) {
            Ok(Step::Keep) => return Ok(hops),
            Ok(Step::Cross(exit, entry)) => {
                hops.push(hop(exit, entry));
                at = entry;
            }
            Err(error) => break error,
        }
    };
    Err(RouteError { hops, ..error })
}

impl ForwardingTables {
    /// The path on which the packets of a multicast group get from one port to another.
    ///
    /// If there is none, the error is at `from`; or else at the first switch whose table is unknown.
    pub fn trace_multicast(
        &self,
        from: Port<'_>,
        group: Lid,
        to: Port<'_>,
    ) -> Result<Vec<Hop>, RouteError> {
        let error = |kind, at: Port<'_>| RouteError::new(kind, group, at.node().guid(), None);
        let (from, to) = (from.end_port(), to.end_port());
        let mut unknown = None;
        // For each end port reached, the link that led to it.
        let mut reached = HashMap::from([(from, None)]);
        let mut queue = VecDeque::from([from]);
        while let Some(at) = queue.pop_front() {
            let exits = match self.get(at.node().guid()).and_then(|table| table.group(group)) {
                _ if !at.node().is_switch() => vec![at.number()],
                Some(ports) => ports,
                None => {
                    unknown.get_or_insert(at);
                    continue;
                }
            };
            // A switch takes the packet for itself only if its port 0 is a member.
            if at == to && exits.contains(&to.number()) {
                let links = std::iter::successors(reached[&to], |(exit, _): &(Port<'_>, _)| {
                    reached[&exit.end_port()]
                });
                let mut hops: Vec<Hop> = links.map(|(exit, entry)| hop(exit, entry)).collect();
                hops.reverse();
                return Ok(hops);
            }
            for exit in exits.into_iter().filter_map(|number| at.node().port(number)) {
                if let Ok(entry) = cross(exit, group)
                    && !reached.contains_key(&entry.end_port())
                {
                    reached.insert(entry.end_port(), Some((exit, entry)));
                    queue.push_back(entry.end_port());
                }
            }
        }
        Err(unknown
            .map_or(error(RouteErrorKind::NoRoute, from), |at| error(RouteErrorKind::Unknown, at)))
    }
}
