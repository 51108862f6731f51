//! The one place that a scheduler takes each host to hang on.
//!
//! A host's home is its rail group, or else the switch that has most of its adapters. Every switch
//! is in at most one home.

use std::collections::{BTreeMap, BTreeSet};

use crate::structure::usual::{counts, grouped};
use crate::structure::{Host, Structure};

pub(super) struct Homes {
    /// The switches of each home, by rail.
    pub(super) switches: Vec<Vec<usize>>,
    /// The home of each host, unless it hangs on no switch.
    pub(super) of_hosts: Vec<Option<usize>>,
}

impl Homes {
    pub(super) fn of(structure: &Structure<'_>) -> Self {
        let load = Load::of(structure);
        let is_shared =
            Vec::from_iter((0..structure.switches.len()).map(|leaf| load.is_shared(leaf)));

        // Each switch points at the first of its home.
        let mut firsts = Vec::from_iter(0..structure.switches.len());
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for group in &structure.rail_groups {
            let is_split = group.present().any(|leaf| is_shared[leaf]);
            let mut starts: Vec<usize> = Vec::new();
            for leaf in group.present().filter(|&leaf| !is_shared[leaf]) {
                // A shared leaf may be all that made one group of several.
                let known =
                    starts.iter().find(|&&first| !is_split || load.have_same_hosts(first, leaf));
                firsts[leaf] = known.copied().unwrap_or(leaf);
                if firsts[leaf] == leaf {
                    starts.push(leaf);
                }
                members.entry(firsts[leaf]).or_default().push(leaf);
            }
        }

        let first_of = |host: &Host<'_>| {
            let has_own = host.leaves().any(|leaf| !is_shared[leaf]);
            let own = host.leaves().filter(|&leaf| !has_own || !is_shared[leaf]);
            let own = Vec::from_iter(own.map(|leaf| firsts[leaf]));
            // Of several with as many adapters, the one that has the first.
            let adapters = counts(own.iter().copied());
            own.into_iter().rev().max_by_key(|first| adapters[first])
        };
        let placed =
            structure.hosts.iter().zip(0..).filter_map(|(host, at)| Some((first_of(host)?, at)));
        let mut homes = Self { switches: Vec::new(), of_hosts: vec![None; structure.hosts.len()] };
        for (first, hosts) in grouped(placed) {
            for host in hosts {
                homes.of_hosts[host] = Some(homes.switches.len());
            }
            homes.switches.push(members.remove(&first).unwrap_or(vec![first]));
        }
        homes
    }
}

/// For each switch, how many of its hosts are on each switch, itself included.
struct Load(Vec<BTreeMap<usize, usize>>);

impl Load {
    fn of(structure: &Structure<'_>) -> Self {
        let mut load = vec![BTreeMap::new(); structure.switches.len()];
        for host in structure.hosts.iter().filter(|host| host.is_one()) {
            let leaves = BTreeSet::from_iter(host.leaves());
            for &leaf in &leaves {
                for &other in &leaves {
                    *load[leaf].entry(other).or_default() += 1;
                }
            }
        }
        Self(load)
    }

    fn on_both(&self, a: usize, b: usize) -> usize {
        self.0[a].get(&b).copied().unwrap_or(0)
    }

    fn hosts(&self, leaf: usize) -> usize {
        self.on_both(leaf, leaf)
    }

    fn have_same_hosts(&self, a: usize, b: usize) -> bool {
        2 * self.on_both(a, b) > self.hosts(a).min(self.hosts(b))
    }

    /// Whether a leaf takes a further adapter of hosts whose own leaves differ, as one for storage
    /// does. It says nothing of which hosts are close.
    fn is_shared(&self, leaf: usize) -> bool {
        let is_within =
            |&other: &usize| other != leaf && 2 * self.on_both(leaf, other) > self.hosts(other);
        let within = Vec::from_iter(self.0[leaf].keys().copied().filter(is_within));
        let Some(&largest) = within.iter().max_by_key(|&&other| self.hosts(other)) else {
            return false;
        };
        // A few servers with a leg on a rail's leaf do not make that one shared.
        let has_many_more = 4 * self.hosts(leaf) >= 5 * self.hosts(largest);
        has_many_more && within.iter().any(|&other| !self.have_same_hosts(largest, other))
    }
}
