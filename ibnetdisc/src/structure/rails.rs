//! Rails: groups of leaves that serve the same hosts, each with one adapter of every host.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::cluster::cluster;
use super::usual::{commonest, counts, grouped, median};
use super::{Host, Structure};

/// How many naming schemes a host is compared with. A site has two or three.
pub(super) const SCHEMES: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct RailGroup {
    /// The leaf of each rail, from rail 1. `None` is a leaf that is missing.
    pub(super) leaves: Vec<Option<usize>>,
    /// Whether it is known which rails those without a leaf are.
    pub(super) is_numbered: bool,
    /// Its hosts, with those of other kinds that hang on its leaves.
    pub(super) hosts: Vec<usize>,
    /// A host with all the adapters that its hosts should have. It may be another group's.
    pub(super) model: usize,
    /// The stem of the names of most of its own hosts.
    pub(super) stem: String,
}

impl RailGroup {
    pub(super) fn present(&self) -> impl Iterator<Item = usize> {
        self.leaves.iter().flatten().copied()
    }

    /// How many rails it is short of the 2, 4 or 8 that hosts are built with.
    pub(super) fn odd_rails(&self) -> usize {
        self.leaves.len().next_power_of_two() - self.leaves.len()
    }

    pub(super) fn is_short_of_a_rail(&self) -> bool {
        self.leaves.contains(&None) || self.odd_rails() == 1
    }
}

impl<'a> Structure<'a> {
    /// The hosts of a group, without those of other kinds that hang on its leaves.
    pub(super) fn own_hosts(&self, group: &RailGroup) -> Vec<&Host<'a>> {
        let hosts = group.hosts.iter().map(|&host| &self.hosts[host]);
        hosts.filter(|host| host.stem == group.stem).collect()
    }

    pub(super) fn assign_rails(&mut self) {
        let mut groups = self.find_groups();
        let railed: BTreeSet<_> = groups.iter().flat_map(RailGroup::present).collect();
        // A host that is on two leaves shows that its like on either have not lost the other.
        let mut paired = BTreeSet::new();
        for host in &self.hosts {
            let leaves = counts(host.leaves().filter(|leaf| !railed.contains(leaf)));
            if leaves.len() > 1 {
                paired.extend(leaves.into_keys().map(|leaf| (leaf, &host.stem)));
            }
        }
        let alone = self.hosts.iter().zip(0..).filter_map(|(host, index)| {
            let leaf = host.leaves().next().filter(|leaf| !railed.contains(leaf))?;
            let is_alone = host.leaves().all(|other| other == leaf);
            (is_alone && !paired.contains(&(leaf, &host.stem))).then_some((leaf, index))
        });
        // What is left of two rails that have lost one looks like any leaf.
        let halves = grouped(alone).into_iter().filter(|(_, hosts)| hosts.len() > 2);
        groups.extend(halves.filter_map(|(leaf, hosts)| self.group_of(vec![leaf], hosts)));
        let mut groups = self.complete(groups);
        groups.retain(|group| group.leaves.len() > 1);
        // By their leaves, so that the numbers stay while hosts come and go.
        groups.sort_by_key(|group| group.present().min());

        for (group, number) in groups.iter_mut().zip(1..) {
            for (leaf, rail) in group.leaves.iter().zip(1..) {
                if let Some(leaf) = leaf.map(|leaf| &mut self.switches[leaf]) {
                    (leaf.rail, leaf.rail_group) = (Some(rail), Some(number));
                }
            }
            group.hosts.clear();
        }
        for (index, host) in self.hosts.iter_mut().enumerate() {
            let homes = host.leaves().filter_map(|leaf| self.switches[leaf].rail_group);
            let home = commonest(homes).filter(|&(_, count)| 2 * count >= host.adapters.len());
            host.rail_group = home.map(|(number, _)| number);
            home.into_iter().for_each(|(number, _)| groups[number - 1].hosts.push(index));
            for adapter in &mut host.adapters {
                adapter.rail = adapter.leaf.and_then(|leaf| self.switches[leaf].rail);
            }
        }
        self.rail_groups = groups;
    }

    /// The groups of leaves over which hosts spread their adapters in one order.
    fn find_groups(&self) -> Vec<RailGroup> {
        let spread = |host: &Host<'_>| {
            let leaves = counts(host.leaves());
            let is_spread = leaves.values().all(|count| 2 * count <= host.adapters.len());
            leaves.into_keys().filter(|_| is_spread && host.is_one()).collect()
        };
        let clusters = cluster(&self.hosts.iter().map(spread).collect::<Vec<_>>());
        let members =
            clusters.of_sets.iter().zip(0..).filter_map(|(at, host)| Some(((*at)?, host)));
        let load = counts(self.hosts.iter().filter(|host| host.is_one()).flat_map(Host::leaves));
        let (mut groups, mut in_order, mut in_all) = (Vec::new(), 0, 0);
        for (number, hosts) in grouped(members) {
            let mut used = counts(hosts.iter().flat_map(|&host| self.hosts[host].leaves()));
            // A stray adapter does not make a rail of the leaf that it is on.
            let least = if hosts.len() > 2 { hosts.len().div_ceil(4).max(2) } else { 1 };
            used.retain(|leaf, count| {
                clusters.owners.get(leaf) == Some(&number) && *count >= least
            });
            // Nor do a few servers with a leg on each of two leaves.
            let (own, all) = (used.values().sum::<usize>(), used.keys().map(|l| load[l]).sum());
            let is_theirs = if hosts.len() > 2 { 3 * own >= all } else { 2 * own > all };
            let group = self.group_of(used.into_keys().collect(), hosts);
            let Some(group) = group.filter(|group| is_theirs && group.leaves.len() > 1) else {
                continue;
            };
            let (agree, of) = self.agreement(&group);
            (in_order, in_all) = (in_order + agree, in_all + of);
            groups.extend((4 * agree >= 3 * of).then_some(group));
        }
        // Among many groups that were plugged in at random, a few are in order by chance.
        groups.retain(|_| 4 * in_order >= 3 * in_all);
        groups
    }

    /// Puts the leaves in the order of the adapters that most hosts have on them.
    fn group_of(&self, mut leaves: Vec<usize>, hosts: Vec<usize>) -> Option<RailGroup> {
        let size = median(hosts.iter().map(|&host| self.hosts[host].adapters.len()))?;
        let full = || hosts.iter().copied().filter(|&host| self.hosts[host].adapters.len() == size);
        let kind = |host: usize| (self.hosts[host].scheme(), &self.hosts[host].stem);
        let (scheme, _) = commonest(full().map(|host| self.hosts[host].scheme()))?;
        let usual = commonest(full().map(kind).filter(|(theirs, _)| *theirs == scheme))?.0;
        let model = full().find(|&host| kind(host) == usual)?;
        // Even if most hosts lack an adapter, those that are on every leaf show the order.
        let members = || hosts.iter().map(|&host| &self.hosts[host]);
        let is_on_all = |host: &&Host<'_>| counts(host.leaves()).keys().eq(&leaves);
        let order = commonest(members().filter(is_on_all).map(Host::scheme));
        let order = order.map_or(scheme, |(scheme, _)| scheme);
        let alike = members().filter(|host| order.is_some() && host.scheme() == order);
        let ranks = grouped(alike.flat_map(|host| host.leaves().zip(0_usize..)));
        let rank = |leaf: &usize| Some(*commonest(ranks.get(leaf)?)?.0);
        leaves.sort_by_cached_key(|leaf| rank(leaf).unwrap_or(usize::MAX));
        let leaves: Vec<_> = leaves.into_iter().map(Some).collect();
        let stem = self.hosts[model].stem.clone();
        // Hosts that are scattered over many leaves form no group.
        (leaves.len() < 2 * size).then_some(RailGroup {
            leaves,
            is_numbered: true,
            hosts,
            model,
            stem,
        })
    }

    /// How many adapters are on the leaf that is usual for their label, and of how many.
    fn agreement(&self, group: &RailGroup) -> (usize, usize) {
        let hosts = group.hosts.iter().map(|&host| &self.hosts[host]);
        let schemes = grouped(hosts.filter_map(|host| Some((host.scheme()?, host))));
        let (mut agree, mut of) = (0, 0);
        for (scheme, hosts) in schemes {
            for rank in 0..scheme.len() {
                let usual = commonest(hosts.iter().map(|host| host.adapters[rank].leaf));
                agree += usual.map_or(0, |(_, count)| count);
                of += hosts.len();
            }
        }
        (agree, of)
    }

    /// Gives a group that lacks leaves of its like their places, and their model.
    fn complete(&self, groups: Vec<RailGroup>) -> Vec<RailGroup> {
        let model = |group: &RailGroup| &self.hosts[group.model];
        let size = |group: &RailGroup| model(group).adapters.len();
        let stems = grouped(groups.iter().map(|group| (&model(group).stem, group)));
        let stems: BTreeMap<_, _> = (stems.into_iter())
            .map(|(stem, kin)| (stem, grouped(kin.into_iter().map(|group| (size(group), group)))))
            .collect();
        let schemes = grouped(groups.iter().filter_map(|it| Some((model(it).scheme()?, it))));
        let mut common: Vec<_> = schemes.values().collect();
        common.sort_by_key(|alike| Reverse(alike.len()));
        common.truncate(SCHEMES);

        let completed = |group: &RailGroup| {
            let own = model(group);
            let by_stem =
                stems[&own.stem].values().map(|kin| (kin, &stems[&own.stem][&size(group)]));
            let alike = own.scheme().map(|scheme| &schemes[&scheme]);
            let by_scheme = common.iter().filter(|kin| own.is_part_of(model(kin[0])));
            let by_scheme = by_scheme.filter_map(|&kin| Some((kin, alike?)));
            let (whole, _) = by_scheme.chain(by_stem).find(|(whole, short)| {
                self.is_short_of(group, whole[0], whole.len(), short.len())
            })?;
            Some(self.renumber(group, whole[0]))
        };
        groups.iter().map(|group| completed(group).unwrap_or_else(|| group.clone())).collect()
    }

    /// Whether `group`, one of `shorts` alike, was meant to be as `whole`, one of `wholes`.
    fn is_short_of(
        &self,
        group: &RailGroup,
        whole: &RailGroup,
        wholes: usize,
        shorts: usize,
    ) -> bool {
        let (own, model) = (&self.hosts[group.model], &self.hosts[whole.model]);
        let (all, size) = (whole.leaves.len(), model.adapters.len());
        let rails = own.adapters.len() * all / size;
        let is_fewer = rails * size == own.adapters.len() * all
            && rails < all
            && (rails..=all).contains(&group.leaves.len());
        let is_kin = own.stem == model.stem;
        is_fewer
            && match rails {
                1 => {
                    let is_rare = shorts == 1 || wholes >= 4 * shorts;
                    all == 2 && is_rare && is_kin && own.is_part_of(model) && own.is_made_as(model)
                }
                _ if 2 * rails <= all || group.hosts.len() < 3 && !is_kin => false,
                // Hosts are built with 2, 4 or 8 rails.
                _ if rails.is_power_of_two() => wholes > 2 * shorts,
                _ => wholes >= shorts || all.is_power_of_two(),
            }
    }

    fn renumber(&self, group: &RailGroup, whole: &RailGroup) -> RailGroup {
        let (own, model) = (&self.hosts[group.model], &self.hosts[whole.model]);
        let homes = |group: &RailGroup| {
            let adapters = group.hosts.iter().flat_map(|&host| &self.hosts[host].adapters);
            let leaves = grouped(adapters.filter_map(|it| Some((it.label(), it.leaf?))));
            let home = |(label, leaves)| Some((label, commonest::<usize>(leaves)?.0));
            leaves.into_iter().filter_map(home).collect::<BTreeMap<_, _>>()
        };
        // A leaf that has lost nearly all its hosts is still theirs, if it serves no others.
        let plugs = counts(group.hosts.iter().flat_map(|&host| self.hosts[host].leaves()));
        let is_ours = |leaf: usize| {
            group.leaves.contains(&Some(leaf)) || plugs[&leaf] == self.switches[leaf].endpoints
        };
        let mut leaves = vec![None; whole.leaves.len()];
        if own.scheme().is_some() && own.is_part_of(model) {
            let (ours, theirs) = (homes(group), homes(whole));
            for label in model.adapters.iter().map(|adapter| adapter.label()) {
                if let Some(rail) = whole.present().position(|it| Some(&it) == theirs.get(&label)) {
                    let leaf = ours.get(&label).copied().filter(|&leaf| is_ours(leaf));
                    leaves[rail] = leaves[rail].or(leaf);
                }
            }
        }
        let placed = counts(leaves.iter().flatten().copied());
        let is_numbered = placed.values().all(|&rails| rails == 1)
            && group.present().all(|leaf| placed.contains_key(&leaf));
        if !is_numbered {
            leaves.clone_from(&group.leaves);
            leaves.resize(whole.leaves.len(), None);
        }
        RailGroup { leaves, is_numbered, model: whole.model, ..group.clone() }
    }
}
