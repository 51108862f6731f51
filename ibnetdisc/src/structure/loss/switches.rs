//! Switches that are gone, told by the dark ports that led to them from below and from above.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::Role;
use super::{DarkPort, Inquiry};
use crate::Port;
use crate::structure::Host;
use crate::structure::pattern::{Pattern, Profile};
use crate::structure::switch::{Far, Slot};
use crate::structure::uplinks::MissingCable;
use crate::structure::usual::{commonest, counts, grouped, median};
use crate::types::Rate;

/// No fabric is built with more hosts than this for each uplink.
const MOST_HOSTS_PER_UPLINK: usize = 5;

/// A switch that is off, or has lost all its cables.
pub(crate) struct LostSwitch<'s, 'a> {
    pub(crate) tier: usize,
    pub(crate) pod: Option<usize>,
    pub(crate) rail_group: Option<usize>,
    pub(crate) rail: Option<usize>,
    /// The ports of the tier below that led to it, and those of the tier above.
    pub(crate) below: Vec<Port<'a>>,
    pub(crate) above: Vec<Port<'a>>,
    /// That of all those cables together.
    pub(crate) rate: Option<Rate>,
    /// The hosts that are left without their adapter on it, and what they call that.
    pub(crate) hosts: Vec<&'s Host<'a>>,
    pub(crate) adapter: Option<&'s str>,
    pub(crate) doubt: Option<Doubt>,
}

/// What else would leave the same ports dark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// Hosts were on those ports, and are off.
    HostsAreOff,
    /// They led to a tier above, and not to the one below.
    TierAbove,
}

impl<'a> LostSwitch<'_, 'a> {
    pub(super) fn new(tier: usize, pod: Option<usize>) -> Self {
        let (below, above, hosts) = Default::default();
        let (rail_group, rail, rate, adapter, doubt) = Default::default();
        Self { tier, pod, rail_group, rail, below, above, rate, hosts, adapter, doubt }
    }

    /// The ports that led to it.
    pub(crate) fn ports(&self) -> impl Iterator<Item = Port<'a>> + Clone {
        self.below.iter().chain(&self.above).copied()
    }
}

/// Deals the ports of each neighbour out to `count` switches, a row to each.
fn deal<'a>(neighbours: &[Vec<Port<'a>>], count: usize) -> Vec<Vec<Port<'a>>> {
    let mut hands = vec![Vec::new(); count];
    for ports in neighbours.iter().filter(|_| count > 0) {
        for (position, &port) in ports.iter().enumerate() {
            hands[position * count / ports.len()].push(port);
        }
    }
    hands.retain(|ports| !ports.is_empty());
    hands
}

/// Whether a port was an uplink, and the peers reach no switch from that slot.
fn is_orphan_uplink(port: &DarkPort<'_>, pattern: &Pattern<'_, '_, '_>) -> bool {
    port.role == Role::Up && pattern.upper_at(port.slot).is_none()
}

fn rounded(dividend: usize, divisor: usize) -> usize {
    (2 * dividend + divisor) / (2 * divisor.max(1))
}

/// How many switches above `own` would take this many of its uplinks.
fn uppers_for(own: &Profile<'_, '_>, uplinks: usize) -> usize {
    let mut widths = Vec::from_iter(own.uppers.values().copied());
    widths.sort_unstable();
    // The wider half of its trunks, as the others may have lost cables of their own.
    let wider = &widths[widths.len().saturating_sub(1) / 2..];
    if wider.is_empty() { uplinks } else { rounded(uplinks * wider.len(), wider.iter().sum()) }
}

impl<'s, 'a> Inquiry<'s, 'a> {
    /// Finds the switches that are gone from above some peers: most of them have dark uplinks that
    /// lead to none of the switches that are left.
    pub(super) fn find_lost_uppers(&mut self, models: &[Pattern<'_, '_, 'a>]) {
        let all =
            models.iter().flat_map(|pattern| pattern.peers.iter().map(move |own| (own, pattern)));
        let (peers, patterns): (Vec<_>, Vec<_>) =
            all.filter(|(own, _)| !self.down[own.index].is_unread).unzip();
        let with_orphans = peers.iter().zip(&patterns).filter(|(own, pattern)| {
            self.down[own.index].dark.iter().any(|port| is_orphan_uplink(port, pattern))
        });
        let mut sure = 0;
        if 2 * with_orphans.count() > peers.len() {
            let lost =
                peers.iter().map(|own| uppers_for(own, self.down[own.index].count(Role::Up)));
            sure = median(lost).unwrap_or(0).max(1);
        }
        let possible = self.possibly_lost_uppers(&peers, sure);
        if sure + possible == 0 {
            return;
        }
        let has_doubt = possible > 0 && !self.is_too_thin_otherwise(&peers);

        let (mut sure_ports, mut possible_ports) = (Vec::new(), Vec::new());
        for (own, pattern) in peers.iter().zip(&patterns) {
            let [mut ports, mut more] = self.take_uplinks(own, pattern, sure, possible);
            if !has_doubt {
                ports.append(&mut more);
            }
            ports.sort_by_key(|port| port.number());
            more.sort_by_key(|port| port.number());
            self.down[own.index].lost_with_upper += ports.len();
            self.down[own.index].maybe_lost += more.len();
            sure_ports.push(ports);
            possible_ports.push(more);
        }

        let lower = peers[0];
        let (sure, possible) = if has_doubt { (sure, possible) } else { (sure + possible, 0) };
        self.add_uppers(lower.index, deal(&sure_ports, sure), None);
        // Spines have no hosts to be off, but a switch is gone either way.
        let doubt = Some(Doubt::HostsAreOff).filter(|_| lower.switch.tier == Some(1));
        self.add_uppers(lower.index, deal(&possible_ports, possible), doubt);
    }

    /// Takes the ports of `own` that led to so many `sure` switches, and to so many `possible` ones.
    fn take_uplinks(
        &mut self,
        own: &Profile<'_, 'a>,
        pattern: &Pattern<'_, '_, 'a>,
        sure: usize,
        possible: usize,
    ) -> [Vec<Port<'a>>; 2] {
        let mut ports = self.take(own.index, |port| sure > 0 && is_orphan_uplink(port, pattern));
        let widest = pattern.uppers.values().max().copied().unwrap_or(1);
        let own_widest = own.uppers.values().max().copied().unwrap_or(widest);
        let width = if pattern.takes_turns { widest } else { own_widest };
        // On a thin leaf, or where uplinks are dealt unevenly, a slot may have led to another spine
        // than on the peers.
        if !pattern.takes_turns && own_widest >= widest {
            return [ports, self.take_nearest(own, &[Role::Either], possible * width)];
        }
        ports.extend(self.take_nearest(
            own,
            &[Role::Up],
            (sure * width).saturating_sub(ports.len()),
        ));
        [ports, self.take_nearest(own, &[Role::Up, Role::Either], possible * width)]
    }

    /// How many more switches would be gone, if the ports between uplinks and hosts were uplinks.
    /// Every peer would have had its cables to them, and no more uplinks than other cables.
    fn possibly_lost_uppers(&self, peers: &[&Profile<'_, 'a>], sure: usize) -> usize {
        // The last leaf of a row may have all its uplinks, and only some of its hosts.
        let fullest = peers.iter().map(|own| self.sockets_in_use(own)).max().unwrap_or(0);
        let mut lost = Vec::new();
        for own in peers {
            let down = &self.down[own.index];
            let dark_uplinks = down.count(Role::Up);
            let uplinks =
                own.total() + dark_uplinks + down.missing.len() + down.accounted(Role::Up);
            let room = (fullest / 2).saturating_sub(uplinks);
            let narrowest = commonest(own.uppers.values()).map_or(1, |(&width, _)| width);
            let narrowest = if own.uppers.values().any(|&it| it + 1 == narrowest) {
                narrowest - 1
            } else {
                narrowest
            };
            let more = down.count(Role::Either).min(room) / narrowest;
            lost.push(uppers_for(own, dark_uplinks) + more);
        }
        if peers.iter().all(|own| self.down[own.index].count(Role::Either) == 0) {
            return 0;
        }
        // One peer in eight may never have had those cables.
        lost.sort_unstable();
        lost[lost.len() / 8].saturating_sub(sure)
    }

    /// How many sockets a switch uses, or has used.
    fn sockets_in_use(&self, own: &Profile<'_, 'a>) -> usize {
        let down = &self.down[own.index];
        let linked = own.switch.sockets.len() - own.switch.vacancies();
        linked + down.dark.len() + down.accounted.len() + down.missing.len() + down.lost_with_upper
    }

    /// Whether these would have absurdly few uplinks, had all their other dark ports led to hosts.
    fn is_too_thin_otherwise(&self, peers: &[&Profile<'_, 'a>]) -> bool {
        let (mut uplinks, mut all) = (0, 0);
        for own in peers {
            let down = &self.down[own.index];
            uplinks += own.total() + down.count(Role::Up) + down.accounted(Role::Up);
            all += self.sockets_in_use(own);
        }
        let are_mostly_doubtful =
            |own: &&Profile<'_, 'a>| self.down[own.index].count(Role::Either) > own.total();
        all > (MOST_HOSTS_PER_UPLINK + 1) * uplinks && peers.iter().all(are_mostly_doubtful)
    }

    /// Takes at most `count` dark ports of these roles, the nearest to the uplinks first.
    fn take_nearest(
        &mut self,
        own: &Profile<'_, 'a>,
        roles: &[Role],
        count: usize,
    ) -> Vec<Port<'a>> {
        let dark = self.down[own.index].dark.iter().filter(|port| roles.contains(&port.role));
        let mut slots = Vec::from_iter(dark.map(|port| port.slot));
        slots.sort_by_key(|slot| own.uplinks.keys().map(|used| used.abs_diff(*slot)).min());
        slots.truncate(count);
        self.take(own.index, |port| slots.contains(&port.slot))
    }

    /// Adds the switches that only the pattern of other pods shows to be missing above `lowers`.
    pub(super) fn add_unlaid_switches(&mut self, lowers: Vec<(usize, Vec<MissingCable<'a>>)>) {
        let (first, cables) = &lowers[0];
        let count = uppers_for(&self.structure.profile(*first), cables.len()).max(1);
        let mut ports = Vec::new();
        for (lower, cables) in &lowers {
            self.down[*lower].lost_with_upper += cables.len();
            ports.push(cables.iter().filter_map(|cable| cable.lower.port).collect());
        }
        self.add_uppers(*first, deal(&ports, count), None);
    }

    fn add_uppers(&mut self, lower: usize, ports: Vec<Vec<Port<'a>>>, doubt: Option<Doubt>) {
        let lower = self.switch(lower);
        let tier = lower.tier.unwrap_or(1) + 1;
        for below in ports {
            let lost = LostSwitch::new(tier, lower.pod.filter(|_| tier == 2));
            let rate = self.rate_of(&below);
            self.losses.switches.push(LostSwitch { below, rate, doubt, ..lost });
        }
    }

    /// Finds the switches that are gone from below: the switches that served them have dark
    /// downlinks, and no switch that is left has lost those cables.
    pub(super) fn find_lost_lowers(&mut self) {
        let structure = self.structure;
        let (mut uppers, mut lowers) = (Vec::new(), Vec::new());
        for (index, switch) in structure.switches.iter().enumerate() {
            let Some(tier) = switch.tier else { continue };
            lowers.push(((tier + 1, switch.peers), index));
            if tier > 1 {
                uppers.push(((tier, switch.serves), index));
                // What was not taken as an uplink can only have led down.
                for port in self.down[index].dark.iter_mut().filter(|it| it.role == Role::Either) {
                    port.role = Role::Down;
                }
            }
        }
        let (uppers, lowers) = (grouped(uppers), grouped(lowers));
        for (&(tier, group), uppers) in &uppers {
            if uppers.iter().all(|&upper| self.down[upper].count(Role::Down) == 0) {
                continue;
            }
            // Spines that have lost all their leaves take those of other pods as a measure.
            let is_like = |key: &(usize, _)| key.0 == tier && (group.is_none() || key.1 == group);
            let like = lowers.iter().filter(|(key, _)| is_like(key)).flat_map(|(_, like)| like);
            self.find_lost_below(uppers, &Vec::from_iter(like.copied()));
        }
    }

    /// `like` are the switches that are left below `uppers`.
    fn find_lost_below(&mut self, uppers: &[usize], like: &[usize]) {
        let structure = self.structure;
        let uplinks = |&lower: &usize| structure.uppers(lower).map(|(_, cables)| cables).sum();
        let usual_uplinks: usize = median(like.iter().map(uplinks)).unwrap_or(0).max(1);
        let usual_reach = median(like.iter().map(|&it| structure.uppers(it).count())).unwrap_or(0);

        // A dark port is an old one if the other spines reach a live switch from that slot.
        let reached = self.reached_by_slot(uppers);
        let is_orphan = |port: &&DarkPort<'_>| {
            let usual = reached.get(&port.slot).and_then(commonest);
            port.role == Role::Down && usual.is_none_or(|(_, count)| 2 * count < uppers.len())
        };
        let mut orphans: BTreeMap<usize, BTreeSet<Slot>> = BTreeMap::new();
        for &upper in uppers {
            for port in self.down[upper].dark.iter().filter(is_orphan) {
                orphans.entry(upper).or_default().insert(port.slot);
            }
        }
        let total: usize = orphans.values().map(BTreeSet::len).sum();
        let is_sure =
            4 * orphans.len() >= 3 * usual_reach && 2 * total >= usual_uplinks && total > 1;
        if !is_sure {
            // A leaf with few uplinks has left less: a port on every spine, or a matching pair.
            let is_on_all = orphans.len() == uppers.len() && (total > 1 || usual_uplinks == 1);
            if !is_on_all {
                keep_pairs(&mut orphans, &reached);
            }
        }

        let mut ports = Vec::new();
        for (&upper, slots) in &orphans {
            // Where cables are dealt unevenly, the first and last of a row look like old ones.
            let is_near = |slot: Slot| slots.range(slot - 1..=slot + 1).next().is_some();
            ports.push(self.take(upper, |it| it.role == Role::Down && is_near(it.slot)));
        }
        let total = ports.iter().map(Vec::len).sum();
        if total > 0 {
            let count = rounded(total, usual_uplinks).max(1);
            let doubt = self.doubt_below(uppers, total, is_sure);
            for above in deal(&ports, count) {
                self.add_lower(above, doubt);
            }
        }
    }

    /// For each slot of `uppers`, the switches below that they reach from it.
    fn reached_by_slot(&self, uppers: &[usize]) -> BTreeMap<Slot, Vec<usize>> {
        let mut reached: BTreeMap<Slot, Vec<usize>> = BTreeMap::new();
        for upper in uppers.iter().map(|&upper| self.switch(upper)) {
            for socket in upper.sockets.iter().filter(|_| !upper.chassis.is_director()) {
                if let Far::Switch(lower) = socket.far
                    && self.switch(lower).tier < upper.tier
                {
                    reached.entry(socket.slot).or_default().push(lower);
                }
            }
        }
        reached
    }

    fn doubt_below(&self, uppers: &[usize], dark: usize, is_sure: bool) -> Option<Doubt> {
        let is_top = self.switch(uppers[0]).tier == Some(self.structure.tiers.len());
        let live: usize = uppers.iter().map(|&upper| self.switch(upper).trunks()).sum();
        if !is_sure {
            Some(Doubt::HostsAreOff)
        } else if is_top && 2 * dark >= live && self.are_at_one_end(uppers) {
            // A pod that has lost all its cores looks like a fabric that has lost half its leaves.
            Some(Doubt::TierAbove)
        } else {
            None
        }
    }

    /// Whether the ports that were taken from these switches all lie to one side of their links.
    fn are_at_one_end(&self, uppers: &[usize]) -> bool {
        uppers.iter().all(|&upper| {
            let sockets = self.switch(upper).sockets.iter();
            let used = sockets.filter(|it| !it.is_vacant() || self.taken.contains(&it.port));
            let are_dark = Vec::from_iter(used.map(|socket| socket.is_vacant()));
            are_dark.chunk_by(|a, b| a == b).count() <= 2
        })
    }

    /// Adds the switch that these ports led down to, unless it is known from below already.
    fn add_lower(&mut self, above: Vec<Port<'a>>, doubt: Option<Doubt>) {
        let Some(index) = self.structure.switch_index(above[0].node()) else { return };
        let upper = self.switch(index);
        let tier = upper.tier.unwrap_or(2) - 1;
        let pod = match tier {
            1 => upper.pod,
            2 => self.pod_reached_from(above[0]),
            _ => None,
        };
        let rate = self.rate_of(&above);
        let is_same = |lost: &&mut LostSwitch<'_, '_>| {
            lost.tier == tier && lost.above.is_empty() && (pod.is_none() || lost.pod == pod)
        };
        if let Some(lost) = self.losses.switches.iter_mut().find(is_same) {
            lost.rate = [lost.rate, rate].into_iter().sum();
            lost.above = above;
            lost.doubt = lost.doubt.and(doubt);
        } else {
            self.losses.switches.push(LostSwitch {
                above,
                rate,
                doubt,
                ..LostSwitch::new(tier, pod)
            });
        }
    }

    /// What these ports carried together, going by the other trunks of their switches.
    fn rate_of(&self, ports: &[Port<'a>]) -> Option<Rate> {
        let mut rates = Vec::new();
        for ports in ports.chunk_by(|a, b| a.node() == b.node()) {
            let rate = self.trunk_rate(self.structure.switch_index(ports[0].node())?)?;
            rates.extend(std::iter::repeat_n(rate, ports.len()));
        }
        Some(rates.into_iter().sum())
    }

    /// The pod that nearly all cores reach from the port with this number.
    fn pod_reached_from(&self, port: Port<'a>) -> Option<usize> {
        let cores = self.structure.switches.iter().filter(|switch| switch.tier == Some(3));
        let pods =
            Vec::from_iter(cores.filter_map(|core| match core.socket(port.number().into())?.far {
                Far::Switch(spine) => self.switch(spine).pod,
                _ => None,
            }));
        commonest(&pods).filter(|&(_, count)| 4 * count >= 3 * pods.len()).map(|(&pod, _)| pod)
    }
}

/// Keeps the slots that no spine uses for a live switch, where two lie side by side or two spines
/// have the same. Single ones may be from a host or a cable of long ago.
fn keep_pairs(orphans: &mut BTreeMap<usize, BTreeSet<Slot>>, reached: &BTreeMap<Slot, Vec<usize>>) {
    let users = counts(orphans.values().flatten().copied());
    for slots in orphans.values_mut() {
        slots.retain(|slot| !reached.contains_key(slot) && !reached.is_empty());
        let all = slots.clone();
        slots.retain(|&slot| users[&slot] > 1 || all.range(slot - 1..=slot + 1).count() > 1);
    }
    orphans.retain(|_, slots| !slots.is_empty());
}
