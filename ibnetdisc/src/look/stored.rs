//! The file of a look: one JSON object, packed with gzip. `docs/looks.md` lists the keys.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use flate2::{Compression, GzBuilder};
use ibmad::types::{Counter, Guid, Rate};
use serde::{Deserialize, Serialize};

use super::{Look, Source};
use crate::format::known::LOOK;
use crate::format::stored::{self, Form, Name, Version};
use crate::format::{self, FormatError, Thresholds};
use crate::health::{Check, Memory};
use crate::job::Job;
use crate::job::stored::StoredJob;
use crate::partitions::PartitionFile;
use crate::plan::Plan;
use crate::{Fabric, Observation};

impl Form for Look {
    const NAME: &str = LOOK;
    const VERSION: u32 = 1;
    const NOUN: &str = "saved look";
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: Name<Look>,
    version: Version<Look>,
    #[serde(with = "StoredSource")]
    source: Source,
    thresholds: Option<BTreeMap<Counter, u64>>,
    names: BTreeMap<Guid, String>,
    ignored: Cow<'a, BTreeSet<Check>>,
    required: Cow<'a, BTreeSet<Check>>,
    observation: Cow<'a, Observation>,
    earlier: Option<Cow<'a, Observation>>,
    only_new: bool,
    memory: Option<Cow<'a, Memory>>,
    job: Option<StoredJob<'a>>,
    surroundings: Option<Cow<'a, [Observation; 2]>>,
    expected: Option<Cow<'a, Fabric>>,
    plan: Option<Cow<'a, Plan>>,
    partition_file: Option<Cow<'a, PartitionFile>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    expected_rate: Option<Rate>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Source", rename_all = "snake_case")]
enum StoredSource {
    Survey,
    Ibdiagnet,
    Topology,
}

impl Look {
    /// Replaces the file at `path` with this look, or leaves it as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FormatError> {
        format::save(path, |out| self.write(out))
    }

    /// Writes it as JSON in gzip, which every later release reads. No key is in it.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let stored = Stored {
            format: Name::default(),
            version: Version::default(),
            source: self.source,
            thresholds: self.thresholds.as_ref().map(|thresholds| thresholds.iter().collect()),
            names: self.names.iter().map(|(guid, name)| (guid, name.to_string())).collect(),
            ignored: Cow::Borrowed(&self.ignored),
            required: Cow::Borrowed(&self.required),
            observation: Cow::Borrowed(&self.observation),
            earlier: self.earlier.as_ref().map(Cow::Borrowed),
            only_new: self.only_new,
            memory: self.memory.as_ref().map(Cow::Borrowed),
            job: self.job.as_ref().map(Job::store),
            surroundings: self.surroundings.as_ref().map(Cow::Borrowed),
            partition_file: self.partition_file.as_ref().map(Cow::Borrowed),
            plan: self.plan.as_ref().map(Cow::Borrowed),
            expected_rate: self.expected_rate,
            expected: self.expected.as_ref().map(Cow::Borrowed),
        };
        // The comment tells what the file is without unpacking it. Ports are much alike, so the
        // fastest packing takes most of what there is to take.
        let mut packer = GzBuilder::new().comment(LOOK).write(out, Compression::fast());
        let mut buffer = BufWriter::with_capacity(64 << 10, &mut packer);
        stored::write(&stored, &mut buffer)?;
        buffer.into_inner()?;
        packer.finish()?.flush()
    }
}

pub(super) fn read(source: &mut dyn Read) -> Result<Look, FormatError> {
    let stored: Stored<'_> = stored::read::<Look, _>(source)?;
    let mut look = Look::new(stored.observation.into_owned());
    look.source = stored.source;
    look.earlier = stored.earlier.map(Cow::into_owned);
    look.expected = stored.expected.map(Cow::into_owned);
    look.partition_file = stored.partition_file.map(Cow::into_owned);
    look.plan = stored.plan.map(Cow::into_owned);
    look.expected_rate = stored.expected_rate;
    look.ignored = stored.ignored.into_owned();
    look.required = stored.required.into_owned();
    for (guid, name) in stored.names {
        look.names.insert(guid, &name);
    }
    look.only_new = stored.only_new;
    look.memory = stored.memory.map(Cow::into_owned);
    look.job = stored.job.map(|job| job.restore(&look.names)).transpose()?;
    look.surroundings = stored.surroundings.map(Cow::into_owned);
    if let Some(limits) = stored.thresholds {
        let thresholds = look.thresholds.insert(Thresholds::new());
        for (counter, limit) in limits {
            thresholds.set(counter, limit);
        }
    }
    Ok(look)
}
