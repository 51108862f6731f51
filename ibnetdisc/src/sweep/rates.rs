//! Counts for each second between two sweeps.

use std::time::Duration;

use ibmad::types::{Counter, Counters, Rate};

use super::{Growth, Readings};
use crate::PortKey;

/// The data counters count words of four bytes.
const BITS_IN_A_WORD: f64 = 32.0;

/// How fast the counters of one port grew. Each port has its own times, as a sweep takes a while.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    earlier: Counters,
    later: Counters,
    /// Never 0.
    elapsed: Duration,
}

impl Rates {
    /// The time between the port's two readings.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// How much a counter grew, if both readings have it.
    pub fn growth(&self, counter: Counter) -> Option<Growth> {
        Some(Growth::between(self.earlier.get(counter)?, self.later.get(counter)?))
    }

    /// A counter's growth each second, in its [`Unit`](crate::types::Unit). `None` if it is absent,
    /// saturated, or was cleared in between.
    pub fn per_second(&self, counter: Counter) -> Option<f64> {
        Some(self.growth(counter)?.exact()? as f64 / self.elapsed.as_secs_f64())
    }

    /// As [`per_second`](Self::per_second), but a counter that is saturated or was cleared gives
    /// its [lower bound](Growth::at_least).
    pub fn at_least_per_second(&self, counter: Counter) -> Option<f64> {
        Some(self.growth(counter)?.at_least() as f64 / self.elapsed.as_secs_f64())
    }

    /// The data that the port sent.
    pub fn sent(&self) -> Option<Rate> {
        self.data(Counter::XMIT_DATA)
    }

    /// The data that the port received.
    pub fn received(&self) -> Option<Rate> {
        self.data(Counter::RCV_DATA)
    }

    fn data(&self, words: Counter) -> Option<Rate> {
        Some(Rate::from_bits_per_second((self.per_second(words)? * BITS_IN_A_WORD).round() as u64))
    }
}

impl Readings {
    /// How much one counter of a port grew since an earlier sweep, if both read it.
    pub fn growth(&self, port: PortKey, counter: Counter, earlier: &Self) -> Option<Growth> {
        Some(Growth::between(earlier.count(port, counter)?, self.count(port, counter)?))
    }

    /// The rates of a port that an earlier sweep read too. `None` if that sweep is not earlier.
    pub fn rates(&self, port: PortKey, earlier: &Self) -> Option<Rates> {
        let (now, before) = (self.packed(port)?, earlier.packed(port)?);
        let [late, early] = [now, before].map(|read| Duration::from_micros(read.micros.into()));
        let elapsed = self.time_since(earlier)?.checked_add(late)?.checked_sub(early)?;
        if elapsed.is_zero() {
            return None;
        }
        Some(Rates { earlier: earlier.unpack(before), later: self.unpack(now), elapsed })
    }

    /// The time from the start of an earlier sweep to the start of this one.
    pub fn time_since(&self, earlier: &Self) -> Option<Duration> {
        // The wall clock may be set, so it serves only for readings that were stored.
        match self.steady_start.zip(earlier.steady_start) {
            Some((start, earlier)) => start.checked_duration_since(earlier),
            None => self.started?.duration_since(earlier.started?).ok(),
        }
    }
}
