//! Which switches are leaves, spines and cores, and which share the switches above them.
//!
//! The switches with many hosts are surely leaves. Every other switch gets a *level*: its distance
//! from the nearest sure leaf, which has level 1. Then the switches get their *tiers*, level by
//! level.
//!
//! The invariant: when a level is placed, all lower levels have their final tiers. A switch is
//! *on the way up* if its tier equals its level, and then its `reach` holds the sure leaves below
//! it. A switch goes up only if it joins leaves that were not joined below it. Otherwise it hangs
//! down from its neighbours, as a leaf does whose hosts are all off: that has level 3, but tier 1.

use std::collections::VecDeque;

use super::cluster::cluster;
use super::usual::{grouped, median};
use super::{Structure, Switch};

/// No tree is built higher. A torus with few hosts seems to be.
const MOST_TIERS: usize = 5;
/// More leaves than this, which no subnet has, share their bits in a [`LeafSet`].
const LEAF_BITS: usize = 8192;

impl Structure<'_> {
    pub(super) fn assign_tiers(&mut self) {
        let mut ranking = Ranking::new(&self.switches);
        let mut in_trees = Vec::new();
        for plane in grouped(self.switches.iter().map(Switch::plane).zip(0..)).into_values() {
            if ranking.rank(&plane) {
                in_trees.extend(plane);
            }
        }
        let ranks = ranking.ranks;
        in_trees.sort_unstable();
        for &switch in &in_trees {
            self.switches[switch].tier = Some(ranks[switch].tier);
        }

        let tiers = grouped(in_trees.into_iter().map(|switch| (ranks[switch].tier, switch)));
        for (number, members) in tiers {
            self.group_peers(number, &members);
            if number == 2 {
                self.adopt_stranded(&members);
            }
            self.tiers.push(self.measure(number, &members));
        }
    }

    /// The switches that a switch has cables up to, and how many to each.
    pub(super) fn uppers(&self, switch: usize) -> impl Iterator<Item = (usize, usize)> {
        let Switch { tier, neighbours, .. } = &self.switches[switch];
        neighbours.iter().copied().filter(|&(other, _)| self.switches[other].tier > *tier)
    }

    /// Whether it is a spine of a fabric with cores, and has no link to any.
    pub(crate) fn is_stranded(&self, switch: &Switch<'_>) -> bool {
        let has_no_upper = |index| self.uppers(index).next().is_none();
        switch.tier == Some(2)
            && self.tiers.len() > 2
            && self.switch_index(switch.node()).is_some_and(has_no_upper)
    }

    /// Groups the switches of a tier by those above them. For leaves, the groups are the pods.
    fn group_peers(&mut self, tier: usize, members: &[usize]) {
        let mut sets = Vec::new();
        for &switch in members {
            sets.push(self.uppers(switch).map(|(upper, _)| upper).collect());
        }
        let clusters = cluster(&sets);
        for (&switch, group) in members.iter().zip(clusters.of_sets) {
            self.switches[switch].peers = group;
            if tier == 1 {
                self.switches[switch].pod = group.map(|group| group + 1);
            }
        }
        for (upper, group) in clusters.owners {
            let upper = &mut self.switches[upper];
            if upper.tier == Some(tier + 1) {
                upper.serves = Some(group);
                if tier == 1 {
                    upper.pod = Some(group + 1);
                }
            }
        }
    }

    /// A spine without uplinks has no cores to be grouped by. But if just one group has no spine in
    /// its pod, that is its own.
    fn adopt_stranded(&mut self, spines: &[usize]) {
        let in_groups = spines.iter().map(|&spine| &self.switches[spine]);
        let pods = grouped(in_groups.filter_map(|spine| Some((spine.peers?, spine.pod))));
        let stranded = spines.iter().copied().filter(|&spine| self.uppers(spine).next().is_none());
        for (pod, stranded) in grouped(stranded.map(|spine| (self.switches[spine].pod, spine))) {
            let without = Vec::from_iter(pods.iter().filter(|(_, pods)| !pods.contains(&pod)));
            if let (Some(_), &[spine], &[(&group, _)]) = (pod, &stranded[..], &without[..]) {
                self.switches[spine].peers = Some(group);
            }
        }
    }
}

/// A set of sure leaves, a bit for each.
#[derive(Clone, Default)]
struct LeafSet(Vec<u64>);

impl LeafSet {
    fn only(bit: usize) -> Self {
        let mut words = vec![0; bit / 64];
        words.push(1 << (bit % 64));
        Self(words)
    }

    fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        for (word, more) in self.0.iter_mut().zip(&other.0) {
            *word |= more;
        }
    }

    fn shared_with(&self, other: &Self) -> usize {
        self.0.iter().zip(&other.0).map(|(a, b)| (a & b).count_ones() as usize).sum()
    }

    fn len(&self) -> usize {
        self.shared_with(self)
    }
}

/// What is known of one switch. A level or a tier is 0 until it is known.
#[derive(Clone, Default)]
struct Rank {
    level: usize,
    /// The highest level that lies behind it, seen from the sure leaves.
    farthest: usize,
    tier: usize,
    reach: LeafSet,
}

struct Ranking<'s, 'a> {
    switches: &'s [Switch<'a>],
    ranks: Vec<Rank>,
}

impl<'s, 'a> Ranking<'s, 'a> {
    fn new(switches: &'s [Switch<'a>]) -> Self {
        Self { switches, ranks: vec![Rank::default(); switches.len()] }
    }

    /// Gives the switches of a plane their tiers, and tells whether they form a tree.
    fn rank(&mut self, plane: &[usize]) -> bool {
        let leaves = self.choose_leaves(plane);
        let by_level = self.assign_levels(&leaves);
        // The longest way in a tree leads all the way up and down again.
        let Some(&last) = by_level.last() else { return false };
        if self.ranks[last].level >= 2 * MOST_TIERS {
            return false;
        }
        self.look_outwards(&by_level);

        let bits = leaves.len().min(LEAF_BITS);
        for (index, &leaf) in leaves.iter().enumerate() {
            self.ranks[leaf].reach = LeafSet::only(index * bits / leaves.len());
            self.ranks[leaf].tier = 1;
        }
        let others = by_level[leaves.len()..].iter();
        for level in grouped(others.map(|&switch| (self.ranks[switch].level, switch))).values() {
            let level_goes_up = level.iter().any(|&switch| self.joins_leaves(switch));
            for &switch in level {
                self.place(switch, level_goes_up);
            }
        }
        self.is_tree(plane, bits)
    }

    /// The switches that are surely leaves, which get level 1.
    fn choose_leaves(&mut self, plane: &[usize]) -> Vec<usize> {
        // How many hosts share a switch with the typical host.
        let each_host = plane.iter().flat_map(|&switch| {
            let hosts = self.switches[switch].endpoints;
            std::iter::repeat_n(hosts, hosts)
        });
        let usual_hosts = median(each_host).unwrap_or(0);

        // A switch with a few hosts and many trunks may be a core that carries the manager.
        let mut candidates = plane.to_vec();
        candidates.retain(|&index| {
            let switch = &self.switches[index];
            2 * switch.endpoints > switch.trunks().min(usual_hosts)
        });
        // A spine has a small share of the hosts around it, so it is decided after its leaves.
        candidates.sort_by_cached_key(|&index| {
            let Switch { neighbours, endpoints, .. } = &self.switches[index];
            let around: usize = neighbours.iter().map(|it| self.switches[it.0].endpoints).sum();
            around * 1000 / endpoints
        });

        let mut leaves = Vec::new();
        for switch in candidates {
            if !self.is_spine_with_hosts(switch) {
                self.ranks[switch].level = 1;
                leaves.push(switch);
            }
        }
        leaves.sort_unstable();
        leaves
    }

    /// Small clusters fill the spare ports of their spines with storage or login hosts.
    fn is_spine_with_hosts(&self, index: usize) -> bool {
        let (own_hosts, trunks) = (self.switches[index].endpoints, self.switches[index].trunks());
        let (mut hosts_below, mut cables_to_leaves) = (0, 0);
        for (leaf, cables) in self.neighbours_at(index, 1) {
            hosts_below += self.switches[leaf].endpoints;
            cables_to_leaves += cables;
        }
        let is_mostly_trunks = own_hosts <= trunks;
        // Two leaves that are cabled to each other have about as many hosts each.
        let serves_more_than_it_has = hosts_below >= 2 * own_hosts;
        // A leaf with one stray cable to another leaf sends the rest of its trunks elsewhere.
        let faces_the_leaves = 4 * cables_to_leaves >= trunks;
        is_mostly_trunks && serves_more_than_it_has && faces_the_leaves
    }

    /// Walks outwards from the sure leaves. Returns the switches that it met, lowest level first.
    fn assign_levels(&mut self, leaves: &[usize]) -> Vec<usize> {
        let mut queue = VecDeque::from_iter(leaves.iter().copied());
        let mut by_level = Vec::new();
        while let Some(switch) = queue.pop_front() {
            by_level.push(switch);
            for &(next, _) in &self.switches[switch].neighbours {
                if self.ranks[next].level == 0 {
                    self.ranks[next].level = self.ranks[switch].level + 1;
                    queue.push_back(next);
                }
            }
        }
        by_level
    }

    /// Notes for each switch how far the fabric goes on behind it.
    fn look_outwards(&mut self, by_level: &[usize]) {
        for &switch in by_level.iter().rev() {
            let level = self.ranks[switch].level;
            let (mut cables_outwards, mut farthest) = (0, level);
            for (next, cables) in self.neighbours_at(switch, level + 1) {
                cables_outwards += cables;
                farthest = farthest.max(self.ranks[next].farthest);
            }
            // An idle leaf may have a few cables to a spine that the sure leaves have lost.
            let leads_on = 3 * cables_outwards > self.switches[switch].trunks();
            self.ranks[switch].farthest = if leads_on { farthest } else { level };
        }
    }

    /// Gives a switch its tier. `level_goes_up` says whether any of its level joins leaves.
    fn place(&mut self, switch: usize, level_goes_up: bool) {
        let Rank { level, farthest, .. } = self.ranks[switch];
        let inner_tiers = self.neighbours_at(switch, level - 1).map(|it| self.ranks[it.0].tier);
        let inner_tier = inner_tiers.max().unwrap_or(1);

        // To hang down, it and all that lies behind it need tiers below that of its neighbours.
        let can_hang_down = inner_tier > 1 + (farthest - level);
        let is_way_up = inner_tier + 1 == level;
        let is_above = is_way_up
            && (self.joins_leaves(switch) || level_goes_up && self.is_damaged_core(switch));
        if is_above || !can_hang_down {
            let mut reach = LeafSet::default();
            for child in self.children(switch) {
                reach.add(&self.ranks[child].reach);
            }
            (self.ranks[switch].tier, self.ranks[switch].reach) = (inner_tier + 1, reach);
        } else if farthest == level && self.switches[switch].endpoints > 0 {
            // A small leaf for management hosts may hang on a core.
            self.ranks[switch].tier = 1;
        } else {
            self.ranks[switch].tier = inner_tier - 1;
        }
    }

    /// Whether a good part of the switches below this one lead to other leaves than the rest.
    fn joins_leaves(&self, switch: usize) -> bool {
        let reaches = Vec::from_iter(self.children(switch).map(|child| &self.ranks[child].reach));
        let Some(widest) = reaches.iter().max_by_key(|reach| reach.len()) else { return false };
        let apart = reaches.iter().filter(|reach| 2 * reach.shared_with(widest) <= reach.len());
        5 * apart.count() >= reaches.len()
    }

    /// A core that has lost its cables to all pods but one joins nothing, just as an idle leaf. But
    /// it has far fewer neighbours than a leaf has.
    fn is_damaged_core(&self, index: usize) -> bool {
        let switch = &self.switches[index];
        let Some(spine) = self.children(index).next() else { return false };
        let of_leaves = self.children(spine).map(|leaf| self.switches[leaf].neighbours.len());
        switch.endpoints == 0 && 2 * switch.neighbours.len() <= of_leaves.max().unwrap_or(0)
    }

    /// Whether the tiers describe the plane. A torus or a dragonfly gets tiers too, but they do not.
    fn is_tree(&self, plane: &[usize], leaves: usize) -> bool {
        let (mut hosts, mut hosts_above_leaves, mut cables, mut sideways) = (0, 0, 0, 0);
        let (mut top, mut widest_reach, mut most_neighbours) = (0, 0, 0);
        for &index in plane {
            let (switch, rank) = (&self.switches[index], &self.ranks[index]);
            hosts += switch.endpoints;
            if rank.tier > 1 {
                hosts_above_leaves += switch.endpoints;
            }
            for &(other, count) in &switch.neighbours {
                cables += count;
                if self.ranks[other].tier == rank.tier {
                    sideways += count;
                }
            }
            top = top.max(rank.tier);
            widest_reach = widest_reach.max(rank.reach.len());
            most_neighbours = most_neighbours.max(switch.neighbours.len());
        }
        // Two leaves and two spines are a ring too, and with a cable less a line.
        let is_too_long_for_a_tree = plane.len() > 4 || plane.len() == 4 && sideways > 0;
        let is_chain = most_neighbours <= 2 && is_too_long_for_a_tree;
        let has_hosts_on_leaves = 4 * hosts_above_leaves <= hosts;
        let has_cables_upwards = 3 * sideways <= cables;
        let has_common_top = 2 * widest_reach >= leaves;
        !is_chain
            && has_hosts_on_leaves
            && has_cables_upwards
            && has_common_top
            && top <= MOST_TIERS
    }

    /// The neighbours of one level, each with the number of cables to it.
    fn neighbours_at(&self, switch: usize, level: usize) -> impl Iterator<Item = (usize, usize)> {
        let neighbours = self.switches[switch].neighbours.iter().copied();
        neighbours.filter(move |&(other, _)| self.ranks[other].level == level)
    }

    /// The neighbours one level nearer to the leaves that are on the way up themselves.
    fn children(&self, switch: usize) -> impl Iterator<Item = usize> {
        let inner = self.neighbours_at(switch, self.ranks[switch].level - 1).map(|it| it.0);
        inner.filter(|&other| self.ranks[other].tier == self.ranks[other].level)
    }
}
