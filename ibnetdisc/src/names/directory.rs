//! Finds nodes by the names that people call them.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use ibmad::op::{Either, ready};
use ibmad::types::{Guid, Lid, NodeType, Text};
use ibmad::wire::Address;
use ibmad::wire::sa::NodeRecord;
use ibmad::{Error, ErrorKind, Operation};

use super::index::{Bearers, Index, Source};
use super::spelling::{as_guid, exact, loose, natural_order, near_names};
use super::{HostName, NameMap, SwitchName, host_and_adapter, short_name};
use crate::{Discovery, Fabric};

/// How many candidates an error shows.
const SHOWN: usize = 16;

/// The nodes of a subnet by whatever people call them, in any letter case.
///
/// | Word | Means |
/// |---|---|
/// | `0x2c90300a00010`, `S-0002c90300a00010` | the node with that node GUID or port GUID |
/// | `MF0;leaf-1:MQM8700/U1`, `leaf-1` | a switch, by its description or [short name](short_name) |
/// | `gpu09 mlx5_4`, `gpu09/mlx5_4` | an adapter |
/// | `gpu09`, with or without a domain | each adapter of that [host](NameMap::host) |
/// | `core-1` | each chip of that director or XDR switch |
/// | `7` | the node with that LID |
/// | `Leaf 01` | what has the same words and numbers, here `leaf-1` |
///
/// The first row that fits counts, and a name in the map goes before a description. So if there
/// are both a `leaf-1` and a `leaf-01`, each is found by its own spelling.
/// [`targets`](Self::targets) also takes ports and host lists.
///
/// ```
/// use ibnetdisc::ibmad::wire::Address;
/// use ibnetdisc::names::{Directory, NameMap};
/// # use ibnetdisc::{ibmad::Client, sim::Simulator};
/// # let mut client = Client::new(Simulator::demo().attach_origin()?);
///
/// let directory = client.run(Directory::get(Address::SUBNET_MANAGER, &NameMap::new()))?;
/// assert_eq!(directory.find("GPU-2")?.len(), 4);
/// assert_eq!(directory.find_one("gpu-2/mlx5_1")?.name(), "gpu-2 mlx5_1");
/// assert_eq!(directory.find_one("Leaf 01")?.name(), "leaf-1");
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Directory {
    nodes: Vec<NamedNode>,
    /// Node GUIDs and port GUIDs.
    guids: HashMap<Guid, u32>,
    lids: Vec<(Range<u32>, u32)>,
    /// Each is made when it is first needed.
    exact: OnceLock<Index<Fits>>,
    loose: OnceLock<Index<Fits>>,
}

/// The nodes that one name fits.
#[derive(Clone, Debug, Default)]
struct Fits {
    /// Those that are called so themselves.
    own: Bearers,
    /// Those whose host or chassis is.
    housed: Bearers,
}

impl Fits {
    fn best(&self) -> &[u32] {
        if self.own.numbers.is_empty() { &self.housed.numbers } else { &self.own.numbers }
    }
}

/// A node of a [`Directory`]. It prints as `"gpu09 mlx5_4" (LID 7)`.
#[derive(Clone, Debug)]
pub struct NamedNode {
    guid: Guid,
    node_type: NodeType,
    description: Box<str>,
    mapped: Option<Box<str>>,
    /// Its lowest-numbered port that has a LID.
    address: Option<(Guid, Lid)>,
}

impl NamedNode {
    /// Its [short name](NameMap::short_name). It is safe to print.
    pub fn name(&self) -> String {
        super::map::short_name_or_guid(self.full_name(), self.guid)
    }

    /// Its [host](NameMap::host).
    pub fn host(&self) -> Option<HostName> {
        if self.node_type != NodeType::CA {
            return None;
        }
        HostName::new(self.mapped.as_deref(), Some(&self.description))
    }

    /// The node GUID.
    pub fn guid(&self) -> Guid {
        self.guid
    }

    /// Whether it is a switch.
    pub fn is_switch(&self) -> bool {
        self.node_type == NodeType::SWITCH
    }

    /// The GUID of its lowest-numbered port that has a LID.
    pub fn port_guid(&self) -> Option<Guid> {
        self.address.map(|(guid, _)| guid)
    }

    /// The LID of that port.
    pub fn lid(&self) -> Option<Lid> {
        self.address.map(|(_, lid)| lid)
    }

    fn full_name(&self) -> &str {
        self.mapped.as_deref().unwrap_or(&self.description)
    }

    /// The name of its host or, for a managed switch, of its chassis.
    pub(super) fn housing(&self) -> Option<String> {
        if !self.is_switch() {
            return self.host().map(|host| host.name().to_owned());
        }
        let name = SwitchName::parse(self.full_name()).or(SwitchName::parse(&self.description));
        name.map(|name| name.system.to_owned())
    }

    /// Enters each of its names.
    fn enter(&self, index: &mut Index<Fits>, number: u32) {
        let mapped = self.mapped.as_deref().map(|name| (Source::Map, name));
        for (source, text) in mapped.into_iter().chain([(Source::Description, &*self.description)])
        {
            let mut own = |name: &str| index.insert(name, |fits| fits.own.add(source, number));
            own(text);
            let housing = if self.is_switch() {
                let Some(SwitchName { system, chip, .. }) = SwitchName::parse(text) else {
                    continue;
                };
                own(&short_name(text));
                own(&format!("{system}/{chip}"));
                system
            } else {
                let Some((host, adapter)) = host_and_adapter(text) else { continue };
                if let Some(adapter) = adapter {
                    own(&format!("{host} {adapter}"));
                }
                // ibdiagnet calls `HCA-2` the chip `U2` of its host.
                if let Some(chip) = adapter.and_then(|adapter| adapter.strip_prefix("HCA-")) {
                    own(&format!("{host}/U{chip}"));
                }
                host
            };
            // A host is whole even if the map names only some of its adapters.
            let is_current = self.mapped.is_none() || self.housing().as_deref() == Some(housing);
            let source = if is_current { Source::Map } else { Source::Description };
            index.insert(housing, |fits| fits.housed.add(source, number));
        }
        // A map that gives only the host leaves the adapter its name.
        if let Some(host) = self.mapped.as_ref().and_then(|_| self.host()) {
            let name = format!("{host} {}", host.adapter().unwrap_or_default());
            index.insert(&name, |fits| fits.own.add(Source::Map, number));
        }
    }
}

impl fmt::Display for NamedNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lid() {
            Some(lid) => write!(f, "\"{}\" (LID {lid})", self.name()),
            None => write!(f, "\"{}\" ({})", self.name(), self.guid),
        }
    }
}

impl Directory {
    /// The nodes of a fabric. Each answers to its name in `names` too.
    pub fn of(fabric: &Fabric, names: &NameMap) -> Self {
        let mut directory = Self::new();
        for node in fabric.nodes() {
            let description = node.description().unwrap_or_default();
            directory.add_node(node.guid(), node.node_type(), description, names);
            for port in node.end_ports() {
                directory.add_port(port.guid(), port.lid(), port.lmc().unwrap_or(0));
            }
        }
        directory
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
            // The SA has a record for each port.
            let mut records: Vec<_> = table.iter().collect();
            records.sort_by_key(|record| (record.node_guid(), record.local_port_num()));
            let mut directory = Self::new();
            for ports in records.chunk_by(|a, b| a.node_guid() == b.node_guid()) {
                let node = ports[0];
                directory.add_node(node.node_guid(), node.node_type(), node.description(), &names);
                for port in ports {
                    directory.add_port(Some(port.port_guid()), Some(port.lid()), 0);
                }
            }
            Ok(Either::Left(ready(Ok(directory))))
        })
    }

    /// The nodes that `word` means, by name: one, all of a host or chassis, or namesakes.
    ///
    /// There is at least one: an error of the kind [`NotFound`](ErrorKind::NotFound) suggests near
    /// names.
    pub fn find(&self, word: &str) -> Result<Vec<&NamedNode>, Error> {
        let word = Text::from(word.trim()).to_string();
        self.look_up(&word, Self::all).ok_or_else(|| self.not_found(&word))
    }

    /// The one node that `word` fits best. If there are several, an error of the kind
    /// [`InvalidRequest`](ErrorKind::InvalidRequest) lists them.
    pub fn find_one(&self, word: &str) -> Result<&NamedNode, Error> {
        let word = Text::from(word.trim()).to_string();
        let best = |_: &Self, fits: &Fits| fits.best().to_vec();
        match self.look_up(&word, best).ok_or_else(|| self.not_found(&word))?[..] {
            [only] => Ok(only),
            ref several => Err(ambiguous(several)),
        }
    }

    /// A directory with no nodes.
    pub(crate) fn new() -> Self {
        Self {
            nodes: Vec::new(),
            guids: HashMap::default(),
            lids: Vec::new(),
            exact: OnceLock::new(),
            loose: OnceLock::new(),
        }
    }

    /// Adds a node. All must be added before the first search.
    pub(crate) fn add_node(
        &mut self,
        guid: Guid,
        node_type: NodeType,
        description: Text<'_>,
        names: &NameMap,
    ) {
        self.guids.insert(guid, self.nodes.len() as u32);
        let mapped = names.get(guid).map(|name| name.to_string().into());
        let description = description.to_string().into();
        self.nodes.push(NamedNode { guid, node_type, description, mapped, address: None });
    }

    /// Adds the addresses of a port of the node that was added last.
    pub(crate) fn add_port(&mut self, guid: Option<Guid>, lid: Option<Lid>, lmc: u8) {
        let Some(number) = (self.nodes.len() as u32).checked_sub(1) else { return };
        if let Some(guid) = guid {
            self.guids.entry(guid).or_insert(number);
        }
        if let Some(lid) = lid.filter(|lid| lid.is_unicast()) {
            let first = u32::from(lid.get());
            self.lids.push((first..first + (1 << lmc.min(7)), number));
            let node = &mut self.nodes[number as usize];
            node.address.get_or_insert((guid.unwrap_or(node.guid), lid));
        }
    }

    /// The node that has `word` as its node GUID or a port GUID.
    pub(crate) fn with_guid(&self, word: &str) -> Option<&NamedNode> {
        Some(self.node(*self.guids.get(&as_guid(word)?)?))
    }

    /// The nodes that fit `name` best as it is spelt.
    pub(crate) fn named(&self, name: &str) -> impl ExactSizeIterator<Item = &NamedNode> {
        self.best_of(fits(self.exact(), name))
    }

    /// The nodes that fit the words and numbers of `name` best.
    pub(crate) fn named_loosely(&self, name: &str) -> impl ExactSizeIterator<Item = &NamedNode> {
        self.best_of(fits(self.loose(), name))
    }

    /// The numbers of all nodes that `name` means as it is spelt.
    pub(super) fn all_named(&self, name: &str) -> Vec<u32> {
        fits(self.exact(), name).map_or(Vec::new(), |fits| self.all(fits))
    }

    pub(super) fn node(&self, number: u32) -> &NamedNode {
        &self.nodes[number as usize]
    }

    pub(super) fn known_names(&self) -> impl Iterator<Item = &str> {
        self.exact().keys()
    }

    /// Tries the rows of the type's table in turn.
    fn look_up(&self, word: &str, pick: fn(&Self, &Fits) -> Vec<u32>) -> Option<Vec<&NamedNode>> {
        if let Some(node) = self.with_guid(word) {
            return Some(vec![node]);
        }
        let numbers = if let Some(fits) = fits(self.exact(), word) {
            pick(self, fits)
        } else if let Some(number) = self.with_number(word) {
            vec![number]
        } else if super::split_port(word).is_none() && !word.contains(['[', ']', ',']) {
            // Otherwise the port `leaf1/2` or the list `leaf[1,2]` would be the switch `leaf1-2`.
            pick(self, fits(self.loose(), word)?)
        } else {
            return None;
        };
        let mut nodes: Vec<_> = numbers.iter().map(|&it| (self.node(it).name(), it)).collect();
        nodes.sort_by(|a, b| natural_order(&a.0, &b.0).then(a.1.cmp(&b.1)));
        Some(nodes.into_iter().map(|(_, number)| self.node(number)).collect())
    }

    /// The node with this LID, or with this GUID in bare hex that is too long for a LID.
    fn with_number(&self, word: &str) -> Option<u32> {
        if let Ok(lid) = word.parse::<Lid>() {
            let owner = self.lids.iter().find(|(lids, _)| lids.contains(&lid.get().into()));
            return owner.map(|&(_, number)| number);
        }
        let guid = word.parse::<Guid>().ok().filter(|_| word.len() > 5)?;
        self.guids.get(&guid).copied()
    }

    /// An adapter that is called just `gpu-1` does not hide the others of that host, nor does the
    /// chip `U1`, whose short name is that of its chassis.
    fn all(&self, fits: &Fits) -> Vec<u32> {
        let best = fits.best();
        let is_housed = |number| fits.housed.numbers.binary_search(number).is_ok();
        if best.iter().all(is_housed) { fits.housed.numbers.clone() } else { best.to_vec() }
    }

    fn best_of<'d>(
        &'d self,
        fits: Option<&'d Fits>,
    ) -> impl ExactSizeIterator<Item = &'d NamedNode> {
        fits.map_or(&[][..], Fits::best).iter().map(|&number| self.node(number))
    }

    fn exact(&self) -> &Index<Fits> {
        self.exact.get_or_init(|| self.index(exact))
    }

    fn loose(&self) -> &Index<Fits> {
        self.loose.get_or_init(|| self.index(loose))
    }

    fn index(&self, key: fn(&str) -> String) -> Index<Fits> {
        let mut index = Index::new(key);
        for (node, number) in self.nodes.iter().zip(0..) {
            node.enter(&mut index, number);
        }
        index
    }

    fn not_found(&self, word: &str) -> Error {
        if as_guid(word).is_some() || word.parse::<Lid>().is_ok() {
            let message = format!("no node has the LID or GUID {word:.200}");
            return Error::new(ErrorKind::NotFound, message);
        }
        let mut message = format!("no node is called \"{word:.200}\"");
        let near = near_names(&exact(word), self.known_names());
        if !near.is_empty() {
            message += &format!("; the nearest are {}", near.join(", "));
        }
        Error::new(ErrorKind::NotFound, message)
    }
}

fn fits<'i>(index: &'i Index<Fits>, name: &str) -> Option<&'i Fits> {
    index.get_node(name).or_else(|| {
        // ibdiagnet calls the only chip of any device U1.
        index.get(name.strip_suffix("/U1")?).filter(|fits| fits.best().len() == 1)
    })
}

/// The error for a word that is to mean one of these nodes.
pub(super) fn ambiguous(nodes: &[&NamedNode]) -> Error {
    let shown: Vec<_> = nodes.iter().take(SHOWN).map(ToString::to_string).collect();
    let more = if nodes.len() > SHOWN { ", and more" } else { "" };
    let message = format!("{} nodes have that name: {}{more}", nodes.len(), shown.join(", "));
    Error::new(ErrorKind::InvalidRequest, message)
}
