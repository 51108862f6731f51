//! The notices that wait for a look. They only hurry it, so any may be dropped.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use ibmad::types::Guid;
use ibmad::wire::notice::Notice;

use super::{Event, EventKind};
use crate::health::time::age;
use crate::survey::resurvey::Scope;
use crate::{Fabric, PortKey};

/// One cause sends several notices within this time.
const GATHER: Duration = Duration::from_millis(50);
/// However many notices come, the agents get this rest between two looks.
const REST: Duration = Duration::from_millis(200);
/// The notice from the far end of a link comes within this time.
const ECHO: Duration = Duration::from_millis(500);

#[derive(Debug, Default)]
pub(super) struct Notices {
    switches: BTreeSet<Guid>,
    ports: BTreeSet<PortKey>,
    first: Option<SystemTime>,
    /// The switches that the look under way reads.
    asked: Vec<Guid>,
    /// When the last such look ended, and the other switches whose changes it found.
    ended: Option<SystemTime>,
    explained: BTreeSet<Guid>,
}

impl Notices {
    pub(super) fn hear(&mut self, now: SystemTime, fabric: &Fabric, notice: &Notice) {
        if let Some(change) = notice.link_state_change() {
            let sender = fabric.port_by_lid(change.lid()).map(|port| port.node());
            let Some(switch) = sender.filter(|it| it.is_switch()).map(|it| it.guid()) else {
                return;
            };
            if self.explained.remove(&switch) && self.ended.is_some_and(|it| age(it, now) < ECHO) {
                return;
            }
            self.switches.insert(switch);
        } else if let Some(port) = notice.local_change().and_then(|it| fabric.port_by_lid(it.lid()))
        {
            self.ports.insert(port.key());
        } else {
            return;
        }
        self.first.get_or_insert(now);
    }

    pub(super) fn due_in(&self, now: SystemTime) -> Option<Duration> {
        let first = self.first.filter(|_| !self.switches.is_empty() || !self.ports.is_empty())?;
        let left = |span: Duration, then| {
            now.duration_since(then).map_or(Duration::ZERO, |it| span.saturating_sub(it))
        };
        Some(left(GATHER, first).max(self.ended.map_or(Duration::ZERO, |ended| left(REST, ended))))
    }

    /// Two switches are most likely the ends of one link, so one of them is read first.
    pub(super) fn take(&mut self) -> Scope {
        self.asked = match self.switches.len() {
            2 => self.switches.pop_first().into_iter().collect(),
            _ => std::mem::take(&mut self.switches).into_iter().collect(),
        };
        self.first = self.first.filter(|_| !self.switches.is_empty());
        let ports = std::mem::take(&mut self.ports).into_iter().collect();
        Scope::Notices { switches: self.asked.clone(), ports }
    }

    /// Drops the notices that the events of the look explain.
    pub(super) fn settle(&mut self, now: SystemTime, events: &[Event]) {
        let is_of_link = |it: &&Event| matches!(it.kind, EventKind::LinkDown | EventKind::LinkUp);
        let ends = events.iter().filter(is_of_link).flat_map(|event| &event.ends);
        self.explained = ends.filter_map(|end| end.node()).collect();
        for switch in self.asked.drain(..) {
            self.explained.remove(&switch);
        }
        self.explained.retain(|switch| !self.switches.remove(switch));
        self.first = self.first.filter(|_| !self.switches.is_empty() || !self.ports.is_empty());
        self.ended = Some(now);
    }
}
