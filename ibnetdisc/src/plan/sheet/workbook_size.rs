//! Refuses a workbook that would take too much memory, before the parser sees it.
//!
//! The parser reserves room by counts that the file states, and a small file can state anything.

use std::io::{self, Cursor, Read};

use super::workbook::damaged;
use crate::format::{FormatError, FormatErrorKind};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const COMPOUND_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

/// Enough for the XML of a million rows with four columns.
const MAX_UNPACKED: u64 = 256 << 20;
/// Of an `.xls`, whose sheets are held whole, with the empty cells between the others.
const MAX_CELLS: u64 = 8_000_000;
const MAX_SHEETS: usize = 256;

/// The types of the records of an `.xls` that matter here.
const END_OF_SHEET: u16 = 0x000a;
const SHEET: u16 = 0x0085;
const DIMENSIONS: u16 = 0x0200;
/// Each begins with a row and a column.
const CELLS: [u16; 8] = [0x0006, 0x00bd, 0x00d6, 0x00fd, 0x0203, 0x0204, 0x0205, 0x027e];

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Xlsx,
    Xls,
}

/// `None` unless the bytes are a workbook.
pub(super) fn check(bytes: &[u8]) -> Option<Result<Kind, FormatError>> {
    if bytes.starts_with(COMPOUND_MAGIC) {
        return Some(check_xls(bytes).map(|()| Kind::Xls));
    }
    // Other archives may hold a fabric. The names of an archive's files are never compressed.
    let has_part = |name: &[u8]| bytes.windows(name.len()).any(|window| window == name);
    let is_xlsx = bytes.starts_with(ZIP_MAGIC) && has_part(b"[Content_Types].xml");
    is_xlsx.then(|| check_xlsx(bytes).map(|()| Kind::Xlsx))
}

pub(super) fn check_sheets(count: usize) -> Result<(), FormatError> {
    if count > MAX_SHEETS { Err(too_large(format!("{MAX_SHEETS} sheets"))) } else { Ok(()) }
}

fn too_large(limit: String) -> FormatError {
    FormatError::new(
        FormatErrorKind::TooLarge,
        format!("the workbook is over the limit of {limit}"),
    )
}

/// Unpacks every part into nothing, as the sizes that an archive states prove nothing.
fn check_xlsx(bytes: &[u8]) -> Result<(), FormatError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut size = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(MAX_UNPACKED - size + 1);
        let mut start = Vec::new();
        size += part.by_ref().take(4096).read_to_end(&mut start).map_err(damaged)? as u64;
        size += io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        if size > MAX_UNPACKED || stated_strings(&start).is_some_and(|count| count > MAX_CELLS) {
            return Err(too_large(format!("{} MiB unpacked", MAX_UNPACKED >> 20)));
        }
    }
    Ok(())
}

/// The number of texts that the table of shared strings says it has.
fn stated_strings(start: &[u8]) -> Option<u64> {
    let start = String::from_utf8_lossy(start);
    start.split_once("uniqueCount")?.1.split(['"', '\'']).nth(1)?.trim().parse().ok()
}

fn check_xls(bytes: &[u8]) -> Result<(), FormatError> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?;
    let name = ["Workbook", "Book"].into_iter().find(|name| file.is_stream(name));
    let name = name.ok_or_else(|| damaged("it has no sheets, or they are encrypted"))?;
    let mut stream = Vec::new();
    let source = file.open_stream(name).map_err(damaged)?;
    source.take(bytes.len() as u64).read_to_end(&mut stream).map_err(damaged)?;

    let sheets = records(&stream).filter(|&(kind, _)| kind == SHEET);
    let starts = Vec::from_iter(sheets.map(|(_, data)| number(data, 0, 4) as usize));
    check_sheets(starts.len())?;
    let cells: u64 =
        starts.iter().map(|&start| area(stream.get(start..).unwrap_or_default())).sum();
    if cells > MAX_CELLS { Err(too_large(format!("{MAX_CELLS} cells"))) } else { Ok(()) }
}

/// The cells of the rectangle that a sheet fills, or says that it does.
fn area(sheet: &[u8]) -> u64 {
    let (mut rows, mut columns) = (0, 0);
    for (kind, data) in records(sheet) {
        let (last_row, last_column) = match kind {
            DIMENSIONS if data.len() >= 14 => (number(data, 4, 4), number(data, 10, 2)),
            DIMENSIONS => (number(data, 2, 2), number(data, 6, 2)),
            // A run of numbers takes six bytes for each further column.
            0x00bd => (number(data, 0, 2), number(data, 2, 2) + data.len() as u64 / 6),
            _ if CELLS.contains(&kind) => (number(data, 0, 2), number(data, 2, 2)),
            _ => continue,
        };
        (rows, columns) = (rows.max(last_row + 1), columns.max(last_column + 1));
    }
    rows * columns
}

/// The type and the data of each record, up to the end of the sheet.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (kind, length) = (number(stream, 0, 2) as u16, number(stream, 2, 2) as usize);
        let (data, rest) = stream.get(4..)?.split_at_checked(length)?;
        stream = rest;
        (kind != END_OF_SHEET).then_some((kind, data))
    })
}

/// Little-endian, and 0 past the end.
fn number(data: &[u8], at: usize, size: usize) -> u64 {
    let bytes = data.get(at..at + size).unwrap_or_default();
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
