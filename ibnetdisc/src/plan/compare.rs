//! How a fabric differs from a plan.
//!
//! Every port here is a [socket]: the one port that stands for all planes of a plug. Each cable of
//! the plan is in place, unclear, out of sight or lost. Each cable of the fabric is a planned one in
//! place, or gained. Lost and gained cables that share a socket are one cable with a plug in the
//! wrong place, and the rest are missing or extra.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::bind::{Binding, Identity, Proof};
use super::builder::clash;
pub(crate) use super::seats::EndId;
use super::seats::Seats;
use super::{Cable, End, Plan};
use crate::diff::absence::{Evidence, evidence_at};
use crate::diff::moves::{self, Reach};
use crate::diff::sockets::{far_socket, socket, sockets};
use crate::fabric::{Island, Islands};
use crate::names::NameMap;
use crate::types::Guid;
use crate::{Fabric, Node, Port};

/// Where the plan wants a plug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spot<'a> {
    Port(Port<'a>),
    /// On a device that is not in the fabric.
    Absent(EndId),
}

impl<'a> Spot<'a> {
    pub(crate) fn port(self) -> Option<Port<'a>> {
        if let Self::Port(port) = self { Some(port) } else { None }
    }

    fn absent(self) -> Option<EndId> {
        if let Self::Absent(end) = self { Some(end) } else { None }
    }
}

/// A cable of the plan by its index, and where its ends belong.
#[derive(Clone, Copy)]
pub(crate) struct Planned<'a> {
    pub(crate) index: usize,
    pub(crate) spots: [Spot<'a>; 2],
}

pub(crate) struct Miswired<'a> {
    pub(crate) planned: Planned<'a>,
    /// Where the plug for each spot is.
    pub(crate) present: [Port<'a>; 2],
}

pub(crate) struct Comparison<'a> {
    plan: &'a Plan,
    names: &'a NameMap,
    binding: Binding<'a>,
    /// The end that belongs in each socket.
    seats: Seats,
    is_in_place: Vec<bool>,
    /// For each chassis, whether the plan lists cables from it to adapters, and to switches.
    covered: Vec<[bool; 2]>,
    /// The links of those XDR cables that the plan lists with a row for each plane.
    planes: HashMap<usize, HashSet<[Option<Port<'a>>; 2]>>,
    /// The sockets of unclear rows, whose cables are not to count as extra.
    excused: HashSet<Port<'a>>,
    /// Rows that could not be checked, with the reason. A reason is listed once.
    pub(crate) unclear: Vec<(usize, String)>,
    /// Cables that may be right, but lead to a node that is silent or has no telling name.
    pub(crate) unconfirmed: Vec<Planned<'a>>,
    /// Switches that have the cables of a device with another name, each with an end of that.
    pub(crate) renamed: Vec<(EndId, Node<'a>)>,
    pub(crate) miswired: Vec<Miswired<'a>>,
    /// Cables between devices that are there, or may be.
    pub(crate) missing: Vec<Planned<'a>>,
    /// The devices that are absent together, each by one of its ends, with their cables.
    pub(crate) absent: Vec<Island<EndId, Planned<'a>>>,
    pub(crate) extra: Vec<[Port<'a>; 2]>,
    /// Planned sockets that hold the cable of a device which the plan does not know.
    pub(crate) blocked: HashSet<Port<'a>>,
    /// Cables that the plan says nothing of.
    pub(crate) uncovered: Vec<[Port<'a>; 2]>,
}

impl<'a> Comparison<'a> {
    /// `None` if no device of the plan is in the fabric. Time grows in proportion to the two.
    pub(crate) fn new(plan: &'a Plan, fabric: &'a Fabric, names: &'a NameMap) -> Option<Self> {
        let binding = Some(Binding::new(plan, fabric, names)).filter(Binding::is_related)?;
        let mut comparison = Self {
            plan,
            names,
            binding,
            seats: Seats::new(fabric),
            is_in_place: vec![false; plan.len()],
            covered: vec![[false; 2]; fabric.chassis().count()],
            planes: HashMap::default(),
            excused: HashSet::default(),
            unclear: Vec::new(),
            unconfirmed: Vec::new(),
            renamed: Vec::new(),
            miswired: Vec::new(),
            missing: Vec::new(),
            absent: Vec::new(),
            extra: Vec::new(),
            blocked: HashSet::default(),
            uncovered: Vec::new(),
        };
        comparison.note_renamed();
        let astray = comparison.seat_cables();
        let hidden = comparison.hidden_devices(&astray);
        let lost = comparison.without_unseen(astray, &hidden);
        let gained = comparison.gained(fabric);
        let (lost, gained) = comparison.pair_by_socket(lost, gained);
        let (lost, gained) = comparison.pair_by_nodes(lost, gained);
        comparison.sort_gained(gained);
        comparison.sort_lost(lost, &hidden);
        Some(comparison)
    }

    pub(crate) fn cable(&self, index: usize) -> Cable<'a> {
        self.plan.cable(index)
    }

    pub(crate) fn end(&self, end: EndId) -> End<'_> {
        self.binding.end(end)
    }

    /// The end that belongs in a socket.
    pub(crate) fn planned_in(&self, socket: Port<'_>) -> Option<EndId> {
        self.seats.get(socket)
    }

    /// The index of the planned cable that is in this socket, as it should be.
    pub(crate) fn in_place(&self, socket: Port<'_>) -> Option<usize> {
        Some(self.planned_in(socket)?.cable()).filter(|&index| self.is_in_place[index])
    }

    /// How many planes the plan lists for a cable, if it has a row for each.
    pub(crate) fn planes(&self, index: usize) -> Option<usize> {
        self.planes.get(&index).map(HashSet::len)
    }

    /// Whether the plan has this node.
    pub(crate) fn has_node(&self, node: Node<'a>) -> bool {
        self.binding.is_claimed(node)
    }

    /// Whether the plan lists cables from this node's box to switches, or else to adapters. A plan
    /// of the hosts alone says nothing of the uplinks between the switches that it names.
    pub(crate) fn covers(&self, node: Node<'_>, to_switches: bool) -> bool {
        self.covered[node.chassis().index()][usize::from(to_switches)]
    }

    fn note_renamed(&mut self) {
        for device in 0..self.binding.device_count() {
            if let Identity::Found(node, Proof::Renamed) = *self.binding.identity(device) {
                self.renamed.push((self.binding.ends_of(device)[0], node));
            }
        }
    }

    /// Gives each row its sockets, and returns the cables that are not in them.
    fn seat_cables(&mut self) -> Vec<Planned<'a>> {
        let (mut astray, mut reasons) = (Vec::new(), HashSet::default());
        for index in 0..self.plan.len() {
            let ports = [0, 1].map(|side| self.binding.port(EndId::new(index, side)));
            let reason = match &ports {
                [Err(reason), _] | [_, Err(reason)] => reason.clone(),
                &[Ok(a), Ok(b)] => match self.seat(index, [a, b]) {
                    Ok(not_in_place) => {
                        astray.extend(not_in_place);
                        continue;
                    }
                    Err(reason) => reason,
                },
            };
            self.excused.extend(ports.into_iter().flatten().flatten().map(socket));
            if reasons.insert(reason.clone()) {
                self.unclear.push((index, reason));
            }
        }
        self.drop_absent_planes(&mut astray);
        astray
    }

    /// Seats one row. It gives the cable if that is new and not in place.
    fn seat(
        &mut self,
        index: usize,
        ports: [Option<Port<'a>>; 2],
    ) -> Result<Option<Planned<'a>>, String> {
        let sockets = ports.map(|port| port.map(socket));
        for (side, socket) in sockets.into_iter().enumerate() {
            if let Some(known) = socket.and_then(|socket| self.seats.get(socket)) {
                return self.repeat(EndId::new(index, side), known, ports).map(|()| None);
            }
        }
        let spots = [0, 1].map(|side| match sockets[side] {
            Some(socket) => Spot::Port(socket),
            None => Spot::Absent(EndId::new(index, side)),
        });
        for (side, socket) in sockets.into_iter().enumerate() {
            if let Some(socket) = socket {
                self.seats.set(socket, EndId::new(index, side));
            }
        }
        let planned = Planned { index, spots };
        let [Some(a), Some(b)] = sockets else { return Ok(Some(planned)) };
        for (near, far) in [(a, b), (b, a)] {
            self.covered[near.node().chassis().index()][usize::from(far.node().is_switch())] = true;
        }
        if far_socket(a) != Some(b) {
            return Ok(Some(planned));
        }
        self.is_in_place[index] = true;
        let is_guessed = |side| {
            let device = self.binding.device(EndId::new(index, side));
            matches!(self.binding.identity(device), Identity::Found(_, Proof::Unconfirmed))
        };
        if is_guessed(0) || is_guessed(1) {
            self.unconfirmed.push(planned);
        }
        Ok(None)
    }

    /// The row of `near` wants the socket that the `known` end has. That is right if it lists the
    /// same cable again: in other words, from its other end, or by another of its planes.
    fn repeat(
        &mut self,
        near: EndId,
        known: EndId,
        ports: [Option<Port<'a>>; 2],
    ) -> Result<(), String> {
        let port_of = |end| self.binding.port(end).ok().flatten();
        let link = [ports[near.side()], ports[near.far().side()]];
        let known_link = [port_of(known), port_of(known.far())];
        let (far, known_far) = (self.end(near.far()), self.end(known.far()));
        let is_other_plane = link[0] != known_link[0];
        let is_same_cable = match (link[1], known_link[1]) {
            (Some(a), Some(b)) if socket(a) == socket(b) => true,
            // An adapter's plane that is down cannot show that it is one.
            (Some(a), Some(b)) if a.node() == b.node() && !a.node().is_switch() => is_other_plane,
            // A breakout cable takes the planes of one socket to several.
            (Some(a), Some(_)) => is_other_plane && a.peer() == link[0],
            _ if is_other_plane => far.housing() == known_far.housing(),
            (None, None) => far.may_be(known_far),
            _ => false,
        };
        if !is_same_cable {
            return Err(clash(self.end(near), far, self.cable(known.cable()), known.far().side()));
        }
        if link != known_link {
            let in_order = |[a, b]: [_; 2]| if known.side() == 0 { [a, b] } else { [b, a] };
            self.planes.entry(known.cable()).or_default().extend([link, known_link].map(in_order));
        }
        Ok(())
    }

    /// Between two absent devices no socket shows that `leaf/U2,7` is a plane of `leaf,7`.
    fn drop_absent_planes(&self, astray: &mut Vec<Planned<'a>>) {
        let is_later_chip =
            |end: End<'_>| ["/U2", "/U3", "/U4"].iter().any(|it| end.name.ends_with(it));
        let ends = |one: &Planned<'a>| Some([one.spots[0].absent()?, one.spots[1].absent()?]);
        let mut cables = astray.iter().filter_map(ends);
        if !cables.any(|ends| ends.iter().any(|&end| is_later_chip(self.end(end)))) {
            return;
        }
        let mut seen = HashSet::default();
        astray.retain(|one| {
            let Some([a, b]) = ends(one).map(|ends| ends.map(|end| self.end(end))) else {
                return true;
            };
            // A director's chips, which have a board in their names, are no planes.
            let has_board = |end: End<'_>| end.name.matches('/').count() > 1;
            let is_new = seen.insert((a.housing(), a.label, b.housing()));
            is_new || !is_later_chip(a) || has_board(a)
        });
    }

    /// The absent devices that could have been reached only past an unexplored port.
    fn hidden_devices(&self, astray: &[Planned<'a>]) -> HashSet<usize> {
        let mut open = Vec::new();
        for &Planned { spots: [a, b], .. } in astray {
            for (near, far) in [(a, b), (b, a)] {
                if near.port().map(evidence) == Some(Evidence::Unexplored) {
                    open.extend(far.absent().map(|end| self.binding.device(end)));
                }
            }
        }
        let mut hidden = HashSet::default();
        while let Some(device) = open.pop() {
            if self.binding.is_absent(device) && hidden.insert(device) {
                let ends = self.binding.ends_of(device);
                open.extend(ends.iter().map(|end| self.binding.device(end.far())));
            }
        }
        hidden
    }

    /// Notes the cables that may be in place out of sight, and gives the rest.
    fn without_unseen(
        &mut self,
        mut astray: Vec<Planned<'a>>,
        hidden: &HashSet<usize>,
    ) -> Vec<Planned<'a>> {
        astray.retain(|one| {
            let at_ends = one.spots.map(|spot| match spot {
                Spot::Port(port) => evidence(port),
                Spot::Absent(end) if hidden.contains(&self.binding.device(end)) => {
                    Evidence::Unexplored
                }
                Spot::Absent(_) => Evidence::Gone,
            });
            let is_unseen = at_ends.into_iter().max() == Some(Evidence::Unexplored);
            if is_unseen {
                self.unconfirmed.push(*one);
            }
            !is_unseen
        });
        astray
    }

    /// The cables of the fabric that are no planned cable in its place.
    fn gained(&self, fabric: &'a Fabric) -> Vec<[Port<'a>; 2]> {
        let is_gained = |ends: &[Port<'a>; 2]| {
            let is_planned = ends.iter().any(|&end| self.planned_in(end).is_some());
            let is_excused = !is_planned && ends.iter().any(|end| self.excused.contains(end));
            !is_excused && ends.iter().all(|&end| self.in_place(end).is_none())
        };
        fabric.cables().map(sockets).filter(is_gained).collect()
    }

    /// Notes the cables that have one plug in place, and gives the lost and gained ones left.
    fn pair_by_socket(
        &mut self,
        lost: Vec<Planned<'a>>,
        gained: Vec<[Port<'a>; 2]>,
    ) -> (Vec<Planned<'a>>, Vec<[Port<'a>; 2]>) {
        if gained.is_empty() {
            return (lost, gained);
        }
        let wanted = Vec::from_iter(lost.iter().map(|one| one.spots));
        let present = Vec::from_iter(gained.iter().map(|ends| ends.map(Spot::Port)));
        let pairs = moves::pair(&wanted, &present, |one| {
            let is = one.is.port()?.node();
            Some(match one.was {
                Spot::Port(was) => Reach::between(is, was.node(), self.names),
                Spot::Absent(end) if self.binding.is_on_host(end, is) => Reach::OneBox,
                Spot::Absent(_) => Reach::OtherKind,
            })
        });
        let mut lost: Vec<_> = lost.into_iter().map(Some).collect();
        let mut gained: Vec<_> = gained.into_iter().map(Some).collect();
        for one in pairs {
            if let Some((planned, [a, b])) = lost[one.lost].take().zip(gained[one.gained].take()) {
                let is_aligned = (planned.spots[0] == one.stays) == (Spot::Port(a) == one.stays);
                let present = if is_aligned { [a, b] } else { [b, a] };
                self.miswired.push(Miswired { planned, present });
            }
        }
        (lost.into_iter().flatten().collect(), gained.into_iter().flatten().collect())
    }

    /// As [`pair_by_socket`](Self::pair_by_socket), for cables between the right two nodes that
    /// have both plugs wrong.
    fn pair_by_nodes(
        &mut self,
        mut lost: Vec<Planned<'a>>,
        gained: Vec<[Port<'a>; 2]>,
    ) -> (Vec<Planned<'a>>, Vec<[Port<'a>; 2]>) {
        let mut between: HashMap<_, Vec<_>> = HashMap::default();
        for (index, &[a, b]) in gained.iter().enumerate() {
            between.entry([a.node(), b.node()]).or_default().push((index, [a, b]));
            between.entry([b.node(), a.node()]).or_default().push((index, [b, a]));
        }
        let mut gained: Vec<_> = gained.into_iter().map(Some).collect();
        lost.retain(|&planned| {
            let [Spot::Port(a), Spot::Port(b)] = planned.spots else { return true };
            let Some(cables) = between.get_mut(&[a.node(), b.node()]) else { return true };
            while let Some((index, present)) = cables.pop() {
                if gained[index].take().is_some() {
                    self.miswired.push(Miswired { planned, present });
                    return false;
                }
            }
            true
        });
        (lost, gained.into_iter().flatten().collect())
    }

    fn sort_gained(&mut self, gained: Vec<[Port<'a>; 2]>) {
        for [a, b] in gained {
            let is_covered = |near: Port<'a>, far: Port<'a>| {
                self.planned_in(near).is_some() || self.covers(near.node(), far.node().is_switch())
            };
            if is_covered(a, b) && is_covered(b, a) {
                self.extra.push([a, b]);
            } else if let Some(port) =
                [a, b].into_iter().find(|&end| self.planned_in(end).is_some())
            {
                self.blocked.insert(port);
            } else {
                self.uncovered.push([a, b]);
            }
        }
    }

    fn sort_lost(&mut self, lost: Vec<Planned<'a>>, hidden: &HashSet<usize>) {
        let binding = &self.binding;
        let may_be_there =
            |spot: &Spot<'a>| spot.absent().is_none_or(|end| hidden.contains(&binding.device(end)));
        // A device goes by its first end.
        let name = |end: EndId| binding.ends_of(binding.device(end))[0];
        let (mut islands, mut cable_counts) = (Islands::new(), HashMap::<EndId, usize>::default());
        for one in lost {
            if one.spots.iter().all(may_be_there) {
                self.missing.push(one);
                continue;
            }
            for end in one.spots.into_iter().filter_map(Spot::absent) {
                *cable_counts.entry(name(end)).or_default() += 1;
            }
            islands.add_cable(one, [0, 1].map(|side| name(EndId::new(one.index, side))));
        }
        let mut devices = Vec::from_iter(cable_counts);
        devices.sort_by_key(|&(end, cables)| (Reverse(cables), end.cable(), end.side()));
        // A plan does not say what a device is, nor its chassis's GUID. Any number will do for that.
        let mut boxes: HashMap<String, u64> = HashMap::default();
        for (id, cables) in devices {
            let end = binding.end(id);
            if cables == 1 || end.host_and_adapter().is_some() {
                islands.add_adapter(id, Some(&end.housing()));
            } else {
                let next = boxes.len() as u64 + 1;
                islands.add_switch(id, Guid::new(*boxes.entry(end.housing()).or_insert(next)));
            }
        }
        self.absent = islands.group();
    }
}

/// What the planes of a socket say of a cable that is not there. One that is unexplored may hide it.
fn evidence(socket: Port<'_>) -> Evidence {
    let has_cable = socket.connector_ports().any(|port| port.peer().is_some());
    if has_cable {
        Evidence::Gone
    } else if socket.connector_ports().any(Port::is_unexplored) {
        Evidence::Unexplored
    } else {
        evidence_at(socket)
    }
}
