//! How a subnet forwards packets, whether its switches or a file said so.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashMap;
use ibmad::types::{Guid, Lid};
use ibmad::wire::smp::LinearForwardingTable;

use super::lanes::Lanes;
use super::{AdaptiveRouting, Entry, ForwardingTable, ForwardingTables, Hop, RouteError, walk};
use crate::{Node, Port};

/// The forwarding tables of a subnet, in one byte for each switch and LID.
///
/// It comes from [the switches](Self::read), from [a file](Self::load), or from
/// [`ForwardingTables`]. Switches are known by their GUIDs, so any picture of the fabric serves to
/// [follow](Self::trace) or [audit](Self::audit) it.
///
/// ```
/// use ibnetdisc::{routes::Routing, types::Lid};
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// let routing = client.run(Routing::read(&fabric))?;
/// let source = fabric.port_by_lid(Lid::new(8)).ok_or("no port has LID 8")?;
/// // Up to a leaf and a spine, and down again on another rail.
/// assert_eq!(routing.trace(source, Lid::new(31))?.len(), 4);
/// assert_eq!(routing.audit(&fabric).cut_off_pairs(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Routing {
    pub(crate) tables: HashMap<Guid, Arc<Table>>,
    pub(crate) multicast: Multicast,
    pub(crate) lanes: Lanes,
    pub(super) adaptive: AdaptiveRouting,
    /// The port GUID that a file gives for each LID.
    pub(crate) owners: HashMap<Lid, Guid>,
    /// Whether tables come from a file, where nothing else tells of those that are missing.
    pub(crate) is_saved: bool,
    /// If all switches were asked, those that did not give their whole unicast table.
    pub(crate) failed: Option<BTreeSet<Guid>>,
}

/// The unicast table of one switch.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Table {
    /// The port for each LID. LIDs past the end are dropped, unless they are in a gap.
    pub(crate) exits: Vec<u8>,
    /// The LIDs that are unknown, in order. They have no route in `exits`.
    pub(crate) gaps: Vec<RangeInclusive<u16>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Multicast {
    /// For each switch that is known, the groups that it forwards, with their ports.
    pub(crate) tables: HashMap<Guid, Vec<(Lid, Vec<u8>)>>,
    /// Whether the other switches are known to forward none.
    pub(crate) is_all: bool,
    /// The port GUIDs that the SA names as members of each group.
    pub(crate) members: BTreeMap<Lid, BTreeSet<Guid>>,
}

impl Table {
    pub(crate) const NO_ROUTE: u8 = LinearForwardingTable::NO_ROUTE;

    #[inline]
    pub(crate) fn get(&self, lid: Lid) -> Option<u8> {
        match self.exits.get(usize::from(lid.get())) {
            Some(&port) if port != Self::NO_ROUTE => Some(port),
            _ => (!self.is_in_gap(lid.get())).then_some(Self::NO_ROUTE),
        }
    }

    fn is_in_gap(&self, lid: u16) -> bool {
        let next = self.gaps.get(self.gaps.partition_point(|gap| *gap.end() < lid));
        next.is_some_and(|gap| gap.contains(&lid))
    }

    fn of(read: &ForwardingTable) -> Self {
        let top = read.switch_info.linear_fdb_top().min(Lid::MAX_UNICAST).get();
        let mut table = Self { exits: Vec::with_capacity(usize::from(top) + 1), gaps: Vec::new() };
        for lid in 0..=top {
            let entry = read.entry(Lid::new(lid));
            table.exits.push(entry.map_or(Self::NO_ROUTE, Entry::raw));
            match (entry, table.gaps.last_mut()) {
                (Some(_), _) => {}
                (None, Some(gap)) if gap.end() + 1 == lid => *gap = *gap.start()..=lid,
                (None, _) => table.gaps.push(lid..=lid),
            }
        }
        table
    }
}

impl Routing {
    /// What `switch` does with the packets for a unicast LID, if that is known.
    pub fn entry(&self, switch: Node<'_>, lid: Lid) -> Option<Entry> {
        let table = self.table(switch).filter(|_| lid <= Lid::MAX_UNICAST)?;
        Some(Entry::new(table.get(lid)?, switch.port_count()))
    }

    /// What the switches said of adaptive routing, if they were [asked](Self::read).
    pub fn adaptive(&self) -> &AdaptiveRouting {
        &self.adaptive
    }

    /// The path from a port to a unicast LID. It is empty if that is the port's own.
    pub fn trace(&self, from: Port<'_>, to: Lid) -> Result<Vec<Hop>, RouteError> {
        walk::trace(from, to, |switch| self.entry(switch, to))
    }

    /// The adapters and routers that the table of `switch` sends out of each port, by port number.
    /// Each is there once for each of its LIDs. `None` unless the entries of all are known.
    pub fn destinations<'a>(&self, switch: Node<'a>) -> Option<BTreeMap<u8, Vec<Port<'a>>>> {
        let (table, fabric) = (self.table(switch)?, switch.fabric());
        let mut by_exit = BTreeMap::<u8, Vec<_>>::new();
        for owner in fabric.nodes().filter(|node| !node.is_switch()).flat_map(Node::ports) {
            for lid in walk::lids(owner).filter(|&lid| fabric.port_by_lid(lid) == Some(owner)) {
                if let Some(exit) = Entry::new(table.get(lid)?, switch.port_count()).port() {
                    by_exit.entry(exit).or_default().push(owner);
                }
            }
        }
        Some(by_exit)
    }

    /// This with all that `other` knows, such as the multicast tables of another file. Where both
    /// have a table of one switch, that of `other` counts.
    #[must_use]
    pub fn join(mut self, other: Self) -> Self {
        self.tables.extend(other.tables);
        self.multicast.tables.extend(other.multicast.tables);
        self.multicast.is_all |= other.multicast.is_all;
        self.multicast.members.extend(other.multicast.members);
        self.lanes.join(other.lanes);
        self.adaptive.join(other.adaptive);
        self.owners.extend(other.owners);
        self.is_saved |= other.is_saved;
        self.failed = other.failed.or(self.failed);
        self
    }

    pub(super) fn table(&self, switch: Node<'_>) -> Option<&Arc<Table>> {
        self.tables.get(&switch.guid()).filter(|_| switch.owns_guid())
    }

    pub(super) fn add(&mut self, read: &ForwardingTable) {
        if !read.multicast {
            self.tables.entry(read.guid).or_insert_with(|| Arc::new(Table::of(read)));
        } else if read.blocks.iter().all(Option::is_some) {
            let groups = || read.groups().filter(|(_, ports)| !ports.is_empty()).collect();
            self.multicast.tables.entry(read.guid).or_insert_with(groups);
        }
    }
}

impl From<&ForwardingTables> for Routing {
    fn from(tables: &ForwardingTables) -> Self {
        let mut routing = Self::default();
        tables.iter().for_each(|table| routing.add(table));
        routing
    }
}

impl fmt::Debug for Routing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Routing").field("switches", &self.tables.len()).finish_non_exhaustive()
    }
}
