//! What the tools that sweep counters share: thresholds, and the warnings of a sweep.

use std::path::{Path, PathBuf};

use ibmad::types::Counter;
use ibnetdisc::format::Thresholds;
use ibnetdisc::{Fabric, Readings};

use crate::app::{SITE_THRESHOLDS, warn};

/// The flag `--threshold-file`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ThresholdFile {
    /// Take thresholds from this file [default: /etc/infiniband-diags/error_thresholds]
    #[arg(long, value_name = "FILE")]
    pub threshold_file: Option<PathBuf>,
}

impl ThresholdFile {
    /// Reads the file, and warns of each name in it that is no counter's.
    pub fn load(&self) -> anyhow::Result<Thresholds> {
        let site = Some(Path::new(SITE_THRESHOLDS)).filter(|path| path.exists());
        let Some(path) = self.threshold_file.as_deref().or(site) else {
            return Ok(Thresholds::new());
        };
        let thresholds = Thresholds::load(path)?;
        for (line, name) in thresholds.unknown_names() {
            warn(format_args!("{}:{line}: {}", path.display(), unknown_counter(&name.to_string())));
        }
        Ok(thresholds)
    }
}

/// Says that `name` is no counter's, and which is nearest.
pub fn unknown_counter(name: &str) -> String {
    let name: String = name.trim().chars().take(64).collect();
    let likeness = |counter: &Counter| {
        strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &counter.name().to_lowercase())
    };
    let nearest = Counter::all().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    format!("no counter is called `{name}`; the nearest is {}", nearest.map_or("", Counter::name))
}

/// Warns of the ports that a sweep could not read or clear, with one line for each cause on a node.
pub fn warn_of_failures(fabric: &Fabric, readings: &Readings) {
    let failures: Vec<_> = readings.failures_in(fabric).collect();
    for group in failures.chunk_by(|a, b| a.0.node() == b.0.node() && a.1.kind() == b.1.kind()) {
        let (place, error) = group[0];
        match group.len() - 1 {
            0 => warn(format_args!("{place}: {error}")),
            more => warn(format_args!("{place} and {more} more of its ports: {error}")),
        }
    }
}
