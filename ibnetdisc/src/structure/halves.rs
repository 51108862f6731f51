//! Hosts that may all have lost half of their rails.
//!
//! Then none has more adapters than another, and they look as if they were built so. All that shows
//! is as many leaves out of use as they have left.

use std::collections::{BTreeMap, BTreeSet};

use super::footprint::FEW;
use super::numbering::{names_missing_before, names_missing_in_row};
use super::usual::{counts, grouped};
use super::{Host, Structure};

/// Hosts are built with no more rails than this.
const MOST_RAILS: usize = 8;

/// Hosts of one [family](Host::family) that have as many adapters.
pub(super) struct Kind<'s, 'a> {
    hosts: Vec<&'s Host<'a>>,
    /// The leaves on which most adapters are theirs.
    pub(super) leaves: BTreeSet<usize>,
    /// For some of those, the second leaf of a host there that has twice as many adapters.
    pub(super) seconds: BTreeMap<usize, usize>,
}

impl<'s, 'a> Kind<'s, 'a> {
    /// How many leaves would be out of use if they had had a second for each of theirs. `None` if
    /// they cannot have had any.
    pub(super) fn leaves_to_be_idle(&self) -> Option<usize> {
        let count = self.leaves.len() - self.seconds.len();
        (count > 0 && 2 * self.hosts[0].adapters.len() <= MOST_RAILS).then_some(count)
    }

    /// The hosts whose second leaves those would be.
    pub(super) fn hosts_without_a_second_leaf(&self) -> impl Iterator<Item = &'s Host<'a>> {
        let is_alone = |leaf| self.leaves.contains(&leaf) && !self.seconds.contains_key(&leaf);
        self.hosts.iter().copied().filter(move |host| host.leaves().any(is_alone))
    }

    pub(super) fn hosts_by_leaf(&self) -> BTreeMap<usize, Vec<&'s Host<'a>>> {
        let mut plugs = Vec::new();
        for &host in &self.hosts {
            let leaves = counts(host.leaves()).into_keys();
            plugs.extend(leaves.filter(|leaf| self.leaves.contains(leaf)).map(|leaf| (leaf, host)));
        }
        grouped(plugs)
    }
}

/// The second leaf of each of `leaves` that one of the `larger` hosts is on, if half of that host's
/// leaves are others.
fn second_leaves(leaves: &BTreeSet<usize>, larger: &[&Host<'_>]) -> BTreeMap<usize, usize> {
    let mut seconds = BTreeMap::new();
    for host in larger {
        let (ours, others): (Vec<_>, Vec<_>) =
            counts(host.leaves()).into_keys().partition(|leaf| leaves.contains(leaf));
        if ours.len() == others.len() {
            seconds.extend(ours.into_iter().zip(others));
        }
    }
    seconds
}

impl<'a> Structure<'a> {
    /// The kinds whose other rails may have been on so many `idle` leaves, which are gone or bare.
    pub(super) fn halved_kinds(&self, idle: usize) -> Vec<Kind<'_, 'a>> {
        if idle == 0 {
            return Vec::new();
        }
        let mut kinds = self.kinds();
        let unexplained = idle.saturating_sub(self.leaves_of_absent_hosts(&kinds, idle));
        kinds.retain(|kind| kind.leaves_to_be_idle().is_some_and(|count| count <= unexplained));
        kinds
    }

    /// Whether one of the `bare` leaves comes between each leaf of a kind and the next, by their
    /// names, although the names of the hosts run on. A rack that is off would leave a gap in those.
    pub(super) fn alternates_with(&self, kind: &Kind<'_, 'a>, bare: &[usize]) -> bool {
        // Namesakes are in the order of their GUIDs, which says nothing of where they stand.
        if kind.leaves.iter().chain(bare).any(|&leaf| self.switches[leaf].is_name_shared) {
            return false;
        }
        let mut firsts = Vec::from_iter(kind.hosts.iter().filter_map(|host| host.leaves().min()));
        firsts.dedup();
        let is_parted = |pair: &[usize]| bare.iter().any(|leaf| (pair[0]..pair[1]).contains(leaf));
        let missing = names_missing_in_row(&kind.hosts);
        firsts.len() > 1
            && firsts.windows(2).all(is_parted)
            && missing.is_some_and(|missing| missing <= kind.hosts.len() / 4)
    }

    pub(super) fn kinds(&self) -> Vec<Kind<'_, 'a>> {
        let hosts = self.hosts.iter().filter(|host| host.is_one());
        let mut families = grouped(hosts.map(|host| (host.family(), host)));
        // Nobody gives a server or two a leaf for each rail.
        families.retain(|_, hosts| hosts.len() > FEW);
        let by_size = |hosts: Vec<_>| {
            grouped(hosts.into_iter().map(|host: &Host<'a>| (host.adapters.len(), host)))
        };
        let mut kinds = Vec::new();
        for sizes in families.into_values().map(by_size) {
            for (size, hosts) in &sizes {
                let mut plugs = counts(hosts.iter().flat_map(|host| host.leaves()));
                plugs.retain(|&leaf, plugs| {
                    let leaf = &self.switches[leaf];
                    leaf.tier == Some(1) && 2 * *plugs > leaf.endpoints
                });
                let leaves = plugs.into_keys().collect();
                let mut larger = sizes.get(&(2 * size)).cloned().unwrap_or_default();
                larger.retain(|host| host.stem == hosts[0].stem && hosts[0].is_part_of(host));
                let seconds = second_leaves(&leaves, &larger);
                kinds.push(Kind { hosts: hosts.clone(), leaves, seconds });
            }
        }
        kinds
    }

    /// How many of the `idle` leaves had hosts of their own, going by the rows of names that are missing.
    fn leaves_of_absent_hosts(&self, kinds: &[Kind<'_, 'a>], idle: usize) -> usize {
        let families = grouped(self.hosts.iter().map(|host| (host.family(), host)));
        let mut leaves = 0;
        for (family, kinds) in grouped(kinds.iter().map(|kind| (kind.hosts[0].family(), kind))) {
            let hosts = &families[&family];
            let in_use: usize = kinds.iter().map(|kind| kind.leaves.len()).sum();
            for missing in names_missing_before(hosts) {
                // The gap must fill three quarters of a leaf, as a few neighbours may be off.
                let filled =
                    missing.saturating_mul(in_use).saturating_add(hosts.len() / 4) / hosts.len();
                // A longer gap, as from `gpu116` to `gpu201`, is only how the racks are numbered.
                if filled <= idle {
                    leaves += filled;
                }
            }
        }
        leaves
    }
}
