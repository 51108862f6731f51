//! The work list as a spreadsheet.

use std::io::{self, Write};

use foldhash::{HashSet, HashSetExt};

use super::{Plug, Task, WorkList};
use crate::health::Place;
use crate::names::short_name;
use crate::plan::Row;
use crate::plan::sheet::Writer;

/// The present ends and then the wanted ones.
const ENDS: [&str; 4] = ["Now A", "Now B", "Should be A", "Should be B"];
const PLUGS: [&str; 4] = ["A part", "A serial", "B part", "B serial"];

impl WorkList {
    /// Writes a header, and a row for each task: the action, both ends as they are and as they
    /// should be, the reason, the plan's line and that line's other columns. If any port has a
    /// [label](Task::label), a column for that follows each port's number. If any
    /// [module is known](Task::plugs), the part and serial number at each end come last.
    ///
    /// A cell that a spreadsheet would take for a formula gets an apostrophe in front.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let rows = self.tasks().iter().filter_map(Task::row);
        let mut seen = HashSet::new();
        let titles = rows.flat_map(Row::columns).map(|(title, _)| title);
        let carried: Vec<_> = titles.filter(|&title| seen.insert(title)).collect();

        let mut header = vec!["Action".to_owned()];
        let has_labels = self.tasks().iter().any(Task::has_labels);
        let of_an_end = &["device", "port", "label"][..if has_labels { 3 } else { 2 }];
        header.extend(
            ENDS.iter().flat_map(|end| of_an_end.iter().map(move |it| format!("{end} {it}"))),
        );
        header.extend(["Severity", "Reason", "Advice", "Plan"].map(str::to_owned));
        header.extend(carried.iter().map(|&title| title.to_owned()));
        header.extend(ENDS.map(|end| format!("{end} GUID")));
        header.push("Findings".to_owned());
        let has_plugs = self.tasks().iter().any(|task| !task.plugs().is_empty());
        header.extend(PLUGS.iter().filter(|_| has_plugs).map(|&title| title.to_owned()));

        let mut sheet = Writer::new(out);
        sheet.row(header)?;
        for task in self.tasks() {
            let plugs = plug_cells(task).filter(|_| has_plugs);
            sheet.row(cells(task, &carried, has_labels).into_iter().chain(plugs))?;
        }
        sheet.finish()
    }
}

fn cells(task: &Task, carried: &[&str], has_labels: bool) -> Vec<String> {
    fn text(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let (present, wanted) = (task.present(), task.wanted());
    let ends = [present.first(), present.get(1), wanted.first(), wanted.get(1)];
    let mut cells = vec![task.action().to_string()];
    for end in ends {
        cells
            .extend([text(end.map(|end| short_name(end.name()))), text(end.and_then(Place::port))]);
        if has_labels {
            // Without the apostrophe, a spreadsheet would turn `1/25/2` into a date.
            let mark = |label: &str| if label.starts_with(char::is_numeric) { "'" } else { "" };
            cells.push(text(
                end.and_then(|end| task.label(end)).map(|it| format!("{}{it}", mark(it))),
            ));
        }
    }
    cells.extend([task.severity().name(), task.reason(), task.advice()].map(str::to_owned));
    cells.push(text(task.row()));
    cells.extend(carried.iter().map(|title| text(task.row().and_then(|row| row.get(title)))));
    cells.extend(ends.map(|end| text(end.and_then(Place::node))));
    cells.push(task.findings().join(" "));
    cells
}

fn plug_cells(task: &Task) -> impl Iterator<Item = String> {
    let ends = if task.present().is_empty() { task.wanted() } else { task.present() };
    let plugs = [0, 1].map(|end| task.plugs().iter().find(|it| Some(it.place()) == ends.get(end)));
    let cells =
        plugs.into_iter().flat_map(|it| [it.and_then(Plug::part), it.and_then(Plug::serial)]);
    cells.map(|cell| cell.unwrap_or_default().to_owned())
}
