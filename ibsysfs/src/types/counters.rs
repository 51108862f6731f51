use core::fmt;

use super::{Counter, Unit};

/// The value of one counter, and the width at which it stops counting.
///
/// ```
/// use ibsysfs::types::{Count, CounterChange};
///
/// let before = Count::new(250, 8);
/// assert_eq!(Count::new(253, 8).since(before), CounterChange::Grew(3));
/// assert_eq!(Count::new(255, 8).since(before), CounterChange::Saturated);
/// assert_eq!(Count::new(4, 8).since(before), CounterChange::Reset);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Count {
    value: u64,
    bits: u8,
}

impl Count {
    /// A value read from a counter of `bits` bits. A value that needs more makes it 64 bits wide.
    pub const fn new(value: u64, bits: u8) -> Self {
        let fits = bits > 0 && bits < 64 && value >> bits == 0;
        Self { value, bits: if fits { bits } else { 64 } }
    }

    /// The value, in the counter's [`Unit`].
    pub const fn value(self) -> u64 {
        self.value
    }

    /// The counter's width.
    pub const fn bits(self) -> u8 {
        self.bits
    }

    /// Whether the counter is stuck at all ones, so that the true count is unknown.
    pub const fn is_saturated(self) -> bool {
        self.value == u64::MAX >> (64 - self.bits)
    }

    /// What happened between an earlier reading and this one.
    pub const fn since(self, earlier: Self) -> CounterChange {
        if self.is_saturated() {
            CounterChange::Saturated
        } else if self.value < earlier.value || earlier.is_saturated() {
            CounterChange::Reset
        } else if self.value == earlier.value {
            CounterChange::Unchanged
        } else {
            CounterChange::Grew(self.value - earlier.value)
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// What a counter did between two readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum CounterChange {
    /// Nothing was counted.
    Unchanged,
    /// It grew by this much, in the counter's [`Unit`].
    Grew(u64),
    /// It was cleared in between, so the growth is unknown.
    Reset,
    /// It is stuck at its maximum, so the growth is unknown.
    Saturated,
}

impl CounterChange {
    /// The growth, where it is known.
    pub const fn growth(self) -> Option<u64> {
        match self {
            Self::Unchanged => Some(0),
            Self::Grew(amount) => Some(amount),
            Self::Reset | Self::Saturated => None,
        }
    }
}

/// The standard counters of one port at one moment. One that was not reported is absent.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Counters {
    values: [u64; Counter::COUNT],
    /// Zero where the counter is absent.
    bits: [u8; Counter::COUNT],
}

impl Counters {
    /// One counter, if it was reported.
    #[inline]
    pub fn get(&self, counter: Counter) -> Option<Count> {
        let (value, bits) = (self.values[counter.index()], self.bits[counter.index()]);
        (bits != 0).then_some(Count { value, bits })
    }

    /// A data counter in bytes. `None` if it is absent or counts something else.
    pub fn bytes(&self, counter: Counter) -> Option<u128> {
        let words = self.get(counter).filter(|_| counter.unit() == Unit::Words)?;
        Some(u128::from(words.value) * 4)
    }

    /// Adds or replaces a counter.
    #[inline]
    pub fn insert(&mut self, counter: Counter, count: Count) {
        self.values[counter.index()] = count.value;
        self.bits[counter.index()] = count.bits;
    }

    /// The counters that were reported, in the order of [`Counter::all`].
    pub fn iter(&self) -> impl Iterator<Item = (Counter, Count)> + use<> {
        let counters = *self;
        Counter::all().filter_map(move |counter| Some((counter, counters.get(counter)?)))
    }

    /// What happened between an earlier reading and this one.
    pub fn since(&self, earlier: &Self) -> Deltas {
        Deltas { earlier: *earlier, later: *self }
    }
}

impl Extend<(Counter, Count)> for Counters {
    fn extend<I: IntoIterator<Item = (Counter, Count)>>(&mut self, counts: I) {
        counts.into_iter().for_each(|(counter, count)| self.insert(counter, count));
    }
}

impl FromIterator<(Counter, Count)> for Counters {
    fn from_iter<I: IntoIterator<Item = (Counter, Count)>>(counts: I) -> Self {
        let mut counters = Self::default();
        counters.extend(counts);
        counters
    }
}

impl fmt::Debug for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|(counter, count)| (counter, count.value))).finish()
    }
}

/// What the counters of one port did between two readings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Deltas {
    earlier: Counters,
    later: Counters,
}

impl Deltas {
    /// The change of one counter, if both readings have it.
    pub fn get(&self, counter: Counter) -> Option<CounterChange> {
        Some(self.later.get(counter)?.since(self.earlier.get(counter)?))
    }

    /// The change of every counter that both readings have.
    pub fn iter(&self) -> impl Iterator<Item = (Counter, CounterChange)> + use<> {
        let deltas = *self;
        Counter::all().filter_map(move |counter| Some((counter, deltas.get(counter)?)))
    }
}

impl fmt::Debug for Deltas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
