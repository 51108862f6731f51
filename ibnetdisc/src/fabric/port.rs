use std::fmt;
use std::hash::{Hash, Hasher};

use ibmad::agent::{PortStatus, SubnetAgent};
use ibmad::types::{
    CapabilityMask, Guid, Lid, LinkSpeed, LinkSpeeds, LinkWidth, LinkWidths, PhysState, PortState,
    Rate,
};
use ibmad::wire::DrPath;
use ibmad::wire::smp::{NodeInfo, PortInfo, PortSpeeds};
use ibmad::wire::vendor::MlnxExtPortInfo;

use super::store::{PortData, Slot};
use super::{Cable, Fabric, Link, Node, NodeId, PortKey};

/// A port of a [`Node`].
///
/// A port with no [`peer`](Self::peer) is [down](Self::is_down), or
/// [unexplored](Self::is_unexplored), or else the source says nothing of it: an adapter's port on
/// another subnet, or one that a topology file leaves out.
///
/// Views are equal if they show the same port of the same fabric; across fabrics, compare
/// [`key`](Self::key)s.
///
/// ```
/// use ibnetdisc::types::{LinkWidth, PortState};
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// let local = fabric.origin().ok_or("the fabric does not say where it was seen from")?;
/// assert_eq!((local.state(), local.width()), (Some(PortState::ACTIVE), Some(LinkWidth::X4)));
///
/// let far = local.peer().ok_or("it has no cable")?;
/// assert!(far.node().is_switch() && far.number() == 8);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
#[doc(alias = "ibnd_port_t")]
pub struct Port<'a> {
    fabric: &'a Fabric,
    slot: Slot,
}

impl<'a> Port<'a> {
    pub(super) fn new(fabric: &'a Fabric, slot: Slot) -> Self {
        Self { fabric, slot }
    }

    /// The node that the port belongs to.
    pub fn node(self) -> Node<'a> {
        Node::new(self.fabric, NodeId(self.data().node))
    }

    /// The port number.
    #[doc(alias = "portnum")]
    pub fn number(self) -> u8 {
        self.data().number
    }

    /// The name of the port that outlives the fabric.
    pub fn key(self) -> PortKey {
        PortKey::new(self.node().guid(), self.number())
    }

    /// The port at the other end of the link.
    #[doc(alias = "remoteport")]
    pub fn peer(self) -> Option<Self> {
        self.data().peer.map(|slot| self.sibling(slot))
    }

    /// The link to the peer.
    pub fn link(self) -> Option<Link<'a>> {
        self.peer().map(|peer| Link::new(self, peer))
    }

    /// The cable that carries this port's link. There is none without a link, or inside a box.
    pub fn cable(self) -> Option<Cable<'a>> {
        self.link()?.cable()
    }

    /// Whether the port is part of this subnet. Every port of a switch is. An adapter's other port
    /// may be unused or on another subnet, so it counts only if it was seen from this one.
    pub fn is_on_subnet(self) -> bool {
        self.node().is_switch()
            || self.peer().is_some()
            || self.is_unexplored()
            || self.lid().is_some()
            || self.fabric.origin() == Some(self)
    }

    /// Whether the port is known to have no link.
    pub fn is_down(self) -> bool {
        self.state() == Some(PortState::DOWN)
    }

    /// Whether someone has turned the port off, or [one of its planes](Self::connector_ports).
    pub fn is_disabled(self) -> bool {
        self.connector_ports().any(|port| port.phys_state() == Some(PhysState::DISABLED))
    }

    /// Whether a peer may be missing: the port has none, yet it is up or a problem names it.
    pub fn is_unexplored(self) -> bool {
        let open = self.number() != 0 && self.peer().is_none() && !self.is_down();
        let up = self.state().is_some() || self.width().is_some();
        open && (up || self.data().has_problem || self.node().is_undefined())
    }

    /// The port GUID. All ports of a switch share that of port 0.
    pub fn guid(self) -> Option<Guid> {
        self.end_port().data().guid.assigned()
    }

    /// The base LID, if it is one that reaches the port. All ports of a switch share that of port 0.
    #[doc(alias = "base_lid")]
    pub fn lid(self) -> Option<Lid> {
        let stale = self.is_down() && !self.node().is_switch();
        self.reported_lid().filter(|lid| lid.is_unicast() && !stale)
    }

    /// The base LID as it was reported, even if that is 0, 0xffff or left over on a down port.
    pub fn reported_lid(self) -> Option<Lid> {
        self.end_port().data().lid
    }

    /// The LID mask control: the port answers to 2<sup>LMC</sup> LIDs.
    pub fn lmc(self) -> Option<u8> {
        self.end_port().data().lmc
    }

    /// The ports that together are this one's multi-plane port, by number. For an ordinary port,
    /// that is itself alone.
    ///
    /// An XDR adapter spreads one port over several planes, each with a switch chip of its own.
    /// They show as ports of one node that have one port GUID and one LID. Each has its own link
    /// and counters.
    pub fn planes(self) -> impl Iterator<Item = Self> + Clone {
        let node = self.node();
        let numbers =
            if node.is_switch() { self.number()..=self.number() } else { 1..=node.port_count() };
        let ports = numbers.filter_map(move |number| node.port(number));
        ports.filter(move |&port| port == self || port.is_plane_with(self))
    }

    /// Which plane of a multi-plane port this is: its port number. An ordinary port has none.
    pub fn plane(self) -> Option<u8> {
        self.planes().nth(1).map(|_| self.number())
    }

    /// The nominal data rate, summed over the [planes](Self::planes) that have a link.
    pub fn rate(self) -> Option<Rate> {
        let own = |port: Self| port.speed()?.rate(port.width()?);
        let rates = self.planes().filter_map(|port| own(port).or_else(|| port.link()?.rate()));
        rates.map(Rate::bits_per_second).reduce(u64::saturating_add).map(Rate::from_bits_per_second)
    }

    /// The logical state.
    pub fn state(self) -> Option<PortState> {
        self.data().state
    }

    /// The physical state.
    pub fn phys_state(self) -> Option<PhysState> {
        self.data().phys_state
    }

    /// The active width. A down port has none.
    pub fn width(self) -> Option<LinkWidth> {
        self.data().width
    }

    /// The active speed. A down port has none.
    pub fn speed(self) -> Option<LinkSpeed> {
        self.data().speed
    }

    /// The widths that the port can use.
    pub fn supported_widths(self) -> Option<LinkWidths> {
        self.port_info().map(PortInfo::link_width_supported)
    }

    /// The widths that the port may use.
    pub fn enabled_widths(self) -> Option<LinkWidths> {
        self.port_info().map(PortInfo::link_width_enabled)
    }

    /// The speeds that the port can use.
    pub fn supported_speeds(self) -> Option<LinkSpeeds> {
        self.speeds().map(PortSpeeds::supported)
    }

    /// The speeds that the port may use.
    pub fn enabled_speeds(self) -> Option<LinkSpeeds> {
        self.speeds().map(PortSpeeds::enabled)
    }

    /// The capabilities. A switch reports them on port 0, for all its ports.
    pub fn capability_mask(self) -> Option<CapabilityMask> {
        self.end_port().port_info().map(PortInfo::capability_mask)
    }

    /// The PortInfo that the node sent, with the M_Key set to 0.
    pub fn port_info(self) -> Option<&'a PortInfo> {
        self.data().port_info.map(|slot| &self.fabric.store.port_infos[slot])
    }

    /// The MlnxExtPortInfo that the node sent.
    #[doc(alias = "ext_info")]
    pub fn mlnx_ext_port_info(self) -> Option<&'a MlnxExtPortInfo> {
        self.data().mlnx_info.map(|slot| &self.fabric.store.mlnx_infos[slot])
    }

    /// Whether its PortInfo says QDR, and only MlnxExtPortInfo can tell that from FDR10.
    pub(crate) fn may_be_fdr10(self) -> bool {
        self.speeds().and_then(|speeds| speeds.active()) == Some(LinkSpeed::QDR)
            && self.node().node_info().is_some_and(NodeInfo::has_mlnx_ext_port_info)
    }

    /// Whether it [may be FDR10](Self::may_be_fdr10), and that attribute is not known.
    pub(crate) fn hides_fdr10(self) -> bool {
        self.mlnx_ext_port_info().is_none() && self.may_be_fdr10()
    }

    /// A directed route from the local port that reaches this one.
    ///
    /// An adapter gives the tables of the port that a request comes in by, so each of its ports has a
    /// route of its own, over its own cable. [`Node::route`] leads to only one of them. There is none for a
    /// port whose cable does not lead into this fabric.
    pub fn route(self) -> Option<DrPath> {
        let (node, origin) = (self.node(), self.fabric.origin());
        if node.is_switch() || origin == Some(self) {
            return node.route();
        }
        let peer = self.peer().filter(|&peer| peer.node().is_switch() || origin == Some(peer))?;
        peer.node().route()?.then(peer.number())
    }

    /// The agent at the end of this port's [route](Self::route), without asking it again what it
    /// is. There is none if the fabric lacks the route or the NodeInfo.
    pub fn agent(self) -> Option<SubnetAgent> {
        let mut info = *self.node().node_info()?;
        if !self.node().is_switch() {
            info.set_local_port_num(self.number());
            info.set_port_guid(self.guid()?);
        }
        Some(SubnetAgent::new(self.route()?, info))
    }

    /// The port as it was discovered, to change it without reading it again. See
    /// [`SubnetAgent::known_port`] for what that relies on.
    ///
    /// ```
    /// use ibnetdisc::ibmad::agent::{PortAction, PortChange};
    /// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
    /// # let mut client = Client::new(Simulator::demo().attach_origin()?);
    ///
    /// let fabric = client.run(Discovery::new())?;
    /// // An empty port stays off until someone means to use it.
    /// let empty = fabric.switches().flat_map(|switch| switch.ports()).filter(|port| port.is_down());
    /// for port in empty.filter_map(|port| port.status()) {
    ///     client.run(port.apply(&PortChange::new().action(PortAction::Disable))?)?;
    /// }
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn status(self) -> Option<PortStatus> {
        let (info, port0) = (self.port_info()?, self.end_port().port_info()?);
        self.agent()?.known_port(self.number(), *info, *port0).ok()
    }

    /// The speeds in the raw attributes, also of a down port.
    pub(crate) fn speeds(self) -> Option<PortSpeeds> {
        Some(self.port_info()?.speeds(self.end_port().port_info()?, self.mlnx_ext_port_info()))
    }

    /// The port that holds this one's addresses and capabilities.
    pub(crate) fn end_port(self) -> Self {
        self.node().port(0).unwrap_or(self)
    }

    /// A plane that is not up yet has no LID, which contradicts nothing.
    pub(super) fn is_plane_with(self, other: Self) -> bool {
        self.node() == other.node()
            && !self.node().is_switch()
            && self.guid().is_some_and(|guid| other.guid() == Some(guid))
            && self.lid().zip(other.lid()).is_none_or(|(own, others)| own == others)
    }

    pub(super) fn slot(self) -> Slot {
        self.slot
    }

    /// Another port of the same fabric.
    pub(super) fn sibling(self, slot: Slot) -> Self {
        Self::new(self.fabric, slot)
    }

    fn data(self) -> &'a PortData {
        &self.fabric.store.ports[self.slot]
    }
}

impl PartialEq for Port<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.slot == other.slot && std::ptr::eq(self.fabric, other.fabric)
    }
}

impl Eq for Port<'_> {}

impl Hash for Port<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.slot.hash(state);
    }
}

/// The [key](Port::key), then the node's description.
impl fmt::Display for Port<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.key())?;
        self.node().description().map_or(Ok(()), |text| write!(f, " \"{text}\""))
    }
}

impl fmt::Debug for Port<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
