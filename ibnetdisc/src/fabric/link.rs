use std::fmt;

use ibmad::types::{LinkSpeed, LinkSpeeds, LinkWidth, LinkWidths, Rate};

use super::assembly::XDR_PORTS;
use super::{Cable, LinkKey, Port};

/// What a [`Link`] is to a technician.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LinkKind {
    /// It runs in a [`Cable`], alone or as one plane.
    Cable,
    /// It carries data between two chips of one box. The cure for a fault is a board, not a plug.
    InsideChassis,
    /// It is part of the slow ring that joins the chips of an XDR switch. It carries no data.
    ManagementRing,
    /// It joins a switch chip to its own engine for collective operations.
    AggregationNode,
}

/// The connection between two ports. It is the same value from either end.
///
/// The best widths and speeds need the PortInfo of both ends, so topology text does not give them.
///
/// ```
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
/// let narrow = fabric.links().find(|link| match (link.width(), link.best_enabled_width()) {
///     (Some(active), Some(best)) => active < best,
///     _ => false,
/// });
/// let [switch, adapter] = narrow.ok_or("all links have their full width")?.switch_first();
/// assert_eq!(switch.number(), 3);
/// assert_eq!(adapter.node().description().unwrap(), "gpu-3 mlx5_2");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link<'a>([Port<'a>; 2]);

impl<'a> Link<'a> {
    pub(super) fn new(a: Port<'a>, b: Port<'a>) -> Self {
        let place = |port: Port<'_>| (port.node().index(), port.number());
        Self(if place(a) <= place(b) { [a, b] } else { [b, a] })
    }

    /// The two ports, in the fabric's order.
    pub fn ends(self) -> [Port<'a>; 2] {
        self.0
    }

    /// The two ports, a switch's before an adapter's and otherwise by GUID. This order is the
    /// same wherever the fabric is seen from.
    pub fn switch_first(self) -> [Port<'a>; 2] {
        let [a, b] = self.0;
        // By the box first, so that all planes of a cable run the same way.
        let place = |end: Port<'a>| (end.node().chassis().first_node().guid(), end.key());
        let is_in_order = match (a.node().is_switch(), b.node().is_switch()) {
            (true, false) => true,
            (false, true) => false,
            _ => place(a) <= place(b),
        };
        if is_in_order { [a, b] } else { [b, a] }
    }

    /// The name of the link that outlives the fabric.
    pub fn key(self) -> LinkKey {
        LinkKey::new(self.0[0].key(), self.0[1].key())
    }

    /// Whether it is a cable or lies inside a box.
    pub fn kind(self) -> LinkKind {
        let [a, b] = self.0.map(Port::node);
        // A chip that is linked to itself has a loopback plug or a cable on its outside.
        if a == b || a.chassis() != b.chassis() {
            LinkKind::Cable
        } else if !self.is_between_switches() {
            LinkKind::AggregationNode
        } else if self.0.iter().all(|end| end.number() > XDR_PORTS) {
            LinkKind::ManagementRing
        } else {
            LinkKind::InsideChassis
        }
    }

    /// The cable that carries it, unless it lies inside a box.
    pub fn cable(self) -> Option<Cable<'a>> {
        (self.kind() == LinkKind::Cable).then(|| Cable::of(self))
    }

    /// Whether hosts' data can cross it: it runs in a cable, or on a director's boards.
    pub fn carries_data(self) -> bool {
        matches!(self.kind(), LinkKind::Cable | LinkKind::InsideChassis)
    }

    /// Whether it carries data between two switch chips, in a cable or inside a director.
    pub fn is_trunk(self) -> bool {
        self.is_between_switches() && self.carries_data()
    }

    pub(super) fn is_between_switches(self) -> bool {
        self.0.iter().all(|end| end.node().is_switch())
    }

    /// The active width. If the ends disagree, the narrower.
    pub fn width(self) -> Option<LinkWidth> {
        self.0.into_iter().filter_map(Port::width).min()
    }

    /// The active speed. If the ends disagree, the slower.
    pub fn speed(self) -> Option<LinkSpeed> {
        // An end that says QDR for want of the vendor's attribute does not disagree with FDR10.
        let [a, b] = self.0;
        let is_fdr10 = |end: Port<'_>| end.speed() == Some(LinkSpeed::FDR10);
        if (is_fdr10(a) && b.hides_fdr10()) || (is_fdr10(b) && a.hides_fdr10()) {
            return Some(LinkSpeed::FDR10);
        }
        self.0.into_iter().filter_map(Port::speed).min()
    }

    /// The nominal data rate.
    pub fn rate(self) -> Option<Rate> {
        self.speed()?.rate(self.width()?)
    }

    /// The greatest width that both ends support.
    pub fn best_supported_width(self) -> Option<LinkWidth> {
        self.widest(Port::supported_widths)
    }

    /// The greatest width that both ends have enabled.
    pub fn best_enabled_width(self) -> Option<LinkWidth> {
        self.widest(Port::enabled_widths)
    }

    /// The greatest speed that both ends support.
    pub fn best_supported_speed(self) -> Option<LinkSpeed> {
        self.fastest(Port::supported_speeds)
    }

    /// The greatest speed that both ends have enabled.
    pub fn best_enabled_speed(self) -> Option<LinkSpeed> {
        self.fastest(Port::enabled_speeds)
    }

    fn widest(self, widths: fn(Port<'a>) -> Option<LinkWidths>) -> Option<LinkWidth> {
        widths(self.0[0])?.intersection(widths(self.0[1])?).widest()
    }

    fn fastest(self, speeds: fn(Port<'a>) -> Option<LinkSpeeds>) -> Option<LinkSpeed> {
        speeds(self.0[0])?.intersection(speeds(self.0[1])?).fastest()
    }
}

impl fmt::Display for Link<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <-> {}", self.0[0], self.0[1])
    }
}
