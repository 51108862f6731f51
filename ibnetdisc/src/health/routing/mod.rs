//! The checks of the forwarding tables.

mod adaptive;
mod balance;
mod cycles;
mod reach;

use super::symptom::RouteSymptom;
use super::{Check, Checkup, Exam, Place};
use crate::routes::{RouteErrorKind, Routing};
use crate::types::Lid;
use crate::{Fabric, Node, Port};

const REACH: [Check; 2] = [Check::RouteLoop, Check::RouteUnreachable];
/// These say nothing unless all paths are known.
const PATTERN: [Check; 2] = [Check::CreditLoop, Check::RouteImbalance];
const MULTICAST: [Check; 1] = [Check::MulticastTree];
pub(super) const ROUTE_AGAIN: &str =
    "have the subnet manager sweep and route again, and read its log";

impl Checkup<'_> {
    /// Whether a switch gave all of its table that it was asked for, if it was asked.
    pub(super) fn was_table_read(&self, switch: Node<'_>) -> Option<bool> {
        let failed = self.routing.filter(|routing| !routing.is_saved)?.failed.as_ref()?;
        Some(!failed.contains(&switch.guid())).filter(|_| switch.owns_guid())
    }
}

impl Exam<'_> {
    pub(super) fn check_routes(&mut self) {
        self.check_adaptive_routing();
        let (given, fabric) = (self.given, self.given.fabric);
        let unicast = [REACH, PATTERN].concat();
        let all = [&unicast[..], &MULTICAST].concat();
        let Some(routing) = given.routing else {
            return self.tally.skip(&all, "no forwarding tables were read");
        };
        // A switch whose table was not seen may be the one that loses the packets.
        self.tally.require_whole(REACH);
        if let Some(mismatch) = mismatch(routing, fabric) {
            return self.tally.skip(&all, mismatch);
        }
        let audit = routing.audit_without(fabric, &|port| self.unreachable.contains(&port.key()));
        self.check_multicast(&audit.trees(routing));
        if routing.tables.is_empty() {
            return self.tally.skip(&unicast, "no unicast forwarding tables were read");
        }
        let is_whole = (fabric.switches().zip(audit.are_tables_whole()))
            .map(|(switch, is_whole)| given.was_table_read(switch).unwrap_or(is_whole));
        if audit.unknown_pairs() > 0 && routing.is_saved {
            self.tally.skip(&unicast, "the route files lack entries that paths of hosts need");
        } else if audit.unknown_pairs() > 0 {
            self.tally.skip(&PATTERN, "the paths between some hosts are not known");
        }
        self.tally.cover(&REACH, is_whole, "switch", "no whole forwarding table was read");
        if fabric.ports().any(|port| has_unknown_lids(routing, port)) {
            let gap = "the topology has no LMCs, so only the first LID of each host was followed";
            self.tally.leave_out(&unicast, gap);
        }
        self.tally.qualify(&unicast, "adaptive routing is not judged, only the static tables");
        self.check_reach(&audit);
        self.check_credit(&audit);
        self.check_balance(&audit);
    }
}

/// Whether its switch also hands a host the LID after its own, in a topology that lacks its LMC.
fn has_unknown_lids(routing: &Routing, port: Port<'_>) -> bool {
    if port.node().is_switch() || port.lmc().is_some() {
        return false;
    }
    let (Some(lid), Some(edge)) = (port.lid(), port.peer()) else { return false };
    let next = Lid::new(lid.get().saturating_add(1));
    let exit = routing.entry(edge.node(), next).and_then(|entry| entry.port());
    exit == Some(edge.number()) && port.node().fabric().port_by_lid(next).is_none()
}

/// Why tables from a file cannot be those of this fabric. They would show faults that are none.
fn mismatch(routing: &Routing, fabric: &Fabric) -> Option<&'static str> {
    let is_moved = |(&lid, &guid)| {
        let (now, then) = (fabric.port_by_lid(lid), fabric.port_by_guid(guid));
        then.is_some() && now.and_then(Port::guid).is_some_and(|now| now != guid)
    };
    let mut switches = routing.tables.keys();
    if routing.is_saved && switches.all(|&switch| fabric.node(switch).is_none()) {
        Some("the route files have no switch of this fabric")
    } else if routing.owners.iter().any(is_moved) {
        Some("the route files and the fabric give LIDs to different ports; save both at one time")
    } else if !routing.tables.is_empty() && fabric.nodes().all(|node| node.lid().is_none()) {
        Some("the fabric has no LIDs to follow the routes to")
    } else {
        None
    }
}

/// What `switches` do with the packets for `lids`, of which `owner` has the first.
pub(super) fn lost_packets(
    kind: RouteErrorKind,
    lids: Vec<Lid>,
    owner: Option<Place>,
    switches: usize,
    exit: Option<u8>,
) -> RouteSymptom {
    match kind {
        RouteErrorKind::Loop => RouteSymptom::Loop { lids, owner, switches },
        RouteErrorKind::InactivePort => RouteSymptom::Inactive { lids, owner, switches, exit },
        RouteErrorKind::WrongDestination => {
            RouteSymptom::Misdelivered { lids, owner, switches, exit }
        }
        _ => RouteSymptom::Missing { lids, owner, switches },
    }
}
