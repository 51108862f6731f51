//! Cables that are there, but lead to the wrong place.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::Role;
use super::{Inquiry, Past};
use crate::structure::Switch;
use crate::structure::pattern::{Pattern, Profile, is_even};
use crate::structure::switch::{Far, Socket};
use crate::structure::uplinks::{End, MissingCable, take_one};
use crate::structure::usual::counts;
use crate::{Cable, Port};

/// A cable between two switches of one tier that takes the place of uplinks.
pub(crate) struct SidewaysCable<'s, 'a> {
    pub(crate) cable: Cable<'a>,
    /// The switch at one end that has no uplink at all, and so hangs on the other.
    pub(crate) hanging: Option<&'s Switch<'a>>,
    /// Whether it only leads to a switch for other hosts, from a port that no uplink needs.
    pub(crate) is_to_edge: bool,
    /// The uplinks that belong in its ports.
    pub(crate) displaced: Vec<MissingCable<'a>>,
}

/// A host in a port where an uplink belongs, on the leaf or on the spine.
pub(crate) struct Displacement<'s, 'a> {
    /// The switch that lacks the uplink.
    pub(crate) switch: &'s Switch<'a>,
    pub(crate) cable: Cable<'a>,
    pub(crate) uplink: MissingCable<'a>,
}

/// A switch with more cables than its peers to some switches above, and fewer to others.
pub(crate) struct Misspread<'s, 'a> {
    pub(crate) switch: &'s Switch<'a>,
    /// Each cable that is one too many, by its port here, and where it belongs.
    pub(crate) moves: Vec<(Port<'a>, End<'a>)>,
}

impl<'s, 'a> Inquiry<'s, 'a> {
    pub(super) fn find_miswiring(&mut self, patterns: &[Pattern<'_, '_, 'a>]) {
        self.find_sideways_cables(patterns);
        let high_hosts = self.misplaced_hosts();
        for pattern in patterns {
            let usual = self.usual_spread(pattern);
            for own in pattern.peers.iter().filter(|own| own.total() > 0) {
                self.find_hosts_in_the_way(own, pattern, &high_hosts);
                if let Some(usual) = usual {
                    self.find_misspread(own, pattern, usual);
                }
            }
        }
        self.choose_freed_ports();
    }

    fn is_accounted(&self, port: Port<'a>) -> bool {
        [Some(port), port.peer()]
            .into_iter()
            .flatten()
            .any(|end| self.past_of(end) == Past::Accounted)
    }

    /// Whether a plan or an earlier look knows of a change among the trunks of a switch.
    fn has_accounted_uplink(&self, own: &Profile<'_, 'a>) -> bool {
        let mut linked = own.switch.sockets.iter().filter(|socket| !socket.is_vacant());
        self.down[own.index].accounted.iter().any(|port| port.role != Role::Host)
            || linked.any(|socket| self.is_accounted(socket.port))
    }

    fn find_sideways_cables(&mut self, patterns: &[Pattern<'_, '_, 'a>]) {
        let mut found: Vec<SidewaysCable<'s, 'a>> = Vec::new();
        let with_uplinks = patterns.iter().flat_map(|it| it.peers).filter(|it| it.total() > 0);
        let usual_kinds = BTreeSet::from_iter(with_uplinks.map(|it| it.kind));
        for pattern in patterns {
            for own in pattern.peers {
                let switch = self.switch(own.index);
                for socket in &switch.sockets {
                    let (Far::Switch(other), Some(cable)) = (socket.far, socket.port.cable())
                    else {
                        continue;
                    };
                    let is_sideways = other != own.index && self.switch(other).tier == switch.tier;
                    if !is_sideways || self.is_accounted(socket.port) {
                        continue;
                    }
                    let missing = &mut self.down[own.index].missing;
                    let here = Some(socket.port.connector());
                    let at = missing.iter().position(|it| it.lower.port == here);
                    let displaced = at.map(|at| missing.remove(at));
                    let is_hanging = own.total() == 0 && !self.structure.uppers(other).eq([]);
                    // A spare port may lead to a neighbour, and takes nothing from the uplinks.
                    let is_in_the_way =
                        own.total() < pattern.total && pattern.upper_at(socket.slot).is_some();
                    if displaced.is_none() && !is_hanging && !is_in_the_way {
                        continue;
                    }
                    let known =
                        found.iter().position(|it| it.cable == cable).unwrap_or_else(|| {
                            found.push(SidewaysCable {
                                cable,
                                hanging: None,
                                is_to_edge: true,
                                displaced: Vec::new(),
                            });
                            found.len() - 1
                        });
                    let is_of_other_hosts = own.kind.is_some() && !usual_kinds.contains(&own.kind);
                    found[known].is_to_edge &= is_hanging && is_of_other_hosts;
                    found[known].displaced.extend(displaced);
                    if is_hanging {
                        found[known].hanging = Some(switch);
                    }
                }
            }
        }
        self.losses.sideways = found;
    }

    /// The kind of host that a socket leads to, where an adapter with no name is of any kind.
    fn stem_at(&self, socket: &Socket<'a>) -> Option<&'s str> {
        Some(&self.structure.host_of(socket.port.peer()?.node())?.stem)
    }

    /// By switch, the sockets above the leaves that have a host of a kind that belongs on leaves.
    /// A manager or a storage server may well be plugged into a spine.
    fn misplaced_hosts(&self) -> BTreeMap<usize, Vec<Socket<'a>>> {
        let mut high: BTreeMap<usize, Vec<Socket<'a>>> = BTreeMap::new();
        let switches = &self.structure.switches;
        if switches.iter().all(|switch| switch.tier <= Some(1) || switch.endpoints == 0) {
            return high;
        }
        let hosts =
            |switch: &'s Switch<'a>| switch.sockets.iter().filter(|it| it.far == Far::Endpoint);
        let leaves = switches.iter().filter(|switch| switch.tier == Some(1));
        let on_leaves = counts(leaves.flat_map(hosts).map(|socket| self.stem_at(socket)));
        for (index, switch) in switches.iter().enumerate().filter(|(_, it)| it.tier > Some(1)) {
            for socket in hosts(switch) {
                let below = on_leaves.get(&self.stem_at(socket)).copied().unwrap_or(0);
                if below >= 4 * switch.endpoints && !self.is_accounted(socket.port) {
                    high.entry(index).or_default().push(*socket);
                }
            }
        }
        high
    }

    fn find_hosts_in_the_way(
        &mut self,
        own: &Profile<'_, 'a>,
        pattern: &Pattern<'_, '_, 'a>,
        high_hosts: &BTreeMap<usize, Vec<Socket<'a>>>,
    ) {
        // A leaf that lacks more than a few was built otherwise.
        let short =
            pattern.total.saturating_sub(own.total() + self.down[own.index].lost_with_upper);
        if short == 0 || short > 1 && 4 * short > pattern.total {
            return;
        }
        // So was one that gave a host the same port towards every spine.
        let is_evenly_thinner =
            short > 1 && is_even(&own.uppers) && own.uppers.len() == pattern.uppers.len();
        if is_evenly_thinner || self.has_accounted_uplink(own) {
            return;
        }
        let switch = self.switch(own.index);
        let mut uppers = Vec::from_iter(pattern.gaps(own).into_keys());
        // Where uplinks are dealt unevenly, the one that is gone may leave no gap.
        if pattern.takes_turns {
            uppers.extend(pattern.uppers.keys());
        }
        let is_uplink_slot = |socket: &&Socket<'a>| match &pattern.slots {
            Some(slots) => slots.contains(&socket.slot),
            None => pattern.upper_at(socket.slot).is_some(),
        };
        let mut found = Vec::new();

        // On the leaf: a host of the usual kind, in a slot from which the peers go up.
        for socket in switch.sockets.iter().filter(is_uplink_slot) {
            let stem = self.stem_at(socket);
            if socket.far == Far::Endpoint && (stem.is_none() || pattern.kinds.contains(&stem)) {
                let upper = pattern.upper_at(socket.slot).filter(|it| uppers.contains(it));
                let far = upper.and_then(|it| pattern.far_port(own, socket.slot, self.switch(it)));
                let far = far.filter(|it| it.peer().is_none());
                found.push((socket.port, Some(socket.port), upper, far));
            }
        }
        // On a spine that the leaf has a cable too few to.
        for upper in counts(uppers).into_keys() {
            let is_free = |it: &&Socket<'a>| {
                self.losses.displacements.iter().all(|known| Some(known.cable) != it.port.cable())
            };
            let Some(host) = high_hosts.get(&upper).into_iter().flatten().find(is_free) else {
                continue;
            };
            let empty = switch.sockets.iter().filter(is_uplink_slot).filter(|it| it.is_vacant());
            let near = empty.min_by_key(|it| pattern.upper_at(it.slot) != Some(upper));
            let usual = near.and_then(|near| pattern.far_port(own, near.slot, self.switch(upper)));
            // If the port that the uplink belongs in is empty, the host is not in its way.
            if usual.is_none_or(|usual| usual.peer().is_some()) {
                found.push((host.port, near.map(|it| it.port), Some(upper), Some(host.port)));
            }
        }

        for (host_port, near, upper, far) in found.into_iter().take(short) {
            let Some(cable) = host_port.cable() else { continue };
            let upper = upper.map(|upper| End::new(self.switch(upper), far));
            let uplink = MissingCable { lower: End::new(switch, near), upper, rate: pattern.rate };
            self.down[own.index].missing.retain(|it| {
                it.lower != uplink.lower || it.lower.port.is_none() && it.upper() != uplink.upper()
            });
            self.losses.displacements.push(Displacement { switch, cable, uplink });
        }
    }

    /// The cables to each switch above that at least half of the whole peers agree on. Where they
    /// do not divide evenly the peers may take turns, so then nearly all must agree.
    fn usual_spread<'p>(
        &self,
        pattern: &Pattern<'p, '_, 'a>,
    ) -> Option<&'p BTreeMap<usize, usize>> {
        let whole = Vec::from_iter(pattern.peers.iter().filter(|it| it.total() == pattern.total));
        let spreads = counts(whole.iter().map(|peer| &peer.uppers));
        let (usual, count) = spreads.into_iter().max_by_key(|&(it, count)| (count, is_even(it)))?;
        let needed =
            if is_even(usual) { whole.len().div_ceil(2) } else { (3 * whole.len()).div_ceil(4) };
        (count >= needed.max(2)).then_some(usual)
    }

    fn find_misspread(
        &mut self,
        own: &Profile<'_, 'a>,
        pattern: &Pattern<'_, '_, 'a>,
        usual: &BTreeMap<usize, usize>,
    ) {
        let down = &self.down[own.index];
        if &own.uppers == usual || own.total() + down.missing.len() != pattern.total {
            return;
        }
        // A spine for management may reach other cores than the rest do, or half of them twice,
        // and so may a leaf of other hosts. A mistake moves only a few cables, and leaves no order.
        let is_foreign = |(upper, _): &(&usize, &usize)| !usual.contains_key(upper);
        let strays: usize = own.uppers.iter().filter(is_foreign).map(|(_, cables)| cables).sum();
        let goes_elsewhere = strays > 1 && 4 * strays > pattern.total;
        let is_on_fewer = is_even(&own.uppers) && 2 * own.uppers.len() <= usual.len();
        let of_its_kind = pattern.peers.iter().filter(|it| it.kind == own.kind).count();
        let is_usual_leaf = own.kind.is_some() && of_its_kind > 1;
        if (goes_elsewhere || is_on_fewer) && !is_usual_leaf {
            return;
        }
        let (mut surplus, mut gaps) = (BTreeMap::new(), BTreeMap::new());
        for &upper in own.uppers.keys().chain(usual.keys()) {
            let [has, wants] = [&own.uppers, usual].map(|it| it.get(&upper).copied().unwrap_or(0));
            if has > wants {
                surplus.insert(upper, has - wants);
            } else if has < wants {
                gaps.insert(upper, wants - has);
            }
        }
        for cable in &down.missing {
            if let Some(upper) = cable.upper().and_then(|it| self.structure.switch_index(it)) {
                take_one(&mut gaps, upper);
            }
        }

        // The cables to move are those in slots from which the peers reach another switch.
        let mut uplinks =
            Vec::from_iter(own.uplinks.iter().map(|(&slot, &(upper, _))| (slot, upper)));
        uplinks.sort_by_key(|&(slot, upper)| pattern.upper_at(slot) == Some(upper));
        let mut moves = Vec::new();
        for (slot, upper) in uplinks {
            let wanted = pattern.upper_at(slot).filter(|it| gaps.contains_key(it));
            let wanted = wanted.or(gaps.keys().next().copied());
            if let Some((wanted, socket)) = wanted.zip(own.switch.socket(slot))
                && surplus.contains_key(&upper)
            {
                take_one(&mut surplus, upper);
                take_one(&mut gaps, wanted);
                moves.push((socket.port, End::new(self.switch(wanted), None)));
            }
        }
        if !moves.is_empty() && !self.has_accounted_uplink(own) {
            self.losses.misspread.push(Misspread { switch: self.switch(own.index), moves });
        }
    }

    /// Cables that were swapped each go to the port that another leaves.
    fn choose_freed_ports(&mut self) {
        let moves = self.losses.misspread.iter().flat_map(|it| &it.moves);
        let mut freed = Vec::from_iter(moves.filter_map(|(port, _)| port.peer()));
        for (_, wanted) in self.losses.misspread.iter_mut().flat_map(|it| &mut it.moves) {
            let is_there = |port: &Port<'a>| port.node().chassis() == wanted.node.chassis();
            if let Some(at) = freed.iter().position(is_there) {
                let port = freed.swap_remove(at).connector();
                *wanted = End { node: port.node(), port: Some(port) };
            }
        }
    }
}
