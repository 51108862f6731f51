//! Tells the formats of plans apart, from each other and from saved fabrics.

use std::path::Path;

use super::builder::{Builder, NewCable};
use super::row::Source;
use super::{Plan, ibdiagnet, rate};
use crate::Fabric;
use crate::format::topology::by_name;
use crate::format::{FormatError, FormatErrorKind, MAX_FILE_SIZE, Reader, file, known, text};

/// A row of a hundred bytes for each cable of the largest plan.
const MAX_PLAN_SIZE: u64 = 128 << 20;

/// What a fabric should be, by GUID or by name.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one for each file")]
pub enum Expected {
    /// For [`Checkup::expected`](crate::health::Checkup::expected).
    Fabric(Fabric),
    /// For [`Checkup::plan`](crate::health::Checkup::plan).
    Plan(Plan),
}

impl Expected {
    /// Reads a saved fabric or a plan, whichever the file holds.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        let path = path.as_ref();
        file::load_with(path, MAX_FILE_SIZE, |bytes| {
            if let Some(plan) = workbook(bytes, Some(path)) {
                return plan.map(Self::Plan);
            }
            let error = match Reader::new().parse(bytes) {
                Ok(fabric) => return Ok(Self::Fabric(fabric)),
                Err(error) => error,
            };
            let text = match text::decode(bytes) {
                Ok(text) if text.len() as u64 <= MAX_PLAN_SIZE => text,
                _ => return Err(error),
            };
            let plan = match error.kind() {
                FormatErrorKind::NoGuid => topology(&text, Some(path)),
                _ => table(&text, Some(path)).unwrap_or_else(|| Err(no_plan(error, &text))),
            };
            plan.and_then(with_cables).map(Self::Plan)
        })
    }
}

impl Plan {
    /// Reads a plan in any format, of up to 128 MiB and a million cables.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        let path = path.as_ref();
        file::load_with(path, MAX_PLAN_SIZE, |bytes| from_bytes(bytes, Some(path)))
    }

    /// Reads the content of a file that [`load`](Self::load) would take.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        if bytes.len() as u64 > MAX_PLAN_SIZE {
            let cause = format!("the plan is over the limit of {} MiB", MAX_PLAN_SIZE >> 20);
            return Err(FormatError::new(FormatErrorKind::TooLarge, cause));
        }
        from_bytes(bytes, None)
    }

    /// Reads the text of a plan in any format.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        any(&text::tidy(text), None)
    }
}

fn from_bytes(bytes: &[u8], path: Option<&Path>) -> Result<Plan, FormatError> {
    workbook(bytes, path).unwrap_or_else(|| any(&text::decode(bytes)?, path))
}

/// `None` unless the bytes are a workbook.
#[cfg(feature = "excel")]
fn workbook(bytes: &[u8], path: Option<&Path>) -> Option<Result<Plan, FormatError>> {
    Some(super::sheet::parse_workbook(bytes, path)?.and_then(with_cables))
}

#[cfg(not(feature = "excel"))]
fn workbook(_: &[u8], _: Option<&Path>) -> Option<Result<Plan, FormatError>> {
    None
}

fn any(text: &str, path: Option<&Path>) -> Result<Plan, FormatError> {
    let by_name = || topology(text, path).map_err(|error| no_plan(error, text));
    table(text, path).unwrap_or_else(by_name).and_then(with_cables)
}

/// The formats that hold nothing but plans, if the text is in one.
fn table(text: &str, path: Option<&Path>) -> Option<Result<Plan, FormatError>> {
    #[cfg(feature = "csv")]
    if let Some(plan) = super::sheet::parse(text, path) {
        return Some(plan);
    }
    ibdiagnet::parse(text, path)
}

fn topology(text: &str, path: Option<&Path>) -> Result<Plan, FormatError> {
    let mut plan = Builder::default();
    plan.begin(Source::new(path));
    for by_name::Listed { line, ends: [a, b], width, speed } in by_name::cables(text)? {
        let mut add = || {
            let ends = [plan.named(&a.0, &a.1.to_string())?, plan.named(&b.0, &b.1.to_string())?];
            plan.add(NewCable { ends, rate: &rate::text(width, speed), line, columns: "" })
        };
        add().map_err(|error| error.at_line(line))?;
    }
    Ok(plan.finish())
}

fn with_cables(plan: Plan) -> Result<Plan, FormatError> {
    if plan.is_empty() { Err(FormatError::invalid("the plan lists no cable")) } else { Ok(plan) }
}

/// Words the error of a reader that found nothing of its own in `text`.
fn no_plan(error: FormatError, text: &str) -> FormatError {
    if error.kind() != FormatErrorKind::NoNodes {
        return error;
    }
    #[cfg(feature = "csv")]
    let needs = super::sheet::needed_header(text);
    #[cfg(not(feature = "csv"))]
    let needs = "the feature `csv`";
    let cause = match known::recognise(text).filter(|what| !what.ends_with("plan")) {
        Some(what) => format!("this is {what}, not a saved fabric or a plan"),
        None => format!("no node found: this is not a saved fabric, and a plan needs {needs}"),
    };
    FormatError::new(FormatErrorKind::NoNodes, cause)
}
