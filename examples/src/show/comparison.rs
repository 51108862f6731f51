//! The keys of `--diffcheck`, and the marks and the JSON of `--diff`.

use std::io::{self, Write};

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ibnetdisc::diff::{Aspect, Comparison, FabricChange, Side};
use ibnetdisc::format::NameMap;
use ibnetdisc::types::NodeType;
use ibnetdisc::{Fabric, Link, Node, Port};
use serde::Serialize;

use super::report::{self, NodeReport, PortReport};

/// A key of `--diffcheck`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Check {
    /// Switches
    Sw,
    /// Channel adapters
    Ca,
    /// Routers
    Router,
    /// What each port is cabled to
    Port,
    /// Port states
    State,
    /// LIDs
    Lid,
    /// Node descriptions
    Nodedesc,
}

impl Check {
    /// A parser of a flag that takes only these keys.
    pub fn among(keys: &'static [Self]) -> impl TypedValueParser<Value = Self> {
        PossibleValuesParser::new(keys.iter().filter_map(Self::to_possible_value))
            .try_map(|key| Self::from_str(&key, true))
    }

    /// The key that selects nodes of this type.
    pub fn of(node_type: NodeType) -> Self {
        match node_type {
            NodeType::SWITCH => Self::Sw,
            NodeType::ROUTER => Self::Router,
            _ => Self::Ca,
        }
    }
}

/// Compares what these keys ask for.
pub fn compare<'a>(old: &'a Fabric, new: &'a Fabric, checks: &[Check]) -> Comparison<'a> {
    let aspects = checks.iter().filter_map(|check| match check {
        Check::Port => Some(Aspect::Peer),
        Check::State => Some(Aspect::State),
        Check::Lid => Some(Aspect::Lid),
        Check::Nodedesc => Some(Aspect::Description),
        Check::Sw | Check::Ca | Check::Router => None,
    });
    Comparison::new(old, new, &Vec::from_iter(aspects))
}

/// What a line starts with: `< ` if old, `> ` if new, `? ` if the other fabric did not see that far.
pub fn mark(is_unknown: bool, side: Side) -> &'static str {
    match side {
        _ if is_unknown => "? ",
        Side::Old => "< ",
        Side::New => "> ",
    }
}

/// Prints the changes that touch a `wanted` node.
pub fn write_json<'a>(
    out: &mut impl Write,
    comparison: &Comparison<'a>,
    names: &'a NameMap,
    wanted: impl Fn(Node<'a>) -> bool,
) -> io::Result<()> {
    let mut changes = Vec::new();
    for change in comparison.changes() {
        let (kind, old, new) = parts(change);
        if [old, new].into_iter().flatten().flat_map(Part::nodes).any(&wanted) {
            let [old, new] = [old, new].map(|part| part.map(|part| part.report(names)));
            changes.push(ChangeReport { change: kind, text: change.to_string(), old, new });
        }
    }
    crate::app::write_json(out, &Report { changes, problems: report::problems(comparison.new) })
}

#[derive(Serialize)]
struct Report<'a> {
    changes: Vec<ChangeReport<'a>>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct ChangeReport<'a> {
    change: &'static str,
    text: String,
    old: Option<PartReport<'a>>,
    new: Option<PartReport<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum PartReport<'a> {
    Node(NodeReport<'a>),
    Ends { ends: Vec<PortReport<'a>> },
}

/// What a change is about, in one of the fabrics.
#[derive(Clone, Copy)]
enum Part<'a> {
    Node(Node<'a>),
    /// A port, and its peer if it has one.
    Ends(Port<'a>),
}

impl<'a> Part<'a> {
    fn nodes(self) -> impl Iterator<Item = Node<'a>> {
        let (near, far) = match self {
            Self::Node(node) => (node, None),
            Self::Ends(port) => (port.node(), port.peer().map(Port::node)),
        };
        [near].into_iter().chain(far)
    }

    fn report(self, names: &'a NameMap) -> PartReport<'a> {
        match self {
            Self::Node(node) => PartReport::Node(NodeReport::new(node, names)),
            Self::Ends(port) => {
                let ends = [port].into_iter().chain(port.peer());
                PartReport::Ends { ends: ends.map(|end| PortReport::new(end, names)).collect() }
            }
        }
    }
}

/// A change's name, and its old and new part.
fn parts(change: FabricChange<'_>) -> (&'static str, Option<Part<'_>>, Option<Part<'_>>) {
    fn cable(link: Link<'_>) -> Option<Part<'_>> {
        Some(Part::Ends(link.ends()[0]))
    }
    let (whole, end) = (|node| Some(Part::Node(node)), |port| Some(Part::Ends(port)));
    match change {
        FabricChange::NodeAdded { node, .. } => ("node_added", None, whole(node)),
        FabricChange::NodeRemoved { node, .. } => ("node_removed", whole(node), None),
        FabricChange::NodeReplaced { old, new, .. } => ("node_replaced", whole(old), whole(new)),
        FabricChange::NodeUnknown { node, seen_in: Side::Old, .. } => {
            ("node_unknown", whole(node), None)
        }
        FabricChange::NodeUnknown { node, .. } => ("node_unknown", None, whole(node)),
        FabricChange::LinkAdded { link, .. } => ("link_added", None, cable(link)),
        FabricChange::LinkRemoved { link, .. } => ("link_removed", cable(link), None),
        FabricChange::LinkMoved { old, new, .. } => ("link_moved", cable(old), cable(new)),
        FabricChange::LinkUnknown { link, seen_in: Side::Old, .. } => {
            ("link_unknown", cable(link), None)
        }
        FabricChange::LinkUnknown { link, .. } => ("link_unknown", None, cable(link)),
        FabricChange::Width { old, new, .. } => ("width", cable(old), cable(new)),
        FabricChange::Speed { old, new, .. } => ("speed", cable(old), cable(new)),
        FabricChange::State { old, new, .. } => ("state", end(old), end(new)),
        FabricChange::Lid { old, new, .. } => ("lid", end(old), end(new)),
        FabricChange::Description { old, new, .. } => ("description", whole(old), whole(new)),
        _ => unreachable!("the tools are released with the library, and know all its changes"),
    }
}
