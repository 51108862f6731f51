//! Every node and cable that has been seen, and what became of it.

mod causes;
mod changes;
mod downs;
mod findings;

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth};

use super::time::age;
use crate::health::Place;
use crate::{Fabric, PortKey};
use downs::Downs;

/// The links of a switch that dies are not all seen to go down in one look.
const SAME_CAUSE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    pub(super) nodes: BTreeMap<Guid, Device>,
    /// By the first end of each.
    pub(super) cables: BTreeMap<PortKey, Cable>,
    /// The first end of the cable in each port.
    sockets: HashMap<PortKey, PortKey>,
    /// When the last look was.
    looked: Option<SystemTime>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Device {
    name: String,
    is_switch: bool,
    host: Option<String>,
    /// The last LID of each end port.
    lids: Vec<(u8, Lid)>,
    gone: Option<Loss>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Cable {
    /// A switch first, and else the lower key.
    ends: [PortKey; 2],
    mode: Option<(LinkWidth, LinkSpeed)>,
    lost: Option<Loss>,
    downs: Downs,
    /// When it came up, if that was seen.
    #[cfg_attr(feature = "serde", serde(skip))]
    up_since: Option<SystemTime>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Loss {
    #[cfg_attr(feature = "serde", serde(with = "super::time::text"))]
    since: SystemTime,
    /// Whether a link is up, and nothing answers on it.
    is_silent: bool,
    is_accepted: bool,
}

impl Loss {
    fn at(since: SystemTime, is_silent: bool) -> Self {
        Self { since, is_silent, is_accepted: false }
    }
}

pub(super) fn cable_id(first_end: PortKey) -> String {
    format!("cable:{first_end}")
}

pub(super) fn node_id(node: Guid) -> String {
    format!("node:{node}")
}

impl Memory {
    /// Refuses cables that contradict each other or the nodes.
    #[cfg(feature = "snapshot")]
    pub(super) fn restore(
        nodes: BTreeMap<Guid, Device>,
        cables: Vec<Cable>,
    ) -> Result<Self, String> {
        let mut memory = Self { nodes, ..Self::default() };
        for cable in cables {
            for end in cable.ends {
                if !memory.nodes.contains_key(&end.node()) {
                    return Err(format!("the cable in {end} is of a node that is not listed"));
                }
                if memory.sockets.contains_key(&end) {
                    return Err(format!("there are two cables in {end}"));
                }
            }
            memory.plug(cable);
        }
        for device in memory.nodes.values_mut() {
            device.name = crate::types::Text::from(device.name.as_str()).to_string();
        }
        Ok(memory)
    }

    fn plug(&mut self, cable: Cable) {
        self.sockets.extend(cable.ends.map(|end| (end, cable.ends[0])));
        self.cables.insert(cable.ends[0], cable);
    }

    fn unplug(&mut self, port: PortKey) -> Option<Cable> {
        let cable = self.cables.remove(self.sockets.get(&port)?)?;
        for end in &cable.ends {
            self.sockets.remove(end);
        }
        Some(cable)
    }

    fn cable_in(&self, port: PortKey) -> Option<&Cable> {
        self.cables.get(self.sockets.get(&port)?)
    }

    fn is_switch(&self, node: Guid) -> bool {
        self.nodes.get(&node).is_some_and(|device| device.is_switch)
    }

    fn is_trunk(&self, cable: &Cable) -> bool {
        cable.ends.iter().all(|end| self.is_switch(end.node()))
    }

    pub(super) fn place(&self, node: Guid, port: Option<u8>) -> Place {
        Place::remembered(node, port, self.nodes.get(&node).map_or("", |device| &device.name))
    }

    fn places(&self, ends: [PortKey; 2]) -> [Place; 2] {
        ends.map(|end| self.place(end.node(), Some(end.number())))
    }

    /// The id and the ends of the cable that is, or last was, in a port.
    pub(super) fn identify(&self, port: PortKey) -> Option<(String, [Place; 2])> {
        let ends = self.cable_in(port)?.ends;
        Some((cable_id(ends[0]), self.places(ends)))
    }

    /// The switch whose loss explains that of a cable.
    fn lost_with(&self, cable: &Cable) -> Option<Guid> {
        let lost = cable.lost?;
        cable.ends.iter().map(|end| end.node()).find(|node| {
            let gone = self.nodes.get(node).filter(|it| it.is_switch).and_then(|it| it.gone);
            gone.is_some_and(|gone| age(lost.since, gone.since) <= SAME_CAUSE)
        })
    }

    pub(super) fn is_lost_with_switch(&self, port: PortKey) -> bool {
        self.cable_in(port).is_some_and(|cable| self.lost_with(cable).is_some())
    }

    fn lost_cables(&self) -> impl Iterator<Item = &Cable> {
        self.cables.values().filter(|cable| cable.lost.is_some())
    }

    /// Both ends of each cable that is gone.
    pub(super) fn vacant(&self) -> HashSet<PortKey> {
        self.lost_cables().flat_map(|cable| cable.ends).collect()
    }

    /// For each cable that is gone, a port at which its return would show.
    pub(super) fn watched(&self, fabric: &Fabric) -> Vec<PortKey> {
        let is_there = |end: &PortKey| fabric.port(*end).is_some_and(|it| it.node().is_switch());
        self.lost_cables().filter_map(|cable| cable.ends.into_iter().find(is_there)).collect()
    }

    /// The adapters that came up within `time`, and have a factory's name. A host names them late.
    pub(super) fn nameless(&self, fabric: &Fabric, now: SystemTime, time: Duration) -> Vec<Guid> {
        let is_recent = |it: &&Cable| it.up_since.is_some_and(|since| age(since, now) < time);
        let nodes =
            self.cables.values().filter(is_recent).filter_map(|it| fabric.node(it.ends[1].node()));
        let nameless = nodes.filter(|&it| !it.is_switch() && crate::names::host_name(it).is_none());
        nameless.map(|node| node.guid()).collect()
    }

    /// Takes the time of a look. Of a long pause, only a day counts towards the age of a loss.
    pub(super) fn pass_time(&mut self, now: SystemTime) {
        let pause = self.looked.replace(now).map_or(Duration::ZERO, |then| age(then, now));
        let jump = pause.saturating_sub(Duration::from_secs(24 * 60 * 60));
        let nodes = self.nodes.values_mut().map(|device| &mut device.gone);
        for loss in nodes.chain(self.cables.values_mut().map(|cable| &mut cable.lost)).flatten() {
            loss.since = loss.since.checked_add(jump).unwrap_or(now);
        }
    }

    /// Drops what has been gone for `time`.
    pub(super) fn forget(&mut self, now: SystemTime, time: Duration) {
        let is_old = |loss: Option<Loss>| loss.is_some_and(|loss| age(loss.since, now) >= time);
        self.nodes.retain(|_, device| !is_old(device.gone));
        let is_loose = |it: &Cable| it.ends.iter().any(|end| !self.nodes.contains_key(&end.node()));
        let old = self.lost_cables().filter(|cable| is_old(cable.lost) || is_loose(cable));
        for end in old.map(|cable| cable.ends[0]).collect::<Vec<_>>() {
            self.unplug(end);
        }
    }

    /// Takes the loss with this fault's id, or a cable's past flaps, as intended.
    pub(super) fn accept(&mut self, id: &str) -> bool {
        let mut has_accepted = false;
        let mut accept = |loss: &mut Option<Loss>| {
            loss.iter_mut()
                .for_each(|loss| has_accepted |= !std::mem::replace(&mut loss.is_accepted, true));
        };
        let island = self.islands().into_iter().find(|island| node_id(island.nodes[0]) == id);
        for node in island.into_iter().flat_map(|island| island.nodes) {
            self.nodes.get_mut(&node).into_iter().for_each(|device| accept(&mut device.gone));
        }
        let end = id.strip_prefix("cable:").and_then(|end| end.parse().ok());
        if let Some(cable) = end.and_then(|end| self.cables.get_mut(&end)) {
            accept(&mut cable.lost);
            has_accepted |= cable.downs.forgive();
        }
        has_accepted
    }
}
