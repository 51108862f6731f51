//! Where a plan lists a cable.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::format::FormatError;
use crate::types::Text;

/// The line of a plan that lists a cable, with its other columns. It prints as `plan.csv:12`, or
/// as `plan.xlsx[Hosts]:12`.
///
/// All its text is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Row {
    file: Option<String>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    sheet: Option<String>,
    line: usize,
    columns: Vec<(String, String)>,
}

impl Row {
    /// The file, if the plan was given by path.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The sheet, if the plan is a workbook.
    pub fn sheet(&self) -> Option<&str> {
        self.sheet.as_deref()
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The title and text of each other cell that has both, such as rack and length. A port that
    /// is not written as a plain number is among them, since that label is on the device.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.columns.iter().map(|(title, text)| (&**title, &**text))
    }

    /// The text under this title.
    pub fn get(&self, title: &str) -> Option<&str> {
        self.columns().find(|&(known, _)| known == title).map(|(_, text)| text)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.sheet) {
            (Some(file), Some(sheet)) => write!(f, "{file}[{sheet}]:{}", self.line),
            (Some(file), None) => write!(f, "{file}:{}", self.line),
            (None, Some(sheet)) => write!(f, "line {} of {sheet}", self.line),
            (None, None) => write!(f, "line {}", self.line),
        }
    }
}

/// What the rows of one table share.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub(super) path: Option<PathBuf>,
    pub(super) sheet: Option<String>,
    /// Those of the columns that each row carries along.
    pub(super) titles: Vec<String>,
}

impl Source {
    /// A file without sheets or columns.
    pub(super) fn new(path: Option<&Path>) -> Self {
        Self { path: path.map(Path::to_owned), sheet: None, titles: Vec::new() }
    }

    /// `cells` has one for each title, with tabs between them.
    pub(super) fn row(&self, line: usize, cells: &str) -> Row {
        let columns = self.titles.iter().zip(cells.split('\t'));
        let columns = columns.filter(|(_, text)| !text.is_empty());
        let file = self.path.as_deref().map(Path::to_string_lossy);
        Row {
            file: file.map(|file| Text::from(&*file).to_string()),
            sheet: self.sheet.clone(),
            line,
            columns: columns.map(|(title, text)| (title.clone(), text.to_owned())).collect(),
        }
    }

    /// Places an error at a line of the table.
    pub(super) fn blame(&self, line: usize, error: FormatError) -> FormatError {
        let error = match &self.sheet {
            Some(sheet) => {
                FormatError::new(error.kind(), format!("on the sheet `{sheet}`: {error}"))
            }
            None => error,
        };
        match &self.path {
            Some(path) => error.at_line(line).in_file(path),
            None => error.at_line(line),
        }
    }
}
