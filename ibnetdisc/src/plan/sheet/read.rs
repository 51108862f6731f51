//! Reads a plan in CSV.

use std::path::Path;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::header::{Header, TITLES, advice};
use super::table::{MAX_TITLE_ROWS, Table};
use crate::format::FormatError;
use crate::plan::Plan;
use crate::plan::builder::Builder;
use crate::plan::row::Source;

const DELIMITERS: [u8; 3] = *b",;\t";

/// `None` if no header is found.
pub(crate) fn parse(text: &str, path: Option<&Path>) -> Option<Result<Plan, FormatError>> {
    let has_header =
        |&delimiter: &u8| top_rows(text, delimiter).any(|it| Header::parse(&it).is_some());
    let delimiter = DELIMITERS.into_iter().find(has_header)?;
    Some(read(text, delimiter, path))
}

/// What a text without a header needs to be a plan, as the end of a sentence.
pub(crate) fn needed_header(text: &str) -> String {
    let needs = format!("a header such as {}", TITLES.join(","));
    match likely_header(DELIMITERS.into_iter().flat_map(|delimiter| top_rows(text, delimiter))) {
        Some(record) => format!("{needs}; {}", advice(&record)),
        None => needs,
    }
}

/// The first row with the most cells, if those are enough for a cable.
pub(super) fn likely_header(rows: impl Iterator<Item = StringRecord>) -> Option<StringRecord> {
    let cells =
        |record: &StringRecord| record.iter().filter(|cell| !cell.trim().is_empty()).count();
    rows.filter(|record| cells(record) >= 2).min_by_key(|record| std::cmp::Reverse(cells(record)))
}

fn read(text: &str, delimiter: u8, path: Option<&Path>) -> Result<Plan, FormatError> {
    let (mut plan, mut table) = (Builder::default(), Table::new(Source::new(path)));
    let (mut rows, mut record) = (reader(text, delimiter), StringRecord::new());
    // Text in memory, with rows of any length, has no way to fail.
    while let Ok(true) = rows.read_record(&mut record) {
        let Some(position) = record.position().filter(|_| has_text(&record)) else { continue };
        // The position is the one before any empty lines.
        let rest = text.as_bytes().get(position.byte() as usize..).unwrap_or_default();
        let line = position.line() as usize + rest.iter().take_while(|&&b| b == b'\n').count();
        if table.last_column().is_some() && swallows_rows(&record, delimiter) {
            let error = FormatError::invalid("a quote opens here, and takes in the rows below it");
            return Err(error.at_line(line));
        }
        table.take(&mut plan, line, &record)?;
    }
    Ok(plan.finish())
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn top_rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let records = reader(text, delimiter).into_records().map_while(Result::ok);
    records.filter(has_text).take(MAX_TITLE_ROWS)
}

pub(super) fn has_text(record: &StringRecord) -> bool {
    !record.as_slice().trim().is_empty()
}

/// Whether a quote that is not closed has taken in the rows below it.
fn swallows_rows(record: &StringRecord, delimiter: u8) -> bool {
    let mut later_lines = record.iter().flat_map(|cell| cell.lines().skip(1));
    record.as_slice().contains('\n')
        && later_lines.any(|line| line.bytes().filter(|&byte| byte == delimiter).count() >= 3)
}
