//! The bit errors of each port over time, in a record of fixed size.
//!
//! A port's time is cut into windows of at least 125 minutes. The last two windows are its present.
//! Older ones are added up as its past, but only if they were no worse than that past. So a link
//! that creeps upwards cannot drag its own yardstick along.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use ibmad::types::LinkSpeed;

use super::{Ber, BitErrors, PhyReadings, PortPhy, SETTLED_SECONDS, Stage};
use crate::PortKey;

/// A rate has risen if it is so many times that of the past.
const RISE: f64 = 100.0;
/// A window at up to so many times the past's rate is no worse.
const DRIFT: f64 = 3.0;
/// A window that is so many times better replaces the past: the cable has been cleaned.
const CURE: f64 = 10.0;
/// A port that has not been read for so long is forgotten.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// Symbol errors are too rare to have a trend. They have limits instead.
const STAGES: [Stage; 2] = [Stage::Raw, Stage::Effective];

/// What earlier readings have shown of each port's bit errors, to find the cables that are getting
/// worse before they fail. It does not grow with time.
///
/// ```
/// use std::time::Duration;
///
/// use ibnetdisc::phy::{ErrorHistory, PhySweep, Stage};
/// use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
///
/// let sim = Simulator::demo();
/// let mut client = Client::new(sim.attach_origin()?);
/// let fabric = client.run(Discovery::new())?;
/// let mut history = ErrorHistory::default();
/// history.take(&client.run(PhySweep::new(&fabric))?);
///
/// sim.perform("error-rates spine-2 1 2e-6 0 0")?;
/// sim.advance(Duration::from_secs(600));
/// history.take(&client.run(PhySweep::new(&fabric))?);
/// let trends = fabric.ports().filter_map(|port| history.trend(port.key()));
/// let risen = Vec::from_iter(trends.filter(|trend| trend.has_risen));
/// assert_eq!((risen.len(), risen[0].stage), (1, Stage::Raw));
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(from = "Vec<Record>"))]
pub struct ErrorHistory {
    /// Ordered by port.
    records: Vec<Record>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Record {
    port: PortKey,
    /// When it was last read, in hours since 1970.
    hour: u32,
    /// Another speed or module makes another link, with a past of its own.
    speed: Option<LinkSpeed>,
    serial: Option<Box<str>>,
    /// The port's own counts at the last reading.
    counts: Span,
    /// Whether what they hold from before a repair is to be passed over, until they are cleared.
    is_mended: bool,
    /// From the second reading on. Until then, `counts` is all of its past.
    windows: Option<Box<Windows>>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Windows {
    /// For each of [`STAGES`].
    past: [Option<Tally>; 2],
    closed: Option<Span>,
    open: Span,
}

/// Seconds, bits, and the raw, effective and symbol errors in them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Span(f64, u64, Option<u64>, Option<u64>, Option<u64>);

/// So many errors in so many bits. Years of bits do not fit a `u64`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Tally {
    errors: f64,
    bits: f64,
}

record! {
    /// How one rate of a port compares with its own past.
    #[derive(Copy)]
    pub struct Trend {
        /// Which rate.
        pub stage: Stage,
        /// The rate of late.
        pub recent_ber: Ber,
        /// How long "of late" is.
        pub seconds: f64,
        /// The rate before that.
        pub past_ber: Ber,
        /// How many times the past's rate the recent one is. Errors come in bursts, so the past is
        /// given one more than it had, and a past without errors still has a rate.
        pub factor: f64,
        /// Whether it has risen a hundredfold, on enough evidence.
        pub has_risen: bool,
    }
}

impl ErrorHistory {
    /// Adds a reading, which may be of a part of the fabric. To add the same one again changes
    /// nothing.
    pub fn take(&mut self, readings: &PhyReadings) {
        let since_1970 =
            readings.time().and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok());
        let hour = hours(since_1970.unwrap_or_default());
        let known = self.records.len();
        if known == 0 {
            self.records.reserve_exact(readings.ports().filter(|it| it.errors.is_some()).count());
        }
        for port in readings.ports() {
            let Some(errors) = &port.errors else { continue };
            match self.records[..known].binary_search_by_key(&port.key(), |record| record.port) {
                Ok(index) => self.records[index].update(port, errors, hour),
                Err(_) => self.records.push(Record::new(port, errors, hour)),
            }
        }
        self.records.retain(|record| record.hour.saturating_add(hours(KEPT_FOR)) >= hour);
        self.records.sort_unstable_by_key(|record| record.port);
    }

    /// Takes a port's cable as mended. What it has counted so far is passed over, and its rates from
    /// now on become its past. Gives whether the port is known.
    pub fn accept(&mut self, port: PortKey) -> bool {
        let Some(index) = self.index(port) else { return false };
        (self.records[index].is_mended, self.records[index].windows) = (true, None);
        true
    }

    /// Whether the port's own totals still hold errors from before it was [accepted](Self::accept).
    pub fn is_accepted(&self, port: PortKey) -> bool {
        self.index(port).is_some_and(|index| self.records[index].is_mended)
    }

    /// Whether it knows no port.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The port's errors of late, once it has been read twice: those of the present window, and
    /// those of the last two together. The first shows a sudden change, and the second a trickle.
    pub fn recent(&self, port: PortKey) -> impl Iterator<Item = BitErrors> + use<> {
        let windows = self.windows(port);
        let open = windows.map(|it| it.open);
        let both = windows.and_then(|it| Some(it.closed?.plus(it.open)));
        open.into_iter().chain(both).map(Span::errors)
    }

    /// The rate of the port that has risen most, once it has been read twice.
    pub fn trend(&self, port: PortKey) -> Option<Trend> {
        let mut trends = Vec::new();
        for (stage, past) in STAGES.into_iter().zip(self.windows(port)?.past) {
            for errors in self.recent(port) {
                let Some((recent, past)) = Tally::of(&errors, stage).zip(past) else { continue };
                trends.push(Trend {
                    stage,
                    recent_ber: Ber::new(recent.rate()),
                    seconds: errors.seconds,
                    past_ber: Ber::new(past.rate()),
                    factor: recent.rate() / past.highest_rate(stage),
                    has_risen: recent.is_over(RISE, past, stage),
                });
            }
        }
        trends
            .into_iter()
            .max_by(|a, b| a.has_risen.cmp(&b.has_risen).then(a.factor.total_cmp(&b.factor)))
    }

    fn windows(&self, port: PortKey) -> Option<&Windows> {
        self.records[self.index(port)?].windows.as_deref()
    }

    fn index(&self, port: PortKey) -> Option<usize> {
        self.records.binary_search_by_key(&port, |record| record.port).ok()
    }
}

fn hours(time: Duration) -> u32 {
    u32::try_from(time.as_secs() / 3600).unwrap_or(u32::MAX)
}

impl Record {
    fn new(port: &PortPhy, errors: &BitErrors, hour: u32) -> Self {
        let serial = serial(port).map(Box::from);
        Self {
            port: port.key(),
            hour,
            speed: port.speed,
            serial,
            counts: Span::of(errors),
            is_mended: false,
            windows: None,
        }
    }

    fn update(&mut self, port: &PortPhy, errors: &BitErrors, hour: u32) {
        if differ(self.speed, port.speed) || differ(self.serial.as_deref(), serial(port)) {
            *self = Self::new(port, errors, hour);
            return;
        }
        // A reading from a file may be older than the last one, and would pass for a clearing.
        let has_fallen = errors.seconds < self.counts.0;
        if has_fallen && hour < self.hour {
            return;
        }
        self.hour = hour;
        if self.serial.is_none() {
            self.serial = serial(port).map(Box::from);
        }
        let before = self.counts.errors();
        let Some(growth) = errors.since(&before) else { return };
        let growth = Span::of(&growth);
        self.counts = Span::of(errors);
        match &mut self.windows {
            Some(windows) => windows.add(growth),
            None if self.is_mended => {
                self.windows =
                    Some(Box::new(Windows { past: [None; 2], closed: None, open: growth }));
            }
            None => {
                // A count of bits that has wrapped would make the past look worse than it was.
                let bits = port.bits_received(&before);
                let past = STAGES.map(|stage| Some(Tally { bits, ..Tally::of(&before, stage)? }));
                self.windows = Some(Box::new(Windows { past, closed: None, open: growth }));
            }
        }
        self.is_mended &= !has_fallen;
    }
}

fn serial(port: &PortPhy) -> Option<&str> {
    port.module.as_ref()?.serial.as_deref()
}

/// Unknown differs from nothing.
fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a != b)
}

impl Windows {
    fn add(&mut self, growth: Span) {
        if self.open.0 < SETTLED_SECONDS {
            self.open = self.open.plus(growth);
            return;
        }
        let oldest = self.closed.replace(std::mem::replace(&mut self.open, growth));
        let Some(oldest) = oldest.map(Span::errors) else { return };
        for (stage, past) in STAGES.into_iter().zip(&mut self.past) {
            let Some(window) = Tally::of(&oldest, stage) else { continue };
            *past = Some(match *past {
                Some(past) if window.is_over(DRIFT, past, stage) => past,
                Some(past) if !past.is_over(CURE, window, stage) => {
                    Tally { errors: past.errors + window.errors, bits: past.bits + window.bits }
                }
                _ => window,
            });
        }
    }
}

impl Span {
    fn of(errors: &BitErrors) -> Self {
        let BitErrors { seconds, bits, raw_errors, effective_errors, symbol_errors, .. } = *errors;
        Self(seconds, bits, raw_errors, effective_errors, symbol_errors)
    }

    fn errors(self) -> BitErrors {
        let Self(seconds, bits, raw, effective, symbol) = self;
        BitErrors::of_counts(seconds, bits, [raw, effective, symbol])
    }

    fn plus(self, other: Self) -> Self {
        let sum = |a: Option<u64>, b: Option<u64>| Some(a?.saturating_add(b?));
        let (seconds, bits) = (self.0 + other.0, self.1.saturating_add(other.1));
        Self(seconds, bits, sum(self.2, other.2), sum(self.3, other.3), sum(self.4, other.4))
    }
}

impl Tally {
    fn of(errors: &BitErrors, stage: Stage) -> Option<Self> {
        let count = errors.count(stage).filter(|_| errors.bits > 0)?;
        Some(Self { errors: count as f64, bits: errors.bits as f64 })
    }

    fn rate(self) -> f64 {
        self.errors / self.bits.max(1.0)
    }

    /// The rate if one more burst had come, which bad luck could well have brought.
    fn highest_rate(self, stage: Stage) -> f64 {
        (self.errors + stage.burst()) / self.bits.max(1.0)
    }

    /// Whether its rate is surely more than `factor` times that of `other`.
    fn is_over(self, factor: f64, other: Self, stage: Stage) -> bool {
        stage.is_beyond_chance(self.errors, factor * other.highest_rate(stage) * self.bits)
    }
}

/// A file may have its records in any order.
impl From<Vec<Record>> for ErrorHistory {
    fn from(records: Vec<Record>) -> Self {
        let by_port = BTreeMap::from_iter(records.into_iter().map(|record| (record.port, record)));
        Self { records: by_port.into_values().collect() }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for ErrorHistory {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.records.serialize(serializer)
    }
}
