//! Where on the map each finding is.

use std::collections::BTreeSet;

use ibnetdisc::health::{Check, Finding, Place};
use ibnetdisc::names::host_list;
use serde::Serialize;

use super::map::Map;

/// What the page adds to one finding.
#[derive(Serialize)]
pub(super) struct Marks {
    culprits: Spots,
    victims: Spots,
    /// What has its colour while no finding is chosen.
    shown: Spots,
    host_list: String,
}

/// Switches and cables, by their positions in the map. The first switch is the one to go to.
#[derive(Clone, Default, Serialize)]
struct Spots {
    switches: Vec<usize>,
    links: BTreeSet<usize>,
}

impl Marks {
    /// `cables` are those of the finding's tasks.
    pub(super) fn new(finding: &Finding, cables: &[usize], map: &Map) -> Self {
        let mut culprits = Spots::of(finding.culprits(), map);
        let mut victims = Spots::of(finding.victims(), map);
        let mut shown = Spots { switches: Vec::new(), links: culprits.links.clone() };
        for &cable in cables {
            culprits.links.insert(cable);
            shown.links.insert(cable);
            // Hosts are not drawn, so the leaf stands for the cable of one.
            if let [leaf] = Vec::from_iter(map.switches_of(cable))[..] {
                culprits.add_switch(leaf);
            }
        }
        if finding.check() == Check::MissingUplink {
            // The cables have two ends, but it is the lower switches that lack them.
            let tier = |&node: &usize| map.switch(node).map(|switch| switch.tier);
            let lowest = culprits.switches.iter().map(tier).min().flatten();
            victims.switches.extend(culprits.switches.iter().filter(|node| tier(node) != lowest));
            culprits.switches.retain(|node| tier(node) == lowest);
        }
        culprits.switches.extend(map.lost.get(&finding.id()).cloned().unwrap_or_default());
        let is_absent = |&node: &usize| map.switch(node).is_some_and(|switch| switch.absent);
        let ends = culprits.links.iter().flat_map(|&cable| map.switches_of(cable));
        let lost = BTreeSet::from_iter(ends.chain(culprits.switches.clone()).filter(is_absent));
        if !lost.is_empty() {
            // The ports that led to a lost switch are only its witnesses.
            let witnesses = std::mem::replace(&mut culprits.switches, Vec::from_iter(lost));
            for switch in witnesses {
                victims.add_switch(switch);
            }
            let cables = culprits.switches.iter().flat_map(|&node| &map.nodes[node].cables);
            culprits.links.extend(cables);
            shown = culprits.clone();
        } else if finding.check() == Check::RouteImbalance {
            // The manager routed the whole fabric so, and only the worst port is worth a look.
            let worst = finding.symptoms().iter().filter_map(|symptom| symptom.place()).take(1);
            shown = Spots::of(worst, map);
        } else {
            let whole = finding.culprits().iter().filter(|place| place.port().is_none());
            shown.switches = whole.filter_map(|place| map.node_at(place)).collect();
            shown.switches.retain(|&node| map.switch(node).is_some());
        }
        let host_list = host_list(finding.hosts().iter().map(String::as_str));
        Self { culprits, victims, shown, host_list }
    }
}

impl Spots {
    fn of<'p>(places: impl IntoIterator<Item = &'p Place>, map: &Map) -> Self {
        let mut spots = Self::default();
        for place in places {
            let Some(node) = map.node_at(place) else { continue };
            let own = &map.nodes[node];
            if own.switch.is_some() {
                spots.add_switch(node);
                spots.links.extend(map.cable_at(place));
                continue;
            }
            // A whole host goes by the GUID of an adapter that it has, and that one is sound.
            let is_host = own.host.as_deref() == Some(place.name()) && own.name != place.name();
            let cables = match map.cable_at(place) {
                Some(cable) => vec![cable],
                None if is_host => Vec::new(),
                None => own.cables.clone(),
            };
            for cable in cables {
                spots.links.insert(cable);
                map.switches_of(cable).for_each(|leaf| spots.add_switch(leaf));
            }
        }
        spots
    }

    /// The places of one switch come together, and the script drops what repeats are left.
    fn add_switch(&mut self, switch: usize) {
        if self.switches.last() != Some(&switch) {
            self.switches.push(switch);
        }
    }
}
