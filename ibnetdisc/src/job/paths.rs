//! Shortest paths among switches.

use ibmad::types::Guid;

use super::Keys;
use crate::{Fabric, Node, Port};

const UNREACHED: u32 = u32::MAX;

/// A switch that some of the job's hosts hang on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub(super) leaf: Guid,
    /// The host, if it is only one. A host sends nothing to itself through the fabric.
    pub(super) only_host: Option<usize>,
}

impl Source {
    pub(super) fn sends_to(self, host: Option<usize>) -> bool {
        self.only_host.is_none() || self.only_host != host
    }
}

#[derive(Debug, Default)]
pub(super) struct Shortest {
    /// Both ends of each link that is on a shortest path between two sources.
    pub(super) ports: Keys,
    /// How many pairs of sources reach each other, and the sum of their distances.
    pub(super) reach: (u64, u64),
}

/// For each node by rank, the switches that it has cables to, each once, in order.
struct Neighbours(Vec<Vec<u32>>);

impl Neighbours {
    fn of(fabric: &Fabric) -> Self {
        let of = |node: Node<'_>| {
            let mut ranks: Vec<_> =
                trunks(node).map(|(_, far)| far.node().index() as u32).collect();
            ranks.sort_unstable();
            ranks.dedup();
            ranks
        };
        Self(fabric.nodes().map(of).collect())
    }

    /// Fills in the distances from `start`, and gives the switches that it reaches, nearest first.
    fn spread(&self, start: usize, distances: &mut [u32]) -> Vec<usize> {
        let mut order = vec![start];
        distances[start] = 0;
        let mut next = 0;
        while let Some(&near) = order.get(next) {
            for far in self.0[near].iter().map(|&far| far as usize) {
                if distances[far] == UNREACHED {
                    distances[far] = distances[near] + 1;
                    order.push(far);
                }
            }
            next += 1;
        }
        order
    }
}

/// The cables from a switch to switches.
fn trunks(node: Node<'_>) -> impl Iterator<Item = (Port<'_>, Port<'_>)> {
    let ports = node.ports().filter(|port| port.link().is_some_and(|link| link.is_trunk()));
    ports.filter_map(|port| Some((port, port.peer()?)))
}

/// It takes one search for each source, not for each pair.
pub(super) fn shortest(fabric: &Fabric, sources: &[Source]) -> Shortest {
    let placed = |source: &Source| Some((fabric.node(source.leaf)?.index(), *source));
    let sources: Vec<_> = sources.iter().filter_map(placed).collect();
    let neighbours = Neighbours::of(fabric);
    let mut is_used: Vec<_> = neighbours.0.iter().map(|all| vec![false; all.len()]).collect();
    let mut distances = vec![UNREACHED; is_used.len()];
    let mut leads_there = vec![false; is_used.len()];
    let mut found = Shortest::default();
    for (index, &(start, source)) in sources.iter().enumerate() {
        let order = neighbours.spread(start, &mut distances);
        for &(end, other) in &sources[..index] {
            if source.sends_to(other.only_host) && distances[end] != UNREACHED {
                leads_there[end] = true;
                found.reach = (found.reach.0 + 1, found.reach.1 + u64::from(distances[end]));
            }
        }
        for &far in order.iter().rev() {
            if !std::mem::take(&mut leads_there[far]) {
                continue;
            }
            for (&near, is_used) in neighbours.0[far].iter().zip(&mut is_used[far]) {
                if distances[near as usize] + 1 == distances[far] {
                    (*is_used, leads_there[near as usize]) = (true, true);
                }
            }
        }
        order.into_iter().for_each(|node| distances[node] = UNREACHED);
    }
    for ((node, ranks), is_used) in fabric.nodes().zip(&neighbours.0).zip(&is_used) {
        for (near, far) in trunks(node) {
            if ranks.binary_search(&(far.node().index() as u32)).is_ok_and(|at| is_used[at]) {
                found.ports.extend([near.key(), far.key()]);
            }
        }
    }
    found
}

/// Both ends of the links on one shortest way from a port to each of these switches.
pub(super) fn way(from: Port<'_>, switches: impl IntoIterator<Item = Guid>) -> Keys {
    let fabric = from.node().fabric();
    let first = from.peer().filter(|_| !from.node().is_switch()).unwrap_or(from);
    let mut ports: Keys = [from.key(), first.key()].into_iter().collect();
    let neighbours = Neighbours::of(fabric);
    let mut distances = vec![UNREACHED; neighbours.0.len()];
    neighbours.spread(first.node().index(), &mut distances);
    let distance = |node: Node<'_>| distances[node.index()];
    for mut node in switches.into_iter().filter_map(|guid| fabric.node(guid)) {
        while let Some((near, far)) =
            trunks(node).find(|(_, far)| distance(far.node()) < distance(node))
        {
            ports.extend([near.key(), far.key()]);
            node = far.node();
        }
    }
    ports
}
