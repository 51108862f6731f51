//! How a fabric differs from a list of cables by GUID, as `ibdiscover.topo` is.

use std::collections::HashSet;

use crate::diff::{FabricChange, diff};
use crate::format::ibdiscover::Cabling;
use crate::types::NodeType;
use crate::{Fabric, FabricBuilder, PortKey};

/// How a cable differs between a [`Cabling`] and a fabric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Difference {
    /// Only the fabric has it.
    Added,
    /// The fabric lacks it.
    Removed,
    /// It lies behind a port that the fabric did not explore.
    Unknown,
}

impl Difference {
    /// `added`, `removed` or `unknown`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Unknown => "unknown",
        }
    }
}

impl Cabling {
    /// The cables that `fabric` lacks, and then those that only it has.
    ///
    /// ```
    /// use ibnetdisc::format::{ibdiscover::Cabling, topology};
    /// use ibnetdisc::plan::Difference;
    ///
    /// let expected = Cabling::parse("7|2c90300a00010|1|2c90300100010")?;
    /// let fabric = topology::parse(r#"Switch 8 "S-0002c90300a00010""#)?;
    /// assert!(matches!(expected.compare(&fabric)[..], [(Difference::Removed, _)]));
    /// # Ok::<(), ibnetdisc::format::FormatError>(())
    /// ```
    pub fn compare(&self, fabric: &Fabric) -> Vec<(Difference, [PortKey; 2])> {
        let (found, unknown) = (Self::of(fabric), self.unknown_ends(fabric));
        let missing = self.cables().filter(|&[a, b]| !found.contains(a, b)).map(|ends| {
            let is_unknown = ends.iter().all(|end| unknown.contains(end));
            (if is_unknown { Difference::Unknown } else { Difference::Removed }, ends)
        });
        let added = found.cables().filter(|&[a, b]| !self.contains(a, b));
        missing.chain(added.map(|ends| (Difference::Added, ends))).collect()
    }

    /// The ends of the cables that lie behind an unexplored port.
    fn unknown_ends(&self, fabric: &Fabric) -> HashSet<PortKey> {
        if !fabric.ports().any(|port| port.is_unexplored()) {
            return HashSet::new();
        }
        let expected = self.to_fabric();
        let links = diff(&expected, fabric).into_iter().filter_map(|change| match change {
            FabricChange::LinkUnknown { link, .. } => Some(link.ends().map(|port| port.key())),
            _ => None,
        });
        links.flatten().collect()
    }

    /// The file gives no node types, so any node may lead on to others, as a switch does.
    fn to_fabric(&self) -> Fabric {
        let mut ends: Vec<PortKey> = self.cables().flatten().collect();
        ends.sort_unstable();
        let mut builder = FabricBuilder::new();
        // What no fabric can hold, such as a second cable in one port, is left to count as removed.
        for last in ends.chunk_by(|a, b| a.node() == b.node()).filter_map(<[_]>::last) {
            let _ = builder.add_node(last.node(), NodeType::SWITCH, last.number());
        }
        for ends in self.cables() {
            if let [Some(a), Some(b)] = ends.map(|e| Some((builder.find(e.node())?, e.number()))) {
                let _ = builder.link(a, b);
            }
        }
        builder.build()
    }
}
