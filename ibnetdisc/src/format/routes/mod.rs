//! Dumps of forwarding tables, of SL-to-VL tables and of the service levels of paths.
//!
//! They grow with the square of a fabric, so they are read as a stream.

mod row;

use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use ibmad::types::{Guid, Lid};

use super::known::{self, Format};
use super::scan::{self, Scanner};
use super::{FormatError, FormatErrorKind, cache, text};
use crate::routes::lanes::Source;
use crate::routes::{Routing, Table};

/// The most switches × LIDs: 21,845 switches with full tables.
const MOST_ENTRIES: usize = 1 << 30;
/// The most multicast entries, levels and SL-to-VL tables together.
const MOST_OTHER_ROWS: usize = 1 << 25;
/// A file with so many lines in a row that say nothing is of another kind.
const MOST_IDLE_LINES: usize = 1_000_000;

impl Routing {
    /// Reads a file, whose format is recognised by its content. [`join`](Self::join) adds up
    /// several.
    ///
    /// | Holds | Written by |
    /// |---|---|
    /// | Unicast tables | `dump_fts`, `ibroute`, and OpenSM as `opensm-lfts.dump` and `opensm.fdbs` |
    /// | Multicast tables | `dump_fts -M`, `ibroute -M`, and OpenSM as `opensm.mcfdbs` |
    /// | Service levels | `saquery -p`, or anything as ibdmchk's lines of source GUID, LID and level |
    /// | SL-to-VL tables | OpenSM as `opensm-sl2vl.dump`, or anything as ibdmchk's lines |
    ///
    /// An empty file holds nothing, as `opensm.mcfdbs` does on a subnet without groups.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        let path = path.as_ref();
        let read = File::open(path).map_err(FormatError::from).and_then(Self::from_reader);
        read.map_err(|error| error.in_file(path))
    }

    /// As [`load`](Self::load), from a stream or a byte slice.
    pub fn from_reader(source: impl Read) -> Result<Self, FormatError> {
        let mut dump = Dump::default();
        text::read_in_parts(source, |part| dump.take(part))?;
        dump.close(false)?;
        dump.check_kind()?;
        dump.routing.lanes.sort();
        Ok(dump.routing)
    }
}

#[derive(Default)]
struct Dump {
    routing: Routing,
    section: Section,
    /// The first lines, to say what the file is if it is no dump.
    start: String,
    lines: usize,
    /// The number of the last line that meant something.
    last_used: usize,
    entries: usize,
    other_rows: usize,
    /// For each LID, whether a row has been searched for its port's GUID.
    is_named: Vec<bool>,
}

#[derive(Default)]
enum Section {
    #[default]
    None,
    Unicast(Unicast),
    /// `has_columns` in the output of `dump_fts`, which ends with a count.
    Multicast {
        switch: Guid,
        has_columns: bool,
        groups: Vec<(Lid, Vec<u8>)>,
    },
    Lanes(Guid),
    /// A path record, with its destination and source as far as they were given.
    Path(Option<Lid>, Option<Lid>),
}

struct Unicast {
    switch: Guid,
    /// The LIDs that the heading names. `opensm.fdbs` names none, and lists them all.
    range: Option<RangeInclusive<u16>>,
    exits: Vec<u8>,
    rows: usize,
}

impl Dump {
    fn take(&mut self, part: &str) -> Result<(), FormatError> {
        if self.start.trim().is_empty() {
            self.start = part.to_owned();
        }
        for line in part.lines() {
            self.lines += 1;
            let line = line.trim();
            let is_used = match line.strip_prefix("0x").or_else(|| line.strip_prefix("0X")) {
                Some(row) => self.row(row),
                None => self.other_line(line),
            };
            if is_used.map_err(|error| error.at_line(self.lines))? {
                self.last_used = self.lines;
            }
        }
        if self.lines - self.last_used > MOST_IDLE_LINES {
            self.check_kind()?;
            let cause = format!("over {MOST_IDLE_LINES} lines in a row hold no routes");
            return Err(
                FormatError::new(FormatErrorKind::TooLarge, cause).at_line(self.last_used + 1)
            );
        }
        if self.entries > MOST_ENTRIES || self.other_rows > MOST_OTHER_ROWS {
            let limits = format!("{MOST_ENTRIES} unicast entries or {MOST_OTHER_ROWS} other rows");
            let cause = format!("the file is over the limit of {limits}");
            return Err(FormatError::new(FormatErrorKind::TooLarge, cause));
        }
        Ok(())
    }

    fn check_kind(&self) -> Result<(), FormatError> {
        if self.last_used > 0 || text::lines(&self.start).next().is_none() {
            return Ok(());
        }
        let is_cache = self.start.starts_with(&*String::from_utf8_lossy(&cache::MAGIC));
        let fabric = (is_cache || Format::of(&self.start).is_some()).then_some("a saved fabric");
        Err(FormatError::invalid(match fabric.or_else(|| known::recognise(&self.start)) {
            Some(what) if what.contains("dump of") => format!("this is {what} without a heading"),
            Some(what) => format!("this is {what}, not a dump of routes"),
            None => "no forwarding table found: this is not a dump of routes".to_owned(),
        }))
    }

    /// A line that starts with a number in hex, after its `0x`.
    fn row(&mut self, row: &str) -> Result<bool, FormatError> {
        let digits = row.bytes().take_while(u8::is_ascii_hexdigit).count();
        let (number, rest) = row.split_at(digits);
        match &mut self.section {
            // A GUID, where the other rows have a LID.
            _ if digits > 4 => return self.guid_row(number, rest),
            Section::Unicast(table) => {
                let lid = row::lid(number, Lid::new(0)..=Lid::MAX_UNICAST)?;
                table.add(lid, row::exit(rest)?)?;
                let index = usize::from(lid.get());
                self.is_named.resize(self.is_named.len().max(index + 1), false);
                if !std::mem::replace(&mut self.is_named[index], true) {
                    self.routing.owners.extend(row::owner(rest).map(|guid| (lid, guid)));
                }
            }
            Section::Multicast { has_columns, groups, .. } => {
                let lid = row::lid(number, Lid::new(0xc000)..=Lid::new(0xfffe))?;
                let ports = if *has_columns { row::columns(rest) } else { row::port_list(rest) }?;
                self.other_rows += usize::from(!ports.is_empty());
                groups.extend((!ports.is_empty()).then_some((lid, ports)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A row of ibdmchk's files: a path's level, or an SL-to-VL table.
    fn guid_row(&mut self, guid: &str, rest: &str) -> Result<bool, FormatError> {
        let words = Vec::from_iter(rest.split_whitespace().take_while(|it| !it.starts_with('#')));
        if !words.first().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit())) {
            return Ok(false);
        }
        let (guid, lanes) = (scan::guid(&format!("0x{guid}"))?, &mut self.routing.lanes);
        match words[..] {
            [to, level] => lanes.add_level(Source::Guid(guid), scan::lid(to)?, row::level(level)?),
            [entry, exit, ref pairs @ ..] => {
                let (entry, exit) = (scan::port_number(entry)?, scan::port_number(exit)?);
                lanes.add_map(guid, entry, exit, row::packed_lanes(pairs)?);
            }
            _ => return Err(FormatError::expected("a LID and a service level", rest)),
        }
        self.other_rows += 1;
        Ok(true)
    }

    fn other_line(&mut self, line: &str) -> Result<bool, FormatError> {
        if let Some(section) = heading(line)? {
            self.close(true)?;
            let is_used = !matches!(section, Section::None);
            self.section = section;
            return Ok(is_used);
        }
        match (&mut self.section, row::footing(line)) {
            // OpenSM gives its highest LID, without the word "valid".
            (Section::Unicast(table), Some((count, true))) if count > table.rows => {
                let cause = format!("{count} LIDs are counted, but {} are listed", table.rows);
                return Err(FormatError::invalid(cause));
            }
            (_, Some(_)) => self.close(true)?,
            (&mut Section::Lanes(switch), _) if line.starts_with(|c: char| c.is_ascii_digit()) => {
                let (entry, exit, map) = row::lanes(line)?;
                self.routing.lanes.add_map(switch, entry, exit, map);
                self.other_rows += 1;
                return Ok(true);
            }
            (Section::Path(to, from), _) => match line.split_once('.') {
                Some((name, value)) => {
                    let value = value.trim_start_matches('.');
                    match (&*name.to_ascii_lowercase(), from.zip(*to)) {
                        ("dlid", _) => *to = Some(scan::lid(value)?),
                        ("slid", _) => *from = Some(scan::lid(value)?),
                        ("sl", Some((from, to))) => {
                            self.routing.lanes.add_level(Source::Lid(from), to, row::level(value)?);
                            self.other_rows += 1;
                        }
                        _ => {}
                    }
                }
                None => return Ok(false),
            },
            _ => {}
        }
        Ok(false)
    }

    /// Keeps the present table. The last of a file may have been cut short, unless it `has_end`.
    fn close(&mut self, has_end: bool) -> Result<(), FormatError> {
        let routing = &mut self.routing;
        let (switch, differs) = match std::mem::take(&mut self.section) {
            Section::Unicast(read) => {
                let (switch, table) = (read.switch, Arc::new(read.finish(has_end)));
                self.entries += table.exits.len();
                routing.is_saved = true;
                (switch, *routing.tables.entry(switch).or_insert(table.clone()) != table)
            }
            Section::Multicast { switch, has_columns, groups } if has_end || !has_columns => {
                // OpenSM leaves out the switches that have no group.
                routing.multicast.is_all |= !has_columns;
                (
                    switch,
                    *routing.multicast.tables.entry(switch).or_insert(groups.clone()) != groups,
                )
            }
            _ => return Ok(()),
        };
        let twice = || format!("switch {switch} has two tables that differ; give one dump");
        if differs { Err(FormatError::invalid(twice()).at_line(self.lines)) } else { Ok(()) }
    }
}

impl Unicast {
    fn add(&mut self, lid: Lid, exit: u8) -> Result<(), FormatError> {
        let index = usize::from(lid.get());
        self.exits.resize(self.exits.len().max(index + 1), Table::NO_ROUTE);
        self.rows += 1;
        match std::mem::replace(&mut self.exits[index], exit) {
            earlier if earlier == exit || earlier == Table::NO_ROUTE => Ok(()),
            _ => Err(FormatError::invalid(format_args!("LID {lid} has two routes in one table"))),
        }
    }

    /// A LID without a row has no route if it is among those that were dumped.
    fn finish(mut self, has_end: bool) -> Table {
        let listed = self.exits.len().saturating_sub(1) as u16;
        let (first, last) = self.range.map_or((0, listed), RangeInclusive::into_inner);
        let last = if has_end { last.min(Lid::MAX_UNICAST.get()) } else { listed };
        let below = first.min(last + 1).checked_sub(1).map(|end| 0..=end);
        self.exits.shrink_to_fit();
        Table { exits: self.exits, gaps: below.into_iter().chain([last + 1..=u16::MAX]).collect() }
    }
}

/// The section that a line starts, if it is a heading.
fn heading(line: &str) -> Result<Option<Section>, FormatError> {
    let unicast = |switch, range| Unicast { switch, range, exits: Vec::new(), rows: 0 };
    let multicast =
        |switch, has_columns| Section::Multicast { switch, has_columns, groups: Vec::new() };
    let mut words = Scanner(line);
    let first = words.word().to_ascii_lowercase();
    Ok(Some(match &*first {
        "unicast" if words.eat("lids") => {
            let range = row::range(&mut words)?;
            Section::Unicast(unicast(row::switch(words)?, Some(range)))
        }
        "multicast" if words.eat("mlids") => multicast(row::switch(words)?, true),
        _ if first.ends_with("dump_ucast_routes:") && words.eat("switch") => {
            Section::Unicast(unicast(scan::guid(words.word())?, None))
        }
        "switch" if words.eat("0x") => {
            let switch = scan::guid(&format!("0x{}", words.take_while(|c| c.is_ascii_hexdigit())))?;
            match words.rest() {
                "" => multicast(switch, false),
                _ if words.eat(",") => Section::Lanes(switch),
                _ => return Ok(None),
            }
        }
        "channel" if words.eat("adapter") && words.eat("0x") => Section::None,
        "router" if words.eat("0x") => Section::None,
        "pathrecord" if words.eat("dump") => Section::Path(None, None),
        _ => return Ok(None),
    }))
}
