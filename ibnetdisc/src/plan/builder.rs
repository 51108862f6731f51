//! Puts a plan together, row by row.
//!
//! A cable that is listed twice is kept once, and no port has two cables that surely differ.

use std::borrow::Cow;

use foldhash::HashMap;
use string_interner::{DefaultSymbol, Symbol};

use super::end::clean;
use super::label::{Label, Part, PortCell};
use super::row::Source;
use super::{Cable, End, Entry, Plan, PlannedRate, Texts, text};
use crate::format::{FormatError, FormatErrorKind};
use crate::names::short_name;
use crate::names::spelling::exact;

const MAX_CABLES: usize = 1_000_000;
/// Twice a node description.
const MAX_NAME: usize = 128;

#[derive(Default)]
pub(super) struct Builder {
    plan: Plan,
    /// What the spellings of each device have in common.
    device_keys: Texts,
    /// For each port, twice the index of its cable, plus its side.
    ports: HashMap<(u32, Label), u32>,
}

/// An end that has been read, and is not in the plan yet.
pub(super) struct NewEnd<'t> {
    name: Cow<'t, str>,
    port: DefaultSymbol,
}

/// A row that has been read, from the [source](Builder::begin) that was begun last.
pub(super) struct NewCable<'t> {
    pub(super) ends: [NewEnd<'t>; 2],
    /// Empty if the row gives none.
    pub(super) rate: &'t str,
    pub(super) line: usize,
    /// A clean cell for each title of the source, with tabs between them.
    pub(super) columns: &'t str,
}

impl Builder {
    pub(super) fn reopen(plan: Plan) -> Self {
        let mut builder = Self { plan, ..Self::default() };
        for &name in &builder.plan.device_names {
            builder.device_keys.get_or_intern(device_key(text(&builder.plan.names, name)));
        }
        for index in 0..builder.plan.len() {
            builder.take_ports(index);
        }
        builder
    }

    pub(super) fn finish(self) -> Plan {
        let mut plan = self.plan;
        plan.cables.shrink_to_fit();
        plan.columns.shrink_to_fit();
        plan
    }

    /// Starts a table. It must come before the first row.
    pub(super) fn begin(&mut self, source: Source) {
        self.plan.sources.push(source);
    }

    /// Adds all cables of another plan.
    pub(super) fn append(&mut self, other: &Plan) -> Result<(), FormatError> {
        let mut source = None;
        for cable in (0..other.len()).map(|index| other.cable(index)) {
            let (entry, line) = (cable.entry, cable.entry.line as usize);
            if source.replace(entry.source) != Some(entry.source) {
                self.begin(cable.source().clone());
            }
            let mut end =
                |(name, port)| self.named(text(&other.names, name), text(&other.port_texts, port));
            let ends = [end(entry.ends[0])?, end(entry.ends[1])?];
            let rate = entry.rate.map_or("", |rate| text(&other.rate_texts, rate));
            let added = self.add(NewCable { ends, rate, line, columns: cable.columns() });
            added.map_err(|error| cable.source().blame(line, error))?;
        }
        Ok(())
    }

    /// Reads the cells of a device and of its port.
    pub(super) fn end<'t>(
        &mut self,
        device: &'t str,
        port: &str,
    ) -> Result<NewEnd<'t>, FormatError> {
        if device.contains(char::REPLACEMENT_CHARACTER) {
            return Err(FormatError::invalid("a name is not in UTF-8: save the file as UTF-8"));
        }
        let (device, port) = (clean(device), clean(port));
        if device.is_empty() || is_too_long(&device) || is_too_long(&port) {
            let what = format!("a device and a port of up to {MAX_NAME} characters each");
            return Err(FormatError::expected(&what, &format!("{device} {port}")));
        }
        let port = self.port(without_device(&port, &device))?;
        let is_named = |part: &str| exact(&device).ends_with(&format!(" {}", exact(part)));
        let name = match &self.plan.port_cells[port.to_usize()].part {
            Part::Chip(chip) if !is_named(chip) => format!("{}/{chip}", short_name(&device)).into(),
            Part::Adapter(adapter) if !is_named(adapter) => format!("{device} {adapter}").into(),
            _ => device,
        };
        Ok(NewEnd { name, port })
    }

    /// An end whose name is whole already, and may be any text.
    pub(super) fn named<'t>(
        &mut self,
        name: &'t str,
        port: &str,
    ) -> Result<NewEnd<'t>, FormatError> {
        Ok(NewEnd { name: clean(name), port: self.port(port)? })
    }

    pub(super) fn add(&mut self, cable: NewCable<'_>) -> Result<(), FormatError> {
        let ends = cable.ends.map(|end| (self.name(&end.name), end.port));
        let rate = self.rate(cable.rate);
        let ports = ends.map(|end| self.port_key(end));
        for side in 0..2 {
            let Some(&taken) = self.ports.get(&ports[side]) else { continue };
            let (index, other_side) = (taken as usize / 2, 1 - taken as usize % 2);
            let known = self.plan.cable(index);
            if self.port_key(known.entry.ends[other_side]) == ports[1 - side] {
                let known = &mut self.plan.cables[index];
                known.rate = known.rate.or(rate);
                return Ok(());
            }
            let [near, far] = [side, 1 - side].map(|side| self.plan.end(ends[side]));
            if !known.end(other_side).may_be(far) {
                return Err(FormatError::invalid(clash(near, far, known, other_side)));
            }
        }
        if self.plan.len() >= MAX_CABLES {
            let cause = format!("the plan is over the limit of {MAX_CABLES} cables");
            return Err(FormatError::new(FormatErrorKind::TooLarge, cause));
        }
        let (source, line) = (self.plan.sources.len() as u32 - 1, cable.line as u32);
        let columns = self.plan.columns.len();
        self.plan.columns.extend([cable.columns, "\n"]);
        self.plan.cables.push(Entry { ends, rate, source, line, columns });
        self.take_ports(self.plan.len() - 1);
        Ok(())
    }

    fn take_ports(&mut self, index: usize) {
        for side in 0..2 {
            let port = self.port_key(self.plan.cables[index].ends[side]);
            self.ports.entry(port).or_insert((2 * index + side) as u32);
        }
    }

    /// Equal for two ends that are surely one port.
    fn port_key(&self, (name, port): (DefaultSymbol, DefaultSymbol)) -> (u32, Label) {
        let label = match self.plan.port_cells[port.to_usize()].label {
            Label::Unstated => Label::Number(1),
            label => label,
        };
        (self.plan.devices[name.to_usize()], label)
    }

    fn name(&mut self, name: &str) -> DefaultSymbol {
        let symbol = self.plan.names.get_or_intern(name);
        if symbol.to_usize() == self.plan.devices.len() {
            let device = self.device_keys.get_or_intern(device_key(name)).to_usize();
            if device == self.plan.device_names.len() {
                self.plan.device_names.push(symbol);
            }
            self.plan.devices.push(device as u32);
        }
        symbol
    }

    fn port(&mut self, cell: &str) -> Result<DefaultSymbol, FormatError> {
        if let Some(symbol) = self.plan.port_texts.get(cell) {
            return Ok(symbol);
        }
        self.plan.port_cells.push(PortCell::parse(cell)?);
        Ok(self.plan.port_texts.get_or_intern(cell))
    }

    fn rate(&mut self, cell: &str) -> Option<DefaultSymbol> {
        if cell.is_empty() {
            return None;
        }
        let symbol = self.plan.rate_texts.get_or_intern(cell);
        if symbol.to_usize() == self.plan.rates.len() {
            self.plan.rates.push(PlannedRate::parse(cell));
        }
        Some(symbol)
    }
}

fn device_key(name: &str) -> String {
    exact(&short_name(name))
}

pub(super) fn is_too_long(name: &str) -> bool {
    name.len() > MAX_NAME && name.chars().count() > MAX_NAME
}

/// UFM repeats the device in the port's cell, as in `gpu-1 mlx5_0`.
fn without_device<'t>(port: &'t str, device: &str) -> &'t str {
    match port.split_at_checked(device.len()) {
        Some((start, "")) if start.eq_ignore_ascii_case(device) => "",
        Some((start, rest)) if start.eq_ignore_ascii_case(device) => {
            rest.strip_prefix([' ', '/', ':']).unwrap_or(port)
        }
        _ => port,
    }
}

/// Says that `near` is to lead to `far`, and by the `known` cable to that one's `other_side`.
pub(super) fn clash(near: End<'_>, far: End<'_>, known: Cable<'_>, other_side: usize) -> String {
    let (other, row) = (known.end(other_side), known.row());
    format!("{near} is planned for two cables: to {far} here, and to {other} at {row}")
}
