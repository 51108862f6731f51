//! The paths of a job by the forwarding tables.

use std::sync::Arc;

use ibmad::op::{Either, ready};
use ibmad::types::{Lid, PortState};
use ibmad::{Error, Operation};

use super::{Job, Keys, excerpt, paths};
use crate::routes::{ReadTables, RouteError, RouteErrorKind, Routing};
use crate::{Fabric, Node, Port};

/// What came of following the tables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routed {
    /// Each loop and dead end, once for each LID.
    pub(crate) faults: Vec<RouteError>,
    /// Whether a table on some way was not known.
    pub(crate) has_gaps: bool,
    /// The tables that were followed, for a saved look.
    #[cfg(feature = "look")]
    pub(super) tables: Routing,
}

impl Job {
    /// Keeps to the links that the forwarding tables send the job's packets over. A
    /// [checkup](crate::health::Checkup::job) then also reports their loops and dead ends.
    ///
    /// It reads only the blocks with the hosts' LIDs, and only on the shortest paths, unless a
    /// route leaves those. Where a table cannot be read, every shortest path stays in the job.
    pub fn follow_tables(self) -> impl Operation<Output = Self, Error = Error> {
        self.read_tables(&self.vicinity()).and_then(move |tables| {
            let (trunks, routed) = self.walk(&Routing::from(&tables));
            if !routed.has_gaps {
                return Ok(Either::Left(ready(Ok(self.routed_over(trunks, routed)))));
            }
            let whole = match Arc::ptr_eq(&self.seen, &self.whole) {
                true => Either::Left(ready(Ok(self))),
                false => Either::Right(self.rediscover()),
            };
            Ok(Either::Right(whole.and_then(|job| {
                Ok(job
                    .read_tables(&job.seen)
                    .map(move |tables| job.follow(&Routing::from(&tables))))
            })))
        })
    }

    /// As [`follow_tables`](Self::follow_tables), with routes that were read or saved before.
    #[must_use]
    pub fn follow(self, routing: &Routing) -> Self {
        let (trunks, routed) = self.walk(routing);
        self.routed_over(trunks, routed)
    }

    /// The job's switches, with routes to them.
    fn vicinity(&self) -> Fabric {
        let mut ports = self.shortest_paths(&self.seen).ports;
        let leaves = self.hosts.sources(&self.seen).into_iter().map(|source| source.leaf);
        let Some(origin) = self.seen.origin() else { return Fabric::clone(&self.seen) };
        ports.extend(paths::way(origin, leaves));
        let mut builder = excerpt(&self.seen, &ports);
        if let Some(node) = builder.find(origin.node().guid()) {
            // The excerpt has this port.
            let _ = builder.set_origin(node, origin.number());
        }
        builder.build()
    }

    fn read_tables(&self, fabric: &Fabric) -> ReadTables {
        ReadTables::new(fabric).only(self.hosts.ports(&self.seen).flat_map(lids))
    }

    fn routed_over(self, mut trunks: Keys, routed: Routed) -> Self {
        if routed.has_gaps {
            trunks.extend(self.shortest_paths(&self.seen).ports);
        }
        Self { routed: Some(routed), ..self.on(trunks) }
    }

    /// Follows each LID from each leaf, as far as a switch that it has passed before.
    fn walk(&self, tables: &Routing) -> (Keys, Routed) {
        let fabric = &*self.seen;
        let sources = self.hosts.sources(fabric);
        let leaves: Vec<_> =
            sources.iter().filter_map(|&it| Some((it, fabric.node(it.leaf)?))).collect();
        let mut exits = foldhash::HashSet::default();
        let mut routed = Routed::default();
        #[cfg(feature = "look")]
        routed.tables.clone_from(tables);
        // For each node, the number of the last walk that passed it.
        let (mut passed, mut walks) = (vec![0_u64; fabric.nodes().count()], 0);
        for (port, host) in self.hosts.linked(fabric) {
            let is_first_plane = port.planes().find(|it| it.lid().is_some()) == Some(port);
            for lid in lids(port).filter(|_| is_first_plane) {
                // A file may be from a time when the LID was another port's.
                if tables.owners.get(&lid).zip(port.guid()).is_some_and(|(&was, is)| was != is) {
                    routed.has_gaps = true;
                    continue;
                }
                let before = walks;
                for &(_, leaf) in leaves.iter().filter(|(it, _)| it.sends_to(Some(host))) {
                    walks += 1;
                    let mut at = leaf;
                    let is_sound = loop {
                        if passed[at.index()] > before {
                            break passed[at.index()] != walks;
                        }
                        passed[at.index()] = walks;
                        let Some((exit, entry)) = hop(tables, at, lid) else { break false };
                        if !entry.node().is_switch() {
                            break entry.lid() == port.lid();
                        }
                        exits.insert(exit);
                        at = entry.node();
                    };
                    let start = leaf.port(0).filter(|_| !is_sound);
                    match start.and_then(|start| tables.trace(start, lid).err()) {
                        Some(error) if is_unknown(fabric, &error) => routed.has_gaps = true,
                        error => routed.faults.extend(error),
                    }
                }
            }
        }
        let ends = exits.into_iter().filter_map(Port::link).flat_map(|link| link.ends());
        (ends.map(Port::key).collect(), routed)
    }
}

fn lids(port: Port<'_>) -> impl Iterator<Item = Lid> {
    port.lid().into_iter().flat_map(move |lid| lid.range(port.lmc().unwrap_or(0)))
}

/// The active link that a switch sends packets for `lid` over.
fn hop<'a>(tables: &Routing, at: Node<'a>, lid: Lid) -> Option<(Port<'a>, Port<'a>)> {
    let exit = at.port(tables.entry(at, lid)?.port()?)?;
    let is_active = |port: &Port<'_>| port.state().is_none_or(|it| it == PortState::ACTIVE);
    Some((Some(exit).filter(is_active)?, exit.peer().filter(is_active)?))
}

/// A discovery of some ports says nothing of the others, which a trace takes for empty.
fn is_unknown(fabric: &Fabric, error: &RouteError) -> bool {
    let exit = error.port().and_then(|number| fabric.node(error.node())?.port(number));
    let was_asked = |port: Port<'_>| port.state().is_some() || port.node().node_info().is_none();
    error.kind() == RouteErrorKind::Unknown
        || exit.is_some_and(|exit| exit.peer().is_none() && !was_asked(exit))
}
