//! What a fabric was built with, and lacks now.
//!
//! A port that is down is evidence: if it has been up or holds a module, a cable was there. Such a
//! port is called *dark* here. Its place on the panel says what the cable led to ([`layout`]), and
//! then the dark ports are explained, the surest way first:
//!
//! 1. Inside a director, by a board or a link between boards ([`boards`]).
//! 2. Two that face each other are one cable that is gone ([`cables`]).
//! 3. Those that face nothing led to a switch that is gone, if there are enough ([`switches`]).
//! 4. What is left is a missing cable where a switch is short of uplinks, and otherwise the past:
//!    a host that is off, or a cable that was moved.
//!
//! Then the pattern of the cables that are there adds those that were never laid, and those that
//! lead to the wrong place ([`miswiring`]).
//!
//! The invariant: each dark port is [taken](Inquiry::take) by at most one explanation, so one cause
//! is never reported twice.

mod boards;
mod cables;
mod everywhere;
mod layout;
mod miswiring;
mod rails;
mod switches;
mod untiered;

use std::collections::BTreeMap;

use foldhash::HashSet;

pub(crate) use boards::{Board, DamagedDirector};
pub(crate) use miswiring::{Displacement, Misspread, SidewaysCable};
pub(crate) use switches::{Doubt, LostSwitch};
pub(crate) use untiered::LoneSwitch;

use super::lacking::Lack;
use super::pattern::{Pattern, Profile};
use super::switch::Slot;
use super::uplinks::{MissingCable, Shortfall};
use super::usual::{commonest, grouped};
use super::{Host, Structure, Switch};
use crate::Port;
use crate::types::Rate;
use layout::Role;

/// What is known of a port's past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Past {
    /// Nothing was read from it.
    Unknown,
    /// It has counted nothing, and no module is known to be in it.
    Unused,
    /// It has been up, or holds a module.
    Used,
    /// A plan or an earlier look says what became of its cable, so nothing is to be inferred.
    Accounted,
}

/// All that a fabric lacks, by cause.
#[derive(Default)]
pub(crate) struct Losses<'s, 'a> {
    pub(crate) switches: Vec<LostSwitch<'s, 'a>>,
    pub(crate) directors: Vec<DamagedDirector<'s, 'a>>,
    pub(crate) shortfalls: Vec<Shortfall<'s, 'a>>,
    /// The adapters that hosts lack, but for those on a leaf that is lost.
    pub(crate) lacks: Vec<Lack<'s, 'a>>,
    /// Those that they lack, unless the dark ports beside them led to hosts that are off.
    pub(crate) likely_lacks: Vec<Lack<'s, 'a>>,
    /// The hosts beside which dark ports are as likely those of hosts that are off.
    pub(crate) unclear_hosts: Vec<&'s Host<'a>>,
    /// The hosts whose other rails the lost leaves were, unless those had hosts of their own.
    pub(crate) halved_hosts: Vec<&'s Host<'a>>,
    /// The hosts on one leaf whose like have two rails, if nothing shows that they had a second.
    pub(crate) one_rail_hosts: Vec<&'s Host<'a>>,
    pub(crate) lone_switches: Vec<LoneSwitch<'s, 'a>>,
    /// In a fabric without tiers, the dark ports that led to other switches.
    pub(crate) dark_trunks: Vec<Port<'a>>,
    pub(crate) sideways: Vec<SidewaysCable<'s, 'a>>,
    pub(crate) displacements: Vec<Displacement<'s, 'a>>,
    pub(crate) misspread: Vec<Misspread<'s, 'a>>,
    /// By tier and pod: how many uplinks are up, and how many are surely lost.
    uplinks: BTreeMap<(Option<usize>, Option<usize>), (usize, usize)>,
}

impl Losses<'_, '_> {
    /// Whether the switches of this one's tier and pod have lost a quarter of their uplinks.
    pub(crate) fn is_heavy_at(&self, switch: &Switch<'_>) -> bool {
        let (up, lost) = self.uplinks.get(&(switch.tier, switch.pod)).copied().unwrap_or_default();
        // To the nearest percent, as a few of the cables to one spine of four were never laid.
        lost > 0 && 200 * lost >= 49 * (up + lost)
    }
}

/// A port that is down, and had a cable.
#[derive(Clone, Copy, Debug)]
struct DarkPort<'a> {
    port: Port<'a>,
    slot: Slot,
    role: Role,
}

/// What is known of the ports of one switch that are down.
#[derive(Clone, Default)]
struct DownPorts<'a> {
    /// The dark ports that nothing explains yet, by slot.
    dark: Vec<DarkPort<'a>>,
    /// Those whose cable is [accounted](Past::Accounted) for.
    accounted: Vec<DarkPort<'a>>,
    /// Whether there are some, and nothing was read from any.
    is_unread: bool,
    /// The uplinks that went with a switch or a board above.
    lost_with_upper: usize,
    /// The uplinks that may have gone with one.
    maybe_lost: usize,
    /// The uplinks that went by themselves.
    missing: Vec<MissingCable<'a>>,
}

impl DownPorts<'_> {
    fn count(&self, role: Role) -> usize {
        self.dark.iter().filter(|it| it.role == role).count()
    }

    fn accounted(&self, role: Role) -> usize {
        self.accounted.iter().filter(|it| it.role == role).count()
    }
}

/// The work of explaining the dark ports.
struct Inquiry<'s, 'a> {
    structure: &'s Structure<'a>,
    past: &'s dyn Fn(Port<'a>) -> Past,
    /// By switch.
    down: Vec<DownPorts<'a>>,
    /// The connectors that have their explanation.
    taken: HashSet<Port<'a>>,
    losses: Losses<'s, 'a>,
}

impl<'a> Structure<'a> {
    /// What the fabric lacks, given what is known of the past of each port.
    pub(crate) fn losses<'s>(&'s self, past: &'s dyn Fn(Port<'a>) -> Past) -> Losses<'s, 'a> {
        let mut inquiry = Inquiry::new(self, past);
        inquiry.inspect_directors();
        inquiry.assign_roles();

        let below_top = |tier: &usize| *tier < self.tiers.len();
        let lowers = self.switches.iter().zip(0..).filter_map(|(switch, index)| {
            Some((
                (switch.tier.filter(below_top)?, switch.peers, switch.size()),
                self.profile(index),
            ))
        });
        let groups = grouped(lowers);
        let patterns = Vec::from_iter(groups.values().map(|peers| Pattern::of(peers, 0)));
        // Leaves of different models have different patterns, but share their spines.
        let group = |it: &Pattern<'_, '_, '_>| (it.peers[0].switch.tier, it.peers[0].switch.peers);
        let pods = Vec::from_iter(patterns.chunk_by(|a, b| group(a) == group(b)));
        for models in &pods {
            inquiry.pair_cables(models);
        }
        for models in pods {
            models.iter().for_each(|pattern| inquiry.blame_line_cards(pattern));
            inquiry.find_lost_uppers(models);
            models.iter().for_each(|pattern| inquiry.find_single_cables(pattern));
        }
        inquiry.add_unlaid_cables();
        inquiry.find_lost_lowers();
        inquiry.place_on_rails();
        inquiry.find_halved_hosts();
        inquiry.find_thinned_hosts();
        inquiry.inspect_untiered();
        inquiry.count_uplinks(groups.values().flatten());
        inquiry.find_miswiring(&patterns);
        inquiry.finish(groups.values().flatten())
    }
}

impl<'s, 'a> Inquiry<'s, 'a> {
    fn new(structure: &'s Structure<'a>, past: &'s dyn Fn(Port<'a>) -> Past) -> Self {
        let (down, taken, losses) = Default::default();
        let mut inquiry = Self { structure, past, down, taken, losses };
        for switch in &structure.switches {
            let mut down = DownPorts::default();
            let mut most_known = None;
            for socket in switch.sockets.iter().filter(|socket| socket.is_vacant()) {
                let past = inquiry.past_of(socket.port);
                let port = DarkPort { port: socket.port, slot: socket.slot, role: Role::Unknown };
                match past {
                    Past::Used => down.dark.push(port),
                    Past::Accounted => down.accounted.push(port),
                    Past::Unknown | Past::Unused => {}
                }
                most_known = most_known.max(Some(past));
            }
            down.is_unread = most_known == Some(Past::Unknown);
            inquiry.down.push(down);
        }
        inquiry
    }

    /// The most that any plane of a connector tells.
    fn past_of(&self, port: Port<'a>) -> Past {
        port.connector_ports().map(self.past).max().unwrap_or(Past::Unknown)
    }

    fn switch(&self, index: usize) -> &'s Switch<'a> {
        &self.structure.switches[index]
    }

    /// Takes the dark ports of a switch that are `wanted`, as they now have their explanation.
    fn take(
        &mut self,
        switch: usize,
        mut wanted: impl FnMut(&DarkPort<'a>) -> bool,
    ) -> Vec<Port<'a>> {
        let mut ports = Vec::new();
        self.down[switch].dark.retain(|dark| {
            let is_wanted = wanted(dark);
            if is_wanted {
                ports.push(dark.port);
            }
            !is_wanted
        });
        self.taken.extend(&ports);
        ports
    }

    /// The usual rate of a switch's cables to other switches.
    fn trunk_rate(&self, switch: usize) -> Option<Rate> {
        let sockets = self.switch(switch).sockets.iter();
        let trunks = sockets.filter_map(|socket| socket.port.cable()).filter(|it| it.is_trunk());
        commonest(trunks.filter_map(|cable| cable.rate())).map(|(rate, _)| rate)
    }

    fn count_uplinks<'p>(&mut self, lowers: impl Iterator<Item = &'p Profile<'p, 'a>>)
    where
        'a: 'p,
    {
        for own in lowers {
            let down = &self.down[own.index];
            let (up, lost) =
                self.losses.uplinks.entry((own.switch.tier, own.switch.pod)).or_default();
            *up += own.total() + down.accounted(Role::Up) + down.maybe_lost;
            *lost += down.lost_with_upper + down.missing.len();
        }
    }

    fn finish<'p>(mut self, lowers: impl Iterator<Item = &'p Profile<'p, 'a>>) -> Losses<'s, 'a>
    where
        'a: 'p,
    {
        for own in lowers {
            let down = &mut self.down[own.index];
            let mut cables = std::mem::take(&mut down.missing);
            if !cables.is_empty() {
                cables.sort_by_key(MissingCable::lower_port);
                let others = down.lost_with_upper + down.accounted(Role::Up);
                let expected = own.total() + others + cables.len();
                let switch = self.switch(own.index);
                self.losses.shortfalls.push(Shortfall {
                    switch,
                    expected,
                    cables,
                    shared_with: None,
                });
            }
        }
        let structure = self.structure;
        let order = |it: &Shortfall<'_, 'a>| structure.switch_index(it.switch.node());
        self.losses.shortfalls.sort_by_key(order);
        self.losses
    }
}
