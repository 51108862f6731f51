//! Divides a network's capacity fairly among the switches that have hosts.
//!
//! Fair means that no switch could get a greater part of its demand unless one that gets no more
//! than it got less. All ask for the same part, and a greatest flow shows who is held up by a
//! narrow place. That splits the switches in two groups which no longer affect each other, and
//! each is split again until all of a group can have the group's mean.

use super::flow::Flow;

/// Capacity in one direction between two switches, in Gb/s.
#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) capacity: f64,
}

/// A switch within its group.
#[derive(Clone, Copy)]
struct Member {
    switch: usize,
    /// What its hosts would send.
    demand: f64,
    /// What worse-off groups send into it, which goes before its own.
    inflow: f64,
    /// The capacity of its ways into better-off groups. It is endless at the top.
    outflow: f64,
}

/// The ways count their ends among the members.
#[derive(Default)]
struct Group {
    members: Vec<Member>,
    ways: Vec<Way>,
}

/// The part of its demand, from 0 to 1, that each switch can send to one at the top.
pub(super) fn parts(demands: &[f64], is_top: &[bool], ways: Vec<Way>) -> Vec<f64> {
    let mut members = Vec::new();
    for (switch, (&demand, &is_top)) in demands.iter().zip(is_top).enumerate() {
        let outflow = if is_top { f64::INFINITY } else { 0.0 };
        members.push(Member { switch, demand, inflow: 0.0, outflow });
    }
    let mut parts = vec![1.0; demands.len()];
    let [held_up, _served] = Group { members, ways }.split(1.0);

    // Each open group fills all the ways that leave it.
    let mut open = vec![held_up];
    while let Some(group) = open.pop() {
        let Some(mean) = group.mean_part() else { continue };
        let halves = group.split(mean);
        if halves.iter().any(|half| half.members.is_empty()) {
            for member in &group.members {
                parts[member.switch] = mean;
            }
        } else {
            open.extend(halves);
        }
    }
    parts
}

impl Group {
    fn mean_part(&self) -> Option<f64> {
        let demand: f64 = self.members.iter().map(|it| it.demand).sum();
        let room: f64 = self.members.iter().map(|it| it.outflow - it.inflow).sum();
        (demand > 0.0).then(|| (room / demand).clamp(0.0, 1.0))
    }

    /// Those who cannot all send this part of their demand, and the others.
    fn split(&self, part: f64) -> [Self; 2] {
        let (source, sink) = (self.members.len(), self.members.len() + 1);
        let mut flow = Flow::new(self.members.len() + 2);
        for (at, member) in self.members.iter().enumerate() {
            flow.add(source, at, member.inflow + part * member.demand);
            flow.add(at, sink, member.outflow);
        }
        for way in &self.ways {
            flow.add(way.from, way.to, way.capacity);
        }
        flow.fill(source, sink);

        let [mut held_up, mut served] = [Self::default(), Self::default()];
        let mut places = Vec::new();
        for (at, &member) in self.members.iter().enumerate() {
            let half = if flow.is_held_up(at) { &mut held_up } else { &mut served };
            places.push(half.members.len());
            half.members.push(member);
        }
        for way in &self.ways {
            let inner = Way { from: places[way.from], to: places[way.to], ..*way };
            match (flow.is_held_up(way.from), flow.is_held_up(way.to)) {
                (true, true) => held_up.ways.push(inner),
                (false, false) => served.ways.push(inner),
                // The narrow place itself, which is full.
                (true, false) => {
                    held_up.members[inner.from].outflow += way.capacity;
                    served.members[inner.to].inflow += way.capacity;
                }
                // Nothing is sent towards a narrow place that others need more.
                (false, true) => {}
            }
        }
        [held_up, served]
    }
}
