//! What the uplinks of peers have in common, and whether a switch that differs was built so.
//!
//! This looks only at the cables that are there. A switch that is thinner by design is told from a
//! damaged one by its load, by its hosts and by how regular its gaps are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::switch::{Far, Slot};
use super::usual::{commonest, counts, grouped, median};
use super::{Structure, Switch};
use crate::types::Rate;
use crate::{Node, Port};

/// A switch, seen from below.
pub(super) struct Profile<'s, 'a> {
    pub(super) index: usize,
    pub(super) switch: &'s Switch<'a>,
    /// By its own slot: the switch above and the port there.
    pub(super) uplinks: BTreeMap<Slot, (usize, Port<'a>)>,
    /// How many of them go to each switch.
    pub(super) uppers: BTreeMap<usize, usize>,
    /// How many cables come from below.
    load: usize,
    /// The stem of the names of most of its hosts.
    pub(super) kind: Option<&'s str>,
}

impl Profile<'_, '_> {
    pub(super) fn total(&self) -> usize {
        self.uplinks.len()
    }

    fn rates(&self) -> impl Iterator<Item = Option<Rate>> {
        self.uplinks.keys().map(|&slot| self.switch.socket(slot)?.rate())
    }
}

/// Whether there are several switches above, with as many cables to each.
pub(super) fn is_even(uppers: &BTreeMap<usize, usize>) -> bool {
    uppers.len() > 1 && uppers.values().min() == uppers.values().max()
}

/// What peers have in common.
pub(super) struct Pattern<'p, 's, 'a> {
    pub(super) peers: &'p [Profile<'s, 'a>],
    /// How many uplinks each should have.
    pub(super) total: usize,
    /// How many cables the usual peer has to each switch above.
    pub(super) uppers: BTreeMap<usize, usize>,
    /// The slots of the uplinks, if peers use the same.
    pub(super) slots: Option<BTreeSet<Slot>>,
    /// The switch that at least half of the peers reach from each slot.
    upper_by_slot: BTreeMap<Slot, usize>,
    pub(super) load: usize,
    pub(super) rate: Option<Rate>,
    /// Those of the peers that lack nothing.
    pub(super) kinds: BTreeSet<Option<&'s str>>,
    /// Whether the uplinks do not divide by the switches above, and peers differ in where the odd
    /// ones go.
    pub(super) takes_turns: bool,
    /// Whether peers agree neither on the switches above nor on the number of uplinks.
    is_loose: bool,
}

impl<'p, 's, 'a> Pattern<'p, 's, 'a> {
    /// `elsewhere` is how many uplinks such switches usually have, in all pods together.
    pub(super) fn of(peers: &'p [Profile<'s, 'a>], elsewhere: usize) -> Self {
        let half = peers.len().div_ceil(2);
        let mut uppers = usual_uppers(peers);
        let mut slots = BTreeSet::new();
        let mut upper_by_slot = BTreeMap::new();
        let uplinks = peers.iter().flat_map(|peer| &peer.uplinks);
        for (slot, reached) in grouped(uplinks.map(|(&slot, &(upper, _))| (slot, upper))) {
            if reached.len() >= half {
                slots.insert(slot);
            }
            if let Some((upper, count)) = commonest(reached)
                && count >= half
            {
                upper_by_slot.insert(slot, upper);
            }
        }

        // Most peers may each lack another cable. But uplinks may also be dealt out unevenly, so
        // expect no more than one of them has, or than their like in other pods have.
        let sum: usize = uppers.values().sum();
        let totals = || peers.iter().map(Profile::total);
        let most = totals().filter(|&total| total <= slots.len().max(sum)).max();
        let mut total = most.max(median(totals())).unwrap_or(0);
        if elsewhere > total && elsewhere == slots.len() && elsewhere == sum {
            total = elsewhere;
        }
        // Nobody builds most leaves one cable short of an even spread that others have.
        let is_one_better = |peer: &&Profile<'_, '_>| {
            peer.total() == total + 1 && peer.uppers.len() == uppers.len() && is_even(&peer.uppers)
        };
        let better = Vec::from_iter(peers.iter().filter(is_one_better));
        if 4 * better.len() >= peers.len() {
            total += 1;
            if slots.iter().all(|slot| better[0].uplinks.contains_key(slot)) {
                slots = better[0].uplinks.keys().copied().collect();
            }
        }

        let whole = Vec::from_iter(peers.iter().filter(|peer| peer.total() == total));
        let commonest_spread = commonest(whole.iter().map(|peer| &peer.uppers));
        let takes_turns =
            sum != total && commonest_spread.is_some_and(|(_, count)| 4 * count < 3 * whole.len());
        if sum < total
            && let Some((theirs, _)) = commonest_spread
        {
            uppers.clone_from(theirs);
        }
        let is_loose = uppers.values().sum::<usize>() != total && 2 * whole.len() < peers.len();
        let sound = peers.iter().filter(|peer| peer.total() >= total || whole.is_empty());
        Self {
            peers,
            total,
            uppers,
            takes_turns,
            is_loose,
            slots: Some(slots).filter(|slots| slots.len() == total),
            upper_by_slot,
            load: median(peers.iter().map(|peer| peer.load)).unwrap_or(0),
            rate: commonest(peers.iter().flat_map(Profile::rates).flatten()).map(|(rate, _)| rate),
            kinds: sound.map(|peer| peer.kind).collect(),
        }
    }

    fn is_kin(&self, own: &Profile<'_, '_>) -> bool {
        self.kinds.contains(&own.kind) || own.switch.rail.is_some()
    }

    /// The switches that `own` has too few cables to, and by how many.
    pub(super) fn gaps(&self, own: &Profile<'_, '_>) -> BTreeMap<usize, usize> {
        let mut gaps = BTreeMap::new();
        for (&upper, &usual) in &self.uppers {
            let cables = own.uppers.get(&upper).copied().unwrap_or(0);
            if cables < usual {
                gaps.insert(upper, usual - cables);
            }
        }
        gaps
    }

    /// Whether a switch with fewer uplinks was built so. A twin has just the same ones.
    pub(super) fn is_by_design(&self, own: &Profile<'_, '_>, has_twin: bool) -> bool {
        let short = self.total - own.total();
        let is_much_thinner = 4 * short > self.total;
        let is_as_loaded = 2 * own.load > self.load;
        let is_alike = self.is_kin(own) && is_as_loaded;
        let has_other_hosts = own.kind.is_some() && !self.is_kin(own);

        // A newer leaf needs fewer cables for the same bandwidth.
        let bandwidth: Option<u64> = own.rates().map(|rate| Some(rate?.bits_per_second())).sum();
        let usual = self.rate.map(|rate| rate.bits_per_second() * self.total as u64);
        let is_as_fast = bandwidth.zip(usual).is_some_and(|(own, usual)| own >= usual);
        // A leaf for management has two uplinks where the others have twenty.
        let has_other_role = is_much_thinner && !is_alike;
        // One cable to each spine in place of two is a plan, where chance would leave a mess.
        let is_evenly_thinner = is_even(&own.uppers)
            && own.uppers.len() == self.uppers.len()
            && (is_much_thinner || !is_alike || !is_even(&self.uppers) && !self.takes_turns);
        let is_storage_leaf = short > 1 && has_other_hosts && (has_twin || !is_as_loaded);
        let is_of_a_series =
            has_twin && (short > 1 && is_much_thinner || short > 2 && self.is_trimmed(own));
        is_as_fast || has_other_role || is_evenly_thinner || is_storage_leaf || is_of_a_series
    }

    /// A designer leaves out the first ports or the last, where faults strike anywhere.
    fn is_trimmed(&self, own: &Profile<'_, '_>) -> bool {
        let used = |slot: &&Slot| own.uplinks.contains_key(slot);
        self.slots.as_ref().is_none_or(|slots| {
            let run = slots.iter().skip_while(|slot| !used(slot)).take_while(used);
            run.count() == slots.iter().filter(used).count()
        })
    }

    /// Whether the count alone proves nothing: peers agree on little, or the switch has as much
    /// fewer hosts as uplinks, as the last leaf of a row may.
    pub(super) fn is_in_doubt(&self, own: &Profile<'_, '_>) -> bool {
        let is_in_proportion = own.load > 0 && own.load * self.total <= self.load * own.total();
        self.is_loose || is_in_proportion && self.slots.is_some() && self.is_trimmed(own)
    }

    /// The switch that peers reach from this slot.
    pub(super) fn upper_at(&self, slot: Slot) -> Option<usize> {
        self.upper_by_slot.get(&slot).copied()
    }

    /// The port of `upper` that the cable from a slot of `own` should reach.
    ///
    /// Where a peer's cables from two slots end at one port number, so do those of `own`.
    pub(super) fn far_port(
        &self,
        own: &Profile<'_, 'a>,
        slot: Slot,
        upper: &Switch<'a>,
    ) -> Option<Port<'a>> {
        let mut models = self.peers.iter().filter(|peer| peer.uplinks.contains_key(&slot));
        let (model, chip) = if upper.chassis.is_director() {
            // Only a peer that reaches the same line cards can tell which card it is.
            let model = models.find(|peer| 2 * same_chips(own, peer) > own.total())?;
            (model, model.uplinks[&slot].1.node())
        } else {
            (models.next()?, upper.node())
        };
        let number = model.uplinks[&slot].1.number();
        let alike = model.uplinks.iter().filter(|(_, (_, far))| far.number() == number);
        let numbers =
            Vec::from_iter(alike.filter_map(|(slot, _)| Some(own.uplinks.get(slot)?.1.number())));
        let (&number, count) = commonest(&numbers)?;
        let is_in_upper = Node::chassis(chip) == upper.chassis;
        chip.port(number).filter(|_| 2 * count > numbers.len() && is_in_upper)
    }
}

/// For each switch above, the most cables that at least half of the peers have to it.
fn usual_uppers(peers: &[Profile<'_, '_>]) -> BTreeMap<usize, usize> {
    let half = peers.len().div_ceil(2);
    let all = peers.iter().flat_map(|peer| &peer.uppers).map(|(&upper, &cables)| (upper, cables));
    let mut usual = BTreeMap::new();
    for (upper, mut cables) in grouped(all) {
        cables.sort_unstable_by_key(|&count| Reverse(count));
        if let Some(&count) = cables.get(half - 1) {
            usual.insert(upper, count);
        }
    }
    usual
}

/// From how many slots both switches reach the same chip.
fn same_chips<'a>(one: &Profile<'_, 'a>, other: &Profile<'_, 'a>) -> usize {
    let is_same = |(slot, (_, far)): &(&Slot, &(usize, Port<'a>))| {
        other.uplinks.get(slot).is_some_and(|(_, theirs)| theirs.node() == far.node())
    };
    one.uplinks.iter().filter(is_same).count()
}

impl<'a> Structure<'a> {
    pub(super) fn profile(&self, index: usize) -> Profile<'_, 'a> {
        let switch = &self.switches[index];
        let (mut uplinks, mut stems, mut load) = (BTreeMap::new(), Vec::new(), 0);
        for socket in &switch.sockets {
            let Some(peer) = socket.port.peer() else { continue };
            match socket.far {
                Far::Switch(other) if self.switches[other].tier > switch.tier => {
                    uplinks.insert(socket.slot, (other, peer.connector()));
                }
                Far::Switch(other) if self.switches[other].tier == switch.tier => {}
                _ => {
                    load += 1;
                    stems.extend(self.host_of(peer.node()).map(|host| host.stem.as_str()));
                }
            }
        }
        let kind = commonest(stems).map(|(stem, _)| stem).filter(|_| switch.tier == Some(1));
        let uppers = counts(uplinks.values().map(|&(upper, _)| upper));
        Profile { index, switch, uplinks, uppers, load, kind }
    }
}
