//! The serde form of a [`Routing`], as part of an observation. `docs/formats.md` lists the keys.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ibmad::types::{Guid, Lid};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::lanes::{LaneMap, Source};
use super::{AdaptiveRouting, Routing, Table};

#[derive(Serialize, Deserialize)]
struct Stored {
    from_files: bool,
    unicast: BTreeMap<Guid, StoredTable>,
    failed: Option<BTreeSet<Guid>>,
    owners: BTreeMap<Lid, Guid>,
    multicast: BTreeMap<Guid, Vec<(Lid, Vec<u8>)>>,
    multicast_is_whole: bool,
    members: BTreeMap<Lid, BTreeSet<Guid>>,
    levels: Vec<(Source, Vec<(Lid, u8)>)>,
    lanes: Vec<StoredLanes>,
    #[serde(default)]
    adaptive: AdaptiveRouting,
}

#[derive(Serialize, Deserialize)]
struct StoredTable {
    /// The port for each LID from 0, as two hex digits.
    ports: String,
    /// The first and last LID of each run that is not known.
    gaps: Vec<(u16, u16)>,
}

#[derive(Serialize, Deserialize)]
struct StoredLanes {
    switch: Guid,
    exit: u8,
    /// The first and last entry port that have this map.
    entries: (u8, u8),
    lanes: LaneMap,
}

impl Serialize for Routing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut unicast = BTreeMap::new();
        for (&switch, table) in &self.tables {
            let gaps = table.gaps.iter().map(|gap| (*gap.start(), *gap.end())).collect();
            unicast.insert(switch, StoredTable { ports: hex::encode(&table.exits), gaps });
        }
        let mut lanes = Vec::new();
        for (&(switch, exit), runs) in BTreeMap::from_iter(&self.lanes.maps) {
            for (entries, map) in runs {
                let entries = (*entries.start(), *entries.end());
                lanes.push(StoredLanes { switch, exit, entries, lanes: *map });
            }
        }
        let mut levels = Vec::from_iter(self.lanes.levels.clone());
        levels.sort();
        let stored = Stored {
            from_files: self.is_saved,
            unicast,
            failed: self.failed.clone(),
            owners: self.owners.iter().map(|(&lid, &guid)| (lid, guid)).collect(),
            multicast: self.multicast.tables.clone().into_iter().collect(),
            multicast_is_whole: self.multicast.is_all,
            members: self.multicast.members.clone(),
            levels,
            lanes,
            adaptive: self.adaptive.clone(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Routing {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let mut routing = Self::default();
        for (switch, table) in stored.unicast {
            let damaged = || de::Error::custom(format_args!("the table of {switch} is damaged"));
            routing.tables.insert(switch, Arc::new(table.restore().ok_or_else(damaged)?));
        }
        routing.adaptive = stored.adaptive;
        routing.is_saved = stored.from_files;
        routing.failed = stored.failed;
        routing.owners.extend(stored.owners);
        routing.multicast.tables.extend(stored.multicast);
        routing.multicast.is_all = stored.multicast_is_whole;
        routing.multicast.members = stored.members;
        routing.lanes.levels.extend(stored.levels);
        routing.lanes.sort();
        for StoredLanes { switch, exit, entries: (first, last), lanes } in stored.lanes {
            routing.lanes.maps.entry((switch, exit)).or_default().push((first..=last, lanes));
        }
        Ok(routing)
    }
}

impl StoredTable {
    fn restore(self) -> Option<Table> {
        let exits = hex::decode(self.ports).ok()?;
        let fits = exits.len() <= usize::from(Lid::MAX_UNICAST.get()) + 1;
        let are_gaps_in_order =
            self.gaps.iter().flat_map(|&(first, last)| [first, last]).is_sorted();
        let gaps = self.gaps.into_iter().map(|(first, last)| first..=last).collect();
        (fits && are_gaps_in_order).then_some(Table { exits, gaps })
    }
}
