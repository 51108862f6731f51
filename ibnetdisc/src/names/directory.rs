//! Finds nodes by the names that people call them.

use std::fmt;

use foldhash::HashMap;
use ibmad::op::{Either, ready};
use ibmad::types::{Guid, Lid, NodeType, Text};
use ibmad::wire::Address;
use ibmad::wire::sa::NodeRecord;
use ibmad::{Error, ErrorKind, Operation};

use super::host_list::near_names;
use super::{NameMap, SwitchName, host_and_adapter, natural_order, short_name, without_domain};
use crate::{Discovery, Fabric};

/// How many candidates an error shows.
const SHOWN: usize = 16;

/// The nodes of a subnet by their names, long and short, in any letter case.
///
/// | Name | Means |
/// |---|---|
/// | `MF0;leaf-1:MQM8700/U1`, `leaf-1` | a switch, by its description or [short name](short_name) |
/// | `gpu09 mlx5_4`, `gpu09/mlx5_4` | an adapter |
/// | `gpu09`, with or without a domain | each adapter of that [host](host_and_adapter) |
/// | `core-1` | each chip of that director |
///
/// ```
/// use ibnetdisc::format::NameMap;
/// use ibnetdisc::ibmad::wire::Address;
/// use ibnetdisc::names::Directory;
/// # use ibnetdisc::{ibmad::Client, sim::Simulator};
/// # let mut client = Client::new(Simulator::demo().attach_origin()?);
///
/// let directory = client.run(Directory::get(Address::SUBNET_MANAGER, &NameMap::new()))?;
/// assert_eq!(directory.find("GPU-2")?.len(), 4);
/// assert_eq!(directory.find_one("gpu-2/mlx5_1")?.name(), "gpu-2 mlx5_1");
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Directory {
    /// By name.
    nodes: Vec<NamedNode>,
    /// The nodes that each name fits, and how loosely. Only those that it fits best are kept.
    index: HashMap<String, (usize, Vec<usize>)>,
}

/// A node of a [`Directory`]. It prints as `"gpu09 mlx5_4" (LID 7)`.
#[derive(Clone, Debug)]
pub struct NamedNode {
    name: String,
    description: String,
    is_switch: bool,
    guid: Guid,
    port_guid: Guid,
    lid: Lid,
}

impl NamedNode {
    /// Its [short name](short_name), by the name map or else its description. It is safe to print.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The node GUID.
    pub fn guid(&self) -> Guid {
        self.guid
    }

    /// The GUID of its lowest-numbered port that has a LID.
    pub fn port_guid(&self) -> Guid {
        self.port_guid
    }

    /// The LID of that port.
    pub fn lid(&self) -> Lid {
        self.lid
    }

    fn new(description: Text<'_>, is_switch: bool, guid: Guid, port_guid: Guid, lid: Lid) -> Self {
        let (name, description) = (String::new(), description.to_string());
        Self { name, description, is_switch, guid, port_guid, lid }
    }
}

impl fmt::Display for NamedNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" (LID {})", self.name, self.lid)
    }
}

impl Directory {
    /// The nodes of a fabric that have a LID. Each answers to its name in `names` too.
    pub fn of(fabric: &Fabric, names: &NameMap) -> Self {
        let nodes = fabric.nodes().filter_map(|node| {
            let (port, lid) = node.end_ports().find_map(|port| Some((port, port.lid()?)))?;
            let (text, guid) = (node.description().unwrap_or_default(), node.guid());
            Some(NamedNode::new(text, node.is_switch(), guid, port.guid().unwrap_or(guid), lid))
        });
        Self::new(nodes.collect(), names)
    }

    /// Asks the SA at `sa` for all nodes. If their table is cut short, it discovers the fabric.
    pub fn get(
        sa: Address,
        names: &NameMap,
    ) -> impl Operation<Output = Self, Error = Error> + use<> {
        let names = names.clone();
        NodeRecord::query().at(sa).allow_partial().and_then(move |table| {
            if !table.is_complete() {
                let discovery = Discovery::new().both_ends(false).mlnx_ext_port_info(false);
                return Ok(Either::Right(discovery.map(move |fabric| Self::of(&fabric, &names))));
            }
            let mut ports: Vec<_> = table.iter().collect();
            ports.sort_by_key(|port| (port.node_guid(), port.local_port_num()));
            ports.dedup_by_key(|port| port.node_guid());
            let nodes = ports.into_iter().map(|it| {
                let is_switch = it.node_type() == NodeType::SWITCH;
                NamedNode::new(
                    it.description(),
                    is_switch,
                    it.node_guid(),
                    it.port_guid(),
                    it.lid(),
                )
            });
            Ok(Either::Left(ready(Ok(Self::new(nodes.collect(), &names)))))
        })
    }

    /// The nodes that `name` fits best, by name. There is at least one: an error of the kind
    /// [`NotFound`](ErrorKind::NotFound) suggests near names.
    pub fn find(&self, name: &str) -> Result<Vec<&NamedNode>, Error> {
        let name = Text::from(name).to_string();
        let as_adapter = || {
            let (host, adapter) = host_and_adapter(&name)?;
            let get = |host| self.index.get(&key(&format!("{host} {}", adapter.unwrap_or(""))));
            // A domain is dropped only for an adapter that has none.
            let is_bare = |(looseness, fits): &&(usize, Vec<usize>)| {
                *looseness == 0 && fits.iter().all(|&index| !self.nodes[index].is_switch)
            };
            get(host).or_else(|| get(without_domain(host)).filter(is_bare))
        };
        if let Some((_, fits)) = self.index.get(&key(&name)).or_else(as_adapter) {
            return Ok(fits.iter().map(|&index| &self.nodes[index]).collect());
        }
        let mut message = format!("no node is called \"{name:.200}\"");
        let mut known: Vec<_> = self.index.keys().map(String::as_str).collect();
        known.sort_by(|a, b| natural_order(a, b));
        let near = near_names(&key(&name), known);
        message
            .extend((!near.is_empty()).then(|| format!("; the nearest are {}", near.join(", "))));
        Err(Error::new(ErrorKind::NotFound, message))
    }

    /// The one node that `name` fits best. If there are several, an error of the kind
    /// [`InvalidRequest`](ErrorKind::InvalidRequest) lists them.
    pub fn find_one(&self, name: &str) -> Result<&NamedNode, Error> {
        let fits = self.find(name)?;
        if let [only] = fits[..] {
            return Ok(only);
        }
        let shown: Vec<_> = fits.iter().take(SHOWN).map(ToString::to_string).collect();
        let mut message = format!("{} nodes have that name: {}", fits.len(), shown.join(", "));
        message.extend((fits.len() > SHOWN).then_some(", and more"));
        Err(Error::new(ErrorKind::InvalidRequest, message))
    }

    fn new(mut nodes: Vec<NamedNode>, names: &NameMap) -> Self {
        let mapped = |node: &NamedNode| names.get(node.guid).map(|name| name.to_string());
        for node in &mut nodes {
            node.name = short_name(mapped(node).as_ref().unwrap_or(&node.description)).into_owned();
        }
        nodes.sort_by(|a, b| natural_order(&a.name, &b.name).then(a.guid.cmp(&b.guid)));
        let mut index: HashMap<String, (usize, Vec<usize>)> = HashMap::default();
        for (at, node) in nodes.iter().enumerate() {
            let mapped = mapped(node);
            let texts = mapped.iter().chain([&node.description]);
            for (looseness, name) in texts.flat_map(|text| forms(text, node.is_switch)) {
                let best = index.entry(key(&name)).or_insert((looseness, Vec::new()));
                if looseness < best.0 {
                    *best = (looseness, Vec::new());
                }
                if looseness == best.0 && best.1.last() != Some(&at) {
                    best.1.push(at);
                }
            }
        }
        index.remove("");
        Self { nodes, index }
    }
}

/// What a node with this description may be called, each with how loosely that fits.
fn forms(text: &str, is_switch: bool) -> Vec<(usize, String)> {
    let mut forms = vec![(0, text.to_owned()), (0, short_name(text).into_owned())];
    if is_switch {
        forms.extend(SwitchName::parse(text).map(|name| (1, name.system.to_owned())));
    } else if let Some((host, adapter)) = host_and_adapter(text) {
        for (looseness, host) in [(0, host), (1, without_domain(host))] {
            forms.push((looseness, host.to_owned()));
            forms.extend(adapter.map(|adapter| (looseness, format!("{host} {adapter}"))));
        }
    }
    forms
}

fn key(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
