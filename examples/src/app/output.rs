//! Standard output, and files of reports.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use ibnetdisc::format;

/// Buffered standard output. A tool that waits between lines flushes it first.
#[derive(Debug)]
pub struct Stdout(BufWriter<Pipe>);

impl Stdout {
    pub(super) fn new() -> Self {
        Self(BufWriter::with_capacity(1 << 16, Pipe { closed: false }))
    }

    /// Whether the reader has gone. The error alone cannot tell this pipe from a socket.
    pub(super) fn is_closed(&self) -> bool {
        self.0.get_ref().closed
    }
}

impl Write for Stdout {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[derive(Debug)]
struct Pipe {
    closed: bool,
}

impl Pipe {
    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|error| {
            self.closed |= error.kind() == io::ErrorKind::BrokenPipe;
            io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
        })
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(io::stdout().flush())
    }
}

/// Refuses `path` as the place for a report if it holds a saved fabric, as after a forgotten flag.
pub fn check_report_path(path: &Path) -> anyhow::Result<()> {
    let cause = "it holds a saved fabric, which a report must not replace";
    anyhow::ensure!(!format::holds_fabric(path), "not writing {}: {cause}", path.display());
    Ok(())
}

/// Replaces the file at `path` with a report, which is anything but a saved fabric.
pub fn save_report<E: Into<format::FormatError>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> anyhow::Result<()> {
    check_report_path(path)?;
    Ok(format::save(path, write)?)
}

/// Prints `report` as indented JSON, with a final newline.
pub fn write_json(out: &mut impl Write, report: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}

/// Prints a report that is both a screen and a JSON value, in the form asked for.
pub fn write_report(
    out: &mut impl Write,
    json: bool,
    report: &(impl std::fmt::Display + serde::Serialize),
) -> io::Result<()> {
    if json { write_json(out, report) } else { write!(out, "{report}") }
}
