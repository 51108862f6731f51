//! What is taken away or slowed down.

use foldhash::{HashMap, HashSet};

use crate::fabric::{Cable, Chassis};
use crate::names::Target;
use crate::structure::Host;
use crate::types::Rate;
use crate::{Link, Node, Port};

/// Some parts of one fabric that are taken away or slowed down, all at once.
#[derive(Clone, Debug, Default)]
#[must_use = "an outage changes nothing; give it to `Impact::of`"]
pub struct Outage<'a> {
    nodes: HashSet<Node<'a>>,
    /// The rate that each link is left with.
    links: HashMap<Link<'a>, Rate>,
}

/// One thing to take away. Each of these types converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part<'a> {
    /// A box with all its chips.
    Chassis(Chassis<'a>),
    /// One adapter or chip, such as a board of a director.
    Node(Node<'a>),
    /// A cable with all its planes.
    Cable(Cable<'a>),
    /// One link, as when one port is disabled.
    Link(Link<'a>),
    /// What is plugged into a port: its cable, or else its link inside a box, if it has either.
    Port(Port<'a>),
}

impl<'a> Outage<'a> {
    /// An outage of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a part away.
    pub fn without(mut self, part: impl Into<Part<'a>>) -> Self {
        let nothing = Rate::from_bits_per_second(0);
        match part.into() {
            Part::Chassis(chassis) => self.nodes.extend(chassis.nodes()),
            Part::Node(node) => _ = self.nodes.insert(node),
            Part::Cable(cable) => return self.slowed(cable, nothing),
            Part::Link(link) => self.limit(link, nothing),
            Part::Port(port) => match (port.cable(), port.link()) {
                (Some(cable), _) => return self.without(cable),
                (None, Some(link)) => return self.without(link),
                (None, None) => {}
            },
        }
        self
    }

    /// Takes a host away, with all its adapters.
    pub fn without_host(mut self, host: &Host<'a>) -> Self {
        self.nodes.extend(host.adapters().iter().map(|adapter| adapter.port().node()));
        self
    }

    /// Leaves a cable at most this rate, over all its planes.
    pub fn slowed(mut self, cable: Cable<'a>, rate: Rate) -> Self {
        let planes = cable.links().count().max(1) as u64;
        for link in cable.links() {
            self.limit(link, Rate::from_bits_per_second(rate.bits_per_second() / planes));
        }
        self
    }

    fn limit(&mut self, link: Link<'a>, rate: Rate) {
        let limit = self.links.entry(link).or_insert(rate);
        *limit = rate.min(*limit);
    }

    pub(super) fn takes(&self, node: Node<'a>) -> bool {
        self.nodes.contains(&node)
    }

    /// The most that a link may carry, if the outage touches it.
    pub(super) fn limit_of(&self, link: Link<'a>) -> Option<Rate> {
        if link.ends().iter().any(|end| self.takes(end.node())) {
            return Some(Rate::from_bits_per_second(0));
        }
        self.links.get(&link).copied()
    }
}

macro_rules! parts_from {
    ($($variant:ident),*) => {$(
        impl<'a> From<$variant<'a>> for Part<'a> {
            fn from(part: $variant<'a>) -> Self {
                Self::$variant(part)
            }
        }
    )*};
}

parts_from!(Chassis, Node, Cable, Link, Port);

impl<'a> From<Target<'a>> for Part<'a> {
    fn from(target: Target<'a>) -> Self {
        match target {
            Target::Node(node) => Self::Node(node),
            Target::Port(port) => Self::Port(port),
        }
    }
}
