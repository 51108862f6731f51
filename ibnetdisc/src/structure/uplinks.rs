//! Switches with fewer cables upwards than their peers, and where those cables would go.
//!
//! Peers are the switches of one tier and size that share the switches above them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::pattern::{Pattern, Profile};
use super::switch::{Far, Slot};
use super::usual::{counts, grouped, median};
use super::{Structure, Switch, is_vacant};
use crate::types::Rate;
use crate::{Node, Port};

/// A cable upwards that a switch lacks and its peers have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissingCable<'a> {
    pub(crate) lower: End<'a>,
    pub(crate) upper: Option<End<'a>>,
    pub(crate) rate: Option<Rate>,
}

/// One end of a missing cable: a port, or only the switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct End<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) port: Option<Port<'a>>,
}

impl<'a> End<'a> {
    pub(crate) fn at(port: Port<'a>) -> Self {
        Self { node: port.node(), port: Some(port) }
    }

    pub(crate) fn new(switch: &Switch<'a>, port: Option<Port<'a>>) -> Self {
        let port = port.map(Port::connector);
        Self { node: port.map_or(switch.node(), Port::node), port }
    }
}

impl<'a> MissingCable<'a> {
    /// The switch that lacks it.
    pub fn lower(&self) -> Node<'a> {
        self.lower.node
    }

    /// Its port there, if the peers all use the same ports.
    pub fn lower_port(&self) -> Option<u8> {
        self.lower.port.map(Port::number)
    }

    /// The switch that it should reach, if the pattern shows one.
    pub fn upper(&self) -> Option<Node<'a>> {
        Some(self.upper?.node)
    }

    /// Its port there, if the pattern shows one.
    pub fn upper_port(&self) -> Option<u8> {
        self.upper?.port.map(Port::number)
    }

    /// The rate of the peers' uplinks.
    pub fn rate(&self) -> Option<Rate> {
        self.rate
    }
}

/// What one switch lacks.
pub(crate) struct Shortfall<'s, 'a> {
    pub(crate) switch: &'s Switch<'a>,
    /// How many uplinks it should have.
    pub(crate) expected: usize,
    pub(crate) cables: Vec<MissingCable<'a>>,
    /// If all that share its uppers lack the same, as a switch above is gone: the first of them.
    pub(crate) shared_with: Option<Node<'a>>,
}

impl<'a> Structure<'a> {
    /// The cables upwards that switches lack and their peers have. What was not explored is not
    /// missing.
    pub fn missing_cables(&self) -> Vec<MissingCable<'a>> {
        self.shortfalls().into_iter().flat_map(|shortfall| shortfall.cables).collect()
    }

    pub(crate) fn shortfalls(&self) -> Vec<Shortfall<'_, 'a>> {
        let below_top = self.switches.iter().zip(0..).filter(|(switch, _)| {
            switch.tier.is_some_and(|tier| tier < self.tiers.len()) && !switch.node().is_undefined()
        });
        let profiles = below_top.map(|(switch, index)| {
            ((switch.tier, switch.size()), (switch.peers, self.profile(index)))
        });
        let mut found = Vec::new();
        for alike in grouped(profiles).into_values() {
            let elsewhere = median(alike.iter().map(|(_, profile)| profile.total())).unwrap_or(0);
            let mut groups: Vec<_> = grouped(alike).into_values().collect();
            let mut patterns = Vec::new();
            for peers in &mut groups {
                peers.sort_by_key(|peer| Reverse(peer.total()));
                patterns.push(self.compare_peers(peers, elsewhere, &mut found));
            }
            compare_groups(&patterns, &mut found);
        }
        found.sort_by_key(|it| (it.switch.tier, self.switch_index(it.switch.node())));
        found
    }

    /// Peers come with the most uplinks first. Those with half as many as the first may be of
    /// another role, so they form a band of their own. Returns the pattern of the main band.
    fn compare_peers<'p, 's>(
        &self,
        peers: &'p [Profile<'s, 'a>],
        elsewhere: usize,
        found: &mut Vec<Shortfall<'s, 'a>>,
    ) -> Pattern<'p, 's, 'a> {
        let (mut bands, mut rest) = (Vec::new(), peers);
        while let Some(first) = rest.first() {
            let size = rest.iter().take_while(|peer| 2 * peer.total() > first.total()).count();
            let size = if size == 0 { rest.len() } else { size };
            bands.push(Pattern::of(&rest[..size], elsewhere));
            rest = &rest[size..];
        }
        // One switch that has more than all others sets no standard.
        let main = usize::from(bands[0].peers.len() == 1 && peers.len() > 2);
        let twins = counts(peers.iter().map(|peer| &peer.uppers));
        for (index, band) in bands.iter().enumerate().skip(main) {
            let pattern = if band.peers.len() > 2 && index > main { band } else { &bands[main] };
            for own in band.peers.iter().filter(|own| own.total() < pattern.total) {
                if pattern.is_by_design(own, twins[&own.uppers] > 1) {
                    continue;
                }
                let cables = self.cables_for(own, pattern);
                if !cables.is_empty() {
                    let (switch, expected) = (own.switch, pattern.total);
                    found.push(Shortfall { switch, expected, cables, shared_with: None });
                }
            }
        }
        bands.swap_remove(main)
    }

    /// The cables that would make `own` as its peers, as far as there are ports for them.
    fn cables_for(
        &self,
        own: &Profile<'_, 'a>,
        pattern: &Pattern<'_, '_, 'a>,
    ) -> Vec<MissingCable<'a>> {
        let mut gaps = pattern.gaps(own);
        // Where uplinks do not divide by the spines, the gaps are not the missing cables.
        let is_exact =
            !pattern.takes_turns && gaps.values().sum::<usize>() == pattern.total - own.total();
        let mut slots = self.open_slots(own, pattern);
        // The last leaf may have fewer uplinks because the spines are full.
        let wanted = if is_exact { &gaps } else { &pattern.peers[0].uppers };
        slots.truncate(wanted.keys().map(|&upper| self.room_on(upper)).sum());

        let mut cables = Vec::new();
        for slot in slots {
            let usual = slot.and_then(|slot| pattern.upper_at(slot));
            let may_guess = is_exact && (slot.is_none() || gaps.len() == 1);
            let upper = match usual.filter(|upper| gaps.contains_key(upper)) {
                None if may_guess => gaps.keys().next().copied(),
                upper => upper,
            };
            if let Some(upper) = upper {
                take_one(&mut gaps, upper);
            }
            let is_usual = upper == usual;
            let upper = upper.map(|upper| &self.switches[upper]);
            let far = slot.zip(upper).and_then(|(slot, upper)| pattern.far_port(own, slot, upper));
            let far = far.filter(|&far| is_vacant(far));
            // A cable that was pulled leaves a hole at both ends, just where the pattern has it.
            let is_proven =
                is_usual && upper.is_some_and(|upper| far.is_some() || upper.has_hole());
            if is_proven || !pattern.is_in_doubt(own) {
                let port = slot.and_then(|slot| own.switch.socket(slot)).map(|socket| socket.port);
                cables.push(MissingCable {
                    lower: End::new(own.switch, port),
                    upper: upper.map(|upper| End::new(upper, far)),
                    rate: pattern.rate,
                });
            }
        }
        cables
    }

    /// An entry for each uplink that `own` lacks and has a socket for: its slot, if peers agree.
    fn open_slots(
        &self,
        own: &Profile<'_, 'a>,
        pattern: &Pattern<'_, '_, 'a>,
    ) -> Vec<Option<Slot>> {
        let switch = own.switch;
        let usual = pattern.slots.as_ref();
        let Some(usual) = usual.filter(|usual| own.uplinks.keys().all(|it| usual.contains(it)))
        else {
            let short = (pattern.total - own.total()).saturating_sub(switch.unexplored());
            return vec![None; short.min(switch.vacancies())];
        };
        let mut slots = Vec::new();
        for &slot in usual.iter().filter(|slot| !own.uplinks.contains_key(slot)) {
            if let Some(Far::Vacant | Far::Switch(_)) = switch.socket(slot).map(|it| it.far) {
                slots.push(Some(slot));
            }
        }
        slots
    }

    /// How many more cables a switch could take from below.
    fn room_on(&self, upper: usize) -> usize {
        let upper = &self.switches[upper];
        let is_free = |far: Far| match far {
            Far::Vacant | Far::Unexplored => true,
            Far::Switch(other) => self.switches[other].tier == upper.tier,
            Far::Endpoint => false,
        };
        upper.sockets.iter().filter(|socket| is_free(socket.far)).count()
    }
}

/// Counts one off, and drops the entry at 0.
pub(super) fn take_one(gaps: &mut BTreeMap<usize, usize>, upper: usize) {
    match gaps.get_mut(&upper) {
        Some(gap) if *gap > 1 => *gap -= 1,
        _ => _ = gaps.remove(&upper),
    }
}

/// Finds a group whose switches all leave ports empty that most groups use: a switch above them is
/// missing.
fn compare_groups<'s, 'a>(groups: &[Pattern<'_, 's, 'a>], found: &mut Vec<Shortfall<'s, 'a>>) {
    let layouts = grouped(groups.iter().filter_map(|group| Some((group.slots.as_ref()?, group))));
    let mut usual = layouts.iter().find(|(_, alike)| 2 * alike.len() > groups.len());
    // Of two groups neither is usual, but nobody builds one with a gap in the midst of its uplinks.
    let ends = counts(layouts.keys().map(|slots| (slots.first(), slots.last())));
    if usual.is_none() && groups.len() == 2 && ends.len() == 1 {
        usual = layouts.iter().max_by_key(|(slots, _)| slots.len());
    }
    let Some((&slots, whole)) = usual else { return };
    let size = median(whole.iter().map(|group| group.peers.len())).unwrap_or(0);
    let kinds: BTreeSet<_> = whole.iter().flat_map(|group| &group.kinds).collect();
    for (own_slots, alike) in &layouts {
        // Several groups with the same gap were built so.
        let [group] = alike[..] else { continue };
        let gone: Vec<Slot> = slots.difference(own_slots).copied().collect();
        let is_short = own_slots.is_subset(slots) && !gone.is_empty();
        let is_alike =
            2 * group.load > whole[0].load && group.kinds.iter().any(|it| kinds.contains(it));
        // A half-filled pod may have half of the spines. A spine may have lost all its uplinks.
        let is_full_size =
            if own_slots.is_empty() { group.peers.len() == 1 } else { group.peers.len() >= size };
        let is_small_loss = 4 * gone.len() <= slots.len();
        let are_vacant = group.peers.iter().all(|own| {
            gone.iter().all(|&slot| own.switch.socket(slot).is_some_and(|it| it.is_vacant()))
        });
        if !(is_short && is_alike && (is_small_loss || is_full_size) && are_vacant) {
            continue;
        }
        let shared_with = Some(group.peers[0].switch.node()).filter(|_| group.peers.len() > 1);
        for &Profile { switch, .. } in group.peers {
            let cables = gone.iter().map(|&slot| MissingCable {
                lower: End::new(switch, switch.socket(slot).map(|socket| socket.port)),
                upper: None,
                rate: whole[0].rate,
            });
            let cables = cables.collect();
            found.push(Shortfall { switch, expected: slots.len(), cables, shared_with });
        }
    }
}
