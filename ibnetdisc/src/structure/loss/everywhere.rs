//! Losses that all hosts of a kind have alike, so that none is left to compare them with.
//!
//! The same ports would be dark if other hosts were off, so none of this is sure.

use std::collections::BTreeSet;

use super::layout::Role;
use super::{Doubt, Inquiry};
use crate::structure::Host;
use crate::structure::footprint::{FEW, Plugs};
use crate::structure::halves::Kind;
use crate::structure::lacking::Lack;
use crate::structure::numbering::names_missing_in_row;
use crate::structure::usual::grouped;

impl<'s, 'a> Inquiry<'s, 'a> {
    /// The leaves that are out of use and are no host's so far may be half the rails of all hosts.
    pub(super) fn find_halved_hosts(&mut self) {
        let structure = self.structure;
        let is_free = |&position: &usize| {
            let lost = &self.losses.switches[position];
            lost.hosts.is_empty() && lost.doubt != Some(Doubt::HostsAreOff)
        };
        let gone = self.unplaced_leaves().filter(is_free).count();
        let lacked = self.losses.lacks.iter().filter_map(|lack| structure.switch_index(lack.leaf?));
        let lacked = BTreeSet::from_iter(lacked);
        let mut bare = structure.bare_leaves();
        bare.retain(|&leaf| {
            let had_hosts = self.down[leaf].dark.iter().any(|port| port.role != Role::Up);
            had_hosts && !lacked.contains(&leaf)
        });

        let kinds = structure.halved_kinds(gone + bare.len());
        let hosts = Vec::from_iter(kinds.iter().flat_map(Kind::hosts_without_a_second_leaf));
        if gone > 0 || hosts.is_empty() {
            self.losses.halved_hosts = hosts;
            return;
        }
        let lacks = self.losses.lacks.iter().chain(&self.losses.likely_lacks);
        let mut told = BTreeSet::from_iter(lacks.map(|lack| lack.host.name()));
        told.extend(self.losses.one_rail_hosts.iter().map(|host| host.name()));
        let halves = self.halves_of_two_rails().into_values().flatten();
        let halves = BTreeSet::from_iter(halves.map(Host::name));
        for kind in &kinds {
            let is_likely = self.has_kept_a_host(kind) || structure.alternates_with(kind, &bare);
            let lacks = self.lacks_on_second_leaves(kind, &mut bare, |host| {
                (is_likely || halves.contains(host.name())) && !told.contains(host.name())
            });
            told.extend(lacks.iter().map(|lack| lack.host.name()));
            self.losses.likely_lacks.extend(lacks);
        }
        // With nothing else to go by, it is far likelier that the hosts of some leaves are off.
        let mut unclear = [std::mem::take(&mut self.losses.unclear_hosts), hosts].concat();
        unclear.retain(|host| told.insert(host.name()));
        self.losses.unclear_hosts = unclear;
    }

    /// Whether a second leaf still has a whole host, and a dark port for each of the others.
    fn has_kept_a_host(&self, kind: &Kind<'s, 'a>) -> bool {
        let hosts = kind.hosts_by_leaf();
        kind.seconds.iter().any(|(leaf, &second)| self.has_lost_cables_of(second, &hosts[leaf]))
    }

    /// What the `wanted` hosts of a kind lack, where a leaf has lost a cable for each. It takes that
    /// leaf from the `bare` ones, unless a whole host shows which it is.
    fn lacks_on_second_leaves(
        &self,
        kind: &Kind<'s, 'a>,
        bare: &mut Vec<usize>,
        wanted: impl Fn(&Host<'a>) -> bool,
    ) -> Vec<Lack<'s, 'a>> {
        let mut lacks = Vec::new();
        for (leaf, mut hosts) in kind.hosts_by_leaf() {
            hosts.retain(|host| wanted(host));
            let known = kind.seconds.get(&leaf).copied();
            let second = match known {
                Some(second) => self.has_lost_cables_of(second, &hosts).then_some(second),
                None => self.take_bare_leaf(bare, &hosts),
            };
            let Some(second) = second else { continue };
            for host in hosts {
                let lack = Lack::of_half(host);
                // Among several leaves of one host, the nearest bare one may be the next rack's.
                let is_placed = known.is_some() || host.leaves().all(|other| other == leaf);
                lacks.push(if is_placed { self.on_leaf(lack, second) } else { lack });
            }
        }
        lacks
    }

    /// If all hosts have lost an adapter and their leaves are left with others, a dark port lies
    /// between each host and the next, although no name is missing there.
    pub(super) fn find_thinned_hosts(&mut self) {
        let losses = &self.losses;
        let lacks = losses.lacks.iter().chain(&losses.likely_lacks).map(|lack| lack.host);
        let told = BTreeSet::from_iter(lacks.map(|host| &host.stem));
        let hosts =
            self.structure.hosts.iter().filter(|it| it.is_one() && !told.contains(&it.stem));
        let mut thinned = Vec::new();
        for kin in grouped(hosts.map(|host| (&host.stem, host))).values() {
            if kin.iter().all(|host| host.adapters.len() == kin[0].adapters.len()) {
                thinned.extend(self.thinned_among(kin));
            }
        }
        let names = BTreeSet::from_iter(thinned.iter().map(|host| host.name()));
        self.losses.unclear_hosts.retain(|host| !names.contains(host.name()));
        let lacks = thinned.into_iter().map(|host| Lack::of(host, host.adapters.len() + 1));
        self.losses.likely_lacks.extend(lacks);
    }

    /// Those of `kin`, which are in the order of their names, on whose leaves that shows.
    fn thinned_among(&self, kin: &[&'s Host<'a>]) -> Vec<&'s Host<'a>> {
        let mut places = Vec::new();
        for (position, host) in kin.iter().enumerate() {
            places.extend(host.leaves().map(|leaf| (leaf, position)));
        }
        let mut thinned = BTreeSet::new();
        for (leaf, mut positions) in grouped(places) {
            let adapters = positions.len();
            positions.dedup();
            // Chance could put a dark port between each of a few.
            if positions.len() <= 2 * FEW || self.down[leaf].dark.is_empty() {
                continue;
            }
            let plugs = Plugs::of(&Vec::from_iter(positions.iter().map(|&position| kin[position])));
            let dark = self.down[leaf].dark.iter().filter(|dark| dark.role != Role::Up);
            let between = dark.filter(|dark| plugs.surround(dark.port)).count();
            let row = &kin[positions[0]..=positions[positions.len() - 1]];
            let Some(missing) = names_missing_in_row(row) else { continue };
            // A host that is off has left the port of its lost adapter dark, and those of its others.
            let of_missing = missing.saturating_mul(adapters.div_ceil(positions.len()) + 1);
            if 4 * between.saturating_sub(of_missing) >= 3 * positions.len() {
                thinned.extend(positions);
            }
        }
        thinned.into_iter().map(|position| kin[position]).collect()
    }
}
