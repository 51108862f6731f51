//! Every node and link that has been seen.
//!
//! Both ends of each link are on known nodes, and no port is in two links. What is gone stays here,
//! with a [`Loss`], until it is back, replaced or forgotten.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::downs::{Downs, Repeats};
use super::errors::Counts;
use super::time::Moment;
use crate::fabric::{Island, Islands};
use crate::health::Place;
use crate::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType, Rate};
use crate::{Fabric, FabricBuilder, PortKey};

#[derive(Clone, Debug, Default)]
pub(in crate::health) struct Known {
    pub(in crate::health) nodes: BTreeMap<Guid, Box<KnownNode>>,
    /// By the first end of each. A tree leaves much of its room unused, so the values are boxed.
    pub(in crate::health) links: BTreeMap<PortKey, Box<KnownLink>>,
    /// The first end of each link, by its second.
    first_ends: HashMap<PortKey, PortKey>,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::health) struct KnownNode {
    pub(super) name: String,
    pub(super) is_switch: bool,
    pub(super) host: Option<String>,
    /// The first chip of its box, if that has several.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub(super) first_chip: Option<Guid>,
    /// The last LID of each end port.
    pub(super) lids: Vec<(u8, Lid)>,
    pub(super) gone: Option<Loss>,
    /// Those of a switch.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Repeats::is_empty"))]
    pub(in crate::health) reboots: Repeats,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::health) struct KnownLink {
    /// A switch first.
    pub(in crate::health) ends: [PortKey; 2],
    /// The connector at the first end, if the link is one plane of a cable.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub(super) connector: Option<PortKey>,
    /// Whether it runs on the boards of a director, and so in no cable.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub(in crate::health) is_inside: bool,
    pub(super) mode: Option<(LinkWidth, LinkSpeed)>,
    /// The fastest of its earlier modes, if it has had any.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub(super) best_mode: Option<(LinkWidth, LinkSpeed)>,
    pub(super) lost: Option<Loss>,
    /// When it came up, if that was seen.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub(super) up_since: Option<Moment>,
    /// Most links have never been down.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub(super) downs: Option<Box<Downs>>,
    /// The error counters at each end.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) counts: [Counts; 2],
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Loss {
    pub(super) since: Moment,
    /// Whether a link is up, and nothing answers on it.
    pub(super) is_silent: bool,
    pub(super) is_accepted: bool,
}

impl Loss {
    pub(super) fn at(since: Moment, is_silent: bool) -> Self {
        Self { since, is_silent, is_accepted: false }
    }
}

/// A switch with all that hung on it, the adapters of a host, or one cable. Its cables are the
/// first ends of one link of each.
pub(super) type Cause = Island<Guid, PortKey>;

impl KnownLink {
    pub(super) fn new(ends: [PortKey; 2]) -> Self {
        Self {
            ends,
            connector: None,
            is_inside: false,
            mode: None,
            best_mode: None,
            lost: None,
            up_since: None,
            downs: None,
            counts: Default::default(),
        }
    }

    pub(in crate::health) fn downs(&self) -> &Downs {
        static NONE: LazyLock<Downs> = LazyLock::new(Downs::default);
        self.downs.as_deref().unwrap_or(&NONE)
    }

    pub(super) fn downs_mut(&mut self) -> &mut Downs {
        self.downs.get_or_insert_default()
    }

    pub(super) fn drop_empty_downs(&mut self) {
        self.downs.take_if(|downs| **downs == Downs::default());
    }

    /// What all the links of one cable have in common.
    pub(in crate::health) fn cable(&self) -> PortKey {
        self.connector.unwrap_or(self.ends[0])
    }

    /// The id of the fault of its cable.
    pub(super) fn id(&self) -> String {
        format!("cable:{}", self.cable())
    }

    /// The counters of one of its ends.
    pub(in crate::health) fn counts_at(&self, end: PortKey) -> &Counts {
        &self.counts[usize::from(self.ends[0] != end)]
    }

    /// Whether a look has seen it run faster than it does now.
    pub(in crate::health) fn has_been_faster(&self) -> bool {
        self.mode.is_some() && rate_of(self.best_mode) > rate_of(self.mode)
    }

    /// Takes the width and speed that it has now. Gives the old ones, if they were others.
    pub(super) fn retrain(
        &mut self,
        mode: (LinkWidth, LinkSpeed),
    ) -> Option<(LinkWidth, LinkSpeed)> {
        let old = self.mode.replace(mode).filter(|&old| old != mode)?;
        if rate_of(Some(old)) > rate_of(self.best_mode) {
            self.best_mode = Some(old);
        }
        Some(old)
    }

    pub(in crate::health) fn is_lost(&self) -> bool {
        self.lost.is_some()
    }
}

fn rate_of(mode: Option<(LinkWidth, LinkSpeed)>) -> Option<Rate> {
    mode.and_then(|(width, speed)| speed.rate(width))
}

impl Known {
    /// Both its ports must be free.
    pub(super) fn plug(&mut self, link: KnownLink) {
        self.first_ends.insert(link.ends[1], link.ends[0]);
        self.links.insert(link.ends[0], Box::new(link));
    }

    /// The key of the link in a port, if there is one.
    fn first_end(&self, port: PortKey) -> PortKey {
        self.first_ends.get(&port).copied().unwrap_or(port)
    }

    pub(in crate::health) fn all_links(&self) -> impl Iterator<Item = &KnownLink> + Clone {
        self.links.values().map(Box::as_ref)
    }

    pub(super) fn unplug(&mut self, port: PortKey) -> Option<KnownLink> {
        let link = self.links.remove(&self.first_end(port))?;
        self.first_ends.remove(&link.ends[1]);
        Some(*link)
    }

    /// Removes nodes, and gives the links that went with them.
    pub(super) fn remove_nodes(&mut self, nodes: &BTreeSet<Guid>) -> Vec<KnownLink> {
        if nodes.is_empty() {
            return Vec::new();
        }
        self.nodes.retain(|node, _| !nodes.contains(node));
        let is_loose = |link: &&KnownLink| link.ends.iter().any(|end| nodes.contains(&end.node()));
        let loose: Vec<_> = self.all_links().filter(is_loose).map(|link| link.ends[0]).collect();
        loose.into_iter().filter_map(|first| self.unplug(first)).collect()
    }

    pub(super) fn link_in(&self, port: PortKey) -> Option<&KnownLink> {
        self.links.get(&self.first_end(port)).map(Box::as_ref)
    }

    pub(super) fn link_in_mut(&mut self, port: PortKey) -> Option<&mut KnownLink> {
        self.links.get_mut(&self.first_end(port)).map(Box::as_mut)
    }

    pub(super) fn lost_links(&self) -> impl Iterator<Item = &KnownLink> {
        self.all_links().filter(|link| link.is_lost())
    }

    pub(super) fn is_switch(&self, node: Guid) -> bool {
        self.nodes.get(&node).is_some_and(|node| node.is_switch)
    }

    pub(super) fn is_trunk(&self, link: &KnownLink) -> bool {
        link.ends.iter().all(|end| self.is_switch(end.node()))
    }

    /// The chip that stands for a switch's box.
    pub(in crate::health) fn first_chip(&self, switch: Guid) -> Guid {
        self.nodes.get(&switch).and_then(|node| node.first_chip).unwrap_or(switch)
    }

    /// The id of the fault of a switch's box.
    pub(super) fn switch_id(&self, switch: Guid) -> String {
        format!("node:{}", self.first_chip(switch))
    }

    pub(in crate::health) fn host_name(&self, adapter: Guid) -> Option<&str> {
        self.nodes.get(&adapter)?.host.as_deref()
    }

    /// What the adapters of one host have in common. One whose host is not known is by itself.
    pub(super) fn host_key(&self, adapter: Guid) -> String {
        self.host_name(adapter).map_or_else(|| adapter.to_string(), str::to_lowercase)
    }

    pub(in crate::health) fn node_place(&self, node: Guid) -> Place {
        let name = self.nodes.get(&node).map_or_else(|| node.to_string(), |it| it.name.clone());
        Place { node: Some(node), port: None, name }
    }

    /// A switch's port 0 stands for the switch.
    pub(in crate::health) fn place(&self, port: PortKey) -> Place {
        let number = Some(port.number()).filter(|&number| number != 0);
        Place { port: number, ..self.node_place(port.node()) }
    }

    pub(in crate::health) fn places(&self, link: &KnownLink) -> [Place; 2] {
        link.ends.map(|end| self.place(end))
    }

    /// Sorts nodes and links that went or came together by their causes.
    pub(super) fn causes(&self, nodes: &BTreeSet<Guid>, links: &[PortKey]) -> Vec<Cause> {
        let mut islands = Islands::new();
        for &node in nodes {
            if self.is_switch(node) {
                islands.add_switch(node, self.first_chip(node));
            } else {
                islands.add_adapter(node, Some(&self.host_key(node)));
            }
        }
        let mut cables = HashSet::default();
        for link in links.iter().filter_map(|first| self.link_in(*first)) {
            if cables.insert(link.cable()) {
                islands.add_cable(link.ends[0], link.ends.map(PortKey::node));
            }
        }
        islands.group()
    }

    /// The names and cabling of the fabric, as if nothing had been lost.
    pub(in crate::health) fn fabric(&self) -> Fabric {
        let mut port_counts: HashMap<Guid, u8> = HashMap::default();
        for port in self.all_links().flat_map(|link| link.ends) {
            let count = port_counts.entry(port.node()).or_default();
            *count = port.number().max(*count);
        }
        // What the builder refuses, such as port 0 in a damaged file, is only left out.
        let mut builder = FabricBuilder::new();
        for (&guid, node) in &self.nodes {
            let kind = if node.is_switch { NodeType::SWITCH } else { NodeType::CA };
            let ports = port_counts.get(&guid).copied().unwrap_or(1);
            if let Ok(id) = builder.add_node(guid, kind, ports) {
                builder.node_mut(id).description(node.name.as_str());
                builder.node_mut(id).system_image_guid(node.first_chip.unwrap_or(guid));
            }
        }
        for link in self.all_links() {
            let [near, far] = link.ends.map(|end| Some((builder.find(end.node())?, end.number())));
            if let (Some(near), Some(far)) = (near, far) {
                let _ = builder.link(near, far);
            }
        }
        builder.build()
    }
}
