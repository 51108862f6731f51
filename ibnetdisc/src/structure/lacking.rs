//! Hosts with fewer adapters than their like.
//!
//! An adapter that has no name, or that did not answer, may be the one that a host seems to lack.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::rails::{RailGroup, SCHEMES};
use super::usual::{counts, grouped, median};
use super::{Host, Structure, is_vacant};
use crate::{Node, Port};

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
        let expected = model.adapters.len();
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

/// What could hide an adapter.
struct Doubts<'a> {
    /// The switch ports that lead to an adapter with no name, by leaf.
    unnamed: BTreeMap<usize, Vec<Port<'a>>>,
    /// How many leaves have no other adapters than those.
    nameless_leaves: usize,
    /// Whether a leaf may be there unseen.
    has_unseen_switches: bool,
    has_unseen_ports: bool,
}

impl Doubts<'_> {
    fn unnamed_on(&self, leaf: usize) -> usize {
        self.unnamed.get(&leaf).map_or(0, Vec::len)
    }
}

impl<'a> Structure<'a> {
    pub(crate) fn lacks(&self) -> Vec<Lack<'_, 'a>> {
        let plugs = self.unnamed.iter().filter_map(|port| port.peer());
        let unnamed =
            grouped(plugs.filter_map(|port| Some((self.switch_index(port.node())?, port))));
        let is_nameless =
            |(&leaf, on): (&usize, &Vec<_>)| self.switches[leaf].endpoints == on.len();
        let doubts = Doubts {
            nameless_leaves: unnamed.iter().filter(|&entry| is_nameless(entry)).count(),
            has_unseen_switches: (self.switches.iter())
                .any(|it| it.unexplored() > 0 && (it.tier != Some(1) || it.endpoints == 0)),
            has_unseen_ports: self.switches.iter().any(|switch| switch.unexplored() > 0),
            unnamed,
        };
        let railed = self.rail_groups.iter().flat_map(|group| self.lacks_on_rails(group, &doubts));
        let others = self.hosts.iter().filter(|host| host.rail_group.is_none() && host.is_one());
        let kinds = grouped(others.map(|host| (&host.stem, host)));
        railed.chain(kinds.values().flat_map(|kin| self.lacks_among(kin, &doubts))).collect()
    }

    fn lacks_on_rails(&self, group: &RailGroup, doubts: &Doubts<'a>) -> Vec<Lack<'_, 'a>> {
        let model = &self.hosts[group.model];
        let hosts = || group.hosts.iter().map(|&host| &self.hosts[host]);
        let (expected, rails) = (model.adapters.len(), group.leaves.len());
        let possible = expected * group.present().count() / rails;
        let full: Vec<_> = hosts().filter(|host| host.adapters.len() >= possible).collect();
        let slots: Vec<_> = full.iter().filter_map(|host| host.slot()).collect();
        let is_aligned = 2 * slots.len() > full.len();
        let is_kin = |host: &Host<'_>| host.stem == group.stem;
        let is_small = |host: &Host<'_>| 2 * host.adapters.len() <= expected;
        let smalls = hosts().filter(|host| is_kin(host) && is_small(host)).count();
        // With half of the adapters or fewer, only its name and its place tell it from a server.
        let is_in_the_row = |host: &Host<'_>| {
            let last = slots.iter().max().map(|last| last.saturating_add(1));
            !is_aligned || host.slot().is_some_and(|slot| Some(slot) <= last)
        };
        let is_peer = |host: &Host<'_>| match is_small(host) {
            true if host.adapters.len() >= possible => is_kin(host),
            true => {
                let is_rare = smalls == 1 || 3 * smalls <= full.len();
                is_rare && is_kin(host) && host.is_part_of(model) && is_in_the_row(host)
            }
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

        let mut lacks = Vec::new();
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
                }
            }
        }
        lacks
    }

    /// Without rails, the like of a host are those whose names differ only in their numbers.
    fn lacks_among<'s>(&self, kin: &[&'s Host<'a>], doubts: &Doubts<'a>) -> Vec<Lack<'s, 'a>> {
        let sizes = grouped(kin.iter().map(|&host| (host.adapters.len(), host)));
        let mut lacks = Vec::new();
        for (&size, hosts) in &sizes {
            // Many that are short alike were built so.
            let is_rare = |&(&expected, full): &(&usize, &Vec<_>)| {
                4 * hosts.len() <= full.len()
                    || expected < 2 * size && hosts.len() < full.len().min(3)
            };
            let Some((&expected, full)) = sizes.range(size + 1..=2 * size).find(is_rare) else {
                continue;
            };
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
                let leaves: Vec<_> = counts(host.leaves()).into_keys().collect();
                let unnamed: usize = leaves.iter().map(|&leaf| doubts.unnamed_on(leaf)).sum();
                let switches = || leaves.iter().map(|&leaf| &self.switches[leaf]);
                let is_sure = match is_compact {
                    true => {
                        unnamed % expected < expected - size
                            && switches().all(|leaf| leaf.unexplored() == 0)
                            && switches().any(|leaf| leaf.vacancies() > 0)
                    }
                    false => doubts.unnamed.is_empty() && !doubts.has_unseen_ports,
                };
                let leaf = switches().next().filter(|_| is_compact && leaves.len() == 1);
                let lack =
                    |name| Lack { name, leaf: leaf.map(|it| it.node()), ..Lack::new(host, model) };
                lacks.extend(absent(host, model).filter(|_| is_sure).map(lack));
            }
        }
        lacks
    }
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
