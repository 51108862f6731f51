//! The groups within groups that a job should stay in, with ids that last.

use std::collections::BTreeMap;
use std::fmt;

use super::homes::Homes;
use crate::structure::usual::{counts, grouped};
use crate::structure::{Host, Structure};
use crate::types::Guid;

/// The name of a group of hosts. It prints as `leaf-0002c90300a00010`.
///
/// It is made from the GUID of one switch: the first rail's leaf of a rail group, or the lowest of
/// the switches above. So it stays while hosts come and go, and no other subnet has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId {
    level: usize,
    /// Whether it only gathers what no tier of switches does.
    is_root: bool,
    switch: Guid,
}

impl GroupId {
    /// 1 for a leaf or a rail group, 2 for a pod, and 3 for the pods under the same cores.
    pub fn level(self) -> usize {
        self.level
    }

    /// The switch that it is named after.
    pub fn switch(self) -> Guid {
        self.switch
    }
}

impl fmt::Display for GroupId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            _ if self.is_root => f.write_str("root"),
            1 => f.write_str("leaf"),
            2 => f.write_str("pod"),
            3 => f.write_str("core"),
            level => write!(f, "tier{level}"),
        }?;
        write!(f, "-{:016x}", self.switch.get())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for GroupId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The hosts of a [`Structure`] in groups within groups, as schedulers want them.
///
/// A scheduler takes a host to hang on one switch. So the leaves of a rail group are one group
/// here, and so are all the switches above them that serve the same hosts. Subnets that no cable
/// joins have no group in common.
///
/// ```
/// use ibnetdisc::structure::Structure;
/// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
/// # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
///
/// let structure = Structure::of(&fabric);
/// let groups = structure.groups();
/// let hosts = structure.find_hosts("gpu-[1-2]")?;
/// let [leaf, pod] = Vec::from_iter(groups.of(hosts[0]))[..] else { panic!() };
/// assert_eq!((leaf.level(), pod.level()), (1, 2));
/// assert_eq!(groups.of(hosts[1]).next(), Some(leaf));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Groups<'s, 'a> {
    structure: &'s Structure<'a>,
    /// Each comes before its parent.
    pub(super) groups: Vec<Group>,
    /// The lowest group of each host.
    homes: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) id: GroupId,
    /// The real switches that it stands for.
    pub(super) switches: Vec<usize>,
    pub(super) parent: Option<usize>,
}

impl<'a> Structure<'a> {
    /// Sorts the hosts into the groups that a job should stay in.
    pub fn groups(&self) -> Groups<'_, 'a> {
        let homes = Homes::of(self);
        let mut groups = Groups { structure: self, groups: Vec::new(), homes: homes.of_hosts };
        for switches in homes.switches {
            let switch = self.switches[switches[0]].node().guid();
            let id = GroupId { level: 1, is_root: false, switch };
            groups.groups.push(Group { id, switches, parent: None });
        }
        for tier in 1..self.tiers.len() {
            groups.join_above(tier);
        }
        groups.add_roots();
        groups
    }
}

impl<'a> Groups<'_, 'a> {
    /// The groups that a host is in, from the smallest. One that hangs on no switch is in none.
    pub fn of(&self, host: &Host<'a>) -> impl Iterator<Item = GroupId> {
        self.path(host).map(|group| self.groups[group].id)
    }

    pub(super) fn path(&self, host: &Host<'a>) -> impl Iterator<Item = usize> {
        let place = self.structure.place(host.adapters[0].port().node());
        let home = place.and_then(|place| self.homes[place]);
        std::iter::successors(home, |&group| self.groups[group].parent)
    }

    /// The groups that have no parent yet.
    fn tops(&self) -> Vec<usize> {
        Vec::from_iter((0..self.groups.len()).filter(|&group| self.groups[group].parent.is_none()))
    }

    /// Gives one parent to the groups whose switches of this tier share those above them.
    fn join_above(&mut self, tier: usize) {
        let switches = &self.structure.switches;
        // A set is some switches of this tier, with those above that they share.
        let set_of = |&switch: &usize| match switches[switch].tier {
            Some(own) if own == tier => switches[switch].peers,
            Some(own) if own == tier + 1 => switches[switch].serves,
            _ => None,
        };
        let sets_of =
            |group: usize| Vec::from_iter(self.groups[group].switches.iter().filter_map(set_of));

        // Where each rail has spines of its own, a rail group joins their sets. Each set points at
        // one that it was joined to, and the first of all at none.
        let mut joined: BTreeMap<usize, usize> = BTreeMap::new();
        let first = |joined: &BTreeMap<usize, usize>, set: usize| {
            std::iter::successors(Some(set), |set| joined.get(set).copied()).last().unwrap_or(set)
        };
        for group in self.tops() {
            let sets = Vec::from_iter(sets_of(group).into_iter().map(|set| first(&joined, set)));
            let lowest = sets.iter().copied().min().unwrap_or(0);
            joined.extend(sets.into_iter().filter(|&set| set != lowest).map(|set| (set, lowest)));
        }

        let above = (0..switches.len()).filter(|&switch| switches[switch].tier == Some(tier + 1));
        let mut uppers = grouped(above.filter_map(|it| Some((first(&joined, set_of(&it)?), it))));
        let family = |group| Some((first(&joined, *sets_of(group).first()?), group));
        for (set, children) in grouped(self.tops().into_iter().filter_map(family)) {
            self.add_parent(&children, uppers.remove(&set).unwrap_or_default(), tier + 1, false);
        }
    }

    /// Gathers what is still apart although cables join it, as all of a fabric without tiers is.
    fn add_roots(&mut self) {
        let switches = &self.structure.switches;
        let plane_of = |group: usize| switches[self.groups[group].switches[0]].plane;
        let sizes = counts(switches.iter().map(|switch| switch.plane));
        for (plane, children) in grouped(self.tops().into_iter().map(|it| (plane_of(it), it))) {
            let highest =
                children.iter().map(|&child| self.groups[child].id.level).max().unwrap_or(1);
            // A lone leaf gets one too, so that its ids stay when other leaves get hosts.
            if children.len() > 1 || (highest == 1 && sizes[&plane] > 1) {
                let members = (0..switches.len()).filter(|&it| switches[it].plane == plane);
                self.add_parent(&children, members.collect(), highest + 1, true);
            }
        }
    }

    fn add_parent(
        &mut self,
        children: &[usize],
        switches: Vec<usize>,
        level: usize,
        is_root: bool,
    ) {
        let guids = switches.iter().map(|&switch| self.structure.switches[switch].node().guid());
        let Some(switch) = guids.min() else { return };
        for &child in children {
            self.groups[child].parent = Some(self.groups.len());
        }
        self.groups.push(Group { id: GroupId { level, is_root, switch }, switches, parent: None });
    }
}

/// The hosts by name, each once.
pub(super) fn in_order<'s, 'a>(hosts: impl IntoIterator<Item = &'s Host<'a>>) -> Vec<&'s Host<'a>> {
    let mut hosts = Vec::from_iter(hosts);
    hosts.sort_by(|a, b| crate::names::natural_order(a.name(), b.name()));
    hosts.dedup_by_key(|host| host.name());
    hosts
}
