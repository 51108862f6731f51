//! Hosts that may all have lost half of their rails.
//!
//! Then none has more adapters than another, and they look as if they were built so. All that shows
//! is as many leaves out of use as they have left.

use std::collections::BTreeSet;

use super::numbering::names_missing_before;
use super::usual::{counts, grouped};
use super::{Host, Structure};

/// Hosts are built with no more rails than this.
const MOST_RAILS: usize = 8;

/// Hosts whose names differ only in their numbers, and that have as many adapters.
struct Kind<'s, 'a> {
    hosts: Vec<&'s Host<'a>>,
    /// The leaves on which most adapters are theirs.
    leaves: BTreeSet<usize>,
}

impl Kind<'_, '_> {
    /// Whether they could have had a second leaf for each of theirs.
    fn may_be_halved(&self) -> bool {
        !self.leaves.is_empty() && 2 * self.hosts[0].adapters.len() <= MOST_RAILS
    }
}

impl<'a> Structure<'a> {
    /// The hosts whose other rails may have been on so many `idle` leaves, which are gone or bare.
    pub(super) fn halved_hosts(&self, idle: usize) -> Vec<&Host<'a>> {
        if idle == 0 {
            return Vec::new();
        }
        let kinds = self.kinds();
        let unexplained = idle.saturating_sub(self.leaves_of_absent_hosts(&kinds, idle));
        let mut hosts = Vec::new();
        for kind in kinds {
            if kind.may_be_halved() && kind.leaves.len() <= unexplained {
                let is_on_them =
                    |host: &&Host<'a>| host.leaves().any(|it| kind.leaves.contains(&it));
                hosts.extend(kind.hosts.iter().copied().filter(is_on_them));
            }
        }
        hosts
    }

    /// The switches whose dark ports would show that some of `hosts` are [halved](Self::halved_hosts):
    /// the spines and the bare leaves. There are none if those have no room for so many leaves.
    pub(super) fn witnesses_of_halving(&self, hosts: &[&Host<'a>]) -> Vec<usize> {
        let is_spine = |&index: &usize| self.switches[index].tier == Some(2);
        let spines = Vec::from_iter((0..self.switches.len()).filter(is_spine));
        let room: usize = spines.iter().map(|&spine| self.switches[spine].vacancies()).sum();
        let bare = self.bare_leaves();
        let own = BTreeSet::from_iter(hosts.iter().flat_map(|host| host.leaves()));
        for kind in self.kinds() {
            if !kind.may_be_halved() || kind.leaves.is_disjoint(&own) {
                continue;
            }
            let uplinks = kind.leaves.iter().map(|&leaf| self.switches[leaf].trunks()).min();
            let to_be_gone = kind.leaves.len().saturating_sub(bare.len());
            if to_be_gone * uplinks.unwrap_or(0) <= room {
                return [spines, bare].concat();
            }
        }
        Vec::new()
    }

    fn kinds(&self) -> Vec<Kind<'_, 'a>> {
        let hosts = self.hosts.iter().filter(|host| host.is_one());
        let mut kinds = Vec::new();
        for hosts in
            grouped(hosts.map(|host| ((&host.stem, host.adapters.len()), host))).into_values()
        {
            let mut plugs = counts(hosts.iter().flat_map(|host| host.leaves()));
            plugs.retain(|&leaf, plugs| {
                let leaf = &self.switches[leaf];
                leaf.tier == Some(1) && 2 * *plugs > leaf.endpoints
            });
            kinds.push(Kind { hosts, leaves: plugs.into_keys().collect() });
        }
        kinds
    }

    /// How many of the `idle` leaves had hosts of their own, going by the rows of names that are missing.
    fn leaves_of_absent_hosts(&self, kinds: &[Kind<'_, 'a>], idle: usize) -> usize {
        let stems = grouped(self.hosts.iter().map(|host| (&host.stem, host)));
        let mut leaves = 0;
        for (stem, kinds) in grouped(kinds.iter().map(|kind| (&kind.hosts[0].stem, kind))) {
            let hosts = &stems[stem];
            let in_use: usize = kinds.iter().map(|kind| kind.leaves.len()).sum();
            for missing in names_missing_before(hosts) {
                let filled =
                    missing.saturating_mul(in_use).saturating_add(hosts.len() / 2) / hosts.len();
                // A longer gap, as from `gpu116` to `gpu201`, is only how the racks are numbered.
                if filled <= idle {
                    leaves += filled;
                }
            }
        }
        leaves
    }
}
