//! A cabling plan by name, as people write it before any GUID is known.
//!
//! A [`Checkup`](crate::health::Checkup::plan) compares it with a fabric, and its report gives the
//! [work](crate::health::Report::work_list) that makes the two agree.
//!
//! ```
//! use ibnetdisc::format::Reader;
//! use ibnetdisc::health::Checkup;
//! use ibnetdisc::plan::Plan;
//!
//! let found = "Switch 40 \"MF0;leaf-1:MQM8700/U1\"\n[8] \"gpu-1 mlx5_0\"[1]\nCa 1 \"gpu-1 mlx5_0\"";
//! let fabric = Reader::new().assign_guids(true).read(found.as_bytes())?;
//! let plan = Plan::parse("MQM8700 Leaf-1\n  P7 -> HCA gpu-1 mlx5_0/P1")?;
//!
//! let work = Checkup::new(&fabric).plan(&plan).run().work_list();
//! let [task] = work.tasks() else { panic!() };
//! assert_eq!((task.present()[0].port(), task.wanted()[0].port()), (Some(8), Some(7)));
//! assert_eq!(task.row().unwrap().line(), 2);
//! # Ok::<(), ibnetdisc::format::FormatError>(())
//! ```
//!
//! | Format | A cable |
//! |---|---|
//! | CSV, with the feature `csv`; UFM's NDT files are such | `leaf-1,Port 7,gpu-1,mlx5_0` under `StartDevice,StartPort,EndDevice,EndPort` |
//! | `.xlsx` and `.xls`, with the feature `excel` | The same, on each sheet that has such a header |
//! | ibdiagnet's `.topo` | `P7 -4x-50G-> HCA gpu-1 P1` under `MQM8700 leaf-1` |
//! | [Topology text](crate::format::topology) without GUIDs | `[7] "gpu-1 mlx5_0"[1]` under `Switch 40 "leaf-1"` |

mod bind;
mod builder;
pub(crate) mod compare;
mod end;
mod guids;
mod ibdiagnet;
mod label;
mod numbered;
mod rate;
mod read;
mod row;
mod seats;
#[cfg(feature = "csv")]
pub(crate) mod sheet;
#[cfg(feature = "serde")]
mod stored;

use string_interner::backend::StringBackend;
use string_interner::{DefaultSymbol, StringInterner, Symbol};

pub(crate) use end::End;
pub use guids::Difference;
pub(crate) use label::panel_label;
pub(crate) use rate::PlannedRate;
pub use read::Expected;
pub use row::Row;
#[cfg(feature = "csv")]
pub use sheet::write_csv;

use crate::format::FormatError;
use builder::Builder;
use label::PortCell;
use row::Source;

type Texts = StringInterner<StringBackend>;

/// Cables by the names of their ends. It may cover only part of a fabric.
///
/// ```
/// use ibnetdisc::health::{Action, Checkup};
/// use ibnetdisc::plan::Plan;
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// // That adapter is cabled to port 1.
/// let plan = Plan::parse("MQM9700 leaf-4\n  P8 -> HCA gpu-1 mlx5_3/P1")?;
/// let work = Checkup::new(&fabric).plan(&plan).run().work_list();
/// assert_eq!((plan.len(), work.tasks()[0].action()), (1, Action::Move));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
// A large plan repeats a few names a million times, so each text is stored once.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    cables: Vec<Entry>,
    /// Each spelling of a device's name.
    names: Texts,
    /// The device of each spelling. Devices count from 0, and each has a cable.
    devices: Vec<u32>,
    /// The first spelling of each device.
    device_names: Vec<DefaultSymbol>,
    port_texts: Texts,
    /// What each of those says.
    port_cells: Vec<PortCell>,
    rate_texts: Texts,
    /// What each of those says, if that is clear.
    rates: Vec<Option<PlannedRate>>,
    sources: Vec<Source>,
    /// The other columns of all rows: a line for each row, with tabs between its cells.
    columns: String,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// For each end, its name and its port.
    ends: [(DefaultSymbol, DefaultSymbol); 2],
    rate: Option<DefaultSymbol>,
    source: u32,
    line: u32,
    /// Where its line of [`Plan::columns`] starts.
    columns: usize,
}

impl Plan {
    /// A plan with no cables.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the cables of another plan. It is an error if the two give one port different cables.
    pub fn join(self, other: Self) -> Result<Self, FormatError> {
        if self.is_empty() {
            return Ok(other);
        }
        let mut builder = Builder::reopen(self);
        builder.append(&other)?;
        Ok(builder.finish())
    }

    /// The number of cables. One that is listed from both its ends counts once.
    pub fn len(&self) -> usize {
        self.cables.len()
    }

    /// Whether it has no cables.
    pub fn is_empty(&self) -> bool {
        self.cables.is_empty()
    }

    pub(crate) fn cable(&self, index: usize) -> Cable<'_> {
        Cable { plan: self, entry: &self.cables[index] }
    }

    fn end(&self, (name, port): (DefaultSymbol, DefaultSymbol)) -> End<'_> {
        let (cell, name) = (&self.port_cells[port.to_usize()], text(&self.names, name));
        let written = cell.is_printed_on_box().then(|| text(&self.port_texts, port));
        End { name, label: cell.label, written }
    }
}

/// One cable of a [`Plan`].
#[derive(Clone, Copy)]
pub(crate) struct Cable<'a> {
    plan: &'a Plan,
    entry: &'a Entry,
}

impl<'a> Cable<'a> {
    pub(crate) fn end(self, side: usize) -> End<'a> {
        self.plan.end(self.entry.ends[side])
    }

    /// The least that it is to run at, or else the text that says so in no known way.
    pub(crate) fn rate(self) -> Option<Result<PlannedRate, &'a str>> {
        let symbol = self.entry.rate?;
        Some(self.plan.rates[symbol.to_usize()].ok_or(text(&self.plan.rate_texts, symbol)))
    }

    pub(crate) fn row(self) -> Row {
        self.source().row(self.entry.line as usize, self.columns())
    }

    fn device(self, side: usize) -> u32 {
        self.plan.devices[self.entry.ends[side].0.to_usize()]
    }

    fn source(self) -> &'a Source {
        &self.plan.sources[self.entry.source as usize]
    }

    fn columns(self) -> &'a str {
        self.plan.columns[self.entry.columns..].split('\n').next().unwrap_or_default()
    }
}

fn text(texts: &Texts, symbol: DefaultSymbol) -> &str {
    texts.resolve(symbol).unwrap_or_default()
}
