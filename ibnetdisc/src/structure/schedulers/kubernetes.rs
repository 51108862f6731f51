//! Labels for the nodes of Kubernetes.

use std::fmt;

use super::groups::{GroupId, in_order};
use crate::structure::{Host, Structure};

/// What NVIDIA's topograph calls the levels up to its version 0.5.
const LEVELS: [&str; 3] = ["leaf", "spine", "core"];

/// The [groups](super::Groups) of each host as labels, under the keys of NVIDIA's topograph.
///
/// It prints as one `kubectl label` command for each host.
///
/// ```
/// use ibnetdisc::structure::Structure;
/// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
/// # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
///
/// let structure = Structure::of(&fabric);
/// let labels = structure.kubernetes(structure.find_hosts("gpu-1")?);
/// assert!(labels.to_string().starts_with("kubectl label node gpu-1 --overwrite "));
/// for (node, labels) in labels.nodes() {
///     assert_eq!((node, labels[0].0.as_str()), ("gpu-1", "network.topology.nvidia.com/leaf"));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct KubernetesLabels {
    nodes: Vec<(String, Vec<GroupId>)>,
    left_out: Vec<String>,
}

impl<'a> Structure<'a> {
    /// The labels for these of its hosts.
    pub fn kubernetes<'s>(
        &'s self,
        hosts: impl IntoIterator<Item = &'s Host<'a>>,
    ) -> KubernetesLabels {
        let groups = self.groups();
        let mut labels = KubernetesLabels { nodes: Vec::new(), left_out: Vec::new() };
        for host in in_order(hosts) {
            let (name, ids) = (host.name().to_lowercase(), Vec::from_iter(groups.of(host)));
            if is_valid(&name) && !ids.is_empty() {
                labels.nodes.push((name, ids));
            } else {
                labels.left_out.push(host.name().to_owned());
            }
        }
        labels
    }
}

/// A node's name is that of a host in DNS. No such name means anything to a shell, or is a flag.
fn is_valid(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    let is_part = |part: &str| {
        part.starts_with(is_plain)
            && part.ends_with(is_plain)
            && part.chars().all(|c| is_plain(c) || c == '-')
    };
    name.split('.').all(is_part)
}

impl KubernetesLabels {
    /// The name of each node, with the key and the value of each of its labels.
    ///
    /// Topograph changed its keys with version 1.0, so each group is there under both:
    /// `network.topology.nvidia.com/leaf`, `spine` or `core`, and `fabric.topograph.run/tier-0` and up.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, Vec<(String, GroupId)>)> {
        self.nodes.iter().map(|(name, ids)| {
            let mut labels = Vec::new();
            for &id in ids {
                if let Some(level) = LEVELS.get(id.level() - 1) {
                    labels.push((format!("network.topology.nvidia.com/{level}"), id));
                }
            }
            labels.extend(
                ids.iter().map(|&id| (format!("fabric.topograph.run/tier-{}", id.level() - 1), id)),
            );
            (name.as_str(), labels)
        })
    }

    /// The hosts that it lacks: they hang on no switch, or no node can have their name.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }
}

impl fmt::Display for KubernetesLabels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, labels) in self.nodes() {
            write!(f, "kubectl label node {name} --overwrite")?;
            for (key, id) in labels {
                write!(f, " {key}={id}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
