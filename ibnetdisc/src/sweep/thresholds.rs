//! Which counts are worth a report.

use std::collections::BTreeMap;

use ibmad::types::{Counter, Counters, Text};

/// How high each error counter may be before it is worth a report. The default is 0 for all.
///
/// A line of a threshold file is `COUNTER=VALUE`, and `#` starts a comment. If a counter comes
/// twice, the last value counts.
///
/// ```
/// use ibnetdisc::format::Thresholds;
/// use ibnetdisc::types::Counter;
///
/// let thresholds = Thresholds::parse("SymbolErrorCounter = 10  # old cables")?;
/// assert!(!thresholds.is_exceeded(Counter::SYMBOL_ERRORS, 10));
/// assert!(thresholds.is_exceeded(Counter::LINK_DOWNED, 1));
/// # Ok::<(), ibnetdisc::format::FormatError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Thresholds {
    /// In the order in which they were first set.
    limits: Vec<(Counter, u64)>,
    pub(crate) unknown: BTreeMap<usize, String>,
}

impl Thresholds {
    /// Thresholds that any error exceeds.
    pub fn new() -> Self {
        Self::default()
    }

    /// The names in the file that are no counter's, each with its line number.
    pub fn unknown_names(&self) -> impl Iterator<Item = (usize, Text<'_>)> {
        self.unknown.iter().map(|(&line, name)| (line, name.as_str().into()))
    }

    /// Lets `counter` reach `limit` without a report. With `u64::MAX` it is never reported.
    pub fn set(&mut self, counter: Counter, limit: u64) {
        match self.limits.iter_mut().find(|(known, _)| *known == counter) {
            Some((_, old)) => *old = limit,
            None => self.limits.push((counter, limit)),
        }
    }

    /// The highest value of `counter` that is not reported.
    pub fn get(&self, counter: Counter) -> u64 {
        self.iter().find(|&(known, _)| known == counter).map_or(0, |(_, limit)| limit)
    }

    /// The thresholds that were set.
    pub fn iter(&self) -> impl Iterator<Item = (Counter, u64)> {
        self.limits.iter().copied()
    }

    /// Whether `value` is worth a report. Traffic and the details of errors never are.
    pub fn is_exceeded(&self, counter: Counter, value: u64) -> bool {
        value > 0 && is_watched(counter) && value > self.get(counter)
    }

    /// The counters of a port that are worth a report.
    pub fn exceeded(&self, counters: &Counters) -> impl Iterator<Item = Counter> {
        let over =
            counters.iter().filter(|&(counter, count)| self.is_exceeded(counter, count.value()));
        over.map(|(counter, _)| counter)
    }
}

/// Whether thresholds apply to this counter.
pub(crate) fn is_watched(counter: Counter) -> bool {
    !counter.is_traffic() && counter.detail_of().is_none()
}
