//! Whether a host with few adapters was built so, or has lost the cables of the others.
//!
//! Hosts of one kind are plugged in alike: on the same port of each rail's leaf, say, or on
//! neighbouring ports of one leaf. So one plug of a host says where its others belong. If those
//! ports have had a cable, or do not answer, the host is no smaller kind, unless hosts that are off
//! would leave the same ports dark.

use std::collections::{BTreeMap, BTreeSet};

use super::numbering::{are_in_a_row, is_no_name_missing, names_missing_before};
use super::usual::{commonest, counts, grouped};
use super::{Adapter, Host, Structure, Switch, is_vacant};
use crate::{Node, Port};

/// So few hosts with more adapters may be servers.
const FEW: usize = 2;

/// The hosts whose missing adapters have left a trace, by name. Each has the switch ports that
/// those were on, in the order of its like's adapters, or none if only their leaves are known.
pub(super) type Traced<'s, 'a> = BTreeMap<&'s str, Vec<Port<'a>>>;

/// What the ports say of the hosts that have few adapters.
#[derive(Default)]
pub(super) struct Traces<'s, 'a> {
    pub(super) sure: Traced<'s, 'a>,
    /// Their dark ports may have led to other hosts, though nothing else speaks for that.
    pub(super) likely: Traced<'s, 'a>,
    /// Their dark ports are as likely those of hosts that are off.
    pub(super) unclear: Vec<&'s Host<'a>>,
}

/// Where a host's plugs are, as seen from one of them: for each its switch, or `None` on the same
/// switch, and how many ports further.
type Footprint<'a> = Vec<(Option<Node<'a>>, i16)>;

/// What is where a host's other adapters would be.
enum Places<'a> {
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
    fn may_be_lost(&self) -> bool {
        matches!(self, Self::Traces(_) | Self::Anywhere { adds_up: true })
    }
}

type Judged<'s, 'a> = (&'s Host<'a>, Places<'a>);

/// Whether many of these have no room for more adapters, and so were built with few.
fn sit_side_by_side(judged: &[Judged<'_, '_>]) -> bool {
    let traced = judged.iter().filter(|(_, places)| places.may_be_lost()).count();
    let empty = judged.iter().filter(|(_, places)| matches!(places, Places::Empty)).count();
    4 * (judged.len() - traced - empty) > traced
}

impl<'a> Structure<'a> {
    /// Which of the `short` hosts were built as the `full` ones are. `is_dark` tells whether a port
    /// that is down has had a cable.
    pub(super) fn trace<'s>(
        &self,
        short: &[&'s Host<'a>],
        full: &[&Host<'a>],
        is_dark: &dyn Fn(Port<'a>) -> bool,
    ) -> Traces<'s, 'a> {
        let mut traces = Traces::default();
        if short.is_empty() || full.is_empty() {
            return traces;
        }
        let is_trace = |port: Port<'a>| port.is_unexplored() || (is_vacant(port) && is_dark(port));
        let habits = Habits::of(full);
        let (mut judged, mut unplaced) = (Vec::new(), Vec::new());
        for &host in short {
            match habits.places_of(host, &is_trace) {
                Some(places) => judged.push((host, places)),
                None => unplaced.push(host),
            }
        }
        judged.extend(habits.count_on_leaves(&unplaced, full, &is_trace));
        // The last whole hosts of a leaf may show a habit that the others never had.
        if sit_side_by_side(&judged) && is_no_name_missing([full, short].concat()) {
            let counted = habits.count_on_leaves(short, full, &is_trace);
            if counted.iter().all(|(_, places)| places.may_be_lost()) {
                judged =
                    short.iter().map(|&host| (host, Places::Anywhere { adds_up: true })).collect();
            }
        }

        // A dark port may be a host that is off if small hosts sit side by side, or if nearly all
        // hosts have one adapter and a few servers have two.
        let is_single = |(host, places): &&Judged<'s, 'a>| {
            host.adapters.len() == 1 && matches!(places, Places::Traces(_))
        };
        let singles = judged.iter().filter(is_single).count();
        let are_the_rule = singles > 4 * full.len() && singles > 4 * self.count_like(full[0]);
        let is_sure = !are_the_rule && !sit_side_by_side(&judged);

        judged.sort_by_key(|(host, _)| self.position_of(host));
        let are_neighbours = |(a, _): &Judged<'s, 'a>, (b, _): &Judged<'s, 'a>| {
            self.position_of(a) + 1 == self.position_of(b)
        };
        for row in judged.chunk_by(are_neighbours) {
            let has_traces = row.iter().any(|(_, places)| places.may_be_lost());
            let is_likely = has_traces && !self.may_be_hosts_that_are_off(row);
            for &(host, ref places) in row {
                match places {
                    Places::Traces(ports) if is_sure => {
                        traces.sure.insert(host.name(), ports.clone());
                    }
                    Places::Traces(ports) if is_likely => {
                        traces.likely.insert(host.name(), ports.clone());
                    }
                    Places::Anywhere { adds_up: true } if is_likely => {
                        traces.likely.insert(host.name(), Vec::new());
                    }
                    Places::Traces(_) | Places::Anywhere { .. } => traces.unclear.push(host),
                    Places::Empty | Places::Taken => {}
                }
            }
        }
        traces
    }

    /// Whether anything says that the traces beside some hosts, whose names follow each other, are
    /// of other hosts: some of them sit side by side, or as many names are missing among them.
    fn may_be_hosts_that_are_off(&self, row: &[Judged<'_, 'a>]) -> bool {
        let (first, last) = (self.position_of(row[0].0), self.position_of(row[row.len() - 1].0));
        let next = self.hosts.get(last + 1).filter(|next| are_in_a_row(&self.hosts[last], next));
        let hosts = Vec::from_iter(self.hosts[first.saturating_sub(1)..=last].iter().chain(next));
        let gaps = names_missing_before(&hosts).into_iter().skip(first.min(1));
        // A leaf holds no more, so a longer gap is only how the racks are numbered.
        let ports = plugs(row[0].0).first().map_or(0, |plug| plug.node().port_count());
        let missing: usize = gaps.map(|gap| if gap <= ports.into() { gap } else { 1 }).sum();
        // No name shows that the very last host is off.
        let at_the_end = usize::from(next.is_none());
        let traced = row.iter().filter(|(_, places)| places.may_be_lost()).count();
        sit_side_by_side(row) || missing + at_the_end >= traced
    }

    /// Where one of the hosts comes among them.
    fn position_of(&self, host: &Host<'a>) -> usize {
        self.host_index(host.adapters[0].port().node()).unwrap_or(0)
    }

    /// How many hosts of the whole fabric are named like this one, and have as many adapters.
    fn count_like(&self, model: &Host<'_>) -> usize {
        let kin = self.hosts.iter().filter(|host| host.stem == model.stem);
        kin.filter(|host| host.adapters.len() == model.adapters.len()).count()
    }

    /// The switches whose dark ports may show that these hosts have lost a cable: the leaves of
    /// their like, the bare ones if their group is short of a rail, and those that tell of half the rails.
    pub(crate) fn switches_beside(&self, hosts: &[&Host<'a>]) -> BTreeSet<usize> {
        let mut own = BTreeSet::new();
        for host in hosts {
            own.extend(host.leaves().map(|leaf| (leaf, &host.stem)));
        }
        let mut leaves = BTreeSet::new();
        for host in self.hosts.iter().filter(|host| host.is_one()) {
            if host.leaves().any(|leaf| own.contains(&(leaf, &host.stem))) {
                leaves.extend(host.leaves());
            }
        }
        let mut groups = hosts.iter().filter_map(|host| host.rail_group);
        if groups.any(|number| self.rail_groups[number - 1].is_short_of_a_rail()) {
            leaves.extend(self.bare_leaves());
        }
        leaves.extend(self.witnesses_of_halving(hosts));
        leaves
    }

    /// The leaves that are there, and have no host.
    pub(super) fn bare_leaves(&self) -> Vec<usize> {
        let is_bare = |switch: &Switch<'_>| switch.tier == Some(1) && switch.endpoints == 0;
        (0..self.switches.len()).filter(|&index| is_bare(&self.switches[index])).collect()
    }
}

/// How the hosts that have all their adapters are plugged in.
struct Habits<'s, 'a> {
    /// By a switch, the footprints that most of its hosts have, each with an adapter that it is
    /// seen from. Those that keep to one switch are also under `None`, which serves a switch that
    /// has no such host.
    footprints: BTreeMap<Option<Node<'a>>, Vec<(Footprint<'a>, &'s Adapter<'a>)>>,
    /// By a switch, the switch of each plug of most of its hosts.
    leaves: BTreeMap<Node<'a>, Vec<Node<'a>>>,
}

impl<'s, 'a> Habits<'s, 'a> {
    fn of(full: &[&'s Host<'a>]) -> Self {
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
    fn places_of(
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
    fn count_on_leaves<'h>(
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

/// The switch port that an adapter is plugged into.
fn plug<'a>(adapter: &Adapter<'a>) -> Option<Port<'a>> {
    adapter.port().peer().map(Port::connector)
}

fn plugs<'a>(host: &Host<'a>) -> Vec<Port<'a>> {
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
