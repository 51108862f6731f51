//! Reads a plan from Excel's `.xlsx` and `.xls`. Each sheet that has a header counts.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, SheetType, Xls, Xlsx};
use csv::StringRecord;

use super::header::{TITLES, advice};
use super::read::{has_text, likely_header};
use super::table::{MAX_TITLE_ROWS, Table};
use super::workbook_size::{self, Kind};
use crate::format::{FormatError, FormatErrorKind};
use crate::plan::Plan;
use crate::plan::builder::Builder;
use crate::plan::end::clean;
use crate::plan::row::Source;

/// Cells further right hold no plan.
const MAX_COLUMNS: usize = 1024;
/// A workbook stores a text once, however often it is used, so its size does not limit this.
const MAX_TEXT: usize = 128 << 20;

/// `None` unless the bytes are a workbook.
pub(crate) fn parse(bytes: &[u8], path: Option<&Path>) -> Option<Result<Plan, FormatError>> {
    let kind = match workbook_size::check(bytes)? {
        Ok(kind) => kind,
        Err(error) => return Some(Err(error)),
    };
    let read = || {
        let mut book = Book::new(path);
        match kind {
            Kind::Xlsx => book.read_xlsx(bytes)?,
            Kind::Xls => book.read_xls(bytes)?,
        }
        book.finish()
    };
    // The parser indexes by numbers in the file, and some damaged files make it panic.
    Some(std::panic::catch_unwind(read).unwrap_or_else(|_| Err(damaged("its parts do not fit"))))
}

pub(super) fn damaged(cause: impl Display) -> FormatError {
    FormatError::invalid(format!("the workbook is damaged or locked: {:.200}", cause.to_string()))
}

/// A workbook while its cells come in, row by row and from the left.
struct Book<'p> {
    path: Option<&'p Path>,
    plan: Builder,
    table: Option<Table>,
    /// The row in hand, and its number from 0.
    record: StringRecord,
    row: u32,
    /// The rows of this sheet before a header.
    titles: Vec<StringRecord>,
    has_header: bool,
    /// The likeliest header of the first sheet that has none that is known.
    unknown_header: Option<StringRecord>,
    text_size: usize,
}

impl<'p> Book<'p> {
    fn new(path: Option<&'p Path>) -> Self {
        Self {
            path,
            plan: Builder::default(),
            table: None,
            record: StringRecord::new(),
            row: 0,
            titles: Vec::new(),
            has_header: false,
            unknown_header: None,
            text_size: 0,
        }
    }

    /// Cell by cell, as a whole sheet takes memory for its empty cells too.
    fn read_xlsx(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let sheets = workbook.sheets_metadata().to_vec();
        workbook_size::check_sheets(sheets.len())?;
        for sheet in sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
            self.begin_sheet(&sheet.name);
            let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(damaged)?;
            while self.table.is_some()
                && let Some(cell) = cells.next_cell().map_err(damaged)?
            {
                let (row, column) = cell.get_position();
                self.take_cell(row, column as usize, &cell.get_value().clone().into())?;
            }
            self.end_sheet()?;
        }
        Ok(())
    }

    fn read_xls(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        let mut workbook = Xls::new(Cursor::new(bytes)).map_err(damaged)?;
        for name in workbook.sheet_names() {
            self.begin_sheet(&name);
            let range = workbook.worksheet_range(&name).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                self.take_cell(top + row as u32, left as usize + column, value)?;
            }
            self.end_sheet()?;
        }
        Ok(())
    }

    fn begin_sheet(&mut self, name: &str) {
        let sheet = Some(format!("{:.64}", clean(name)));
        self.table = Some(Table::new(Source { sheet, ..Source::new(self.path) }));
    }

    fn take_cell(&mut self, row: u32, column: usize, value: &Data) -> Result<(), FormatError> {
        if row != self.row {
            self.end_row()?;
            self.row = row;
        }
        let text = match value {
            Data::Empty => return Ok(()),
            // As a number it could pass for a port. In this form the error says what happened.
            Data::DateTime(date) => {
                let (year, month, day, ..) = date.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02}")
            }
            value => value.to_string(),
        };
        self.text_size += text.len() + 1;
        if self.text_size > MAX_TEXT {
            let cause = format!("the workbook is over the limit of {} MiB of text", MAX_TEXT >> 20);
            return Err(FormatError::new(FormatErrorKind::TooLarge, cause));
        }
        if (self.record.len()..MAX_COLUMNS).contains(&column) {
            self.text_size += column - self.record.len();
            pad(&mut self.record, column);
            self.record.push_field(&text);
        }
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), FormatError> {
        if let Some(table) = self.table.as_mut().filter(|_| has_text(&self.record)) {
            // Unlike a line of CSV, a row that ends early has not been cut off.
            pad(&mut self.record, table.last_column().map_or(0, |column| column + 1));
            table.take(&mut self.plan, self.row as usize + 1, &self.record)?;
            if table.last_column().is_some() {
                self.has_header = true;
            } else if self.titles.len() < MAX_TITLE_ROWS {
                self.titles.push(self.record.clone());
            } else {
                self.table = None;
            }
        }
        self.record.clear();
        Ok(())
    }

    fn end_sheet(&mut self) -> Result<(), FormatError> {
        self.end_row()?;
        let likely = likely_header(self.titles.drain(..));
        self.unknown_header = self.unknown_header.take().or(likely);
        Ok(())
    }

    fn finish(self) -> Result<Plan, FormatError> {
        if self.has_header {
            return Ok(self.plan.finish());
        }
        let mut cause = format!("no sheet has a header such as {}", TITLES.join(","));
        if let Some(record) = &self.unknown_header {
            cause += &format!("; {}", advice(record));
        }
        Err(FormatError::new(FormatErrorKind::NoNodes, cause))
    }
}

fn pad(record: &mut StringRecord, length: usize) {
    while record.len() < length {
        record.push_field("");
    }
}
