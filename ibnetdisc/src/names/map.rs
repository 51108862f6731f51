//! The names that a site gives its nodes.

use std::collections::HashMap;

use ibmad::types::{Guid, NodeType, Text};

use super::{HostName, short_name};
use crate::Node;

/// Names for nodes, by node GUID, to show in place of their descriptions.
///
/// A line holds a GUID and a name, which may be quoted; `#` starts a comment. If a GUID comes
/// twice, the first name counts.
///
/// ```
/// use ibnetdisc::names::NameMap;
/// use ibnetdisc::types::Guid;
///
/// let names = NameMap::parse("0x2c90300a00020 \"rack 2, leaf B\"  # moved in May")?;
/// assert_eq!(names.get(Guid::new(0x2c90300a00020)).unwrap(), "rack 2, leaf B");
/// # Ok::<(), ibnetdisc::format::FormatError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[doc(alias = "nn_map_t")]
pub struct NameMap {
    names: HashMap<Guid, Box<str>>,
}

impl NameMap {
    /// A map with no names.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names a node, unless it has a name already or this one is empty.
    pub fn insert(&mut self, guid: Guid, name: &str) {
        if !name.is_empty() {
            self.names.entry(guid).or_insert_with(|| name.into());
        }
    }

    /// Each node GUID with its name, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (Guid, Text<'_>)> {
        self.names.iter().map(|(&guid, name)| (guid, Text::from(&**name)))
    }

    /// Whether it has no names.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The names that the file gave in another encoding than Unicode, such as Latin-1. They have
    /// U+FFFD in place of the letters that were lost.
    pub fn garbled(&self) -> impl Iterator<Item = (Guid, Text<'_>)> {
        let garbled = self.names.iter().filter(|(_, name)| name.contains('\u{fffd}'));
        garbled.map(|(&guid, name)| (guid, Text::from(&**name)))
    }

    /// The name for this node GUID.
    pub fn get(&self, guid: Guid) -> Option<Text<'_>> {
        self.names.get(&guid).map(|name| Text::from(&**name))
    }

    /// What to call a node: its name in the map, or else its description, or else nothing.
    #[doc(alias = "remap_node_name")]
    pub fn name<'a>(&'a self, node: Node<'a>) -> Text<'a> {
        self.get(node.guid()).or(node.description()).unwrap_or_default()
    }

    /// That name [as people say it](short_name), or else the node's GUID. It is safe to print.
    ///
    /// Several nodes may have one. [`Labels`](super::Labels) tells them apart.
    pub fn short_name(&self, node: Node<'_>) -> String {
        short_name_or_guid(&self.name(node).to_string(), node.guid())
    }

    /// The host that an adapter is in: the one that its name in the map gives, or else the one
    /// that [its description](super::host_and_adapter) gives. No other kind of node has a host.
    ///
    /// ```
    /// use ibnetdisc::names::NameMap;
    /// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
    /// # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
    /// # let adapter = fabric.cas().find(|it| it.description().unwrap() == "gpu-2 mlx5_1").unwrap();
    ///
    /// let mut names = NameMap::new();
    /// assert_eq!(names.host(adapter).unwrap().name(), "gpu-2");
    /// names.insert(adapter.guid(), "dgx-7");
    /// let host = names.host(adapter).unwrap();
    /// assert_eq!((host.name(), host.adapter()), ("dgx-7", Some("mlx5_1")));
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn host(&self, node: Node<'_>) -> Option<HostName> {
        if node.node_type() != NodeType::CA || node.is_aggregation_node() {
            return None;
        }
        let mapped = self.get(node.guid()).map(|name| name.to_string());
        let description = node.description().map(|text| text.to_string());
        HostName::new(mapped.as_deref(), description.as_deref())
    }
}

pub(super) fn short_name_or_guid(name: &str, guid: Guid) -> String {
    match short_name(name) {
        name if name.is_empty() => guid.to_string(),
        name => name.into_owned(),
    }
}
