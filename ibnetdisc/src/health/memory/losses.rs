//! What is gone, and which of that is a fault.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use foldhash::HashMap;

use super::Memory;
use super::known::{Cause, Known, KnownLink};
use super::time::{Moment, SECONDS_IN_A_DAY};
use crate::PortKey;
use crate::health::Place;
use crate::types::Guid;

/// The links of a switch that dies are not all seen to go down in one look.
const SAME_CAUSE: Duration = Duration::from_secs(5);
/// What is gone and no fault, such as a host that is off, is forgotten after this time.
const UNMISSED: Duration = Duration::from_secs(30 * SECONDS_IN_A_DAY);

/// The losses that a checkup reports.
#[derive(Debug, Default)]
pub(in crate::health) struct Losses<'m> {
    pub(in crate::health) switches: Vec<LostSwitch<'m>>,
    pub(in crate::health) cables: Vec<LostCable<'m>>,
    /// Both ends of each link of these, and of each that was accepted as gone. No other check may
    /// make a finding of such a port. Those of a host that is off are not among them, so that they
    /// are judged as on a first look.
    pub(in crate::health) vacant: HashSet<PortKey>,
}

/// A switch that is gone, with what vanished behind it.
#[derive(Debug)]
pub(in crate::health) struct LostSwitch<'m> {
    pub(in crate::health) chip: Guid,
    /// The other chips, and the adapters.
    pub(in crate::health) others: Vec<Guid>,
    pub(in crate::health) other_switches: usize,
    pub(in crate::health) adapters: usize,
    /// One link of each cable that led to it, and of each behind it.
    pub(in crate::health) border: Vec<&'m KnownLink>,
    pub(in crate::health) inner: Vec<&'m KnownLink>,
    /// Whether its links are up.
    pub(in crate::health) is_silent: bool,
}

/// A cable that is gone, while the switches at its ends and its host are still there.
#[derive(Debug)]
pub(in crate::health) struct LostCable<'m> {
    pub(in crate::health) link: &'m KnownLink,
    pub(in crate::health) is_trunk: bool,
    /// Whether some of its planes are still up.
    pub(in crate::health) is_partial: bool,
    /// Whether its host may still be booting or shutting down.
    pub(in crate::health) is_pending: bool,
}

impl Known {
    /// The switch whose loss explains that of a link. A link that was lost before has its own.
    pub(super) fn lost_with(&self, link: &KnownLink) -> Option<Guid> {
        let lost = link.lost?;
        link.ends.iter().map(|end| end.node()).find(|node| {
            let gone = self.nodes.get(node).filter(|it| it.is_switch).and_then(|it| it.gone);
            gone.is_some_and(|gone| gone.since.since(lost.since) <= SAME_CAUSE)
        })
    }

    /// The switches that are gone, each with what vanished at the same time behind it.
    pub(super) fn lost_switches(&self) -> Vec<Cause> {
        let mut by_time: BTreeMap<Moment, (BTreeSet<Guid>, Vec<PortKey>)> = BTreeMap::new();
        for (&guid, node) in &self.nodes {
            if let Some(gone) = node.gone {
                by_time.entry(gone.since).or_default().0.insert(guid);
            }
        }
        for link in self.lost_links() {
            if let Some(gone) = self.lost_with(link).and_then(|it| self.nodes.get(&it)?.gone) {
                by_time.entry(gone.since).or_default().1.push(link.ends[0]);
            }
        }
        let causes = by_time.values().flat_map(|(nodes, links)| self.causes(nodes, links));
        causes.filter(|cause| !cause.switches().is_empty()).collect()
    }

    /// Each host that has a link up, with when the first of those came up, if that was seen.
    pub(super) fn hosts_with_links(&self) -> HashMap<String, Option<Moment>> {
        let mut hosts = HashMap::default();
        for link in self.all_links().filter(|link| !link.is_lost() && !self.is_trunk(link)) {
            let since = hosts.entry(self.host_key(link.ends[1].node())).or_insert(link.up_since);
            *since = link.up_since.min(*since);
        }
        hosts
    }
}

impl Memory {
    pub(in crate::health) fn losses(&self) -> Losses<'_> {
        let known = &self.known;
        let mut losses =
            Losses { vacant: self.retired.iter().copied().collect(), ..Losses::default() };
        if known.lost_links().next().is_none() {
            return losses;
        }
        for cause in known.lost_switches() {
            losses.switches.extend(self.lost_switch(&cause));
        }
        let hosts_on = known.hosts_with_links();
        let planes_up = known.all_links().filter(|link| !link.is_lost());
        let cables_up: HashSet<_> = planes_up.filter_map(|link| link.connector).collect();
        let mut reported = HashSet::new();
        for link in known.all_links() {
            let Some(loss) = link.lost else { continue };
            if self.is_lost_for_good(link) {
                losses.vacant.extend(link.ends);
                continue;
            }
            let (is_trunk, is_partial) = (known.is_trunk(link), cables_up.contains(&link.cable()));
            let mut is_pending = false;
            if !is_trunk {
                // One look shows a hung adapter or a missing plane, and a host that is off is no fault.
                let host = hosts_on.get(&known.host_key(link.ends[1].node()));
                let Some(&up_since) = host.filter(|_| !loss.is_silent && !is_partial) else {
                    continue;
                };
                let last_change = up_since.map_or(loss.since, |up_since| up_since.max(loss.since));
                is_pending = self.age(last_change) < self.rules.host_grace;
            }
            losses.vacant.extend(link.ends);
            if reported.insert(link.cable()) {
                losses.cables.push(LostCable { link, is_trunk, is_partial, is_pending });
            }
        }
        losses
    }

    /// Both ends of each cable whose loss is a fault or pending, also with its switch. The first
    /// is on a switch, and the flag tells whether the second is too.
    pub fn missed_cables(&self) -> Vec<([Place; 2], bool)> {
        let losses = self.losses();
        let of_switches = losses.switches.iter().flat_map(|switch| &switch.border);
        let links = of_switches.chain(losses.cables.iter().map(|cable| &cable.link));
        links.map(|link| (self.known.places(link), self.known.is_trunk(link))).collect()
    }

    /// Whether a link is gone with its switch, or was accepted as gone. Its past is then no news.
    pub(in crate::health) fn is_lost_for_good(&self, link: &KnownLink) -> bool {
        link.lost.is_some_and(|loss| loss.is_accepted) || self.known.lost_with(link).is_some()
    }

    fn lost_switch(&self, cause: &Cause) -> Option<LostSwitch<'_>> {
        let (&chip, others) = cause.nodes().split_first()?;
        self.known.nodes.get(&chip)?.gone.filter(|gone| !gone.is_accepted)?;
        let links = |firsts: &[PortKey]| -> Vec<_> {
            firsts.iter().filter_map(|first| self.known.link_in(*first)).collect()
        };
        let border = links(cause.border());
        Some(LostSwitch {
            chip,
            others: others.to_vec(),
            other_switches: cause.switch_count() - 1,
            adapters: cause.adapters().len(),
            is_silent: border.iter().any(|link| link.lost.is_some_and(|loss| loss.is_silent)),
            inner: links(cause.inner()),
            border,
        })
    }

    /// Drops what has been gone for long. A fault stays, unless the rules set a time.
    pub(super) fn forget_old_losses(&mut self) {
        let limit = self.rules.forget_after.unwrap_or(UNMISSED);
        let is_old = |since: Moment| self.age(since) >= limit;
        let mut links: BTreeSet<PortKey> = BTreeSet::new();
        for link in self.known.all_links() {
            if link.lost.is_some_and(|loss| is_old(loss.since)) {
                links.insert(link.ends[0]);
            }
        }
        let mut nodes: BTreeSet<Guid> = BTreeSet::new();
        for (&guid, node) in &self.known.nodes {
            if node.gone.is_some_and(|gone| is_old(gone.since)) {
                nodes.insert(guid);
            }
        }
        if links.is_empty() && nodes.is_empty() {
            return;
        }
        let losses = self.losses();
        if self.rules.forget_after.is_none() {
            let lost = losses.switches.iter().flat_map(|it| it.border.iter().chain(&it.inner));
            let faults: HashSet<_> =
                lost.chain(losses.cables.iter().map(|it| &it.link)).map(|it| it.cable()).collect();
            for link in self.known.lost_links().filter(|link| faults.contains(&link.cable())) {
                links.remove(&link.ends[0]);
                for end in link.ends {
                    nodes.remove(&end.node());
                }
            }
        }
        // Without this, the checks of a first look would find the same loss again.
        let vacant = losses.vacant;
        let mut forgotten = self.known.remove_nodes(&nodes);
        forgotten.extend(links.into_iter().filter_map(|first| self.known.unplug(first)));
        for end in forgotten.into_iter().flat_map(|link| link.ends) {
            if vacant.contains(&end) && self.known.nodes.contains_key(&end.node()) {
                self.retired.insert(end);
            }
        }
    }
}
