//! What a host's check remembers from one run to the next.

use std::path::Path;

use ibsysfs::Snapshot;
use serde::{Deserialize, Serialize};

use crate::format::stored::{self, Form, Name, Version};
use crate::format::{self, FormatError};

/// An adapter takes about 3 KiB.
const MAX_SIZE: u64 = 16 << 20;

/// The file that `ibhealth --host --state` keeps: the host at its best, with its latest counters.
///
/// Runs may share one file without a lock, since each replaces it whole. Load it before taking the
/// snapshot, or another run's counters could be the later ones.
///
/// ```no_run
/// use ibnetdisc::health::{HostCheckup, HostState};
///
/// let mut state = HostState::load("host.json")?;
/// let now = ibsysfs::Sysfs::new().adapter_snapshot()?;
/// let mut checkup = HostCheckup::new(&now).only_new(true);
/// if let Some(baseline) = state.baseline() {
///     checkup = checkup.since(baseline);
/// }
/// println!("{}", checkup.run());
/// state.update(&now);
/// state.save("host.json")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct HostState {
    baseline: Option<Snapshot>,
}

impl Form for HostState {
    const NAME: &str = "ibhealth-host-state";
    const VERSION: u32 = 1;
    const NOUN: &str = "state of a host";
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: Name<HostState>,
    version: Version<HostState>,
    /// It may be null, but not absent.
    #[serde(deserialize_with = "Option::deserialize")]
    baseline: Option<Snapshot>,
}

impl HostState {
    /// Reads the file at `path`. If there is none, or it is empty, the state is that of a first run.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        let parse = |text: &str| stored::parse::<Self, Stored>(text);
        let stored = stored::load_kept(path.as_ref(), MAX_SIZE, parse)?;
        Ok(Self { baseline: stored.and_then(|stored| stored.baseline) })
    }

    /// What to [compare](super::HostCheckup::since) a snapshot with, unless this is the first run.
    pub fn baseline(&self) -> Option<&Snapshot> {
        self.baseline.as_ref()
    }

    /// Takes the counters and the gains of `now`, and [remembers](Snapshot::remembering) its losses.
    pub fn update(&mut self, now: &Snapshot) {
        self.baseline = Some(now.remembering(&self.baseline.take().unwrap_or_default()));
    }

    /// Replaces the file at `path` in one step.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FormatError> {
        let baseline = self.baseline.clone();
        let stored = Stored { format: Name::default(), version: Version::default(), baseline };
        format::save(path, |out| {
            serde_json::to_writer_pretty(&mut *out, &stored)?;
            writeln!(out)
        })
    }
}
