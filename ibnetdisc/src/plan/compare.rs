//! How a fabric differs from a plan.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::bind::{Binding, Identity, Proof};
use super::{Cable, End, Plan, clash};
use crate::diff::absence::{Evidence, evidence_at};
use crate::diff::moves::{self, Reach, is_inner};
use crate::format::NameMap;
use crate::names::spelling::exact;
use crate::{Fabric, Link, Node, Port};

/// Where the plan wants a plug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spot<'a> {
    Port(Port<'a>),
    /// On a device that is not in the fabric.
    Absent {
        device: usize,
        cable: usize,
    },
}

impl<'a> Spot<'a> {
    pub(crate) fn port(self) -> Option<Port<'a>> {
        if let Self::Port(port) = self { Some(port) } else { None }
    }

    fn absent(self) -> Option<usize> {
        if let Self::Absent { device, .. } = self { Some(device) } else { None }
    }
}

/// A cable of the plan, and where its ends belong.
#[derive(Clone, Copy)]
pub(crate) struct Planned<'a> {
    pub(crate) cable: &'a Cable,
    pub(crate) spots: [Spot<'a>; 2],
}

pub(crate) struct Miswired<'a> {
    pub(crate) planned: Planned<'a>,
    /// Where the plug for each spot is.
    pub(crate) present: [Port<'a>; 2],
}

/// Devices that are absent together: a switch and what hangs on it, or the adapters of a host.
pub(crate) struct Island<'a> {
    /// First, the one that explains the rest.
    pub(crate) devices: Vec<&'a End>,
    pub(crate) cables: Vec<Planned<'a>>,
}

#[derive(Default)]
pub(crate) struct Comparison<'a> {
    /// Whether any device of the plan is in the fabric.
    pub(crate) is_related: bool,
    pub(crate) kept: Vec<(&'a Cable, Link<'a>)>,
    /// Rows that could not be checked, with the reason. A name is listed once.
    pub(crate) unclear: Vec<(&'a Cable, String)>,
    /// Cables that may be right, but lead to a node that is silent or has no telling name.
    pub(crate) unconfirmed: Vec<Planned<'a>>,
    /// Switches that have the cables of a device with another name.
    pub(crate) renamed: Vec<(&'a Cable, &'a End, Node<'a>)>,
    pub(crate) miswired: Vec<Miswired<'a>>,
    /// Cables between devices that are there, or may be.
    pub(crate) missing: Vec<Planned<'a>>,
    pub(crate) islands: Vec<Island<'a>>,
    pub(crate) extra: Vec<Link<'a>>,
    /// Planned ports that hold the cable of a device which the plan does not know.
    pub(crate) blocked: HashSet<Port<'a>>,
    /// Cables that the plan says nothing of.
    pub(crate) uncovered: Vec<Link<'a>>,
    /// The ports that the plan gives a cable.
    pub(crate) ports: HashSet<Port<'a>>,
    pub(crate) nodes: HashSet<Node<'a>>,
}

impl<'a> Comparison<'a> {
    /// Time grows in proportion to the plan and the fabric.
    pub(crate) fn new(plan: &'a Plan, fabric: &'a Fabric, names: &'a NameMap) -> Self {
        let binding = Binding::new(plan, fabric, names);
        let mut result = Self::default();
        for device in &binding.devices {
            result.is_related |= !matches!(device.identity, Identity::Absent);
            if let Identity::Found(node, Proof::Renamed) = device.identity {
                let (cable, side) = device.ends[0];
                result.renamed.push((&plan.cables[cable], &plan.cables[cable].ends[side], node));
            }
        }
        let (planned, excused) = result.locate(plan, &binding);
        let covered = covered_kinds(&planned);
        let hidden = hidden_devices(&planned, &binding);
        let lost = result.sort_out(planned, &hidden, &binding);

        let kept: HashSet<_> = result.kept.iter().map(|&(_, link)| link).collect();
        let is_open = |link: &Link<'a>| {
            let [a, b] = link.ends();
            let is_planned = result.ports.contains(&a) || result.ports.contains(&b);
            is_planned || !(is_inner(*link) || excused.contains(&a) || excused.contains(&b))
        };
        let gained = fabric.links().filter(|link| !kept.contains(link)).filter(is_open).collect();
        let (lost, gained) = result.pair_moves(lost, gained, &binding);

        for link in gained {
            let [a, b] = link.ends();
            let is_covered = |near: Port<'a>, far: Port<'a>| {
                result.ports.contains(&near)
                    || covered.contains(&(near.node(), far.node().is_switch()))
            };
            if is_covered(a, b) && is_covered(b, a) {
                result.extra.push(link);
            } else if let Some(port) = [a, b].into_iter().find(|end| result.ports.contains(end)) {
                result.blocked.insert(port);
            } else {
                result.uncovered.push(link);
            }
        }
        let may_be_there = |spot: &Spot<'a>| spot.absent().is_none_or(|it| hidden.contains(&it));
        let (missing, stranded): (Vec<_>, _) =
            lost.into_iter().partition(|it| it.spots.iter().all(may_be_there));
        (result.missing, result.islands) = (missing, islands(stranded));
        Self { nodes: binding.claimed, ..result }
    }

    /// Gives each cable once with its ends, and the ports of the rows that are unclear.
    fn locate(
        &mut self,
        plan: &'a Plan,
        binding: &Binding<'a>,
    ) -> (Vec<(usize, Planned<'a>)>, HashSet<Port<'a>>) {
        let mut planned: Vec<(usize, Planned<'a>)> = Vec::with_capacity(plan.len());
        let (mut by_port, mut excused, mut reasons) =
            (HashMap::new(), HashSet::new(), HashSet::new());
        for (index, cable) in plan.cables.iter().enumerate() {
            let spots = [0, 1].map(|side| {
                let absent = Spot::Absent { device: binding.cables[index][side].1, cable: index };
                binding.port(index, side).map(|port| port.map_or(absent, Spot::Port))
            });
            let reason = match spots.clone() {
                [Err(reason), _] | [_, Err(reason)] => reason,
                [Ok(a), Ok(b)] => {
                    let spots = [a, b];
                    let known = (0..2).find_map(|side| Some((side, *by_port.get(&spots[side])?)));
                    let Some((side, (at, known_side))) = known else {
                        by_port.extend([(a, (planned.len(), 0)), (b, (planned.len(), 1))]);
                        planned.push((index, Planned { cable, spots }));
                        continue;
                    };
                    let (known, other): (Planned<'a>, usize) = (planned[at].1, 1 - known_side);
                    let (far, known_far) = (spots[1 - side], known.spots[other]);
                    if far.port() == known_far.port()
                        && cable.ends[1 - side].may_be(&known.cable.ends[other])
                        || far == known_far
                    {
                        continue;
                    }
                    let [near, far] = [side, 1 - side].map(|side| &cable.ends[side]);
                    clash(near, far, &known.cable.ends[other], known.cable)
                }
            };
            excused.extend(spots.into_iter().filter_map(|spot| spot.ok()?.port()));
            if reasons.insert(reason.clone()) {
                self.unclear.push((cable, reason));
            }
        }
        self.ports = by_port.into_keys().filter_map(Spot::port).collect();
        (planned, excused)
    }

    /// Notes the cables that are in place or out of sight, and gives the rest.
    fn sort_out(
        &mut self,
        planned: Vec<(usize, Planned<'a>)>,
        hidden: &HashSet<usize>,
        binding: &Binding<'a>,
    ) -> Vec<Planned<'a>> {
        let evidence = |spot| match spot {
            Spot::Port(port) => evidence_at(port),
            Spot::Absent { device, .. } if hidden.contains(&device) => Evidence::Unexplored,
            Spot::Absent { .. } => Evidence::Gone,
        };
        let mut lost = Vec::new();
        for (index, one) in planned {
            let [a, b] = one.spots.map(Spot::port);
            if let Some(link) = a.filter(|a| a.peer() == b).and_then(Port::link) {
                self.kept.push((one.cable, link));
                let is_guessed = |&(_, device): &(_, usize)| {
                    matches!(
                        binding.devices[device].identity,
                        Identity::Found(_, Proof::Unconfirmed)
                    )
                };
                self.unconfirmed
                    .extend(binding.cables[index].iter().any(is_guessed).then_some(one));
            } else if one.spots.into_iter().map(evidence).max() == Some(Evidence::Unexplored) {
                self.unconfirmed.push(one);
            } else {
                lost.push(one);
            }
        }
        lost
    }

    /// Notes the cables that are in other ports, and gives the lost and gained ones that are left.
    fn pair_moves(
        &mut self,
        lost: Vec<Planned<'a>>,
        gained: Vec<Link<'a>>,
        binding: &Binding<'a>,
    ) -> (Vec<Planned<'a>>, Vec<Link<'a>>) {
        let wanted = Vec::from_iter(lost.iter().map(|one| one.spots));
        let present = Vec::from_iter(gained.iter().map(|link| link.ends().map(Spot::Port)));
        let pairs = moves::pair(&wanted, &present, |one| {
            let is = one.is.port()?.node();
            Some(match one.was {
                Spot::Port(was) => Reach::between(is, was.node()),
                Spot::Absent { device, .. } if binding.is_on_host(device, is) => Reach::OneBox,
                Spot::Absent { .. } => Reach::OtherKind,
            })
        });
        let mut lost: Vec<_> = lost.into_iter().map(Some).collect();
        let mut gained: Vec<_> = gained.into_iter().map(Some).collect();
        for one in pairs {
            if let Some((planned, link)) = lost[one.lost].take().zip(gained[one.gained].take()) {
                let [a, b] = link.ends();
                let is_aligned = (planned.spots[0] == one.stays) == (Spot::Port(a) == one.stays);
                let present = if is_aligned { [a, b] } else { [b, a] };
                self.miswired.push(Miswired { planned, present });
            }
        }

        // A cable between the right two nodes may have both its plugs wrong.
        let mut between: HashMap<_, Vec<_>> = HashMap::new();
        for (index, [a, b]) in
            gained.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?.ends())))
        {
            between.entry([a.node(), b.node()].map(Some)).or_default().push((index, [a, b]));
            between.entry([b.node(), a.node()].map(Some)).or_default().push((index, [b, a]));
        }
        let mut is_miswired = |planned: Planned<'a>| {
            let cables = between.get_mut(&planned.spots.map(|spot| spot.port().map(Port::node)))?;
            let mut cables = std::iter::from_fn(|| cables.pop());
            let (_, present) = cables.find(|&(index, _)| gained[index].take().is_some())?;
            self.miswired.push(Miswired { planned, present });
            Some(())
        };
        let lost = lost.into_iter().flatten().filter(|&one| is_miswired(one).is_none()).collect();
        (lost, gained.into_iter().flatten().collect())
    }
}

/// The nodes whose cables to switches (`true`) or to adapters the plan lists. A plan of the hosts
/// alone says nothing of the uplinks between the switches that it names.
fn covered_kinds<'a>(planned: &[(usize, Planned<'a>)]) -> HashSet<(Node<'a>, bool)> {
    let ends = planned.iter().flat_map(|(_, Planned { spots: [a, b], .. })| [(a, b), (b, a)]);
    ends.filter_map(|(near, far)| Some((near.port()?.node(), far.port()?.node().is_switch())))
        .collect()
}

/// The absent devices that could have been reached only past an unexplored port.
fn hidden_devices(planned: &[(usize, Planned<'_>)], binding: &Binding<'_>) -> HashSet<usize> {
    let ends = planned.iter().flat_map(|(_, Planned { spots: [a, b], .. })| [(a, b), (b, a)]);
    let behind =
        ends.filter(|(near, _)| near.port().map(evidence_at) == Some(Evidence::Unexplored));
    let mut open: Vec<_> = behind.filter_map(|(_, far)| far.absent()).collect();
    let mut hidden = HashSet::new();
    while let Some(device) = open.pop() {
        if binding.is_absent(device) && hidden.insert(device) {
            open.extend(binding.neighbours(device));
        }
    }
    hidden
}

/// Groups the cables that lead to absent devices.
fn islands(cables: Vec<Planned<'_>>) -> Vec<Island<'_>> {
    let (mut order, mut ends) = (Vec::new(), HashMap::<usize, Vec<_>>::new());
    for (index, one) in cables.iter().enumerate() {
        for (side, device) in (0..2).filter_map(|side| Some((side, one.spots[side].absent()?))) {
            ends.entry(device).or_default().push((index, side));
            order.push(device);
        }
    }
    // The switch has the most cables.
    order.sort_by_key(|device| std::cmp::Reverse(ends[device].len()));
    let mut cables: Vec<_> = cables.into_iter().map(|one| (one, true)).collect();
    let (mut islands, mut housings) = (Vec::<Island<'_>>::new(), HashMap::new());
    for first in order {
        let (mut island, mut open) =
            (Island { devices: Vec::new(), cables: Vec::new() }, vec![first]);
        while let Some(device) = open.pop() {
            for (nth, (index, side)) in ends.remove(&device).into_iter().flatten().enumerate() {
                let (one, is_new) = &mut cables[index];
                island.devices.extend((nth == 0).then_some(&one.cable.ends[side]));
                island.cables.extend(std::mem::take(is_new).then_some(*one));
                open.extend(one.spots[1 - side].absent());
            }
        }
        let home = match island.devices[..] {
            [] => continue,
            [alone] => *housings.entry(exact(&alone.housing())).or_insert(islands.len()),
            _ => islands.len(),
        };
        if let Some(home) = islands.get_mut(home) {
            home.devices.append(&mut island.devices);
            home.cables.append(&mut island.cables);
        } else {
            islands.push(island);
        }
    }
    islands
}
