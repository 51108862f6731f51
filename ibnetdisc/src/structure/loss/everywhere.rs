//! Losses that all hosts of a kind have alike, so that none is left to compare them with.
//!
//! The same ports would be dark if other hosts were off, so none of this is sure.

use std::collections::BTreeSet;

use super::layout::Role;
use super::{Doubt, Inquiry};
use crate::structure::Host;
use crate::structure::footprint::{FEW, Plugs};
use crate::structure::lacking::Lack;
use crate::structure::numbering::{are_in_a_row, names_missing_before};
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

        let hosts = structure.halved_hosts(gone + bare.len());
        if gone > 0 || hosts.is_empty() {
            self.losses.halved_hosts = hosts;
            return;
        }
        let lacks = self.losses.lacks.iter().chain(&self.losses.likely_lacks);
        let mut told = BTreeSet::from_iter(lacks.map(|lack| lack.host.name()));
        told.extend(self.losses.one_rail_hosts.iter().map(|host| host.name()));
        let halved = BTreeSet::from_iter(hosts.iter().map(|host| host.name()));
        for mut halves in self.halves_of_two_rails().into_values() {
            halves.retain(|host| halved.contains(host.name()) && !told.contains(host.name()));
            let Some(leaf) = self.take_bare_leaf(&mut bare, &halves) else { continue };
            for host in halves {
                let lack = self.on_leaf(Lack::of(host, 2 * host.adapters.len()), leaf);
                self.losses.likely_lacks.push(lack);
                told.insert(host.name());
            }
        }
        // With no like that has more, it is far likelier that the hosts of some leaves are off.
        let mut unclear = [std::mem::take(&mut self.losses.unclear_hosts), hosts].concat();
        unclear.retain(|host| told.insert(host.name()));
        self.losses.unclear_hosts = unclear;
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
            // Names that count by several numbers do not show all that are missing.
            if !row[1..].iter().all(|host| are_in_a_row(row[0], host)) {
                continue;
            }
            let missing =
                names_missing_before(row).into_iter().skip(1).fold(0, usize::saturating_add);
            // A host that is off has left the port of its lost adapter dark, and those of its others.
            let of_missing = missing.saturating_mul(adapters.div_ceil(positions.len()) + 1);
            if 4 * between.saturating_sub(of_missing) >= 3 * positions.len() {
                thinned.extend(positions);
            }
        }
        thinned.into_iter().map(|position| kin[position]).collect()
    }
}
