//! Finds end ports by what the SA is asked for, without a pass over all of them for each query.

use std::cell::OnceCell;
use std::hash::Hash;

use foldhash::HashMap;
use ibmad::types::Guid;

use super::{PortId, Subnet};

/// The end ports that have each key, in order. It is made at the first question.
type Index<K> = OnceCell<HashMap<K, Vec<PortId>>>;

#[derive(Default)]
pub(super) struct Lookup {
    by_description: Index<[u8; 64]>,
    by_node_guid: Index<Guid>,
    by_port_guid: Index<Guid>,
}

impl Subnet {
    pub(crate) fn ports_described_as(&self, text: [u8; 64]) -> &[PortId] {
        let description = |port: PortId| self[self[port].node].description.node_string();
        self.look_up(&self.lookup.by_description, description, text)
    }

    pub(crate) fn ports_of_node_guid(&self, guid: Guid) -> &[PortId] {
        self.look_up(&self.lookup.by_node_guid, |port| self.key(port).node(), guid)
    }

    pub(crate) fn ports_of_port_guid(&self, guid: Guid) -> &[PortId] {
        self.look_up(&self.lookup.by_port_guid, |port| self[port].guid, guid)
    }

    fn look_up<'a, K: Eq + Hash>(
        &self,
        index: &'a Index<K>,
        key_of: impl Fn(PortId) -> K,
        wanted: K,
    ) -> &'a [PortId] {
        let index = index.get_or_init(|| {
            let mut index = HashMap::<K, Vec<PortId>>::default();
            for port in self.end_ports() {
                index.entry(key_of(port)).or_default().push(port);
            }
            index
        });
        index.get(&wanted).map_or(&[], Vec::as_slice)
    }
}
