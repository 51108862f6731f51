//! Times of day, which may jump, and a clock that does not.

use std::time::{Duration, SystemTime};

pub(super) const SECONDS_IN_A_DAY: u64 = 24 * 60 * 60;

/// A longer pause between two looks may be a clock that has jumped, so it counts as no more.
const LONGEST_PAUSE: Duration = Duration::from_secs(SECONDS_IN_A_DAY);

/// A time on a [`Clock`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub(crate) struct Moment(
    #[cfg_attr(feature = "serde", serde(with = "text"))] pub(super) SystemTime,
);

impl Moment {
    pub(crate) fn since(self, earlier: Self) -> Duration {
        age(earlier.0, self.0)
    }
}

/// Measures every age in a memory. It starts at the time of the first look, never goes back, and
/// goes forward by at most a day at a time.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Clock {
    /// The time of day of the last look.
    looked: Option<Moment>,
    /// What this clock showed then.
    steady: Option<Moment>,
}

impl Clock {
    pub(super) fn advance(&mut self, now: SystemTime) {
        let steady = match (self.looked, self.steady) {
            (Some(looked), Some(steady)) => {
                steady.0.checked_add(age(looked.0, now).min(LONGEST_PAUSE)).unwrap_or(steady.0)
            }
            _ => now,
        };
        (self.looked, self.steady) = (Some(Moment(now)), Some(Moment(steady)));
    }

    pub(super) fn now(self) -> Moment {
        self.steady.unwrap_or(Moment(SystemTime::UNIX_EPOCH))
    }

    pub(super) fn last_look(self) -> Option<SystemTime> {
        self.looked.map(|looked| looked.0)
    }

    /// For events, and for counting by the day.
    pub(super) fn time_of_day(self) -> SystemTime {
        self.last_look().unwrap_or(SystemTime::UNIX_EPOCH)
    }
}

/// What lies in the future has no age.
pub(crate) fn age(then: SystemTime, now: SystemTime) -> Duration {
    now.duration_since(then).unwrap_or_default()
}

pub(super) fn unix_seconds(time: SystemTime) -> u64 {
    age(SystemTime::UNIX_EPOCH, time).as_secs()
}

/// As `40 s`, `12 min` or `3 h`.
pub(crate) fn roughly(span: Duration) -> String {
    match span.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / SECONDS_IN_A_DAY),
    }
}

/// A time as RFC 3339 writes it, in UTC.
#[cfg(feature = "serde")]
pub(super) mod text {
    use std::time::SystemTime;

    use jiff::Timestamp;
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    pub(crate) fn serialize<S: Serializer>(time: &SystemTime, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&Timestamp::try_from(*time).map_err(ser::Error::custom)?)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<SystemTime, D::Error> {
        Ok(String::deserialize(from)?.parse::<Timestamp>().map_err(de::Error::custom)?.into())
    }
}
