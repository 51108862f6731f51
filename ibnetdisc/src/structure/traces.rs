//! Whether a host with few adapters was built so, or has lost the cables of the others.
//!
//! If the ports [where those belong](super::footprint) have had a cable, or do not answer, the host
//! is no smaller kind, unless hosts that are off would leave the same ports dark.

use std::collections::BTreeMap;

use super::footprint::{FEW, Habits, Judged, Places, Plugs, plugs};
use super::numbering::{are_in_a_row, is_no_name_missing, names_missing_before};
use super::usual::counts;
use super::{Host, Structure, is_vacant};
use crate::{Node, Port};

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
        let plugs = Plugs::of(&[full, short].concat());
        let mut judged = judge(short, full, &plugs, &is_trace);

        // A dark port may be a host that is off if small hosts sit side by side, or if nearly all
        // hosts have one adapter and a few servers have two.
        let is_single = |(host, places): &&Judged<'s, 'a>| {
            host.adapters.len() == 1 && matches!(places, Places::Traces(_))
        };
        let singles = judged.iter().filter(is_single).count();
        let are_the_rule = singles > 4 * full.len() && singles > 4 * self.count_like(full[0]);
        let may_be_sure = !are_the_rule && !sit_side_by_side(&judged);

        judged.sort_by_key(|(host, _)| self.position_of(host));
        let are_neighbours = |(a, _): &Judged<'s, 'a>, (b, _): &Judged<'s, 'a>| {
            self.position_of(a) + 1 == self.position_of(b)
        };
        for row in judged.chunk_by(are_neighbours) {
            let traced = row.iter().filter(|(_, places)| places.may_be_lost()).count();
            let missing = self.names_missing_in(row);
            // So it may if small hosts are common, and every other name of a row of them is missing.
            let are_every_other = 2 * singles > full.len() && traced > FEW && missing >= traced;
            let is_sure = may_be_sure && !are_every_other;
            // No name shows that the very last host is off.
            let at_the_end = usize::from(self.next_in_row(row[row.len() - 1].0).is_none());
            let is_likely = !sit_side_by_side(row) && missing + at_the_end < traced;
            for &(host, ref places) in row {
                // No other host fits between two whose names follow each other.
                let has_no_room = |ports: &[Port<'a>]| {
                    let is_inside = !ports.is_empty() && ports.iter().all(|&it| plugs.surround(it));
                    missing == 0 && is_inside && self.next_in_row(host).is_some()
                };
                match places {
                    Places::Traces(ports) if is_sure => {
                        traces.sure.insert(host.name(), ports.clone());
                    }
                    Places::Traces(ports) if is_likely || has_no_room(ports) => {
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

    /// How many names are missing among and around some hosts that follow each other.
    fn names_missing_in(&self, row: &[Judged<'_, 'a>]) -> usize {
        let (first, last) = (self.position_of(row[0].0), self.position_of(row[row.len() - 1].0));
        let next = self.next_in_row(&self.hosts[last]);
        let hosts = Vec::from_iter(self.hosts[first.saturating_sub(1)..=last].iter().chain(next));
        let gaps = names_missing_before(&hosts).into_iter().skip(first.min(1));
        // A leaf holds no more, so a longer gap is only how the racks are numbered.
        let ports = plugs(row[0].0).first().map_or(0, |plug| plug.node().port_count());
        gaps.map(|gap| if gap <= ports.into() { gap } else { 1 }).sum()
    }

    fn next_in_row(&self, host: &Host<'a>) -> Option<&Host<'a>> {
        self.hosts.get(self.position_of(host) + 1).filter(|next| are_in_a_row(host, next))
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
}

/// What is where the other adapters of each `short` host would be. `all` are the plugs of both kinds.
fn judge<'s, 'a>(
    short: &[&'s Host<'a>],
    full: &[&Host<'a>],
    all: &Plugs<'a>,
    is_trace: &dyn Fn(Port<'a>) -> bool,
) -> Vec<Judged<'s, 'a>> {
    let habits = Habits::of(full);
    let (mut judged, mut unplaced) = (Vec::new(), Vec::new());
    for &host in short {
        match habits.places_of(host, is_trace) {
            Some(places) => judged.push((host, places)),
            None => unplaced.push(host),
        }
    }
    judged.extend(habits.count_on_leaves(&unplaced, full, is_trace));

    if !sit_side_by_side(&judged) || !is_no_name_missing([full, short].concat()) {
        return judged;
    }

    // The last whole hosts of a leaf may show a habit that the others never had. But no name shows
    // that the hosts at the end of a row are off, so traces beyond the hosts prove nothing.
    let leaves = counts(short.iter().flat_map(|host| plugs(host)).map(Port::node));
    let traces = leaves.into_keys().flat_map(Node::ports).filter(|&port| is_trace(port));
    let (between, beyond): (Vec<_>, _) = traces.partition(|&port| all.surround(port));
    let counted = habits.count_on_leaves(short, full, is_trace);
    if between.len() < beyond.len() || counted.iter().any(|(_, places)| !places.may_be_lost()) {
        return judged;
    }
    short.iter().map(|&host| (host, Places::Anywhere { adds_up: true })).collect()
}
