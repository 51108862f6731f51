//! Decides whether a node that answers is one that the walk already knows.
//!
//! A GUID normally settles it, and each link is then followed from one end only. Where the cabling
//! contradicts that, the GUID becomes suspect. In the next pass, a switch that answers with a
//! suspect GUID counts as a known one only if that one's port leads back to where the walk came from.

use ibmad::types::{NodeType, PhysState};
use ibmad::wire::smp::NodeInfo;

use super::task::{Arrival, End, Task};
use super::walk::{Walk, is_sane};
use crate::ProblemKind;
use crate::fabric::NodeId;

/// An arrival is compared with at most so many nodes of its GUID, which keeps the work linear.
const MAX_NAMESAKES: usize = 64;

impl Walk {
    pub(super) fn arrive(&mut self, arrival: Arrival) {
        let Arrival { near, ref info, .. } = arrival;
        if !is_sane(info) {
            return self.dead_end(near, ProblemKind::InvalidReply);
        }
        if self.peer(near).is_some() {
            // The far end was quicker.
            return self.spot_checked(near, Some(info));
        }
        let (guid, number) = (info.node_guid(), info.local_port_num());
        let Some(first) = self.builder.find(guid) else { return self.join_new(near, info) };
        if info.node_type() != NodeType::SWITCH {
            let known = self.namesakes(info).find(|&node| self.could_be(node, info));
            return match known {
                Some(node) => self.join_adapter(near, node, info),
                None => self.join_new(near, info),
            };
        }
        if self.suspects.contains(&guid) {
            self.unidentified.push(arrival);
        } else if self.could_be(first, info) {
            self.join(near, (first, number));
            let unchecked = &mut self.visits[first.index()].1.unchecked;
            let (lowest, highest) = unchecked.unwrap_or((number, number));
            *unchecked = Some((lowest.min(number), highest.max(number)));
        } else {
            self.new_suspects.insert(guid);
            self.dead_end(near, ProblemKind::DuplicateNodeGuid(guid));
        }
    }

    /// Tests an arrival against the next switch that it could be, or adds it as a new one.
    /// The first `settled` nodes have told all they will.
    pub(super) fn identify(&mut self, mut arrival: Arrival, settled: usize) {
        if self.peer(arrival.near).is_some() {
            return;
        }
        let untried = self.namesakes(&arrival.info).enumerate().skip(arrival.ruled_out);
        let next = { untried }.find(|&(_, node)| self.could_be(node, &arrival.info));
        let Some((position, candidate)) = next else {
            let guid = arrival.info.node_guid();
            // A switch that could not be recognised again would be explored for ever.
            if self.namesakes(&arrival.info).count() == MAX_NAMESAKES {
                return self.dead_end(arrival.near, ProblemKind::DuplicateNodeGuid(guid));
            }
            return self.join_new(arrival.near, &arrival.info);
        };
        let far = (candidate, arrival.info.local_port_num());
        if self.route_through(far).is_none() {
            return self.join(arrival.near, far);
        }
        // A switch that was only just added has yet to say which of its ports are up.
        if candidate.index() >= settled {
            return self.unidentified.push(arrival);
        }
        arrival.ruled_out = position + 1;
        self.schedule(candidate, Task::Identify(candidate, Box::new(arrival)));
    }

    pub(super) fn identified(&mut self, candidate: NodeId, arrival: Arrival, behind: &NodeInfo) {
        if self.is_at(arrival.near, behind) {
            self.join(arrival.near, (candidate, arrival.info.local_port_num()));
        } else {
            self.unidentified.push(arrival);
        }
    }

    /// Twins that are cabled alike contradict each other by themselves. Twins that are reached
    /// by different ports show up at one of the extremes, for two SMPs a switch.
    pub(super) fn schedule_spot_checks(&mut self) {
        for index in 0..self.visits.len() {
            let (node, visit) = &mut self.visits[index];
            let (node, Some((lowest, highest))) = (*node, visit.unchecked.take()) else { continue };
            self.schedule(node, Task::SpotCheck((node, lowest)));
            if highest != lowest {
                self.schedule(node, Task::SpotCheck((node, highest)));
            }
        }
    }

    pub(super) fn spot_checked(&mut self, end: End, behind: Option<&NodeInfo>) {
        let peer = self.peer(end).map(|peer| (peer.node().id(), peer.number()));
        if peer.zip(behind).is_none_or(|(peer, behind)| !self.is_at(peer, behind)) {
            self.new_suspects.insert(self.builder.node(end.0).guid());
        }
    }

    fn is_at(&self, (node, number): End, info: &NodeInfo) -> bool {
        info.node_guid() == self.builder.node(node).guid() && info.local_port_num() == number
    }

    fn namesakes(&self, info: &NodeInfo) -> impl Iterator<Item = NodeId> {
        let twins = self.twins.get(&info.node_guid()).into_iter().flatten().copied();
        self.builder.find(info.node_guid()).into_iter().chain(twins).take(MAX_NAMESAKES)
    }

    /// Whether `node` is the same kind of device, and the port that answered is free on it.
    fn could_be(&self, node: NodeId, info: &NodeInfo) -> bool {
        let model = |info: &NodeInfo| (info.node_type(), info.num_ports(), info.device_id());
        self.builder.node(node).node_info().map(model) == Some(model(info))
            && self.port((node, info.local_port_num())).is_some_and(|port| {
                let state = port.port_info().map(|info| info.port_physical_state());
                port.peer().is_none() && state.is_none_or(|state| state == PhysState::LINK_UP)
            })
    }

    fn join_new(&mut self, near: End, info: &NodeInfo) {
        let distance = self.visit(near.0).distance + 1;
        match self.route_through(near).and_then(|route| self.add(info, route, distance)) {
            Some(node) => self.join(near, (node, info.local_port_num())),
            None => self.dead_end(near, ProblemKind::SizeLimit),
        }
        if info.node_guid().assigned().is_none() {
            self.builder.add_problem(self.problem_behind(near, ProblemKind::InvalidReply));
        }
    }

    fn join_adapter(&mut self, near: End, node: NodeId, info: &NodeInfo) {
        let far = (node, info.local_port_num());
        if let Ok(port) = self.builder.port_mut(far.0, far.1) {
            port.guid(info.port_guid());
        }
        self.join(near, far);
        self.schedule(node, Task::PortInfo(far));
    }

    fn join(&mut self, near: End, far: End) {
        if self.builder.link(near, far).is_err() {
            self.dead_end(near, ProblemKind::InvalidReply);
        }
    }
}
