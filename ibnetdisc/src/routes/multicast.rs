//! Whether the tree of each multicast group is a tree, and reaches its members.

use std::collections::{BTreeMap, BTreeSet};

use ibmad::types::Lid;

use super::grid::Grid;
use super::routing::Multicast;
use super::{cycles, walk};
use crate::Port;

/// The search for the largest part of a broken tree starts from at most so many switches.
const MOST_PARTS: usize = 8;

/// What is wrong with the groups.
#[derive(Default)]
pub(crate) struct Trees<'a> {
    /// For each switch, whether its table is known.
    pub(crate) is_known: Vec<bool>,
    /// The ports by which a group's packets go round.
    pub(crate) loops: Vec<(Lid, Vec<Port<'a>>)>,
    /// The members that do not reach the rest of their group, or that it does not reach.
    pub(crate) cut_off: Vec<(Lid, Vec<Port<'a>>)>,
    /// The members that the SA names, and that their own switch sends nothing.
    pub(crate) left_out: Vec<(Lid, Vec<Port<'a>>)>,
}

/// The ports of each switch that forwards a group.
type Masks<'m> = BTreeMap<usize, &'m [u8]>;

impl<'a> Trees<'a> {
    pub(super) fn of(grid: &Grid<'a>, multicast: &Multicast) -> Self {
        let mut trees = Self::default();
        let mut groups: BTreeMap<Lid, Masks<'_>> =
            multicast.members.keys().map(|&lid| (lid, Masks::new())).collect();
        for (switch, &node) in grid.switches.iter().enumerate() {
            let table = multicast.tables.get(&node.guid()).filter(|_| node.owns_guid());
            trees.is_known.push(table.is_some() || multicast.is_all);
            for (lid, ports) in table.into_iter().flatten() {
                groups.entry(*lid).or_default().insert(switch, ports);
            }
        }
        for (lid, masks) in groups {
            let members = multicast.members.get(&lid).into_iter().flatten();
            let members = members.filter_map(|&guid| grid.fabric.port_by_guid(guid)).collect();
            let left_out = trees.find_left_out(grid, &masks, members);
            let cut_off = trees.find_cut_off(grid, &masks);
            let some = |ports: Vec<_>| (!ports.is_empty()).then_some((lid, ports));
            trees.loops.extend(some(find_loop(grid, &masks)));
            trees.cut_off.extend(some(cut_off));
            trees.left_out.extend(some(left_out));
        }
        trees
    }

    fn find_left_out(
        &self,
        grid: &Grid<'a>,
        masks: &Masks<'_>,
        mut members: Vec<Port<'a>>,
    ) -> Vec<Port<'a>> {
        let is_passed_over = |plane: Port<'_>| {
            let exit = walk::across(plane)?;
            let switch = grid.switch(exit.node()).filter(|&switch| self.is_known[switch])?;
            Some(!masks.get(&switch).is_some_and(|ports| ports.contains(&exit.number())))
        };
        // A subnet manager builds no tree for one member.
        let needs_tree = members.len() > 1;
        members.retain(|it| needs_tree && it.planes().all(|it| is_passed_over(it) == Some(true)));
        members
    }

    fn find_cut_off(&self, grid: &Grid<'a>, masks: &Masks<'_>) -> Vec<Port<'a>> {
        let mut links = [BTreeMap::<usize, Vec<usize>>::new(), BTreeMap::new()];
        let mut islands = BTreeMap::<usize, Vec<(usize, Port<'a>)>>::new();
        for (&switch, &ports) in masks {
            for exit in ports.iter().filter_map(|&port| grid.switches[switch].port(port)) {
                let end = if exit.number() == 0 { Some(exit) } else { walk::across(exit) };
                match (grid.trunk(switch, exit.number()), end) {
                    // The tree may be whole behind what is not known.
                    (Some((_, next)), _) if !self.is_known[next] => return Vec::new(),
                    (None, None) if exit.is_unexplored() => return Vec::new(),
                    (None, None) => {}
                    (Some((_, next)), _) => {
                        links[0].entry(switch).or_default().push(next);
                        links[1].entry(next).or_default().push(switch);
                    }
                    (None, Some(member)) => {
                        islands.entry(grid.islands[switch]).or_default().push((switch, member));
                    }
                }
            }
        }
        islands.into_values().flat_map(|members| outside_largest_part(&links, members)).collect()
    }
}

/// `links` has the switches that each one sends to, and those that send to it.
fn outside_largest_part<'a>(
    links: &[BTreeMap<usize, Vec<usize>>; 2],
    members: Vec<(usize, Port<'a>)>,
) -> Vec<Port<'a>> {
    let (mut rest, mut largest) = (members.clone(), (0, BTreeSet::new()));
    for _ in 0..MOST_PARTS {
        let Some(&(start, _)) = rest.first() else { break };
        let [reached, reaching] = links.each_ref().map(|links| {
            let (mut open, mut seen) = (vec![start], BTreeSet::from([start]));
            while let Some(switch) = open.pop() {
                open.extend(links.get(&switch).into_iter().flatten().filter(|&&n| seen.insert(n)));
            }
            seen
        });
        let (part, before) = (&reached & &reaching, rest.len());
        rest.retain(|(switch, _)| !part.contains(switch));
        if before - rest.len() > largest.0 {
            largest = (before - rest.len(), part);
        }
    }
    members.into_iter().filter(|(switch, _)| !largest.1.contains(switch)).map(|it| it.1).collect()
}

/// A switch sends a packet out of each port of its group but the one that it came in by.
fn find_loop<'a>(grid: &Grid<'a>, masks: &Masks<'_>) -> Vec<Port<'a>> {
    let trunks = |switch: usize| {
        let ports = masks.get(&switch).copied().unwrap_or_default();
        ports.iter().filter_map(move |&port| grid.trunk(switch, port))
    };
    let edges = masks.keys().flat_map(|&switch| trunks(switch)).flat_map(|(from, next)| {
        let entry = grid.ports[from].peer();
        let onward = trunks(next).filter(move |&(to, _)| Some(grid.ports[to]) != entry);
        onward.map(move |(to, _)| (from, to))
    });
    let cycle = cycles::shortest_among(edges.collect()).unwrap_or_default();
    cycle.into_iter().map(|channel| grid.ports[channel]).collect()
}
