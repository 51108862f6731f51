//! Fat trees of any size.

use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType};
use ibmad::{Error, ErrorKind};

use crate::fabric::{BuildError, NodeId};
use crate::{Fabric, FabricBuilder};

const RADIX: u8 = 64;
const SPEED: LinkSpeed = LinkSpeed::NDR;

/// The chips of a Q3400, each of which carries one lane of every cable.
const XDR_PLANES: u8 = 4;
/// Such a chip has so many ports in all, of which so many take cables.
const XDR_CHIP_PORTS: u8 = 149;
const XDR_RADIX: usize = 144;
/// The management ring leaves each chip by one port, and enters the next by the other.
const RING_PORTS: [u8; 2] = [146, 147];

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
///
/// At the speed XDR, each switch is a Q3400 box of four chips, `MF0;leaf-1-1:Q3400_RA/U1` to `U4`,
/// which a slow management ring joins. Each cable is four 1x links, one in each plane. This follows
/// public descriptions, and no capture.
///
/// ```
/// use ibnetdisc::sim::Shape;
/// use ibnetdisc::types::LinkSpeed;
///
/// let fabric = Shape::fat_tree(10).speed(LinkSpeed::XDR).build()?;
/// assert_eq!((fabric.switches().count(), fabric.cables().count()), (4, 10));
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    hosts: usize,
    rails: usize,
    radix: usize,
    speed: LinkSpeed,
    planes: Option<u8>,
}

impl Shape {
    /// Hosts with one adapter each. The group of a leaf is its pod.
    pub fn fat_tree(hosts: u32) -> Self {
        Self::rail_optimised(hosts, 1)
    }

    /// Hosts with an adapter on each rail. A group of hosts has a leaf for each rail.
    pub fn rail_optimised(hosts: u32, rails: u8) -> Self {
        Self {
            hosts: hosts as usize,
            rails: rails.into(),
            radix: RADIX.into(),
            speed: SPEED,
            planes: None,
        }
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

    /// The planes of each cable: 1, or at XDR also 4. `None` is the most that the speed has.
    ///
    /// With one plane, an XDR switch is a single chip with 4x links.
    #[must_use]
    pub fn planes(self, planes: impl Into<Option<u8>>) -> Self {
        Self { planes: planes.into(), ..self }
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
        let most_planes = if self.speed == LinkSpeed::XDR { XDR_PLANES } else { 1 };
        let planes = self.planes.unwrap_or(most_planes);
        if planes != 1 && planes != most_planes {
            return refuse(format!("a cable has 1 plane, or at XDR {XDR_PLANES}, not {planes}"));
        }
        if planes > 1 && radix > XDR_RADIX {
            return refuse(format!(
                "a switch with planes has up to {XDR_RADIX} ports, not {radix}"
            ));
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
        let mut tree =
            Tree { shape: self, planes, builder: FabricBuilder::new(), lids: 0, ends: Vec::new() };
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
    planes: u8,
    builder: FabricBuilder,
    lids: u16,
    /// For each device and plane, the node and the number of its first port.
    ends: Vec<(NodeId, u8)>,
}

/// A switch or an adapter, by where its planes start in [`Tree::ends`].
#[derive(Clone, Copy)]
struct Device(usize);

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
            let adapter = self.adapter(&format!("node-{} mlx5_{rail}", host + 1))?;
            self.join((adapter, 0), (leaves[host / half * rails + rail], host % half))?;
            if (host, rail) == (0, 0) {
                self.builder.set_origin(self.ends[adapter.0].0, 1)?;
            }
        }
        Ok(())
    }

    /// Joins the upper halves of `below` by as few switches as give each the same number of cables.
    fn crown(&mut self, tier: &str, group: usize, below: &[Device]) -> Result<(), TooLarge> {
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

    fn switch(&mut self, tier: &str, group: usize, n: usize) -> Result<Device, TooLarge> {
        let (device, name) = (Device(self.ends.len()), format!("{tier}-{}-{}", group + 1, n + 1));
        if self.planes == 1 {
            let (chip, _) = self.add(NodeType::SWITCH, self.shape.radix as u8, &name)?;
            self.ends.push((chip, 1));
            return Ok(device);
        }
        let (mut chips, mut image) = (Vec::new(), None);
        for plane in 1..=self.planes {
            let name = format!("MF0;{name}:Q3400_RA/U{plane}");
            let (chip, guid) = self.add(NodeType::SWITCH, XDR_CHIP_PORTS, &name)?;
            self.builder.node_mut(chip).system_image_guid(*image.get_or_insert(guid));
            self.ends.push((chip, 1));
            chips.push(chip);
        }
        for (n, &chip) in chips.iter().enumerate() {
            let ends = [(chip, RING_PORTS[0]), (chips[(n + 1) % chips.len()], RING_PORTS[1])];
            self.link(ends, LinkWidth::X1, LinkSpeed::HDR)?;
        }
        Ok(device)
    }

    /// The planes of an adapter are its ports, which share one GUID and one LID.
    fn adapter(&mut self, name: &str) -> Result<Device, TooLarge> {
        let device = Device(self.ends.len());
        let (node, guid) = self.add(NodeType::CA, self.planes, name)?;
        for number in 1..=self.planes {
            if self.planes > 1 {
                self.builder.port_mut(node, number)?.guid(guid).lid(Lid::new(self.lids));
            }
            self.ends.push((node, number));
        }
        Ok(device)
    }

    fn add(&mut self, kind: NodeType, ports: u8, name: &str) -> Result<(NodeId, Guid), TooLarge> {
        self.lids += 1;
        let lid = Some(Lid::new(self.lids)).filter(|lid| lid.is_unicast()).ok_or(TooLarge)?;
        let guid = Guid::new(0x0002_c903_0100_0000 | u64::from(self.lids) << 4);
        let node = self.builder.add_node(guid, kind, ports)?;
        // Quantum and ConnectX-6, Quantum-2 and ConnectX-7, Quantum-3 and ConnectX-8.
        let (switch, adapter) = match self.shape.speed {
            LinkSpeed::XDR => (0xd2f4, 0x1023),
            LinkSpeed::NDR => (0xd2f2, 0x1021),
            _ => (0xd2f0, 0x101b),
        };
        let is_switch = kind == NodeType::SWITCH;
        let device_id = if is_switch { switch } else { adapter };
        self.builder.node_mut(node).description(name).device_id(device_id);
        self.builder.port_mut(node, u8::from(!is_switch))?.lid(lid);
        Ok((node, guid))
    }

    /// Lays a cable, with a link in each plane. Ports count from 0 here.
    fn join(&mut self, a: (Device, usize), b: (Device, usize)) -> Result<(), BuildError> {
        let width = if self.planes == 1 { LinkWidth::X4 } else { LinkWidth::X1 };
        for plane in 0..usize::from(self.planes) {
            let ends = [a, b].map(|(device, index)| {
                let (node, first) = self.ends[device.0 + plane];
                (node, first + index as u8)
            });
            self.link(ends, width, self.shape.speed)?;
        }
        Ok(())
    }

    fn link(
        &mut self,
        ends: [(NodeId, u8); 2],
        width: LinkWidth,
        speed: LinkSpeed,
    ) -> Result<(), BuildError> {
        for (node, number) in ends {
            self.builder.port_mut(node, number)?.width(width).speed(speed);
        }
        self.builder.link(ends[0], ends[1])
    }
}
