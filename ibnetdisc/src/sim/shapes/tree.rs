//! Fat trees of any size.

use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType};
use ibmad::{Error, ErrorKind};

use crate::fabric::{BuildError, NodeId};
use crate::{Fabric, FabricBuilder};

const RADIX: u8 = 64;
const SPEED: LinkSpeed = LinkSpeed::NDR;

/// A fabric without blocking, of as few tiers as its size allows, from switches of 64 ports.
///
/// Its switches are `leaf-G-N`, `spine-G-N` and `core-G-N`, where `G` is a group and both count
/// from 1. Its hosts are `node-N`, and the first is the origin. Every link is 4x NDR.
///
/// ```
/// use ibnetdisc::sim::Shape;
///
/// let fabric = Shape::rail_optimised(64, 8).build()?;
/// assert_eq!((fabric.cas().count(), fabric.switches().count()), (512, 24));
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    hosts: usize,
    rails: usize,
    radix: usize,
    speed: LinkSpeed,
}

impl Shape {
    /// Hosts with one adapter each. The group of a leaf is its pod.
    pub fn fat_tree(hosts: u32) -> Self {
        Self::rail_optimised(hosts, 1)
    }

    /// Hosts with an adapter on each rail. A group of hosts has a leaf for each rail.
    pub fn rail_optimised(hosts: u32, rails: u8) -> Self {
        Self { hosts: hosts as usize, rails: rails.into(), radix: RADIX.into(), speed: SPEED }
    }

    /// The ports of a switch: an even number from 4. `None` is the default, 64.
    #[must_use]
    pub fn radix(self, ports: impl Into<Option<u8>>) -> Self {
        Self { radix: ports.into().unwrap_or(RADIX).into(), ..self }
    }

    /// The speed of every link. `None` is the default, NDR.
    #[must_use]
    pub fn speed(self, speed: impl Into<Option<LinkSpeed>>) -> Self {
        Self { speed: speed.into().unwrap_or(SPEED), ..self }
    }

    /// Fails if three tiers cannot hold so many hosts, or the LIDs run out.
    pub fn build(self) -> Result<Fabric, Error> {
        let Self { hosts, rails, radix, .. } = self;
        let refuse = |why: String| Err(Error::new(ErrorKind::InvalidRequest, why));
        let half = radix / 2;
        if radix < 4 || radix % 2 == 1 {
            return refuse(format!("a switch needs an even number of ports from 4, not {radix}"));
        }
        if hosts == 0 || !(1..=half).contains(&rails) {
            return refuse(format!("a fabric needs a host, and from 1 to {half} rails"));
        }
        let most = radix * (half / rails) * half;
        if hosts > most {
            return refuse(format!(
                "three tiers of switches with {radix} ports hold {most} such hosts"
            ));
        }
        let too_large = || {
            let message =
                format!("so many nodes need more than the {} LIDs of a subnet", Lid::MAX_UNICAST);
            Error::new(ErrorKind::InvalidRequest, message)
        };
        let mut tree = Tree { shape: self, builder: FabricBuilder::new(), nodes: 0 };
        tree.grow().map_err(|_| too_large())?;
        Ok(tree.builder.build())
    }
}

/// The tree needs more LIDs or ports than a fabric has.
struct TooLarge;

impl From<BuildError> for TooLarge {
    fn from(_: BuildError) -> Self {
        Self
    }
}

struct Tree {
    shape: Shape,
    builder: FabricBuilder,
    nodes: u16,
}

impl Tree {
    fn grow(&mut self) -> Result<(), TooLarge> {
        let Shape { hosts, rails, radix, .. } = self.shape;
        let half = radix / 2;
        let count = hosts.div_ceil(half) * rails;
        let per_pod = if count <= radix { count } else { half / rails * rails };
        let group = if rails == 1 { per_pod } else { rails };
        let leaves = (0..count).map(|n| self.switch("leaf", n / group, n % group));
        let leaves = leaves.collect::<Result<Vec<_>, _>>()?;
        if count <= radix {
            self.crown("spine", 0, &leaves)?;
        } else {
            let mut columns = vec![Vec::new(); half];
            for (pod, leaves) in leaves.chunks(per_pod).enumerate() {
                for (column, spines) in columns.iter_mut().enumerate() {
                    let spine = self.switch("spine", pod, column)?;
                    spines.push(spine);
                    for (n, &leaf) in leaves.iter().enumerate() {
                        self.join((leaf, half + column), (spine, n))?;
                    }
                }
            }
            for (column, spines) in columns.iter().enumerate() {
                self.crown("core", column, spines)?;
            }
        }
        for (host, rail) in (0..hosts).flat_map(|host| (0..rails).map(move |rail| (host, rail))) {
            let adapter = self.add(NodeType::CA, 1, &format!("node-{} mlx5_{rail}", host + 1))?;
            self.join((adapter, 0), (leaves[host / half * rails + rail], host % half))?;
            if (host, rail) == (0, 0) {
                self.builder.set_origin(adapter, 1)?;
            }
        }
        Ok(())
    }

    /// Joins the upper halves of `below` by as few switches as give each the same number of cables.
    fn crown(&mut self, tier: &str, group: usize, below: &[NodeId]) -> Result<(), TooLarge> {
        let (radix, half) = (self.shape.radix, self.shape.radix / 2);
        let fits = |cables: &usize| half % cables == 0 && cables * below.len() <= radix;
        let Some(cables) = (1..=half).rfind(fits).filter(|_| below.len() > 1) else {
            return Ok(());
        };
        for n in 0..half / cables {
            let top = self.switch(tier, group, n)?;
            for (place, &switch) in below.iter().enumerate() {
                for cable in 0..cables {
                    self.join((switch, half + n * cables + cable), (top, place * cables + cable))?;
                }
            }
        }
        Ok(())
    }

    fn switch(&mut self, tier: &str, group: usize, n: usize) -> Result<NodeId, TooLarge> {
        self.add(
            NodeType::SWITCH,
            self.shape.radix as u8,
            &format!("{tier}-{}-{}", group + 1, n + 1),
        )
    }

    fn add(&mut self, kind: NodeType, ports: u8, name: &str) -> Result<NodeId, TooLarge> {
        self.nodes += 1;
        let lid = Some(Lid::new(self.nodes)).filter(|lid| lid.is_unicast()).ok_or(TooLarge)?;
        let guid = Guid::new(0x0002_c903_0100_0000 | u64::from(self.nodes) << 4);
        let node = self.builder.add_node(guid, kind, ports)?;
        // Quantum and ConnectX-6, Quantum-2 and ConnectX-7, Quantum-3 and ConnectX-8.
        let (switch, adapter) = match self.shape.speed {
            LinkSpeed::XDR => (0xd2f4, 0x1023),
            LinkSpeed::NDR => (0xd2f2, 0x1021),
            _ => (0xd2f0, 0x101b),
        };
        let is_switch = kind == NodeType::SWITCH;
        self.builder.node_mut(node).description(name).device_id(if is_switch {
            switch
        } else {
            adapter
        });
        self.builder.port_mut(node, u8::from(!is_switch))?.lid(lid);
        Ok(node)
    }

    /// Ports count from 0 here.
    fn join(&mut self, a: (NodeId, usize), b: (NodeId, usize)) -> Result<(), BuildError> {
        let ends = [a, b].map(|(node, index)| (node, index as u8 + 1));
        for (node, number) in ends {
            self.builder.port_mut(node, number)?.width(LinkWidth::X4).speed(self.shape.speed);
        }
        self.builder.link(ends[0], ends[1])
    }
}
