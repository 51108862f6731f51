//! ibdiagnet2's database, `ibdiagnet2.db_csv`.
//!
//! No whole real file was at hand. So columns are found by name, unknown sections and columns are
//! passed over, and a value that is not clear is unknown or an error with its line. The rows are
//! gathered first, since the sections may come in any order.

mod ports;
mod sections;

use std::io::Read;
use std::sync::Arc;

use foldhash::HashSet;
use ibmad::types::{Count, Counter, Counters, Guid, NodeType};
use ibmad::wire::Field;
use ibmad::wire::smp::SwitchInfo;

use self::ports::PortRow;
use self::sections::{Column, Header, Row, RowReader, Section};
use super::{Look, Source};
use crate::fabric::{NodeId, NodeMut};
use crate::format::maybe::Maybe;
use crate::format::{self, FormatError, text};
use crate::health::Check;
use crate::phy::{CableType, Gauge, Module, PhyReadings, PlainModule, UNKNOWN_FORM};
use crate::{Fabric, FabricBuilder, Port, PortKey, Problem, ProblemKind, Readings};

/// The first three are the fabric.
const SECTIONS: [(&str, Section<Database>); 6] = [
    ("NODES", nodes),
    ("PORTS", ports::section),
    ("LINKS", links),
    ("SWITCHES", switches),
    ("PM_INFO", counters),
    ("CABLE_INFO", cables),
];

const SWITCH_FIELDS: [(&str, Field<SwitchInfo>); 12] = [
    ("LinearFDBCap", SwitchInfo::LINEAR_FDB_CAP),
    ("RandomFDBCap", SwitchInfo::RANDOM_FDB_CAP),
    ("MCastFDBCap", SwitchInfo::MULTICAST_FDB_CAP),
    ("LinearFDBTop", SwitchInfo::LINEAR_FDB_TOP),
    ("DefPort", SwitchInfo::DEFAULT_PORT),
    ("LifeTimeValue", SwitchInfo::LIFE_TIME_VALUE),
    ("LidsPerPort", SwitchInfo::LIDS_PER_PORT),
    ("PartEnfCap", SwitchInfo::PARTITION_ENFORCEMENT_CAP),
    ("InbEnfCap", SwitchInfo::INBOUND_ENFORCEMENT_CAP),
    ("OutbEnfCap", SwitchInfo::OUTBOUND_ENFORCEMENT_CAP),
    ("ENP0", SwitchInfo::ENHANCED_PORT0),
    ("MCastFDBTop", SwitchInfo::MULTICAST_FDB_TOP),
];

/// No counter of 64 bits gets this far, so such a value marks one that was not read.
const NOT_COUNTED: u64 = u64::MAX - 1;

/// Far smaller than [`Counters`], where a file has few columns.
type Counts = Vec<(Counter, Count)>;

/// The rows that were read, each with its line.
#[derive(Default)]
struct Database {
    builder: FabricBuilder,
    ports: Vec<PortRow>,
    links: Vec<(usize, [PortKey; 2])>,
    switches: Vec<(usize, Guid, SwitchInfo)>,
    counters: Vec<(usize, PortKey, Counts)>,
    cables: Vec<(usize, PortKey, Module)>,
}

/// Whether a file that starts so is a database.
pub(super) fn is_database(start: &str) -> bool {
    text::entries(start).any(|(_, line)| sections::marker(line, "START_").is_some())
}

pub(super) fn read(source: impl Read) -> Result<Look, FormatError> {
    let mut database = Database::default();
    let seen = sections::read(source, &SECTIONS, &mut database)?;
    if let Some((name, _)) = SECTIONS[..3].iter().find(|(name, _)| !seen.contains(name)) {
        return Err(FormatError::invalid(format_args!(
            "the file is cut short: there is no START_{name}"
        )));
    }
    let fabric = database.fabric()?;
    if fabric.nodes().next().is_none() {
        return Err(FormatError::no_nodes());
    }

    let mut readings = Readings::default();
    for (line, key, counts) in database.counters {
        readings.insert(port_at(&fabric, key, line)?, &Counters::from_iter(counts));
    }
    readings.arrange(&fabric);
    let mut modules = Vec::new();
    for (line, key, module) in database.cables {
        modules.push((port_at(&fabric, key, line)?, module));
    }
    let cables = (!modules.is_empty()).then(|| Arc::new(PhyReadings::of_modules(modules)));

    let mut look = Look::of_file(Source::Ibdiagnet, Arc::new(fabric), readings);
    look.observation.parts.phy = cables;
    // A file that was cut between two sections shows it only by what it lacks.
    Ok(look.require([Check::CounterThreshold]))
}

impl Database {
    fn fabric(&mut self) -> Result<Fabric, FormatError> {
        let mut builder = std::mem::take(&mut self.builder);
        for (line, guid, info) in &self.switches {
            let node = find(&builder, *guid).map_err(|error| error.at_line(*line))?;
            builder.node_mut(node).switch_info(info);
        }
        for &(line, [a, b]) in &self.links {
            let mut link = || {
                let (near, far) = (find(&builder, a.node())?, find(&builder, b.node())?);
                Ok(builder.link((near, a.number()), (far, b.number()))?)
            };
            link().map_err(|error: FormatError| error.at_line(line))?;
        }

        let fast = self.ports.iter().filter(|row| row.has_extended_speeds());
        let fast = HashSet::from_iter(fast.map(|row| row.key.node()));
        let mut listed = HashSet::default();
        for row in &self.ports {
            let added = match listed.insert(row.key) {
                true => add_port(&mut builder, row, fast.contains(&row.key.node())),
                false => Err(FormatError::invalid(format_args!("{} is listed again", row.key))),
            };
            added.map_err(|error| error.at_line(row.line))?;
        }
        for end in self.links.iter().flat_map(|(_, ends)| ends).filter(|it| !listed.contains(it)) {
            builder.add_problem(Problem::new(ProblemKind::UndefinedPeer).at_port(*end));
        }
        Ok(builder.build())
    }
}

fn add_port(builder: &mut FabricBuilder, row: &PortRow, is_fast: bool) -> Result<(), FormatError> {
    let (node, number) = (find(builder, row.key.node())?, row.key.number());
    let is_switch = builder.node(node).is_switch();
    row.describe(builder.port_mut(node, number)?, !is_switch || number == 0, is_fast);
    let is_linked = builder.port(node, number).is_some_and(|port| port.peer().is_some());
    // An adapter's other port may be up on another subnet.
    if is_switch && row.is_up() && !is_linked {
        builder.add_problem(format::unanswered(row.key));
    }
    Ok(())
}

fn find(builder: &FabricBuilder, guid: Guid) -> Result<NodeId, FormatError> {
    builder
        .find(guid)
        .ok_or_else(|| FormatError::invalid(format_args!("{guid} is not among the NODES")))
}

fn port_at(fabric: &Fabric, key: PortKey, line: usize) -> Result<Port<'_>, FormatError> {
    let unknown =
        || FormatError::invalid(format_args!("{key} is no port of the NODES")).at_line(line);
    fabric.port(key).ok_or_else(unknown)
}

/// Sets the fields whose cells are known, and gives whether all were.
fn fill<L: ibmad::wire::Layout>(
    layout: &mut L,
    fields: &[(Column, Field<L>)],
    row: &Row,
) -> Result<bool, FormatError> {
    let mut are_all_known = true;
    for &(column, field) in fields {
        match row.number(column)? {
            Some(value) => field.set(layout, value).map_err(FormatError::invalid)?,
            None => are_all_known = false,
        }
    }
    Ok(are_all_known)
}

fn nodes(header: &Header) -> Result<RowReader<Database>, FormatError> {
    let guid = header.required("NodeGUID")?;
    let (node_type, port_count) = (header.required("NodeType")?, header.required("NumPorts")?);
    let [description, image, vendor, device] =
        ["NodeDesc", "SystemImageGUID", "VendorID", "DeviceID"].map(|name| header.optional(name));
    Ok(Box::new(move |database, row| {
        let (builder, guid) = (&mut database.builder, row.guid(guid)?);
        if builder.find(guid).is_some() {
            return Err(FormatError::invalid(format_args!("{guid} is listed again")));
        }
        let node =
            builder.add_node(guid, NodeType::new(row.key(node_type)?), row.key(port_count)?)?;
        builder
            .node_mut(node)
            .maybe(row.raw(description), NodeMut::description)
            .maybe(row.number(image)?.map(Guid::new), NodeMut::system_image_guid)
            .maybe(row.number(vendor)?, NodeMut::vendor_id)
            .maybe(row.number(device)?, NodeMut::device_id);
        Ok(())
    }))
}

fn links(header: &Header) -> Result<RowReader<Database>, FormatError> {
    let near = (header.required("NodeGuid1")?, header.required("PortNum1")?);
    let far = (header.required("NodeGuid2")?, header.required("PortNum2")?);
    Ok(Box::new(move |database, row| {
        database.links.push((row.line, [port_key(row, near)?, port_key(row, far)?]));
        FormatError::check_size(0, database.links.len())
    }))
}

fn switches(header: &Header) -> Result<RowReader<Database>, FormatError> {
    let guid = header.required("NodeGUID")?;
    let fields = SWITCH_FIELDS.map(|(name, field)| (header.optional(name), field));
    Ok(Box::new(move |database, row| {
        let mut info = SwitchInfo::default();
        fill(&mut info, &fields, row)?;
        database.switches.push((row.line, row.guid(guid)?, info));
        FormatError::check_size(database.switches.len(), 0)
    }))
}

fn counters(header: &Header) -> Result<RowReader<Database>, FormatError> {
    let port = (header.required("NodeGUID")?, header.required("PortNumber")?);
    let mut columns = Vec::new();
    for (name, column) in header.names() {
        let name = name.to_ascii_lowercase();
        let narrow = name.strip_suffix("extended").or_else(|| name.strip_suffix("ext"));
        if let Ok(counter) = narrow.unwrap_or(&name).parse::<Counter>() {
            columns.push((column, counter, if narrow.is_some() { 64 } else { counter.bits() }));
        }
    }
    // Where a counter is known in both forms, the wider comes last and so counts.
    columns.sort_by_key(|&(_, counter, bits)| (bits, counter));
    columns.dedup_by_key(|&mut (_, counter, bits)| (bits, counter));
    Ok(Box::new(move |database, row| {
        let mut counts = Vec::new();
        for &(column, counter, bits) in &columns {
            if let Some(value) = row.number(column)?.filter(|&value| value < NOT_COUNTED) {
                counts.push((counter, Count::new(value, bits)));
            }
        }
        database.counters.push((row.line, port_key(row, port)?, counts));
        FormatError::check_size(0, database.counters.len())
    }))
}

fn cables(header: &Header) -> Result<RowReader<Database>, FormatError> {
    let port = (header.required("NodeGuid")?, header.required("PortNum")?);
    let [vendor, part, serial, revision, firmware, temperature] =
        ["Vendor", "PN", "SN", "Rev", "FWVersion", "Temperature"].map(|name| header.optional(name));
    Ok(Box::new(move |database, row| {
        let text = |column| row.text(column).map(str::to_owned);
        // It is written as `45C`, or bare.
        let celsius = row.text(temperature).and_then(|it| it.trim_end_matches('C').parse().ok());
        let celsius = celsius.filter(|value: &f64| value.is_finite());
        let module = PlainModule {
            vendor: text(vendor),
            part: text(part),
            serial: text(serial),
            revision: text(revision),
            firmware: text(firmware),
            kind: CableType::UNIDENTIFIED,
            form: UNKNOWN_FORM,
            technology: None,
            length_metres: None,
            wavelength_nm: None,
            celsius: celsius.map(|value| Gauge { value, low: None, high: None }),
            volts: None,
            lanes: Vec::new(),
        };
        if module.vendor.is_some() || module.part.is_some() || module.serial.is_some() {
            database.cables.push((row.line, port_key(row, port)?, module.into()));
        }
        FormatError::check_size(0, database.cables.len())
    }))
}

fn port_key(row: &Row, (node, number): (Column, Column)) -> Result<PortKey, FormatError> {
    Ok(PortKey::new(row.guid(node)?, row.key(number)?))
}
