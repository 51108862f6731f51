//! Turns the rows of a sheet into cables, whichever kind of file they come from.

use csv::StringRecord;

use super::header::{Header, role};
use crate::format::FormatError;
use crate::plan::builder::{Builder, NewCable, NewEnd};
use crate::plan::end::clean;
use crate::plan::row::Source;

/// How far down a header is looked for.
pub(super) const MAX_TITLE_ROWS: usize = 100;
/// What people write where a port has no cable, or a cable no rate.
const BLANKS: [&str; 12] =
    ["", "-", "—", "n/a", "none", "spare", "unused", "empty", "reserved", "auto", "tbd", "unknown"];
/// How the kinds of cable begin that an inventory lists beside those for InfiniBand.
const OTHER_KINDS: [&str; 6] = ["eth", "nvlink", "power", "cat", "dcim.power", "dcim.console"];

/// One sheet while it is read. Rows above its first header are passed over.
pub(super) struct Table {
    source: Source,
    header: Option<Header>,
    /// Room for the cells of the row in hand.
    columns: String,
    rate: String,
}

impl Table {
    pub(super) fn new(source: Source) -> Self {
        Self { source, header: None, columns: String::new(), rate: String::new() }
    }

    /// The last column that a row needs, once there is a header.
    pub(super) fn last_column(&self) -> Option<usize> {
        self.header.as_ref()?.ends.into_iter().max()
    }

    /// Takes the next row that has any text.
    pub(super) fn take(
        &mut self,
        plan: &mut Builder,
        line: usize,
        record: &StringRecord,
    ) -> Result<(), FormatError> {
        self.read(plan, line, record).map_err(|error| self.source.blame(line, error))
    }

    fn read(
        &mut self,
        plan: &mut Builder,
        line: usize,
        record: &StringRecord,
    ) -> Result<(), FormatError> {
        // Files that were joined have several headers.
        if self.header.as_ref().is_none_or(|header| may_be_title(header, record))
            && let Some(header) = Header::parse(record).transpose()?
        {
            let titles = header.carried.iter().map(|(_, title)| title.clone()).collect();
            plan.begin(Source { titles, ..self.source.clone() });
            self.header = Some(header);
            return Ok(());
        }
        let Some(header) = &self.header else { return Ok(()) };
        let ends = match read_ends(header, plan, record) {
            Ok(Some(ends)) => ends,
            Err(error) if !record.as_slice().starts_with('#') => return Err(error),
            _ => return Ok(()),
        };
        self.columns.clear();
        for &(column, _) in &header.carried {
            // A port that is more than a number is a label on the device, and worth showing.
            let is_port = column == header.ends[1] || column == header.ends[3];
            let text = cell(record, column);
            if !is_port || text.contains('/') {
                self.columns.push_str(&clean(text));
            }
            self.columns.push('\t');
        }
        self.rate.clear();
        for text in
            header.rates.iter().map(|&column| cell(record, column)).filter(|it| !is_blank(it))
        {
            self.rate.extend([&clean(text), " "]);
        }
        let (rate, columns) = (self.rate.trim_end(), self.columns.trim_end_matches('\t'));
        plan.add(NewCable { ends, rate, line, columns })
    }
}

/// A row of cables has a digit in some port, which spares it a closer look.
fn may_be_title(header: &Header, record: &StringRecord) -> bool {
    let has_digit =
        |role: usize| cell(record, header.ends[role]).contains(|c: char| c.is_ascii_digit());
    !has_digit(1) && !has_digit(3) && record.iter().any(|title| role(title).is_some())
}

/// `None` for a row without a cable: a subtitle, a total, a comment or a spare port.
fn read_ends<'t>(
    header: &Header,
    plan: &mut Builder,
    record: &'t StringRecord,
) -> Result<Option<[NewEnd<'t>; 2]>, FormatError> {
    let [a, a_port, b, b_port] = header.ends.map(|column| cell(record, column));
    let ends = [[a, a_port], [b, b_port]];
    let first = record.get(0).unwrap_or_default();
    let is_comment = first.starts_with('#') && [a, b].contains(&first.trim());
    if is_comment || header.kinds.iter().any(|&column| is_other_kind(cell(record, column))) {
        return Ok(None);
    }
    let is_cut_short = header.ends.iter().any(|&column| column >= record.len())
        && ends.iter().any(|end| end[0].is_empty())
        && ends.iter().any(|end| !end.contains(&"") && plan.end(end[0], end[1]).is_ok());
    if is_cut_short {
        return Err(FormatError::invalid("the row ends before the cable's other end"));
    }
    if ends.iter().any(|end| end.iter().all(|cell| is_blank(cell))) {
        return Ok(None);
    }
    if a.is_empty() || b.is_empty() {
        return Err(FormatError::invalid("a port has no device; fill in cells that were merged"));
    }
    Ok(Some([plan.end(a, a_port)?, plan.end(b, b_port)?]))
}

fn is_blank(cell: &str) -> bool {
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell))
}

fn is_other_kind(cell: &str) -> bool {
    let starts_with =
        |kind: &str| cell.get(..kind.len()).is_some_and(|it| it.eq_ignore_ascii_case(kind));
    OTHER_KINDS.into_iter().any(starts_with)
}

/// Without what keeps a cell text in a spreadsheet: `'1/4/2` or `="1/4/2"`.
fn cell(record: &StringRecord, column: usize) -> &str {
    let cell = record.get(column).unwrap_or_default().trim();
    let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"');
    let cell = quoted.and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell);
    cell.strip_prefix('\'').unwrap_or(cell).trim()
}
