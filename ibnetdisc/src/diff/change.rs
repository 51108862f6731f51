use std::fmt;

use crate::or::Or;
use crate::{Link, Node, Port};

/// One difference between two fabrics. It prints as one line that names both ends of a link.
///
/// `old` is a view into the old fabric and `new` one into the new, so each gives its own values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields of all variants are explained above")]
pub enum FabricChange<'a> {
    /// Only the new fabric has this node.
    #[non_exhaustive]
    NodeAdded { node: Node<'a> },
    /// Only the old fabric has this node.
    #[non_exhaustive]
    NodeRemoved { node: Node<'a> },
    /// A node of the same type with a new GUID took over the cables: more than half of the links
    /// of each are the other's too. Any other link is a change of its own.
    #[non_exhaustive]
    NodeReplaced { old: Node<'a>, new: Node<'a> },
    /// One fabric has this node, and the other did not see that far.
    #[non_exhaustive]
    NodeUnknown { node: Node<'a>, seen_in: Side },
    /// Only the new fabric has this link.
    #[non_exhaustive]
    LinkAdded { link: Link<'a> },
    /// Only the old fabric has this link.
    #[non_exhaustive]
    LinkRemoved { link: Link<'a> },
    /// One end of a cable stayed, and the other is in another port. Cables that changed places are
    /// read so that as many plugs as possible move within one switch.
    #[non_exhaustive]
    LinkMoved { old: Link<'a>, new: Link<'a> },
    /// One fabric has this link, and the other did not see that far.
    #[non_exhaustive]
    LinkUnknown { link: Link<'a>, seen_in: Side },
    /// The cable of this link has more or fewer planes. Only [`diff_cables`](super::diff_cables)
    /// gives it.
    #[non_exhaustive]
    Planes { old: Link<'a>, new: Link<'a> },
    /// A link has another [width](Link::width).
    #[non_exhaustive]
    Width { old: Link<'a>, new: Link<'a> },
    /// A link has another [speed](Link::speed).
    #[non_exhaustive]
    Speed { old: Link<'a>, new: Link<'a> },
    /// A port has another [logical](Port::state) or [physical](Port::phys_state) state.
    #[non_exhaustive]
    State { old: Port<'a>, new: Port<'a> },
    /// A port has another base [LID](Port::lid). For a switch, that is port 0.
    #[non_exhaustive]
    Lid { old: Port<'a>, new: Port<'a> },
    /// A node has another [description](Node::description).
    #[non_exhaustive]
    Description { old: Node<'a>, new: Node<'a> },
}

/// One of the two fabrics of a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The earlier or expected fabric.
    Old,
    /// The later or found fabric.
    New,
}

impl FabricChange<'_> {
    /// Whether this is a gap in one of the fabrics, and so perhaps no change at all.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::NodeUnknown { .. } | Self::LinkUnknown { .. })
    }
}

impl fmt::Display for FabricChange<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unseen = |seen_in| if seen_in == Side::Old { "now" } else { "before" };
        match *self {
            Self::NodeAdded { node } => write!(f, "node added: {node}"),
            Self::NodeRemoved { node } => write!(f, "node removed: {node}"),
            Self::NodeReplaced { old, new } => write!(f, "node replaced: {old} is now {new}"),
            Self::NodeUnknown { node, seen_in } => {
                write!(f, "node unknown {}: {node}", unseen(seen_in))
            }
            Self::LinkAdded { link } => write!(f, "link added: {link}"),
            Self::LinkRemoved { link } => write!(f, "link removed: {link}"),
            Self::LinkMoved { old, new } => write!(f, "link moved: {old} is now {new}"),
            Self::LinkUnknown { link, seen_in } => {
                write!(f, "link unknown {}: {link}", unseen(seen_in))
            }
            Self::Planes { old, new } => {
                let [was, is] = [old, new].map(|it| it.cable().map_or(1, |it| it.links().count()));
                write!(f, "planes changed from {was} to {is}: {new}")
            }
            Self::Width { old, new } => {
                write!(
                    f,
                    "width changed from {} to {}: {new}",
                    fact(old.width()),
                    fact(new.width())
                )
            }
            Self::Speed { old, new } => {
                write!(
                    f,
                    "speed changed from {} to {}: {new}",
                    fact(old.speed()),
                    fact(new.speed())
                )
            }
            Self::State { old, new } => {
                let [was, is] = [old, new].map(States);
                write!(f, "state changed from {was} to {is}: {}", WithPeer(new))
            }
            Self::Lid { old, new } => {
                let [was, is] = [old.reported_lid(), new.reported_lid()].map(fact);
                write!(f, "LID changed from {was} to {is}: {}", WithPeer(new))
            }
            Self::Description { old, new } => {
                write!(f, "description changed from \"{}\": {new}", fact(old.description()))
            }
        }
    }
}

fn fact<T>(value: Option<T>) -> Or<T> {
    Or(value, "unknown")
}

struct States<'a>(Port<'a>);

impl fmt::Display for States<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", fact(self.0.state()), fact(self.0.phys_state()))
    }
}

struct WithPeer<'a>(Port<'a>);

impl fmt::Display for WithPeer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)?;
        self.0.peer().map_or(Ok(()), |peer| write!(f, " <-> {peer}"))
    }
}
