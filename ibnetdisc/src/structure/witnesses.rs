//! The switches whose ports that are down must be read, to judge a few hosts as a whole look would.

use std::collections::BTreeSet;

use super::usual::{counts, grouped};
use super::{Host, Structure};

impl<'a> Structure<'a> {
    /// The switches whose dark ports may show what these hosts have lost, or that they have not.
    pub(crate) fn witnesses(&self, hosts: &[&Host<'a>]) -> BTreeSet<usize> {
        let mut switches = self.witnesses_of_cuts(hosts);
        switches.extend(self.witnesses_of_spines(&switches));
        switches.extend(self.witnesses_of_halving(hosts));
        switches
    }

    /// The leaves of the hosts and of their like, and those that are bare or nearly so if their
    /// group is short of a rail.
    fn witnesses_of_cuts(&self, hosts: &[&Host<'a>]) -> BTreeSet<usize> {
        let mut own = BTreeSet::new();
        for host in hosts {
            own.extend(host.leaves().map(|leaf| (leaf, &host.stem)));
        }
        let mut leaves = BTreeSet::new();
        for host in self.hosts.iter().filter(|host| host.is_one()) {
            if host.leaves().any(|leaf| own.contains(&(leaf, &host.stem))) {
                leaves.extend(host.leaves());
            }
        }
        let mut groups = hosts.iter().filter_map(|host| host.rail_group);
        if groups.any(|number| self.rail_groups[number - 1].is_short_of_a_rail()) {
            leaves.extend(self.bare_leaves());
            // The bare ones only add up without the groups that have a host left on that rail.
            for group in self.rail_groups.iter().filter(|group| group.is_short_of_a_rail()) {
                let used = self.own_hosts(group).into_iter().flat_map(Host::leaves);
                leaves.extend(used.filter(|&leaf| self.switches[leaf].rail_group.is_none()));
            }
        }
        leaves
    }

    /// A spine that is gone leaves the same ports dark on every leaf, and so do the last hosts of one
    /// rack on its own leaves. So more leaves of each pod must tell: the fullest, as they cost least.
    fn witnesses_of_spines(&self, leaves: &BTreeSet<usize>) -> Vec<usize> {
        let pod = |leaf: usize| self.switches[leaf].pod;
        let is_other =
            |index: &usize| self.switches[*index].tier == Some(1) && !leaves.contains(index);
        let mut others = grouped((0..self.switches.len()).filter(is_other).map(|it| (pod(it), it)));
        let mut witnesses = Vec::new();
        for (pod, own) in counts(leaves.iter().map(|&leaf| pod(leaf))) {
            let mut others = others.remove(&pod).unwrap_or_default();
            others.sort_by_cached_key(|&leaf| self.switches[leaf].vacancies());
            witnesses.extend(others.into_iter().take(own + 1));
        }
        witnesses
    }

    /// The switches whose dark ports would show that some of `hosts` are [halved](Self::halved_kinds):
    /// the spines, and the leaves that are bare or nearly so. There are none if those have no room
    /// for so many leaves.
    fn witnesses_of_halving(&self, hosts: &[&Host<'a>]) -> Vec<usize> {
        let is_spine = |&index: &usize| self.switches[index].tier == Some(2);
        let spines = Vec::from_iter((0..self.switches.len()).filter(is_spine));
        let room: usize = spines.iter().map(|&spine| self.switches[spine].vacancies()).sum();
        let bare = self.bare_leaves();
        let own = BTreeSet::from_iter(hosts.iter().flat_map(|host| host.leaves()));
        for kind in self.kinds() {
            let idle = kind.leaves_to_be_idle().filter(|_| !kind.leaves.is_disjoint(&own));
            let Some(idle) = idle else { continue };
            let uplinks = kind.leaves.iter().map(|&leaf| self.switches[leaf].trunks()).min();
            let to_be_gone = idle.saturating_sub(bare.len());
            if to_be_gone * uplinks.unwrap_or(0) <= room {
                return [spines, bare, kind.seconds.into_values().collect()].concat();
            }
        }
        Vec::new()
    }
}
