//! The switches and their links, and the built-in manager's choice among equally short paths.
//!
//! The choice is arithmetic, so one entry of one table can be worked out without any other. Hosts are
//! numbered leaf by leaf, and that number is a destination's *turn*. A leaf with 32 spines sends turn
//! `t` to spine `t % 32`. That spine therefore sees only every 32nd turn, so it first divides by 32,
//! its *stride*, and then chooses in the same way. On a whole fat tree each link gets an equal share.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;

use super::{NodeId, PortId, Subnet};

const UNREACHABLE: u16 = u16::MAX;
/// The LIDs in one block of a table end at few leaves, so the ways to so many are remembered.
const REMEMBERED: usize = 64;

/// Tables here have an entry for each switch, by its [`NodeId`]. All that is costly is worked out
/// only when someone asks.
pub(super) struct Graph {
    neighbours: Vec<Vec<Neighbour>>,
    /// The port numbers that each [`Neighbour`] points into.
    exits: Vec<u8>,
    has_hosts: Vec<bool>,
    /// For each switch, the hops between it and every switch.
    distances: Vec<OnceCell<Vec<u16>>>,
    /// The hops from each switch to the nearest that has hosts.
    tiers: OnceCell<Vec<u16>>,
    strides: OnceCell<Vec<u32>>,
    roots: OnceCell<Vec<NodeId>>,
    recent: RefCell<Vec<Ways>>,
}

/// A switch next door, with the parallel links that lead to it.
#[derive(Clone, Copy)]
struct Neighbour {
    switch: u32,
    first_exit: u32,
    links: u32,
}

/// The neighbours of one switch that are nearer to another.
#[derive(Clone, Default)]
struct Ways {
    between: Option<[NodeId; 2]>,
    nearer: Vec<Neighbour>,
}

impl Graph {
    /// The active links between switches whose ports are `wanted`.
    pub(super) fn new(subnet: &Subnet, wanted: impl Fn(PortId) -> bool) -> Self {
        let mut graph = Self {
            neighbours: Vec::new(),
            exits: Vec::new(),
            has_hosts: vec![false; subnet.switch_count],
            distances: vec![OnceCell::new(); subnet.switch_count],
            tiers: OnceCell::new(),
            strides: OnceCell::new(),
            roots: OnceCell::new(),
            recent: RefCell::new(vec![Ways::default(); REMEMBERED]),
        };
        let mut trunks = Vec::new();
        for switch in 0..subnet.switch_count {
            trunks.clear();
            for port in subnet.physical_ports(NodeId(switch as u32)) {
                let Some(peer) = subnet[port].cable else { continue };
                if !subnet.is_active(port) || !subnet.is_active(peer) || !wanted(port) {
                    continue;
                }
                let next = subnet[peer].node;
                if (next.0 as usize) < subnet.switch_count {
                    trunks.push((next.0, subnet[port].number));
                } else if !subnet[next].is_aggregation_node {
                    graph.has_hosts[switch] = true;
                }
            }
            // In one order on all switches, so that all leaves send a turn to the same spine.
            trunks.sort_unstable();
            let mut neighbours = Vec::new();
            for parallel in trunks.chunk_by(|a, b| a.0 == b.0) {
                neighbours.push(Neighbour {
                    switch: parallel[0].0,
                    first_exit: graph.exits.len() as u32,
                    links: parallel.len() as u32,
                });
                graph.exits.extend(parallel.iter().map(|&(_, number)| number));
            }
            graph.neighbours.push(neighbours);
        }
        graph
    }

    /// The hops from `root` to `switch`. The first question about a root searches the whole graph.
    pub(super) fn distance(&self, root: NodeId, switch: NodeId) -> Option<u16> {
        Some(self.distances_from(root)[switch.0 as usize]).filter(|&hops| hops != UNREACHABLE)
    }

    /// The first of the switches that links join `switch` to. Each plane has its own.
    pub(super) fn root(&self, switch: NodeId) -> NodeId {
        self.roots.get_or_init(|| self.find_roots())[switch.0 as usize]
    }

    /// The port by which `switch` sends a destination with this turn on towards `goal`.
    pub(super) fn exit(&self, switch: NodeId, goal: NodeId, turn: u32) -> Option<u8> {
        let ways = &mut self.recent.borrow_mut()[goal.0 as usize % REMEMBERED];
        if ways.between != Some([switch, goal]) {
            let distances = self.distances_from(goal);
            let here = distances[switch.0 as usize];
            let neighbours = self.neighbours[switch.0 as usize].iter();
            ways.between = Some([switch, goal]);
            ways.nearer.clear();
            ways.nearer.extend(neighbours.filter(|next| distances[next.switch as usize] < here));
            // Two line cards of a director are as near through a leaf as through a spine board. A path
            // that goes down and then up again can deadlock, so only the highest neighbours count.
            let tiers = self.tiers();
            let tier = |next: &Neighbour| tiers[next.switch as usize];
            let highest = ways.nearer.iter().map(tier).max();
            ways.nearer.retain(|next| Some(tier(next)) == highest);
        }
        let choices = ways.nearer.len() as u32;
        let turn = turn / self.strides.get_or_init(|| self.find_strides())[switch.0 as usize];
        let next = ways.nearer[turn.checked_rem(choices)? as usize];
        Some(self.exits[(next.first_exit + turn / choices % next.links) as usize])
    }

    fn distances_from(&self, root: NodeId) -> &[u16] {
        self.distances[root.0 as usize].get_or_init(|| self.search([root.0 as usize]))
    }

    /// The hops to each switch from the nearest of `starts`.
    fn search(&self, starts: impl IntoIterator<Item = usize>) -> Vec<u16> {
        let mut distances = vec![UNREACHABLE; self.neighbours.len()];
        let mut queue = VecDeque::from_iter(starts);
        for &start in &queue {
            distances[start] = 0;
        }
        while let Some(switch) = queue.pop_front() {
            let further = distances[switch].saturating_add(1);
            for next in &self.neighbours[switch] {
                if further < distances[next.switch as usize] {
                    distances[next.switch as usize] = further;
                    queue.push_back(next.switch as usize);
                }
            }
        }
        distances
    }

    fn tiers(&self) -> &[u16] {
        let leaves = (0..self.neighbours.len()).filter(|&switch| self.has_hosts[switch]);
        self.tiers.get_or_init(|| self.search(leaves))
    }

    /// A leaf has the stride 1. Above it, the stride grows by the number of switches to choose from.
    fn find_strides(&self) -> Vec<u32> {
        let tiers = self.tiers();
        let mut upwards = Vec::from_iter(0..tiers.len());
        upwards.sort_by_key(|&switch| tiers[switch]);
        let mut strides = vec![1u32; upwards.len()];
        for switch in upwards {
            let neighbours = self.neighbours[switch].iter().map(|next| next.switch as usize);
            let above = neighbours.filter(|&next| tiers[next] > tiers[switch]);
            let stride = strides[switch].saturating_mul(above.clone().count() as u32);
            for next in above {
                strides[next] = strides[next].max(stride);
            }
        }
        strides
    }

    fn find_roots(&self) -> Vec<NodeId> {
        let mut roots = vec![None; self.neighbours.len()];
        for first in 0..roots.len() as u32 {
            let mut open = vec![first];
            while let Some(switch) = open.pop() {
                if roots[switch as usize].is_none() {
                    roots[switch as usize] = Some(NodeId(first));
                    open.extend(self.neighbours[switch as usize].iter().map(|next| next.switch));
                }
            }
        }
        roots.into_iter().flatten().collect()
    }
}
