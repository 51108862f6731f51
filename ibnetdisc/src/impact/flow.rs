//! The greatest flow through a network, by Dinic's method.
//!
//! It takes one pass over the arcs for each length of path, and a fabric's paths are short.

use super::ROUNDING;

const UNREACHED: u32 = u32::MAX;

/// Arcs come in pairs: that at `index ^ 1` runs the other way, and has room for what this one carries.
pub(super) struct Flow {
    /// The arcs that leave each vertex.
    leaving: Vec<Vec<usize>>,
    heads: Vec<usize>,
    room: Vec<f64>,
    /// How many arcs with room lie between the source and each vertex.
    distances: Vec<u32>,
}

impl Flow {
    pub(super) fn new(vertices: usize) -> Self {
        let (leaving, distances) = (vec![Vec::new(); vertices], vec![UNREACHED; vertices]);
        Self { leaving, heads: Vec::new(), room: Vec::new(), distances }
    }

    pub(super) fn add(&mut self, from: usize, to: usize, capacity: f64) {
        if capacity > 0.0 {
            self.leaving[from].push(self.heads.len());
            self.leaving[to].push(self.heads.len() + 1);
            self.heads.extend([to, from]);
            self.room.extend([capacity, 0.0]);
        }
    }

    /// Sends all that fits from `source` to `sink`.
    pub(super) fn fill(&mut self, source: usize, sink: usize) {
        loop {
            self.measure(source);
            if self.distances[sink] == UNREACHED {
                return;
            }
            self.fill_shortest_paths(source, sink);
        }
    }

    /// After a fill: whether the vertex lies before the narrowest place.
    pub(super) fn is_held_up(&self, vertex: usize) -> bool {
        self.distances[vertex] != UNREACHED
    }

    fn measure(&mut self, source: usize) {
        self.distances.fill(UNREACHED);
        self.distances[source] = 0;
        let mut queue = std::collections::VecDeque::from([source]);
        while let Some(vertex) = queue.pop_front() {
            for &arc in &self.leaving[vertex] {
                let head = self.heads[arc];
                if self.room[arc] > ROUNDING && self.distances[head] == UNREACHED {
                    self.distances[head] = self.distances[vertex] + 1;
                    queue.push_back(head);
                }
            }
        }
    }

    /// A search in depth with a stack of its own, since a chain of switches may be very long.
    fn fill_shortest_paths(&mut self, source: usize, sink: usize) {
        // How many arcs of each vertex are known to lead nowhere.
        let mut tried = vec![0; self.leaving.len()];
        let mut path: Vec<usize> = Vec::new();
        loop {
            let vertex = path.last().map_or(source, |&arc| self.heads[arc]);
            if vertex == sink {
                let amount = path.iter().map(|&arc| self.room[arc]).fold(f64::INFINITY, f64::min);
                for arc in path.drain(..) {
                    self.room[arc] -= amount;
                    self.room[arc ^ 1] += amount;
                }
            } else if let Some(&arc) = self.leaving[vertex].get(tried[vertex]) {
                let is_onward = self.distances[self.heads[arc]] == self.distances[vertex] + 1;
                if is_onward && self.room[arc] > ROUNDING {
                    path.push(arc);
                } else {
                    tried[vertex] += 1;
                }
            } else if let Some(arc) = path.pop() {
                tried[self.heads[arc ^ 1]] += 1;
            } else {
                return;
            }
        }
    }
}
