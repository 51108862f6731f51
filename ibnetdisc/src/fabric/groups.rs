//! Which nodes belong together.

use super::Node;

/// Disjoint sets of nodes. Each is led by its node with the lowest index.
pub(crate) struct Groups(Vec<u32>);

impl Groups {
    /// Each of so many nodes by itself.
    pub(crate) fn new(nodes: usize) -> Self {
        Self((0..nodes as u32).collect())
    }

    /// The index of the node that leads the set of `node`.
    pub(crate) fn leader(&mut self, node: Node<'_>) -> usize {
        let mut at = node.index();
        while self.0[at] as usize != at {
            // Skipping a step each time keeps the chains short.
            self.0[at] = self.0[self.0[at] as usize];
            at = self.0[at] as usize;
        }
        at
    }

    pub(crate) fn join(&mut self, a: Node<'_>, b: Node<'_>) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
