use std::fmt;

use ibmad::types::{LinkSpeed, LinkSpeeds, LinkWidth, LinkWidths, Rate};

use super::Port;

/// A cable between two ports. It is the same value from either end.
///
/// The best widths and speeds need the PortInfo of both ends, so topology text does not give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link<'a>([Port<'a>; 2]);

impl<'a> Link<'a> {
    pub(super) fn new(a: Port<'a>, b: Port<'a>) -> Self {
        let place = |port: Port<'_>| (port.node().rank(), port.number());
        Self(if place(a) <= place(b) { [a, b] } else { [b, a] })
    }

    /// The two ports, in the fabric's order.
    pub fn ends(self) -> [Port<'a>; 2] {
        self.0
    }

    /// The active width. If the ends disagree, the narrower.
    pub fn width(self) -> Option<LinkWidth> {
        self.0.into_iter().filter_map(Port::width).min()
    }

    /// The active speed. If the ends disagree, the slower.
    pub fn speed(self) -> Option<LinkSpeed> {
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
