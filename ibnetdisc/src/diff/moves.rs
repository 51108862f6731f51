//! Which cable that is gone is which cable that came.
//!
//! A port holds one cable before and one after, so the cables that differ form chains and rings.
//! Each can be read in several ways: two swapped uplinks are two plugs on their leaf, or one on
//! each of two spines. The reading with the easiest moves wins.

use std::hash::Hash;

use foldhash::HashMap;

use crate::Node;
use crate::names::NameMap;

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
    pub(crate) fn between(a: Node<'_>, b: Node<'_>, names: &NameMap) -> Self {
        let host = |node| names.host(node).map(|host| host.key());
        let is_one_box = a.chassis() == b.chassis();
        match (a.is_switch(), b.is_switch()) {
            (true, true) if a == b || (is_one_box && a.chassis().has_planes()) => Self::OneSwitch,
            (true, true) if is_one_box => Self::OneBox,
            (true, true) => Self::OtherSwitch,
            (false, false) if a == b || host(a).is_some_and(|it| Some(it) == host(b)) => {
                Self::OneBox
            }
            (false, false) => Self::OtherHost,
            _ => Self::OtherKind,
        }
    }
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
