//! The serde form of an observation, and its file. `docs/formats.md` lists the keys.

use std::borrow::Cow;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::parts::Parts;
use super::{Managers, Observation, ServiceLevels};
use crate::format;
use crate::format::stored::{self, Form, Name, UnixMicros, Version};
use crate::{Fabric, Readings};

impl Form for Observation {
    const NAME: &str = "ibnetdisc-observation";
    const VERSION: u32 = 1;
    const NOUN: &str = "observation";
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: Name<Observation>,
    version: Version<Observation>,
    time_us: UnixMicros,
    service_levels: Cow<'a, ServiceLevels>,
    managers: Option<Cow<'a, Managers>>,
    readings: Cow<'a, Readings>,
    fabric: Cow<'a, Fabric>,
    /// The first release wrote none.
    #[serde(default)]
    parts: Cow<'a, Parts>,
}

impl Serialize for Observation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            format: Name::default(),
            version: Version::default(),
            time_us: UnixMicros::of(self.time),
            service_levels: Cow::Borrowed(&self.service_levels),
            managers: self.managers.as_ref().map(Cow::Borrowed),
            readings: Cow::Borrowed(&self.readings),
            fabric: Cow::Borrowed(&self.fabric),
            parts: Cow::Borrowed(&self.parts),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Observation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        Ok(Self {
            time: stored.time_us.time().map_err(de::Error::custom)?,
            service_levels: stored.service_levels.into_owned(),
            managers: stored.managers.map(Cow::into_owned),
            readings: stored.readings.into_owned(),
            parts: stored.parts.into_owned(),
            fabric: Arc::new(stored.fabric.into_owned()),
        })
    }
}

impl Observation {
    /// Replaces the file at `path` with this observation as JSON, or leaves it as it was.
    /// Every later release reads it. No key is in it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), format::FormatError> {
        format::save(path, |out| stored::write(self, out))
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, format::FormatError> {
        let read = || stored::read::<Self, _>(&mut File::open(&path)?);
        read().map_err(|error| error.in_file(path.as_ref()))
    }
}
