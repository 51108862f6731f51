//! Writes CSV whose cells stay text in a spreadsheet.

use std::io::{self, Write};

use foldhash::HashMap;

use super::header::TITLES;
use crate::diff::sockets::sockets;
use crate::format::NameMap;
use crate::names::Directory;
use crate::names::spelling::as_guid;
use crate::plan::builder::is_too_long;
use crate::plan::end::clean;
use crate::{Fabric, Node};

/// What makes a cell a formula, if it comes first.
const FORMULA_MARKS: [char; 4] = ['=', '+', '-', '@'];

/// Writes the cables of a fabric as a plan in CSV, sorted by name.
///
/// A node goes by its short name or, if that would not find it again, by its GUID. An XDR cable is
/// one row, and the links inside a chassis are left out.
///
/// ```
/// use ibnetdisc::format::NameMap;
/// use ibnetdisc::health::{Action, Checkup};
/// use ibnetdisc::plan::{self, Plan};
/// use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
///
/// let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
/// let mut csv = Vec::new();
/// plan::write_csv(&fabric, &NameMap::new(), &mut csv)?;
///
/// let plan = Plan::parse(str::from_utf8(&csv)?)?;
/// let work = Checkup::new(&fabric).plan(&plan).run().work_list();
/// assert!(work.tasks().iter().all(|task| task.action() != Action::Move));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_csv(fabric: &Fabric, names: &NameMap, out: impl Write) -> io::Result<()> {
    let index = Directory::of(fabric, names);
    let devices: HashMap<_, _> =
        fabric.nodes().map(|node| (node, device_name(node, names, &index))).collect();
    let cables = fabric.cables().map(|cable| {
        let mut ends = sockets(cable)
            .map(|end| (!end.node().is_switch(), &devices[&end.node()], end.number()));
        ends.sort();
        ends.map(|(_, device, number)| (device, number))
    });
    let mut cables = Vec::from_iter(cables);
    cables.sort();

    let mut sheet = Writer::new(out);
    sheet.row(TITLES.map(str::to_owned))?;
    for [(a, a_port), (b, b_port)] in cables {
        sheet.row([a.clone(), a_port.to_string(), b.clone(), b_port.to_string()])?;
    }
    sheet.finish()
}

fn device_name(node: Node<'_>, names: &NameMap, index: &Directory) -> String {
    let chassis = node.chassis();
    let name =
        if chassis.has_planes() { names.chassis_name(chassis) } else { names.short_name(node) };
    let name = clean(&name).into_owned();
    // A factory's name is unique only until the next device comes.
    let is_chosen = if node.is_switch() {
        !name.ends_with("Technologies")
    } else {
        names.get(node.guid()).is_some() || names.host(node).is_some()
    };
    let is_plain = name.starts_with(char::is_alphanumeric)
        && guarded(&name) == name
        && as_guid(&name).is_none()
        && !is_too_long(&name)
        && !name.contains(char::REPLACEMENT_CHARACTER);
    let is_this = |guid| {
        guid == node.guid() || (chassis.has_planes() && chassis.chips().any(|it| it.guid() == guid))
    };
    let mut found = index.named(&name);
    let finds_it_again = found.len() > 0 && found.all(|it| is_this(it.guid()));
    drop(found);
    if is_chosen && is_plain && finds_it_again { name } else { node.guid().to_string() }
}

pub(crate) struct Writer<W: Write>(csv::Writer<W>);

impl<W: Write> Writer<W> {
    pub(crate) fn new(out: W) -> Self {
        Self(csv::Writer::from_writer(out))
    }

    /// The cells must have no control characters.
    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
        let written = self.0.write_record(cells.into_iter().map(|cell| guarded(&cell)));
        written.map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Where the decimal mark is a comma, a spreadsheet also starts a cell after each semicolon.
fn guarded(cell: &str) -> String {
    let parts = cell.split(';').map(|part| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(FORMULA_MARKS);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    });
    parts.collect::<Vec<_>>().join(";")
}
