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
use crate::format::stored::{self, Form, Name, Version};
use crate::format::{self, Error};

impl Form for Monitor {
    const NAME: &str = "ibnetdisc-monitor";
    const VERSION: u32 = 1;
    const NOUN: &str = "state of a monitor";
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: Name<Monitor>,
    version: Version<Monitor>,
    master: Option<Master>,
    faults: Cow<'a, [Fault]>,
    bursts: Cow<'a, BTreeMap<String, Burst>>,
    nodes: Cow<'a, BTreeMap<Guid, Device>>,
    cables: Vec<Cow<'a, Cable>>,
}

impl Monitor {
    /// Writes what it remembers, as JSON that every later release reads. No key is in it.
    pub fn write_state(&self, out: impl Write) -> io::Result<()> {
        let stored = Stored {
            format: Name::default(),
            version: Version::default(),
            master: self.master,
            faults: Cow::Borrowed(&self.faults.open),
            bursts: Cow::Borrowed(&self.faults.bursts),
            nodes: Cow::Borrowed(&self.memory.nodes),
            cables: self.memory.cables.values().map(Cow::Borrowed).collect(),
        };
        stored::write(&stored, out)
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
        stored::load_kept(path, format::MAX_FILE_SIZE, |text| self.recall(text))?;
        Ok(())
    }

    fn recall(&mut self, text: &str) -> Result<(), Error> {
        let stored: Stored<'_> = stored::parse::<Self, _>(text)?;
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
