//! Which node of a fabric each device of a plan is.
//!
//! A device is looked for by its name, then by a looser spelling, and last by where its cables
//! lead. A name that stands for several nodes is split where the port says which is meant: a
//! director by the chip in `5/2/20`, and a host by the number of its adapter.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::label::Label;
use super::numbered::Numbering;
use super::seats::EndId;
use super::{End, Plan, text};
use crate::diff::sockets::socket;
use crate::names::spelling::{as_guid, loose, node_without_domain};
use crate::names::{Directory, HostName, NameMap, NamedNode};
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
    Several(Box<[Node<'a>]>),
    /// With the reason.
    Unclear(Box<str>),
}

impl<'a> Identity<'a> {
    fn of(nodes: Vec<Node<'a>>) -> Self {
        match nodes[..] {
            [] => Self::Absent,
            [first, ..] if nodes.iter().all(|&node| unit(node) == unit(first)) => {
                Self::Found(first, Proof::Sure)
            }
            _ => Self::Several(nodes.into()),
        }
    }

    fn nodes(&self) -> &[Node<'a>] {
        match self {
            Self::Found(node, _) => std::slice::from_ref(node),
            Self::Several(nodes) => nodes,
            Self::Absent | Self::Unclear(_) => &[],
        }
    }
}

/// The node that stands for all that a plan calls one device: the planes of an XDR switch are one.
fn unit(node: Node<'_>) -> Node<'_> {
    let chassis = node.chassis();
    if node.is_switch() && chassis.has_planes() { chassis.first_node() } else { node }
}

struct Device<'a> {
    name: Cow<'a, str>,
    identity: Identity<'a>,
}

pub(super) struct Binding<'a> {
    plan: &'a Plan,
    fabric: &'a Fabric,
    names: &'a NameMap,
    /// Those of the plan, and then those that were split off them.
    devices: Vec<Device<'a>>,
    /// For each cable, the device and the port of each end.
    cables: Vec<[(u32, Label); 2]>,
    /// All ends, sorted by device, and where those of each device start.
    ends: Vec<EndId>,
    starts: Vec<u32>,
    /// The [units](unit) that are planned.
    claimed: HashSet<Node<'a>>,
}

impl<'a> Binding<'a> {
    pub(super) fn new(plan: &'a Plan, fabric: &'a Fabric, names: &'a NameMap) -> Self {
        let cables = (0..plan.len()).map(|index| plan.cable(index));
        let cables =
            cables.map(|cable| [0, 1].map(|side| (cable.device(side), cable.end(side).label)));
        let mut binding = Self {
            plan,
            fabric,
            names,
            devices: Vec::with_capacity(plan.device_names.len()),
            cables: cables.collect(),
            ends: Vec::new(),
            starts: Vec::new(),
            claimed: HashSet::default(),
        };
        let directory = Directory::of(fabric, names);
        for &name in &plan.device_names {
            binding.add_device(text(&plan.names, name).into(), &directory);
        }
        binding.find_by_spelling(&directory);
        if binding.is_related() {
            binding.split_directors(&directory);
            binding.split_hosts(&directory);
            binding.list_ends();
            binding.find_by_cables(&directory);
        }
        binding
    }

    /// Whether any device of the plan is in the fabric. If not, no device has ends.
    pub(super) fn is_related(&self) -> bool {
        self.devices.iter().any(|device| !matches!(device.identity, Identity::Absent))
    }

    pub(super) fn device_count(&self) -> usize {
        self.devices.len()
    }

    pub(super) fn device(&self, end: EndId) -> usize {
        self.cables[end.cable()][end.side()].0 as usize
    }

    pub(super) fn identity(&self, device: usize) -> &Identity<'a> {
        &self.devices[device].identity
    }

    pub(super) fn is_absent(&self, device: usize) -> bool {
        matches!(self.identity(device), Identity::Absent)
    }

    pub(super) fn is_claimed(&self, node: Node<'a>) -> bool {
        self.claimed.contains(&unit(node))
    }

    pub(super) fn ends_of(&self, device: usize) -> &[EndId] {
        &self.ends[self.starts[device] as usize..self.starts[device + 1] as usize]
    }

    /// An end, by the name of the very chip or adapter.
    pub(super) fn end(&self, end: EndId) -> End<'_> {
        let (device, label) = self.cables[end.cable()][end.side()];
        let written = self.plan.cable(end.cable()).end(end.side()).written;
        End { name: &self.devices[device as usize].name, label, written }
    }

    /// The port of an end, `None` if its device is absent, or the reason why it is unclear.
    pub(super) fn port(&self, id: EndId) -> Result<Option<Port<'a>>, String> {
        let end = self.end(id);
        match self.identity(self.device(id)) {
            Identity::Found(node, _) => end.port_of(*node).map(Some),
            Identity::Absent => Ok(None),
            Identity::Several(_) if matches!(end.label, Label::Panel { .. }) => {
                Err(end.needs_chip())
            }
            Identity::Several(nodes) => Err(self.namesakes(end.name, nodes)),
            Identity::Unclear(reason) => Err(reason.to_string()),
        }
    }

    /// Whether an end is planned on the host that has `node`.
    pub(super) fn is_on_host(&self, end: EndId, node: Node<'_>) -> bool {
        let is_planned =
            |host: HostName| loose(&node_without_domain(host.name())) == self.end(end).housing();
        self.names.host(node).is_some_and(is_planned)
    }

    fn namesakes(&self, name: &str, nodes: &[Node<'a>]) -> String {
        let shown = nodes.iter().take(SHOWN_NAMESAKES);
        let shown = shown.map(|&node| format!("{} ({})", self.names.short_name(node), node.guid()));
        let more = if nodes.len() > SHOWN_NAMESAKES { " and more" } else { "" };
        let (count, shown) = (nodes.len(), Vec::from_iter(shown).join(", "));
        format!("the name {name} fits {count} nodes: {shown}{more}")
    }

    fn nodes<'d>(&self, named: impl IntoIterator<Item = &'d NamedNode>) -> Vec<Node<'a>> {
        named.into_iter().filter_map(|named| self.fabric.node(named.guid())).collect()
    }

    /// Adds a device, and looks for it by its name as it is spelt.
    fn add_device(&mut self, name: Cow<'a, str>, directory: &Directory) -> u32 {
        let nodes = match directory.with_guid(&name) {
            Some(node) => self.nodes([node]),
            None => self.nodes(directory.named(&name)),
        };
        let identity = match Identity::of(nodes) {
            Identity::Absent => self.part_of_switch(&name, directory),
            identity => identity,
        };
        self.devices.push(Device { name, identity: Identity::Absent });
        self.set(self.devices.len() - 1, identity);
        self.devices.len() as u32 - 1
    }

    fn set(&mut self, device: usize, identity: Identity<'a>) {
        if let Identity::Found(node, _) = identity {
            self.claimed.insert(unit(node));
        }
        self.devices[device].identity = identity;
    }

    /// For a name that no node has, but that begins with the name of a switch.
    fn part_of_switch(&self, name: &str, directory: &Directory) -> Identity<'a> {
        // An XDR switch is there even if the chip that a row names is not.
        if let Some((chassis, _)) = name.rsplit_once("/U")
            && let Identity::Found(node, proof) = Identity::of(self.nodes(directory.named(chassis)))
            && node.chassis().has_planes()
        {
            return Identity::Found(node, proof);
        }
        // A port such as `swp7` looks like an adapter's name until the device is a switch.
        let end = End { name, label: Label::Unstated, written: None };
        match end.host_and_adapter() {
            Some((device, port))
                if directory.named(device).next().is_some_and(NamedNode::is_switch) =>
            {
                Identity::Unclear(
                    format!("{device} is a switch, and has no port called {port}").into(),
                )
            }
            _ => Identity::Absent,
        }
    }

    /// `Leaf 01` is `leaf-1`, unless the plan has both.
    fn find_by_spelling(&mut self, directory: &Directory) {
        let mut found = Vec::new();
        for device in (0..self.devices.len()).filter(|&device| self.is_absent(device)) {
            let nodes = self.nodes(directory.named_loosely(&self.devices[device].name));
            if nodes.first().is_some_and(|&node| !self.is_claimed(node)) {
                found.push((device, Identity::of(nodes)));
            }
        }
        for (device, identity) in found {
            self.set(device, identity);
        }
    }

    /// A director's `5/2/20` is port 20 of chip 2 on leaf 5.
    fn split_directors(&mut self, directory: &Directory) {
        let mut chips: HashMap<(u32, u8, u8), u32> = HashMap::default();
        for (cable, side) in (0..self.cables.len()).flat_map(|cable| [(cable, 0), (cable, 1)]) {
            let (device, Label::Path([leaf, chip, port @ 1..=u8::MAX, half])) =
                self.cables[cable][side]
            else {
                continue;
            };
            let Some(&first) = self.identity(device as usize).nodes().first() else { continue };
            let Some(director) = self.names.board_owner(first) else { continue };
            let chip = *chips.entry((device, leaf, chip)).or_insert_with(|| {
                self.add_device(format!("{director}/L{leaf:02}/U{chip}").into(), directory)
            });
            self.cables[cable][side] = (chip, Label::path(&[1, port, half]));
        }
    }

    /// A host's `2` is its second adapter, unless it has just one, with such a port.
    fn split_hosts(&mut self, directory: &Directory) {
        let mut hosts: HashMap<u32, Vec<(EndId, u8)>> = HashMap::default();
        let is_host = Vec::from_iter(self.devices.iter().map(|device| self.is_host(device)));
        for end in self.all_ends() {
            if let (device, Label::Number(number)) = self.cables[end.cable()][end.side()]
                && is_host[device as usize]
            {
                hosts.entry(device).or_default().push((end, number));
            }
        }
        hosts.retain(|&device, ends| match *self.identity(device as usize) {
            Identity::Found(adapter, _) => !self.are_ports_of(adapter, ends),
            _ => true,
        });
        let mut hosts = Vec::from_iter(hosts);
        hosts.sort_unstable_by_key(|&(device, _)| device);

        // Hosts of one kind have one name but for its numbers.
        let kind = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let mut kinds: HashMap<String, Numbering> = HashMap::default();
        for (device, ends) in &hosts {
            let device = &self.devices[*device as usize];
            let numbering = kinds.entry(kind(&device.name)).or_default();
            for host in device.identity.nodes().iter().filter_map(|&node| self.names.host(node)) {
                numbering.add_adapter(host.adapter().unwrap_or_default());
            }
            ends.iter().for_each(|&(_, number)| numbering.add_number(number));
        }
        let kinds: HashMap<_, _> =
            kinds.into_iter().map(|(kind, it)| (kind, it.adapters())).collect();
        for (device, ends) in hosts {
            let device = &self.devices[device as usize];
            let Some(adapters) = &kinds[&kind(&device.name)] else { continue };
            let Some(host) = self.names.host(device.identity.nodes()[0]) else { continue };
            for (end, number) in ends {
                let name = format!("{host} {}", adapters[usize::from(number) - 1]);
                let adapter = self.add_device(name.into(), directory);
                self.cables[end.cable()][end.side()] = (adapter, Label::Unstated);
            }
        }
    }

    /// Whether the numbers of these ends can all be ports of one adapter.
    fn are_ports_of(&self, adapter: Node<'a>, ends: &[(EndId, u8)]) -> bool {
        if adapter.ports().all(|port| port.plane().is_none()) {
            return ends.iter().all(|&(_, number)| number <= adapter.port_count());
        }
        // The ports of an XDR adapter are the planes of one cable, so they lead to one socket.
        let far = |&(end, _): &(EndId, u8)| self.port(end.far()).ok().flatten().map(socket);
        let are_planes = ends.len() > 1 && ends.iter().all(|end| far(end) == far(&ends[0]));
        are_planes || ends.iter().all(|&(_, number)| number == 1)
    }

    /// Whether a device is named as a whole host, whose adapters have names of their own.
    fn is_host(&self, device: &Device<'a>) -> bool {
        let Some(&first) = device.identity.nodes().first().filter(|node| !node.is_switch()) else {
            return false;
        };
        let Some(host) = self.names.host(first).filter(|_| as_guid(&device.name).is_none()) else {
            return false;
        };
        let spelling = |name: &str| loose(&node_without_domain(name));
        let has_name =
            |&node: &Node<'a>| self.names.host(node).is_some_and(|it| it.adapter().is_some());
        spelling(host.name()) == spelling(&device.name)
            && device.identity.nodes().iter().all(has_name)
    }

    fn all_ends(&self) -> impl Iterator<Item = EndId> + use<> {
        (0..self.cables.len()).flat_map(|cable| [EndId::new(cable, 0), EndId::new(cable, 1)])
    }

    /// A counting sort of the ends by their devices.
    fn list_ends(&mut self) {
        let mut starts = vec![0_u32; self.devices.len() + 1];
        for end in self.all_ends() {
            starts[self.device(end) + 1] += 1;
        }
        for device in 0..self.devices.len() {
            starts[device + 1] += starts[device];
        }
        let (mut ends, mut next) = (vec![EndId::new(0, 0); 2 * self.cables.len()], starts.clone());
        for end in self.all_ends() {
            let next = &mut next[self.device(end)];
            ends[*next as usize] = end;
            *next += 1;
        }
        (self.ends, self.starts) = (ends, starts);
    }

    /// In rounds, since each switch that is found shows where the next ones are.
    fn find_by_cables(&mut self, directory: &Directory) {
        let mut open = Vec::from_iter((0..self.devices.len()).filter(|&it| self.is_absent(it)));
        while !open.is_empty() {
            let guess = |device| Some((device, self.in_place_of(device, directory)?));
            let guesses = Vec::from_iter(open.drain(..).filter_map(guess));
            for (device, (node, proof)) in guesses {
                if !self.is_claimed(node) {
                    self.set(device, Identity::Found(node, proof));
                    open.extend(self.ends_of(device).iter().map(|end| self.device(end.far())));
                }
            }
            open.retain(|&device| self.is_absent(device));
            open.sort_unstable();
            open.dedup();
        }
    }

    /// The unplanned node that most of a device's cables lead to, if it may be that device.
    fn in_place_of(&self, device: usize, directory: &Directory) -> Option<(Node<'a>, Proof)> {
        let (mut votes, mut linked) = (HashMap::default(), 0);
        for &end in self.ends_of(device).iter().take(usize::from(u8::MAX)) {
            let Ok(Some(far)) = self.port(end.far()) else { continue };
            let Some(port) = far.connector_ports().find_map(Port::peer) else { continue };
            linked += 1;
            if self.end(end).port_of(port.node()).is_ok_and(|it| socket(it) == socket(port)) {
                *votes.entry(unit(port.node())).or_insert(0) += 1;
            }
        }
        let (node, votes) = votes.into_iter().find(|&(_, votes)| 2 * votes > linked)?;
        if self.is_claimed(node) {
            return None;
        }
        let proof = if node.is_switch() {
            self.proof_of_switch(node, votes, directory)?
        } else if node.is_aggregation_node() {
            Proof::Sure
        } else {
            self.proof_of_adapter(node, self.ends_of(device)[0], directory)?
        };
        Some((node, proof))
    }

    fn proof_of_switch(
        &self,
        node: Node<'a>,
        votes: usize,
        directory: &Directory,
    ) -> Option<Proof> {
        let name = self.names.name(node).to_string();
        let is_nameless = name.ends_with("Technologies") || directory.named(&name).len() != 1;
        match (is_nameless, votes >= TELLING_CABLES) {
            (true, true) => Some(Proof::Sure),
            (true, false) => Some(Proof::Unconfirmed),
            (false, true) => Some(Proof::Renamed),
            (false, false) => None,
        }
    }

    fn proof_of_adapter(&self, node: Node<'a>, end: EndId, directory: &Directory) -> Option<Proof> {
        let Some(host) = self.names.host(node) else { return Some(Proof::Unconfirmed) };
        // `mlx5_0` may be what the host calls `HCA-1`, but is not its `mlx5_1`.
        let style = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let (_, planned) = self.end(end).host_and_adapter()?;
        if !self.is_on_host(end, node) || host.adapter().map(style) == Some(style(planned)) {
            return None;
        }
        let is_its_only_adapter = directory.named(host.name()).len() == 1;
        Some(if is_its_only_adapter { Proof::Sure } else { Proof::Unconfirmed })
    }
}
