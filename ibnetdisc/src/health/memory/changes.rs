//! Brings the known nodes and links up to date with a fabric.
//!
//! Afterwards, a known node is without a loss exactly if the fabric has it, and a known link is
//! without one exactly if nothing in the fabric speaks against it. Each step only changes the memory
//! and notes what it changed. `telling` finds the causes, once the counters are in too.

use std::collections::{BTreeMap, BTreeSet};

use super::Memory;
use super::known::{KnownLink, KnownNode, Loss};
use crate::fabric::LinkKind;
use crate::health::{Checkup, Place};
use crate::names::NameMap;
use crate::types::{Guid, Lid, LinkSpeed, LinkWidth};
use crate::{Fabric, Link, Node, Port, PortKey};

/// Nodes, and links by their first ends.
#[derive(Debug, Default)]
pub(super) struct Group {
    pub(super) nodes: BTreeSet<Guid>,
    pub(super) links: Vec<PortKey>,
}

/// What one look has changed. A link is named by its first end.
#[derive(Debug, Default)]
pub(super) struct Changes {
    pub(super) gone: Group,
    pub(super) back: Group,
    pub(super) new: Group,
    /// How each link that is back had been lost.
    pub(super) absences: BTreeMap<PortKey, Loss>,
    /// The fault's id and the ends of each link that was up, and one of whose ports now has another.
    pub(super) recabled: Vec<(String, [Place; 2])>,
    /// The links that run at another width or speed, with the old ones.
    pub(super) retrained: Vec<(PortKey, (LinkWidth, LinkSpeed))>,
    /// The end ports that have another LID, with the old and the new one.
    pub(super) moved: Vec<(PortKey, Lid, Lid)>,
    /// How often each link went down and came up again between two sweeps.
    pub(super) bounced: BTreeMap<PortKey, u64>,
    /// How often each switch rebooted between two sweeps.
    pub(super) rebooted: BTreeMap<Guid, u64>,
    /// How often each link went down where no reboot explains it.
    pub(super) flapped: BTreeMap<PortKey, u64>,
    /// The links whose errors have become a fault, and those whose errors no longer are one.
    pub(super) erring: Vec<PortKey>,
    pub(super) clean: Vec<PortKey>,
}

impl Memory {
    /// `is_sweep` tells whether counters were read during the same look.
    pub(super) fn compare(&mut self, look: &Checkup<'_>, is_sweep: bool, changes: &mut Changes) {
        // A job that was refreshed from a saved fabric has looked at its own links only.
        let (fabric, is_whole) = match look.job {
            Some(job) => (job.seen(), job.kept_part().is_none() || job.was_outdated()),
            None => (look.fabric, true),
        };
        let is_first = self.is_empty();
        let no_names = NameMap::new();
        self.take_nodes(fabric, look.names.unwrap_or(&no_names), changes);
        let mut displaced = BTreeSet::new();
        for link in fabric.links().filter(|&link| is_remembered(link)) {
            self.take_link(link, is_first, &mut displaced, changes);
        }
        self.drop_replaced(fabric, displaced);
        self.find_lost_links(fabric, is_whole, is_sweep, changes);
        self.find_lost_nodes(fabric, is_whole, changes);
        self.retired.retain(|&port| fabric.port(port).is_none_or(|port| port.peer().is_none()));
    }

    fn take_nodes(&mut self, fabric: &Fabric, names: &NameMap, changes: &mut Changes) {
        for node in fabric.nodes().filter(|node| node.owns_guid() && !node.is_aggregation_node()) {
            let known = self.known.nodes.entry(node.guid()).or_insert_with(|| {
                changes.new.nodes.insert(node.guid());
                Box::default()
            });
            if known.gone.take().is_some() {
                changes.back.nodes.insert(node.guid());
            }
            known.is_switch = node.is_switch();
            // Ids must last, so a box keeps its first chip even when that one is gone.
            if known.first_chip.is_none() && node.chassis().chips().len() > 1 {
                known.first_chip = Some(node.chassis().first_node().guid());
            }
            take_name(known, node, names);
            take_lids(known, node, changes);
        }
        // What is gone may be in a map that it was not seen with.
        for (&guid, known) in self.known.nodes.iter_mut().filter(|_| !names.is_empty()) {
            if let Some(name) = names.get(guid).filter(|_| fabric.node(guid).is_none()) {
                known.name = name.to_string();
            }
        }
    }

    /// Adds the nodes whose links had to make room for this one to `displaced`.
    fn take_link(
        &mut self,
        link: Link<'_>,
        is_first: bool,
        displaced: &mut BTreeSet<Guid>,
        changes: &mut Changes,
    ) {
        let now = self.clock.now();
        let ports = link.switch_first();
        let ends = ports.map(Port::key);
        let is_known = self.known.link_in(ends[0]).is_some_and(|old| old.ends.contains(&ends[1]));
        if !is_known {
            for end in ends {
                let Some(old) = self.known.unplug(end) else { continue };
                displaced.extend(old.ends.map(PortKey::node));
                if !old.is_lost() {
                    changes.recabled.push((old.id(), self.known.places(&old)));
                }
            }
            let mut new = KnownLink::new(ends);
            if !is_first {
                new.come_up(now);
            }
            self.known.plug(new);
            changes.new.links.push(ends[0]);
        }
        let Some(known) = self.known.link_in_mut(ends[0]) else { return };
        let first = known.ends[0];
        known.is_inside = link.kind() == LinkKind::InsideChassis;
        if known.connector.is_none() && ports[0].node().chassis().has_planes() {
            known.connector = Some(ports[0].connector().key());
        }
        if let Some(loss) = known.lost.take() {
            known.come_up(now);
            changes.absences.insert(first, loss);
            changes.back.links.push(first);
        }
        if let Some(mode) = link.width().zip(link.speed())
            && let Some(old) = known.retrain(mode)
        {
            changes.retrained.push((first, old));
        }
    }

    /// A node that is gone has been replaced once others have taken over its links to switches.
    fn drop_replaced(&mut self, fabric: &Fabric, mut displaced: BTreeSet<Guid>) {
        displaced.retain(|&node| fabric.node(node).is_none());
        if displaced.is_empty() {
            return;
        }
        for link in self.known.all_links() {
            let [near, far] = link.ends.map(PortKey::node);
            for (node, peer) in [(near, far), (far, near)] {
                if self.known.is_switch(peer) {
                    displaced.remove(&node);
                }
            }
        }
        self.known.remove_nodes(&displaced);
    }

    fn find_lost_links(
        &mut self,
        fabric: &Fabric,
        is_whole: bool,
        is_sweep: bool,
        changes: &mut Changes,
    ) {
        let (now, today) = (self.clock.now(), self.clock.time_of_day());
        for (&first, link) in &mut self.known.links {
            let ports = link.ends.map(|end| fabric.port(end));
            if ports[0].and_then(Port::peer).is_some_and(|far| far.key() == link.ends[1]) {
                continue;
            }
            let is_down = ports.iter().flatten().any(|port| port.is_down());
            if !is_down && !is_whole {
                continue;
            }
            let is_silent = !is_down && ports.iter().flatten().any(|port| port.is_unexplored());
            match &mut link.lost {
                Some(loss) => {
                    loss.is_silent = is_silent;
                    // Its switch has booted and it has not followed. That is a loss of its own,
                    // which a host gets its grace for.
                    if link.ends.iter().any(|end| changes.back.nodes.contains(&end.node())) {
                        loss.since = now;
                    }
                }
                // Between two nodes that answer, a link that is up is only hard to see.
                None if !is_down && ports.iter().all(Option::is_some) => {}
                None => {
                    link.lost = Some(Loss::at(now, is_silent));
                    if is_down {
                        link.downs_mut().see(today, is_sweep);
                    }
                    changes.gone.links.push(first);
                }
            }
        }
    }

    fn find_lost_nodes(&mut self, fabric: &Fabric, is_whole: bool, changes: &mut Changes) {
        // In a part of the fabric, only the links that are down tell a loss from what was not read.
        let mut lost_links: BTreeMap<Guid, usize> = BTreeMap::new();
        for end in self.known.lost_links().flat_map(|link| link.ends).filter(|_| !is_whole) {
            *lost_links.entry(end.node()).or_default() += 1;
        }
        for (&guid, node) in &mut self.known.nodes {
            let is_evident = is_whole || lost_links.get(&guid) > Some(&usize::from(node.is_switch));
            if node.gone.is_none() && is_evident && fabric.node(guid).is_none() {
                node.gone = Some(Loss::at(self.clock.now(), false));
                changes.gone.nodes.insert(guid);
            }
        }
    }
}

fn is_remembered(link: Link<'_>) -> bool {
    let is_known = |end: &Port<'_>| end.node().owns_guid() && !end.node().is_aggregation_node();
    link.carries_data() && link.ends().iter().all(is_known)
}

fn take_name(known: &mut KnownNode, node: Node<'_>, names: &NameMap) {
    let (mapped, host) = (names.get(node.guid()), names.host(node));
    // A host that boots shows its adapters' factory name at first, which must not replace its own.
    let is_telling = node.description().is_some() && (host.is_some() || known.host.is_none());
    if is_telling || mapped.is_some() || known.name.is_empty() {
        known.name = Place::named(node, mapped.or(node.description())).name;
    }
    if let Some(host) = host {
        known.host = Some(host.name().to_owned());
    }
}

fn take_lids(known: &mut KnownNode, node: Node<'_>, changes: &mut Changes) {
    for port in node.end_ports() {
        let Some(lid) = port.lid() else { continue };
        let Some((_, old)) = known.lids.iter_mut().find(|(number, _)| *number == port.number())
        else {
            known.lids.push((port.number(), lid));
            continue;
        };
        // The planes of a port have one LID between them.
        if *old != lid && port.planes().next() == Some(port) {
            changes.moved.push((port.key(), *old, lid));
        }
        *old = lid;
    }
}
