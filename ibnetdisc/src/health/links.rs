//! Links that are slower than they should be, or whose ends disagree.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::symptom::{LinkMode, LinkSymptom};
use super::{Check, Exam, Finding, Severity, data_links};
use crate::structure::usual::grouped;
use crate::types::{LinkSpeed, LinkWidth, PortState};
use crate::{Cable, Chassis, Link, Node, Port};

pub(super) const SLOW_ADVICE: &str =
    "reseat the cable, check that it is rated for the speed, and replace it if the link stays slow";
const LIMIT_ADVICE: &str = "unless that is intended, enable more on both ends and reset the link";

/// So many links must agree on a rate before another is measured against them.
pub(super) const MIN_SIBLINGS: usize = 3;
/// So many slow cables on one switch point to the switch, or to one batch of cables.
const MANY: usize = 4;

fn enabled(link: Link<'_>) -> Option<LinkMode> {
    LinkMode::new(of_one_plane(link, link.best_enabled_width()), link.best_enabled_speed())
}

fn supported(link: Link<'_>) -> Option<LinkMode> {
    LinkMode::new(of_one_plane(link, link.best_supported_width()), link.best_supported_speed())
}

/// What a link may reach. A port can have more enabled than it supports.
pub(super) fn allowed(link: Link<'_>) -> Option<LinkMode> {
    let (enabled, supported) = (enabled(link)?, supported(link)?);
    LinkMode::new(
        Some(enabled.width.min(supported.width)),
        Some(enabled.speed.min(supported.speed)),
    )
}

/// A plane has only its share of the lanes, even where it reports the widths of the whole port.
fn of_one_plane(link: Link<'_>, best: Option<LinkWidth>) -> Option<LinkWidth> {
    let lanes = |width: Option<LinkWidth>| Some(usize::from(width?.lanes()?));
    let Some((own, all)) = lanes(link.width()).zip(lanes(best)).filter(|(own, all)| own < all)
    else {
        return best;
    };
    let planes = link.ends().into_iter().map(|end| end.connector_ports().count()).max()?;
    if planes > 1 && own * planes.next_power_of_two() >= all { link.width() } else { best }
}

/// The link that stands for all the planes of its cable.
fn lead(link: Link<'_>) -> Link<'_> {
    link.cable().map_or(link, Cable::link)
}

impl<'a> Exam<'a> {
    pub(super) fn check_links(&mut self) {
        let (given, fabric) = (self.given, self.given.fabric);
        let links = Vec::from_iter(data_links(fabric));
        self.cover_links(&links);
        let mut half_rate = self.half_rate_links(&links);
        half_rate.retain(|&link| mismatch(link).is_none());
        self.note_half_rate_cards(&half_rate);
        self.check_planes();

        // Each link is slow by one measure at most: what its ends allow, or else its siblings.
        let mut slow = Vec::new();
        for &link in &links {
            if let Some(finding) = mismatch(link) {
                self.tally.add_to_cable(finding.at(given.link(link)).reseating());
            } else if let Some(finding) = degradation(link)
                && !half_rate.contains(&link)
                && self.tally.admit(Check::LinkDegraded)
            {
                slow.push((link, finding));
            }
        }
        let mut judged = half_rate;
        judged.extend(slow.iter().map(|(link, _)| *link));
        for (link, finding) in fabric.switches().flat_map(stragglers) {
            if judged.insert(link) && self.tally.admit(Check::SlowerThanSiblings) {
                slow.push((link, finding));
            }
        }
        self.report_slow_links(slow);
    }

    fn cover_links(&mut self, links: &[Link<'_>]) {
        let checks = [Check::LinkDegraded, Check::LinkLimited];
        let is_seen = links.iter().map(|&link| allowed(link).is_some());
        self.tally.cover(&checks, is_seen, "link", "the enabled rates are not known");
        if links.iter().any(|link| link.ends().into_iter().all(Port::hides_fdr10)) {
            self.tally.leave_out(&checks, "FDR10 cannot be told from QDR");
        }
        let is_seen = links.iter().map(|&link| LinkMode::active(link).is_some());
        let lack = "the fabric has no link rates";
        self.tally.cover(&[Check::SlowerThanSiblings], is_seen, "link", lack);
        let is_seen = links.iter().map(|link| link.ends().iter().all(|end| end.width().is_some()));
        self.tally.cover(&[Check::LinkMismatch], is_seen, "link", lack);
    }

    /// One finding for each cable, or for a switch that has many.
    fn report_slow_links(&mut self, slow: Vec<(Link<'a>, Finding)>) {
        let (mut faults, mut mild) = (Vec::new(), Vec::new());
        for mut planes in grouped(slow.into_iter().map(|it| (lead(it.0).key(), it))).into_values() {
            planes.sort_by_key(|(_, finding)| finding.rank());
            let count = planes.len();
            let (link, finding) = planes.swap_remove(0);
            let mut finding = finding.at(self.given.link(link));
            if let Some(planes) = link.cable().map(|it| it.links().count()).filter(|&it| it > 1) {
                finding.push(LinkSymptom::SlowPlanes { slow: count, planes });
            }
            if finding.severity > Severity::Info {
                // A limit is lifted by a setting, and not at the plug.
                let is_limit = finding.advice == LIMIT_ADVICE;
                faults.push((link, if is_limit { finding } else { finding.reseating() }));
            } else if self.tally.has_cable(&finding) {
                self.tally.add_to_cable(finding);
            } else {
                mild.push(finding);
            }
        }
        self.tally.add_alike("mild", mild, |all| LinkSymptom::ManyStragglers {
            links: all.len(),
            worst: all[0].lead(),
        });

        let links = Vec::from_iter(faults.iter().map(|(link, _)| *link));
        let mut findings = Vec::from_iter(faults.into_iter().map(|(_, finding)| Some(finding)));
        for (switch, positions) in slow_switches(&links) {
            let alike = positions.into_iter().filter_map(|at| findings[at].take()).collect();
            self.add_slow_switch(switch, alike);
        }
        for finding in findings.into_iter().flatten() {
            self.tally.add_to_cable(finding);
        }
    }

    fn add_slow_switch(&mut self, switch: Chassis<'a>, mut alike: Vec<Finding>) {
        Finding::sort(&mut alike);
        let Some(worst) = alike.first() else { return };
        let (slow, cables) = (alike.len(), switch.cables().count());
        let summary = LinkSymptom::SlowSwitch { slow, cables, worst: worst.lead() };
        let advice = "check the switch's settings, firmware and temperature, and that its cables \
                      are rated for the speed; then reseat each";
        let mut finding = Finding::new(worst.check, worst.severity, summary, advice)
            .at([self.given.node(switch.first_node())])
            .affecting(alike.iter().flat_map(|one| one.ends.iter().cloned()))
            .with_details(alike.iter().flat_map(|one| one.symptoms.iter().cloned()))
            .weighing(alike.iter().map(|one| one.weight).sum());
        finding.work = alike.iter().map(|one| &one.work).collect();
        self.tally.add(finding);
    }

    /// A site limits many links alike, so each limit is one finding.
    pub(super) fn check_limits(&mut self) {
        let given = self.given;
        let mut limits: BTreeMap<(LinkMode, LinkMode), Vec<Finding>> = BTreeMap::new();
        let mut seen = HashSet::default();
        for link in data_links(given.fabric) {
            if let Some((allowed, supported)) = allowed(link).zip(supported(link))
                && allowed.shortfall(supported).is_some()
                && seen.insert(lead(link))
            {
                let symptom = LinkSymptom::Limited { allowed, supported };
                let finding =
                    Finding::new(Check::LinkLimited, Severity::Info, symptom, LIMIT_ADVICE)
                        .at(given.link(link));
                if self.tally.has_cable(&finding) {
                    self.tally.add_to_cable(finding);
                } else {
                    limits.entry((allowed, supported)).or_default().push(finding);
                }
            }
        }
        for ((allowed, supported), alike) in limits {
            let subject = [allowed, supported].map(|mode| format!("{}{}", mode.width, mode.speed));
            self.tally.add_alike(&subject.join("/"), alike, |all| LinkSymptom::ManyLimited {
                links: all.len(),
                allowed,
                supported,
            });
        }
    }

    /// The planes of one cable may each have found a fault, which is one.
    pub(super) fn merge_planes(&mut self) {
        let fabric = self.given.fabric;
        self.tally.merge_cables(|finding| {
            let cable = fabric.port(finding.ends.first()?.key()?)?.cable()?;
            let has_planes = cable.ends().iter().any(|end| end.connector_ports().count() > 1);
            has_planes.then(|| cable.key().ends()[0].to_string())
        });
    }
}

/// The switches that have so many of these slow cables that they are the common cause, each with
/// the positions of its cables. A cable goes with the switch that has the most.
fn slow_switches<'a>(links: &[Link<'a>]) -> Vec<(Chassis<'a>, Vec<usize>)> {
    let mut ends = Vec::new();
    for (position, link) in links.iter().enumerate() {
        let boxes = link.cable().into_iter().flat_map(Cable::chassis);
        ends.extend(boxes.filter(|it| it.is_switch()).map(|switch| (switch, position)));
    }
    let mut switches = Vec::from_iter(grouped(ends));
    switches.sort_by_key(|(switch, positions)| (Reverse(positions.len()), switch.guid()));

    let (mut found, mut is_taken) = (Vec::new(), vec![false; links.len()]);
    for (switch, mut positions) in switches {
        positions.dedup();
        positions.retain(|&at| !is_taken[at]);
        if positions.len() < 2 {
            continue;
        }
        // Measured against its trunks, or its host cables, if only those are slow.
        let has_sort = |is_trunk| positions.iter().any(|&at| links[at].is_trunk() == is_trunk);
        let sorts = [has_sort(false), has_sort(true)];
        let alike = switch.cables().filter(|it| sorts[usize::from(it.is_trunk())]).count();
        let cage = |&at: &usize| {
            links[at].ends().into_iter().find(|it| it.node().chassis() == switch)?.cage()
        };
        let is_one_module =
            positions.iter().all(|at| cage(at).is_some() && cage(at) == cage(&positions[0]));
        let is_common = positions.len() >= MANY && 8 * positions.len() >= alike;
        if is_common || is_one_module || positions.len() == alike {
            positions.iter().for_each(|&at| is_taken[at] = true);
            found.push((switch, positions));
        }
    }
    found
}

fn degradation(link: Link<'_>) -> Option<Finding> {
    let (active, enabled) = (LinkMode::active(link)?, allowed(link)?);
    let shortfall = active.shortfall(enabled)?;
    let symptom = LinkSymptom::Degraded { active, enabled };
    Some(
        Finding::new(Check::LinkDegraded, Severity::Warning, symptom, SLOW_ADVICE)
            .weighing(shortfall),
    )
}

fn mismatch(link: Link<'_>) -> Option<Finding> {
    fn differ<T: PartialEq>(ends: [Option<T>; 2]) -> Option<[T; 2]> {
        let [Some(a), Some(b)] = ends else { return None };
        (a != b).then_some([a, b])
    }
    let ends = link.switch_first();
    // Without the vendor's attribute, FDR10 looks like QDR.
    let speed = |end: Port<'_>| {
        end.speed().map(|speed| if speed == LinkSpeed::FDR10 { LinkSpeed::QDR } else { speed })
    };
    // The subnet manager sets the MTU and the VLs on its way to Active.
    let infos = ends.map(|end| end.port_info().filter(|_| end.state() == Some(PortState::ACTIVE)));
    let (width, speed) = (differ(ends.map(Port::width)), differ(ends.map(speed)));
    let mtu = differ(infos.map(|info| info?.neighbor_mtu().bytes()));
    let vls = differ(infos.map(|info| Some(info?.operational_vls())));
    if width.is_none() && speed.is_none() && mtu.is_none() && vls.is_none() {
        return None;
    }
    let symptom = LinkSymptom::Mismatch { width, speed, mtu, vls };
    let advice = "the link may have been retraining; if a second look agrees, reset it";
    Some(Finding::new(Check::LinkMismatch, Severity::Warning, symptom, advice))
}

/// The links of a switch chip that are slower than most of its links to the same model of device.
fn stragglers(switch: Node<'_>) -> Vec<(Link<'_>, Finding)> {
    let mut by_model: HashMap<_, Vec<(Link<'_>, LinkMode)>> = HashMap::default();
    for port in switch.ports() {
        if let Some((peer, link)) = port.peer().map(Port::node).zip(port.link())
            && let Some(mode) = LinkMode::active(link).filter(|_| link.carries_data())
        {
            // A director's boards may be faster than the cables to it.
            let model = (peer.node_type(), peer.vendor_id(), link.kind(), peer.device_id());
            by_model.entry(model).or_default().push((link, mode));
        }
    }
    let mut found = Vec::new();
    for ((.., device), mut links) in by_model {
        links.sort_by_key(|&(_, mode)| mode);
        let usual = links[links.len() / 2].1;
        let siblings = links.iter().filter(|(_, mode)| mode.rate == usual.rate).count();
        if siblings < MIN_SIBLINGS || 2 * siblings <= links.len() {
            continue;
        }
        let slower = links.iter().filter(|(_, mode)| mode.rate < usual.rate).count();
        for &(link, active) in &links[..slower] {
            let shortfall = active.shortfall(usual).unwrap_or(0);
            let is_limited = allowed(link) == Some(active) && supported(link) != Some(active);
            // One chip is sold at its full rate and at half of it, and a listing names no chips.
            let may_be_by_design = match supported(link) {
                Some(supported) => active.shortfall(supported).is_none(),
                None => device.is_none_or(|id| id == 0),
            };
            // Many links that are set alike are the site's policy, and another check's note.
            if is_limited && 4 * slower > links.len() {
                continue;
            }
            let (severity, advice) = if is_limited {
                (Severity::Warning, LIMIT_ADVICE)
            } else if may_be_by_design && shortfall <= 50 {
                (Severity::Info, "none, if the device is a slower model")
            } else {
                (Severity::Warning, SLOW_ADVICE)
            };
            let symptom = LinkSymptom::Straggler { active, usual, siblings, is_limited };
            let finding = Finding::new(Check::SlowerThanSiblings, severity, symptom, advice);
            found.push((link, finding.weighing(shortfall)));
        }
    }
    found
}
