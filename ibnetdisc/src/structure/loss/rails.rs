//! Which rails the lost leaves were, and which hosts are left without them.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::Role;
use super::{Inquiry, LostSwitch, Past};
use crate::Port;
use crate::structure::lacking::{Lack, Shortage};
use crate::structure::switch::{Far, Socket};
use crate::structure::usual::{commonest, grouped, median};
use crate::structure::{Host, is_vacant};

impl<'s, 'a> Inquiry<'s, 'a> {
    /// Joins what the hosts lack with what the spines show, as both tell of the same leaves.
    pub(super) fn place_on_rails(&mut self) {
        let structure = self.structure;
        let Shortage { lacks, likely, unclear, .. } =
            structure.shortage(&|port| self.past_of(port) == Past::Used);
        let (on_lost_leaves, mut others): (Vec<_>, Vec<_>) =
            lacks.into_iter().partition(|lack| lack.is_leaf_missing);
        let mut accounted = self.accounted_leaves();
        let has_lost_leaves = accounted > 0 || self.unplaced_leaves().next().is_some();

        let mut bare = structure.bare_leaves();
        let halves = structure.rail_groups.iter().filter(|group| group.present().count() == 1);
        let are_bare_for_halves = self.are_bare_for(&bare, halves.count(), 2);
        let rail_of = |lack: &Lack<'_, '_>| (lack.host.rail_group, lack.rail);
        for ((group, rail), lacks) in
            grouped(on_lost_leaves.into_iter().map(|it| (rail_of(&it), it)))
        {
            let mut hosts = Vec::from_iter(lacks.iter().map(|lack| lack.host));
            hosts.dedup_by_key(|host| host.name());
            let pod = group.and_then(|group| self.pod_of_group(group));
            // A leaf whose own hosts are off may fit too, so one that is known to be gone comes first.
            let is_sure = |position: usize| self.losses.switches[position].doubt.is_none();
            let is_gone = accounted > 0 || self.unplaced_leaves().any(is_sure);
            let may_be_built_so = rail != Some(1) && self.may_be_built_on_one_leaf(hosts[0]);
            let may_be_bare = !is_gone && (are_bare_for_halves || !may_be_built_so);
            if may_be_bare && let Some(leaf) = self.take_bare_leaf(&mut bare, &hosts) {
                others.extend(lacks.into_iter().map(|lack| self.on_leaf(lack, leaf)));
                continue;
            }
            let position = match self.unplaced_leaf(pod) {
                Some(position) => position,
                None if accounted > 0 => {
                    accounted -= 1;
                    continue;
                }
                // One host alone may simply be built with fewer adapters than the others.
                None if hosts.len() < 2 => {
                    others.extend(lacks);
                    continue;
                }
                None if may_be_built_so => {
                    self.losses.one_rail_hosts.extend(hosts);
                    continue;
                }
                None => self.add_leaf(pod),
            };
            let lost = &mut self.losses.switches[position];
            (lost.rail_group, lost.rail, lost.adapter) = (group, rail, lacks[0].name);
            (lost.hosts, lost.doubt) = (hosts, None);
        }
        let mut stripped = Vec::new();
        // A leaf that has lost most of its hosts no longer counts as a rail of their group.
        for lack in others.iter().chain(likely.values().flatten()) {
            let leaf = lack.leaf.and_then(|leaf| structure.switch(leaf));
            if leaf.is_some_and(|leaf| leaf.rail_group.is_none()) {
                stripped.extend(lack.host.rail_group);
            }
        }
        others.extend(self.place_on_bare_leaves(&bare, &mut stripped));
        self.place_in_odd_groups(&stripped);
        self.place_beside_lone_rails();
        let mut likely = Vec::from_iter(likely.into_values().flatten());
        let told = BTreeSet::from_iter(others.iter().chain(&likely).map(|lack| lack.host.name()));
        let mut of_halves = self.place_halves_on_bare_leaves(bare);
        of_halves.retain(|lack| !told.contains(lack.host.name()));
        likely.extend(of_halves);

        let is_news = |lack: &Lack<'s, 'a>| match (lack.leaf, lack.port) {
            (_, Some(port)) => self.past_of(port) != Past::Accounted,
            (Some(leaf), None) => {
                let index = structure.switch_index(leaf);
                index.is_none_or(|it| self.down[it].accounted.iter().all(|it| it.role == Role::Up))
            }
            // Nothing says where this adapter was, so it may well have been on a leaf that is lost.
            (None, None) => !has_lost_leaves && !self.is_any_host_port_accounted(),
        };
        others.retain(is_news);
        likely.retain(is_news);
        self.losses.likely_lacks = likely;
        // A port that gave no answer has a finding of its own.
        if self.down.iter().any(|down| !down.dark.is_empty()) {
            self.losses.unclear_hosts = unclear;
        }
        self.losses.lacks = others;
    }

    /// Whether a host has just one leaf, and the spines have no gap where a second would have been.
    /// Sites do put hosts with one adapter after those with two, and name them alike.
    fn may_be_built_on_one_leaf(&self, host: &Host<'a>) -> bool {
        let structure = self.structure;
        let Some(leaf) = host.leaves().next() else { return false };
        let leads_to_leaf = |socket: &Socket<'a>| match socket.far {
            Far::Switch(far) => self.switch(far).tier == Some(1),
            _ => false,
        };
        let spines = structure.switches.iter().filter(|switch| switch.tier == Some(2));
        let with_gap = spines.filter(|spine| spine.sockets_from_first_gap().any(leads_to_leaf));
        host.leaves().all(|other| other == leaf)
            && 2 * with_gap.count() < structure.uppers(leaf).count()
    }

    /// If every group has lost a leaf, no host has all its adapters to compare with. But hosts are
    /// built with 2, 4 or 8 rails, so a group with 3 or 7 is one that has lost a leaf.
    /// The groups in `stripped` have their explanation.
    fn place_in_odd_groups(&mut self, stripped: &[usize]) {
        let structure = self.structure;
        let mut gaps = Vec::new();
        for (group, number) in structure.rail_groups.iter().zip(1..) {
            if !stripped.contains(&number) {
                gaps.extend(std::iter::repeat_n((group, number), group.odd_rails()));
            }
        }
        // The spines must bear that out, though a leaf or two may have gone without a trace.
        if 3 * gaps.len() > 4 * self.unplaced_leaves().count() {
            return;
        }
        for (group, number) in gaps {
            let pod = self.pod_of_group(number);
            let position = self.unplaced_leaf(pod).unwrap_or_else(|| self.add_leaf(pod));
            let lost = &mut self.losses.switches[position];
            lost.hosts = structure.own_hosts(group);
            (lost.rail_group, lost.doubt) = (Some(number), None);
        }
    }

    /// What is left of two rails may be too little to make a group: a leaf with a host or two, which
    /// have half the adapters of their like in other groups. Gives such hosts by their leaves.
    pub(super) fn halves_of_two_rails(&self) -> BTreeMap<usize, Vec<&'s Host<'a>>> {
        let structure = self.structure;
        let pairs = structure.rail_groups.iter().filter(|group| group.leaves.len() == 2);
        let models = BTreeMap::from_iter(pairs.map(|it| (&it.stem, &structure.hosts[it.model])));
        let mut halves = Vec::new();
        for host in structure.hosts.iter().filter(|host| host.rail_group.is_none()) {
            if let Some(model) = models.get(&host.stem)
                && 2 * host.adapters.len() == model.adapters.len()
                && host.is_part_of(model)
            {
                halves.extend(host.leaves().next().map(|leaf| (leaf, host)));
            }
        }
        grouped(halves)
    }

    /// A leaf that is surely gone was the other rail of such [halves](Self::halves_of_two_rails).
    fn place_beside_lone_rails(&mut self) {
        if self.unplaced_leaves().next().is_none() {
            return;
        }
        for (leaf, hosts) in self.halves_of_two_rails() {
            let is_free = |&position: &usize| {
                let lost = &self.losses.switches[position];
                lost.doubt.is_none() && lost.hosts.is_empty() && lost.pod == self.switch(leaf).pod
            };
            let position = self.unplaced_leaves().find(is_free);
            if let Some(position) = position {
                self.losses.switches[position].hosts = hosts;
            }
        }
    }

    /// Groups that are off leave their leaves bare in pairs. So an odd number of bare leaves are
    /// likely to include the other rails of such [halves](Self::halves_of_two_rails).
    fn place_halves_on_bare_leaves(&self, mut bare: Vec<usize>) -> Vec<Lack<'s, 'a>> {
        let halves = self.halves_of_two_rails();
        if halves.len().is_multiple_of(2) || !self.are_bare_for(&bare, halves.len(), 2) {
            return Vec::new();
        }
        let mut lacks = Vec::new();
        for hosts in halves.into_values() {
            let Some(leaf) = self.take_bare_leaf(&mut bare, &hosts) else { continue };
            lacks.extend(hosts.into_iter().map(|host| self.on_leaf(Lack::of_half(host), leaf)));
        }
        lacks
    }

    /// Takes the bare leaf that has [lost the cables](Self::has_lost_cables_of) of `hosts`. It is
    /// their missing rail, and only its cables are gone. Of several, the nearest by name.
    pub(super) fn take_bare_leaf(
        &self,
        bare: &mut Vec<usize>,
        hosts: &[&Host<'a>],
    ) -> Option<usize> {
        let fits = |leaf: usize| self.has_lost_cables_of(leaf, hosts);
        let own = Vec::from_iter(hosts.first()?.leaves());
        let distance = |&at: &usize| own.iter().map(|leaf| leaf.abs_diff(bare[at])).sum::<usize>();
        let position = (0..bare.len()).filter(|&at| fits(bare[at])).min_by_key(distance)?;
        Some(bare.remove(position))
    }

    /// Whether a leaf has had a cable for each of `hosts`, where they are on their other leaves.
    pub(super) fn has_lost_cables_of(&self, leaf: usize, hosts: &[&Host<'a>]) -> bool {
        let node = self.switch(leaf).node();
        let is_dark_at = |slot| node.port(slot).is_some_and(|port| self.has_lost_cable(port));
        self.cables_lost_on(leaf) >= hosts.len()
            && hosts.iter().filter_map(|host| host.slot()).all(is_dark_at)
    }

    /// Whether a port is empty and has had a cable, explained or not.
    fn has_lost_cable(&self, port: Port<'a>) -> bool {
        is_vacant(port) && self.past_of(port) >= Past::Used
    }

    fn cables_lost_on(&self, leaf: usize) -> usize {
        self.switch(leaf).sockets.iter().filter(|socket| self.has_lost_cable(socket.port)).count()
    }

    pub(super) fn on_leaf(&self, lack: Lack<'s, 'a>, leaf: usize) -> Lack<'s, 'a> {
        let leaf = self.switch(leaf).node();
        let port = lack.host.slot().and_then(|slot| leaf.port(slot));
        Lack { leaf: Some(leaf), port, is_leaf_missing: false, ..lack }
    }

    /// Gives each group with 3 or 7 rails the bare leaf that was its other, unless it is among the
    /// `stripped`, to which it is then added. The result is what the hosts of those groups lack.
    fn place_on_bare_leaves(&self, bare: &[usize], stripped: &mut Vec<usize>) -> Vec<Lack<'s, 'a>> {
        let structure = self.structure;
        let mut odd = Vec::from_iter(structure.rail_groups.iter().zip(1..));
        odd.retain(|(group, number)| group.odd_rails() == 1 && !stripped.contains(number));
        let mut bare = bare.to_vec();
        let Some(rails) = odd.first().map(|(group, _)| group.leaves.len() + 1) else {
            return Vec::new();
        };
        if !self.are_bare_for(&bare, odd.len(), rails) {
            return Vec::new();
        }
        let mut lacks = Vec::new();
        for (group, number) in odd {
            let hosts = structure.own_hosts(group);
            let expected = structure.hosts[group.model].adapters.len() + 1;
            if let Some(leaf) = self.take_bare_leaf(&mut bare, &hosts) {
                lacks.extend(hosts.iter().map(|host| self.on_leaf(Lack::of(host, expected), leaf)));
                stripped.push(number);
            }
        }
        lacks
    }

    /// Whether the `bare` leaves that have had hosts can be one each of so many `groups`. The groups
    /// whose hosts are all off have bare leaves too, one for each of their `rails`.
    fn are_bare_for(&self, bare: &[usize], groups: usize, rails: usize) -> bool {
        let with_hosts = bare.iter().filter(|&&leaf| self.cables_lost_on(leaf) > 0).count();
        with_hosts.checked_sub(groups).is_some_and(|spare| spare.is_multiple_of(rails))
    }

    /// Adds a lost leaf that no port tells of, and gives its position.
    fn add_leaf(&mut self, pod: Option<usize>) -> usize {
        self.losses.switches.push(LostSwitch::new(1, pod));
        self.losses.switches.len() - 1
    }

    /// The positions of the lost leaves whose rail group is not known.
    pub(super) fn unplaced_leaves(&self) -> impl Iterator<Item = usize> {
        let lost = self.losses.switches.iter().enumerate();
        lost.filter(|(_, it)| it.tier == 1 && it.rail_group.is_none()).map(|(position, _)| position)
    }

    /// One of those: of this pod if there is one, and a sure one before one in doubt.
    fn unplaced_leaf(&self, pod: Option<usize>) -> Option<usize> {
        self.unplaced_leaves().min_by_key(|&position| {
            let lost = &self.losses.switches[position];
            (lost.doubt.is_some(), lost.pod != pod)
        })
    }

    /// The pod of a rail group, unless each rail has a pod of its own.
    fn pod_of_group(&self, number: usize) -> Option<usize> {
        let leaves = Vec::from_iter(self.structure.rail_groups[number - 1].present());
        let pods = leaves.iter().filter_map(|&leaf| self.switch(leaf).pod);
        commonest(pods).filter(|&(_, count)| 2 * count > leaves.len()).map(|(pod, _)| pod)
    }

    /// How many leaves a plan or an earlier look knows to be gone, by the spines' ports to them.
    fn accounted_leaves(&self) -> usize {
        let of_tier =
            |tier| (0..self.down.len()).filter(move |&it| self.switch(it).tier == Some(tier));
        let downlinks: usize = of_tier(2).map(|it| self.down[it].accounted(Role::Down)).sum();
        if downlinks == 0 {
            return 0;
        }
        // The cables of leaves that are still there have their other ends accounted for too.
        let uplinks: usize = of_tier(1).map(|it| self.down[it].accounted(Role::Up)).sum();
        let usual = median(of_tier(1).map(|leaf| self.switch(leaf).trunks())).unwrap_or(0).max(1);
        downlinks.saturating_sub(uplinks).div_ceil(usual)
    }

    fn is_any_host_port_accounted(&self) -> bool {
        self.down.iter().any(|down| down.accounted(Role::Host) > 0)
    }
}
