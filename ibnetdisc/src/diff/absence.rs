//! What one fabric has and the other lacks, and whether the other could have seen it.

use std::collections::HashSet;

use super::matching::Matching;
use crate::{Fabric, Link, Node, Port};

/// The parts of a fabric that the other one lacks, in the fabric's order.
pub(super) struct Absent<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) links: Vec<Link<'a>>,
    pub(super) unknown_nodes: Vec<Node<'a>>,
    pub(super) unknown_links: Vec<Link<'a>>,
}

/// What the other fabric says of a missing link at one of its ends. The stronger end decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    Nothing,
    Unexplored,
    Gone,
}

impl<'a> Absent<'a> {
    pub(super) fn new(fabric: &'a Fabric, matching: &Matching<'a>) -> Self {
        let hidden = hidden_nodes(fabric, matching);
        let evidence = |end: Port<'a>| match matching.port(end) {
            Some(other) => evidence_at(other),
            None if hidden.contains(&end.node()) => Evidence::Unexplored,
            None => Evidence::Gone,
        };
        let nodes = fabric.nodes().filter(|&node| matching.node(node).is_none());
        let (unknown_nodes, nodes) = nodes.partition(|node| hidden.contains(node));
        let links = fabric.links().filter(|&link| matching.link(link).is_none());
        let (unknown_links, links) = links.partition(|link| {
            link.ends().into_iter().map(evidence).max() == Some(Evidence::Unexplored)
        });
        Self { nodes, links, unknown_nodes, unknown_links }
    }

    /// Keeps one link of each cable that is absent whole. For each cable that lacks only some
    /// planes, it gives another plane in this fabric and in the other.
    pub(super) fn fold_planes(&mut self, matching: &Matching<'a>) -> Vec<(Link<'a>, Link<'a>)> {
        let (mut partial, mut seen) = (Vec::new(), HashSet::new());
        let mut fold = |link: &Link<'a>, is_known: bool| {
            let Some(cable) = link.cable() else { return true };
            let Some(both) = cable.links().find_map(|it| Some((it, matching.link(it)?))) else {
                return seen.insert(cable);
            };
            // A chip that is absent explains its plane of every cable.
            let has_its_chips = link.ends().iter().all(|end| matching.node(end.node()).is_some());
            if is_known && has_its_chips && seen.insert(cable) {
                partial.push(both);
            }
            false
        };
        self.links.retain(|link| fold(link, true));
        self.unknown_links.retain(|link| fold(link, false));
        for link in self.links.iter_mut().chain(&mut self.unknown_links) {
            *link = link.cable().map_or(*link, |cable| cable.link());
        }
        partial
    }
}

pub(crate) fn evidence_at(port: Port<'_>) -> Evidence {
    if port.peer().is_some() || port.is_down() {
        Evidence::Gone
    } else if port.is_unexplored() {
        Evidence::Unexplored
    } else if port.node().is_switch() {
        Evidence::Gone
    } else {
        // An adapter forwards nothing, so its ports are found only from the far side.
        Evidence::Nothing
    }
}

/// The unmatched nodes that the other fabric would have reached only past an unexplored port.
fn hidden_nodes<'a>(fabric: &'a Fabric, matching: &Matching<'a>) -> HashSet<Node<'a>> {
    let is_frontier = |&port: &Port<'a>| {
        matching.port(port).is_some_and(|other| evidence_at(other) == Evidence::Unexplored)
    };
    let mut exits: Vec<Port<'a>> = fabric.ports().filter(is_frontier).collect();
    let mut hidden = HashSet::new();
    while let Some(exit) = exits.pop() {
        if let Some(node) = exit.peer().map(Port::node)
            && matching.node(node).is_none()
            && hidden.insert(node)
            && node.is_switch()
        {
            exits.extend(node.ports());
        }
    }
    hidden
}
