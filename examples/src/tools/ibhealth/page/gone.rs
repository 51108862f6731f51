//! Puts what is gone on the map, where it belongs.
//!
//! A saved fabric or a plan names a lost switch. Without either, the findings tell which ports led
//! to it. Its place then follows from its neighbours, and from the hosts that lack it.

use std::collections::{BTreeMap, BTreeSet};

use ibnetdisc::Fabric;
use ibnetdisc::health::symptom::{Figures, MemorySymptom, SilenceSymptom, StructureSymptom};
use ibnetdisc::health::{Finding, Place, Report, Severity, Task};
use ibnetdisc::names::NameMap;
use ibnetdisc::structure::Structure;

use super::map::{End, Map, Node, Switch};

const TIER_NAMES: [&str; 3] = ["leaf", "spine", "core"];

impl Map {
    /// Adds the boxes, adapters and cables that only the expected fabric has.
    pub(super) fn add_expected(&mut self, expected: &Fabric, fabric: &Fabric, names: &NameMap) {
        let structure = Structure::with_names(expected, names);
        let is_gone = |guid| fabric.node(guid).is_none();
        for chassis in expected.chassis().filter(|it| it.chips().all(|chip| is_gone(chip.guid()))) {
            // Another box on the same cables has replaced it.
            let far_ends = chassis.cables().flat_map(|cable| cable.ends());
            let mut live = far_ends.filter_map(|end| fabric.port(end.key())).peekable();
            if live.peek().is_some() && live.all(|port| port.peer().is_some()) {
                continue;
            }
            let mut node = Node::new(chassis, &structure, names);
            if let Some(switch) = &mut node.switch {
                switch.absent = true;
            }
            self.add_node(node, chassis);
        }
        for cable in expected.cables() {
            let [a, b] = cable.ends();
            let mut planes = a.connector_ports().filter_map(|port| fabric.port(port.key())?.peer());
            let is_there = planes.any(|peer| peer.connector().key() == b.connector().key());
            let is_drawn = |end: ibnetdisc::Port<'_>| self.has_node(end.node().guid());
            if !is_there && is_drawn(a) && is_drawn(b) {
                self.add_link([a, b], "not seen".to_owned(), true);
            }
        }
    }

    /// Adds the switches of a plan that are not in the fabric. Only a switch has several cables.
    pub(super) fn add_planned(&mut self, tasks: &[Task]) {
        let mut cables: BTreeMap<&str, Vec<&Place>> = BTreeMap::new();
        for task in tasks {
            let [a, b] = task.wanted() else { continue };
            for (end, far) in [(a, b), (b, a)] {
                if end.node().is_none() {
                    cables.entry(end.name()).or_default().push(far);
                }
            }
        }
        for (name, far_ends) in cables.into_iter().filter(|(_, far_ends)| far_ends.len() > 2) {
            let tier = self.tier_beyond(&far_ends);
            self.add_ghost(name, None, Switch { tier, ..Switch::default() });
        }
    }

    /// Adds each switch that a finding knows by the ports that led to it.
    pub(super) fn add_lost(&mut self, report: &Report) {
        for finding in report.findings() {
            let first = self.nodes.len();
            self.add_lost_of(finding);
            self.lost.insert(finding.id(), first..self.nodes.len());
        }
    }

    fn add_lost_of(&mut self, finding: &Finding) {
        for symptom in finding.symptoms() {
            match symptom.figures() {
                Figures::Memory(MemorySymptom::SwitchLost { ports, .. }) => {
                    self.add_behind(ports, symptom.place(), None, Switch::default());
                }
                Figures::Structure(StructureSymptom::LostSwitch {
                    tier,
                    pod,
                    rail_group,
                    rail,
                    ports,
                    ..
                })
                | Figures::Silence(SilenceSymptom::SilentSwitch {
                    tier,
                    pod,
                    rail_group,
                    rail,
                    ports,
                    ..
                }) => {
                    let place = Switch {
                        pod: *pod,
                        rail_group: *rail_group,
                        rail: *rail,
                        ..Switch::default()
                    };
                    self.add_behind(ports, None, *tier, place);
                }
                _ => {}
            }
        }
    }

    /// Adds the switch behind these ports, which only a memory can say is `known`.
    fn add_behind(
        &mut self,
        ports: &[Place],
        known: Option<&Place>,
        tier: Option<usize>,
        switch: Switch,
    ) {
        let is_drawn = known.is_some_and(|known| self.node_at(known).is_some());
        if is_drawn || ports.iter().any(|port| self.cable_at(port).is_some()) {
            return;
        }
        let tier = tier.map_or_else(
            || self.tier_beyond(&Vec::from_iter(ports)),
            |tier| tier.saturating_sub(1),
        );
        let node = match known {
            Some(known) => self.add_ghost(known.name(), known.node(), Switch { tier, ..switch }),
            None => {
                let name = format!("lost {}", TIER_NAMES.get(tier).unwrap_or(&"switch"));
                let after = ports.first().map(|port| self.before(port, tier));
                self.add_ghost(&name, None, Switch { tier, after, ..switch })
            }
        };
        for port in ports {
            self.add_missing(port, End::At { node, port: None, chip: 0 });
        }
    }

    /// Adds the cables to connect, and a stub for each other port at fault that has no link. Gives
    /// the cable of each task.
    pub(super) fn add_missing_cables(
        &mut self,
        report: &Report,
        tasks: &[Task],
    ) -> Vec<Option<usize>> {
        let cables = tasks.iter().map(|task| self.cable_of(task)).collect();
        let faults = report.findings().iter().filter(|it| it.severity() > Severity::Info);
        for place in faults.flat_map(Finding::culprits) {
            let is_switch = self.node_at(place).is_some_and(|node| self.switch(node).is_some());
            if is_switch && place.port().is_some() && self.cable_at(place).is_none() {
                self.add_missing(place, End::unknown());
            }
        }
        cables
    }

    fn cable_of(&mut self, task: &Task) -> Option<usize> {
        if !task.present().is_empty() {
            return task.present().iter().find_map(|place| self.cable_at(place));
        }
        let mut drawn = task.wanted().iter().filter_map(|place| self.cable_at(place));
        if let Some(cable) = drawn.find(|&cable| self.cables[cable].is_absent) {
            return Some(cable);
        }
        let (near, far) = (task.wanted().first()?, task.wanted().get(1));
        let cable = self.add_missing(near, far.map_or_else(End::unknown, |far| self.end(far)));
        far.iter().for_each(|far| self.note_place(far, cable));
        Some(cable)
    }

    /// The tier of a switch that has cables to these places.
    fn tier_beyond(&self, far_ends: &[&Place]) -> usize {
        let nodes = Vec::from_iter(far_ends.iter().filter_map(|place| self.node_at(place)));
        let tiers = nodes.iter().map(|&node| self.switch(node).map(|switch| switch.tier));
        match tiers.min() {
            // An adapter, or only nodes that are gone too.
            None | Some(None) => 0,
            Some(Some(0)) => 1,
            Some(Some(tier)) => tier - 1,
        }
    }

    /// The label of the switch of this tier that the nearest lower port leads to.
    fn before(&self, port: &Place, tier: usize) -> String {
        let Some(near) = self.node_at(port) else { return String::new() };
        let mut nearest = (None, String::new());
        for &cable in &self.nodes[near].cables {
            let [a, b] = &self.cables[cable].ends;
            let (own, far) = if a.node() == Some(near) { (a, b) } else { (b, a) };
            let far = far.node().and_then(|node| self.switch(node));
            if let Some(far) = far.filter(|far| far.tier == tier && !far.absent)
                && own.port() < port.port()
                && own.port() > nearest.0
            {
                nearest = (own.port(), far.label.clone());
            }
        }
        nearest.1
    }

    /// Gives each absent switch that has none the pod of its neighbours, and a leaf the place in
    /// its hosts' rail group that no other leaf has.
    pub(super) fn place_absent(&mut self, structure: &Structure<'_>) {
        let switches = || self.nodes.iter().filter_map(|node| node.switch.as_ref());
        let rails = BTreeSet::from_iter(switches().filter_map(|switch| switch.rail));
        let mut taken = BTreeSet::from_iter(switches().filter_map(|it| it.rail_group.zip(it.rail)));
        let hosts = structure.hosts().iter();
        let groups = BTreeMap::from_iter(hosts.map(|host| (host.name(), host.rail_group())));
        for node in 0..self.nodes.len() {
            if !self.switch(node).is_some_and(|switch| switch.absent && switch.tier < 2) {
                continue;
            }
            let ends = self.nodes[node].cables.iter().flat_map(|&it| &self.cables[it].ends);
            let mut neighbours = ends.filter_map(End::node).map(|far| &self.nodes[far]);
            let pod = neighbours.clone().find_map(|far| far.switch.as_ref()?.pod);
            let group = neighbours.find_map(|far| *groups.get(far.host.as_deref()?)?);
            let Some(switch) = &mut self.nodes[node].switch else { continue };
            switch.pod = switch.pod.or(pod);
            switch.rail_group = switch.rail_group.or(group);
            if let (Some(group), None) = (switch.rail_group, switch.rail) {
                switch.rail = rails.iter().copied().find(|&rail| taken.insert((group, rail)));
            }
        }
    }
}
