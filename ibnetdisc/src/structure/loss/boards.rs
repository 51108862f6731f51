//! The inside of a director: line cards, spine boards and the links between them.
//!
//! Each chip of a line card has links to the chips of every spine board, on the same port numbers
//! as the other cards. Only line cards take cables.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::layout::Role;
use super::{Inquiry, Past};
use crate::structure::Switch;
use crate::structure::pattern::Pattern;
use crate::structure::usual::{commonest, counts, grouped, median};
use crate::{Chassis, Node, Port};

/// The two kinds of board in a director.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Board {
    LineCard,
    Spine,
}

/// What is lost inside one director.
pub(crate) struct DamagedDirector<'s, 'a> {
    pub(crate) switch: &'s Switch<'a>,
    /// For each kind of board: how many of its chips are gone, and how many are left.
    pub(crate) lost: Vec<(Board, usize, usize)>,
    /// The ports inside that led to those chips.
    pub(crate) inner_ports: Vec<Port<'a>>,
    /// The ports of other switches that led to them.
    pub(crate) outer_ports: Vec<Port<'a>>,
    /// The line cards' ends of the links that are down between chips that are there.
    pub(crate) dead_links: Vec<Port<'a>>,
}

fn inner_peers(chip: Node<'_>) -> impl Iterator<Item = (Port<'_>, Node<'_>)> {
    let inner = chip
        .ports()
        .filter(|port| port.link().is_some_and(|it| it.is_trunk() && it.cable().is_none()));
    inner.filter_map(|port| Some((port, port.peer()?.node())))
}

/// The chips of line cards, and those of spine boards. Every link inside joins one of each.
fn sides(director: Chassis<'_>) -> [Vec<Node<'_>>; 2] {
    let has_cables = |chip: &Node<'_>| chip.ports().any(|port| port.cable().is_some());
    let mut boards =
        BTreeMap::from_iter(director.chips().filter(has_cables).map(|it| (it, Board::LineCard)));
    let mut queue = VecDeque::from_iter(boards.clone());
    while let Some((chip, board)) = queue.pop_front() {
        let other = if board == Board::LineCard { Board::Spine } else { Board::LineCard };
        for (_, peer) in inner_peers(chip) {
            boards.entry(peer).or_insert_with(|| {
                queue.push_back((peer, other));
                other
            });
        }
    }
    [Board::LineCard, Board::Spine]
        .map(|side| boards.iter().filter(|(_, it)| **it == side).map(|(&chip, _)| chip).collect())
}

impl<'a> Inquiry<'_, 'a> {
    pub(super) fn inspect_directors(&mut self) {
        for (index, switch) in self.structure.switches.iter().enumerate() {
            if switch.chassis.is_director() {
                self.inspect_director(index);
            }
        }
    }

    fn inspect_director(&mut self, index: usize) {
        let switch = self.switch(index);
        let [cards, spines] = sides(switch.chassis);
        let inner_numbers = self.inner_numbers(index, &cards);
        let is_inner = |port: Port<'_>| {
            spines.contains(&port.node()) || inner_numbers.contains(&port.number())
        };
        self.down[index].accounted.retain(|it| !is_inner(it.port));
        let dark = self.take(index, |it| is_inner(it.port));
        let (mut on_spines, on_cards): (Vec<_>, Vec<_>) =
            dark.into_iter().partition(|it| spines.contains(&it.node()));

        // A port that other cards have a link on lacks only its link. Else its board is gone.
        let linked =
            counts(cards.iter().flat_map(|&card| inner_peers(card)).map(|it| it.0.number()));
        let is_usual = |number: u8| linked.get(&number).is_some_and(|it| 2 * it >= cards.len());
        let mut dead_links = Vec::new();
        for port in cards.iter().flat_map(|card| card.ports()) {
            let is_down = port.peer().is_none() && !port.is_unexplored();
            if is_down && is_usual(port.number()) && self.past_of(port) != Past::Accounted {
                dead_links.push(port);
                let far = commonest(
                    cards.iter().filter_map(|it| Some(it.port(port.number())?.peer()?.node())),
                );
                if let Some(at) =
                    on_spines.iter().position(|it| Some(it.node()) == far.map(|far| far.0))
                {
                    on_spines.remove(at);
                }
            }
        }
        let to_spines = Vec::from_iter(on_cards.into_iter().filter(|it| !is_usual(it.number())));

        let (mut lost, mut inner_ports) = (Vec::new(), Vec::new());
        for (board, left, others, ports) in [
            (Board::LineCard, &cards, &spines, on_spines),
            (Board::Spine, &spines, &cards, to_spines),
        ] {
            let witnesses = counts(ports.iter().map(|port| port.node())).len();
            if 2 * witnesses > others.len() {
                let links = median(left.iter().map(|&chip| inner_peers(chip).count()));
                // With no chip of the kind left, each is taken to have had a link to every other.
                let links = links.unwrap_or(witnesses).max(1);
                lost.push((board, ((ports.len() + links / 2) / links).max(1), left.len()));
                inner_ports.extend(ports);
            }
        }
        if !lost.is_empty() || !dead_links.is_empty() {
            let outer_ports = Vec::new();
            let damage = DamagedDirector { switch, lost, inner_ports, outer_ports, dead_links };
            self.losses.directors.push(damage);
        }
    }

    /// The port numbers by which line cards reach spine boards, or did.
    fn inner_numbers(&self, index: usize, cards: &[Node<'a>]) -> BTreeSet<u8> {
        let ports = || cards.iter().flat_map(|card| card.ports());
        let outer =
            BTreeSet::from_iter(ports().filter(|it| it.cable().is_some()).map(Port::number));
        let mut inner = BTreeSet::from_iter(
            cards.iter().flat_map(|&it| inner_peers(it)).map(|it| it.0.number()),
        );

        // Half of a card's ports lead inside. Those that all cards have lost fill that half.
        let half = cards.first().map_or(0, |card| usize::from(card.port_count()) / 2);
        let dark = self.down[index].dark.iter().chain(&self.down[index].accounted);
        let dark = dark.filter(|it| cards.contains(&it.port.node())).map(|it| it.port.number());
        let mut lost = counts(dark);
        lost.retain(|number, count| {
            2 * *count > cards.len() && !outer.contains(number) && !inner.contains(number)
        });
        let mut lost = Vec::from_iter(lost.into_keys());
        lost.sort_by_key(|number| inner.iter().map(|used| used.abs_diff(*number)).min());
        lost.truncate(half.saturating_sub(inner.len()));
        inner.extend(lost);
        inner
    }

    /// Takes the dark uplinks that led to a director which has lost line cards.
    pub(super) fn blame_line_cards(&mut self, pattern: &Pattern<'_, '_, 'a>) {
        let structure = self.structure;
        let mut damaged = BTreeMap::new();
        for (position, director) in self.losses.directors.iter().enumerate() {
            if director.lost.iter().any(|lost| lost.0 == Board::LineCard) {
                damaged.extend(structure.switch_index(director.switch.node()).zip(Some(position)));
            }
        }
        if damaged.is_empty() {
            return;
        }
        let uplinks = pattern.peers.iter().flat_map(|peer| &peer.uplinks);
        let reached = grouped(uplinks.map(|(&slot, &(upper, _))| (slot, upper)));
        for own in pattern.peers {
            let gaps = pattern.gaps(own);
            for port in self.down[own.index].dark.clone() {
                let Some(uppers) = reached.get(&port.slot).filter(|_| port.role == Role::Up) else {
                    continue;
                };
                let usual = commonest(uppers).map(|(upper, _)| upper);
                let mut suspects =
                    usual.into_iter().chain(gaps.keys().filter(|it| uppers.contains(it)));
                if let Some(&position) = suspects.find_map(|upper| damaged.get(upper)) {
                    let ports = self.take(own.index, |it| it.slot == port.slot);
                    self.losses.directors[position].outer_ports.extend(ports);
                    self.down[own.index].lost_with_upper += 1;
                }
            }
        }
    }
}
