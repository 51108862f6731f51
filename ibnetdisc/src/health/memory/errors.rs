//! The error counters of one port, from look to look.
//!
//! Growth is added up as it is read, so errors still count after someone has cleared the counter.

use std::time::Duration;

use super::Rules;
#[cfg(feature = "serde")]
use super::downs::is_default;
use super::time::Moment;
use crate::health::Severity;
use crate::health::symptoms::{FEW, Past, Rise, is_error_counter, is_physical};
use crate::sweep::{CounterSet, Growth};
use crate::types::{Count, Counter, Counters};

/// A first burst of errors is held for this part of the hold: five minutes of an hour.
const FIRST_BURST: u32 = 12;

/// A sweep reads its counters before it finds a link up, so the errors of the link's start may
/// show in the next one. After a longer pause than this, they would be the smaller part.
const STARTING: Duration = Duration::from_secs(3 * 60);

/// The last reading of a port. A counter that is in neither list was 0.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub(in crate::health) struct Counts {
    /// When it was last read.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    read: Option<Moment>,
    /// Whether that was the first time.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    is_first: bool,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    counted: Vec<Counted>,
    /// The counters that the port has never given.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    absent: CounterSet,
    /// What has happened to the link since the last reading.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    pub(super) excuse: Excuse,
    /// Whether its errors were accepted since the last reading.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    is_mended: bool,
    /// Whether its link was down at the last reading, so that no total was judged.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    was_down: bool,
}

/// Why errors may say nothing about a cable, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub(super) enum Excuse {
    #[default]
    None,
    /// The link started around the last reading. That is as good as a start if it was lately.
    Aftermath,
    /// The link has started or flapped, which brings discards and a few physical errors.
    Start,
    /// It was unplugged, or a node on it rebooted. Its errors are then no rate, and many of them
    /// are judged as a total is.
    Outage,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Counted {
    counter: Counter,
    count: Count,
    /// So much of the count was accepted as past.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "is_default"))]
    accepted: u64,
    /// Whether an outage brought more errors than a link's start does. The total is then news to
    /// the first look that finds the link up.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "is_default"))]
    is_news: bool,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    burst: Option<Burst>,
}

/// The growth of one counter, until it has stood still for the hold.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Burst {
    pub(super) growth: u64,
    /// The count when it last grew.
    pub(super) reached: u64,
    /// The reading before the first growth, and that of the last.
    pub(super) began: Moment,
    pub(super) last: Moment,
    /// The worst that it has been.
    pub(super) severity: Severity,
    /// Whether it has grown again after a pause.
    pub(super) is_repeated: bool,
    /// Whether it is reported. A first burst is remembered for longer than that.
    pub(super) is_open: bool,
}

impl Counts {
    /// The growth of LinkDowned from the last reading to this one, if both have it.
    pub(super) fn downs_until(&self, now: Count) -> Option<u64> {
        Some(self.growth(Counter::LINK_DOWNED, now)?.at_least())
    }

    fn growth(&self, counter: Counter, now: Count) -> Option<Growth> {
        if self.read.is_none() || self.absent.contains(counter) {
            return None;
        }
        let earlier = self.find(counter).map_or(Count::new(0, now.bits()), |it| it.count);
        Some(Growth::between(earlier, now))
    }

    fn find(&self, counter: Counter) -> Option<&Counted> {
        self.counted.iter().find(|counted| counted.counter == counter)
    }

    /// Takes a new reading. `judge` tells how bad a rise is.
    pub(super) fn take(
        &mut self,
        counters: &Counters,
        now: Moment,
        is_down: bool,
        judge: impl Fn(&Rise) -> Severity,
    ) {
        if self.read.is_none() {
            let is_absent = |&it: &Counter| is_error_counter(it) && counters.get(it).is_none();
            self.absent = Counter::all().filter(is_absent).collect();
        }
        if self.excuse == Excuse::Aftermath && self.read.is_some_and(|it| now.since(it) > STARTING)
        {
            self.excuse = Excuse::None;
        }
        // A cable that was mended has been unplugged, and the old one erred until then.
        let is_all_past = std::mem::take(&mut self.is_mended) && self.excuse >= Excuse::Start;
        let was_down = std::mem::replace(&mut self.was_down, is_down);
        for (counter, count) in counters.iter().filter(|&(counter, _)| is_error_counter(counter)) {
            let growth = self.growth(counter, count);
            self.absent.set(counter, false);
            if count.value() == 0 && self.find(counter).is_none() {
                continue;
            }
            let errors = growth.filter(|_| !is_all_past).map_or(0, |it| self.blamed(counter, it));
            let is_many = is_physical(counter) && growth.is_some_and(|it| it.at_least() > FEW);
            let before = self.read.unwrap_or(now);
            let counted = self.entry(counter, count);
            counted.count = count;
            counted.is_news = (is_many && errors == 0) || (counted.is_news && was_down);
            if is_all_past {
                counted.accepted = count.value();
            } else if growth.is_some_and(Growth::was_cleared) {
                counted.accepted = 0;
            }
            if errors > 0 {
                counted.add(errors, before, now, &judge);
            }
        }
        (self.is_first, self.read) = (self.read.is_none(), Some(now));
        self.excuse = if self.excuse >= Excuse::Start { Excuse::Aftermath } else { Excuse::None };
    }

    /// How much of a growth is held against the cable. `downs` judges LinkDowned.
    fn blamed(&self, counter: Counter, growth: Growth) -> u64 {
        let errors = growth.at_least();
        let is_excused = match self.excuse {
            Excuse::Outage => true,
            Excuse::Start | Excuse::Aftermath => !is_physical(counter) || errors <= FEW,
            // A reboot that no counter shows still clears them, and then starts the link.
            Excuse::None => growth.was_cleared() && errors <= FEW,
        };
        if is_excused || counter == Counter::LINK_DOWNED { 0 } else { errors }
    }

    fn entry(&mut self, counter: Counter, count: Count) -> &mut Counted {
        let found = self.counted.iter().position(|counted| counted.counter == counter);
        let index = found.unwrap_or(self.counted.len());
        if found.is_none() {
            // Most ports that have counted at all have only one or two.
            self.counted.reserve_exact(1);
            self.counted.push(Counted { counter, count, accepted: 0, is_news: false, burst: None });
        }
        &mut self.counted[index]
    }

    /// Ends the bursts that have been quiet for long enough.
    pub(super) fn expire(&mut self, now: Moment, rules: &Rules) {
        for counted in &mut self.counted {
            let Some(burst) = counted.burst.as_mut().filter(|it| it.last < now) else { continue };
            let quiet = now.since(burst.last);
            let hold = if burst.is_repeated { rules.hold } else { rules.hold / FIRST_BURST };
            burst.is_open &= quiet < hold;
            if quiet >= rules.hold {
                counted.burst = None;
            }
        }
        self.counted.retain(|counted| counted.count.value() > 0 || counted.burst.is_some());
    }

    /// The open bursts that are faults.
    pub(super) fn faults(&self) -> impl Iterator<Item = (Counter, &Burst)> {
        let bursts = self.counted.iter().filter_map(|it| Some((it.counter, it.burst.as_ref()?)));
        bursts.filter(|(_, burst)| burst.is_open && burst.severity > Severity::Info)
    }

    /// How long no counter has grown, if one has lately.
    pub(super) fn quiet_for(&self, now: Moment) -> Option<Duration> {
        self.counted.iter().filter_map(|counted| Some(now.since(counted.burst?.last))).min()
    }

    /// Takes all that has been counted as past. Gives whether there was anything.
    pub(super) fn accept(&mut self) -> bool {
        let mut has_accepted = false;
        for counted in &mut self.counted {
            has_accepted |=
                counted.burst.take().is_some() || counted.accepted < counted.count.value();
            counted.accepted = counted.count.value();
        }
        self.is_mended |= has_accepted;
        has_accepted
    }

    /// Adds a burst that was stored without the counts.
    #[cfg(feature = "serde")]
    pub(super) fn restore(&mut self, counter: Counter, burst: Burst) {
        self.entry(counter, Count::new(burst.reached, 64)).burst = Some(burst);
    }

    /// Whether any counter has a burst to report.
    pub(in crate::health) fn has_grown(&self) -> bool {
        self.counted.iter().any(|counted| counted.burst.is_some_and(|burst| burst.is_open))
    }

    /// Whether there was a reading before the last.
    pub(in crate::health) fn is_compared(&self) -> bool {
        self.read.is_some() && !self.is_first
    }

    /// What a checkup needs to know of one counter.
    pub(in crate::health) fn past(&self, counter: Counter) -> Past {
        let counted = self.find(counter);
        let burst = counted.and_then(|counted| counted.burst).filter(|burst| burst.is_open);
        Past {
            is_compared: self.is_compared() && !counted.is_some_and(|counted| counted.is_news),
            accepted: counted.map_or(0, |counted| counted.accepted),
            rise: burst.map(|burst| (burst.rise(counter), burst.severity)),
        }
    }
}

impl Counted {
    /// Adds the errors between two readings.
    fn add(&mut self, errors: u64, before: Moment, now: Moment, judge: impl Fn(&Rise) -> Severity) {
        let alone = Burst {
            growth: errors,
            reached: self.count.value(),
            began: before,
            last: now,
            severity: Severity::Info,
            is_repeated: false,
            is_open: true,
        };
        let mut burst = alone;
        if let Some(old) = self.burst {
            burst.growth = old.growth.saturating_add(errors);
            burst.began = old.began;
            burst.is_repeated = old.is_repeated || old.last < before;
            burst.severity = if old.is_open { old.severity } else { Severity::Info };
        }
        // A trickle shows only in the sum, and a spike after a trickle only by itself.
        let severities = [alone, burst].map(|burst| judge(&burst.rise(self.counter)));
        burst.severity = burst.severity.max(severities[0]).max(severities[1]);
        self.burst = Some(burst);
    }
}

impl Burst {
    pub(super) fn rise(&self, counter: Counter) -> Rise {
        let time = Some(self.last.since(self.began)).filter(|time| !time.is_zero());
        Rise { counter, growth: self.growth, reached: self.reached, time }
    }
}
