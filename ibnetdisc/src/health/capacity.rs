//! Cables that carry less than their ports suggest: by design, or because a plane is down.

use foldhash::{HashMap, HashSet};

use super::links::{MIN_SIBLINGS, SLOW_ADVICE, allowed};
use super::symptom::{LinkMode, LinkSymptom};
use super::{Check, Exam, Finding, Severity, data_links};
use crate::names::NameMap;
use crate::structure::loss::Past;
use crate::structure::stem;
use crate::structure::usual::{grouped, median};
use crate::types::{Guid, LinkSpeed, LinkWidth};
use crate::{Cable, Chassis, Link, Node, Port};

type Model = (Option<u32>, Option<u16>);

fn model(node: Node<'_>) -> Model {
    (node.vendor_id(), node.device_id())
}

/// How many links of one model run at the full rate, and how many at half of it.
#[derive(Clone, Copy, Default)]
struct Census {
    full: usize,
    half: usize,
}

/// The links that may be at their adapter's best.
///
/// An HDR100 or NDR200 card runs at its best width or at its best speed, never at both. It has the
/// chip of the full card, so only the cards around it tell it from one with a bad cable. It is
/// taken for such a model if that is common there, and nothing contradicts it.
fn half_rate_cards<'a>(
    links: impl Iterator<Item = Link<'a>>,
    names: &NameMap,
) -> HashSet<Link<'a>> {
    let (mut halves, mut fulls) = (Vec::new(), Vec::new());
    let mut by_switch: HashMap<(Guid, Model), Census> = HashMap::default();
    let mut by_model: HashMap<Model, Census> = HashMap::default();
    for link in links.filter(|link| !link.is_trunk()) {
        let [switch, adapter] = link.switch_first().map(Port::node);
        let Some(is_half) = is_at_half(link) else { continue };
        let near = by_switch.entry((switch.guid(), model(adapter))).or_default();
        for census in [near, by_model.entry(model(adapter)).or_default()] {
            *(if is_half { &mut census.half } else { &mut census.full }) += 1;
        }
        (if is_half { &mut halves } else { &mut fulls }).push((link, switch, adapter));
    }
    halves.retain(|&(_, switch, adapter)| {
        let (near, all) = (by_switch[&(switch.guid(), model(adapter))], by_model[&model(adapter)]);
        let is_common = near.half >= MIN_SIBLINGS && 3 * near.half >= near.full;
        is_common || all.half > all.full || (near.half > 1 && near.full == 0)
    });
    if halves.is_empty() {
        return HashSet::default();
    }

    // A host is built with one model of card, and so is a row of hosts of one kind.
    let kin = |switch: Node<'a>, adapter: Node<'a>| {
        let host = names.host(adapter)?;
        let in_row =
            (switch.guid(), stem(host.name()), host.adapter().map(str::to_owned), model(adapter));
        Some(((host.key(), model(adapter)), in_row))
    };
    let (full_hosts, full_rows): (HashSet<_>, HashSet<_>) =
        fulls.into_iter().filter_map(|(_, switch, adapter)| kin(switch, adapter)).unzip();
    halves.retain(|&(_, switch, adapter)| {
        kin(switch, adapter)
            .is_none_or(|(host, row)| !full_hosts.contains(&host) && !full_rows.contains(&row))
    });
    halves.into_iter().map(|(link, ..)| link).collect()
}

/// For a link that could be 4x HDR or 4x NDR: whether it runs as such a card does, or at its best.
fn is_at_half(link: Link<'_>) -> Option<bool> {
    let (active, allowed) = (LinkMode::active(link)?, allowed(link)?);
    let older = match (allowed.width, allowed.speed) {
        (LinkWidth::X4, LinkSpeed::HDR) => LinkSpeed::EDR,
        (LinkWidth::X4, LinkSpeed::NDR) => LinkSpeed::HDR,
        _ => return None,
    };
    let halves = [(LinkWidth::X2, allowed.speed), (LinkWidth::X4, older)];
    let is_half = halves.contains(&(active.width, active.speed));
    (is_half || active == allowed).then_some(is_half)
}

/// A cable with fewer planes up than it has.
struct ShortCable<'a> {
    cable: Cable<'a>,
    up: usize,
    planes: usize,
}

impl<'a> Exam<'a> {
    /// Those of `links` that are taken for [half-rate cards](half_rate_cards).
    pub(super) fn half_rate_links(&self, links: &[Link<'a>]) -> HashSet<Link<'a>> {
        let given = self.given;
        let is_judged = |link: &Link<'a>| {
            given.fabric.port(link.ends()[0].key()).is_some_and(|it| it.peer().is_some())
        };
        // A job's own cards are too few to say what is common.
        let mut others = Vec::new();
        if given.job.is_some() {
            others.extend(data_links(given.whole()).filter(|link| !is_judged(link)));
        }
        let has_been_faster = |link: &Link<'a>| {
            let remembered = given.memory.and_then(|memory| memory.link_in(link.ends()[0].key()));
            remembered.is_some_and(|known| known.has_been_faster())
        };
        let mut halves = half_rate_cards(links.iter().copied().chain(others), given.name_map());
        halves.retain(|link| is_judged(link) && !has_been_faster(link));
        halves
    }

    pub(super) fn note_half_rate_cards(&mut self, links: &HashSet<Link<'_>>) {
        let notes = links.iter().filter_map(|&link| {
            let symptom = LinkSymptom::HalfRate { active: LinkMode::active(link)? };
            let advice = "none, if the adapter is an HDR100 or NDR200 card; else check the cable";
            let note = Finding::new(Check::LinkDegraded, Severity::Info, symptom, advice);
            Some(note.at(self.given.link(link)))
        });
        let summary = |all: &[Finding]| LinkSymptom::ManyHalfRate { adapters: all.len() };
        self.tally.add_alike("half-rate", notes.collect(), summary);
    }

    pub(super) fn check_planes(&mut self) {
        let given = self.given;
        let short = self.short_cables();
        // A box that has lost a chip is the one cause for all its cables.
        let lacks_chip = |it: &ShortCable<'a>| {
            let mut boxes = it.cable.chassis().into_iter();
            boxes.find(|&chassis| {
                // A job's part leaves out a chip that has none of its links.
                let whole = given.whole().node(chassis.first_node().guid()).map(Node::chassis);
                chassis.has_planes() && whole.unwrap_or(chassis).chips().len() < it.planes
            })
        };
        let mut by_box = grouped(short.iter().map(|it| (lacks_chip(it), it)));
        let findings = by_box.remove(&None).unwrap_or_default().into_iter().map(|short| {
            let ShortCable { cable, up, planes } = *short;
            let symptom = LinkSymptom::PlanesDown { up, planes, rate: cable.rate() };
            Finding::new(Check::LinkDegraded, Severity::Warning, symptom, SLOW_ADVICE)
                .at(cable.ends().map(|end| given.port(end.connector())))
                .weighing((100 - 100 * up / planes) as u64)
                .reseating()
        });
        let mut findings = Vec::from_iter(findings);
        if let [only] = &findings[..] {
            self.tally.add_to_cable(only.clone());
            findings.clear();
        }
        self.tally.add_alike("planes", findings, |all| LinkSymptom::ManyPlanesDown {
            cables: all.len(),
            worst: all[0].lead(),
        });
        for (chassis, cables) in by_box {
            if let Some(chassis) = chassis {
                self.tally.add(self.of_lost_chip(chassis, &cables));
            }
        }
    }

    /// A cable has 2, 4 or 8 planes, and as many as its like.
    fn short_cables(&self) -> Vec<ShortCable<'a>> {
        let fabric = self.given.fabric;
        let may_have_planes = |chassis: Chassis<'_>| {
            chassis.has_planes() || !chassis.is_switch() && chassis.first_node().port_count() > 1
        };
        let mut cables = Vec::new();
        for chassis in fabric.chassis().filter(|&it| may_have_planes(it)) {
            for cable in chassis.cables() {
                let far = cable.chassis()[1];
                // Each cable once: from its adapter, or from the second of its two boxes of planes.
                if far == chassis && (!far.is_switch() || cable.chassis()[0].has_planes()) {
                    let kind = (model(far.first_node()), far.first_node().port_count());
                    cables.push((kind, (cable, cable.links().count())));
                }
            }
        }
        let mut short = Vec::new();
        for alike in grouped(cables).into_values() {
            let usual = median(alike.iter().map(|&(_, up)| up)).unwrap_or(1);
            for (cable, up) in alike {
                let [near, far] = cable.chassis().map(|chassis| chassis.chips().len());
                let of_boxes = if cable.is_trunk() { near.max(far) } else { 1 };
                let had = up + self.dark_planes(cable);
                let planes = usual.max(had).max(of_boxes).next_power_of_two();
                if up < planes && !self.is_accounted_for(cable) {
                    short.push(ShortCable { cable, up, planes });
                }
            }
        }
        // A plane that was not seen may be there.
        if !short.is_empty() && fabric.switches().flat_map(Node::ports).any(Port::is_unexplored) {
            short.retain(|it| self.dark_planes(it.cable) > 0);
        }
        short
    }

    /// How many planes of a host's cable are dark, or were up at an earlier look. They show a loss
    /// even where all its like have the same.
    fn dark_planes(&self, cable: Cable<'a>) -> usize {
        let [edge, adapter] = cable.ends();
        if cable.is_trunk() {
            return 0;
        }
        let is_dark = |port: &Port<'a>| {
            let remembered = self.given.memory.and_then(|memory| memory.link_in(port.key()));
            let was_its = remembered.is_some_and(|it| it.ends[1].node() == adapter.node().guid());
            port.is_down() && (was_its || self.given.past_of(port.key()) == Past::Used)
        };
        // The port may have had an adapter with more planes before.
        let room = usize::from(adapter.node().port_count()).saturating_sub(cable.links().count());
        let edge = self.given.whole().port(edge.key()).unwrap_or(edge);
        edge.connector_ports().filter(is_dark).count().min(room)
    }

    /// Whether a plan or an earlier look says what became of a plane of this cable.
    fn is_accounted_for(&self, cable: Cable<'a>) -> bool {
        let [near, far] = cable.ends();
        let adapter = far.node().ports().filter(|_| !cable.is_trunk());
        let mut ports = near.connector_ports().chain(far.connector_ports()).chain(adapter);
        ports.any(|port| self.unplugged.contains(&port.key()) || self.given.is_vacant(port.key()))
    }

    fn of_lost_chip(&self, chassis: Chassis<'a>, short: &[&ShortCable<'a>]) -> Finding {
        let (chips, planes, cables) = (chassis.chips().len(), short[0].planes, short.len());
        let symptom = LinkSymptom::ChipGone { chips, planes, cables };
        let advice =
            "read the switch's log and restart it; if the chip stays away, replace the switch";
        let ends = short.iter().flat_map(|it| it.cable.ends());
        let far =
            ends.filter(|end| end.node().chassis() != chassis).flat_map(Port::connector_ports);
        // On a switch the plane that is down has a port to show. An adapter's was never seen.
        let far = far.filter(|port| {
            port.peer().is_none()
                || !port.node().is_switch() && port.connector_ports().next() == Some(*port)
        });
        Finding::new(Check::MissingSwitch, Severity::Warning, symptom, advice)
            .at([self.given.node(chassis.first_node())])
            .affecting(far.map(|port| self.given.port(port)))
            .about(chassis.guid())
    }
}
