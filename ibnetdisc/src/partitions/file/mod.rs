//! OpenSM's `partitions.conf`: what each port is meant to be a member of.

mod parse;

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use foldhash::HashMap;

use super::membership::key_of;
use super::{DEFAULT_PARTITION, Membership};
use crate::format::{FormatError, text};
use crate::types::{Guid, NodeType};

/// Every port of the largest subnet in thirty partitions.
const MAX_SIZE: u64 = 64 << 20;

/// The rules of a `partitions.conf`, read as OpenSM reads them.
///
/// A rule is `Name=PKey,flags : members ;`, and a later rule for a port replaces an earlier one.
/// Before the first, every port is a limited member of the default partition, and the manager's a
/// full one. Flags that only concern multicast are passed over.
///
/// ```
/// use ibnetdisc::partitions::PartitionFile;
/// use ibnetdisc::types::{Guid, NodeType};
///
/// let file: PartitionFile = "red=0x10, defmember=full : 0x2c903001, 0x2c903002=limited ;".parse()?;
/// let membership = file.membership(Guid::new(0x2c903001), NodeType::CA, false);
/// assert_eq!(membership.to_string(), "0x8010, 0x7fff");
/// assert_eq!(file.name(0x10), Some("red"));
/// # Ok::<(), ibnetdisc::format::FormatError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Rules", into = "Rules"))]
#[doc(alias = "partitions.conf")]
pub struct PartitionFile {
    rules: Rules,
    /// The positions of the entries that name each member.
    by_member: HashMap<Member, Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Rules {
    /// Every partition, with an empty name if it has none.
    names: BTreeMap<u16, String>,
    /// In the order of the file.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Entry {
    partition: u16,
    member: Member,
    is_full: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
enum Member {
    All,
    Adapters,
    Switches,
    Routers,
    /// The master subnet manager's port.
    Manager,
    Port(Guid),
}

impl Rules {
    /// What OpenSM sets up before it reads the file.
    fn new() -> Self {
        let entry = |member, is_full| Entry { partition: DEFAULT_PARTITION, member, is_full };
        Self {
            names: [(DEFAULT_PARTITION, "Default".to_owned())].into(),
            entries: vec![entry(Member::All, false), entry(Member::Manager, true)],
        }
    }
}

impl PartitionFile {
    /// Reads a file of up to 64 MiB. An error names the line.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        text::load_with(path.as_ref(), MAX_SIZE, str::parse)
    }

    /// What the file calls a partition. It is safe to print.
    pub fn name(&self, partition: u16) -> Option<&str> {
        self.rules.names.get(&partition).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// What the file gives the end port with this port GUID.
    pub fn membership(&self, port: Guid, node_type: NodeType, is_master: bool) -> Membership {
        let of_type = match node_type {
            NodeType::SWITCH => Member::Switches,
            NodeType::ROUTER => Member::Routers,
            _ => Member::Adapters,
        };
        let mut positions: Vec<usize> = Vec::new();
        for member in [Member::All, of_type, Member::Port(port), Member::Manager] {
            if member != Member::Manager || is_master {
                positions.extend(self.by_member.get(&member).into_iter().flatten());
            }
        }
        positions.sort_unstable();
        let mut last = BTreeMap::new();
        for entry in positions.into_iter().map(|at| self.rules.entries[at]) {
            last.insert(entry.partition, entry.is_full);
        }
        last.into_iter().map(|(partition, is_full)| key_of(partition, is_full)).collect()
    }
}

impl From<Rules> for PartitionFile {
    fn from(rules: Rules) -> Self {
        // Only the last word on a member counts, so a file that repeats `ALL` costs no more.
        let mut last = HashMap::default();
        for (at, entry) in rules.entries.iter().enumerate() {
            last.insert((entry.member, entry.partition), at);
        }
        let mut by_member = HashMap::<_, Vec<_>>::default();
        for (at, entry) in rules.entries.iter().enumerate() {
            if last[&(entry.member, entry.partition)] == at {
                by_member.entry(entry.member).or_default().push(at);
            }
        }
        Self { rules, by_member }
    }
}

impl From<PartitionFile> for Rules {
    fn from(file: PartitionFile) -> Self {
        file.rules
    }
}

impl FromStr for PartitionFile {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self, FormatError> {
        parse::rules(&text::tidy(text)).map(Self::from)
    }
}
