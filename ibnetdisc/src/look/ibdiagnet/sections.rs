//! The frame of the database: sections of CSV between `START_NAME` and `END_NAME`.

use std::io::Read;

use csv_core::{ReadRecordResult, ReaderBuilder};
use ibmad::types::{Guid, parse_integer};

use crate::format::{FormatError, text};

/// What a spreadsheet may put between cells, and after the last one.
const SEPARATORS: [char; 3] = [',', ';', '\t'];
/// How ibdiagnet2 says that it does not know a value.
const UNKNOWN: [&str; 5] = ["", "N/A", "NA", "ERR", "-1"];
/// The section that comes last, in the versions that announce it in a comment.
const INDEX: &str = "INDEX_TABLE";

/// The names of a section's columns.
pub(super) struct Header(Vec<String>);

/// A column, if the section has it. The name is for messages.
#[derive(Clone, Copy)]
pub(super) struct Column(Option<usize>, &'static str);

/// The cells of one line.
#[derive(Default)]
pub(super) struct Row {
    pub(super) line: usize,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
}

/// Reads the rows of one section into `T`.
pub(super) type RowReader<T> = Box<dyn Fn(&mut T, &Row) -> Result<(), FormatError>>;
/// Makes that from the section's header.
pub(super) type Section<T> = fn(&Header) -> Result<RowReader<T>, FormatError>;

impl Header {
    pub(super) fn names(&self) -> impl Iterator<Item = (&str, Column)> {
        self.0.iter().enumerate().map(|(at, name)| (name.as_str(), Column(Some(at), "a column")))
    }

    pub(super) fn optional(&self, name: &'static str) -> Column {
        Column(self.0.iter().position(|it| it.eq_ignore_ascii_case(name)), name)
    }

    pub(super) fn required(&self, name: &'static str) -> Result<Column, FormatError> {
        match self.optional(name) {
            Column(None, _) => Err(FormatError::invalid(format_args!("there is no column {name}"))),
            column => Ok(column),
        }
    }
}

impl Row {
    fn split(&mut self, reader: &mut csv_core::Reader, line: &str) {
        self.bytes.resize(line.len() + 1, 0);
        self.ends.resize(line.len() + 2, 0);
        reader.reset();
        let (mut result, _, written, mut count) =
            reader.read_record(line.as_bytes(), &mut self.bytes, &mut self.ends);
        if result == ReadRecordResult::InputEmpty {
            // No more input ends the last cell.
            let more;
            (result, _, _, more) =
                reader.read_record(&[], &mut self.bytes[written..], &mut self.ends[count..]);
            count += more;
        }
        self.count = if result == ReadRecordResult::Record { count } else { 0 };
    }

    fn cell(&self, position: usize) -> &str {
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]);
        // Only quotes and separators were taken out of text, so it is text still.
        str::from_utf8(&self.bytes[start..self.ends[position]]).unwrap_or_default()
    }

    /// The cell as it is, if there is such a column.
    pub(super) fn raw(&self, column: Column) -> Option<&str> {
        column.0.map(|position| self.cell(position))
    }

    /// The cell, if its value is known.
    pub(super) fn text(&self, column: Column) -> Option<&str> {
        let text = self.raw(column)?.trim();
        (!UNKNOWN.iter().any(|it| it.eq_ignore_ascii_case(text))).then_some(text)
    }

    pub(super) fn number<T: TryFrom<u64>>(&self, column: Column) -> Result<Option<T>, FormatError> {
        let Some(text) = self.text(column) else { return Ok(None) };
        let number = parse_integer::<u64>(text).ok().and_then(|it| T::try_from(it).ok());
        number
            .map(Some)
            .ok_or_else(|| FormatError::expected(&format!("a number that fits {}", column.1), text))
    }

    /// A number without which the row means nothing.
    pub(super) fn key<T: TryFrom<u64>>(&self, column: Column) -> Result<T, FormatError> {
        self.number(column)?
            .ok_or_else(|| FormatError::expected(column.1, self.raw(column).unwrap_or("")))
    }

    pub(super) fn guid(&self, column: Column) -> Result<Guid, FormatError> {
        self.key(column).map(Guid::new)
    }
}

/// The name of the section, if the line is `prefix` and that name.
pub(super) fn marker<'a>(line: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, name) = line.trim_start_matches('"').split_at_checked(prefix.len())?;
    if !start.eq_ignore_ascii_case(prefix) {
        return None;
    }
    let name = name.trim_end_matches(|c| c == '"' || c == ' ' || SEPARATORS.contains(&c));
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some(name)
}

/// Reads the `wanted` sections into `into`, and gives the names of those that were there.
pub(super) fn read<T>(
    source: impl Read,
    wanted: &[(&'static str, Section<T>)],
    into: &mut T,
) -> Result<Vec<&'static str>, FormatError> {
    let mut frame = Frame {
        wanted,
        into,
        seen: Vec::new(),
        has_begun: false,
        awaits_index: false,
        open: None,
        row: Row::default(),
    };
    text::read_in_parts(source, |part| {
        for line in part.lines() {
            frame.row.line += 1;
            frame.take(line.trim()).map_err(|error| error.at_line(frame.row.line))?;
        }
        Ok(())
    })?;
    let unended = frame.open.map(|open| open.name).or(frame.awaits_index.then(|| INDEX.into()));
    if let Some(name) = unended {
        let cause = format!("the file is cut short: there is no END_{name:.40}");
        return Err(FormatError::invalid(cause).at_line(frame.row.line));
    }
    Ok(frame.seen)
}

struct Frame<'a, T> {
    wanted: &'a [(&'static str, Section<T>)],
    into: &'a mut T,
    seen: Vec<&'static str>,
    has_begun: bool,
    awaits_index: bool,
    open: Option<Open<T>>,
    row: Row,
}

struct Open<T> {
    name: String,
    stage: Stage<T>,
}

enum Stage<T> {
    /// Most of the file is of no use here, and is not even split into cells.
    Unwanted,
    Header(Section<T>),
    Rows {
        splitter: Box<csv_core::Reader>,
        columns: usize,
        reader: RowReader<T>,
    },
}

impl<T> Frame<'_, T> {
    fn take(&mut self, line: &str) -> Result<(), FormatError> {
        if line.trim_start_matches('"').starts_with('#') && self.open.is_none() {
            self.awaits_index |= !self.has_begun && line.contains(INDEX);
            return Ok(());
        }
        if line.starts_with('#') || line.chars().all(|c| SEPARATORS.contains(&c)) {
            return Ok(());
        }
        let Some(open) = &mut self.open else { return self.begin(line) };
        if let Some(name) = marker(line, "END_").or_else(|| marker(line, "START_")) {
            if !name.eq_ignore_ascii_case(&open.name) || marker(line, "END_").is_none() {
                return Err(FormatError::expected(&format!("END_{:.40}", open.name), line));
            }
            self.awaits_index &= !name.eq_ignore_ascii_case(INDEX);
            self.open = None;
            return Ok(());
        }
        match &mut open.stage {
            Stage::Unwanted => Ok(()),
            Stage::Header(section) => {
                let separator = line.chars().find(|c| SEPARATORS.contains(c)).unwrap_or(',');
                let mut splitter =
                    Box::new(ReaderBuilder::new().delimiter(separator as u8).build());
                self.row.split(&mut splitter, line.trim_end_matches(SEPARATORS));
                let columns = self.row.count;
                let header =
                    Header((0..columns).map(|at| self.row.cell(at).trim().into()).collect());
                open.stage = Stage::Rows { splitter, columns, reader: section(&header)? };
                Ok(())
            }
            Stage::Rows { splitter, columns, reader } => {
                let row = &mut self.row;
                row.split(splitter, line);
                if row.count < *columns || (*columns..row.count).any(|at| !row.cell(at).is_empty())
                {
                    let cause =
                        format!("the row has {} cells, and its header {columns}", row.count);
                    return Err(FormatError::invalid(cause));
                }
                reader(self.into, row)
            }
        }
    }

    /// Takes a line that is in no section.
    fn begin(&mut self, line: &str) -> Result<(), FormatError> {
        let Some(name) = marker(line, "START_") else {
            // Other text may stand around the sections. But this is what a cut leaves of a start,
            // or the end of a section that lost its own.
            let is_cut = self.has_begun && "START_".starts_with(&line.to_ascii_uppercase());
            if is_cut || marker(line, "END_").is_some() {
                return Err(FormatError::expected("`START_` and a name", line));
            }
            return Ok(());
        };
        let mut stage = Stage::Unwanted;
        if let Some(&(name, section)) =
            self.wanted.iter().find(|it| it.0.eq_ignore_ascii_case(name))
        {
            if self.seen.contains(&name) {
                return Err(FormatError::invalid(format_args!(
                    "{name} comes again: keep only one run"
                )));
            }
            self.seen.push(name);
            stage = Stage::Header(section);
        }
        (self.has_begun, self.open) = (true, Some(Open { name: name.to_owned(), stage }));
        Ok(())
    }
}
