//! The serde form of a memory. `docs/monitoring.md` lists its keys.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::errors::Burst;
use super::faults::Faults;
use super::history::History;
use super::known::{Known, KnownLink, KnownNode};
use super::managers::{KnownManagers, Master};
use super::time::{Clock, Moment};
use super::{Fault, Memory, Rules, ViolationHistory};
use crate::PortKey;
use crate::format::stored::{Form, Name, Version};
use crate::health::Finding;
use crate::phy::ErrorHistory;
use crate::types::{Counter, Guid, Text};

impl Form for Memory {
    const NAME: &str = "ibnetdisc-monitor";
    const VERSION: u32 = 2;
    const NOUN: &str = "state of a monitor";
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: Name<Memory>,
    version: Version<Memory>,
    #[serde(default)]
    clock: Clock,
    /// The one rule that a checkup needs to judge the last look again.
    host_grace_ms: Option<u64>,
    #[serde(default)]
    has_compared: bool,
    master: Option<Master>,
    #[serde(default)]
    standbys: Cow<'a, [PortKey]>,
    last_standby: Option<PortKey>,
    faults: Cow<'a, [Fault]>,
    #[serde(default)]
    pending: Cow<'a, [Fault]>,
    nodes: Cow<'a, BTreeMap<Guid, Box<KnownNode>>>,
    cables: Vec<Cow<'a, KnownLink>>,
    #[serde(default)]
    retired: Cow<'a, BTreeSet<PortKey>>,
    #[serde(default)]
    history: Cow<'a, History>,
    #[serde(default, skip_serializing_if = "ViolationHistory::is_empty")]
    violations: Cow<'a, ViolationHistory>,
    #[serde(default, skip_serializing_if = "ErrorHistory::is_empty")]
    bit_errors: Cow<'a, ErrorHistory>,
    /// Only in version 1, which has no counters.
    #[serde(default, skip_serializing)]
    bursts: BTreeMap<String, BurstV1>,
}

#[derive(Deserialize)]
struct BurstV1 {
    finding: Finding,
    last: Moment,
    is_repeated: bool,
    is_open: bool,
}

impl Serialize for Memory {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            format: Name::default(),
            version: Version::default(),
            clock: self.clock,
            host_grace_ms: u64::try_from(self.rules.host_grace.as_millis()).ok(),
            has_compared: self.has_compared,
            master: self.managers.master,
            standbys: Cow::Borrowed(&self.managers.standbys),
            last_standby: self.managers.last_standby,
            faults: Cow::Borrowed(&self.faults.open),
            pending: Cow::Borrowed(&self.faults.pending),
            nodes: Cow::Borrowed(&self.known.nodes),
            cables: self.known.all_links().map(Cow::Borrowed).collect(),
            retired: Cow::Borrowed(&self.retired),
            history: Cow::Borrowed(&self.history),
            violations: Cow::Borrowed(&self.violations),
            bit_errors: Cow::Borrowed(&self.bit_errors),
            bursts: BTreeMap::new(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Memory {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(source)?;
        let links = stored.cables.into_iter().map(Cow::into_owned);
        let mut known = restore(stored.nodes.into_owned(), links).map_err(de::Error::custom)?;
        for (id, burst) in stored.bursts {
            // Version 1 held errors for a while even after their cable had been replugged.
            if let Some((port, counter, burst)) = burst.migrate() {
                if let Some(link) = known.link_in_mut(port) {
                    link.counts[usize::from(link.ends[0] != port)].restore(counter, burst);
                }
            } else {
                return Err(de::Error::custom(format_args!(
                    "the errors of {id:.60} make no sense"
                )));
            }
        }
        let mut rules = Rules::new();
        if let Some(grace) = stored.host_grace_ms {
            rules = rules.host_grace(Duration::from_millis(grace));
        }
        let (standbys, last_standby) = (stored.standbys.into_owned(), stored.last_standby);
        Ok(Self {
            rules,
            clock: stored.clock,
            known,
            retired: stored.retired.into_owned(),
            managers: KnownManagers { master: stored.master, standbys, last_standby },
            faults: Faults {
                open: stored.faults.into_owned(),
                pending: stored.pending.into_owned(),
            },
            history: stored.history.into_owned(),
            violations: stored.violations.into_owned(),
            bit_errors: stored.bit_errors.into_owned(),
            has_compared: stored.has_compared,
            is_between_sweeps: false,
        })
    }
}

/// Refuses links that contradict each other or the nodes.
fn restore(
    nodes: BTreeMap<Guid, Box<KnownNode>>,
    links: impl Iterator<Item = KnownLink>,
) -> Result<Known, String> {
    let mut known = Known::default();
    known.nodes = nodes;
    for node in known.nodes.values_mut() {
        for text in [&mut node.name].into_iter().chain(&mut node.host) {
            *text = Text::from(text.as_str()).to_string();
        }
    }
    for link in links {
        for end in link.ends {
            if !known.nodes.contains_key(&end.node()) {
                return Err(format!("the cable in {end} is of a node that is not listed"));
            }
            if known.link_in(end).is_some() {
                return Err(format!("there are two cables in {end}"));
            }
        }
        known.plug(link);
    }
    Ok(known)
}

impl BurstV1 {
    /// Its figures are only in its evidence: `SymbolErrorCounter grew by 4 to 9 at leaf-1 port 2`.
    fn migrate(self) -> Option<(PortKey, Counter, Burst)> {
        let (counter, rest) = self.finding.evidence().first()?.split_once(" grew by ")?;
        let (growth, rest) = rest.split_once(" to ")?;
        let (reached, place) = rest.split_once(" at ")?;
        let ends = self.finding.ends();
        // A node may have been renamed since the errors were counted.
        let end = ends.iter().find(|end| end.to_string() == place).or(ends.first())?;
        let burst = Burst {
            growth: growth.parse().ok()?,
            reached: reached.parse().ok()?,
            began: self.last,
            last: self.last,
            severity: self.finding.severity(),
            is_repeated: self.is_repeated,
            is_open: self.is_open,
        };
        Some((end.key()?, counter.parse().ok()?, burst))
    }
}
