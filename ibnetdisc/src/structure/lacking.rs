//! Hosts with fewer adapters than their like.
//!
//! An adapter that has no name, or that did not answer, may be the one that a host seems to lack.
//! Many hosts that are short alike were built so, unless the [ports](super::traces) show a loss.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::rails::{RailGroup, SCHEMES};
use super::traces::{Traced, Traces};
use super::usual::{counts, grouped, median};
use super::{Host, Structure, Switch, is_vacant};
use crate::{Node, Port, PortKey};

/// One adapter that a host lacks.
pub(crate) struct Lack<'s, 'a> {
    pub(crate) host: &'s Host<'a>,
    /// How many adapters its like have.
    pub(crate) expected: usize,
    /// What its like call that adapter.
    pub(crate) name: Option<&'s str>,
    pub(crate) rail: Option<usize>,
    /// Where it should hang.
    pub(crate) leaf: Option<Node<'a>>,
    pub(crate) port: Option<Port<'a>>,
    /// Whether no leaf serves that rail of its group.
    pub(crate) is_leaf_missing: bool,
}

impl<'s, 'a> Lack<'s, 'a> {
    fn new(host: &'s Host<'a>, model: &Host<'_>) -> Self {
        Self::of(host, model.adapters.len())
    }

    /// One of the adapters of a host that has only half of them.
    pub(super) fn of_half(host: &'s Host<'a>) -> Self {
        Self::of(host, 2 * host.adapters.len())
    }

    /// One of the `expected` adapters, of which nothing more is known.
    pub(super) fn of(host: &'s Host<'a>, expected: usize) -> Self {
        Self {
            host,
            expected,
            name: None,
            rail: None,
            leaf: None,
            port: None,
            is_leaf_missing: false,
        }
    }
}

/// Where an adapter that a host seems to lack may be, behind a port that gave no answer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hiding {
    Port(PortKey),
    Leaf(usize),
    UnseenLeaf,
    Anywhere,
}

/// The adapters that hosts surely lack, and the hosts whose adapter may only be silent.
#[derive(Default)]
pub(super) struct Shortage<'s, 'a> {
    pub(super) lacks: Vec<Lack<'s, 'a>>,
    /// By host, those that it lacks unless the dark ports beside it led to hosts that are off.
    pub(super) likely: BTreeMap<&'s str, Vec<Lack<'s, 'a>>>,
    /// The hosts of which the ports do not tell that.
    pub(super) unclear: Vec<&'s Host<'a>>,
    hidden: Vec<(Hiding, &'s Host<'a>)>,
}

/// What could hide an adapter, or show that one was there.
struct Doubts<'d, 'a> {
    /// Whether a port that is down has had a cable.
    is_dark: &'d dyn Fn(Port<'a>) -> bool,
    /// The switch ports that lead to an adapter with no name, by leaf.
    unnamed: BTreeMap<usize, Vec<Port<'a>>>,
    /// How many leaves have no other adapters than those.
    nameless_leaves: usize,
    /// Whether a leaf may be there unseen.
    has_unseen_switches: bool,
    has_unseen_ports: bool,
}

impl Doubts<'_, '_> {
    fn unnamed_on(&self, leaf: usize) -> usize {
        self.unnamed.get(&leaf).map_or(0, Vec::len)
    }
}

impl<'a> Structure<'a> {
    /// The hosts that seem to lack an adapter which may only be silent, by where it would be.
    pub(crate) fn hidden(&self) -> BTreeMap<Hiding, Vec<&Host<'a>>> {
        grouped(self.shortage(&|_| false).hidden)
    }

    /// The hiding places that an unexplored port of a switch is part of.
    pub(crate) fn hidings_behind(&self, port: Port<'a>) -> Vec<Hiding> {
        let Some(index) = self.switch_index(port.node()) else { return Vec::new() };
        let mut hidings =
            vec![Hiding::Port(port.connector().key()), Hiding::Leaf(index), Hiding::Anywhere];
        if may_hide_leaf(&self.switches[index]) {
            hidings.push(Hiding::UnseenLeaf);
        }
        hidings
    }

    /// `is_dark` tells whether a port that is down has had a cable.
    pub(super) fn shortage(&self, is_dark: &dyn Fn(Port<'a>) -> bool) -> Shortage<'_, 'a> {
        let plugs = self.unnamed.iter().filter_map(|port| port.peer());
        let unnamed =
            grouped(plugs.filter_map(|port| Some((self.switch_index(port.node())?, port))));
        let is_nameless =
            |(&leaf, on): (&usize, &Vec<_>)| self.switches[leaf].endpoints == on.len();
        let doubts = Doubts {
            nameless_leaves: unnamed.iter().filter(|&entry| is_nameless(entry)).count(),
            has_unseen_switches: self.switches.iter().any(may_hide_leaf),
            has_unseen_ports: self.switches.iter().any(|switch| switch.unexplored() > 0),
            unnamed,
            is_dark,
        };
        let mut shortage = Shortage::default();
        for group in &self.rail_groups {
            self.lacks_on_rails(group, &doubts, &mut shortage);
        }
        let others = self.hosts.iter().filter(|host| host.rail_group.is_none() && host.is_one());
        for kin in grouped(others.map(|host| (&host.stem, host))).values() {
            self.lacks_among(kin, &doubts, &mut shortage);
        }

        // A host may have been compared with several kinds, and the surest answer stands.
        let mut told = BTreeSet::from_iter(shortage.lacks.iter().map(|lack| lack.host.name()));
        shortage.likely.retain(|&name, _| told.insert(name));
        shortage.unclear.retain(|host| told.insert(host.name()));
        shortage
    }

    /// Gives those of the `short` hosts that were surely built as the `full` ones are, and notes
    /// those that may have been.
    fn traced<'s>(
        &self,
        short: &[&'s Host<'a>],
        full: &[&'s Host<'a>],
        doubts: &Doubts<'_, 'a>,
        shortage: &mut Shortage<'s, 'a>,
    ) -> Traced<'s, 'a> {
        let Traces { sure, likely, unclear } = self.trace(short, full, doubts.is_dark);
        let hosts = short.iter().copied().filter(|host| likely.contains_key(host.name()));
        let mut aside = Shortage::default();
        for hosts in grouped(hosts.map(|host| (host.adapters.len(), host))).values() {
            self.lacks_beside(hosts, full, &likely, doubts, &mut aside);
        }
        for (name, lacks) in grouped(aside.lacks.into_iter().map(|lack| (lack.host.name(), lack))) {
            shortage.likely.entry(name).or_insert(lacks);
        }
        shortage.hidden.append(&mut aside.hidden);
        shortage.unclear.extend(unclear);
        sure
    }

    fn lacks_on_rails<'s>(
        &'s self,
        group: &RailGroup,
        doubts: &Doubts<'_, 'a>,
        shortage: &mut Shortage<'s, 'a>,
    ) {
        let model = &self.hosts[group.model];
        let hosts = || group.hosts.iter().map(|&host| &self.hosts[host]);
        let (expected, rails) = (model.adapters.len(), group.leaves.len());
        let possible = expected * group.present().count() / rails;
        let full: Vec<_> = hosts().filter(|host| host.adapters.len() >= possible).collect();
        let slots: Vec<_> = full.iter().filter_map(|host| host.slot()).collect();
        let is_aligned = 2 * slots.len() > full.len();
        let is_kin = |host: &Host<'_>| host.stem == group.stem;
        let is_small = |host: &Host<'_>| 2 * host.adapters.len() <= expected;
        let mut smalls: Vec<_> = hosts().filter(|host| is_kin(host) && is_small(host)).collect();
        let is_rare = smalls.len() == 1 || 3 * smalls.len() <= full.len();
        smalls.retain(|host| host.adapters.len() < possible && host.is_part_of(model));
        let traced = self.traced(&smalls, &full, doubts, shortage);
        let outnumbering = self.lacks_of_most(group, doubts, shortage);
        // With half of the adapters or fewer, only its name and its place tell it from a server.
        let is_in_the_row = |host: &Host<'_>| {
            let last = slots.iter().max().map(|last| last.saturating_add(1));
            !is_aligned || host.slot().is_some_and(|slot| Some(slot) <= last)
        };
        let is_peer = |host: &Host<'_>| match is_small(host) {
            _ if outnumbering.contains_key(host.name()) => false,
            true if host.adapters.len() >= possible => is_kin(host),
            true if traced.contains_key(host.name()) => true,
            true => is_rare && is_kin(host) && host.is_part_of(model) && is_in_the_row(host),
            false => is_kin(host) || host.is_part_of(model),
        };
        let nameless = group.present().map(|leaf| doubts.unnamed_on(leaf)).min().unwrap_or(0);
        let is_doubtful = |leaf: Option<usize>, port: Option<Port<'a>>| match (leaf, port) {
            (None, _) => {
                doubts.has_unseen_switches || !doubts.nameless_leaves.is_multiple_of(rails)
            }
            (_, Some(port)) if is_vacant(port) => false,
            (Some(leaf), _) => {
                doubts.unnamed_on(leaf) > nameless || self.switches[leaf].unexplored() > 0
            }
        };
        // An adapter without a name is the likelier cause, and no fault.
        let hiding = |leaf: Option<usize>, port: Option<Port<'a>>| match (leaf, port) {
            (None, _) => Some(Hiding::UnseenLeaf),
            (_, Some(port)) if port.is_unexplored() => Some(Hiding::Port(port.connector().key())),
            (Some(leaf), _) => (doubts.unnamed_on(leaf) <= nameless).then_some(Hiding::Leaf(leaf)),
        };

        let Shortage { lacks, hidden, .. } = shortage;
        for host in hosts().filter(|host| host.adapters.len() < expected && is_peer(host)) {
            let short = expected - host.adapters.len();
            let has = counts(host.adapters.iter().filter_map(|adapter| adapter.rail));
            let gaps = |rail| (expected / rails).saturating_sub(*has.get(&rail).unwrap_or(&0));
            let mut gaps: Vec<_> =
                (1..=rails).flat_map(|rail| std::iter::repeat_n(rail, gaps(rail))).collect();
            if gaps.len() != short {
                // It has strays as well, so its leaves do not show which adapters it lacks.
                if !group.leaves.iter().any(|&leaf| is_doubtful(leaf, None)) {
                    lacks.extend(
                        absent(host, model).map(|name| Lack { name, ..Lack::new(host, model) }),
                    );
                } else {
                    let hidings = group.leaves.iter().filter_map(|&leaf| hiding(leaf, None));
                    hidden.extend(hidings.map(|hiding| (hiding, host)));
                }
                continue;
            }
            let slot = host.slot().filter(|_| is_aligned && expected == rails);
            for (rail, name) in gaps.drain(..).zip(absent(host, model)) {
                let leaf = group.leaves[rail - 1];
                let node = leaf.map(|leaf| self.switches[leaf].node());
                let port = node.zip(slot).and_then(|(node, slot)| node.port(slot));
                if !is_doubtful(leaf, port) {
                    let rank = |name| model.adapters.iter().position(|it| it.name() == name);
                    lacks.push(Lack {
                        // A driver that lost a card has given its name to the next one.
                        name: name
                            .filter(|_| rank(name).map(|r| r * rails / expected + 1) == Some(rail)),
                        rail: Some(rail).filter(|_| group.is_numbered),
                        leaf: node,
                        port: port.filter(|&port| is_vacant(port)),
                        is_leaf_missing: leaf.is_none(),
                        ..Lack::new(host, model)
                    });
                } else {
                    hidden.extend(hiding(leaf, port).map(|hiding| (hiding, host)));
                }
            }
        }
    }

    /// Where most hosts have lost an adapter, the group's model is one of those, and only the ports
    /// show that the few with more are the whole ones. Gives the hosts whose lacks it has added.
    fn lacks_of_most<'s>(
        &'s self,
        group: &RailGroup,
        doubts: &Doubts<'_, 'a>,
        shortage: &mut Shortage<'s, 'a>,
    ) -> Traced<'s, 'a> {
        let kin = self.own_hosts(group).into_iter().filter(|host| host.is_one());
        let mut sizes = grouped(kin.map(|host| (host.adapters.len(), host)));
        let usual = self.hosts[group.model].adapters.len();
        let Some((_, full)) = sizes.pop_last().filter(|&(size, _)| size > usual) else {
            return Traced::new();
        };
        let short = Vec::from_iter(sizes.values().flatten().copied());
        let traced = self.traced(&short, &full, doubts, shortage);
        for mut hosts in sizes.into_values() {
            hosts.retain(|host| traced.contains_key(host.name()));
            self.lacks_beside(&hosts, &full, &traced, doubts, shortage);
        }
        traced
    }

    /// Without rails, the like of a host are those whose names differ only in their numbers.
    fn lacks_among<'s>(
        &self,
        kin: &[&'s Host<'a>],
        doubts: &Doubts<'_, 'a>,
        shortage: &mut Shortage<'s, 'a>,
    ) {
        let sizes = grouped(kin.iter().map(|&host| (host.adapters.len(), host)));
        for (&size, hosts) in &sizes {
            let mut hosts = hosts.clone();
            // The largest first, as those in between may have lost cables too.
            for (_, full) in sizes.range(size + 1..).rev() {
                let traced = self.traced(&hosts, full, doubts, shortage);
                let (cut, rest): (Vec<_>, _) =
                    hosts.iter().partition(|host| traced.contains_key(host.name()));
                self.lacks_beside(&cut, full, &traced, doubts, shortage);
                hosts = rest;
            }
            let alike = sizes[&size].len();
            // Many that are short alike were built so.
            let is_rare = |&(&expected, full): &(&usize, &Vec<_>)| {
                4 * alike <= full.len() || expected < 2 * size && alike < full.len().min(3)
            };
            if let Some((_, full)) = sizes.range(size + 1..=2 * size).find(is_rare) {
                self.lacks_beside(&hosts, full, &Traced::new(), doubts, shortage);
            }
        }
    }

    /// What `hosts` lack of the adapters that the `full` ones have.
    fn lacks_beside<'s>(
        &self,
        hosts: &[&'s Host<'a>],
        full: &[&'s Host<'a>],
        traced: &Traced<'_, 'a>,
        doubts: &Doubts<'_, 'a>,
        Shortage { lacks, hidden, .. }: &mut Shortage<'s, 'a>,
    ) {
        let Some(size) = hosts.first().map(|host| host.adapters.len()) else { return };
        let expected = full[0].adapters.len();
        let schemes = grouped(full.iter().map(|&host| (host.scheme(), host)));
        let mut schemes: Vec<_> = schemes.into_values().collect();
        schemes.sort_by_key(|alike| Reverse(alike.len()));
        let is_compact = median(full.iter().map(|host| counts(host.leaves()).len())) == Some(1);
        for &host in hosts {
            let mut models = schemes.iter().take(SCHEMES).map(|alike| alike[0]);
            let twin = models.find(|model| host.is_part_of(model) && host.is_made_as(model));
            let Some(model) = twin.or((expected < 2 * size).then_some(full[0])) else {
                continue;
            };
            if let Some(ports) = traced.get(host.name()).filter(|ports| !ports.is_empty()) {
                for (&port, name) in ports.iter().zip(absent(host, model)) {
                    if port.is_unexplored() {
                        hidden.push((Hiding::Port(port.key()), host));
                    } else {
                        let switch = self.switch(port.node()).filter(|_| host.rail_group.is_some());
                        let (leaf, rail) = (Some(port.node()), switch.and_then(|it| it.rail));
                        lacks.push(Lack {
                            name,
                            rail,
                            leaf,
                            port: Some(port),
                            ..Lack::new(host, model)
                        });
                    }
                }
                continue;
            }
            let leaves: Vec<_> = counts(host.leaves()).into_keys().collect();
            let unnamed: usize = leaves.iter().map(|&leaf| doubts.unnamed_on(leaf)).sum();
            let switches = || leaves.iter().map(|&leaf| &self.switches[leaf]);
            let may_be_unnamed = match is_compact {
                true => unnamed % expected >= expected - size,
                false => !doubts.unnamed.is_empty(),
            };
            if may_be_unnamed {
                continue;
            }
            let is_sure = if is_compact {
                hidden.extend(leaves.iter().map(|&leaf| (Hiding::Leaf(leaf), host)));
                switches().all(|leaf| leaf.unexplored() == 0)
                    && switches().any(|leaf| leaf.vacancies() > 0)
            } else {
                hidden.push((Hiding::Anywhere, host));
                !doubts.has_unseen_ports
            };
            let leaf = switches().next().filter(|_| is_compact && leaves.len() == 1);
            let lack =
                |name| Lack { name, leaf: leaf.map(|it| it.node()), ..Lack::new(host, model) };
            lacks.extend(absent(host, model).filter(|_| is_sure).map(lack));
        }
    }
}

/// Whether a port of it that gave no answer may lead to a leaf.
fn may_hide_leaf(switch: &Switch<'_>) -> bool {
    switch.unexplored() > 0 && (switch.tier != Some(1) || switch.endpoints == 0)
}

/// An entry for each adapter that `host` has fewer than `model`: its name, if that can be told.
fn absent<'s>(host: &'s Host<'_>, model: &'s Host<'_>) -> impl Iterator<Item = Option<&'s str>> {
    let is_named = model.scheme().is_some() && host.is_part_of(model);
    let names = model.adapters.iter().filter(move |theirs| {
        is_named && host.adapters.iter().all(|own| own.label() != theirs.label())
    });
    let names = names.map(|adapter| adapter.name()).chain(std::iter::repeat(None));
    names.take(model.adapters.len() - host.adapters.len())
}
