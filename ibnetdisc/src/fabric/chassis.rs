//! The boxes that a technician sees, where the wire shows chips.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use ibmad::types::Guid;

use super::assembly::BoxData;
use super::{Cable, Fabric, Node, Port};

/// One box: a switch with all its chips, or an adapter or router by itself.
///
/// A director has dozens of switch chips, joined by links on its boards. An XDR switch has one for
/// each [plane](Self::has_planes). A switch's aggregation nodes are in its chassis too. An adapter
/// is always a chassis of one, even if it shares its system image GUID with others of its host.
///
/// Chips are in one box if their descriptions say so, as `MF0;core:MCS8500/L05/U1` does, or if
/// they share a system image GUID. Some devices all report the same one, so it is believed only
/// where the chips could be a box: their names do not disagree, they are linked to each other or
/// are planes, and they are not simply all the switches that there are.
///
/// ```
/// use ibnetdisc::FabricBuilder;
/// use ibnetdisc::fabric::LinkKind;
/// use ibnetdisc::types::{Guid, NodeType};
///
/// let mut builder = FabricBuilder::new();
/// let card = builder.add_node(Guid::new(0x10), NodeType::SWITCH, 40)?;
/// let board = builder.add_node(Guid::new(0x20), NodeType::SWITCH, 40)?;
/// builder.node_mut(card).description("MF0;core:MCS8500/L01/U1");
/// builder.node_mut(board).description("MF0;core:MCS8500/S01/U1");
/// builder.link((card, 21), (board, 1))?;
/// let fabric = builder.build();
///
/// let director = fabric.chassis().next().unwrap();
/// assert_eq!(director.chips().count(), 2);
/// assert_eq!(fabric.links().next().unwrap().kind(), LinkKind::InsideChassis);
/// assert_eq!(fabric.cables().count(), 0);
/// # Ok::<(), ibnetdisc::fabric::BuildError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Chassis<'a> {
    fabric: &'a Fabric,
    index: u32,
}

impl<'a> Chassis<'a> {
    pub(super) fn new(fabric: &'a Fabric, index: u32) -> Self {
        Self { fabric, index }
    }

    /// The system image GUID of a box with several chips, if it has one of its own. Otherwise the
    /// GUID of its [first node](Self::first_node).
    pub fn guid(self) -> Guid {
        self.data().guid
    }

    /// The position in [`Fabric::chassis`], for tables with an entry for each.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The chip with the lowest GUID, which stands for the box where one node must.
    pub fn first_node(self) -> Node<'a> {
        Node::new(self.fabric, self.fabric.assembly.members[self.data().start as usize])
    }

    /// Its [chips](Self::chips), and then its aggregation nodes.
    pub fn nodes(self) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        self.members(self.data().nodes)
    }

    /// Its switch chips by GUID, or the adapter or router that it is.
    pub fn chips(self) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        self.members(self.data().chips)
    }

    /// Whether this is a switch.
    pub fn is_switch(self) -> bool {
        self.first_node().is_switch()
    }

    /// Whether this is an XDR switch whose chips work side by side: each carries one plane of
    /// every cable, on the same port number, and no data passes between them.
    pub fn has_planes(self) -> bool {
        self.data().has_planes
    }

    /// Whether this is a switch whose chips form a small fabric of their own.
    pub fn is_director(self) -> bool {
        self.data().chips > 1 && !self.has_planes()
    }

    /// The [connector](Port::connector) of each place that takes a cable, plugged or not.
    ///
    /// A director's port to a dead board is among them: it looks like any port that is down.
    pub fn connectors(self) -> impl Iterator<Item = Port<'a>> + Clone {
        let chips = self.chips().take(if self.has_planes() { 1 } else { usize::MAX });
        chips.flat_map(Node::ports).filter(|&port| port.takes_cable() && port.connector() == port)
    }

    /// The cables that are plugged into it. One with both ends here comes once.
    pub fn cables(self) -> impl Iterator<Item = Cable<'a>> + Clone {
        self.chips().flat_map(Node::ports).filter_map(move |port| {
            let cable = port.cable()?;
            let near = cable.ends().into_iter().find(|end| end.node().chassis() == self)?;
            (near == port).then_some(cable)
        })
    }

    fn members(self, count: u32) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        let members = &self.fabric.assembly.members[self.data().start as usize..];
        members[..count as usize].iter().map(move |&id| Node::new(self.fabric, id))
    }

    fn data(self) -> &'a BoxData {
        &self.fabric.assembly.boxes[self.index()]
    }
}

impl PartialEq for Chassis<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.fabric, other.fabric)
    }
}

impl Eq for Chassis<'_> {}

/// The order of [`Fabric::chassis`].
impl Ord for Chassis<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |chassis: &Self| (std::ptr::from_ref(chassis.fabric), chassis.index);
        place(self).cmp(&place(other))
    }
}

impl PartialOrd for Chassis<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Chassis<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Debug for Chassis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "chassis of {}, with {} chips", self.first_node(), self.chips().len())
    }
}
