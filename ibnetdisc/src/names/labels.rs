//! Short names that tell nodes apart.

use foldhash::HashMap;

use super::NameMap;
use crate::Fabric;
use crate::types::Guid;

/// A label for each node of a fabric that no other node has: its short name, or else its GUID.
///
/// Unmanaged switches all have the factory's description, so they go by their GUIDs. So do nodes
/// that share a GUID, and only those have one label.
///
/// ```
/// use ibnetdisc::names::{Labels, NameMap};
/// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
/// # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
///
/// let labels = Labels::new(&fabric, &NameMap::new());
/// assert!(fabric.switches().any(|switch| labels.of(switch.guid()) == "leaf-1"));
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Labels(HashMap<Guid, String>);

impl Labels {
    /// Labels the nodes of a fabric.
    pub fn new(fabric: &Fabric, names: &NameMap) -> Self {
        let mut bearers: HashMap<String, Vec<Guid>> = HashMap::default();
        for node in fabric.nodes() {
            bearers.entry(names.short_name(node)).or_default().push(node.guid());
        }
        let mut labels = HashMap::default();
        for (name, guids) in bearers {
            if let [only] = guids[..] {
                labels.insert(only, name);
            } else {
                labels.extend(guids.into_iter().map(|guid| (guid, guid.to_string())));
            }
        }
        // The name of either would be taken for that of the other.
        for twin in fabric.nodes().filter(|node| !node.owns_guid()) {
            labels.insert(twin.guid(), twin.guid().to_string());
        }
        Self(labels)
    }

    /// The label of a node. It is safe to print, and empty for a node of another fabric.
    pub fn of(&self, node: Guid) -> &str {
        self.0.get(&node).map_or("", String::as_str)
    }
}
