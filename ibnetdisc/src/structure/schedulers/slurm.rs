//! Slurm's `topology.conf` and `topology.yaml`.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashSet;

use super::groups::{GroupId, in_order};
use crate::names::{host_list, without_domain};
use crate::structure::{Host, Structure};

/// Slurm has so many levels of blocks.
const MOST_BLOCKS_IN_ONE: usize = 1 << 15;

/// The [groups](super::Groups) that Slurm should keep a job within. It prints as a `topology.conf`
/// for the tree plugin, or in [another](Self::blocks) [form](Self::yaml).
///
/// ```
/// use ibnetdisc::structure::Structure;
/// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
/// # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
///
/// let structure = Structure::of(&fabric);
/// let topology = structure.slurm(structure.find_hosts("gpu-[1-4]")?);
/// assert!(topology.to_string().contains(" Nodes=gpu-[1-4]\n"));
/// assert!(topology.blocks().to_string().ends_with("BlockSizes=4\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SlurmTopology {
    /// Those of one pod follow each other.
    leaves: Vec<Leaf>,
    /// Each with its children.
    uppers: Vec<(GroupId, Vec<GroupId>)>,
    left_out: Vec<String>,
    form: Form,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Tree,
    Blocks,
    Yaml,
}

#[derive(Clone, Debug)]
struct Leaf {
    id: GroupId,
    parent: Option<GroupId>,
    /// A host list.
    hosts: String,
    host_count: usize,
    /// The names of the real switches.
    comment: String,
}

impl Leaf {
    fn block(&self) -> String {
        format!("block-{:016x}", self.id.switch().get())
    }
}

impl<'a> Structure<'a> {
    /// The `topology.conf` for these of its hosts, in the form of the tree plugin.
    pub fn slurm<'s>(&'s self, hosts: impl IntoIterator<Item = &'s Host<'a>>) -> SlurmTopology {
        let groups = self.groups();
        let (mut seen, mut left_out) = (HashSet::default(), Vec::new());
        // By their groups from the top, which brings the leaves of a pod together.
        let mut placed: BTreeMap<Vec<usize>, Vec<&str>> = BTreeMap::new();
        for host in in_order(hosts) {
            let (name, mut path) = (without_domain(host.name()), Vec::from_iter(groups.path(host)));
            path.reverse();
            if !path.is_empty() && is_valid(name) && seen.insert(name.to_lowercase()) {
                placed.entry(path).or_default().push(name);
            } else {
                left_out.push(host.name().to_owned());
            }
        }

        let id = |group: usize| groups.groups[group].id;
        let (mut leaves, mut uppers) = (Vec::new(), BTreeMap::<usize, Vec<GroupId>>::new());
        for (path, hosts) in placed {
            for pair in path.windows(2) {
                let children = uppers.entry(pair[0]).or_default();
                if children.last() != Some(&id(pair[1])) {
                    children.push(id(pair[1]));
                }
            }
            let leaf = &groups.groups[path[path.len() - 1]];
            let names = Vec::from_iter(leaf.switches.iter().map(|&it| self.switches[it].name()));
            leaves.push(Leaf {
                id: leaf.id,
                parent: leaf.parent.map(id),
                host_count: hosts.len(),
                hosts: host_list(hosts),
                // A backslash at the end would draw the next line into the comment.
                comment: names.join(", ").replace('\\', "/"),
            });
        }
        let uppers = uppers.into_iter().map(|(group, children)| (id(group), children)).collect();
        SlurmTopology { leaves, uppers, left_out, form: Form::Tree }
    }
}

fn is_valid(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_plain)
}

impl SlurmTopology {
    /// The form of the block plugin: a block for each leaf or rail group, and their
    /// [sizes](Self::block_sizes).
    #[must_use]
    pub fn blocks(self) -> Self {
        Self { form: Form::Blocks, ..self }
    }

    /// A `topology.yaml` for Slurm 25.05 and later. It has the tree as `ib-tree`, which is the
    /// default, and the blocks as `ib-block`.
    #[must_use]
    pub fn yaml(self) -> Self {
        Self { form: Form::Yaml, ..self }
    }

    /// Slurm's `BlockSizes`: the hosts of the smallest block, and then those of a pod of such.
    ///
    /// Slurm joins blocks by their order alone, in powers of two. So the second size is the largest
    /// such run that never crosses from one pod to the next, and there is none if that is 1.
    pub fn block_sizes(&self) -> Vec<usize> {
        let Some(base) = self.leaves.iter().map(|leaf| leaf.host_count).min() else {
            return Vec::new();
        };
        let pods =
            Vec::from_iter(self.leaves.chunk_by(|a, b| a.parent.is_some() && a.parent == b.parent));
        // The last pod may stop short of a whole run.
        let run = match pods[..pods.len() - 1].iter().map(|pod| pod.len().trailing_zeros()).min() {
            Some(zeros) => 1 << zeros,
            None => self.leaves.len().next_power_of_two(),
        };
        match run.min(MOST_BLOCKS_IN_ONE) {
            1 => vec![base],
            run => vec![base, base * run],
        }
    }

    /// The hosts, as a host list, of the blocks that have less than half the hosts of the largest.
    /// Such a block, often of management hosts, makes the [sizes](Self::block_sizes) small for all.
    pub fn small_blocks(&self) -> impl Iterator<Item = &str> {
        let most = self.leaves.iter().map(|leaf| leaf.host_count).max().unwrap_or(0);
        self.leaves.iter().filter(move |leaf| 2 * leaf.host_count < most).map(|leaf| &*leaf.hosts)
    }

    /// The hosts that it lacks: they hang on no switch, Slurm could not read their names, or
    /// another has the same name but for its domain.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }

    fn write_tree(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# topology.conf for TopologyPlugin=topology/tree")?;
        for Leaf { id, hosts, comment, .. } in &self.leaves {
            writeln!(f, "# {comment}\nSwitchName={id} Nodes={hosts}")?;
        }
        for (id, children) in &self.uppers {
            writeln!(f, "SwitchName={id} Switches={}", listed(children))?;
        }
        Ok(())
    }

    fn write_blocks(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# topology.conf for TopologyPlugin=topology/block")?;
        for leaf in &self.leaves {
            writeln!(f, "# {}\nBlockName={} Nodes={}", leaf.comment, leaf.block(), leaf.hosts)?;
        }
        if self.leaves.is_empty() {
            Ok(())
        } else {
            writeln!(f, "BlockSizes={}", listed(&self.block_sizes()))
        }
    }

    /// The real switches go unnamed, as YAML does not allow every character in a comment.
    fn write_yaml(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "---\n- topology: ib-tree\n  cluster_default: true\n  tree:\n    switches:")?;
        for Leaf { id, hosts, .. } in &self.leaves {
            writeln!(f, "      - switch: {id}\n        nodes: \"{hosts}\"")?;
        }
        for (id, children) in &self.uppers {
            writeln!(f, "      - switch: {id}\n        children: \"{}\"", listed(children))?;
        }
        writeln!(f, "- topology: ib-block\n  cluster_default: false\n  block:")?;
        writeln!(f, "    block_sizes: [{}]\n    blocks:", listed(&self.block_sizes()))?;
        for leaf in &self.leaves {
            writeln!(f, "      - block: {}\n        nodes: \"{}\"", leaf.block(), leaf.hosts)?;
        }
        Ok(())
    }
}

fn listed(items: &[impl ToString]) -> String {
    Vec::from_iter(items.iter().map(ToString::to_string)).join(",")
}

impl fmt::Display for SlurmTopology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            Form::Tree => self.write_tree(f),
            Form::Blocks => self.write_blocks(f),
            Form::Yaml => self.write_yaml(f),
        }
    }
}
