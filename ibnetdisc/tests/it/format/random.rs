//! Seeded fabrics with raw attributes, as discovery leaves them.

use fastrand::Rng;
use ibnetdisc::fabric::NodeId;
use ibnetdisc::ibmad::wire::smp::{NodeInfo, PortInfo, SwitchInfo};
use ibnetdisc::ibmad::wire::vendor::MlnxExtPortInfo;
use ibnetdisc::ibmad::wire::{Attribute, DrPath, Layout, Status};
use ibnetdisc::types::{Guid, Lid, LinkWidth, NodeType, PortState, Text};
use ibnetdisc::{Fabric, FabricBuilder, PortKey, Problem, ProblemKind};
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::sample::select;

use crate::fabrics::sample;

/// What may be wrong with the fabric. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Flaws {
    None,
    /// Attributes that timed out.
    Gaps,
    /// Duplicate GUIDs, FDR10, problems and a remote origin.
    Any,
}

const DESCRIPTIONS: [&[u8]; 6] = [
    b"node-1 mlx5_0",
    b"rack #4 ",
    b"x\" lid 9 4xSDR \"y",
    b"a\nCa 1 \"H-0000000000000bad\"\x1b[2J\xff",
    "Z\u{fc}rich 'B'".as_bytes(),
    &[b'w'; 64],
];

/// A connected fabric with parallel cables, loops, dual-port hosts and routers. Each node draws its
/// attributes from a seed of its own, so it stays the same when shrinking takes others out.
#[derive(Clone, Debug)]
pub(super) struct Recipe {
    seed: u64,
    nodes: Vec<(NodeType, u64)>,
    extra_cables: u8,
}

pub(super) fn recipes() -> impl Strategy<Value = Recipe> {
    let types = select(&[NodeType::CA, NodeType::CA, NodeType::SWITCH, NodeType::ROUTER]);
    let seeds = || any::<u64>().no_shrink();
    (seeds(), vec((types, seeds()), 1..12), 0..4_u8)
        .prop_map(|(seed, nodes, extra_cables)| Recipe { seed, nodes, extra_cables })
}

pub(super) fn discovered(seed: u64, flaws: Flaws) -> Fabric {
    made(&sample(recipes(), seed), flaws)
}

pub(super) fn made(recipe: &Recipe, flaws: Flaws) -> Fabric {
    let rng = Rng::with_seed(recipe.seed);
    let mut maker = Maker { rng, flaws, builder: FabricBuilder::new(), free: Vec::new(), lid: 0 };
    let first = maker.add_node(0x100, NodeType::SWITCH);
    maker.builder.set_origin(first.0, 0).unwrap();
    maker.free = first.1;
    for (count, &(node_type, seed)) in (2..).zip(&recipe.nodes) {
        maker.rng.seed(seed);
        let twin = flaws == Flaws::Any && count > 2 && maker.rng.u8(..6) == 0;
        maker.attach(0x100 * (count - u64::from(twin)), node_type);
    }
    maker.rng.seed(!recipe.seed);
    for _ in 0..recipe.extra_cables {
        if let (Some(a), Some(b)) = (maker.take_free(), maker.take_free()) {
            maker.builder.link(a, b).unwrap();
        }
    }
    if flaws == Flaws::Any {
        maker.add_problems();
    }
    maker.builder.build()
}

struct Maker {
    rng: Rng,
    flaws: Flaws,
    builder: FabricBuilder,
    /// The switch ports that have no cable yet.
    free: Vec<(NodeId, u8)>,
    lid: u16,
}

impl Maker {
    fn attach(&mut self, guid: u64, node_type: NodeType) {
        let Some(near) = self.take_free() else { return };
        let (_, mut ports) = self.add_node(guid, node_type);
        self.builder.link(near, ports.remove(0)).unwrap();
        if node_type == NodeType::SWITCH {
            self.free.extend(ports);
        } else if let Some((second, near)) = ports.pop().zip(self.take_free()) {
            self.add_port(second, guid + 2);
            self.builder.link(near, second).unwrap();
        }
    }

    fn take_free(&mut self) -> Option<(NodeId, u8)> {
        let position = self.rng.choice(0..self.free.len())?;
        Some(self.free.swap_remove(position))
    }

    fn add_node(&mut self, guid: u64, node_type: NodeType) -> (NodeId, Vec<(NodeId, u8)>) {
        let is_switch = node_type == NodeType::SWITCH;
        let sizes = if is_switch { &[4, 4, 4, 8, 8, 8, 36, 255][..] } else { &[1, 2] };
        let count = *self.rng.choice(sizes).unwrap();
        let port_guid = guid + u64::from(!is_switch);
        let mut info: NodeInfo = self.noise();
        info.set_node_guid(Guid::new(guid));
        info.set_port_guid(Guid::new(port_guid));
        info.set_node_type(node_type);
        info.set_num_ports(count);
        info.set_local_port_num(1);
        let node = self.builder.add_node_info(&info).unwrap();
        if self.answers() {
            let description = Text::new(self.rng.choice(DESCRIPTIONS).unwrap());
            self.builder.node_mut(node).description(description);
        }
        if is_switch && self.answers() {
            let info: SwitchInfo = self.noise();
            self.builder.node_mut(node).switch_info(&info);
        }
        for number in if is_switch { 0..=count } else { 1..=1 } {
            self.add_port((node, number), port_guid);
        }
        (node, (1..=count).map(|number| (node, number)).collect())
    }

    fn add_port(&mut self, (node, number): (NodeId, u8), guid: u64) {
        self.lid += 2;
        let mut info: PortInfo = self.noise();
        info.set_lid(Lid::new(self.lid));
        info.set_lmc(self.rng.u8(..2)).unwrap();
        info.set_port_state(PortState::ACTIVE).unwrap();
        info.set_link_width_active(LinkWidth::new(1 << self.rng.u8(..5)));
        info.set_link_speed_active(1 << self.rng.u8(..3)).unwrap();
        info.set_link_speed_ext_active(8 >> self.rng.u8(..6)).unwrap();
        info.set_link_speed_ext_active2(self.rng.u8(..2)).unwrap();
        let (answers, vendor) = (self.answers(), self.noise::<MlnxExtPortInfo>());
        let port = self.builder.port_mut(node, number).unwrap().guid(Guid::new(guid));
        let port = if answers { port.port_info(&info) } else { port };
        if self.flaws == Flaws::Any && self.rng.bool() {
            port.mlnx_ext_port_info(&vendor);
        }
    }

    fn add_problems(&mut self) {
        let route = DrPath::new(&[1, self.rng.u8(1..)]).unwrap();
        self.builder.set_origin_route(route);
        let refused = ProblemKind::BadStatus(Status::INVALID_VALUE);
        let kinds = [ProblemKind::NoAnswer, ProblemKind::InvalidReply, ProblemKind::HopLimit];
        for kind in kinds.into_iter().chain([refused, ProblemKind::SizeLimit]) {
            let port = PortKey::new(Guid::new(0x100), self.rng.u8(..5));
            self.builder.add_problem(match self.rng.u8(..3) {
                0 => Problem::new(kind),
                1 => Problem::new(kind).at_node(port.node()).with_attribute(SwitchInfo::ID),
                _ => Problem::new(kind).at_port(port).with_route(route),
            });
        }
    }

    fn answers(&mut self) -> bool {
        self.flaws == Flaws::None || self.rng.u8(..8) != 0
    }

    fn noise<L: Layout + Default>(&mut self) -> L {
        let mut layout = L::default();
        self.rng.fill(layout.bytes_mut());
        layout
    }
}
