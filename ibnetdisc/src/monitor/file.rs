//! The state file. `docs/monitoring.md` lists its keys.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;

use ibmad::types::Guid;
use serde::{Deserialize, Serialize};

use super::faults::{Burst, Faults};
use super::manager::Master;
use super::memory::{Cable, Device, Memory};
use super::{Fault, Monitor, Settings};
use crate::format::{self, Error, ErrorKind};

const FORMAT: &str = "ibnetdisc-monitor";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: Cow<'a, str>,
    version: u32,
    master: Option<Master>,
    faults: Cow<'a, [Fault]>,
    bursts: Cow<'a, BTreeMap<String, Burst>>,
    nodes: Cow<'a, BTreeMap<Guid, Device>>,
    cables: Vec<Cow<'a, Cable>>,
}

impl Monitor {
    /// Writes what it remembers, as JSON that every later release reads. No key is in it.
    pub fn write_state(&self, mut out: impl Write) -> io::Result<()> {
        let stored = Stored {
            format: FORMAT.into(),
            version: VERSION,
            master: self.master,
            faults: Cow::Borrowed(&self.faults.open),
            bursts: Cow::Borrowed(&self.faults.bursts),
            nodes: Cow::Borrowed(&self.memory.nodes),
            cables: self.memory.cables.values().map(Cow::Borrowed).collect(),
        };
        serde_json::to_writer(&mut out, &stored)?;
        writeln!(out)
    }

    /// A monitor that remembers what [`write_state`](Self::write_state) wrote. Its first look
    /// tells what has happened since.
    pub fn read_state(settings: Settings, source: impl Read) -> Result<Self, Error> {
        let mut monitor = Self::new(settings);
        let text = format::text::read(source, format::MAX_FILE_SIZE)?;
        if !text.trim().is_empty() {
            monitor.recall(&text)?;
        }
        Ok(monitor)
    }

    /// A file that is not there yet, or is empty, has nothing to tell.
    pub(super) fn load(&mut self, path: &Path) -> Result<(), Error> {
        let recall = |text: &str| if text.trim().is_empty() { Ok(()) } else { self.recall(text) };
        match format::text::load_with(path, format::MAX_FILE_SIZE, recall) {
            Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::NotFound) => Ok(()),
            outcome => outcome,
        }
    }

    fn recall(&mut self, text: &str) -> Result<(), Error> {
        let Header { format, version } = serde_json::from_str(text).map_err(|error| {
            Error::invalid(format_args!("this is no whole state of a monitor: {error}"))
        })?;
        if format != FORMAT {
            return Err(Error::invalid(format_args!(
                "this is no state of a monitor, but `{format:.40}`"
            )));
        }
        if version > VERSION {
            let cause = format!("this state is of version {version}; upgrade to read it");
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        let stored: Stored<'_> = serde_json::from_str(text).map_err(Error::invalid)?;
        let cables = stored.cables.into_iter().map(Cow::into_owned).collect();
        self.memory = Memory::restore(stored.nodes.into_owned(), cables).map_err(Error::invalid)?;
        self.faults =
            Faults { open: stored.faults.into_owned(), bursts: stored.bursts.into_owned() };
        self.master = stored.master;
        // What is remembered has yet to be compared with the fabric.
        (self.seen, self.swept, self.discovered) = (None, None, None);
        Ok(())
    }
}
