//! What is worth an SMP.
//!
//! PortStateChange is no help: the subnet manager clears it within moments, and without a manager
//! it stays set. LinkDowned is, unless it is saturated.

use ibmad::types::{Count, Counter, Counters, PortState};

use crate::discover::refresh::{Picture, Question};
use crate::{Fabric, Node, Port, Readings};

/// A link that recovers from errors may come back narrower, without going down.
const RETRAINING: [Counter; 2] = [Counter::LINK_ERROR_RECOVERIES, Counter::SYMBOL_ERRORS];

/// What the counters of a switch's port say of its link since the sweep before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Signs {
    /// LinkDowned is missing or stuck.
    Unreadable,
    Quiet,
    MayHaveChanged,
    WentDown,
}

#[derive(Clone, Copy)]
pub(super) struct TwoSweeps<'a> {
    pub(super) now: &'a Readings,
    pub(super) before: Option<&'a Readings>,
}

impl TwoSweeps<'_> {
    /// Doubts the links of `switch` that its counters, or those of its peers, do not vouch for.
    pub(super) fn doubt_links(self, switch: Node<'_>, is_fresh: bool, picture: &mut Picture) {
        for port in switch.ports() {
            let peer = port.peer().filter(|peer| peer.node().is_switch());
            match self.signs(port) {
                Signs::WentDown => picture.doubt_link(port.key()),
                Signs::MayHaveChanged => picture.doubt(Question::Port(port.key())),
                Signs::Unreadable if !is_fresh && port.peer().is_some() => {
                    let is_left_to = |peer: Port<'_>| {
                        self.signs(peer) != Signs::Unreadable || peer.key() < port.key()
                    };
                    if !peer.is_some_and(is_left_to) {
                        picture.doubt(Question::Port(port.key()));
                        picture.doubt(Question::Behind(port.key()));
                    }
                }
                Signs::Unreadable | Signs::Quiet => {}
            }
        }
    }

    fn signs(self, port: Port<'_>) -> Signs {
        let Some(now) = self.now.get(port.key()) else { return Signs::Unreadable };
        let before = self.before.and_then(|before| before.get(port.key()));
        let value = |all: &Counters, counter| all.get(counter).map_or(0, Count::value);
        let has_moved =
            |counter| before.as_ref().is_some_and(|it| value(it, counter) != value(&now, counter));
        let downs = now.get(Counter::LINK_DOWNED);
        // The manager's first packets show that an empty port has got a link.
        let telling = if port.is_down() { &[Counter::RCV_PACKETS][..] } else { &RETRAINING };
        if has_moved(Counter::LINK_DOWNED)
            || (before.is_none() && downs.is_some_and(|it| it.value() > 0))
        {
            Signs::WentDown
        } else if downs.is_none_or(Count::is_saturated) && !port.is_down() {
            Signs::Unreadable
        } else if telling.iter().copied().any(has_moved) {
            Signs::MayHaveChanged
        } else {
            Signs::Quiet
        }
    }
}

/// The ports of a node that have a LID on this subnet, or should.
pub(super) fn addressable(node: Node<'_>) -> impl Iterator<Item = Port<'_>> {
    node.end_ports().filter(|port| port.is_on_subnet())
}

/// Doubts what failed last time, and the links that are on their way up.
pub(super) fn doubt_unsettled(fabric: &Fabric, picture: &mut Picture) {
    Question::failed_in(fabric).for_each(|(question, _)| picture.doubt(question));
    for port in fabric.ports() {
        if port.is_unexplored() || matches!(port.state(), Some(PortState::INIT | PortState::ARMED))
        {
            picture.doubt(Question::Port(port.key()));
        }
    }
}

/// Doubts the SwitchInfo whose table ends below a LID that has been given out since.
pub(super) fn doubt_tables(fabric: &Fabric, before: &Fabric, picture: &mut Picture) {
    let highest = |it: &Fabric| it.nodes().flat_map(addressable).filter_map(Port::lid).max();
    let Some(lid) = highest(fabric).filter(|&lid| Some(lid) > highest(before)) else { return };
    let is_short = |it: &Node<'_>| it.switch_info().is_some_and(|it| it.linear_fdb_top() < lid);
    fabric.switches().filter(is_short).for_each(|it| picture.doubt(Question::Switch(it.guid())));
}

/// Where the reading in turn has got to. It covers what changes with no trace in the counters.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RoundRobin([usize; 4]);

impl RoundRobin {
    /// Doubts the next facts, as many as keep a look within a quarter of a discovery, of which
    /// `spent` SMPs go to other things than LIDs.
    pub(super) fn doubt_next(&mut self, fabric: &Fabric, spent: usize, picture: &mut Picture) {
        let (mut empty, mut trunks, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        for link in fabric.links() {
            let ends = link.switch_first();
            let [near, far] = ends.map(Port::key);
            if link.is_trunk() {
                trunks.push(Question::Port(far));
            }
            rest.extend([Question::Port(near), Question::Behind(near)]);
            let vendors = ends.iter().filter(|end| end.mlnx_ext_port_info().is_some());
            rest.extend(vendors.map(|end| Question::Vendor(end.key())));
        }
        let mut names = Vec::from_iter(fabric.nodes().map(|it| Question::Description(it.guid())));
        for switch in fabric.switches() {
            names.push(Question::Switch(switch.guid()));
            let down = switch.ports().filter(|port| port.is_down());
            empty.extend(down.map(|port| Question::Port(port.key())));
        }
        // Each takes this share of what those before it have left.
        let lanes = [(empty, 1, 2), (trunks, 2, 3), (names, 1, 2), (rest, 1, 1)];

        let lids = fabric.nodes().flat_map(addressable).count();
        let discovery = lids + lanes.iter().map(|(lane, ..)| lane.len()).sum::<usize>();
        let spare = (discovery / 4).saturating_sub(lids + spent);
        let mut spare = spare.clamp(discovery / 100, discovery / 10);
        for ((lane, parts, of), next) in lanes.iter().zip(&mut self.0) {
            let count = (spare * parts / of).max(1).min(lane.len());
            spare = spare.saturating_sub(count);
            for _ in 0..count {
                *next = (*next + 1) % lane.len();
                picture.doubt(lane[*next]);
            }
        }
    }
}
