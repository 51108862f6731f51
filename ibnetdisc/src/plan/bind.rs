//! Which node of a fabric each device of a plan is.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::end::Label;
use super::{End, Plan};
use crate::format::NameMap;
use crate::names::spelling::{exact, loose, node_without_domain};
use crate::names::{Directory, NamedNode};
use crate::names::{host_and_adapter, short_name};
use crate::{Fabric, Node, Port};

/// So many cables in the right ports tell which switch it is.
const TELLING_CABLES: usize = 3;
const SHOWN_NAMESAKES: usize = 3;

/// How a device was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Proof {
    /// By its name or, for a switch that has none, by its cables.
    Sure,
    /// A switch with its cables has another name.
    Renamed,
    /// A node is in its place whose name neither confirms nor denies it.
    Unconfirmed,
}

pub(super) enum Identity<'a> {
    Found(Node<'a>, Proof),
    Absent,
    /// With the reason.
    Unclear(String),
}

pub(super) struct Device<'a> {
    pub(super) identity: Identity<'a>,
    /// Its cables, and which end of each it is.
    pub(super) ends: Vec<(usize, usize)>,
}

pub(super) struct Binding<'a> {
    pub(super) devices: Vec<Device<'a>>,
    /// For each cable of the plan, its ends and their devices.
    pub(super) cables: Vec<[(Cow<'a, End>, usize); 2]>,
    /// The nodes that are planned.
    pub(super) claimed: HashSet<Node<'a>>,
    names: &'a NameMap,
}

struct Index<'a> {
    fabric: &'a Fabric,
    directory: Directory,
}

impl<'a> Index<'a> {
    fn nodes<'d>(&self, named: impl Iterator<Item = &'d NamedNode>) -> Vec<Node<'a>> {
        named.filter_map(|named| self.fabric.node(named.guid())).collect()
    }

    fn named(&self, name: &str) -> Vec<Node<'a>> {
        self.nodes(self.directory.named(name))
    }

    fn with_guid(&self, name: &str) -> Option<Node<'a>> {
        self.fabric.node(self.directory.with_guid(name)?.guid())
    }
}

impl<'a> Binding<'a> {
    pub(super) fn new(plan: &'a Plan, fabric: &'a Fabric, names: &'a NameMap) -> Self {
        let index = Index { fabric, directory: Directory::of(fabric, names) };
        let (mut devices, mut by_name) = (Vec::new(), HashMap::new());
        let mut place = |cable: usize, side: usize| {
            let end = &plan.cables[cable].ends[side];
            let on_chip =
                end.on_director().filter(|on_chip| !index.named(&on_chip.name).is_empty());
            let end = on_chip.map_or(Cow::Borrowed(end), Cow::Owned);
            let device = *by_name.entry(exact(&end.name)).or_insert_with(|| {
                let identity = match index.with_guid(&end.name) {
                    Some(node) => Identity::Found(node, Proof::Sure),
                    None => match identify(&end, &index.named(&end.name), names) {
                        Identity::Absent => absent_unless_switch(&end, &index),
                        identity => identity,
                    },
                };
                devices.push(Device { identity, ends: Vec::new() });
                devices.len() - 1
            });
            devices[device].ends.push((cable, side));
            (end, device)
        };
        let cables =
            (0..plan.cables.len()).map(|cable| [place(cable, 0), place(cable, 1)]).collect();
        let mut binding = Self { devices, cables, claimed: HashSet::default(), names };
        binding.claim_found();
        if binding.absent().next().is_some() {
            binding.find_by_spelling(&index);
            binding.find_by_cables(&index);
        }
        binding
    }

    /// The port of one end, or `None` if its device is absent.
    pub(super) fn port(&self, cable: usize, side: usize) -> Result<Option<Port<'a>>, String> {
        let (end, device) = &self.cables[cable][side];
        match &self.devices[*device].identity {
            Identity::Found(node, _) => end.port_of(*node).map(Some),
            Identity::Absent => Ok(None),
            Identity::Unclear(reason) => Err(reason.clone()),
        }
    }

    /// The first end that names the device.
    pub(super) fn end_of(&self, device: usize) -> &End {
        let (cable, side) = self.devices[device].ends[0];
        &self.cables[cable][side].0
    }

    pub(super) fn is_absent(&self, device: usize) -> bool {
        matches!(self.devices[device].identity, Identity::Absent)
    }

    pub(super) fn neighbours(&self, device: usize) -> impl Iterator<Item = usize> {
        self.devices[device].ends.iter().map(|&(cable, side)| self.cables[cable][1 - side].1)
    }

    fn absent(&self) -> impl Iterator<Item = usize> {
        (0..self.devices.len()).filter(|&device| self.is_absent(device))
    }

    fn claim_found(&mut self) {
        for device in &self.devices {
            if let Identity::Found(node, _) = device.identity {
                self.claimed.insert(node);
            }
        }
    }

    /// `Leaf 01` is `leaf-1`, unless the plan has both.
    fn find_by_spelling(&mut self, index: &Index<'a>) {
        for device in Vec::from_iter(self.absent()) {
            let end = self.end_of(device);
            let nodes = index.nodes(index.directory.named_loosely(&end.name));
            if nodes.first().is_some_and(|node| !self.claimed.contains(node)) {
                self.devices[device].identity = identify(end, &nodes, self.names);
            }
        }
        self.claim_found();
    }

    /// In rounds, since each switch that is found shows where the next ones are.
    fn find_by_cables(&mut self, index: &Index<'a>) {
        let mut open = Vec::from_iter(self.absent());
        while !open.is_empty() {
            let guess = |device| Some((device, self.in_place_of(device, index)?));
            let guesses = Vec::from_iter(open.drain(..).filter_map(guess));
            for (device, (node, proof)) in guesses {
                if self.claimed.insert(node) {
                    self.devices[device].identity = Identity::Found(node, proof);
                    open.extend(self.neighbours(device));
                }
            }
            open.retain(|&device| self.is_absent(device));
            open.sort_unstable();
            open.dedup();
        }
    }

    /// The unplanned node that most of a device's cables lead to, if it may be that device.
    fn in_place_of(&self, device: usize, index: &Index<'a>) -> Option<(Node<'a>, Proof)> {
        let (mut votes, mut linked) = (HashMap::new(), 0);
        for &(cable, side) in self.devices[device].ends.iter().take(usize::from(u8::MAX)) {
            let far = self.port(cable, 1 - side).ok().flatten();
            let Some(port) = far.and_then(Port::peer) else { continue };
            linked += 1;
            if self.cables[cable][side].0.port_of(port.node()) == Ok(port) {
                *votes.entry(port.node()).or_insert(0) += 1;
            }
        }
        let (node, votes) = votes.into_iter().find(|&(_, votes)| 2 * votes > linked)?;
        let name = self.names.name(node).to_string();
        let proof = if node.is_switch() {
            let is_nameless =
                name.ends_with("Technologies") || index.directory.named(&name).len() != 1;
            match (is_nameless || name.trim().is_empty(), votes >= TELLING_CABLES) {
                (true, true) => Proof::Sure,
                (true, false) => Proof::Unconfirmed,
                (false, true) => Proof::Renamed,
                (false, false) => return None,
            }
        } else if let Some((host, adapter)) = host_and_adapter(&name) {
            // `mlx5_0` may be what the host calls `HCA-1`, but is not its `mlx5_1`.
            let style = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
            let (_, planned) = self.end_of(device).host_and_adapter()?;
            if !self.is_on_host(device, node) || adapter.map(style) == Some(style(planned)) {
                return None;
            }
            if index.named(host).len() == 1 { Proof::Sure } else { Proof::Unconfirmed }
        } else if node.is_aggregation_node() {
            Proof::Sure
        } else {
            Proof::Unconfirmed
        };
        Some((node, proof)).filter(|_| !self.claimed.contains(&node))
    }

    /// Whether the device is planned as an adapter of the host that has `node`.
    pub(super) fn is_on_host(&self, device: usize, node: Node<'_>) -> bool {
        let planned = loose(&node_without_domain(&self.end_of(device).housing()));
        self.names
            .host(node)
            .is_some_and(|host| loose(&node_without_domain(host.name())) == planned)
    }
}

fn identify<'a>(end: &End, nodes: &[Node<'a>], names: &NameMap) -> Identity<'a> {
    match nodes {
        [] => Identity::Absent,
        [node] => Identity::Found(*node, Proof::Sure),
        _ if matches!(end.label, Label::Panel(_)) => Identity::Unclear(end.needs_chip()),
        _ => {
            let shown = nodes.iter().take(SHOWN_NAMESAKES).map(|&node| {
                format!("{} ({})", short_name(&names.name(node).to_string()), node.guid())
            });
            let more = if nodes.len() > SHOWN_NAMESAKES { " and more" } else { "" };
            let (name, count, shown) = (&end.name, nodes.len(), Vec::from_iter(shown).join(", "));
            Identity::Unclear(format!("the name {name} fits {count} nodes: {shown}{more}"))
        }
    }
}

/// A port such as `swp7` looks like an adapter's name until the device turns out to be a switch.
fn absent_unless_switch<'a>(end: &End, index: &Index<'a>) -> Identity<'a> {
    match end.host_and_adapter() {
        Some((device, port)) if index.named(device).first().is_some_and(|it| it.is_switch()) => {
            Identity::Unclear(format!("{device} is a switch, and has no port called {port}"))
        }
        _ => Identity::Absent,
    }
}
