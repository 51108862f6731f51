//! Where a host's other adapters would be plugged in, and what is there.
//!
//! Hosts of one kind are plugged in alike: on the same port of each rail's leaf, say, or on
//! neighbouring ports of one leaf. So one plug of a host says where its others belong.

use std::collections::BTreeMap;

use super::numbering::is_no_name_missing;
use super::usual::{commonest, counts, grouped};
use super::{Adapter, Host, is_vacant};
use crate::{Node, Port};

/// So few hosts with more adapters may be servers.
pub(super) const FEW: usize = 2;

/// Where a host's plugs are, as seen from one of them: for each its switch, or `None` on the same
/// switch, and how many ports further.
type Footprint<'a> = Vec<(Option<Node<'a>>, i16)>;

/// What is where a host's other adapters would be.
pub(super) enum Places<'a> {
    /// Ports that have had a cable, or do not answer.
    Traces(Vec<Port<'a>>),
    /// Ports that were never used, as beside a host that was built with few adapters.
    Empty,
    /// Other cables, or no such ports.
    Taken,
    /// They may be anywhere on some leaves, and those have traces. If it `adds_up`, they have just
    /// as many as hosts lack.
    Anywhere { adds_up: bool },
}

impl Places<'_> {
    pub(super) fn may_be_lost(&self) -> bool {
        matches!(self, Self::Traces(_) | Self::Anywhere { adds_up: true })
    }
}

pub(super) type Judged<'s, 'a> = (&'s Host<'a>, Places<'a>);

/// How the hosts that have all their adapters are plugged in.
pub(super) struct Habits<'s, 'a> {
    /// By a switch, the footprints that most of its hosts have, each with an adapter that it is
    /// seen from. Those that keep to one switch are also under `None`, which serves a switch that
    /// has no such host.
    footprints: BTreeMap<Option<Node<'a>>, Vec<(Footprint<'a>, &'s Adapter<'a>)>>,
    /// By a switch, the switch of each plug of most of its hosts.
    leaves: BTreeMap<Node<'a>, Vec<Node<'a>>>,
}

impl<'s, 'a> Habits<'s, 'a> {
    pub(super) fn of(full: &[&'s Host<'a>]) -> Self {
        let (mut views, mut leaves) = (Vec::new(), Vec::new());
        for host in full {
            let plugs = plugs(host);
            if !host.is_one() || plugs.len() < host.adapters.len() {
                continue;
            }
            let on = counts(plugs.iter().map(|plug| plug.node()));
            for adapter in &host.adapters {
                let Some(from) = plug(adapter) else { continue };
                let view = (host.name(), footprint(&plugs, from), adapter);
                if on.len() == 1 {
                    views.push((None, view.clone()));
                }
                views.push((Some(from.node()), view));
            }
            let mut all = Vec::from_iter(plugs.iter().map(|plug| plug.node()));
            all.sort();
            leaves.extend(on.into_keys().map(|leaf| (leaf, all.clone())));
        }

        let mut habits = Self { footprints: BTreeMap::new(), leaves: BTreeMap::new() };
        for (key, views) in grouped(views) {
            let hosts = counts(views.iter().map(|view| view.0)).len();
            let alike = grouped(views.into_iter().map(|(_, print, adapter)| (print, adapter)));
            let usual = habits.footprints.entry(key).or_default();
            for (print, adapters) in alike {
                if 4 * adapters.len() >= 3 * hosts {
                    usual.push((print, adapters[0]));
                }
            }
        }
        for (leaf, lists) in grouped(leaves) {
            let hosts = lists.len();
            if let Some((usual, _)) = commonest(lists).filter(|&(_, count)| 2 * count > hosts) {
                habits.leaves.insert(leaf, usual);
            }
        }
        habits
    }

    /// What is in the ports that a host leaves open of its like's footprint, if they have one.
    pub(super) fn places_of(
        &self,
        host: &Host<'a>,
        is_trace: &dyn Fn(Port<'a>) -> bool,
    ) -> Option<Places<'a>> {
        let (first, own) = (host.adapters.first()?, plugs(host));
        let from = plug(first)?;
        let usual = self.footprints.get(&Some(from.node())).or(self.footprints.get(&None))?;
        if usual.is_empty() {
            return None;
        }
        // The adapter's name says which plug of its host it is, unless it was numbered anew.
        let is_named = usual.iter().any(|(_, seen_from)| seen_from.label() == first.label());
        let mut places = Places::Taken;
        for (print, seen_from) in usual {
            if is_named && seen_from.label() != first.label() {
                continue;
            }
            let Some(mut ports) = ports_of(print, from) else { continue };
            ports.retain(|port| !own.contains(port));
            if ports.len() + own.len() != print.len() {
                continue;
            }
            if ports.iter().all(|&port| is_trace(port)) {
                return Some(Places::Traces(ports));
            }
            if ports.iter().all(|&port| is_vacant(port)) {
                places = Places::Empty;
            }
        }
        Some(places)
    }

    /// Where hosts take any port of their leaves, only the number of traces on each can tell.
    pub(super) fn count_on_leaves<'h>(
        &self,
        hosts: &[&'h Host<'a>],
        full: &[&Host<'a>],
        is_trace: &dyn Fn(Port<'a>) -> bool,
    ) -> Vec<Judged<'h, 'a>> {
        if hosts.is_empty() {
            return Vec::new();
        }
        let gaps = Vec::from_iter(hosts.iter().map(|&host| (host, self.gaps_of(host))));
        let wanted = counts(gaps.iter().filter_map(|(_, gaps)| gaps.as_ref()).flatten().copied());
        let traces = |leaf: Node<'a>| leaf.ports().filter(|&port| is_trace(port)).count();
        let spare = |leaf| traces(leaf).checked_sub(wanted.get(&leaf).copied().unwrap_or(0));

        // Where they take any leaf as well, only the number on all the leaves together can.
        let all = [full, hosts].concat();
        let leaves = counts(all.iter().flat_map(|host| plugs(host)).map(Port::node));
        let on_all: usize = leaves.into_keys().map(traces).sum();
        let is_none_off = is_no_name_missing(all);
        let size = full[0].adapters.len();
        let lacking: usize = hosts.iter().map(|it| size.saturating_sub(it.adapters.len())).sum();

        let mut judged = Vec::new();
        for (host, gaps) in gaps {
            let own = plugs(host);
            // The other traces must be hosts that are off, and those leave as many on each leaf.
            let adds_up = |leaf: Node<'a>| match (spare(leaf), spare(own[0].node())) {
                (Some(there), Some(here)) if leaf != own[0].node() => there >= here,
                (Some(there), Some(_)) => there.is_multiple_of(self.leaves[&leaf].len()),
                _ => false,
            };
            let places = match gaps {
                Some(gaps) if gaps.iter().copied().all(adds_up) => Places::Traces(Vec::new()),
                Some(gaps) if gaps.iter().any(|&leaf| traces(leaf) == 0) => Places::Taken,
                Some(_) => Places::Anywhere { adds_up: false },
                None if on_all == 0 || (full.len() <= FEW && on_all < lacking) => Places::Taken,
                None => Places::Anywhere { adds_up: on_all == lacking && is_none_off },
            };
            judged.push((host, places));
        }
        judged
    }

    /// The switch of each plug that a host lacks, if those that it has are where its like's are.
    fn gaps_of(&self, host: &Host<'a>) -> Option<Vec<Node<'a>>> {
        let own = plugs(host);
        let mut gaps = self.leaves.get(&own.first()?.node())?.clone();
        for plug in own {
            gaps.remove(gaps.iter().position(|&leaf| leaf == plug.node())?);
        }
        Some(gaps)
    }
}

/// The switch ports that some hosts are plugged into, by switch.
pub(super) struct Plugs<'a>(BTreeMap<Node<'a>, Vec<Port<'a>>>);

impl<'a> Plugs<'a> {
    pub(super) fn of(hosts: &[&Host<'a>]) -> Self {
        Self(grouped(hosts.iter().flat_map(|host| plugs(host)).map(|plug| (plug.node(), plug))))
    }

    /// Whether some come before a port on its switch, and some after it.
    pub(super) fn surround(&self, port: Port<'a>) -> bool {
        let plugs = self.0.get(&port.node()).map_or(&[][..], Vec::as_slice);
        plugs.iter().any(|plug| plug.number() < port.number())
            && plugs.iter().any(|plug| plug.number() > port.number())
    }
}

/// The switch port that an adapter is plugged into.
fn plug<'a>(adapter: &Adapter<'a>) -> Option<Port<'a>> {
    adapter.port().peer().map(Port::connector)
}

pub(super) fn plugs<'a>(host: &Host<'a>) -> Vec<Port<'a>> {
    host.adapters.iter().filter_map(plug).collect()
}

fn footprint<'a>(plugs: &[Port<'a>], from: Port<'a>) -> Footprint<'a> {
    let mut print = Footprint::new();
    for plug in plugs {
        let switch = Some(plug.node()).filter(|&switch| switch != from.node());
        print.push((switch, i16::from(plug.number()) - i16::from(from.number())));
    }
    print
}

/// The ports that a footprint covers, if the switches have them.
fn ports_of<'a>(print: &Footprint<'a>, from: Port<'a>) -> Option<Vec<Port<'a>>> {
    let mut ports = Vec::new();
    for &(switch, further) in print {
        let number = u8::try_from(i16::from(from.number()) + further).ok()?;
        ports.push(switch.unwrap_or(from.node()).port(number).filter(|it| it.takes_cable())?);
    }
    Some(ports)
}
