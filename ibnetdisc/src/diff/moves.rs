//! Which cable that is gone is which cable that came.
//!
//! A port holds one cable before and one after, so the cables that differ form chains and rings.
//! Each can be read in several ways: two swapped uplinks are two plugs on their leaf, or one on
//! each of two spines. The reading with the easiest moves wins.

use std::hash::Hash;

use foldhash::HashMap;

use crate::names::{SwitchName, host_name};
use crate::{Link, Node, Port};

/// How far a plug has to go. The number is what such a move counts for a reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    OneSwitch = 10,
    /// Within a director or a host.
    OneBox = 9,
    /// When two hosts change places, their cables have moved at the switches.
    OtherSwitch = 7,
    OtherHost = 3,
    OtherKind = 1,
}

impl Reach {
    pub(crate) fn between(a: Node<'_>, b: Node<'_>) -> Self {
        match (a.is_switch(), b.is_switch()) {
            (true, true) if a == b => Self::OneSwitch,
            (true, true) if share_a_chassis(a, b) => Self::OneBox,
            (true, true) => Self::OtherSwitch,
            (false, false) if a == b || both(host_name(a), host_name(b)) => Self::OneBox,
            (false, false) => Self::OtherHost,
            _ => Self::OtherKind,
        }
    }
}

/// Whether a link lies inside a switch, and so has no cable.
pub(crate) fn is_inner(link: Link<'_>) -> bool {
    let [a, b] = link.ends().map(Port::node);
    a.is_aggregation_node() || b.is_aggregation_node() || share_a_chassis(a, b)
}

/// Whether these are two chips of one switch.
fn share_a_chassis(a: Node<'_>, b: Node<'_>) -> bool {
    let are_named_so = || {
        let [a, b] = [a, b].map(|node| node.description().unwrap_or_default().to_string());
        let names = SwitchName::parse(&a).zip(SwitchName::parse(&b));
        names.is_some_and(|(a, b)| (a.system, a.model) == (b.system, b.model) && a.chip != b.chip)
    };
    let are_switches = a != b && a.is_switch() && b.is_switch();
    are_switches && (both(a.system_image_guid(), b.system_image_guid()) || are_named_so())
}

fn both<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.is_some() && a == b
}

/// A lost and a gained cable that are one, by their positions, and its ports.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Move<P> {
    pub(crate) lost: usize,
    pub(crate) gained: usize,
    pub(crate) stays: P,
    /// Where the other plug is.
    pub(crate) is: P,
    /// Where it was, or belongs.
    pub(crate) was: P,
}

/// Pairs cables that share a port, in the order of `lost`. `reach` may rule a move out.
pub(crate) fn pair<P: Copy + Eq + Hash>(
    lost: &[[P; 2]],
    gained: &[[P; 2]],
    reach: impl Fn(&Move<P>) -> Option<Reach>,
) -> Vec<Move<P>> {
    let ends = |(index, &[a, b]): (usize, &[P; 2])| [(a, (index, b)), (b, (index, a))];
    let mut occupants: HashMap<_, _> = gained.iter().enumerate().flat_map(ends).collect();
    // The moves that are possible, and which of them each cable has a part in.
    let (mut moves, mut parts) = (Vec::new(), vec![Vec::new(); lost.len() + gained.len()]);
    let cables = |it: &Move<P>| [it.lost, lost.len() + it.gained];
    for (stays, (lost, was)) in lost.iter().enumerate().flat_map(ends) {
        let Some((gained, is)) = occupants.remove(&stays) else { continue };
        let one = Move { lost, gained, stays, is, was };
        if let Some(reach) = reach(&one) {
            cables(&one).into_iter().for_each(|cable| parts[cable].push(moves.len()));
            moves.push((one, reach as usize));
        }
    }

    let (mut chosen, mut is_walked) = (Vec::new(), vec![false; moves.len()]);
    // Chains are walked from an end. What is left then are rings.
    let chain_ends = (0..parts.len()).filter(|&cable| parts[cable].len() == 1);
    for start in chain_ends.chain(0..lost.len()) {
        let (mut cable, mut walk) = (start, Vec::new());
        while let Some(&next) = parts[cable].iter().find(|&&next| !is_walked[next]) {
            is_walked[next] = true;
            walk.push(moves[next]);
            let [a, b] = cables(&moves[next].0);
            cable = if cable == a { b } else { a };
        }
        let best = match &walk[..] {
            // The first and last move of a ring share a cable.
            [_, rest @ ..] if cable == start => {
                let [a, b] = [&walk[..rest.len()], rest].map(best_of_chain);
                if a.0 >= b.0 { a } else { b }
            }
            chain => best_of_chain(chain),
        };
        chosen.extend(best.1);
    }
    chosen.sort_by_key(|one| one.lost);
    chosen
}

/// The greatest sum of values with no two neighbours, and its items.
fn best_of_chain<T: Copy>(chain: &[(T, usize)]) -> (usize, Vec<T>) {
    let mut sums = vec![0; chain.len() + 2];
    for (at, (_, value)) in chain.iter().enumerate().rev() {
        sums[at] = sums[at + 1].max(value + sums[at + 2]);
    }
    let (mut items, mut at) = (Vec::new(), 0);
    while let Some(&(item, value)) = chain.get(at) {
        let is_taken = sums[at] == value + sums[at + 2];
        items.extend(is_taken.then_some(item));
        at += 1 + usize::from(is_taken);
    }
    (sums[0], items)
}
