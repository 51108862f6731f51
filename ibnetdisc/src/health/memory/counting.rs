//! Takes the counters of a sweep: first the downs of every link, since they excuse its errors.

use std::collections::BTreeMap;

use super::changes::Changes;
use super::errors::{Counts, Excuse};
use super::known::KnownLink;
use super::time::Moment;
use super::{Memory, reboots_among};
use crate::health::symptoms::Limits;
use crate::health::{Check, Checkup, Severity};
use crate::types::{Counter, Counters, Guid};
use crate::{PortKey, Readings};

/// The growth of LinkDowned at each end of a link, where it is known.
type DownsAtEnds = [Option<u64>; 2];

impl KnownLink {
    /// A look found it up, where it was down or not there before.
    pub(super) fn come_up(&mut self, now: Moment) {
        self.up_since = Some(now);
        self.excuse(Excuse::Outage);
    }

    fn excuse(&mut self, excuse: Excuse) {
        for counts in &mut self.counts {
            counts.excuse = counts.excuse.max(excuse);
        }
    }

    pub(super) fn is_erring(&self) -> bool {
        self.counts.iter().flat_map(Counts::faults).next().is_some()
    }

    /// Whether it has come up, and no sweep has read it since.
    pub(in crate::health) fn is_starting(&self) -> bool {
        !self.is_lost() && self.up_since.is_some() && self.counts[0].excuse == Excuse::Outage
    }
}

fn reading(readings: &Readings, port: PortKey) -> Option<Counters> {
    readings.get(port).filter(|counters| counters.iter().next().is_some())
}

impl Memory {
    pub(super) fn count(&mut self, look: &Checkup<'_>, changes: &mut Changes) {
        let Some(readings) = look.readings else { return };
        let mut downs: Vec<DownsAtEnds> = Vec::with_capacity(self.known.links.len());
        for link in self.known.all_links() {
            downs.push([0, 1].map(|end| {
                let count = readings.count(link.ends[end], Counter::LINK_DOWNED)?;
                link.counts[end].downs_until(count)
            }));
        }
        changes.rebooted = self.find_reboots(&downs);
        self.take_downs(&downs, changes);
        self.take_errors(look, readings, changes);
    }

    /// The switches that went down and came up again since the last sweep. `downs` has an entry for
    /// each link.
    fn find_reboots(&self, downs: &[DownsAtEnds]) -> BTreeMap<Guid, u64> {
        if downs.iter().flatten().flatten().all(|&growth| growth == 0) {
            return BTreeMap::new();
        }
        // For each switch, by how much the far ends of its trunks and of its other links are ahead.
        let mut leads: BTreeMap<Guid, (Vec<u64>, Vec<u64>)> = BTreeMap::new();
        for (link, downs) in self.known.all_links().zip(downs) {
            if link.is_lost() || link.downs().went_with_switch || link.is_starting() {
                continue;
            }
            let is_trunk = self.known.is_trunk(link);
            for (own, far) in [(0, 1), (1, 0)] {
                let switch = link.ends[own].node();
                if let Some(at_far_end) = downs[far].filter(|_| self.known.is_switch(switch)) {
                    let (trunks, host_links) = leads.entry(switch).or_default();
                    let lead = at_far_end.saturating_sub(downs[own].unwrap_or(0));
                    if is_trunk { trunks.push(lead) } else { host_links.push(lead) }
                }
            }
        }
        let reboots =
            leads.into_iter().map(|(it, (trunks, rest))| (it, reboots_among(&trunks, &rest)));
        reboots.filter(|&(_, times)| times > 0).collect()
    }

    fn take_downs(&mut self, downs: &[DownsAtEnds], changes: &mut Changes) {
        let today = self.clock.time_of_day();
        let nodes = &self.known.nodes;
        for ((&first, link), &downs) in self.known.links.iter_mut().zip(downs) {
            let reboots =
                link.ends.iter().filter_map(|end| changes.rebooted.get(&end.node())).max();
            let has_grown = downs.iter().flatten().any(|&growth| growth > 0);
            let is_lost = link.is_lost();
            link.drop_empty_downs();
            if link.downs.is_none() && !has_grown && !is_lost && reboots.is_none() {
                continue;
            }
            let is_trunk = nodes.get(&link.ends[1].node()).is_some_and(|node| node.is_switch);
            let known = link.downs_mut();
            known.went_with_switch |= reboots.is_some();

            let at_first = downs[0].unwrap_or(0);
            let at_second = downs[1].filter(|_| is_trunk).unwrap_or(0);
            let unseen = known.take_growth(today, [at_first, at_second]);
            let mut flaps = if is_trunk { unseen } else { known.flaps_of_host(at_first, downs[1]) };
            if known.went_with_switch {
                flaps = 0;
                let is_read = downs.iter().all(Option::is_some);
                known.went_with_switch = is_lost || !is_read;
            }
            if flaps > 0 {
                changes.flapped.insert(first, flaps);
            }
            let bounces = unseen.max(reboots.copied().unwrap_or(0));
            if bounces > 0 && !is_lost && !changes.absences.contains_key(&first) {
                changes.bounced.insert(first, bounces);
            }

            if is_lost || (bounces > 0 && flaps == 0) {
                link.excuse(Excuse::Outage);
            } else if has_grown {
                link.excuse(Excuse::Start);
            }
        }
    }

    fn take_errors(&mut self, look: &Checkup<'_>, readings: &Readings, changes: &mut Changes) {
        let now = self.clock.now();
        let is_told = !look.ignored.contains(&Check::CounterGrowing);
        for (&first, link) in &mut self.known.links {
            let (was_erring, is_down) = (link.is_erring(), link.is_lost());
            for (&port, counts) in link.ends.iter().zip(&mut link.counts) {
                if let Some(counters) = reading(readings, port) {
                    counts.take(&counters, now, is_down, |rise| {
                        Limits::of_port(look, port, link.mode).severity(rise, Severity::Info)
                    });
                }
                counts.expire(now, &self.rules);
            }
            match (was_erring, link.is_erring()) {
                (false, true) if is_told => changes.erring.push(first),
                (true, false) if is_told => changes.clean.push(first),
                _ => {}
            }
        }
    }
}
