//! What a dark port led to, told by its place on the panel.
//!
//! Switches of one role are cabled alike, so the same port of a peer is the best witness. Where
//! every peer has lost it, its neighbours on the panel are: cables come in rows.

use std::collections::BTreeMap;

use super::Inquiry;
use crate::structure::Switch;
use crate::structure::switch::{Far, Slot, Socket};
use crate::structure::usual::{commonest, counts, grouped};

/// What a socket is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// A cable to a higher tier or, in a fabric without tiers, to any switch.
    Up,
    /// A cable to a lower tier.
    Down,
    Host,
    /// It lies between the uplinks and the rest, and no peer tells which it is.
    Either,
    Unknown,
}

/// The role of each slot that is in use on some switches, or was.
pub(super) type Layout = BTreeMap<Slot, Role>;

impl<'a> Inquiry<'_, 'a> {
    pub(super) fn assign_roles(&mut self) {
        let switches = self.structure.switches.iter().zip(0..);
        for alike in grouped(switches.map(|(it, index)| ((it.tier, it.size()), index))).values() {
            if !alike.iter().any(|&switch| self.has_down_ports(switch)) {
                continue;
            }
            if self.switch(alike[0]).chassis.is_director() {
                alike.iter().for_each(|&director| self.assign_by_chip(director));
                continue;
            }
            let everywhere = self.live_layout(alike);
            for peers in grouped(alike.iter().map(|&it| (self.switch(it).peers, it))).values() {
                self.assign_among(peers, &everywhere);
            }
        }
    }

    fn has_down_ports(&self, switch: usize) -> bool {
        !self.down[switch].dark.is_empty() || !self.down[switch].accounted.is_empty()
    }

    fn assign_among(&mut self, peers: &[usize], everywhere: &Layout) {
        let mut layout = self.live_layout(peers);
        // A pod that has lost a spine learns from the others, unless it is cabled otherwise.
        if layout.iter().all(|(slot, role)| everywhere.get(slot) == Some(role)) {
            layout.clone_from(everywhere);
        }
        self.fill_rows(&mut layout, peers);
        for &switch in peers {
            if !self.has_down_ports(switch) {
                continue;
            }
            let mut own = self.live_layout(&[switch]);
            let differs = own.iter().filter(|&(slot, role)| layout.get(slot) != Some(role));
            let follows_peers = 4 * differs.count() <= own.len();
            if !follows_peers {
                self.fill_rows(&mut own, &[switch]);
            }
            let is_spine = self.switch(switch).tier > Some(1);
            let down = &mut self.down[switch];
            for port in down.dark.iter_mut().chain(&mut down.accounted) {
                let known = if follows_peers { &layout } else { &own }.get(&port.slot);
                port.role = match known {
                    Some(&role) => role,
                    None if nearest(&own, port.slot) == [Some(Role::Up); 2] => Role::Up,
                    None if is_spine => Role::Down,
                    None => Role::Unknown,
                };
            }
        }
    }

    /// Cables reach a director wherever a card had room, but one card mostly has one role.
    fn assign_by_chip(&mut self, index: usize) {
        let director = self.switch(index);
        let roles = director
            .sockets
            .iter()
            .filter_map(|it| Some((it.port.node(), self.role_of(director, it)?)));
        let by_chip = grouped(roles);
        let usual = commonest(by_chip.values().flatten()).map_or(Role::Unknown, |(&role, _)| role);
        let down = &mut self.down[index];
        for port in down.dark.iter_mut().chain(&mut down.accounted) {
            let on_chip = by_chip.get(&port.port.node()).and_then(commonest);
            port.role = on_chip.map_or(usual, |(&role, _)| role);
        }
    }

    /// The role of a socket that has a link. A stray cable within one tier has none.
    pub(super) fn role_of(&self, switch: &Switch<'a>, socket: &Socket<'a>) -> Option<Role> {
        match socket.far {
            Far::Endpoint => Some(Role::Host),
            Far::Switch(_) if switch.tier.is_none() => Some(Role::Up),
            Far::Switch(other) if self.switch(other).tier > switch.tier => Some(Role::Up),
            Far::Switch(other) if self.switch(other).tier < switch.tier => Some(Role::Down),
            _ => None,
        }
    }

    /// For each slot, what most of these switches that use it use it for.
    pub(super) fn live_layout(&self, switches: &[usize]) -> Layout {
        let mut votes: BTreeMap<Slot, [usize; 3]> = BTreeMap::new();
        for switch in switches.iter().map(|&switch| self.switch(switch)) {
            for socket in &switch.sockets {
                if let Some(role) = self.role_of(switch, socket) {
                    votes.entry(socket.slot).or_default()[role as usize] += 1;
                }
            }
        }
        let winner = |[up, down, host]: [usize; 3]| match up.max(down).max(host) {
            most if most == up => Role::Up,
            most if most == down => Role::Down,
            _ => Role::Host,
        };
        votes.into_iter().map(|(slot, votes)| (slot, winner(votes))).collect()
    }

    /// Gives a role to each row of slots that most of `switches` have lost and none still uses.
    fn fill_rows(&self, layout: &mut Layout, switches: &[usize]) {
        let read =
            Vec::from_iter(switches.iter().map(|&it| &self.down[it]).filter(|it| !it.is_unread));
        let ports = read.iter().flat_map(|down| down.dark.iter().chain(&down.accounted));
        let mut lost = counts(ports.map(|port| port.slot));
        lost.retain(|slot, count| 2 * *count >= read.len() && !layout.contains_key(slot));
        let lost = Vec::from_iter(lost.into_keys());

        let switch = self.switch(switches[0]);
        let live = layout.clone();
        for row in lost.chunk_by(|a, b| a + 1 == *b) {
            let role = role_of_row(&live, row, switch);
            layout.extend(row.iter().map(|&slot| (slot, role)));
        }
    }
}

/// The roles of the nearest slots in use, before and after this one.
fn nearest(layout: &Layout, slot: Slot) -> [Option<Role>; 2] {
    let (before, after) = (layout.range(..slot).next_back(), layout.range(slot + 1..).next());
    [before, after].map(|neighbour| neighbour.map(|(_, &role)| role))
}

/// The role of a row of slots, by what touches it on either side.
fn role_of_row(live: &Layout, row: &[Slot], switch: &Switch<'_>) -> Role {
    let (first, last) = (row[0], row[row.len() - 1]);
    let touching = [first - 1, last + 1].map(|slot| live.get(&slot).copied());
    let uplinks = live.values().filter(|&&role| role == Role::Up).count();
    let below = if switch.tier > Some(1) { Role::Down } else { Role::Host };
    if uplinks == 0 {
        return below;
    }
    match touching {
        [Some(Role::Up), Some(Role::Up)] => Role::Up,
        // With no host in sight, the row next to the uplinks is simply where the hosts were.
        _ if uplinks == live.len() => Role::Either,
        [Some(Role::Up), None] | [None, Some(Role::Up)] => {
            // Empty ports or the end of the panel part the row from the hosts.
            let beyond = if touching[0].is_some() {
                nearest(live, last)[1]
            } else {
                nearest(live, first)[0]
            };
            let is_plausible = 2 * (uplinks + row.len()) <= switch.sockets.len();
            if beyond.is_none_or(|role| role == Role::Up) || is_plausible {
                Role::Up
            } else {
                Role::Either
            }
        }
        [Some(Role::Up), _] | [_, Some(Role::Up)] | [None, None] => Role::Either,
        // Where uplinks and hosts take turns on the panel, a row among hosts may be either.
        _ if is_scattered(live) => Role::Either,
        _ => below,
    }
}

/// Whether the uplinks lie in several rows, with other cables between.
fn is_scattered(layout: &Layout) -> bool {
    let are_up = Vec::from_iter(layout.values().map(|&role| role == Role::Up));
    are_up.chunk_by(|a, b| a == b).filter(|row| row[0]).count() > 1
}
