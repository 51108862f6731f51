//! The one serde form of a finding and of a place, which every tool prints.
//!
//! The readers also take the form that version 1 of a monitor's state holds: a `subject` for the
//! `id`, the `name` of a custom check, `work` for `tasks`, and no symptoms.

use serde::de::Error;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::symptom::TextSymptom;
use super::work::Work;
use super::{Check, Finding, Place, Severity, Symptom};
use crate::types::Guid;

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut form = serializer.serialize_struct("Finding", 12)?;
        form.serialize_field("id", &self.id())?;
        form.serialize_field("check", self.name())?;
        form.serialize_field("checks", &Vec::from_iter(self.checks()))?;
        form.serialize_field("severity", &self.severity)?;
        form.serialize_field("ends", &self.ends)?;
        form.serialize_field("evidence", &self.evidence)?;
        form.serialize_field("advice", &self.advice)?;
        form.serialize_field("affected", &self.affected)?;
        form.serialize_field("culprits", self.culprits())?;
        form.serialize_field("hosts", self.hosts())?;
        form.serialize_field("symptoms", &self.symptoms)?;
        form.serialize_field("tasks", &self.work)?;
        form.end()
    }
}

#[derive(Deserialize)]
#[serde(rename = "Finding")]
struct FindingForm {
    id: Option<String>,
    subject: Option<String>,
    check: String,
    name: Option<String>,
    #[serde(default)]
    checks: Vec<String>,
    severity: Severity,
    ends: Vec<Place>,
    evidence: Vec<String>,
    advice: String,
    affected: Vec<Place>,
    culprits: Option<Vec<Place>>,
    #[serde(default)]
    hosts: Vec<String>,
    symptoms: Option<Vec<Symptom>>,
    #[serde(default, alias = "work")]
    tasks: Work,
    #[serde(default)]
    weight: u64,
}

impl<'de> Deserialize<'de> for Finding {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let form = FindingForm::deserialize(source)?;
        let name = form.name.unwrap_or(form.check);
        let in_id = || form.id.as_ref()?.strip_prefix(&name)?.strip_prefix(':').map(str::to_owned);
        let Some(subject) = form.subject.or_else(in_id) else {
            return Err(D::Error::custom(format_args!("a finding's id must begin `{name}:`")));
        };
        if form.evidence.is_empty() {
            return Err(D::Error::custom("a finding must have evidence"));
        }
        let built_in = Check::all().find(|&check| check != Check::Custom && check.name() == name);
        let as_text = || {
            form.evidence.iter().cloned().map(|text| TextSymptom::Text { text }.into()).collect()
        };
        Ok(Self {
            check: built_in.unwrap_or(Check::Custom),
            name: built_in.is_none().then_some(name),
            merged: form.checks.iter().skip(1).filter_map(|check| check.parse().ok()).collect(),
            severity: form.severity,
            subject,
            ends: form.ends,
            affected: form.affected,
            culprits: form.culprits,
            hosts: form.hosts.into(),
            symptoms: form.symptoms.unwrap_or_else(as_text),
            evidence: form.evidence,
            advice: form.advice.into(),
            weight: form.weight,
            work: form.tasks,
        })
    }
}

/// `name`, `guid` and `port`. The GUID is also there as `node`, as the events of a monitor call it.
impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut form = serializer.serialize_struct("Place", 4)?;
        form.serialize_field("name", &self.name)?;
        form.serialize_field("guid", &self.node)?;
        form.serialize_field("port", &self.port)?;
        form.serialize_field("node", &self.node)?;
        form.end()
    }
}

#[derive(Deserialize)]
#[serde(rename = "Place")]
struct PlaceForm {
    name: String,
    guid: Option<Guid>,
    port: Option<u8>,
    node: Option<Guid>,
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let PlaceForm { name, guid, port, node } = PlaceForm::deserialize(source)?;
        Ok(Self { node: guid.or(node), port, name })
    }
}
