//! How often a link has gone down, and whether that was a flap or a reboot.
//!
//! A link that goes down is counted in LinkDowned at both ends. A node that reboots starts its own
//! counts at 0, so a down that only the far end has counted was a reboot.

use std::time::SystemTime;

use super::Rules;
use super::time::{Moment, SECONDS_IN_A_DAY, unix_seconds};

/// A booting host may take its link down so often after its adapter has begun to count.
const DOWNS_IN_A_BOOT: u64 = 2;

/// The downs of one link. Each is counted once, whether a look saw it, LinkDowned showed it at one
/// end or both, or all of these.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub(in crate::health) struct Downs {
    /// A day since 1970, in UTC, and the count on it.
    day: u64,
    count: u64,
    /// Those that no reboot explains.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub(in crate::health) flaps: Repeats,
    /// For each end, the downs that are known and that its counter has yet to show.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    awaited: [u64; 2],
    /// Those that the present sweep saw, perhaps after it had read the counters.
    #[cfg_attr(feature = "serde", serde(skip))]
    seen_in_sweep: u64,
    /// What the switch has counted since the adapter at the other end was last read.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    since_adapter: u64,
    /// Whether a switch took the link down with it. That explains all that is counted until the
    /// link is up and both ends have been read.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    pub(super) went_with_switch: bool,
}

#[cfg(feature = "serde")]
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Downs {
    /// A look found the link down.
    pub(super) fn see(&mut self, today: SystemTime, is_in_sweep: bool) {
        self.add_today(today, 1);
        self.awaited = self.awaited.map(|awaited| awaited.saturating_add(1));
        self.seen_in_sweep += u64::from(is_in_sweep);
    }

    /// Takes the growth of LinkDowned at each end that is a switch. Gives how many of those downs no
    /// look has seen.
    pub(super) fn take_growth(&mut self, today: SystemTime, growth: [u64; 2]) -> u64 {
        let news = [0, 1].map(|end| growth[end].saturating_sub(self.awaited[end]));
        let unseen = news[0].max(news[1]);
        // An end that was read just before a down shows it in the next sweep. What is older than
        // that will never show, as the counter was cleared or does not count.
        let may_be_late = self.seen_in_sweep + u64::from(unseen > 0);
        for (awaited, growth) in self.awaited.iter_mut().zip(growth) {
            *awaited = (awaited.saturating_add(unseen) - growth).min(may_be_late);
        }
        self.seen_in_sweep = 0;
        if unseen > 0 {
            self.add_today(today, unseen);
        }
        unseen
    }

    /// How many downs of a host's link were flaps, given the growth at the switch and, if it was
    /// read, at the adapter.
    pub(super) fn flaps_of_host(&mut self, at_switch: u64, at_adapter: Option<u64>) -> u64 {
        self.since_adapter = self.since_adapter.saturating_add(at_switch);
        let Some(at_adapter) = at_adapter else { return 0 };
        let has_rebooted = std::mem::take(&mut self.since_adapter) > at_adapter;
        if has_rebooted && at_adapter <= DOWNS_IN_A_BOOT { 0 } else { at_adapter }
    }

    fn add_today(&mut self, today: SystemTime, times: u64) {
        let day = unix_seconds(today) / SECONDS_IN_A_DAY;
        let before = if day == self.day { self.count } else { 0 };
        (self.day, self.count) = (day, before.saturating_add(times));
    }

    /// As `third today`, or nothing for the first.
    pub(super) fn ordinal(&self) -> String {
        const WORDS: [&str; 4] = ["second", "third", "fourth", "fifth"];
        let ending = match (self.count % 100, self.count % 10) {
            (11..=13, _) | (_, 0 | 4..) => "th",
            (_, 1) => "st",
            (_, 2) => "nd",
            (_, 3) => "rd",
        };
        match self.count {
            0 | 1 => String::new(),
            count @ 2..=5 => format!("{} today", WORDS[count as usize - 2]),
            count => format!("{count}{ending} today"),
        }
    }
}

/// How often a switch rebooted, given for each of its links how many more downs the far end has
/// counted than the switch itself.
///
/// It takes most of its trunks to say so, and at least two links. Hosts decide only for a switch
/// that has no trunks, as they may have rebooted with it.
pub(in crate::health) fn reboots_among(trunks: &[u64], host_links: &[u64]) -> u64 {
    let mut deciding = if trunks.is_empty() { host_links } else { trunks }.to_vec();
    deciding.sort_unstable();
    let of_most = deciding.get(deciding.len().saturating_sub(1) / 2).copied().unwrap_or(0);
    let agreeing = trunks.iter().chain(host_links).filter(|&&downs| downs >= of_most).count();
    if agreeing >= 2 { of_most } else { 0 }
}

/// The flaps of a link, or the reboots of a switch. They become a fault when there are enough of
/// them within the hold, and stay one until there has been none for the hold.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub(in crate::health) struct Repeats {
    /// The last few within the hold, oldest first.
    #[cfg_attr(feature = "serde", serde(alias = "flaps", skip_serializing_if = "Vec::is_empty"))]
    times: Vec<Moment>,
    /// How many more there were since it became a fault.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    earlier: u64,
    #[cfg_attr(
        feature = "serde",
        serde(alias = "is_flapping", skip_serializing_if = "is_default")
    )]
    is_fault: bool,
}

impl Repeats {
    /// Adds `new` ones, which may be none. Gives whether they have only now become a fault.
    pub(super) fn add(&mut self, new: u64, now: Moment, rules: &Rules) -> bool {
        if new == 0 && self.is_empty() {
            return false;
        }
        let total = self.count().saturating_add(new);
        self.times.retain(|&time| now.since(time) < rules.hold);
        let was_fault = self.is_fault && !self.times.is_empty();
        let lately = if was_fault { total } else { new.saturating_add(self.times.len() as u64) };
        self.times.extend((0..new.min(rules.repeats)).map(|_| now));
        self.times.drain(..self.times.len().saturating_sub(rules.repeats as usize));
        self.earlier = lately.saturating_sub(self.times.len() as u64);
        self.is_fault = was_fault || lately >= rules.repeats;
        self.is_fault && !was_fault
    }

    /// Takes back the last one if it was at this time, since another cause has come to light.
    pub(super) fn retract(&mut self, time: Moment) {
        if !self.is_fault && self.times.last() == Some(&time) {
            self.times.pop();
        }
    }

    /// How many there were lately.
    pub(in crate::health) fn count(&self) -> u64 {
        self.earlier.saturating_add(self.times.len() as u64)
    }

    pub(in crate::health) fn is_fault(&self) -> bool {
        self.is_fault
    }

    pub(in crate::health) fn is_empty(&self) -> bool {
        self.times.is_empty() && !self.is_fault
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reboot_takes_most_trunks_and_two_links() {
        for (trunks, hosts, reboots) in [
            (&[1, 1, 1, 1][..], &[][..], 1),
            (&[3, 3, 4, 0], &[0, 0], 3),
            (&[1, 1, 0, 0], &[1, 1], 0),
            (&[1], &[], 0),
            (&[1], &[1], 1),
            (&[], &[2, 2, 0], 2),
            (&[], &[], 0),
        ] {
            assert_eq!(reboots_among(trunks, hosts), reboots, "{trunks:?} {hosts:?}");
        }
    }
}
