//! The events of the past, within a limit.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{Event, EventKind, Memory};
use crate::PortKey;
use crate::health::Place;
use crate::names::{Directory, NameMap, Target};
use crate::types::Guid;

/// The limit grows with the fabric, between these two.
const EVENTS_FOR_EACH_LINK: usize = 4;
const FEWEST_EVENTS: usize = 256;
const MOST_EVENTS: usize = 20_000;
/// One link that flaps all day must not push out the story of all others.
const EVENTS_OF_ONE_PLACE: usize = 64;
/// So many affected places take about as much room as an event.
const PLACES_IN_AN_EVENT: usize = 8;

/// Oldest first.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub(super) struct History(VecDeque<Event>);

impl History {
    pub(super) fn add(&mut self, events: &[Event], links: usize) {
        if events.is_empty() {
            return;
        }
        let mut room = (links * EVENTS_FOR_EACH_LINK).clamp(FEWEST_EVENTS, MOST_EVENTS);
        let mut counts: HashMap<_, usize> = HashMap::default();
        let newest_first = events.iter().cloned().rev().chain(self.0.drain(..).rev());
        let mut kept = VecDeque::new();
        for event in newest_first {
            let count =
                counts.entry(event.ends.first().map(|end| (end.node(), end.port()))).or_default();
            *count += 1;
            if *count <= EVENTS_OF_ONE_PLACE && room > 0 {
                // An event of very many places must not take all the room either.
                let size = 1 + event.affected.len() / PLACES_IN_AN_EVENT;
                room = room.saturating_sub(size.min(FEWEST_EVENTS / 4));
                kept.push_front(event);
            }
        }
        self.0 = kept;
    }
}

impl Memory {
    /// The events that it remembers, oldest first.
    ///
    /// Those are the last four for each link of the fabric, but at least 256 and at most 20,000, and
    /// no more than 64 of one link or node.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = &Event> + Clone {
        self.history.0.iter()
    }

    /// The [history](Self::history) of a link, node or host, which need not be there any more.
    ///
    /// `place` is what [`Directory::targets`] takes, such as `leaf-1/28` or `gpu-3`, or the id of a
    /// cable's or a switch's fault. A link's history includes the loss of the nodes at its ends.
    ///
    /// ```
    /// use ibnetdisc::health::{Checkup, EventKind, Memory};
    /// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
    ///
    /// let sim = Simulator::demo();
    /// let (mut client, mut memory) = (Client::new(sim.attach_origin()?), Memory::new());
    /// for change in ["restore", "cut leaf-2 9", "cut leaf-1 9", "restore"] {
    ///     sim.perform(change)?;
    ///     let look = client.run(Survey::new())?;
    ///     memory.judge(Checkup::of(&look), look.time());
    /// }
    /// let kinds: Vec<_> = memory.history_of("leaf-2/9")?.iter().map(|it| it.kind).collect();
    /// assert_eq!(kinds, [EventKind::LinkDown, EventKind::LinkUp]);
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn history_of(&self, place: &str) -> Result<Vec<&Event>, ibmad::Error> {
        let place = place.trim();
        let word = place.strip_prefix("cable:").or(place.strip_prefix("node:")).unwrap_or(place);
        let fabric = self.known.fabric();
        let mut nodes: HashSet<Guid> = HashSet::default();
        let mut ports: HashSet<PortKey> = HashSet::default();
        for target in Directory::of(&fabric, &NameMap::new()).targets(&fabric, word)?.iter() {
            match *target {
                Target::Node(node) => nodes.extend(node.chassis().chips().map(|chip| chip.guid())),
                Target::Port(port) => {
                    ports.extend([port].into_iter().chain(port.peer()).map(|it| it.key()))
                }
            }
        }
        let nodes_at_ends: HashSet<_> = ports.iter().map(|port| port.node()).collect();
        let concerns = |event: &Event, place: &Place| {
            let Some(node) = place.node() else { return false };
            let is_of_whole_node = place.port().is_none()
                && matches!(
                    event.kind,
                    EventKind::NodeGone | EventKind::NodeBack | EventKind::NodeNew
                );
            nodes.contains(&node)
                || place.key().is_some_and(|port| ports.contains(&port))
                || (is_of_whole_node && nodes_at_ends.contains(&node))
        };
        let events = self.history().filter(|event| event.places().any(|it| concerns(event, it)));
        Ok(events.collect())
    }

    /// Adds an event that is not of the fabric, such as that the watch was lost.
    pub(crate) fn note(&mut self, event: &Event) {
        self.history.add(std::slice::from_ref(event), self.known.links.len());
    }
}
