//! Brings the memory up to date with a look, and tells what happened.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use ibmad::types::{Change, Counter, Guid, Lid, LinkSpeed, LinkWidth};

use super::causes::Cause;
use super::{Cable, Device, Downs, Loss, Memory, cable_id, node_id};
use crate::health::Place;
use crate::monitor::event::Told;
use crate::monitor::time::{age, roughly};
use crate::monitor::{Event, EventKind, Settings};
use crate::names::host_name;
use crate::{Fabric, Link, Node, Port, PortKey, Readings};

/// So many LIDs at once were moved by the manager, which is one cause.
const MANY: usize = 4;

/// Nodes, and cables by their first ends.
#[derive(Default)]
struct Group {
    nodes: BTreeSet<Guid>,
    cables: Vec<PortKey>,
}

/// One update.
struct Update<'a> {
    memory: &'a mut Memory,
    settings: &'a Settings,
    now: SystemTime,
    is_sweep: bool,
    gone: Group,
    back: Group,
    new: Group,
    /// How each cable that is back had been lost.
    absences: BTreeMap<PortKey, Loss>,
    /// How often each cable went down and came up unseen.
    bounces: BTreeMap<PortKey, u64>,
    /// How often each cable went down by its own fault.
    flaps: BTreeMap<PortKey, u64>,
    /// The events, and those that come after the comings and goings.
    told: Vec<Told>,
    later: Vec<Told>,
}

impl Memory {
    /// Takes a fabric, if it has changed, and a sweep with the one before, if there was one.
    pub(in crate::monitor) fn update(
        &mut self,
        settings: &Settings,
        now: SystemTime,
        fabric: Option<&Fabric>,
        sweep: Option<(&Readings, Option<&Readings>)>,
    ) -> Vec<Told> {
        let is_first = self.nodes.is_empty();
        let mut update = Update {
            memory: self,
            settings,
            now,
            is_sweep: sweep.is_some(),
            gone: Group::default(),
            back: Group::default(),
            new: Group::default(),
            absences: BTreeMap::new(),
            bounces: BTreeMap::new(),
            flaps: BTreeMap::new(),
            told: Vec::new(),
            later: Vec::new(),
        };
        if let Some(fabric) = fabric {
            update.take_nodes(fabric);
            update.take_links(fabric, is_first);
            update.take_losses(fabric);
        }
        if let Some((readings, before)) = sweep {
            update.take_counters(readings, before);
        }
        if is_first { Vec::new() } else { update.tell() }
    }
}

impl Update<'_> {
    fn take_nodes(&mut self, fabric: &Fabric) {
        let mut moves = Vec::new();
        let is_own = |node: &Node<'_>| fabric.node(node.guid()) == Some(*node);
        for node in fabric.nodes().filter(is_own).filter(|node| !node.is_aggregation_node()) {
            let (guid, is_switch, host) = (node.guid(), node.is_switch(), host_name(node));
            let device = self.memory.nodes.entry(guid).or_insert_with(|| {
                self.new.nodes.insert(guid);
                Device { name: String::new(), is_switch, host: None, lids: Vec::new(), gone: None }
            });
            self.back.nodes.extend(device.gone.take().map(|_| guid));
            device.is_switch = is_switch;
            // A host that boots shows a factory's name at first.
            let mapped = self.settings.names.get(guid);
            let is_telling =
                node.description().is_some() && (host.is_some() || device.host.is_none());
            if is_telling || mapped.is_some() || device.name.is_empty() {
                device.name = Place::name_of(node, mapped);
                device.host = host.or(device.host.take());
            }
            for (port, lid) in node.end_ports().filter_map(|port| Some((port, port.lid()?))) {
                match device.lids.iter_mut().find(|(number, _)| *number == port.number()) {
                    Some((_, known)) if *known == lid => {}
                    Some((_, known)) => moves.push((port, std::mem::replace(known, lid), lid)),
                    None => device.lids.push((port.number(), lid)),
                }
            }
        }
        moves.retain(|(port, ..)| port.planes().next() == Some(*port));
        self.tell_moves(&moves);
    }

    fn tell_moves(&mut self, moves: &[(Port<'_>, Lid, Lid)]) {
        let place = |port: Port<'_>| {
            self.memory.place(port.node().guid(), Some(port.number()).filter(|&it| it != 0))
        };
        let event = |ends| Event::new(self.now, EventKind::LidMoved, ends);
        if moves.len() >= MANY {
            let affected = moves.iter().map(|&(port, ..)| place(port)).collect();
            let event =
                event(Vec::new()).saying(format_args!("{} ports have other LIDs", moves.len()));
            return self.later.push((Event { affected, ..event }, None));
        }
        for &(port, was, lid) in moves {
            let event = event(vec![place(port)]).saying(format_args!("from LID {was} to {lid}"));
            self.later.push((event, None));
        }
    }

    fn take_links(&mut self, fabric: &Fabric, is_first: bool) {
        let mut stripped = BTreeSet::new();
        for link in fabric.links() {
            let is_known = |end: &Port<'_>| {
                let guid = end.node().guid();
                self.memory.nodes.contains_key(&guid) && fabric.node(guid) == Some(end.node())
            };
            if !link.ends().iter().all(is_known) {
                continue;
            }
            let mut ends = link.ends();
            ends.sort_by_key(|end| (!end.node().is_switch(), end.key()));
            let ends = ends.map(Port::key);
            if self.memory.cables.get(&ends[0]).is_some_and(|cable| cable.ends == ends) {
                self.take_known_link(ends, link);
                continue;
            }
            for old in ends.map(|end| self.memory.unplug(end)).into_iter().flatten() {
                stripped.extend(old.ends.map(PortKey::node));
                if old.lost.is_none() {
                    let event =
                        Event::new(self.now, EventKind::LinkDown, self.memory.places(old.ends));
                    self.told.push((event.saying("recabled"), Some(cable_id(old.ends[0]))));
                }
            }
            let (mode, up_since) =
                (link.width().zip(link.speed()), (!is_first).then_some(self.now));
            let mut cable = Cable { ends, mode, lost: None, downs: Downs::default(), up_since };
            if !is_first {
                cable.downs.unsettle();
            }
            self.memory.plug(cable);
            self.new.cables.push(ends[0]);
        }
        self.drop_replaced(fabric, stripped);
    }

    fn take_known_link(&mut self, ends: [PortKey; 2], link: Link<'_>) {
        let Some(cable) = self.memory.cables.get_mut(&ends[0]) else { return };
        if let Some(loss) = cable.lost.take() {
            cable.up_since = Some(self.now);
            cable.downs.unsettle();
            self.absences.insert(ends[0], loss);
            self.back.cables.push(ends[0]);
        }
        let Some(mode) = link.width().zip(link.speed()) else { return };
        let Some(was) = cable.mode.replace(mode) else { return };
        let rate = |(width, speed): (LinkWidth, LinkSpeed)| speed.rate(width);
        let kind = match rate(mode).zip(rate(was)) {
            Some((now, before)) if now < before => EventKind::LinkSlowed,
            Some((now, before)) if now > before => EventKind::LinkFaster,
            _ => return,
        };
        let event = Event::new(self.now, kind, self.memory.places(ends));
        let change = format!("from {} {} to {} {}", was.0, was.1, mode.0, mode.1);
        self.later.push((event.saying(change), Some(cable_id(ends[0]))));
    }

    /// A node that is gone has been replaced once others have taken over its cables to switches.
    fn drop_replaced(&mut self, fabric: &Fabric, mut stripped: BTreeSet<Guid>) {
        stripped.retain(|&node| fabric.node(node).is_none());
        if stripped.is_empty() {
            return;
        }
        let memory = &mut *self.memory;
        for [near, far] in memory.cables.values().map(|cable| cable.ends.map(PortKey::node)) {
            for (node, _) in [(near, far), (far, near)].iter().filter(|it| memory.is_switch(it.1)) {
                stripped.remove(node);
            }
        }
        memory.nodes.retain(|node, _| !stripped.contains(node));
        let is_loose = |it: &&Cable| it.ends.iter().any(|end| stripped.contains(&end.node()));
        for end in Vec::from_iter(memory.cables.values().filter(is_loose).map(|it| it.ends[0])) {
            memory.unplug(end);
        }
    }

    fn take_losses(&mut self, fabric: &Fabric) {
        for (&guid, device) in &mut self.memory.nodes {
            if device.gone.is_none() && fabric.node(guid).is_none() {
                device.gone = Some(Loss::at(self.now, false));
                self.gone.nodes.insert(guid);
            }
        }
        let Memory { nodes, cables, .. } = &mut *self.memory;
        let is_switch = |end: PortKey| nodes.get(&end.node()).is_some_and(|it| it.is_switch);
        for (&first, cable) in cables {
            let ports = cable.ends.map(|end| fabric.port(end));
            if ports[0].and_then(Port::peer).is_some_and(|far| far.key() == cable.ends[1]) {
                continue;
            }
            let is_down = ports.iter().flatten().any(|port| port.is_down());
            let is_silent = !is_down && ports.iter().flatten().any(|port| port.is_unexplored());
            match &mut cable.lost {
                Some(loss) => {
                    loss.is_silent = is_silent;
                    // The hosts of a switch that has just booted get their time to follow it.
                    if self.back.nodes.contains(&first.node()) && !is_switch(cable.ends[1]) {
                        loss.since = self.now;
                    }
                }
                // Between two nodes that answer, a link that is up is only hard to see.
                None if !is_down && ports.iter().all(Option::is_some) => {}
                None => {
                    cable.lost = Some(Loss::at(self.now, is_silent));
                    if is_down {
                        cable.downs.see(self.now, self.is_sweep);
                    }
                    self.gone.cables.push(first);
                }
            }
        }
    }

    fn take_counters(&mut self, readings: &Readings, before: Option<&Readings>) {
        let Memory { nodes, cables, .. } = &mut *self.memory;
        let downs = |readings: &Readings, port| readings.get(port)?.get(Counter::LINK_DOWNED);
        let growth = |port| {
            let (now, was) = (downs(readings, port)?, downs(before?, port)?);
            match now.since(was) {
                Change::Grew(growth) => Some(growth),
                Change::Saturated => now.value().checked_sub(was.value()),
                _ => None,
            }
        };
        for (&first, cable) in cables {
            let is_switch = |end: &PortKey| nodes.get(&end.node()).is_some_and(|it| it.is_switch);
            let growths = cable.ends.map(|end| Some(end).filter(is_switch).and_then(growth));
            let unseen = cable.downs.settle(self.now, growths.map(|growth| growth.unwrap_or(0)));
            let flaps = match is_switch(&cable.ends[1]) {
                true => unseen,
                false => {
                    let own = downs(readings, cable.ends[1]).map(|count| count.value());
                    cable.downs.blame_on_cable(own, unseen)
                }
            };
            self.flaps.extend((flaps > 0).then_some((first, flaps)));
            if unseen > 0 && cable.lost.is_none() && !self.absences.contains_key(&first) {
                self.bounces.insert(first, unseen);
            }
        }
    }

    fn tell(mut self) -> Vec<Told> {
        for cause in self.memory.causes(&self.gone.nodes, &self.gone.cables) {
            let is_silent = self.is_silent(&cause, |cable| self.memory.cables.get(cable)?.lost);
            if let ([cable], false) = (&cause.shore[..], is_silent)
                && self.memory.cables.get(cable).is_some_and(|it| self.memory.is_trunk(it))
            {
                *self.flaps.entry(*cable).or_default() += 1;
            }
            let (event, id) =
                self.event(&cause, is_silent, EventKind::LinkDown, EventKind::NodeGone);
            let remark = if is_silent { "linked but silent" } else { "" };
            self.told.push((event.saying(remark), id));
        }
        self.tell_bounces();
        for cause in self.memory.causes(&self.back.nodes, &self.back.cables) {
            // A node that is back on other cables is told of with those.
            let Some(first) = cause.shore.first().or(cause.inner.first()) else { continue };
            let was_silent = self.is_silent(&cause, |cable| self.absences.get(cable).copied());
            let (event, id) =
                self.event(&cause, was_silent, EventKind::LinkUp, EventKind::NodeBack);
            let since = self.absences.get(first).map_or(self.now, |loss| loss.since);
            let absence = roughly(age(since, self.now));
            self.told.push((event.saying(format_args!("after {absence}")), id));
        }
        for cause in self.memory.causes(&self.new.nodes, &self.new.cables) {
            let (event, id) = self.event(&cause, false, EventKind::LinkUp, EventKind::NodeNew);
            let remark = if event.kind == EventKind::LinkUp { "new" } else { "" };
            self.told.push((event.saying(remark), id));
        }
        self.tell_flaps();
        self.told.append(&mut self.later);
        self.told
    }

    fn is_silent(&self, cause: &Cause, loss: impl Fn(&PortKey) -> Option<Loss>) -> bool {
        !cause.nodes.is_empty() && cause.shore.iter().filter_map(loss).any(|loss| loss.is_silent)
    }

    /// An adapter that went with its one cable may only be unplugged, so that is told of the link.
    fn event(
        &self,
        cause: &Cause,
        is_silent: bool,
        of_link: EventKind,
        of_node: EventKind,
    ) -> Told {
        let memory = &*self.memory;
        let head = cause.nodes.first().copied();
        let switch = head.filter(|&head| memory.is_switch(head));
        if let ([first], None) = (&cause.shore[..], switch)
            && let Some(cable) = memory.cables.get(first)
        {
            let kind = if is_silent { of_node } else { of_link };
            let mut ends = memory.places(cable.ends);
            if is_silent {
                ends.reverse();
            }
            let count =
                if kind == EventKind::LinkDown { cable.downs.ordinal() } else { String::new() };
            return (Event::new(self.now, kind, ends).saying(count), Some(cable_id(*first)));
        }
        let ends = Vec::from_iter(head.map(|head| memory.place(head, None)));
        let event = Event::new(self.now, of_node, ends).saying(memory.describe_company(cause));
        (Event { affected: memory.company(cause), ..event }, switch.map(node_id))
    }

    /// A switch all of whose trunks went down and came back once has rebooted.
    fn tell_bounces(&mut self) {
        if self.bounces.is_empty() {
            return;
        }
        let memory = &*self.memory;
        let (mut trunks, mut steady, mut nodes) =
            (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        for cable in memory.cables.values().filter(|cable| cable.lost.is_none()) {
            let (ends, bounces) = (cable.ends.map(PortKey::node), self.bounces.get(&cable.ends[0]));
            match (memory.is_trunk(cable), bounces) {
                (true, Some(1)) => ends.iter().for_each(|&it| *trunks.entry(it).or_insert(0) += 1),
                (true, _) => steady.extend(ends),
                (false, bounces) => nodes.extend(bounces.map(|_| ends[1])),
            }
        }
        nodes.extend(
            trunks.iter().filter(|&(it, &count)| count > 1 && !steady.contains(it)).map(|it| it.0),
        );
        for cause in memory.causes(&nodes, &Vec::from_iter(self.bounces.keys().copied())) {
            if cause.nodes.first().is_some_and(|&head| memory.is_switch(head)) {
                for cable in cause.shore.iter().chain(&cause.inner) {
                    self.flaps.remove(cable);
                }
            }
            let times = cause.shore.first().and_then(|cable| self.bounces.get(cable));
            let times =
                times.filter(|&&it| it > 1).map_or(String::new(), |it| format!("{it} times "));
            let (down, id) = self.event(&cause, false, EventKind::LinkDown, EventKind::NodeGone);
            let (up, _) = self.event(&cause, false, EventKind::LinkUp, EventKind::NodeBack);
            self.told.push((down.saying(format_args!("{times}since the last sweep")), None));
            self.told.push((up, id));
        }
    }

    fn tell_flaps(&mut self) {
        let (now, hold, mut begun) = (self.now, self.settings.hold, Vec::new());
        for (first, cable) in &mut self.memory.cables {
            if cable.downs.flap(now, self.flaps.get(first).copied().unwrap_or(0), hold) {
                begun.push(cable.ends);
            }
        }
        for ends in begun {
            let event = Event::new(now, EventKind::LinkFlapping, self.memory.places(ends));
            let remark = format!("down at least 3 times within {}", roughly(hold));
            self.told.push((event.saying(remark), Some(cable_id(ends[0]))));
        }
    }
}
