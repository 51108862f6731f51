use std::iter::FusedIterator;
use std::ops::Range;
use std::slice;

use ibmad::types::NodeType;

use super::store::Slot;
use super::{Fabric, Link, Node, NodeId, Port, Problem};

/// An iterator over nodes.
#[derive(Clone, Debug)]
pub struct Nodes<'a> {
    fabric: &'a Fabric,
    ids: slice::Iter<'a, NodeId>,
    only: Option<NodeType>,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(fabric: &'a Fabric, only: Option<NodeType>) -> Self {
        Self { fabric, ids: fabric.order.iter(), only }
    }

    fn wanted(&self) -> impl Fn(&NodeId) -> Option<Node<'a>> + use<'a> {
        let (fabric, only) = (self.fabric, self.only);
        move |&id| {
            let node = Node::new(fabric, id);
            only.is_none_or(|only| node.node_type() == only).then_some(node)
        }
    }
}

impl<'a> Iterator for Nodes<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let wanted = self.wanted();
        self.ids.find_map(wanted)
    }
}

impl DoubleEndedIterator for Nodes<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let wanted = self.wanted();
        self.ids.by_ref().rev().find_map(wanted)
    }
}

impl FusedIterator for Nodes<'_> {}

/// An iterator over ports.
#[derive(Clone, Debug)]
pub struct Ports<'a> {
    fabric: &'a Fabric,
    front: Range<usize>,
    nodes: slice::Iter<'a, NodeId>,
    back: Range<usize>,
}

impl<'a> Ports<'a> {
    pub(super) fn of_fabric(fabric: &'a Fabric) -> Self {
        Self { fabric, front: 0..0, nodes: fabric.order.iter(), back: 0..0 }
    }

    pub(super) fn at(fabric: &'a Fabric, positions: Range<usize>) -> Self {
        Self { fabric, front: positions, nodes: [].iter(), back: 0..0 }
    }
}

impl<'a> Iterator for Ports<'a> {
    type Item = Port<'a>;

    fn next(&mut self) -> Option<Port<'a>> {
        while self.front.is_empty() {
            let Some(&id) = self.nodes.next() else { break };
            self.front = Node::new(self.fabric, id).port_positions();
        }
        let position = self.front.next().or_else(|| self.back.next())?;
        Some(Port::new(self.fabric, Slot::new(position)))
    }
}

impl DoubleEndedIterator for Ports<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        while self.back.is_empty() {
            let Some(&id) = self.nodes.next_back() else { break };
            self.back = Node::new(self.fabric, id).port_positions();
        }
        let position = self.back.next_back().or_else(|| self.front.next_back())?;
        Some(Port::new(self.fabric, Slot::new(position)))
    }
}

impl FusedIterator for Ports<'_> {}

/// An iterator over links.
#[derive(Clone, Debug)]
pub struct Links<'a>(Ports<'a>);

impl<'a> Links<'a> {
    pub(super) fn new(fabric: &'a Fabric) -> Self {
        Self(fabric.ports())
    }
}

impl<'a> Iterator for Links<'a> {
    type Item = Link<'a>;

    fn next(&mut self) -> Option<Link<'a>> {
        self.0.find_map(|port| port.link().filter(|link| link.ends()[0] == port))
    }
}

impl FusedIterator for Links<'_> {}

/// An iterator over problems.
#[derive(Clone, Debug)]
pub struct Problems<'a>(slice::Iter<'a, Problem>);

impl<'a> Problems<'a> {
    pub(super) fn new(fabric: &'a Fabric) -> Self {
        Self(fabric.problems.iter())
    }
}

impl<'a> Iterator for Problems<'a> {
    type Item = &'a Problem;

    fn next(&mut self) -> Option<&'a Problem> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Problems<'_> {}

impl FusedIterator for Problems<'_> {}
