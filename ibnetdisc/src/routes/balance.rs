//! Which ports of a switch could do each other's work, and whether they share it.

use std::collections::BTreeMap;

use super::grid::Grid;
use crate::Port;

/// The shortest paths to the hosts.
pub(super) struct Distances {
    hops: Vec<u32>,
    queue: Vec<usize>,
    /// For each channel, a checksum of the leaves to which it starts a shortest path. Channels of
    /// one switch that have the same are siblings.
    reach: Vec<u64>,
    /// For each channel, that of the other end of its link.
    back: Vec<u32>,
    marks: fastrand::Rng,
}

/// Siblings that carry very different numbers of destinations.
pub(crate) struct Uneven<'a> {
    pub(crate) siblings: usize,
    pub(crate) busiest: (Port<'a>, u32),
    pub(crate) idlest: (Port<'a>, u32),
    /// What each would carry, rounded up.
    pub(crate) share: u32,
}

impl Distances {
    pub(super) fn new(grid: &Grid<'_>) -> Self {
        let back = |channel: usize| {
            let peer = grid.ports[channel].peer()?;
            Some(grid.trunk(grid.far(channel)?, peer.number())?.0 as u32)
        };
        Self {
            hops: vec![0; grid.switches.len()],
            queue: Vec::new(),
            reach: vec![0; grid.ports.len()],
            back: (0..grid.ports.len()).map(|it| back(it).unwrap_or(it as u32)).collect(),
            marks: fastrand::Rng::with_seed(0),
        }
    }

    /// How many links part each switch from the nearest of `homes`.
    pub(super) fn measure(&mut self, grid: &Grid<'_>, homes: &[usize]) -> &[u32] {
        let mark = self.marks.u64(..);
        self.hops.fill(u32::MAX);
        homes.iter().for_each(|&home| self.hops[home] = 0);
        self.queue.splice(.., homes.iter().copied());
        let mut done = 0;
        while let Some(&switch) = self.queue.get(done) {
            done += 1;
            let further = self.hops[switch] + 1;
            for (channel, next) in grid.data_trunks(switch) {
                if self.hops[next] == u32::MAX {
                    self.hops[next] = further;
                    self.queue.push(next);
                }
                if self.hops[next] == further {
                    self.reach[self.back[channel] as usize] ^= mark;
                }
            }
        }
        &self.hops
    }

    /// The channels of a switch that lead to hosts, in groups of siblings.
    pub(super) fn siblings(&self, grid: &Grid<'_>, switch: usize) -> Vec<Vec<usize>> {
        let mut groups = BTreeMap::<u64, Vec<usize>>::new();
        for (channel, _) in
            grid.data_trunks(switch).filter(|&(channel, _)| self.reach[channel] != 0)
        {
            groups.entry(self.reach[channel]).or_default().push(channel);
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort();
        groups
    }
}

impl<'a> Uneven<'a> {
    /// Rounding alone makes a difference of one, so it takes two.
    pub(super) fn of(grid: &Grid<'a>, siblings: &[usize], load: &[u32]) -> Option<Self> {
        let loads = || siblings.iter().map(|&channel| (grid.ports[channel], load[channel]));
        let (total, count) = (loads().map(|(_, load)| load).sum::<u32>(), siblings.len() as u32);
        let uneven = Self {
            siblings: siblings.len(),
            busiest: loads().rev().max_by_key(|&(_, load)| load)?,
            idlest: loads().min_by_key(|&(_, load)| load)?,
            share: total.div_ceil(count),
        };
        let (least, floor) = (uneven.idlest.1, total / count);
        (uneven.is_overloaded() || (2 * least <= floor && least + 2 <= floor)).then_some(uneven)
    }

    /// Whether a port carries half as much again as its share.
    pub(crate) fn is_overloaded(&self) -> bool {
        2 * self.busiest.1 >= 3 * self.share && self.busiest.1 >= self.share + 2
    }
}
