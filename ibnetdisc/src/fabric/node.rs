use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use ibmad::types::{Guid, Lid, NodeType, Text};
use ibmad::wire::DrPath;
use ibmad::wire::smp::{NodeInfo, SwitchInfo};

use super::store::NodeData;
use super::{Chassis, Fabric, NodeId, Port, Ports};

/// A switch, channel adapter or router of a [`Fabric`].
///
/// It prints as its GUID and description. Views are equal if they show the same node of the same
/// fabric; across fabrics, compare [`guid`](Self::guid)s.
///
/// ```
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
/// let leaf = fabric.switches().next().ok_or("there is no switch")?;
/// assert_eq!(leaf.description().unwrap(), "leaf-1");
///
/// let neighbours = leaf.ports().filter_map(|port| port.peer()).map(|peer| peer.node());
/// assert_eq!(neighbours.filter(|node| node.is_switch()).count(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
#[doc(alias = "ibnd_node_t")]
pub struct Node<'a> {
    fabric: &'a Fabric,
    id: NodeId,
}

impl<'a> Node<'a> {
    pub(super) fn new(fabric: &'a Fabric, id: NodeId) -> Self {
        Self { fabric, id }
    }

    /// The node GUID.
    pub fn guid(self) -> Guid {
        self.data().guid
    }

    /// Whether its GUID stands for it. Of several nodes with one GUID, that is only the first, and
    /// what is kept by GUID or [`PortKey`](crate::PortKey) says nothing of the others.
    pub fn owns_guid(self) -> bool {
        self.fabric().node(self.guid()) == Some(self)
    }

    /// The position in [`Fabric::nodes`], from 0 and without gaps, for tables with an entry for
    /// each node. [`Fabric::node_at`] leads back.
    pub fn index(self) -> usize {
        self.data().rank as usize
    }

    /// The box that holds this node.
    pub fn chassis(self) -> Chassis<'a> {
        Chassis::new(self.fabric, self.fabric.assembly.homes[self.index()])
    }

    /// What kind of device this is.
    pub fn node_type(self) -> NodeType {
        self.data().node_type
    }

    /// Whether this is a switch.
    pub fn is_switch(self) -> bool {
        self.node_type() == NodeType::SWITCH
    }

    /// Whether this is a host's adapter: a channel adapter that is no aggregation node.
    pub fn is_adapter(self) -> bool {
        self.node_type() == NodeType::CA && !self.is_aggregation_node()
    }

    /// Whether this is the engine for collective operations (SHARP) inside a switch, which shows
    /// as an adapter on an extra port.
    pub fn is_aggregation_node(self) -> bool {
        let is_inside = |switch: Self| {
            let image = self.system_image_guid();
            switch.is_switch() && image.is_some() && switch.system_image_guid() == image
        };
        self.node_type() == NodeType::CA
            && (self
                .description()
                .is_some_and(|text| text.as_bytes().ends_with(b"Aggregation Node"))
                || self.ports().filter_map(Port::peer).any(|peer| {
                    // Ports for cables come in even numbers.
                    let is_extra =
                        peer.number() == peer.node().port_count() && peer.number() % 2 == 1;
                    is_extra && is_inside(peer.node())
                }))
    }

    /// Whether a file links to this node but has no record of it. Then its ports are only those
    /// that the links show, and lists of the file's nodes should leave it out.
    pub fn is_undefined(self) -> bool {
        self.data().facts.undefined
    }

    /// The number of physical ports.
    #[doc(alias = "numports")]
    pub fn port_count(self) -> u8 {
        self.data().port_count
    }

    /// The port with this number. Only a switch has a port 0.
    pub fn port(self, number: u8) -> Option<Port<'a>> {
        self.data().port(number).map(|slot| Port::new(self.fabric, slot))
    }

    /// The physical ports, from 1 up, whether or not anything is known of them.
    pub fn ports(self) -> Ports<'a> {
        Ports::at(self.fabric, self.port_positions())
    }

    /// The ports that have addresses of their own: port 0 of a switch, or else all ports.
    pub fn end_ports(self) -> Ports<'a> {
        let port0 = self.data().port0.position();
        if self.is_switch() { Ports::at(self.fabric, port0..port0 + 1) } else { self.ports() }
    }

    /// The node description.
    #[doc(alias = "nodedesc")]
    pub fn description(self) -> Option<Text<'a>> {
        self.data().facts.description.map(|slot| Text::new(&self.fabric.store.descriptions[slot]))
    }

    /// The GUID that the chips of one chassis, or the functions of one card, share. The adapters of
    /// one host usually each have their own.
    #[doc(alias = "ibnd_get_chassis_guid")]
    pub fn system_image_guid(self) -> Option<Guid> {
        self.data().facts.system_image_guid
    }

    /// The vendor's OUI.
    pub fn vendor_id(self) -> Option<u32> {
        self.data().facts.vendor_id
    }

    /// The vendor's number for this model.
    pub fn device_id(self) -> Option<u16> {
        self.data().facts.device_id
    }

    /// Whether a switch's port 0 is enhanced.
    #[doc(alias = "smaenhsp0")]
    pub fn enhanced_port0(self) -> Option<bool> {
        self.data().facts.enhanced_port0
    }

    /// A LID that reaches the node: a switch's own, or else that of the first port that has one.
    #[doc(alias = "smalid")]
    pub fn lid(self) -> Option<Lid> {
        self.end_ports().find_map(Port::lid)
    }

    /// The NodeInfo that the node sent. Its port fields are those of the port it was asked on.
    pub fn node_info(self) -> Option<&'a NodeInfo> {
        self.data().facts.node_info.map(|slot| &self.fabric.store.node_infos[slot])
    }

    /// The SwitchInfo that the node sent.
    pub fn switch_info(self) -> Option<&'a SwitchInfo> {
        self.data().facts.switch_info.map(|slot| &self.fabric.store.switch_infos[slot])
    }

    /// A directed route from the local port: the shortest by way of the fabric's origin.
    ///
    /// There is none if the origin is unknown or no route of up to 63 hops leads here.
    #[doc(alias = "path_portid")]
    pub fn route(self) -> Option<DrPath> {
        if self.fabric.origin()?.node() == self {
            return Some(self.fabric.origin_route);
        }
        let (root, prefix) = self.fabric.root()?;
        let mut exits = [0; DrPath::MAX_HOPS];
        let (mut node, mut start) = (self, exits.len());
        while node != root.node() {
            let exit = Port::new(self.fabric, node.data().parent?);
            start = start.checked_sub(1)?;
            exits[start] = exit.number();
            node = exit.node();
        }
        exits[start..].iter().try_fold(prefix, |route, &exit| route.then(exit))
    }

    pub(crate) fn fabric(self) -> &'a Fabric {
        self.fabric
    }

    pub(crate) fn id(self) -> NodeId {
        self.id
    }

    pub(super) fn port_positions(self) -> Range<usize> {
        let first = self.data().port0.position() + 1;
        first..first + usize::from(self.port_count())
    }

    fn data(self) -> &'a NodeData {
        &self.fabric.store.nodes[self.id.0]
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.fabric, other.fabric)
    }
}

impl Eq for Node<'_> {}

/// The order of [`Fabric::nodes`].
impl Ord for Node<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |node: &Self| (std::ptr::from_ref(node.fabric), node.index());
        place(self).cmp(&place(other))
    }
}

impl PartialOrd for Node<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.index().hash(state);
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.guid())?;
        self.description().map_or(Ok(()), |text| write!(f, " \"{text}\""))
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self}", self.node_type())
    }
}
