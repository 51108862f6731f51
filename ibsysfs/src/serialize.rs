//! The serde forms that are not derived.

use std::path::PathBuf;

use serde::de::Error as _;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::clock::{self, Moment};
use crate::counters::Values;
use crate::types::{Counter, LinkSpeed, LinkWidth, Rate, Text};
use crate::{Controller, DeviceSnapshot, Error, ErrorKind, PortRate, Reading, Snapshot};

/// Raised only by a change that an earlier release would misread. Version 0.1.0 wrote none.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Snapshot", expecting = "the snapshot of a host")]
struct SnapshotForm<Devices> {
    #[serde(default, deserialize_with = "known_version")]
    version: u32,
    time_unix_micros: Option<u64>,
    boot_id: Option<String>,
    devices: Devices,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unclaimed: Vec<Controller>,
}

fn known_version<'de, D: Deserializer<'de>>(source: D) -> Result<u32, D::Error> {
    match u32::deserialize(source)? {
        version @ ..=VERSION => Ok(version),
        version => Err(D::Error::custom(format_args!(
            "the snapshot has version {version}, and this release reads up to {VERSION}"
        ))),
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (boot_id, devices) = (self.boot_id.clone(), &self.devices);
        let time_unix_micros = self.time.and_then(clock::to_micros);
        let unclaimed = self.unclaimed.clone();
        SnapshotForm { version: VERSION, time_unix_micros, boot_id, devices, unclaimed }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let form = SnapshotForm::<Vec<DeviceSnapshot>>::deserialize(source)?;
        let time = form.time_unix_micros.and_then(clock::from_micros);
        Ok(Self { devices: form.devices, unclaimed: form.unclaimed, time, boot_id: form.boot_id })
    }
}

/// A rate whose keys stand among those of its port. Serde's own way would take a damaged rate for
/// an absent one.
pub(crate) fn rate<'de, D: Deserializer<'de>>(source: D) -> Result<Option<PortRate>, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename = "PortRate")]
    struct Form {
        rate_bytes_per_second: Option<u64>,
        width: Option<LinkWidth>,
        speed: Option<LinkSpeed>,
    }
    let Form { rate_bytes_per_second, width, speed } = Form::deserialize(source)?;
    let total = rate_bytes_per_second.map(|bytes| bytes.saturating_mul(8));
    Ok(total.map(|bits| PortRate { total: Rate::from_bits_per_second(bits), width, speed }))
}

impl<'de> Deserialize<'de> for PortRate {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        rate(source)?.ok_or_else(|| D::Error::missing_field("rate_bytes_per_second"))
    }
}

impl Serialize for PortRate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_struct("PortRate", 3)?;
        out.serialize_field("rate_bytes_per_second", &self.total().bytes_per_second())?;
        out.serialize_field("width", &self.width())?;
        out.serialize_field("speed", &self.speed())?;
        out.end()
    }
}

impl Serialize for Reading {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saturated = self.standard().iter().filter(|(_, count)| count.is_saturated());
        let saturated: Vec<Counter> = saturated.map(|(counter, _)| counter).collect();
        let mut out = serializer.serialize_struct("Reading", 8)?;
        for (key, counter) in [("xmit_bytes", Counter::XMIT_DATA), ("rcv_bytes", Counter::RCV_DATA)]
        {
            // Not every format has 128-bit numbers.
            match self
                .standard()
                .bytes(counter)
                .map(|bytes| u64::try_from(bytes).map_err(|_| bytes))
            {
                Some(Ok(bytes)) => out.serialize_field(key, &bytes)?,
                Some(Err(bytes)) => out.serialize_field(key, &bytes)?,
                None => out.skip_field(key)?,
            }
        }
        out.serialize_field("counters", self.counters())?;
        out.serialize_field("counters_ext", self.counters_ext())?;
        out.serialize_field("hw_counters", self.hw_counters())?;
        out.serialize_field("saturated", &saturated)?;
        out.serialize_field("counter_failures", self.failures())?;
        out.serialize_field("time_unix_micros", &self.time().and_then(clock::to_micros))?;
        out.end()
    }
}

impl<'de> Deserialize<'de> for Reading {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        /// The other keys follow from these.
        #[derive(Deserialize)]
        #[serde(rename = "Reading")]
        struct Form {
            counters: Values,
            counters_ext: Values,
            hw_counters: Values,
            counter_failures: Vec<Error>,
            time_unix_micros: Option<u64>,
        }
        let form = Form::deserialize(source)?;
        let wall = form.time_unix_micros.and_then(clock::from_micros);
        let sets = [form.counters, form.counters_ext, form.hw_counters];
        Ok(Self::new(Moment { steady: None, wall }, sets, form.counter_failures))
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_struct("Error", 4)?;
        out.serialize_field("path", &self.path().map(|path| path.to_string_lossy()))?;
        out.serialize_field("errno", &self.raw_os_error())?;
        out.serialize_field("message", &self.to_string())?;
        out.serialize_field("kind", &self.kind())?;
        out.end()
    }
}

impl<'de> Deserialize<'de> for Error {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "Error")]
        struct Form {
            path: Option<String>,
            errno: Option<i32>,
            message: String,
            kind: Option<ErrorKind>,
        }
        let Form { path, errno, message, kind } = Form::deserialize(source)?;
        // Version 0.1.0 wrote no kind, and its snapshots had only these two.
        let implied = if errno.is_some() { ErrorKind::Unreadable } else { ErrorKind::Malformed };
        let prefix = path.as_deref().map(|path| format!("{}: ", Text::from(path)));
        let cause = prefix.and_then(|prefix| message.strip_prefix(&prefix)).unwrap_or(&message);
        let (kind, path) = (kind.unwrap_or(implied), path.map(PathBuf::from));
        Ok(Self { kind, path, errno, message: cause.to_owned() })
    }
}
