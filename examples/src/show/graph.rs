//! A fabric as a graph in tiers, for drawing.

use std::collections::HashMap;
use std::io::{self, Write};

use ibnetdisc::format::NameMap;
use ibnetdisc::structure::Structure;
use ibnetdisc::{Fabric, Link, Port};

/// As `4x HDR`, as far as it is known.
pub(crate) fn mode(link: Link<'_>) -> String {
    let width = link.width().map(|width| width.to_string());
    Vec::from_iter(width.into_iter().chain(link.speed().map(|speed| speed.to_string()))).join(" ")
}

/// Prints a fabric for Graphviz, with the top tier first and an edge for each cable.
pub fn write_dot<'a>(fabric: &'a Fabric, out: &mut impl Write, names: &NameMap) -> io::Result<()> {
    writeln!(out, "graph fabric {{")?;
    writeln!(out, "  graph [ranksep=1.5];")?;
    writeln!(out, "  node [fontname=\"sans-serif\"];")?;
    writeln!(out, "  edge [fontname=\"sans-serif\", fontsize=9, color=gray50];")?;
    let structure = Structure::with_names(fabric, names);
    // 0 for an adapter. Without tiers, all switches are alike.
    let height =
        |port: &Port<'a>| structure.switch(port.node()).map_or(0, |it| it.tier().unwrap_or(1));
    let mut twins = HashMap::new();
    let mut ids = Vec::new();
    let mut tiers: Vec<Vec<usize>> = Vec::new();
    for node in fabric.nodes() {
        let guid = node.guid();
        let id = match *twins.entry(guid).and_modify(|seen| *seen += 1).or_insert(1) {
            1 => format!("\"{guid}\""),
            twin => format!("\"{guid} #{twin}\""),
        };
        // Graphviz reads escapes and entities in a label.
        let name = names.name(node).to_string().replace('&', "&amp;");
        let name = name.replace('\\', "\\\\").replace('"', "\\\"");
        let shape = if node.is_switch() { "box" } else { "ellipse" };
        writeln!(out, "  {id} [label=\"{name}\\n{guid}\", shape={shape}];")?;
        ids.push(id);
        if let Some(tier) =
            structure.switch(node).filter(|_| node.is_switch()).and_then(|it| it.tier())
        {
            tiers.resize(tiers.len().max(tier), Vec::new());
            tiers[tier - 1].push(node.index());
        }
    }
    for tier in tiers {
        let members: Vec<_> = tier.iter().map(|&switch| ids[switch].as_str()).collect();
        writeln!(out, "  {{ rank=same; {}; }}", members.join("; "))?;
    }
    for link in fabric.links() {
        let mut ends = link.ends();
        ends.sort_by_key(|end| std::cmp::Reverse(height(end)));
        let [(upper, tail), (lower, head)] = ends.map(|end| (end.node().index(), end.number()));
        let (upper, lower, mode) = (&ids[upper], &ids[lower], mode(link));
        writeln!(
            out,
            "  {upper} -- {lower} [taillabel={tail}, headlabel={head}, tooltip=\"{mode}\"];"
        )?;
    }
    writeln!(out, "}}")
}
