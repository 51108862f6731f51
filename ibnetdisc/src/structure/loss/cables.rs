//! Single cables that are gone between two switches that are both there.

use std::collections::BTreeMap;

use super::layout::Role;
use super::{DarkPort, Inquiry, Past};
use crate::Port;
use crate::structure::pattern::{Pattern, Profile, is_even};
use crate::structure::switch::{Far, Slot};
use crate::structure::uplinks::{End, MissingCable, take_one};
use crate::structure::usual::{counts, grouped, median};

impl<'a> Inquiry<'_, 'a> {
    /// Joins each dark uplink to a dark port of a switch above that it has too few cables to.
    /// `models` are the patterns of the switches that share those above them.
    pub(super) fn pair_cables(&mut self, models: &[Pattern<'_, '_, 'a>]) {
        let peers = Vec::from_iter(models.iter().flat_map(|pattern| pattern.peers));
        if peers.iter().all(|own| self.down[own.index].dark.is_empty()) {
            return;
        }
        let uppers = self.candidate_uppers(&peers);
        let dark_above =
            BTreeMap::from_iter(uppers.map(|it| (it, self.dark_downlinks(it).count())));
        let are_all_cables = self.are_all_cables(&peers, &dark_above);
        for pattern in models {
            self.pair_cables_of(pattern, &dark_above, are_all_cables);
        }
    }

    /// `dark_above` has the number of dark downlinks of each switch above, before any was paired.
    fn pair_cables_of(
        &mut self,
        pattern: &Pattern<'_, '_, 'a>,
        dark_above: &BTreeMap<usize, usize>,
        are_all_cables: bool,
    ) {
        let peers = pattern.peers;
        let may_be_up = |port: &DarkPort<'_>| !matches!(port.role, Role::Host | Role::Down);
        let (damaged, intact): (Vec<_>, Vec<_>) =
            peers.iter().partition(|own| self.down[own.index].dark.iter().any(may_be_up));
        if damaged.is_empty() {
            return;
        }
        let usual_total = median(intact.iter().map(|own| own.total()));
        let usual_total = usual_total.filter(|_| intact.len() >= damaged.len());

        let dark_slots = damaged.iter().flat_map(|own| &self.down[own.index].dark);
        let dark_slots = counts(dark_slots.map(|port| port.slot));

        // One that has all its uplinks has dark ports that cables were moved from.
        let mut short = Vec::new();
        for own in damaged.into_iter().filter(|own| Some(own.total()) != usual_total) {
            short.push((own, gaps_of(own, pattern, dark_above.keys().copied())));
        }

        // The cables that a gap shows go first, or a guess could take the far end of one.
        let rounds: &[bool] = if are_all_cables { &[false, true] } else { &[false] };
        for &may_guess in rounds {
            for (own, gaps) in &mut short {
                let mut ports = self.down[own.index].dark.clone();
                ports.retain(may_be_up);
                ports.sort_by_key(|port| (port.role, pattern.upper_at(port.slot).is_none()));
                for port in ports {
                    // If most peers have lost this cable, the switch above has lost many.
                    let is_common = peers.len() > 2 && 2 * dark_slots[&port.slot] > peers.len();
                    let least = if is_common { peers.len().div_ceil(2) } else { 1 };
                    let has_dark_port = |upper: usize| self.dark_downlinks(upper).next().is_some();
                    let fits = |upper: &usize| {
                        let is_likely = gaps.contains_key(upper) && dark_above[upper] >= least;
                        has_dark_port(*upper)
                            && (is_likely || may_guess && port.role != Role::Unknown)
                    };
                    let usual = pattern.upper_at(port.slot).filter(|it| gaps.contains_key(it));
                    let upper = match usual.filter(|_| is_even(&pattern.uppers)) {
                        Some(usual) => Some(usual).filter(fits),
                        None => dark_above.keys().copied().filter(fits).min_by_key(|&upper| {
                            self.distance(own, port.slot, upper, gaps.contains_key(&upper))
                        }),
                    };
                    if let Some(upper) = upper {
                        let gap = gaps.get(&upper).copied().unwrap_or(1);
                        take_one(gaps, upper);
                        self.take(own.index, |it| it.slot == port.slot);
                        let far = self.take_far_port(own, port.slot, upper, gap, pattern);
                        self.add_missing(
                            own,
                            port.port,
                            Some(End::new(self.switch(upper), far)),
                            pattern,
                        );
                    }
                }
            }
        }
    }

    /// The dark ports of a switch above the leaves that may have led down.
    fn dark_downlinks(&self, upper: usize) -> impl Iterator<Item = &DarkPort<'a>> {
        self.down[upper].dark.iter().filter(|it| matches!(it.role, Role::Down | Role::Either))
    }

    /// How badly a slot of `own` fits a switch above. Cables between two switches lie side by side,
    /// so best is one that has a dark port next to those of `own`, and is reached from the next slot.
    fn distance(
        &self,
        own: &Profile<'_, 'a>,
        slot: Slot,
        upper: usize,
        has_gap: bool,
    ) -> impl Ord + use<> {
        let to_it = || own.uplinks.iter().filter(|(_, (far, _))| *far == upper);
        let is_beside_dark = to_it().any(|(_, (_, far))| {
            let mut dark = self.dark_downlinks(upper);
            dark.any(|it| {
                it.port.node() == far.node() && it.port.number().abs_diff(far.number()) == 1
            })
        });
        let slots_away = to_it().map(|(used, _)| used.abs_diff(slot)).min().unwrap_or(1);
        (slots_away > 1 || !is_beside_dark, !has_gap, slots_away)
    }

    /// The switches that these peers hang on or, if they have no uplink left, could have.
    fn candidate_uppers(&self, peers: &[&Profile<'_, 'a>]) -> impl Iterator<Item = usize> {
        let mut uppers = Vec::from_iter(peers.iter().flat_map(|own| own.uppers.keys().copied()));
        if uppers.is_empty() {
            let above = peers[0].switch.tier.map(|tier| tier + 1);
            uppers.extend((0..self.down.len()).filter(|&it| self.switch(it).tier == above));
        }
        counts(uppers).into_keys()
    }

    /// Whether the peers have about as many dark uplinks as the switches above have dark downlinks.
    /// Then they are the two ends of cables, even where all peers are short alike and show no gap.
    fn are_all_cables(&self, peers: &[&Profile<'_, 'a>], above: &BTreeMap<usize, usize>) -> bool {
        let (mut sure, mut possible, mut lost_a_switch) = (0, 0, 0);
        for own in peers {
            let [up, either] =
                [Role::Up, Role::Either].map(|role| self.down[own.index].count(role));
            sure += up;
            possible += up + either;
            // A dead spine and a dead leaf may leave as many by chance. But cut cables leave an
            // even spread only if as many were cut to every spine.
            let spines = own.uppers.len();
            if is_even(&own.uppers) && (up..=up + either).all(|cut| cut == 0 || cut % spines != 0) {
                lost_a_switch += 1;
            }
        }
        let is_about_as_many =
            (sure - sure / 4..=possible + sure / 4).contains(&above.values().sum());
        let may_lack_a_leaf = above.values().all(|&dark| dark > 0);
        is_about_as_many && !(may_lack_a_leaf && 2 * lost_a_switch > peers.len())
    }

    /// Takes the dark port of `upper` that a cable of `own` ended in. It is given only if it is sure.
    /// `own` has yet to explain `gap` cables to it, and takes them in the order of its ports.
    fn take_far_port(
        &mut self,
        own: &Profile<'_, 'a>,
        slot: Slot,
        upper: usize,
        gap: usize,
        pattern: &Pattern<'_, '_, 'a>,
    ) -> Option<Port<'a>> {
        let dark = Vec::from_iter(self.dark_downlinks(upper));
        let usual = pattern.far_port(own, slot, self.switch(upper));
        let by_pattern = dark.iter().find(|it| Some(it.port) == usual);
        // The switches beside `upper` reach `own` from the same slot.
        let by_slot = || {
            let is_own = |beside: usize, slot| {
                let socket = self.switch(beside).socket(slot);
                beside != upper && socket.is_some_and(|it| it.far == Far::Switch(own.index))
            };
            let mut alike =
                dark.iter().filter(|it| own.uppers.keys().any(|&beside| is_own(beside, it.slot)));
            // If those have lost cables too, the slots that are left need not be the first.
            let is_whole = alike.clone().count() >= gap;
            alike.next().filter(|_| is_whole)
        };
        let are_all_its = dark.len() == 1 || dark.len() == gap;
        let sure = by_pattern.or_else(by_slot).or(dark.first().filter(|_| are_all_its));
        // Someone turned it off, so it must be named even if it may be another cable's.
        let sure = sure.or_else(|| dark.iter().find(|it| it.port.is_disabled())).map(|it| it.port);
        let port = sure.or(dark.first().map(|it| it.port));
        self.take(upper, |it| Some(it.port) == port);
        sure
    }

    /// The dark uplinks that are left are cables too, on a switch that has fewer than it was built
    /// with. The other end may have been restarted since, and so count nothing.
    pub(super) fn find_single_cables(&mut self, pattern: &Pattern<'_, '_, 'a>) {
        let explained = |inquiry: &Self, own: &Profile<'_, '_>| {
            let down = &inquiry.down[own.index];
            own.total() + down.accounted(Role::Up) + down.lost_with_upper + down.missing.len()
        };
        let built =
            |own: &Profile<'_, '_>| explained(self, own) + self.down[own.index].count(Role::Up);
        let mut all_built = Vec::from_iter(pattern.peers.iter().map(built));
        all_built.sort_unstable();
        // A moved cable adds a port, so of two peers the one with fewer is right.
        let usual = all_built[(all_built.len() - 1) / 2];
        for own in pattern.peers {
            let dark = self.down[own.index].count(Role::Up);
            // A thin leaf that still has as many cables to every spine has lost none.
            let is_whole = is_even(&own.uppers)
                && own.uppers.len() == pattern.uppers.len()
                && dark < own.uppers.len();
            if dark == 0 || is_whole {
                continue;
            }
            let mut short = usual.saturating_sub(explained(self, own));
            let gaps = pattern.gaps(own);
            for port in self.down[own.index].dark.clone() {
                if short > 0 && port.role == Role::Up && !self.is_beside_host(own, port.slot) {
                    short -= 1;
                    self.take(own.index, |it| it.slot == port.slot);
                    let upper = pattern.upper_at(port.slot).filter(|it| gaps.contains_key(it));
                    let upper = upper.map(|upper| {
                        let far = pattern.far_port(own, port.slot, self.switch(upper));
                        let far = far.filter(|far| far.peer().is_none());
                        self.take(upper, |it| Some(it.port) == far);
                        End::new(self.switch(upper), far)
                    });
                    self.add_missing(own, port.port, upper, pattern);
                }
            }
        }
    }

    /// Whether only empty sockets lie between a slot and a host. A leaf with few uplinks may have
    /// hosts where its peers have uplinks.
    fn is_beside_host(&self, own: &Profile<'_, 'a>, slot: Slot) -> bool {
        let used = || own.switch.sockets.iter().filter(|socket| !socket.is_vacant());
        let beside = [used().rfind(|it| it.slot < slot), used().find(|it| it.slot > slot)];
        beside.into_iter().flatten().any(|socket| socket.far == Far::Endpoint)
    }

    fn add_missing(
        &mut self,
        own: &Profile<'_, 'a>,
        port: Port<'a>,
        upper: Option<End<'a>>,
        pattern: &Pattern<'_, '_, 'a>,
    ) {
        let lower = End::new(own.switch, Some(port));
        let rate = self.trunk_rate(own.index).or(pattern.rate);
        self.down[own.index].missing.push(MissingCable { lower, upper, rate });
    }

    /// Adds the cables that only the pattern shows to be missing, and that nothing explains yet.
    pub(super) fn add_unlaid_cables(&mut self) {
        let structure = self.structure;
        let mut shared = Vec::new();
        for shortfall in structure.shortfalls() {
            let Some(index) = structure.switch_index(shortfall.switch.node()) else { continue };
            let down = &self.down[index];
            let accounted =
                down.accounted.iter().filter(|it| !matches!(it.role, Role::Host | Role::Down));
            let explained =
                down.lost_with_upper + down.maybe_lost + down.missing.len() + accounted.count();
            let mut cables = shortfall.cables;
            let unplaced = cables.iter().filter(|cable| cable.lower.port.is_none()).count();
            cables.truncate(cables.len() - unplaced.min(explained));
            cables.retain(|cable| {
                let is_explained =
                    |port| self.taken.contains(&port) || self.past_of(port) == Past::Accounted;
                !cable.lower.port.is_some_and(is_explained)
            });
            for cable in &cables {
                for end in [Some(cable.lower), cable.upper].into_iter().flatten() {
                    if let Some(switch) = structure.switch_index(end.node) {
                        self.take(switch, |it| Some(it.port) == end.port);
                    }
                }
            }
            match shortfall.shared_with {
                Some(_) if cables.is_empty() => {}
                Some(first) => shared.push((first, (index, cables))),
                None => self.down[index].missing.extend(cables),
            }
        }
        for lowers in grouped(shared).into_values() {
            self.add_unlaid_switches(lowers);
        }
    }
}

/// For each switch above, how many cables `own` could have lost to it.
fn gaps_of(
    own: &Profile<'_, '_>,
    pattern: &Pattern<'_, '_, '_>,
    uppers: impl Iterator<Item = usize>,
) -> BTreeMap<usize, usize> {
    // With no uplink left there is nothing to compare with.
    let widest = own.uppers.values().max().copied().unwrap_or(usize::from(u8::MAX));
    let mut gaps = BTreeMap::new();
    for upper in uppers {
        let full = widest.max(pattern.uppers.get(&upper).copied().unwrap_or(0));
        let gap = full - own.uppers.get(&upper).copied().unwrap_or(0);
        if gap > 0 {
            gaps.insert(upper, gap);
        }
    }
    gaps
}
