//! The partitions, and the answer for two hosts, as text and as JSON.

use std::fmt;

use ibnetdisc::Fabric;
use ibnetdisc::names::{NameMap, host_list};
use ibnetdisc::partitions::{
    DEFAULT_PARTITION, MemberNames, Members, PartitionFile, Partitions, Reach,
};
use ibnetdisc::types::{PKey, Text};
use serde::Serialize;

/// Up to so many switches are named, and more are counted.
const FEW: usize = 3;

/// Every partition with its members.
#[derive(Debug, Serialize)]
pub struct List<'a> {
    partitions: Vec<Entry<'a>>,
    /// The ports that could not be read, or that no manager has configured yet.
    unknown: Members,
}

#[derive(Debug, Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    label: Label<'a>,
    full: Members,
    limited: Members,
}

/// It prints as `0x0010 (red)`.
#[derive(Debug, Serialize)]
struct Label<'a> {
    partition: PKey,
    name: Option<&'a str>,
}

impl<'a> Label<'a> {
    fn new(number: u16, file: Option<&'a PartitionFile>) -> Self {
        let default = (number == DEFAULT_PARTITION).then_some("Default");
        Self { partition: PKey::new(number), name: file.and_then(|it| it.name(number)).or(default) }
    }
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.partition)?;
        self.name.map_or(Ok(()), |name| write!(f, " ({})", Text::from(name)))
    }
}

impl<'a> List<'a> {
    /// Names the members, and the partitions that `file` knows.
    pub fn new(
        fabric: &Fabric,
        partitions: &Partitions,
        names: &NameMap,
        file: Option<&'a PartitionFile>,
    ) -> Self {
        let members = MemberNames::new(fabric, names);
        let mut entries = Vec::new();
        for partition in partitions.list(fabric) {
            let (full, limited) = (members.of(partition.full()), members.of(partition.limited()));
            entries.push(Entry { label: Label::new(partition.number(), file), full, limited });
        }
        Self { partitions: entries, unknown: members.of(&partitions.unknown(fabric)) }
    }
}

impl fmt::Display for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for entry in &self.partitions {
            writeln!(f, "{}", entry.label)?;
            write_members(f, "  full", &entry.full)?;
            write_members(f, "  limited", &entry.limited)?;
        }
        write_members(f, "not known", &self.unknown)
    }
}

fn write_members(f: &mut fmt::Formatter<'_>, heading: &str, members: &Members) -> fmt::Result {
    let mut parts = Vec::new();
    if !members.hosts.is_empty() {
        parts.push(host_list(members.hosts.iter().map(String::as_str)));
    }
    parts.extend(members.adapters.iter().cloned());
    match members.switches.len() {
        ..=FEW => parts.extend(members.switches.iter().cloned()),
        count => parts.push(format!("{count} switches")),
    }
    if parts.is_empty() { Ok(()) } else { writeln!(f, "{heading:11}{}", parts.join(", ")) }
}

/// Whether two hosts can talk, and through what.
#[derive(Debug, Serialize)]
pub struct Answer<'a> {
    #[serde(skip)]
    hosts: [&'a str; 2],
    reachable: Option<bool>,
    partitions: Vec<PKey>,
    #[serde(skip)]
    labels: Vec<String>,
}

impl<'a> Answer<'a> {
    /// The answer for the hosts that the user called so.
    pub fn new(hosts: [&'a str; 2], reach: &Reach, file: Option<&PartitionFile>) -> Self {
        let numbers = reach.partitions().iter().copied();
        Self {
            hosts,
            reachable: reach.is_reachable(),
            partitions: numbers.clone().map(PKey::new).collect(),
            labels: numbers.map(|number| Label::new(number, file).to_string()).collect(),
        }
    }
}

impl fmt::Display for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b] = self.hosts.map(Text::from);
        match self.reachable {
            Some(true) => writeln!(f, "{a} and {b} can talk through {}", self.labels.join(", ")),
            Some(false) => writeln!(
                f,
                "{a} and {b} cannot talk: they share no partition in which one is a full member"
            ),
            None => writeln!(
                f,
                "it is not known whether {a} and {b} can talk: a port was not read, or is not configured yet"
            ),
        }
    }
}
