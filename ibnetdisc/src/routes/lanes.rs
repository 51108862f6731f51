//! The service levels of paths, and the virtual lanes that switches put them on.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use ibmad::types::{Guid, Lid};

use crate::Port;

/// How the start of a path is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "snapshot", serde(rename_all = "snake_case"))]
pub(crate) enum Source {
    Lid(Lid),
    /// That of the port, or of its node.
    Guid(Guid),
}

/// The lane of each service level.
pub(crate) type LaneMap = [u8; 16];

/// The maps of one exit, for runs of entry ports. Most exits have one run.
type ByEntry = Vec<(RangeInclusive<u8>, LaneMap)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Lanes {
    /// The destinations of each source with their levels, in order. A pair may have several.
    pub(super) levels: HashMap<Source, Vec<(Lid, u8)>>,
    pub(super) maps: HashMap<(Guid, u8), ByEntry>,
}

impl Lanes {
    /// Call [`Self::sort`] after the last.
    pub(crate) fn add_level(&mut self, from: Source, to: Lid, level: u8) {
        self.levels.entry(from).or_default().push((to, level));
    }

    pub(crate) fn sort(&mut self) {
        for levels in self.levels.values_mut() {
            levels.sort_unstable();
            levels.dedup();
        }
    }

    pub(crate) fn add_map(&mut self, switch: Guid, entry: u8, exit: u8, map: LaneMap) {
        let runs = self.maps.entry((switch, exit)).or_default();
        match runs.last_mut() {
            Some((run, last)) if *last == map && run.end().checked_add(1) == Some(entry) => {
                *run = *run.start()..=entry;
            }
            _ => runs.push((entry..=entry, map)),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.levels.is_empty() && self.maps.is_empty()
    }

    pub(super) fn join(&mut self, other: Self) {
        for (source, levels) in other.levels {
            self.levels.entry(source).or_default().extend(levels);
        }
        for (exit, runs) in other.maps {
            self.maps.entry(exit).or_default().extend(runs);
        }
        self.sort();
    }

    /// The paths from `host` whose levels are known.
    pub(super) fn paths(&self, host: Port<'_>) -> impl Iterator<Item = (Lid, u8)> {
        self.lists(host).flatten().copied()
    }

    pub(super) fn knows(&self, host: Port<'_>, to: Lid) -> bool {
        self.lists(host).any(|list| list.binary_search_by_key(&to, |&(lid, _)| lid).is_ok())
    }

    /// The lane on which a packet of `level` leaves by `exit`, if it came in by the port `entry`.
    pub(super) fn lane(&self, entry: u8, exit: Port<'_>, level: u8) -> Option<u8> {
        let mut names = [Some(exit.node().guid()), exit.guid()].into_iter().flatten();
        let runs = names.find_map(|switch| self.maps.get(&(switch, exit.number())));
        let map = runs.and_then(|runs| runs.iter().rfind(|(run, _)| run.contains(&entry)));
        let lane = map.and_then(|(_, map)| map.get(usize::from(level)).copied());
        lane.or(has_one_lane(exit).then_some(0))
    }

    fn lists(&self, host: Port<'_>) -> impl Iterator<Item = &Vec<(Lid, u8)>> {
        let guids = [host.guid(), Some(host.node().guid())].into_iter().flatten();
        let names = host.lid().map(Source::Lid).into_iter().chain(guids.map(Source::Guid));
        names.filter_map(|name| self.levels.get(&name))
    }
}

pub(super) fn has_one_lane(port: Port<'_>) -> bool {
    const ONLY_VL0: u8 = 1;
    port.port_info().is_some_and(|info| info.operational_vls() == ONLY_VL0)
}
