//! Slurm's `topology.conf`.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashSet;

use super::usual::{commonest, grouped};
use super::{Host, Structure};
use crate::names::{host_list, natural_order, without_domain};

/// Hosts in the groups that Slurm should keep a job within. It prints as a `topology.conf`.
///
/// Slurm takes a host to hang on one switch, so the leaves of a rail group are one switch here,
/// and so are all the switches above them that serve the same hosts.
#[derive(Clone, Debug)]
pub struct SlurmTopology {
    /// The leaves first.
    switches: Vec<SlurmSwitch>,
    left_out: Vec<String>,
    is_blocks: bool,
}

#[derive(Clone, Debug)]
struct SlurmSwitch {
    name: String,
    /// A host list of hosts or, above the leaves, of switches.
    members: String,
    /// For a leaf, the real switches that it stands for.
    leaves: Option<String>,
}

/// A switch for Slurm that has no parent yet, and the real ones that it stands for.
type Branch = (String, Vec<usize>);

impl<'a> Structure<'a> {
    /// The `topology.conf` for these of its hosts, in the form of the tree plugin.
    pub fn slurm<'s>(&'s self, hosts: impl IntoIterator<Item = &'s Host<'a>>) -> SlurmTopology {
        let mut hosts: Vec<_> = hosts.into_iter().collect();
        hosts.sort_by(|a, b| natural_order(a.name(), b.name()));
        hosts.dedup_by_key(|host| host.name());
        let (mut seen, mut left_out, mut placed) = (HashSet::default(), Vec::new(), Vec::new());
        for host in hosts {
            let name = without_domain(host.name());
            match self.home(host).filter(|_| is_valid(name) && seen.insert(name.to_lowercase())) {
                Some(leaves) => placed.push((leaves, (placed.len(), name))),
                None => left_out.push(host.name().to_owned()),
            }
        }
        let mut homes: Vec<_> = grouped(placed).into_iter().collect();
        homes.sort_by_key(|(_, hosts)| hosts[0].0);

        let (mut switches, mut branches) = (Vec::new(), Vec::new());
        for ((leaves, hosts), number) in homes.into_iter().zip(1..) {
            let names: Vec<_> = leaves.iter().map(|&leaf| self.switches[leaf].name()).collect();
            // A backslash at the end would draw the next line into the comment.
            let names = names.join(", ").replace('\\', "/");
            let (name, members) = (format!("leaf{number}"), host_list(hosts.iter().map(|it| it.1)));
            switches.push(SlurmSwitch { name: name.clone(), members, leaves: Some(names) });
            branches.push((name, leaves));
        }
        for tier in 1..self.tiers.len().saturating_sub(1) {
            branches = self.join(branches, tier, &mut switches);
        }
        if branches.len() > 1 {
            let members = host_list(branches.iter().map(|(name, _)| name.as_str()));
            switches.push(SlurmSwitch { name: "root".to_owned(), members, leaves: None });
        }
        SlurmTopology { switches, left_out, is_blocks: false }
    }

    /// The leaves of a host's rail group, or else the switch that has most of its adapters.
    fn home(&self, host: &Host<'_>) -> Option<Vec<usize>> {
        let leaf = commonest(host.leaves())?.0;
        let group = host.rail_group.or(self.switches[leaf].rail_group);
        Some(group.map_or(vec![leaf], |number| self.rail_groups[number - 1].present().collect()))
    }

    /// Gives one parent to the branches whose switches of this tier share those above them.
    fn join(&self, branches: Vec<Branch>, tier: usize, out: &mut Vec<SlurmSwitch>) -> Vec<Branch> {
        let in_tier =
            |switch: usize, tier| Some(&self.switches[switch]).filter(|it| it.tier == Some(tier));
        let groups = |branch: &Branch| -> Vec<usize> {
            branch.1.iter().filter_map(|&switch| in_tier(switch, tier)?.peers).collect()
        };
        // Each group points at one that it was joined to, and the first of all at none.
        let mut joined: BTreeMap<usize, usize> = BTreeMap::new();
        let root = |joined: &BTreeMap<usize, usize>, group: usize| {
            std::iter::successors(Some(group), |it| joined.get(it).copied()).last().unwrap_or(group)
        };
        for branch in &branches {
            let roots: Vec<_> = groups(branch).into_iter().map(|it| root(&joined, it)).collect();
            let first = roots.iter().copied().min().unwrap_or(0);
            joined.extend(roots.into_iter().filter(|&it| it != first).map(|it| (it, first)));
        }
        let uppers = (0..self.switches.len())
            .filter_map(|upper| Some((root(&joined, in_tier(upper, tier + 1)?.serves?), upper)));
        let mut uppers = grouped(uppers);
        let family =
            |branch: Branch| (groups(&branch).first().map(|&it| root(&joined, it)), branch);
        let mut families = grouped(branches.into_iter().map(family));
        let mut parents = families.remove(&None).unwrap_or_default();
        for ((group, children), number) in families.into_iter().zip(1..) {
            let name = if tier == 1 {
                format!("pod{number}")
            } else {
                format!("tier{}-{number}", tier + 1)
            };
            let members = host_list(children.iter().map(|(name, _)| name.as_str()));
            out.push(SlurmSwitch { name: name.clone(), members, leaves: None });
            parents.push((name, group.and_then(|it| uppers.remove(&it)).unwrap_or_default()));
        }
        parents
    }
}

fn is_valid(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_plain)
}

impl SlurmTopology {
    /// The form of the block plugin: a block for each leaf or rail group.
    #[must_use]
    pub fn blocks(self) -> Self {
        Self { is_blocks: true, ..self }
    }

    /// The hosts that it lacks: they hang on no switch, Slurm could not read their names, or
    /// another has the same name but for its domain.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }
}

impl fmt::Display for SlurmTopology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plugin = if self.is_blocks { "block" } else { "tree" };
        writeln!(f, "# topology.conf for TopologyPlugin=topology/{plugin}")?;
        for (SlurmSwitch { name, members, leaves }, number) in self.switches.iter().zip(1..) {
            match (leaves, self.is_blocks) {
                (Some(leaves), true) => {
                    writeln!(f, "# {leaves}\nBlockName=block{number} Nodes={members}")
                }
                (Some(leaves), false) => {
                    writeln!(f, "# {leaves}\nSwitchName={name} Nodes={members}")
                }
                (None, true) => Ok(()),
                (None, false) => writeln!(f, "SwitchName={name} Switches={members}"),
            }?;
        }
        Ok(())
    }
}
