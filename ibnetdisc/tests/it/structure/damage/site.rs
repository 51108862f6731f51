//! Small sound fabrics of many builds, to be damaged on the simulator.

use std::collections::BTreeMap;

use fastrand::Rng;
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType};
use ibnetdisc::{Fabric, FabricBuilder, PortKey};

/// A device's position in a [`Site`], and a port.
pub(super) type End = (usize, u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Build {
    /// One rail group under its spines.
    OneUnit,
    /// Three rail groups, the last half filled.
    Rails,
    /// Two hosts for each uplink, and a thinner leaf for storage.
    Tapered,
    /// Leaves of two models, with different numbers of uplinks.
    TwoModels,
    /// Three pods under cores.
    Pods,
    /// Two directors are the spines, and cables reach any line card.
    Directors,
    /// Seven uplinks over three spines.
    Uneven,
    /// Two rail groups of XDR switches.
    Xdr,
}

impl Build {
    pub(super) const ALL: [Self; 8] = [
        Self::OneUnit,
        Self::Rails,
        Self::Tapered,
        Self::Pods,
        Self::Directors,
        Self::Uneven,
        Self::Xdr,
        Self::TwoModels,
    ];
}

struct Device {
    name: String,
    ports: u8,
    /// The first chip of its director.
    director: Option<usize>,
}

pub(super) struct Site {
    pub(super) build: Build,
    pub(super) random: Rng,
    devices: Vec<Device>,
    cables: BTreeMap<End, End>,
    pub(super) leaves: Vec<usize>,
    /// In a director, its line cards.
    pub(super) spines: Vec<usize>,
    /// The cores, or the spine boards of directors.
    pub(super) cores: Vec<usize>,
    /// The adapters of each host. The tools run on the first.
    pub(super) hosts: Vec<Vec<usize>>,
    /// Whether the panel is filled from its other end, so that uplinks come first.
    is_reversed: bool,
    is_managed: bool,
    /// What happens to it once it runs.
    pub(super) changes: Vec<Change>,
}

impl Site {
    pub(super) fn new(build: Build, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (is_reversed, is_managed) = (random.bool(), random.bool());
        let (devices, cables, leaves, spines, cores, hosts, changes) = Default::default();
        let mut site = Self {
            build,
            random,
            devices,
            cables,
            leaves,
            spines,
            cores,
            hosts,
            is_reversed,
            is_managed,
            changes,
        };
        match build {
            Build::OneUnit => site.rail_groups(4, &[8], 8, 4),
            Build::Rails => site.rail_groups(4, &[8, 8, 4], 8, 4),
            Build::Xdr => site.rail_groups(2, &[6, 6], 6, 3),
            Build::Tapered => site.tapered(),
            Build::TwoModels => site.two_models(),
            Build::Pods => site.pods(),
            Build::Directors => site.directors(),
            Build::Uneven => site.uneven(),
        }
        site
    }

    fn rail_groups(&mut self, rails: usize, groups: &[u8], slots: u8, spines: usize) {
        let spines = self.add_spines(spines, 26);
        for &hosts in groups {
            let leaves = Vec::from_iter((0..rails).map(|_| self.add_leaf(2 * slots)));
            for slot in 0..hosts {
                self.add_host("gpu", &leaves, slot);
            }
            for leaf in leaves {
                self.add_uplinks(leaf, slots, spines.iter().flat_map(|&it| [it; 2]));
            }
        }
    }

    fn tapered(&mut self) {
        let spines = self.add_spines(3, 18);
        for _ in 0..5 {
            let leaf = self.add_rack(27, 18);
            self.add_uplinks(leaf, 18, spines.iter().flat_map(|&it| [it; 3]));
        }
        let storage = self.add_switch("storage", 27);
        for slot in 0..5 {
            let server = self.add(format!("oss{slot} mlx5_0"), 1);
            self.join(self.socket(storage, slot), (server, 1));
        }
        self.add_uplinks(storage, 21, spines.iter().flat_map(|&it| [it; 2]));
    }

    fn two_models(&mut self) {
        let spines = self.add_spines(3, 20);
        for _ in 0..4 {
            let leaf = self.add_rack(18, 9);
            self.add_uplinks(leaf, 9, spines.iter().flat_map(|&it| [it; 3]));
        }
        for _ in 0..3 {
            let leaf = self.add_rack(16, 10);
            self.add_uplinks(leaf, 10, spines.iter().flat_map(|&it| [it; 2]));
        }
    }

    fn pods(&mut self) {
        self.cores = (0..9).map(|_| self.add_switch("core", 6)).collect();
        for _ in 0..3 {
            let spines = self.add_spines(3, 14);
            for _ in 0..4 {
                let leaf = self.add_rack(12, 6);
                self.add_uplinks(leaf, 6, spines.iter().flat_map(|&it| [it; 2]));
            }
            for (number, spine) in spines.into_iter().enumerate() {
                for uplink in 0..6 {
                    let core = self.cores[3 * number + usize::from(uplink) / 2];
                    self.join((spine, 9 + uplink), self.free_port(core));
                }
            }
        }
    }

    fn directors(&mut self) {
        let mut sockets = Vec::new();
        for director in ["a", "b"] {
            let first = self.devices.len();
            let mut chip = |label: String| {
                let chip = self.add(format!("MF0;director-{director}:CS7520/{label}/U1"), 16);
                self.devices[chip].director = Some(first);
                chip
            };
            let cards = Vec::from_iter((1..=5).map(|number| chip(format!("L0{number}"))));
            let boards = Vec::from_iter((1..=4).map(|number| chip(format!("S0{number}"))));
            for &card in &cards {
                for (&board, port) in boards.iter().cycle().zip(9..=16) {
                    self.join((card, port), self.free_port(board));
                }
            }
            let mut outer = Vec::from_iter(
                cards.iter().flat_map(|&card| (1..=8).map(move |port| (card, port))),
            );
            self.random.shuffle(&mut outer);
            sockets.push(outer);
            self.spines.extend(cards);
            self.cores.extend(boards);
        }
        for _ in 0..8 {
            let leaf = self.add_rack(16, 8);
            for uplink in 0..8 {
                let far = sockets[usize::from(uplink) / 4].pop().unwrap();
                self.join(self.socket(leaf, 8 + uplink), far);
            }
        }
    }

    fn uneven(&mut self) {
        let spines = self.add_spines(3, 16);
        for turn in 0..6 {
            let leaf = self.add_rack(16, 9);
            let mut uppers = [&spines[..], &spines[..], &[spines[turn % 3]]].concat();
            uppers.sort_unstable();
            self.add_uplinks(leaf, 9, uppers.into_iter());
        }
    }

    fn add(&mut self, name: String, ports: u8) -> usize {
        self.devices.push(Device { name, ports, director: None });
        self.devices.len() - 1
    }

    fn add_switch(&mut self, role: &str, ports: u8) -> usize {
        let name = match self.is_managed {
            true => format!("MF0;{role}-{}:MQM9700/U1", self.devices.len()),
            false => "Quantum-2 Mellanox Technologies".to_owned(),
        };
        self.add(name, ports)
    }

    fn add_spines(&mut self, count: usize, ports: u8) -> Vec<usize> {
        let spines = Vec::from_iter((0..count).map(|_| self.add_switch("spine", ports)));
        self.spines.extend(&spines);
        spines
    }

    fn add_leaf(&mut self, ports: u8) -> usize {
        let leaf = self.add_switch("leaf", ports);
        self.leaves.push(leaf);
        leaf
    }

    fn add_rack(&mut self, ports: u8, hosts: u8) -> usize {
        let leaf = self.add_leaf(ports);
        (0..hosts).for_each(|slot| self.add_host("node", &[leaf], slot));
        leaf
    }

    fn add_host(&mut self, stem: &str, leaves: &[usize], slot: u8) {
        let mut adapters = Vec::new();
        for (rail, &leaf) in leaves.iter().enumerate() {
            let adapter = self.add(format!("{stem}{:03} mlx5_{rail}", self.hosts.len() + 1), 1);
            self.join(self.socket(leaf, slot), (adapter, 1));
            adapters.push(adapter);
        }
        self.hosts.push(adapters);
    }

    fn add_uplinks(&mut self, leaf: usize, first_slot: u8, uppers: impl Iterator<Item = usize>) {
        for (upper, slot) in uppers.zip(first_slot..) {
            self.join(self.socket(leaf, slot), self.free_port(upper));
        }
    }

    fn socket(&self, leaf: usize, slot: u8) -> End {
        (leaf, if self.is_reversed { self.devices[leaf].ports - slot } else { slot + 1 })
    }

    pub(super) fn spare_port(&self, device: usize) -> Option<End> {
        (1..=self.devices[device].ports)
            .map(|port| (device, port))
            .find(|end| !self.cables.contains_key(end))
    }

    fn free_port(&self, device: usize) -> End {
        self.spare_port(device).unwrap()
    }

    pub(super) fn join(&mut self, a: End, b: End) {
        assert!(self.cables.insert(a, b).is_none() && self.cables.insert(b, a).is_none());
    }

    /// Takes a cable out before the site ever runs, and gives its other end.
    pub(super) fn unplug(&mut self, end: End) -> End {
        let far = self.cables.remove(&end).unwrap();
        self.cables.remove(&far);
        far
    }

    pub(super) fn far(&self, end: End) -> End {
        self.cables[&end]
    }

    /// The ports of a device that have a cable.
    pub(super) fn plugs(&self, device: usize) -> Vec<End> {
        self.cables.range((device, 0)..=(device, u8::MAX)).map(|(&end, _)| end).collect()
    }

    pub(super) fn uplinks(&self, leaf: usize) -> Vec<End> {
        let mut plugs = self.plugs(leaf);
        plugs.retain(|&end| self.spines.contains(&self.far(end).0));
        plugs
    }

    /// The GUID of a device or, if it has a chip for each plane, of its first.
    pub(super) fn guid(device: usize) -> Guid {
        Guid::new(0x0002_c903_0000_0000 + 16 * (device as u64 + 1))
    }

    /// The port that stands for a plug.
    pub(super) fn key((device, port): End) -> PortKey {
        PortKey::new(Self::guid(device), port)
    }

    fn planes(&self) -> u8 {
        if self.build == Build::Xdr { 4 } else { 1 }
    }

    /// The chips of a switch, or the adapter.
    pub(super) fn nodes(&self, device: usize) -> Vec<Guid> {
        let chips = if self.devices[device].ports > 1 { self.planes() } else { 1 };
        (0..chips).map(|chip| Guid::new(Self::guid(device).get() + u64::from(chip))).collect()
    }

    /// The port of each plane of a plug.
    pub(super) fn ports(&self, (device, port): End) -> Vec<PortKey> {
        match self.devices[device].ports {
            1 => (1..=self.planes()).map(|plane| PortKey::new(Self::guid(device), plane)).collect(),
            _ => self.nodes(device).into_iter().map(|chip| PortKey::new(chip, port)).collect(),
        }
    }

    fn fabric(&self) -> Fabric {
        let is_xdr = self.build == Build::Xdr;
        let mut builder = FabricBuilder::new();
        let mut lid = 0;
        for (index, device) in self.devices.iter().enumerate() {
            for (chip, guid) in self.nodes(index).into_iter().enumerate() {
                let (node_type, ports, model) = match (device.ports, is_xdr) {
                    (1, _) => (NodeType::CA, self.planes(), 0x1021),
                    (ports, false) => (NodeType::SWITCH, ports, 0xd2f2),
                    (_, true) => (NodeType::SWITCH, 146, 0xd2f4),
                };
                let node = builder.add_node(guid, node_type, ports).unwrap();
                let name = device.name.replace("MQM9700/U1", &format!("MQM9700/U{}", chip + 1));
                let image = Self::guid(device.director.unwrap_or(index));
                builder
                    .node_mut(node)
                    .description(&*name)
                    .system_image_guid(image)
                    .vendor_id(0x2c9)
                    .device_id(model);
                lid += 1;
                for port in 1..=ports {
                    builder.port_mut(node, port).unwrap().guid(guid).lid(Lid::new(lid));
                }
            }
        }

        let mut links = Vec::new();
        let (width, speed) =
            if is_xdr { (LinkWidth::X1, LinkSpeed::XDR) } else { (LinkWidth::X4, LinkSpeed::NDR) };
        for (&near, &far) in &self.cables {
            links.extend(
                self.ports(near).into_iter().zip(self.ports(far)).map(|ends| (ends, speed)),
            );
        }
        for chips in (0..self.devices.len()).map(|it| self.nodes(it)).filter(|it| it.len() > 1) {
            let ring = (0..4)
                .map(|n| (PortKey::new(chips[n], 145), PortKey::new(chips[(n + 1) % 4], 146)));
            links.extend(ring.map(|ends| (ends, LinkSpeed::HDR)));
        }
        for ((a, b), speed) in links {
            let [a, b] = [a, b].map(|end| (builder.find(end.node()).unwrap(), end.number()));
            builder.link(a, b).unwrap();
            for (node, port) in [a, b] {
                builder.port_mut(node, port).unwrap().width(width).speed(speed);
            }
        }
        builder.set_origin(builder.find(Self::guid(self.hosts[0][0])).unwrap(), 1).unwrap();
        builder.build()
    }

    pub(super) fn run(&self) -> Simulator {
        let sim = Simulator::new(&self.fabric());
        self.changes.iter().for_each(|&change| sim.apply(change).unwrap());
        sim
    }

    pub(super) fn at_plug(&mut self, end: End, change: impl Fn(PortKey) -> Change) {
        let ports = self.ports(end);
        self.changes.extend(ports.into_iter().map(change));
    }

    pub(super) fn cut(&mut self, end: End) {
        self.at_plug(end, Change::Cut);
    }

    pub(super) fn power_off(&mut self, device: usize) {
        let nodes = self.nodes(device);
        self.changes.extend(nodes.into_iter().map(Change::PowerOff));
    }

    /// Halves the rate of a cable.
    pub(super) fn slow_down(&mut self, end: End) {
        let width = if self.build == Build::Xdr { LinkWidth::X1 } else { LinkWidth::X2 };
        self.at_plug(end, |port| Change::Degrade(port, width, LinkSpeed::NDR));
    }
}
