//! The screens and JSON of ibroute and dump_fts.

use std::cell::OnceCell;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use ibmad::types::{Guid, Lid, NodeType, Text};
use ibnetdisc::format::NameMap;
use ibnetdisc::routes::{Entry, ForwardingTable};
use ibnetdisc::{Fabric, Port};
use serde::Serialize;

use crate::flags::Selection;

/// Rows go out in pieces of so many bytes, which are too large to be copied into another buffer.
const ROWS_AT_ONCE: usize = 1 << 16;

/// One switch's table. It prints as the output of ibroute.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    /// The table.
    pub table: &'a ForwardingTable,
    /// The switch's name.
    pub name: Text<'a>,
    /// Its address, as the heading shows it.
    pub address: String,
    /// The ports that the LIDs belong to.
    pub destinations: &'a Destinations<'a>,
    /// What stands for a destination that is not among them.
    pub unknown: &'static str,
    /// What to show.
    pub selection: Selection,
    /// Whether to show the size of a multicast table.
    pub verbose: bool,
}

/// What the rows say of each LID. That is the same in every table, so it is put into words once.
#[derive(Debug)]
pub struct Destinations<'a> {
    fabric: &'a Fabric,
    names: &'a NameMap,
    by_lid: Vec<OnceCell<Words>>,
}

#[derive(Debug)]
struct Words {
    /// The start of the row.
    lid: String,
    /// The port that has the LID, and the end of the row that names it.
    owner: Option<(Named, String)>,
}

impl<'a> Destinations<'a> {
    /// The ports of `fabric`, called by `names`.
    pub fn new(fabric: &'a Fabric, names: &'a NameMap) -> Self {
        let by_lid = (0..=Lid::MAX_UNICAST.get()).map(|_| OnceCell::new()).collect();
        Self { fabric, names, by_lid }
    }

    fn words(&self, lid: Lid) -> &Words {
        self.by_lid[usize::from(lid.get())].get_or_init(|| Words {
            lid: format!("{lid:#06x} "),
            owner: self.fabric.port_by_lid(lid).map(|port| self.describe(lid, port)),
        })
    }

    fn describe(&self, lid: Lid, port: Port<'_>) -> (Named, String) {
        let base = port.lid().unwrap_or(lid).get();
        let last = base + ((1 << port.lmc().unwrap_or(0)) - 1);
        let kind = match port.node().node_type() {
            NodeType::CA => "Channel Adapter".to_owned(),
            kind @ (NodeType::SWITCH | NodeType::ROUTER) => kind.to_string(),
            other => format!("?({})?", other.get()),
        };
        let (guid, name) = (port.guid().unwrap_or(Guid::new(0)), self.names.name(port.node()));
        let named = Named { lids: base..=last, guid: port.guid() };
        (named, format!(": ({kind} portguid {guid}: '{name}')"))
    }
}

/// The column of each port number.
static PORT_COLUMN: LazyLock<Vec<String>> =
    LazyLock::new(|| (0..=u8::MAX).map(|port| format!("{port:03} ")).collect());

impl<'a> Report<'a> {
    fn entries(&self) -> impl Iterator<Item = (Lid, Entry)> {
        self.table.entries().filter(|(_, entry)| self.selection.all || entry.port().is_some())
    }

    fn groups(&self) -> impl Iterator<Item = (Lid, Vec<u8>)> {
        self.table.groups().filter(|(_, ports)| self.selection.all || !ports.is_empty())
    }

    fn destination(&self, lid: Lid) -> Option<Port<'a>> {
        self.destinations.fabric.port_by_lid(lid).filter(|_| !self.selection.no_dests)
    }

    fn heading(&self, f: &mut fmt::Formatter<'_>, what: &str) -> fmt::Result {
        let (Self { address, name, .. }, guid) = (self, self.table.guid());
        let (first, last) = self.table.lids().into_inner();
        writeln!(f, "{what} [{first:#x}-{last:#x}] of switch {address} guid {guid} ({name}):")
    }

    fn footing(&self, f: &mut fmt::Formatter<'_>, count: usize, what: &str) -> fmt::Result {
        writeln!(f, "{count} {}{what} dumped ", if self.selection.all { "" } else { "valid " })
    }

    fn unicast(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.heading(f, "Unicast lids")?;
        f.write_str("  Lid  Out   Destination\n       Port     Info \n")?;
        // The layout counts LID 0 as a path to a port without a GUID.
        let mut named = Named { lids: 0..=0, guid: None };
        // A large fabric has tens of millions of rows, so each is only copied together.
        let (mut rows, mut count, ports) = (String::new(), 0, &*PORT_COLUMN);
        for (lid, entry) in self.entries() {
            rows += &self.destinations.words(lid).lid;
            rows += &ports[usize::from(entry.raw())];
            if !self.selection.no_dests {
                self.describe(&mut rows, lid, entry, &mut named)?;
            }
            rows.push('\n');
            count += 1;
            if rows.len() >= ROWS_AT_ONCE {
                f.write_str(&rows)?;
                rows.clear();
            }
        }
        f.write_str(&rows)?;
        self.footing(f, count, "lids")
    }

    fn describe(
        &self,
        f: &mut impl fmt::Write,
        lid: Lid,
        entry: Entry,
        named: &mut Named,
    ) -> fmt::Result {
        if named.lids.contains(&lid.get()) {
            let (index, paths) = (lid.get() - named.lids.start(), named.lids.len());
            return match (entry.port(), named.guid) {
                (None, _) => write!(f, ": (path #{index} - illegal port)"),
                (_, None) => write!(f, ": (path #{} out of {paths})", index + 1),
                (_, Some(guid)) => {
                    write!(f, ": (path #{} out of {paths}: portguid {guid})", index + 1)
                }
            };
        }
        match (entry.port(), &self.destinations.words(lid).owner) {
            (None, _) => f.write_str(": (illegal port)"),
            (_, None) => write!(f, ": ({})", self.unknown),
            (_, Some((owner, words))) => {
                named.clone_from(owner);
                f.write_str(words)
            }
        }
    }

    fn multicast(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.heading(f, "Multicast mlids")?;
        let port_count = self.table.port_count();
        let row = |cell: &dyn Fn(u8) -> char| -> String {
            (0..=port_count).flat_map(|port| [cell(port), ' ']).collect()
        };
        let digit = |value: u8| char::from(b'0' + value % 10);
        if self.selection.no_dests {
            writeln!(f, " MLid       Port Mask")?;
        } else {
            if port_count > 9 {
                let tens = row(&|port| if port % 10 == 0 { digit(port / 10) } else { ' ' });
                writeln!(f, "            {tens}")?;
            }
            writeln!(f, "     Ports: {}\n MLid", row(&digit))?;
        }
        if self.verbose {
            let info = self.table.switch_info();
            let (capacity, top) = (info.multicast_fdb_cap(), info.multicast_fdb_top());
            writeln!(f, "Switch multicast mlid capability is {capacity} top is {top:#x}")?;
        }
        let mut count = 0;
        for (lid, ports) in self.groups() {
            write!(f, "{lid:#06x}      ")?;
            if self.selection.no_dests {
                for position in 0..=port_count / 16 {
                    let here = ports.iter().filter(|&port| port / 16 == position);
                    write!(f, "{:04x}", here.map(|port| 1 << (port % 16)).sum::<u16>())?;
                }
            } else {
                f.write_str(&row(&|port| if ports.contains(&port) { 'x' } else { ' ' }))?;
            }
            f.write_str("\n")?;
            count += 1;
        }
        self.footing(f, count, "mlids")
    }
}

/// The last port that was named. Its further LIDs show as numbered paths.
#[derive(Clone, Debug)]
struct Named {
    lids: RangeInclusive<u16>,
    guid: Option<Guid>,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.selection.multicast { self.multicast(f) } else { self.unicast(f) }
    }
}

#[derive(Serialize)]
struct Json<'a> {
    guid: Guid,
    name: Text<'a>,
    first_lid: Lid,
    last_lid: Lid,
    complete: bool,
    entries: Vec<Row<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Row<'a> {
    Unicast { lid: Lid, port: Option<u8>, destination: Option<Destination<'a>> },
    Multicast { lid: Lid, ports: Vec<u8> },
}

#[derive(Serialize)]
struct Destination<'a> {
    node_type: NodeType,
    port_guid: Option<Guid>,
    name: Text<'a>,
}

/// The rows exist only while their table is written, as a fabric can have millions.
impl Serialize for Report<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let unicast = |(lid, entry): (Lid, Entry)| {
            let destination = self.destination(lid).map(|port| Destination {
                node_type: port.node().node_type(),
                port_guid: port.guid(),
                name: self.destinations.names.name(port.node()),
            });
            Row::Unicast { lid, port: entry.port(), destination }
        };
        let entries = if self.selection.multicast {
            self.groups().map(|(lid, ports)| Row::Multicast { lid, ports }).collect()
        } else {
            self.entries().map(unicast).collect()
        };
        let (first_lid, last_lid) = self.table.lids().into_inner();
        let (guid, complete) = (self.table.guid(), self.table.is_complete());
        Json { guid, name: self.name, first_lid, last_lid, complete, entries }.serialize(serializer)
    }
}

/// The tables of many switches. It prints as the output of dump_fts.
#[derive(Clone, Debug, Serialize)]
pub struct Reports<'a> {
    /// The tables.
    pub switches: Vec<Report<'a>>,
    /// Why any are missing or incomplete. The screen leaves these to standard error.
    pub failures: Vec<String>,
}

impl fmt::Display for Reports<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.switches.iter().try_for_each(|switch| switch.fmt(f))
    }
}
