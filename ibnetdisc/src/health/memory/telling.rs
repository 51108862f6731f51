//! Makes one event of each cause, and holds each down against the link or switch that caused it.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::changes::Changes;
use super::event::Told;
use super::known::{Cause, Known, KnownLink, Loss};
use super::time::roughly;
use super::{Event, EventKind, Memory};
use crate::PortKey;
use crate::health::symptom::company;
use crate::health::{Place, Severity};

/// So many LIDs at once were moved by the manager, which is one cause.
const MANY_LIDS: usize = 4;

/// The kinds of event for a link and for a node.
#[derive(Clone, Copy)]
struct Direction {
    link: EventKind,
    node: EventKind,
}

const GOING: Direction = Direction { link: EventKind::LinkDown, node: EventKind::NodeGone };
const RETURNING: Direction = Direction { link: EventKind::LinkUp, node: EventKind::NodeBack };
const ARRIVING: Direction = Direction { link: EventKind::LinkUp, node: EventKind::NodeNew };

impl Memory {
    pub(super) fn tell(&mut self, changes: &Changes) -> Vec<Told> {
        let mut told = Vec::new();
        for (id, ends) in &changes.recabled {
            // The planes of a cable are recabled together.
            if told.last().is_none_or(|last: &Told| last.fault.as_ref() != Some(id)) {
                let event = self.event(EventKind::LinkDown, ends.clone()).saying("recabled");
                told.push(event.explaining(id.clone()));
            }
        }
        let departures = self.known.causes(&changes.gone.nodes, &changes.gone.links);
        self.tell_departures(&departures, &mut told);
        self.tell_bounces(changes, &mut told);
        self.tell_arrivals(changes, &mut told);
        self.blame(changes, &departures, &mut told);
        self.tell_lids(changes, &mut told);
        self.tell_rates(changes, &mut told);
        self.tell_errors(changes, &mut told);
        told
    }

    fn event(&self, kind: EventKind, ends: impl Into<Vec<Place>>) -> Event {
        Event::new(self.clock.time_of_day(), kind, ends)
    }

    fn link_event(&self, kind: EventKind, link: &KnownLink) -> Told {
        let mut event = self.event(kind, self.known.places(link));
        if kind == EventKind::LinkDown {
            event = event.saying(link.downs().ordinal());
        }
        event.explaining(link.id())
    }

    /// The event of a cause. One without a cable, such as an adapter on another subnet, has none.
    fn event_of(&self, cause: &Cause, direction: Direction, is_silent: bool) -> Option<Told> {
        let known = &self.known;
        if let Some(&switch) = cause.switches().first() {
            let event = self.event(direction.node, [known.node_place(switch)]);
            let others = cause.nodes()[1..].iter().map(|&node| known.node_place(node));
            let (switches, cables) = (cause.switch_count() - 1, known.count_cables(cause.border()));
            let event = event.saying(company(switches, cause.adapters().len(), cables));
            return Some(event.affecting(others.collect()).explaining(known.switch_id(switch)));
        }
        // An adapter that went with its one cable may only be unplugged, so that is told of the link.
        if let [first] = cause.border() {
            let link = known.link_in(*first)?;
            if !is_silent {
                return Some(self.link_event(direction.link, link));
            }
            let [switch, adapter] = known.places(link);
            return Some(self.event(direction.node, [adapter, switch]).explaining(link.id()));
        }
        let &adapter = cause.adapters().first().filter(|_| !cause.border().is_empty())?;
        let mut host = known.node_place(adapter);
        if let Some(name) = known.host_name(adapter) {
            host.name = name.to_owned();
        }
        let adapters = cause.adapters().iter().map(|&adapter| known.node_place(adapter));
        let event = self.event(direction.node, [host]).affecting(adapters.collect());
        Some(event.saying(company(0, cause.adapters().len(), 0)).explaining(None))
    }

    fn tell_departures(&self, departures: &[Cause], told: &mut Vec<Told>) {
        let mut hosts_on = None;
        for cause in departures {
            let is_silent = is_silent(cause, |first| self.known.link_in(*first)?.lost);
            // A host that still has a link is not gone, however many others it has lost.
            if let (true, Some(&adapter)) = (cause.switches().is_empty(), cause.adapters().first())
                && cause.border().len() > 1
                && !is_silent
                && (hosts_on.get_or_insert_with(|| self.known.hosts_with_links()))
                    .contains_key(&self.known.host_key(adapter))
            {
                let links = cause.border().iter().filter_map(|first| self.known.link_in(*first));
                told.extend(links.map(|link| self.link_event(EventKind::LinkDown, link)));
            } else if let Some(departure) = self.event_of(cause, GOING, is_silent) {
                told.push(if is_silent {
                    departure.saying("linked but silent")
                } else {
                    departure
                });
            }
        }
    }

    fn tell_bounces(&self, changes: &Changes, told: &mut Vec<Told>) {
        let links: Vec<_> = changes.bounced.keys().copied().collect();
        // The adapters of a leaf that rebooted went with it, and so did those of a host that did.
        let mut nodes: BTreeSet<_> = changes.rebooted.keys().copied().collect();
        for link in links.iter().filter_map(|first| self.known.link_in(*first)) {
            if !self.known.is_trunk(link) && !changes.flapped.contains_key(&link.ends[0]) {
                nodes.insert(link.ends[1].node());
            }
        }
        for cause in self.known.causes(&nodes, &links) {
            let times = match cause.switches().first() {
                Some(switch) => changes.rebooted.get(switch),
                None => cause.border().first().and_then(|first| changes.bounced.get(first)),
            };
            let remark = match times {
                Some(times @ 2..) => format!("{times} times since the last sweep"),
                _ => "since the last sweep".to_owned(),
            };
            if let Some(down) = self.event_of(&cause, GOING, false) {
                told.push(down.event.saying(remark).explaining(None));
            }
            told.extend(self.event_of(&cause, RETURNING, false));
        }
    }

    fn tell_arrivals(&self, changes: &Changes, told: &mut Vec<Told>) {
        for cause in self.known.causes(&changes.back.nodes, &changes.back.links) {
            // A node that is back on other cables is told of with those.
            let mut links = cause.border().iter().chain(cause.inner());
            let Some(absence) = links.find_map(|first| changes.absences.get(first)) else {
                continue;
            };
            let was_silent = is_silent(&cause, |first| changes.absences.get(first).copied());
            let remark = format!("after {}", roughly(self.age(absence.since)));
            told.extend(self.event_of(&cause, RETURNING, was_silent).map(|it| it.saying(remark)));
        }
        for cause in self.known.causes(&changes.new.nodes, &changes.new.links) {
            let Some(arrival) = self.event_of(&cause, ARRIVING, false) else { continue };
            let is_of_link = arrival.event.kind == EventKind::LinkUp;
            told.push(if is_of_link { arrival.saying("new") } else { arrival });
        }
    }

    /// Counts the flaps of links and the reboots of switches, and tells of links that begin to flap.
    fn blame(&mut self, changes: &Changes, departures: &[Cause], told: &mut Vec<Told>) {
        let (mut flaps, mut reboots) = (changes.flapped.clone(), changes.rebooted.clone());
        for cause in departures {
            if is_silent(cause, |first| self.known.link_in(*first)?.lost) {
                continue;
            }
            match (cause.border(), cause.switches().first()) {
                // Whether a host's link was pulled shows only when its adapter can be read again.
                ([first], _) => {
                    if self.known.link_in(*first).is_some_and(|it| self.known.is_trunk(it)) {
                        *flaps.entry(*first).or_default() += 1;
                    }
                }
                (_, Some(&switch)) => *reboots.entry(switch).or_default() += 1,
                (_, None) => {}
            }
        }
        let with_switch = self.known.lost_links().filter(|it| self.known.lost_with(it).is_some());
        for first in with_switch.map(|link| link.ends[0]).collect::<Vec<_>>() {
            let Some(link) = self.known.links.get_mut(&first) else { continue };
            let is_news = !std::mem::replace(&mut link.downs_mut().went_with_switch, true);
            // An earlier look may have seen this link go down, and not yet its switch.
            if let Some(loss) = link.lost.filter(|_| is_news) {
                link.downs_mut().flaps.retract(loss.since);
            }
        }

        let now = self.clock.now();
        for (guid, node) in &mut self.known.nodes {
            node.reboots.add(reboots.get(guid).copied().unwrap_or(0), now, &self.rules);
        }
        let mut flapping = Vec::new();
        for (first, link) in &mut self.known.links {
            let new = flaps.get(first).copied().unwrap_or(0);
            let has_flaps = new > 0 || link.downs.is_some();
            if has_flaps && link.downs_mut().flaps.add(new, now, &self.rules) {
                flapping.push(*first);
            }
        }
        // Where one down is a fault, the event of that down has said it all.
        let (times, hold) = (self.rules.repeats, roughly(self.rules.hold));
        for link in self.known.one_of_each_cable(&flapping).filter(|_| times > 1) {
            let remark = format!("down at least {times} times within {hold}");
            told.push(self.link_event(EventKind::LinkFlapping, link).saying(remark));
        }
    }

    fn tell_lids(&self, changes: &Changes, told: &mut Vec<Told>) {
        if changes.moved.len() >= MANY_LIDS {
            let ports = changes.moved.iter().map(|&(port, ..)| self.known.place(port));
            let event = self.event(EventKind::LidMoved, []).affecting(ports.collect());
            let remark = format!("{} ports have other LIDs", changes.moved.len());
            return told.push(event.saying(remark).explaining(None));
        }
        for &(port, old, new) in &changes.moved {
            let event = self.event(EventKind::LidMoved, [self.known.place(port)]);
            told.push(event.saying(format_args!("from LID {old} to {new}")).explaining(None));
        }
    }

    fn tell_rates(&self, changes: &Changes, told: &mut Vec<Told>) {
        let mut cables = HashSet::default();
        for (first, (old_width, old_speed)) in &changes.retrained {
            let Some(link) = self.known.link_in(*first) else { continue };
            let Some((width, speed)) = link.mode else { continue };
            let kind = match speed.rate(width).zip(old_speed.rate(*old_width)) {
                Some((new, old)) if new < old => EventKind::LinkSlowed,
                Some((new, old)) if new > old => EventKind::LinkFaster,
                _ => continue,
            };
            if cables.insert(link.cable()) {
                let remark = format!("from {old_width} {old_speed} to {width} {speed}");
                told.push(self.link_event(kind, link).saying(remark));
            }
        }
    }

    fn tell_errors(&self, changes: &Changes, told: &mut Vec<Told>) {
        let now = self.clock.now();
        for link in self.known.one_of_each_cable(&changes.erring) {
            let mut worst = None;
            for (&end, counts) in link.ends.iter().zip(&link.counts) {
                for (counter, burst) in counts.faults() {
                    let rank: (Severity, u64) = (burst.severity, burst.growth);
                    if worst.as_ref().is_none_or(|(worst, _)| rank > *worst) {
                        worst = Some((rank, burst.rise(counter).symptom(self.known.place(end))));
                    }
                }
            }
            let began = self.link_event(EventKind::ErrorsBegan, link);
            told.extend(worst.map(|(_, symptom)| began.saying(symptom)));
        }
        for link in self.known.one_of_each_cable(&changes.clean) {
            let quiet = link.counts.iter().filter_map(|counts| counts.quiet_for(now)).min();
            let remark = format!("for {}", roughly(quiet.unwrap_or(self.rules.hold)));
            told.push(self.link_event(EventKind::ErrorsEnded, link).saying(remark));
        }
    }
}

/// Whether the nodes of a cause are, or were, linked and yet do not answer.
fn is_silent(cause: &Cause, loss: impl Fn(&PortKey) -> Option<Loss>) -> bool {
    !cause.nodes().is_empty() && cause.border().iter().filter_map(loss).any(|loss| loss.is_silent)
}

impl Told {
    fn saying(self, remark: impl std::fmt::Display) -> Self {
        Self { event: self.event.saying(remark), ..self }
    }
}

impl Known {
    /// Links inside a director are no cables.
    pub(super) fn count_cables(&self, links: &[PortKey]) -> usize {
        links.iter().filter_map(|first| self.link_in(*first)).filter(|it| !it.is_inside).count()
    }

    fn one_of_each_cable(&self, links: &[PortKey]) -> impl Iterator<Item = &KnownLink> {
        let mut cables = HashSet::default();
        let links = links.iter().filter_map(|first| self.link_in(*first));
        links.filter(move |link| cables.insert(link.cable()))
    }
}
