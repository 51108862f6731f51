//! The cables that a technician sees, where the wire shows links.

use std::fmt;

use ibmad::types::Rate;

use super::assembly::is_xdr_chip;
use super::{Chassis, Link, LinkKey, LinkKind, Port};

/// What someone can unplug: one [`Link`] between two boxes, or in XDR one link for each plane.
///
/// It is the same value from each of its links and ports. Links inside a [`Chassis`] are no cables.
///
/// ```
/// use ibnetdisc::FabricBuilder;
/// use ibnetdisc::types::{Guid, LinkSpeed, LinkWidth, NodeType};
///
/// // An XDR adapter, with a link to each of the four chips of its switch.
/// let mut builder = FabricBuilder::new();
/// let host = builder.add_node(Guid::new(0x10), NodeType::CA, 4)?;
/// for plane in 1..=4 {
///     let chip = builder.add_node(Guid::new(0x20 + u64::from(plane)), NodeType::SWITCH, 148)?;
///     builder.node_mut(chip).system_image_guid(Guid::new(0x20));
///     builder.port_mut(host, plane)?.guid(Guid::new(0x10)).width(LinkWidth::X1).speed(LinkSpeed::XDR);
///     builder.link((host, plane), (chip, 7))?;
/// }
/// let fabric = builder.build();
///
/// let cables: Vec<_> = fabric.cables().collect();
/// assert_eq!((cables.len(), cables[0].links().count()), (1, 4));
/// assert_eq!(cables[0].ends()[0].number(), 7);
/// assert_eq!(cables[0].rate().unwrap().bits_per_second(), 800_000_000_000);
/// # Ok::<(), ibnetdisc::fabric::BuildError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cable<'a>([Port<'a>; 2]);

impl<'a> Cable<'a> {
    /// `link` must be of the kind [`LinkKind::Cable`].
    pub(super) fn of(link: Link<'a>) -> Self {
        let cable = Self(link.switch_first());
        if cable.is_one_link() {
            cable
        } else {
            Self(cable.links().next().unwrap_or(link).switch_first())
        }
    }

    /// A quick test that holds for all cables but those of XDR.
    fn is_one_link(self) -> bool {
        !self.0.iter().any(|end| end.may_share_plug())
    }

    /// The two ports of its first link, in the order of [`Link::switch_first`].
    pub fn ends(self) -> [Port<'a>; 2] {
        self.0
    }

    /// The boxes at its [ends](Self::ends).
    pub fn chassis(self) -> [Chassis<'a>; 2] {
        self.0.map(|end| end.node().chassis())
    }

    /// Its first link, which is the only one unless it has planes.
    pub fn link(self) -> Link<'a> {
        Link::new(self.0[0], self.0[1])
    }

    /// Its links that are up, by plane.
    pub fn links(self) -> impl Iterator<Item = Link<'a>> + Clone {
        planes_of(self.0)
    }

    /// The nominal data rate: the sum over its links, if each is known.
    pub fn rate(self) -> Option<Rate> {
        if self.is_one_link() { self.link().rate() } else { self.links().map(Link::rate).sum() }
    }

    /// Whether it joins two switches.
    pub fn is_trunk(self) -> bool {
        self.link().is_between_switches()
    }

    /// The name of the cable that outlives the fabric: the [connectors](Port::connector) at its
    /// ends. It stays the same while single planes go down and come back.
    pub fn key(self) -> LinkKey {
        LinkKey::new(self.0[0].connector().key(), self.0[1].connector().key())
    }
}

impl fmt::Display for Cable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <-> {}", self.0[0], self.0[1])
    }
}

/// The links that run in one cable with the link between these ports, itself included.
fn planes_of<'a>([first, second]: [Port<'a>; 2]) -> impl Iterator<Item = Link<'a>> + Clone {
    // An adapter says which of its ports are planes. Between switches, a box of planes does.
    let is_second_surer = if second.node().is_switch() {
        !first.node().chassis().has_planes()
    } else {
        first.node().is_switch()
    };
    let (near, far) = if is_second_surer { (second, first) } else { (first, second) };
    near.connector_ports().filter_map(move |port| {
        let peer = port.peer()?;
        let is_same_cable = if port == near {
            true
        } else if !near.node().is_switch() {
            if far.node().is_switch() { peer.node().is_switch() } else { peer.node() == far.node() }
        } else if far.node().chassis().has_planes() {
            peer.connector() == far.connector()
        } else {
            // A small XDR switch has all its planes on one chip.
            peer.node() == far.node() && is_xdr_chip(far.node())
        };
        let link = Link::new(port, peer);
        (is_same_cable && (port == near || link.kind() == LinkKind::Cable)).then_some(link)
    })
}
