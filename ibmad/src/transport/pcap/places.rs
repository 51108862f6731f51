//! Where the directed routes of a capture lead.
//!
//! A discovery reaches each switch by the route that answers first, so another run takes other
//! routes. A replay therefore goes by where a route ends, as the capture's NodeInfos show.

use foldhash::HashMap;

use super::capture::{Exchange, route};
use crate::types::{Guid, NodeType};

/// The end of a route.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// A switch, by whichever port.
    Switch(Guid),
    /// One port of an adapter or router.
    Port(Guid, u8),
    /// Whatever hangs on this port of a node, and never said what it is.
    Behind(Guid, u8),
}

#[derive(Clone, Copy)]
struct End {
    node: Guid,
    is_switch: bool,
    port: u8,
}

#[derive(Default)]
pub(super) struct Places {
    origin: Option<End>,
    links: HashMap<(Guid, u8), End>,
}

impl Places {
    pub(super) fn of(exchanges: &[Exchange]) -> Self {
        let mut sightings = Vec::from_iter(exchanges.iter().filter_map(|exchange| {
            let info = exchange.node_info()?;
            let is_switch = info.node_type() == NodeType::SWITCH;
            let end = End { node: info.node_guid(), is_switch, port: info.local_port_num() };
            Some((route(exchange.to, &exchange.request)?, end))
        }));
        // A route can be followed once the shorter ones are known.
        sightings.sort_by_key(|(route, _)| route.len());
        let mut places = Self::default();
        for (route, far) in sightings {
            let Some((&exit, before)) = route.split_last() else {
                places.origin.get_or_insert(far);
                continue;
            };
            if let Some(near) = places.follow(before) {
                places.links.entry((near.node, exit)).or_insert(far);
                places.links.entry((far.node, far.port)).or_insert(End { port: exit, ..near });
            }
        }
        places
    }

    /// Where a route ends and, if that is known, the port by which it comes in there.
    pub(super) fn find(&self, route: &[u8]) -> Option<(Place, Option<u8>)> {
        if let Some(End { node, is_switch, port }) = self.follow(route) {
            let place = if is_switch { Place::Switch(node) } else { Place::Port(node, port) };
            return Some((place, Some(port)));
        }
        let (&exit, before) = route.split_last()?;
        Some((Place::Behind(self.follow(before)?.node, exit), None))
    }

    fn follow(&self, route: &[u8]) -> Option<End> {
        route.iter().try_fold(self.origin?, |at, &exit| self.links.get(&(at.node, exit)).copied())
    }
}
