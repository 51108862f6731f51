//! Short names that tell nodes apart.

use std::collections::HashMap;

use ibnetdisc::format::NameMap;
use ibnetdisc::names::short_name;
use ibnetdisc::types::Guid;
use ibnetdisc::{Fabric, PortKey};
use serde::Serialize;

/// What a table calls each node. Unmanaged switches all have one name, so they go by their GUIDs.
#[derive(Debug)]
pub struct Labels(HashMap<Guid, String>);

/// A port in a JSON report, with its node's label and GUID.
#[derive(Debug, PartialEq, Serialize)]
pub struct Place {
    pub(crate) name: String,
    guid: Guid,
    pub(crate) port: u8,
}

impl Labels {
    /// Those of a fabric's nodes.
    pub fn new(fabric: &Fabric, names: &NameMap) -> Self {
        let mut users: HashMap<String, Vec<Guid>> = HashMap::new();
        for node in fabric.nodes() {
            let name = short_name(&names.name(node).to_string()).trim().to_owned();
            users.entry(name).or_default().push(node.guid());
        }
        let labels = users.iter().flat_map(|(name, users)| {
            let is_telling = users.len() == 1 && !name.is_empty();
            let label = move |guid: Guid| if is_telling { name.clone() } else { guid.to_string() };
            users.iter().map(move |&guid| (guid, label(guid)))
        });
        Self(labels.collect())
    }

    /// The label of a node of that fabric.
    pub fn of(&self, node: Guid) -> &str {
        self.0.get(&node).map_or("", String::as_str)
    }

    /// A port of that fabric.
    pub fn place(&self, port: PortKey) -> Place {
        Place { name: self.of(port.node()).to_owned(), guid: port.node(), port: port.number() }
    }
}
