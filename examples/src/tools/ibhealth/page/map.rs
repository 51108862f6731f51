//! The map as the page's script draws it: boxes and adapters, and the cables between them.

use std::collections::HashMap;
use std::ops::Range;

use ibnetdisc::fabric::Chassis;
use ibnetdisc::health::Place;
use ibnetdisc::names::{NameMap, short_name};
use ibnetdisc::structure::Structure;
use ibnetdisc::types::Guid;
use ibnetdisc::{Fabric, Port, PortKey};
use serde::ser::{Serialize, SerializeSeq, Serializer};

use crate::show::graph::mode;

/// Nodes and cables know each other by their positions, which keeps a large page small.
#[derive(Default, serde::Serialize)]
pub(super) struct Map {
    /// Whether the switches form a tree. If not, all are in tier 0.
    has_tiers: bool,
    pub(super) nodes: Vec<Node>,
    #[serde(rename = "links")]
    pub(super) cables: Vec<Cable>,
    /// The node of each chip and adapter, and which of its chips that is.
    #[serde(skip)]
    by_guid: HashMap<Guid, (usize, usize)>,
    /// The switches that have no GUID.
    #[serde(skip)]
    by_name: HashMap<String, usize>,
    /// The switches that each finding added, by its id. Some are known without any cable.
    #[serde(skip)]
    pub(super) lost: HashMap<String, Range<usize>>,
    /// The cable at each port, of every plane.
    #[serde(skip)]
    by_port: HashMap<PortKey, usize>,
}

/// An adapter, or the box of a switch.
#[derive(Default, serde::Serialize)]
pub(super) struct Node {
    pub(super) guid: Option<Guid>,
    pub(super) name: String,
    /// Those that are not the node's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) port_guids: Vec<Guid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) switch: Option<Switch>,
    #[serde(skip)]
    pub(super) cables: Vec<usize>,
}

#[derive(Default, serde::Serialize)]
pub(super) struct Switch {
    pub(super) label: String,
    /// 0 for a leaf.
    pub(super) tier: usize,
    pub(super) pod: Option<usize>,
    pub(super) rail_group: Option<usize>,
    pub(super) rail: Option<usize>,
    pub(super) absent: bool,
    /// For one that has no name to be sorted by, the label of the switch that it follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) after: Option<String>,
    /// `planes` or `director`, for a box of several chips.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) chips: Vec<Chip>,
}

#[derive(serde::Serialize)]
pub(super) struct Chip {
    guid: Guid,
    name: String,
}

pub(super) struct Cable {
    pub(super) ends: [End; 2],
    mode: String,
    pub(super) is_absent: bool,
}

#[derive(Clone)]
pub(super) enum End {
    /// At a node of the map, or at one chip of a director.
    At { node: usize, port: Option<u8>, chip: usize },
    /// Off the map, with what is known of it.
    Named { name: String, port: Option<u8> },
}

impl Map {
    pub(super) fn of<'a>(fabric: &'a Fabric, structure: &Structure<'a>, names: &NameMap) -> Self {
        let mut map = Self { has_tiers: !structure.tiers().is_empty(), ..Self::default() };
        for chassis in fabric.chassis() {
            let first = chassis.first_node();
            let mut node = Node::new(chassis, structure, names);
            if let Some((switch, placed)) = node.switch.as_mut().zip(structure.switch(first)) {
                (switch.pod, switch.rail) = (placed.pod(), placed.rail());
                switch.rail_group = placed.rail_group();
            }
            map.add_node(node, chassis);
        }
        for cable in fabric.cables() {
            let planes = cable.links().count();
            let mode = mode(cable.link());
            let mode = if planes > 1 { format!("{planes} planes of {mode}") } else { mode };
            map.add_link(cable.ends(), mode, false);
        }
        // The links inside a director show when it is opened.
        for link in fabric.links().filter(|link| link.is_trunk() && link.cable().is_none()) {
            map.add_link(link.ends(), mode(link), false);
        }
        map
    }

    pub(super) fn add_node(&mut self, node: Node, chassis: Chassis<'_>) -> usize {
        for (chip, member) in chassis.chips().enumerate() {
            let chip = if chassis.is_director() { chip } else { 0 };
            self.by_guid.entry(member.guid()).or_insert((self.nodes.len(), chip));
        }
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Adds a switch that no fabric has.
    pub(super) fn add_ghost(&mut self, name: &str, guid: Option<Guid>, switch: Switch) -> usize {
        let node = self.nodes.len();
        let switch = Some(Switch { label: short_name(name).into_owned(), absent: true, ..switch });
        self.nodes.push(Node { guid, name: name.to_owned(), switch, ..Node::default() });
        if let Some(guid) = guid {
            self.by_guid.insert(guid, (node, 0));
        } else {
            self.by_name.insert(name.to_owned(), node);
        }
        node
    }

    pub(super) fn add_link(&mut self, ports: [Port<'_>; 2], mode: String, is_absent: bool) {
        let [Some(a), Some(b)] =
            ports.map(|port| self.end_at(port.node().guid(), Some(port.number())))
        else {
            return;
        };
        let cable = self.add_cable([a, b], mode, is_absent);
        for port in ports.into_iter().flat_map(Port::connector_ports) {
            self.by_port.entry(port.key()).or_insert(cable);
        }
    }

    /// Adds a cable that should be at these places, where the far end may be unknown.
    pub(super) fn add_missing(&mut self, near: &Place, far: End) -> usize {
        let cable = self.add_cable([self.end(near), far], "missing".to_owned(), true);
        self.note_place(near, cable);
        cable
    }

    pub(super) fn note_place(&mut self, place: &Place, cable: usize) {
        if let Some(key) = place.key() {
            self.by_port.entry(key).or_insert(cable);
        }
    }

    fn add_cable(&mut self, ends: [End; 2], mode: String, is_absent: bool) -> usize {
        let cable = self.cables.len();
        for node in ends.iter().filter_map(End::node) {
            self.nodes[node].cables.push(cable);
        }
        self.cables.push(Cable { ends, mode, is_absent });
        cable
    }

    fn end_at(&self, guid: Guid, port: Option<u8>) -> Option<End> {
        self.by_guid.get(&guid).map(|&(node, chip)| End::At { node, port, chip })
    }

    pub(super) fn end(&self, place: &Place) -> End {
        let named = || End::Named { name: place.name().to_owned(), port: place.port() };
        match self.node_at(place) {
            Some(node) => {
                let own = place.node().and_then(|guid| self.end_at(guid, place.port()));
                own.unwrap_or(End::At { node, port: place.port(), chip: 0 })
            }
            None => named(),
        }
    }

    pub(super) fn has_node(&self, guid: Guid) -> bool {
        self.by_guid.contains_key(&guid)
    }

    /// A switch that is only planned has no GUID, and goes by its name.
    pub(super) fn node_at(&self, place: &Place) -> Option<usize> {
        match place.node() {
            Some(guid) => self.by_guid.get(&guid).map(|&(node, _)| node),
            None => self.by_name.get(place.name()).copied(),
        }
    }

    pub(super) fn cable_at(&self, place: &Place) -> Option<usize> {
        self.by_port.get(&place.key()?).copied()
    }

    pub(super) fn switch(&self, node: usize) -> Option<&Switch> {
        self.nodes[node].switch.as_ref()
    }

    /// The switches at the ends of a cable.
    pub(super) fn switches_of(&self, cable: usize) -> impl Iterator<Item = usize> {
        let nodes = self.cables[cable].ends.iter().filter_map(End::node);
        nodes.filter(|&node| self.switch(node).is_some())
    }

    /// Tells apart the switches that share a label, as unmanaged ones do.
    pub(super) fn make_labels_unique(&mut self) {
        let mut counts: HashMap<String, (usize, usize)> = HashMap::new();
        for switch in self.nodes.iter().filter_map(|node| node.switch.as_ref()) {
            counts.entry(switch.label.clone()).or_default().0 += 1;
        }
        for node in &mut self.nodes {
            let Some(switch) = &mut node.switch else { continue };
            let Some((2.., passed)) = counts.get_mut(&switch.label) else { continue };
            *passed += 1;
            switch.label += &match node.guid {
                Some(guid) => format!(" {:06x}", guid.get() & 0xff_ffff),
                None => format!(" {passed}"),
            };
        }
    }
}

impl Node {
    pub(super) fn new<'a>(
        chassis: Chassis<'a>,
        structure: &Structure<'a>,
        names: &NameMap,
    ) -> Self {
        let first = chassis.first_node();
        let name = |node: ibnetdisc::Node<'_>| match names.name(node).to_string().trim() {
            "" => node.guid().to_string(),
            name => name.to_owned(),
        };
        let mut port_guids = Vec::from_iter(first.end_ports().filter_map(Port::guid));
        port_guids.retain(|&guid| guid != first.guid());
        port_guids.dedup();
        let switch = structure.switch(first).map(|placed| {
            let (label, tier) =
                (placed.name().to_owned(), placed.tier().map_or(0, |tier| tier - 1));
            let mut switch = Switch { label, tier, ..Switch::default() };
            if chassis.chips().len() > 1 {
                switch.kind = Some(if chassis.has_planes() { "planes" } else { "director" });
                let chip = |chip: ibnetdisc::Node<'_>| Chip { guid: chip.guid(), name: name(chip) };
                switch.chips = chassis.chips().map(chip).collect();
            }
            switch
        });
        let host = names.host(first).map(|host| host.name().to_owned());
        Self {
            guid: Some(first.guid()),
            name: name(first),
            port_guids,
            host,
            switch,
            cables: Vec::new(),
        }
    }
}

impl End {
    pub(super) fn unknown() -> Self {
        Self::Named { name: "not known".to_owned(), port: None }
    }

    pub(super) fn node(&self) -> Option<usize> {
        match self {
            Self::At { node, .. } => Some(*node),
            Self::Named { .. } => None,
        }
    }

    pub(super) fn port(&self) -> Option<u8> {
        let (Self::At { port, .. } | Self::Named { port, .. }) = self;
        *port
    }
}

/// `[end, end, mode, 1 if it is absent]`.
impl Serialize for Cable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [a, b] = &self.ends;
        (a, b, &self.mode, u8::from(self.is_absent)).serialize(serializer)
    }
}

/// `[node or name, port]`, and then the chip unless it is the first.
impl Serialize for End {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut end = serializer.serialize_seq(None)?;
        match self {
            Self::At { node, .. } => end.serialize_element(node)?,
            Self::Named { name, .. } => end.serialize_element(name)?,
        }
        end.serialize_element(&self.port())?;
        if let Self::At { chip: chip @ 1.., .. } = self {
            end.serialize_element(chip)?;
        }
        end.end()
    }
}
