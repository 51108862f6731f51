//! Hosts that may all have lost half of their rails.
//!
//! Then none has more adapters than another, and they look as if they were built so. All that shows
//! is as many leaves out of use as they have left.

use std::collections::BTreeSet;

use super::footprint::FEW;
use super::numbering::names_missing_before;
use super::usual::{counts, grouped};
use super::{Host, Structure};

/// Hosts are built with no more rails than this.
const MOST_RAILS: usize = 8;

/// Hosts of one [family](Host::family) that have as many adapters.
pub(super) struct Kind<'s, 'a> {
    hosts: Vec<&'s Host<'a>>,
    /// The leaves on which most adapters are theirs.
    pub(super) leaves: BTreeSet<usize>,
}

impl Kind<'_, '_> {
    /// Whether they could have had a second leaf for each of theirs.
    pub(super) fn may_be_halved(&self) -> bool {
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

    pub(super) fn kinds(&self) -> Vec<Kind<'_, 'a>> {
        let hosts = self.hosts.iter().filter(|host| host.is_one());
        let mut families = grouped(hosts.map(|host| (host.family(), host)));
        // Nobody gives a server or two a leaf for each rail.
        families.retain(|_, hosts| hosts.len() > FEW);
        let by_size = |hosts: Vec<_>| {
            grouped(hosts.into_iter().map(|host: &Host<'a>| (host.adapters.len(), host)))
        };
        let mut kinds = Vec::new();
        for (_, hosts) in families.into_values().flat_map(by_size) {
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
