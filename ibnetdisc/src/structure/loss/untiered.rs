//! Losses where there are no tiers to go by: a switch by itself, or a torus or a dragonfly.

use super::layout::Role;
use super::{DarkPort, Inquiry};
use crate::Port;
use crate::structure::Switch;
use crate::structure::usual::{grouped, median};

/// A switch with no cable to another, and with a row of dark ports where uplinks would be.
pub(crate) struct LoneSwitch<'s, 'a> {
    pub(crate) switch: &'s Switch<'a>,
    pub(crate) ports: Vec<Port<'a>>,
    /// Whether so many other ports are dark that hosts which are off would leave such a row.
    pub(crate) is_likely_idle: bool,
}

impl<'a> Inquiry<'_, 'a> {
    pub(super) fn inspect_untiered(&mut self) {
        let mut untiered = Vec::new();
        for (index, switch) in self.structure.switches.iter().enumerate() {
            if switch.neighbours.is_empty() && switch.unexplored() == 0 {
                self.inspect_lone_switch(index);
            } else if switch.tier.is_none() {
                untiered.push((switch.size(), index));
            }
        }
        for alike in grouped(untiered).into_values() {
            let explained = |inquiry: &Self, it: usize| {
                inquiry.switch(it).trunks() + inquiry.down[it].accounted(Role::Up)
            };
            let built = alike.iter().map(|&it| explained(self, it) + self.down[it].count(Role::Up));
            let usual = median(built).unwrap_or(0);
            for switch in alike {
                // One that has as many trunks as the others were built with had a cable moved.
                if explained(self, switch) != usual {
                    let ports = self.take(switch, |port| port.role == Role::Up);
                    self.losses.dark_trunks.extend(ports);
                }
            }
        }
        // A cable that is gone leaves two ports, and so does a switch. One alone is an old one.
        if self.losses.dark_trunks.len() == 1 {
            self.losses.dark_trunks.clear();
        }
    }

    /// Seen from a leaf that has lost all its uplinks, the fabric is one switch with hosts that are
    /// off. Only the place of the dark ports hints at more: uplinks are a row, mostly at one end.
    fn inspect_lone_switch(&mut self, index: usize) {
        let (switch, dark) = (self.switch(index), &self.down[index].dark);
        let linked =
            Vec::from_iter(switch.sockets.iter().filter(|it| !it.is_vacant()).map(|it| it.slot));
        let (Some(&first), Some(&last)) = (linked.first(), linked.last()) else { return };
        let is_parted = |a: &DarkPort<'_>, b: &DarkPort<'_>| {
            linked.iter().any(|it| (a.slot..b.slot).contains(it))
        };
        let is_like_uplinks = |row: &&[DarkPort<'_>]| {
            let is_at_end = row[0].slot > last || row[0].slot < first;
            let is_long = 3 * row.len() >= linked.len() + dark.len();
            row.len() > 1 && (is_at_end || is_long)
        };
        let rows = dark.chunk_by(|a, b| !is_parted(a, b)).filter(is_like_uplinks);
        let slots = Vec::from_iter(rows.flatten().map(|port| port.slot));
        if !slots.is_empty() {
            // With two hosts in three off, chance alone leaves a short row at an end.
            let is_likely_idle = slots.len() <= dark.len() - slots.len();
            let ports = self.take(index, |port| slots.contains(&port.slot));
            self.losses.lone_switches.push(LoneSwitch { switch, ports, is_likely_idle });
        }
    }
}
